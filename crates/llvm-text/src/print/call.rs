//! `call`, `invoke` and `callbr`, and the comments that LLVM adds to some intrinsics.

use super::inst::CONTINUATION;
use super::printer::{Kept, Printer};
use irloom_llvm_ir::intrinsics::{ArgumentNote, Intrinsic, PREFIX};
use irloom_llvm_ir::{Body, Call, EntityRef, Global, Inst, Module, Opcode, Signature, TailKind, TypeId, Value};
use rustc_hash::FxHashMap;

/// What is special about calls of one function.
pub enum Annotation {
    /// `llvm.experimental.gc.relocate`: a comment names the pointers that it moves.
    Relocation,
    Arguments(Vec<ArgumentNote>),
}

/// The callees that get comments. Nearly every module has none.
pub fn annotations(module: &Module) -> FxHashMap<Value, Annotation> {
    let annotation = |name: &[u8]| match name {
        _ if name.starts_with(b"llvm.experimental.gc.relocate") => Some(Annotation::Relocation),
        _ => Some(Intrinsic::find(name)?.argument_notes().collect::<Vec<_>>())
            .filter(|notes| !notes.is_empty())
            .map(Annotation::Arguments),
    };
    let is_intrinsic =
        |global: &Global| global.is_declaration() && module.strings[global.name()].starts_with(PREFIX.as_bytes());
    let intrinsics = module.globals_where(is_intrinsic).into_iter();
    intrinsics.filter_map(|id| Some((module[id].address().into(), annotation(module.name(id))?))).collect()
}

impl Printer<'_> {
    pub fn call(&mut self, body: &Body, inst: Inst, call: Call<'_>) {
        let (module, signature) = (self.module, call.signature);
        let tail = inst.tail().filter(|_| inst.opcode == Opcode::Call);
        self.keyword(tail.map(TailKind::keyword));
        self.put(inst.opcode.keyword());
        self.flags(inst.flags);
        match body.type_of(call.callee, module) {
            TypeId::PTR => self.kept(Kept::CallHead, inst.signature().index(), |this| this.call_head(signature, 0)),
            pointer => self.call_head(signature, module.types.address_space(pointer).unwrap_or(0)),
        }
        self.value(body, call.callee);
        self.put("(");
        let notes = if let Some(Annotation::Arguments(notes)) = self.numbering.annotations.get(&call.callee) {
            &notes[..]
        } else {
            &[]
        };
        self.separated(", ", call.arguments.iter().enumerate(), |this, (position, &argument)| {
            if let Some(note) = notes.iter().find(|note| note.position == position) {
                this.argument_note(note, argument);
            }
            this.ty(body.type_of(argument, module));
            this.value_attributes(signature.attrs.param(position));
            this.put(" ");
            this.value(body, argument);
        });
        self.end_parameters(!call.arguments.is_empty(), tail == Some(TailKind::MustTail) && self.locals.is_variadic);
        self.group_number(signature.attrs.function);
        if !signature.bundles.is_empty() {
            self.bundles(body, call);
        }
        if let Some((&first, rest)) = call.targets.split_first() {
            self.put(CONTINUATION);
            self.put("to ");
            self.typed_value(body, first);
            match (inst.opcode, rest) {
                (Opcode::Invoke, &[unwind]) => {
                    self.put(" unwind ");
                    self.typed_value(body, unwind);
                }
                _ => self.bracketed_operands(body, " [", rest),
            }
        }
    }

    /// What lies between the flags and the callee.
    fn call_head(&mut self, signature: &Signature, space: u32) {
        self.convention(signature.convention);
        self.value_attributes(signature.attrs.result);
        self.code_address_space(space);
        self.put(" ");
        self.ty(if let Some((result, _, false)) = self.module.types.function_parts(signature.ty) {
            result
        } else {
            signature.ty
        });
        self.put(" ");
    }

    fn bundles(&mut self, body: &Body, call: Call<'_>) {
        self.put(" [ ");
        self.separated(", ", call.bundles(), |this, (tag, inputs)| {
            this.quoted(tag);
            this.put("(");
            this.separated(", ", inputs, |this, &input| this.typed_value(body, input));
            this.put(")");
        });
        self.put(" ]");
    }

    fn number_in(&self, operand: Value) -> Option<usize> {
        self.module.constants.as_u64(&self.module.types, operand.as_constant()?)?.try_into().ok()
    }

    fn argument_note(&mut self, note: &ArgumentNote, argument: Value) {
        if argument.as_constant().is_some() {
            let value = self.number_in(argument).and_then(|number| note.values.get(number)).unwrap_or(&"");
            self.put(&format!("/* {}={value} */ ", note.name));
        }
    }

    /// ` ; (%base, %derived)`
    #[inline]
    pub fn relocation_comment(&mut self, body: &Body, inst: Inst) {
        if let Some(Annotation::Relocation) =
            body.operands(inst).first().and_then(|callee| self.numbering.annotations.get(callee))
            && let Some(pointers) = self.relocated_pointers(body, inst)
        {
            self.put(" ; (");
            self.separated(", ", pointers, |this, pointer| this.value(body, pointer));
            self.put(")");
        }
    }

    fn relocated_pointers(&self, body: &Body, inst: Inst) -> Option<[Value; 2]> {
        let module = self.module;
        let &[token, base, derived] = body.call(inst, &module.signatures)?.arguments else { return None };
        let Some(mut statepoint) = token.as_inst() else {
            return Some([module.constants.undef(TypeId::TOKEN).into(); 2]);
        };
        if body[statepoint].opcode == Opcode::LandingPad {
            statepoint = body.terminator(*self.locals.predecessors[body.block_of(statepoint)].first()?)?;
        }
        let call = body.call(body[statepoint], &module.signatures)?;
        let live = call
            .bundles()
            .find(|&(tag, _)| module.strings[tag] == *b"gc-live")
            .map_or(call.arguments, |(_, inputs)| inputs);
        Some([*live.get(self.number_in(base)?)?, *live.get(self.number_in(derived)?)?])
    }
}
