//! The part of an `attr` or `type` row that gives its text.

use super::FieldSpec;

/// A stretch of a template.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Piece {
    Literal(Box<str>),
    /// `$name`: the field at this index.
    Field(usize),
    /// `$,`: a comma and a space, unless a bracket has just opened.
    Comma,
    /// `$( ... $| ... $)`
    Choice {
        /// The field that decides: the first one named.
        field: usize,
        /// `$!name`: the first branch is for a flag that is off.
        negated: bool,
        first: Vec<Piece>,
        second: Vec<Piece>,
    },
}

const DEEPEST_CHOICE: u32 = 8;

struct Reader<'a> {
    rest: &'a str,
    fields: &'a [FieldSpec],
}

pub(super) fn parse(text: &str, fields: &[FieldSpec]) -> Result<Vec<Piece>, String> {
    let mut reader = Reader { rest: text, fields };
    let pieces = reader.pieces(0)?;
    if reader.rest.is_empty() { Ok(pieces) } else { Err("this template closes a `$(` that it never opened".into()) }
}

impl Reader<'_> {
    fn eat(&mut self, mark: &str) -> bool {
        self.rest.strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn field(&mut self) -> Result<usize, String> {
        let end = self.rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(self.rest.len());
        let name;
        (name, self.rest) = self.rest.split_at(end);
        self.fields
            .iter()
            .position(|field| *field.name == *name)
            .ok_or_else(|| format!("`${name}` is no field of this row"))
    }

    fn pieces(&mut self, depth: u32) -> Result<Vec<Piece>, String> {
        let mut pieces = Vec::new();
        while !(self.rest.is_empty() || self.rest.starts_with("$|") || self.rest.starts_with("$)")) {
            pieces.push(if self.eat("$,") {
                Piece::Comma
            } else if depth < DEEPEST_CHOICE && self.eat("$(") {
                self.choice(depth + 1)?
            } else if self.eat("$") {
                Piece::Field(self.field()?)
            } else {
                let text;
                (text, self.rest) = self.rest.split_at(self.rest.find('$').unwrap_or(self.rest.len()));
                Piece::Literal(text.into())
            });
        }
        Ok(pieces)
    }

    fn choice(&mut self, depth: u32) -> Result<Piece, String> {
        let negated = self.eat("$!");
        let flag = if negated || self.eat("$?") { Some(self.field()?) } else { None };
        let first = self.pieces(depth)?;
        let second = if self.eat("$|") { self.pieces(depth)? } else { Vec::new() };
        let named = first.iter().find_map(|piece| if let Piece::Field(index) = piece { Some(*index) } else { None });
        let field = flag.or(named).ok_or("a `$(` names no field to decide by")?;
        if self.eat("$)") {
            Ok(Piece::Choice { field, negated, first, second })
        } else {
            Err("a `$(` is never closed".into())
        }
    }
}
