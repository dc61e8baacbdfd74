//! Old intrinsics that belong to no target.

use super::rewrite::{Outcome, Rewrite};
use super::{Declared, Rule, has_base};
use irloom_llvm_ir::{
    AttrKind, AttrList, Attribute, Function, Global, GlobalId, GlobalKind, Module, Opcode, TypeId, Value,
};

const RENAMED: &[(&str, &str)] = &[
    ("experimental.stepvector", "stepvector"),
    ("experimental.vector.deinterleave2", "vector.deinterleave2"),
    ("experimental.vector.extract.last.active", ""),
    ("experimental.vector.extract", "vector.extract"),
    ("experimental.vector.insert", "vector.insert"),
    ("experimental.vector.interleave2", "vector.interleave2"),
    ("experimental.vector.partial.reduce.add", "vector.partial.reduce.add"),
    ("experimental.vector.reduce.v2.fadd", "vector.reduce.fadd"),
    ("experimental.vector.reduce.v2.fmul", "vector.reduce.fmul"),
    ("experimental.vector.reverse", "vector.reverse"),
    ("flt.rounds", "get.rounding"),
    ("invariant.group.barrier", "launder.invariant.group"),
];

const REDUCTIONS: [&str; 11] = ["add", "mul", "and", "or", "xor", "smax", "smin", "umax", "umin", "fmax", "fmin"];

/// Intrinsics that have gained operands at the end: how many they have now, and the type of the new ones, which
/// are zero.
const LENGTHENED: &[(&str, usize, TypeId)] = &[
    ("ctlz", 2, TypeId::I1),
    ("cttz", 2, TypeId::I1),
    ("objectsize", 4, TypeId::I1),
    ("coro.end", 3, TypeId::TOKEN),
    ("ptr.annotation", 5, TypeId::PTR),
    ("var.annotation", 5, TypeId::PTR),
];

/// Intrinsics whose alignment was an operand: how many they had, which that was, and the pointers that it was of.
const ALIGNED: &[(&str, usize, usize, &[usize])] = &[
    ("memcpy", 5, 3, &[0, 1]),
    ("memmove", 5, 3, &[0, 1]),
    ("memset", 5, 3, &[0]),
    ("masked.load", 4, 1, &[0]),
    ("masked.gather", 4, 1, &[0]),
    ("masked.store", 4, 2, &[1]),
    ("masked.scatter", 4, 2, &[1]),
];

fn lengthened(name: &str) -> Option<&'static (&'static str, usize, TypeId)> {
    LENGTHENED.iter().find(|row| has_base(name, row.0))
}

fn aligned(name: &str) -> Option<&'static (&'static str, usize, usize, &'static [usize])> {
    ALIGNED.iter().find(|row| has_base(name, row.0))
}

fn without<T: Copy>(items: &[T], position: usize) -> Vec<T> {
    items.iter().enumerate().filter(|&(index, _)| index != position).map(|(_, &item)| item).collect()
}

pub fn rule(old: &Declared<'_>) -> Option<Rule> {
    let count = old.params.len();
    if let Some(&(_, new)) = RENAMED.iter().find(|row| old.is(row.0)) {
        return (!new.is_empty()).then_some(Rule::Rename(new.into()));
    } else if let Some(rest) = old.name.strip_prefix("experimental.vector.reduce.") {
        return REDUCTIONS
            .iter()
            .find(|operation| has_base(rest, operation))
            .map(|operation| Rule::Rename(format!("vector.reduce.{operation}").into()));
    } else if let Some(&(name, ..)) =
        lengthened(old.name).filter(|row| count + 1 == row.1 || (row.0 == "objectsize" && count == 2))
    {
        let ty = |old: &Declared<'_>| {
            lengthened(old.name)
                .and_then(|&(_, count, ty)| old.with_params(old.params.iter().copied().chain([ty; 2]).take(count)))
        };
        return Some(Rule::Adapt(name.into(), ty, append_zeros));
    } else if let Some(&(name, ..)) = aligned(old.name).filter(|row| count == row.1) {
        return Some(Rule::Adapt(
            name.into(),
            |old| old.with_params(without(old.params, aligned(old.name)?.2)),
            move_alignment,
        ));
    }
    match old.name {
        "stackprotectorcheck" => Some(Rule::Rewrite(|_| Some(Outcome::Removed))),
        _ if count == 3
            && (old.is("vector.splice") || old.is("experimental.vector.splice"))
            && !old.is("vector.splice.left")
            && !old.is("vector.splice.right") =>
        {
            Some(Rule::Rewrite(splice))
        }
        _ => ["lifetime.start", "lifetime.end"].into_iter().find(|name| count == 2 && old.is(name)).map(Rule::Lifetime),
    }
}

fn append_zeros(r: &mut Rewrite<'_>) -> Option<Outcome> {
    let &(_, count, ty) = lengthened(r.name)?;
    let args: Vec<_> = r.args.iter().copied().chain([r.zero(ty); 2]).take(count).collect();
    r.call_new(&args, AttrList::default()).map(Outcome::Succeeded)
}

fn move_alignment(r: &mut Rewrite<'_>) -> Option<Outcome> {
    let &(name, _, position, pointers) = aligned(r.name)?;
    let (bytes, is_masked) = (r.number(r.arg(position)?)?, name.starts_with("masked"));
    let bytes = match bytes {
        // For these, zero stood for the alignment of an element.
        0 if matches!(name, "masked.gather" | "masked.scatter") => {
            let element = r.types().scalar(if r.ty == TypeId::VOID { r.type_of(r.arg(0)?) } else { r.ty });
            irloom_llvm_ir::layout::Layouts::new(r.module).of(element)?.abi.bytes()
        }
        _ => Some(bytes).filter(|bytes| bytes.is_power_of_two() || (*bytes == 0 && !is_masked))?,
    };
    let (old, module) = (&r.signature.attrs, &r.module);
    let mut attrs = if is_masked {
        AttrList::default()
    } else {
        AttrList::new(old.function, old.result, &without(old.params(), position))
    };
    for &pointer in pointers {
        let rest = module.attrs.filtered(
            attrs.param(pointer),
            |attribute| attribute.kind() != Some(AttrKind::Alignment),
            &module.strings,
        );
        attrs.set_param(
            pointer,
            module.attrs.with(rest, (bytes > 0).then_some(Attribute::Int(AttrKind::Alignment, bytes)), &module.strings),
        );
    }
    let call = r.call_new(&without(&r.args, position), attrs)?;
    r.inherit(call, is_masked, is_masked);
    Some(Outcome::Succeeded(call))
}

/// LLVM 22 declares a variant for the size's type rather than the pointer's, never calls it, and prints it.
pub fn stray_lifetime(module: &mut Module, name: &str, old: GlobalId) -> GlobalId {
    let size = module.types.children(module[old].value_type).nth(1).unwrap_or(TypeId::I64);
    let name = module.strings.intern(format!("llvm.{name}.i{}", module.types.int_bits(size).unwrap_or(64)));
    module.global_named(name).unwrap_or_else(|| {
        let (address, ty) = (
            module.constants.new_address(module.constants[module[old].address()].ty),
            module.types.function(TypeId::VOID, &[size], false),
        );
        module.add_global(Global::new(name, address, ty, GlobalKind::Function(Function::default())))
    })
}

/// A lifetime had a size, and could be that of any pointer. It is now that of a whole `alloca`.
pub fn lifetime(r: &mut Rewrite<'_>) -> Option<Outcome> {
    let mut pointer = r.arg(1)?;
    // Only code that cannot be reached has casts that go round in a circle.
    for _ in 0..irloom_base::limits::NESTING {
        let Some(id) = pointer.as_inst() else { break };
        let (inst, body) = (r.body()[id], r.body());
        let operands: Vec<Value> = body.operands(inst).iter().map(|&operand| body.current(operand)).collect();
        let is_zero = |index: &Value| r.number(*index) == Some(0);
        match inst.opcode {
            Opcode::Alloca => {
                let name = if r.name.starts_with("lifetime.start") { "lifetime.start" } else { "lifetime.end" };
                return r.intrinsic(name, TypeId::VOID, &[pointer]).map(Outcome::Replaced);
            }
            Opcode::BitCast | Opcode::AddrSpaceCast | Opcode::GetElementPtr if operands.iter().skip(1).all(is_zero) => {
                pointer = *operands.first()?
            }
            _ => break,
        }
    }
    Some(Outcome::Removed)
}

/// The sign of the offset chose between what are now two intrinsics.
fn splice(r: &mut Rewrite<'_>) -> Option<Outcome> {
    let [first, second, offset] = r.exactly()?;
    let offset = r.module.constants.as_i64(offset.as_constant()?)?;
    let name = if offset < 0 { "vector.splice.right" } else { "vector.splice.left" };
    r.intrinsic(name, r.ty, &[first, second, r.int(TypeId::I32, offset.wrapping_abs())]).map(Outcome::Replaced)
}

/// Calls the variant that returns a plain struct, and copies its fields into the one that the old call returned.
pub fn repack_result(r: &mut Rewrite<'_>) -> Option<Outcome> {
    let fields = r.types().fields(r.ty)?.to_vec();
    let plain = r.intrinsic(r.name, r.types().structure(&fields), &r.args.clone())?;
    let (id, signature) = (plain.as_inst()?, r.signature.clone());
    let inst = r.body()[id];
    let signature =
        irloom_llvm_ir::Signature { attrs: signature.attrs, ..r.module.signatures[inst.signature()].clone() };
    let inst = inst.with_signature(r.module.signatures.intern(&signature));
    r.body().set_inst(id, inst);
    let mut whole = r.poison(r.ty);
    for index in 0..fields.len() as u32 {
        let field = r.extract_value(plain, index)?;
        whole = r.insert_value(whole, field, index)?;
    }
    Some(Outcome::Replaced(whole))
}
