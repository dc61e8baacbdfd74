//! What all globals share, variables, and the globals whose names mean something.

use crate::checker::Checker;
use crate::finding::{Subject, Verdict};
use crate::type_facts::Holds;
use irloom_llvm_ir::{
    ConstantKind, DllStorage, Global, GlobalId, GlobalKind, Linkage, Module, ObjectFormat, Type, TypeId, Variable,
    Visibility,
};
use rustc_hash::FxHashSet;

const STRUCTOR_LISTS: [&str; 2] = ["llvm.global_ctors", "llvm.global_dtors"];
const USED_LISTS: [&str; 2] = ["llvm.used", "llvm.compiler.used"];

/// The variables that are instructions to the linker, and not data of the program.
pub fn special_lists(module: &Module) -> impl Iterator<Item = (&'static str, GlobalId)> {
    let lists = STRUCTOR_LISTS.into_iter().chain(USED_LISTS).filter_map(|name| Some((name, module.find_global(name)?)));
    lists.filter(|&(_, id)| module[id].variable().is_some())
}

impl<'m> Checker<'m> {
    pub fn check_global(&mut self, id: GlobalId, global: &'m Global) {
        let subject = Subject::Global(id);
        self.run(subject, |checker| checker.check_linkage(global));
        self.run(subject, |checker| global.constants().try_for_each(|constant| checker.check_is_value(constant)));
        if !self.metadata.is_damaged {
            self.check_global_attachments(id, global);
        }
        match &global.kind {
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) if global.value_type == TypeId::VOID => {
                self.report(subject, fault!(GlobalType, "an alias or an ifunc cannot have the type `void`"));
            }
            GlobalKind::Variable(variable) => _ = self.run(subject, |checker| checker.check_variable(global, variable)),
            GlobalKind::Alias(target) => _ = self.run(subject, |checker| checker.check_alias(global, *target)),
            GlobalKind::IFunc(resolver) => _ = self.run(subject, |checker| checker.check_ifunc(global, *resolver)),
            GlobalKind::Function(function) => self.check_function(id, global, function),
        }
    }

    fn check_linkage(&self, global: &Global) -> Verdict {
        let Global { linkage, visibility, .. } = *global;
        require!(
            !self.module.strings[global.name()].contains(&0),
            Linkage,
            "the name of a symbol cannot hold a NUL byte"
        );
        if global.is_declaration() {
            require!(
                linkage.suits_declaration(),
                Linkage,
                "a declaration must be `external` or `extern_weak`, not `{linkage}`"
            );
        } else if matches!(global.kind, GlobalKind::Variable(_) | GlobalKind::Function(_)) {
            require!(linkage != Linkage::ExternWeak, Linkage, "a definition cannot be `extern_weak`");
        }
        let is_imported = global.is_declaration() || linkage == Linkage::AvailableExternally;
        require!(
            !is_imported || global.comdat.is_none(),
            Comdat,
            "only a definition that is emitted can be in a comdat"
        );
        if linkage == Linkage::Appending {
            let is_array = global.variable().is_some() && matches!(self.types[global.value_type], Type::Array { .. });
            require!(is_array, Linkage, "only a variable that is an array can be `appending`");
        }
        if linkage.is_local() {
            require!(
                visibility == Visibility::Default,
                Linkage,
                "a symbol that is `{linkage}` cannot be `{visibility}`"
            );
            require!(
                global.dll_storage.is_none(),
                Linkage,
                "a symbol that is `{linkage}` cannot cross a DLL's boundary"
            );
        }
        match global.dll_storage {
            Some(DllStorage::Export) => {
                require!(visibility != Visibility::Hidden, Linkage, "a `dllexport` symbol cannot be `hidden`");
            }
            Some(DllStorage::Import) => {
                require!(visibility == Visibility::Default, Linkage, "a `dllimport` symbol cannot be `{visibility}`");
                require!(!global.dso_local, Linkage, "a `dllimport` symbol cannot be `dso_local`");
                require!(is_imported, Linkage, "a `dllimport` symbol must be a declaration or `available_externally`");
            }
            None => {}
        }
        Ok(())
    }

    fn check_variable(&mut self, global: &Global, variable: &Variable) -> Verdict {
        crate::attributes::check_variable_set(&self.module.attrs[variable.attrs])?;
        let ty = global.value_type;
        let is_data = !matches!(
            self.types[ty],
            Type::Void | Type::Label | Type::Metadata | Type::Token | Type::X86Amx | Type::Function { .. }
        );
        require!(is_data, GlobalType, "a global variable cannot have the type {}", self.show(ty));
        require!(
            !self.holds(ty, Holds::SCALABLE),
            GlobalType,
            "a global variable needs a fixed size, and {} is scalable",
            self.show(ty)
        );
        require!(
            !self.holds(ty, Holds::NOT_GLOBAL),
            GlobalType,
            "{} holds a target type that no global can hold",
            self.show(ty)
        );
        let Some(initializer) = variable.initializer else { return Ok(()) };
        let found = self.module.constants[initializer].ty;
        require!(
            found == ty,
            GlobalType,
            "the initializer is {}, but the variable is {}",
            self.show(found),
            self.show(ty)
        );
        self.sized(ty, "global")?;
        if global.linkage == Linkage::Common {
            require!(self.module.constants.is_zero(initializer), Linkage, "a `common` variable must start as zero");
            require!(!variable.is_constant, Linkage, "a `common` variable cannot be `constant`");
            require!(global.comdat.is_none(), Comdat, "a `common` variable cannot be in a comdat");
        }
        Ok(())
    }

    /// The rules that look globals up by name.
    pub fn check_symbols(&mut self) {
        let module = self.module;
        for (name, id) in special_lists(module) {
            self.run(Subject::Global(id), |checker| checker.check_special_list(name, id));
        }
        if module.triple.object_format() == ObjectFormat::Coff {
            let used: FxHashSet<_> = module.comdats.values().map(|comdat| comdat.name).collect();
            for (id, _) in module.globals().filter(|(_, g)| g.linkage == Linkage::Private && used.contains(&g.name())) {
                let fault = fault!(Comdat, "in COFF a comdat needs its symbol, and a `private` global has none");
                self.report(Subject::Global(id), fault);
            }
        }
        self.check_deoptimize_conventions();
    }

    fn check_special_list(&self, name: &str, id: GlobalId) -> Verdict {
        let (module, global) = (self.module, &self.module[id]);
        let initializer = global.variable().and_then(|variable| variable.initializer);
        let is_appending = initializer.is_none() || global.linkage == Linkage::Appending;
        require!(is_appending, SpecialGlobal, "`@{name}` must be `appending`");
        let Type::Array { element, .. } = self.types[global.value_type] else { return Ok(()) };
        if STRUCTOR_LISTS.contains(&name) {
            let function = self.types.ptr(module.data_layout.program_space);
            let fits = match self.types.fields(element) {
                Some(&[TypeId::I32, run, data]) => run == function && self.types.is_ptr(data),
                _ => false,
            };
            require!(
                fits,
                SpecialGlobal,
                "each entry of `@{name}` must be an `i32` priority, a function and a pointer"
            );
            return Ok(());
        }
        require!(self.types.is_ptr(element), SpecialGlobal, "`@{name}` must be an array of pointers");
        let Some(initializer) = initializer else { return Ok(()) };
        let ConstantKind::Aggregate(members) = self.constant(initializer) else {
            refuse!(SpecialGlobal, "`@{name}` must list one or more globals");
        };
        for (index, &member) in members.iter().enumerate().filter(|&(_, &member)| !self.is_unresolved(member)) {
            let member = self.global_behind(member).map(|member| &module[member]);
            let fits =
                member.is_some_and(|member| !matches!(member.kind, GlobalKind::IFunc(_)) && !member.name().is_empty());
            require!(fits, SpecialGlobal, "entry {index} of `@{name}` must be a named variable, function or alias");
        }
        Ok(())
    }
}
