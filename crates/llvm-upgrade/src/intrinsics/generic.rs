//! Old intrinsics that belong to no target.

use super::rewrite::{Outcome, Rewrite};
use super::rule::{Action, Declared, Rule, adapt, expand, rename};
use super::shapes::{fitted_arguments, refit};
use irloom_llvm_ir::{Align, AttrList, Function, Global, GlobalId, GlobalKind, Module, Opcode, Type, TypeId, Value};

pub const RULES: &[Rule] = &[
    rename("experimental.(vector.{deinterleave2,interleave2,extract,insert,reverse,partial.reduce.add}).*", "$"),
    rename("experimental.(vector.reduce.{add,mul,and,or,xor,smax,smin,umax,umin,fmax,fmin}).*", "$"),
    rename("experimental.vector.reduce.v2.(f{add,mul}).*", "vector.reduce.$"),
    rename("experimental.stepvector.*", "stepvector"),
    rename("flt.rounds", "get.rounding"),
    rename("invariant.group.barrier.*", "launder.invariant.group"),
    expand("{,experimental.}vector.splice.*", splice).when(|old| old.params.len() == 3 && old.namesake().is_none()),
    // Operands that were added at the end are zero.
    adapt("(ct{l,t}z).*", "$", refit).when(|old| old.params.len() == 1).typed(|old| lengthened(old, 2, TypeId::I1)),
    adapt("objectsize.*", "objectsize", refit)
        .when(|old| matches!(old.params.len(), 2 | 3) || old.is_misnamed)
        .typed(|old| lengthened(old, 4, TypeId::I1)),
    adapt("({ptr,var}.annotation).*", "$", refit)
        .when(|old| old.params.len() == 4)
        .typed(|old| lengthened(old, 5, TypeId::PTR)),
    adapt("coro.end", "$", end_coroutine)
        .when(|old| old.params.len() == 2 || (old.result == TypeId::I1 && !old.is_strict)),
    adapt("coro.end.async", "$", end_coroutine).when(|old| old.result == TypeId::I1 && !old.is_strict),
    // The alignment was an operand.
    adapt("(mem{cpy,move,set}).*", "$", |r| realign(r, 3, if r.stem == "memset" { &[0] } else { &[0, 1] }))
        .when(|old| old.params.len() == 5)
        .typed(|old| old.with_params(without(old.params, 3))),
    adapt("(masked.{load,gather}).*", "$", |r| realign_masked(r, 0, r.ty))
        .when(|old| old.params.len() == 4)
        .typed(|old| old.with_params(without(old.params, 1))),
    adapt("(masked.{store,scatter}).*", "$", |r| realign_masked(r, 1, r.type_of(r.arg(0)?)))
        .when(|old| old.params.len() == 4)
        .typed(|old| old.with_params(without(old.params, 2))),
    Rule::new("(lifetime.{start,end}).*", Action::Decide(lifetime))
        .when(|old| old.params.len() == 2)
        .declaring(stray_lifetime),
    Rule::new("stackprotectorcheck", Action::Decide(|_| Some(Outcome::Removed))),
    // For these few, LLVM mends the suffix by making the call anew.
    adapt("({bitreverse,convert.from.fp16,ctpop,thread.pointer}).*", "$", refit).when(|old| old.is_misnamed),
];

/// Intrinsics of any family once could return any struct with the right fields.
pub const NAMED_RESULT: Rule = adapt("*", "$", repack_result)
    .when(|old| plain_result(old).is_some_and(|ty| fits(old, ty)) && old.current.is_none())
    .typed(plain_result);

fn fits(old: &Declared<'_>, ty: TypeId) -> bool {
    old.namesake().is_some_and(|intrinsic| intrinsic.overloads(old.module, ty).is_ok())
}

/// The function type with a plain struct for a named or packed one.
fn plain_result(old: &Declared<'_>) -> Option<TypeId> {
    let types = &old.module.types;
    let body =
        types.struct_body(old.result).filter(|body| body.packed || matches!(types[old.result], Type::Named(_)))?;
    Some(types.function(types.structure(&body.fields), old.params, false))
}

fn repack_result(r: &mut Rewrite<'_>) -> Option<Value> {
    let plain = r.call_successor(&r.args.clone(), r.signature.attrs.clone())?;
    (0..r.types().fields(r.ty)?.len() as u32).try_fold(r.poison(r.ty), |whole, index| {
        let field = r.extract_value(plain, index)?;
        r.insert_value(whole, field, index)
    })
}

/// The function type with as many parameters of type `ty` added as make `count`.
fn lengthened(old: &Declared<'_>, count: usize, ty: TypeId) -> Option<TypeId> {
    old.with_params(old.params.iter().copied().chain(std::iter::repeat(ty)).take(count))
}

fn without<T: Copy>(items: &[T], position: usize) -> Vec<T> {
    items.iter().enumerate().filter(|&(index, _)| index != position).map(|(_, &item)| item).collect()
}

/// Turns the operand at `position` into an attribute of `pointers`. Zero stood for no alignment.
fn realign(r: &mut Rewrite<'_>, position: usize, pointers: &[usize]) -> Option<Value> {
    let bytes = r.number(r.arg(position)?)?;
    let align = if bytes == 0 { None } else { Some(Align::from_bytes(bytes)?) };
    let old = &r.signature.attrs;
    let attrs = AttrList::new(old.function, old.result, &without(old.params(), position));
    let attrs = pointers.iter().fold(attrs, |attrs, &pointer| r.with_alignment(attrs, pointer, align));
    r.call_successor(&without(&r.args, position), attrs)
}

/// The same for an access to a `vector`, whose alignment follows its pointer.
fn realign_masked(r: &mut Rewrite<'_>, pointer: usize, vector: TypeId) -> Option<Value> {
    let align = match r.number(r.arg(pointer + 1)?)? {
        0 if matches!(r.stem, "masked.gather" | "masked.scatter") => r.abi_alignment(r.types().scalar(vector))?,
        bytes => Align::from_bytes(bytes)?,
    };
    let attrs = r.with_alignment(AttrList::default(), pointer, Some(align));
    let call = r.call_successor(&without(&r.args, pointer + 1), attrs)?;
    r.inherit_tail(call);
    r.inherit_attachments(call);
    Some(r.inherit_name(call))
}

/// The end of a coroutine said whether the function had been resumed, which is now a question of its own.
fn end_coroutine(r: &mut Rewrite<'_>) -> Option<Value> {
    let args = if r.stem == "coro.end" { fitted_arguments(r)? } else { r.args.clone() };
    let end = r.call_successor(&args, AttrList::default())?;
    if !r.is_result_used() {
        return Some(if r.ty == TypeId::VOID { end } else { r.poison(r.ty) });
    }
    let is_in_ramp = r.intrinsic("coro.is_in_ramp", TypeId::I1, &[])?;
    r.not(is_in_ramp).map(|is_resumed| r.inherit_name(is_resumed))
}

/// LLVM 22 declares a variant for the size's type rather than the pointer's, never calls it, and prints it.
fn stray_lifetime(module: &mut Module, old: GlobalId, name: &str) -> GlobalId {
    let size = module.types.children(module[old].value_type).nth(1).unwrap_or(TypeId::I64);
    let name = module.strings.intern(format!("llvm.{name}.i{}", module.types.int_bits(size).unwrap_or(64)));
    module.global_named(name).unwrap_or_else(|| {
        let address = module.constants.new_address(module.constants[module[old].address()].ty);
        let ty = module.types.function(TypeId::VOID, &[size], false);
        module.add_global(Global::new(name, address, ty, GlobalKind::Function(Function::default())))
    })
}

/// A lifetime had a size, and could be that of any pointer. It is now that of a whole `alloca`.
fn lifetime(r: &mut Rewrite<'_>) -> Option<Outcome> {
    let mut pointer = r.arg(1)?;
    // Only code that cannot be reached has casts that go round in a circle.
    for _ in 0..irloom_base::limits::NESTING {
        let Some(id) = pointer.as_inst() else { break };
        let (inst, body) = (r.body()[id], r.body());
        let operands: Vec<Value> = body.operands(inst).to_vec();
        let is_zero = |index: &Value| r.number(*index) == Some(0);
        match inst.opcode {
            Opcode::Alloca => return r.intrinsic(r.stem, TypeId::VOID, &[pointer]).map(Outcome::Replaced),
            Opcode::BitCast | Opcode::AddrSpaceCast | Opcode::GetElementPtr if operands.iter().skip(1).all(is_zero) => {
                pointer = *operands.first()?
            }
            _ => break,
        }
    }
    Some(Outcome::Removed)
}

/// The sign of the offset chose between what are now two intrinsics.
fn splice(r: &mut Rewrite<'_>) -> Option<Value> {
    let [first, second, offset] = r.exactly()?;
    let offset = r.module.constants.as_i64(offset.as_constant()?)?;
    let name = if offset < 0 { "vector.splice.right" } else { "vector.splice.left" };
    r.intrinsic(name, r.ty, &[first, second, r.int(TypeId::I32, offset.wrapping_abs())])
}
