//! `!prof`: entry counts, branch weights and value profiles.

use super::exactly;
use crate::body::Walk;
use crate::checker::Checker;
use crate::finding::Verdict;
use irloom_llvm_ir::{Inst, Node, NodeId, Opcode};
use std::ops::RangeInclusive;

/// The kinds of value profile: call targets, sizes of memory operations, and virtual tables.
const CALL_KINDS: RangeInclusive<u64> = 0..=1;
const LAST_KIND: u64 = 2;

impl Checker<'_> {
    pub(super) fn check_entry_count(&self, id: NodeId) -> Verdict {
        let node = self.metadata.get(id);
        match self.text(node.operand_at(0)) {
            Some(b"unknown") => self.check_unknown_profile(node),
            Some(b"function_entry_count" | b"synthetic_function_entry_count") => {
                require!(node.operand_at(1).as_constant().is_some(), Profile, "an entry count needs a number");
                Ok(())
            }
            _ => refuse!(
                Profile,
                "a function's `!prof` starts with !\"function_entry_count\", !\"synthetic_function_entry_count\" \
                 or !\"unknown\""
            ),
        }
    }

    fn check_unknown_profile(&self, node: Node) -> Verdict {
        let fits = exactly(node).and_then(|[_, pass]| self.text(pass)).is_some_and(|pass| !pass.is_empty());
        require!(fits, Profile, "!\"unknown\" must be followed by just the name of the pass that lost the profile");
        Ok(())
    }
}

impl Walk<'_, '_> {
    /// How many branch weights an instruction can have.
    fn weight_counts(&self, inst: Inst) -> Verdict<RangeInclusive<usize>> {
        let targets = || self.body.operands(inst).iter().filter(|operand| operand.as_block().is_some()).count();
        Ok(match inst.opcode {
            Opcode::Br | Opcode::Switch | Opcode::IndirectBr | Opcode::CallBr => targets()..=targets(),
            Opcode::Select => 2..=2,
            Opcode::Call => 1..=1,
            Opcode::Invoke => 1..=2,
            opcode => refuse!(Profile, "`{opcode}` does not branch, so it has no weights"),
        })
    }

    pub(super) fn check_profile(&self, inst: Inst, id: NodeId) -> Verdict {
        let node = self.metadata.get(id);
        match self.text(node.operand_at(0)) {
            Some(b"unknown") => self.check_unknown_profile(node).and(self.weight_counts(inst).map(drop)),
            Some(b"branch_weights") => {
                let has_origin = node.operands().len() > 2 && node.operand_at(1).as_string().is_some();
                let mut weights = node.operands().skip(1 + usize::from(has_origin));
                let (counts, count) = (self.weight_counts(inst)?, weights.len());
                require!(
                    counts.contains(&count),
                    Profile,
                    "this `{}` has {} weights, not {count}",
                    inst.opcode,
                    counts.end()
                );
                require!(
                    weights.all(|weight| self.integer(weight).is_some()),
                    Profile,
                    "a branch weight must be an integer"
                );
                Ok(())
            }
            Some(b"VP") => {
                let count = node.operands().len();
                require!(
                    count >= 5 && count % 2 == 1,
                    Profile,
                    "a value profile holds its kind, a total, and pairs of a value and its count"
                );
                let kind = self.integer(node.operand_at(1)).filter(|&kind| kind <= LAST_KIND);
                let kind = need!(kind, Profile, "the kind of a value profile is from 0 to {LAST_KIND}");
                require!(
                    inst.opcode.is_call() || !CALL_KINDS.contains(&kind),
                    Profile,
                    "a value profile of kind {kind} is only for calls"
                );
                Ok(())
            }
            _ => refuse!(Profile, "an instruction's `!prof` starts with !\"branch_weights\", !\"VP\" or !\"unknown\""),
        }
    }
}
