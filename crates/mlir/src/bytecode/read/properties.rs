//! An operation's properties.

use super::Indexed;
use super::cursor::{Cursor, Decoded};
use crate::bytecode::Section;
use crate::dialect::{AttrSlot, Native, OpLayout, Segments, split_op_name};
use crate::model::{Attr, AttrKind, Context, Integer, OpName, Opaque};
use smallvec::SmallVec;
use std::ops::Range;

struct PropertyReader<'a> {
    cursor: Cursor<'a>,
    context: &'a mut Context,
    indexed: &'a Indexed,
}

/// Reads the entry at `bytes` for an operation called `name`.
pub(super) fn read(context: &mut Context, indexed: &Indexed, name: OpName, bytes: Range<usize>) -> Decoded<Attr> {
    let mut cursor = indexed.file.cursor(Section::Properties, bytes.clone());
    if context.op_names[name].unregistered {
        let attr = cursor.pick(&indexed.attrs, "attribute")?;
        return cursor.finish().map(|()| attr);
    }
    let fit =
        |context: &mut Context, layout: &OpLayout| PropertyReader { cursor, context, indexed }.by_layout(layout).ok();
    if let Some(properties) = context.op_names[name].layout.clone().and_then(|layout| fit(context, &layout)) {
        return Ok(properties);
    }
    let full_name = context.op_name(name).to_vec();
    for layout in context.release.layouts(&full_name).to_vec() {
        if let Some(properties) = fit(context, &layout) {
            context.op_names[name].layout = Some(layout);
            return Ok(properties);
        }
    }
    let opaque = Opaque { dialect: context.add_string(split_op_name(&full_name).0), data: indexed.file.blob(bytes) };
    Ok(context.add_attr(AttrKind::Opaque(opaque.into())))
}

impl PropertyReader<'_> {
    fn by_layout(&mut self, layout: &OpLayout) -> Decoded<Attr> {
        if layout.custom {
            return Err(self.cursor.damage("the operation has an encoding of its own"));
        }
        let (version, mut entries) = (self.indexed.file.version, SmallVec::<[(&str, Attr); 16]>::new());
        for AttrSlot { name, optional } in layout.stored_attrs(version) {
            match self.cursor.flagged_if(*optional, true)? {
                (index, true) => entries.push((name, *self.cursor.item(&self.indexed.attrs, index, "attribute")?)),
                (0, false) => {}
                _ => return Err(self.cursor.damage("an absent attribute has an index")),
            }
        }
        for (name, kind) in &layout.natives {
            entries.push((name, self.native(kind)?));
        }
        for &segments in layout.stored_segments(version) {
            entries.push((segments.name, self.segments(segments)?));
        }
        self.cursor.finish()?;
        entries.sort_by_key(|entry| entry.0);
        let entries = entries.iter().map(|&(name, value)| (self.context.add_string(name), value)).collect();
        Ok(self.context.add_sorted_dictionary(entries))
    }

    fn native(&mut self, kind: &Native) -> Decoded<Attr> {
        let (inner, count) = match kind {
            &Native::Integer(width) => {
                let (value, ty) = (
                    Integer::from_bits(&self.cursor.varint()?.to_le_bytes(), width, true),
                    self.context.add_integer_type(width),
                );
                return Ok(self.context.add_attr(AttrKind::Integer { ty, value }));
            }
            Native::Bool | Native::Unit => {
                let flag = self.cursor.bool()?;
                return Ok(if flag && *kind == Native::Unit {
                    Attr::UNIT
                } else {
                    self.context.add_integer(1, flag.into())
                });
            }
            Native::String => return self.cursor.pick(&self.indexed.strings, "string").map(Attr::from),
            Native::Optional(inner) => (inner, self.cursor.bool()?.into()),
            Native::Array(inner) => (inner, self.cursor.count()?),
        };
        let items = (0..count).map(|_| self.native(inner)).collect::<Decoded<_>>()?;
        Ok(self.context.add_attr(AttrKind::Array(items)))
    }

    fn segments(&mut self, segments: Segments) -> Decoded<Attr> {
        let mut sizes = vec![[0; 4]; segments.count.into()];
        let (count, sparse) = self.cursor.flagged()?;
        let index_bits = if sparse && count > 0 { self.cursor.varint()? } else { 0 };
        if index_bits > 8 || !sparse && count != segments.count.into() {
            return Err(self.cursor.damage("these are not the operation's segments"));
        }
        for position in 0..count {
            let both = self.cursor.varint()?;
            let index = if sparse { both & ((1 << index_bits) - 1) } else { position };
            let (Some(slot), Ok(size)) = (sizes.get_mut(index as usize), u32::try_from(both >> index_bits)) else {
                return Err(self.cursor.damage("there is no such segment"));
            };
            *slot = size.to_le_bytes();
        }
        let element = self.context.add_integer_type(32);
        Ok(self.context.add_attr(AttrKind::DenseArray { element, data: sizes.into_flattened().into() }))
    }
}
