//! Text to a module.

mod affine;
mod aliases;
mod attribute;
mod dense;
mod dialect;
mod file;
mod late;
mod location;
mod operation;
mod recall;
mod recovery;
mod region;
mod resources;
mod scope;
mod speculation;
mod template;
mod types;
mod values;

pub use file::{parse, parse_recovering};
pub(crate) use types::scalar_type;

use super::lexer::{Lexer, Parsed};
use crate::dialect::Class;
use crate::model::{Attr, Context, Str, TextPiece, Type};
use aliases::Aliases;
use bytes::Bytes;
use hashbrown::HashTable;
use irloom_base::{Diagnostic, descend, limits};
use recall::Recall;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// An attribute or a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Symbol {
    Attr(Attr),
    Type(Type),
}

impl From<Symbol> for TextPiece {
    fn from(symbol: Symbol) -> Self {
        match symbol {
            Symbol::Attr(attr) => Self::Attr(attr),
            Symbol::Type(ty) => Self::Type(ty),
        }
    }
}

/// What one parse keeps from one attribute to the next.
pub(crate) struct Memory<'t> {
    /// Operations that differ in one property share all the others.
    dictionary_entries: Recall<'t, (Str, Attr)>,
    /// Without aliases, as in bytecode, a dialect's attribute is spelled out within each one that holds it.
    bodies: Recall<'t, Symbol>,
    /// How many `distinct` ids were read that hold only within one entry of bytecode. Text with one is not recalled.
    local_ids: usize,
    /// The long blobs, which the context does not compare.
    blobs: HashTable<(u64, Bytes)>,
    /// What was read at each offset within the dialect attribute at hand, and where it ended. Such an attribute
    /// may be read in several ways before one fits, and without this its depth would multiply the tries.
    dialect_symbols: FxHashMap<usize, (Parsed<Symbol>, usize)>,
}

impl Memory<'_> {
    pub fn for_input(length: usize) -> Self {
        let (dictionary_entries, bodies) = (Recall::for_input(length), Recall::for_input(length));
        Self {
            dictionary_entries,
            bodies,
            local_ids: 0,
            blobs: HashTable::new(),
            dialect_symbols: FxHashMap::default(),
        }
    }
}

/// Reads attributes, types and locations.
struct AttrParser<'a, 't> {
    lex: Lexer<'t>,
    context: &'a mut Context,
    aliases: &'a Aliases<'t>,
    memory: &'a mut Memory<'t>,
    depth: u32,
    /// The index of the bytecode entry that the text is, if it is one.
    entry: Option<usize>,
    /// Where the last string among some elements starts and ends. It may be huge, and is searched just once.
    skipped_string: (usize, usize),
}

impl<'a, 't> AttrParser<'a, 't> {
    fn new(lex: Lexer<'t>, context: &'a mut Context, aliases: &'a Aliases<'t>, memory: &'a mut Memory<'t>) -> Self {
        memory.dialect_symbols.clear();
        Self { lex, context, aliases, memory, depth: 0, entry: None, skipped_string: (usize::MAX, 0) }
    }

    /// Reads something that may hold more of its kind.
    fn nested<T: Send>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T> + Send) -> Parsed<T> {
        if self.depth >= limits::NESTING {
            return Err(too_deep(&self.lex));
        }
        self.depth += 1;
        let result = descend(self.depth, || read(self));
        self.depth -= 1;
        result
    }

    /// Reads items with commas between, up to `close`.
    fn list<T>(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Box<[T]>> {
        let mut items = SmallVec::<[T; 16]>::new();
        let mut more = !self.lex.eat(close);
        while more {
            items.push(item(self)?);
            more = self.lex.more(close)?;
        }
        Ok(items.drain(..).collect())
    }

    /// Reads `<`, something, and `>`.
    fn angled<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.lex.expect(b'<')?;
        let inner = read(self)?;
        self.lex.expect(b'>')?;
        Ok(inner)
    }

    /// Reads something if it is there. Otherwise goes back, unless the error is one that no other reading mends.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        let start = self.lex.pos;
        match read(self) {
            Err(error) if !matches!(error.code, "nesting" | "opaque-value" | "undefined-alias") => {
                self.lex.pos = start;
                Ok(None)
            }
            result => result.map(Some),
        }
    }
}

fn too_deep(lex: &Lexer<'_>) -> Box<Diagnostic> {
    lex.error(lex.pos, "nesting", format!("this is nested more than {} deep", limits::NESTING))
}

/// Reads a text that is just one attribute or type. `entry` is its index in a bytecode file, if it is from one.
pub(crate) fn parse_symbol<'t>(
    context: &mut Context,
    memory: &mut Memory<'t>,
    class: Class,
    text: &'t [u8],
    entry: Option<usize>,
) -> Parsed<Symbol> {
    let aliases = Aliases::default();
    let mut parser = AttrParser { entry, ..AttrParser::new(Lexer { text, pos: 0 }, context, &aliases, memory) };
    let symbol = match class {
        Class::Attr => Symbol::Attr(parser.attribute()?),
        Class::Type => Symbol::Type(parser.ty()?),
    };
    if parser.lex.at_end() { Ok(symbol) } else { Err(parser.lex.expected("nothing more")) }
}

impl Context {
    /// The attribute that `text` spells, such as `dense<[1, 2]> : tensor<2xi32>`.
    ///
    /// # Errors
    /// The first fault, at its place in `text`.
    pub fn parse_attr(&mut self, text: &str) -> Result<Attr, Box<Diagnostic>> {
        match parse_symbol(self, &mut Memory::for_input(0), Class::Attr, text.as_bytes(), None)? {
            Symbol::Attr(attr) => Ok(attr),
            Symbol::Type(_) => unreachable!("an attribute was asked for"),
        }
    }

    /// The type that `text` spells, such as `tensor<2x?xf32>`.
    ///
    /// # Errors
    /// The first fault, at its place in `text`.
    pub fn parse_type(&mut self, text: &str) -> Result<Type, Box<Diagnostic>> {
        match parse_symbol(self, &mut Memory::for_input(0), Class::Type, text.as_bytes(), None)? {
            Symbol::Type(ty) => Ok(ty),
            Symbol::Attr(_) => unreachable!("a type was asked for"),
        }
    }
}
