//! `!nvvm.annotations`, most of which have become attributes.

use crate::module_flags::{list_mut, number_in};
use irloom_llvm_ir::metadata::Draft;
use irloom_llvm_ir::{AttrKind, Attribute, CallingConvention, GlobalId, Md, Module};
use rustc_hash::FxHashSet;

const LIST: &str = "nvvm.annotations";

pub fn upgrade(module: &mut Module) {
    let Some(list) = module.metadata.find_named(LIST, &module.strings) else { return };
    let (mut seen, mut kept) = (FxHashSet::default(), Vec::new());
    for id in list.nodes.clone().into_iter().filter(|&id| seen.insert(id)) {
        let operands: Vec<Md> = module.metadata.get(id).operands().collect();
        let Some(global) = operands.first().and_then(|first| module.global_at(first.as_constant()?)) else { continue };
        let pairs = operands[1..].chunks(2).filter(|pair| convert(module, global, pair).is_none());
        let rest: Vec<Md> = pairs.flatten().copied().collect();
        if !rest.is_empty() {
            kept.push(module.metadata.push(&Draft::tuple(operands[..1].iter().copied().chain(rest))));
        }
    }
    list_mut(module, LIST).nodes = kept;
}

/// Gives the function what one key and value say. `None` if they stay an annotation.
fn convert(module: &mut Module, global: GlobalId, pair: &[Md]) -> Option<()> {
    let &[key, value] = pair else { return None };
    let (strings, sets) = (&module.strings, &module.attrs);
    let (key, number) = (str::from_utf8(&strings[key.as_string()?]).ok()?, number_in(module, value));
    let function = module[global].function()?;
    let (mut attrs, mut convention) = (function.attrs.clone(), function.convention);
    let string =
        |key: &str, value: &str| [Attribute::String(strings.intern(format!("nvvm.{key}")), strings.intern(value))];
    let parameters = module.types.function_parts(module[global].value_type)?.1.len();
    match key {
        "kernel" => convention = if number? == 0 { convention } else { CallingConvention::PTX_KERNEL },
        // The position, with 0 for the result, is above the alignment.
        "align" => match (
            (number? >> 16) as usize,
            [Attribute::Int(AttrKind::StackAlignment, Some(number? & 0xffff).filter(|bytes| bytes.is_power_of_two())?)],
        ) {
            (0, align) => attrs.result = sets.with(attrs.result, align, strings),
            (position, align) if position <= parameters => {
                attrs.set_param(position - 1, sets.with(attrs.param(position - 1), align, strings))
            }
            _ => return None,
        },
        "maxclusterrank" | "cluster_max_blocks" | "minctasm" | "maxnreg" => {
            attrs.function = sets.with(
                attrs.function,
                string(&key.replace("cluster_max_blocks", "maxclusterrank"), &number?.to_string()),
                strings,
            );
        }
        "grid_constant" => {
            for position in module.metadata.node(value)?.operands() {
                let position =
                    (number_in(module, position)? as usize).checked_sub(1).filter(|&position| position < parameters)?;
                attrs.set_param(position, sets.with(attrs.param(position), string(key, ""), strings));
            }
        }
        _ => {
            let (name, axis) = ["x", "y", "z"]
                .iter()
                .enumerate()
                .find_map(|(axis, letter)| Some((key.strip_suffix(letter)?, axis)))?;
            let name = ["maxntid", "reqntid", "cluster_dim_"].contains(&name).then(|| name.trim_end_matches('_'))?;
            let (old, size) = (
                sets[attrs.function].string(&format!("nvvm.{name}"), strings).unwrap_or_default(),
                number?.to_string(),
            );
            let mut sizes: Vec<&str> = str::from_utf8(old).ok()?.split_terminator(',').map(str::trim).take(3).collect();
            sizes.resize(sizes.len().max(axis + 1), "1");
            sizes[axis] = &size;
            attrs.function = sets.with(attrs.function, string(name, &sizes.join(",")), strings);
        }
    }
    let function = module[global].function_mut()?;
    (function.attrs, function.convention) = (attrs, convention);
    Some(())
}
