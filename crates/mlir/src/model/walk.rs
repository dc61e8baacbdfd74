//! Visiting operations in the order of their text, with no recursion and no stack.

use super::{Block, Ir, Op, Region};
use cranelift_entity::EntityRef;

/// One event of a [`Walk`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// An operation begins. Its regions follow.
    Op(Op),
    /// A region begins. Its blocks follow.
    Region(Region),
    /// A block begins. Its operations follow.
    Block(Block),
    /// A region ends.
    EndRegion(Region),
    /// An operation that has regions ends. One without has only its [`Step::Op`].
    EndOp(Op),
}

/// The [`Step`]s through a module or one operation.
#[derive(Clone, Debug)]
pub struct Walk<'a> {
    ir: &'a Ir,
    next: Option<Step>,
    root: Option<Op>,
}

impl Ir {
    /// Walks the whole module.
    pub fn walk(&self) -> Walk<'_> {
        Walk { ir: self, next: self.ops(Self::TOP).next().map(Step::Op), root: None }
    }

    /// Walks an operation and everything within it.
    pub fn walk_op(&self, op: Op) -> Walk<'_> {
        Walk { ir: self, next: Some(Step::Op(op)), root: Some(op) }
    }

    /// Walks from `step` to the end of the module.
    pub(crate) fn walk_from(&self, step: Step) -> Walk<'_> {
        Walk { ir: self, next: Some(step), root: None }
    }
}

impl Walk<'_> {
    /// Just the operations, each before those within it.
    pub fn ops(self) -> impl Iterator<Item = Op> {
        self.filter_map(|step| if let Step::Op(op) = step { Some(op) } else { None })
    }

    #[inline]
    fn after_op(&self, op: Op) -> Option<Step> {
        if self.root == Some(op) {
            return None;
        }
        self.ir.next_op(op).map(Step::Op).or_else(|| self.after_block(self.ir.parent_block(op)?))
    }

    fn after_block(&self, block: Block) -> Option<Step> {
        let region = self.ir.parent_region(block).filter(|_| block != Ir::TOP)?;
        Some(self.block_at(region, self.ir.block_index(block) + 1))
    }

    fn block_at(&self, region: Region, index: usize) -> Step {
        self.ir.blocks(region).get(index).map_or(Step::EndRegion(region), |&block| Step::Block(block))
    }

    #[inline(always)]
    fn after(&self, step: Step) -> Option<Step> {
        let ir = self.ir;
        match step {
            Step::Op(op) if ir.op(op).links == 0 => self.after_op(op),
            Step::Op(op) => ir.regions(op).first().map(|&region| Step::Region(region)).or_else(|| self.after_op(op)),
            Step::Region(region) => Some(self.block_at(region, 0)),
            Step::Block(block) => ir.ops(block).next().map(Step::Op).or_else(|| self.after_block(block)),
            Step::EndRegion(region) => {
                let (op, index) = (ir.region_op(region)?, ir.regions[region.index()].index as usize);
                Some(ir.regions(op).get(index + 1).map_or(Step::EndOp(op), |&next| Step::Region(next)))
            }
            Step::EndOp(op) => self.after_op(op),
        }
    }
}

impl Iterator for Walk<'_> {
    type Item = Step;

    #[inline(always)]
    fn next(&mut self) -> Option<Step> {
        let step = self.next?;
        self.next = self.after(step);
        Some(step)
    }
}
