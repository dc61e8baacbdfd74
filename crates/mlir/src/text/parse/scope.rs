//! The names of values and blocks.

use crate::model::{Block, Ir, Type, Value};
use cranelift_entity::EntityRef;
use irloom_base::Span;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::collections::hash_map::Entry;

/// A name as one number: its own bytes if they fit, and otherwise its index among the long names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Key(u64);

/// A value's name where it is used or defined.
#[derive(Clone, Copy, Debug)]
pub(super) struct Name {
    pub key: Key,
    pub span: Span,
    /// In a use, the number after `#`. In a definition, how many values get the name.
    pub number: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Definition {
    /// `None` if the operation had an error, so that its uses go unchecked.
    pub first: Option<Value>,
    pub count: u32,
    pub offset: u32,
}

/// A use of a value that is not defined yet.
#[derive(Clone, Copy, Debug)]
pub(super) struct EarlyUse {
    pub name: Name,
    pub ty: Type,
    /// Its index in the pool of operands.
    pub slot: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Label {
    pub block: Block,
    pub first_mention: Span,
}

/// Where the names of one region start.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mark {
    values: usize,
    labels: usize,
    /// A definition serves only the uses that were read within its region, which lie from here on in the pool.
    first_slot: usize,
    depth: u32,
}

#[derive(Default)]
pub(super) struct Scope<'t> {
    long_names: FxHashMap<&'t [u8], Key>,
    values: FxHashMap<Key, Definition>,
    value_order: Vec<Key>,
    early_uses: FxHashMap<Key, SmallVec<[EarlyUse; 1]>>,
    labels: FxHashMap<(u32, Key), Label>,
    label_order: Vec<Key>,
    region: Mark,
}

impl<'t> Scope<'t> {
    /// The key of the name that lies at `start..end` of `text`.
    #[inline]
    pub fn key(&mut self, text: &'t [u8], start: usize, end: usize) -> Key {
        let name = &text[start..end];
        if name.len() > 8 {
            // No name has a byte with the top bit set.
            let next = Key(1 << 63 | self.long_names.len() as u64);
            return *self.long_names.entry(name).or_insert(next);
        }
        Key(match text[start..].first_chunk() {
            Some(&bytes) => u64::from_le_bytes(bytes) & u64::MAX >> (64 - 8 * name.len()),
            None => name.iter().rev().fold(0, |key, &byte| key << 8 | u64::from(byte)),
        })
    }

    pub fn depth(&self) -> u32 {
        self.region.depth
    }

    pub fn has_values(&self) -> bool {
        !self.values.is_empty()
    }

    pub fn has_labels_or_early_uses(&self) -> bool {
        !self.labels.is_empty() || !self.early_uses.is_empty()
    }

    /// Starts a region, and gives what [`leave`](Self::leave) needs.
    pub fn enter(&mut self, ir: &Ir) -> Mark {
        let (values, labels) = (self.value_order.len(), self.label_order.len());
        let inner = Mark { values, labels, first_slot: ir.operand_pool.len(), depth: self.region.depth + 1 };
        std::mem::replace(&mut self.region, inner)
    }

    /// Ends a region, and shows each of its labels to `visit`.
    pub fn leave(&mut self, outer: Mark, mut visit: impl FnMut(Label)) {
        let inner = std::mem::replace(&mut self.region, outer);
        for key in self.value_order.drain(inner.values..) {
            self.values.remove(&key);
        }
        self.label_order
            .drain(inner.labels..)
            .filter_map(|key| self.labels.remove(&(inner.depth, key)))
            .for_each(&mut visit);
    }

    #[inline]
    pub fn find(&self, key: Key) -> Option<Definition> {
        self.values.get(&key).copied()
    }

    /// Defines a name, or gives the definition that it has already.
    #[inline]
    pub fn define(&mut self, key: Key, definition: Definition) -> Result<(), Definition> {
        match self.values.entry(key) {
            Entry::Occupied(earlier) => return Err(*earlier.get()),
            Entry::Vacant(free) => free.insert(definition),
        };
        self.value_order.push(key);
        Ok(())
    }

    pub fn add_early_use(&mut self, early: EarlyUse) {
        self.early_uses.entry(early.name.key).or_default().push(early);
    }

    /// Takes one of the uses that a definition of `key` in this region serves.
    #[inline]
    pub fn take_early_use(&mut self, key: Key) -> Option<EarlyUse> {
        if self.early_uses.is_empty() {
            return None;
        }
        let uses = self.early_uses.get_mut(&key)?;
        let early = if uses.last()?.slot >= self.region.first_slot { uses.pop() } else { None };
        if uses.is_empty() {
            self.early_uses.remove(&key);
        }
        early
    }

    pub fn undefined_uses(&mut self) -> impl Iterator<Item = EarlyUse> + use<> {
        std::mem::take(&mut self.early_uses).into_values().flatten()
    }

    /// The block with this label in the region at hand. It is made at its first mention.
    pub fn label(&mut self, key: Key, span: Span, ir: &mut Ir) -> Block {
        let new = || {
            self.label_order.push(key);
            Label { block: ir.add_detached_block(), first_mention: span }
        };
        self.labels.entry((self.region.depth, key)).or_insert_with(new).block
    }
}

impl Definition {
    /// The value that `%name#number` is.
    pub fn value(self, number: u32) -> Option<Value> {
        self.first.filter(|_| number < self.count).map(|first| Value::new(first.index() + number as usize))
    }
}
