//! One thread's parser: its state, its errors, and the small pieces that every rule uses.

use super::cursor::Cursor;
use super::escapes::unescape;
use super::locals::Locals;
use super::number::RECENT_INTS;
use super::output::Output;
use super::patterns::Patterns;
use super::shared::{Shared, TypeMeaning};
use crate::describe_type;
use irloom_base::{Diagnostic, Span, descend, limits};
use irloom_llvm_ir::layout::Layouts;
use irloom_llvm_ir::metadata::Draft;
use irloom_llvm_ir::{
    Align, AttrKind, AttrSetId, Body, ConstId, Module, NodeId, Origin, SignatureId, StringId, TypeId, Value,
};
use irloom_llvm_upgrade::OldForm;
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;
use std::fmt;
use std::hash::Hash;
use std::ops::{Deref, DerefMut};

/// Says that an error has been reported, and that the rest of the statement cannot be read.
#[derive(Debug)]
pub struct Stop;

pub type Parse<T> = Result<T, Stop>;

/// What follows a `%` or an `@`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Name<T> {
    Text(T),
    Number(u32),
}

impl fmt::Display for Name<&[u8]> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(&crate::describe_name(text)),
            Self::Number(number) => number.fmt(f),
        }
    }
}

impl Name<&[u8]> {
    pub fn interned(self, module: &Module) -> Name<StringId> {
        match self {
            Self::Text(text) => Name::Text(module.strings.intern(text)),
            Self::Number(number) => Name::Number(number),
        }
    }
}

impl Name<StringId> {
    pub fn spelled(self, module: &Module) -> Name<&[u8]> {
        match self {
            Self::Text(text) => Name::Text(&module.strings[text]),
            Self::Number(number) => Name::Number(number),
        }
    }
}

/// What a thread has already asked the shared tables. It keeps these from one chunk to the next.
#[derive(Default)]
pub struct Memory<'p> {
    pub types: FxHashMap<Name<&'p [u8]>, TypeMeaning>,
    pub globals: FxHashMap<(Name<&'p [u8]>, TypeId), ConstId>,
    /// The set that one more keyword and its number or type turn a set into.
    pub attribute_steps: FxHashMap<(AttrSetId, AttrKind, u64), AttrSetId>,
    pub signatures: FxHashMap<Box<[u32]>, SignatureId>,
    pub ints: Vec<Option<(i64, TypeId, ConstId)>>,
    pub inline_nodes: FxHashSet<NodeId>,
}

/// Adds to one of a thread's tables of names, which is emptied before it outgrows the processor's cache.
pub fn remember<K: Hash + Eq, V>(table: &mut FxHashMap<K, V>, key: K, value: V) {
    if table.len() >= 7_000 {
        table.clear();
    }
    table.insert(key, value);
}

pub struct Parser<'p> {
    pub cursor: Cursor<'p>,
    pub module: &'p Module,
    pub shared: &'p Shared,
    /// The number of the chunk that is being read, and what has come of it.
    pub chunk: usize,
    pub out: Output,
    pub memory: Memory<'p>,
    pub layouts: Layouts<'p>,
    depth: u32,
    /// How many levels the types read so far have opened, with aliases spelled out.
    pub type_levels: u32,
    /// What the type that was read last points to, if it was written with a `*`. Otherwise `void`.
    pub pointee: TypeId,

    /// The function that is being read, if `in_function`.
    pub in_function: bool,
    pub is_variadic: bool,
    /// The personality that a `landingpad` named, before LLVM 3.7.
    pub old_personality: Option<ConstId>,
    pub body: Body,
    pub locals: Locals<'p>,
    pub patterns: Patterns,

    // Storage that is reused from one statement to the next.
    pub operands: Vec<Value>,
    pub call_key: Vec<u32>,
    pub drafts: Vec<Draft>,
}

impl<'p> Deref for Parser<'p> {
    type Target = Cursor<'p>;

    #[inline(always)]
    fn deref(&self) -> &Cursor<'p> {
        &self.cursor
    }
}

impl DerefMut for Parser<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.cursor
    }
}

impl<'p> Parser<'p> {
    pub fn new(text: &'p [u8], module: &'p Module, shared: &'p Shared) -> Self {
        Self {
            cursor: Cursor { text, pos: 0 },
            module,
            shared,
            chunk: 0,
            out: Output::default(),
            memory: Memory { ints: vec![None; RECENT_INTS], ..Memory::default() },
            layouts: Layouts::new(module),
            depth: 0,
            type_levels: 0,
            pointee: TypeId::VOID,
            in_function: false,
            is_variadic: false,
            old_personality: None,
            body: Body::default(),
            locals: Locals::default(),
            patterns: Patterns::for_text(text.len()),
            operands: Vec::new(),
            call_key: Vec::new(),
            drafts: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn origin(&self) -> Origin {
        Origin::at(self.pos)
    }

    /// Reports an error at the token at `offset`. The caller may go on, or give up with the `Stop`.
    #[cold]
    pub fn report(&mut self, offset: usize, code: &'static str, message: impl fmt::Display) -> Stop {
        self.out.diagnostics.push(Diagnostic::error(code, message.to_string()).at(self.token_span(offset)));
        Stop
    }

    /// Reports an error at the token at `offset`, and gives up on the statement.
    #[cold]
    pub fn fail<T>(&mut self, offset: usize, code: &'static str, message: impl fmt::Display) -> Parse<T> {
        Err(self.report(offset, code, message))
    }

    /// Adds another place to the error that was reported last.
    #[cold]
    pub fn explain(&mut self, place: Option<Span>, message: &str) {
        if let Some(place) = place
            && let Some(last) = self.out.diagnostics.pop()
        {
            self.out.diagnostics.push(last.with_label(self.token_span(place.start as usize), message));
        }
    }

    /// Reports that `wanted` is not here.
    #[cold]
    #[inline(never)]
    pub fn unexpected(&mut self, wanted: &dyn fmt::Display) -> Stop {
        let token = &self.text[self.token_span(self.pos).range()];
        let found = match token {
            [] => "the end of the file".into(),
            _ if self.starts_with("/*") => "a comment that never ends".into(),
            _ if let Some(stray) = irloom_base::describe_stray(&self.text[self.pos..]) => stray.into(),
            [byte] if !byte.is_ascii_graphic() => format!("the byte {byte:#04x}"),
            _ => format!("`{}`", String::from_utf8_lossy(&token[..token.len().min(60)])),
        };
        self.report(self.pos, "syntax", format_args!("expected {wanted}, found {found}"))
    }

    #[inline(always)]
    pub fn expected<T>(&mut self, wanted: &'static str) -> Parse<T> {
        Err(self.unexpected(&wanted))
    }

    /// Accepts a form that LLVM 22 refuses, unless the reading is strict.
    #[cold]
    pub fn old_form(&mut self, offset: usize, form: OldForm) -> Parse<()> {
        if self.shared.options.strict {
            let Stop =
                self.report(offset, "old-syntax", format_args!("LLVM 22 no longer reads {}", form.description()));
            let help =
                format!("LLVM {} was the last to write this; irloom reads it without `--strict`", form.last_release());
            self.out.diagnostics.last_mut().into_iter().for_each(|last| last.help.push(help.clone()));
            return Err(Stop);
        }
        if !self.out.old_forms.iter().any(|&(known, _)| known == form) {
            self.out.old_forms.push((form, offset));
        }
        Ok(())
    }

    /// A type, for a message.
    #[cold]
    pub fn show(&self, ty: TypeId) -> String {
        describe_type(self.module, ty)
    }

    /// Runs one level of a rule that can contain itself.
    #[inline]
    pub fn nested<T: Send>(&mut self, rule: impl FnOnce(&mut Self) -> Parse<T> + Send) -> Parse<T> {
        if self.depth >= limits::NESTING {
            return self.too_deep(self.pos);
        }
        self.depth += 1;
        let result = descend(self.depth, || rule(self));
        self.depth -= 1;
        result
    }

    #[cold]
    pub fn too_deep<T>(&mut self, offset: usize) -> Parse<T> {
        self.fail(offset, "too-deep", format_args!("this nests more than {} levels deep", limits::NESTING))
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8) -> Parse<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.missing_byte(byte)) }
    }

    #[cold]
    #[inline(never)]
    fn missing_byte(&mut self, byte: u8) -> Stop {
        self.unexpected(&format_args!("`{}`", char::from(byte)))
    }

    #[inline(always)]
    pub fn expect_word(&mut self, word: &'static str) -> Parse<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.missing_word(word)) }
    }

    #[cold]
    #[inline(never)]
    fn missing_word(&mut self, word: &str) -> Stop {
        self.unexpected(&format_args!("`{word}`"))
    }

    /// A keyword that `lookup` knows.
    #[inline(always)]
    pub fn keyword<T>(&mut self, wanted: &'static str, lookup: impl FnOnce(&[u8]) -> Option<T>) -> Parse<T> {
        self.eat_keyword(lookup).map_or_else(|| self.expected(wanted), Ok)
    }

    /// `open rule close`
    #[inline(always)]
    pub fn enclosed<T>(&mut self, [open, close]: [u8; 2], rule: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        self.expect(open)?;
        let result = rule(self)?;
        self.expect(close)?;
        Ok(result)
    }

    /// `(rule)`
    #[inline(always)]
    pub fn parenthesised<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parse<T>) -> Parse<T> {
        self.enclosed(*b"()", rule)
    }

    /// `open item, item… close`, with any number of items.
    #[inline(always)]
    pub fn list(&mut self, [open, close]: [u8; 2], mut item: impl FnMut(&mut Self) -> Parse<()>) -> Parse<()> {
        self.expect(open)?;
        if self.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.eat(b',') {
                return if self.eat(close) { Ok(()) } else { Err(self.unfinished_list(close)) };
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn unfinished_list(&mut self, close: u8) -> Stop {
        self.unexpected(&format_args!("`,` or `{}`", char::from(close)))
    }

    /// A number from zero to `max`.
    #[inline(always)]
    pub fn unsigned(&mut self, max: u64) -> Parse<u64> {
        match self.digits_at(self.pos) {
            (Some(value), end) if end > self.pos && value <= max && !matches!(self.byte(end), b'.' | b'x') => {
                self.move_to(end);
                Ok(value)
            }
            _ => self.integer_between(0, max.into()).map(|value| value as u64),
        }
    }

    #[inline(always)]
    pub fn u32(&mut self) -> Parse<u32> {
        self.unsigned(u32::MAX.into()).map(|value| value as u32)
    }

    /// The number that directly follows the sigil here.
    #[inline(always)]
    pub fn number_after_sigil(&mut self) -> Parse<u32> {
        let Some((number, end)) = self.number_at(self.pos + 1) else {
            return self.expected("a number of at most 32 bits after the sigil");
        };
        self.move_to(end);
        Ok(number)
    }

    /// The number after `align`.
    #[inline(always)]
    pub fn alignment(&mut self) -> Parse<Align> {
        let at = self.pos;
        let bytes = self.unsigned(u64::MAX)?;
        Align::from_bytes(bytes)
            .ok_or_else(|| self.report(at, "alignment", "an alignment is a power of two, up to 4294967296"))
    }

    /// `(N)` or `("name")`, after `addrspace`.
    pub fn address_space(&mut self) -> Parse<u32> {
        self.parenthesised(|this| {
            let at = this.pos;
            if this.peek() != b'"' {
                return this.unsigned((1 << 24) - 1).map(|space| space as u32);
            }
            let space = this.module.data_layout.named_space(&this.string()?);
            space.ok_or_else(|| this.report(at, "address-space", "the data layout gives no address space this name"))
        })
    }

    /// `addrspace(N)`, or else `default`.
    #[inline(always)]
    pub fn optional_address_space(&mut self, default: u32) -> Parse<u32> {
        if self.eat_word("addrspace") { self.address_space() } else { Ok(default) }
    }

    /// A quoted string, with its escapes replaced.
    #[inline]
    pub fn string(&mut self) -> Parse<Cow<'p, [u8]>> {
        if self.peek() != b'"' {
            return self.expected("a string");
        }
        let Some((contents, has_escape)) = self.string_at(self.pos) else {
            return self.fail(self.pos, "syntax", "this string never ends");
        };
        self.bump(contents.len() + 2);
        Ok(if has_escape { unescape(contents).into() } else { contents.into() })
    }

    #[inline]
    pub fn string_id(&mut self) -> Parse<StringId> {
        self.string().map(|text| self.module.strings.intern(text))
    }

    /// Keeps `text` for as long as the parse goes on.
    pub fn kept(&self, text: Cow<'p, [u8]>) -> &'p [u8] {
        match text {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => &self.module.strings[self.module.strings.intern(text)],
        }
    }

    /// The name after the sigil at `offset` and where it ends, unless it is malformed or has an escape.
    #[inline(always)]
    pub fn plain_name_at(&self, offset: usize) -> Option<(Name<&'p [u8]>, usize)> {
        if let Some((number, end)) = self.number_at(offset + 1) {
            return Some((Name::Number(number), end));
        }
        let (text, quotes) = match self.byte(offset + 1) {
            b'"' => (self.plain_string_at(offset + 1)?, 2),
            b'0'..=b'9' => return None,
            _ => (Some(self.name_at(offset + 1)).filter(|name| !name.is_empty())?, 0),
        };
        Some((Name::Text(text), offset + 1 + text.len() + quotes))
    }

    /// The name that follows the sigil here.
    #[inline(always)]
    pub fn name(&mut self) -> Parse<Name<&'p [u8]>> {
        match self.plain_name_at(self.pos) {
            Some((name, end)) => {
                self.move_to(end);
                Ok(name)
            }
            None => self.unusual_name(),
        }
    }

    #[cold]
    fn unusual_name(&mut self) -> Parse<Name<&'p [u8]>> {
        if self.peek_second() != b'"' {
            return self.expected("a name, or a number of at most 32 bits, after the sigil");
        }
        self.pos += 1;
        self.quoted_name().map(Name::Text)
    }

    /// A name that has to start with `sigil`.
    pub fn name_with(&mut self, sigil: u8, wanted: &'static str) -> Parse<Name<&'p [u8]>> {
        if self.peek() == sigil { self.name() } else { self.expected(wanted) }
    }

    pub fn quoted_name(&mut self) -> Parse<&'p [u8]> {
        let (at, name) = (self.pos, self.string()?);
        if memchr::memchr(0, &name).is_some() {
            return self.fail(at, "syntax", "a name cannot hold a NUL byte");
        }
        Ok(self.kept(name))
    }
}
