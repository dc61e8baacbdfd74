//! The headers of functions: types and calling conventions.

use crate::attributes::{Holder, Site};
use crate::checker::Checker;
use crate::finding::{Subject, Verdict};
use irloom_llvm_ir::{AttrKind, CallingConvention as Cc, Function, Global, GlobalId, Linkage, TypeId, typing};

bitflags::bitflags! {
    /// What a calling convention rules out.
    #[derive(Clone, Copy)]
    pub struct Bans: u8 {
        const VARARGS = 1;
        const RESULT = 2;
        const SRET = 4;
        /// Arguments that lie on the caller's stack.
        const STACK = 8;
        /// Calls from the IR: only the hardware or an intrinsic starts such a function.
        const CALLS = 16;
        const SHADER = Self::VARARGS.bits() | Self::SRET.bits() | Self::STACK.bits() | Self::CALLS.bits();
    }
}

pub fn bans(convention: Cc) -> Bans {
    match convention {
        Cc::FAST | Cc::COLD | Cc::INTEL_OCL_BI | Cc::PTX_KERNEL | Cc::PTX_DEVICE => Bans::VARARGS,
        Cc::AMDGPU_GFX_WHOLE_WAVE => Bans::VARARGS | Bans::CALLS,
        Cc::AMDGPU_KERNEL | Cc::AMDGPU_CS_CHAIN | Cc::AMDGPU_CS_CHAIN_PRESERVE => Bans::SHADER | Bans::RESULT,
        Cc::SPIR_KERNEL => (Bans::SHADER - Bans::STACK) | Bans::RESULT,
        Cc::AMDGPU_VS | Cc::AMDGPU_HS | Cc::AMDGPU_GS | Cc::AMDGPU_PS | Cc::AMDGPU_CS => Bans::SHADER,
        Cc::AMDGPU_ES | Cc::AMDGPU_LS => Bans::CALLS,
        _ => Bans::empty(),
    }
}

/// A calling convention for a message.
pub fn show_convention(convention: Cc) -> String {
    convention.keyword().map_or_else(|| format!("`cc {}`", convention.0), |keyword| format!("`{keyword}`"))
}

/// The parts of a function type.
#[derive(Clone, Copy)]
pub struct Prototype<'m> {
    pub ty: TypeId,
    pub result: TypeId,
    pub params: &'m [TypeId],
    pub variadic: bool,
}

impl<'m> Checker<'m> {
    #[inline]
    pub fn prototype(&self, ty: TypeId) -> Verdict<Prototype<'m>> {
        let parts = self.types.function_parts(ty);
        let (result, params, variadic) = need!(parts, FunctionType, "{} is not a function type", self.show(ty));
        Ok(Prototype { ty, result, params, variadic })
    }

    pub fn check_function(&mut self, id: GlobalId, global: &'m Global, function: &'m Function) {
        let subject = Subject::Global(id);
        let prototype = match self.prototype(global.value_type) {
            Ok(prototype) => prototype,
            Err(fault) => return self.report(subject, fault),
        };
        let intrinsic = self.facts.intrinsic(global.address());
        let holder = if intrinsic.is_some() { Holder::Intrinsic } else { Holder::Function };
        self.run(subject, |checker| checker.check_header(global, function, prototype, intrinsic.is_some()));
        self.run(subject, |checker| checker.check_convention(function, prototype));
        self.check_attributes(subject, Site { attrs: &function.attrs, prototype, holder, extra: &[] });
        self.run(subject, |checker| checker.check_definition_attributes(global, function, prototype));
        if let Some(declaration) = intrinsic {
            self.run(subject, |checker| checker.check_intrinsic_declaration(declaration, prototype));
        }
        if let Some(body) = global.body().filter(|body| !body.is_damaged) {
            self.check_body(id, function, prototype, body);
        }
    }

    fn check_header(&self, global: &Global, function: &Function, prototype: Prototype, is_intrinsic: bool) -> Verdict {
        require!(global.linkage != Linkage::Common, Linkage, "a function cannot be `common`");
        if function.body.is_some() {
            require!(!is_intrinsic, IntrinsicUse, "a name that starts with `llvm.` can be declared, but not defined");
        } else {
            require!(function.personality.is_none(), Pad, "only a definition can have a personality");
        }
        let result = prototype.result;
        require!(
            typing::is_valid_result(self.types, result),
            FunctionType,
            "a function cannot return {}",
            self.show(result)
        );
        for &ty in prototype.params {
            let fits = self.types.is_first_class(ty) && typing::is_valid_param(self.types, ty);
            require!(fits, FunctionType, "a parameter cannot have the type {}", self.show(ty));
        }
        if !is_intrinsic {
            for &ty in prototype.params.iter().chain([&result]) {
                let is_special = matches!(ty, TypeId::METADATA | TypeId::X86_AMX) || self.is_token_like(ty);
                require!(!is_special, FunctionType, "only an intrinsic can take or return {}", self.show(ty));
            }
        }
        Ok(())
    }

    fn check_convention(&self, function: &Function, prototype: Prototype) -> Verdict {
        let (convention, banned) = (function.convention, bans(function.convention));
        let name = || show_convention(convention);
        require!(convention.0 <= Cc::MAX, Convention, "{} is past the last calling convention", name());
        require!(
            !(banned.contains(Bans::VARARGS) && prototype.variadic),
            Convention,
            "{} functions cannot be variadic",
            name()
        );
        let has_result = prototype.result != TypeId::VOID;
        require!(!(banned.contains(Bans::RESULT) && has_result), Convention, "{} functions must return `void`", name());
        let param = |position: usize| &self.module.attrs[function.attrs.param(position)];
        if banned.intersects(Bans::SRET | Bans::STACK) {
            for (position, &ty) in prototype.params.iter().enumerate() {
                let is_on_stack = self.types.address_space(ty) == Some(self.module.data_layout.alloca_space);
                let is_banned = |kind: AttrKind| match kind {
                    AttrKind::StructRet => banned.contains(Bans::SRET),
                    AttrKind::ByVal | AttrKind::Preallocated | AttrKind::InAlloca => banned.contains(Bans::STACK),
                    AttrKind::ByRef => banned.contains(Bans::STACK) && is_on_stack,
                    _ => false,
                };
                if let Some(kind) = param(position).attributes().iter().filter_map(|a| a.kind()).find(|&k| is_banned(k))
                {
                    refuse!(Convention, "{} functions cannot take parameter {} as `{kind}`", name(), position + 1);
                }
            }
        }
        if convention == Cc::X86_INTR && !prototype.params.is_empty() {
            require!(
                param(0).has(AttrKind::ByVal),
                Convention,
                "the first parameter of {} functions must be `byval`",
                name()
            );
        }
        if convention == Cc::AMDGPU_GFX_WHOLE_WAVE {
            let fits = prototype.params.first() == Some(&TypeId::I1) && !param(0).has(AttrKind::InReg);
            require!(fits, Convention, "the first parameter of {} functions must be an `i1` without `inreg`", name());
        }
        Ok(())
    }
}
