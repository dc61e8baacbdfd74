//! The instructions of exception handling, one at a time. `funclets` has the rules about how they nest.

use super::{Has, Walk};
use crate::finding::{Explain, Subject, Verdict};
use irloom_llvm_ir::{BlockId, ConstantKind, Inst, InstId, Opcode, Type, TypeId, Value};

impl Walk<'_, '_> {
    fn check_personality(&self, inst: Inst) -> Verdict {
        if self.function.personality.is_some() {
            return Ok(());
        }
        let fault = fault!(Pad, "`{}` needs a function that has a `personality`", inst.opcode);
        Err(fault.see(Subject::Global(self.id), "this has none"))
    }

    fn check_pad_place(&self, block: BlockId, id: InstId, inst: Inst) -> Verdict {
        require!(block != BlockId::ENTRY, Pad, "`{}` cannot be in the entry block", inst.opcode);
        self.check_personality(inst)?;
        match self.leader(block) {
            leader if leader == id => Ok(()),
            leader => {
                Err(fault!(Pad, "only phis can come before `{}`", inst.opcode)
                    .see(self.at(leader), "this comes before it"))
            }
        }
    }

    fn check_exception_type(&mut self, id: InstId, ty: TypeId) -> Verdict {
        let (first, place) = *self.exception.get_or_insert((ty, id));
        if ty == first {
            return Ok(());
        }
        let fault = fault!(Pad, "the exceptions of this function are {}, not {}", self.show(first), self.show(ty));
        Err(fault.see(self.at(place), "settled here"))
    }

    pub(super) fn check_resume(&mut self, id: InstId, inst: Inst) -> Verdict {
        let [exception] = self.operands(inst)?;
        self.check_personality(inst)?;
        self.check_exception_type(id, self.type_of(exception))
    }

    pub(super) fn check_landing_pad(&mut self, block: BlockId, id: InstId, inst: Inst) -> Verdict {
        self.check_pad_place(block, id, inst)?;
        self.check_exception_type(id, inst.ty)?;
        let clauses = self.body.operands(inst);
        require!(inst.is_cleanup() || !clauses.is_empty(), Pad, "`landingpad` needs `cleanup` or a clause");
        for &clause in clauses {
            let constant = need!(clause.as_constant(), Pad, "a clause of `landingpad` must be a constant");
            let fits = match self.types[self.type_of(clause)] {
                Type::Array { .. } => {
                    matches!(self.constant(constant), ConstantKind::Aggregate(_) | ConstantKind::Zero)
                }
                ref ty => matches!(ty, Type::Ptr(_)),
            };
            require!(fits, Pad, "`catch` takes a pointer, and `filter` an array of them");
        }
        self.check_ways_in(block, inst, |walk, source| {
            walk.body[source].opcode == Opcode::Invoke && walk.unwinds_to(source, block)
        })
    }

    /// Checks that each terminator that leads to `block` passes `may_enter`.
    fn check_ways_in(&mut self, block: BlockId, pad: Inst, may_enter: impl Fn(&Self, InstId) -> bool) -> Verdict {
        self.predecessors();
        let mut sources = self.scratch.predecessors[block].iter().filter_map(|&source| self.body.terminator(source));
        let Some(source) = sources.find(|&source| !may_enter(self, source)) else { return Ok(()) };
        let way = match pad.opcode {
            Opcode::LandingPad => "when an `invoke` unwinds",
            Opcode::CatchPad => "as a handler of its own `catchswitch`",
            _ => "by unwinding",
        };
        Err(fault!(Unwind, "a `{}` can be reached only {way}", pad.opcode).see(self.at(source), "reached from here"))
    }

    /// Where a terminator sends exceptions, unless that is to the caller.
    pub(super) fn unwind_target(&self, inst: Inst) -> Option<BlockId> {
        match (inst.opcode, self.body.operands(inst)) {
            (Opcode::Invoke | Opcode::CleanupRet, [_, .., target]) => target.as_block(),
            (Opcode::CatchSwitch, [_, .., target]) if inst.has_unwind_target() => target.as_block(),
            _ => None,
        }
    }

    /// Whether the only way from the terminator `source` to `block` is by unwinding.
    fn unwinds_to(&self, source: InstId, block: BlockId) -> bool {
        let inst = self.body[source];
        let returns_there = inst.opcode == Opcode::Invoke
            && matches!(self.body.operands(inst), &[.., normal, _] if normal == block.into());
        self.unwind_target(inst) == Some(block) && !returns_there
    }

    pub(super) fn check_unwind_target(&self, inst: Inst, target: Value) -> Verdict {
        let target = need!(target.as_block(), OperandType, "an exception can only go on to a block");
        let (found, takes_landing_pad) = (self.body[self.leader(target)].opcode, inst.opcode == Opcode::Invoke);
        if found.is_pad() && (takes_landing_pad || found != Opcode::LandingPad) {
            return Ok(());
        }
        let landing_pad = if takes_landing_pad { "`landingpad`, " } else { "" };
        let fault = fault!(
            Unwind,
            "`{}` must unwind to a block that starts with {landing_pad}`catchswitch` or `cleanuppad`",
            inst.opcode
        );
        Err(fault.see(Subject::Block(self.id, target), "it unwinds to here"))
    }

    pub(super) fn check_funclet_return(&mut self, inst: Inst) -> Verdict {
        self.has |= Has::FUNCLETS;
        let (pad, wanted) = match (inst.opcode, self.body.operands(inst)) {
            (Opcode::CleanupRet, &[pad]) => (pad, Opcode::CleanupPad),
            (Opcode::CleanupRet, &[pad, target]) => {
                self.check_unwind_target(inst, target).map(|()| (pad, Opcode::CleanupPad))?
            }
            _ => self
                .operands(inst)
                .and_then(|[pad, target]| self.check_targets(&[target]).map(|()| (pad, Opcode::CatchPad)))?,
        };
        require!(self.defined_by(pad, wanted).is_some(), Pad, "`{}` must return from a `{wanted}`", inst.opcode);
        Ok(())
    }

    pub(super) fn check_funclet_pad(&mut self, block: BlockId, id: InstId, inst: Inst) -> Verdict {
        self.has |= Has::FUNCLETS;
        self.check_pad_place(block, id, inst)?;
        let (&parent, rest) =
            need!(self.body.operands(inst).split_first(), Operand, "`{}` needs a parent", inst.opcode);
        if inst.opcode == Opcode::CatchPad {
            let switch =
                need!(self.defined_by(parent, Opcode::CatchSwitch), Pad, "a `catchpad` must be within a `catchswitch`");
            require!(
                self.unwind_target(switch) != Some(block),
                Unwind,
                "a `catchswitch` cannot unwind to its own handler"
            );
            return self.check_ways_in(block, inst, |_, source| parent == source.into());
        }
        let is_funclet =
            [Opcode::CatchPad, Opcode::CleanupPad].iter().any(|&opcode| self.defined_by(parent, opcode).is_some());
        require!(
            is_funclet || self.is_none(parent),
            Pad,
            "a `{}` must be within `none`, a `catchpad` or a `cleanuppad`",
            inst.opcode
        );
        if inst.opcode == Opcode::CatchSwitch {
            let (handlers, unwind) = rest.split_at(rest.len().saturating_sub(inst.has_unwind_target().into()));
            let is_handler = |handler: &Value| {
                handler.as_block().is_some_and(|block| self.body[self.leader(block)].opcode == Opcode::CatchPad)
            };
            let fits = !handlers.is_empty() && handlers.iter().all(is_handler);
            require!(fits, Pad, "a `catchswitch` needs one or more handlers, each starting with `catchpad`");
            unwind.iter().try_for_each(|&target| self.check_unwind_target(inst, target))?;
        }
        self.check_ways_in(block, inst, |walk, source| walk.unwinds_to(source, block))
    }
}
