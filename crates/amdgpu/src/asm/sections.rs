//! Sections, and the directives that switch between them.

use super::Assembler;
use super::symbols::{Place, State};
use crate::object::consts::{
    ALLOC, EXECUTE, GROUP, MERGE, NOBITS, NOTE, PROGBITS, SECTION, SECTION_FLAGS, SECTION_TYPES, STRINGS, WRITE,
};
use crate::object::{Group, Section, note};
use crate::syntax::{Cursor, Parsed, lossy};
use crate::target::System;
use object::elf;
use rustc_hash::FxHashMap;

/// The type and the flags that a name implies, also when it goes on after a dot.
const STANDARD: &[(&str, u32, u64)] = &[
    (".text", PROGBITS, ALLOC | EXECUTE),
    (".rodata", PROGBITS, ALLOC),
    (".data", PROGBITS, ALLOC | WRITE),
    (".bss", NOBITS, ALLOC | WRITE),
    (".note", NOTE, 0),
    (".init_array", elf::SHT_INIT_ARRAY.0, ALLOC | WRITE),
    (".fini_array", elf::SHT_FINI_ARRAY.0, ALLOC | WRITE),
    (".tdata", PROGBITS, ALLOC | WRITE | elf::SHF_TLS.0),
    (".tbss", NOBITS, ALLOC | WRITE | elf::SHF_TLS.0),
];

/// The section that a name implies.
pub fn standard(name: &[u8]) -> Section<'static> {
    let implies = |(own, ..): &&(&str, u32, u64)| {
        name.strip_prefix(own.as_bytes()).is_some_and(|rest| matches!(rest, [] | [b'.', ..]))
    };
    let (kind, flags) = STANDARD.iter().find(implies).map_or((PROGBITS, 0), |&(_, kind, flags)| (kind, flags));
    let (flags, entry_size) = match name {
        b".comment" | b".debug_str" | b".debug_line_str" => (MERGE | STRINGS, 1),
        b".eh_frame" => (ALLOC, 0),
        _ => (flags, 0),
    };
    Section { name: name.to_vec().into(), kind, flags, align: 1, entry_size, ..Section::default() }
}

/// What tells sections of one name apart: the group's symbol, and the `unique` number.
type Key = (Option<u32>, Option<i64>);

#[derive(Default)]
pub struct Sections {
    /// Until the end, a group names its symbol by the assembler's own number.
    pub list: Vec<Section<'static>>,
    by_name: FxHashMap<Box<[u8]>, FxHashMap<Key, u32>>,
    /// How many bytes the directives that fill have asked for.
    pub filled: u64,
    current: u32,
    previous: Option<u32>,
    stack: Vec<(u32, Option<u32>)>,
}

impl Sections {
    #[inline]
    pub fn current_mut(&mut self) -> &mut Section<'static> {
        &mut self.list[self.current as usize]
    }

    fn find(&self, name: &[u8], key: Key) -> Option<u32> {
        self.by_name.get(name)?.get(&key).copied()
    }
}

/// What `.section` says after the name.
#[derive(Default)]
struct Attributes {
    flags: Option<u64>,
    kind: Option<u32>,
    entry_size: u64,
    group: Option<Group>,
    unique: Option<i64>,
}

impl Assembler<'_> {
    #[inline]
    pub(super) fn section(&mut self) -> &mut Section<'static> {
        self.sections.current_mut()
    }

    #[inline]
    pub(super) fn here(&self) -> Place {
        Place { section: self.sections.current, offset: self.sections.list[self.sections.current as usize].size() }
    }

    fn add_section(&mut self, section: Section<'static>, unique: Option<i64>) -> u32 {
        let index = self.sections.list.len() as u32;
        let key = (section.group.map(|group| group.symbol), unique);
        self.sections.by_name.entry((*section.name).into()).or_default().insert(key, index);
        // A section's name stands for its start.
        let id = self.symbols.intern(&section.name);
        if self.symbols[id].state == State::Undefined && self.symbols[id].binding.is_none() {
            self.symbols[id].describe(State::Label(Place { section: index, offset: 0 }), None, SECTION, 0);
            self.symbols[id].is_private = true;
        }
        self.sections.list.push(section);
        index
    }

    fn standard_index(&mut self, name: &[u8]) -> u32 {
        self.sections.find(name, (None, None)).unwrap_or_else(|| self.add_section(standard(name), None))
    }

    fn enter(&mut self, index: u32) {
        self.sections.previous = Some(std::mem::replace(&mut self.sections.current, index));
        self.list_section(None);
    }

    pub(super) fn enter_standard(&mut self, name: &[u8]) {
        let index = self.standard_index(name);
        self.enter(index);
    }

    /// Lets `write` add to a standard section, and comes back.
    pub(super) fn within<T>(&mut self, name: &str, write: impl FnOnce(&mut Self) -> T) -> T {
        let index = self.standard_index(name.as_bytes());
        let before = std::mem::replace(&mut self.sections.current, index);
        let result = write(self);
        self.sections.current = before;
        result
    }

    pub(super) fn add_note(&mut self, kind: note::Kind, contents: &[u8]) {
        let flags = if self.system() == System::Hsa { ALLOC } else { 0 };
        self.within(".note", |pass| {
            let section = pass.section();
            (section.flags, section.align) = (section.flags | flags, section.align.max(4));
            let data = section.data.to_mut();
            data.resize(data.len().next_multiple_of(4), 0);
            data.extend(note::encode(kind, contents));
        });
    }

    pub(super) fn section_directive(&mut self, text: &mut Cursor) -> Parsed {
        let start = text.at;
        let name = if text.peek() == b'"' { text.name()? } else { bare_name(text)?.into() };
        let given = if text.eat(b',') { self.attributes(text)? } else { Attributes::default() };
        let known = self.sections.find(&name, (given.group.map(|group| group.symbol), given.unique));
        let index = known.unwrap_or_else(|| {
            let implied = standard(&name);
            let flags = if implied.flags & (MERGE | STRINGS) != 0 {
                given.flags.unwrap_or(implied.flags)
            } else {
                implied.flags | given.flags.unwrap_or(0)
            };
            let entry_size = if given.flags.is_some() { given.entry_size } else { implied.entry_size };
            let section =
                Section { kind: given.kind.unwrap_or(implied.kind), flags, entry_size, group: given.group, ..implied };
            self.add_section(section, given.unique)
        });
        let section = &self.sections.list[index as usize];
        let other_flags =
            given.flags.is_some_and(|flags| flags != section.flags && flags | standard(&name).flags != section.flags);
        if known.is_some() && (other_flags || given.kind.is_some_and(|kind| kind != section.kind)) {
            let message = format!("`{}` was started with other flags or another type", lossy(&name));
            return text.refuse(start, "section-changed", message, "to come back to a section, its name is enough");
        }
        self.sections.previous = Some(std::mem::replace(&mut self.sections.current, index));
        self.list_section(given.unique);
        Ok(())
    }

    fn attributes(&mut self, text: &mut Cursor) -> Parsed<Attributes> {
        let start = text.at;
        let flag = |letter: u8| SECTION_FLAGS.iter().find(|row| row.0 == letter).map(|row| row.1);
        let (mut flags, mut inherits) = (0, false);
        if text.peek() == b'"' && text.byte(start + 1).is_ascii_digit() {
            text.eat(b'"');
            flags = text.wide_integer()? as u64;
            text.expect(b'"')?;
        } else if let Some(letters) = text.quoted() {
            inherits = letters.contains(&b'?');
            let Some(read) = letters
                .iter()
                .filter(|&&letter| letter != b'?')
                .try_fold(0, |flags, &letter| Some(flags | flag(letter)?))
            else {
                let help = "the flags are a, e, x, w, M, S, T, G and R";
                return text.refuse(start, "section-flags", "these flags are not known", help);
            };
            flags = read;
        } else {
            while text.at == start || text.eat(b',') {
                text.expect(b'#')?;
                flags |= [ALLOC, WRITE, EXECUTE][text.choice("a flag", &["alloc", "write", "execinstr"])?];
            }
        }
        // `?` asks for the group of the current section.
        let group = self.section().group.filter(|_| inherits);
        let mut given = Attributes { flags: Some(flags | group.map_or(0, |_| GROUP)), group, ..Attributes::default() };
        if !text.eat(b',') {
            return if flags & (MERGE | GROUP) == 0 { Ok(given) } else { text.expected("the section's type") };
        }
        let quoted = !text.eat(b'@') && !text.eat(b'%') && text.eat(b'"');
        given.kind = Some(match text.peek() {
            b'0'..=b'9' => text.wide_integer()? as u32,
            _ => SECTION_TYPES[text.choice("a type of section", &SECTION_TYPES.map(|row| row.0))?].1,
        });
        if quoted {
            text.expect(b'"')?;
        }
        if flags & MERGE != 0 {
            text.expect(b',')?;
            given.entry_size = text.bounded(&mut self.symbols, "the size of an entry", 1, i64::MAX)? as u64;
        }
        let mut more = text.eat(b',');
        if flags & GROUP != 0 {
            let symbol = self.symbols.intern(&text.name()?).0;
            more = text.eat(b',');
            let comdat = more && text.eat_word("comdat");
            (given.group, more) = (Some(Group { symbol, comdat }), if comdat { text.eat(b',') } else { more });
        }
        if more {
            text.choice("`unique`", &["unique"])?;
            text.expect(b',')?;
            given.unique = Some(text.bounded(&mut self.symbols, "the number", 0, u32::MAX.into())?);
        }
        Ok(given)
    }

    pub(super) fn push_section(&mut self, text: &mut Cursor) -> Parsed {
        let before = (self.sections.current, self.sections.previous);
        self.section_directive(text).map(|()| self.sections.stack.push(before))
    }

    pub(super) fn pop_section(&mut self, start: usize, text: &mut Cursor) -> Parsed {
        let Some((current, previous)) = self.sections.stack.pop() else {
            return text.fail(start, "unbalanced", "no `.pushsection` comes before this");
        };
        self.enter(current);
        self.sections.previous = previous;
        Ok(())
    }

    pub(super) fn previous_section(&mut self) {
        self.enter(self.sections.previous.unwrap_or(0));
    }
}

/// A section's name may have dashes and other signs in it.
fn bare_name<'a>(text: &mut Cursor<'a>) -> Parsed<&'a [u8]> {
    let start = text.at;
    while !text.at_end() && !matches!(text.peek(), b',' | b' ' | b'\t' | b'\r') {
        text.at += 1;
    }
    let name = text.since(start);
    text.check_name(start, name)?;
    text.skip_space();
    if name.is_empty() { text.expected("a section's name") } else { Ok(name) }
}
