//! Dialect types that stand for builtin ones, as those of `vhlo` do.

use super::{Dialect, Encoding};
use crate::model::{Context, Encoded, Field, Type, TypeKind};
use std::sync::Arc;

/// The builtin type that a row stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Like {
    Scalar(TypeKind),
    /// The row's one field is the type of a half.
    Complex,
    /// The row's fields are a shape and an element type, after the encoding if there is one.
    Tensor,
}

impl Like {
    pub fn parse(word: &str) -> Option<Self> {
        match word {
            "complex" => Some(Self::Complex),
            "tensor" => Some(Self::Tensor),
            _ => crate::text::parse::scalar_type(word.as_bytes()).map(Self::Scalar),
        }
    }
}

/// A tensor of complex numbers is as deep as the type of a constant goes.
const LEVELS: u32 = 3;

impl Context {
    /// The builtin type that a dialect's type stands for, if it is one that constants have.
    pub(crate) fn builtin_counterpart(&mut self, ty: Type) -> Option<Type> {
        self.find_builtin(ty, LEVELS)
    }

    fn find_builtin(&mut self, ty: Type, levels: u32) -> Option<Type> {
        let TypeKind::Encoded(encoded) = self.ty(ty).clone() else { return Some(ty) };
        let levels = levels.checked_sub(1)?;
        let kind = match (encoded.encoding.like.as_ref()?, &*encoded.fields) {
            (Like::Scalar(kind), []) => kind.clone(),
            (Like::Complex, &[Field::Type(half)]) => TypeKind::Complex(self.find_builtin(half, levels)?),
            (Like::Tensor, [before @ .., Field::List(shape), Field::Type(element)]) => {
                let shape = shape.iter().map(|size| if let Field::Integer(size) = size { Some(*size) } else { None });
                let encoding = if let &[Field::Attr(encoding)] = before { Some(encoding) } else { None };
                TypeKind::Tensor {
                    shape: shape.collect::<Option<_>>()?,
                    element: self.find_builtin(*element, levels)?,
                    encoding,
                }
            }
            _ => return None,
        };
        Some(self.add_type(kind))
    }

    /// The type of `dialect` that stands for a builtin one.
    pub(crate) fn dialect_counterpart(&mut self, dialect: &Dialect, ty: Type) -> Option<Type> {
        self.find_in_dialect(dialect, ty, LEVELS)
    }

    fn find_in_dialect(&mut self, dialect: &Dialect, ty: Type, levels: u32) -> Option<Type> {
        let levels = levels.checked_sub(1)?;
        let (like, fields) = match self.ty(ty).clone() {
            TypeKind::Complex(half) => (Like::Complex, vec![Field::Type(self.find_in_dialect(dialect, half, levels)?)]),
            TypeKind::Tensor { shape, element, encoding } => {
                let shape = Field::List(shape.into_iter().map(Field::Integer).collect());
                let element = Field::Type(self.find_in_dialect(dialect, element, levels)?);
                (Like::Tensor, encoding.map(Field::Attr).into_iter().chain([shape, element]).collect())
            }
            kind => (Like::Scalar(kind), Vec::new()),
        };
        let fits =
            |encoding: &&Arc<Encoding>| encoding.like.as_ref() == Some(&like) && encoding.fields.len() == fields.len();
        let encoding = dialect.encodings.iter().find(fits)?.clone();
        Some(self.add_type(TypeKind::Encoded(Encoded { encoding, fields: fields.into() })))
    }
}
