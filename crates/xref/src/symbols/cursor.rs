//! What the readers of the three families share: their place in a text, and the symbols so far.

use super::{Class, Kind, Occurrence, Scope, ScopeId, Symbols};
use irloom::base::{Lexeme, LexemeKind, Span};

pub struct Cursor<'t, 's, L> {
    pub text: &'t [u8],
    pub lexemes: L,
    pub symbols: &'s mut Symbols,
    /// The last lexeme that the reader is done with. At first it is an empty comment.
    pub previous: Lexeme,
}

impl<'t, 's, L: Iterator<Item = Lexeme>> Cursor<'t, 's, L> {
    pub fn new(text: &'t [u8], lexemes: L, symbols: &'s mut Symbols) -> Self {
        let previous = Lexeme { kind: LexemeKind::Comment, span: Span::default(), starts_line: true };
        Self { text, lexemes, symbols, previous }
    }

    /// The next lexeme that is no comment. It starts its line if only comments stand before it there.
    #[inline(always)]
    pub fn advance(&mut self) -> Option<Lexeme> {
        let mut starts_line = false;
        loop {
            let lexeme = self.lexemes.next()?;
            starts_line |= lexeme.starts_line;
            if lexeme.kind != LexemeKind::Comment {
                return Some(Lexeme { starts_line, ..lexeme });
            }
            self.token(lexeme.span, Class::Comment);
        }
    }

    #[inline]
    pub fn spelling(&self, span: Span) -> &'t [u8] {
        &self.text[span.range()]
    }

    #[inline]
    pub fn previous_spelling(&self) -> &'t [u8] {
        self.spelling(self.previous.span)
    }

    #[inline]
    pub fn add(&mut self, span: Span, sigil: u8, scope: ScopeId, kind: Kind, is_definition: bool) {
        self.symbols.occurrences.push(Occurrence { span, scope, kind, is_definition, sigil });
    }

    #[inline]
    pub fn token(&mut self, span: Span, class: Class) {
        self.symbols.token(span, class);
    }

    /// The place in the list that the next occurrence gets.
    pub fn next_place(&self) -> usize {
        self.symbols.occurrences.len()
    }

    pub fn scope(&mut self, scope: ScopeId) -> &mut Scope {
        &mut self.symbols.scopes[scope.0 as usize]
    }

    /// Ends a scope with the previous lexeme, or else with what opened it.
    pub fn end_scope(&mut self, scope: ScopeId) {
        let last = self.previous.span.end;
        let span = &mut self.scope(scope).span;
        span.end = span.end.max(last);
    }
}
