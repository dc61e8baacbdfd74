//! The locations of operations and arguments, which alone may be aliases that are defined later.

use super::Symbol;
use super::operation::OpParser;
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
            self.late_locations.push(LateLocation { owner, alias });
            Attr::UNKNOWN_LOCATION
        })
    }

    /// Gives every location that is an alias its value, now that all aliases are defined.
    pub fn settle_locations(&mut self) {
        let mut last: (&[u8], _) = (&[], Attr::UNKNOWN_LOCATION);
        let context = &lock(self.shared).0;
        for late in std::mem::take(&mut self.late_locations) {
            let alias = &self.lex.text[late.alias.range()];
            if alias != last.0 {
                match self.aliases.get(alias) {
                    Some(Symbol::Attr(attr)) if context.may_be_location(attr) => last = (alias, attr),
                    found => {
                        let (code, fault) =
                            found.map_or(("undefined-alias", "not defined"), |_| ("not-a-location", "no location"));
                        self.report(
                            Diagnostic::error(code, format!("the alias {} is {fault}", quoted(alias))).at(late.alias),
                        );
                        continue;
                    }
                }
            }
            match late.owner {
                Located::Op(op) => self.ir.op_mut(op).location = last.1,
                Located::Argument(index) => self.ir.argument_pool[index as usize].location = last.1,
            }
        }
    }
}
