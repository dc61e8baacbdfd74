//! Aliases and ifuncs.

use crate::checker::Checker;
use crate::finding::{Explain, Subject, Verdict};
use crate::graph;
use irloom_llvm_ir::{ConstId, ConstantKind, Global, GlobalId, GlobalKind, Linkage};
use rustc_hash::FxHashSet;

fn suits_indirect_symbol(linkage: Linkage) -> bool {
    !matches!(linkage, Linkage::Appending | Linkage::ExternWeak | Linkage::Common)
}

fn is_emitted(global: &Global) -> bool {
    !global.is_declaration() && global.linkage != Linkage::AvailableExternally
}

impl Checker<'_> {
    pub fn check_alias(&self, alias: &Global, target: ConstId) -> Verdict {
        let constants = &self.module.constants;
        require!(suits_indirect_symbol(alias.linkage), Alias, "an alias cannot be `{}`", alias.linkage);
        if self.is_unresolved(target) {
            return Ok(());
        }
        let (ty, found) = (constants[alias.address()].ty, constants[target].ty);
        require!(ty == found, Alias, "the alias is {}, but its target is {}", self.show(ty), self.show(found));
        let is_address = matches!(self.constant(target), ConstantKind::Global(_) | ConstantKind::Expr(_));
        require!(is_address, Alias, "the target of an alias must be a global or an expression");
        let is_copy = alias.linkage == Linkage::AvailableExternally;
        if is_copy {
            let fits = self.module.global_at(target).is_some_and(|id| self.module[id].linkage == alias.linkage);
            require!(fits, Alias, "the target of an `available_externally` alias must be such a global too");
        }
        for id in self.globals_in(target) {
            let (global, name) = (&self.module[id], || self.show_global(id));
            let fault = if !is_copy && !is_emitted(global) {
                fault!(Alias, "an alias needs a definition that is emitted, and {} is none", name())
            } else if matches!(global.kind, GlobalKind::Alias(_)) && self.is_interposable(global) {
                fault!(Alias, "an alias cannot go through {}, which the linker may replace", name())
            } else {
                continue;
            };
            return Err(fault.see(Subject::Global(id), "the target is here"));
        }
        Ok(())
    }

    fn globals_in(&self, root: ConstId) -> Vec<GlobalId> {
        let (mut seen, mut pending, mut globals) = (FxHashSet::default(), vec![root], Vec::new());
        while let Some(constant) = pending.pop() {
            globals.extend(self.module.global_at(constant));
            pending.extend(self.constant(constant).operands().iter().filter(|&&operand| seen.insert(operand)));
        }
        globals
    }

    pub fn check_alias_cycles(&mut self) {
        let target =
            |id: GlobalId| if let GlobalKind::Alias(target) = self.module[id].kind { Some(target) } else { None };
        let aliases = self.module.globals().map(|(id, _)| id).filter(|&id| target(id).is_some());
        for id in graph::nodes_on_cycles(aliases, |id| target(id).map_or(Vec::new(), |target| self.globals_in(target)))
        {
            self.report(Subject::Global(id), fault!(Alias, "this alias leads back to itself"));
        }
    }

    pub fn check_ifunc(&self, ifunc: &Global, resolver: ConstId) -> Verdict {
        require!(suits_indirect_symbol(ifunc.linkage), IFunc, "an ifunc cannot be `{}`", ifunc.linkage);
        let (mut end, mut seen) = (resolver, FxHashSet::default());
        while let Some(GlobalKind::Alias(next)) = self.global_behind(end).map(|id| &self.module[id].kind)
            && seen.insert(end)
        {
            end = *next;
        }
        if self.is_unresolved(end) {
            return Ok(());
        }
        let function = self.global_behind(end).filter(|&id| self.module[id].function().is_some());
        let id = need!(function, IFunc, "the resolver of an ifunc must be a function");
        self.check_resolver(&self.module[id]).see(Subject::Global(id), "the resolver is here")?;
        let [ty, found] = [ifunc.address(), resolver].map(|address| self.module.constants[address].ty);
        require!(ty == found, IFunc, "the ifunc is {}, but its resolver is {}", self.show(ty), self.show(found));
        Ok(())
    }

    fn check_resolver(&self, resolver: &Global) -> Verdict {
        require!(is_emitted(resolver), IFunc, "the resolver of an ifunc must be defined in this module");
        let returns_pointer =
            self.types.function_parts(resolver.value_type).is_some_and(|parts| self.types.is_ptr(parts.0));
        require!(returns_pointer, IFunc, "the resolver of an ifunc must return a pointer");
        Ok(())
    }
}
