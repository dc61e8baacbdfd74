//! Which builtin types and attributes MLIR lets exist. Bytecode can encode others, which then have no text.

use super::{Attr, AttrKind, Context, Entry, Scalar, Type, TypeKind};

pub(crate) const NO_ELEMENTS: &str = "elements need a tensor, vector or memref type with a static shape";
pub(crate) const NO_ARRAY: &str = "an `array` holds `i1`, or numbers of whole bytes";
pub(crate) const EMPTY_VECTOR: &str = "the sizes of a vector are positive";
pub(crate) const LAYOUT_RANK: &str = "this layout does not have the rank of its memref";
pub(crate) const SPARSE_ROWS: &str = "expected one row of coordinates for each value";
pub(crate) const KEY: &str = "the name of an attribute cannot be empty";
pub(crate) const OP_NAME: &str = "the name of an operation cannot be empty or hold a zero byte";

pub(crate) fn is_op_name(name: &[u8]) -> bool {
    !name.is_empty() && !name.contains(&0)
}

/// Whether sparse elements of this `rank` may have coordinates and values of these shapes.
pub(crate) fn has_sparse_shapes(rank: usize, indices: &[i64], values: &[i64]) -> bool {
    matches!(*values, [count] if indices == [count, rank as i64] || rank == 1 && indices == [count])
}

impl Context {
    /// Why a `container`, which is a type's keyword, cannot hold `element`, if it cannot.
    pub(crate) fn element_objection(&self, container: &str, element: Type) -> Option<String> {
        let allowed = match self.ty(element) {
            TypeKind::Integer { .. } | TypeKind::Float(_) | TypeKind::Opaque(_) => true,
            TypeKind::Index | TypeKind::Encoded(_) | TypeKind::Text(_) => container != "complex",
            TypeKind::Complex(_) | TypeKind::Vector { .. } => matches!(container, "tensor" | "memref"),
            TypeKind::MemRef { .. } | TypeKind::UnrankedMemRef { .. } => container == "memref",
            _ => false,
        };
        (!allowed).then(|| format!("a `{container}` cannot hold this type"))
    }

    /// Whether an attribute with elements may have the type `ty`. A dialect's type may have a shape.
    pub(crate) fn may_have_elements(&self, ty: Type) -> bool {
        let kind = self.ty(ty);
        matches!(kind, TypeKind::Text(_) | TypeKind::Encoded(_) | TypeKind::Opaque(_)) || kind.element_count().is_some()
    }

    /// The kind of number in an `array` of `element`, if there can be such an array.
    pub(crate) fn array_scalar(&self, element: Type) -> Option<Scalar> {
        self.scalar(element).filter(|scalar| scalar.width() == 1 || scalar.width() > 0 && scalar.width() % 8 == 0)
    }

    /// How many dimensions a builtin layout is for.
    pub(crate) fn layout_rank(&self, layout: Attr) -> Option<usize> {
        match self.attr(layout) {
            AttrKind::AffineMap(map) => Some(map.exprs.dimensions as usize),
            AttrKind::Strided { strides, .. } => Some(strides.len()),
            _ => None,
        }
    }

    /// The first of the rules above that `entry` breaks.
    pub(crate) fn objection(&self, entry: &Entry) -> Option<String> {
        let unless = |holds: bool, rule: &str| (!holds).then(|| rule.into());
        match *entry {
            Entry::Type(TypeKind::Complex(half)) => self.element_objection("complex", half),
            Entry::Type(TypeKind::Tensor { element, .. } | TypeKind::UnrankedTensor(element)) => {
                self.element_objection("tensor", element)
            }
            Entry::Type(TypeKind::UnrankedMemRef { element, .. }) => self.element_objection("memref", element),
            Entry::Type(TypeKind::MemRef { ref shape, element, layout, .. }) => {
                let has_rank = self.layout_rank(layout).is_none_or(|rank| rank == shape.len());
                self.element_objection("memref", element).or(unless(has_rank, LAYOUT_RANK))
            }
            Entry::Type(TypeKind::Vector { ref shape, element, .. }) => {
                self.element_objection("vector", element).or(unless(shape.iter().all(|&size| size > 0), EMPTY_VECTOR))
            }
            Entry::Attr(AttrKind::DenseResource { ty, .. }) => unless(self.may_have_elements(ty), NO_ELEMENTS),
            Entry::Attr(AttrKind::Sparse { ty, indices, values }) => {
                let shape = |ty| self.ty(ty).shaped().map(|(shape, _)| shape);
                let shape_of = |attr| match *self.attr(attr) {
                    AttrKind::Dense { ty, .. } | AttrKind::DenseStrings { ty, .. } => shape(ty),
                    _ => None,
                };
                let fits = match (shape(ty), shape_of(indices), shape_of(values)) {
                    (Some(whole), Some(indices), Some(values)) => has_sparse_shapes(whole.len(), indices, values),
                    _ => true,
                };
                unless(self.may_have_elements(ty), NO_ELEMENTS).or(unless(fits, SPARSE_ROWS))
            }
            Entry::Attr(AttrKind::DenseArray { element, .. }) => unless(self.array_scalar(element).is_some(), NO_ARRAY),
            Entry::Attr(AttrKind::Dictionary(ref entries)) => {
                unless(entries.first().is_none_or(|first| first.0 != super::Str::EMPTY), KEY)
            }
            _ => None,
        }
    }
}
