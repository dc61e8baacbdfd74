//! How `catchswitch`, `catchpad` and `cleanuppad` nest, and where exceptions leave them.
//!
//! Pads form a tree through their `within`. An unwind edge leaves some pads, from the innermost outwards, and then
//! enters one. `None` stands for the function itself: the root of the tree, and the caller as a destination.

use super::Walk;
use crate::finding::{Explain, Verdict};
use crate::graph;
use irloom_llvm_ir::{AttrKind, BlockId, EntityRef, InstId, Opcode};
use rustc_hash::FxHashMap;

/// The personalities under which a pad's code is a function of its own.
const FUNCLET_PERSONALITIES: [&str; 6] = [
    "_except_handler3",
    "_except_handler4",
    "__C_specific_handler",
    "__CxxFrameHandler3",
    "ProcessCLRException",
    "__gxx_wasm_personality_v0",
];

/// For each pad that some edge leaves: the pad that the edge enters, and the instruction whose edge it is.
type Exits = FxHashMap<InstId, (Option<InstId>, InstId)>;

/// Whether code generation turns an intrinsic into a call of the Objective-C runtime.
fn becomes_call(intrinsic: &str) -> bool {
    intrinsic.strip_prefix("objc.").is_some_and(|rest| !rest.starts_with("clang.") && !rest.starts_with("arc."))
}

impl Walk<'_, '_> {
    fn parent_pad(&self, pad: InstId) -> Option<InstId> {
        self.body.operands(self.body[pad]).first()?.as_inst()
    }

    pub(super) fn check_funclets(&mut self) {
        let body = self.body;
        let is_funclet_pad = |opcode| matches!(opcode, Opcode::CatchSwitch | Opcode::CatchPad | Opcode::CleanupPad);
        let pads: Vec<_> = body.insts().filter(|(_, inst)| is_funclet_pad(inst.opcode)).map(|(id, _)| id).collect();
        let nested_in_themselves = graph::nodes_on_cycles(pads.iter().copied(), |pad| self.parent_pad(pad));
        if !nested_in_themselves.is_empty() {
            return nested_in_themselves
                .into_iter()
                .for_each(|pad| self.report_at(pad, fault!(Pad, "this pad is within itself")));
        }
        let mut exits = Exits::default();
        for source in body.blocks().filter_map(|block| body.terminator(block)) {
            self.run_at(source, |walk| walk.check_unwind_edge(source, &mut exits));
        }
        let sibling = |pad| exits.get(&pad)?.0.filter(|&next| self.parent_pad(next) == self.parent_pad(pad));
        for pad in graph::nodes_on_cycles(pads.iter().copied(), sibling) {
            self.report_at(pad, fault!(Unwind, "an exception that leaves this pad comes round to it again"));
        }
        for &pad in pads.iter().filter(|&&pad| body[pad].opcode != Opcode::CatchSwitch) {
            for user in self.users_of(pad) {
                use Opcode::*;
                if !matches!(body[user].opcode, Call | Invoke | CleanupPad | CatchSwitch | CleanupRet | CatchRet) {
                    self.report_at(user, fault!(Pad, "`{}` cannot use the token of a pad", body[user].opcode));
                }
            }
        }
        self.check_runtime_calls(&pads);
    }

    fn check_unwind_edge(&self, source: InstId, exits: &mut Exits) -> Verdict {
        let inst = self.body[source];
        let target = self.unwind_target(inst).map(|block| self.leader(block));
        let innermost = match (inst.opcode, self.call_site(source)) {
            (Opcode::CatchSwitch, _) => Some(source),
            (Opcode::CleanupRet, _) => self.parent_pad(source),
            (Opcode::Invoke, Some(site)) => {
                let is_mere_mark = self.intrinsic_at(source).is_some_and(|name| !becomes_call(name));
                match self.bundle(&site, "funclet") {
                    None if is_mere_mark && self.call_has(&site, AttrKind::NoUnwind) => return Ok(()),
                    inputs => inputs.and_then(|inputs| inputs.first()?.as_inst()),
                }
            }
            _ => return Ok(()),
        };
        if target.is_some_and(|target| self.body[target].opcode == Opcode::LandingPad) {
            return Ok(());
        }
        let stays_in = target.and_then(|target| self.parent_pad(target));
        require!(
            inst.opcode != Opcode::CleanupRet || innermost != stays_in,
            Unwind,
            "a `cleanupret` must unwind out of its pad"
        );
        let mut current = innermost;
        while current != stays_in {
            let pad =
                need!(current, Unwind, "this unwinds to a pad that is within another, which it does not enter first");
            if current == target {
                return Err(
                    fault!(Unwind, "a pad cannot handle an exception from within itself").see(self.at(pad), "the pad")
                );
            }
            if self.body[pad].opcode == Opcode::CatchSwitch {
                if self.unwind_target(self.body[pad]).map(|block| self.leader(block)) != target {
                    let fault =
                        fault!(Unwind, "an exception that leaves a handler must go where its `catchswitch` sends it");
                    return Err(fault.see(self.at(pad), "the `catchswitch`"));
                }
                // A `catchswitch` cannot say that it never unwinds, so "to caller" binds no pad around it.
                if target.is_none() {
                    break;
                }
            }
            match *exits.entry(pad).or_insert((target, source)) {
                (_, first) if first == source => current = self.parent_pad(pad),
                // The first such edge has been followed from here on.
                (earlier, _) if earlier == target => break,
                (_, first) => {
                    let fault = fault!(Unwind, "all exceptions that leave a pad must go to one place");
                    return Err(fault.see(self.at(first), "this unwinds to another"));
                }
            }
        }
        Ok(())
    }

    /// A real call in a funclet has to name it, or code generation takes the call for unreachable.
    fn check_runtime_calls(&mut self, pads: &[InstId]) {
        let body = self.body;
        let personality = self.function.personality.and_then(|function| self.global_behind(function));
        if !personality
            .is_some_and(|id| FUNCLET_PERSONALITIES.iter().any(|name| self.module.name(id) == name.as_bytes()))
        {
            return;
        }
        let funclets =
            pads.iter().filter(|&&pad| body[pad].opcode != Opcode::CatchSwitch).map(|&pad| body.block_of(pad));
        let mut pending: Vec<BlockId> = funclets.filter(|&block| self.flow().1.is_reachable(block)).collect();
        let mut is_inside = vec![false; body.blocks().len()];
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut is_inside[block.index()], true) {
                continue;
            }
            for id in body[block].insts() {
                let is_unmarked = |call| self.bundle(&call, "funclet").is_none();
                if self.intrinsic_at(id).is_some_and(becomes_call) && self.call_at(id).is_some_and(is_unmarked) {
                    self.report_at(
                        id,
                        fault!(Bundle, "this becomes a real call in a funclet, so it needs a \"funclet\" bundle"),
                    );
                }
            }
            let catch_return = body.terminator(block).filter(|&last| body[last].opcode == Opcode::CatchRet);
            let returns_to = |last| self.parent_pad(self.parent_pad(self.parent_pad(last)?)?);
            if catch_return.is_none_or(|last| returns_to(last).is_some()) {
                pending.extend(body.successors(block).filter(|&next| !body[self.leader(next)].opcode.is_pad()));
            }
        }
    }
}
