//! `llvm.dbg.*`, which have become debug records.

use super::rewrite::{Outcome, Rewrite};
use super::rule::{Action, Rule};
use irloom_llvm_ir::metadata::Draft;
use irloom_llvm_ir::metadata::dwarf::{self, op};
use irloom_llvm_ir::{MdKind, NodeKind, RecordKind, TypeId, Value};

pub const RULES: &[Rule] =
    &[Rule::new("{value,declare,assign,label,addr}", Action::Decide(to_record)).even_if_current()];

fn to_record(r: &mut Rewrite<'_>) -> Option<Outcome> {
    let (call, mut operands) = (r.call, std::mem::take(&mut r.args));
    let kind = RecordKind::ALL
        .iter()
        .copied()
        .find(|kind| kind.keyword().get(4..) == r.name.get(4..))
        .unwrap_or(RecordKind::Value);
    // Until LLVM 6 a value had an offset, and LLVM gives no meaning to any but zero.
    if let Some(&offset) =
        operands.get(1).filter(|&&offset| kind == RecordKind::Value && r.type_of(offset) != TypeId::METADATA)
    {
        if r.number(offset) != Some(0) {
            return Some(Outcome::Lost);
        }
        operands.remove(1);
    }
    // Until LLVM 3.6 there was no expression.
    let body = r.body();
    let callee = body.operands(body[call])[0];
    if operands.len() == 2
        && r.module.global_at(callee).is_some_and(|callee| r.module[callee].value_type == r.signature.ty)
    {
        operands.push(r.module.metadata.push(&Draft::expression([])).into());
    }
    if operands.len() + 1 != kind.operand_count()
        || operands.iter().any(|&operand| r.type_of(operand) != TypeId::METADATA)
    {
        return None;
    }
    // As an operand of a call, a tuple of one constant stands for that, and one of `null` for an empty one.
    if let Some(tuple) = operands[0]
        .as_node()
        .map(|id| r.module.metadata.get(id))
        .filter(|node| node.kind == NodeKind::Tuple && node.operands().len() == 1)
    {
        match tuple.operand_at(0).kind() {
            MdKind::Null => operands[0] = r.module.metadata.push(&Draft::tuple([])).into(),
            MdKind::Constant(constant) => operands[0] = r.body().wrap(constant.into()),
            _ => {}
        }
    }
    if r.name == "dbg.addr" {
        operands[2] = dereferenced(r, operands[2])?;
    }
    // A record cannot lack a location, so an empty node stands in, which the verifier then reports.
    let (origin, location) = (r.body().origin(call), r.body().location(call));
    operands.push(location.unwrap_or_else(|| r.module.metadata.push(&Draft::tuple([]))).into());
    r.body().insert_record_before(call, kind, &operands, origin);
    Some(Outcome::Removed)
}

/// The expression with a dereference after its computation.
fn dereferenced(r: &mut Rewrite<'_>, expression: Value) -> Option<Value> {
    let node = Some(r.module.metadata.get(expression.as_node()?)).filter(|node| node.kind == NodeKind::Expression)?;
    let old: Vec<u64> = node.elements().collect();
    let useful = dwarf::operations(&old).filter(|&operation| operation != (op::PLUS_UCONST, &[0][..]));
    let mut elements: Vec<u64> = useful.flat_map(|(operation, arguments)| [&[operation], arguments].concat()).collect();
    let computation = dwarf::operations(&elements)
        .take_while(|&(operation, _)| !matches!(operation, op::STACK_VALUE | op::LLVM_FRAGMENT));
    elements.insert(computation.map(|(_, arguments)| 1 + arguments.len()).sum(), op::DEREF);
    Some(r.module.metadata.push(&Draft::expression(elements)).into())
}
