//! An instruction with its operands told apart, for `match`.

use crate::{Align, Atomic, BlockId, Body, Call, InstId, Module, Opcode, Predicate, TailKind, TypeId, Value};

/// What an instruction does, and to what. Its result type and flags are in its [`Inst`](crate::Inst).
///
/// Each variant is the instruction of that name, and its fields are in the order of the text.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "the names are those of the language reference")]
#[non_exhaustive]
pub enum InstView<'a> {
    Ret {
        value: Option<Value>,
    },
    Br {
        target: BlockId,
    },
    CondBr {
        condition: Value,
        if_true: BlockId,
        if_false: BlockId,
    },
    Switch {
        value: Value,
        default: BlockId,
        cases: Pairs<'a>,
    },
    IndirectBr {
        address: Value,
        targets: Blocks<'a>,
    },
    Invoke {
        call: Call<'a>,
        normal: BlockId,
        unwind: BlockId,
    },
    CallBr {
        call: Call<'a>,
        default: BlockId,
        indirect: Blocks<'a>,
    },
    Resume {
        value: Value,
    },
    Unreachable,
    CleanupRet {
        pad: Value,
        unwind: Option<BlockId>,
    },
    CatchRet {
        pad: Value,
        target: BlockId,
    },
    CatchSwitch {
        parent: Value,
        handlers: Blocks<'a>,
        unwind: Option<BlockId>,
    },
    FNeg {
        value: Value,
    },
    /// Any instruction that [is binary](Opcode::is_binary).
    Binary {
        opcode: Opcode,
        left: Value,
        right: Value,
    },
    /// Any instruction that [is a cast](Opcode::is_cast).
    Cast {
        opcode: Opcode,
        value: Value,
        to: TypeId,
    },
    Alloca {
        allocated: TypeId,
        count: Value,
        align: Align,
    },
    Load {
        pointer: Value,
        align: Align,
        atomic: Option<Atomic>,
    },
    Store {
        value: Value,
        pointer: Value,
        align: Align,
        atomic: Option<Atomic>,
    },
    GetElementPtr {
        element: TypeId,
        base: Value,
        indices: &'a [Value],
    },
    Fence {
        atomic: Atomic,
    },
    CmpXchg {
        pointer: Value,
        expected: Value,
        new: Value,
        align: Align,
        atomic: Atomic,
    },
    AtomicRmw {
        pointer: Value,
        value: Value,
        align: Align,
        atomic: Atomic,
    },
    CleanupPad {
        parent: Value,
        arguments: &'a [Value],
    },
    CatchPad {
        switch: Value,
        arguments: &'a [Value],
    },
    LandingPad {
        is_cleanup: bool,
        clauses: &'a [Value],
    },
    /// `icmp` or `fcmp`.
    Compare {
        predicate: Predicate,
        left: Value,
        right: Value,
    },
    Phi {
        incoming: Pairs<'a>,
    },
    Call {
        call: Call<'a>,
        tail: Option<TailKind>,
    },
    Select {
        condition: Value,
        if_true: Value,
        if_false: Value,
    },
    VaArg {
        list: Value,
    },
    ExtractElement {
        vector: Value,
        index: Value,
    },
    InsertElement {
        vector: Value,
        element: Value,
        index: Value,
    },
    ShuffleVector {
        first: Value,
        second: Value,
        mask: Value,
    },
    ExtractValue {
        aggregate: Value,
        indices: &'a [u32],
    },
    InsertValue {
        aggregate: Value,
        value: Value,
        indices: &'a [u32],
    },
    Freeze {
        value: Value,
    },
    /// The operands do not suit the opcode. A module that verifies has none.
    Malformed,
}

/// Values, each with a block: the cases of a `switch`, or what comes into a `phi`.
#[derive(Clone, Copy, Debug)]
pub struct Pairs<'a>(&'a [Value]);

impl Iterator for Pairs<'_> {
    type Item = (Value, BlockId);

    fn next(&mut self) -> Option<Self::Item> {
        let pair = self.0.split_off(..2)?;
        Some((pair[0], pair[1].as_block()?))
    }
}

/// Operands that are all blocks.
#[derive(Clone, Copy, Debug)]
pub struct Blocks<'a>(&'a [Value]);

impl Iterator for Blocks<'_> {
    type Item = BlockId;

    fn next(&mut self) -> Option<BlockId> {
        self.0.split_off_first()?.as_block()
    }
}

fn pairs(values: &[Value]) -> Option<Pairs<'_>> {
    (2 * Pairs(values).count() == values.len()).then_some(Pairs(values))
}

fn blocks(values: &[Value]) -> Option<Blocks<'_>> {
    (Blocks(values).count() == values.len()).then_some(Blocks(values))
}

impl Body {
    /// An instruction of this body, for `match`.
    #[inline]
    pub fn view<'a>(&'a self, inst: InstId, module: &'a Module) -> InstView<'a> {
        self.well_formed(inst, module).unwrap_or(InstView::Malformed)
    }

    #[inline]
    fn well_formed<'a>(&'a self, id: InstId, module: &'a Module) -> Option<InstView<'a>> {
        use {InstView as V, Opcode::*};
        let inst = self[id];
        let (opcode, align, atomic) = (inst.opcode, inst.align(), self.atomic(inst));
        let call = || self.call(inst, &module.signatures);
        Some(match (opcode, self.operands(inst)) {
            (Ret, &[]) => V::Ret { value: None },
            (Ret, &[value]) => V::Ret { value: Some(value) },
            (Br, &[target]) => V::Br { target: target.as_block()? },
            (Br, &[condition, yes, no]) => V::CondBr { condition, if_true: yes.as_block()?, if_false: no.as_block()? },
            (Switch, &[value, default, ref cases @ ..]) => {
                V::Switch { value, default: default.as_block()?, cases: pairs(cases)? }
            }
            (IndirectBr, &[address, ref targets @ ..]) => V::IndirectBr { address, targets: blocks(targets)? },
            (Invoke, &[.., normal, unwind]) => {
                V::Invoke { call: call()?, normal: normal.as_block()?, unwind: unwind.as_block()? }
            }
            (CallBr, _) => {
                let (default, indirect) = call()?.targets.split_first()?;
                V::CallBr { call: call()?, default: default.as_block()?, indirect: blocks(indirect)? }
            }
            (Resume, &[value]) => V::Resume { value },
            (Unreachable, []) => V::Unreachable,
            (CleanupRet, &[pad]) => V::CleanupRet { pad, unwind: None },
            (CleanupRet, &[pad, unwind]) => V::CleanupRet { pad, unwind: Some(unwind.as_block()?) },
            (CatchRet, &[pad, target]) => V::CatchRet { pad, target: target.as_block()? },
            (CatchSwitch, &[parent, ref handlers @ .., unwind]) if inst.has_unwind_target() => {
                V::CatchSwitch { parent, handlers: blocks(handlers)?, unwind: Some(unwind.as_block()?) }
            }
            (CatchSwitch, &[parent, ref handlers @ ..]) => {
                V::CatchSwitch { parent, handlers: blocks(handlers)?, unwind: None }
            }
            (FNeg, &[value]) => V::FNeg { value },
            (_, &[left, right]) if opcode.is_binary() => V::Binary { opcode, left, right },
            (_, &[value]) if opcode.is_cast() => V::Cast { opcode, value, to: inst.ty },
            (Alloca, &[count]) => V::Alloca { allocated: inst.element_type(), count, align },
            (Load, &[pointer]) => V::Load { pointer, align, atomic },
            (Store, &[value, pointer]) => V::Store { value, pointer, align, atomic },
            (GetElementPtr, &[base, ref indices @ ..]) => {
                V::GetElementPtr { element: inst.element_type(), base, indices }
            }
            (Fence, []) => V::Fence { atomic: atomic? },
            (CmpXchg, &[pointer, expected, new]) => V::CmpXchg { pointer, expected, new, align, atomic: atomic? },
            (AtomicRmw, &[pointer, value]) => V::AtomicRmw { pointer, value, align, atomic: atomic? },
            (CleanupPad, &[parent, ref arguments @ ..]) => V::CleanupPad { parent, arguments },
            (CatchPad, &[switch, ref arguments @ ..]) => V::CatchPad { switch, arguments },
            (LandingPad, clauses) => V::LandingPad { is_cleanup: inst.is_cleanup(), clauses },
            (ICmp | FCmp, &[left, right]) => V::Compare { predicate: inst.predicate(), left, right },
            (Phi, incoming) => V::Phi { incoming: pairs(incoming)? },
            (Call, _) => V::Call { call: call()?, tail: inst.tail() },
            (Select, &[condition, if_true, if_false]) => V::Select { condition, if_true, if_false },
            (VaArg, &[list]) => V::VaArg { list },
            (ExtractElement, &[vector, index]) => V::ExtractElement { vector, index },
            (InsertElement, &[vector, element, index]) => V::InsertElement { vector, element, index },
            (ShuffleVector, &[first, second, mask]) => V::ShuffleVector { first, second, mask },
            (ExtractValue, &[aggregate]) => V::ExtractValue { aggregate, indices: self.indices(inst) },
            (InsertValue, &[aggregate, value]) => V::InsertValue { aggregate, value, indices: self.indices(inst) },
            (Freeze, &[value]) => V::Freeze { value },
            _ => return None,
        })
    }
}
