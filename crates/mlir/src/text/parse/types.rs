//! Builtin types.

use super::AttrParser;
use crate::model::{AffineMap, AttrKind, DYNAMIC, FloatKind, Signedness, Type, TypeKind, rules};
use crate::text::lexer::{Parsed, quoted};

/// The types of some inputs, and of some results.
pub(super) type Signature = (Box<[Type]>, Box<[Type]>);

/// The type that a single word names.
pub(crate) fn scalar_type(word: &[u8]) -> Option<TypeKind> {
    let (signedness, digits) = match word {
        b"index" => return Some(TypeKind::Index),
        b"none" => return Some(TypeKind::None),
        [b'i', digits @ ..] => (Signedness::Signless, digits),
        [b's', b'i', digits @ ..] => (Signedness::Signed, digits),
        [b'u', b'i', digits @ ..] => (Signedness::Unsigned, digits),
        _ => {
            return FloatKind::ALL
                .iter()
                .find(|kind| kind.name().as_bytes() == word)
                .map(|&kind| TypeKind::Float(kind));
        }
    };
    let width = str::from_utf8(digits).ok()?.parse().ok().filter(|&width| width <= TypeKind::MAX_INTEGER_WIDTH)?;
    Some(TypeKind::Integer { width, signedness })
}

impl AttrParser<'_, '_> {
    pub(super) fn ty(&mut self) -> Parsed<Type> {
        self.nested(Self::any_type)
    }

    fn any_type(&mut self) -> Parsed<Type> {
        let start = self.lex.start();
        let kind = match self.lex.word() {
            [] if self.lex.byte() == b'!' => return self.dialect_type(),
            [] if self.lex.byte() == b'(' => {
                let (inputs, results) = self.signature()?;
                TypeKind::Function { inputs, results }
            }
            [] => return Err(self.lex.expected("a type")),
            b"tensor" => self.angled(Self::tensor)?,
            b"memref" => self.angled(Self::memref)?,
            b"vector" => self.angled(Self::vector)?,
            b"complex" => TypeKind::Complex(self.angled(|parser| parser.element("complex"))?),
            b"tuple" => {
                self.lex.expect(b'<')?;
                TypeKind::Tuple(self.list(b'>', Self::ty)?)
            }
            word => scalar_type(word)
                .ok_or_else(|| self.lex.error(start, "unknown-type", format!("{} is no type", quoted(word))))?,
        };
        Ok(self.context.add_type(kind))
    }

    /// Reads `(inputs) -> results`.
    pub(super) fn signature(&mut self) -> Parsed<Signature> {
        self.lex.expect(b'(')?;
        let inputs = self.list(b')', Self::ty)?;
        self.lex.expect_str("->")?;
        Ok((inputs, if self.lex.eat(b'(') { self.list(b')', Self::ty)? } else { [self.ty()?].into() }))
    }

    /// Reads the types of an operation's operands and results.
    pub(super) fn operation_type(&mut self) -> Parsed<Signature> {
        if self.lex.peek() != b'!' {
            return self.signature();
        }
        let (start, ty) = (self.lex.pos, self.ty()?);
        match self.context.ty(ty) {
            TypeKind::Function { inputs, results } => Ok((inputs.clone(), results.clone())),
            _ => Err(self.lex.error(start, "syntax", "the type of an operation is a function type")),
        }
    }

    /// Reads the type of the elements of a `container`.
    fn element(&mut self, container: &str) -> Parsed<Type> {
        let start = self.lex.start();
        let element = self.ty()?;
        let objection = self.context.element_objection(container, element);
        objection.map_or(Ok(element), |rule| Err(self.lex.error(start, "element-type", rule)))
    }

    /// Reads one size in decimal. It is no ordinary number, as `0xf32` is a size, an `x` and a type.
    fn size(&mut self) -> Parsed<i64> {
        let start = self.lex.start();
        let digits = self.lex.take_while(|byte| byte.is_ascii_digit());
        let size = str::from_utf8(digits).ok().and_then(|digits| digits.parse().ok());
        size.ok_or_else(|| self.lex.error(start, "number", "expected a size that fits in 63 bits"))
    }

    /// Reads sizes, each followed by `x`.
    pub(super) fn shape(&mut self) -> Parsed<Box<[i64]>> {
        let mut shape = Vec::new();
        while matches!(self.lex.peek(), b'?' | b'0'..=b'9') {
            shape.push(if self.lex.eat(b'?') { DYNAMIC } else { self.size()? });
            self.lex.expect(b'x')?;
        }
        Ok(shape.into())
    }

    /// Reads a shape, or `*x`.
    fn optional_shape(&mut self) -> Parsed<Option<Box<[i64]>>> {
        if self.lex.eat(b'*') { self.lex.expect(b'x').map(|()| None) } else { self.shape().map(Some) }
    }

    fn tensor(&mut self) -> Parsed<TypeKind> {
        let (shape, element) = (self.optional_shape()?, self.element("tensor")?);
        let Some(shape) = shape else { return Ok(TypeKind::UnrankedTensor(element)) };
        let encoding = if self.lex.eat(b',') { Some(self.attribute()?) } else { None };
        Ok(TypeKind::Tensor { shape, element, encoding })
    }

    fn memref(&mut self) -> Parsed<TypeKind> {
        let (shape, element) = (self.optional_shape()?, self.element("memref")?);
        let start = self.lex.start();
        let mut next = || if self.lex.eat(b',') { self.attribute().map(Some) } else { Ok(None) };
        let (mut layout, mut space) = (next()?, next()?);
        let layout_rank = layout.and_then(|layout| self.context.layout_rank(layout));
        // One attribute of a dialect could be either. Layouts of a dialect's own are rare.
        if space.is_none() && layout_rank.is_none() {
            space = layout.take();
        }
        let is_default =
            |space| matches!(self.context.attr(space), AttrKind::Integer { value, .. } if value.to_i64() == Some(0));
        let space = space.filter(|&space| !is_default(space));
        match (shape, layout) {
            (None, None) => Ok(TypeKind::UnrankedMemRef { element, space }),
            (Some(shape), layout) if layout_rank.is_none_or(|rank| rank == shape.len()) => {
                let identity =
                    || self.context.add_attr(AttrKind::AffineMap(AffineMap::identity(shape.len() as u32).into()));
                Ok(TypeKind::MemRef { layout: layout.unwrap_or_else(identity), shape, element, space })
            }
            _ => Err(self.lex.error(start, "memref-layout", rules::LAYOUT_RANK)),
        }
    }

    fn vector(&mut self) -> Parsed<TypeKind> {
        let (mut shape, mut scalable) = (Vec::new(), Vec::new());
        while matches!(self.lex.peek(), b'[' | b'0'..=b'9') {
            let (start, scales) = (self.lex.pos, self.lex.eat(b'['));
            let size = self.size()?;
            if size == 0 {
                return Err(self.lex.error(start, "number", rules::EMPTY_VECTOR));
            }
            if scales {
                self.lex.expect(b']')?;
            }
            self.lex.expect(b'x')?;
            shape.push(size);
            scalable.push(scales);
        }
        if !scalable.contains(&true) {
            scalable.clear();
        }
        Ok(TypeKind::Vector { shape: shape.into(), scalable: scalable.into(), element: self.element("vector")? })
    }

    /// Reads `: type` after the elements of an attribute.
    pub(super) fn shaped_type(&mut self) -> Parsed<Type> {
        self.lex.expect(b':')?;
        let start = self.lex.start();
        let ty = self.ty()?;
        if self.context.may_have_elements(ty) {
            Ok(ty)
        } else {
            Err(self.lex.error(start, "elements", rules::NO_ELEMENTS))
        }
    }
}
