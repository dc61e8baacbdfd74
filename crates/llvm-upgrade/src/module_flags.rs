//! Module flags that changed their name, their type or how they merge.

use irloom_llvm_ir::metadata::Draft;
use irloom_llvm_ir::{Arch, Attribute, FlagBehavior, Md, Module, NamedNode, NodeKind, Origin, StringId, TypeId};

const LIST: &str = "llvm.module.flags";

// A flag from a file may have any number for its behaviour.
pub const ERROR: u64 = FlagBehavior::Error as u64;
const OVERRIDE: u64 = FlagBehavior::Override as u64;
const MAX: u64 = FlagBehavior::Max as u64;
const MIN: u64 = FlagBehavior::Min as u64;

/// One well-formed flag.
#[derive(Clone, Copy)]
pub struct Flag {
    position: usize,
    behaviour: u64,
    key: StringId,
    pub value: Md,
}

pub fn number_in(module: &Module, operand: Md) -> Option<u64> {
    module.constants.as_u64(&module.types, operand.as_constant()?)
}

fn number(module: &Module, ty: TypeId, value: u64) -> Md {
    module.constants.int(&module.types, ty, value as i64).into()
}

fn flags(module: &Module) -> impl Iterator<Item = Flag> {
    let nodes = module.metadata.find_named(LIST, &module.strings).into_iter().flat_map(|list| &list.nodes);
    nodes.enumerate().filter_map(|(position, &id)| {
        let node =
            Some(module.metadata.get(id)).filter(|node| node.kind == NodeKind::Tuple && node.operands().len() == 3)?;
        Some(Flag {
            position,
            behaviour: number_in(module, node.operand_at(0))?,
            key: node.operand_at(1).as_string()?,
            value: node.operand_at(2),
        })
    })
}

pub fn find(module: &Module, key: &str) -> Option<Flag> {
    flags(module).find(|flag| module.strings[flag.key] == *key.as_bytes())
}

/// The named list `name`, which is added if the module has none.
pub fn list_mut<'m>(module: &'m mut Module, name: &str) -> &'m mut NamedNode {
    let (name, lists) = (module.strings.intern(name), &mut module.metadata.named);
    let position = lists.iter().position(|list| list.name == name).unwrap_or(lists.len());
    if position == lists.len() {
        lists.push(NamedNode { name, nodes: Vec::new(), origin: Origin::NONE });
    }
    &mut lists[position]
}

/// Puts `flag` at its position, which may be past the end.
fn store(module: &mut Module, flag: Flag) {
    let mut draft = Draft::tuple([number(module, TypeId::I32, flag.behaviour), flag.key.into(), flag.value]);
    let old = list_mut(module, LIST).nodes.get(flag.position).copied();
    draft.origin = old.map_or(Origin::NONE, |old| module.metadata.get(old).origin);
    let (node, nodes) = (module.metadata.push(&draft), &mut list_mut(module, LIST).nodes);
    if old.is_some() { nodes[flag.position] = node } else { nodes.push(node) }
}

pub fn add(module: &mut Module, behaviour: u64, key: &str, value: Md) {
    store(module, Flag { position: usize::MAX, behaviour, key: module.strings.intern(key), value });
}

pub fn upgrade(module: &mut Module, strict: bool) {
    let mut swift_versions = 0;
    for flag in flags(module).collect::<Vec<_>>() {
        let (strings, value) = (&module.strings, number_in(module, flag.value));
        let upgraded = match (&strings[flag.key], flag.behaviour) {
            (b"PIC Level", ERROR | MAX) | (b"branch-target-enforcement", ERROR) => Flag { behaviour: MIN, ..flag },
            (key, ERROR) if key.starts_with(b"sign-return-address") => Flag { behaviour: MIN, ..flag },
            (b"PIE Level", ERROR) => Flag { behaviour: MAX, ..flag },
            (b"amdgpu_code_object_version", _) => Flag { key: strings.intern("amdhsa_code_object_version"), ..flag },
            (b"Objective-C Image Info Section", _) if let Some(section) = flag.value.as_string() => Flag {
                value: strings.intern(strings[section].split(|&byte| byte == b' ').collect::<Vec<_>>().concat()).into(),
                ..flag
            },
            // Swift kept its versions in the upper bytes.
            (b"Objective-C Garbage Collection", _)
                if let Some(value) = value.filter(|&value| flag.value != number(module, TypeId::I8, value)) =>
            {
                swift_versions = value >> 8;
                Flag { behaviour: ERROR, value: number(module, TypeId::I8, value), ..flag }
            }
            _ => continue,
        };
        store(module, upgraded);
    }
    if find(module, "Objective-C Image Info Version").is_some()
        && find(module, "Objective-C Class Properties").is_none()
    {
        add(module, OVERRIDE, "Objective-C Class Properties", number(module, TypeId::I32, 0));
    }
    if swift_versions != 0 {
        for (key, ty, shift) in [
            ("Swift ABI Version", TypeId::I32, 0),
            ("Swift Major Version", TypeId::I8, 16),
            ("Swift Minor Version", TypeId::I8, 8),
        ] {
            add(module, ERROR, key, number(module, ty, swift_versions >> shift & 0xff));
        }
    }
    if let Some(options) = find(module, "Linker Options").and_then(|flag| module.metadata.node(flag.value))
        && !strict
        && module.metadata.find_named("llvm.linker.options", &module.strings).is_none()
    {
        list_mut(module, "llvm.linker.options").nodes = options.operands().filter_map(Md::as_node).collect();
    }
    if matches!(module.triple.arch(), Arch::Arm | Arch::AArch64) {
        move_branch_protection(module);
    }
}

/// Branch protection was a flag of the module, and is now an attribute of each function. The value 2 marks a flag
/// that the functions already agree with.
fn move_branch_protection(module: &mut Module) {
    const SWITCHES: [&str; 3] = ["branch-target-enforcement", "branch-protection-pauth-lr", "guarded-control-stack"];
    const SIGNING: [&str; 3] = ["sign-return-address", "sign-return-address-all", "sign-return-address-with-bkey"];
    let value = |key: &str| find(module, key).and_then(|flag| number_in(module, flag.value));
    if SWITCHES.iter().chain(&SIGNING).any(|key| value(key) == Some(2)) {
        return;
    }
    let (switches, [signs, signs_all, signs_with_b]) =
        (SWITCHES.map(|key| value(key) == Some(1)), SIGNING.map(|key| value(key) == Some(1)));
    let signing = [
        (SIGNING[0], if signs_all { "all" } else { "non-leaf" }),
        ("sign-return-address-key", if signs_with_b { "b_key" } else { "a_key" }),
    ];
    crate::attributes::change_definitions(module, |module, set| {
        let (strings, old) = (&module.strings, &module.attrs[set]);
        let (mut added, mut removed) = (Vec::new(), Vec::new());
        if signs {
            added.extend(signing.into_iter().filter(|(key, _)| old.string(key, strings).is_none()));
        } else if old.string(SIGNING[0], strings) == Some(b"none") {
            removed.extend(signing.map(|(key, _)| key));
        }
        for (key, is_on) in SWITCHES.into_iter().zip(switches) {
            match old.string(key, strings) {
                Some(b"false") => removed.push(key),
                Some(b"true") => added.push((key, "")),
                None if is_on => added.push((key, "")),
                _ => {}
            }
        }
        let added = added.into_iter().map(|(key, value)| Attribute::String(strings.intern(key), strings.intern(value)));
        module.attrs.with(crate::attributes::without_strings(module, set, &removed), added, strings)
    });
    let moved = SWITCHES.into_iter().zip(switches).chain(SIGNING.into_iter().zip([
        signs,
        signs && signs_all,
        signs && signs_with_b,
    ]));
    for (key, _) in moved.filter(|&(_, is_on)| is_on) {
        if let Some(flag) = find(module, key) {
            store(module, Flag { behaviour: MIN, value: number(module, TypeId::I32, 2), ..flag });
        }
    }
}
