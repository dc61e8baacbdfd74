//! Calls of the Objective-C runtime, which have become intrinsics.

use super::rewrite::{Outcome, Rewrite};
use super::rule::{Action, Plan, Rule};
use crate::module_flags;
use irloom_llvm_ir::intrinsics::Intrinsic;
use irloom_llvm_ir::{AttrList, ConstId, Constant, ConstantKind, GlobalId, InlineAsm, Module};

/// Only a module that was compiled with reference counting has this, and only an old one has it as a named list.
const MARKER: &str = "clang.arc.retainAutoreleasedReturnValueMarker";

/// The intrinsic for a function of the runtime.
fn intrinsic_for(name: &str) -> Option<Intrinsic> {
    let rest =
        if name == "clang.arc.use" { name } else { name.strip_prefix("objc_").filter(|rest| !rest.contains('.'))? };
    Intrinsic::find(format!("llvm.objc.{}", rest.replace('_', ".")))
}

pub fn plans(module: &mut Module) -> Vec<(GlobalId, Plan)> {
    mend_inline_markers(module);
    let mut functions: Vec<_> = module.find_global("clang.arc.use").into_iter().collect();
    if move_marker(module).is_some() {
        functions.extend(module.globals().map(|(id, _)| id).filter(|&id| module.name(id).starts_with(b"objc_")));
    }
    functions.retain(|&id| {
        module[id].function().is_some() && intrinsic_for(&module.strings.lossy(module[id].name())).is_some()
    });
    functions
        .into_iter()
        .filter(|&id| module[id].is_declaration())
        .map(|id| {
            (id, Plan::new(Rule::new("", Action::Decide(call_intrinsic)), &module.strings.lossy(module[id].name()), ""))
        })
        .collect()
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
    for (id, asm) in module.constants.iter().filter_map(mended).collect::<Vec<_>>() {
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

fn call_intrinsic(r: &mut Rewrite<'_>) -> Option<Outcome> {
    let callee = intrinsic_for(r.name)?.declare(r.module, &[])?;
    let call = r.call;
    let is_call = r.body()[call].opcode == irloom_llvm_ir::Opcode::Call;
    let fits = is_call && r.types().function_parts(r.module[callee].value_type)?.0 == r.ty;
    let Some(call) = fits.then(|| r.call_with(callee, &r.args.clone(), AttrList::default())).flatten() else {
        return Some(Outcome::Kept);
    };
    r.inherit_tail(call);
    Some(Outcome::Replaced(r.inherit_name(call)))
}
