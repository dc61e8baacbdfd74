//! The calls of old intrinsics, and the bodies that are being changed for them.

use super::rewrite::{Outcome, Rewrite};
use super::rule::Plan;
use irloom_base::{Diagnostic, parallel};
use irloom_llvm_ir::{Body, Editor, GlobalId, InstId, Module, Value};
use rustc_hash::FxHashMap;

/// How many bodies are worth one thread's turn.
const BATCH_BODIES: usize = 64;

#[derive(Default)]
struct Uses {
    calls: Vec<(GlobalId, InstId)>,
    /// Whether it has a use that is not a call, or a call that stays.
    has_others: bool,
}

/// An old declaration whose calls are to be rewritten, with its successor if it has one.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub old: GlobalId,
    pub new: Option<GlobalId>,
    pub plan: &'a Plan,
}

pub struct Sites {
    uses: FxHashMap<Value, Uses>,
    editors: FxHashMap<GlobalId, Box<Editor>>,
    diagnostics: Vec<Diagnostic>,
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
        Self { uses, editors: FxHashMap::default(), diagnostics: Vec::new() }
    }

    fn uses(&mut self, module: &Module, old: GlobalId) -> &mut Uses {
        self.uses.entry(module[old].address().into()).or_default()
    }

    pub fn is_still_used(&mut self, module: &Module, old: GlobalId) -> bool {
        self.uses(module, old).has_others
    }

    /// Makes the calls of `old` call `new`, which has the same type.
    pub fn redirect(&mut self, module: &mut Module, old: GlobalId, new: GlobalId) {
        let address = module[new].address().into();
        for (function, call) in std::mem::take(self.uses(module, old)).calls {
            if let Some(editor) = self.editors.get_mut(&function) {
                editor.set_operand(call, 0, address);
            } else if let Some(body) = module[function].body_mut() {
                body.operands_mut(call)[0] = address;
            }
        }
    }

    /// Rewrites calls in the order that LLVM has for text, on which new names and declarations depend: those after
    /// the declaration latest first, and then those before it.
    pub fn rewrite(&mut self, module: &mut Module, task: Task<'_>) {
        let calls = std::mem::take(&mut self.uses(module, task.old).calls);
        self.open_editors(module, calls.iter().map(|&(function, _)| function));
        let (before, after) = calls.split_at(calls.partition_point(|&(function, _)| function < task.old));
        after.iter().rev().chain(before).for_each(|&site| self.rewrite_one(module, task, site));
    }

    /// Rewrites calls in the order that LLVM has for bitcode, which is that in which they stand.
    pub fn rewrite_in_order(&mut self, module: &mut Module, tasks: &[Task<'_>]) {
        let mut calls = Vec::new();
        for task in tasks {
            calls.extend(self.uses(module, task.old).calls.drain(..).map(|site| (task, site)));
        }
        calls.sort_by_key(|&(_, site)| site);
        self.open_editors(module, calls.iter().map(|&(_, (function, _))| function));
        calls.into_iter().for_each(|(&task, site)| self.rewrite_one(module, task, site));
    }

    /// Takes the bodies of `functions`, which are in order, out of the module.
    fn open_editors(&mut self, module: &mut Module, functions: impl Iterator<Item = GlobalId>) {
        let mut functions: Vec<_> = functions.collect();
        functions.dedup();
        functions.retain(|function| !self.editors.contains_key(function));
        let take = |&function: &GlobalId| module[function].body_mut().map(std::mem::take).unwrap_or_default();
        let mut bodies: Vec<Body> = functions.iter().map(take).collect();
        let open = |(): &mut (), bodies: &mut [Body]| {
            bodies.iter_mut().map(|body| Box::new(Editor::new(std::mem::take(body)))).collect::<Vec<_>>()
        };
        let editors = parallel::map(bodies.chunks_mut(BATCH_BODIES), || (), open);
        self.editors.extend(functions.into_iter().zip(editors.into_iter().flatten()));
    }

    fn rewrite_one(&mut self, module: &mut Module, task: Task<'_>, (function, call): (GlobalId, InstId)) {
        let editor = self.editors.get_mut(&function).expect("each function with a call has been opened");
        let place = editor.origin(call).span();
        let (outcome, name) = (Rewrite::run(module, editor, call, task), &task.plan.name);
        if let Some(Outcome::Kept) | None = outcome {
            self.uses(module, task.old).has_others = true;
        }
        let finding = match outcome {
            Some(Outcome::Replaced(_) | Outcome::Removed | Outcome::Kept) => return,
            Some(Outcome::Lost) => Diagnostic::warning(
                "old-debug-value",
                format!("this call of `llvm.{name}` is dropped, as its offset has no meaning in LLVM 22"),
            ),
            None => Diagnostic::error(
                "retired-intrinsic",
                format!("`llvm.{name}` is retired, and this call does not have the operands that it took"),
            ),
        };
        self.diagnostics.push(match place {
            Some(place) => finding.at(place),
            None => finding.in_binary(None, format!("function @{}", module.strings.lossy(module[function].name()))),
        });
    }

    /// Puts the changed bodies back. The findings are about the calls that could not be rewritten.
    pub fn finish(self, module: &mut Module) -> Vec<Diagnostic> {
        let mut editors: Vec<_> = self.editors.into_iter().map(Some).collect();
        let finish = |slot: &mut Option<(GlobalId, Box<Editor>)>| {
            slot.take().map(|(function, editor)| (function, editor.finish(|ty| module.constants.poison(ty))))
        };
        let finish_batch = |(): &mut (), batch: &mut [_]| batch.iter_mut().filter_map(finish).collect::<Vec<_>>();
        for (function, body) in
            parallel::map(editors.chunks_mut(BATCH_BODIES), || (), finish_batch).into_iter().flatten()
        {
            if let Some(slot) = module[function].body_mut() {
                *slot = body;
            }
        }
        self.diagnostics
    }
}
