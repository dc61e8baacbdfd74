//! Cutting a module down to some of its functions.

mod needs;

use super::metadata::Draft;
use super::{
    ConstantKind, DllStorage, Field, Function, Global, GlobalId, GlobalKind, Linkage, Md, Module, Seen, Type, Types,
    Variable, Visibility,
};
use needs::{Needs, UNITS};

/// How much [`extract`] keeps.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ExtractOptions {
    /// Whether to keep the definition of everything that the functions refer to, directly or not.
    pub recursive: bool,
}

impl ExtractOptions {
    /// Sets [`recursive`](field@Self::recursive).
    pub fn recursive(self, recursive: bool) -> Self {
        Self { recursive }
    }
}

/// Cuts `module` down to the globals `roots` and what they need. The globals that stay get new ids.
///
/// What the roots refer to becomes a declaration, except for local constants, such as strings, and for what is only
/// valid as a definition: the target of an alias that stays, or a function whose block has its address taken.
/// A local root becomes `hidden` and a `linkonce` one `weak`, so that an optimiser keeps it. A comdat stays only if
/// all its members do. Named metadata and module-level assembly stay; the summary and use-list orders go.
///
/// ```
/// use irloom::llvm::{self, ExtractOptions};
///
/// let text = "define void @a() { call void @b() ret void }
///             define void @b() { call void @c() ret void }
///             define void @c() { ret void }";
/// let mut module = llvm::text::parse(text.as_bytes(), Default::default()).module;
/// let a = llvm::find_function(&module, "a")?;
/// llvm::extract(&mut module, &[a], ExtractOptions::default());
/// assert!(module[module.find_global("b").unwrap()].is_declaration());
/// assert_eq!(module.find_global("c"), None);
/// # Ok::<(), irloom::Report>(())
/// ```
pub fn extract(module: &mut Module, roots: &[GlobalId], options: ExtractOptions) {
    let needs = Needs::of(module, roots, options);
    let (mut broken_comdats, mut orphans) = (Seen::default(), Seen::default());
    for (_, global) in module.globals().filter(|&(id, _)| !needs.whole.contains(id)) {
        global.comdat.into_iter().for_each(|comdat| _ = broken_comdats.is_new(comdat));
        global.attachments.iter().for_each(|attachment| _ = orphans.is_new(attachment.node));
    }
    trim_units(module, &needs, &orphans);

    let kept: Vec<_> = module.globals().map(|(id, _)| id).filter(|&id| needs.mentioned.contains(id)).collect();
    let types = std::mem::take(&mut module.types);
    for &id in &kept {
        let global = &mut module[id];
        // A linker that chose part of a comdat would discard the rest of it in every other module.
        global.comdat = global.comdat.filter(|&comdat| !broken_comdats.contains(comdat));
        global.body_mut().into_iter().for_each(|body| body.use_list_orders.clear());
        if !needs.whole.contains(id) {
            make_declaration(global, &types);
        }
    }
    module.types = types;
    roots.iter().for_each(|&root| make_lasting(&mut module[root]));
    module.use_list_orders.clear();
    module.summary = Default::default();
    keep_only(module, kept);
    module.merge_equal_nodes();
}

/// The functions whose bodies [`extract`] would keep, and which have not been read.
pub(super) fn empty_bodies_needed(module: &Module, roots: &[GlobalId]) -> Vec<GlobalId> {
    let needs = Needs::of(module, roots, ExtractOptions::default());
    module
        .bodies()
        .filter(|&(id, body)| needs.whole.contains(id) && body.blocks().len() == 0)
        .map(|(id, _)| id)
        .collect()
}

/// Removes the other globals, and leaves no constant that names one of them or a block that is gone.
fn keep_only(module: &mut Module, kept: Vec<GlobalId>) {
    let mut lost_blocks = Vec::new();
    for (id, constant) in module.constants.rare() {
        if let ConstantKind::BlockAddress(function, _) = constant.kind {
            lost_blocks.push((id, function));
        }
    }
    module.reorder_globals(kept);
    lost_blocks.retain(|&(_, function)| module.global_at(function).is_none_or(|id| module[id].is_declaration()));
    lost_blocks.into_iter().for_each(|(id, _)| module.constants.resolve(id, ConstantKind::Poison));
}

/// Drops the compile units that nothing needs, and from the others the variables in `orphans`.
fn trim_units(module: &mut Module, needs: &Needs, orphans: &Seen) {
    let (metadata, mut units) = (&mut module.metadata, Vec::new());
    metadata.named.retain_mut(|list| {
        if module.strings[list.name] != *UNITS {
            return true;
        }
        list.nodes.retain(|&unit| needs.nodes.contains(unit));
        units.extend(&list.nodes);
        !list.nodes.is_empty()
    });
    for unit in units {
        let Some(variables) = metadata.node(metadata.get(unit).operand(Field::Globals)) else { continue };
        let is_orphan = |variable: &Md| variable.as_node().is_some_and(|node| orphans.contains(node));
        let variables = Draft::tuple(variables.operands().filter(|variable| !is_orphan(variable)));
        let mut draft = Draft::from(metadata.get(unit));
        draft.set_operand(Field::Globals, metadata.push(&variables));
        metadata.set(unit, &draft);
    }
}

/// Gives a global a linkage under which it stays though nothing uses it.
fn make_lasting(global: &mut Global) {
    match global.linkage {
        Linkage::LinkOnce => global.linkage = Linkage::Weak,
        Linkage::LinkOnceOdr => global.linkage = Linkage::WeakOdr,
        Linkage::Internal | Linkage::Private => {
            (global.linkage, global.visibility, global.dso_local) = (Linkage::External, Visibility::Hidden, true);
        }
        _ => {}
    }
}

fn make_declaration(global: &mut Global, types: &Types) {
    make_lasting(global);
    (global.linkage, global.comdat) = (Linkage::External, None);
    global.dll_storage = global.dll_storage.filter(|&storage| storage != DllStorage::Export);
    global.attachments.clear();
    match &mut global.kind {
        GlobalKind::Variable(variable) => variable.initializer = None,
        GlobalKind::Function(function) => {
            (function.body, function.personality, function.prefix, function.prologue) = (None, None, None, None);
        }
        kind if matches!(types[global.value_type], Type::Function { .. }) => {
            (*kind, global.thread_local) = (GlobalKind::Function(Function::default()), None);
        }
        kind => *kind = GlobalKind::Variable(Variable::default()),
    }
}
