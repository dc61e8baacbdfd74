//! The locations of operations and arguments, which alone may be aliases that are defined later.

use super::operation::OpParser;
use super::{Aliases, Symbol};
use crate::model::{Attr, Op};
use crate::text::lexer::{Parsed, quoted};
use irloom_base::parallel::lock;
use irloom_base::{Diagnostic, Span};

/// What has a location.
#[derive(Clone, Copy)]
pub(super) enum Located {
    Op(Op),
    /// An index into the pool of arguments.
    Argument(u32),
}

/// A location that is an alias yet to be defined. MLIR prints those at the end of the file.
#[derive(Clone, Copy)]
pub(super) struct LateLocation {
    pub owner: Located,
    pub alias: Span,
    pub number: Option<u32>,
}

impl OpParser<'_, '_, '_> {
    /// Reads `loc(...)` if it is next. An alias is left to [`locate`](Self::locate).
    #[inline]
    pub fn trailing_location(&mut self) -> Parsed<Result<Attr, Span>> {
        let end = self.lex.pos;
        if !self.lex.eat_word("loc") {
            self.lex.pos = end;
            return Ok(Ok(Attr::UNKNOWN_LOCATION));
        }
        let open = self.lex.pos;
        if self.lex.eat(b'(') && self.lex.peek() == b'#' {
            let start = self.lex.pos;
            let (is_alias, end) = (!self.lex.name_after_sigil()?.contains(&b'.'), self.lex.pos);
            if is_alias && self.lex.eat(b')') {
                return Ok(Err(Span::new(start, end)));
            }
        }
        self.lex.pos = open;
        self.with_context(|parser| parser.parenthesized_location()).map(Ok)
    }

    /// The location to give `owner` for now.
    #[inline]
    pub fn locate(&mut self, owner: Located, location: Result<Attr, Span>) -> Attr {
        location.unwrap_or_else(|alias| {
            let number = Aliases::location_number(&self.lex.text[alias.range()]);
            self.late_locations.push(LateLocation { owner, alias, number });
            Attr::UNKNOWN_LOCATION
        })
    }

    /// Gives every location that is an alias its value, now that all aliases are defined.
    pub fn settle_locations(&mut self) {
        let (context, aliases) = (&lock(self.shared).0, self.aliases.clone());
        let numbered = aliases.locations();
        for late in std::mem::take(&mut self.late_locations) {
            let alias = &self.lex.text[late.alias.range()];
            let location =
                match late.number.and_then(|number| *numbered.get(number as usize)?).or_else(|| aliases.get(alias)) {
                    Some(Symbol::Attr(attr)) if context.may_be_location(attr) => attr,
                    found => {
                        let (code, fault) =
                            found.map_or(("undefined-alias", "not defined"), |_| ("not-a-location", "no location"));
                        self.report(
                            Diagnostic::error(code, format!("the alias {} is {fault}", quoted(alias))).at(late.alias),
                        );
                        continue;
                    }
                };
            match late.owner {
                Located::Op(op) => self.ir.op_mut(op).location = location,
                Located::Argument(index) => self.ir.argument_pool[index as usize].location = location,
            }
        }
    }
}
