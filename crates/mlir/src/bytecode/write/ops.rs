//! The IR section.

use super::census::Census;
use super::numbering::Indices;
use super::output::Put;
use crate::bytecode::{Section, has, version};
use crate::model::{Attr, Block, Ir, Op, Region, Step, UseOrder, Value};
use cranelift_entity::EntityRef;

/// The indices that all the operations of one shape write.
#[derive(Clone, Copy)]
pub(super) struct ShapeIndices {
    pub name: usize,
    pub attributes: Option<usize>,
    pub properties: Option<usize>,
}

/// An operation whose regions are being written.
struct Open {
    /// The index of the first value of each of its regions.
    first_value: u32,
    /// How many values were in scope at the operation itself.
    outer_values: u32,
    /// Where its regions start in the output, if they are to be a section.
    section_start: Option<usize>,
}

struct OpWriter<'a> {
    ir: &'a Ir,
    version: u8,
    entries: &'a Indices,
    out: Vec<u8>,
    value_indices: Vec<u32>,
    values_in_scope: u32,
    open: Vec<Open>,
}

pub(super) fn section(ir: &Ir, version: u8, entries: &Indices, census: &Census, shapes: &[ShapeIndices]) -> Vec<u8> {
    const BYTES_PER_OP: usize = 16;
    let (out, value_indices) = (Vec::with_capacity(BYTES_PER_OP * census.op_shapes.len()), vec![0; ir.values.len()]);
    let mut writer = OpWriter { ir, version, entries, out, value_indices, values_in_scope: 0, open: Vec::new() };
    let mut ops_written = 0;
    writer.block(Ir::TOP);
    for step in ir.walk() {
        match step {
            Step::Op(op) => {
                writer.op(op, shapes[census.op_shapes[ops_written] as usize], &census.isolated);
                ops_written += 1;
            }
            Step::Region(region) => writer.region(region),
            Step::Block(block) => writer.block(block),
            Step::EndRegion(_) => {}
            Step::EndOp(_) => writer.close(),
        }
    }
    writer.out
}

impl<'a> OpWriter<'a> {
    #[inline]
    fn op(&mut self, op: Op, shape: ShapeIndices, isolated: &[bool]) {
        let (ir, out) = (self.ir, &mut self.out);
        let (results, operands) = (ir.results(op), ir.operands(op));
        out.count(shape.name);
        let parts_at = out.len();
        out.push(0);
        out.count(self.entries.index(ir.location(op)));
        let mut parts = 0;
        for (part, index) in [(has::ATTRIBUTES, shape.attributes), (has::PROPERTIES, shape.properties)] {
            if let Some(index) = index {
                parts |= part;
                out.count(index);
            }
        }
        parts |= list(out, has::RESULTS, results.clone().map(|result| self.entries.index(ir.value_type(result))));
        parts |= list(out, has::OPERANDS, operands.iter().map(|operand| self.value_indices[operand.index()] as usize));
        parts |= list(out, has::SUCCESSORS, ir.successors(op).iter().map(|&block| ir.block_index(block)));
        if !ir.use_orders.is_empty() {
            let orders = self.orders_of(results.clone());
            parts |= if orders.is_empty() { 0 } else { has::USE_ORDERS };
            self.use_orders(&orders, results.len());
        }
        if !ir.regions(op).is_empty() {
            parts |= has::REGIONS;
            let isolated = isolated[op.index()];
            self.out.flagged(ir.regions(op).len(), isolated);
            let section_start = (isolated && self.version >= version::REGION_SECTIONS).then_some(self.out.len());
            let outer_values = self.values_in_scope;
            self.open.push(Open { first_value: if isolated { 0 } else { outer_values }, outer_values, section_start });
        }
        self.out[parts_at] = parts;
    }

    fn close(&mut self) {
        let Some(open) = self.open.pop() else { return };
        self.values_in_scope = open.outer_values;
        if let Some(start) = open.section_start {
            let mut header = vec![Section::Ir as u8];
            header.count(self.out.len() - start);
            self.out.splice(start..start, header);
        }
    }

    fn region(&mut self, region: Region) {
        let (ir, first) = (self.ir, self.open.last().map_or(0, |open| open.first_value));
        let mut next = first;
        for &block in ir.blocks(region) {
            let values = ir
                .arguments(block)
                .iter()
                .map(|argument| argument.value)
                .chain(ir.ops(block).flat_map(|op| ir.results(op)));
            values.for_each(|value| (self.value_indices[value.index()], next) = (next, next + 1));
        }
        self.values_in_scope = next;
        self.out.count(ir.blocks(region).len());
        if !ir.blocks(region).is_empty() {
            self.out.varint((next - first).into());
        }
    }

    fn block(&mut self, block: Block) {
        let (ir, arguments) = (self.ir, self.ir.arguments(block));
        self.out.flagged(ir.ops(block).count(), !arguments.is_empty());
        if arguments.is_empty() {
            return;
        }
        self.out.count(arguments.len());
        for argument in arguments {
            let may_omit = self.version >= version::OPTIONAL_ARGUMENT_LOCATIONS;
            let has_location = !may_omit || argument.location != Attr::UNKNOWN_LOCATION;
            self.out.flagged_if(may_omit, self.entries.index(ir.value_type(argument.value)), has_location);
            if has_location {
                self.out.count(self.entries.index(argument.location));
            }
        }
        if self.version >= version::USE_ORDERS {
            let orders = self.orders_of(arguments.iter().map(|argument| argument.value));
            self.out.push(if orders.is_empty() { 0 } else { has::USE_ORDERS });
            self.use_orders(&orders, arguments.len());
        }
    }

    fn orders_of(&self, values: impl Iterator<Item = Value>) -> Vec<(usize, &'a UseOrder)> {
        let orders = values.enumerate().filter_map(|(index, value)| Some((index, self.ir.use_order(value)?)));
        if self.version >= version::USE_ORDERS { orders.collect() } else { Vec::new() }
    }

    fn use_orders(&mut self, orders: &[(usize, &UseOrder)], value_count: usize) {
        if value_count > 1 && !orders.is_empty() {
            self.out.count(orders.len());
        }
        for &(index, order) in orders {
            if value_count > 1 {
                self.out.count(index);
            }
            self.out.flagged(order.indices.len(), order.pairs);
            order.indices.iter().for_each(|&position| self.out.varint(position.into()));
        }
    }
}

/// Writes a count and the `indices`, and gives `part`, unless there are none.
#[inline]
fn list(out: &mut Vec<u8>, part: u8, indices: impl ExactSizeIterator<Item = usize>) -> u8 {
    if indices.len() == 0 {
        return 0;
    }
    out.count(indices.len());
    indices.for_each(|index| out.count(index));
    part
}
