//! Natural loops.

use super::{Dominators, Predecessors};
use crate::BlockId;
use cranelift_entity::PrimaryMap;
use std::ops::Index;

id! {
    /// One of the [`Loops`] of a body.
    LoopId
}

/// The blocks that reach a latch without passing the header, and the header.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loop {
    /// The only way in. No two loops share one.
    pub header: BlockId,
    /// The blocks of the loop that branch back to the header, in the order of the text.
    pub latches: Vec<BlockId>,
    /// The nearest loop around it.
    pub parent: Option<LoopId>,
    /// The loops whose parent it is.
    pub children: Vec<LoopId>,
    /// Its blocks that are in none of the children, from the header on.
    own_blocks: Vec<BlockId>,
}

/// The natural loops of a body, and how they nest. Unreachable blocks are in none. A cycle with several entries is
/// no natural loop; [`Cycles`](super::Cycles) has those too.
#[derive(Clone, Debug)]
pub struct Loops {
    loops: PrimaryMap<LoopId, Loop>,
    innermost: Vec<Option<LoopId>>,
}

impl Loops {
    /// Those of the body that `predecessors` and `dominators` describe.
    pub fn new(predecessors: &Predecessors, dominators: &Dominators) -> Self {
        let mut all = Self { loops: PrimaryMap::new(), innermost: vec![None; dominators.block_count()] };
        let sources =
            |block: BlockId| predecessors[block].iter().copied().filter(|&from| dominators.is_reachable(from));
        // For each loop, a shortcut towards the outermost loop around it.
        let mut outer = Vec::new();
        for header in dominators.reachable().rev() {
            let mut latches: Vec<_> = sources(header).filter(|&source| dominators.dominates(header, source)).collect();
            latches.dedup();
            if latches.is_empty() {
                continue;
            }
            let (id, mut pending) = (all.loops.next_key(), latches.clone());
            let mut new = Loop { header, latches, parent: None, children: Vec::new(), own_blocks: vec![header] };
            all.innermost[header.0 as usize] = Some(id);
            outer.push(id.0 as usize);
            while let Some(block) = pending.pop() {
                let found = all.innermost[block.0 as usize];
                match found.map(|inner| LoopId(super::cycles::outermost(&mut outer, inner.0 as usize) as u32)) {
                    Some(inner) if inner == id => {}
                    Some(inner) => {
                        (all.loops[inner].parent, outer[inner.0 as usize]) = (Some(id), id.0 as usize);
                        new.children.push(inner);
                        pending.extend(sources(all.loops[inner].header));
                    }
                    None => {
                        all.innermost[block.0 as usize] = Some(id);
                        new.own_blocks.push(block);
                        pending.extend(sources(block));
                    }
                }
            }
            all.loops.push(new);
        }
        all
    }

    /// Every loop, each before those around it.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (LoopId, &Loop)> + ExactSizeIterator {
        self.loops.iter()
    }

    /// The loops that hold `block`, from the innermost outwards.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.innermost[block.0 as usize], |&inner| self[inner].parent)
    }

    /// The blocks of a loop, with those of the loops inside it. The header is the first.
    pub fn blocks(&self, id: LoopId) -> impl Iterator<Item = BlockId> {
        let mut pending = vec![id];
        let nest = std::iter::from_fn(move || {
            let next = &self[pending.pop()?];
            pending.extend(&next.children);
            Some(&next.own_blocks)
        });
        nest.flatten().copied()
    }
}

impl Index<LoopId> for Loops {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id]
    }
}
