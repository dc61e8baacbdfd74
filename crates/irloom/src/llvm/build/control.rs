//! Branches, phis and exception handling.

use super::{Builder, Built, require};
use irloom_llvm_ir::{BlockId, Inst, InstId, Opcode, TypeId, Value};

fn targets(blocks: &[BlockId]) -> impl Iterator<Item = Value> {
    blocks.iter().map(|&block| block.into())
}

/// Control flow.
impl Builder<'_> {
    fn terminate(&mut self, opcode: Opcode, operands: &[Value]) -> Built {
        self.push(Inst::new(opcode, TypeId::VOID), operands)
    }

    fn result_type(&self) -> TypeId {
        let parts = self.module.types.function_parts(self.module[self.function].value_type);
        parts.map_or(TypeId::VOID, |parts| parts.0)
    }

    /// `ret` with a value.
    pub fn ret(&mut self, value: impl Into<Value>) -> Built {
        self.terminate(Opcode::Ret, &[self.typed(value, self.result_type(), "the function's result")?])
    }

    /// `ret void`
    pub fn ret_void(&mut self) -> Built {
        require!(self.result_type() == TypeId::VOID, "the function has to return {}", self.show(self.result_type()));
        self.terminate(Opcode::Ret, &[])
    }

    /// `br` with one target.
    pub fn br(&mut self, target: BlockId) -> Built {
        self.terminate(Opcode::Br, &[target.into()])
    }

    /// `br` with a condition.
    pub fn cond_br(&mut self, condition: impl Into<Value>, if_true: BlockId, if_false: BlockId) -> Built {
        let condition = self.typed(condition, TypeId::I1, "a condition")?;
        self.terminate(Opcode::Br, &[condition, if_true.into(), if_false.into()])
    }

    /// `switch`. [`add_case`](Self::add_case) adds more cases.
    pub fn switch(&mut self, value: impl Into<Value>, default: BlockId, cases: &[(Value, BlockId)]) -> Built {
        let mut operands = vec![value.into(), default.into()];
        let ty = self.type_of(operands[0])?;
        require!(self.module.types.is_int(ty), "`switch` takes an integer, not {}", self.show(ty));
        for &(case, target) in cases {
            operands.extend(self.case(ty, case, target)?);
        }
        self.terminate(Opcode::Switch, &operands)
    }

    fn case(&self, ty: TypeId, value: impl Into<Value>, target: BlockId) -> Built<[Value; 2]> {
        let value = self.typed(value, ty, "a case")?;
        require!(value.as_constant().is_some(), "a case has to be a constant");
        Ok([value, self.block(target)?.into()])
    }

    /// Adds a case to a `switch`.
    pub fn add_case(&mut self, switch: impl Into<Value>, value: impl Into<Value>, target: BlockId) -> Built<()> {
        let switch = self.inst_among(switch, &[Opcode::Switch], "cases")?;
        let tested = self.editor.operands(self.editor[switch]).first().copied().unwrap_or(switch.into());
        let case = self.case(self.type_of(tested)?, value, target)?;
        self.editor.push_operands(switch, &case);
        Ok(())
    }

    /// `indirectbr`
    pub fn indirect_br(&mut self, address: impl Into<Value>, possible: &[BlockId]) -> Built {
        let operands: Vec<_> = [self.pointer(address)?].into_iter().chain(targets(possible)).collect();
        self.terminate(Opcode::IndirectBr, &operands)
    }

    /// `unreachable`
    pub fn unreachable(&mut self) -> Built {
        self.terminate(Opcode::Unreachable, &[])
    }

    /// `phi`. [`add_incoming`](Self::add_incoming) adds the values that do not exist yet.
    pub fn phi(&mut self, ty: TypeId, incoming: &[(Value, BlockId)]) -> Built {
        let mut operands = Vec::new();
        for &(value, from) in incoming {
            operands.extend(self.incoming(self.known_type(ty)?, value, from)?);
        }
        self.push(Inst::new(Opcode::Phi, self.value_type(ty)?), &operands)
    }

    fn incoming(&self, ty: TypeId, value: impl Into<Value>, from: BlockId) -> Built<[Value; 2]> {
        Ok([self.typed(value, ty, "what comes into this `phi`")?, self.block(from)?.into()])
    }

    /// Adds the value that a `phi` has when control comes from a block.
    pub fn add_incoming(&mut self, phi: impl Into<Value>, value: impl Into<Value>, from: BlockId) -> Built<()> {
        let phi = self.inst_among(phi, &[Opcode::Phi], "incoming values")?;
        let entry = self.incoming(self.editor[phi].ty, value, from)?;
        self.editor.push_operands(phi, &entry);
        Ok(())
    }

    /// The instruction that `value` is, if it is of a kind that has `what`.
    pub(super) fn inst_among(&self, value: impl Into<Value>, opcodes: &[Opcode], what: &str) -> Built<InstId> {
        let inst = self.inst(value)?;
        let opcode = self.editor[inst].opcode;
        require!(opcodes.contains(&opcode), "`{opcode}` has no {what}");
        Ok(inst)
    }
}

/// Exceptions. The function needs a [personality](irloom_llvm_ir::Function::personality). A `parent` of `None` is
/// `within none`, and an `unwind` of `None` is `unwind to caller`.
impl Builder<'_> {
    /// `landingpad`. A clause is a `filter` if it is an array, and otherwise a `catch`.
    pub fn landing_pad(&mut self, ty: TypeId, is_cleanup: bool, clauses: &[Value]) -> Built {
        require!(clauses.iter().all(|clause| clause.as_constant().is_some()), "a clause has to be a constant");
        self.push(Inst::new(Opcode::LandingPad, self.value_type(ty)?).with_cleanup(is_cleanup), clauses)
    }

    /// `resume`
    pub fn resume(&mut self, exception: impl Into<Value>) -> Built {
        self.terminate(Opcode::Resume, &[exception.into()])
    }

    fn pad(&self, pad: Option<Value>) -> Built {
        pad.map_or_else(|| self.zero(TypeId::TOKEN), |pad| self.typed(pad, TypeId::TOKEN, "a pad"))
    }

    /// `catchswitch`
    pub fn catch_switch(&mut self, parent: Option<Value>, handlers: &[BlockId], unwind: Option<BlockId>) -> Built {
        let blocks = targets(handlers).chain(targets(unwind.as_slice()));
        let operands: Vec<_> = [self.pad(parent)?].into_iter().chain(blocks).collect();
        self.push(Inst::new(Opcode::CatchSwitch, TypeId::TOKEN).with_unwind_target(unwind.is_some()), &operands)
    }

    /// `catchpad`
    pub fn catch_pad(&mut self, switch: Value, arguments: &[Value]) -> Built {
        self.push(Inst::new(Opcode::CatchPad, TypeId::TOKEN), &[&[self.pad(Some(switch))?], arguments].concat())
    }

    /// `cleanuppad`
    pub fn cleanup_pad(&mut self, parent: Option<Value>, arguments: &[Value]) -> Built {
        self.push(Inst::new(Opcode::CleanupPad, TypeId::TOKEN), &[&[self.pad(parent)?], arguments].concat())
    }

    /// `catchret`
    pub fn catch_ret(&mut self, pad: Value, target: BlockId) -> Built {
        self.terminate(Opcode::CatchRet, &[self.pad(Some(pad))?, target.into()])
    }

    /// `cleanupret`
    pub fn cleanup_ret(&mut self, pad: Value, unwind: Option<BlockId>) -> Built {
        let operands: Vec<_> = [self.pad(Some(pad))?].into_iter().chain(targets(unwind.as_slice())).collect();
        self.terminate(Opcode::CleanupRet, &operands)
    }
}
