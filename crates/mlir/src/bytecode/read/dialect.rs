//! Reading a dialect's attribute or type by its row in a table.

use super::cursor::Decoded;
use super::entries::EntryReader;
use crate::dialect::{Class, Dialect, Wire};
use crate::model::{AttrKind, Encoded, Entry, Field, TypeKind};

impl EntryReader<'_> {
    pub(super) fn dialect_entry(&mut self, dialect: &Dialect, class: Class) -> Decoded<Option<Entry>> {
        let Some(encoding) = dialect.by_code(class, self.cursor.varint()?).cloned() else { return Ok(None) };
        let fields = self.several(encoding.fields.len(), |reader, index| reader.field(&encoding.fields[index].wire))?;
        let encoded = Encoded { encoding, fields };
        Ok(Some(if class == Class::Attr {
            Entry::Attr(AttrKind::Encoded(encoded))
        } else {
            Entry::Type(TypeKind::Encoded(encoded))
        }))
    }

    fn field(&mut self, wire: &Wire) -> Decoded<Field> {
        Ok(match wire {
            Wire::Unsigned => Field::Integer(self.cursor.varint()? as i64),
            Wire::Signed => Field::Integer(self.cursor.signed()?),
            Wire::Bool => Field::Integer(self.cursor.bool()?.into()),
            Wire::Double => Field::Float(self.cursor.signed()? as u64),
            Wire::String => Field::String(self.string()?),
            Wire::Blob => Field::Blob(self.known.file.blob(self.cursor.blob()?).into()),
            Wire::Attr => Field::Attr(self.attr()?),
            Wire::Type => Field::Type(self.ty()?),
            Wire::Pair => Field::List([Field::Attr(self.attr()?), Field::Attr(self.attr()?)].into()),
            Wire::TypedInteger | Wire::TypedFloat | Wire::TypedDense => {
                let ty = self.ty()?;
                let value = match self.context.builtin_counterpart(ty) {
                    Some(builtin) if *wire == Wire::TypedDense => self.dense(builtin)?,
                    Some(builtin) => self.number(builtin, *wire == Wire::TypedFloat)?,
                    None => None,
                };
                Field::Typed(
                    self.context.add_attr(value.ok_or_else(|| self.cursor.damage("no builtin type is like this one"))?),
                    ty,
                )
            }
            Wire::List(inner) => Field::List(self.list(|reader| reader.field(inner))?),
            Wire::Flagged(inner) => match self.cursor.flagged()? {
                (_, false) => Field::Absent,
                (index, true) if **inner == Wire::Attr => Field::Attr(self.attr_at(index)?),
                (value, true) => Field::Integer(value as i64),
            },
            Wire::AfterBool(inner) if self.cursor.bool()? => self.field(inner)?,
            Wire::AfterVarint(inner) if self.cursor.varint()? != 0 => self.field(inner)?,
            Wire::AfterBool(_) | Wire::AfterVarint(_) => Field::Absent,
        })
    }
}
