//! Loops, irreducible ones included (Havlak, "Nesting of Reducible and Irreducible Loops", 1997).

use super::{Dominators, Predecessors};
use crate::BlockId;

/// A set of blocks that can all reach each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cycle {
    /// The first of its blocks that a depth-first search meets. No two cycles share one.
    pub header: BlockId,
    /// Whether the header is the only way in.
    pub is_reducible: bool,
    parent: Option<usize>,
}

/// How the cycles of a body nest.
#[derive(Clone, Debug, Default)]
pub struct Cycles {
    cycles: Vec<Cycle>,
    innermost: Vec<Option<usize>>,
}

impl Cycles {
    /// Those of the body that `predecessors` and `dominators` describe.
    pub fn new(predecessors: &Predecessors, dominators: &Dominators) -> Self {
        let mut all = Self { cycles: Vec::new(), innermost: vec![None; dominators.block_count()] };
        // For each cycle, the blocks where it is entered, and a shortcut towards the outermost cycle around it.
        let (mut entries, mut outer) = (Vec::<Vec<BlockId>>::new(), Vec::new());
        for header in dominators.reachable().rev() {
            let is_inside = |block: &BlockId| dominators.is_found_from(header, *block);
            let mut pending: Vec<_> = predecessors[header].iter().copied().filter(is_inside).collect();
            if pending.is_empty() {
                continue;
            }
            let (cycle, mut own_entries) = (all.cycles.len(), vec![header]);
            all.innermost[header.0 as usize] = Some(cycle);
            outer.push(cycle);
            while let Some(block) = pending.pop() {
                let joined = match all.innermost[block.0 as usize].map(|inner| outermost(&mut outer, inner)) {
                    Some(inner) if inner == cycle => continue,
                    Some(inner) => {
                        (all.cycles[inner].parent, outer[inner]) = (Some(cycle), cycle);
                        std::mem::take(&mut entries[inner])
                    }
                    None => {
                        all.innermost[block.0 as usize] = Some(cycle);
                        vec![block]
                    }
                };
                for block in joined {
                    pending.extend(predecessors[block].iter().copied().filter(is_inside));
                    if predecessors[block].iter().any(|source| !is_inside(source) && dominators.is_reachable(*source)) {
                        own_entries.push(block);
                    }
                }
            }
            all.cycles.push(Cycle { header, is_reducible: own_entries.len() == 1, parent: None });
            entries.push(own_entries);
        }
        all
    }

    /// The cycles that hold `block`, from the innermost outwards.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = &Cycle> {
        let cycle = |index: Option<usize>| index.map(|index| &self.cycles[index]);
        std::iter::successors(cycle(self.innermost[block.0 as usize]), move |inner| cycle(inner.parent))
    }
}

pub(super) fn outermost(outer: &mut [usize], mut cycle: usize) -> usize {
    while outer[cycle] != cycle {
        outer[cycle] = outer[outer[cycle]];
        cycle = outer[cycle];
    }
    cycle
}
