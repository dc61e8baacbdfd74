//! Calls of intrinsics: that they fit the table of signatures, and the rules that a signature cannot state.

mod amdgpu;
mod assume;
mod frames;
mod numbers;
mod pointers;
mod statepoints;
mod table;
mod vectors;

use crate::body::{CallSite, Has, Walk};
use crate::checker::Checker;
use crate::finding::{Explain, Subject, Verdict};
use crate::functions::{Prototype, show_convention};
use irloom_llvm_ir::intrinsics::{Intrinsic, Mismatch, PREFIX};
use irloom_llvm_ir::{AttrKind, BlockId, CallingConvention, GlobalId, Module, Opcode, TypeId, Value};
use std::ops::Deref;

/// A function whose name starts with `llvm.`.
pub struct Declaration {
    pub global: GlobalId,
    /// A name that LLVM does not know is an ordinary external function, which may take metadata and tokens.
    pub intrinsic: Option<Intrinsic>,
    flaw: Option<Flaw>,
    rules: &'static [Rule],
}

/// What is wrong with a declaration. It is an error only if the function is called.
enum Flaw {
    Type(Mismatch),
    /// The name should be this.
    Name(String),
}

impl Declaration {
    /// Whether its calls have to do more than fit its type.
    pub fn has_rules(&self) -> bool {
        !self.rules.is_empty()
    }

    pub fn new(module: &Module, global: GlobalId) -> Option<Self> {
        module[global].function()?;
        let name = Some(module.name(global)).filter(|name| name.starts_with(PREFIX.as_bytes()))?;
        let intrinsic = Intrinsic::find(name);
        let flaw = intrinsic.and_then(|intrinsic| match intrinsic.overloads(module, module[global].value_type) {
            Ok(overloads) => {
                let right = intrinsic.mangled_name(module, &overloads);
                // The number after a numbered struct only has to be unique.
                let is_right =
                    right == name || (right.windows(3).any(|part| part == b"s_s") && stem(&right) == stem(name));
                (!is_right).then(|| Flaw::Name(String::from_utf8_lossy(&right).into()))
            }
            Err(mismatch) => Some(Flaw::Type(mismatch)),
        });
        Some(Self { global, intrinsic, flaw, rules: intrinsic.map_or(&[], |intrinsic| table::rules(intrinsic.name())) })
    }
}

fn stem(name: &[u8]) -> &[u8] {
    &name[..name.iter().rposition(|byte| !byte.is_ascii_digit()).map_or(0, |last| last + 1)]
}

/// A call whose types fit its intrinsic's signature, so that it has at least the arguments of that.
pub struct Use<'a, 'm> {
    site: &'a CallSite<'m>,
    block: BlockId,
    intrinsic: Intrinsic,
}

impl<'m> Deref for Use<'_, 'm> {
    type Target = CallSite<'m>;

    fn deref(&self) -> &CallSite<'m> {
        self.site
    }
}

/// A rule about calls of an intrinsic. Arguments count from 0 here, and from 1 in messages.
#[derive(Clone, Copy)]
enum Rule {
    /// The argument is a number up to this one.
    AtMost(usize, u64),
    /// The argument is one of these strings. A negative position counts from the end.
    OneOf(isize, &'static [&'static str]),
    /// The argument has an `elementtype`.
    ElementType(usize),
    /// The argument holds integers.
    Ints(usize),
    /// The argument holds floating-point values.
    Floats(usize),
    /// The first argument becomes the result as by this cast.
    Converts(Opcode),
    /// The calling function has one of these conventions.
    CalledFrom(&'static [CallingConvention]),
    /// The calling function names a garbage collector.
    Collected,
    /// It may be the callee of an `invoke`.
    Invocable,
    /// It makes a convergence token, so its function gets the rules of those.
    ControlsConvergence,
    Custom(for<'m> fn(&mut Walk<'_, 'm>, &Use<'_, 'm>) -> Verdict),
}

impl Checker<'_> {
    pub fn check_intrinsic_declaration(&self, declaration: &Declaration, prototype: Prototype) -> Verdict {
        let fits = match (declaration.intrinsic.map(Intrinsic::name), prototype.params) {
            (Some("experimental.gc.get.pointer.base"), &[ty]) => self.types.is_ptr(ty) && prototype.result == ty,
            (Some("experimental.gc.get.pointer.offset"), &[ty]) => {
                self.types.is_ptr(ty) && self.types.is_int(prototype.result)
            }
            (Some("experimental.gc.get.pointer.base" | "experimental.gc.get.pointer.offset"), _) => false,
            _ => true,
        };
        require!(
            fits,
            IntrinsicSignature,
            "this intrinsic takes one pointer, and gives its base or its offset from that"
        );
        Ok(())
    }

    pub fn check_deoptimize_conventions(&mut self) {
        let is_deoptimize =
            |one: &&Declaration| one.intrinsic.is_some_and(|found| found.name() == "experimental.deoptimize");
        let mut all: Vec<_> = self.facts.intrinsics.iter().filter(is_deoptimize).map(|one| one.global).collect();
        all.sort_unstable();
        let convention = |id: GlobalId| self.module[id].function().map(|function| function.convention);
        if let Some(&other) = all.iter().find(|&&other| convention(other) != convention(all[0])) {
            let fault =
                fault!(Convention, "all variants of `llvm.experimental.deoptimize` must have one calling convention");
            self.report(Subject::Global(other), fault.see(Subject::Global(all[0]), "this has another"));
        }
    }
}

impl<'m> Walk<'_, 'm> {
    pub fn check_intrinsic_type(&self, site: &CallSite, declaration: &Declaration) -> Verdict {
        if declaration.flaw.is_none() && site.target.is_some() {
            return Ok(());
        }
        let (name, ty) = (self.show_global(declaration.global), self.module[declaration.global].value_type);
        let part = |position| self.types.children(ty).nth(position).map_or_else(String::new, |ty| self.show(ty));
        let fault = match &declaration.flaw {
            None => fault!(IntrinsicSignature, "{name} is declared as {}, and must be called so", self.show(ty)),
            Some(Flaw::Name(right)) => fault!(IntrinsicSignature, "with these types, {name} must be called `@{right}`"),
            Some(Flaw::Type(Mismatch::Result)) => fault!(IntrinsicSignature, "{name} cannot return {}", part(0)),
            Some(Flaw::Type(Mismatch::Parameter(position))) => {
                fault!(IntrinsicSignature, "parameter {} of {name} cannot be {}", position + 1, part(position + 1))
            }
            Some(Flaw::Type(Mismatch::ParameterCount(count))) => {
                fault!(IntrinsicSignature, "{name} must have {count} parameters")
            }
            Some(Flaw::Type(Mismatch::Variadic(true))) => fault!(IntrinsicSignature, "{name} must be variadic"),
            Some(Flaw::Type(Mismatch::Variadic(false))) => fault!(IntrinsicSignature, "{name} cannot be variadic"),
        };
        Err(fault.see(Subject::Global(declaration.global), "declared here"))
    }

    pub fn check_intrinsic_call(&mut self, block: BlockId, site: &CallSite<'m>, declaration: &Declaration) -> Verdict {
        if site.inst.opcode == Opcode::Invoke {
            let fits = declaration.rules.iter().any(|rule| matches!(rule, Rule::Invocable))
                || self.bundle(site, "clang.arc.attachedcall").is_some();
            require!(
                fits,
                IntrinsicUse,
                "{} cannot unwind, so it takes `call`, not `invoke`",
                self.show_global(declaration.global)
            );
        }
        let Some(intrinsic) = declaration.intrinsic else { return Ok(()) };
        let is_constant_tile =
            |argument: &Value| argument.as_constant().is_some() && self.type_of(*argument) == TypeId::X86_AMX;
        require!(
            !site.arguments.iter().any(is_constant_tile),
            IntrinsicArgument,
            "an `x86_amx` argument cannot be a constant"
        );
        declaration.rules.iter().try_for_each(|&rule| self.apply(rule, &Use { site, block, intrinsic }))
    }

    fn apply(&mut self, rule: Rule, call: &Use<'_, 'm>) -> Verdict {
        let name = call.intrinsic;
        match rule {
            Rule::AtMost(position, most) => {
                let fits = self.number(call.arguments[position]).is_some_and(|number| number <= most);
                require!(fits, IntrinsicArgument, "argument {} of `{name}` must be from 0 to {most}", position + 1);
            }
            Rule::OneOf(position, words) => {
                let position = position.rem_euclid(call.arguments.len() as isize) as usize;
                let fits = words.iter().any(|word| self.word(call.arguments[position]) == Some(word.as_bytes()));
                require!(
                    fits,
                    IntrinsicArgument,
                    "argument {} of `{name}` must be one of !\"{}\"",
                    position + 1,
                    words.join("\", !\"")
                );
            }
            Rule::ElementType(position) => {
                let fits = self.argument_has(call, position, AttrKind::ElementType);
                require!(fits, IntrinsicArgument, "argument {} of `{name}` needs an `elementtype`", position + 1);
            }
            Rule::Ints(position) => {
                let fits = self.is_ints(self.argument_type(call, position));
                require!(fits, IntrinsicArgument, "argument {} of `{name}` must hold integers", position + 1);
            }
            Rule::Floats(position) => {
                let fits = self.is_floats(self.argument_type(call, position));
                require!(
                    fits,
                    IntrinsicArgument,
                    "argument {} of `{name}` must hold floating-point values",
                    position + 1
                );
            }
            Rule::Converts(opcode) => {
                let (from, to) = (self.argument_type(call, 0), call.inst.ty);
                let fits = irloom_llvm_ir::typing::is_valid_cast(self.types, opcode, from, to);
                require!(
                    fits,
                    IntrinsicArgument,
                    "`{name}` converts like `{opcode}`, so not {} to {}",
                    self.show(from),
                    self.show(to)
                );
            }
            Rule::CalledFrom(conventions) => {
                let own = self.function.convention;
                require!(
                    conventions.contains(&own),
                    IntrinsicUse,
                    "{} functions cannot call `{name}`",
                    show_convention(own)
                );
            }
            Rule::Collected => {
                require!(!self.function.gc.is_empty(), IntrinsicUse, "`{name}` needs a function that names its `gc`")
            }
            Rule::Invocable => {}
            Rule::ControlsConvergence => self.has |= Has::CONVERGENCE_TOKENS,
            Rule::Custom(rule) => rule(self, call)?,
        }
        Ok(())
    }

    fn argument_type(&self, call: &Use, position: usize) -> TypeId {
        self.type_of(call.arguments[position])
    }

    /// The unsigned value of an argument that has to be a number.
    fn immediate(&self, call: &Use, position: usize) -> Verdict<u64> {
        let number = call.arguments.get(position).and_then(|&argument| self.number(argument));
        Ok(need!(number, IntrinsicArgument, "argument {} of `{}` must be a plain number", position + 1, call.intrinsic))
    }
}
