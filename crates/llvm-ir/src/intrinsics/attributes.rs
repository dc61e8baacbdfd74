//! The attributes that every declaration of an intrinsic has.
//!
//! In the table each is `POSITION:KEYWORD`, and any numbers after further colons. The position is `f` for the
//! function, 0 for the result and 1 for the first parameter. The keyword `note` gives no attribute, but the name
//! under which a printer explains the argument, and that of its list of values.

use crate::attribute::{Access, Location, Memory};
use crate::{AttrKind, AttrList, AttrSetId, Attribute, Module, TypeId};

/// What the values of the annotated arguments mean.
const VALUE_NAMES: [(&str, &[&str]); 7] = [
    ("printTcgen05MMAKind", &["f16", "tf32", "f8f6f4", "i8"]),
    ("printTcgen05CollectorUsageOp", &["discard", "lastuse", "fill", "use"]),
    (
        "printTensormapElemType",
        &[
            "u8",
            "u16",
            "u32",
            "s32",
            "u64",
            "s64",
            "f16",
            "f32",
            "f32.ftz",
            "f64",
            "bf16",
            "tf32",
            "tf32.ftz",
            "b4x16",
            "b4x16_p64",
            "b6x16_p32",
        ],
    ),
    ("printTensormapFillMode", &["Zero fill", "OOB-NaN fill"]),
    ("printTensormapInterleaveLayout", &["No interleave", "16B interleave", "32B interleave"]),
    ("printTensormapSwizzleAtomicity", &["16B", "32B", "32B + 8B flip", "64B"]),
    (
        "printTensormapSwizzleMode",
        &["No swizzling", "32B swizzling", "64B swizzling", "128B swizzling", "96B swizzling"],
    ),
];

/// How the printer explains a constant argument, as in `/* kind=tf32 */ i32 1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ArgumentNote {
    /// The argument's position.
    pub position: usize,
    /// What comes before the `=`.
    pub name: &'static str,
    /// What comes after it, for each value from zero. Any other value has nothing there.
    pub values: &'static [&'static str],
}

pub(super) fn note(word: &'static str) -> Option<ArgumentNote> {
    let (position, rest) = word.split_once(":note:")?;
    let (name, list) = rest.split_once(':')?;
    let values = VALUE_NAMES.iter().find(|(known, _)| *known == list).map_or(&[][..], |(_, values)| values);
    Some(ArgumentNote { position: position.parse::<usize>().ok()? - 1, name, values })
}

pub(super) fn list(module: &Module, words: impl Iterator<Item = &'static str>, ty: TypeId) -> AttrList {
    let types: Vec<TypeId> = module.types.children(ty).collect();
    let (mut function, mut values) = (Vec::new(), vec![Vec::new(); types.len()]);
    for (position, word) in words.filter_map(|word| word.split_once(':')) {
        match position.parse::<usize>() {
            Ok(position) if position < types.len() => values[position].extend(attribute(module, word, types[position])),
            Ok(_) => {}
            Err(_) => function.extend(attribute(module, word, ty)),
        }
    }
    let intern =
        |set: Vec<Attribute>| if set.is_empty() { AttrSetId::EMPTY } else { module.attrs.intern(set, &module.strings) };
    let values: Vec<_> = values.into_iter().map(intern).collect();
    let (result, params) = values.split_first().unwrap_or((&AttrSetId::EMPTY, &[]));
    AttrList::new(intern(function), *result, params)
}

fn attribute(module: &Module, word: &str, ty: TypeId) -> Option<Attribute> {
    let mut parts = word.split(':');
    let kind = AttrKind::from_keyword(parts.next()?.as_bytes())?;
    let mut number = || parts.next()?.parse::<i64>().ok();
    Some(match kind {
        AttrKind::Captures => Attribute::Int(kind, 0),
        AttrKind::Range => {
            let ty = Some(module.types.scalar(ty)).filter(|&ty| module.types.is_int(ty))?;
            let mut bound = || Some(module.constants.int(&module.types, ty, number()?));
            Attribute::Range(bound()?, bound()?)
        }
        AttrKind::Memory => {
            let mut access = || Access::from_code(number()? as u64);
            let (argument, inaccessible, rest) = (access()?, access()?, access()?);
            let memory = Memory::everywhere(rest).with(Location::Argument, argument);
            Attribute::Int(kind, memory.with(Location::Inaccessible, inaccessible).0)
        }
        _ => number().map_or(Attribute::Flag(kind), |number| Attribute::Int(kind, number as u64)),
    })
}
