//! The names in a text: where each is defined and used, and in which scope.
//!
//! A large text is cut into [`pieces`] that are read each on its own. So they are read in parallel, and a search
//! reads only those that hold what it looks for.

pub mod aliases;
mod amdgpu;
mod cursor;
mod llvm;
mod mlir;
mod model;
mod nesting;
pub(crate) mod source;

pub use model::{Class, Kind, Occurrence, Scope, ScopeId, Symbols, Token};

use crate::Language;
use irloom::base::{Lexeme, LexemeKind, Span};
use rayon::prelude::*;
use std::ops::Range;

/// The size that a piece has at least, unless it is the last.
const PIECE_BYTES: usize = 32 << 10;

/// How the symbols of one language are found.
#[derive(Clone, Copy)]
pub(crate) struct Reader {
    /// Given the text from the start of a piece on, and an offset, the first start of a line at or after that
    /// offset from which `read` can begin afresh; or else the text's length.
    pub next_cut: fn(&[u8], usize) -> usize,
    /// Adds the symbols of one piece to an empty `Symbols`, in the order of the text. It takes any bytes.
    pub read: fn(&[u8], &mut Symbols),
}

const NO_SYMBOLS: Reader = Reader { next_cut: no_cut, read: |_, _| {} };

fn no_cut(text: &[u8], _: usize) -> usize {
    text.len()
}

fn reader(language: Language) -> Reader {
    match language {
        Language::Llvm => llvm::READER,
        Language::Mlir => mlir::READER,
        Language::Amdgpu => amdgpu::READER,
        Language::C => source::C,
        Language::Cxx => source::CXX,
        Language::Rust => source::RUST,
        Language::Plain => NO_SYMBOLS,
    }
}

/// The span of a lexeme, without a string's quotes.
fn contents(Lexeme { kind, span, .. }: Lexeme) -> Span {
    match kind {
        LexemeKind::String => Span { start: span.start + 1, end: (span.end - 1).max(span.start + 1) },
        _ => span,
    }
}

/// The start of the first line after `offset`, or else the text's length.
pub(crate) fn next_line(text: &[u8], offset: usize) -> usize {
    memchr::memchr(b'\n', &text[offset..]).map_or(text.len(), |at| offset + at + 1)
}

/// Cuts a text into runs of whole lines. No scope but the file's reaches from one into the next.
pub fn pieces(language: Language, text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let next_cut = reader(language).next_cut;
    let mut end = 0;
    std::iter::from_fn(move || {
        let (start, rest) = (end, &text[end..]);
        end += if rest.len() > PIECE_BYTES { next_cut(rest, PIECE_BYTES) } else { rest.len() };
        (end > start).then_some(start..end)
    })
}

impl Symbols {
    /// The symbols of a whole text, with its [`tokens`](Self::tokens).
    pub fn of(language: Language, text: &[u8]) -> Self {
        let pieces: Vec<_> = pieces(language, text).collect();
        let read = |piece: &Range<usize>| {
            let mut symbols = Self::with_tokens();
            symbols.read_piece(language, &text[piece.clone()]);
            symbols
        };
        let parts: Vec<Self> = pieces.par_iter().map(read).collect();
        let mut whole = Self::with_tokens();
        for (piece, part) in pieces.iter().zip(parts) {
            whole.append(&part, piece.start as u32);
        }
        whole
    }

    /// Replaces the contents with the symbols of one of the [`pieces`]. Offsets count from the piece's start.
    pub fn read_piece(&mut self, language: Language, piece: &[u8]) {
        self.clear();
        (reader(language).read)(piece, self);
    }
}
