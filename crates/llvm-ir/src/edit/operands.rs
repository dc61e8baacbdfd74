//! Changing operands, and knowing who uses each value meanwhile.

use super::Editor;
use super::sequence::Item;
use crate::analysis::Use;
use crate::value::unpack;
use crate::{InstId, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::Range;

/// A place that held a value when it was noted. Nothing is ever struck out, so each is checked when it is read.
#[derive(Clone, Copy, Debug)]
struct Note {
    user: Item,
    position: u32,
    /// The place in the body's pool. For a value inside a metadata operand it is not that of `position`.
    slot: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct UseIndex(FxHashMap<Value, SmallVec<[Note; 1]>>);

impl Editor {
    fn first_slot(&self, user: Item) -> u32 {
        match user {
            Item::Inst(inst) => self.body[inst].operands,
            Item::Record(index) => self.body.records[index as usize].operands,
            _ => 0,
        }
    }

    pub(super) fn note_uses(&mut self, user: Item, positions: Range<usize>) {
        let first = self.first_slot(user);
        let Some(UseIndex(notes)) = &mut self.uses else { return };
        for position in positions.map(|position| position as u32) {
            let value = self.body.pool[(first + position) as usize];
            let inside = self.body.wrapped(value).iter().copied().zip(unpack(value.0).1..);
            for (value, slot) in inside.chain([(value, first + position)]) {
                notes.entry(value).or_default().push(Note { user, position, slot });
            }
        }
    }

    /// Takes out the notes on `value` that still hold.
    fn take_notes(&mut self, value: Value) -> SmallVec<[Note; 1]> {
        if self.uses.is_none() {
            self.uses = Some(UseIndex::default());
            let insts = (0..self.body.insts.len() as u32).map(|index| Item::Inst(InstId(index)));
            for user in insts.chain((0..self.body.records.len() as u32).map(Item::Record)) {
                self.note_uses(user, 0..self.body.list(self.first_slot(user)).len());
            }
        }
        let mut notes = self.uses.get_or_insert_default().0.remove(&value).unwrap_or_default();
        notes.retain(|note| self.sequence.has(note.user) && self.body.pool[note.slot as usize] == value);
        notes
    }

    fn give_notes(&mut self, value: Value, notes: SmallVec<[Note; 1]>) {
        self.uses.get_or_insert_default().0.entry(value).or_default().extend(notes);
    }

    /// The operands that are `value`, by the ids of their instructions. The first call surveys the body.
    pub fn uses(&mut self, value: impl Into<Value>) -> Vec<Use> {
        let value = value.into();
        let notes = self.take_notes(value);
        let as_use = |&Note { user, position, slot }: &Note| match user {
            Item::Inst(inst) if self.first_slot(user) + position == slot => Some(Use { value, user: inst, position }),
            _ => None,
        };
        let mut uses: Vec<_> = notes.iter().filter_map(as_use).collect();
        uses.sort_unstable();
        uses.dedup();
        self.give_notes(value, notes);
        uses
    }

    /// Makes every present use of `old` a use of `new`, those in debug records and metadata operands too.
    pub fn replace_uses(&mut self, old: Value, new: Value) {
        let notes = self.take_notes(old);
        notes.iter().for_each(|note| self.body.pool[note.slot as usize] = new);
        self.give_notes(new, notes);
    }

    /// Changes one operand, which has to exist.
    pub fn set_operand(&mut self, inst: InstId, position: usize, value: Value) {
        self.body.operands_mut(inst)[position] = value;
        self.note_uses(Item::Inst(inst), position..position + 1);
    }

    /// Gives an instruction other operands.
    pub fn set_operands(&mut self, inst: InstId, operands: &[Value]) {
        let (first, len) = (self.body[inst].operands as usize, self.body.operands(self.body[inst]).len());
        self.body.pool[first..][..len].fill(Value(0));
        let room = self.room.remove(&inst).unwrap_or(0) as usize + len;
        if first > 0 && operands.len() <= room {
            self.body.pool[first - 1] = Value(operands.len() as u32);
            self.body.pool[first..][..operands.len()].copy_from_slice(operands);
            self.room.insert(inst, (room - operands.len()) as u32);
        } else {
            self.body.set_operands(inst, operands);
        }
        self.note_uses(Item::Inst(inst), 0..operands.len());
    }

    /// Adds operands after the others, such as the value and the block of a `phi`.
    pub fn push_operands(&mut self, inst: InstId, more: &[Value]) {
        let old = self.body.operands(self.body[inst]);
        let (first, len) = (self.body[inst].operands as usize, old.len());
        match self.room.get_mut(&inst).filter(|room| **room as usize >= more.len()) {
            _ if more.is_empty() => {}
            Some(room) => {
                *room -= more.len() as u32;
                self.body.pool[first - 1] = Value((len + more.len()) as u32);
                self.body.pool[first + len..][..more.len()].copy_from_slice(more);
                self.note_uses(Item::Inst(inst), len..len + more.len());
            }
            None => {
                // Doubling keeps a list that grows by small steps from being copied at each.
                let all = [old, more].concat();
                self.set_operands(inst, &all);
                self.body.pool.resize(self.body.pool.len() + all.len(), Value(0));
                self.room.insert(inst, all.len() as u32);
            }
        }
    }
}
