//! Calls, and what qualifies them.

use super::{Builder, Built, require};
use irloom_llvm_ir::intrinsics::{Intrinsic, Mismatch};
use irloom_llvm_ir::{
    AttrList, BlockId, BuildError, Bundle, CallingConvention, ConstantKind, EntityRef, GlobalId, InlineAsm, Inst,
    InstId, Opcode, Signature, TailKind, TypeId, Value,
};

const CALLS: &[Opcode] = &[Opcode::Call, Opcode::Invoke, Opcode::CallBr];

/// What a call calls.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CallTarget {
    /// A function, an alias or an ifunc. The call takes its type, and a function's calling convention.
    Global(GlobalId),
    /// An address, and the function type to call it with.
    Pointer(Value, TypeId),
    /// Inline assembly.
    Asm(InlineAsm),
}

impl From<GlobalId> for CallTarget {
    fn from(global: GlobalId) -> Self {
        Self::Global(global)
    }
}

/// Calls.
impl Builder<'_> {
    /// The callee, its function type and its convention.
    fn callee(&self, target: CallTarget) -> Built<(Value, TypeId, CallingConvention)> {
        let module = &*self.module;
        Ok(match target {
            CallTarget::Global(id) => {
                let global = module.global(id).ok_or_else(|| BuildError::new("the callee is from another module"))?;
                let convention = global.function().map(|function| function.convention).unwrap_or_default();
                (global.address().into(), global.value_type, convention)
            }
            CallTarget::Pointer(address, ty) => (self.pointer(address)?, ty, CallingConvention::C),
            CallTarget::Asm(asm) => {
                let is_known = asm.template.max(asm.constraints).index() < module.strings.count();
                require!(is_known, "the text of the assembly is from another module");
                let ty = self.known_type(asm.ty)?;
                let callee = module.constants.intern(TypeId::PTR, ConstantKind::InlineAsm(asm.into()));
                (callee.into(), ty, CallingConvention::C)
            }
        })
    }

    fn any_call(&mut self, opcode: Opcode, target: CallTarget, arguments: &[Value], blocks: &[BlockId]) -> Built {
        let (callee, ty, convention) = self.callee(target)?;
        let Some((result, params, is_variadic)) = self.module.types.function_parts(self.known_type(ty)?) else {
            return Err(BuildError::new(format!("{} is no function type, and cannot be called", self.show(ty))));
        };
        let (wanted, given) = (params.len(), arguments.len());
        let at_least = if is_variadic { "at least " } else { "" };
        let fits = given == wanted || (is_variadic && given > wanted);
        require!(fits, "the number of arguments of {} is {at_least}{wanted}, not {given}", self.show(ty));
        for (position, (&argument, &param)) in arguments.iter().zip(params).enumerate() {
            self.typed(argument, param, format_args!("argument {position}"))?;
        }
        let signature = self.module.signatures.intern(&Signature { convention, ..Signature::plain(ty, given as u32) });
        let mut operands = [&[callee], arguments].concat();
        operands.extend(blocks.iter().map(|&block| Value::from(block)));
        self.push(Inst::new(opcode, result).with_signature(signature), &operands)
    }

    /// `call`
    pub fn call(&mut self, target: impl Into<CallTarget>, arguments: &[Value]) -> Built {
        self.any_call(Opcode::Call, target.into(), arguments, &[])
    }

    /// `invoke`
    pub fn invoke(
        &mut self,
        target: impl Into<CallTarget>,
        arguments: &[Value],
        normal: BlockId,
        unwind: BlockId,
    ) -> Built {
        self.any_call(Opcode::Invoke, target.into(), arguments, &[normal, unwind])
    }

    /// `callbr`
    pub fn call_br(
        &mut self,
        target: impl Into<CallTarget>,
        arguments: &[Value],
        default: BlockId,
        indirect: &[BlockId],
    ) -> Built {
        self.any_call(Opcode::CallBr, target.into(), arguments, &[&[default], indirect].concat())
    }

    /// Calls the variant of an intrinsic, such as `llvm.smax`, that has these types, and declares it if need be.
    /// For a variadic one, use [`Intrinsic::declare`] and [`call`](Self::call).
    pub fn call_intrinsic(&mut self, name: &str, result: TypeId, arguments: &[Value]) -> Built {
        let intrinsic = Intrinsic::find(name).ok_or_else(|| BuildError::new(format!("`{name}` is no intrinsic")))?;
        let params = arguments.iter().map(|&argument| self.type_of(argument)).collect::<Built<Vec<_>>>()?;
        let ty = self.module.types.function(self.known_type(result)?, &params, false);
        let overloads = intrinsic.overloads(self.module, ty).map_err(|mismatch| {
            BuildError::new(match mismatch {
                Mismatch::Result => format!("`{intrinsic}` cannot give {} here", self.show(result)),
                Mismatch::Parameter(at) => {
                    format!("argument {at} of `{intrinsic}` cannot be {}", self.show(params[at]))
                }
                Mismatch::ParameterCount(count) => format!("the number of arguments of `{intrinsic}` is {count}"),
                Mismatch::Variadic(_) => format!("`{intrinsic}` is variadic, and has to be declared first"),
            })
        })?;
        self.open_place()?;
        let callee = intrinsic.declare(self.module, &overloads);
        self.call(callee.ok_or_else(|| BuildError::new(format!("`{intrinsic}` has no such variant")))?, arguments)
    }

    fn change_signature(&mut self, call: InstId, change: impl FnOnce(&mut Signature)) -> Built {
        let inst = self.editor[call];
        let mut signature = self.module.signatures[inst.signature()].clone();
        change(&mut signature);
        self.editor.set_inst(call, inst.with_signature(self.module.signatures.intern(&signature)));
        Ok(call.into())
    }

    /// Gives a call its attributes, and returns it.
    pub fn set_call_attributes(&mut self, call: impl Into<Value>, attrs: AttrList) -> Built {
        let is_known = attrs.sets().all(|set| set.index() < self.module.attrs.count());
        require!(is_known, "a set of attributes is from another module");
        self.change_signature(self.inst_among(call, CALLS, "attributes")?, |signature| signature.attrs = attrs)
    }

    /// Gives a call its calling convention, and returns it.
    pub fn set_convention(&mut self, call: impl Into<Value>, convention: CallingConvention) -> Built {
        require!(convention.0 <= CallingConvention::MAX, "there is no calling convention {}", convention.0);
        let call = self.inst_among(call, CALLS, "calling convention")?;
        self.change_signature(call, |signature| signature.convention = convention)
    }

    /// Marks a `call` as `tail`, `musttail` or `notail`, and returns it.
    pub fn set_tail(&mut self, call: impl Into<Value>, tail: Option<TailKind>) -> Built {
        let call = self.inst_among(call, &[Opcode::Call], "tail marker")?;
        self.editor.set_inst(call, self.editor[call].with_tail(tail));
        Ok(call.into())
    }

    /// Adds an operand bundle, such as `"funclet"(…)`, to a call, and returns it.
    pub fn add_bundle(&mut self, call: impl Into<Value>, tag: impl AsRef<[u8]>, inputs: &[Value]) -> Built {
        let call = self.inst_among(call, CALLS, "bundles")?;
        for &input in inputs {
            require!(self.type_of(input)? != TypeId::VOID, "an instruction with no result cannot be an operand");
        }
        let (inst, tag) = (self.editor[call], self.module.strings.intern(tag));
        let targets = self.editor.call(inst, &self.module.signatures).map_or(0, |parts| parts.targets.len());
        let mut operands = self.editor.operands(inst).to_vec();
        let end = operands.len() - targets;
        operands.splice(end..end, inputs.iter().copied());
        self.editor.set_operands(call, &operands);
        self.change_signature(call, |signature| signature.bundles.push(Bundle { tag, len: inputs.len() as u32 }))
    }
}
