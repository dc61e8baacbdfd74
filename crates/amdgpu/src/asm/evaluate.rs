//! The values of expressions.

use super::symbols::{Place, State, Symbols};
use crate::object::descriptor::extra_sgprs;
use crate::syntax::{Binary, Function, Node, Scope, Specifier, SymbolId, Unary, Value, lossy};
use crate::target::{Has, Target};
use irloom_base::{Diagnostic, descend, limits};

/// `plus - minus + offset`: what a relocation can say.
#[derive(Clone, Copy, Debug)]
pub struct Address {
    pub plus: Option<SymbolId>,
    pub minus: Option<SymbolId>,
    pub offset: i64,
    pub specifier: Specifier,
}

#[derive(Clone, Copy, Debug)]
pub enum Failure {
    Cycle(SymbolId),
    /// An operator other than `+` and `-` is applied to the address of this symbol.
    NotANumber(SymbolId),
    DivisionByZero,
    TooDeep,
}

impl Address {
    fn number(offset: i64) -> Self {
        Self { plus: None, minus: None, offset, specifier: Specifier::None }
    }

    pub fn constant(self) -> Option<i64> {
        self.as_number().ok()
    }

    fn as_number(self) -> Result<i64, Failure> {
        self.plus.or(self.minus).map_or(Ok(self.offset), |symbol| Err(Failure::NotANumber(symbol)))
    }

    fn negated(self) -> Self {
        Self { plus: self.minus, minus: self.plus, offset: self.offset.wrapping_neg(), ..self }
    }
}

/// The vector registers that a kernel takes. From gfx90a on, accumulators share their file.
pub fn total_vgprs(target: &Target, accumulators: i64, vectors: i64) -> i64 {
    if target.has(Has::GFX90A) && accumulators != 0 {
        (vectors.wrapping_add(3) & !3).wrapping_add(accumulators)
    } else {
        vectors.max(accumulators)
    }
}

impl Symbols {
    #[inline]
    pub fn evaluate(&mut self, value: Value) -> Result<Address, Failure> {
        if !self.memo.is_empty() {
            self.memo = Default::default();
        }
        self.value(value, 0)
    }

    /// The value of something that has to be a number.
    pub fn number(&mut self, value: Value) -> Result<i64, Failure> {
        self.evaluate(value)?.as_number()
    }

    fn value(&mut self, value: Value, depth: u32) -> Result<Address, Failure> {
        let node = match value {
            Value::Constant(value) => return Ok(Address::number(value)),
            Value::Later(_) if depth >= limits::NESTING => return Err(Failure::TooDeep),
            Value::Later(expression) => self.nodes[expression.0],
        };
        let mut inner = |value| descend(depth, || self.value(value, depth + 1));
        match node {
            Node::Symbol(id, specifier) => self.symbol_value(id, specifier, depth),
            Node::Unary(Unary::Plus, operand) => inner(operand),
            Node::Unary(Unary::Minus, operand) => inner(operand).map(Address::negated),
            Node::Unary(operator, operand) => Ok(Address::number(operator.apply(inner(operand)?.as_number()?))),
            Node::Binary(operator @ (Binary::Add | Binary::Subtract), left, right) => {
                let (left, right) = (inner(left)?, inner(right)?);
                self.sum(left, if operator == Binary::Add { right } else { right.negated() })
            }
            Node::Binary(operator, left, right) => {
                let value = operator.apply(inner(left)?.as_number()?, inner(right)?.as_number()?);
                value.map(Address::number).ok_or(Failure::DivisionByZero)
            }
            Node::Call(function, start, count) => {
                let mut arguments = smallvec::SmallVec::<[i64; 8]>::new();
                for index in start..start + count {
                    let argument = self.arguments[index as usize];
                    arguments.push(descend(depth, || self.value(argument, depth + 1))?.as_number()?);
                }
                apply(function, &arguments, &self.target).map(Address::number).ok_or(Failure::DivisionByZero)
            }
        }
    }

    fn symbol_value(&mut self, id: SymbolId, specifier: Specifier, depth: u32) -> Result<Address, Failure> {
        let own = Address { plus: Some(id), specifier, ..Address::number(0) };
        let address = match self[id].state {
            State::Constant(value) => Address::number(value),
            State::Variable(_) if let Some(&known) = self.memo.get(&id) => known?,
            State::Variable(_)
                if let Some(&cause) = self.waiting.get(&id)
                    && self[cause].state == State::Undefined =>
            {
                return Err(Failure::NotANumber(cause));
            }
            State::Variable(expression) => {
                self.memo.insert(id, Err(Failure::Cycle(id)));
                let found = descend(depth, || self.value(Value::Later(expression), depth + 1));
                self.memo.insert(id, found);
                self.remember(id, found);
                found?
            }
            _ => return Ok(own),
        };
        let is_exported = self[id].binding.is_some_and(|binding| binding != crate::object::consts::LOCAL);
        Ok(match (address.constant(), specifier) {
            (Some(_), Specifier::None | Specifier::Absolute64) => address,
            (Some(value), Specifier::AbsoluteLow) => Address::number((value as u32).into()),
            (Some(value), Specifier::AbsoluteHigh) => Address::number((value as u64 >> 32) as i64),
            (None, Specifier::None) if !is_exported || address.minus.is_some() => address,
            (None, _) if !is_exported || self.is_outside(address) => Address { specifier, ..address },
            // A relocation names the alias itself.
            _ => own,
        })
    }

    fn is_outside(&self, address: Address) -> bool {
        address.plus.is_some_and(|base| self[base].state == State::Undefined)
    }

    /// What can no longer change is kept, so that chains of symbols stay short.
    pub fn remember(&mut self, id: SymbolId, found: Result<Address, Failure>) {
        match found {
            Err(Failure::NotANumber(cause)) if self[cause].state == State::Undefined => {
                _ = self.waiting.insert(id, cause)
            }
            Ok(Address { plus: None, minus: None, offset, .. }) => self[id].state = State::Constant(offset),
            Ok(Address { plus: Some(base), minus: None, offset, specifier: Specifier::None })
                if matches!(self[base].state, State::Label(_) | State::Undefined)
                    && self.memo.keys().any(|&met| met != id) =>
            {
                let base = self.reference(base, Specifier::None);
                if let Value::Later(short) = self.node(Node::Binary(Binary::Add, base, Value::Constant(offset))) {
                    self[id].state = State::Variable(short);
                }
            }
            _ => {}
        }
    }

    /// Where a label lies, or an alias that the last evaluation has met.
    pub fn place(&self, id: SymbolId) -> Option<Place> {
        let (mut id, mut offset) = (id, 0i64);
        for _ in 0..limits::NESTING {
            match self[id].state {
                State::Label(place) => {
                    return Some(Place { offset: place.offset.wrapping_add_signed(offset), ..place });
                }
                State::Variable(_) if let Some(&Ok(known)) = self.memo.get(&id) => {
                    (id, offset) = (known.plus.filter(|_| known.minus.is_none())?, offset.wrapping_add(known.offset));
                }
                _ => return None,
            }
        }
        None
    }

    /// Adds two addresses. Two places of one section leave only their distance.
    fn sum(&mut self, left: Address, right: Address) -> Result<Address, Failure> {
        let (mut plus, mut minus) = ([left.plus, right.plus], [left.minus, right.minus]);
        let mut offset = left.offset.wrapping_add(right.offset);
        let specifier = if left.specifier == Specifier::None { right.specifier } else { left.specifier };
        for (first, second) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let (Some(a), Some(b), Specifier::None) = (plus[first], minus[second], specifier) else { continue };
            let distance = match (self.place(a), self.place(b)) {
                _ if a == b => 0,
                (Some(a), Some(b)) if a.section == b.section => a.offset.wrapping_sub(b.offset) as i64,
                _ => continue,
            };
            (plus[first], minus[second], offset) = (None, None, offset.wrapping_add(distance));
        }
        let single = |pair: [Option<SymbolId>; 2]| match pair {
            [Some(_), Some(second)] => Err(Failure::NotANumber(second)),
            [first, second] => Ok(first.or(second)),
        };
        Ok(Address { plus: single(plus)?, minus: single(minus)?, offset, specifier })
    }

    pub fn explain(&self, failure: Failure) -> Diagnostic {
        let name = |id| lossy(self.name(id));
        match failure {
            Failure::Cycle(id) => {
                Diagnostic::error("symbol-cycle", format!("the value of `{}` depends on itself", name(id)))
            }
            Failure::NotANumber(id) if self[id].state == State::Undefined => self.undefined(id),
            Failure::NotANumber(id) => {
                Diagnostic::error("not-constant", format!("this needs a number, but `{}` is an address", name(id)))
                    .with_help("the distance between two labels of one section is a number")
            }
            Failure::DivisionByZero => Diagnostic::error("division-by-zero", "this divides by zero"),
            Failure::TooDeep => {
                Diagnostic::error("too-deep", format!("this value is nested more than {} deep", limits::NESTING))
            }
        }
    }

    pub fn undefined(&self, id: SymbolId) -> Diagnostic {
        let name = lossy(self.name(id));
        if name.is_empty() {
            return Diagnostic::error("undefined-label", "no label with this number comes after this line");
        }
        let defined =
            (0..self.list.len().min(1000) as u32).map(SymbolId).filter(|&id| self[id].state != State::Undefined);
        let error = Diagnostic::error("undefined-symbol", format!("`{name}` is not defined"));
        crate::suggest(error, &name, defined.filter_map(|id| str::from_utf8(self.name(id)).ok()))
    }
}

fn apply(function: Function, arguments: &[i64], target: &Target) -> Option<i64> {
    match (function, arguments) {
        (Function::Max, _) => arguments.iter().copied().max(),
        (Function::Or, _) => Some(arguments.iter().fold(0, |all, next| all | next)),
        (Function::ExtraSgprs, &[vcc, scratch, xnack]) => {
            Some(extra_sgprs(target, vcc != 0, scratch != 0, xnack != 0) as i64)
        }
        (Function::TotalVgprs, &[accumulators, vectors]) => Some(total_vgprs(target, accumulators, vectors)),
        (Function::AlignTo, &[value, unit]) => {
            (value as u64).checked_next_multiple_of(unit as u64).map(|value| value as i64)
        }
        (Function::Occupancy, &[most, granule, file, generation, start, sgprs, vgprs]) => {
            // Compilers number gfx6 as 5, and so on.
            let by_sgprs =
                crate::info::waves_by_sgprs(generation.clamp(0, 20) as u8 + 1, sgprs as u64).unwrap_or(most as u64);
            let by_vgprs =
                (file as u64).checked_div((vgprs as u64).max(1).checked_next_multiple_of(granule as u64)?)?.max(1);
            let limits = [(sgprs, by_sgprs), (vgprs, by_vgprs.min(most as u64))];
            Some(
                limits
                    .into_iter()
                    .filter(|&(count, _)| count != 0)
                    .fold(start as u64, |waves, (_, limit)| waves.min(limit)) as i64,
            )
        }
        _ => None,
    }
}
