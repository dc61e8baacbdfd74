//! Replacing one call by other instructions.
//!
//! Each method that makes a value gives `None` if its operands do not suit it, so that a rule needs no checks of
//! its own against a declaration with the wrong type. Operations on constants are folded.

#![allow(dead_code)]

use irloom_llvm_ir::intrinsics::PREFIX;
use irloom_llvm_ir::{
    AttrList, Body, ConstId, ConstantKind, Editor, Expr, GlobalId, Inst, InstId, KindId, Module, Opcode, Signature,
    TypeId, Types, Value, typing,
};
use rustc_hash::FxHashSet;

/// What has become of a call.
pub enum Outcome {
    /// This value stands for its result.
    Replaced(Value),
    /// The same, and the value takes over its name.
    Succeeded(Value),
    /// It had no result, or one that nothing may use.
    Removed,
    /// It stays as it is.
    Kept,
}

/// A body that is being changed.
pub struct Workshop {
    pub body: Editor,
    /// The names in use, once a new one has been asked for, and the last suffix given to make one unique.
    names: Option<FxHashSet<Vec<u8>>>,
    last_suffix: u32,
}

impl Workshop {
    pub fn new(body: Body) -> Self {
        Self { body: Editor::new(body), names: None, last_suffix: 0 }
    }

    fn name(&mut self, value: Value, wanted: &str) {
        let body = &self.body;
        let names = self.names.get_or_insert_with(|| {
            let arguments = (0..body.argument_types().len() as u32).map(Value::argument);
            let values = arguments.chain(body.blocks().map(Value::from)).chain(body.insts().map(|(id, _)| id.into()));
            values.map(|value| body.name(value).to_vec()).collect()
        });
        let mut name = wanted.as_bytes().to_vec();
        while !names.insert(name.clone()) {
            self.last_suffix += 1;
            name = format!("{wanted}{}", self.last_suffix).into_bytes();
        }
        self.body.set_name(value, &name);
    }
}

pub struct Rewrite<'a> {
    pub module: &'a mut Module,
    workshop: &'a mut Workshop,
    /// The old intrinsic's name, without `llvm.`.
    pub name: &'a str,
    /// The old call, its signature and its arguments.
    pub call: InstId,
    pub signature: Signature,
    pub args: Vec<Value>,
    /// The type of its result.
    pub ty: TypeId,
    /// The declaration that the rule asked for, if any.
    new: Option<GlobalId>,
    inserted: Vec<InstId>,
}

impl<'a> Rewrite<'a> {
    pub fn run(
        module: &'a mut Module,
        workshop: &'a mut Workshop,
        call: InstId,
        new: Option<GlobalId>,
        name: &'a str,
        rule: fn(&mut Rewrite<'_>) -> Option<Outcome>,
    ) -> Option<Outcome> {
        let inst = workshop.body[call];
        let parts = workshop.body.call(inst, &module.signatures)?;
        let (signature, args) = (
            parts.signature.clone(),
            parts.arguments.iter().map(|&argument| workshop.body.current(argument)).collect(),
        );
        let name = name.strip_prefix(PREFIX).unwrap_or(name);
        let mut this =
            Rewrite { module, workshop, name, call, signature, args, ty: inst.ty, new, inserted: Vec::new() };
        let outcome = rule(&mut this).filter(|outcome| match *outcome {
            Outcome::Kept => true,
            _ if inst.opcode != Opcode::Call => false,
            Outcome::Replaced(value) | Outcome::Succeeded(value) => {
                inst.ty == TypeId::VOID || this.type_of(value) == inst.ty
            }
            Outcome::Removed => true,
        });
        this.conclude(outcome.as_ref().unwrap_or(&Outcome::Kept));
        outcome
    }

    fn conclude(self, outcome: &Outcome) {
        let Workshop { body, names, .. } = self.workshop;
        let name = body.name(self.call.into()).to_vec();
        match *outcome {
            Outcome::Kept => return self.inserted.into_iter().for_each(|inst| body.erase(inst)),
            Outcome::Succeeded(value) if value.as_inst().is_some_and(|inst| self.inserted.contains(&inst)) => {
                body.set_name(value, &name)
            }
            _ => _ = names.as_mut().map(|names| names.remove(&name)),
        }
        if let Outcome::Replaced(value) | Outcome::Succeeded(value) = *outcome {
            body.replace_uses(self.call.into(), value);
        }
        body.set_name(self.call.into(), b"");
        body.erase(self.call);
    }

    pub fn body(&mut self) -> &mut Editor {
        &mut self.workshop.body
    }

    pub fn types(&self) -> &Types {
        &self.module.types
    }

    pub fn type_of(&self, value: Value) -> TypeId {
        self.workshop.body.type_of(value, self.module)
    }

    pub fn arg(&self, position: usize) -> Option<Value> {
        self.args.get(position).copied()
    }

    /// The arguments, if there are just `N`.
    pub fn exactly<const N: usize>(&self) -> Option<[Value; N]> {
        self.args[..].try_into().ok()
    }

    /// The unsigned value of an integer constant.
    pub fn number(&self, value: Value) -> Option<u64> {
        self.module.constants.as_u64(self.types(), value.as_constant()?)
    }

    /// `value` of an integer type, or in each lane of a vector of integers.
    pub fn int(&self, ty: TypeId, value: i64) -> Value {
        self.module.constants.int(self.types(), ty, value).into()
    }

    pub fn zero(&self, ty: TypeId) -> Value {
        self.module.constants.zero(self.types(), ty).into()
    }

    pub fn poison(&self, ty: TypeId) -> Value {
        self.module.constants.poison(ty).into()
    }

    /// Names `value`, if it is a new instruction.
    pub fn named(&mut self, name: &str, value: Value) -> Value {
        if value.as_inst().is_some_and(|inst| self.inserted.last() == Some(&inst)) && !name.is_empty() {
            self.workshop.name(value, name);
        }
        value
    }

    /// Adds an instruction before the call, with the call's source location.
    pub fn push(&mut self, inst: Inst, operands: &[Value]) -> Value {
        let body = &mut self.workshop.body;
        let (origin, location) = (body.origin(self.call), body.location(self.call));
        let id = body.insert_before(self.call, inst, operands, origin);
        if location.is_some() {
            body.set_attachment(id, KindId::DBG, location);
        }
        self.inserted.push(id);
        id.into()
    }

    /// The folded value of `inst`, or else the instruction itself.
    pub fn fold_or_push(&mut self, inst: Inst, operands: &[Value]) -> Value {
        if let Some(constants) = operands.iter().map(|operand| operand.as_constant()).collect::<Option<Vec<ConstId>>>()
        {
            let predicate = matches!(inst.opcode, Opcode::ICmp | Opcode::FCmp).then(|| inst.predicate());
            let folded = self.module.constants.expr(
                self.types(),
                inst.ty,
                Expr { predicate, ..Expr::new(inst.opcode, &constants) },
            );
            if !matches!(&self.module.constants[folded].kind, ConstantKind::Expr(expr) if !Expr::is_current(expr.opcode))
            {
                return folded.into();
            }
        }
        self.push(inst, operands)
    }

    /// A cast, or `value` itself if it has type `to` already.
    pub fn cast(&mut self, opcode: Opcode, value: Value, to: TypeId) -> Option<Value> {
        match self.type_of(value) {
            from if from == to => Some(value),
            from => typing::is_valid_cast(self.types(), opcode, from, to)
                .then(|| self.fold_or_push(Inst::new(opcode, to), &[value])),
        }
    }

    pub fn bitcast(&mut self, value: Value, to: TypeId) -> Option<Value> {
        self.cast(Opcode::BitCast, value, to)
    }

    pub fn extract_value(&mut self, aggregate: Value, index: u32) -> Option<Value> {
        let ty = typing::member_at(self.types(), self.type_of(aggregate), &[index])?;
        let inst = self.body().with_indices(Inst::new(Opcode::ExtractValue, ty), &[index]);
        Some(self.push(inst, &[aggregate]))
    }

    pub fn insert_value(&mut self, aggregate: Value, member: Value, index: u32) -> Option<Value> {
        let ty = Some(self.type_of(aggregate))
            .filter(|&ty| typing::member_at(self.types(), ty, &[index]) == Some(self.type_of(member)))?;
        let inst = self.body().with_indices(Inst::new(Opcode::InsertValue, ty), &[index]);
        Some(self.push(inst, &[aggregate, member]))
    }

    /// Calls today's intrinsic `name`, which has no `llvm.`, in the variant that has these types.
    pub fn intrinsic(&mut self, name: &str, result: TypeId, args: &[Value]) -> Option<Value> {
        let params: Vec<_> = args.iter().map(|&argument| self.type_of(argument)).collect();
        let callee = super::declare(self.module, name, self.module.types.function(result, &params, false))?;
        self.module[callee].origin = self.module[callee].origin.min(self.workshop.body.origin(self.call));
        self.call_with(callee, args, AttrList::default())
    }

    /// Calls the declaration that the rule asked for.
    pub fn call_new(&mut self, args: &[Value], attrs: AttrList) -> Option<Value> {
        self.call_with(self.new?, args, attrs)
    }

    pub fn call_with(&mut self, callee: GlobalId, args: &[Value], attrs: AttrList) -> Option<Value> {
        let (ty, address) = (self.module[callee].value_type, self.module[callee].address());
        let (result, params, variadic) = self.types().function_parts(ty)?;
        let passed = args.iter().map(|&argument| self.type_of(argument));
        if !passed.take(if variadic { params.len() } else { usize::MAX }).eq(params.iter().copied()) {
            return None;
        }
        let signature = self.module.signatures.intern(&Signature { attrs, ..Signature::plain(ty, args.len() as u32) });
        Some(self.push(Inst::new(Opcode::Call, result).with_signature(signature), &[&[address.into()], args].concat()))
    }

    /// Gives a new call the old one's `tail` marker, or its attachments, or both.
    pub fn inherit(&mut self, new: Value, tail: bool, attachments: bool) {
        let (Some(new), body) = (new.as_inst(), &mut self.workshop.body) else { return };
        if tail {
            let inst = body[new].with_tail(body[self.call].tail());
            body.set_inst(new, inst);
        }
        for attachment in body.attachments(self.call).to_vec().into_iter().filter(|_| attachments) {
            body.set_attachment(new, attachment.kind, Some(attachment.node));
        }
    }
}
