//! Locations.

use super::{AttrParser, Parsed};
use crate::model::{Attr, FileRange, Location, Str};

impl AttrParser<'_, '_> {
    /// Reads what follows `loc`.
    pub(super) fn parenthesized_location(&mut self) -> Parsed<Attr> {
        self.lex.expect(b'(')?;
        let location = self.location()?;
        self.lex.expect(b')')?;
        Ok(location)
    }

    pub(super) fn location(&mut self) -> Parsed<Attr> {
        self.nested(Self::any_location)
    }

    fn any_location(&mut self) -> Parsed<Attr> {
        let start = self.lex.start();
        let location = if self.lex.byte() == b'#' {
            let attr = self.dialect_attribute()?;
            let refuse = || self.lex.error(start, "not-a-location", "this attribute is no location");
            return Some(attr).filter(|&attr| self.context.may_be_location(attr)).ok_or_else(refuse);
        } else if self.lex.byte() == b'"' {
            let name = self.string()?;
            match self.lex.peek() {
                b':' => Location::File(self.file_range(name)?),
                b'(' => Location::Name { name, child: self.parenthesized_location()? },
                _ => Location::Name { name, child: Attr::UNKNOWN_LOCATION },
            }
        } else if self.lex.eat_word("unknown") {
            Location::Unknown
        } else if self.lex.eat_word("callsite") {
            self.lex.expect(b'(')?;
            let callee = self.location()?;
            self.lex.expect_str("at")?;
            let caller = self.location()?;
            self.lex.expect(b')')?;
            Location::CallSite { callee, caller }
        } else if self.lex.eat_word("fused") {
            let metadata = if self.lex.peek() == b'<' { Some(self.angled(Self::attribute)?) } else { None };
            self.lex.expect(b'[')?;
            Location::Fused { metadata, parts: self.list(b']', Self::location)? }
        } else {
            return Err(self.lex.expected("a location"));
        };
        Ok(self.context.add_location(location))
    }

    fn file_range(&mut self, file: Str) -> Parsed<FileRange> {
        self.lex.expect(b':')?;
        let start = (self.lex.integer()?, if self.lex.eat(b':') { self.lex.integer()? } else { 0 });
        if !self.lex.eat_word("to") {
            return Ok(FileRange { file, start, end: start });
        }
        let line = if self.lex.peek() == b':' { start.0 } else { self.lex.integer()? };
        self.lex.expect(b':')?;
        Ok(FileRange { file, start, end: (line, self.lex.integer()?) })
    }
}
