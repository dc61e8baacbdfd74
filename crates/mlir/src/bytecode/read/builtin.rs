//! Builtin attributes and types. `None` is for a code, or a type of number, that a later release has added.

use super::cursor::Decoded;
use super::entries::{EntryReader, Kind};
use crate::bytecode::{FLOATS, attr_code, counts_scalable_dimensions, type_code};
use crate::model::{
    Attr, AttrKind, DYNAMIC, Elements, FileRange, FloatKind, Location, Scalar, Signedness, Str, Type, TypeKind,
    pack_bits,
};

impl EntryReader<'_> {
    pub(super) fn builtin_attr(&mut self) -> Decoded<Option<AttrKind>> {
        use attr_code::*;
        Ok(Some(match self.cursor.varint()? {
            ARRAY => AttrKind::Array(self.list(Self::attr)?),
            DICTIONARY => self.dictionary()?,
            TYPED_STRING => AttrKind::TypedString(self.string()?, self.ty()?),
            FLAT_SYMBOL_REF => AttrKind::SymbolRef { root: self.string_attr()?, nested: Box::default() },
            SYMBOL_REF => {
                let nested = |reader: &mut Self| reader.attr_of(Kind::FlatSymbol, "the name of a symbol");
                AttrKind::SymbolRef { root: self.string_attr()?, nested: self.list(nested)? }
            }
            TYPE => AttrKind::Type(self.ty()?),
            UNIT => AttrKind::Unit,
            code @ (INTEGER | FLOAT) => {
                let ty = self.ty()?;
                return self.number(ty, code == FLOAT);
            }
            DENSE_RESOURCE => AttrKind::DenseResource {
                ty: self.ty()?,
                key: self.cursor.pick(self.known.resource_handles, "resource")?.1,
            },
            DENSE_ARRAY => {
                let (element, count, data) = (self.ty()?, self.cursor.varint()?, self.cursor.blob()?);
                let Some(scalar) = self.context.scalar(element) else { return Ok(None) };
                if count.checked_mul(scalar.bytes() as u64) != Some(data.len() as u64) {
                    return Err(self
                        .cursor
                        .damage(format!("{} bytes are not {count} elements of this array", data.len())));
                }
                AttrKind::DenseArray { element, data: self.known.file.blob(data) }
            }
            DENSE => {
                let ty = self.ty()?;
                return self.dense(ty);
            }
            DENSE_STRINGS => {
                let (ty, splat) = (self.ty()?, self.cursor.varint()? != 0);
                let Some(count) = self.context.ty(ty).element_count() else { return Ok(None) };
                let count = self.cursor.bounded(if splat { 1 } else { count })?;
                AttrKind::DenseStrings { ty, strings: (0..count).map(|_| self.string()).collect::<Decoded<_>>()? }
            }
            SPARSE => {
                let (ty, indices, values) = (self.ty()?, self.attr()?, self.attr()?);
                let is_dense =
                    |attr| matches!(self.context.attr(attr), AttrKind::Dense { .. } | AttrKind::DenseStrings { .. });
                return Ok((is_dense(indices) && is_dense(values)).then_some(AttrKind::Sparse { ty, indices, values }));
            }
            DISTINCT => AttrKind::Distinct { id: self.index as u64, referenced: self.attr()? },
            code => return Ok(self.location(code)?.map(AttrKind::Location)),
        }))
    }

    fn string_attr(&mut self) -> Decoded<Str> {
        self.attr_of(Kind::String, "a string").map(|attr| Str::from_u32(attr.as_u32()))
    }

    fn dictionary(&mut self) -> Decoded<AttrKind> {
        let mut entries = self.list(|reader| Ok((reader.string_attr()?, reader.attr()?)))?;
        if !self.is_incomplete() {
            entries.sort_by_key(|entry| self.context.bytes(entry.0));
            if entries.array_windows().any(|[first, second]| first.0 == second.0) {
                return Err(self.cursor.damage("a dictionary has one name twice"));
            }
        }
        Ok(AttrKind::Dictionary(entries))
    }

    fn location_attr(&mut self) -> Decoded<Attr> {
        self.attr_of(Kind::Location, "a location")
    }

    fn location(&mut self, code: u64) -> Decoded<Option<Location>> {
        use attr_code::*;
        Ok(Some(match code {
            UNKNOWN_LOCATION => Location::Unknown,
            CALL_SITE => Location::CallSite { callee: self.location_attr()?, caller: self.location_attr()? },
            NAME => Location::Name { name: self.string_attr()?, child: self.location_attr()? },
            FUSED => Location::Fused { parts: self.list(Self::location_attr)?, metadata: None },
            FUSED_WITH_METADATA => {
                Location::Fused { parts: self.list(Self::location_attr)?, metadata: Some(self.attr()?) }
            }
            FILE_POINT => {
                let (file, start) = (self.string_attr()?, (self.cursor.u32()?, self.cursor.u32()?));
                Location::File(FileRange { file, start, end: start })
            }
            FILE_RANGE => {
                let file = self.string_attr()?;
                let (start, end) = match *self.list(|reader| reader.cursor.u32())? {
                    [] => ((0, 0), (0, 0)),
                    [line] => ((line, 0), (line, 0)),
                    [line, column] => ((line, column), (line, column)),
                    [line, column, end_column] => ((line, column), (line, end_column)),
                    [line, column, end_line, end_column] => ((line, column), (end_line, end_column)),
                    _ => return Err(self.cursor.damage("a range in a file has over four numbers")),
                };
                Location::File(FileRange { file, start, end })
            }
            _ => return Ok(None),
        }))
    }

    /// Reads a value of the integer or float type `ty`.
    pub(super) fn number(&mut self, ty: Type, is_float: bool) -> Decoded<Option<AttrKind>> {
        let Some(scalar) = self.context.scalar(ty) else { return Ok(None) };
        if matches!(scalar, Scalar::Float(_)) != is_float {
            return Err(self.cursor.damage("a number does not have its kind of type"));
        }
        let number = match scalar.width() {
            ..=8 => scalar.read(&[self.cursor.byte()?]),
            9..=64 => scalar.read(&self.cursor.signed()?.to_le_bytes()),
            _ => scalar.read(self.list(|reader| reader.cursor.signed().map(i64::to_le_bytes))?.as_flattened()),
        };
        Ok(Some(number.into_attr(ty)))
    }

    /// Reads the elements of a `ty`, without looking at them.
    pub(super) fn dense(&mut self, ty: Type) -> Decoded<Option<AttrKind>> {
        let data = self.known.file.blob(self.cursor.blob()?);
        let kind = self.context.ty(ty);
        let Some(layout) = kind.shaped().and_then(|(_, element)| self.context.element_layout(element)) else {
            return Ok(matches!(kind, TypeKind::Text(_) | TypeKind::Encoded(_) | TypeKind::Opaque(_))
                .then_some(AttrKind::Dense { ty, data }));
        };
        match Elements::of_shaped(self.context, ty, &data) {
            Some(_) => Ok(Some(AttrKind::Dense { ty, data })),
            // Some writers give each `i1` a byte.
            None if layout.packed && kind.element_count() == Some(data.len() as u64) => {
                Ok(Some(AttrKind::Dense { ty, data: pack_bits(&data).into() }))
            }
            // Older releases gave each `tf32` four bytes.
            None if layout.scalar == Scalar::Float(FloatKind::TF32) => Ok(None),
            None => Err(self.cursor.damage(format!(
                "{} bytes are not the elements of {}",
                data.len(),
                self.context.brief_type(ty)
            ))),
        }
    }

    fn shape(&mut self) -> Decoded<Box<[i64]>> {
        self.list(|reader| match reader.cursor.signed()? {
            size @ (DYNAMIC | 0..) => Ok(size),
            size => Err(reader.cursor.damage(format!("a dimension has the size {size}"))),
        })
    }

    fn attr_if(&mut self, present: bool) -> Decoded<Option<Attr>> {
        present.then(|| self.attr()).transpose()
    }

    pub(super) fn builtin_type(&mut self) -> Decoded<Option<TypeKind>> {
        use type_code::*;
        let code = self.cursor.varint()?;
        Ok(Some(match code {
            INTEGER => {
                let both = self.cursor.u32()?;
                let signedness =
                    [Signedness::Signless, Signedness::Signed, Signedness::Unsigned].get(both as usize & 3);
                match (both >> 2, signedness) {
                    (width @ ..=TypeKind::MAX_INTEGER_WIDTH, Some(&signedness)) => {
                        TypeKind::Integer { width, signedness }
                    }
                    _ => return Err(self.cursor.damage("an integer type has no valid width and signedness")),
                }
            }
            INDEX => TypeKind::Index,
            NONE => TypeKind::None,
            FUNCTION => TypeKind::Function { inputs: self.list(Self::ty)?, results: self.list(Self::ty)? },
            COMPLEX => TypeKind::Complex(self.ty()?),
            TUPLE => TypeKind::Tuple(self.list(Self::ty)?),
            MEMREF | MEMREF_WITH_SPACE => TypeKind::MemRef {
                space: self.attr_if(code == MEMREF_WITH_SPACE)?,
                shape: self.shape()?,
                element: self.ty()?,
                layout: self.attr()?,
            },
            UNRANKED_MEMREF | UNRANKED_MEMREF_WITH_SPACE => TypeKind::UnrankedMemRef {
                space: self.attr_if(code == UNRANKED_MEMREF_WITH_SPACE)?,
                element: self.ty()?,
            },
            TENSOR | TENSOR_WITH_ENCODING => TypeKind::Tensor {
                encoding: self.attr_if(code == TENSOR_WITH_ENCODING)?,
                shape: self.shape()?,
                element: self.ty()?,
            },
            UNRANKED_TENSOR => TypeKind::UnrankedTensor(self.ty()?),
            VECTOR => TypeKind::Vector { scalable: Box::default(), shape: self.shape()?, element: self.ty()? },
            SCALABLE_VECTOR => self.scalable_vector()?,
            FIRST_FLOAT..COMPLEX => TypeKind::Float(FLOATS.0[(code - FIRST_FLOAT) as usize]),
            FIRST_NEW_FLOAT.. => {
                return Ok(self
                    .cursor
                    .item(FLOATS.1, code - FIRST_NEW_FLOAT, "")
                    .ok()
                    .map(|&kind| TypeKind::Float(kind)));
            }
        }))
    }

    fn scalable_vector(&mut self) -> Decoded<TypeKind> {
        let (scalable, shape): (Box<[bool]>, _) = if counts_scalable_dimensions(self.context.release.producer()) {
            let (count, shape) = (self.cursor.count()?, self.shape()?);
            ((0..shape.len()).rev().map(|from_end| from_end < count).collect(), shape)
        } else {
            (self.list(|reader| reader.cursor.bool())?, self.shape()?)
        };
        if scalable.len() != shape.len() {
            return Err(self.cursor.damage("a vector does not say of each dimension whether it is scalable"));
        }
        Ok(TypeKind::Vector {
            scalable: if scalable.contains(&true) { scalable } else { Box::default() },
            shape,
            element: self.ty()?,
        })
    }
}
