//! `.if` and its relatives.

use super::Assembler;
use super::errors::Site;
use super::symbols::State;
use crate::syntax::{Cursor, Parsed};
use irloom_base::Diagnostic;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Branch {
    /// This branch is read.
    Taken,
    /// No branch has been read yet.
    Waiting,
    /// An earlier branch was read, or the whole conditional is skipped.
    Done,
}

struct Open {
    branch: Branch,
    has_else: bool,
    site: Site,
}

#[derive(Default)]
pub struct Conditions {
    open: Vec<Open>,
}

impl Conditions {
    #[inline]
    pub fn is_skipping(&self) -> bool {
        self.open.last().is_some_and(|open| open.branch != Branch::Taken)
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// Closes the conditionals that `.exitm` leaves.
    pub fn close_to(&mut self, depth: usize) {
        self.open.truncate(depth);
    }
}

/// Moves to the end of a statement that is not read. Only a comment can make it longer than its line.
#[inline]
pub fn skip_statement(text: &mut Cursor) {
    let rest = text.text.get(text.at..).unwrap_or_default();
    match memchr::memchr2(b'\n', b'/', rest) {
        Some(length) if rest[length] == b'\n' || rest.get(length + 1) == Some(&b'/') => text.at += length,
        _ => _ = text.rest(),
    }
}

impl Assembler<'_> {
    pub(super) fn skipped_statement(&mut self, text: &mut Cursor) -> Parsed {
        if text.peek() == b'.' && matches!(text.byte(text.at + 1) | 0x20, b'i' | b'e') {
            let (start, name) = (text.at, super::directives::lowercase(text.word()));
            if self.conditional(&name, start, text)? {
                return text.expect_end();
            }
        }
        skip_statement(text);
        Ok(())
    }

    /// Carries out the directive `name` if it belongs to a conditional, and tells whether it does.
    pub(super) fn conditional(&mut self, name: &[u8], start: usize, text: &mut Cursor) -> Parsed<bool> {
        let test = match name {
            b".else" | b".elseif" => return self.alternative(name == b".else", start, text).map(|()| true),
            b".endif" if self.conditions.open.pop().is_some() => return Ok(true),
            b".endif" => return text.fail(start, "unbalanced", "no `.if` comes before this"),
            [b'.', b'i', b'f', test @ ..] => test,
            _ => return Ok(false),
        };
        let (skipping, site) =
            (self.conditions.is_skipping(), self.errors.passing_site(text.text, start).without_chain());
        self.conditions.open.push(Open { branch: Branch::Done, has_else: false, site });
        if skipping {
            skip_statement(text)
        } else {
            self.decide(test, start, text)?
        }
        Ok(true)
    }

    fn alternative(&mut self, is_last: bool, start: usize, text: &mut Cursor) -> Parsed {
        let Some(open) = self.conditions.open.last_mut().filter(|open| !open.has_else) else {
            return text.fail(start, "unbalanced", "this follows no `.if` or `.elseif`");
        };
        let waiting = open.branch == Branch::Waiting;
        (open.has_else, open.branch) = (is_last, if waiting && is_last { Branch::Taken } else { Branch::Done });
        match (is_last, waiting) {
            (false, true) => self.decide(b"", start, text)?,
            (false, false) => skip_statement(text),
            _ => {}
        }
        Ok(())
    }

    /// Reads the condition of `.if` followed by `test`. If it is faulty, no branch is read.
    fn decide(&mut self, test: &[u8], start: usize, text: &mut Cursor) -> Parsed {
        self.symbols.here = self.here();
        let holds = match test {
            b"" | b"ne" => text.integer(&mut self.symbols)? != 0,
            b"eq" => text.integer(&mut self.symbols)? == 0,
            b"ge" => text.integer(&mut self.symbols)? >= 0,
            b"gt" => text.integer(&mut self.symbols)? > 0,
            b"le" => text.integer(&mut self.symbols)? <= 0,
            b"lt" => text.integer(&mut self.symbols)? < 0,
            b"b" | b"nb" => text.rest().is_empty() == (test == b"b"),
            b"def" | b"ndef" | b"notdef" => {
                let known = self.symbols.find(&text.name()?);
                known.is_some_and(|id| self.symbols[id].state != State::Undefined) == (test == b"def")
            }
            b"c" | b"nc" => {
                let both = text.rest();
                let Some(comma) = memchr::memchr(b',', both) else { return text.expected("`,`") };
                (both[..comma].trim_ascii() == both[comma + 1..].trim_ascii()) == (test == b"c")
            }
            b"eqs" | b"nes" => {
                let first = text.string()?;
                text.expect(b',')?;
                (first == text.string()?) == (test == b"eqs")
            }
            _ => return text.fail(start, "unknown-directive", "there is no such conditional"),
        };
        if let Some(open) = self.conditions.open.last_mut() {
            open.branch = if holds { Branch::Taken } else { Branch::Waiting };
        }
        Ok(())
    }

    pub(super) fn check_conditions_closed(&mut self) {
        if let Some(open) = self.conditions.open.pop() {
            self.report(open.site, Diagnostic::error("unbalanced", "this conditional has no `.endif`"));
        }
    }
}
