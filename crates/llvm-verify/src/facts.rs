//! What is worked out once, before the threads start, because instructions keep asking for it.

use crate::BATCH;
use crate::intrinsics::Declaration;
use irloom_base::parallel;
use irloom_llvm_ir::{Arch, ConstId, ConstantKind, EntityRef, GlobalId, Module, NodeId, StringId, TypeId, typing};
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

/// Fills in the facts of some constants, but for the intrinsics. Gives those, and the compound ones.
fn survey<'a>(
    module: &Module,
    batch: impl Iterator<Item = (ConstId, &'a mut (TypeId, Role))>,
) -> (Vec<(ConstId, Declaration)>, Vec<ConstId>) {
    let (mut intrinsics, mut compound) = (Vec::new(), Vec::new());
    // Another thread may be adding a constant, which nothing in the module uses.
    for (id, (ty, role)) in batch.filter(|&(id, _)| module.constants.has(id)) {
        let constant = &module.constants[id];
        *ty = constant.ty;
        match constant.kind {
            ConstantKind::InlineAsm(_) => *role = Role::InlineAsm,
            ConstantKind::Global(global) => {
                intrinsics.extend(Declaration::new(module, global).map(|found| (id, found)))
            }
            _ => {}
        }
        if !constant.kind.operands().is_empty() || !typing::form_suits_type(module, constant) {
            compound.push(id);
        }
    }
    (intrinsics, compound)
}

impl Facts {
    pub fn new(module: &Module) -> Self {
        let mut constants = vec![(TypeId::VOID, Role::Plain); module.constants.count()];
        let parts = parallel::map(
            constants.chunks_mut(BATCH).enumerate(),
            || (),
            |(), (number, batch)| survey(module, (number * BATCH..).map(ConstId::new).zip(batch)),
        );
        let (mut intrinsics, mut compound) = (Vec::new(), Vec::new());
        for (declarations, own) in parts {
            for (id, declaration) in declarations {
                constants[id.index()].1 = Role::Intrinsic(intrinsics.len() as u32);
                intrinsics.push(declaration);
            }
            compound.extend(own);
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
