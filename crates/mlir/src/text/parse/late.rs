//! The locations of operations and arguments, which are settled once the whole text is read.

use super::operation::OpParser;
use super::{Aliases, Symbol};
use crate::model::{Attr, Context, FileRange, Location, Op, Str};
use crate::text::lexer::{Parsed, quoted};
use irloom_base::parallel::lock;
use irloom_base::{Diagnostic, LineIndex, Span};

/// What has a location.
#[derive(Clone, Copy)]
pub(super) enum Located {
    Op(Op),
    /// An index into the pool of arguments.
    Argument(u32),
}

/// A location as the text gives it.
#[derive(Clone, Copy)]
pub(super) enum Given {
    Now(Attr),
    /// An alias, which may be defined at the end of the file, and its [number](Aliases::location_number).
    Alias(Span, Option<u32>),
    /// None is given for what starts at this offset.
    Nothing(u32),
}

#[derive(Clone, Copy)]
pub(super) struct LateLocation {
    pub owner: Located,
    pub given: Given,
}

/// One place in a file.
pub(super) fn point(context: &mut Context, file: Str, line: u32, column: u32) -> Attr {
    context.add_location(Location::File(FileRange { file, start: (line, column), end: (line, column) }))
}

impl OpParser<'_, '_, '_> {
    /// Reads `loc(...)` if it is next, after something that starts at `owner_start`.
    #[inline]
    pub fn trailing_location(&mut self, owner_start: usize) -> Parsed<Given> {
        let end = self.lex.pos;
        if !self.lex.eat_word("loc") {
            self.lex.pos = end;
            return Ok(self
                .file_name
                .map_or(Given::Now(Attr::UNKNOWN_LOCATION), |_| Given::Nothing(owner_start as u32)));
        }
        let open = self.lex.pos;
        if self.lex.eat(b'(') && self.lex.peek() == b'#' {
            let start = self.lex.pos;
            let (is_alias, end) = (!self.lex.name_after_sigil()?.contains(&b'.'), self.lex.pos);
            if is_alias && self.lex.eat(b')') {
                return Ok(Given::Alias(Span::new(start, end), Aliases::location_number(&self.lex.text[start..end])));
            }
        }
        self.lex.pos = open;
        self.with_context(|parser| parser.parenthesized_location()).map(Given::Now)
    }

    #[inline]
    pub fn locate(&mut self, owner: Located, given: Given) {
        match given {
            Given::Now(location) => self.set_location(owner, location),
            _ => self.late_locations.push(LateLocation { owner, given }),
        }
    }

    #[inline]
    fn set_location(&mut self, owner: Located, location: Attr) {
        match owner {
            Located::Op(op) => self.ir.op_mut(op).location = location,
            Located::Argument(index) => self.ir.argument_pool[index as usize].location = location,
        }
    }

    pub fn settle_locations(&mut self) {
        let (mut shared, aliases, text) = (lock(self.shared), self.aliases.clone(), self.lex.text);
        let context = &mut *shared.0;
        let (numbered, late_locations) = (aliases.locations(), std::mem::take(&mut self.late_locations));
        let (mut lines, mut last_line) = (None, 1);
        context.reserve(late_locations.iter().filter(|late| matches!(late.given, Given::Nothing(_))).count());
        for LateLocation { owner, given } in late_locations {
            match given {
                Given::Now(location) => self.set_location(owner, location),
                Given::Nothing(offset) => {
                    let position = lines.get_or_insert_with(|| LineIndex::new(text)).position_near(offset, last_line);
                    last_line = position.line;
                    self.set_location(
                        owner,
                        point(context, self.file_name.unwrap_or(Str::EMPTY), position.line, position.column),
                    );
                }
                Given::Alias(span, number) => {
                    match number
                        .and_then(|number| *numbered.get(number as usize)?)
                        .or_else(|| aliases.get(&text[span.range()]))
                    {
                        Some(Symbol::Attr(attr)) if context.may_be_location(attr) => self.set_location(owner, attr),
                        found => {
                            let (code, fault) =
                                found.map_or(("undefined-alias", "not defined"), |_| ("not-a-location", "no location"));
                            let message = format!("the alias {} is {fault}", quoted(&text[span.range()]));
                            self.report(Diagnostic::error(code, message).at(span));
                        }
                    }
                }
            }
        }
    }
}
