//! Attributes and locations, and the three forms that a dialect's own attributes and types take.

use super::{AffineMap, Attr, Integer, IntegerSet, Node, Str, Type};
use crate::dialect::Encoding;
use bytes::Bytes;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

/// What an [`Attr`] is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum AttrKind {
    /// `unit`
    Unit,
    /// `7 : i32`, `true` or `false`
    Integer {
        /// An integer type or `index`.
        ty: Type,
        /// The value. A signless one counts as signed, but for `i1`, which is 0 or 1.
        value: Integer,
    },
    /// `1.5 : f32`
    Float {
        /// A float type.
        ty: Type,
        /// The value in that type's own format, low word first. See [`FloatKind`](super::FloatKind).
        bits: [u64; 2],
    },
    /// `"text"`
    String(Box<[u8]>),
    /// `"text" : !some.type`
    TypedString(Str, Type),
    /// A type used as an attribute.
    Type(Type),
    /// `[a, b]`
    Array(Box<[Attr]>),
    /// `{name = value}`
    Dictionary(Box<[(Str, Attr)]>),
    /// `@root::@nested`
    SymbolRef {
        /// The outermost name.
        root: Str,
        /// The further names, each a reference with no nested ones.
        nested: Box<[Attr]>,
    },
    /// `array<i32: 1, 2>`
    DenseArray {
        /// The type of an element.
        element: Type,
        /// The elements, little-endian, each a whole number of bytes.
        data: Blob,
    },
    /// `dense<[1, 2]> : tensor<2xi32>`. [`Module::elements`](super::Module::elements) reads it.
    Dense {
        /// A type with a static shape.
        ty: Type,
        /// The elements, little-endian, or one element that stands for all. Those of `i1` take a bit each.
        data: Blob,
    },
    /// `dense<["a", "b"]> : tensor<2x!some.string>`
    DenseStrings {
        /// A type with a static shape.
        ty: Type,
        /// The elements, or one that stands for all.
        strings: Box<[Str]>,
    },
    /// `dense_resource<key> : tensor<2xi32>`
    DenseResource {
        /// A type with a static shape.
        ty: Type,
        /// The key of a resource of the builtin dialect.
        key: Str,
    },
    /// `sparse<indices, values> : tensor<4x4xi32>`
    Sparse {
        /// A type with a static shape.
        ty: Type,
        /// A dense attribute with a row of coordinates for each value.
        indices: Attr,
        /// A dense attribute with the values.
        values: Attr,
    },
    /// `affine_map<(d0) -> (d0 + 1)>`
    AffineMap(Box<AffineMap>),
    /// `affine_set<(d0) : (d0 >= 0)>`
    IntegerSet(Box<IntegerSet>),
    /// `strided<[4, 1], offset: ?>`
    Strided {
        /// The offset, or [`DYNAMIC`](super::DYNAMIC).
        offset: i64,
        /// The strides, each of which may be dynamic.
        strides: Box<[i64]>,
    },
    /// `distinct[0]<referenced>`
    Distinct {
        /// What tells it from other attributes with the same contents. Text numbers them afresh.
        id: u64,
        /// The contents.
        referenced: Attr,
    },
    /// `loc(...)`
    Location(Location),
    /// A dialect's attribute that a table describes.
    Encoded(Encoded),
    /// A dialect's attribute that is known only by its text.
    Text(DialectText),
    /// A dialect's attribute, or an operation's properties, in an encoding that no table describes.
    Opaque(Box<Opaque>),
}

/// Where an operation came from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// `unknown`
    Unknown,
    /// `"file":1:2` or `"file":1:2 to 3:4`
    File(FileRange),
    /// `"name"(child)`
    Name {
        /// The name.
        name: Str,
        /// The location that is named.
        child: Attr,
    },
    /// `callsite(callee at caller)`
    CallSite {
        /// The place in the called function.
        callee: Attr,
        /// The place of the call.
        caller: Attr,
    },
    /// `fused<metadata>[a, b]`
    Fused {
        /// Any attribute.
        metadata: Option<Attr>,
        /// The locations.
        parts: Box<[Attr]>,
    },
}

/// A stretch of a source file. A single place ends where it starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileRange {
    /// The file's name.
    pub file: Str,
    /// The first line and column.
    pub start: (u32, u32),
    /// The last line and column.
    pub end: (u32, u32),
}

/// A dialect's attribute or type, taken apart by a table.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Encoded {
    /// The table's row: the names of the dialect, of the attribute or type, and of its fields.
    pub encoding: Arc<Encoding>,
    /// A value for each field of the row.
    pub fields: Box<[Field]>,
}

impl Encoded {
    /// The field called `name`.
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.encoding.field_names().zip(&self.fields).find_map(|(known, field)| (known == name).then_some(field))
    }
}

/// One value in an [`Encoded`] attribute or type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    /// An optional value that is not there.
    Absent,
    /// An integer, flag or member of an enumeration. An unsigned one is stored by its bits.
    Integer(i64),
    /// The bits of an `f64`.
    Float(u64),
    /// A string.
    String(Str),
    /// An attribute.
    Attr(Attr),
    /// A type.
    Type(Type),
    /// A builtin number or dense attribute, with the dialect's own name for its type.
    Typed(Attr, Type),
    /// Bytes.
    Blob(Box<Blob>),
    /// A list.
    List(Box<[Field]>),
}

impl Field {
    fn for_each_part(&self, visit: &mut impl FnMut(Node)) {
        match self {
            Self::String(string) => visit((*string).into()),
            Self::Attr(attr) | Self::Typed(attr, _) => visit((*attr).into()),
            Self::Type(ty) => visit((*ty).into()),
            Self::List(items) => items.iter().for_each(|item| item.for_each_part(visit)),
            Self::Absent | Self::Integer(_) | Self::Float(_) | Self::Blob(_) => {}
        }
    }
}

/// A dialect's attribute or type as text, such as `!llvm.ptr<1>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DialectText {
    /// The dialect's name.
    pub dialect: Str,
    /// The name that the dialect gives to aliases of it.
    pub alias: Option<Str>,
    /// Whether the dialect is known to read aliases in place of the attributes and types within.
    pub takes_aliases: bool,
    /// The whole text.
    pub pieces: Box<[TextPiece]>,
}

/// A stretch of a [`DialectText`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextPiece {
    /// Text that stands as it is.
    Raw(Str),
    /// An attribute within.
    Attr(Attr),
    /// A type within.
    Type(Type),
}

/// Bytes that only their dialect can read. They hold indices into the tables of the file that they came from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Opaque {
    /// The dialect's name.
    pub dialect: Str,
    /// The bytes.
    pub data: Blob,
}

/// Bytes that may lie in the buffer that a module was read from.
///
/// Long blobs are equal only when they are the same memory, so that reading a file never touches its weights.
#[derive(Clone, Debug, Default)]
pub struct Blob(pub Bytes);

impl Blob {
    const LONGEST_COMPARED: usize = 1024;

    pub(crate) fn is_long(&self) -> bool {
        self.len() > Self::LONGEST_COMPARED
    }
}

impl Deref for Blob {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl From<Vec<u8>> for Blob {
    fn from(bytes: Vec<u8>) -> Self {
        Self(bytes.into())
    }
}

impl PartialEq for Blob {
    fn eq(&self, other: &Self) -> bool {
        if self.is_long() { std::ptr::eq::<[u8]>(&**self, &**other) } else { **self == **other }
    }
}

impl Eq for Blob {}

impl Hash for Blob {
    fn hash<H: Hasher>(&self, state: &mut H) {
        if self.is_long() { self.as_ptr().hash(state) } else { (**self).hash(state) }
    }
}

impl Encoded {
    pub(super) fn for_each_part(&self, visit: &mut impl FnMut(Node)) {
        self.fields.iter().for_each(|field| field.for_each_part(visit));
    }
}

impl TextPiece {
    pub(crate) fn node(self) -> Node {
        match self {
            Self::Raw(text) => text.into(),
            Self::Attr(attr) => attr.into(),
            Self::Type(ty) => ty.into(),
        }
    }
}

impl AttrKind {
    pub(super) fn for_each_part(&self, visit: &mut impl FnMut(Node)) {
        let mut all = |parts: &[Node]| parts.iter().for_each(|&part| visit(part));
        match *self {
            Self::Integer { ty, .. } | Self::Float { ty, .. } | Self::Type(ty) | Self::Dense { ty, .. } => {
                all(&[ty.into()])
            }
            Self::DenseArray { element, .. } => all(&[element.into()]),
            Self::TypedString(string, ty) | Self::DenseResource { ty, key: string } => all(&[string.into(), ty.into()]),
            Self::Array(ref items) => items.iter().for_each(|&item| all(&[item.into()])),
            Self::Dictionary(ref entries) => {
                entries.iter().for_each(|&(name, value)| all(&[name.into(), value.into()]))
            }
            Self::SymbolRef { root, ref nested } => {
                all(&[root.into()]);
                nested.iter().for_each(|&name| all(&[name.into()]));
            }
            Self::DenseStrings { ty, ref strings } => {
                strings.iter().for_each(|&string| all(&[string.into()]));
                all(&[ty.into()]);
            }
            Self::Sparse { ty, indices, values } => all(&[indices.into(), values.into(), ty.into()]),
            Self::Distinct { referenced, .. } => all(&[referenced.into()]),
            Self::Location(Location::File(range)) => all(&[range.file.into()]),
            Self::Location(Location::Name { name, child: Attr::UNKNOWN_LOCATION }) => all(&[name.into()]),
            Self::Location(Location::Name { name, child }) => all(&[name.into(), child.into()]),
            Self::Location(Location::CallSite { callee, caller }) => all(&[callee.into(), caller.into()]),
            Self::Location(Location::Fused { metadata, ref parts }) => {
                metadata.iter().chain(parts).for_each(|&part| all(&[part.into()]));
            }
            Self::Encoded(ref encoded) => encoded.for_each_part(visit),
            Self::Text(ref text) => text.pieces.iter().for_each(|piece| visit(piece.node())),
            Self::Unit | Self::String(_) | Self::Strided { .. } | Self::Location(Location::Unknown) => {}
            Self::AffineMap(_) | Self::IntegerSet(_) | Self::Opaque(_) => {}
        }
    }
}
