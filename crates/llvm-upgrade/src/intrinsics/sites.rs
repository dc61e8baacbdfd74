//! The calls of old intrinsics, and the bodies that are being changed for them.

use super::rewrite::{Outcome, Rewrite, Workshop};
use irloom_base::{Diagnostic, parallel};
use irloom_llvm_ir::{GlobalId, InstId, Module, Value};
use rustc_hash::FxHashMap;

#[derive(Default)]
struct Uses {
    calls: Vec<(GlobalId, InstId)>,
    has_others: bool,
}

pub struct Sites {
    uses: FxHashMap<Value, Uses>,
    workshops: FxHashMap<GlobalId, Workshop>,
}

impl Sites {
    pub fn find(module: &Module, callees: impl Iterator<Item = GlobalId>) -> Self {
        let mut uses: FxHashMap<Value, Uses> =
            callees.map(|id| (module[id].address().into(), Uses::default())).collect();
        let found = parallel::map(
            module.batches(),
            || (),
            |(), batch| {
                let mut found = Vec::new();
                for (function, body) in module.batch(batch).filter_map(|(id, global)| Some((id, global.body()?))) {
                    for (id, inst) in body.insts() {
                        let operands = body
                            .operands(inst)
                            .iter()
                            .enumerate()
                            .filter(|(_, operand)| !operand.is_local() && uses.contains_key(operand));
                        found.extend(operands.map(|(position, &callee)| {
                            (callee, (position == 0 && inst.opcode.is_call()).then_some((function, id)))
                        }));
                    }
                }
                found
            },
        );
        let held = module.globals().flat_map(|(_, global)| global.constants());
        let inside = module.constants.iter().flat_map(|(_, constant)| constant.kind.operands().iter().copied());
        for (callee, call) in
            found.into_iter().flatten().chain(held.chain(inside).map(|constant| (constant.into(), None)))
        {
            uses.entry(callee).and_modify(|uses| match call {
                Some(call) => uses.calls.push(call),
                None => uses.has_others = true,
            });
        }
        Self { uses, workshops: FxHashMap::default() }
    }

    fn take(&mut self, module: &Module, old: GlobalId) -> Uses {
        let mut uses = self.uses.remove(&module[old].address().into()).unwrap_or_default();
        // New names and declarations come out as in LLVM, which has the calls after the declaration latest first,
        // and then those before it.
        let before = uses.calls.partition_point(|&(function, _)| function < old);
        uses.calls[before..].reverse();
        uses.calls.rotate_left(before);
        uses
    }

    /// Makes the calls of `old` call `new`, which has the same type.
    pub fn redirect(&mut self, module: &mut Module, old: GlobalId, new: GlobalId) {
        let address = module[new].address().into();
        for (function, call) in self.take(module, old).calls {
            let body =
                self.workshops.get_mut(&function).map(|workshop| &mut *workshop.body).or(module[function].body_mut());
            body.into_iter().for_each(|body| body.operands_mut(call)[0] = address);
        }
    }

    /// Rewrites the calls of `old`, which was called `name`. Says whether it has no use left.
    pub fn rewrite(
        &mut self,
        module: &mut Module,
        old: GlobalId,
        new: Option<GlobalId>,
        name: &str,
        rule: fn(&mut Rewrite<'_>) -> Option<Outcome>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> bool {
        let Uses { calls, has_others } = self.take(module, old);
        let mut is_gone = !has_others;
        for (function, call) in calls {
            let take_body = || Workshop::new(module[function].body_mut().map(std::mem::take).unwrap_or_default());
            let workshop = self.workshops.entry(function).or_insert_with(take_body);
            let place = workshop.body.origin(call).span();
            match Rewrite::run(module, workshop, call, new, name, rule) {
                Some(Outcome::Kept) => is_gone = false,
                Some(_) => {}
                None => {
                    is_gone = false;
                    let error = Diagnostic::error(
                        "retired-intrinsic",
                        format!("`{name}` is retired, and this call does not have the operands that it took"),
                    );
                    diagnostics.push(match place {
                        Some(place) => error.at(place),
                        None => error
                            .in_binary(None, format!("function @{}", module.strings.lossy(module[function].name()))),
                    });
                }
            }
        }
        is_gone
    }

    /// Puts the changed bodies back.
    pub fn finish(self, module: &mut Module) {
        let workshops: Vec<_> = self.workshops.into_iter().collect();
        let pieces = if module.batches().len() > 1 { 64 } else { 1 };
        let mut groups: Vec<Vec<_>> = (0..pieces).map(|_| Vec::new()).collect();
        workshops.into_iter().enumerate().for_each(|(index, workshop)| groups[index % pieces].push(workshop));
        let finish = |(function, workshop): (GlobalId, Workshop)| {
            (function, workshop.body.finish(|ty| module.constants.poison(ty)))
        };
        for (function, body) in
            parallel::map(groups, || (), |(), group| group.into_iter().map(finish).collect::<Vec<_>>())
                .into_iter()
                .flatten()
        {
            if let Some(slot) = module[function].body_mut() {
                *slot = body;
            }
        }
    }
}
