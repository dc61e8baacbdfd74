//! The spelling of overload types in an intrinsic's name.

use crate::{Module, Type, TypeId};
use irloom_base::Emit;

enum Piece<'a> {
    Type(TypeId),
    Text(&'static str),
    Integers(&'a [u32]),
}

/// Appends the spelling of `ty`. Returns whether it is ambiguous, for holding a struct that has only a number.
pub(super) fn append(name: &mut Vec<u8>, module: &Module, ty: TypeId) -> bool {
    let (mut pending, mut ambiguous) = (vec![Piece::Type(ty)], false);
    while let Some(piece) = pending.pop() {
        let ty = match piece {
            Piece::Type(ty) => ty,
            Piece::Text(text) => {
                name.put(text);
                continue;
            }
            Piece::Integers(integers) => {
                integers.iter().for_each(|&integer| numbered(name, "_", integer));
                continue;
            }
        };
        let children = module.types.children(ty).rev().map(Piece::Type);
        match &module.types[ty] {
            Type::Void => name.put("isVoid"),
            Type::Half => name.put("f16"),
            Type::BFloat => name.put("bf16"),
            Type::Float => name.put("f32"),
            Type::Double => name.put("f64"),
            Type::X86Fp80 => name.put("f80"),
            Type::Fp128 => name.put("f128"),
            Type::PpcFp128 => name.put("ppcf128"),
            Type::Label => name.put("label"),
            Type::Metadata => name.put("Metadata"),
            Type::Token => name.put("token"),
            Type::X86Amx => name.put("x86amx"),
            Type::Int(bits) => numbered(name, "i", *bits),
            Type::Ptr(space) => numbered(name, "p", *space),
            Type::Array { len, .. } => {
                numbered(name, "a", *len);
                pending.extend(children);
            }
            Type::Vector { len, scalable, .. } => {
                numbered(name, if *scalable { "nxv" } else { "v" }, *len);
                pending.extend(children);
            }
            Type::Struct(_) => {
                name.put("sl_");
                pending.push(Piece::Text("s"));
                pending.extend(children);
            }
            Type::Named(_) => {
                let own = module.types.named(ty).map_or(&[][..], |named| &module.strings[named.name]);
                ambiguous |= own.is_empty();
                name.extend([b"s_", own, b"s"].concat());
            }
            Type::Function { variadic, .. } => {
                name.put("f_");
                pending.push(Piece::Text(if *variadic { "varargf" } else { "f" }));
                pending.extend(children);
            }
            Type::Target(target) => {
                name.extend([b"t", &module.strings[target.name]].concat());
                pending.extend([Piece::Text("t"), Piece::Integers(&target.integers)]);
                pending.extend(children.flat_map(|child| [child, Piece::Text("_")]));
            }
        }
    }
    ambiguous
}

fn numbered(name: &mut Vec<u8>, prefix: &str, number: impl Into<u64>) {
    name.put(prefix);
    name.put_int(number.into());
}
