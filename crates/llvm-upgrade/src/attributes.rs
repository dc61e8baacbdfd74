//! Attributes that have been renamed, or moved elsewhere.

use irloom_llvm_ir::attribute::TYPE_RULES;
use irloom_llvm_ir::metadata::Draft;
use irloom_llvm_ir::{AttrKind, AttrList, AttrSetId, Attribute, Module, Opcode, RmwOp, Signature, TypeId};
use rustc_hash::FxHashMap;

pub fn without_strings(module: &Module, set: AttrSetId, keys: &[&str]) -> AttrSetId {
    let is_listed = |attribute: &Attribute| matches!(attribute, Attribute::String(key, _) if keys.iter().any(|listed| module.strings[*key] == *listed.as_bytes()));
    module.attrs.filtered(set, |attribute| !is_listed(attribute), &module.strings)
}

/// Old releases let any type have any attribute. `types` are those of the result and of each parameter.
pub fn drop_unsuitable_attributes(module: &Module, list: &mut AttrList, types: impl Iterator<Item = TypeId>) {
    for (position, ty) in types.enumerate().take(1 + list.params().len()) {
        let set = position.checked_sub(1).map_or(list.result, |param| list.param(param));
        if set.is_empty() {
            continue;
        }
        let broken = TYPE_RULES
            .iter()
            .filter(|rule| module.attrs[set].kinds() & rule.kinds != 0 && !(rule.suits)(&module.types, ty));
        let unsuitable = broken.fold(0, |kinds, rule| kinds | rule.kinds);
        if unsuitable != 0 {
            let set = module.attrs.filtered(
                set,
                |attribute| attribute.kind().is_none_or(|kind| kind.bit() & unsuitable == 0),
                &module.strings,
            );
            if position == 0 { list.result = set } else { list.set_param(position - 1, set) }
        }
    }
}

/// Passes the attributes of each function that has a body through `change`, once for each set.
pub fn change_definitions(module: &mut Module, change: impl Fn(&Module, AttrSetId) -> AttrSetId) {
    let sets = module
        .globals()
        .filter(|(_, global)| global.body().is_some())
        .filter_map(|(_, global)| Some(global.function()?.attrs.function));
    let mut changed = FxHashMap::default();
    sets.for_each(|set| _ = changed.entry(set).or_insert_with(|| change(module, set)));
    for function in
        module.globals_mut().filter_map(|global| global.function_mut()).filter(|function| function.body.is_some())
    {
        function.attrs.function = changed[&function.attrs.function];
    }
}

pub fn upgrade(module: &mut Module) {
    let has = |module: &Module, keys: &[&str]| keys.iter().any(|key| module.strings.find(key).is_some());
    if has(module, &RENAMED) {
        rename_everywhere(module);
    }
    if has(module, &[SECTION, UNSAFE_ATOMICS]) {
        move_to_globals(module);
    }
    if module.signatures.iter().any(|(_, signature)| module.attrs[signature.attrs.function].has(AttrKind::StrictFP)) {
        weaken_stray_strict_calls(module);
    }
}

const RENAMED: [&str; 3] = ["no-frame-pointer-elim", "no-frame-pointer-elim-non-leaf", "null-pointer-is-valid"];

fn renamed(module: &Module, set: AttrSetId) -> AttrSetId {
    let strings = &module.strings;
    let [keeps_all, keeps_non_leaf, null_is_valid] = RENAMED.map(|key| module.attrs[set].string(key, strings));
    let frame_pointer = match (keeps_all, keeps_non_leaf) {
        (Some(b"true"), _) => Some("all"),
        (_, Some(_)) => Some("non-leaf"),
        (keeps_all, None) => keeps_all.map(|_| "none"),
    };
    let frame_pointer =
        frame_pointer.map(|value| Attribute::String(strings.intern("frame-pointer"), strings.intern(value)));
    let null_is_valid = (null_is_valid == Some(b"true")).then_some(Attribute::Flag(AttrKind::NullPointerIsValid));
    module.attrs.with(without_strings(module, set, &RENAMED), frame_pointer.into_iter().chain(null_is_valid), strings)
}

fn rename_everywhere(module: &mut Module) {
    let sets: Vec<_> = module.attrs.iter().map(|(id, _)| id).collect();
    let renamed: FxHashMap<_, _> = sets.into_iter().map(|set| (set, renamed(module, set))).collect();
    for function in module.globals_mut().filter_map(|global| global.function_mut()) {
        function.attrs.function = renamed[&function.attrs.function];
    }
    let signatures = module
        .signatures
        .iter()
        .filter(|(_, signature)| renamed[&signature.attrs.function] != signature.attrs.function);
    for (id, mut signature) in signatures.map(|(id, signature)| (id, signature.clone())).collect::<Vec<_>>() {
        signature.attrs.function = renamed[&signature.attrs.function];
        module.signatures.replace(id, signature);
    }
}

const SECTION: &str = "implicit-section-name";
const UNSAFE_ATOMICS: &str = "amdgpu-unsafe-fp-atomics";

/// One attribute became the function's section, and another became metadata on its atomic instructions.
fn move_to_globals(module: &mut Module) {
    for id in module.globals().map(|(id, _)| id).collect::<Vec<_>>() {
        let Some(set) = module[id].function().map(|function| function.attrs.function) else { continue };
        let [section, unsafe_atomics] =
            [SECTION, UNSAFE_ATOMICS].map(|key| module.attrs[set].string(key, &module.strings));
        let (section, is_unsafe) = (section.map(|name| module.strings.intern(name)), unsafe_atomics == Some(b"true"));
        let set = without_strings(
            module,
            set,
            if module[id].is_declaration() { &[SECTION] } else { &[SECTION, UNSAFE_ATOMICS] },
        );
        module[id].section = section.unwrap_or(module[id].section);
        module[id].function_mut().into_iter().for_each(|function| function.attrs.function = set);
        if is_unsafe {
            let kinds =
                ["amdgpu.no.fine.grained.host.memory", "amdgpu.no.remote.memory.access", "amdgpu.ignore.denormal.mode"];
            let (kinds, empty) = (
                kinds.map(|kind| module.metadata.kinds.intern(kind.as_bytes())),
                module.metadata.push(&Draft::tuple([])),
            );
            let Some(body) = module[id].body_mut() else { continue };
            let is_float = |operation| {
                matches!(
                    operation,
                    RmwOp::FAdd | RmwOp::FSub | RmwOp::FMax | RmwOp::FMin | RmwOp::FMaximum | RmwOp::FMinimum
                )
            };
            let atomics = body.insts().filter(|&(_, inst)| {
                inst.opcode == Opcode::AtomicRmw && body.atomic(inst).is_some_and(|atomic| is_float(atomic.operation))
            });
            for (inst, _) in atomics.collect::<Vec<_>>() {
                kinds.into_iter().for_each(|kind| body.set_attachment(inst, kind, Some(empty)));
            }
        }
    }
}

/// `strictfp` on a call in a function that lacks it once meant what `nobuiltin` means.
fn weaken_stray_strict_calls(module: &mut Module) {
    module.change_bodies(|module, function, body| {
        let (attrs, strings) = (&module.attrs, &module.strings);
        if module[function].function().is_some_and(|function| attrs[function.attrs.function].has(AttrKind::StrictFP)) {
            return;
        }
        let weakened = |(id, inst)| {
            let call = body
                .call(inst, &module.signatures)
                .filter(|call| attrs[call.signature.attrs.function].has(AttrKind::StrictFP))?;
            if module
                .global_at(call.callee)
                .is_some_and(|callee| module.name(callee).starts_with(b"llvm.experimental.constrained."))
            {
                return None;
            }
            let mut signature: Signature = call.signature.clone();
            let rest = attrs.filtered(
                signature.attrs.function,
                |attribute| attribute.kind() != Some(AttrKind::StrictFP),
                strings,
            );
            signature.attrs.function = attrs.with(rest, [Attribute::Flag(AttrKind::NoBuiltin)], strings);
            Some((id, inst.with_signature(module.signatures.intern(&signature))))
        };
        for (id, inst) in body.insts().filter_map(weakened).collect::<Vec<_>>() {
            body.set_inst(id, inst);
        }
    });
}
