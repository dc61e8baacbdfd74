//! Recipes that several families share.

use super::rewrite::Rewrite;
use irloom_llvm_ir::{AttrList, Opcode, TypeId, Value};

/// The arguments converted to the successor's parameters, and zeros for those that it has gained.
pub fn fitted_arguments(r: &mut Rewrite<'_>) -> Option<Vec<Value>> {
    let (_, params) = r.successor_types().filter(|(_, params)| params.len() >= r.args.len())?;
    let fit = |(position, ty): (usize, TypeId)| match r.arg(position) {
        Some(argument) => r.convert(argument, ty, Opcode::ZExt),
        None => Some(r.zero(ty)),
    };
    params.into_iter().enumerate().map(fit).collect()
}

/// Calls the successor with `args`. The new call has the old one's name, and none of its markers.
pub fn succeed(r: &mut Rewrite<'_>, args: &[Value]) -> Option<Value> {
    r.call_successor(args, AttrList::default()).map(|call| r.inherit_name(call))
}

/// Calls the successor with [`fitted_arguments`], and converts its result back.
pub fn refit(r: &mut Rewrite<'_>) -> Option<Value> {
    let args = fitted_arguments(r)?;
    let call = succeed(r, &args)?;
    r.convert(call, r.ty, Opcode::SExt)
}

/// Calls intrinsic `name` with the same arguments and result.
pub fn forward(r: &mut Rewrite<'_>, name: &str) -> Option<Value> {
    r.intrinsic(name, r.ty, &r.args.clone())
}
