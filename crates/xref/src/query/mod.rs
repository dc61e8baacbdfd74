//! Queries, in OpenGrok's syntax.

mod field;
mod lexer;
mod parser;
mod pattern;
mod term;

pub(crate) use pattern::Pattern;
pub(crate) use term::{Name, Term};

use crate::Language;
use irloom::base::Span;
use std::fmt;
use std::ops::Range;

/// A parsed query. It is true or false of a whole file, and its terms mark the lines to show.
#[derive(Clone, Debug)]
pub struct Query {
    root: Expression,
    pub(crate) terms: Vec<Term>,
}

#[derive(Clone, Debug)]
enum Expression {
    /// An index into the terms.
    Term(usize),
    Not(Box<Expression>),
    All(Vec<Expression>),
    Any(Vec<Expression>),
}

/// What is wrong with a query, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QueryError {
    /// The bytes of the query that are at fault.
    pub span: Span,
    /// The reason.
    pub message: String,
}

impl QueryError {
    fn new(place: Range<usize>, message: impl Into<String>) -> Self {
        Self { span: Span::new(place.start, place.end), message: message.into() }
    }
}

impl fmt::Display for QueryError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for QueryError {}

impl Query {
    /// Parses a query, such as `defs:main path:src -type:c`.
    ///
    /// # Errors
    /// The first fault, for a query that is malformed or past a limit.
    pub fn parse(text: &str) -> Result<Self, QueryError> {
        parser::parse(text)
    }

    /// Any name as one term that matches just that name, to put after a field.
    pub fn escape(name: &str) -> String {
        let is_plain = |character: char| character.is_alphanumeric() || "_.$@%".contains(character);
        if !name.is_empty() && name.chars().all(is_plain) && !matches!(name, "AND" | "OR" | "NOT") {
            return name.into();
        }
        format!("\"{}\"", name.replace('\\', r"\\").replace('"', "\\\""))
    }

    /// Whether the query holds for a file, as far as is known. `in_text` tells that of each term about text.
    #[inline]
    pub(crate) fn holds(&self, file: &Subject, in_text: impl Fn(usize) -> Option<bool>) -> Option<bool> {
        self.root.holds(&|index| self.term_holds(index, file, &in_text))
    }

    /// For each term, whether its matches are shown: it is not negated, and every group around it holds.
    pub(crate) fn shown_terms(&self, file: &Subject, in_text: impl Fn(usize) -> Option<bool>) -> Vec<bool> {
        let mut shown = vec![false; self.terms.len()];
        self.root.mark_reasons(true, &|index| self.term_holds(index, file, &in_text), &mut shown);
        shown
    }

    /// Whether it has a `path:` term.
    pub(crate) fn needs_path(&self) -> bool {
        self.terms.iter().any(|term| matches!(term, Term::Path(_)))
    }

    #[inline]
    fn term_holds(&self, index: usize, file: &Subject, in_text: impl Fn(usize) -> Option<bool>) -> Option<bool> {
        match &self.terms[index] {
            Term::Path(runs) => Some(term::matches_path(runs, file.path)),
            Term::Type(languages) => file.language.map(|language| {
                let is_c_header = language == Language::Cxx && file.path.ends_with(b".h");
                languages.contains(&language) || (is_c_header && languages.contains(&Language::C))
            }),
            Term::Words(_) | Term::Name(_) => in_text(index),
        }
    }
}

/// What a query asks of a file, its text aside.
pub(crate) struct Subject<'a> {
    /// The file's name alone will do, unless the query [`needs_path`](Query::needs_path).
    pub path: &'a [u8],
    pub language: Option<Language>,
}

impl Expression {
    /// `None` stands for not known.
    fn holds(&self, term: &impl Fn(usize) -> Option<bool>) -> Option<bool> {
        let (parts, decisive) = match self {
            Self::Term(index) => return term(*index),
            Self::Not(inner) => return inner.holds(term).map(|holds| !holds),
            Self::All(parts) => (parts, false),
            Self::Any(parts) => (parts, true),
        };
        let mut result = Some(!decisive);
        for part in parts {
            match part.holds(term) {
                Some(holds) if holds == decisive => return Some(decisive),
                Some(_) => {}
                None => result = None,
            }
        }
        result
    }

    /// Marks the true terms that make this `wanted`, if it is.
    fn mark_reasons(&self, wanted: bool, term: &impl Fn(usize) -> Option<bool>, marks: &mut [bool]) {
        match self {
            _ if self.holds(term) != Some(wanted) => {}
            Self::Term(index) => marks[*index] = wanted,
            Self::Not(inner) => inner.mark_reasons(!wanted, term, marks),
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|part| part.mark_reasons(wanted, term, marks)),
        }
    }
}
