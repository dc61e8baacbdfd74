//! The rows of the tables: which declarations are old, and what becomes of their calls.

use super::pattern;
use super::rewrite::{Outcome, Rewrite};
use irloom_llvm_ir::intrinsics::{Intrinsic, Overloads, PREFIX};
use irloom_llvm_ir::{GlobalId, Module, TypeId, Value};

/// The declaration of something whose name starts with `llvm.`.
pub struct Declared<'a> {
    pub module: &'a Module,
    /// The whole name, and what follows `llvm.`.
    full_name: &'a str,
    pub name: &'a str,
    pub ty: TypeId,
    pub result: TypeId,
    pub params: &'a [TypeId],
    /// Whether what LLVM 22 refuses is to stay as it is.
    pub is_strict: bool,
    /// Today's intrinsic of this name and type.
    pub current: Option<(Intrinsic, Overloads)>,
    /// Whether it is that but for the suffix.
    pub is_misnamed: bool,
}

impl<'a> Declared<'a> {
    pub fn new(module: &'a Module, name: &'a [u8], ty: TypeId, is_strict: bool) -> Option<Self> {
        let ((result, params, _), full_name) = (module.types.function_parts(ty)?, str::from_utf8(name).ok()?);
        let current = Intrinsic::find(name).and_then(|found| Some((found, found.overloads(module, ty).ok()?)));
        let is_misnamed =
            current.as_ref().is_some_and(|(found, overloads)| found.mangled_name(module, overloads) != name);
        Some(Self {
            module,
            full_name,
            name: full_name.strip_prefix(PREFIX)?,
            ty,
            result,
            params,
            is_strict,
            current,
            is_misnamed,
        })
    }

    /// Today's intrinsic of this name, whatever its type.
    pub fn namesake(&self) -> Option<Intrinsic> {
        Intrinsic::find(self.full_name)
    }

    /// The function type with other parameters.
    pub fn with_params(&self, params: impl IntoIterator<Item = TypeId>) -> Option<TypeId> {
        Some(self.module.types.function(self.result, &params.into_iter().collect::<Vec<_>>(), false))
    }
}

/// Makes the value that stands for a call. `None` says that the call does not have the old intrinsic's operands.
pub type Recipe = fn(&mut Rewrite<'_>) -> Option<Value>;

/// What is done to each call.
#[derive(Clone, Copy)]
pub enum Action {
    /// It calls the successor, and is otherwise the same.
    Redirect,
    Replace(Recipe),
    /// For a call that may also just go, or stay.
    Decide(fn(&mut Rewrite<'_>) -> Option<Outcome>),
}

/// What LLVM declares for an old intrinsic, even if there is no call.
#[derive(Clone, Copy)]
enum Successor {
    None,
    /// The intrinsic of this name, where `$` is the old one's stem. The function gives the type of an overloaded one.
    Named(&'static str, fn(&Declared<'_>) -> Option<TypeId>),
    Made(fn(&mut Module, GlobalId, &str) -> GlobalId),
}

#[derive(Clone, Copy)]
pub struct Rule {
    /// [Patterns](pattern) for the names, which lack the table's prefix.
    names: &'static str,
    applies: Option<fn(&Declared<'_>) -> bool>,
    successor: Successor,
    pub action: Action,
    /// Whether LLVM gets to the successor's name in a second round, and so declares it after the others.
    pub is_last: bool,
}

/// Each call becomes other instructions.
pub const fn expand(names: &'static str, recipe: Recipe) -> Rule {
    Rule::new(names, Action::Replace(recipe))
}

/// Each call becomes one of `successor` with the same arguments.
pub const fn rename(names: &'static str, successor: &'static str) -> Rule {
    Rule { successor: Successor::Named(successor, |old| Some(old.ty)), ..Rule::new(names, Action::Redirect) }
}

/// Each call becomes one of `successor`, which the recipe makes.
pub const fn adapt(names: &'static str, successor: &'static str, recipe: Recipe) -> Rule {
    Rule { action: Action::Replace(recipe), ..rename(names, successor) }
}

impl Rule {
    /// A rule for those of `names` that are not declared as one of today's intrinsics.
    pub const fn new(names: &'static str, action: Action) -> Self {
        Self { names, applies: None, successor: Successor::None, action, is_last: false }
    }

    /// Makes it a rule for those that pass this test instead.
    pub const fn when(self, applies: fn(&Declared<'_>) -> bool) -> Self {
        Self { applies: Some(applies), ..self }
    }

    /// Makes it a rule for those that LLVM 22 still lists, too.
    pub const fn even_if_current(self) -> Self {
        self.when(|_| true)
    }

    /// Gives an overloaded successor another function type than the old one.
    pub const fn typed(self, ty: fn(&Declared<'_>) -> Option<TypeId>) -> Self {
        let Successor::Named(name, _) = self.successor else { panic!("only a named successor has a type") };
        Self { successor: Successor::Named(name, ty), ..self }
    }

    /// Sets [`is_last`](Self::is_last).
    pub const fn last(self) -> Self {
        Self { is_last: true, ..self }
    }

    /// Has a function declare the successor, from the old declaration and its stem.
    pub const fn declaring(self, declare: fn(&mut Module, GlobalId, &str) -> GlobalId) -> Self {
        Self { successor: Successor::Made(declare), ..self }
    }

    /// How the rule applies to `old`, whose name is `name` after the table's prefix.
    pub fn plan(&self, old: &Declared<'_>, name: &str) -> Option<Plan> {
        // The test costs less than the patterns, and keeps nearly all of today's intrinsics from them.
        if !self.applies.map_or(old.current.is_none(), |applies| applies(old)) {
            return None;
        }
        let stem = pattern::stem(self.names, name)?;
        let mut plan = Plan { rule: *self, name: old.name.into(), stem: stem.into(), variant: None };
        if let Successor::Named(name, ty) = self.successor {
            let intrinsic = Intrinsic::find(format!("{PREFIX}{}", name.replace('$', stem)))?;
            let overloads = match self.action {
                Action::Replace(_) if !intrinsic.is_overloaded() => Overloads::new(),
                _ => intrinsic.overloads(old.module, ty(old)?).ok()?,
            };
            plan.variant = Some((intrinsic, overloads));
        }
        Some(plan)
    }
}

/// A rule, as it applies to one declaration.
pub struct Plan {
    pub rule: Rule,
    /// The old name without `llvm.`, and its stem.
    pub name: String,
    pub stem: String,
    variant: Option<(Intrinsic, Overloads)>,
}

impl Plan {
    /// A plan that comes from no table, for a declaration whose successor is known.
    pub fn new(name: &str, action: Action, successor: Intrinsic, overloads: Overloads) -> Self {
        let rule = Rule::new("", action);
        Self { rule, name: name.into(), stem: name.into(), variant: Some((successor, overloads)) }
    }

    pub fn declare_successor(&self, module: &mut Module, old: GlobalId) -> Option<GlobalId> {
        match (self.rule.successor, &self.variant) {
            (Successor::Made(declare), _) => Some(declare(module, old, &self.stem)),
            (_, Some((intrinsic, overloads))) => intrinsic.declare(module, overloads),
            (_, None) => None,
        }
    }
}
