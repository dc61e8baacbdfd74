//! Types.

use super::AttrPrinter;
use crate::model::{Signedness, Type, TypeKind};
use irloom_base::Emit;

impl AttrPrinter<'_> {
    pub(super) fn ty(&mut self, kind: &TypeKind) {
        match *kind {
            TypeKind::None => self.put("none"),
            TypeKind::Index => self.put("index"),
            TypeKind::Integer { width, signedness } => {
                self.put(match signedness {
                    Signedness::Signless => "i",
                    Signedness::Signed => "si",
                    Signedness::Unsigned => "ui",
                });
                self.out.put_int(width);
            }
            TypeKind::Float(kind) => self.put(kind.name()),
            TypeKind::Complex(half) => self.list("complex<", [half], ">", Self::node),
            TypeKind::Tuple(ref types) => self.list("tuple<", types.iter().copied(), ">", Self::node),
            TypeKind::Function { ref inputs, ref results } => {
                self.list("(", inputs.iter().copied(), ") -> ", Self::node);
                match **results {
                    [only] if !matches!(self.context.ty(only), TypeKind::Function { .. }) => self.node(only),
                    _ => self.list("(", results.iter().copied(), ")", Self::node),
                }
            }
            TypeKind::Tensor { ref shape, element, encoding } => {
                self.shaped("tensor<", shape, &[], element);
                if encoding.is_some() {
                    self.list(", ", encoding, "", Self::node);
                }
                self.put(">");
            }
            TypeKind::UnrankedTensor(element) => self.list("tensor<*x", [element], ">", Self::node),
            TypeKind::MemRef { ref shape, element, layout, space } => {
                self.shaped("memref<", shape, &[], element);
                for attr in [self.context.shown_layout(layout), space].into_iter().flatten() {
                    self.list(", ", [attr], "", Self::without_default_type);
                }
                self.put(">");
            }
            TypeKind::UnrankedMemRef { element, space } => {
                self.shaped("memref<*x", &[], &[], element);
                self.list(if space.is_some() { ", " } else { "" }, space, ">", Self::without_default_type);
            }
            TypeKind::Vector { ref shape, ref scalable, element } => {
                self.shaped("vector<", shape, scalable, element);
                self.put(">");
            }
            TypeKind::Encoded(ref encoded) => self.encoded(encoded),
            TypeKind::Text(ref text) => self.dialect_text(text),
            TypeKind::Opaque(ref opaque) => self.opaque("!", opaque),
        }
    }

    fn shaped(&mut self, open: &str, shape: &[i64], scalable: &[bool], element: Type) {
        self.put(open);
        for (index, &size) in shape.iter().enumerate() {
            let (open, close) = if scalable.get(index) == Some(&true) { ("[", "]x") } else { ("", "x") };
            self.list(open, [size], close, Self::dynamic_integer);
        }
        self.node(element);
    }
}
