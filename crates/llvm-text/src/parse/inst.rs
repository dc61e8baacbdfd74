//! Instructions other than calls. Each rule leaves its operands in `self.operands`.
//!
//! Whether the operands suit the instruction is the verifier's business, except where the result's type depends
//! on it.

use super::parser::{Parse, Parser};
use super::patterns::Then;
use irloom_llvm_ir::layout::Layout;
use irloom_llvm_ir::{
    Align, Atomic, Flags, Inst, InstId, Opcode, Ordering, Origin, Predicate, RmwOp, StringId, TailKind, TypeId, Value,
    typing,
};
use irloom_llvm_upgrade::{OldForm, implied_failure_ordering};
use smallvec::SmallVec;

impl Parser<'_> {
    /// Reads an instruction, from its opcode up to its attachments, and adds it to the body.
    #[inline(never)]
    pub fn instruction(&mut self, origin: Origin) -> Parse<InstId> {
        self.watch_instruction();
        self.operands.clear();
        let common = self.common_opcode().inspect(|&(_, end)| self.move_to(end));
        let inst = match common.map(|(opcode, _)| opcode).or_else(|| self.eat_keyword(Opcode::from_keyword)) {
            Some(opcode) => self.after_opcode(opcode, origin)?,
            None => {
                let tail = self.keyword("an instruction", TailKind::from_keyword)?;
                self.expect_word("call")?;
                self.call(Opcode::Call, Some(tail))?
            }
        };
        Ok(self.body.push(inst, &self.operands, origin))
    }

    #[inline(always)]
    fn after_opcode(&mut self, opcode: Opcode, origin: Origin) -> Parse<Inst> {
        use Opcode::*;
        let types = &self.module.types;
        let ty = match opcode {
            Load => return self.load(),
            Store => return self.store(),
            Alloca => return self.alloca(),
            GetElementPtr => return self.get_element_pointer(),
            Call | Invoke | CallBr => return self.call(opcode, None),
            ICmp | FCmp => {
                let flags = self.flags(opcode);
                let predicate = self.keyword("a comparison", |word| Predicate::from_keyword(opcode, word))?;
                let ty = self.pair()?;
                return Ok(Inst::compare(predicate, types.shaped_like(ty, TypeId::I1)).with_flags(flags));
            }
            Br => {
                if self.typed_operand()? != TypeId::LABEL {
                    self.next_label()?;
                    self.next_label()?;
                }
                TypeId::VOID
            }
            Ret => {
                let ty = self.type_or_void()?;
                if ty != TypeId::VOID {
                    self.operand(ty)?;
                }
                TypeId::VOID
            }
            Unreachable => TypeId::VOID,
            Resume => self.typed_operand().map(|_| TypeId::VOID)?,
            Switch => self.switch().map(|()| TypeId::VOID)?,
            IndirectBr => {
                self.typed_operand()?;
                self.expect(b',')?;
                self.list(*b"[]", Self::label_operand).map(|()| TypeId::VOID)?
            }
            ExtractElement => {
                let vector = self.typed_operand()?;
                self.next_operand().map(|_| types.scalar(vector))?
            }
            InsertElement => self.three_operands()?[0],
            ShuffleVector => {
                self.three_operands().map(|[first, _, mask]| types.shaped_like(mask, types.scalar(first)))?
            }
            VaArg => {
                self.typed_operand()?;
                self.expect(b',')?;
                self.ty()?
            }
            Freeze => self.typed_operand()?,
            ExtractValue | InsertValue => return self.aggregate_access(opcode),
            Fence => {
                let atomic = self.atomic()?;
                return Ok(self.body.with_atomic(Inst::new(Fence, TypeId::VOID), atomic));
            }
            CmpXchg => return self.compare_exchange(origin),
            AtomicRmw => return self.read_modify_write(),
            LandingPad | CleanupRet | CatchRet | CatchSwitch | CatchPad | CleanupPad => {
                return self.exception_handling(opcode);
            }
            _ => {
                let flags = self.flags(opcode);
                let ty = match opcode {
                    _ if opcode.is_binary() => self.pair()?,
                    Phi => self.phi()?,
                    Select => self.three_operands()?[1],
                    FNeg => self.typed_operand()?,
                    _ => return self.cast(opcode, origin).map(|inst| inst.with_flags(flags)),
                };
                return Ok(Inst::new(opcode, ty).with_flags(flags));
            }
        };
        Ok(Inst::new(opcode, ty))
    }

    /// The keywords that may qualify `opcode`.
    #[inline(always)]
    pub fn flags(&mut self, opcode: Opcode) -> Flags {
        let (allowed, mut flags) = (opcode.allowed_flags(), Flags::empty());
        while !allowed.is_empty()
            && self.may_be_keyword()
            && let Some(flag) =
                self.eat_keyword(|word| Flags::from_keyword(word).filter(|&flag| allowed.contains(flag)))
        {
            flags |= flag;
        }
        flags
    }

    /// A value that is written with type `ty`.
    #[inline(always)]
    pub fn value(&mut self, ty: TypeId) -> Parse<Value> {
        match self.peek() {
            b'%' if self.in_function => self.local(ty),
            _ => self.constant(ty).map(Value::from),
        }
    }

    #[inline]
    pub fn operand(&mut self, ty: TypeId) -> Parse<()> {
        if let sigil @ (b'%' | b'@') = self.peek() {
            let hole = if sigil == b'%' { Then::Local } else { Then::Global };
            self.patterns.holes.push((self.pos, hole(self.operands.len() as u8, ty)));
        }
        let value = self.value(ty)?;
        self.operands.push(value);
        Ok(())
    }

    #[inline(always)]
    pub fn typed_operand(&mut self) -> Parse<TypeId> {
        let ty = self.ty()?;
        self.operand(ty).map(|()| ty)
    }

    #[inline(always)]
    fn next_operand(&mut self) -> Parse<TypeId> {
        self.expect(b',')?;
        self.typed_operand()
    }

    fn three_operands(&mut self) -> Parse<[TypeId; 3]> {
        Ok([self.typed_operand()?, self.next_operand()?, self.next_operand()?])
    }

    /// `T a, b`
    #[inline(always)]
    fn pair(&mut self) -> Parse<TypeId> {
        let ty = self.typed_operand()?;
        self.expect(b',')?;
        self.operand(ty).map(|()| ty)
    }

    /// `label %block`
    #[inline]
    pub fn label_operand(&mut self) -> Parse<()> {
        self.expect_word("label")?;
        self.operand(TypeId::LABEL)
    }

    #[inline(always)]
    fn next_label(&mut self) -> Parse<()> {
        self.expect(b',')?;
        self.label_operand()
    }

    /// Takes a comma that goes on with the instruction itself, rather than with its attachments.
    #[inline(always)]
    fn eat_own_comma(&mut self) -> bool {
        let mut ahead = **self;
        let found = ahead.eat(b',') && ahead.peek() != b'!';
        if found {
            self.pos = ahead.pos;
        }
        found
    }

    fn switch(&mut self) -> Parse<()> {
        self.typed_operand()?;
        self.next_label()?;
        self.expect(b'[')?;
        while !self.eat(b']') {
            self.typed_operand()?;
            self.next_label()?;
        }
        Ok(())
    }

    fn phi(&mut self) -> Parse<TypeId> {
        let ty = self.ty()?;
        let mut has_more = self.peek() == b'[';
        while has_more {
            self.enclosed(*b"[]", |this| {
                this.operand(ty)?;
                this.expect(b',')?;
                this.operand(TypeId::LABEL)
            })?;
            has_more = self.eat_own_comma();
        }
        Ok(ty)
    }

    #[inline(always)]
    fn cast(&mut self, opcode: Opcode, origin: Origin) -> Parse<Inst> {
        let (at, from) = (self.pos, self.typed_operand()?);
        self.expect_word("to")?;
        let to = self.ty()?;
        if opcode == Opcode::BitCast && self.pointee != TypeId::VOID && from != to && !self.shared.options.strict {
            return self.old_pointer_cast(at, origin, from, to);
        }
        Ok(Inst::new(opcode, to))
    }

    /// Before LLVM 3.4, `bitcast` could change the address space. That goes by way of an integer.
    #[cold]
    fn old_pointer_cast(&mut self, at: usize, origin: Origin, from: TypeId, to: TypeId) -> Parse<Inst> {
        if !self.module.types.is_ptr(from) {
            return Ok(Inst::new(Opcode::BitCast, to));
        }
        self.old_form(at, OldForm::CastAcrossSpaces)?;
        self.patterns.is_one_off = true;
        self.operands[0] = self.body.push(Inst::new(Opcode::PtrToInt, TypeId::I64), &self.operands, origin).into();
        Ok(Inst::new(Opcode::IntToPtr, to))
    }

    fn aggregate_access(&mut self, opcode: Opcode) -> Parse<Inst> {
        self.patterns.is_one_off = true;
        let (at, aggregate) = (self.pos, self.typed_operand()?);
        let inserted = if opcode == Opcode::InsertValue { Some((self.pos, self.next_operand()?)) } else { None };
        self.expect(b',')?;
        let mut indices = SmallVec::<[u32; 4]>::from_elem(self.u32()?, 1);
        while self.eat_own_comma() {
            indices.push(self.u32()?);
        }
        let Some(member) = typing::member_at(&self.module.types, aggregate, &indices) else {
            return self.fail(
                at,
                "invalid-index",
                format_args!("these indices reach no member of `{}`", self.show(aggregate)),
            );
        };
        if let Some((at, ty)) = inserted.filter(|&(_, ty)| ty != member) {
            return self.fail(
                at,
                "type-mismatch",
                format_args!("the member has type `{}`, and the value `{}`", self.show(member), self.show(ty)),
            );
        }
        Ok(self.body.with_indices(Inst::new(opcode, if inserted.is_some() { aggregate } else { member }), &indices))
    }

    /// `T, ptr`, or the typed pointer `T*` that stood for both before LLVM 3.7.
    #[inline(always)]
    pub fn element_and_pointer_types(&mut self) -> Parse<(TypeId, TypeId)> {
        let (at, first) = (self.pos, self.ty()?);
        if self.eat(b',') { Ok((first, self.ty()?)) } else { self.implied_element_type(at, first) }
    }

    #[cold]
    fn implied_element_type(&mut self, at: usize, pointer: TypeId) -> Parse<(TypeId, TypeId)> {
        let mut element = self.pointee;
        if self.module.types.is_vector(pointer) && self.byte(at) == b'<' {
            // Reads `<N x T*>` again, for its `T`.
            let end = std::mem::replace(&mut self.pos, at);
            self.bump(1);
            self.u32()?;
            self.expect_word("x")?;
            self.ty()?;
            (element, self.pos) = (self.pointee, end);
        }
        if element == TypeId::VOID {
            return self.expected("`,` and the type of the pointer");
        }
        self.old_form(self.pos, OldForm::ImplicitType).map(|()| (element, pointer))
    }

    #[inline(always)]
    fn get_element_pointer(&mut self) -> Parse<Inst> {
        let (flags, types) = (self.flags(Opcode::GetElementPtr), &self.module.types);
        let (element, base) = self.element_and_pointer_types()?;
        self.operand(base)?;
        let mut ty = base;
        while self.eat_own_comma() {
            ty = typing::address_type(types, ty, std::iter::once(self.typed_operand()?));
        }
        Ok(Inst::new(Opcode::GetElementPtr, ty).with_flags(flags).with_element_type(element))
    }

    /// The number after `align`. Before LLVM 10, zero asked for the default.
    #[inline(always)]
    pub fn optional_alignment(&mut self) -> Parse<Option<Align>> {
        if self.peek() == b'0' && self.at_word("0") && !self.shared.options.strict {
            self.old_form(self.pos, OldForm::ZeroAlignment)?;
            return self.expect_word("0").map(|()| None);
        }
        self.alignment().map(Some)
    }

    /// `, align N`, if that is here.
    #[inline(always)]
    fn trailing_alignment(&mut self) -> Parse<Option<Align>> {
        if self.starts_with(", align ") {
            self.bump(", align".len());
        } else if self.eat_own_comma() {
            self.expect_word("align")?;
        } else {
            return Ok(None);
        }
        self.optional_alignment()
    }

    /// What the data layout gives a type whose alignment is left out. The verifier reports one with no size.
    #[cold]
    fn default_alignment(&mut self, ty: TypeId, choose: fn(Layout) -> Option<Align>) -> Align {
        self.layouts().of(ty).and_then(choose).unwrap_or(Align::ONE)
    }

    #[inline(always)]
    fn volatile(&mut self) -> Flags {
        if self.eat_word("volatile") { Flags::VOLATILE } else { Flags::empty() }
    }

    #[inline(always)]
    fn load(&mut self) -> Parse<Inst> {
        let (is_atomic, flags) = (self.eat_word("atomic"), self.volatile());
        let (ty, pointer) = self.element_and_pointer_types()?;
        self.operand(pointer)?;
        self.access(Inst::new(Opcode::Load, ty).with_flags(flags), ty, is_atomic)
    }

    #[inline(always)]
    fn store(&mut self) -> Parse<Inst> {
        let (is_atomic, flags) = (self.eat_word("atomic"), self.volatile());
        let ty = self.typed_operand()?;
        self.next_operand()?;
        self.access(Inst::new(Opcode::Store, TypeId::VOID).with_flags(flags), ty, is_atomic)
    }

    /// What follows the operands of `load` and `store`.
    #[inline(always)]
    fn access(&mut self, mut inst: Inst, ty: TypeId, is_atomic: bool) -> Parse<Inst> {
        let at = self.pos;
        if is_atomic {
            let atomic = self.atomic()?;
            inst = self.body.with_atomic(inst, atomic);
        }
        Ok(inst.with_align(match self.trailing_alignment()? {
            Some(align) => align,
            None if is_atomic => return self.fail(at, "alignment", "an atomic access has to give its alignment"),
            None => self.default_alignment(ty, |layout| Some(layout.abi)),
        }))
    }

    #[inline(always)]
    fn alloca(&mut self) -> Parse<Inst> {
        let types = &self.module.types;
        let (inalloca, swifterror) = (self.eat_word("inalloca"), self.eat_word("swifterror"));
        let element = self.ty()?;
        let (mut align, mut space, mut has_more) = (None, 0, self.eat_own_comma());
        if has_more && !self.at_word("align") && !self.at_word("addrspace") {
            self.typed_operand()?;
            has_more = self.eat_own_comma();
        } else {
            let one = self.int(TypeId::I32, 1);
            self.operands.push(one.into());
        }
        if has_more && self.eat_word("align") {
            align = self.optional_alignment()?;
            has_more = self.eat_own_comma();
        }
        if has_more {
            self.expect_word("addrspace")?;
            space = self.address_space()?;
        }
        let align = align.unwrap_or_else(|| self.default_alignment(element, |layout| Some(layout.preferred)));
        Ok(Inst::new(Opcode::Alloca, types.ptr(space))
            .with_element_type(element)
            .with_align(align)
            .with_alloca_marks(inalloca, swifterror))
    }

    /// `[syncscope("name")] ordering`
    fn atomic(&mut self) -> Parse<Atomic> {
        self.patterns.is_one_off = true;
        let scope = if self.eat_word("syncscope") {
            self.parenthesised(Self::string_id)?
        } else if self.at_word("singlethread") {
            self.old_form(self.pos, OldForm::SingleThread)?;
            self.expect_word("singlethread").map(|()| self.module.strings.intern("singlethread"))?
        } else {
            StringId::EMPTY
        };
        Ok(Atomic::new(scope, self.ordering()?))
    }

    fn ordering(&mut self) -> Parse<Ordering> {
        self.keyword("an ordering, such as `monotonic` or `seq_cst`", Ordering::from_keyword)
    }

    /// The alignment of `cmpxchg` and `atomicrmw`, which by default is the size of the value.
    fn natural_alignment(&mut self, ty: TypeId) -> Parse<Align> {
        Ok(self
            .trailing_alignment()?
            .unwrap_or_else(|| self.default_alignment(ty, |layout| Align::from_bytes(layout.store_size()))))
    }

    fn compare_exchange(&mut self, origin: Origin) -> Parse<Inst> {
        let (weak, flags) = (self.eat_word("weak"), self.volatile());
        let [_, ty, _] = self.three_operands()?;
        let mut atomic = Atomic { weak, ..self.atomic()? };
        let is_old = Ordering::from_keyword(self.word()).is_none() && !self.shared.options.strict;
        atomic.failure = if is_old { implied_failure_ordering(atomic.ordering) } else { self.ordering()? };
        let pair = self.module.types.structure(&[ty, TypeId::I1]);
        let inst = Inst::new(Opcode::CmpXchg, pair).with_flags(flags).with_align(self.natural_alignment(ty)?);
        let inst = self.body.with_atomic(inst, atomic);
        if !is_old {
            return Ok(inst);
        }
        // With one ordering, the result was just the old value.
        self.old_form(origin.span().map_or(0, |span| span.start as usize), OldForm::CompareExchange)?;
        let both = self.body.push(inst, &self.operands, origin);
        self.operands = vec![both.into()];
        Ok(self.body.with_indices(Inst::new(Opcode::ExtractValue, ty), &[0]))
    }

    fn read_modify_write(&mut self) -> Parse<Inst> {
        let flags = self.volatile();
        let operation = self.keyword("an operation, such as `add` or `xchg`", RmwOp::from_keyword)?;
        self.typed_operand()?;
        let ty = self.next_operand()?;
        let atomic = Atomic { operation, ..self.atomic()? };
        let inst = Inst::new(Opcode::AtomicRmw, ty).with_flags(flags).with_align(self.natural_alignment(ty)?);
        Ok(self.body.with_atomic(inst, atomic))
    }
}
