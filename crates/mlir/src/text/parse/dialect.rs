//! Aliases, and the attributes and types of dialects.

use super::{AttrParser, Symbol};
use crate::dialect::{Class, Dialect, split_op_name};
use crate::model::{Attr, AttrKind, DialectText, Encoded, TextPiece, Type, TypeKind};
use crate::text::OPAQUE_NAME;
use crate::text::lexer::{Parsed, in_word, quoted, starts_word};
use std::sync::Arc;

impl AttrParser<'_, '_> {
    pub(super) fn dialect_attribute(&mut self) -> Parsed<Attr> {
        let Symbol::Attr(attr) = self.dialect_symbol(Class::Attr)? else { unreachable!("`#` starts an attribute") };
        let Some(AttrKind::Text(text)) = (self.lex.peek() == b':').then(|| self.context.attr(attr)) else {
            return Ok(attr);
        };
        let mut text = text.clone();
        let typing =
            self.optional_type()?.map(|ty| [TextPiece::Raw(self.context.add_string(" : ")), TextPiece::Type(ty)]);
        text.pieces = text.pieces.iter().copied().chain(typing.into_iter().flatten()).collect();
        Ok(self.context.add_attr(AttrKind::Text(text)))
    }

    pub(super) fn dialect_type(&mut self) -> Parsed<Type> {
        let Symbol::Type(ty) = self.dialect_symbol(Class::Type)? else { unreachable!("`!` starts a type") };
        Ok(ty)
    }

    fn dialect_symbol(&mut self, class: Class) -> Parsed<Symbol> {
        let (start, full_name) = (self.lex.pos, self.lex.name_after_sigil()?);
        if self.lex.byte() != b'<' && !full_name.contains(&b'.') {
            let alias = &self.lex.text[start..self.lex.pos];
            let refuse = || {
                self.lex.error(start, "undefined-alias", format!("the alias {} is not defined above", quoted(alias)))
            };
            return self.aliases.get(alias).ok_or_else(refuse);
        }
        if full_name == OPAQUE_NAME.as_bytes() {
            let error = self.lex.error(start, "opaque-value", "an opaque value cannot be read back from text");
            let why = "its bytes hold indices into the tables of the bytecode file that it was printed from";
            return Err(error
                .with_help(why)
                .with_help("work on that file itself, or print it with a table for the dialect")
                .into());
        }
        let (rest, local_ids) = (&self.lex.text[start..], self.memory.local_ids);
        let hash = super::recall::hash(rest);
        if let Some((symbol, length)) = self.memory.bodies.get(hash, rest) {
            self.lex.pos = start + length;
            return Ok(symbol);
        }
        if let Some((known, end)) = self.memory.dialect_symbols.get(&start).cloned() {
            // It may hold a local id.
            (self.lex.pos, self.memory.local_ids) = (end, local_ids + 1);
            return known;
        }
        let has_body = self.lex.byte() == b'<';
        let symbol = self.spelled_out_symbol(class, start, full_name);
        if let Ok(symbol) = symbol
            && has_body
            && self.memory.local_ids == local_ids
        {
            self.memory.bodies.set(hash, &rest[..self.lex.pos - start], symbol);
        }
        if self.depth > 1 {
            self.memory.dialect_symbols.insert(start, (symbol.clone(), self.lex.pos));
        }
        symbol
    }

    fn spelled_out_symbol(&mut self, class: Class, start: usize, full_name: &[u8]) -> Parsed<Symbol> {
        let ((dialect_name, mut name), dotted) = (split_op_name(full_name), full_name.contains(&b'.'));
        let (dialect, body) = (self.context.release.dialect(dialect_name).cloned(), self.lex.pos);
        if let Some(dialect) = &dialect {
            if !dotted {
                self.lex.pos += 1;
                name = self.lex.word();
            }
            if let Some(encoded) = self.encoded(dialect, class, name, Some(dotted))? {
                return Ok(self.add_encoded(encoded));
            }
        }
        self.lex.pos = body;
        let alias =
            dialect.as_ref().and_then(|dialect| dialect.alias(name)).map(|alias| self.context.add_string(alias));
        let (takes_aliases, dialect) = (dialect.is_some(), self.context.add_string(dialect_name));
        let text = DialectText { dialect, alias, takes_aliases, pieces: self.pieces(start, takes_aliases)? };
        Ok(match class {
            Class::Attr => Symbol::Attr(self.context.add_attr(AttrKind::Text(text))),
            Class::Type => Symbol::Type(self.context.add_type(TypeKind::Text(text))),
        })
    }

    pub(super) fn add_encoded(&mut self, encoded: Encoded) -> Symbol {
        match encoded.encoding.class {
            Class::Attr => Symbol::Attr(self.context.add_attr(AttrKind::Encoded(encoded))),
            Class::Type => Symbol::Type(self.context.add_type(TypeKind::Encoded(encoded))),
        }
    }

    /// Reads the text after a name by the first row of that name that fits. `dotted` is the form that was begun.
    pub(super) fn encoded(
        &mut self,
        dialect: &Arc<Dialect>,
        class: Class,
        name: &[u8],
        dotted: Option<bool>,
    ) -> Parsed<Option<Encoded>> {
        for encoding in
            dialect.by_name(class, name).filter(|encoding| dotted.is_none_or(|dotted| dotted == encoding.is_dotted()))
        {
            let read = self.attempt(|parser| {
                let fields = parser.fields(dialect, encoding)?;
                match dotted {
                    Some(false) => parser.lex.expect(b'>').map(|()| fields),
                    Some(true) if parser.lex.byte() == b'<' && parser.lex.text[parser.lex.pos - 1] != b'>' => {
                        Err(parser.lex.expected("no parameters"))
                    }
                    _ => Ok(fields),
                }
            })?;
            if let Some(fields) = read {
                return Ok(Some(Encoded { encoding: encoding.clone(), fields }));
            }
        }
        Ok(None)
    }

    /// Reads a body in any syntax with balanced brackets, and gives the text from `start` to its end.
    fn pieces(&mut self, start: usize, known_dialect: bool) -> Parsed<Box<[TextPiece]>> {
        let (mut pieces, mut raw_start, mut closers) = (Vec::new(), start, Vec::new());
        let mut more = self.lex.byte() == b'<';
        while more {
            let (here, byte) = (self.lex.pos, self.lex.byte());
            if let Some(inner) = self.embedded(known_dialect)? {
                // It may be printed as an alias or in full, and either could run into its neighbours.
                let follows_word = byte == b'#' && raw_start < here && in_word(self.lex.text[here - 1]);
                let runs_on = in_word(self.lex.byte()) || matches!(self.lex.byte(), b'-' | b'<' | b'#' | b'!');
                pieces.push(self.raw_piece(raw_start, here));
                pieces.extend(follows_word.then(|| TextPiece::Raw(self.context.add_string(" "))));
                pieces.push(inner.into());
                pieces.extend(runs_on.then(|| TextPiece::Raw(self.context.add_string(" "))));
                raw_start = self.lex.pos;
                continue;
            }
            match byte {
                b'"' if self.lex.raw_string()?.contains(&0) => {
                    return Err(self.lex.error(here, "syntax", r"write this zero byte as `\00`"));
                }
                b'"' => {}
                _ if starts_word(byte) => _ = self.lex.take_while(in_word),
                b'-' if self.lex.rest().starts_with(b"->") => self.lex.pos += 2,
                b'>' | b')' | b']' | b'}' | 0 if closers.last() != Some(&byte) => {
                    let message = format!(
                        "expected `{}` in the body of this dialect's value",
                        closers.pop().unwrap_or(b'>') as char
                    );
                    return Err(self.lex.error(if byte == 0 { start } else { here }, "syntax", message));
                }
                _ => {
                    self.lex.pos += 1;
                    match byte {
                        b'(' => closers.push(b')'),
                        b'<' | b'[' | b'{' => closers.push(byte + 2),
                        b'>' | b')' | b']' | b'}' => _ = closers.pop(),
                        _ => {}
                    }
                }
            }
            more = !closers.is_empty();
        }
        pieces.push(self.raw_piece(raw_start, self.lex.pos));
        Ok(pieces.into())
    }

    fn raw_piece(&mut self, start: usize, end: usize) -> TextPiece {
        let text = &self.lex.text[start..end];
        TextPiece::Raw(match memchr::memchr(b'\r', text).is_some() {
            true => self.context.add_string(text.iter().copied().filter(|&byte| byte != b'\r').collect::<Vec<_>>()),
            false => self.context.add_string(text),
        })
    }

    /// Reads the attribute or type that starts right here within a body, if it has to be understood: aliases and
    /// `distinct` ids mean nothing outside this text. In a known dialect others are read too, to get aliases again.
    fn embedded(&mut self, known_dialect: bool) -> Parsed<Option<Symbol>> {
        let rest = self.lex.rest();
        if let [sigil @ (b'#' | b'!'), first, ..] = *rest
            && starts_word(first)
        {
            let mut ahead = self.lex;
            let name = ahead.name_after_sigil()?;
            let is_alias = ahead.byte() != b'<' && self.aliases.get(&rest[..=name.len()]).is_some();
            if !(is_alias || known_dialect) {
                return Ok(None);
            }
            let class = if sigil == b'#' { Class::Attr } else { Class::Type };
            return self.nested(|parser| parser.dialect_symbol(class)).map(Some);
        }
        let is_builtin = match rest.first() {
            Some(b'a') => known_dialect && (rest.starts_with(b"affine_map<") || rest.starts_with(b"affine_set<")),
            Some(b'd') => rest.starts_with(b"distinct["),
            Some(b'l') => rest.starts_with(b"loc("),
            _ => false,
        };
        if is_builtin {
            self.attempt(|parser| parser.nested(Self::keyword_attribute).map(Symbol::Attr))
        } else {
            Ok(None)
        }
    }
}
