//! Functions: the header, and the statements of the body.

use super::cursor::Cursor;
use super::global::Start;
use super::output::ParsedGlobal;
use super::parser::{Name, Parse, Parser};
use crate::chars::bytes_at;
use irloom_llvm_ir::attribute::Positions;
use irloom_llvm_ir::{
    AttrList, AttrSetId, Body, CallingConvention, Function, GlobalKind, InstId, Linkage, Opcode, Origin, RecordKind,
    TailKind, TypeId, TypeList, UnnamedAddr, typing,
};
use irloom_llvm_upgrade::OldForm;
use smallvec::SmallVec;

impl Cursor<'_> {
    /// Whether this looks like the start of a statement, or the end of the function.
    fn at_statement(&self) -> bool {
        let mut after = *self;
        after.move_to(self.token_span(self.pos).end as usize);
        match self.peek() {
            b'%' => after.peek() == b'=',
            b'}' => !matches!(after.peek(), b',' | b'>' | b']' | b')'),
            b'#' => self.starts_with("#dbg_"),
            _ if self.label_end().is_some() => true,
            _ => {
                (Opcode::from_keyword(self.word()).is_some() && after.peek() != b'(')
                    || TailKind::from_keyword(self.word()).is_some()
            }
        }
    }
}

impl<'p> Parser<'p> {
    pub fn function(&mut self) -> Parse<()> {
        let (at, is_definition) = (self.pos, self.at_word("define"));
        self.eat_keyword(|_| Some(()));
        self.body.clear();
        self.locals.clear();
        let mut attachments = Vec::new();
        if !is_definition {
            self.global_attachments(&mut attachments, true)?;
        }
        let broken = self.out.broken_globals.len();
        let header = self.function_header(at, is_definition);
        if header.is_err() && self.out.broken_globals.len() == broken {
            self.note_broken_function(at);
        }
        let (mut parsed, mut function) = header?;
        if is_definition {
            self.global_attachments(&mut attachments, true)?;
            self.expect(b'{')?;
            function.body = Some(self.function_body(at).into());
            function.personality = function.personality.or(self.old_personality.take());
        }
        self.out.broken_globals.truncate(broken);
        (parsed.global.attachments, parsed.global.kind) = (attachments, GlobalKind::Function(function));
        self.out.add_global(parsed);
        Ok(())
    }

    /// The header failed before its name, which is most likely the first `@` of the line.
    #[cold]
    fn note_broken_function(&mut self, at: usize) {
        let (failed_at, errors) = (self.pos, self.out.diagnostics.len());
        if let Some(offset) =
            memchr::memchr2(b'@', b'\n', &self.text[at..]).filter(|offset| self.byte(at + offset) == b'@')
        {
            self.pos = at + offset;
            let name = self.name().map(|name| name.interned(self.module));
            self.out.broken_globals.extend(name);
        }
        self.pos = failed_at;
        self.out.diagnostics.truncate(errors);
    }

    #[inline(always)]
    pub fn calling_convention(&mut self) -> Parse<CallingConvention> {
        let word = if self.may_be_keyword() { self.word() } else { &[] };
        if let Some(convention) = CallingConvention::from_keyword(word) {
            self.bump(word.len());
            return Ok(convention);
        }
        match word {
            [b'c', b'c', digits @ ..] if digits.iter().all(u8::is_ascii_digit) => {
                self.bump(2);
                self.unsigned(CallingConvention::MAX.into()).map(|number| CallingConvention(number as u32))
            }
            b"riscv_vls_cc" => {
                self.bump(word.len());
                let (at, bits) = (self.pos, if self.peek() == b'(' { self.parenthesised(Self::u32)? } else { 128 });
                CallingConvention::riscv_vls(bits).ok_or_else(|| {
                    self.report(at, "out-of-range", "the vector length is a power of two from 32 to 65536")
                })
            }
            b"x86_64_win64cc" | b"webkit_jscc" => {
                self.old_form(self.pos, OldForm::CallingConvention)?;
                self.bump(word.len());
                Ok(if word[0] == b'x' { CallingConvention::WIN64 } else { CallingConvention(12) })
            }
            _ => Ok(CallingConvention::C),
        }
    }

    fn function_header(&mut self, at: usize, is_definition: bool) -> Parse<(ParsedGlobal, Function)> {
        let types = &self.module.types;
        let mut prefix = self.prefix()?;
        let suits = match prefix.linkage.unwrap_or_default() {
            Linkage::External => true,
            Linkage::Appending | Linkage::Common => false,
            linkage => linkage.suits_declaration() != is_definition,
        };
        if let Some(linkage) = prefix.linkage.take_if(|_| !suits) {
            let what = if is_definition { "definition" } else { "declaration" };
            self.report(prefix.at, "linkage", format_args!("the {what} of a function cannot be `{linkage}`"));
        }
        let mut function = Function { convention: self.calling_convention()?, ..Function::default() };
        let result_attrs = self.value_attributes(Positions::RESULT)?;
        let (result_at, result) = (self.pos, self.type_or_void()?);
        if !typing::is_valid_result(types, result) {
            return Err(self.unsuitable(result_at, result, "the result of a function"));
        }
        let (name_at, name) = (self.pos, self.name_with(b'@', "the name of the function")?.interned(self.module));
        self.out.broken_globals.push(name);

        let (mut params, mut param_attrs) = (TypeList::new(), SmallVec::<[AttrSetId; 8]>::new());
        self.is_variadic = false;
        self.list(*b"()", |this| {
            if this.eat_ellipsis() {
                this.is_variadic = true;
                return if this.peek() == b')' { Ok(()) } else { this.expected("`)`") };
            }
            let (at, ty) = (this.pos, this.param_type()?);
            params.push(ty);
            param_attrs.push(this.value_attributes(Positions::PARAM)?);
            let name = if this.peek() == b'%' { Some(this.name()?) } else { None };
            let argument = this.body.push_argument(ty);
            this.define(at, name, argument, ty);
            Ok(())
        })?;

        prefix.unnamed_addr = self.eat_keyword(UnnamedAddr::from_keyword).or(prefix.unnamed_addr);
        let pointer = types.ptr(self.optional_address_space(self.module.data_layout.program_space)?);
        let ty = types.function(result, &params, self.is_variadic);
        let mut parsed = self.new_global(
            Start { at, name, name_at },
            &prefix,
            pointer,
            ty,
            GlobalKind::Function(Function::default()),
        );
        function.attrs = AttrList::new(self.function_attributes(&mut parsed.groups)?, result_attrs, &param_attrs);
        while self.placement(&mut parsed)? {}
        if self.eat_word("gc") {
            function.gc = self.string_id()?;
        }
        for (word, slot) in [
            ("prefix", &mut function.prefix),
            ("prologue", &mut function.prologue),
            ("personality", &mut function.personality),
        ] {
            if self.eat_word(word) {
                *slot = Some(self.typed_constant()?);
            }
        }
        Ok((parsed, function))
    }

    /// Everything after the `{`. Errors are dealt with here, one statement at a time.
    fn function_body(&mut self, at: usize) -> Body {
        self.in_function = true;
        let (mut is_open, mut has_failed) = (false, false);
        let is_complete = loop {
            let start = self.pos;
            if self.peek() == b'}' || self.at_end() {
                if !self.body.is_damaged && (is_open || self.body.blocks().len() == 0 || self.at_end()) {
                    self.unfinished_block(is_open, has_failed);
                }
                break self.eat(b'}');
            }
            has_failed = self.statement(&mut is_open, has_failed).is_err();
            if has_failed {
                self.recover(start, |cursor| cursor.at_statement() || cursor.at_entity());
                if self.at_entity() || self.at_end() {
                    self.body.is_damaged = true;
                    break false;
                }
            }
        };
        self.in_function = false;
        self.finish_locals(is_complete);
        self.check_local_use_list_orders();
        if self.body.is_over_limit() {
            self.report(at, "too-large", "this function has more than 268 million operands");
            self.body.clear();
            self.body.is_damaged = true;
        }
        self.body.clone()
    }

    #[cold]
    fn unfinished_block(&mut self, is_open: bool, has_failed: bool) {
        match () {
            () if has_failed => {}
            () if is_open => _ = self.unexpected(&"an instruction such as `br` or `ret` to end the block"),
            () if self.at_end() => _ = self.unexpected(&"`}`"),
            () => _ = self.unexpected(&"at least one block"),
        }
        self.body.is_damaged = true;
    }

    /// `is_open` says whether the last block still lacks its terminator.
    #[inline(always)]
    fn statement(&mut self, is_open: &mut bool, has_failed: bool) -> Parse<()> {
        let (at, first) = (self.pos, self.peek());
        if first != b'%' && self.common_opcode().is_none() {
            if let Some(end) = self.label_end() {
                if std::mem::replace(is_open, true) {
                    self.unfinished_block(true, has_failed);
                }
                return self.label(end);
            } else if !*is_open && first == b'u' && self.at_word("uselistorder") && self.body.blocks().len() > 0 {
                let order = self.use_list_order()?;
                self.body.use_list_orders.push(order);
                return if self.peek() == b'}' || self.at_word("uselistorder") {
                    Ok(())
                } else {
                    self.expected("`uselistorder` or `}`")
                };
            }
        }
        if !std::mem::replace(is_open, true) {
            self.start_block(at, None);
        }
        if first == b'#' {
            return self.record();
        }
        let mut name = None;
        if first == b'%' {
            match self.plain_name_at(at) {
                Some((plain, end)) if matches!(bytes_at(self.text, end), [b' ', b'=', b' ', b'a'..=b'z']) => {
                    (name, self.pos) = (Some(plain), end + 3)
                }
                _ => {
                    name = Some(self.name()?);
                    self.expect(b'=').inspect_err(|_| self.define_broken(at, name))?;
                }
            }
        }
        let (start, errors) = (self.pos, self.out.diagnostics.len());
        let known = self.known_instruction(Origin::at(at));
        let id = match known {
            Some(id) => id,
            None => {
                self.instruction(Origin::at(at)).inspect_err(|_| self.lose_instruction(at, start, name, is_open))?
            }
        };
        let inst = self.body[id];
        *is_open = !inst.opcode.is_terminator();
        if inst.ty != TypeId::VOID {
            self.define(at, name, id.into(), inst.ty);
        } else if name.is_some() {
            self.report(at, "named-void", "this instruction has no result, so it cannot have a name");
            self.define_broken(at, name);
        }
        if known.is_none() {
            self.instruction_attachments(id)?;
            if self.out.diagnostics.len() == errors {
                self.file_instruction(start, id);
            }
        }
        Ok(())
    }

    #[cold]
    fn lose_instruction(&mut self, at: usize, opcode_at: usize, name: Option<Name<&'p [u8]>>, is_open: &mut bool) {
        let opcode = Opcode::from_keyword(Cursor { pos: opcode_at, ..**self }.word());
        *is_open = !opcode.is_some_and(Opcode::is_terminator);
        self.body.is_damaged |= opcode.is_none_or(|opcode| opcode.is_terminator() || opcode.is_pad());
        self.define_broken(at, name);
    }

    #[inline(never)]
    fn label(&mut self, end: usize) -> Parse<()> {
        let at = self.pos;
        let name = match self.digits_at(at) {
            (Some(number @ ..=0xffff_ffff), digits_end) if digits_end + 1 == end => Name::Number(number as u32),
            // The instructions after a bad label still need their block.
            _ if self.peek() == b'"' => Name::Text(self.quoted_name().inspect_err(|_| self.start_block(at, None))?),
            _ => Name::Text(&self.text[at..end - 1]),
        };
        self.move_to(end);
        self.start_block(at, Some(name));
        Ok(())
    }

    #[inline]
    fn start_block(&mut self, at: usize, name: Option<Name<&'p [u8]>>) {
        let block = self.body.push_block(Origin::at(at));
        let number = self.define(at, name, block.into(), TypeId::LABEL);
        self.out.block_numbers.push(number);
    }

    /// `, !kind !node…`
    #[inline(never)]
    fn instruction_attachments(&mut self, inst: InstId) -> Parse<()> {
        while self.eat(b',') {
            let attachment = self.attachment()?;
            self.body.set_attachment(inst, attachment.kind, Some(attachment.node));
            self.patterns.attached.push(attachment);
        }
        Ok(())
    }

    #[inline(never)]
    fn record(&mut self) -> Parse<()> {
        let origin = self.origin();
        self.out.first_record = self.out.first_record.or(Some(self.pos));
        self.bump(1);
        let kind = self.keyword("a kind of debug record, such as `dbg_value`", RecordKind::from_keyword)?;
        self.operands.clear();
        for position in 0..kind.operand_count() {
            self.expect(if position == 0 { b'(' } else { b',' })?;
            let is_location =
                matches!((kind, position), (RecordKind::Assign, 4)) || (position == 0 && kind != RecordKind::Label);
            let operand = if is_location { self.metadata_operand()? } else { self.node()?.into() };
            self.operands.push(operand);
        }
        self.expect(b')')?;
        self.body.push_record(kind, &self.operands, origin);
        Ok(())
    }
}
