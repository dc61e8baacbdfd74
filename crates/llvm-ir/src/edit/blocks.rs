//! Adding, moving, splitting and erasing blocks.

use super::Editor;
use super::sequence::Item;
use crate::{BlockId, Inst, InstId, Opcode, Origin, TypeId, Value};
use rustc_hash::{FxHashMap, FxHashSet};

impl Editor {
    /// Adds an empty block after the others.
    pub fn append_block(&mut self, origin: Origin) -> BlockId {
        let block = self.body.push_block(origin);
        self.sequence.add_block(block, Item::Function);
        block
    }

    /// Moves `block` to just before `next`. The first block is the entry.
    pub fn move_block_before(&mut self, block: BlockId, next: BlockId) {
        self.sequence.move_before(Item::Block(block), Item::Block(next));
    }

    /// Moves `block` to just after `previous`.
    pub fn move_block_after(&mut self, block: BlockId, previous: BlockId) {
        if block != previous {
            self.sequence.move_before(Item::Block(block), self.sequence.link(Item::Block(previous)).next);
        }
    }

    fn push_branch(&mut self, from: BlockId, to: BlockId, origin: Origin) -> InstId {
        self.insert(self.end_of(from), Inst::new(Opcode::Br, TypeId::VOID), &[to.into()], origin)
    }

    /// Moves `first`, the debug records before it and the rest of its block to a new block, which comes next. The old
    /// block branches to the new one, and the phis of its old successors name the new one.
    pub fn split_block(&mut self, first: InstId) -> BlockId {
        let (old, origin) = (self.block_of(first), self.body.origin(first));
        let new = self.append_block(origin);
        self.move_block_after(new, old);
        let last_kept = self.previous(first).map_or(Item::Label(old), Item::Inst);
        for item in self.sequence.walk(last_kept, true).collect::<Vec<_>>() {
            self.sequence.move_before(item, Item::Label(new));
        }
        for one in self.uses(old) {
            if self.body[one.user].opcode == Opcode::Phi {
                self.set_operand(one.user, one.position as usize, new.into());
            }
        }
        let branch = self.push_branch(old, new, origin);
        self.body.set_attachment(branch, crate::KindId::DBG, self.body.location(first));
        new
    }

    /// Puts a new block, which only branches on, between the two of each pair, and returns it. The new blocks come
    /// last. Several edges between one pair share a block. No edge may lead to a pad, or leave an `indirectbr`.
    pub fn split_edges(&mut self, edges: &[(BlockId, BlockId)], name: &[u8]) -> Vec<BlockId> {
        let (mut between, mut made) = (FxHashMap::default(), Vec::new());
        for &(from, to) in edges {
            made.push(*between.entry((from, to)).or_insert_with(|| {
                let origin = self.terminator(from).map_or(Origin::NONE, |branch| self.body.origin(branch));
                let block = self.append_block(origin);
                self.push_branch(block, to, origin);
                self.set_unique_name(block.into(), name);
                block
            }));
        }
        let (sources, targets): (FxHashSet<_>, FxHashSet<_>) = edges.iter().copied().unzip();
        for to in targets {
            self.rename_sources(to, |from| between.get(&(from, to)).copied().map(Some));
        }
        for from in sources {
            let Some(branch) = self.terminator(from) else { continue };
            let detour = |&operand: &Value| {
                operand.as_block().and_then(|to| between.get(&(from, to))).map_or(operand, |&new| new.into())
            };
            let operands: Vec<_> = self.body.operands(self.body[branch]).iter().map(detour).collect();
            self.set_operands(branch, &operands);
        }
        made
    }

    /// Changes the entries of the phis in `block` for which `change` gives another source, or none. Entries that get
    /// the same source become one.
    fn rename_sources(&mut self, block: BlockId, change: impl Fn(BlockId) -> Option<Option<BlockId>>) {
        let phis: Vec<_> = self.insts_in(block).take_while(|&inst| self.body[inst].opcode == Opcode::Phi).collect();
        for phi in phis {
            let (mut entries, mut seen) = (Vec::new(), FxHashSet::default());
            for entry in self.body.operands(self.body[phi]).chunks(2) {
                match entry.get(1).and_then(|from| change(from.as_block()?)) {
                    Some(Some(new)) if seen.insert(new) => entries.extend([entry[0], new.into()]),
                    Some(_) => {}
                    None => entries.extend(entry),
                }
            }
            self.set_operands(phi, &entries);
        }
    }

    /// Removes blocks with all that they hold, and their entries in the phis of their successors. A branch that
    /// still leads to one gets `poison`, which the verifier refuses.
    pub fn erase_blocks(&mut self, blocks: &[BlockId]) {
        let erased: FxHashSet<_> = blocks.iter().copied().collect();
        let successors: FxHashSet<_> = erased.iter().flat_map(|&block| self.successors(block)).collect();
        for &block in successors.difference(&erased) {
            self.rename_sources(block, |from| erased.contains(&from).then_some(None));
        }
        for block in erased {
            for item in self.sequence.present(Item::Label(block), true).collect::<Vec<_>>() {
                match item {
                    Item::Inst(inst) => self.erase(inst),
                    record => self.sequence.erase(record),
                }
            }
            self.free_name(block.into());
            self.sequence.erase(Item::Block(block));
        }
    }
}
