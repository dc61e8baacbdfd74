//! The rules that hold in every dialect.

mod dominators;
mod place;

use crate::dialect::OpLayout;
use crate::model::{Block, Ir, Module, Op, Owner, Region, Step, Value};
use cranelift_entity::EntityRef;
use dominators::Dominators;
use irloom_base::Report;

/// A broken rule.
struct Fault {
    op: Op,
    code: &'static str,
    /// What is said of the operation, after its name.
    message: String,
    /// The operation that defines the value in question.
    definition: Option<Op>,
}

/// A region that the walk is within.
struct Open {
    /// The block that the walk is in.
    block: Block,
    /// Whether it is known that a definition has to come before its uses.
    ordered: bool,
    several_blocks: bool,
    /// The depth of the outermost region whose values can be used here.
    floor: usize,
}

struct Verifier<'m> {
    module: &'m Module,
    ir: &'m Ir,
    open: Vec<Open>,
    /// One for each open region with several blocks, at its depth. They are kept for their memory.
    dominators: Vec<Dominators>,
    /// For each block of an open region, one more than the depth of that region.
    depths: Vec<u32>,
    /// Whether the walk has gone past the whole of each operation.
    passed: Vec<bool>,
    faults: Vec<Fault>,
}

/// Checks the rules that hold in every dialect: the scopes of values, successors, terminators, and dominance where a
/// region is known to have it. It does not run the dialects' own verifiers.
pub fn verify(module: &Module) -> Report {
    let ir = &module.ir;
    let (depths, passed) = (vec![0; ir.blocks.len()], vec![false; ir.ops.len()]);
    let mut verifier =
        Verifier { module, ir, open: Vec::new(), dominators: Vec::new(), depths, passed, faults: Vec::new() };
    verifier.open.push(Open { block: Ir::TOP, ordered: false, several_blocks: false, floor: 0 });
    verifier.depths[Ir::TOP.index()] = 1;
    for step in ir.walk() {
        match step {
            Step::Op(op) => verifier.op(op),
            Step::Region(region) => verifier.enter(region),
            Step::Block(block) => verifier.block(block),
            Step::EndRegion(region) => {
                ir.blocks(region).iter().for_each(|block| verifier.depths[block.index()] = 0);
                verifier.open.pop();
            }
            Step::EndOp(op) => verifier.passed[op.index()] = true,
        }
    }
    let mut report = place::report(module, verifier.faults);
    report.diagnostics.extend(module.bytecode_origin().iter().flat_map(|origin| &origin.unread).cloned());
    report
}

impl<'m> Verifier<'m> {
    fn layout(&self, op: Op) -> Option<&'m OpLayout> {
        self.module.context.layout(self.ir.name(op))
    }

    #[cold]
    fn fault(&mut self, op: Op, code: &'static str, message: impl Into<String>) {
        self.faults.push(Fault { op, code, message: message.into(), definition: None });
    }

    fn enter(&mut self, region: Region) {
        let (blocks, depth) = (self.ir.blocks(region), self.open.len());
        let layout = self.ir.region_op(region).and_then(|op| self.layout(op));
        let floor = if layout.is_some_and(|layout| layout.isolated) { depth } else { self.open[depth - 1].floor };
        let several_blocks = blocks.len() > 1;
        if several_blocks {
            self.dominators.resize_with(self.dominators.len().max(depth + 1), Dominators::default);
            self.dominators[depth].compute(self.ir, region);
        }
        blocks.iter().for_each(|block| self.depths[block.index()] = depth as u32 + 1);
        self.open.push(Open {
            block: Ir::TOP,
            ordered: several_blocks || layout.is_some_and(|layout| !layout.graph),
            several_blocks,
            floor,
        });
    }

    fn block(&mut self, block: Block) {
        let (Some(open), Some(holder)) =
            (self.open.last_mut(), self.ir.parent_region(block).and_then(|region| self.ir.region_op(region)))
        else {
            return;
        };
        open.block = block;
        if !open.several_blocks && self.layout(holder).is_none_or(|layout| layout.no_terminator) {
            return;
        }
        match self.ir.last_op(block) {
            None => self.fault(
                holder,
                "no-terminator",
                format!("has an empty block, ^bb{}, that needs a terminator", self.ir.block_index(block)),
            ),
            Some(last) if self.layout(last).is_some_and(|layout| !layout.terminator) => {
                self.fault(last, "no-terminator", "ends its block, but is no terminator")
            }
            Some(_) => {}
        }
    }

    #[inline]
    fn op(&mut self, op: Op) {
        let ir = self.ir;
        for (index, &operand) in ir.operands(op).iter().enumerate() {
            if let Err((code, fault)) = self.operand(operand) {
                let definition = if let Owner::Op(definition) = ir.owner(operand) { Some(definition) } else { None };
                self.faults.push(Fault {
                    op,
                    code,
                    message: format!("uses as operand #{index} a value {fault}"),
                    definition,
                });
            }
        }
        let has_links = ir.op(op).links != 0;
        if ir.next_op(op).is_some()
            && (has_links && !ir.successors(op).is_empty() || self.layout(op).is_some_and(|layout| layout.terminator))
        {
            self.fault(op, "terminator-not-last", "passes control on, so it has to be the last operation of its block");
        }
        if has_links {
            self.successors(op);
        }
        self.passed[op.index()] = !has_links || ir.regions(op).is_empty();
    }

    #[inline]
    fn operand(&self, value: Value) -> Result<(), (&'static str, &'static str)> {
        let (ir, owner) = (self.ir, self.ir.owner(value));
        // This is what the parser puts in place of a value that it has reported.
        if owner == Owner::Block(Ir::TOP) {
            return Ok(());
        }
        let placed = ir
            .defining_block(value)
            .and_then(|block| Some((block, (self.depths[block.index()] as usize).checked_sub(1)?)));
        let (block, depth) = placed.ok_or(("out-of-scope", "that is not defined in any region around it"))?;
        let innermost = self.open.len() - 1;
        if depth < self.open[innermost].floor {
            return Err(("not-isolated", "from outside an operation that is isolated from above"));
        }
        let home = &self.open[depth];
        let dominates = match owner {
            _ if block != home.block => {
                self.dominators[depth].dominates(ir.block_index(block), ir.block_index(home.block))
            }
            Owner::Op(definition) => self.passed[definition.index()] || !home.ordered,
            Owner::Block(_) => true,
        };
        // Anything goes in a block that is never reached.
        let is_dead = |depth: usize| {
            self.open[depth].several_blocks
                && !self.dominators[depth].is_reachable(ir.block_index(self.open[depth].block))
        };
        if dominates || is_dead(innermost) || block != home.block && is_dead(depth) {
            Ok(())
        } else {
            Err(("dominance", "whose definition does not dominate it"))
        }
    }

    fn successors(&mut self, op: Op) {
        let region = self.ir.parent_block(op).and_then(|block| self.ir.parent_region(block));
        for (index, &successor) in self.ir.successors(op).iter().enumerate() {
            if self.ir.parent_region(successor) != region {
                self.fault(op, "successor", format!("has as successor #{index} a block of another region"));
            } else if self.ir.block_index(successor) == 0 {
                self.fault(
                    op,
                    "successor",
                    format!("has as successor #{index} the entry block, to which nothing may branch"),
                );
            }
        }
    }
}
