//! Affine maps and integer sets.

/// What joins two affine expressions. As in MLIR, `a - b` is `a + b * -1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineOperator {
    /// `+`
    Add,
    /// `*`
    Multiply,
    /// `mod`
    Modulo,
    /// `floordiv`
    FloorDivide,
    /// `ceildiv`
    CeilDivide,
}

impl AffineOperator {
    /// How text writes it.
    pub const fn spelling(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Multiply => "*",
            Self::Modulo => "mod",
            Self::FloorDivide => "floordiv",
            Self::CeilDivide => "ceildiv",
        }
    }
}

/// One step of an affine expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineExpr {
    /// A number.
    Constant(i64),
    /// The dimension at this position.
    Dimension(u32),
    /// The symbol at this position.
    Symbol(u32),
    /// An operator, and the indices of its operands among the earlier [`AffineExprs::steps`].
    Binary(AffineOperator, u32, u32),
}

/// Expressions over some dimensions and symbols, as they were written: irloom does not simplify them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AffineExprs {
    /// How many dimensions there are.
    pub dimensions: u32,
    /// How many symbols there are.
    pub symbols: u32,
    /// Every part of every expression.
    pub steps: Vec<AffineExpr>,
}

/// A function from dimensions and symbols to a list of integers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffineMap {
    /// The inputs, and the parts of the results.
    pub exprs: AffineExprs,
    /// The index of each result among the steps.
    pub results: Vec<u32>,
}

impl AffineMap {
    /// The map that returns its `rank` dimensions unchanged.
    pub fn identity(rank: u32) -> Self {
        let steps = (0..rank).map(AffineExpr::Dimension).collect();
        Self { exprs: AffineExprs { dimensions: rank, symbols: 0, steps }, results: (0..rank).collect() }
    }

    /// Whether the map has no symbols and returns its dimensions unchanged.
    pub fn is_identity(&self) -> bool {
        let results = self.results.iter().map(|&result| self.exprs.steps[result as usize]);
        self.exprs.symbols == 0 && results.eq((0..self.exprs.dimensions).map(AffineExpr::Dimension))
    }
}

/// The points that meet some constraints.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IntegerSet {
    /// The inputs, and the parts of the constraints.
    pub exprs: AffineExprs,
    /// The index of each constraint among the steps, and whether it is `== 0` and not `>= 0`.
    pub constraints: Vec<(u32, bool)>,
}
