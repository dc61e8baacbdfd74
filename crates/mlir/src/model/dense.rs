//! Reading the numbers in dense attributes.

use super::{Attr, AttrKind, Context, Field, FloatKind, Integer, Signedness, Type, TypeKind};

/// A type whose values are numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// An integer type, or `index`, which is stored as a signed 64-bit integer.
    Integer {
        /// The number of bits.
        width: u32,
        /// How they are meant.
        signedness: Signedness,
    },
    /// A float type.
    Float(FloatKind),
}

/// A value of a [`Scalar`] type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Number {
    /// An integer.
    Integer(Integer),
    /// A float's format and bits.
    Float(FloatKind, u128),
}

impl Scalar {
    /// `i1`, whose values text writes as `true` and `false`.
    pub const BOOL: Self = Self::Integer { width: 1, signedness: Signedness::Signless };

    /// The number of bits in a value.
    pub const fn width(self) -> u32 {
        match self {
            Self::Integer { width, .. } => width,
            Self::Float(kind) => kind.width(),
        }
    }

    /// The number of bytes that hold a value.
    pub const fn bytes(self) -> usize {
        self.width().div_ceil(8) as usize
    }

    /// The value in the little-endian `bytes`.
    #[inline]
    pub(crate) fn read(self, bytes: &[u8]) -> Number {
        match self {
            Self::Integer { width, signedness } => Number::Integer(Integer::from_bits(
                bytes,
                width,
                signedness != Signedness::Unsigned && self != Self::BOOL,
            )),
            Self::Float(kind) => {
                let bits = bytes.iter().take(16).rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
                Number::Float(kind, bits & (u128::MAX >> (128 - kind.width())))
            }
        }
    }
}

impl Number {
    /// Appends the value's bytes as a `scalar`, little-endian.
    #[inline(always)]
    pub(crate) fn put_bits(&self, scalar: Scalar, out: &mut Vec<u8>) {
        match self {
            Self::Integer(value) => value.put_bits(scalar.width(), out),
            Self::Float(kind, bits) => {
                // A copy of fixed length is quicker than one of the right length.
                let end = out.len() + Scalar::Float(*kind).bytes();
                out.extend_from_slice(&bits.to_le_bytes());
                out.truncate(end);
            }
        }
    }

    /// The attribute with this value and the type `ty`.
    pub fn into_attr(self, ty: Type) -> AttrKind {
        match self {
            Self::Integer(value) => AttrKind::Integer { ty, value },
            Self::Float(_, bits) => AttrKind::Float { ty, bits: [bits as u64, (bits >> 64) as u64] },
        }
    }
}

/// How the elements of a dense attribute are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ElementLayout {
    /// The type of an element, or of each half of a complex one.
    pub scalar: Scalar,
    /// Whether an element is a real part followed by an imaginary one.
    pub complex: bool,
    /// Whether elements take a bit each, lowest first.
    pub packed: bool,
}

impl ElementLayout {
    /// The number of bytes in an element that is not packed.
    pub const fn bytes(self) -> usize {
        self.scalar.bytes() << self.complex as u32
    }

    /// Just the first element of `data`, if all are the same and not packed.
    pub(crate) fn shortest(self, data: Vec<u8>) -> Vec<u8> {
        let is_splat = !self.packed && data.get(self.bytes()..).is_some_and(|rest| data.starts_with(rest));
        if is_splat { data[..self.bytes()].to_vec() } else { data }
    }
}

/// The numbers in a dense attribute, where they lie.
#[derive(Clone, Copy, Debug)]
pub struct Elements<'a> {
    /// How they are stored.
    pub layout: ElementLayout,
    /// How many elements there are.
    pub count: u64,
    /// Whether `data` holds one element that stands for all.
    pub splat: bool,
    /// The elements in row-major order, little-endian.
    pub data: &'a [u8],
}

impl<'a> Elements<'a> {
    /// Views `data` as the elements of `ty`, if that is a static shape of numbers and the length fits.
    pub(crate) fn of_shaped(context: &Context, ty: Type, data: &'a [u8]) -> Option<Self> {
        let kind = context.ty(ty);
        let (layout, count) = (context.element_layout(kind.shaped()?.1)?, kind.element_count()?);
        let (splat, whole) = match layout.packed {
            true => (matches!(data, [0 | 0xFF]) || count == 1 && data.len() == 1, Some(count.div_ceil(8))),
            false => (data.len() == layout.bytes(), count.checked_mul(layout.bytes() as u64)),
        };
        (splat || whole == Some(data.len() as u64)).then_some(Self { layout, count, splat, data })
    }

    /// The element at `index`, or its real part.
    ///
    /// # Panics
    /// If `index` is not below `count`, unless the elements are a splat.
    pub fn get(&self, index: usize) -> Number {
        self.part(index, 0)
    }

    /// The imaginary part of the element at `index`, if elements are complex.
    pub fn imaginary(&self, index: usize) -> Option<Number> {
        self.layout.complex.then(|| self.part(index, self.layout.scalar.bytes()))
    }

    #[inline]
    fn part(&self, index: usize, offset: usize) -> Number {
        let (index, scalar) = (if self.splat { 0 } else { index }, self.layout.scalar);
        match self.layout.packed {
            true => scalar.read(&[self.data[index / 8] >> (index % 8)]),
            false => scalar.read(&self.data[index * self.layout.bytes() + offset..][..scalar.bytes()]),
        }
    }
}

/// Packs one byte for each element into one bit for each.
pub(crate) fn pack_bits(bytes: &[u8]) -> Vec<u8> {
    bytes.chunks(8).map(|eight| eight.iter().rev().fold(0, |bits, &byte| bits << 1 | (byte & 1))).collect()
}

/// The data of a dense attribute of `i1`, from a 0 or a 1 for each element.
pub(crate) fn pack_flags(flags: &[u8]) -> Vec<u8> {
    match flags {
        [first, rest @ ..] if rest.iter().all(|flag| flag == first) => vec![first.wrapping_neg()],
        _ => pack_bits(flags),
    }
}

impl Context {
    /// The `dense` attribute of the shaped type `ty` with these elements: little-endian, in row-major order, and a
    /// byte for each `i1`. There is none unless `ty` has a static shape of numbers, which `data` fills.
    pub fn add_dense(&mut self, ty: Type, data: Vec<u8>) -> Option<Attr> {
        let kind = self.ty(ty);
        let layout = self.element_layout(kind.shaped()?.1)?;
        if kind.element_count()?.checked_mul(layout.bytes() as u64)? != data.len() as u64 {
            return None;
        }
        let data = match layout.packed {
            true => pack_flags(&data.iter().map(|&byte| u8::from(byte != 0)).collect::<Vec<_>>()),
            false => layout.shortest(data),
        };
        Some(self.add_attr(AttrKind::Dense { ty, data: data.into() }))
    }

    /// The type of an attribute that has one, or the type that it stands for. That of an `array` is its elements'.
    pub fn attr_type(&self, attr: Attr) -> Option<Type> {
        match *self.attr(attr) {
            AttrKind::Integer { ty, .. }
            | AttrKind::Float { ty, .. }
            | AttrKind::TypedString(_, ty)
            | AttrKind::Type(ty)
            | AttrKind::DenseArray { element: ty, .. }
            | AttrKind::Dense { ty, .. }
            | AttrKind::DenseStrings { ty, .. }
            | AttrKind::DenseResource { ty, .. }
            | AttrKind::Sparse { ty, .. } => Some(ty),
            _ => None,
        }
    }

    /// The builtin attribute that a dialect's wrapper holds, as `#vhlo.tensor_v1` does, or else `attr` itself.
    pub fn unwrapped(&self, attr: Attr) -> Attr {
        match self.attr(attr) {
            AttrKind::Encoded(encoded) if let [Field::Typed(builtin, _)] = *encoded.fields => builtin,
            _ => attr,
        }
    }

    /// The kind of number that the values of `ty` are.
    pub fn scalar(&self, ty: Type) -> Option<Scalar> {
        match *self.ty(ty) {
            TypeKind::Integer { width, signedness } => Some(Scalar::Integer { width, signedness }),
            TypeKind::Index => Some(Scalar::Integer { width: 64, signedness: Signedness::Signed }),
            TypeKind::Float(kind) => Some(Scalar::Float(kind)),
            _ => None,
        }
    }

    /// The value of an integer or float attribute.
    pub fn number(&self, attr: Attr) -> Option<(Scalar, Number)> {
        match *self.attr(attr) {
            AttrKind::Integer { ty, ref value } => Some((self.scalar(ty)?, Number::Integer(value.clone()))),
            AttrKind::Float { ty, bits: [low, high] } => {
                let TypeKind::Float(kind) = *self.ty(ty) else { return None };
                Some((Scalar::Float(kind), Number::Float(kind, u128::from(high) << 64 | u128::from(low))))
            }
            _ => None,
        }
    }

    /// How a dense attribute stores elements of the type `element`.
    pub fn element_layout(&self, element: Type) -> Option<ElementLayout> {
        let (scalar, complex) = match *self.ty(element) {
            TypeKind::Complex(half) => (self.scalar(half)?, true),
            _ => (self.scalar(element)?, false),
        };
        Some(ElementLayout { scalar, complex, packed: !complex && scalar.width() == 1 })
    }

    /// The elements of a `dense` or `array` attribute, or of a dialect's wrapper around one.
    pub fn elements(&self, attr: Attr) -> Option<Elements<'_>> {
        match self.attr(self.unwrapped(attr)) {
            AttrKind::Dense { ty, data } => Elements::of_shaped(self, *ty, data),
            AttrKind::DenseArray { element, data } => {
                let layout = ElementLayout { scalar: self.scalar(*element)?, complex: false, packed: false };
                Some(Elements { layout, count: data.len().checked_div(layout.bytes())? as u64, splat: false, data })
            }
            _ => None,
        }
    }
}
