//! Affine maps and integer sets.

use super::AttrPrinter;
use crate::model::AffineExpr::{Binary, Constant, Dimension, Symbol};
use crate::model::AffineOperator::{Add, Multiply};
use crate::model::{AffineExpr, AffineExprs, AffineMap, IntegerSet};
use irloom_base::Emit;

impl AttrPrinter<'_> {
    pub(super) fn affine_map(&mut self, map: &AffineMap) {
        self.affine_inputs("affine_map<(", &map.exprs);
        self.list(" -> (", &map.results, ")>", |printer, &result| printer.affine(&map.exprs.steps, result, false));
    }

    pub(super) fn integer_set(&mut self, set: &IntegerSet) {
        self.affine_inputs("affine_set<(", &set.exprs);
        self.list(" : (", &set.constraints, ")>", |printer, &(constraint, equality)| {
            printer.affine(&set.exprs.steps, constraint, false);
            printer.put(if equality { " == 0" } else { " >= 0" });
        });
    }

    fn affine_inputs(&mut self, open: &str, exprs: &AffineExprs) {
        self.list(open, 0..exprs.dimensions, ")", |printer, position| printer.affine(&[Dimension(position)], 0, false));
        if exprs.symbols > 0 {
            self.list("[", 0..exprs.symbols, "]", |printer, position| printer.affine(&[Symbol(position)], 0, false));
        }
    }

    /// Prints the step at `index`, in parentheses if it has an operator and is `enclosed`.
    fn affine(&mut self, steps: &[AffineExpr], index: u32, enclosed: bool) {
        match steps[index as usize] {
            Constant(value) => self.out.put_int(value),
            Dimension(position) => self.list("d", [position], "", |printer, position| printer.out.put_int(position)),
            Symbol(position) => self.list("s", [position], "", |printer, position| printer.out.put_int(position)),
            Binary(operator, left, right) => self.nested(|printer| {
                printer.put(if enclosed { "(" } else { "" });
                if operator == Add {
                    printer.affine(steps, left, false);
                    printer.addend(steps, right);
                } else if operator == Multiply && steps[right as usize] == Constant(-1) {
                    printer.put("-");
                    printer.affine(steps, left, true);
                } else {
                    printer.affine(steps, left, true);
                    printer.list(" ", [operator.spelling()], " ", Self::put);
                    printer.affine(steps, right, true);
                }
                printer.put(if enclosed { ")" } else { "" });
            }),
        }
    }

    /// Prints the right side of a sum with its sign, as a subtraction if it is negative.
    fn addend(&mut self, steps: &[AffineExpr], index: u32) {
        let (term, factor) = match steps[index as usize] {
            Constant(value @ ..0) => (None, value),
            Binary(Multiply, term, factor) if let Constant(value @ ..0) = steps[factor as usize] => (Some(term), value),
            _ => {
                self.put(" + ");
                return self.affine(steps, index, false);
            }
        };
        self.put(" - ");
        match term {
            Some(term) if factor == -1 => {
                return self.affine(steps, term, matches!(steps[term as usize], Binary(Add, ..)));
            }
            Some(term) => self.list("", [term], " * ", |printer, term| printer.affine(steps, term, true)),
            None => {}
        }
        self.out.put_int(factor.unsigned_abs());
    }
}
