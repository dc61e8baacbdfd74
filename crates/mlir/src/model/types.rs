//! Types.

use super::{Attr, AttrKind, Context, DialectText, Encoded, FloatKind, Node, Opaque, Type};

/// A dimension, stride or offset that is not known until run time: `?` in text.
pub const DYNAMIC: i64 = i64::MIN;

/// How an integer type's bits are meant. The values are the bytecode's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// `i32`
    Signless = 0,
    /// `si32`
    Signed = 1,
    /// `ui32`
    Unsigned = 2,
}

/// What a [`Type`] is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TypeKind {
    /// `none`
    None,
    /// `index`
    Index,
    /// `i32`, `si32` or `ui32`
    Integer {
        /// The number of bits.
        width: u32,
        /// How they are meant.
        signedness: Signedness,
    },
    /// `f32` and its like.
    Float(FloatKind),
    /// `complex<f32>`
    Complex(Type),
    /// `tuple<i32, f32>`
    Tuple(Box<[Type]>),
    /// `(i32) -> f32`
    Function {
        /// The types of the arguments.
        inputs: Box<[Type]>,
        /// The types of the results.
        results: Box<[Type]>,
    },
    /// `tensor<2x?xf32>`
    Tensor {
        /// The dimensions, each of which may be [`DYNAMIC`].
        shape: Box<[i64]>,
        /// The type of an element.
        element: Type,
        /// How the elements are stored.
        encoding: Option<Attr>,
    },
    /// `tensor<*xf32>`
    UnrankedTensor(Type),
    /// `memref<2x?xf32>`
    MemRef {
        /// The dimensions, each of which may be [`DYNAMIC`].
        shape: Box<[i64]>,
        /// The type of an element.
        element: Type,
        /// Where each element lies. Text leaves out an identity map.
        layout: Attr,
        /// The memory space.
        space: Option<Attr>,
    },
    /// `memref<*xf32>`
    UnrankedMemRef {
        /// The type of an element.
        element: Type,
        /// The memory space.
        space: Option<Attr>,
    },
    /// `vector<2x[4]xf32>`
    Vector {
        /// The dimensions.
        shape: Box<[i64]>,
        /// Which dimensions scale with the machine. It is empty when none does.
        scalable: Box<[bool]>,
        /// The type of an element.
        element: Type,
    },
    /// A dialect's type that a table describes.
    Encoded(Encoded),
    /// A dialect's type that is known only by its text.
    Text(DialectText),
    /// A dialect's type in an encoding that no table describes.
    Opaque(Box<Opaque>),
}

impl TypeKind {
    /// The widest integer type that MLIR has.
    pub const MAX_INTEGER_WIDTH: u32 = (1 << 24) - 1;

    /// The dimensions and the element type of a ranked tensor, memref or vector.
    pub fn shaped(&self) -> Option<(&[i64], Type)> {
        match self {
            Self::Tensor { shape, element, .. }
            | Self::MemRef { shape, element, .. }
            | Self::Vector { shape, element, .. } => Some((shape, *element)),
            _ => None,
        }
    }

    /// How many elements a type with a static shape has.
    pub fn element_count(&self) -> Option<u64> {
        self.shaped()?.0.iter().try_fold(1u64, |count, &size| count.checked_mul(u64::try_from(size).ok()?))
    }

    pub(super) fn for_each_part(&self, context: &Context, visit: &mut impl FnMut(Node)) {
        let mut element_and = |element: Type, attrs: [Option<Attr>; 2]| {
            visit(element.into());
            attrs.into_iter().flatten().for_each(|attr| visit(attr.into()));
        };
        match *self {
            Self::Complex(element) | Self::UnrankedTensor(element) | Self::Vector { element, .. } => {
                visit(element.into())
            }
            Self::Tensor { element, encoding, .. } => element_and(element, [encoding, None]),
            Self::MemRef { element, layout, space, .. } => element_and(element, [context.shown_layout(layout), space]),
            Self::UnrankedMemRef { element, space } => element_and(element, [space, None]),
            Self::Tuple(ref types) => types.iter().for_each(|&ty| visit(ty.into())),
            Self::Function { ref inputs, ref results } => inputs.iter().chain(results).for_each(|&ty| visit(ty.into())),
            Self::Encoded(ref encoded) => encoded.for_each_part(visit),
            Self::Text(ref text) => text.pieces.iter().for_each(|piece| visit(piece.node())),
            Self::None | Self::Index | Self::Integer { .. } | Self::Float(_) | Self::Opaque(_) => {}
        }
    }
}

impl Context {
    /// A memref's layout, unless it is the identity map that text leaves out.
    pub(crate) fn shown_layout(&self, layout: Attr) -> Option<Attr> {
        (!matches!(self.attr(layout), AttrKind::AffineMap(map) if map.is_identity())).then_some(layout)
    }
}
