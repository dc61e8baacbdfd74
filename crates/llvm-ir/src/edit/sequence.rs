//! The order of a body that is being changed, as linked rings: one of the blocks, and one inside each block.

use crate::{BlockId, Body, InstId};

/// A member of a ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Item {
    Inst(InstId),
    /// A debug record, by its index in the body.
    Record(u32),
    /// Where the ring inside a block begins and ends.
    Label(BlockId),
    Block(BlockId),
    /// Where the ring of blocks begins and ends.
    Function,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub previous: Item,
    pub next: Item,
    pub block: BlockId,
    /// An erased item stays in its ring, so that a position beside it keeps its meaning.
    pub is_erased: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Sequence([Vec<Link>; 5]);

impl Item {
    #[inline(always)]
    fn place(self) -> (usize, usize) {
        match self {
            Self::Inst(inst) => (0, inst.0 as usize),
            Self::Record(index) => (1, index as usize),
            Self::Label(block) => (2, block.0 as usize),
            Self::Block(block) => (3, block.0 as usize),
            Self::Function => (4, 0),
        }
    }
}

impl Sequence {
    pub fn of(body: &Body) -> Self {
        let (calls, blocks) = (body.insts.iter().filter(|inst| inst.opcode.is_call()).count(), body.blocks.len());
        // The commonest change by far turns calls into records.
        let mut sequence =
            Self([body.insts.len(), body.records.len() + calls, blocks, blocks, 1].map(Vec::with_capacity));
        sequence.add(Item::Function, BlockId::ENTRY);
        let mut records = body.records.iter().zip(0..).peekable();
        for block in body.blocks() {
            sequence.add_block(block, Item::Function);
            for inst in body[block].insts() {
                while let Some((_, index)) = records.next_if(|(record, _)| record.before <= inst) {
                    sequence.insert(Item::Record(index), Item::Label(block));
                }
                sequence.insert(Item::Inst(inst), Item::Label(block));
            }
        }
        // Only a body that stops short has records after its last instruction.
        for (_, index) in records {
            match body.blocks().next_back() {
                Some(last) => sequence.insert(Item::Record(index), Item::Label(last)),
                None => sequence.add(Item::Record(index), BlockId::ENTRY),
            }
        }
        sequence
    }

    #[inline(always)]
    pub fn link(&self, item: Item) -> Link {
        let (table, index) = item.place();
        self.0[table][index]
    }

    #[inline(always)]
    fn link_mut(&mut self, item: Item) -> &mut Link {
        let (table, index) = item.place();
        &mut self.0[table][index]
    }

    /// Whether `item` has ever been part of the body.
    pub fn knows(&self, item: Item) -> bool {
        let (table, index) = item.place();
        index < self.0[table].len()
    }

    pub fn has(&self, item: Item) -> bool {
        self.knows(item) && !self.link(item).is_erased
    }

    /// Makes a ring of the next item of its kind alone.
    #[inline(always)]
    fn add(&mut self, item: Item, block: BlockId) {
        self.0[item.place().0].push(Link { previous: item, next: item, block, is_erased: false });
    }

    pub fn add_block(&mut self, block: BlockId, next: Item) {
        self.add(Item::Label(block), block);
        self.insert(Item::Block(block), next);
    }

    /// Puts the next item of its kind before `next`.
    #[inline(always)]
    pub fn insert(&mut self, item: Item, next: Item) {
        self.add(item, BlockId::ENTRY);
        self.join(item, next);
    }

    pub fn move_before(&mut self, item: Item, next: Item) {
        if item != next {
            let old = self.link(item);
            self.link_mut(old.previous).next = old.next;
            self.link_mut(old.next).previous = old.previous;
            self.join(item, next);
        }
    }

    #[inline(always)]
    fn join(&mut self, item: Item, next: Item) {
        let Link { previous, block, .. } = self.link(next);
        let link = self.link_mut(item);
        (link.previous, link.next, link.block) = (previous, next, block);
        self.link_mut(previous).next = item;
        self.link_mut(next).previous = item;
    }

    pub fn erase(&mut self, item: Item) {
        self.link_mut(item).is_erased = true;
    }

    /// The items from `start` to one end of its ring, without either and with the erased ones.
    pub fn walk(&self, start: Item, forward: bool) -> impl Iterator<Item = Item> {
        let step = move |&item: &Item| Some(if forward { self.link(item).next } else { self.link(item).previous });
        let is_inside = |item: &Item| !matches!(item, Item::Label(_) | Item::Function);
        std::iter::successors(Some(start), step).skip(1).take_while(is_inside)
    }

    /// The same, without the erased ones.
    pub fn present(&self, start: Item, forward: bool) -> impl Iterator<Item = Item> {
        self.walk(start, forward).filter(|&item| !self.link(item).is_erased)
    }
}
