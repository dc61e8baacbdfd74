//! What is worked out once, before the threads start, because instructions keep asking for it.

use crate::intrinsics::Declaration;
use irloom_llvm_ir::{Arch, ConstId, ConstantKind, EntityRef, GlobalId, Module, NodeId, StringId, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};

/// What a constant is, as far as its uses are restricted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// A function whose name starts with `llvm.`, by its place in [`Facts::intrinsics`].
    Intrinsic(u32),
    InlineAsm,
    /// A list for the linker, such as `llvm.used`.
    SpecialList,
}

pub struct Facts {
    pub arch: Arch,
    /// The key of the string attribute that only calls can have, if the module has that string.
    pub zt0_undef: Option<StringId>,
    /// For each constant that the module had to begin with.
    constants: Vec<(TypeId, Role)>,
    pub intrinsics: Vec<Declaration>,
    /// The constants that have other constants inside, or that do not suit their types.
    pub compound: Vec<ConstId>,
    /// Whether a definition that is not `dso_local` may be replaced when the program is loaded.
    pub has_interposition: bool,
    /// Whether the debug info has the one version that LLVM reads.
    pub has_current_debug_info: bool,
    /// The entries of `!llvm.dbg.cu`.
    pub listed_units: FxHashSet<NodeId>,
    /// For each function that calls `llvm.localescape`, how many allocations it names.
    pub escapes: std::sync::OnceLock<FxHashMap<GlobalId, usize>>,
}

impl Facts {
    pub fn new(module: &Module) -> Self {
        let (mut intrinsics, mut compound) = (Vec::new(), Vec::new());
        let mut constants = vec![(TypeId::VOID, Role::Plain); module.constants.count()];
        for (id, constant) in module.constants.iter() {
            let role = match constant.kind {
                ConstantKind::InlineAsm(_) => Role::InlineAsm,
                ConstantKind::Global(global) if let Some(declaration) = Declaration::new(module, global) => {
                    intrinsics.push(declaration);
                    Role::Intrinsic(intrinsics.len() as u32 - 1)
                }
                _ => Role::Plain,
            };
            if !constant.kind.operands().is_empty() || !irloom_llvm_ir::typing::form_suits_type(module, constant) {
                compound.push(id);
            }
            // Another thread may be adding constants, which nothing in the module uses.
            if let Some(slot) = constants.get_mut(id.index()) {
                *slot = (constant.ty, role);
            }
        }
        for (_, id) in crate::globals::special_lists(module) {
            constants[module[id].address().index()].1 = Role::SpecialList;
        }
        let has_interposition =
            crate::metadata::integer_flag(module, "SemanticInterposition").is_some_and(|(_, on)| on != 0);
        let units = module.metadata.find_named("llvm.dbg.cu", &module.strings);
        let listed_units = units.iter().flat_map(|list| &list.nodes).copied().collect();
        Self {
            has_current_debug_info: crate::debug::is_current(module),
            listed_units,
            arch: module.triple.arch(),
            zt0_undef: module.strings.find("aarch64_zt0_undef"),
            constants,
            intrinsics,
            compound,
            has_interposition,
            escapes: Default::default(),
        }
    }

    /// The type of a constant that the module uses.
    #[inline]
    pub fn type_of(&self, constant: ConstId) -> TypeId {
        self.constants[constant.index()].0
    }

    #[inline]
    pub fn role(&self, constant: ConstId) -> Role {
        self.constants.get(constant.index()).map_or(Role::Plain, |facts| facts.1)
    }

    /// The declaration whose address `constant` is, if its name starts with `llvm.`.
    #[inline]
    pub fn intrinsic(&self, constant: ConstId) -> Option<&Declaration> {
        if let Role::Intrinsic(index) = self.role(constant) { Some(&self.intrinsics[index as usize]) } else { None }
    }
}
