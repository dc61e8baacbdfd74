//! Reading a dialect's attribute or type by its row in a table.
//!
//! Errors here are never shown: what no row fits is kept as text.

use super::attribute::number;
use super::{AttrParser, Symbol};
use crate::dialect::{Class, Dialect, Encoding, Enumeration, Piece, Style, Wire};
use crate::model::{AttrKind, Field, FloatKind, Number, Scalar};
use crate::text::lexer::{Lexer, Parsed, in_word, starts_word};
use smallvec::{SmallVec, smallvec};
use std::sync::Arc;

struct Row<'r> {
    dialect: &'r Arc<Dialect>,
    encoding: &'r Encoding,
}

/// Steps over `text`, with any blanks between its words and marks.
fn eat_literal(lex: &mut Lexer<'_>, text: &[u8]) -> bool {
    let mut within_word = false;
    for &byte in text {
        if within_word && !in_word(byte) && starts_word(lex.byte()) {
            return false;
        }
        if byte != b' ' && (if within_word && in_word(byte) { lex.byte() } else { lex.peek() }) != byte {
            return false;
        }
        lex.pos += usize::from(byte != b' ');
        within_word = in_word(byte);
    }
    !(within_word && starts_word(lex.byte()))
}

/// Takes back what a branch that did not fit has read.
fn forget(pieces: &[Piece], fields: &mut [Option<Field>]) {
    for piece in pieces {
        match piece {
            Piece::Field(index) => fields[*index] = None,
            Piece::Choice { field, first, second, .. } => {
                fields[*field] = None;
                forget(first, fields);
                forget(second, fields);
            }
            Piece::Literal(_) | Piece::Comma => {}
        }
    }
}

impl AttrParser<'_, '_> {
    fn misfit<T>(&self) -> Parsed<T> {
        Err(self.lex.error(self.lex.pos, "syntax", String::new()))
    }

    pub(super) fn fields(&mut self, dialect: &Arc<Dialect>, encoding: &Encoding) -> Parsed<Box<[Field]>> {
        let mut fields: SmallVec<[_; 20]> = smallvec![None; encoding.fields.len()];
        self.template(&Row { dialect, encoding }, &encoding.template, &mut fields)?;
        let mut complete = Vec::with_capacity(fields.len());
        complete.extend(
            fields.drain(..).zip(&encoding.fields).map_while(|(field, spec)| field.or_else(|| spec.wire.omitted())),
        );
        if complete.len() == encoding.fields.len() { Ok(complete.into()) } else { self.misfit() }
    }

    fn template(&mut self, row: &Row<'_>, pieces: &[Piece], fields: &mut [Option<Field>]) -> Parsed<()> {
        for piece in pieces {
            match *piece {
                Piece::Literal(ref text) if eat_literal(&mut self.lex, text.as_bytes()) => {}
                Piece::Literal(_) => return self.misfit(),
                Piece::Comma => _ = self.lex.eat(b','),
                Piece::Field(index) => {
                    let spec = &row.encoding.fields[index];
                    fields[index] = Some(self.field(row, &spec.wire, &spec.style)?);
                }
                Piece::Choice { field, negated, ref first, ref second } => {
                    let read = |parser: &mut Self| {
                        parser.template(row, first, fields)?;
                        if matches!(&fields[field], Some(Field::List(items)) if items.is_empty()) {
                            parser.misfit()
                        } else {
                            Ok(())
                        }
                    };
                    let taken = if self.may_start(first) { self.attempt(read)? } else { None };
                    if taken.is_none() {
                        forget(first, fields);
                        self.template(row, second, fields)?;
                    }
                    if matches!(row.encoding.fields[field].wire, Wire::Bool | Wire::Unsigned) {
                        fields[field].get_or_insert(Field::Integer((taken.is_some() != negated).into()));
                    }
                }
            }
        }
        Ok(())
    }

    /// Whether the first literal of `pieces` is next. Most optional parts are absent, and this finds that cheaply.
    fn may_start(&self, pieces: &[Piece]) -> bool {
        let mut ahead = self.lex;
        match pieces {
            [Piece::Comma, Piece::Literal(text), ..] => {
                ahead.eat(b',');
                eat_literal(&mut ahead, text.as_bytes())
            }
            [Piece::Literal(text), ..] => eat_literal(&mut ahead, text.as_bytes()),
            _ => true,
        }
    }

    fn field(&mut self, row: &Row<'_>, wire: &Wire, style: &Style) -> Parsed<Field> {
        Ok(match (wire, style) {
            (_, Style::Factors | Style::JoinedFactors | Style::FactorSizes) => return self.misfit(),
            (_, Style::QuantStorage | Style::QuantScales | Style::QuantBlocks) | (Wire::Blob, _) => {
                return self.misfit();
            }
            (Wire::Flagged(inner) | Wire::AfterBool(inner) | Wire::AfterVarint(inner), _) => {
                return self.field(row, inner, style);
            }
            (Wire::List(_), Style::Dimensions) => Field::List(self.shape()?.into_iter().map(Field::Integer).collect()),
            (Wire::List(inner), _) => {
                let mut items = Vec::new();
                while let Some(item) = self.attempt(|parser| {
                    if items.is_empty() || parser.lex.eat(b',') {
                        parser.field(row, inner, style)
                    } else {
                        parser.misfit()
                    }
                })? {
                    items.push(item);
                }
                Field::List(items.into())
            }
            (Wire::Bool, _) | (Wire::Unsigned | Wire::Signed, Style::Bool) => match self.lex.word() {
                word @ (b"true" | b"false") => Field::Integer((word == b"true").into()),
                _ => return self.misfit(),
            },
            (Wire::Unsigned | Wire::Signed, Style::Named(names)) => Field::Integer(self.member(names)?),
            (Wire::Unsigned | Wire::Signed, Style::Dynamic) => Field::Integer(self.dynamic_integer()?),
            (Wire::Unsigned, _) => Field::Integer(self.lex.integer::<u64>()? as i64),
            (Wire::Signed, _) => Field::Integer(self.lex.integer()?),
            (Wire::Double, _) => match number(self.lex.literal()?, Scalar::Float(FloatKind::F64))? {
                Number::Float(_, bits) => Field::Float(bits as u64),
                Number::Integer(_) => return self.misfit(),
            },
            (Wire::String, _) => Field::String(self.string()?),
            (Wire::Attr, Style::Short(name)) if self.lex.peek() != b'#' => self.short_attribute(row, name)?,
            (Wire::Attr, Style::Keyword(name)) if self.lex.eat_word(name) => self.short_attribute(row, name)?,
            (Wire::Attr, _) => Field::Attr(self.attribute()?),
            (Wire::Type, _) => Field::Type(self.ty()?),
            (Wire::Pair, _) => {
                let key = self.attribute()?;
                self.lex.expect(b'=')?;
                Field::List([Field::Attr(key), Field::Attr(self.attribute()?)].into())
            }
            (Wire::TypedFloat, _) => {
                let (literal, Some(ty)) = (self.lex.literal()?, self.optional_type()?) else { return self.misfit() };
                let Some(builtin) = self.context.builtin_counterpart(ty) else { return self.misfit() };
                let value @ AttrKind::Float { .. } = self.number_of_type(literal, builtin)? else {
                    return self.misfit();
                };
                Field::Typed(self.context.add_attr(value), ty)
            }
            (Wire::TypedInteger | Wire::TypedDense, _) => {
                let value = self.attribute()?;
                let ((&AttrKind::Integer { ty, .. }, Wire::TypedInteger)
                | (&AttrKind::Dense { ty, .. }, Wire::TypedDense)) = (self.context.attr(value), wire)
                else {
                    return self.misfit();
                };
                let Some(ty) = self.context.dialect_counterpart(row.dialect, ty) else { return self.misfit() };
                Field::Typed(value, ty)
            }
        })
    }

    fn short_attribute(&mut self, row: &Row<'_>, name: &str) -> Parsed<Field> {
        let encoded = self.nested(|parser| parser.encoded(row.dialect, Class::Attr, name.as_bytes(), None))?;
        match encoded.map(|encoded| self.add_encoded(encoded)) {
            Some(Symbol::Attr(attr)) => Ok(Field::Attr(attr)),
            _ => self.misfit(),
        }
    }

    fn member(&mut self, names: &Enumeration) -> Parsed<i64> {
        let written = self.lex.word_or_string("a name")?;
        let value_of = |name: &[u8]| {
            names.members.iter().find(|member| member.0.as_bytes() == name.trim_ascii()).map(|member| member.1)
        };
        let value = match names.flags {
            true => written.split(|&byte| byte == b'|').try_fold(0, |set, name| Some(set | value_of(name)?)),
            false => value_of(&written),
        };
        value.map_or_else(|| self.misfit(), Ok)
    }
}
