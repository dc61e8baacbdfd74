//! The symbols of C, C++ and Rust.
//!
//! A lexer finds the names, in macros' bodies and in code that does not parse too. tree-sitter, which is a hundred
//! times slower, tells which of them are definitions. That is the [`Outline`], and the index keeps it.

mod c_macros;
mod c_sketch;
mod c_tree;
mod code;
mod keywords;
mod lexer;
mod outline;
mod rust;
mod sketch;

pub use outline::{Outline, Region, Role};

use super::{Class, Kind, Occurrence, Reader, ScopeId, Symbols};
use crate::Language;
use code::Code;
use irloom::base::Span;
use lexer::{Lexer, Sort};
use rustc_hash::FxHashMap;
use sketch::{Items, Sketch};
use tree_sitter::Parser;

pub const C: Reader = Reader { next_cut: super::no_cut, read: |text, symbols| read(Language::C, text, symbols) };
pub const CXX: Reader = Reader { next_cut: super::no_cut, read: |text, symbols| read(Language::Cxx, text, symbols) };
pub const RUST: Reader = Reader { next_cut: super::no_cut, read: |text, symbols| read(Language::Rust, text, symbols) };

/// The names in code that `is_wanted` takes.
pub fn names(language: Language, text: &[u8], mut is_wanted: impl FnMut(&[u8]) -> bool) -> impl Iterator<Item = Span> {
    Lexer::new(language, text)
        .filter(move |it| it.sort == Sort::Word && is_wanted(it.text) && it.is_name(language))
        .map(|it| it.span())
}

impl Outline {
    /// The outline of a source. With `wanted`, offsets in order, it is complete only at those.
    pub fn of(language: Language, text: &[u8], wanted: Option<&[u32]>) -> Self {
        let mut outline = Self::default();
        let code = Code::new(language, text, &mut outline);
        let (grammar, sketch, harvest): (_, fn(&mut Items), sketch::Harvest) = match language {
            Language::Rust => (tree_sitter_rust::LANGUAGE, rust::sketch, rust::harvest),
            Language::C => (tree_sitter_c::LANGUAGE, c_sketch::sketch, c_tree::harvest),
            _ => (tree_sitter_cpp::LANGUAGE, c_sketch::sketch, c_tree::harvest),
        };
        let parser = &mut Parser::new();
        parser.set_language(&grammar.into()).expect("the grammars are built for this release of tree-sitter");
        sketch(&mut Items { code: &code, sketch: Sketch::default(), outline: &mut outline, parser, wanted, harvest });
        outline.finish();
        outline
    }
}

fn read(language: Language, text: &[u8], symbols: &mut Symbols) {
    let outline = Outline::of(language, text, None);
    for region in &outline.regions {
        let function = (region.role == Role::Function).then_some(region.name);
        symbols.open_scope(region.span, region.parent.map_or(ScopeId::FILE, ScopeId), function);
    }
    let mut definitions = outline.definitions.iter().peekable();
    let mut locals = FxHashMap::default();
    // The occurrences that can be uses of a local name, which a member's cannot.
    let (mut unresolved, mut before) = (Vec::new(), &b""[..]);
    for lexeme in Lexer::new(language, text) {
        let span = lexeme.span();
        let class = match lexeme.sort {
            Sort::Word if lexeme.is_name(language) => {
                while definitions.next_if(|&&(start, _)| start < span.start).is_some() {}
                let defined = definitions.next_if(|&&(start, _)| start == span.start).map(|&(_, kind)| kind);
                let mut around = outline.around(span.start);
                let region = match defined {
                    Some(Kind::Parameter | Kind::Local) => around.next(),
                    Some(Kind::Label) => around.find(|(_, region)| region.role == Role::Function),
                    _ => None,
                };
                let (scope, kind) = (region.map_or(ScopeId::FILE, |it| ScopeId(it.0)), defined.unwrap_or(Kind::Name));
                let is_range = text[..span.start as usize].ends_with(b"..");
                if region.is_some() {
                    locals.entry((scope, lexeme.text)).or_insert((kind, span.start));
                } else if defined.is_none() && (is_range || !matches!(before, b"." | b"->" | b"::")) {
                    unresolved.push(symbols.occurrences.len());
                }
                symbols.occurrences.push(Occurrence { span, scope, kind, is_definition: defined.is_some(), sigil: 0 });
                None
            }
            Sort::Word if keywords::is_built_in_type(lexeme.text) => Some(Class::Type),
            Sort::Word | Sort::Directive => Some(Class::Keyword),
            Sort::Number => Some(Class::Number),
            Sort::String => Some(Class::String),
            Sort::Comment => Some(Class::Comment),
            Sort::Punctuation | Sort::DirectiveEnd => None,
        };
        if let Some(class) = class {
            symbols.token(span, class);
        }
        before = lexeme.text;
    }
    for index in unresolved {
        let used = &mut symbols.occurrences[index];
        let found = outline.around(used.span.start).find_map(|(region, _)| {
            let &(kind, start) = locals.get(&(ScopeId(region), &text[used.span.range()]))?;
            (kind != Kind::Local || start < used.span.start).then_some((ScopeId(region), kind))
        });
        (used.scope, used.kind) = found.unwrap_or((ScopeId::FILE, Kind::Name));
    }
}
