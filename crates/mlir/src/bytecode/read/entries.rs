//! The table of attributes and types.
//!
//! An entry may refer to any other. One that meets entries not yet read notes them, and is read again after them,
//! so chains of any length need no recursion.

use super::cursor::{Cursor, Decoded};
use super::sections::File;
use crate::bytecode::{Section, attr_code};
use crate::dialect::{Class, Dialect};
use crate::model::{Attr, AttrKind, Context, DialectText, Entry, Opaque, Str, TextPiece, Type, TypeKind};
use crate::text::lexer::quoted;
use crate::text::parse::{Memory, Symbol, parse_symbol};
use cranelift_entity::packed_option::PackedOption;
use irloom_base::{Diagnostic, Severity};
use std::ops::Range;
use std::sync::Arc;

/// The tables that an entry may refer to.
pub(super) struct Known<'a> {
    pub file: &'a File,
    pub strings: &'a [Str],
    pub dialects: &'a [Str],
    pub resource_handles: &'a [(Str, Str)],
}

/// A dialect that entries are listed under.
struct Owner {
    name: Str,
    is_builtin: bool,
    table: Option<Arc<Dialect>>,
}

struct Place {
    bytes: Range<usize>,
    /// An index into the file's dialects.
    dialect: u32,
    is_text: bool,
}

#[derive(Clone, Copy)]
enum State {
    Unread,
    /// It waits for the entries that it refers to.
    Waiting,
    /// It is builtin and on a cycle, which may yet be broken where another dialect's entry turns out to be opaque.
    Postponed,
    Attr(Attr, Kind),
    Type(Type),
}

/// What an attribute can serve as. It is kept here because looking it up in the context would miss the cache.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    String,
    Location,
    FlatSymbol,
    Other,
}

impl State {
    fn of(symbol: Symbol, context: &Context) -> Self {
        let attr = match symbol {
            Symbol::Attr(attr) => attr,
            Symbol::Type(ty) => return Self::Type(ty),
        };
        let kind = match context.attr(attr) {
            AttrKind::String(_) => Kind::String,
            AttrKind::SymbolRef { nested, .. } if nested.is_empty() => Kind::FlatSymbol,
            _ if context.may_be_location(attr) => Kind::Location,
            _ => Kind::Other,
        };
        Self::Attr(attr, kind)
    }
}

/// The attributes and types of a file, in its order.
pub(super) struct Entries {
    pub attrs: Vec<Attr>,
    /// The attributes again, but only those that can be locations.
    pub locations: Vec<PackedOption<Attr>>,
    pub types: Vec<Type>,
    /// A finding for each that has no text that parses.
    pub unread: Vec<Diagnostic>,
}

/// Reads one entry.
pub(super) struct EntryReader<'a> {
    pub cursor: Cursor<'a>,
    pub context: &'a mut Context,
    pub known: &'a Known<'a>,
    /// The entry's own index.
    pub index: usize,
    /// Those of attributes, and then those of types.
    states: &'a [State],
    attr_count: usize,
    /// The entries that were needed and not there. While there are any, what is read is thrown away.
    missing: &'a mut Vec<usize>,
}

impl EntryReader<'_> {
    pub fn is_incomplete(&self) -> bool {
        !self.missing.is_empty()
    }

    #[inline]
    fn attr_and_kind(&mut self, index: u64) -> Decoded<Option<(Attr, Kind)>> {
        if let State::Attr(attr, kind) = *self.cursor.item(&self.states[..self.attr_count], index, "attribute")? {
            return Ok(Some((attr, kind)));
        }
        self.missing.push(index as usize);
        Ok(None)
    }

    pub fn attr_at(&mut self, index: u64) -> Decoded<Attr> {
        Ok(self.attr_and_kind(index)?.map_or(Str::EMPTY.into(), |found| found.0))
    }

    pub fn attr(&mut self) -> Decoded<Attr> {
        let index = self.cursor.varint()?;
        self.attr_at(index)
    }

    /// Reads a reference to an attribute that has to be of some kind.
    pub fn attr_of(&mut self, wanted: Kind, what: &str) -> Decoded<Attr> {
        let index = self.cursor.varint()?;
        match self.attr_and_kind(index)? {
            Some((_, kind)) if kind != wanted => Err(self.cursor.damage(format!("expected {what}"))),
            found => Ok(found.map_or(Str::EMPTY.into(), |found| found.0)),
        }
    }

    pub fn ty(&mut self) -> Decoded<Type> {
        let index = self.cursor.varint()?;
        if let State::Type(ty) = self.cursor.item(&self.states[self.attr_count..], index, "type")? {
            return Ok(*ty);
        }
        self.missing.push(self.attr_count + index as usize);
        Ok(Type::NONE)
    }

    pub fn string(&mut self) -> Decoded<Str> {
        self.cursor.pick(self.known.strings, "string")
    }

    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Decoded<T>) -> Decoded<Box<[T]>> {
        let count = self.cursor.count()?;
        self.several(count, |reader, _| item(reader))
    }

    pub fn several<T>(
        &mut self,
        count: usize,
        mut item: impl FnMut(&mut Self, usize) -> Decoded<T>,
    ) -> Decoded<Box<[T]>> {
        let mut items = Vec::with_capacity(count);
        for index in 0..count {
            items.push(item(self, index)?);
        }
        Ok(items.into())
    }

    /// Reads an entry that is not text. `None` is for one that no table explains.
    fn encoded(&mut self, dialect: &Owner, class: Class) -> Decoded<Option<Entry>> {
        if !dialect.is_builtin {
            // A row that does not fit is from another release, for all that can be told.
            let entry = dialect.table.as_ref().and_then(|table| self.dialect_entry(table, class).ok()?);
            return Ok(entry.filter(|_| self.cursor.remaining() == 0));
        }
        let entry = match class {
            Class::Attr => self.builtin_attr()?.map(Entry::Attr),
            Class::Type => self.builtin_type()?.map(Entry::Type),
        };
        if entry.is_some() { self.cursor.finish().map(|()| entry) } else { Ok(None) }
    }
}

fn places(known: &Known<'_>) -> Decoded<(Vec<Place>, usize)> {
    let (mut index, mut contents) = (known.file.section(Section::EntryOffsets)?, known.file.section(Section::Entries)?);
    let (attr_count, type_count) = (index.count()?, index.count()?);
    let mut places = Vec::with_capacity(attr_count + type_count);
    while index.remaining() > 0 {
        let dialect = index.u32()?;
        index.item(known.dialects, dialect.into(), "dialect")?;
        for _ in 0..index.count()? {
            let (length, is_encoded) = index.flagged()?;
            places.push(Place { bytes: contents.skip(length)?, dialect, is_text: !is_encoded });
        }
    }
    if places.len() != attr_count + type_count {
        return Err(index.damage(format!(
            "{attr_count} attributes and {type_count} types are announced, but {} are listed",
            places.len()
        )));
    }
    Ok((places, attr_count))
}

fn add(context: &mut Context, entry: Entry) -> Symbol {
    match entry {
        Entry::Attr(kind) => Symbol::Attr(context.add_attr(kind)),
        Entry::Type(kind) => Symbol::Type(context.add_type(kind)),
    }
}

/// The finding about an entry that is kept, but that no known release of MLIR would read.
#[cold]
fn doubt(context: &Context, cursor: Cursor<'_>, message: String) -> Diagnostic {
    let damage = *cursor.damage(message);
    if context.release.is_surely_known() {
        return damage;
    }
    Diagnostic { severity: Severity::Warning, code: "unknown-syntax", ..damage }
        .with_help("it is damaged or from a later release, and is kept as it stands")
}

fn text_entry<'a>(
    context: &mut Context,
    memory: &mut Memory<'a>,
    cursor: Cursor<'a>,
    dialect: Str,
    class: Class,
    index: usize,
    unread: &mut Vec<Diagnostic>,
) -> Decoded<Symbol> {
    let text = cursor.data[cursor.pos..]
        .strip_suffix(b"\0")
        .filter(|text| !text.is_empty() && memchr::memchr(0, text).is_none());
    let text = text
        .ok_or_else(|| cursor.damage(format!("the text of this {} does not end in its one zero byte", class.noun())))?;
    parse_symbol(context, memory, class, text, Some(index)).or_else(|error| {
        if error.code == "nesting" {
            return Err(cursor.damage(error.message));
        }
        // It is kept as it stands, so that it can be looked at, and because it may be the syntax of a later release.
        let message = format!("the {} {} cannot be read: {}", class.noun(), quoted(text), error.message);
        unread.push(doubt(context, cursor, message));
        let text = DialectText {
            dialect,
            alias: None,
            takes_aliases: false,
            pieces: [TextPiece::Raw(context.add_string(text))].into(),
        };
        Ok(add(
            context,
            if class == Class::Attr { Entry::Attr(AttrKind::Text(text)) } else { Entry::Type(TypeKind::Text(text)) },
        ))
    })
}

pub(super) fn read(context: &mut Context, known: &Known<'_>) -> Decoded<Entries> {
    let (places, attr_count) = places(known)?;
    context.reserve(places.len());
    let owner = |&name: &Str| {
        let bytes = context.bytes(name).to_vec();
        Owner { name, is_builtin: bytes == b"builtin", table: context.release.dialect(&bytes).cloned() }
    };
    let owners: Vec<_> = known.dialects.iter().map(owner).collect();
    let (mut states, mut missing, mut unread) = (vec![State::Unread; places.len()], Vec::new(), Vec::new());
    let mut memory =
        Memory::for_input(places.iter().filter(|place| place.is_text).map(|place| place.bytes.len()).sum());
    let (mut stack, mut unvisited) = (Vec::new(), 0..places.len());
    let (mut postponed, mut is_second_try) = (Vec::new(), false);
    loop {
        if stack.is_empty() {
            is_second_try = !postponed.is_empty();
            postponed.iter().for_each(|&index| states[index] = State::Unread);
            stack.append(&mut postponed);
        }
        let Some(index) = stack.pop().or_else(|| unvisited.next()) else { break };
        if let State::Attr(..) | State::Type(_) | State::Postponed = states[index] {
            continue;
        }
        let (place, class) = (&places[index], if index < attr_count { Class::Attr } else { Class::Type });
        let (cursor, owner) =
            (known.file.cursor(Section::Entries, place.bytes.clone()), &owners[place.dialect as usize]);
        if place.is_text {
            states[index] =
                State::of(text_entry(context, &mut memory, cursor, owner.name, class, index, &mut unread)?, context);
            continue;
        }
        let mut after_code = cursor;
        if owner.is_builtin && class == Class::Attr && after_code.varint()? == attr_code::STRING {
            // The file's strings are attributes already.
            states[index] = State::Attr(after_code.pick(known.strings, "string")?.into(), Kind::String);
            after_code.finish()?;
            continue;
        }
        states[index] = State::Waiting;
        let mut reader =
            EntryReader { cursor, context, known, index, states: &states, attr_count, missing: &mut missing };
        let mut entry = reader.encoded(owner, class);
        if missing.iter().any(|&needed| matches!(states[needed], State::Waiting | State::Postponed)) {
            missing.clear();
            if owner.is_builtin && is_second_try {
                return Err(cursor.damage(format!("this {} holds itself", class.noun())));
            } else if owner.is_builtin {
                states[index] = State::Postponed;
                postponed.push(index);
                continue;
            }
            entry = Ok(None);
        }
        if !missing.is_empty() {
            stack.push(index);
            stack.append(&mut missing);
            continue;
        }
        let entry = entry?.unwrap_or_else(|| {
            let opaque = Box::new(Opaque { dialect: owner.name, data: known.file.blob(place.bytes.clone()) });
            if class == Class::Attr {
                Entry::Attr(AttrKind::Opaque(opaque))
            } else {
                Entry::Type(TypeKind::Opaque(opaque))
            }
        });
        unread.extend(context.objection(&entry).map(|rule| doubt(context, cursor, rule)));
        states[index] = State::of(add(context, entry), context);
    }
    let mut entries = Entries {
        attrs: Vec::with_capacity(attr_count),
        locations: Vec::with_capacity(attr_count),
        types: Vec::new(),
        unread,
    };
    for state in states {
        match state {
            State::Attr(attr, kind) => {
                entries.attrs.push(attr);
                entries.locations.push((kind == Kind::Location).then_some(attr).into());
            }
            State::Type(ty) => entries.types.push(ty),
            State::Unread | State::Waiting | State::Postponed => unreachable!("every entry was on the stack"),
        }
    }
    Ok(entries)
}
