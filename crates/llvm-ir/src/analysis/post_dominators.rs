//! The dominators of the reversed control flow.

use super::{Dominators, Predecessors};
use crate::{BlockId, Body, Inst, Opcode, Origin, TypeId, Value};

/// Which blocks lie on every path from which others to an exit: a block with no successors, such as one that ends
/// in `ret` or `unreachable`.
///
/// Paths that never end do not count. LLVM differs there: it makes up an exit in each endless loop.
#[derive(Clone, Debug)]
pub struct PostDominators(Dominators);

/// The reversed graph starts with a block of its own, which leads to all the exits.
fn mirror(block: BlockId) -> BlockId {
    BlockId(block.0 + 1)
}

impl PostDominators {
    /// Those of `body`.
    pub fn new(body: &Body, predecessors: &Predecessors) -> Self {
        let exits: Vec<_> = body.blocks().filter(|&block| body.successors(block).next().is_none()).collect();
        let (mut reversed, mut targets) = (Body::default(), Vec::new());
        for sources in [&exits[..]].into_iter().chain(body.blocks().map(|block| &predecessors[block])) {
            targets.clear();
            targets.extend(sources.iter().map(|&source| Value::from(mirror(source))));
            reversed.push_block(Origin::NONE);
            reversed.push(Inst::new(Opcode::IndirectBr, TypeId::VOID), &targets, Origin::NONE);
        }
        Self(Dominators::new(&reversed, &Predecessors::new(&reversed)))
    }

    /// Whether a path leads from `block` to an exit.
    pub fn reaches_exit(&self, block: BlockId) -> bool {
        self.0.is_reachable(mirror(block))
    }

    /// Whether every path from `block` to an exit passes `post_dominator`. A block post-dominates itself, and one
    /// that reaches no exit is post-dominated by all.
    pub fn post_dominates(&self, post_dominator: BlockId, block: BlockId) -> bool {
        self.0.dominates(mirror(post_dominator), mirror(block))
    }

    /// The nearest other block that post-dominates `block`. There is none for an exit, for a block whose paths to
    /// the exits have nothing else in common, or for one that reaches no exit.
    pub fn immediate(&self, block: BlockId) -> Option<BlockId> {
        self.0.immediate(mirror(block))?.0.checked_sub(1).map(BlockId)
    }
}
