//! A first walk over the operations: what they refer to, and which of them are isolated.

use super::numbering::{EntryTable, Key, Numbered};
use super::{Written, unwritable};
use crate::bytecode::version;
use crate::model::{Attr, Ir, Module, Op, OpName, Step};
use crate::text::lexer::quoted;
use cranelift_entity::EntityRef;
use irloom_base::{Diagnostic, hash};

/// What many operations have in common, so that it is laid out once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Shape {
    pub name: OpName,
    pub attributes: Attr,
    pub properties: Option<Attr>,
}

impl Key for Shape {
    #[inline]
    fn hash(&self) -> u32 {
        let (attributes, properties) = (self.attributes.as_u32(), self.properties.map_or(0, Attr::as_u32));
        hash::of_counted((self.name, attributes.min(properties)), attributes.max(properties))
    }
}

pub(super) struct Census {
    pub shapes: Vec<Shape>,
    /// How many operations have each shape.
    pub shape_counts: Vec<u32>,
    /// The shape of each operation, in the order of the walk.
    pub op_shapes: Vec<u32>,
    /// For each operation, whether its regions use no value from outside.
    pub isolated: Vec<bool>,
}

impl Census {
    pub fn take(module: &Module, version: u8, entries: &mut EntryTable) -> Written<Self> {
        let ir = &module.ir;
        let (mut shapes, mut shape_counts, mut op_shapes) =
            (Numbered::default(), Vec::new(), Vec::with_capacity(ir.ops.len()));
        let mut isolated = vec![false; ir.ops.len()];
        // The depth of each block whose region is open, and 0 for all others.
        let mut depths = vec![0u32; ir.blocks.len()];
        // The lowest depth that a value used within the innermost open operation has, and those of the outer ones.
        let (mut lowest, mut outer_lowest) = (u32::MAX, Vec::new());
        for step in ir.walk() {
            match step {
                Step::Op(op) => {
                    let data = ir.op(op);
                    let shape = shapes.index(Shape {
                        name: data.name,
                        attributes: data.attributes,
                        properties: data.properties.expand(),
                    });
                    shape_counts.resize(shapes.items.len(), 0);
                    shape_counts[shape] += 1;
                    op_shapes.push(shape as u32);
                    entries.count(data.location, 1);
                    ir.results(op).for_each(|result| entries.count(ir.value_type(result), 1));
                    for &operand in ir.operands(op) {
                        match ir.defining_block(operand).map_or(0, |block| depths[block.index()]) {
                            0 => return Err(refuse(module, op, "uses a value that is not in its scope")),
                            depth => lowest = lowest.min(depth),
                        }
                    }
                    if data.links != 0 || outer_lowest.is_empty() {
                        check_place(module, op)?;
                        if !ir.regions(op).is_empty() {
                            outer_lowest.push(std::mem::replace(&mut lowest, u32::MAX));
                        }
                    }
                }
                Step::Region(region) => {
                    ir.blocks(region).iter().for_each(|block| depths[block.index()] = outer_lowest.len() as u32)
                }
                Step::Block(block) => {
                    for argument in ir.arguments(block) {
                        entries.count(ir.value_type(argument.value), 1);
                        if argument.location != Attr::UNKNOWN_LOCATION || version < version::OPTIONAL_ARGUMENT_LOCATIONS
                        {
                            entries.count(argument.location, 1);
                        }
                    }
                }
                Step::EndRegion(region) => ir.blocks(region).iter().for_each(|block| depths[block.index()] = 0),
                Step::EndOp(op) => {
                    isolated[op.index()] = lowest >= outer_lowest.len() as u32;
                    lowest = lowest.min(outer_lowest.pop().unwrap_or(u32::MAX));
                }
            }
        }
        Ok(Self { shapes: shapes.items, shape_counts, op_shapes, isolated })
    }
}

fn check_place(module: &Module, op: Op) -> Written<()> {
    let (ir, block) = (&module.ir, module.ir.parent_block(op));
    if block == Some(Ir::TOP) && ir.results(op).len() > 0 {
        return Err(refuse(module, op, "has results, which an outermost operation cannot have"));
    }
    let region = block.and_then(|block| ir.parent_region(block));
    if ir.successors(op).iter().any(|&successor| ir.parent_region(successor) != region) {
        return Err(refuse(module, op, "branches to a block of another region"));
    }
    Ok(())
}

#[cold]
fn refuse(module: &Module, op: Op, fault: &str) -> Box<Diagnostic> {
    unwritable(format!("{} {fault}", quoted(module.op_name(op))))
}
