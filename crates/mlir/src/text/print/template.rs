//! Printing a dialect's attribute or type by its row in a table.

use super::{AttrPrinter, put_word_or_string};
use crate::dialect::{Enumeration, Piece, Style, Wire};
use crate::model::{Attr, AttrKind, Encoded, Field, FloatKind, Number, Scalar};
use irloom_base::Emit;

/// Shardy names factors `i` to `z`, and then `z_1` onwards.
const LAST_FACTOR_LETTER: i64 = (b'z' - b'i') as i64;

/// A splat can claim any number of scales. With more than this, they are shown as the dense attributes that they are.
const MOST_SCALES: u64 = 1 << 22;

fn integer(field: Option<&Field>) -> i64 {
    if let Some(&Field::Integer(value)) = field { value } else { 0 }
}

fn items(field: Option<&Field>) -> &[Field] {
    match field {
        Some(Field::List(items)) => items,
        field => field.map_or(&[], std::slice::from_ref),
    }
}

impl AttrPrinter<'_> {
    pub(super) fn encoded(&mut self, encoded: &Encoded) {
        let (encoding, dotted) = (&encoded.encoding, encoded.encoding.is_dotted());
        self.out.push(encoding.class.sigil());
        self.put(&encoding.dialect);
        self.put(if dotted { "." } else { "<" });
        self.put(&encoding.name);
        let body = self.out.len();
        self.template(encoded, &encoding.template);
        if self.out.get(body).is_some_and(u8::is_ascii_alphanumeric) {
            self.out.insert(body, b' ');
        }
        self.put(if dotted { "" } else { ">" });
    }

    fn template(&mut self, encoded: &Encoded, pieces: &[Piece]) {
        for piece in pieces {
            match *piece {
                Piece::Literal(ref text) => self.put(text),
                Piece::Comma if matches!(self.out.last(), Some(b'<' | b'(' | b'[' | b'{')) => {}
                Piece::Comma => self.put(", "),
                Piece::Field(index) => self.whole_field(encoded, index),
                Piece::Choice { field, negated, ref first, ref second } => {
                    let is_set = match encoded.fields.get(field) {
                        Some(Field::Integer(0)) => {
                            encoded.encoding.fields[field].wire.omitted() != Some(Field::Integer(0))
                        }
                        None | Some(Field::Absent) => false,
                        value => !items(value).is_empty(),
                    };
                    self.template(encoded, if is_set != negated { first } else { second });
                }
            }
        }
    }

    fn whole_field(&mut self, encoded: &Encoded, index: usize) {
        let (spec, field, next) =
            (&encoded.encoding.fields[index], encoded.fields.get(index), encoded.fields.get(index + 1));
        match spec.style {
            Style::Dimensions => {
                items(field).iter().for_each(|size| self.list("", [integer(Some(size))], "x", Self::dynamic_integer))
            }
            Style::JoinedFactors => items(field).iter().for_each(|factor| self.factor(integer(Some(factor)))),
            Style::FactorSizes => self.list("", (0..).zip(items(field)), "", |printer, (factor, size)| {
                printer.list("", [factor], "=", Self::factor);
                printer.out.put_int(integer(Some(size)));
            }),
            Style::QuantStorage => self.quant_storage(encoded, field),
            Style::QuantScales => self.quant_scales(field, next),
            Style::QuantBlocks => {
                self.list("", items(field).iter().zip(items(next)), "", |printer, (dimension, size)| {
                    printer.out.put_int(integer(Some(dimension)));
                    printer.put(":");
                    printer.out.put_int(integer(Some(size)));
                })
            }
            ref style => field.into_iter().for_each(|field| self.field(field, &spec.wire, style)),
        }
    }

    fn field(&mut self, field: &Field, wire: &Wire, style: &Style) {
        match (field, wire, style) {
            (Field::Absent, ..) => {}
            (_, Wire::Flagged(inner) | Wire::AfterBool(inner) | Wire::AfterVarint(inner), _) => {
                self.field(field, inner, style)
            }
            (Field::List(items), Wire::List(inner), _) => {
                self.list("", items, "", |printer, item| printer.field(item, inner, style))
            }
            (Field::List(pair), ..) => {
                for (before, item) in ["", " = "].into_iter().zip(pair) {
                    self.put(before);
                    self.field(item, &Wire::Attr, style);
                }
            }
            (&Field::Integer(value), Wire::Bool, _) | (&Field::Integer(value), _, Style::Bool) => {
                self.boolean(&Number::Integer(value.into()))
            }
            (&Field::Integer(value), _, Style::Dynamic) => self.dynamic_integer(value),
            (&Field::Integer(value), _, Style::Factors) => self.factor(value),
            (&Field::Integer(value), _, Style::Named(names)) => self.member(names, value),
            (&Field::Integer(value), Wire::Unsigned, _) => self.out.put_int(value as u64),
            (&Field::Integer(value), ..) => self.out.put_int(value),
            (&Field::Float(bits), ..) => _ = FloatKind::F64.put(bits.into(), self.out),
            (&Field::String(string), ..) => self.string(string),
            (&Field::Attr(attr), _, Style::Short(name)) => self.short_attribute(attr, name, ""),
            (&Field::Attr(attr), _, Style::Keyword(name)) => self.short_attribute(attr, name, name),
            (&Field::Typed(value, ty), Wire::TypedFloat, _) => {
                if let Some((_, number)) = self.context.number(value) {
                    self.number(&number);
                }
                self.type_suffix(ty);
            }
            (&(Field::Attr(attr) | Field::Typed(attr, _)), ..) => self.node(attr),
            (&Field::Type(ty), ..) => self.node(ty),
            (Field::Blob(data), ..) => self.hex_string(data),
        }
    }

    fn short_attribute(&mut self, attr: Attr, name: &str, keyword: &str) {
        match self.context.attr(attr) {
            _ if self.alias(attr.into()) => {}
            AttrKind::Encoded(inner) if *inner.encoding.name == *name => {
                self.put(keyword);
                self.nested(|printer| printer.template(inner, &inner.encoding.template));
            }
            _ => self.node(attr),
        }
    }

    fn member(&mut self, names: &Enumeration, value: i64) {
        if let Some((name, _)) = names.members.iter().find(|member| member.1 == value) {
            return put_word_or_string(self.out, name.as_bytes());
        }
        // A member that is a set of others stands for them, so the widest go first.
        let mut candidates: Vec<_> = names.members.iter().filter(|member| names.flags && member.1 != 0).collect();
        candidates.sort_by_key(|member| std::cmp::Reverse(member.1.count_ones()));
        let (mut rest, mut chosen) = (value, Vec::new());
        for (name, bits) in candidates {
            if rest & bits == *bits {
                chosen.push(&**name);
                rest &= !bits;
            }
        }
        if rest != 0 || chosen.is_empty() {
            self.out.put_int(value)
        } else {
            put_word_or_string(self.out, chosen.join("|").as_bytes())
        }
    }

    fn factor(&mut self, index: i64) {
        self.out.push(b'i' + index.clamp(0, LAST_FACTOR_LETTER) as u8);
        if index > LAST_FACTOR_LETTER {
            self.put("_");
            self.out.put_int(index - LAST_FACTOR_LETTER);
        }
    }

    fn quant_storage(&mut self, encoded: &Encoded, field: Option<&Field>) {
        let Some(&Field::Type(ty)) = field else { return };
        let signed = integer(encoded.field("flags")) & 1 != 0;
        let range = ["storageTypeMin", "storageTypeMax"].map(|name| i128::from(integer(encoded.field(name))));
        let Some(Scalar::Integer { width: width @ 1..=64, .. }) = self.context.scalar(ty) else { return self.node(ty) };
        self.put(if signed { "i" } else { "u" });
        self.out.put_int(width);
        let lowest = if signed { -1 << (width - 1) } else { 0 };
        if range != [lowest, lowest + (1 << width) - 1] {
            self.put(&format!("<{}:{}>", range[0], range[1]));
        }
    }

    fn quant_scales(&mut self, scales: Option<&Field>, zero_points: Option<&Field>) {
        let (Some(&Field::Attr(scales)), Some(&Field::Attr(zero_points))) = (scales, zero_points) else {
            for (index, (scale, zero_point)) in items(scales).iter().zip(items(zero_points)).enumerate() {
                let &Field::Float(bits) = scale else { continue };
                self.put(if index > 0 { "," } else { "" });
                self.quant_scale(f64::from_bits(bits), integer(Some(zero_point)));
            }
            return;
        };
        let (Some(scale_values), Some(zero_values), &AttrKind::Dense { ty, .. }) =
            (self.context.elements(scales), self.context.elements(zero_points), self.context.attr(scales))
        else {
            return self.list("", [scales, zero_points], "", Self::node);
        };
        if scale_values.count != zero_values.count || scale_values.count > MOST_SCALES {
            return self.list("", [scales, zero_points], "", Self::node);
        }
        self.nested_lists(ty, scale_values.count as usize, *b"{}", |printer, index| {
            if let (Number::Float(kind, bits), Number::Integer(zero_point)) =
                (scale_values.get(index), zero_values.get(index))
            {
                printer.quant_scale(kind.to_f64(bits), zero_point.to_i64().unwrap_or(0));
            }
        });
    }

    fn quant_scale(&mut self, scale: f64, zero_point: i64) {
        FloatKind::F64.put(scale.to_bits().into(), self.out);
        if zero_point != 0 {
            self.put(":");
            self.out.put_int(zero_point);
        }
    }
}
