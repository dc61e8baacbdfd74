//! Affine maps and integer sets.

use super::{AttrParser, too_deep};
use crate::model::{AffineExpr, AffineExprs, AffineMap, AffineOperator, IntegerSet};
use crate::text::lexer::{Parsed, quoted};
use irloom_base::limits;
use rustc_hash::FxHashMap;

/// An expression that is not yet among the steps, so that constants can still be folded away.
#[derive(Clone, Copy)]
struct Term {
    expr: AffineExpr,
    height: u32,
    uses_dimension: bool,
}

impl Term {
    fn leaf(expr: AffineExpr) -> Self {
        Self { expr, height: 0, uses_dimension: matches!(expr, AffineExpr::Dimension(_)) }
    }
}

#[derive(Default)]
struct Builder<'t> {
    exprs: AffineExprs,
    names: FxHashMap<&'t [u8], AffineExpr>,
}

impl Builder<'_> {
    fn place(&mut self, term: Term) -> u32 {
        self.exprs.steps.push(term.expr);
        self.exprs.steps.len() as u32 - 1
    }

    fn binary(&mut self, operator: AffineOperator, left: Term, right: Term) -> Term {
        let expr = AffineExpr::Binary(operator, self.place(left), self.place(right));
        Term {
            expr,
            height: left.height.max(right.height) + 1,
            uses_dimension: left.uses_dimension || right.uses_dimension,
        }
    }

    fn negate(&mut self, term: Term) -> Term {
        match term.expr {
            AffineExpr::Constant(value) => Term::leaf(AffineExpr::Constant(value.wrapping_neg())),
            _ => self.binary(AffineOperator::Multiply, term, Term::leaf(AffineExpr::Constant(-1))),
        }
    }

    fn subtract(&mut self, left: Term, right: Term) -> Term {
        if right.expr == AffineExpr::Constant(0) {
            return left;
        }
        let negated = self.negate(right);
        self.binary(AffineOperator::Add, left, negated)
    }
}

impl<'t> AttrParser<'_, 't> {
    pub(super) fn affine_map(&mut self) -> Parsed<AffineMap> {
        let mut builder = self.affine_inputs()?;
        self.lex.expect_str("->")?;
        self.lex.expect(b'(')?;
        let results = self.list(b')', |parser| parser.sum(&mut builder).map(|result| builder.place(result)))?;
        Ok(AffineMap { exprs: builder.exprs, results: results.into() })
    }

    pub(super) fn integer_set(&mut self) -> Parsed<IntegerSet> {
        let mut builder = self.affine_inputs()?;
        self.lex.expect(b':')?;
        self.lex.expect(b'(')?;
        let constraints = self.list(b')', |parser| {
            let (left, relation) = (parser.sum(&mut builder)?, parser.lex.peek());
            if !(matches!(relation, b'<' | b'>' | b'=') && parser.lex.eat(relation) && parser.lex.eat(b'=')) {
                return Err(parser.lex.expected("`>=`, `<=` or `==`"));
            }
            let right = parser.sum(&mut builder)?;
            let difference =
                if relation == b'<' { builder.subtract(right, left) } else { builder.subtract(left, right) };
            Ok((builder.place(difference), relation == b'='))
        })?;
        Ok(IntegerSet { exprs: builder.exprs, constraints: constraints.into() })
    }

    fn affine_inputs(&mut self) -> Parsed<Builder<'t>> {
        let mut builder = Builder::default();
        self.lex.expect(b'(')?;
        builder.exprs.dimensions = self.affine_names(b')', &mut builder, AffineExpr::Dimension)?;
        if self.lex.eat(b'[') {
            builder.exprs.symbols = self.affine_names(b']', &mut builder, AffineExpr::Symbol)?;
        }
        Ok(builder)
    }

    fn affine_names(&mut self, close: u8, builder: &mut Builder<'t>, input: fn(u32) -> AffineExpr) -> Parsed<u32> {
        let mut count = 0;
        self.list(close, |parser| {
            let (start, name) = (parser.lex.start(), parser.lex.word());
            count += 1;
            match builder.names.insert(name, input(count - 1)) {
                _ if name.is_empty() => Err(parser.lex.expected("a name")),
                Some(_) => Err(parser.lex.error(start, "affine", format!("{} is declared twice", quoted(name)))),
                None => Ok(()),
            }
        })?;
        Ok(count)
    }

    fn sum(&mut self, builder: &mut Builder<'t>) -> Parsed<Term> {
        let mut left = self.product(builder)?;
        while let sign @ (b'+' | b'-') = self.lex.peek()
            && left.height <= limits::NESTING
        {
            self.lex.pos += 1;
            let right = self.product(builder)?;
            left = if sign == b'+' {
                builder.binary(AffineOperator::Add, left, right)
            } else {
                builder.subtract(left, right)
            };
        }
        if left.height > limits::NESTING { Err(too_deep(&self.lex)) } else { Ok(left) }
    }

    fn product(&mut self, builder: &mut Builder<'t>) -> Parsed<Term> {
        use AffineOperator::{CeilDivide, FloorDivide, Modulo, Multiply};
        let start = self.lex.start();
        let mut left = self.factor(builder)?;
        loop {
            let worded =
                [Modulo, FloorDivide, CeilDivide].into_iter().find(|operator| self.lex.eat_word(operator.spelling()));
            let Some(operator) = worded.or_else(|| self.lex.eat(b'*').then_some(Multiply)) else { return Ok(left) };
            let right = self.factor(builder)?;
            if right.uses_dimension && (left.uses_dimension || operator != Multiply) {
                return Err(self.lex.error(
                    start,
                    "affine",
                    "this is not affine: only constants and symbols may multiply or divide",
                ));
            }
            left = builder.binary(operator, left, right);
        }
    }

    fn factor(&mut self, builder: &mut Builder<'t>) -> Parsed<Term> {
        let start = self.lex.start();
        if self.lex.eat(b'(') {
            let inner = self.nested(|parser| parser.sum(builder))?;
            return self.lex.expect(b')').map(|()| inner);
        }
        if self.lex.eat(b'-') {
            return self.nested(|parser| parser.factor(builder)).map(|inner| builder.negate(inner));
        }
        if self.lex.byte().is_ascii_digit() {
            // The lowest constant is written as the negation of a number one past the highest.
            let magnitude: i128 = self.lex.integer()?;
            let value = i64::try_from(-magnitude)
                .map_err(|_| self.lex.error(start, "number", "this number is out of range"))?;
            return Ok(Term::leaf(AffineExpr::Constant(value.wrapping_neg())));
        }
        match self.lex.word() {
            [] => Err(self.lex.expected("an affine expression")),
            name => match builder.names.get(name) {
                Some(&input) => Ok(Term::leaf(input)),
                None => Err(self.lex.error(start, "affine", format!("{} is no dimension or symbol", quoted(name)))),
            },
        }
    }
}
