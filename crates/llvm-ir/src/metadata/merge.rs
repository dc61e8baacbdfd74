//! Finding the nodes that are equal.
//!
//! Compilers write no two equal nodes, so one parallel pass of hashing nearly always shows that there is nothing
//! to do. Only otherwise are the users of each node listed, to follow how one merge makes further nodes equal.

use super::{Draft, Header, Md, Metadata, NodeId, NodeKind};
use hashbrown::HashTable;
use irloom_base::parallel;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU32, Ordering};

/// How many nodes are worth one thread's turn.
const BATCH: usize = 16 << 10;

/// The nodes that are not distinct, by their hashes, for those who add nodes one at a time. Readers never fill it.
#[derive(Clone, Debug, Default)]
pub(super) struct Uniqued {
    filed: HashTable<(u64, NodeId)>,
    nodes_seen: usize,
}

impl Metadata {
    /// Adds a node, unless there is an equal one and neither is distinct. The first call surveys the module.
    pub fn intern(&mut self, draft: &Draft) -> NodeId {
        if draft.is_distinct {
            return self.push(draft);
        }
        for id in (self.uniqued.nodes_seen..self.count()).map(|index| NodeId(index as u32)) {
            if self.can_merge(id) {
                let hash = FxBuildHasher.hash_one(self.get(id));
                self.uniqued.filed.insert_unique(hash, (hash, id), |entry| entry.0);
            }
        }
        self.uniqued.nodes_seen = self.count();
        let is_twin = |&(_, id): &(u64, NodeId)| self.can_merge(id) && self.get(id) == draft.view();
        let twin = self.uniqued.filed.find(FxBuildHasher.hash_one(draft.view()), is_twin).map(|entry| entry.1);
        twin.unwrap_or_else(|| self.push(draft))
    }

    /// Drops each node that equals another, and returns the node that stands for each id, unless none is dropped.
    pub(crate) fn merge_equal(&mut self) -> Option<Vec<NodeId>> {
        let (has_twins, self_referring) = self.survey();
        // A node that holds itself could never equal another, and LLVM says so.
        self_referring.iter().for_each(|id| self.headers[id.0 as usize].is_distinct = true);
        has_twins.then(|| self.merge_twins())
    }

    fn can_merge(&self, id: NodeId) -> bool {
        let header = self.headers[id.0 as usize];
        !header.is_distinct && header.kind != NodeKind::Missing
    }

    /// Whether any two nodes are equal, and the nodes that hold themselves.
    fn survey(&self) -> (bool, Vec<NodeId>) {
        // A slot holds a node's id plus one, below the top bits of its hash, which spare most comparisons.
        let id_mask = (self.count() as u32 + 1).next_power_of_two() - 1;
        let slots: Vec<AtomicU32> =
            (0..(self.count() * 3 / 2 + 1).next_power_of_two()).map(|_| AtomicU32::new(0)).collect();
        let has_twin = |id: NodeId| {
            let hash = FxBuildHasher.hash_one(self.get(id));
            let entry = (hash >> 32) as u32 & !id_mask | (id.0 + 1);
            let mut at = hash as usize;
            loop {
                match slots[at & (slots.len() - 1)].compare_exchange(0, entry, Ordering::Relaxed, Ordering::Relaxed) {
                    Ok(_) => return false,
                    Err(other)
                        if (other ^ entry) <= id_mask && self.get(NodeId((other & id_mask) - 1)) == self.get(id) =>
                    {
                        return true;
                    }
                    Err(_) => at = at.wrapping_add(1),
                }
            }
        };
        let findings = parallel::map(
            (0..self.count()).step_by(BATCH),
            || (),
            |(), start| {
                let (mut has_twins, mut self_referring) = (false, Vec::new());
                for id in (start..self.count().min(start + BATCH))
                    .map(|id| NodeId(id as u32))
                    .filter(|&id| self.can_merge(id))
                {
                    if self.get(id).operands().any(|operand| operand == Md::from(id)) {
                        self_referring.push(id);
                    } else {
                        has_twins |= has_twin(id);
                    }
                }
                (has_twins, self_referring)
            },
        );
        (findings.iter().any(|found| found.0), findings.into_iter().flat_map(|found| found.1).collect())
    }

    fn merge_twins(&mut self) -> Vec<NodeId> {
        let mut survivors: Vec<NodeId> = (0..self.count() as u32).map(NodeId).collect();
        let mut users = vec![Vec::new(); self.count()];
        let mut round: Vec<NodeId> = survivors.iter().copied().filter(|&id| self.can_merge(id)).collect();
        for &id in &round {
            self.get(id).operands().filter_map(Md::as_node).for_each(|operand| users[operand.0 as usize].push(id));
        }
        // An entry goes stale when its node's operands change. It then matches nothing, and the node is filed anew.
        let mut filed: HashTable<(u64, NodeId)> = HashTable::new();
        while !round.is_empty() {
            // The earliest definition survives, so that errors point at the same line in every run.
            round.sort_by_key(|id| (self.headers[id.0 as usize].origin, *id));
            round.dedup();
            for id in std::mem::take(&mut round) {
                self.map_operands(id, |operand| {
                    operand.as_node().map_or(operand, |node| survivor(&mut survivors, node).into())
                });
                if !self.can_merge(id) {
                    continue;
                } else if self.get(id).operands().any(|operand| operand == Md::from(id)) {
                    self.headers[id.0 as usize].is_distinct = true;
                    continue;
                }
                let hash = FxBuildHasher.hash_one(self.get(id));
                let is_twin = |&(_, other): &(u64, NodeId)| {
                    other != id && self.can_merge(other) && self.get(other) == self.get(id)
                };
                let Some(&(_, twin)) = filed.find(hash, is_twin) else {
                    filed.insert_unique(hash, (hash, id), |entry| entry.0);
                    continue;
                };
                survivors[id.0 as usize] = twin;
                self.headers[id.0 as usize] = Header::MISSING;
                let moved = std::mem::take(&mut users[id.0 as usize]);
                round.extend(&moved);
                users[twin.0 as usize].extend(moved);
            }
        }
        (0..self.count() as u32).map(|id| survivor(&mut survivors, NodeId(id))).collect()
    }
}

fn survivor(survivors: &mut [NodeId], mut id: NodeId) -> NodeId {
    while let next = survivors[id.0 as usize]
        && next != id
    {
        survivors[id.0 as usize] = survivors[next.0 as usize];
        id = next;
    }
    id
}
