//! Expressions. Whatever is constant is folded while it is read; the rest becomes nodes of a [`Scope`].

use super::cursor::{Cursor, Parsed, is_word_byte};
use irloom_base::{descend, limits};

/// It is as wide as a constant, so that a [`Value`] is passed in registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ExprId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    Constant(i64),
    Later(ExprId),
}

#[derive(Clone, Copy, Debug)]
pub enum Node {
    Symbol(SymbolId, Specifier),
    Unary(Unary, Value),
    Binary(Binary, Value, Value),
    /// A function, and where its arguments lie in the scope's list.
    Call(Function, u32, u32),
}

/// What follows `@`: which address of a symbol is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Specifier {
    None,
    Got,
    GotLow,
    GotHigh,
    RelativeLow,
    RelativeHigh,
    Relative64,
    AbsoluteLow,
    AbsoluteHigh,
    Absolute64,
}

impl Specifier {
    /// Each with its name and its type of relocation.
    pub const ALL: [(Self, &str, u32); 9] = [
        (Self::GotLow, "gotpcrel32@lo", 8),
        (Self::GotHigh, "gotpcrel32@hi", 9),
        (Self::RelativeLow, "rel32@lo", 10),
        (Self::RelativeHigh, "rel32@hi", 11),
        (Self::AbsoluteLow, "abs32@lo", 1),
        (Self::AbsoluteHigh, "abs32@hi", 2),
        (Self::Got, "gotpcrel", 7),
        (Self::Relative64, "rel64", 5),
        (Self::Absolute64, "abs64", 3),
    ];

    pub fn row(self) -> Option<(&'static str, u32)> {
        Self::ALL.iter().find(|row| row.0 == self).map(|&(_, name, relocation)| (name, relocation))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Plus = b'+' as isize,
    Minus = b'-' as isize,
    Not = b'~' as isize,
    IsZero = b'!' as isize,
}

impl Unary {
    pub fn apply(self, value: i64) -> i64 {
        match self {
            Self::Plus => value,
            Self::Minus => value.wrapping_neg(),
            Self::Not => !value,
            Self::IsZero => (value == 0).into(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Either,
    Both,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Add,
    Subtract,
    Or,
    OrNot,
    Xor,
    And,
    Multiply,
    Divide,
    Remainder,
    ShiftLeft,
    ShiftRight,
}

impl Binary {
    pub fn spelling(self) -> &'static str {
        ["||", "&&", "==", "!=", "<", "<=", ">", ">=", "+", "-", "|", "!", "^", "&", "*", "/", "%", "<<", ">>"]
            [self as usize]
    }

    /// As in GNU as, the bitwise operators bind more tightly than `+` and `-`.
    fn precedence(self) -> u8 {
        const PRECEDENCES: &[u8] = &[1, 2, 3, 3, 3, 3, 3, 3, 4, 4, 5, 5, 5, 5, 6, 6, 6, 6, 6];
        PRECEDENCES[self as usize]
    }

    /// The result, unless it is a division by zero. A comparison that holds gives -1.
    #[inline]
    pub fn apply(self, a: i64, b: i64) -> Option<i64> {
        Some(match self {
            Self::Either => (a != 0 || b != 0).into(),
            Self::Both => (a != 0 && b != 0).into(),
            Self::Equal => -i64::from(a == b),
            Self::Unequal => -i64::from(a != b),
            Self::Less => -i64::from(a < b),
            Self::AtMost => -i64::from(a <= b),
            Self::Greater => -i64::from(a > b),
            Self::AtLeast => -i64::from(a >= b),
            Self::Add => a.wrapping_add(b),
            Self::Subtract => a.wrapping_sub(b),
            Self::Or => a | b,
            Self::OrNot => a | !b,
            Self::Xor => a ^ b,
            Self::And => a & b,
            Self::Multiply => a.wrapping_mul(b),
            Self::Divide | Self::Remainder if b == 0 => return None,
            Self::Divide => a.wrapping_div(b),
            Self::Remainder => a.wrapping_rem(b),
            Self::ShiftLeft => a.wrapping_shl(b as u32),
            Self::ShiftRight => (a as u64).wrapping_shr(b as u32) as i64,
        })
    }
}

/// The functions with which compilers work out a kernel's resources.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Max,
    Or,
    ExtraSgprs,
    TotalVgprs,
    AlignTo,
    Occupancy,
}

impl Function {
    /// Each with its name and its number of arguments, where zero means any.
    pub const ALL: [(Self, &str, usize); 6] = [
        (Self::Max, "max", 0),
        (Self::Or, "or", 0),
        (Self::ExtraSgprs, "extrasgprs", 3),
        (Self::TotalVgprs, "totalnumvgprs", 2),
        (Self::AlignTo, "alignto", 2),
        (Self::Occupancy, "occupancy", 7),
    ];
}

/// The symbols that expressions see, and the store for their nodes.
pub trait Scope: Send {
    /// A symbol's value if it is a plain constant, and otherwise a reference. `.` is the current place.
    fn symbol(&mut self, name: &[u8], specifier: Specifier) -> Value;
    /// The next or the previous label with this number.
    fn numbered_label(&mut self, number: u64, forward: bool) -> Option<Value>;
    fn node(&mut self, node: Node) -> Value;
    fn call(&mut self, function: Function, arguments: &[Value]) -> Value;
    /// The value, if it is known by now.
    fn constant(&mut self, expression: ExprId) -> Option<i64>;
}

/// The scope for text that stands alone.
#[derive(Default)]
pub struct NoSymbols {
    /// Whether the text needed more.
    pub missed: bool,
}

impl NoSymbols {
    fn miss(&mut self) -> Value {
        self.missed = true;
        Value::Later(ExprId(0))
    }
}

impl Scope for NoSymbols {
    fn symbol(&mut self, _: &[u8], _: Specifier) -> Value {
        self.miss()
    }

    fn numbered_label(&mut self, _: u64, _: bool) -> Option<Value> {
        Some(self.miss())
    }

    fn node(&mut self, _: Node) -> Value {
        self.miss()
    }

    fn call(&mut self, _: Function, _: &[Value]) -> Value {
        self.miss()
    }

    fn constant(&mut self, _: ExprId) -> Option<i64> {
        None
    }
}

impl Cursor<'_> {
    /// An expression, which is a constant if its value is known by now.
    #[inline(always)]
    pub fn expression(&mut self, scope: &mut dyn Scope) -> Parsed<Value> {
        let value = self.unfolded(scope)?;
        Ok(fold(value, scope))
    }

    /// An expression in which only plain constants are folded.
    #[inline(always)]
    pub fn unfolded(&mut self, scope: &mut dyn Scope) -> Parsed<Value> {
        let first = self.primary(scope, 0)?;
        if matches!(self.peek(), b',' | b'\n' | b':' | b']' | b')') {
            Ok(first)
        } else {
            self.operations(scope, first, 1, 0)
        }
    }

    /// An expression without a binary operator, as it stands between the bars of an absolute value.
    pub fn simple_expression(&mut self, scope: &mut dyn Scope) -> Parsed<Value> {
        let value = self.primary(scope, 0)?;
        Ok(fold(value, scope))
    }

    /// An expression whose value has to be known by now.
    #[inline(always)]
    pub fn integer(&mut self, scope: &mut dyn Scope) -> Parsed<i64> {
        let start = self.at;
        match self.expression(scope)? {
            Value::Constant(value) => Ok(value),
            Value::Later(_) => self.not_constant(start),
        }
    }

    #[cold]
    pub fn not_constant<T>(&mut self, start: usize) -> Parsed<T> {
        let message = format!("the value of `{}` is not known here", super::lossy(self.since(start)));
        self.refuse(start, "not-constant", message, "use numbers, and symbols that are set on earlier lines")
    }

    /// An integer from `least` to `most`.
    #[inline(always)]
    pub fn bounded(&mut self, scope: &mut dyn Scope, what: &str, least: i64, most: i64) -> Parsed<i64> {
        let start = self.at;
        let value = self.integer(scope)?;
        self.check_range(start, what, value, least, most)
    }

    #[inline(always)]
    pub fn check_range(&mut self, start: usize, what: &str, value: i64, least: i64, most: i64) -> Parsed<i64> {
        if (least..=most).contains(&value) {
            return Ok(value);
        }
        self.out_of_range(start, what, value, least, most)
    }

    #[cold]
    fn out_of_range(&mut self, start: usize, what: &str, value: i64, least: i64, most: i64) -> Parsed<i64> {
        self.fail(start, "out-of-range", format!("{what} must be from {least} to {most}, but is {value}"))
    }

    /// The operator that comes next, and its length.
    #[inline(always)]
    fn operator(&self) -> Option<(Binary, usize)> {
        let next = || self.byte(self.at + 1);
        Some(match self.peek() {
            b'+' => (Binary::Add, 1),
            b'-' => (Binary::Subtract, 1),
            b'*' => (Binary::Multiply, 1),
            b'%' => (Binary::Remainder, 1),
            b'^' => (Binary::Xor, 1),
            b'/' if next() != b'/' => (Binary::Divide, 1),
            b'|' if next() == b'|' => (Binary::Either, 2),
            b'|' => (Binary::Or, 1),
            b'&' if next() == b'&' => (Binary::Both, 2),
            b'&' => (Binary::And, 1),
            b'=' if next() == b'=' => (Binary::Equal, 2),
            b'!' if next() == b'=' => (Binary::Unequal, 2),
            b'!' => (Binary::OrNot, 1),
            b'<' => match next() {
                b'<' => (Binary::ShiftLeft, 2),
                b'=' => (Binary::AtMost, 2),
                b'>' => (Binary::Unequal, 2),
                _ => (Binary::Less, 1),
            },
            b'>' => match next() {
                b'>' => (Binary::ShiftRight, 2),
                b'=' => (Binary::AtLeast, 2),
                _ => (Binary::Greater, 1),
            },
            _ => return None,
        })
    }

    /// Applies to `left` the operators that follow, as long as they bind at least as tightly as `weakest`.
    fn operations(&mut self, scope: &mut dyn Scope, mut left: Value, weakest: u8, depth: u32) -> Parsed<Value> {
        let mut next = self.operator();
        while let Some((operator, length)) = next.filter(|(next, _)| next.precedence() >= weakest) {
            let start = self.at;
            self.advance_to(start + length);
            let mut right = self.primary(scope, depth)?;
            next = self.operator();
            if next.is_some_and(|(next, _)| next.precedence() > operator.precedence()) {
                right = self.operations(scope, right, operator.precedence() + 1, depth)?;
                next = self.operator();
            }
            left = match (left, right) {
                (Value::Constant(a), Value::Constant(b)) => match operator.apply(a, b) {
                    Some(value) => Value::Constant(value),
                    None => return self.fail(start, "division-by-zero", "this divides by zero"),
                },
                _ => scope.node(Node::Binary(operator, left, right)),
            };
        }
        Ok(left)
    }

    #[inline(always)]
    fn primary(&mut self, scope: &mut dyn Scope, depth: u32) -> Parsed<Value> {
        match self.short_integer() {
            Some(value) => Ok(Value::Constant(value)),
            None if self.peek().is_ascii_alphabetic() => self.reference(scope, depth),
            None => self.other_primary(scope, depth),
        }
    }

    fn other_primary(&mut self, scope: &mut dyn Scope, depth: u32) -> Parsed<Value> {
        let start = self.at;
        let unary = match self.peek() {
            b'0'..=b'9' => return self.number(scope),
            b'\'' => return self.character().map(Value::Constant),
            b'.' if let Some(value) = self.float() => return Ok(Value::Constant(value.to_bits() as i64)),
            opening @ (b'(' | b'[') => {
                self.eat(opening);
                let inner = self.nested(scope, depth)?;
                return self.expect(if opening == b'(' { b')' } else { b']' }).map(|()| inner);
            }
            b'+' => Unary::Plus,
            b'-' => Unary::Minus,
            b'~' => Unary::Not,
            b'!' => Unary::IsZero,
            byte if byte == b'"' || is_word_byte(byte) => return self.reference(scope, depth),
            _ => return self.expected("an expression"),
        };
        self.advance_to(start + 1);
        self.check_depth(depth)?;
        Ok(match descend(depth, || self.primary(scope, depth + 1))? {
            Value::Constant(value) => Value::Constant(unary.apply(value)),
            operand => scope.node(Node::Unary(unary, operand)),
        })
    }

    fn check_depth(&mut self, depth: u32) -> Parsed {
        if depth < limits::NESTING {
            return Ok(());
        }
        self.fail(self.at, "too-deep", format!("this expression is nested more than {} deep", limits::NESTING))
    }

    fn nested(&mut self, scope: &mut dyn Scope, depth: u32) -> Parsed<Value> {
        self.check_depth(depth)?;
        descend(depth, || {
            let first = self.primary(scope, depth + 1)?;
            self.operations(scope, first, 1, depth + 1)
        })
    }

    fn number(&mut self, scope: &mut dyn Scope) -> Parsed<Value> {
        let start = self.at;
        if let (Some(number), end) = self.digits(start, 10)
            && let direction @ (b'b' | b'f') = self.byte(end)
            && !is_word_byte(self.byte(end + 1))
        {
            self.advance_to(end + 1);
            return match scope.numbered_label(number as u64, direction == b'f') {
                Some(label) => Ok(label),
                None => self.fail(start, "undefined-label", format!("no label `{number}:` comes before this line")),
            };
        }
        if let Some(value) = self.float() {
            return Ok(Value::Constant(value.to_bits() as i64));
        }
        match u64::try_from(self.wide_integer()?) {
            Ok(value) => Ok(Value::Constant(value as i64)),
            Err(_) => self.fail(start, "bad-number", "this number does not fit in 64 bits"),
        }
    }

    fn reference(&mut self, scope: &mut dyn Scope, depth: u32) -> Parsed<Value> {
        let (start, word) = (self.at, self.word());
        if !word.is_empty() && !matches!(self.peek(), b'(' | b'@') {
            return Ok(scope.symbol(word, Specifier::None));
        }
        self.at = start;
        self.qualified_reference(scope, depth)
    }

    /// A call, a name in quotes, or a name with `@`.
    #[inline(never)]
    fn qualified_reference(&mut self, scope: &mut dyn Scope, depth: u32) -> Parsed<Value> {
        let (start, name) = (self.at, self.name()?);
        if self.peek() == b'('
            && let Some(&(function, name, count)) = Function::ALL.iter().find(|row| row.1.as_bytes() == &*name)
        {
            self.eat(b'(');
            let mut arguments = smallvec::SmallVec::<[Value; 8]>::new();
            while arguments.is_empty() || self.eat(b',') {
                arguments.push(self.nested(scope, depth)?);
            }
            self.expect(b')')?;
            if count != 0 && arguments.len() != count {
                return self.fail(start, "syntax", format!("`{name}` takes {count} arguments"));
            }
            return Ok(scope.call(function, &arguments));
        }
        let specifier = if self.eat(b'@') { self.specifier()? } else { Specifier::None };
        Ok(scope.symbol(&name, specifier))
    }

    fn specifier(&mut self) -> Parsed<Specifier> {
        for (specifier, name, _) in Specifier::ALL {
            let end = self.at + name.len();
            if self.text.get(self.at..end).is_some_and(|text| text.eq_ignore_ascii_case(name.as_bytes()))
                && !is_word_byte(self.byte(end))
            {
                self.advance_to(end);
                return Ok(specifier);
            }
        }
        self.choice("a kind of address", &Specifier::ALL.map(|row| row.1)).map(|index| Specifier::ALL[index].0)
    }
}

#[inline(always)]
fn fold(value: Value, scope: &mut dyn Scope) -> Value {
    match value {
        Value::Later(expression) => scope.constant(expression).map_or(value, Value::Constant),
        Value::Constant(_) => value,
    }
}
