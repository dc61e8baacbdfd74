//! Intrinsics that have been renamed, have changed their operands, or have become ordinary instructions.
//!
//! Each family has a function from a name to a [`Rule`]. A rule rewrites one call, through a [`Rewrite`].

mod debug;
mod generic;
mod objc;
mod rewrite;
mod sites;

use irloom_base::Diagnostic;
use irloom_llvm_ir::intrinsics::{Intrinsic, PREFIX};
use irloom_llvm_ir::{ConstantKind, EntityRef, GlobalId, Module, Type, TypeId, Value};
use rewrite::{Outcome, Rewrite};
use rustc_hash::FxHashSet;
use sites::Sites;
use std::borrow::Cow;

/// What becomes of the calls of one old intrinsic.
enum Rule {
    /// They call the intrinsic of this name, which has no `llvm.`, with the same arguments.
    Rename(Cow<'static, str>),
    /// Each is rewritten. `None` says that the call does not have the type that the old intrinsic had.
    Rewrite(fn(&mut Rewrite<'_>) -> Option<Outcome>),
    /// The same, for a rewrite to the intrinsic of this name. Like LLVM, this declares that even with no call.
    Adapt(Cow<'static, str>, fn(&Declared<'_>) -> Option<TypeId>, fn(&mut Rewrite<'_>) -> Option<Outcome>),
    /// The old form of `llvm.lifetime.start` or `.end`, for which LLVM leaves a stray declaration behind.
    Lifetime(&'static str),
}

/// The declaration of something whose name starts with `llvm.`.
struct Declared<'a> {
    module: &'a Module,
    /// The rest of the name.
    name: &'a str,
    result: TypeId,
    params: &'a [TypeId],
}

impl<'a> Declared<'a> {
    fn new(module: &'a Module, name: &'a [u8], ty: TypeId) -> Option<Self> {
        let (result, params, _) = module.types.function_parts(ty)?;
        Some(Self { module, name: str::from_utf8(name).ok()?.strip_prefix(PREFIX)?, result, params })
    }

    /// Whether the name is `base`, with or without a suffix of types.
    fn is(&self, base: &str) -> bool {
        has_base(self.name, base)
    }

    /// The function type with other parameters.
    fn with_params(&self, params: impl IntoIterator<Item = TypeId>) -> Option<TypeId> {
        Some(self.module.types.function(self.result, &params.into_iter().collect::<Vec<_>>(), false))
    }

    fn rule(&self) -> Option<Rule> {
        let (family, _) = self.name.split_once('.').unwrap_or_default();
        let rule = match family {
            "dbg" => debug::rule(self),
            _ => generic::rule(self),
        };
        rule.or_else(|| self.returns_named_struct().then_some(Rule::Rewrite(generic::repack_result)))
    }

    /// Intrinsics once could return any struct with the right fields.
    fn returns_named_struct(&self) -> bool {
        let types = &self.module.types;
        let Some(body) =
            types.struct_body(self.result).filter(|body| body.packed || matches!(types[self.result], Type::Named(_)))
        else {
            return false;
        };
        let fits = |intrinsic: Intrinsic, result| {
            intrinsic.overloads(self.module, types.function(result, self.params, false)).is_ok()
        };
        Intrinsic::find(format!("{PREFIX}{}", self.name))
            .is_some_and(|intrinsic| !fits(intrinsic, self.result) && fits(intrinsic, types.structure(&body.fields)))
    }
}

fn has_base(name: &str, base: &str) -> bool {
    name.strip_prefix(base).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether a function of this name and type is an old intrinsic, whose calls [`module`](crate::module) rewrites.
pub fn is_retired_intrinsic(module: &Module, name: &[u8], ty: TypeId) -> bool {
    Declared::new(module, name, ty).is_some_and(|declared| declared.rule().is_some())
}

/// The declaration of today's intrinsic `name` that has function type `ty`.
fn declare(module: &mut Module, name: &str, ty: TypeId) -> Option<GlobalId> {
    let intrinsic = Intrinsic::find(format!("{PREFIX}{name}"))?;
    intrinsic.declare(module, &intrinsic.overloads(module, ty).ok()?)
}

pub fn upgrade(module: &mut Module, implicit_declarations: usize) -> Vec<Diagnostic> {
    let first_implicit = module.globals().len() - implicit_declarations;
    let mut work = Vec::new();
    let candidates = module.globals().filter(|&(id, global)| {
        global.function().is_some() && global.is_declaration() && module.name(id).starts_with(PREFIX.as_bytes())
    });
    for id in candidates.map(|(id, _)| id).collect::<Vec<_>>() {
        let rule = Declared::new(module, module.name(id), module[id].value_type).and_then(|declared| declared.rule());
        work.extend(rule.or_else(|| refresh(module, id)).map(|rule| (id, rule)));
    }
    work.extend(objc::rules(module));
    if work.is_empty() {
        return Vec::new();
    }

    // What replaces an implicit declaration is made first, and takes its place.
    work.sort_by_key(|&(id, _)| id.index() < first_implicit);
    let mut places: Vec<usize> = (0..module.globals().len()).collect();

    // The old names step aside, as the new declarations may need them.
    let names: Vec<_> = work.iter().map(|&(id, _)| module[id].name()).collect();
    work.iter().for_each(|&(id, _)| module.rename_global(id, Default::default()));
    let mut sites = Sites::find(module, work.iter().map(|&(id, _)| id));
    let (mut diagnostics, mut removed, mut forwarded) = (Vec::new(), FxHashSet::default(), Vec::new());
    for ((old, rule), name) in work.into_iter().zip(names) {
        let (ty, text) = (module[old].value_type, module.strings[name].to_vec());
        let new = match &rule {
            Rule::Rename(new) => declare(module, new, ty),
            Rule::Adapt(new, new_type, _) => Declared::new(module, &text, ty)
                .and_then(|declared| new_type(&declared))
                .and_then(|ty| declare(module, new, ty)),
            Rule::Lifetime(name) => Some(generic::stray_lifetime(module, name, old)),
            Rule::Rewrite(_) => None,
        };
        if let Some(new) = new {
            module[new].origin = module[new].origin.min(module[old].origin);
        }
        let rule = if let Rule::Lifetime(_) = rule { Rule::Rewrite(generic::lifetime) } else { rule };
        let is_gone = match (rule, new) {
            (Rule::Rename(_), Some(new)) => {
                sites.redirect(module, old, new);
                forwarded.push((module[old].address(), module[new].address()));
                true
            }
            (Rule::Rewrite(rewrite), _) | (Rule::Adapt(_, _, rewrite), Some(_)) => {
                sites.rewrite(module, old, new, &String::from_utf8_lossy(&text), rewrite, &mut diagnostics)
            }
            _ => false,
        };
        places.resize(module.globals().len(), if old.index() < first_implicit { usize::MAX } else { old.index() });
        if is_gone { _ = removed.insert(old) } else { module.rename_global(old, name) }
    }
    sites.finish(module);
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

/// Gives one of today's intrinsics its attributes, or else the rule that mends its name.
fn refresh(module: &mut Module, id: GlobalId) -> Option<Rule> {
    let (intrinsic, ty) = (Intrinsic::find(module.name(id))?, module[id].value_type);
    let overloads = intrinsic.overloads(module, ty).ok()?;
    let (attrs, name) = (intrinsic.attributes(module, ty), intrinsic.mangled_name(module, &overloads));
    module[id].function_mut()?.attrs = attrs;
    (name != module.name(id)).then(|| Rule::Rename(intrinsic.name().into()))
}
