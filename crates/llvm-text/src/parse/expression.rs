//! Constant expressions. Folding needs well-typed operands, so their types are checked here.

use super::parser::{Parse, Parser};
use irloom_llvm_ir::layout::Layouts;
use irloom_llvm_ir::{ConstId, Expr, Opcode, Predicate, TypeId, typing};
use irloom_llvm_upgrade::{OldForm, pointer_cast_across_spaces};

impl Parser<'_> {
    /// The expression whose keyword is here.
    pub fn constant_expression(&mut self, opcode: Opcode) -> Parse<ConstId> {
        use Opcode::*;
        let (at, constants, types) = (self.pos, &self.module.constants, &self.module.types);
        if !Expr::is_current(opcode) {
            let was_expression = opcode.is_binary()
                || opcode.is_cast()
                || matches!(opcode, FNeg | ICmp | FCmp | Select | ExtractValue | InsertValue);
            if !was_expression {
                return self.expected("a value");
            }
            self.old_form(at, OldForm::ConstantExpression)?;
        }
        self.bump(opcode.keyword().len());
        let mut expr = Expr::new(opcode, &[]);
        if !opcode.is_cast() {
            expr.flags = self.flags(opcode);
        }
        if matches!(opcode, ICmp | FCmp) {
            expr.predicate = Some(self.keyword("a comparison", |word| Predicate::from_keyword(opcode, word))?);
        }
        let ty = match opcode {
            GetElementPtr => self.address_expression(at, &mut expr)?,
            _ if opcode.is_cast() => {
                self.expect(b'(')?;
                let value = self.typed_constant()?;
                self.expect_word("to")?;
                let (from, to) = (constants[value].ty, self.ty()?);
                self.expect(b')')?;
                if !self.shared.options.strict
                    && let Some(cast) = pointer_cast_across_spaces(self.module, opcode, value, to)
                {
                    return self.old_form(at, OldForm::CastAcrossSpaces).map(|()| cast);
                } else if !typing::is_valid_cast(types, opcode, from, to) {
                    return self.fail(
                        at,
                        "invalid-cast",
                        format_args!("`{opcode}` cannot turn `{}` into `{}`", self.show(from), self.show(to)),
                    );
                }
                expr.operands.push(value);
                to
            }
            _ => {
                self.list(*b"()", |this| {
                    let is_index = matches!(opcode, ExtractValue | InsertValue) && this.peek().is_ascii_digit();
                    let operand = if is_index {
                        constants.int(types, TypeId::I32, this.u32()?.into())
                    } else {
                        this.typed_constant()?
                    };
                    expr.operands.push(operand);
                    Ok(())
                })?;
                let ty = typing::expression_type(self.module, &expr);
                ty.ok_or_else(|| {
                    self.report(at, "constant-type", format_args!("these operands do not suit `{opcode}`"))
                })?
            }
        };
        Ok(constants.expr(types, ty, expr))
    }

    fn address_expression(&mut self, at: usize, expr: &mut Expr) -> Parse<TypeId> {
        let types = &self.module.types;
        let range_at = self.pos;
        if self.eat_word("inrange") {
            expr.in_range = Some(self.signed_pair()?);
        }
        self.expect(b'(')?;
        let base;
        (expr.element_type, base) = self.element_and_pointer_types()?;
        expr.operands.push(self.constant(base)?);
        while self.eat(b',') {
            // The old mark on one index promised less than any range does, so LLVM drops it too.
            if self.at_word("inrange") {
                self.old_form(self.pos, OldForm::InRangeIndex)?;
                self.expect_word("inrange")?;
            }
            expr.operands.push(self.typed_constant()?);
        }
        self.expect(b')')?;

        let pointer = self.module.data_layout.pointer(types.address_space(types.scalar(base)).unwrap_or(0));
        let unused = 64 - pointer.index_bits.min(64);
        expr.in_range = expr.in_range.map(|(start, end)| (start << unused >> unused, end << unused >> unused));
        if expr.in_range.is_some_and(|(start, end)| start >= end) {
            return self.fail(range_at, "out-of-range", "`inrange` has to end after it starts");
        }
        let ty = typing::address_expression_type(self.module, expr).and_then(|ty| {
            match self.layouts().of(expr.element_type) {
                None if expr.operands.len() > 1 => Err("the type that it indexes has no size"),
                Some(layout) if layout.is_scalable => Err("a constant cannot index a scalable type"),
                _ => Ok(ty),
            }
        });
        ty.map_err(|problem| {
            self.report(at, "constant-type", format_args!("this `getelementptr` is invalid: {problem}"))
        })
    }

    /// `(first, second)`
    pub fn signed_pair(&mut self) -> Parse<(i64, i64)> {
        self.parenthesised(|this| {
            let first = this.signed(i64::MIN, i64::MAX)?;
            this.expect(b',')?;
            Ok((first, this.signed(i64::MIN, i64::MAX)?))
        })
    }
}

impl<'p> Parser<'p> {
    /// Layouts that take account of every struct defined so far.
    pub fn layouts(&mut self) -> &mut Layouts<'p> {
        self.layouts.forget_unsized();
        &mut self.layouts
    }
}
