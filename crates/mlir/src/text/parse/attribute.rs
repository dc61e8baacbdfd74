//! Builtin attributes, but for dense and affine ones.

use super::AttrParser;
use crate::model::{
    Attr, AttrKind, DYNAMIC, FloatKind, Integer, Number, Scalar, Signedness, Str, Type, TypeKind, rules,
};
use crate::text::SHARED_DISTINCT_IDS;
use crate::text::lexer::{Literal, Notation, Parsed, quoted};
use irloom_base::Diagnostic;
use num_bigint::BigInt;

/// The value that `literal` gives to a `scalar`.
#[inline(always)]
pub(super) fn number(literal: Literal<'_>, scalar: Scalar) -> Parsed<Number> {
    let refuse = |message: String| Box::new(Diagnostic::error("number", message).at(literal.span));
    match (scalar, literal.notation) {
        (Scalar::Float(kind), Notation::Float) => {
            let magnitude: f64 = literal.text().parse().unwrap_or(f64::NAN);
            Ok(Number::Float(kind, kind.round(if literal.negative { -magnitude } else { magnitude })))
        }
        (Scalar::Float(kind), Notation::Hexadecimal) => u128::from_str_radix(literal.text(), 16)
            .ok()
            .filter(|bits| !literal.negative && 128 - bits.leading_zeros() <= kind.width())
            .map(|bits| Number::Float(kind, bits))
            .ok_or_else(|| refuse(format!("these are not the bits of a value of `{}`", kind.name()))),
        (Scalar::Float(_), Notation::Decimal) => Err(refuse("a float needs a decimal point".into())),
        (Scalar::Integer { .. }, Notation::Float) => Err(refuse("expected an integer, found a float".into())),
        (Scalar::Integer { width, signedness }, _) => integer(literal, width, signedness)
            .map(Number::Integer)
            .ok_or_else(|| refuse(format!("this number is out of range for its {width}-bit type"))),
    }
}

#[inline(always)]
fn integer(literal: Literal<'_>, width: u32, signedness: Signedness) -> Option<Integer> {
    let value = match literal.magnitude.and_then(|magnitude| i64::try_from(magnitude).ok()) {
        Some(small) => Integer::from(if literal.negative { -small } else { small }),
        None => big_integer(literal, width)?,
    };
    let sign_bit = value.is_negative() || signedness == Signedness::Signed && width > 0;
    let bits = value.magnitude_bits() + u64::from(sign_bit);
    if bits > width.into() || value.is_negative() && signedness == Signedness::Unsigned {
        return None;
    }
    if signedness != Signedness::Signless || bits < width.into() {
        return Some(value);
    }
    // A signless value may be written either way, and is kept in one.
    let mut bytes = Vec::new();
    value.put_bits(width, &mut bytes);
    Some(Integer::from_bits(&bytes, width, width > 1))
}

#[cold]
fn big_integer(literal: Literal<'_>, width: u32) -> Option<Integer> {
    // A digit holds over three bits, so a hopeless number is refused before the slow conversion.
    let digits =
        Some(literal.text().trim_start_matches('0')).filter(|digits| digits.len() <= width as usize / 3 + 1)?;
    let big = parse_big(digits.as_bytes(), literal.radix())?;
    Some(Integer::from(if literal.negative { -big } else { big }))
}

/// Splits long numbers in halves, as the library's own conversion takes quadratic time.
fn parse_big(digits: &[u8], radix: u32) -> Option<BigInt> {
    if digits.len() <= 2000 || radix == 16 {
        return BigInt::parse_bytes(digits, radix);
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    Some(parse_big(high, radix)? * BigInt::from(radix).pow(low.len() as u32) + parse_big(low, radix)?)
}

impl AttrParser<'_, '_> {
    pub(super) fn attribute(&mut self) -> Parsed<Attr> {
        self.nested(Self::any_attribute)
    }

    fn any_attribute(&mut self) -> Parsed<Attr> {
        let kind = match self.lex.peek() {
            b'"' => {
                let string = self.string()?;
                match self.optional_type()? {
                    None | Some(Type::NONE) => return Ok(string.into()),
                    Some(ty) => AttrKind::TypedString(string, ty),
                }
            }
            b'-' | b'0'..=b'9' => self.typed_number()?,
            b'[' => {
                self.lex.pos += 1;
                AttrKind::Array(self.list(b']', Self::attribute)?)
            }
            b'{' => return self.dictionary(),
            b'@' => self.symbol_reference()?,
            b'#' => return self.dialect_attribute(),
            b'(' | b'!' => AttrKind::Type(self.ty()?),
            _ => return self.keyword_attribute(),
        };
        Ok(self.context.add_attr(kind))
    }

    pub(super) fn keyword_attribute(&mut self) -> Parsed<Attr> {
        let start = self.lex.start();
        let kind = match self.lex.word() {
            b"true" => return Ok(self.context.add_integer(1, 1)),
            b"false" => return Ok(self.context.add_integer(1, 0)),
            b"unit" => AttrKind::Unit,
            b"loc" => return self.parenthesized_location(),
            b"affine_map" => AttrKind::AffineMap(self.angled(Self::affine_map)?.into()),
            b"affine_set" => AttrKind::IntegerSet(self.angled(Self::integer_set)?.into()),
            b"array" => self.angled(Self::dense_array)?,
            b"dense" => self.dense()?,
            b"sparse" => self.sparse()?,
            b"dense_resource" => {
                let key = self.angled(|parser| parser.lex.word_or_string("the key of a resource"))?;
                AttrKind::DenseResource { key: self.context.add_string(key), ty: self.shaped_type()? }
            }
            b"strided" => self.angled(Self::strided)?,
            b"distinct" => self.distinct()?,
            [] => return Err(self.lex.expected("an attribute")),
            _ => {
                self.lex.pos = start;
                AttrKind::Type(self.ty()?)
            }
        };
        Ok(self.context.add_attr(kind))
    }

    pub(super) fn string(&mut self) -> Parsed<Str> {
        let bytes = self.lex.string()?;
        Ok(self.context.add_string(bytes))
    }

    pub(super) fn optional_type(&mut self) -> Parsed<Option<Type>> {
        if self.lex.eat(b':') { self.ty().map(Some) } else { Ok(None) }
    }

    fn typed_number(&mut self) -> Parsed<AttrKind> {
        let literal = self.lex.literal()?;
        let ty = match self.optional_type()? {
            Some(ty) => ty,
            None if literal.notation == Notation::Float => self.context.add_type(TypeKind::Float(FloatKind::F64)),
            None => self.context.add_integer_type(64),
        };
        self.number_of_type(literal, ty)
    }

    pub(super) fn number_of_type(&self, literal: Literal<'_>, ty: Type) -> Parsed<AttrKind> {
        let refuse =
            || self.lex.error(literal.span.start as usize, "number", "a number needs an integer, index or float type");
        Ok(number(literal, self.context.scalar(ty).ok_or_else(refuse)?)?.into_attr(ty))
    }

    pub(super) fn dictionary(&mut self) -> Parsed<Attr> {
        self.lex.expect(b'{')?;
        let mut entries = self.list(b'}', Self::dictionary_entry)?;
        entries.sort_by_key(|entry| self.context.bytes(entry.0));
        if let Some([_, (name, start, _)]) = entries.array_windows().find(|[first, second]| first.0 == second.0) {
            let message = format!("this dictionary has {} already", quoted(self.context.bytes(*name)));
            return Err(Diagnostic::error("duplicate-key", message).at(irloom_base::Span::at(*start as u32)).into());
        }
        Ok(self.context.add_sorted_dictionary(entries.iter().map(|&(name, _, value)| (name, value)).collect()))
    }

    /// Reads `name = value`, and gives its offset between the two.
    fn dictionary_entry(&mut self) -> Parsed<(Str, usize, Attr)> {
        let (start, rest) = (self.lex.start(), self.lex.rest());
        let (hash, local_ids) = (super::recall::hash(rest), self.memory.local_ids);
        if let Some(((name, value), length)) = self.memory.dictionary_entries.get(hash, rest)
            && let Some(b',' | b'}') = rest.get(length)
        {
            self.lex.pos += length;
            return Ok((name, start, value));
        }
        let name = self.lex.word_or_string("the name of an attribute")?;
        if name.is_empty() {
            return Err(self.lex.error(start, "syntax", rules::KEY));
        }
        let (name, value) =
            (self.context.add_string(name), if self.lex.eat(b'=') { self.attribute()? } else { Attr::UNIT });
        if self.memory.local_ids == local_ids {
            self.memory.dictionary_entries.set(hash, &rest[..self.lex.pos - start], (name, value));
        }
        Ok((name, start, value))
    }

    pub(super) fn symbol_name(&mut self) -> Parsed<Str> {
        self.lex.expect(b'@')?;
        let name = self.lex.word_or_string("the name of a symbol")?;
        Ok(self.context.add_string(name))
    }

    fn symbol_reference(&mut self) -> Parsed<AttrKind> {
        let (root, mut nested) = (self.symbol_name()?, Vec::new());
        while self.lex.eat_str("::") {
            let root = self.symbol_name()?;
            nested.push(self.context.add_attr(AttrKind::SymbolRef { root, nested: Box::default() }));
        }
        Ok(AttrKind::SymbolRef { root, nested: nested.into() })
    }

    pub(super) fn dynamic_integer(&mut self) -> Parsed<i64> {
        if self.lex.eat(b'?') { Ok(DYNAMIC) } else { self.lex.integer() }
    }

    fn strided(&mut self) -> Parsed<AttrKind> {
        self.lex.expect(b'[')?;
        let (strides, mut offset) = (self.list(b']', Self::dynamic_integer)?, 0);
        if self.lex.eat(b',') {
            self.lex.expect_str("offset")?;
            self.lex.expect(b':')?;
            offset = self.dynamic_integer()?;
        }
        Ok(AttrKind::Strided { offset, strides })
    }

    fn distinct(&mut self) -> Parsed<AttrKind> {
        self.lex.expect(b'[')?;
        let written: u64 = self.lex.integer()?;
        self.lex.expect(b']')?;
        let referenced =
            self.angled(|parser| if parser.lex.peek() == b'>' { Ok(Attr::UNIT) } else { parser.attribute() })?;
        let id = match self.entry {
            None => written,
            Some(_) if written >= SHARED_DISTINCT_IDS => written - SHARED_DISTINCT_IDS,
            Some(entry) => {
                self.memory.local_ids += 1;
                (entry as u64 + 1) << 32 | written
            }
        };
        Ok(AttrKind::Distinct { id, referenced })
    }
}
