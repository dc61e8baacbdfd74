//! Intrinsics that have been renamed, have changed their operands, or have become ordinary instructions.
//!
//! Each family has a table of [`Rule`]s. The first that matches a declaration rewrites each of its calls, through a
//! [`Rewrite`](rewrite::Rewrite). Instructions, their names and the order of declarations come out as in LLVM 22.

mod amdgpu;
mod arm;
mod build;
mod debug;
mod generic;
mod nvvm;
mod objc;
mod pattern;
mod rewrite;
mod riscv;
mod rule;
mod shapes;
mod sites;
mod wasm;
mod x86;

use crate::Reading;
use irloom_base::Diagnostic;
use irloom_llvm_ir::intrinsics::PREFIX;
use irloom_llvm_ir::{ConstantKind, EntityRef, GlobalId, Module, TypeId, Value};
use rule::{Action, Declared, Plan, Rule};
use rustc_hash::FxHashSet;
use sites::{Sites, Task};

fn plan(old: &Declared<'_>) -> Option<Plan> {
    let (family, rest) = old.name.split_once('.').unwrap_or_default();
    let (tables, name): (&[&[Rule]], _) = match family {
        "aarch64" => (&[arm::AARCH64], rest),
        "amdgcn" => (&[amdgpu::RULES], rest),
        "arm" => (&[arm::ARM], rest),
        "dbg" => (&[debug::RULES], rest),
        "nvvm" => (&[nvvm::RULES], rest),
        "riscv" => (&[riscv::RULES], rest),
        "wasm" => (&[wasm::RULES], rest),
        "x86" => (x86::TABLES, rest),
        _ => (&[generic::RULES], old.name),
    };
    let mut rules = tables.iter().copied().flatten();
    rules.find_map(|rule| rule.plan(old, name)).or_else(|| generic::NAMED_RESULT.plan(old, old.name))
}

/// Some rules go by the suffix, so one that is misnamed may turn out to be old once that is put right.
fn plan_by_right_name(old: &Declared<'_>) -> Option<Plan> {
    let (intrinsic, overloads) = old.current.as_ref().filter(|_| old.is_misnamed)?;
    plan(&Declared::new(old.module, &intrinsic.mangled_name(old.module, overloads), old.ty, old.is_strict)?)
}

/// Whether a function of this name and type is an old intrinsic, whose calls [`module`](crate::module) rewrites.
pub fn is_retired_intrinsic(module: &Module, name: &[u8], ty: TypeId) -> bool {
    Declared::new(module, name, ty, false).is_some_and(|declared| plan(&declared).is_some())
}

/// Whether the module declares an intrinsic that [`module`](crate::module) would rewrite or rename.
pub fn has_old_intrinsics(module: &Module) -> bool {
    let declared =
        module.globals().filter_map(|(id, global)| Declared::new(module, module.name(id), global.value_type, false));
    declared.into_iter().any(|declared| declared.is_misnamed || plan(&declared).is_some())
}

/// An old declaration, and what becomes of it.
struct Retired {
    id: GlobalId,
    plan: Plan,
    /// Whether the reader has declared it, as none of today's intrinsics. What replaces such a one is made first,
    /// and takes its place.
    is_stand_in: bool,
}

/// Plans for a declaration that is old or misnamed. One of today's intrinsics is given its attributes.
fn examine(module: &mut Module, id: GlobalId, reading: Reading) -> Option<Retired> {
    let old = Declared::new(module, module.name(id), module[id].value_type, reading.is_strict)?;
    if let Some(plan) = plan(&old).or_else(|| plan_by_right_name(&old)) {
        let is_implicit = id.index() + reading.implicit_declarations >= module.globals().len();
        return Some(Retired { id, plan, is_stand_in: is_implicit && old.current.is_none() });
    }
    let Declared { current: Some((intrinsic, overloads)), is_misnamed, ty, .. } = old else { return None };
    module[id].function_mut()?.attrs = intrinsic.attributes(module, ty);
    is_misnamed.then(|| Retired {
        id,
        plan: Plan::new(intrinsic.name(), Action::Redirect, intrinsic, overloads),
        is_stand_in: false,
    })
}

pub fn upgrade(module: &mut Module, reading: Reading) -> Vec<Diagnostic> {
    let candidates = module.globals_where(|global| {
        global.function().is_some()
            && global.is_declaration()
            && module.strings[global.name()].starts_with(PREFIX.as_bytes())
    });
    let intrinsics = candidates.into_iter().filter_map(|id| examine(module, id, reading)).collect();
    let mut diagnostics = replace(module, intrinsics, reading);
    let runtime = objc::plans(module).into_iter().map(|(id, plan)| Retired { id, plan, is_stand_in: false }).collect();
    diagnostics.extend(replace(module, runtime, reading));
    diagnostics
}

/// Declares the successors, rewrites the calls, and removes the old declarations that are then unused.
fn replace(module: &mut Module, mut retired: Vec<Retired>, reading: Reading) -> Vec<Diagnostic> {
    if retired.is_empty() {
        return Vec::new();
    }
    retired.sort_by_key(|old| (!old.is_stand_in, old.plan.rule.is_last));
    let mut places: Vec<usize> = (0..module.globals().len()).collect();

    // The old names step aside, as the new declarations may need them.
    let names: Vec<_> = retired.iter().map(|old| (old.id, module[old.id].name())).collect();
    names.iter().for_each(|&(id, _)| module.rename_global(id, Default::default()));
    let (mut sites, mut forwarded) = (Sites::find(module, names.iter().map(|&(id, _)| id)), Vec::new());
    let mut postponed = Vec::new();
    for &Retired { id: old, ref plan, is_stand_in } in &retired {
        let new = plan.declare_successor(module, old);
        if let Some(new) = new {
            module[new].origin = module[new].origin.min(module[old].origin);
        }
        if let (Action::Redirect, Some(new)) = (plan.rule.action, new) {
            sites.redirect(module, old, new);
            forwarded.push((module[old].address(), module[new].address()));
        } else if reading.is_from_old_release && !is_stand_in {
            postponed.push(Task { old, new, plan });
        } else {
            sites.rewrite(module, Task { old, new, plan });
        }
        places.resize(module.globals().len(), if is_stand_in { old.index() } else { usize::MAX });
    }
    sites.rewrite_in_order(module, &postponed);
    places.resize(module.globals().len(), usize::MAX);

    let mut removed = FxHashSet::default();
    for (old, name) in names {
        if sites.is_still_used(module, old) { module.rename_global(old, name) } else { _ = removed.insert(old) }
    }
    let diagnostics = sites.finish(module);
    let mut kept: Vec<_> = module.globals().map(|(id, _)| id).filter(|id| !removed.contains(id)).collect();
    kept.sort_by_key(|id| places[id.index()]);
    module.reorder_globals(kept);
    // Whatever else held the old address, such as metadata, now names the new function.
    for (old, new) in forwarded {
        module
            .constants
            .resolve(old, module.global_at(Value::from(new)).map_or(ConstantKind::Poison, ConstantKind::Global));
    }
    diagnostics
}
