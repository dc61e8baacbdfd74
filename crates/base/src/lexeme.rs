//! The pieces that any text can be cut into, valid or not.

use crate::Span;

/// What a [`Lexeme`] is, by its spelling alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LexemeKind {
    /// A comment, with its marks.
    Comment,
    /// A string, with its quotes. One that is not closed ends with its line.
    String,
    /// A number.
    Number,
    /// A bare word.
    Word,
    /// A name after this sigil. The span holds neither the sigil nor quotes.
    Name(u8),
    /// Any other byte.
    Mark(u8),
}

/// A piece of text, for tools that highlight or index it. Each family's `Lexemes` yields them, and never fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lexeme {
    /// What it is.
    pub kind: LexemeKind,
    /// Where it is.
    pub span: Span,
    /// Whether only space comes before it on its line.
    pub starts_line: bool,
}
