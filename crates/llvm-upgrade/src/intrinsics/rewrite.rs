//! Replacing one call by other instructions: its operands, the names of values, and new calls.
//!
//! Each method that makes a value, here and in [`build`](super::build), gives `None` if its operands do not suit
//! it, so that a rule needs no checks of its own against a declaration with the wrong type.

use super::rule::Action;
use super::sites::Task;
use irloom_llvm_ir::intrinsics::{Intrinsic, PREFIX};
use irloom_llvm_ir::{
    AttrList, Editor, GlobalId, Inst, InstId, KindId, Module, Opcode, Signature, TypeId, Types, Value,
};

/// What has become of a call.
pub enum Outcome {
    /// This value stands for its result, or is the last instruction made for a call that had none.
    Replaced(Value),
    /// It had no result, or one that nothing uses.
    Removed,
    /// It is removed, though it told a debugger something.
    Lost,
    /// It stays as it is.
    Kept,
}

pub struct Rewrite<'a> {
    pub module: &'a mut Module,
    editor: &'a mut Editor,
    /// The old intrinsic's name without `llvm.`, and the part of it that the rule's pattern marks.
    pub name: &'a str,
    pub stem: &'a str,
    /// The old call, its signature and its arguments.
    pub call: InstId,
    pub signature: Signature,
    pub args: Vec<Value>,
    /// The type of its result.
    pub ty: TypeId,
    successor: Option<GlobalId>,
    inserted: Vec<InstId>,
    /// The new instruction that is to have the call's name.
    heir: Option<Value>,
}

impl<'a> Rewrite<'a> {
    /// Applies a rule to a call. With `None`, the call did not suit it and is unchanged.
    pub fn run(module: &'a mut Module, editor: &'a mut Editor, call: InstId, task: Task<'a>) -> Option<Outcome> {
        let inst = editor[call];
        let parts = editor.call(inst, &module.signatures)?;
        let mut this = Rewrite {
            signature: parts.signature.clone(),
            args: parts.arguments.to_vec(),
            module,
            editor,
            name: &task.plan.name,
            stem: &task.plan.stem,
            call,
            ty: inst.ty,
            successor: task.new,
            inserted: Vec::new(),
            heir: None,
        };
        let outcome = match task.plan.rule.action {
            Action::Replace(recipe) => recipe(&mut this).map(Outcome::Replaced),
            Action::Decide(decide) => decide(&mut this),
            Action::Redirect => None,
        };
        let outcome = outcome.filter(|outcome| match *outcome {
            Outcome::Kept => true,
            _ if inst.opcode != Opcode::Call => false,
            Outcome::Replaced(value) => inst.ty == TypeId::VOID || this.type_of(value) == inst.ty,
            Outcome::Removed | Outcome::Lost => true,
        });
        this.conclude(outcome.as_ref().unwrap_or(&Outcome::Kept));
        outcome
    }

    fn conclude(self, outcome: &Outcome) {
        let body = &mut *self.editor;
        match *outcome {
            Outcome::Kept => return self.inserted.into_iter().for_each(|inst| body.erase(inst)),
            Outcome::Replaced(value) if self.ty != TypeId::VOID => body.replace_uses(self.call.into(), value),
            Outcome::Replaced(_) | Outcome::Removed | Outcome::Lost => {}
        }
        let name = body.name(self.call.into()).to_vec();
        body.erase(self.call);
        if let Some(heir) = self.heir.filter(|_| !name.is_empty()) {
            body.set_unique_name(heir, &name);
        }
    }

    pub fn body(&mut self) -> &mut Editor {
        &mut *self.editor
    }

    pub fn types(&self) -> &Types {
        &self.module.types
    }

    pub fn type_of(&self, value: Value) -> TypeId {
        self.editor.type_of(value, self.module)
    }

    pub fn arg(&self, position: usize) -> Option<Value> {
        self.args.get(position).copied()
    }

    /// The arguments, if there are just `N`.
    pub fn exactly<const N: usize>(&self) -> Option<[Value; N]> {
        self.args[..].try_into().ok()
    }

    /// Whether an instruction uses the call's result.
    pub fn is_result_used(&mut self) -> bool {
        !self.editor.uses(self.call).is_empty()
    }

    /// The instruction that was made last, if it is `value` and has a result.
    fn as_latest(&self, value: Value) -> Option<InstId> {
        value.as_inst().filter(|inst| self.inserted.last() == Some(inst) && self.type_of(value) != TypeId::VOID)
    }

    /// Names `value`, if it has just been made. A name that is taken gets a number.
    pub fn named(&mut self, name: impl AsRef<[u8]>, value: Value) -> Value {
        if self.as_latest(value).is_some() && !name.as_ref().is_empty() {
            self.editor.set_unique_name(value, name.as_ref());
        }
        value
    }

    /// Names `value` after the call, and so with a number.
    pub fn named_alike(&mut self, value: Value) -> Value {
        let name = self.editor.name(self.call.into()).to_vec();
        self.named(name, value)
    }

    /// Has `value` take over the call's name, if it has just been made.
    pub fn inherit_name(&mut self, value: Value) -> Value {
        self.heir = self.as_latest(value).map(Value::from);
        value
    }

    /// Gives a new call the old one's `tail` marker.
    pub fn inherit_tail(&mut self, new: Value) {
        let (Some(new), body) = (new.as_inst(), &mut *self.editor) else { return };
        let inst = body[new].with_tail(body[self.call].tail());
        body.set_inst(new, inst);
    }

    pub fn inherit_attachments(&mut self, new: Value) {
        let (Some(new), body) = (new.as_inst(), &mut *self.editor) else { return };
        for attachment in body.attachments(self.call).to_vec() {
            body.set_attachment(new, attachment.kind, Some(attachment.node));
        }
    }

    /// Adds an instruction before the call, with the call's source location.
    pub fn push(&mut self, inst: Inst, operands: &[Value]) -> Value {
        let body = &mut *self.editor;
        let (origin, location) = (body.origin(self.call), body.location(self.call));
        let id = body.insert_before(self.call, inst, operands, origin);
        if location.is_some() {
            body.set_attachment(id, KindId::DBG, location);
        }
        self.inserted.push(id);
        id.into()
    }

    /// The declaration of today's intrinsic `name`, which has no `llvm.`, in the variant that has these types.
    pub fn declare(&mut self, name: &str, result: TypeId, args: &[Value]) -> Option<GlobalId> {
        let params: Vec<_> = args.iter().map(|&argument| self.type_of(argument)).collect();
        let intrinsic = Intrinsic::find(format!("{PREFIX}{name}"))?;
        let overloads = intrinsic.overloads(self.module, self.types().function(result, &params, false)).ok()?;
        let callee = intrinsic.declare(self.module, &overloads)?;
        self.module[callee].origin = self.module[callee].origin.min(self.editor.origin(self.call));
        Some(callee)
    }

    /// Calls what [`declare`](Self::declare) gives.
    pub fn intrinsic(&mut self, name: &str, result: TypeId, args: &[Value]) -> Option<Value> {
        let callee = self.declare(name, result, args)?;
        self.call_with(callee, args, AttrList::default())
    }

    /// The result and the parameters of the rule's successor.
    pub fn successor_types(&self) -> Option<(TypeId, Vec<TypeId>)> {
        let (result, params, _) = self.types().function_parts(self.module[self.successor?].value_type)?;
        Some((result, params.to_vec()))
    }

    /// Calls the rule's successor.
    pub fn call_successor(&mut self, args: &[Value], attrs: AttrList) -> Option<Value> {
        self.call_with(self.successor?, args, attrs)
    }

    /// Calls the rule's successor with the old call's markers, convention, bundles and attachments.
    pub fn call_successor_alike(&mut self, args: &[Value], attrs: AttrList) -> Option<Value> {
        let id = self.call_successor(args, attrs.clone())?.as_inst()?;
        let (body, signatures) = (&mut *self.editor, &self.module.signatures);
        let (old, new) = (body[self.call], body[id]);
        let (ty, arguments) = (signatures[new.signature()].ty, args.len() as u32);
        let signature = signatures.intern(&Signature { ty, arguments, attrs, ..self.signature.clone() });
        let operands = [body.operands(new), body.call(old, signatures)?.bundle_inputs].concat();
        body.set_inst(id, new.with_flags(old.flags).with_tail(old.tail()).with_signature(signature));
        body.set_operands(id, &operands);
        self.inherit_attachments(id.into());
        Some(id.into())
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
}
