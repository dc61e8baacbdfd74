//! Blocks of constants. A record may name constants that come after it, so those with operands wait for the end.

use super::Tables;
use super::fields::{Fields, Read, bytes, wide_integer};
use super::types::{Shape, Typed};
use crate::bitstream::{Block, malformed, unknown};
use crate::codes::{self, constant as code, decode_flags, decode_signed};
use crate::file::{Failure, each_record};
use irloom_base::limits;
use irloom_llvm_ir::{
    BlockId, ConstId, ConstantKind, Constants, EntityRef, Expr, InlineAsm, Module, Opcode, Predicate, Type, TypeId,
    Value, typing,
};
use irloom_llvm_upgrade::pointer_cast_across_spaces;
use smallvec::SmallVec;
use std::ops::Range;

/// What a value's number stands for.
#[derive(Clone, Copy)]
pub struct Slot {
    pub value: Value,
    pub ty: TypeId,
    pub shape: Shape,
}

impl Slot {
    #[inline(always)]
    pub fn new(value: impl Into<Value>, Typed { ty, shape }: Typed) -> Self {
        Self { value: value.into(), ty, shape }
    }

    #[inline(always)]
    pub fn typed(self) -> Typed {
        Typed { ty: self.ty, shape: self.shape }
    }
}

/// A constant with operands.
struct Pending {
    number: u32,
    /// Its part of the list of all the operands, which are the numbers of values.
    operands: Range<usize>,
    form: Form,
    is_open: bool,
}

enum Form {
    Aggregate,
    Expr(Box<Expr>),
    /// A binary operation, whose opcode depends on its type, with its flags.
    Binary(u32, u32),
    /// A `getelementptr` whose pointer gives the type that it indexes.
    TypedPointerGep(Box<Expr>),
    BlockAddress(BlockId),
    Wrapper(fn(ConstId) -> ConstantKind),
    PtrAuth,
}

const WRONG_TYPE: crate::bitstream::Fault = malformed!("a constant does not suit its type");

/// Reads a block of constants onto the end of `values`.
pub fn read(
    module: &Module,
    tables: &Tables<'_>,
    mut block: Block<'_>,
    values: &mut Vec<Slot>,
    fields: &mut Vec<u64>,
) -> Result<(), Failure> {
    let (span, mut current, mut pending, mut operands) =
        (block.span(), Typed::from(TypeId::I32), Vec::new(), Vec::new());
    block.packed_codes = &[code::STRING, code::C_STRING, code::DATA];
    each_record(block, fields, |code, fields, block| {
        let (mut fields, constants, types) = (Fields(fields), &module.constants, &module.types);
        let value = match code {
            code::SET_TYPE => {
                current = tables.types.next(&mut fields)?;
                block.packed_width = types.member(current.ty, 0).and_then(Constants::packed_width).unwrap_or(1);
                let can_have_values =
                    !matches!(types[current.ty], Type::Void | Type::Label | Type::Metadata | Type::Function { .. });
                return if can_have_values { Ok(()) } else { Err(WRONG_TYPE) };
            }
            code::INT if types.is_int(types.scalar(current.ty)) => match decode_signed(fields.next()?) {
                value @ ..0 if types.int_bits(current.ty) > Some(64) => {
                    constants.from_bits(types, current.ty, value as u64).into()
                }
                value => constants.int(types, current.ty, value).into(),
            },
            code::ZERO => constants.zero(types, current.ty).into(),
            code::STRING | code::C_STRING | code::DATA => {
                let width = block.packed_width;
                let mut bytes = block.packed.take().unwrap_or_else(|| low_bytes(fields.0, width));
                bytes.extend((code == code::C_STRING).then_some(0));
                packed(module, current.ty, if code == code::DATA { width } else { 1 }, bytes)?.into()
            }
            _ => match without_operands(module, tables, code, fields, current)? {
                Some(constant) => constant.into(),
                None => {
                    let (start, form) = (operands.len(), with_operands(tables, code, fields, &mut operands)?);
                    let (number, operands) = (values.len() as u32, start..operands.len());
                    pending.push(Pending { number, operands, form, is_open: false });
                    Value::placeholder(pending.len() as u32 - 1)
                }
            },
        };
        values.push(Slot::new(value, current));
        Ok(())
    })?;
    finish(module, tables, &mut pending, &operands, values).map_err(|fault| Failure::in_block(span, fault))
}

fn low_bytes(fields: &[u64], width: usize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(fields.len() * width + 8);
    for field in fields {
        bytes.extend_from_slice(&field.to_le_bytes());
        bytes.truncate(bytes.len() - 8 + width);
    }
    bytes
}

/// The array or vector of type `ty` whose elements take `width` of `bytes` each.
fn packed(module: &Module, ty: TypeId, width: usize, bytes: Vec<u8>) -> Read<ConstId> {
    let (constants, types) = (&module.constants, &module.types);
    let fits = |&element: &TypeId| {
        Constants::packed_width(element) == Some(width) && types.member_count(ty) == Some((bytes.len() / width) as u64)
    };
    let element = types.member(ty, 0).filter(fits).ok_or(WRONG_TYPE)?;
    match types[ty] {
        Type::Array { .. } => Ok(constants.data(ty, bytes)),
        Type::Vector { .. } => {
            let lanes = Constants::unpack(element, &bytes).map(|bits| constants.from_bits(types, element, bits));
            Ok(constants.aggregate(types, ty, &lanes.collect::<SmallVec<[_; 16]>>()))
        }
        _ => Err(WRONG_TYPE),
    }
}

fn without_operands(
    module: &Module,
    tables: &Tables<'_>,
    code: u32,
    mut fields: Fields<'_>,
    current: Typed,
) -> Read<Option<ConstId>> {
    let (constants, types, ty) = (&module.constants, &module.types, current.ty);
    let scalar = types.scalar(ty);
    let in_each_lane = |element| if ty == scalar { element } else { constants.splat(ty, element) };
    Ok(Some(match code {
        code::UNDEF => constants.undef(ty),
        code::POISON => constants.poison(ty),
        code::WIDE_INT if types.is_int(scalar) => {
            in_each_lane(constants.big_int(types, scalar, wide_integer(fields.0)))
        }
        code::FLOAT if let Some(width) = scalar.float_bits() => {
            let (first, second) = (u128::from(fields.next()?), u128::from(fields.or_zero()));
            let bits = if width == 80 {
                first << 16 | second & 0xffff
            } else {
                (second << 64 | first) & u128::MAX >> (128 - width)
            };
            in_each_lane(constants.intern(scalar, ConstantKind::Float(bits)))
        }
        code::ASM | code::OLD_ASM | code::OLDER_ASM | code::OLDEST_ASM if ty != TypeId::PTR => return Err(WRONG_TYPE),
        code::ASM | code::OLD_ASM | code::OLDER_ASM | code::OLDEST_ASM => {
            let function = if code == code::ASM {
                tables.types.next(&mut fields)?
            } else {
                tables.types.pointee(module, current.shape)?
            };
            let flags = fields.next()?;
            let [has_side_effects, aligns_stack, is_intel, can_unwind] = [0, 1, 2, 3].map(|bit| flags >> bit & 1 == 1);
            let (template, constraints) =
                (module.strings.intern(bytes(fields.counted()?)), module.strings.intern(bytes(fields.counted()?)));
            let asm = InlineAsm {
                ty: function.ty,
                template,
                constraints,
                has_side_effects,
                aligns_stack,
                is_intel,
                can_unwind,
            };
            constants.intern(ty, ConstantKind::InlineAsm(asm.into()))
        }
        code::INT | code::WIDE_INT | code::FLOAT => return Err(WRONG_TYPE),
        _ => return Ok(None),
    }))
}

/// Adds the operands of a record to `all`.
fn with_operands(tables: &Tables<'_>, code: u32, mut fields: Fields<'_>, all: &mut Vec<u32>) -> Read<Form> {
    let narrow = |&operand: &u64| operand.try_into().unwrap_or(u32::MAX);
    let plain = |opcode| Form::Expr(Expr::new(opcode, &[]).into());
    let (form, operands): (_, &[u64]) = match (code, fields.0) {
        (code::AGGREGATE, members) => (Form::Aggregate, members),
        (code::BINARY, &[operation, left, right, ref flags @ ..]) => {
            (Form::Binary(operation.min(u32::MAX.into()) as u32, Fields(flags).or_zero() as u32), &[left, right])
        }
        (code::CAST, &[operation, _, value, ..]) => {
            (plain(codes::cast(operation).ok_or(unknown!("cast", operation))?), &[value])
        }
        (code::UNARY, &[0, value, ..]) => (plain(Opcode::FNeg), &[value]),
        (code::SELECT, operands) => (plain(Opcode::Select), operands),
        (code::EXTRACT_ELEMENT, &[_, vector, .., index]) => (plain(Opcode::ExtractElement), &[vector, index]),
        (code::INSERT_ELEMENT, &[vector, element, .., index]) => {
            (plain(Opcode::InsertElement), &[vector, element, index])
        }
        (code::SHUFFLE | code::RESIZING_SHUFFLE, &[.., first, second, mask]) => {
            (plain(Opcode::ShuffleVector), &[first, second, mask])
        }
        (code::COMPARE, &[_, left, right, test, ..]) => {
            let predicate = Predicate::from_code(test).ok_or(unknown!("comparison", test))?;
            (
                Form::Expr(Expr { predicate: Some(predicate), ..Expr::new(predicate.opcode(), &[]) }.into()),
                &[left, right],
            )
        }
        (code::BLOCK_ADDRESS, &[_, function, block, ..]) => {
            (Form::BlockAddress(BlockId::new(block.min(Value::LIMIT as u64) as usize)), &[function])
        }
        (code::DSO_LOCAL_EQUIVALENT, &[_, global, ..]) => (Form::Wrapper(ConstantKind::DsoLocalEquivalent), &[global]),
        (code::NO_CFI, &[_, global, ..]) => (Form::Wrapper(ConstantKind::NoCfi), &[global]),
        (code::PTRAUTH | code::OLD_PTRAUTH, parts @ [_, _, _, _, ..]) => (Form::PtrAuth, parts),
        (code::OLD_GEP | code::OLD_INBOUNDS_GEP | code::OLD_IN_RANGE_GEP | code::IN_RANGE_GEP | code::GEP, _) => {
            let (mut expr, is_old) =
                (Expr::new(Opcode::GetElementPtr, &[]), matches!(code, code::OLD_GEP | code::OLD_INBOUNDS_GEP));
            let has_type = !is_old || fields.len() % 2 == 1;
            if has_type {
                expr.element_type = tables.types.next(&mut fields)?.ty;
            }
            let flags = if is_old { u64::from(code == code::OLD_INBOUNDS_GEP) } else { fields.next()? };
            expr.flags = decode_flags(expr.opcode, if code == code::OLD_IN_RANGE_GEP { flags & 1 } else { flags });
            if code == code::IN_RANGE_GEP {
                let bits = fields.next()?;
                expr.in_range = Some(fields.range(bits)?.map(|bound| i64::try_from(bound).unwrap_or(0)).into());
            }
            all.extend(fields.0.as_chunks().0.iter().map(|[_, operand]| narrow(operand)));
            return Ok(if has_type { Form::Expr(expr.into()) } else { Form::TypedPointerGep(expr.into()) });
        }
        _ => {
            return Err(if code::name(code).is_some() {
                super::fields::TOO_SHORT
            } else {
                unknown!("constant record", code)
            });
        }
    };
    all.extend(operands.iter().map(narrow));
    Ok(form)
}

/// Makes the pending constants, each after its operands.
fn finish(module: &Module, tables: &Tables<'_>, pending: &mut [Pending], all: &[u32], values: &mut [Slot]) -> Read<()> {
    let Some(first) = pending.first().map(|first| first.number as usize) else { return Ok(()) };
    // How deep each constant from the first pending one on nests, once it is made.
    let (mut stack, mut slots, mut depths) = (Vec::new(), Vec::<Slot>::new(), vec![0u16; values.len() - first]);
    for root in 0..pending.len() {
        stack.push(root);
        while let Some(&index) = stack.last() {
            let Pending { number, is_open, ref operands, .. } = pending[index];
            let (number, operands) = (number as usize, &all[operands.clone()]);
            if values[number].value.as_placeholder().is_none() {
                stack.pop();
                continue;
            }
            slots.clear();
            for &operand in operands {
                slots.push(
                    *values.get(operand as usize).ok_or(malformed!("a constant names a value that is not defined"))?,
                );
            }
            let waiting = stack.len();
            stack.extend(slots.iter().filter_map(|slot| slot.value.as_placeholder()).map(|index| index as usize));
            pending[index].is_open = true;
            if stack.len() > waiting {
                if is_open {
                    return Err(malformed!("a constant contains itself"));
                }
                continue;
            }
            let depth_of = |&operand: &u32| (operand as usize).checked_sub(first).map_or(0, |at| depths[at]);
            depths[number - first] = 1 + operands.iter().map(depth_of).max().unwrap_or(0);
            if u32::from(depths[number - first]) > limits::NESTING {
                return Err(malformed!("a constant is nested too deep"));
            }
            let constant = make(module, tables, &pending[index].form, values[number].ty, &slots)?;
            values[number].value = Some(constant)
                .filter(|&constant| module.constants[constant].ty == values[number].ty)
                .ok_or(WRONG_TYPE)?
                .into();
        }
    }
    Ok(())
}

fn make(module: &Module, tables: &Tables<'_>, form: &Form, ty: TypeId, slots: &[Slot]) -> Read<ConstId> {
    let (constants, types) = (&module.constants, &module.types);
    let operands: SmallVec<[ConstId; 4]> =
        slots.iter().map(|slot| slot.value.as_constant()).collect::<Option<_>>().ok_or(WRONG_TYPE)?;
    let expr = match (form, &operands[..]) {
        (Form::Aggregate, members) => {
            let suits = types.member_count(ty) == Some(members.len() as u64)
                && slots.iter().zip(0..).all(|(slot, index)| types.member(ty, index) == Some(slot.ty));
            return if suits { Ok(constants.aggregate(types, ty, members)) } else { Err(WRONG_TYPE) };
        }
        (&Form::BlockAddress(block), &[function]) => {
            return Ok(constants.intern(ty, ConstantKind::BlockAddress(function, block)));
        }
        (Form::Wrapper(wrap), &[global]) if module.global_at(global).is_some() => {
            return Ok(constants.intern(ty, wrap(global)));
        }
        (Form::PtrAuth, parts) => {
            let parts =
                std::array::from_fn(|at| parts.get(at).copied().unwrap_or_else(|| constants.zero(types, TypeId::PTR)));
            return Ok(constants.intern(ty, ConstantKind::PtrAuth(parts)));
        }
        (&Form::Binary(operation, flags), _) => {
            let opcode = codes::BINARY.get(operation as usize).ok_or(unknown!("binary operation", operation))?
                [usize::from(types.scalar(ty).is_float())];
            Expr { flags: decode_flags(opcode, flags.into()), ..Expr::new(opcode, &operands) }
        }
        (Form::Expr(expr), [_, ..]) => Expr { operands, ..(**expr).clone() },
        (Form::TypedPointerGep(expr), [_, ..]) => {
            Expr { element_type: tables.types.pointee(module, slots[0].shape)?.ty, operands, ..(**expr).clone() }
        }
        _ => return Err(WRONG_TYPE),
    };
    let suits = match expr.opcode {
        opcode if opcode.is_cast() => {
            if let Some(cast) = pointer_cast_across_spaces(module, opcode, expr.operands[0], ty) {
                return Ok(cast);
            }
            typing::is_valid_cast(types, opcode, slots[0].ty, ty)
        }
        Opcode::GetElementPtr => typing::address_expression_type(module, &expr) == Ok(ty),
        _ => typing::expression_type(module, &expr) == Some(ty),
    };
    if suits { Ok(constants.expr(types, ty, expr)) } else { Err(WRONG_TYPE) }
}
