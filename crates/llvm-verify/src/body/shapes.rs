//! Passing over the instructions that are like one that has been checked.
//!
//! The type rules of most instructions look only at their shape: the instruction itself and the types of its operands.
//! A module has few shapes, each repeated thousands of times.

use super::Walk;
use crate::facts::{Facts, Role};
use irloom_llvm_ir::{BlockId, Body, EntityRef, Inst, InstId, Module, Opcode, TypeId, Value, ValueKind};
use std::ops::Range;

const SLOT_BITS: u32 = 10;
/// How many operands a shape describes, and in how many bits each.
const OPERANDS: usize = 5;
const OPERAND_BITS: u32 = 25;
/// An operand is described by the id of its type, by this plus the id of a constant, or as a block.
const BY_VALUE: u32 = 1 << (OPERAND_BITS - 1);
const A_BLOCK: u32 = BY_VALUE - 1;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Shape {
    /// The opcode, flags, alignment or predicate, and result type.
    own: u64,
    /// The element type or signature, and the number of operands.
    detail: u64,
    operands: u128,
}

impl Shape {
    #[inline]
    fn new(inst: Inst, operand_count: usize, operands: u128) -> Self {
        let head = inst.opcode as u64 | u64::from(inst.predicate().code()) << 8 | u64::from(inst.flags.bits()) << 16;
        let detail = u64::from(inst.element_type().as_u32()) << 32 | operand_count as u64;
        Self { own: head | u64::from(inst.ty.as_u32()) << 32, detail, operands }
    }

    #[inline]
    fn slot(&self) -> usize {
        const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
        let mixed = self.own.wrapping_mul(GOLDEN) ^ self.detail ^ self.operands as u64 ^ (self.operands >> 57) as u64;
        (mixed.wrapping_mul(GOLDEN) >> (64 - SLOT_BITS)) as usize
    }
}

/// The shapes that have passed. A new one replaces any other that has its slot.
pub struct Shapes(Box<[Shape; 1 << SLOT_BITS]>);

impl Default for Shapes {
    /// An empty slot has a number of operands that no instruction has.
    fn default() -> Self {
        Self(Box::new([Shape { detail: u64::MAX, ..Shape::default() }; _]))
    }
}

/// An instruction that needs a closer look.
pub struct Stop {
    pub id: InstId,
    /// Whether an operand might be one that cannot be used here.
    pub has_doubtful_operand: bool,
    /// Its shape, unless that has passed.
    pub new_shape: Option<Shape>,
}

/// Where a scan is.
#[derive(Clone, Copy)]
pub struct Place {
    pub block: BlockId,
    /// Whatever comes before this has run before any other block does.
    pub entry_terminator: InstId,
    pub may_use_arguments: bool,
}

impl Shapes {
    pub fn remember(&mut self, module: &Module, shape: Shape) {
        let ids_fit = module.types.count().max(module.constants.count()) < A_BLOCK as usize;
        if ids_fit && shape.detail as u32 as usize <= OPERANDS {
            self.0[shape.slot()] = shape;
        }
    }

    /// Takes instructions off `rest`, which ends with its block, up to the first that needs a closer look.
    ///
    /// This is apart from the rules, and reports nothing, so that its state stays in registers.
    #[inline(never)]
    pub fn scan(&self, body: &Body, facts: &Facts, place: Place, rest: &mut Range<usize>) -> Option<Stop> {
        let (block, end) = (&body[place.block], rest.end);
        for id in rest.clone().map(InstId::new) {
            let inst = body[id];
            let (operands, mut described) = (body.operands(inst), 0);
            let mut is_doubtful = inst.opcode.is_terminator() && id.index() + 1 != end;
            for (position, &operand) in operands.iter().enumerate() {
                let description = if let Some(def) = operand.as_inst() {
                    let ty = body[def].ty;
                    is_doubtful |=
                        def >= id || ty == TypeId::VOID || (def >= place.entry_terminator && !block.contains(def));
                    ty.as_u32()
                } else if let Some(constant) = operand.as_constant() {
                    let is_callee = position == 0 && inst.opcode == Opcode::Call;
                    let is_special = facts.role(constant) != Role::Plain;
                    is_doubtful |= is_special && !is_callee;
                    if is_callee || is_special || (position > 1 && inst.opcode == Opcode::GetElementPtr) {
                        BY_VALUE | constant.as_u32()
                    } else {
                        facts.type_of(constant).as_u32()
                    }
                } else if let Some(target) = operand.as_block() {
                    is_doubtful |= target == BlockId::ENTRY;
                    A_BLOCK
                } else {
                    let ty = argument_type(body, operand).filter(|_| place.may_use_arguments);
                    is_doubtful |= ty.is_none();
                    ty.unwrap_or(TypeId::METADATA).as_u32()
                };
                described = described << OPERAND_BITS | u128::from(description);
            }
            let shape = Shape::new(inst, operands.len(), described);
            let is_new = self.0[shape.slot()] != shape;
            if is_doubtful || is_new {
                rest.start = id.index() + 1;
                return Some(Stop { id, has_doubtful_operand: is_doubtful, new_shape: is_new.then_some(shape) });
            }
        }
        None
    }
}

#[inline]
fn argument_type(body: &Body, operand: Value) -> Option<TypeId> {
    if let ValueKind::Argument(position) = operand.kind() { Some(body.argument_type(position)) } else { None }
}

impl Walk<'_, '_> {
    /// Whether the type rules of an instruction depend on nothing but its shape.
    pub(super) fn is_self_contained(&self, id: InstId) -> bool {
        use Opcode::*;
        let inst = self.body[id];
        match inst.opcode {
            Load | Store => self.body.atomic(inst).is_none(),
            Alloca => !inst.is_swifterror(),
            Call => self.call_site(id).is_some_and(|site| self.is_ordinary_call(&site)),
            GetElementPtr | Br | Unreachable | ICmp | FCmp | Select | FNeg | Freeze | ExtractElement
            | InsertElement => true,
            opcode => opcode.is_binary() || opcode.is_cast(),
        }
    }
}
