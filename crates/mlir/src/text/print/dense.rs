//! The elements of dense attributes.

use super::AttrPrinter;
use crate::model::{Attr, AttrKind, Elements, Number, Scalar, Type};

/// More elements than this are printed as bytes in hexadecimal.
const MOST_LISTED: u64 = 100;

impl AttrPrinter<'_> {
    /// Prints what lies between the `<` and `>` of a dense attribute.
    pub(super) fn elements(&mut self, kind: &AttrKind, allow_hex: bool) {
        match *kind {
            AttrKind::Dense { ty, ref data } => match Elements::of_shaped(self.context, ty, data) {
                Some(elements) if elements.splat => self.element(&elements, 0),
                Some(elements) if !allow_hex || elements.count <= MOST_LISTED => {
                    self.nested_lists(ty, elements.count as usize, *b"[]", |printer, index| {
                        printer.element(&elements, index)
                    });
                }
                _ => self.hex_string(data),
            },
            AttrKind::DenseStrings { ty, ref strings } => match **strings {
                [splat] => self.string(splat),
                _ => self.nested_lists(ty, strings.len(), *b"[]", |printer, index| printer.string(strings[index])),
            },
            _ => {}
        }
    }

    pub(super) fn nested_lists(
        &mut self,
        ty: Type,
        count: usize,
        [open, close]: [u8; 2],
        mut element: impl FnMut(&mut Self, usize),
    ) {
        let shape = self.context.ty(ty).shaped().map_or(&[][..], |shaped| shaped.0);
        // How many lists begin just before the element at `index`, and so end just after the one before.
        let boundaries = |index: usize| {
            let spans = shape.iter().rev().scan(1usize, |span, &size| {
                *span = span.saturating_mul(size as usize);
                Some(*span)
            });
            spans.take_while(|&span| index.is_multiple_of(span)).count()
        };
        let row = shape.last().map_or(count, |&size| size as usize).max(1);
        for start in (0..count).step_by(row) {
            self.out.extend(std::iter::repeat_n(open, boundaries(start)));
            let end = count.min(start + row);
            for index in start..end {
                element(self, index);
                if index + 1 == end {
                    self.out.extend(std::iter::repeat_n(close, boundaries(end)));
                }
                if index + 1 < count {
                    self.out.extend_from_slice(b", ");
                }
            }
        }
    }

    fn element(&mut self, elements: &Elements<'_>, index: usize) {
        let scalar = elements.layout.scalar;
        let Some(imaginary) = elements.imaginary(index) else { return self.scalar(scalar, &elements.get(index)) };
        for (before, half) in [("(", elements.get(index)), (",", imaginary)] {
            self.put(before);
            self.scalar(scalar, &half);
        }
        self.put(")");
    }

    fn scalar(&mut self, scalar: Scalar, value: &Number) {
        if scalar.width() == 1 {
            self.boolean(value);
        } else {
            self.number(value);
        }
    }

    pub(super) fn dense_array(&mut self, attr: Attr, element: Type) {
        self.list("array<", [element], "", Self::node);
        match self.context.elements(attr).filter(|elements| elements.count > 0) {
            Some(elements) => {
                self.list(": ", 0..elements.count as usize, ">", |printer, index| printer.element(&elements, index))
            }
            None => self.put(">"),
        }
    }
}
