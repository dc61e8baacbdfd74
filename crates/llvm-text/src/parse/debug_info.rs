//! The nodes of debug info, read by their schemas.

use super::parser::{Parse, Parser};
use irloom_llvm_ir::metadata::dwarf::{self, FlagNames, Names, subprogram_flag};
use irloom_llvm_ir::metadata::{Draft, FieldSpec, Form};
use irloom_llvm_ir::{Field, Md, NodeId, NodeKind, TypeId};
use irloom_llvm_upgrade::{OldField, OldFieldName, OldForm};

/// What the text has given of one node, beyond the values of its fields.
struct Given {
    kind: NodeKind,
    /// One bit for each field of the schema.
    fields: u32,
    /// What the fields that `spFlags` replaced add up to.
    subprogram_flags: u32,
}

impl Given {
    fn has(&self, field: Field) -> bool {
        self.kind.schema().position(field).is_some_and(|position| self.fields >> position & 1 == 1)
    }
}

impl Parser<'_> {
    /// The parenthesised part of a node of `kind`, whose name is at `at`.
    pub fn specialized_node(
        &mut self,
        at: usize,
        kind: NodeKind,
        is_distinct: bool,
        id: Option<NodeId>,
        draft: &mut Draft,
    ) -> Parse<()> {
        draft.restart(kind);
        if kind == NodeKind::Expression {
            return self.list(*b"()", |this| this.expression_element().map(|element| draft.push_element(element)));
        }
        let schema = kind.schema();
        let mut given = Given { kind, fields: 0, subprogram_flags: subprogram_flag::DEFINITION };
        let mut end = at;
        self.list(*b"()", |this| {
            let (field_at, word) = (this.pos, this.word());
            if this.byte(field_at + word.len()) != b':' {
                return this.expected("the name of a field, and a `:`");
            }
            this.bump(word.len() + 1);
            match Field::from_keyword(word).and_then(|field| schema.position(field)) {
                Some(position) if given.fields >> position & 1 == 1 => {
                    return this.fail(field_at, "node-field", format_args!("`{}` is given twice", word.escape_ascii()));
                }
                Some(position) => {
                    given.fields |= 1 << position;
                    this.field(&schema.fields[position], draft)?;
                }
                None => this.unlisted_field(field_at, word, id, &mut given, draft)?,
            }
            end = this.pos;
            Ok(())
        })?;
        let missing = schema.required & !given.fields;
        if missing != 0 {
            let field = schema.fields[missing.trailing_zeros() as usize].field;
            return self.fail(end, "node-field", format_args!("`!{kind}` needs the field `{field}`"));
        }
        if kind == NodeKind::Location { Ok(()) } else { self.finish_node(at, is_distinct, &given, draft) }
    }

    #[inline(always)]
    fn field(&mut self, spec: &FieldSpec, draft: &mut Draft) -> Parse<()> {
        let number = match spec.form {
            Form::Unsigned(max) => self.unsigned(max)?,
            Form::Signed => self.signed(i32::MIN.into(), i32::MAX.into())? as u64,
            Form::Bool => self.boolean()?.into(),
            Form::Named(names) => self.named_number(names)?.into(),
            Form::Flags(names) => self.flag_bits(names)?.into(),
            _ => {
                let at = self.pos;
                let operand =
                    if spec.form == Form::Node { self.metadata_or_null()? } else { self.field_operand(spec)? };
                if spec.is_never_null && operand.is_null() {
                    return self.fail(at, "node-field", format_args!("`{}` cannot be null or empty", spec.field));
                }
                draft.set_operand_of(spec, operand);
                return Ok(());
            }
        };
        draft.set_number_of(spec, number);
        Ok(())
    }

    fn field_operand(&mut self, spec: &FieldSpec) -> Parse<Md> {
        let (constants, types) = (&self.module.constants, &self.module.types);
        Ok(match spec.form {
            Form::Text => Some(self.string_id()?).filter(|text| !text.is_empty()).map_or(Md::NULL, Md::from),
            Form::OptionalText => self.string_id()?.into(),
            Form::Integer => {
                let (at, value) = (self.pos, self.big_integer()?);
                constants
                    .number_of_any_width(types, value)
                    .ok_or_else(|| self.report(at, "out-of-range", "no integer type holds this number"))?
                    .into()
            }
            _ if !self.at_number() => self.metadata_or_null()?,
            Form::Size => match self.unsigned(u64::MAX)? {
                0 => Md::NULL,
                size => self.int(TypeId::I64, size as i64).into(),
            },
            Form::ExpressionBound => {
                let origin = self.origin();
                let mut expression = Draft::expression([dwarf::op::CONSTS, self.signed(i64::MIN, i64::MAX)? as u64]);
                expression.origin = origin;
                self.inline_node(&expression).into()
            }
            _ => constants
                .int(types, TypeId::I64, self.signed(if spec.field == Field::Count { -1 } else { i64::MIN }, i64::MAX)?)
                .into(),
        })
    }

    fn boolean(&mut self) -> Parse<bool> {
        if self.eat_word("true") {
            Ok(true)
        } else if self.eat_word("false") {
            Ok(false)
        } else {
            self.expected("`true` or `false`")
        }
    }

    fn named_number(&mut self, names: &Names) -> Parse<u32> {
        if self.at_number() && *names != dwarf::CHECKSUM_KIND {
            return self.unsigned(names.max.into()).map(|number| number as u32);
        }
        self.eat_keyword(|word| names.number(word)).ok_or_else(|| self.unexpected(&format_args!("a {}", names.what)))
    }

    fn flag_bits(&mut self, names: &FlagNames) -> Parse<u32> {
        let mut bits = 0;
        loop {
            let at = self.pos;
            bits |= if self.at_number() {
                self.u32()?
            } else if let Some(bits) = self.eat_keyword(|word| names.bits(word)) {
                bits
            } else if let Some(bits) = self.eat_keyword(irloom_llvm_upgrade::old_flag) {
                self.old_form(at, OldForm::DebugField).map(|()| bits)?
            } else {
                return Err(self.unexpected(&format_args!("one of the `{}…`", names.prefix)));
            };
            if !self.eat(b'|') {
                return Ok(bits);
            }
        }
    }

    fn expression_element(&mut self) -> Parse<u64> {
        if self.at_number() {
            return self.unsigned(u64::MAX);
        }
        self.keyword("a DWARF operation or a number", |word| {
            dwarf::OPERATION.number(word).or_else(|| dwarf::ENCODING.number(word))
        })
        .map(u64::from)
    }

    /// A field that the schema does not have, as it is not kept under that name.
    #[cold]
    fn unlisted_field(
        &mut self,
        at: usize,
        word: &[u8],
        id: Option<NodeId>,
        given: &mut Given,
        draft: &mut Draft,
    ) -> Parse<()> {
        let mut switch = |this: &mut Self, flag: u32| {
            given.subprogram_flags =
                if this.boolean()? { given.subprogram_flags | flag } else { given.subprogram_flags & !flag };
            Ok(())
        };
        match (given.kind, word) {
            (NodeKind::Generic, b"operands") => self.operand_list(draft),
            (NodeKind::Subprogram, b"isLocal") => switch(self, subprogram_flag::LOCAL_TO_UNIT),
            (NodeKind::Subprogram, b"isDefinition") => switch(self, subprogram_flag::DEFINITION),
            (NodeKind::Subprogram, b"isOptimized") => switch(self, subprogram_flag::OPTIMIZED),
            (NodeKind::Subprogram, b"virtuality") => {
                self.named_number(&dwarf::VIRTUALITY).map(|bits| given.subprogram_flags |= bits)
            }
            (kind, _) => {
                let Some(name) = OldFieldName::find(kind, word) else {
                    return self.fail(
                        at,
                        "node-field",
                        format_args!("`!{kind}` has no field `{}`", word.escape_ascii()),
                    );
                };
                self.old_form(at, OldForm::DebugField)?;
                match name {
                    OldFieldName::Renamed(field) => {
                        kind.schema().get(field).map_or(Ok(()), |spec| self.field(spec, draft))
                    }
                    OldFieldName::Dropped if self.peek() == b'!' => self.node().map(drop),
                    OldFieldName::Dropped => self.keyword("a value", |word| (!word.is_empty()).then_some(())),
                    OldFieldName::GnuPubnames => {
                        self.boolean().map(|is_set| _ = draft.set_number(Field::NameTableKind, is_set.into()))
                    }
                    OldFieldName::Moved(role) => self
                        .metadata_or_null()
                        .map(|operand| self.out.old_fields.extend(id.map(|node| OldField { node, role, operand }))),
                }
            }
        }
    }

    /// The rules that tie fields together.
    fn finish_node(&mut self, at: usize, is_distinct: bool, given: &Given, draft: &mut Draft) -> Parse<()> {
        let constants = &self.module.constants;
        if given.kind == NodeKind::Subprogram && !given.has(Field::SpFlags) {
            draft.set_number(Field::SpFlags, given.subprogram_flags.into());
        }
        let node = draft.view();
        let has_to_be_distinct = match given.kind {
            NodeKind::Subprogram => node.number(Field::SpFlags) as u32 & subprogram_flag::DEFINITION != 0,
            kind => matches!(kind, NodeKind::CompileUnit | NodeKind::AssignId),
        };
        let is_negative =
            |field| node.operand(field).as_constant().and_then(|value| constants.as_signed(value)) < Some(0.into());
        let problem = match given.kind {
            kind if has_to_be_distinct
                && !is_distinct
                && (kind == NodeKind::AssignId || self.shared.options.strict) =>
            {
                "this node has to be `distinct`"
            }
            NodeKind::CompileUnit if given.has(Field::Language) == given.has(Field::SourceLanguageName) => {
                "a compile unit has either `language` or `sourceLanguageName`"
            }
            NodeKind::CompileUnit if given.has(Field::SourceLanguageVersion) && given.has(Field::Language) => {
                "`sourceLanguageVersion` goes with `sourceLanguageName`"
            }
            NodeKind::File if given.has(Field::ChecksumKind) != given.has(Field::Checksum) => {
                "`checksumkind` and `checksum` go together"
            }
            NodeKind::Enumerator if node.number(Field::IsUnsigned) == 1 && is_negative(Field::Value) => {
                "an unsigned enumerator cannot be negative"
            }
            _ => {
                draft.is_distinct = has_to_be_distinct;
                return if has_to_be_distinct && !is_distinct {
                    self.old_form(at, OldForm::UniquedDefinition)
                } else {
                    Ok(())
                };
            }
        };
        self.fail(at, "node-field", problem)
    }
}
