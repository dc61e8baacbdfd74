//! `call`, `invoke` and `callbr`.
//!
//! Calls repeat a few signatures many times. So a call only notes numbers in a key, and the function type and
//! the lists of attributes are made when a thread first meets that key.

use super::output::Groups;
use super::parser::{Parse, Parser};
use irloom_llvm_ir::attribute::Positions;
use irloom_llvm_ir::{
    AttrKind, AttrList, AttrSetId, Bundle, CallingConvention, ConstantKind, InlineAsm, Inst, Opcode, Signature,
    SignatureId, TailKind, Type, TypeId, Value, typing,
};
use irloom_llvm_upgrade::{OldForm, pointers_needing_element_type};
use smallvec::SmallVec;

/// What the text says of a call, apart from the values.
struct Shape {
    at: usize,
    /// The function type, or else the result.
    ty: TypeId,
    convention: CallingConvention,
    result_attrs: AttrSetId,
    function_attrs: AttrSetId,
    groups: Groups,
    arguments: SmallVec<[Argument; 8]>,
    bundles: Vec<Bundle>,
}

#[derive(Clone, Copy)]
struct Argument {
    at: usize,
    ty: TypeId,
    pointee: TypeId,
    attrs: AttrSetId,
}

impl Parser<'_> {
    pub fn call(&mut self, opcode: Opcode, tail: Option<TailKind>) -> Parse<Inst> {
        let types = &self.module.types;
        let flags = self.flags(opcode);
        let convention = self.calling_convention()?;
        let result_attrs = self.value_attributes(Positions::RESULT)?;
        let pointer = types.ptr(self.optional_address_space(self.module.data_layout.program_space)?);
        let (at, mut ty) = (self.pos, self.type_or_void()?);
        let pointee =
            Some(self.pointee).filter(|&pointee| pointee != TypeId::VOID && types.function_parts(pointee).is_some());

        let asm = if self.eat_word("asm") { Some(self.inline_asm()?) } else { None };
        if asm.is_some() {
            self.operands.push(Value::placeholder(0));
        } else {
            self.operand(pointer)?;
        }
        self.patterns.is_one_off |=
            (pointee.is_some() && !self.shared.has_old_calls) || tail == Some(TailKind::MustTail);
        match pointee {
            Some(function) if self.shared.has_old_calls => {
                ty = self.old_form(at, OldForm::CalleePointerType).map(|()| function)?
            }
            Some(function) => self.out.doubtful_calls.push((self.operands[0].as_constant(), function)),
            None => {}
        }

        let (function_attrs, groups, arguments, bundles) = Default::default();
        let mut shape = Shape { at, ty, convention, result_attrs, function_attrs, groups, arguments, bundles };
        self.arguments(&mut shape, tail == Some(TailKind::MustTail))?;
        shape.function_attrs = self.function_attributes(&mut shape.groups)?;
        if self.peek() == b'[' {
            self.bundles(&mut shape.bundles)?;
        }
        if opcode != Opcode::Call {
            self.expect_word("to")?;
            self.label_operand()?;
            if opcode == Opcode::Invoke {
                self.expect_word("unwind")?;
                self.label_operand()?;
            } else {
                self.list(*b"[]", Self::label_operand)?;
            }
        }
        if let Some(asm) = asm.as_ref().filter(|_| !self.shared.options.strict) {
            self.add_element_types(asm, &mut shape)?;
        }

        let signature = self.signature(&mut shape)?;
        let function = self.module.signatures[signature].ty;
        if let Some(asm) = asm {
            self.operands[0] = self
                .module
                .constants
                .intern(TypeId::PTR, ConstantKind::InlineAsm(InlineAsm { ty: function, ..asm }.into()))
                .into();
        }
        let result = types.function_parts(function).map_or(TypeId::VOID, |parts| parts.0);
        Ok(Inst::new(opcode, result).with_flags(flags).with_tail(tail).with_signature(signature))
    }

    #[inline(always)]
    fn arguments(&mut self, shape: &mut Shape, is_must_tail: bool) -> Parse<()> {
        let mut forwards = false;
        self.list(*b"()", |this| {
            let at = this.pos;
            if this.eat_ellipsis() {
                forwards = true;
                if !is_must_tail || !this.is_variadic {
                    return this.fail(at, "syntax", "only a `musttail` call in a variadic function passes `...` on");
                }
                return if this.peek() == b')' { Ok(()) } else { this.expected("`)`") };
            }
            let (ty, pointee) = (this.param_type()?, this.pointee);
            let attrs =
                if ty == TypeId::METADATA { AttrSetId::EMPTY } else { this.value_attributes(Positions::PARAM)? };
            shape.arguments.push(Argument { at, ty, pointee, attrs });
            this.argument(ty)
        })?;
        if is_must_tail && self.is_variadic && !forwards {
            return self.fail(
                shape.at,
                "syntax",
                "a `musttail` call in a variadic function has to end its arguments with `...`",
            );
        }
        Ok(())
    }

    /// An operand that may be metadata.
    #[inline(always)]
    fn argument(&mut self, ty: TypeId) -> Parse<()> {
        if ty == TypeId::METADATA {
            self.metadata_operand().map(|operand| self.operands.push(operand))
        } else {
            self.operand(ty)
        }
    }

    pub fn typed_argument(&mut self) -> Parse<()> {
        let ty = self.ty()?;
        self.argument(ty)
    }

    fn bundles(&mut self, bundles: &mut Vec<Bundle>) -> Parse<()> {
        let at = self.pos;
        self.list(*b"[]", |this| {
            let (tag, before) = (this.string_id()?, this.operands.len());
            this.list(*b"()", Self::typed_argument)?;
            bundles.push(Bundle { tag, len: (this.operands.len() - before) as u32 });
            Ok(())
        })?;
        if bundles.is_empty() { self.fail(at, "syntax", "a list of operand bundles cannot be empty") } else { Ok(()) }
    }

    /// Before LLVM 14, the typed pointer said what an indirect operand of inline assembly holds.
    #[cold]
    fn add_element_types(&mut self, asm: &InlineAsm, shape: &mut Shape) -> Parse<()> {
        let (attrs, strings) = (&self.module.attrs, &self.module.strings);
        for position in pointers_needing_element_type(&strings[asm.constraints]) {
            if let Some(argument) = shape.arguments.get_mut(position)
                && argument.pointee != TypeId::VOID
                && !attrs[argument.attrs].has(AttrKind::ElementType)
            {
                self.old_form(argument.at, OldForm::UntypedAttribute)?;
                argument.attrs = attrs.with(
                    argument.attrs,
                    [irloom_llvm_ir::Attribute::Type(AttrKind::ElementType, argument.pointee)],
                    strings,
                );
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn signature(&mut self, shape: &mut Shape) -> Parse<SignatureId> {
        let key = &mut self.call_key;
        key.clear();
        key.extend([shape.ty.as_u32(), shape.convention.0, shape.result_attrs.as_u32(), shape.function_attrs.as_u32()]);
        key.extend([shape.arguments.len() as u32, shape.groups.len() as u32]);
        shape.arguments.iter().for_each(|argument| key.extend([argument.ty.as_u32(), argument.attrs.as_u32()]));
        shape.groups.iter().for_each(|&group| key.push(group));
        shape.bundles.iter().for_each(|bundle| key.extend([bundle.tag.as_u32(), bundle.len]));
        match self.memory.signatures.get(&key[..]) {
            Some(&signature) => Ok(signature),
            None => self.new_signature(shape),
        }
    }

    #[inline(never)]
    fn new_signature(&mut self, shape: &mut Shape) -> Parse<SignatureId> {
        let types = &self.module.types;
        let passed = shape.arguments.iter().map(|argument| argument.ty);
        let ty = match types.function_parts(shape.ty) {
            Some((_, params, variadic)) => {
                if let Some((argument, &param)) =
                    shape.arguments.iter().zip(params).find(|(argument, param)| argument.ty != **param)
                {
                    let message = format!(
                        "this argument has type `{}`, and the parameter `{}`",
                        self.show(argument.ty),
                        self.show(param)
                    );
                    return self.fail(argument.at, "call-arguments", message);
                } else if passed.len() < params.len() || (passed.len() > params.len() && !variadic) {
                    let message = format!(
                        "`{}` takes {} arguments, and this call passes {}",
                        self.show(shape.ty),
                        params.len(),
                        passed.len()
                    );
                    return self.fail(
                        shape.arguments.get(params.len()).map_or(shape.at, |extra| extra.at),
                        "call-arguments",
                        message,
                    );
                }
                shape.ty
            }
            None if !typing::is_valid_result(types, shape.ty) => {
                return Err(self.unsuitable(shape.at, shape.ty, "the result of a call"));
            }
            None => types.intern(&Type::Function { result: shape.ty, params: passed.collect(), variadic: false }),
        };
        let params: SmallVec<[AttrSetId; 8]> = shape.arguments.iter().map(|argument| argument.attrs).collect();
        let attrs = AttrList::new(shape.function_attrs, shape.result_attrs, &params);
        let (convention, arguments, bundles) =
            (shape.convention, params.len() as u32, std::mem::take(&mut shape.bundles));
        let signature = self.module.signatures.push(Signature { ty, convention, attrs, arguments, bundles });
        if !shape.groups.is_empty() {
            self.out.call_groups.push((signature, std::mem::take(&mut shape.groups)));
        }
        self.memory.signatures.insert(self.call_key[..].into(), signature);
        Ok(signature)
    }
}
