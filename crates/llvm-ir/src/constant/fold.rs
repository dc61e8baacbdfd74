//! Constant expressions, simplified as LLVM simplifies them when it reads a file.

use super::{ConstId, ConstantKind, Constants, Expr};
use crate::{Flags, Opcode, Predicate, Type, TypeId, Types};
use num_bigint::BigInt;
use rustc_apfloat::{Float, FloatConvert, Round, ieee};

/// The longest vector that folding spells out element by element, when its text did not.
const LONGEST_VECTOR: u32 = 1 << 16;

impl Constants {
    /// The value of `expr`, whose result has type `ty`. It stays an expression if it cannot be worked out.
    pub fn expr(&self, types: &Types, ty: TypeId, expr: Expr) -> ConstId {
        Folder { constants: self, types }.expr(ty, expr)
    }

    /// The number of the floating-point type `ty` that is nearest to `value`. For a vector type, each element is that.
    pub fn float(&self, types: &Types, ty: TypeId, value: f64) -> Option<ConstId> {
        let (bits, element) = (u128::from(value.to_bits()), types.scalar(ty));
        let number = match element {
            TypeId::DOUBLE | TypeId::PPC_FP128 => self.intern(element, ConstantKind::Float(bits)),
            _ => Folder { constants: self, types }.float(element, widen::<ieee::Double>(bits)?)?,
        };
        Some(if element == ty { number } else { self.splat(ty, number) })
    }

    /// The `double` that is nearest to a floating-point number.
    pub fn as_f64(&self, types: &Types, id: ConstId) -> Option<f64> {
        let bits = match (self[id].ty, &self[id].kind) {
            (TypeId::DOUBLE | TypeId::PPC_FP128, &ConstantKind::Float(bits)) => bits,
            _ => narrow::<ieee::Double>(Folder { constants: self, types }.as_quad(id)?),
        };
        Some(f64::from_bits(bits as u64))
    }
}

fn widen<F: FloatConvert<ieee::Quad>>(bits: u128) -> Option<ieee::Quad> {
    Some(F::from_bits(bits).convert(&mut false).value)
}

fn narrow<F: Float>(number: ieee::Quad) -> u128
where
    ieee::Quad: FloatConvert<F>,
{
    number.convert_r(Round::NearestTiesToEven, &mut false).value.to_bits()
}

#[derive(Clone, Copy)]
struct Folder<'a> {
    constants: &'a Constants,
    types: &'a Types,
}

impl<'a> Folder<'a> {
    fn kind(self, id: ConstId) -> &'a ConstantKind {
        &self.constants[id].kind
    }

    fn type_of(self, id: ConstId) -> TypeId {
        self.constants[id].ty
    }

    fn as_expr(self, id: ConstId) -> Option<&'a Expr> {
        if let ConstantKind::Expr(expr) = self.kind(id) { Some(expr) } else { None }
    }

    fn expr(self, ty: TypeId, mut expr: Expr) -> ConstId {
        let folded = match (expr.opcode, &expr.operands[..]) {
            (opcode, &[value]) if opcode.is_cast() => self.cast(opcode, value, ty),
            (opcode, &[left, right]) if opcode.is_binary() => self.binary(opcode, left, right),
            (Opcode::GetElementPtr, &[base, ref indices @ ..]) => {
                self.address(ty, base, indices, expr.in_range.is_some())
            }
            (Opcode::ExtractElement, &[vector, index]) => self.extract_element(ty, vector, index),
            (Opcode::InsertElement, &[vector, element, index]) => self.insert_element(vector, element, index),
            (Opcode::ShuffleVector, &[first, second, mask]) => self.shuffle(ty, first, second, mask),
            (Opcode::ICmp | Opcode::FCmp, &[left, right]) => {
                expr.predicate.and_then(|test| self.compare(ty, test, left, right))
            }
            (Opcode::Select, &[condition, yes, no]) => self.select(ty, condition, yes, no),
            (Opcode::FNeg, &[value]) => self.negate(value),
            (Opcode::ExtractValue, &[aggregate, ref path @ ..]) => path.iter().try_fold(aggregate, |outer, &index| {
                self.constants.member(self.types, outer, self.constants.as_u64(self.types, index)?)
            }),
            (Opcode::InsertValue, &[aggregate, value, ref path @ ..]) => self.insert_value(aggregate, value, path),
            _ => None,
        };
        folded.unwrap_or_else(|| {
            if expr.opcode == Opcode::GetElementPtr {
                self.align_indices(ty, &mut expr);
            }
            self.constants.intern(ty, ConstantKind::Expr(expr.into()))
        })
    }

    /// Builds a vector of type `ty` from `element(index)`. When `operands` are all uniform, one element does.
    fn each_element(
        self,
        ty: TypeId,
        operands: &[ConstId],
        element: impl Fn(u64) -> Option<ConstId>,
    ) -> Option<ConstId> {
        let (len, scalable) = self.types.vector_shape(ty)?;
        if operands.iter().all(|&operand| self.constants.splat_value(self.types, operand).is_some()) {
            return Some(self.constants.splat(ty, element(0)?));
        }
        self.spell_out(ty, (!scalable).then_some(len)?, element)
    }

    fn spell_out(self, ty: TypeId, len: u32, element: impl Fn(u64) -> Option<ConstId>) -> Option<ConstId> {
        let elements = (0..u64::from(len)).map(element);
        Some(self.constants.aggregate(
            self.types,
            ty,
            &(len <= LONGEST_VECTOR).then(|| elements.collect::<Option<Vec<_>>>())??,
        ))
    }

    fn element(self, vector: ConstId, index: u64) -> Option<ConstId> {
        self.constants.member(self.types, vector, index)
    }

    fn cast(self, opcode: Opcode, value: ConstId, to: TypeId) -> Option<ConstId> {
        use Opcode::*;
        let (constants, types, from) = (self.constants, self.types, self.type_of(value));
        match self.kind(value) {
            _ if opcode == BitCast && from == to => Some(value),
            ConstantKind::Poison => Some(constants.poison(to)),
            ConstantKind::Undef if matches!(opcode, ZExt | SExt | UiToFp | SiToFp) => Some(constants.zero(types, to)),
            ConstantKind::Undef => Some(constants.undef(to)),
            _ if constants.is_zero(value) && opcode != AddrSpaceCast && to != TypeId::X86_AMX => {
                Some(constants.zero(types, to))
            }
            ConstantKind::Expr(inner) if inner.opcode.is_cast() => {
                let source = *inner.operands.first()?;
                let joined = self.joined_cast(inner.opcode, opcode, self.type_of(source), to)?;
                Some(self.expr(to, Expr::new(joined, &[source])))
            }
            ConstantKind::Splat(_) | ConstantKind::Aggregate(_) | ConstantKind::Zero
                if types.is_vector(from) && types.vector_shape(from) == types.vector_shape(to) =>
            {
                let cast = |index| Some(self.expr(types.scalar(to), Expr::new(opcode, &[self.element(value, index)?])));
                self.each_element(to, &[value], cast)
            }
            _ if opcode == BitCast => self.reinterpret(value, to),
            ConstantKind::Int(_) | ConstantKind::WideInt(_) => {
                let (signed, unsigned) = (constants.as_signed(value)?, || constants.as_unsigned(types, value));
                match opcode {
                    Trunc | SExt => Some(constants.big_int(types, to, signed)),
                    ZExt => Some(constants.big_int(types, to, unsigned()?)),
                    SiToFp => self.float(to, ieee::Quad::from_i128(signed.try_into().ok()?).value),
                    UiToFp => self.float(to, ieee::Quad::from_u128(unsigned()?.try_into().ok()?).value),
                    _ => None,
                }
            }
            ConstantKind::Float(_) if matches!(opcode, FpTrunc | FpExt) => self.float(to, self.as_quad(value)?),
            ConstantKind::Float(_) if matches!(opcode, FpToSi | FpToUi) => {
                let (number, bits) = (self.as_quad(value)?, types.int_bits(to).filter(|&bits| bits <= 128)? as usize);
                let whole = if opcode == FpToSi {
                    number.to_i128(bits).map(BigInt::from)
                } else {
                    number.to_u128(bits).map(BigInt::from)
                };
                let is_invalid = whole.status.contains(rustc_apfloat::Status::INVALID_OP);
                Some(if is_invalid { constants.poison(to) } else { constants.big_int(types, to, whole.value) })
            }
            _ => None,
        }
    }

    /// The one cast that does the work of two, where that needs no data layout.
    fn joined_cast(self, first: Opcode, second: Opcode, from: TypeId, to: TypeId) -> Option<Opcode> {
        use Opcode::*;
        match (first, second) {
            (BitCast, BitCast) | (Trunc, Trunc) | (PtrToInt, Trunc) | (ZExt, ZExt | SExt) | (SExt, SExt) => Some(first),
            (AddrSpaceCast, AddrSpaceCast) => Some(if from == to { BitCast } else { AddrSpaceCast }),
            (ZExt, IntToPtr) => Some(IntToPtr),
            (ZExt | SExt, Trunc) => match self.types.int_bits(from)?.cmp(&self.types.int_bits(to)?) {
                std::cmp::Ordering::Less => Some(first),
                std::cmp::Ordering::Equal => Some(BitCast),
                std::cmp::Ordering::Greater => Some(Trunc),
            },
            _ => None,
        }
    }

    fn reinterpret(self, value: ConstId, to: TypeId) -> Option<ConstId> {
        let (constants, types, from) = (self.constants, self.types, self.type_of(value));
        let is_all_ones = constants.splat_value(types, value).and_then(|element| constants.as_i64(element)) == Some(-1);
        match *self.kind(value) {
            _ if is_all_ones && types.is_int(types.scalar(to)) => Some(constants.int(types, to, -1)),
            _ if is_all_ones && types.is_vector(to) => {
                let element = types.scalar(to);
                let ones = constants.int(types, types.int(element.float_bits()?), -1);
                Some(constants.splat(to, self.reinterpret(ones, element)?))
            }
            ConstantKind::Int(_) | ConstantKind::WideInt(_) | ConstantKind::Float(_) if types.is_vector(to) => {
                let single = constants.splat(types.vector(1, from), value);
                Some(self.expr(to, Expr::new(Opcode::BitCast, &[single])))
            }
            // The order of its halves depends on the target.
            _ if from == TypeId::PPC_FP128 || to == TypeId::PPC_FP128 => None,
            ConstantKind::Float(bits) if types.is_int(to) => Some(constants.big_int(types, to, bits.into())),
            _ if to.is_float() => {
                Some(constants.intern(to, ConstantKind::Float(constants.as_unsigned(types, value)?.try_into().ok()?)))
            }
            _ => None,
        }
    }

    /// A floating-point constant in the format that holds all the IEEE ones exactly.
    fn as_quad(self, value: ConstId) -> Option<ieee::Quad> {
        let ConstantKind::Float(bits) = *self.kind(value) else { return None };
        match self.type_of(value) {
            TypeId::HALF => widen::<ieee::Half>(bits),
            TypeId::BFLOAT => widen::<ieee::BFloat>(bits),
            TypeId::FLOAT => widen::<ieee::Single>(bits),
            TypeId::DOUBLE => widen::<ieee::Double>(bits),
            TypeId::X86_FP80 => widen::<ieee::X87DoubleExtended>(bits),
            TypeId::FP128 => widen::<ieee::Quad>(bits),
            _ => None,
        }
    }

    fn float(self, ty: TypeId, number: ieee::Quad) -> Option<ConstId> {
        let bits = match ty {
            TypeId::HALF => narrow::<ieee::Half>(number),
            TypeId::BFLOAT => narrow::<ieee::BFloat>(number),
            TypeId::FLOAT => narrow::<ieee::Single>(number),
            TypeId::DOUBLE => narrow::<ieee::Double>(number),
            TypeId::X86_FP80 => narrow::<ieee::X87DoubleExtended>(number),
            TypeId::FP128 => number.to_bits(),
            _ => return None,
        };
        Some(self.constants.intern(ty, ConstantKind::Float(bits)))
    }

    fn negate(self, value: ConstId) -> Option<ConstId> {
        let ty = self.type_of(value);
        match self.kind(value) {
            ConstantKind::Undef | ConstantKind::Poison => Some(value),
            ConstantKind::Float(_) => self.float(ty, -self.as_quad(value)?),
            _ => self.each_element(ty, &[value], |index| self.negate(self.element(value, index)?)),
        }
    }

    fn binary(self, opcode: Opcode, left: ConstId, right: ConstId) -> Option<ConstId> {
        use Opcode::*;
        let (constants, types, ty) = (self.constants, self.types, self.type_of(left));
        let commutes = matches!(opcode, Add | Mul | And | Or | Xor);
        let identity = match opcode {
            Add | Sub | Or | Xor | Shl | LShr | AShr => Some(0),
            Mul | UDiv | SDiv => Some(1),
            And => Some(-1),
            _ => None,
        };
        let is_identity = |operand| identity.is_some_and(|identity| operand == constants.int(types, ty, identity));
        let undefined = (constants.is_undefined(left), constants.is_undefined(right));
        match () {
            () if is_identity(right) => Some(left),
            () if commutes && is_identity(left) => Some(right),
            () if constants.is_poison(left) || constants.is_poison(right) => Some(constants.poison(ty)),
            () if matches!(opcode, Mul | And) && (constants.is_zero(left) || constants.is_zero(right)) => {
                Some(constants.zero(types, ty))
            }
            () if types.is_vector(ty) => self.each_element(ty, &[left, right], |index| {
                let operands = [self.element(left, index)?, self.element(right, index)?];
                Some(self.expr(types.scalar(ty), Expr::new(opcode, &operands)))
            }),
            () if opcode == Xor && undefined == (true, true) => Some(constants.zero(types, ty)),
            () if undefined != (false, false) => matches!(opcode, Add | Sub | Xor).then(|| constants.undef(ty)),
            () if ty.is_float() => self.float_arithmetic(opcode, left, right),
            () if constants.as_signed(left).is_some() && constants.as_signed(right).is_some() => {
                self.arithmetic(opcode, left, right)
            }
            () if ty == TypeId::I1 && matches!(opcode, Add | Sub) => {
                Some(self.expr(ty, Expr::new(Xor, &[left, right])))
            }
            () => {
                // (a + 1) + 2 is a + 3.
                let (nested, number) = if self.as_expr(left).is_some() { (left, right) } else { (right, left) };
                let inner = self.as_expr(nested).filter(|inner| commutes && inner.opcode == opcode)?;
                let &[first, second] = &inner.operands[..] else { return None };
                Some(self.expr(ty, Expr::new(opcode, &[first, self.arithmetic(opcode, second, number)?])))
            }
        }
    }

    fn arithmetic(self, opcode: Opcode, left: ConstId, right: ConstId) -> Option<ConstId> {
        use Opcode::*;
        let (constants, types, ty) = (self.constants, self.types, self.type_of(left));
        let (a, b) = if matches!(opcode, UDiv | URem | LShr) {
            (constants.as_unsigned(types, left)?, constants.as_unsigned(types, right)?)
        } else {
            (constants.as_signed(left)?, constants.as_signed(right)?)
        };
        let shift = constants.as_u64(types, right).filter(|&shift| Some(shift) < types.int_bits(ty).map(u64::from));
        let value = match opcode {
            Add => Some(a + b),
            Sub => Some(a - b),
            Mul => Some(a * b),
            And => Some(a & b),
            Or => Some(a | b),
            Xor => Some(a ^ b),
            UDiv | SDiv => a.checked_div(&b),
            URem | SRem => (b != BigInt::ZERO).then(|| a % b),
            Shl => shift.map(|shift| a << shift),
            LShr | AShr => shift.map(|shift| a >> shift),
            _ => return None,
        };
        Some(value.map_or_else(|| constants.poison(ty), |value| constants.big_int(types, ty, value)))
    }

    /// Working in the widest format and then rounding is exact for all but the 80-bit one.
    fn float_arithmetic(self, opcode: Opcode, left: ConstId, right: ConstId) -> Option<ConstId> {
        let (ty, a, b) = (self.type_of(left), self.as_quad(left)?, self.as_quad(right)?);
        let value = match opcode {
            Opcode::FAdd => a + b,
            Opcode::FSub => a - b,
            Opcode::FMul => a * b,
            Opcode::FDiv => a / b,
            Opcode::FRem => a % b,
            _ => return None,
        };
        (ty != TypeId::X86_FP80 || value.status.is_empty()).then(|| self.float(ty, value.value))?
    }

    fn compare(self, ty: TypeId, test: Predicate, left: ConstId, right: ConstId) -> Option<ConstId> {
        use std::cmp::Ordering::*;
        let (constants, types) = (self.constants, self.types);
        if types.is_vector(ty) {
            let element =
                |index| self.compare(TypeId::I1, test, self.element(left, index)?, self.element(right, index)?);
            return self.each_element(ty, &[left, right], element);
        }
        let holds = if test.opcode() == Opcode::FCmp {
            // The code of a floating-point test has one bit for each outcome.
            let outcome = self.as_quad(left)?.partial_cmp(&self.as_quad(right)?);
            test.code() >> [Some(Equal), Some(Greater), Some(Less), None].iter().position(|&bit| bit == outcome)? & 1
                == 1
        } else {
            let is_signed = test.code() >= Predicate::SGT.code();
            let number = |operand| match () {
                () if constants.is_zero(operand) => Some(BigInt::ZERO),
                () if is_signed => constants.as_signed(operand),
                () => constants.as_unsigned(types, operand),
            };
            let order = number(left)?.cmp(&number(right)?);
            match test {
                Predicate::EQ => order.is_eq(),
                Predicate::NE => order.is_ne(),
                Predicate::UGT | Predicate::SGT => order.is_gt(),
                Predicate::UGE | Predicate::SGE => order.is_ge(),
                Predicate::ULT | Predicate::SLT => order.is_lt(),
                _ => order.is_le(),
            }
        };
        Some(constants.int(types, ty, holds.into()))
    }

    fn select(self, ty: TypeId, condition: ConstId, yes: ConstId, no: ConstId) -> Option<ConstId> {
        match self.constants.splat_value(self.types, condition).and_then(|condition| self.constants.as_i64(condition)) {
            Some(0) => Some(no),
            Some(_) => Some(yes),
            None if yes == no => Some(yes),
            // An undefined condition may choose either, and so chooses what is least defined.
            None if *self.kind(condition) == ConstantKind::Undef => {
                Some(if *self.kind(yes) == ConstantKind::Undef { yes } else { no })
            }
            None => self.each_element(ty, &[condition, yes, no], |index| {
                let [condition, yes, no] = [condition, yes, no].map(|operand| self.element(operand, index));
                self.select(self.types.scalar(ty), condition?, yes?, no?)
            }),
        }
    }

    fn address(self, ty: TypeId, base: ConstId, indices: &[ConstId], has_range: bool) -> Option<ConstId> {
        let stays = |&index: &ConstId| self.constants.is_zero(index) || self.constants.is_undefined(index);
        match self.kind(base) {
            _ if indices.is_empty() => Some(base),
            kind @ (ConstantKind::Undef | ConstantKind::Poison) => Some(self.constants.intern(ty, kind.clone())),
            _ if has_range || !indices.iter().all(stays) => None,
            _ if ty == self.type_of(base) => Some(base),
            _ => Some(self.constants.splat(ty, base)),
        }
    }

    /// In an expression that gives a vector of addresses, indices into structs are scalars and all others vectors.
    fn align_indices(self, ty: TypeId, expr: &mut Expr) {
        let (constants, types) = (self.constants, self.types);
        if expr.flags.contains(Flags::INBOUNDS) {
            expr.flags |= Flags::NUSW;
        }
        if !types.is_vector(ty) {
            return;
        }
        let mut indexed = Some(types.array(0, expr.element_type));
        for index in expr.operands.iter_mut().skip(1) {
            let Some(outer) = indexed else { return };
            if types.fields(outer).is_some() {
                *index = constants.splat_value(types, *index).unwrap_or(*index);
            } else if !types.is_vector(self.type_of(*index)) {
                *index = constants.splat(types.shaped_like(ty, self.type_of(*index)), *index);
            }
            indexed = types.member(outer, constants.as_u64(types, *index).unwrap_or(0));
        }
    }

    /// The position that `index` gives in `vector`, or `Err` if the result is `poison`.
    fn position(self, vector: ConstId, index: ConstId) -> Option<Result<u64, ()>> {
        if self.constants.is_undefined(index) {
            return Some(Err(()));
        }
        let (len, scalable) = self.types.vector_shape(self.type_of(vector))?;
        let position = u64::try_from(self.constants.as_unsigned(self.types, index)?).ok().filter(|&at| at < len.into());
        (position.is_some() || !scalable).then_some(position.ok_or(()))
    }

    fn extract_element(self, ty: TypeId, vector: ConstId, index: ConstId) -> Option<ConstId> {
        match (self.kind(vector), self.position(vector, index)) {
            (ConstantKind::Poison, _) | (_, Some(Err(()))) => Some(self.constants.poison(ty)),
            (ConstantKind::Undef, _) => Some(self.constants.undef(ty)),
            (ConstantKind::Expr(inner), Some(Ok(at))) => match (inner.opcode, &inner.operands[..]) {
                (Opcode::InsertElement, &[_, element, place])
                    if self.constants.as_u64(self.types, place) == Some(at) =>
                {
                    Some(element)
                }
                (Opcode::GetElementPtr, operands) => {
                    let lane = |&operand: &ConstId| match self.types[self.type_of(operand)] {
                        Type::Vector { .. } => self.element(operand, at),
                        _ => Some(operand),
                    };
                    Some(self.expr(
                        ty,
                        Expr { operands: operands.iter().map(lane).collect::<Option<_>>()?, ..(**inner).clone() },
                    ))
                }
                _ => None,
            },
            (_, at) => self.element(vector, at?.ok()?),
        }
    }

    fn insert_element(self, vector: ConstId, element: ConstId, index: ConstId) -> Option<ConstId> {
        let ty = self.type_of(vector);
        match self.position(vector, index) {
            Some(Err(())) => Some(self.constants.poison(ty)),
            _ if self.constants.is_zero(vector) && self.constants.is_zero(element) => Some(vector),
            at => {
                let (at, len) = (at?.ok()?, self.types.member_count(ty)? as u32);
                self.spell_out(ty, len, |index| if index == at { Some(element) } else { self.element(vector, index) })
            }
        }
    }

    fn shuffle(self, ty: TypeId, first: ConstId, second: ConstId, mask: ConstId) -> Option<ConstId> {
        let (constants, types) = (self.constants, self.types);
        if constants.is_undefined(mask) {
            return Some(constants.poison(ty));
        }
        if constants.is_zero(mask) {
            return Some(
                constants.splat(ty, self.extract_element(types.scalar(ty), first, constants.zero(types, TypeId::I32))?),
            );
        }
        let source_len = types.member_count(self.type_of(first))?;
        self.spell_out(ty, types.member_count(ty)? as u32, |index| {
            match constants.as_u64(types, self.element(mask, index)?) {
                Some(at) => {
                    let (source, at) = if at < source_len { (first, at) } else { (second, at - source_len) };
                    Some(self.expr(
                        types.scalar(ty),
                        Expr::new(Opcode::ExtractElement, &[source, constants.int(types, TypeId::I32, at as i64)]),
                    ))
                }
                None => Some(constants.undef(types.scalar(ty))),
            }
        })
    }

    fn insert_value(self, aggregate: ConstId, value: ConstId, path: &[ConstId]) -> Option<ConstId> {
        let mut steps = Vec::new();
        path.iter().try_fold(aggregate, |outer, &index| {
            let at = self.constants.as_u64(self.types, index)?;
            steps.push((outer, at));
            self.element(outer, at)
        })?;
        steps.into_iter().try_rfold(value, |value, (outer, at)| {
            let ty = self.type_of(outer);
            let len = self.types.member_count(ty)?.try_into().ok()?;
            self.spell_out(ty, len, |index| if index == at { Some(value) } else { self.element(outer, index) })
        })
    }
}
