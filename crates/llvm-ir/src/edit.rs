//! Inserting and erasing instructions.

use crate::{BlockId, Body, ConstId, Inst, InstId, Md, Opcode, Origin, Record, RecordKind, TypeId, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::{Deref, DerefMut};

#[derive(Clone, Copy)]
enum Item {
    Inst(InstId),
    Record(Record),
}

/// A [`Body`] that is being changed. Ids keep their meaning until [`finish`](Self::finish) lays the body out
/// again, in one pass however many changes there were.
///
/// It dereferences to the body, where new instructions are readable but belong to no block yet.
pub struct Editor {
    body: Body,
    /// What goes directly before each instruction, in order.
    inserted: FxHashMap<InstId, Vec<Item>>,
    erased: Vec<bool>,
    replaced: FxHashMap<Value, Value>,
    /// The names in use, once a unique one has been asked for, and the last suffix that made one so.
    names: Option<FxHashSet<Vec<u8>>>,
    last_suffix: u32,
}

impl Editor {
    /// Starts to change `body`.
    pub fn new(body: Body) -> Self {
        Self {
            erased: vec![false; body.insts.len()],
            body,
            inserted: FxHashMap::default(),
            replaced: FxHashMap::default(),
            names: None,
            last_suffix: 0,
        }
    }

    /// Adds an instruction directly before `next`, and so after the debug records that stand there.
    pub fn insert_before(&mut self, next: InstId, inst: Inst, operands: &[Value], origin: Origin) -> InstId {
        let id = self.body.push_unplaced(inst, operands, operands.len(), origin);
        self.erased.push(false);
        self.inserted.entry(next).or_default().push(Item::Inst(id));
        id
    }

    /// Adds a debug record directly before `next`.
    pub fn insert_record_before(&mut self, next: InstId, kind: RecordKind, operands: &[Value], origin: Origin) {
        let record = self.body.new_record(kind, operands, origin);
        self.inserted.entry(next).or_default().push(Item::Record(record));
    }

    /// Removes an instruction. The debug records before it stay.
    pub fn erase(&mut self, inst: InstId) {
        self.erased[inst.0 as usize] = true;
        self.names.as_mut().map(|names| names.remove(self.body.name(inst.into())));
    }

    /// Puts a new block, which only branches on, between the two of each pair. The new blocks come last.
    /// Several edges between one pair share a block. No edge may lead to a pad, or leave an `indirectbr`.
    pub fn split_edges(&mut self, edges: &[(BlockId, BlockId)], name: &[u8]) {
        let (old_blocks, mut between) = (self.body.blocks(), FxHashMap::default());
        for &(from, to) in edges {
            between.entry((from, to)).or_insert_with(|| {
                let origin = self.body.terminator(from).map_or(Origin::NONE, |branch| self.body.origin(branch));
                let block = self.body.push_block(origin);
                self.body.push(Inst::new(Opcode::Br, TypeId::VOID), &[to.into()], origin);
                self.erased.push(false);
                self.set_unique_name(block.into(), name);
                block
            });
        }
        for block in old_blocks {
            for inst in self.body[block].insts() {
                let opcode = self.body[inst].opcode;
                if opcode == Opcode::Phi {
                    let (mut entries, mut seen) = (Vec::new(), FxHashSet::default());
                    for entry in self.body.operands(self.body[inst]).chunks(2) {
                        match entry.get(1).and_then(|from| between.get(&(from.as_block()?, block))) {
                            Some(&new) if seen.insert(new) => entries.extend([entry[0], new.into()]),
                            Some(_) => {}
                            None => entries.extend(entry),
                        }
                    }
                    self.body.set_operands(inst, &entries);
                } else if opcode.is_terminator() {
                    for operand in self.body.operands_mut(inst) {
                        let new = operand.as_block().and_then(|to| between.get(&(block, to)));
                        *operand = new.map_or(*operand, |&new| new.into());
                    }
                }
            }
        }
        self.body.use_list_orders.clear();
    }

    /// Names a value, with a number after the name if another has that.
    pub fn set_unique_name(&mut self, value: Value, wanted: &[u8]) {
        let (body, erased) = (&self.body, &self.erased);
        let present = body.locals().filter(|value| value.as_inst().is_none_or(|inst| !erased[inst.0 as usize]));
        let (names, mut name) = (
            self.names.get_or_insert_with(|| present.map(|value| body.name(value).to_vec()).collect()),
            wanted.to_vec(),
        );
        while !name.is_empty() && !names.insert(name.clone()) {
            self.last_suffix += 1;
            name = [wanted, self.last_suffix.to_string().as_bytes()].concat();
        }
        self.body.set_name(value, &name);
    }

    /// Makes every use of `old`, present or added later, a use of `new`.
    pub fn replace_uses(&mut self, old: Value, new: Value) {
        let new = self.current(new);
        if new != old {
            self.replaced.insert(old, new);
        }
    }

    /// What `value` has been replaced by, or else itself.
    pub fn current(&self, mut value: Value) -> Value {
        while let Some(&next) = self.replaced.get(&value) {
            value = next;
        }
        value
    }

    /// The changed body. A use of an erased instruction becomes what `poison` gives for its type.
    pub fn finish(mut self, poison: impl Fn(TypeId) -> ConstId) -> Body {
        let mut old_records = std::mem::take(&mut self.body.records).into_iter().peekable();
        let (mut order, mut pending) = (Vec::with_capacity(self.body.insts.len()), Vec::new());
        for block in &mut self.body.blocks {
            let start = order.len() as u32;
            for inst in block.insts() {
                while let Some(record) = old_records.next_if(|record| record.before <= inst) {
                    self.body.records.push(Record { before: InstId(order.len() as u32), ..record });
                }
                pending.push(Item::Inst(inst));
                while let Some(item) = pending.pop() {
                    match item {
                        Item::Record(record) => {
                            self.body.records.push(Record { before: InstId(order.len() as u32), ..record })
                        }
                        Item::Inst(id) => match self.inserted.remove(&id) {
                            Some(earlier) => pending.extend(std::iter::once(item).chain(earlier.into_iter().rev())),
                            None => order.extend((!self.erased[id.0 as usize]).then_some(id)),
                        },
                    }
                }
            }
            (block.start, block.end) = (start, order.len() as u32);
        }

        let mut renumbered: Vec<Option<InstId>> = vec![None; self.body.insts.len()];
        order.iter().enumerate().for_each(|(new, old)| renumbered[old.0 as usize] = Some(InstId(new as u32)));
        let mut body = std::mem::take(&mut self.body);
        let old_insts = std::mem::take(&mut body.insts);
        // The uses have changed, so an order recorded for them no longer applies.
        body.use_list_orders.retain(|order| order.value.as_block().is_some());
        body.map_values(|value| {
            let value = self.current(value);
            let Some(InstId(old)) = value.as_inst() else { return value };
            renumbered[old as usize].map_or_else(|| poison(old_insts[old as usize].ty).into(), Value::from)
        });
        body.insts = order.iter().map(|old| old_insts[old.0 as usize]).collect();
        body.origins = reordered(&body.origins, &order, Origin::NONE);
        body.names = reordered(&body.names, &order, 0);
        body.locations = reordered(&body.locations, &order, Md::NULL);
        let moved = |(inst, attachment): (InstId, _)| Some((renumbered[inst.0 as usize]?, attachment));
        let mut attachments: Vec<_> = body.all_attachments().filter_map(moved).collect();
        attachments.sort_by_key(|&(inst, _)| inst);
        (body.attached_to, body.attachments) = attachments.into_iter().unzip();
        body
    }
}

/// The entries of `table` for each of `order`, with `absent` for those past its end. An empty table stays so.
fn reordered<T: Copy>(table: &[T], order: &[InstId], absent: T) -> Vec<T> {
    if table.is_empty() {
        return Vec::new();
    }
    order.iter().map(|old| table.get(old.0 as usize).copied().unwrap_or(absent)).collect()
}

impl Deref for Editor {
    type Target = Body;

    fn deref(&self) -> &Body {
        &self.body
    }
}

impl DerefMut for Editor {
    fn deref_mut(&mut self) -> &mut Body {
        &mut self.body
    }
}
