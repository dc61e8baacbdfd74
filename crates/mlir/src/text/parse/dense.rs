//! Dense and sparse elements, and dense arrays.

use super::AttrParser;
use super::attribute::number;
use crate::model::{
    AttrKind, Blob, DialectText, ElementLayout, Elements, Scalar, Str, TextPiece, Type, TypeKind, pack_flags, rules,
};
use crate::text::lexer::Parsed;
use irloom_base::limits;
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// The type is taken at its word for no more elements than this.
const MOST_RESERVED: u64 = 1024;

/// The elements between `<` and `>`, before they are given a type.
enum Values {
    Numbers(ElementLayout, Vec<u8>),
    /// Bytes as they are stored.
    Raw(Vec<u8>),
    Strings(Vec<Str>),
}

impl AttrParser<'_, '_> {
    /// Reads a string, and gives the bytes that it spells if it is like `0x00FF`.
    pub(super) fn hex_string(&mut self) -> Parsed<Option<Vec<u8>>> {
        let (start, end) = self.skipped_string;
        let text = if self.lex.pos == start {
            self.lex.pos = end;
            &self.lex.text[start + 1..end - 1]
        } else {
            self.lex.raw_string()?
        };
        Ok(const_hex::decode(text).ok().filter(|bytes| text.starts_with(b"0x") && text.len() == 2 + 2 * bytes.len()))
    }

    /// Goes to the `>` after some elements.
    fn skip_elements(&mut self) -> Parsed<()> {
        let start = self.lex.pos;
        loop {
            self.lex.pos = memchr::memchr3(b'>', b'"', b'/', self.lex.rest())
                .map_or(self.lex.text.len(), |length| self.lex.pos + length);
            match self.lex.byte() {
                b'>' => return Ok(()),
                b'"' => self.skipped_string = (self.lex.pos, self.lex.raw_string().map(|_| self.lex.pos)?),
                b'/' => self.lex.pos = self.lex.line_end(),
                _ => return Err(self.lex.error(start - 1, "syntax", "this `<` is never closed")),
            }
        }
    }

    /// Reads `<...> : type`. Only the type says how to read the elements, so they are stepped over at first.
    fn elements_then_type<T>(&mut self, read: impl FnOnce(&mut Self, Type) -> Parsed<T>) -> Parsed<T> {
        self.lex.expect(b'<')?;
        let start = self.lex.pos;
        self.skip_elements()?;
        self.lex.pos += 1;
        let ty = self.shaped_type()?;
        let end = std::mem::replace(&mut self.lex.pos, start);
        let result = read(self, ty).and_then(|value| self.lex.expect(b'>').map(|()| value));
        self.lex.pos = end;
        result
    }

    pub(super) fn dense(&mut self) -> Parsed<AttrKind> {
        self.elements_then_type(|parser, ty| {
            let start = parser.lex.start();
            let Some((shape, element)) =
                parser.context.ty(ty).shaped().map(|(shape, element)| (shape.to_vec(), element))
            else {
                return parser.elements_as_text(ty);
            };
            let (written, values) = parser.values(element, parser.context.ty(ty).element_count().unwrap_or(0))?;
            if written.is_some_and(|written| written != shape) {
                return Err(parser.lex.error(start, "elements", "these elements do not have the shape of their type"));
            }
            parser.dense_of(ty, values, start)
        })
    }

    /// Keeps the elements of a dialect's own shaped type as text, as only the dialect knows their layout.
    fn elements_as_text(&mut self, ty: Type) -> Parsed<AttrKind> {
        let start = self.lex.pos;
        self.skip_elements()?;
        if self.lex.text[start..self.lex.pos].contains(&0) {
            return Err(self.lex.error(start, "syntax", r"write a zero byte as `\00`"));
        }
        let text = [b"dense<", &self.lex.text[start..self.lex.pos], b"> : "].concat();
        let pieces = [TextPiece::Raw(self.context.add_string(text)), TextPiece::Type(ty)].into();
        Ok(AttrKind::Text(DialectText {
            dialect: self.context.add_string("builtin"),
            alias: None,
            takes_aliases: true,
            pieces,
        }))
    }

    pub(super) fn sparse(&mut self) -> Parsed<AttrKind> {
        self.elements_then_type(|parser, ty| {
            let start = parser.lex.start();
            let shaped = parser.context.ty(ty).shaped().map(|(shape, element)| (shape.len() as i64, element));
            let (rank, element) =
                shaped.ok_or_else(|| parser.lex.error(start, "elements", "sparse elements need a builtin type"))?;
            let (empty, index_type) = (parser.lex.byte() == b'>', parser.context.add_integer_type(64));
            let (written, indices) = parser.values(index_type, 0)?;
            let index_shape = written.unwrap_or_else(|| vec![i64::from(!empty), rank]);
            if !empty {
                parser.lex.expect(b',')?;
            }
            let (written, values) = parser.values(element, 0)?;
            let count = index_shape[0];
            if !rules::has_sparse_shapes(rank as usize, &index_shape, written.as_deref().unwrap_or(&[count])) {
                return Err(parser.lex.error(start, "elements", rules::SPARSE_ROWS));
            }
            let mut dense = |shape: &[i64], element, values| {
                let ty = parser.context.add_type(TypeKind::Tensor { shape: shape.into(), element, encoding: None });
                parser.dense_of(ty, values, start).map(|kind| parser.context.add_attr(kind))
            };
            Ok(AttrKind::Sparse {
                ty,
                indices: dense(&index_shape, index_type, indices)?,
                values: dense(&[count], element, values)?,
            })
        })
    }

    /// Reads nothing, one element, a hexadecimal string or nested lists. Only lists have a shape, and room is made for the
    /// `expected` elements of one.
    fn values(&mut self, element: Type, expected: u64) -> Parsed<(Option<Vec<i64>>, Values)> {
        let Some(layout) = self.context.element_layout(element) else {
            let mut strings = Vec::new();
            let shape = self.nested_lists(|parser| parser.string().map(|string| strings.push(string)))?;
            return Ok((shape, Values::Strings(strings)));
        };
        if self.lex.peek() == b'"' {
            let start = self.lex.pos;
            let data = self.hex_string()?;
            let refuse =
                || self.lex.error(start, "elements", "expected `0x` and pairs of hexadecimal digits in this string");
            return Ok((None, Values::Raw(data.ok_or_else(refuse)?)));
        }
        let room =
            if self.lex.byte() == b'[' { expected.min(MOST_RESERVED) as usize * layout.bytes().min(16) } else { 0 };
        // A number is appended at its greatest length, and then cut.
        let mut data = Vec::with_capacity(room + 16);
        let shape = self.nested_lists(|parser| {
            if !layout.complex {
                return parser.scalar(layout.scalar, &mut data);
            }
            for punctuation in [b'(', b','] {
                parser.lex.expect(punctuation)?;
                parser.scalar(layout.scalar, &mut data)?;
            }
            parser.lex.expect(b')')
        })?;
        Ok((shape, Values::Numbers(layout, data)))
    }

    #[inline(always)]
    fn scalar(&mut self, scalar: Scalar, data: &mut Vec<u8>) -> Parsed<()> {
        if data.len() as u64 > limits::EXPANDED_BYTES {
            return Err(self.lex.error(self.lex.pos, "too-large", "these elements take more than 4 GiB"));
        }
        match scalar.width() {
            1 if self.lex.eat_word("true") => data.push(1),
            1 if self.lex.eat_word("false") => data.push(0),
            _ => number(self.lex.literal()?, scalar)?.put_bits(scalar, data),
        }
        Ok(())
    }

    fn nested_lists(&mut self, mut element: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<Option<Vec<i64>>> {
        match self.lex.peek() {
            b'[' => {}
            b'>' => return Ok(None),
            _ => return element(self).map(|()| None),
        }
        // The lengths so far of the open lists, and the lengths that the closed ones had at each level.
        let (mut open, mut shape): (Vec<i64>, Vec<Option<i64>>) = Default::default();
        loop {
            let start = self.lex.start();
            let ragged =
                |parser: &Self| parser.lex.error(start, "elements", "the lists of one level differ in length or depth");
            while self.lex.eat(b'[') {
                open.push(0);
            }
            if shape.is_empty() {
                shape.resize(open.len(), None);
            } else if shape.len() != open.len() {
                return Err(ragged(self));
            }
            let mut length = open.pop().unwrap_or(0);
            let mut in_row = length > 0 || self.lex.peek() != b']';
            while in_row {
                element(self)?;
                length += 1;
                // Anything but a plain comma between elements takes the long way round.
                match self.lex.rest() {
                    [b',', b' ', b'-' | b'0'..=b'9', ..] => self.lex.pos += 2,
                    _ => in_row = false,
                }
            }
            while !self.lex.more(b']')? {
                if *shape[open.len()].get_or_insert(length) != length {
                    return Err(ragged(self));
                }
                let Some(outer) = open.pop() else { return Ok(shape.into_iter().collect()) };
                length = outer + 1;
            }
            open.push(length);
        }
    }

    /// Makes the attribute, in the one form that MLIR keeps: equal elements are stored once.
    fn dense_of(&mut self, ty: Type, values: Values, start: usize) -> Parsed<AttrKind> {
        let misfit =
            |parser: &Self| parser.lex.error(start, "elements", "the number of elements is not that of their type");
        let data = match values {
            Values::Strings(strings) if strings.is_empty() && self.context.ty(ty).element_count() != Some(0) => {
                return Err(misfit(self));
            }
            Values::Strings(mut strings) => {
                if strings.iter().all(|string| *string == strings[0]) {
                    strings.truncate(1);
                }
                return Ok(AttrKind::DenseStrings { ty, strings: strings.into() });
            }
            Values::Numbers(layout, data) if layout.packed => pack_flags(&data),
            Values::Numbers(_, data) | Values::Raw(data) => data,
        };
        let layout = Elements::of_shaped(self.context, ty, &data).ok_or_else(|| misfit(self))?.layout;
        Ok(AttrKind::Dense { ty, data: self.blob(layout.shortest(data)) })
    }

    fn blob(&mut self, data: Vec<u8>) -> Blob {
        let blob = Blob::from(data);
        if !blob.is_long() {
            return blob;
        }
        let hash = FxBuildHasher.hash_one(&blob.0);
        let known = self.memory.blobs.entry(hash, |known| known.0 == hash && known.1 == blob.0, |known| known.0);
        Blob(known.or_insert((hash, blob.0)).get().1.clone())
    }

    pub(super) fn dense_array(&mut self) -> Parsed<AttrKind> {
        let (start, element, mut data) = (self.lex.start(), self.ty()?, Vec::new());
        let scalar = self.context.array_scalar(element);
        let scalar = scalar.ok_or_else(|| self.lex.error(start, "element-type", rules::NO_ARRAY))?;
        let mut more = self.lex.eat(b':');
        while more {
            self.scalar(scalar, &mut data)?;
            more = self.lex.eat(b',');
        }
        Ok(AttrKind::DenseArray { element, data: self.blob(data) })
    }
}
