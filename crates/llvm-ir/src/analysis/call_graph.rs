//! Who calls whom.

use crate::{ConstantKind, GlobalId, InstId, Module, Value};

/// What a call goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Callee {
    /// The global that it names, which may be an intrinsic. An alias or an ifunc is not followed to its target.
    Global(GlobalId),
    /// Any other pointer.
    Indirect,
    /// Inline assembly.
    InlineAsm,
}

impl Callee {
    fn of(module: &Module, callee: Value) -> Self {
        match callee.as_constant().map(|constant| &module.constants[constant].kind) {
            Some(ConstantKind::InlineAsm(_)) => Self::InlineAsm,
            Some(ConstantKind::DsoLocalEquivalent(address) | ConstantKind::NoCfi(address)) => {
                module.global_at(*address).map_or(Self::Indirect, Self::Global)
            }
            _ => module.global_at(callee).map_or(Self::Indirect, Self::Global),
        }
    }
}

/// A `call`, `invoke` or `callbr`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CallSite {
    /// The function that it is in.
    pub caller: GlobalId,
    /// The instruction there.
    pub inst: InstId,
    /// What it calls.
    pub callee: Callee,
}

/// The calls of a module, by caller and by callee. Each list is in the order of the text.
#[derive(Clone, Debug)]
pub struct CallGraph {
    by_caller: Vec<CallSite>,
    by_callee: Vec<CallSite>,
}

impl CallGraph {
    /// That of `module`.
    pub fn new(module: &Module) -> Self {
        let mut by_caller = Vec::new();
        for (caller, body) in module.globals().filter_map(|(id, global)| Some((id, global.body()?))) {
            by_caller.extend(body.insts().filter_map(|(id, inst)| {
                let callee = Callee::of(module, body.call(inst, &module.signatures)?.callee);
                Some(CallSite { caller, inst: id, callee })
            }));
        }
        let mut by_callee = by_caller.clone();
        by_callee.sort_by_key(|site| site.callee);
        Self { by_caller, by_callee }
    }

    /// All the calls.
    pub fn calls(&self) -> &[CallSite] {
        &self.by_caller
    }

    /// The calls in `caller`.
    pub fn calls_from(&self, caller: GlobalId) -> &[CallSite] {
        super::runs::run_of(&self.by_caller, caller, |site| site.caller)
    }

    /// The calls of `callee`.
    pub fn calls_to(&self, callee: Callee) -> &[CallSite] {
        super::runs::run_of(&self.by_callee, callee, |site| site.callee)
    }
}
