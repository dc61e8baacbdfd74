//! Where an operation's properties go, and how they are encoded.

use super::census::Shape;
use super::output::Put;
use super::{Writer, Written, unwritable};
use crate::bytecode::version;
use crate::dialect::{Native, OpLayout, Segments, split_op_name};
use crate::model::{Attr, AttrKind, Context, Node, OpName, Scalar, Str};
use crate::text::lexer::quoted;
use smallvec::SmallVec;
use std::sync::Arc;

/// How all the operations of one name store their properties.
#[derive(Clone)]
pub(super) enum Form {
    Layout(Arc<OpLayout>),
    /// As one attribute, which only a reader that does not know the operation understands.
    Unregistered,
    /// Among the plain attributes.
    Plain,
}

/// An entry of the properties section.
pub(super) enum Stored {
    /// The value of each stored attribute, then of each other property, and then of the segment sizes.
    Layout(Arc<OpLayout>, Vec<Option<Attr>>),
    Attribute(Attr),
    Opaque(Attr),
}

pub(super) struct Placement {
    pub attributes: Option<Node>,
    pub properties: Option<Stored>,
}

/// The sizes in `value`, if it is an array of as many `i32` as there are segments.
fn segment_sizes(context: &Context, segments: Segments, value: Attr) -> Option<&[[u8; 4]]> {
    let elements = context.elements(value).filter(|_| matches!(context.attr(value), AttrKind::DenseArray { .. }))?;
    let fits =
        matches!(elements.layout.scalar, Scalar::Integer { width: 32, .. }) && elements.count == segments.count.into();
    fits.then_some(elements.data.as_chunks().0)
}

fn small_integer(context: &Context, value: Attr) -> Option<i64> {
    if let AttrKind::Integer { value, .. } = context.attr(value) { value.to_i64() } else { None }
}

fn native_fits(context: &Context, kind: &Native, value: Attr) -> bool {
    let scalar = context.number(value).map(|(scalar, _)| scalar);
    match (kind, context.attr(value)) {
        (Native::Unit, AttrKind::Unit) | (Native::String, AttrKind::String(_)) => true,
        (Native::Unit | Native::Bool, _) => scalar == Some(Scalar::BOOL),
        (Native::Integer(width), _) => {
            small_integer(context, value).is_some_and(|value| matches!(value >> (width - 1), -1..=1))
        }
        (Native::Optional(_), AttrKind::Array(items)) if items.len() > 1 => false,
        (Native::Optional(inner) | Native::Array(inner), AttrKind::Array(items)) => {
            items.iter().all(|&item| native_fits(context, inner, item))
        }
        _ => false,
    }
}

/// Whether a property that is not an attribute has the value that it gets when it is left out.
fn is_zero(context: &Context, value: Attr) -> bool {
    small_integer(context, value) == Some(0)
        || matches!(context.attr(value), AttrKind::Array(items) if items.is_empty())
}

impl Writer<'_> {
    /// The form that `name` has in the release that is written for, if that is certain.
    fn known_form(&mut self, name: OpName) -> Option<Form> {
        let data = &self.context.op_names[name];
        if self.same_producer && self.module.bytecode_version().is_some_and(|read| read >= version::PROPERTIES) {
            return if data.unregistered { Some(Form::Unregistered) } else { data.layout.clone().map(Form::Layout) };
        }
        let (dialect, name) = split_op_name(self.context.op_name(name));
        let dialect = self.release.dialect(dialect).filter(|dialect| !dialect.unversioned)?;
        if dialect.unregistered {
            Some(Form::Unregistered)
        } else {
            dialect.ops.get(name)?.first().cloned().map(Form::Layout)
        }
    }

    /// Chooses the form for `name`, given the shapes that have it.
    pub(super) fn form(&mut self, name: OpName, shapes: &[Shape]) -> Form {
        let context = self.context;
        let cannot_be_plain = |shape: &Shape| match shape.properties.map(|properties| context.attr(properties)) {
            None | Some(AttrKind::Opaque(_)) => false,
            Some(AttrKind::Dictionary(entries)) => {
                entries.is_empty()
                    || entries.iter().any(|entry| context.lookup(shape.attributes, context.bytes(entry.0)).is_some())
            }
            Some(_) => true,
        };
        match self.known_form(name) {
            Some(Form::Layout(layout)) if layout.custom => Form::Plain,
            Some(form) => form,
            None if shapes.iter().any(cannot_be_plain) => Form::Unregistered,
            None => Form::Plain,
        }
    }

    pub(super) fn place(&mut self, shape: Shape, form: &Form) -> Written<Placement> {
        let (context, attributes) =
            (self.context, (shape.attributes != Attr::EMPTY_DICTIONARY).then_some(shape.attributes.into()));
        let Some(properties) = shape.properties else { return Ok(Placement { attributes, properties: None }) };
        let has_section = self.version >= version::PROPERTIES;
        let refuse = |fault: String| unwritable(format!("{} {fault}", quoted(context.op_name(shape.name))));
        let layout = match (context.attr(properties), form) {
            (_, Form::Unregistered) if has_section => {
                return Ok(Placement { attributes, properties: Some(Stored::Attribute(properties)) });
            }
            (AttrKind::Opaque(_), _) if self.module.bytecode_version() == Some(self.version) => {
                return Ok(Placement { attributes, properties: Some(Stored::Opaque(properties)) });
            }
            (AttrKind::Opaque(_), _) => {
                return Err(refuse(
                    "has opaque properties, which can be written only in the version that they came in".into(),
                ));
            }
            (AttrKind::Dictionary(_), Form::Layout(layout)) => Some(layout),
            (AttrKind::Dictionary(_), _) => None,
            _ => {
                return Err(refuse(
                    "has properties that are no dictionary, and no place for them in this version".into(),
                ));
            }
        };
        let (mut values, mut plain) = (Vec::new(), Vec::new());
        let entries = context
            .dictionary(properties)
            .iter()
            .map(|&(key, value)| (key, value, layout.and_then(|layout| self.slot(shape.name, layout, key))));
        let entries: SmallVec<[_; 16]> = entries.collect();
        if let Some(layout) = layout.filter(|_| has_section) {
            values = vec![
                None;
                layout.stored_attrs(self.version).len()
                    + layout.natives.len()
                    + layout.stored_segments(self.version).len()
            ];
            entries
                .iter()
                .filter_map(|&(_, value, slot)| Some((slot?, value)))
                .for_each(|(slot, value)| values[slot] = Some(value));
        }
        let complete = layout.filter(|layout| !values.is_empty() && self.has_required(layout, properties, &values));
        for (key, value, slot) in entries {
            let name = context.bytes(key);
            let native = layout.zip(slot).and_then(|(layout, slot)| {
                layout.natives.get(slot.checked_sub(layout.stored_attrs(self.version).len())?)
            });
            match native {
                Some((_, kind)) if !native_fits(context, kind, value) => {
                    return Err(refuse(format!("has a value of the wrong kind for {}", quoted(name))));
                }
                Some(_) if complete.is_some() || is_zero(context, value) => {}
                Some(_) if has_section => {
                    return Err(refuse(format!(
                        "lacks a property that it needs, so {} cannot be stored",
                        quoted(name)
                    )));
                }
                Some(_) => {
                    return Err(refuse(format!(
                        "has the property {}, which needs bytecode version {}",
                        quoted(name),
                        version::PROPERTIES
                    )));
                }
                None if complete.is_some() && slot.is_some() => {}
                None if context.lookup(shape.attributes, name).is_some() => {
                    return Err(refuse(format!("has both a property and an attribute called {}", quoted(name))));
                }
                None => plain.push((key, Node::from(value))),
            }
        }
        let properties = complete.map(|layout| Stored::Layout(layout.clone(), values));
        if plain.is_empty() {
            return Ok(Placement { attributes, properties });
        }
        let unexplained = plain
            .iter()
            .map(|entry| context.bytes(entry.0))
            .filter(|name| !layout.is_some_and(|layout| layout.has_inherent(name)));
        self.property_notes.extend(unexplained.map(|name| (context.op_name(shape.name), name)));
        plain.extend(context.dictionary(shape.attributes).iter().map(|&(key, value)| (key, value.into())));
        plain.sort_by_key(|entry| context.bytes(entry.0));
        Ok(Placement { attributes: Some(self.entries.add_dictionary(plain)), properties })
    }

    /// The position of the property `key` among the values of a [`Stored::Layout`].
    fn slot(&mut self, name: OpName, layout: &OpLayout, key: Str) -> Option<usize> {
        *self.property_slots.entry((name, key)).or_insert_with(|| {
            let attrs = layout.stored_attrs(self.version).iter().map(|slot| &*slot.name);
            let segments = layout.stored_segments(self.version).iter().map(|segments| segments.name);
            let mut names = attrs.chain(layout.natives.iter().map(|native| &*native.0)).chain(segments);
            names.position(|known| known.as_bytes() == self.context.bytes(key))
        })
    }

    fn has_required(&self, layout: &OpLayout, properties: Attr, values: &[Option<Attr>]) -> bool {
        let has_sizes = |&segments: &Segments| {
            self.context
                .lookup(properties, segments.name)
                .is_some_and(|sizes| segment_sizes(self.context, segments, sizes).is_some())
        };
        let mut attrs = layout.stored_attrs(self.version).iter().zip(values);
        attrs.all(|(slot, value)| slot.optional || value.is_some()) && layout.segments.iter().all(has_sizes)
    }

    pub(super) fn stored_properties(&mut self, stored: &Stored) -> Written<()> {
        let (layout, mut values) = match *stored {
            Stored::Attribute(attr) => {
                self.refer(attr);
                return Ok(());
            }
            Stored::Opaque(attr) => return self.entry(attr.into()).map(drop),
            Stored::Layout(ref layout, ref values) => (layout, values.iter().copied()),
        };
        for (slot, value) in layout.stored_attrs(self.version).iter().zip(&mut values) {
            match value {
                Some(value) if !slot.optional => self.refer(value),
                value => self.refer_if_present(value),
            }
        }
        layout.natives.iter().zip(&mut values).for_each(|((_, kind), value)| self.native(kind, value));
        for (&segments, sizes) in layout.stored_segments(self.version).iter().zip(values) {
            let sizes = sizes.and_then(|sizes| segment_sizes(self.context, segments, sizes)).unwrap_or_default();
            self.out.tail.flagged(sizes.len(), false);
            sizes.iter().for_each(|&size| self.out.tail.varint(u32::from_le_bytes(size).into()));
        }
        Ok(())
    }

    fn native(&mut self, kind: &Native, value: Option<Attr>) {
        let context = self.context;
        let items =
            if let Some(AttrKind::Array(items)) = value.map(|value| context.attr(value)) { &**items } else { &[] };
        match kind {
            Native::Integer(_) => {
                self.out.tail.varint(value.and_then(|value| small_integer(context, value)).unwrap_or(0) as u64)
            }
            Native::Bool | Native::Unit => {
                self.out.tail.push(value.is_some_and(|value| !is_zero(context, value)).into())
            }
            Native::String => self
                .string(value.and_then(|value| context.as_string(value)).map_or(&[], |string| context.bytes(string))),
            Native::Optional(_) => self.out.tail.push(items.len() as u8),
            Native::Array(_) => self.out.tail.count(items.len()),
        }
        if let Native::Optional(inner) | Native::Array(inner) = kind {
            items.iter().for_each(|&item| self.native(inner, Some(item)));
        }
    }
}
