//! Looking through values to what they are.

use super::Walk;
use irloom_llvm_ir::{Call, ConstantKind, EntityRef, GlobalId, Inst, InstId, Opcode, TypeId, Value, ValueKind};
use rustc_hash::FxHashMap;

impl<'m> Walk<'_, 'm> {
    /// The instruction whose result `value` is, if it has this opcode.
    pub fn defined_by(&self, value: Value, opcode: Opcode) -> Option<Inst> {
        value.as_inst().map(|id| self.body[id]).filter(|inst| inst.opcode == opcode)
    }

    pub fn call_at(&self, inst: InstId) -> Option<Call<'m>> {
        self.body.call(self.body[inst], &self.module.signatures)
    }

    /// The name of the intrinsic that `inst` calls, without `llvm.` and overloads.
    pub fn intrinsic_at(&self, inst: InstId) -> Option<&'static str> {
        Some(self.facts.intrinsic(self.call_at(inst)?.callee.as_constant()?)?.intrinsic?.name())
    }

    /// The call that `value` is the result of, if that calls the intrinsic `name`.
    pub fn result_of(&self, value: Value, name: &str) -> Option<Call<'m>> {
        self.call_at(value.as_inst().filter(|&inst| self.intrinsic_at(inst) == Some(name))?)
    }

    /// The instruction after `inst`, unless that ends its block.
    pub fn next(&self, inst: InstId) -> Option<InstId> {
        (!self.body[inst].opcode.is_terminator()).then(|| InstId::new(inst.index() + 1))
    }

    /// Whether control cannot go on from `inst`.
    pub fn is_dead_end(&self, inst: InstId) -> bool {
        self.body[inst].opcode == Opcode::Unreachable || self.intrinsic_at(inst) == Some("amdgcn.unreachable")
    }

    /// The pointer that `value` is a cast of, or that it indexes in a way that passes `is_same_object`.
    pub fn pointer_behind(&self, mut value: Value, is_same_object: impl Fn(Inst, &[Value]) -> bool) -> Value {
        // Only in unreachable code can a chain be longer than the body, by going round.
        for _ in self.body.insts() {
            let Some(inst) = value.as_inst().map(|id| self.body[id]) else { break };
            match (inst.opcode, self.body.operands(inst)) {
                (Opcode::BitCast | Opcode::AddrSpaceCast, &[source]) => value = source,
                (Opcode::GetElementPtr, [base, indices @ ..]) if is_same_object(inst, indices) => value = *base,
                _ => break,
            }
        }
        value.as_constant().map_or(value, |constant| self.uncast(constant).into())
    }

    /// The pointer that `value` is a cast of, or indexes by nothing but zeros.
    pub fn uncast_value(&self, value: Value) -> Value {
        let is_zero = |index: &Value| index.as_constant().is_some_and(|index| self.module.constants.is_zero(index));
        self.pointer_behind(value, |_, indices| indices.iter().all(is_zero))
    }

    /// The function that `value` is, or is a cast of.
    pub fn function_behind(&self, value: Value) -> Option<GlobalId> {
        self.module.global_at(self.uncast_value(value)).filter(|&id| self.module[id].function().is_some())
    }

    pub fn is_constant(&self, value: Value, test: impl FnOnce(&ConstantKind) -> bool) -> bool {
        value.as_constant().is_some_and(|constant| test(self.constant(constant)))
    }

    /// Whether `value` is `undef` or `poison`.
    pub fn is_undefined(&self, value: Value) -> bool {
        value.as_constant().is_some_and(|constant| self.module.constants.is_undefined(constant))
    }

    /// Whether `value` is `token none`.
    pub fn is_none(&self, value: Value) -> bool {
        self.type_of(value) == TypeId::TOKEN && self.is_constant(value, |kind| *kind == ConstantKind::Zero)
    }

    /// The unsigned value of an integer constant.
    pub fn number(&self, value: Value) -> Option<u64> {
        self.unsigned(value.as_constant()?)
    }

    /// The signed value of an integer constant.
    pub fn signed_number(&self, value: Value) -> Option<i64> {
        self.module.constants.as_i64(value.as_constant()?)
    }

    /// The string that a `metadata` operand is.
    pub fn word(&self, value: Value) -> Option<&'m [u8]> {
        if let ValueKind::String(string) = value.kind() { Some(&self.module.strings[string]) } else { None }
    }

    /// The inputs of a call's first bundle called `tag`.
    pub fn bundle(&self, call: &Call<'m>, tag: &str) -> Option<&'m [Value]> {
        call.bundles().find(|&(name, _)| self.module.strings[name] == *tag.as_bytes()).map(|(_, inputs)| inputs)
    }

    /// The instructions that use a token, once for each use.
    pub fn users_of(&mut self, token: InstId) -> Vec<InstId> {
        let body = self.body;
        let users = self.token_users.get_or_insert_with(|| {
            let mut users = FxHashMap::<_, Vec<_>>::default();
            for (user, inst) in body.insts() {
                let used = body.operands(inst).iter().filter_map(|operand| operand.as_inst());
                used.filter(|&used| body[used].ty == TypeId::TOKEN)
                    .for_each(|used| users.entry(used).or_default().push(user));
            }
            users
        });
        users.get(&token).cloned().unwrap_or_default()
    }
}
