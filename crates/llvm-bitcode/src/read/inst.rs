//! The records of instructions other than calls. Each leaves its operands in `self.operands`.
//!
//! Whether the operands suit the instruction is the verifier's business.

use super::constants::Slot;
use super::fields::{Fields, Read, alignment, wide_integer};
use super::function::FunctionReader;
use super::types::{Shape, Typed};
use crate::bitstream::{malformed, unknown};
use crate::codes::{self, alloca_bit, decode_flags, decode_signed, function as code};
use irloom_llvm_ir::layout::Layout;
use irloom_llvm_ir::{Align, Atomic, Flags, Inst, Opcode, Ordering, Predicate, RmwOp, TypeId, Value, typing};
use irloom_llvm_upgrade::implied_failure_ordering;
use num_bigint::BigInt;
use smallvec::SmallVec;

/// What the first field of a `switch` had in its upper bits, while LLVM 3.2 and 3.3 had ranges of cases.
const RANGED_SWITCH: u64 = 0x4b5;
/// Those releases never wrote a range, so a long one is damage.
const LONGEST_CASE_RANGE: u32 = 1 << 12;

/// An instruction, and the shape of its result.
pub type Made = (Inst, Shape);

#[inline(always)]
fn made(opcode: Opcode, result: Typed) -> Made {
    (Inst::new(opcode, result.ty), result.shape)
}

#[inline(always)]
fn flagged(opcode: Opcode, result: Typed, fields: &mut Fields<'_>) -> Made {
    (Inst::new(opcode, result.ty).with_flags(decode_flags(opcode, fields.or_zero())), result.shape)
}

#[inline(always)]
fn statement(opcode: Opcode) -> Made {
    made(opcode, TypeId::VOID.into())
}

impl FunctionReader<'_> {
    #[inline(always)]
    pub fn instruction(&mut self, code: u32, fields: &mut Fields<'_>) -> Read<Made> {
        let (types, table) = (&self.module.types, &self.tables.types);
        Ok(match code {
            code::LOAD | code::ATOMIC_LOAD => {
                let (pointer, is_atomic) = (self.typed_operand(fields)?, code == code::ATOMIC_LOAD);
                let has_type = fields.len() > if is_atomic { 4 } else { 2 };
                let result = if has_type { table.next(fields)? } else { table.pointee(self.module, pointer.shape)? };
                (self.access(Inst::new(Opcode::Load, result.ty), result.ty, is_atomic, fields)?, result.shape)
            }
            code::STORE | code::ATOMIC_STORE | code::OLD_STORE | code::OLD_ATOMIC_STORE => {
                let pointer = self.typed_value(fields)?;
                let stored = self.stored_value(matches!(code, code::STORE | code::ATOMIC_STORE), pointer, fields)?;
                self.operands.push(pointer.value);
                let is_atomic = matches!(code, code::ATOMIC_STORE | code::OLD_ATOMIC_STORE);
                (self.access(Inst::new(Opcode::Store, TypeId::VOID), stored.ty, is_atomic, fields)?, Shape::UNKNOWN)
            }
            code::GEP | code::OLD_GEP | code::OLD_INBOUNDS_GEP => self.get_element_pointer(code, fields)?,
            code::CALL | code::INVOKE | code::CALL_BR => self.call(code, fields)?,
            code::BR => {
                if let [_, _, condition] = *fields.0 {
                    self.numbered_operand(self.number(condition), TypeId::I1)?;
                    self.block_operand(fields)?;
                }
                self.block_operand(fields).map(|()| statement(Opcode::Br))?
            }
            code::BINARY => {
                let (left, operation) = (self.pair(fields)?, fields.next()?);
                let opcodes = codes::BINARY.get(operation as usize).ok_or(unknown!("binary operation", operation))?;
                flagged(opcodes[usize::from(types.scalar(left.ty).is_float())], left.typed(), fields)
            }
            code::COMPARE | code::OLD_COMPARE => {
                let (left, test) = (self.pair(fields)?, fields.next()?);
                let predicate = Predicate::from_code(test).ok_or(unknown!("comparison", test))?;
                let inst = Inst::compare(predicate, types.shaped_like(left.ty, TypeId::I1));
                (inst.with_flags(decode_flags(inst.opcode, fields.or_zero())), Shape::UNKNOWN)
            }
            code::CAST => {
                let (value, to, operation) = (self.typed_operand(fields)?, table.next(fields)?, fields.next()?);
                let mut opcode = codes::cast(operation).ok_or(unknown!("cast", operation))?;
                // Before LLVM 3.4, `bitcast` could change the address space. That goes by way of an integer.
                if opcode == Opcode::BitCast && value.ty != to.ty && types.is_ptr(value.ty) && types.is_ptr(to.ty) {
                    (self.operands[0], opcode) =
                        (self.push(Inst::new(Opcode::PtrToInt, TypeId::I64)).into(), Opcode::IntToPtr);
                }
                flagged(opcode, to, fields)
            }
            code::ALLOCA => self.alloca(fields)?,
            code::PHI => self.phi(fields)?,
            _ => self.rarer_instruction(code, fields)?,
        })
    }

    #[inline(never)]
    fn rarer_instruction(&mut self, code: u32, fields: &mut Fields<'_>) -> Read<Made> {
        let (types, table) = (&self.module.types, &self.tables.types);
        Ok(match code {
            code::RET | code::RESUME | code::UNREACHABLE => {
                if !fields.is_empty() {
                    self.typed_operand(fields)?;
                }
                statement(if code == code::RET {
                    Opcode::Ret
                } else if code == code::RESUME {
                    Opcode::Resume
                } else {
                    Opcode::Unreachable
                })
            }
            code::SELECT | code::OLD_SELECT => {
                let chosen = self.pair(fields)?;
                if code == code::SELECT {
                    self.typed_operand(fields).map(drop)?
                } else {
                    self.operand(fields, TypeId::I1)?
                }
                self.operands.rotate_right(1);
                flagged(Opcode::Select, chosen.typed(), fields)
            }
            code::EXTRACT_ELEMENT => {
                let vector = self.typed_operand(fields)?;
                self.last_operand(fields, TypeId::I32)?;
                made(Opcode::ExtractElement, Typed { ty: types.scalar(vector.ty), shape: table.child(vector.shape, 0) })
            }
            code::INSERT_ELEMENT => {
                let vector = self.typed_operand(fields)?;
                self.operand(fields, types.scalar(vector.ty))?;
                self.last_operand(fields, TypeId::I32).map(|_| made(Opcode::InsertElement, vector.typed()))?
            }
            code::SHUFFLE => {
                let (first, mask) = (self.pair(fields)?, self.typed_operand(fields)?);
                made(
                    Opcode::ShuffleVector,
                    Typed { ty: types.shaped_like(mask.ty, types.scalar(first.ty)), shape: first.shape },
                )
            }
            code::EXTRACT_VALUE | code::INSERT_VALUE => self.aggregate_access(code == code::INSERT_VALUE, fields)?,
            code::UNARY => match (self.typed_operand(fields)?, fields.next()?) {
                (value, 0) => flagged(Opcode::FNeg, value.typed(), fields),
                (_, operation) => return Err(unknown!("unary operation", operation)),
            },
            code::FREEZE => made(Opcode::Freeze, self.typed_operand(fields)?.typed()),
            code::VA_ARG => {
                let list = table.next(fields)?;
                self.operand(fields, list.ty)?;
                made(Opcode::VaArg, table.next(fields)?)
            }
            code::SWITCH => self.switch(fields).map(|()| statement(Opcode::Switch))?,
            code::INDIRECT_BR => {
                let address = table.next(fields)?;
                self.operand(fields, address.ty)?;
                self.block_operands(fields.0).map(|()| statement(Opcode::IndirectBr))?
            }
            code::FENCE => {
                let atomic = self.atomic(fields)?;
                (self.body.with_atomic(Inst::new(Opcode::Fence, TypeId::VOID), atomic), Shape::UNKNOWN)
            }
            code::CMPXCHG | code::OLD_CMPXCHG => self.compare_exchange(code == code::CMPXCHG, fields)?,
            code::ATOMICRMW | code::OLD_ATOMICRMW => {
                let pointer = self.typed_operand(fields)?;
                let (value, operation) = (self.stored_value(code == code::ATOMICRMW, pointer, fields)?, fields.next()?);
                let (operation, flags) = (
                    RmwOp::from_code(operation).ok_or(unknown!("atomic operation", operation))?,
                    volatile(fields.next()?),
                );
                let atomic = Atomic { operation, ..self.atomic(fields)? };
                let inst = Inst::new(Opcode::AtomicRmw, value.ty)
                    .with_flags(flags)
                    .with_align(self.natural_alignment(fields, value.ty)?);
                (self.body.with_atomic(inst, atomic), value.shape)
            }
            _ => self.exception_handling(code, fields)?,
        })
    }

    /// Two operands of one type.
    #[inline(always)]
    fn pair(&mut self, fields: &mut Fields<'_>) -> Read<Slot> {
        let first = self.typed_operand(fields)?;
        self.operand(fields, first.ty).map(|()| first)
    }

    /// An operand at the end of a record, whose type was always `ty` and left out before LLVM 3.5.
    fn last_operand(&mut self, fields: &mut Fields<'_>, ty: TypeId) -> Read<()> {
        if fields.len() == 1 { self.operand(fields, ty) } else { self.typed_operand(fields).map(drop) }
    }

    pub fn block_operands(&mut self, blocks: &[u64]) -> Read<()> {
        blocks.iter().try_for_each(|&block| self.block(block).map(|block| self.operands.push(block)))
    }

    /// A value for memory at `pointer`. An old record leaves its type to the pointer.
    #[inline(always)]
    fn stored_value(&mut self, has_type: bool, pointer: Slot, fields: &mut Fields<'_>) -> Read<Typed> {
        if has_type {
            return self.typed_operand(fields).map(Slot::typed);
        }
        let pointee = self.tables.types.pointee(self.module, pointer.shape)?;
        self.operand(fields, pointee.ty).map(|()| pointee)
    }

    #[inline(always)]
    fn alignment_or(&mut self, field: u64, ty: TypeId, default: fn(Layout) -> Option<Align>) -> Read<Align> {
        Ok(alignment(field)?.unwrap_or_else(|| self.layouts.of(ty).and_then(default).unwrap_or(Align::ONE)))
    }

    fn natural_alignment(&mut self, fields: &mut Fields<'_>, ty: TypeId) -> Read<Align> {
        self.alignment_or(fields.or_zero(), ty, |layout| Align::from_bytes(layout.store_size()))
    }

    #[inline(always)]
    fn access(&mut self, inst: Inst, ty: TypeId, is_atomic: bool, fields: &mut Fields<'_>) -> Read<Inst> {
        let inst = inst
            .with_align(self.alignment_or(fields.next()?, ty, |layout| Some(layout.abi))?)
            .with_flags(volatile(fields.next()?));
        if is_atomic { self.atomic(fields).map(|atomic| self.body.with_atomic(inst, atomic)) } else { Ok(inst) }
    }

    fn atomic(&self, fields: &mut Fields<'_>) -> Read<Atomic> {
        let (ordering, scope) = (ordering(fields.next()?)?, fields.next()?);
        Ok(Atomic::new(self.tables.sync_scopes.get(scope as usize).copied().unwrap_or_default(), ordering))
    }

    fn compare_exchange(&mut self, has_type: bool, fields: &mut Fields<'_>) -> Read<Made> {
        let pointer = self.typed_operand(fields)?;
        let value = self.stored_value(has_type, pointer, fields)?;
        self.operand(fields, value.ty)?;
        let (flags, mut atomic) = (volatile(fields.next()?), self.atomic(fields)?);
        atomic.failure = fields.optional().map_or(Ok(implied_failure_ordering(atomic.ordering)), ordering)?;
        let weak = fields.optional();
        atomic.weak = weak.is_some_and(|weak| weak != 0);
        let inst = Inst::new(Opcode::CmpXchg, self.module.types.structure(&[value.ty, TypeId::I1])).with_flags(flags);
        let inst = inst.with_align(self.natural_alignment(fields, value.ty)?);
        let inst = self.body.with_atomic(inst, atomic);
        if weak.is_some() {
            return Ok((inst, value.shape));
        }
        // Before it could be weak, the result was just the old value.
        self.operands = vec![self.push(inst).into()];
        Ok((self.body.with_indices(Inst::new(Opcode::ExtractValue, value.ty), &[0]), value.shape))
    }

    #[inline(always)]
    fn get_element_pointer(&mut self, code: u32, fields: &mut Fields<'_>) -> Read<Made> {
        let (module, table) = (self.module, &self.tables.types);
        let (flags, element) = if code == code::GEP {
            (fields.next()?, Some(table.next(fields)?))
        } else {
            ((code == code::OLD_INBOUNDS_GEP).into(), None)
        };
        let base = self.typed_operand(fields)?;
        let (element, mut ty) = (element.map_or_else(|| table.pointee(module, base.shape), Ok)?, base.ty);
        while !fields.is_empty() {
            ty = typing::address_type(&module.types, ty, std::iter::once(self.typed_operand(fields)?.ty));
        }
        let field = |index: &Value| {
            module.constants.as_u64(&module.types, module.constants.splat_value(&module.types, index.as_constant()?)?)
        };
        let indices = self.operands.iter().skip(2).filter(|_| table.has_typed_pointers);
        let shape = indices.fold(element.shape, |outer, index| table.child(outer, field(index).unwrap_or(0) as usize));
        Ok((
            Inst::new(Opcode::GetElementPtr, ty)
                .with_flags(decode_flags(Opcode::GetElementPtr, flags))
                .with_element_type(element.ty),
            shape.pointer(),
        ))
    }

    #[inline(always)]
    fn alloca(&mut self, fields: &mut Fields<'_>) -> Read<Made> {
        let table = &self.tables.types;
        let (mut element, count_type, count, bits) =
            (table.next(fields)?, table.next(fields)?, fields.next()?, fields.next()?);
        if bits & alloca_bit::EXPLICIT_TYPE == 0 {
            element = table.pointee(self.module, element.shape)?;
        }
        self.numbered_operand(count as u32 as usize, count_type.ty)?;
        let align = self.alignment_or(bits & 0x1f | bits >> 3 & 0xe0, element.ty, |layout| Some(layout.preferred))?;
        let space = fields.optional().map_or(self.module.data_layout.alloca_space, |space| space as u32 & 0xff_ffff);
        let inst =
            Inst::new(Opcode::Alloca, self.module.types.ptr(space)).with_element_type(element.ty).with_align(align);
        Ok((
            inst.with_alloca_marks(bits & alloca_bit::INALLOCA != 0, bits & alloca_bit::SWIFTERROR != 0),
            element.shape.pointer(),
        ))
    }

    fn phi(&mut self, fields: &mut Fields<'_>) -> Read<Made> {
        let result = self.tables.types.next(fields)?;
        while fields.len() >= 2 {
            let field = fields.next()?;
            self.numbered_operand(
                self.number(if self.tables.has_relative_ids { decode_signed(field) as u64 } else { field }),
                result.ty,
            )?;
            self.block_operand(fields)?;
        }
        Ok(flagged(Opcode::Phi, result, fields))
    }

    fn aggregate_access(&mut self, inserts: bool, fields: &mut Fields<'_>) -> Read<Made> {
        let aggregate = self.typed_operand(fields)?;
        if inserts {
            self.typed_operand(fields)?;
        }
        let indices: SmallVec<[u32; 4]> = fields.0.iter().map(|&index| index.min(u32::MAX.into()) as u32).collect();
        let ty = typing::member_at(&self.module.types, aggregate.ty, &indices)
            .filter(|_| !indices.is_empty())
            .ok_or(malformed!("indices reach no member"))?;
        // The pair from `cmpxchg` has the shape of its value.
        let is_pair = aggregate.value.as_inst().is_some_and(|inst| self.body[inst].opcode == Opcode::CmpXchg);
        let shape = indices
            .iter()
            .filter(|_| !is_pair)
            .fold(aggregate.shape, |outer, &index| self.tables.types.child(outer, index as usize));
        let (inst, shape) = if inserts {
            made(Opcode::InsertValue, aggregate.typed())
        } else {
            made(Opcode::ExtractValue, Typed { ty, shape })
        };
        Ok((self.body.with_indices(inst, &indices), shape))
    }

    fn switch(&mut self, fields: &mut Fields<'_>) -> Read<()> {
        let has_ranges = fields.0.first().is_some_and(|first| first >> 16 == RANGED_SWITCH);
        fields.take(has_ranges.into())?;
        let ty = self.tables.types.next(fields)?.ty;
        self.operand(fields, ty)?;
        self.block_operand(fields)?;
        if has_ranges {
            return (0..fields.next()?).try_for_each(|_| self.ranged_case(fields, ty));
        }
        while let Some(case) = fields.optional() {
            self.numbered_operand(case as u32 as usize, ty)?;
            self.block_operand(fields)?;
        }
        Ok(())
    }

    fn ranged_case(&mut self, fields: &mut Fields<'_>, ty: TypeId) -> Read<()> {
        let (constants, types, mut cases) = (&self.module.constants, &self.module.types, Vec::new());
        let bits = types.int_bits(ty).ok_or(malformed!("a `switch` is on something other than an integer"))?;
        let bound =
            |fields: &mut Fields<'_>| if bits > 64 { fields.counted() } else { fields.take(1) }.map(wide_integer);
        for _ in 0..fields.next()? {
            let (is_single, low) = (fields.next()? != 0, bound(fields)?);
            let extra = if is_single { BigInt::ZERO } else { bound(fields)? - &low };
            let extra = u32::try_from(extra)
                .ok()
                .filter(|&extra| extra < LONGEST_CASE_RANGE)
                .ok_or(malformed!("a range of cases is too long"))?;
            cases.extend((0..=extra).map(|step| Value::from(constants.big_int(types, ty, &low + step))));
        }
        let target = self.block(fields.next()?)?;
        self.operands.extend(cases.into_iter().flat_map(|case| [case, target]));
        Ok(())
    }

    fn exception_handling(&mut self, code: u32, fields: &mut Fields<'_>) -> Read<Made> {
        let token = Typed::from(TypeId::TOKEN);
        if (code::CLEANUP_RET..=code::CATCH_SWITCH).contains(&code) {
            self.operand(fields, token.ty)?;
        }
        Ok(match code {
            code::CLEANUP_RET => self.block_operands(fields.0).map(|()| statement(Opcode::CleanupRet))?,
            code::CATCH_RET => self.block_operands(fields.0).map(|()| statement(Opcode::CatchRet))?,
            code::CATCH_SWITCH => {
                let handlers = fields.next()?;
                self.block_operands(fields.0)?;
                (
                    Inst::new(Opcode::CatchSwitch, token.ty).with_unwind_target(fields.len() as u64 > handlers),
                    token.shape,
                )
            }
            code::CATCH_PAD | code::CLEANUP_PAD => {
                (0..fields.next()?).try_for_each(|_| self.typed_operand(fields).map(drop))?;
                made(if code == code::CATCH_PAD { Opcode::CatchPad } else { Opcode::CleanupPad }, token)
            }
            code::LANDING_PAD | code::OLD_LANDING_PAD => {
                let result = self.tables.types.next(fields)?;
                if code == code::OLD_LANDING_PAD {
                    self.personality = self.typed_value(fields)?.value.as_constant();
                }
                let inst = Inst::new(Opcode::LandingPad, result.ty).with_cleanup(fields.next()? != 0);
                // Each clause says whether it is a filter, which its type says too.
                (0..fields.next()?)
                    .try_for_each(|_| fields.next().and_then(|_| self.typed_operand(fields)).map(drop))?;
                (inst, result.shape)
            }
            _ => return Err(unknown!("instruction record", code)),
        })
    }
}

#[inline(always)]
fn volatile(field: u64) -> Flags {
    if field == 0 { Flags::empty() } else { Flags::VOLATILE }
}

fn ordering(field: u64) -> Read<Ordering> {
    Ordering::from_code(field).ok_or(unknown!("atomic ordering", field))
}
