//! Joining the uses of values to their definitions.

use super::operation::OpParser;
use super::scope::{Definition, EarlyUse, Name};
use crate::model::{Type, Value};
use crate::text::lexer::quoted;
use irloom_base::{Diagnostic, Span};

impl OpParser<'_, '_, '_> {
    #[inline]
    pub fn use_value(&mut self, name: Name, ty: Type) {
        let value = match self.caches.scope.find(name.key) {
            Some(definition) => self.checked_use(name, ty, definition),
            None => {
                self.caches.scope.add_early_use(EarlyUse { name, ty, slot: self.ir.operand_pool.len() });
                self.missing_value
            }
        };
        self.ir.operand_pool.push(value);
    }

    #[inline]
    fn checked_use(&mut self, name: Name, ty: Type, definition: Definition) -> Value {
        match definition.value(name.number) {
            Some(value) if self.ir.value_type(value) == ty => value,
            _ if definition.first.is_none() => self.missing_value,
            value => self.wrong_use(name, ty, definition, value),
        }
    }

    #[cold]
    fn wrong_use(&mut self, name: Name, ty: Type, definition: Definition, value: Option<Value>) -> Value {
        let shown = quoted(&self.lex.text[name.span.range()]);
        let error = match value.map(|value| self.ir.value_type(value)) {
            Some(actual) => {
                let [actual, wanted] = self.with_context(|parser| [actual, ty].map(|ty| parser.context.brief_type(ty)));
                Diagnostic::error("type-mismatch", format!("{shown} is used as {wanted}, but its type is {actual}"))
            }
            None => Diagnostic::error("undefined-value", format!("{shown} has no result #{}", name.number)),
        };
        self.report(error.at(name.span).with_label(Span::at(definition.offset), "defined here"));
        self.missing_value
    }

    /// Gives a name to `name.number` values from `first` on.
    #[inline]
    pub fn define(&mut self, name: Name, first: Option<Value>) {
        let definition = Definition { first, count: name.number, offset: name.span.start };
        if let Err(earlier) = self.caches.scope.define(name.key, definition) {
            let message = format!("{} is defined twice", quoted(&self.lex.text[name.span.range()]));
            return self.report(
                Diagnostic::error("redefinition", message)
                    .at(name.span)
                    .with_label(Span::at(earlier.offset), "first here"),
            );
        }
        while let Some(early) = self.caches.scope.take_early_use(name.key) {
            self.ir.operand_pool[early.slot] = self.checked_use(early.name, early.ty, definition);
        }
    }
}
