//! `call`, `invoke` and `callbr`.

use super::Walk;
use crate::attributes::{Holder, Site};
use crate::facts::Role;
use crate::finding::{Explain, Subject, Verdict};
use crate::functions::{self, Bans, Prototype};
use crate::type_facts::Holds;
use irloom_llvm_ir::{
    AttrKind, AttrSet, AttrSetId, Attribute, BlockId, Call, ConstantKind, EntityRef, Flags, Function, GlobalId, Inst,
    InstId, Opcode, TailKind, TypeId, Value, ValueKind,
};
use std::ops::Deref;

/// The attributes that say where an argument has to come from.
const ON_VALUES: u128 =
    AttrKind::mask(&[AttrKind::ImmArg, AttrKind::SwiftError, AttrKind::InAlloca, AttrKind::Preallocated]);

/// A call, with what it calls.
#[derive(Clone, Copy)]
pub struct CallSite<'m> {
    pub id: InstId,
    pub inst: Inst,
    call: Call<'m>,
    /// The function, if it is called by name and under its own type.
    pub target: Option<(GlobalId, &'m Function)>,
}

impl<'m> Deref for CallSite<'m> {
    type Target = Call<'m>;

    fn deref(&self) -> &Call<'m> {
        &self.call
    }
}

impl<'m> Walk<'_, 'm> {
    #[inline]
    pub fn call_site(&self, id: InstId) -> Option<CallSite<'m>> {
        let (call, module) = (self.call_at(id)?, self.module);
        let callee = module.global_at(call.callee).filter(|&callee| module[callee].value_type == call.signature.ty);
        Some(CallSite {
            id,
            inst: self.body[id],
            call,
            target: callee.and_then(|id| Some((id, module[id].function()?))),
        })
    }

    /// The attributes of an argument at the call, and then those at the callee.
    #[inline]
    pub fn argument_sets(&self, site: &CallSite<'m>, position: usize) -> [&'m AttrSet; 2] {
        let declared = site.target.map(|(_, function)| function.attrs.param(position));
        [&self.module.attrs[site.signature.attrs.param(position)], &self.module.attrs[declared.unwrap_or_default()]]
    }

    pub fn argument_has(&self, site: &CallSite<'m>, position: usize, kind: AttrKind) -> bool {
        self.argument_sets(site, position).iter().any(|set| set.has(kind))
    }

    /// The function attributes at the call, and then those at the callee.
    pub fn function_sets(&self, site: &CallSite<'m>) -> [&'m AttrSet; 2] {
        let declared = site.target.map(|(_, function)| function.attrs.function);
        [&self.module.attrs[site.signature.attrs.function], &self.module.attrs[declared.unwrap_or_default()]]
    }

    pub fn call_has(&self, site: &CallSite<'m>, kind: AttrKind) -> bool {
        self.function_sets(site).iter().any(|set| set.has(kind))
    }

    pub(super) fn check_call(&mut self, block: BlockId, id: InstId, inst: Inst) -> Verdict {
        let site =
            &need!(self.call_site(id), Operand, "`{}` has too few operands for its arguments and bundles", inst.opcode);
        let prototype = self.prototype(site.signature.ty)?;
        self.check_call_types(site, prototype)?;
        let (facts, callee) = (self.facts, site.callee.as_constant());
        let holder = match callee.map_or(Role::Plain, |callee| facts.role(callee)) {
            Role::Plain => Holder::Function,
            Role::Intrinsic(_) => Holder::Intrinsic,
            Role::InlineAsm => Holder::InlineAsm,
            Role::SpecialList => refuse!(Call, "a list for the linker cannot be called"),
        };
        if !self.check_signature(site, prototype, holder) {
            return Ok(());
        }
        if let Some(declaration) = callee.and_then(|callee| facts.intrinsic(callee)) {
            self.check_intrinsic_type(site, declaration)?;
            self.check_against_callee(site)?;
            self.check_intrinsic_call(block, site, declaration)?;
        } else {
            self.check_against_callee(site)?;
        }
        if !site.signature.bundles.is_empty() {
            self.check_bundles(site)?;
        }
        if let Some(ConstantKind::InlineAsm(asm)) =
            callee.filter(|_| holder == Holder::InlineAsm).map(|asm| self.constant(asm))
        {
            self.check_inline_asm(site, prototype, asm)?;
        }
        self.check_targets(site.targets)?;
        match (inst.opcode, site.targets) {
            (Opcode::Call, []) if inst.tail() == Some(TailKind::MustTail) => {
                self.check_must_tail(site, prototype, holder)
            }
            (Opcode::Call, []) => Ok(()),
            (Opcode::Invoke, &[_, unwind]) => self.check_unwind_target(inst, unwind),
            (Opcode::CallBr, [_, ..]) if holder == Holder::InlineAsm => Ok(()),
            (Opcode::CallBr, [_, indirect @ ..]) => self.check_branching_intrinsic(site, indirect),
            (opcode, targets) => refuse!(Operand, "`{opcode}` cannot have {} targets", targets.len()),
        }
    }

    /// Whether a call is judged by nothing but its callee, its signature and the types of its arguments.
    pub(super) fn is_ordinary_call(&self, site: &CallSite<'m>) -> bool {
        let Some((id, function)) = site.target else { return false };
        let has_rules = self.facts.intrinsic(self.module[id].address()).is_some_and(|declaration| {
            declaration.has_rules() || site.arguments.iter().any(|&argument| self.type_of(argument) == TypeId::X86_AMX)
        });
        let is_tied = site.inst.tail() == Some(TailKind::MustTail) || !site.signature.bundles.is_empty();
        !has_rules && !is_tied && !self.restricts_arguments(site, function.attrs.params())
    }

    fn restricts_arguments(&self, site: &CallSite, declared: &[AttrSetId]) -> bool {
        let restricts = |sets: &[AttrSetId]| sets.iter().any(|&set| self.module.attrs[set].kinds() & ON_VALUES != 0);
        restricts(site.signature.attrs.params()) || restricts(declared)
    }

    #[inline]
    fn check_call_types(&self, site: &CallSite, prototype: Prototype) -> Verdict {
        let callee = self.type_of(site.callee);
        require!(
            callee == TypeId::PTR || self.types.is_ptr(callee),
            Call,
            "a callee must be a pointer, not {}",
            self.show(callee)
        );
        let (given, wanted) = (site.arguments.len(), prototype.params.len());
        let at_least = if prototype.variadic { "at least " } else { "" };
        let fits = given == wanted || (prototype.variadic && given > wanted);
        require!(fits, Call, "the call has {given} arguments, but its type takes {at_least}{wanted}");
        for (position, &argument) in site.arguments.iter().enumerate() {
            let found = self.type_of(argument);
            if let Some(&wanted) = prototype.params.get(position) {
                require!(
                    found == wanted,
                    Call,
                    "argument {} must be {}, not {}",
                    position + 1,
                    self.show(wanted),
                    self.show(found)
                );
            }
            argument.as_constant().map_or(Ok(()), |constant| self.check_is_value(constant))?;
        }
        self.check_result(site.inst.opcode, site.inst.ty, prototype.result)
    }

    /// Checks what all the calls with this signature share, and reports its faults. Returns whether there is none.
    #[inline]
    fn check_signature(&mut self, site: &CallSite, prototype: Prototype, holder: Holder) -> bool {
        let (index, bit) = (site.inst.signature().index(), 1 << holder as u8);
        // The types of variadic arguments are no part of the signature.
        let is_shared = site.signature.attrs.params().len() <= prototype.params.len();
        if is_shared && self.scratch.signatures.get(index).is_some_and(|passed| passed & bit != 0) {
            return true;
        }
        let extra: Vec<_> =
            site.arguments[prototype.params.len()..].iter().map(|&argument| self.type_of(argument)).collect();
        let subject = self.at(site.id);
        let is_sound = self
            .check_attributes(subject, Site { attrs: &site.signature.attrs, prototype, holder, extra: &extra })
            && self.run(subject, |checker| {
                let convention = site.signature.convention;
                let is_callable = !functions::bans(convention).contains(Bans::CALLS);
                require!(
                    is_callable,
                    Convention,
                    "{} functions cannot be called",
                    functions::show_convention(convention)
                );
                for &ty in prototype.params.iter().chain([&prototype.result]).filter(|_| holder != Holder::Intrinsic) {
                    require!(
                        !checker.holds(ty, Holds::OVERALIGNED),
                        Call,
                        "{} is too highly aligned to pass",
                        checker.show(ty)
                    );
                    let is_special = ty == TypeId::METADATA || checker.is_token_like(ty);
                    require!(!is_special, Call, "only an intrinsic can take or return {}", checker.show(ty));
                }
                let fits = prototype.result != TypeId::X86_AMX || holder == Holder::Intrinsic;
                require!(fits, Call, "only an intrinsic can return `x86_amx`");
                Ok(())
            });
        if is_sound {
            let passed = &mut self.scratch.signatures;
            passed.resize(passed.len().max(index + 1), 0);
            passed[index] |= bit;
        }
        is_sound
    }

    /// The attributes that depend on the callee or on the arguments' values.
    #[inline]
    fn check_against_callee(&self, site: &CallSite<'m>) -> Verdict {
        let (sets, attrs) = (&self.module.attrs, &site.signature.attrs);
        if !attrs.function.is_empty() {
            let own = &sets[attrs.function];
            if own.has(AttrKind::Speculatable) {
                let callee = self.function_behind(site.callee).and_then(|id| self.module[id].function());
                let agrees = callee.is_some_and(|callee| sets[callee.attrs.function].has(AttrKind::Speculatable));
                require!(agrees, AttributePosition, "a call can be `speculatable` only if its callee is");
            }
            let fits = !own.has(AttrKind::Preallocated) || self.intrinsic_at(site.id) == Some("call.preallocated.arg");
            require!(
                fits,
                Preallocated,
                "only a call of `llvm.call.preallocated.arg` can be `preallocated` as a whole"
            );
        }
        let declared = site.target.map_or(&[][..], |(_, function)| function.attrs.params());
        if self.restricts_arguments(site, declared) {
            let fixed = self.prototype(site.signature.ty)?.params.len();
            (0..site.arguments.len())
                .try_for_each(|position| self.check_argument_source(site, position, position < fixed))?;
        }
        Ok(())
    }

    fn check_argument_source(&self, site: &CallSite<'m>, position: usize, is_fixed: bool) -> Verdict {
        let ([own, declared], argument, number) =
            (self.argument_sets(site, position), site.arguments[position], position + 1);
        let has = |kind| own.has(kind) || declared.has(kind);
        let object = || self.pointer_behind(argument, |inst, _| inst.flags.contains(Flags::INBOUNDS));
        if has(AttrKind::InAlloca)
            && let Some(alloca) = object().as_inst().filter(|&id| self.body[id].opcode == Opcode::Alloca)
            && !self.body[alloca].is_inalloca()
        {
            return Err(fault!(Call, "an `inalloca` argument must come from `alloca inalloca`")
                .see(self.at(alloca), "it comes from here"));
        }
        if !is_fixed {
            return Ok(());
        }
        if has(AttrKind::SwiftError) {
            let slot = if matches!(argument.kind(), ValueKind::Argument(_)) { argument } else { object() };
            require!(
                self.is_swift_error(slot),
                SwiftError,
                "argument {number} must be a `swifterror` alloca or parameter"
            );
        }
        if has(AttrKind::ImmArg) {
            require!(
                declared.has(AttrKind::ImmArg),
                AttributePosition,
                "argument {number} is `immarg`, but the callee's parameter is not"
            );
            self.check_immediate(argument, number, own.get(AttrKind::Range).or(declared.get(AttrKind::Range)))?;
        }
        if has(AttrKind::Preallocated) {
            let is_must_tail = site.inst.opcode == Opcode::Call && site.inst.tail() == Some(TailKind::MustTail);
            let fits = self.bundle(site, "preallocated").is_some() != is_must_tail;
            require!(
                fits,
                Preallocated,
                "a `preallocated` argument needs either a \"preallocated\" bundle or `musttail`"
            );
        }
        Ok(())
    }

    fn check_immediate(&self, argument: Value, number: usize, range: Option<&Attribute>) -> Verdict {
        let is_number = |kind: &ConstantKind| {
            matches!(kind, ConstantKind::Int(_) | ConstantKind::WideInt(_) | ConstantKind::Float(_))
        };
        require!(
            self.is_constant(argument, is_number),
            IntrinsicArgument,
            "argument {number} is `immarg`, and must be a plain number"
        );
        let signed = |constant| self.module.constants.as_signed(constant);
        if let Some(&Attribute::Range(lower, upper)) = range
            && let (Some(lower), Some(upper), Some(value)) =
                (signed(lower), signed(upper), argument.as_constant().and_then(signed))
        {
            // A range may wrap round, whether its bounds are taken as signed or not.
            let is_inside =
                if lower <= upper { lower <= value && value < upper } else { lower <= value || value < upper };
            require!(
                is_inside,
                IntrinsicArgument,
                "argument {number} must be from {lower} to {}, not {value}",
                upper - 1
            );
        }
        Ok(())
    }

    fn check_branching_intrinsic(&self, site: &CallSite, indirect: &[Value]) -> Verdict {
        let is_kill = self.intrinsic_at(site.id) == Some("amdgcn.kill");
        require!(is_kill, Call, "`callbr` can only call inline assembly and `llvm.amdgcn.kill`");
        require!(site.signature.bundles.is_empty(), Bundle, "a `callbr` of an intrinsic cannot have bundles");
        let &[target] = indirect else {
            refuse!(Call, "a `callbr` of `llvm.amdgcn.kill` has just one indirect target")
        };
        match target
            .as_block()
            .filter(|&block| !self.body[block].insts().next().is_some_and(|first| self.is_dead_end(first)))
        {
            Some(block) => Err(fault!(Call, "the indirect target must start with `unreachable`")
                .see(Subject::Block(self.id, block), "the target")),
            None => Ok(()),
        }
    }
}
