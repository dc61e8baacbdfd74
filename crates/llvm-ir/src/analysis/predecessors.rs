//! The edges into each block.

use crate::{BlockId, Body};
use std::ops::Index;

/// For each block, the blocks that lead to it: in the order of the text, and once for each edge.
#[derive(Clone, Debug, Default)]
pub struct Predecessors {
    /// Where each block's list starts in `sources`, and after them where the last one ends.
    starts: Vec<u32>,
    sources: Vec<BlockId>,
}

impl Predecessors {
    /// Those of `body`.
    pub fn new(body: &Body) -> Self {
        let mut predecessors = Self::default();
        predecessors.compute(body);
        predecessors
    }

    /// Replaces the contents with those of `body`.
    pub fn compute(&mut self, body: &Body) {
        self.starts.clear();
        self.starts.resize(body.blocks().len() + 1, 0);
        body.blocks().flat_map(|block| body.successors(block)).for_each(|target| self.starts[target.0 as usize] += 1);
        let mut total = 0;
        for end in &mut self.starts {
            total += *end;
            *end = total;
        }
        self.sources.resize(total as usize, BlockId::ENTRY);
        // Filling each list from its end leaves `starts` at its start.
        for block in body.blocks().rev() {
            for target in body.successors(block) {
                let start = &mut self.starts[target.0 as usize];
                *start -= 1;
                self.sources[*start as usize] = block;
            }
        }
    }
}

impl Index<BlockId> for Predecessors {
    type Output = [BlockId];

    #[inline]
    fn index(&self, block: BlockId) -> &[BlockId] {
        let index = block.0 as usize;
        &self.sources[self.starts[index] as usize..self.starts[index + 1] as usize]
    }
}
