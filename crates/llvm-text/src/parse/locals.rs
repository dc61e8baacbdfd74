//! The names and numbers of one function's values and blocks.

use super::parser::{Name, Parse, Parser};
use hashbrown::HashTable;
use irloom_base::{Span, hash};
use irloom_llvm_ir::{TypeId, Value, ValueKind};
use rustc_hash::FxHashMap;

/// How far past the last number the table of numbers may grow. Numbers beyond go into the map of names.
const REACH: usize = 1 << 12;

/// A map that one large function has grown is dropped rather than cleared, as clearing costs its whole size.
const KEPT_CAPACITY: usize = 1 << 10;

#[derive(Clone, Copy)]
struct Slot {
    /// A placeholder until the definition is met.
    value: Value,
    /// `void` while the slot is vacant or broken, so that one comparison clears a use.
    ty: TypeId,
}

const VACANT: Value = Value::placeholder(Value::LIMIT as u32 - 1);
/// The result of an instruction that could not be read. It has whatever type its uses say.
const BROKEN: Value = Value::placeholder(Value::LIMIT as u32 - 2);
const EMPTY_SLOT: Slot = Slot { value: VACANT, ty: TypeId::VOID };

#[derive(Clone, Copy)]
struct Forward<'p> {
    name: Name<&'p [u8]>,
    ty: TypeId,
    at: usize,
}

#[derive(Default)]
pub struct Locals<'p> {
    numbered: Vec<Slot>,
    named: Vec<(&'p [u8], Slot)>,
    /// The hash of each name, and its place in `named`. Entries this small keep a huge function's table in the cache.
    places: HashTable<(u32, u32)>,
    far_numbered: FxHashMap<u32, Slot>,
    /// The first use of each placeholder, and its definition or else `VACANT`.
    forward: Vec<Forward<'p>>,
    definitions: Vec<Value>,
    /// The number that the next value without a name gets.
    pub next_number: u32,
    /// How many slots have been asked for, which bounds the table of numbers.
    demand: usize,
    /// Whether a statement that could not be read may have defined a number.
    pub has_lost_count: bool,
}

impl<'p> Locals<'p> {
    pub fn clear(&mut self) {
        if self.places.capacity() > KEPT_CAPACITY.max(8 * self.named.len()) {
            self.places = HashTable::new();
        }
        self.places.clear();
        self.named.clear();
        self.numbered.clear();
        self.far_numbered = FxHashMap::default();
        self.forward.clear();
        self.definitions.clear();
        (self.next_number, self.demand, self.has_lost_count) = (0, 0, false);
    }

    #[inline(always)]
    fn slot(&mut self, name: Name<&'p [u8]>) -> &mut Slot {
        match name {
            Name::Number(number) if (number as usize) < self.numbered.len() => &mut self.numbered[number as usize],
            Name::Number(number) => self.new_numbered_slot(number),
            Name::Text(text) => self.named_slot(text),
        }
    }

    #[inline(always)]
    fn named_slot(&mut self, text: &'p [u8]) -> &mut Slot {
        let hash = hash::of_name(text);
        let named = &mut self.named;
        let is_it = |&(own, place): &(u32, u32)| own == hash && named[place as usize].0 == text;
        let place = match self.places.find(hash::widen(hash), is_it) {
            Some(&(_, place)) => place as usize,
            None => {
                self.places.insert_unique(hash::widen(hash), (hash, named.len() as u32), |entry| hash::widen(entry.0));
                named.push((text, EMPTY_SLOT));
                named.len() - 1
            }
        };
        &mut named[place].1
    }

    #[inline(never)]
    fn new_numbered_slot(&mut self, number: u32) -> &mut Slot {
        let (known, wanted) = (self.numbered.len(), number as usize + 64);
        self.demand += 64;
        if wanted > REACH + 4 * (self.demand + self.forward.len()) {
            return self.far_numbered.entry(number).or_insert(EMPTY_SLOT);
        }
        self.numbered.resize(wanted, EMPTY_SLOT);
        if !self.far_numbered.is_empty() {
            (known..wanted)
                .for_each(|at| self.numbered[at] = self.far_numbered.remove(&(at as u32)).unwrap_or(EMPTY_SLOT));
        }
        &mut self.numbered[number as usize]
    }
}

impl<'p> Parser<'p> {
    /// The `%name` here, which is written with type `ty`.
    #[inline(always)]
    pub fn local(&mut self, ty: TypeId) -> Parse<Value> {
        let (at, name) = (self.pos, self.name()?);
        let slot = self.locals.slot(name);
        if slot.ty == ty {
            return Ok(slot.value);
        }
        Ok(self.unsettled_local(at, name, ty))
    }

    /// The local whose sigil is at `offset` and where its name ends, unless that needs an error or an escape.
    #[inline(always)]
    pub fn plain_local(&mut self, offset: usize, ty: TypeId) -> Option<(Value, usize)> {
        let (name, end) = self.plain_name_at(offset)?;
        match *self.locals.slot(name) {
            slot if slot.ty == ty => Some((slot.value, end)),
            Slot { value: VACANT, .. } => Some((self.unsettled_local(offset, name, ty), end)),
            _ => None,
        }
    }

    #[inline(never)]
    fn unsettled_local(&mut self, at: usize, name: Name<&'p [u8]>, ty: TypeId) -> Value {
        let placeholder = Value::placeholder(self.locals.forward.len() as u32);
        let slot = self.locals.slot(name);
        match *slot {
            Slot { value: VACANT, .. } => {
                *slot = Slot { value: placeholder, ty };
                self.locals.forward.push(Forward { name, ty, at });
                self.locals.definitions.push(VACANT);
                return placeholder;
            }
            Slot { value: BROKEN, .. } => {}
            Slot { value, ty: actual } => {
                self.mismatch(at, name, actual, ty);
                let (place, message) = match value.as_placeholder() {
                    Some(index) => (Some(Span::at(self.locals.forward[index as usize].at as u32)), "first used here"),
                    None => (self.definition_place(value), "defined here"),
                };
                self.explain(place, message);
            }
        }
        self.stand_in(ty)
    }

    /// What takes the place of a value that has been reported, so that the rest can still be verified.
    #[cold]
    fn stand_in(&mut self, ty: TypeId) -> Value {
        self.body.is_damaged |= matches!(ty, TypeId::LABEL | TypeId::TOKEN);
        self.module.constants.new_address(ty).into()
    }

    #[cold]
    fn mismatch(&mut self, at: usize, name: Name<&[u8]>, actual: TypeId, wanted: TypeId) {
        let message = match (actual, wanted) {
            (TypeId::LABEL, _) => format!("`%{name}` is a block, and is used as `{}`", self.show(wanted)),
            (_, TypeId::LABEL) => format!("`%{name}` has type `{}`, and is used as a block", self.show(actual)),
            _ => format!("`%{name}` has type `{}`, and is used as `{}`", self.show(actual), self.show(wanted)),
        };
        self.report(at, "type-mismatch", message);
    }

    fn definition_place(&self, value: Value) -> Option<Span> {
        match value.kind() {
            ValueKind::Inst(inst) => self.body.origin(inst).span(),
            ValueKind::Block(block) => self.body[block].origin.span(),
            _ => None,
        }
    }

    /// Gives `value` its name, or else the next number. Returns the number, which means nothing for a name.
    #[inline(always)]
    pub fn define(&mut self, at: usize, name: Option<Name<&'p [u8]>>, value: Value, ty: TypeId) -> u32 {
        let (name, number) = match name {
            None | Some(Name::Text([])) => (Name::Number(self.locals.next_number), self.locals.next_number),
            Some(Name::Number(number)) => (Name::Number(number), number),
            Some(Name::Text(text)) => (Name::Text(text), u32::MAX),
        };
        match name {
            Name::Text(text) => self.body.set_name(value, text),
            Name::Number(_) if number < self.locals.next_number => self.number_too_low(at, number),
            Name::Number(_) => self.locals.next_number = number.saturating_add(1),
        }
        let slot = self.locals.slot(name);
        let earlier = std::mem::replace(slot, Slot { value, ty });
        if earlier.value != VACANT {
            self.settle(at, name, earlier, Slot { value, ty });
        }
        number
    }

    #[cold]
    fn number_too_low(&mut self, at: usize, number: u32) {
        if !self.locals.has_lost_count {
            let next = self.locals.next_number;
            self.report(
                at,
                "numbering",
                format_args!("`%{number}` is out of order: numbers go up, and the next free one is `%{next}`"),
            );
        }
        // Uses from here on most likely mean this definition, so what they say cannot be trusted either way.
        (self.body.is_damaged, self.locals.has_lost_count) = (true, true);
        *self.locals.slot(Name::Number(number)) = Slot { value: BROKEN, ty: TypeId::VOID };
    }

    /// Joins a definition to what was known of its name before.
    #[inline]
    fn settle(&mut self, at: usize, name: Name<&'p [u8]>, earlier: Slot, new: Slot) {
        match earlier.value.as_placeholder() {
            _ if earlier.value == BROKEN => {}
            Some(index) if earlier.ty == new.ty => self.locals.definitions[index as usize] = new.value,
            Some(index) => {
                if new.value != BROKEN {
                    // LLVM names the definition, and either place may be the mistake.
                    self.mismatch(at, name, new.ty, earlier.ty);
                    self.explain(Some(Span::at(self.locals.forward[index as usize].at as u32)), "used here");
                }
                self.locals.definitions[index as usize] = self.stand_in(earlier.ty);
            }
            None if new.value == BROKEN => {}
            None => {
                self.report(at, "redefinition", format_args!("`%{name}` is defined twice"));
                self.explain(self.definition_place(earlier.value), "first defined here");
                self.body.is_damaged = true;
            }
        }
    }

    /// Notes that the instruction that defines `name` could not be read.
    #[cold]
    pub fn define_broken(&mut self, at: usize, name: Option<Name<&'p [u8]>>) {
        match name {
            Some(_) => _ = self.define(at, name, BROKEN, TypeId::VOID),
            None => self.locals.has_lost_count = true,
        }
    }

    /// Replaces the placeholders, and reports those that nothing defined.
    #[inline(never)]
    pub fn finish_locals(&mut self, is_complete: bool) {
        for index in 0..self.locals.forward.len() {
            if self.locals.definitions[index] != VACANT {
                continue;
            }
            let Forward { name, ty, at } = self.locals.forward[index];
            if is_complete && !(self.locals.has_lost_count && matches!(name, Name::Number(_))) {
                let (code, what) =
                    if ty == TypeId::LABEL { ("undefined-block", "block") } else { ("undefined-value", "value") };
                self.report(at, code, format_args!("this function has no {what} `%{name}`"));
            }
            self.locals.definitions[index] = self.stand_in(ty);
        }
        self.body.resolve_placeholders(&self.locals.definitions);
    }
}
