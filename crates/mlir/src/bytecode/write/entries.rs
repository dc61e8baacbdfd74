//! Attributes and types.
//!
//! Each is encoded twice by the same code: once to find what it refers to, and once all of that has its index.

use super::output::Put;
use super::{Writer, Written, unwritable};
use crate::bytecode::{FLOATS, attr_code, counts_scalable_dimensions, type_code};
use crate::dialect::Wire;
use crate::model::{Attr, AttrKind, Encoded, Entry, Field, FileRange, Location, Node, Str, TypeKind};
use crate::text::print::AttrPrinter;
use std::sync::Arc;

impl<'m> Writer<'m> {
    pub(super) fn refer(&mut self, node: impl Into<Node>) {
        if self.entries.is_assigned() {
            self.out.tail.count(self.entries.index(node))
        } else {
            self.entries.count(node, 1)
        }
    }

    pub(super) fn refer_if_present(&mut self, attr: Option<Attr>) {
        match attr {
            Some(attr) if self.entries.is_assigned() => self.out.tail.flagged(self.entries.index(attr), true),
            Some(attr) => self.entries.count(attr, 1),
            None => self.out.tail.flagged(0, false),
        }
    }

    fn refer_all<T: Into<Node> + Copy>(&mut self, nodes: &[T]) {
        self.out.tail.count(nodes.len());
        nodes.iter().for_each(|&node| self.refer(node));
    }

    pub(super) fn string(&mut self, bytes: &'m [u8]) {
        if self.entries.is_assigned() {
            self.out.tail.count(self.strings.index(bytes));
        }
    }

    /// Starts an entry with its code and the first things that it refers to.
    fn begin<const N: usize>(&mut self, code: u64, nodes: [Node; N]) {
        self.out.tail.varint(code);
        nodes.into_iter().for_each(|node| self.refer(node));
    }

    /// Encodes an entry, and says whether that is in binary and not as text.
    pub(super) fn entry(&mut self, node: Node) -> Written<bool> {
        let context = self.context;
        let is_binary = match context.entries().get(node.index()) {
            Some(Entry::Attr(AttrKind::Encoded(encoded)) | Entry::Type(TypeKind::Encoded(encoded))) => {
                self.encoded(encoded)?
            }
            Some(Entry::Attr(AttrKind::Opaque(opaque)) | Entry::Type(TypeKind::Opaque(opaque))) => {
                self.out.share(opaque.data.0.clone());
                true
            }
            Some(Entry::Attr(kind)) => self.builtin_attr(Attr::from_u32(node.0), kind)?,
            Some(Entry::Type(kind)) => self.builtin_type(kind),
            None => {
                let entries = self.entries.own_dictionaries[node.index() - context.entries().len()].clone();
                self.dictionary(&entries);
                true
            }
        };
        if !is_binary {
            self.text(node)?;
        }
        Ok(is_binary)
    }

    fn text(&mut self, node: Node) -> Written<()> {
        let context = self.context;
        if self.entries.is_assigned() {
            AttrPrinter::new(context, &self.distinct_ids, &mut self.out.tail).node(node);
            self.out.tail.push(0);
            return Ok(());
        }
        let mut has_opaque = false;
        self.extents.measure(context, node, |inner| {
            has_opaque |= context.entry(inner).opaque().is_some();
            // The text names each `distinct` attribute within it by the index of an entry.
            if context.is_distinct(inner) {
                self.entries.count(inner, 1);
                self.distinct_ids.insert(inner, 0);
            }
        })?;
        if has_opaque {
            Err(unwritable("an opaque value lies within an attribute or type that is stored as text"))
        } else {
            Ok(())
        }
    }

    fn dictionary<T: Into<Node> + Copy>(&mut self, entries: &[(Str, T)]) {
        self.begin(attr_code::DICTIONARY, []);
        self.out.tail.count(entries.len());
        for &(name, value) in entries {
            self.refer(name);
            self.refer(value);
        }
    }

    fn builtin_attr(&mut self, attr: Attr, kind: &'m AttrKind) -> Written<bool> {
        use attr_code::*;
        let context = self.context;
        match *kind {
            AttrKind::Unit => self.begin(UNIT, []),
            AttrKind::Type(ty) => self.begin(TYPE, [ty.into()]),
            AttrKind::Distinct { referenced, .. } => self.begin(DISTINCT, [referenced.into()]),
            AttrKind::Sparse { ty, indices, values } => self.begin(SPARSE, [ty.into(), indices.into(), values.into()]),
            AttrKind::Dictionary(ref entries) => self.dictionary(entries),
            AttrKind::Location(ref location) => self.location(location),
            AttrKind::SymbolRef { root, ref nested } if nested.is_empty() => self.begin(FLAT_SYMBOL_REF, [root.into()]),
            AttrKind::SymbolRef { root, ref nested } => {
                self.begin(SYMBOL_REF, [root.into()]);
                self.refer_all(nested);
            }
            AttrKind::Array(ref items) => {
                self.begin(ARRAY, []);
                self.refer_all(items);
            }
            AttrKind::String(ref bytes) => {
                self.begin(STRING, []);
                self.string(bytes);
            }
            AttrKind::TypedString(string, ty) => {
                self.begin(TYPED_STRING, []);
                self.string(context.bytes(string));
                self.refer(ty);
            }
            AttrKind::Integer { ty, .. } | AttrKind::Float { ty, .. } => {
                self.begin(if matches!(kind, AttrKind::Float { .. }) { FLOAT } else { INTEGER }, [ty.into()]);
                self.number(attr)?;
            }
            AttrKind::DenseArray { element, ref data } => {
                self.begin(DENSE_ARRAY, [element.into()]);
                self.out.tail.varint(context.elements(attr).map_or(0, |elements| elements.count));
                self.out.blob(data);
            }
            AttrKind::Dense { ty, ref data } => {
                self.begin(DENSE, [ty.into()]);
                self.out.blob(data);
            }
            AttrKind::DenseStrings { ty, ref strings } => {
                self.begin(DENSE_STRINGS, [ty.into()]);
                self.out.tail.varint((strings.len() == 1).into());
                strings.iter().for_each(|&string| self.string(context.bytes(string)));
            }
            AttrKind::DenseResource { ty, key } => {
                self.begin(DENSE_RESOURCE, [ty.into()]);
                self.out.tail.count(self.resource_handles.index((b"builtin", key)));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn number(&mut self, attr: Attr) -> Written<()> {
        let (scalar, number) =
            self.context.number(attr).ok_or_else(|| unwritable("a number has no integer, index or float type"))?;
        let (bytes, out) = (&mut self.number_bytes, &mut self.out.tail);
        bytes.clear();
        number.put_bits(scalar, bytes);
        bytes.resize(bytes.len().max(1).next_multiple_of(8), 0);
        let words = bytes.as_chunks().0;
        let words = &words[..words.iter().rposition(|word| *word != [0; 8]).unwrap_or(0) + 1];
        match scalar.width() {
            ..=8 => out.push(bytes[0]),
            9..=64 => out.signed(i64::from_le_bytes(words[0])),
            _ => {
                out.count(words.len());
                words.iter().for_each(|&word| out.signed(i64::from_le_bytes(word)));
            }
        }
        Ok(())
    }

    fn location(&mut self, location: &Location) {
        use attr_code::*;
        match *location {
            Location::Unknown => self.begin(UNKNOWN_LOCATION, []),
            Location::Name { name, child } => self.begin(NAME, [name.into(), child.into()]),
            Location::CallSite { callee, caller } => self.begin(CALL_SITE, [callee.into(), caller.into()]),
            Location::Fused { metadata, ref parts } => {
                self.begin(if metadata.is_some() { FUSED_WITH_METADATA } else { FUSED }, []);
                self.refer_all(parts);
                metadata.into_iter().for_each(|metadata| self.refer(metadata));
            }
            Location::File(FileRange { file, start, end }) => {
                self.begin(if start == end { FILE_POINT } else { FILE_RANGE }, [file.into()]);
                // A range starts with the count of its numbers.
                let numbers: &[u32] = match (start == end, start.0 == end.0) {
                    (true, _) => &[start.0, start.1],
                    (false, true) => &[3, start.0, start.1, end.1],
                    (false, false) => &[4, start.0, start.1, end.0, end.1],
                };
                numbers.iter().for_each(|&number| self.out.tail.varint(number.into()));
            }
        }
    }

    /// Starts a type whose code says whether an attribute comes first.
    fn begin_with_optional(&mut self, attr: Option<Attr>, without: u64, with: u64) {
        match attr {
            Some(attr) => self.begin(with, [attr.into()]),
            None => self.begin(without, []),
        }
    }

    fn builtin_type(&mut self, kind: &TypeKind) -> bool {
        use type_code::*;
        match *kind {
            TypeKind::None => self.begin(NONE, []),
            TypeKind::Index => self.begin(INDEX, []),
            TypeKind::Complex(half) => self.begin(COMPLEX, [half.into()]),
            TypeKind::UnrankedTensor(element) => self.begin(UNRANKED_TENSOR, [element.into()]),
            TypeKind::Float(kind) if FLOATS.0.contains(&kind) => self.begin(FIRST_FLOAT + kind as u64, []),
            TypeKind::Tensor { encoding, .. } => self.begin_with_optional(encoding, TENSOR, TENSOR_WITH_ENCODING),
            TypeKind::MemRef { space, .. } => self.begin_with_optional(space, MEMREF, MEMREF_WITH_SPACE),
            TypeKind::UnrankedMemRef { element, space } => {
                self.begin_with_optional(space, UNRANKED_MEMREF, UNRANKED_MEMREF_WITH_SPACE);
                self.refer(element);
            }
            TypeKind::Integer { width, signedness } => {
                self.begin(INTEGER, []);
                self.out.tail.varint(u64::from(width) << 2 | signedness as u64);
            }
            TypeKind::Tuple(ref types) => {
                self.begin(TUPLE, []);
                self.refer_all(types);
            }
            TypeKind::Function { ref inputs, ref results } => {
                self.begin(FUNCTION, []);
                self.refer_all(inputs);
                self.refer_all(results);
            }
            TypeKind::Vector { ref scalable, .. } if scalable.is_empty() => self.begin(VECTOR, []),
            TypeKind::Vector { ref scalable, .. } if !counts_scalable_dimensions(self.release.producer()) => {
                self.begin(SCALABLE_VECTOR, []);
                self.out.tail.count(scalable.len());
                self.out.tail.extend(scalable.iter().map(|&flag| u8::from(flag)));
            }
            _ => return false,
        }
        if let Some((shape, element)) = kind.shaped() {
            self.out.tail.count(shape.len());
            shape.iter().for_each(|&size| self.out.tail.signed(size));
            self.refer(element);
        }
        if let TypeKind::MemRef { layout, .. } = *kind {
            self.refer(layout);
        }
        true
    }

    /// Encodes by a table's row, unless the release that is written for has no such row.
    fn encoded(&mut self, encoded: &'m Encoded) -> Written<bool> {
        let encoding = &encoded.encoding;
        let has_row = || {
            let dialect = self.release.dialect(encoding.dialect.as_bytes());
            dialect.and_then(|dialect| dialect.by_code(encoding.class, encoding.code)) == Some(encoding)
        };
        if !*self.rows_in_target.entry(Arc::as_ptr(encoding).addr()).or_insert_with(has_row) {
            return Ok(false);
        }
        self.begin(encoding.code, []);
        let fields = encoded.fields.iter().chain(std::iter::repeat(&Field::Absent));
        encoding.fields.iter().zip(fields).try_for_each(|(spec, field)| self.field(&spec.wire, field)).map(|()| true)
    }

    fn field(&mut self, wire: &Wire, field: &'m Field) -> Written<()> {
        let (context, out) = (self.context, &mut self.out.tail);
        match (wire, field) {
            (Wire::Unsigned, &Field::Integer(value)) => out.varint(value as u64),
            (Wire::Signed, &Field::Integer(value)) => out.signed(value),
            (Wire::Bool, &Field::Integer(value)) => out.push((value != 0).into()),
            (Wire::Double, &Field::Float(bits)) => out.signed(bits as i64),
            (Wire::String, &Field::String(string)) => self.string(context.bytes(string)),
            (Wire::Blob, Field::Blob(data)) => self.out.blob(data),
            (Wire::Attr, &Field::Attr(attr)) => self.refer(attr),
            (Wire::Type, &Field::Type(ty)) => self.refer(ty),
            (Wire::Pair, Field::List(pair)) if pair.len() == 2 => {
                pair.iter().try_for_each(|half| self.field(&Wire::Attr, half))?
            }
            (Wire::TypedInteger | Wire::TypedFloat | Wire::TypedDense, &Field::Typed(value, ty)) => {
                self.refer(ty);
                match context.attr(value) {
                    AttrKind::Dense { data, .. } => self.out.blob(data),
                    _ => self.number(value)?,
                }
            }
            (Wire::List(inner), Field::List(items)) => {
                out.count(items.len());
                items.iter().try_for_each(|item| self.field(inner, item))?;
            }
            (Wire::Flagged(_) | Wire::AfterVarint(_), Field::Absent) => out.varint(0),
            (Wire::Flagged(_), &Field::Attr(attr)) => self.refer_if_present(Some(attr)),
            (Wire::Flagged(_), &Field::Integer(value)) => out.varint((value as u64) << 1 | 1),
            (Wire::AfterBool(_), Field::Absent) => out.push(0),
            (Wire::AfterBool(inner) | Wire::AfterVarint(inner), _) => {
                if matches!(wire, Wire::AfterBool(_)) {
                    out.push(1)
                } else {
                    out.varint(1)
                }
                self.field(inner, field)?;
            }
            _ => {
                return Err(unwritable(
                    "a field of a dialect's attribute or type is not of the kind that its table gives",
                ));
            }
        }
        Ok(())
    }
}
