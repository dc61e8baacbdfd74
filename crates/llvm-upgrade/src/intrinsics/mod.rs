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
        // These are by far the longest tables, and have only one of the names that LLVM still lists.
        "x86" if !rest.starts_with("avx512.broadcastm") && old.current().is_some() => return None,
        "x86" => (x86::TABLES, rest),
        _ => (&[generic::RULES], old.name),
    };
    let mut rules = tables.iter().copied().flatten();
    rules.find_map(|rule| rule.plan(old, name)).or_else(|| generic::NAMED_RESULT.plan(old, old.name))
}

/// Whether a function of this name and type is an old intrinsic, whose calls [`module`](crate::module) rewrites.
pub fn is_retired_intrinsic(module: &Module, name: &[u8], ty: TypeId) -> bool {
    Declared::new(module, name, ty, false).is_some_and(|declared| plan(&declared).is_some())
}

/// The plan for a declaration that is old or misnamed. One of today's intrinsics is given its attributes.
fn examine(module: &mut Module, id: GlobalId, is_strict: bool) -> Option<Plan> {
    let old = Declared::new(module, module.name(id), module[id].value_type, is_strict)?;
    if let Some(plan) = plan(&old) {
        return Some(plan);
    }
    let (intrinsic, overloads) = old.current()?;
    module[id].function_mut()?.attrs = intrinsic.attributes(module, old.ty);
    (intrinsic.mangled_name(module, &overloads) != module.name(id)).then(|| Plan::remangle(intrinsic, overloads))
}

pub fn upgrade(module: &mut Module, reading: Reading) -> Vec<Diagnostic> {
    let first_implicit = module.globals().len() - reading.implicit_declarations;
    let candidates = module.globals().filter(|&(id, global)| {
        global.function().is_some() && global.is_declaration() && module.name(id).starts_with(PREFIX.as_bytes())
    });
    let candidates: Vec<_> = candidates.map(|(id, _)| id).collect();
    let mut plans: Vec<_> =
        candidates.into_iter().filter_map(|id| Some((id, examine(module, id, reading.is_strict_text)?))).collect();
    plans.extend(objc::plans(module));
    if plans.is_empty() {
        return Vec::new();
    }

    // What replaces an implicit declaration is made first, and takes its place.
    plans.sort_by_key(|(id, plan)| (id.index() < first_implicit, plan.rule.is_last));
    let mut places: Vec<usize> = (0..module.globals().len()).collect();

    // The old names step aside, as the new declarations may need them.
    let names: Vec<_> = plans.iter().map(|&(id, _)| (id, module[id].name())).collect();
    names.iter().for_each(|&(id, _)| module.rename_global(id, Default::default()));
    let (mut sites, mut forwarded) = (Sites::find(module, names.iter().map(|&(id, _)| id)), Vec::new());
    let mut postponed = Vec::new();
    for &(old, ref plan) in &plans {
        let new = plan.declare_successor(module, old);
        if let Some(new) = new {
            module[new].origin = module[new].origin.min(module[old].origin);
        }
        if let (Action::Redirect, Some(new)) = (plan.rule.action, new) {
            sites.redirect(module, old, new);
            forwarded.push((module[old].address(), module[new].address()));
        } else if reading.is_from_old_release && old.index() < first_implicit {
            postponed.push(Task { old, new, plan });
        } else {
            sites.rewrite(module, Task { old, new, plan });
        }
        places.resize(module.globals().len(), if old.index() < first_implicit { usize::MAX } else { old.index() });
    }
    sites.rewrite_by_function(module, &postponed);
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
