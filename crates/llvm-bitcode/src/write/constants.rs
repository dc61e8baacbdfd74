//! Blocks of constants.

use super::abbreviations::CONSTANTS;
use super::plan::Plan;
use crate::bitstream::Stream;
use crate::codes::{binary_code, block, cast_code, constant as code, encode_flags, encode_signed};
use irloom_llvm_ir::{ConstId, Constant, ConstantKind, Constants, EntityRef, Expr, Module, Opcode, TypeId};
use num_bigint::BigInt;
use smallvec::SmallVec;

/// Whether a vector or a splat is written as its numbers, rather than as other constants.
fn is_data(module: &Module, Constant { ty, kind }: &Constant) -> bool {
    let is_number = |&lane: &ConstId| {
        matches!(module.constants[lane].kind, ConstantKind::Int(_) | ConstantKind::WideInt(_) | ConstantKind::Float(_))
    };
    match kind {
        ConstantKind::Splat(element) => is_number(element),
        ConstantKind::Aggregate(lanes) => {
            module.types.is_vector(*ty)
                && Constants::packed_width(module.types.scalar(*ty)).is_some()
                && lanes.iter().all(is_number)
        }
        _ => false,
    }
}

/// The expression that a constant is written as, if any.
fn expression(module: &Module, constant: &Constant) -> Option<Expr> {
    match constant.kind {
        ConstantKind::Expr(ref expr) => Some((**expr).clone()),
        ConstantKind::Splat(element)
            if !is_data(module, constant) && module.types.member_count(constant.ty).is_none() =>
        {
            Some(module.constants.splat_expression(&module.types, constant.ty, element))
        }
        _ => None,
    }
}

/// The other constants that the record of this one names.
#[inline]
pub fn parts(module: &Module, id: ConstId) -> SmallVec<[ConstId; 4]> {
    let constant = &module.constants[id];
    if constant.kind.operands().is_empty() || is_data(module, constant) {
        return SmallVec::new();
    }
    expression(module, constant).map_or_else(|| constant.kind.operands().into(), |expr| expr.operands)
}

/// The words of an integer of `bits` bits, lowest first, up to the last that is not zero.
pub fn wide_words(value: &BigInt, bits: u32) -> Vec<u64> {
    let unsigned = if *value < BigInt::ZERO { value + (BigInt::from(1) << bits) } else { value.clone() };
    let words: Vec<u64> = unsigned.iter_u64_digits().map(|word| encode_signed(word as i64)).collect();
    if words.is_empty() { vec![0] } else { words }
}

/// Appends the width and the bounds of a range of integers.
pub fn push_range(fields: &mut Vec<u64>, bits: u32, bounds: [BigInt; 2]) {
    if bits <= 64 {
        return fields.extend(bounds.map(|bound| encode_signed(bound.try_into().unwrap_or(0))));
    }
    let [lower, upper] = bounds.map(|bound| wide_words(&bound, bits));
    fields.push(lower.len() as u64 | (upper.len() as u64) << 32);
    fields.extend(lower.into_iter().chain(upper));
}

/// Writes a block with `constants`. `number` gives the numbers of their parts.
pub fn write(
    plan: &Plan<'_>,
    stream: &mut Stream,
    constants: &[ConstId],
    fields: &mut Vec<u64>,
    number: impl Fn(ConstId) -> u64,
) {
    if constants.is_empty() {
        return;
    }
    stream.block(block::CONSTANTS, CONSTANTS.width(), |stream| {
        let mut current = TypeId::I32;
        for &id in constants {
            let constant = &plan.module.constants[id];
            if std::mem::replace(&mut current, constant.ty) != constant.ty {
                CONSTANTS.write(stream, code::SET_TYPE, &[plan.ty(constant.ty)]);
            }
            if let ConstantKind::Data(bytes) = &constant.kind {
                match (plan.module.types.member(current, 0).unwrap_or(TypeId::I8), bytes.split_last()) {
                    (TypeId::I8, Some((0, text))) if !text.contains(&0) => {
                        CONSTANTS.write(stream, code::C_STRING, text)
                    }
                    (TypeId::I8, _) => CONSTANTS.write(stream, code::STRING, bytes),
                    (element, _) => stream.long_record(code::DATA, Constants::unpack(element, bytes)),
                }
                continue;
            }
            fields.clear();
            let code = record(plan, constant, fields, &number);
            CONSTANTS.write(stream, code, fields);
        }
    });
}

fn record(plan: &Plan<'_>, constant: &Constant, fields: &mut Vec<u64>, number: &dyn Fn(ConstId) -> u64) -> u32 {
    let (module, ty) = (plan.module, constant.ty);
    let (constants, types) = (&module.constants, &module.types);
    let mut with = |code, more: &[u64]| {
        fields.extend_from_slice(more);
        code
    };
    let typed = |part: ConstId| [plan.ty(constants[part].ty), number(part)];
    match constant.kind {
        ConstantKind::Int(0) | ConstantKind::Float(0) | ConstantKind::Zero => code::ZERO,
        ConstantKind::Int(value) if value > 0 || types.int_bits(ty) <= Some(64) => {
            with(code::INT, &[encode_signed(value)])
        }
        ConstantKind::Int(value) => with(code::WIDE_INT, &wide_words(&value.into(), types.int_bits(ty).unwrap_or(64))),
        ConstantKind::WideInt(ref value) => with(code::WIDE_INT, &wide_words(value, types.int_bits(ty).unwrap_or(64))),
        ConstantKind::Float(bits) => match ty.float_bits() {
            Some(80) => with(code::FLOAT, &[(bits >> 16) as u64, bits as u64 & 0xffff]),
            Some(128) => with(code::FLOAT, &[bits as u64, (bits >> 64) as u64]),
            _ => with(code::FLOAT, &[bits as u64]),
        },
        ConstantKind::Undef => code::UNDEF,
        ConstantKind::Poison | ConstantKind::Unresolved | ConstantKind::Global(_) => code::POISON,
        ConstantKind::Data(_) => unreachable!("it is written from its bytes"),
        ConstantKind::Splat(element) if is_data(module, constant) => record(plan, &constants[element], fields, number),
        ConstantKind::Aggregate(ref lanes) if is_data(module, constant) => {
            let mask = u64::MAX >> (64 - 8 * Constants::packed_width(types.scalar(ty)).unwrap_or(8));
            fields.extend(lanes.iter().filter_map(|&lane| constants.bits(lane)).map(|bits| bits & mask));
            code::DATA
        }
        _ if let Some(expr) = expression(module, constant) => expression_record(plan, &expr, ty, fields, number),
        ConstantKind::Aggregate(_) | ConstantKind::Splat(_) | ConstantKind::Expr(_) => {
            let members = constant.kind.operands().iter().cycle().take(types.member_count(ty).unwrap_or(0) as usize);
            fields.extend(members.map(|&member| number(member)));
            code::AGGREGATE
        }
        ConstantKind::BlockAddress(function, block) => {
            with(code::BLOCK_ADDRESS, &[typed(function)[0], number(function), block.index() as u64])
        }
        ConstantKind::DsoLocalEquivalent(global) => with(code::DSO_LOCAL_EQUIVALENT, &typed(global)),
        ConstantKind::NoCfi(global) => with(code::NO_CFI, &typed(global)),
        ConstantKind::PtrAuth(parts) => with(code::PTRAUTH, &parts.map(number)),
        ConstantKind::InlineAsm(ref asm) => {
            let flags = [asm.can_unwind, asm.is_intel, asm.aligns_stack, asm.has_side_effects]
                .into_iter()
                .fold(0, |flags, flag| flags << 1 | u64::from(flag));
            fields.extend([plan.ty(asm.ty), flags]);
            for text in [&module.strings[asm.template], &module.strings[asm.constraints]] {
                fields.extend([text.len() as u64].into_iter().chain(text.iter().map(|&byte| byte.into())));
            }
            code::ASM
        }
    }
}

fn expression_record(
    plan: &Plan<'_>,
    expr: &Expr,
    ty: TypeId,
    fields: &mut Vec<u64>,
    number: &dyn Fn(ConstId) -> u64,
) -> u32 {
    let (module, flags) = (plan.module, encode_flags(expr.opcode, expr.flags));
    let type_of = |part: ConstId| module.constants[part].ty;
    let typed = |part: ConstId| [plan.ty(type_of(part)), number(part)];
    let (code, record): (_, &[u64]) = match (expr.opcode, &expr.operands[..]) {
        (opcode, &[value]) if opcode.is_cast() => (code::CAST, &[cast_code(opcode), typed(value)[0], number(value)]),
        (Opcode::ExtractElement, &[vector, index]) => {
            (code::EXTRACT_ELEMENT, &[typed(vector)[0], number(vector), typed(index)[0], number(index)])
        }
        (Opcode::InsertElement, &[vector, element, index]) => {
            (code::INSERT_ELEMENT, &[number(vector), number(element), typed(index)[0], number(index)])
        }
        (Opcode::ShuffleVector, &[first, second, mask]) if type_of(first) == ty => {
            (code::SHUFFLE, &[first, second, mask].map(number))
        }
        (Opcode::ShuffleVector, &[first, second, mask]) => {
            (code::RESIZING_SHUFFLE, &[typed(first)[0], number(first), number(second), number(mask)])
        }
        (opcode, &[left, right]) if opcode.is_binary() => {
            (code::BINARY, &[binary_code(opcode), number(left), number(right), flags])
        }
        (_, operands) => {
            fields.extend([plan.ty(expr.element_type), flags]);
            if let Some((start, end)) = expr.in_range {
                let bits = module
                    .data_layout
                    .pointer(module.types.address_space(module.types.scalar(ty)).unwrap_or(0))
                    .index_bits;
                fields.push(bits.into());
                push_range(fields, bits, [start.into(), end.into()]);
            }
            fields.extend(operands.iter().copied().flat_map(typed));
            (if expr.in_range.is_some() { code::IN_RANGE_GEP } else { code::GEP }, &[])
        }
    };
    fields.extend_from_slice(record);
    code
}
