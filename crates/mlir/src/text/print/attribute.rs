//! Attributes and locations.

use super::{AttrPrinter, put_hex_bytes, put_string, put_word_or_string};
use crate::model::{
    Attr, AttrKind, DYNAMIC, DialectText, FileRange, FloatKind, Location, Node, Number, Opaque, Scalar, Signedness,
    Str, TextPiece, Type,
};
use crate::text::OPAQUE_NAME;
use irloom_base::Emit;

impl AttrPrinter<'_> {
    pub(super) fn attribute(&mut self, node: Node, kind: &AttrKind) {
        match *kind {
            AttrKind::Unit => self.put("unit"),
            AttrKind::Integer { ty, .. } | AttrKind::Float { ty, .. } => {
                self.typed_number(Attr::from_u32(node.0), ty, false)
            }
            AttrKind::String(ref bytes) => put_string(self.out, bytes),
            AttrKind::TypedString(string, ty) => {
                self.string(string);
                self.type_suffix(ty);
            }
            AttrKind::Type(ty) => self.node(ty),
            AttrKind::Array(ref items) => {
                self.list("[", items, "]", |printer, &item| printer.without_default_type(item))
            }
            AttrKind::Dictionary(ref entries) => self.list("{", entries, "}", |printer, &(name, value)| {
                printer.word_or_string(name);
                if value != Attr::UNIT {
                    printer.put(" = ");
                    printer.node(value);
                }
            }),
            AttrKind::SymbolRef { root, ref nested } => {
                self.put("@");
                self.word_or_string(root);
                for &name in nested {
                    self.put("::");
                    self.node(name);
                }
            }
            AttrKind::DenseArray { element, .. } => self.dense_array(Attr::from_u32(node.0), element),
            AttrKind::Dense { ty, .. } | AttrKind::DenseStrings { ty, .. } => {
                self.put("dense<");
                self.elements(kind, true);
                self.put(">");
                self.type_suffix(ty);
            }
            AttrKind::DenseResource { ty, key } => {
                self.put("dense_resource<");
                self.word_or_string(key);
                self.put(">");
                self.type_suffix(ty);
            }
            AttrKind::Sparse { ty, indices, values } => {
                self.put("sparse<");
                if self.context.elements(indices).is_none_or(|indices| indices.count > 0) {
                    self.elements(self.context.attr(indices), false);
                    self.put(", ");
                    self.elements(self.context.attr(values), true);
                }
                self.put(">");
                self.type_suffix(ty);
            }
            AttrKind::AffineMap(ref map) => self.affine_map(map),
            AttrKind::IntegerSet(ref set) => self.integer_set(set),
            AttrKind::Strided { offset, ref strides } => {
                self.list("strided<[", strides, "]", |printer, &stride| printer.dynamic_integer(stride));
                if offset != 0 {
                    self.put(", offset: ");
                    self.dynamic_integer(offset);
                }
                self.put(">");
            }
            AttrKind::Distinct { id, referenced } => {
                self.put("distinct[");
                self.out.put_int(self.distinct_ids.get(&node).copied().unwrap_or(id));
                self.list("]<", (referenced != Attr::UNIT).then_some(referenced), ">", Self::node);
            }
            AttrKind::Location(ref location) => {
                self.put("loc(");
                self.location(location);
                self.put(")");
            }
            AttrKind::Encoded(ref encoded) => self.encoded(encoded),
            AttrKind::Text(ref text) => self.dialect_text(text),
            AttrKind::Opaque(ref opaque) => self.opaque("#", opaque),
        }
    }

    pub(super) fn string(&mut self, string: Str) {
        put_string(self.out, self.context.bytes(string));
    }

    fn word_or_string(&mut self, string: Str) {
        put_word_or_string(self.out, self.context.bytes(string));
    }

    pub(super) fn type_suffix(&mut self, ty: Type) {
        self.put(" : ");
        self.node(ty);
    }

    pub(super) fn dynamic_integer(&mut self, value: i64) {
        if value == DYNAMIC { self.put("?") } else { self.out.put_int(value) }
    }

    /// Prints a number, and says whether a reader would take it for what it is: an integer or a float.
    pub(super) fn number(&mut self, number: &Number) -> bool {
        match *number {
            Number::Integer(ref value) => {
                value.put_decimal(self.out);
                true
            }
            Number::Float(kind, bits) => kind.put(bits, self.out),
        }
    }

    fn typed_number(&mut self, attr: Attr, ty: Type, omit_default_type: bool) {
        const DEFAULTS: [Scalar; 2] =
            [Scalar::Integer { width: 64, signedness: Signedness::Signless }, Scalar::Float(FloatKind::F64)];
        match self.context.number(attr) {
            Some((Scalar::BOOL, value)) => self.boolean(&value),
            Some((scalar, value)) if self.number(&value) && omit_default_type && DEFAULTS.contains(&scalar) => {}
            _ => self.type_suffix(ty),
        }
    }

    pub(super) fn boolean(&mut self, value: &Number) {
        self.put(if *value == Number::Integer(0.into()) { "false" } else { "true" });
    }

    /// Prints an attribute where `i64` and `f64` go without saying.
    pub(super) fn without_default_type(&mut self, attr: Attr) {
        match *self.context.attr(attr) {
            AttrKind::Integer { ty, .. } | AttrKind::Float { ty, .. } => self.typed_number(attr, ty, true),
            _ => self.node(attr),
        }
    }

    /// Prints a location within `loc(...)`.
    pub(super) fn inner_location(&mut self, attr: Attr) {
        match self.context.attr(attr) {
            AttrKind::Location(_) if self.alias(attr.into()) => {}
            AttrKind::Location(location) => self.nested(|printer| printer.location(location)),
            _ => self.node(attr),
        }
    }

    pub(super) fn location(&mut self, location: &Location) {
        match *location {
            Location::Unknown => self.put("unknown"),
            Location::File(range) => self.file_range(range),
            Location::Name { name, child } => {
                self.string(name);
                if child != Attr::UNKNOWN_LOCATION {
                    self.list("(", [child], ")", Self::inner_location);
                }
            }
            Location::CallSite { callee, caller } => {
                self.list("callsite(", [callee], " at ", Self::inner_location);
                self.list("", [caller], ")", Self::inner_location);
            }
            Location::Fused { metadata, ref parts } => {
                self.put("fused");
                if metadata.is_some() {
                    self.list("<", metadata, ">", Self::node);
                }
                self.list("[", parts.iter().copied(), "]", Self::inner_location);
            }
        }
    }

    fn file_range(&mut self, FileRange { file, start, end }: FileRange) {
        self.string(file);
        for number in [start.0, start.1] {
            self.put(":");
            self.out.put_int(number);
        }
        if end != start {
            self.put(" to ");
            if end.0 != start.0 {
                self.out.put_int(end.0);
            }
            self.put(":");
            self.out.put_int(end.1);
        }
    }

    pub(super) fn dialect_text(&mut self, text: &DialectText) {
        let aliases = self.aliases;
        self.aliases = aliases.filter(|_| text.takes_aliases);
        for &piece in &text.pieces {
            match piece {
                TextPiece::Raw(raw) => self.out.extend_from_slice(self.context.bytes(raw)),
                inner => self.node(inner.node()),
            }
        }
        self.aliases = aliases;
    }

    pub(super) fn opaque(&mut self, sigil: &str, opaque: &Opaque) {
        self.put(sigil);
        self.put(OPAQUE_NAME);
        self.list("<", [opaque.dialect], ", ", Self::string);
        self.hex_string(&opaque.data);
        self.put(">");
    }

    pub(super) fn hex_string(&mut self, bytes: &[u8]) {
        self.put("\"0x");
        if !self.long_blobs.is_some_and(|blobs| blobs.put_mark(bytes, self.out)) {
            put_hex_bytes(self.out, bytes);
        }
        self.put("\"");
    }
}
