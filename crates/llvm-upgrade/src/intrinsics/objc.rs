//! Calls of the Objective-C runtime, which have become intrinsics.

use super::rewrite::{Outcome, Rewrite};
use super::rule::{Action, Plan};
use crate::module_flags;
use irloom_llvm_ir::intrinsics::{Intrinsic, Overloads};
use irloom_llvm_ir::{AttrList, ConstId, Constant, ConstantKind, GlobalId, InlineAsm, Module, Opcode};

/// Only a module that was compiled with reference counting has this, and only an old one has it as a named list.
const MARKER: &str = "clang.arc.retainAutoreleasedReturnValueMarker";

/// The functions, without `objc_`, in the order in which LLVM declares their intrinsics.
const RUNTIME: &str = "autorelease autoreleasePoolPop autoreleasePoolPush autoreleaseReturnValue copyWeak destroyWeak
    initWeak loadWeak loadWeakRetained moveWeak release retain retainAutorelease retainAutoreleaseReturnValue
    retainAutoreleasedReturnValue retainBlock storeStrong storeWeak unsafeClaimAutoreleasedReturnValue retainedObject
    unretainedObject unretainedPointer retain_autorelease sync_enter sync_exit arc_annotation_topdown_bbstart
    arc_annotation_topdown_bbend arc_annotation_bottomup_bbstart arc_annotation_bottomup_bbend";

pub fn plans(module: &mut Module) -> Vec<(GlobalId, Plan)> {
    mend_inline_markers(module);
    let runtime = move_marker(module).map_or("", |()| RUNTIME).split_ascii_whitespace();
    let plan = |(prefix, name): (&str, &str)| {
        let id = module.find_global([prefix, name].concat())?;
        let intrinsic = Intrinsic::find(format!("llvm.objc.{}", name.replace('_', ".")))?;
        let is_declared = module[id].function().is_some() && module[id].is_declaration();
        is_declared.then(|| (id, Plan::new(name, Action::Decide(call_intrinsic), intrinsic, Overloads::new())))
    };
    std::iter::once(("", "clang.arc.use")).chain(runtime.map(|name| ("objc_", name))).filter_map(plan).collect()
}

/// The marker's comment once started with `#`, which the assembler of AArch64 no longer takes.
fn mend_inline_markers(module: &mut Module) {
    let mended = |(id, constant): (ConstId, &Constant)| {
        let ConstantKind::InlineAsm(asm) = &constant.kind else { return None };
        let text = str::from_utf8(&module.strings[asm.template]).ok()?;
        let is_marker = text.starts_with("mov\tfp") && text.contains("objc_retainAutoreleaseReturnValue");
        is_marker.then(|| {
            (id, InlineAsm { template: module.strings.intern(text.replacen("# marker", "; marker", 1)), ..**asm })
        })
    };
    for (id, asm) in module.constants.rare().filter_map(mended).collect::<Vec<_>>() {
        module.constants.resolve(id, ConstantKind::InlineAsm(asm.into()));
    }
}

/// Makes the marker a module flag, with `;` to start its comment.
fn move_marker(module: &mut Module) -> Option<()> {
    let list = module.metadata.find_named(MARKER, &module.strings)?;
    let (name, mut marker) =
        (list.name, module.strings[module.metadata.get(*list.nodes.first()?).operand_at(0).as_string()?].to_vec());
    if let [comment] = &mut marker.iter_mut().filter(|byte| **byte == b'#').collect::<Vec<_>>()[..] {
        **comment = b';';
    }
    module_flags::add(module, module_flags::ERROR, MARKER, module.strings.intern(marker).into());
    module.metadata.named.retain(|list| list.name != name);
    Some(())
}

/// A call with other types than the intrinsic's, and an `invoke`, stay as they are.
fn call_intrinsic(r: &mut Rewrite<'_>) -> Option<Outcome> {
    let call = r.call;
    let fits = r.body()[call].opcode == Opcode::Call && r.successor_types()?.0 == r.ty;
    let Some(call) = fits.then(|| r.call_successor(&r.args.clone(), AttrList::default())).flatten() else {
        return Some(Outcome::Kept);
    };
    r.inherit_tail(call);
    Some(Outcome::Replaced(r.inherit_name(call)))
}
