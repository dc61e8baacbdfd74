//! Metadata: definitions, references, tuples and attachments.

use super::escapes::unescape;
use super::parser::{Parse, Parser};
use super::patterns::Then;
use crate::chars::{Window, run_end};
use irloom_llvm_ir::metadata::Draft;
use irloom_llvm_ir::{Attachment, KindId, Md, MdKind, NamedNode, NodeId, NodeKind, Origin, TypeId, Value};
use irloom_llvm_upgrade::OldForm;
use smallvec::SmallVec;

impl<'p> Parser<'p> {
    /// Whether `!name` is here, rather than `!` and a number, a string or a tuple.
    #[inline(always)]
    fn at_metadata_name(&self) -> bool {
        self.peek() == b'!'
            && matches!(self.peek_second(), b'a'..=b'z' | b'A'..=b'Z' | b'-' | b'$' | b'.' | b'_' | b'\\')
    }

    #[inline(always)]
    fn metadata_name(&mut self) -> &'p [u8] {
        let name = &self.text[self.pos + 1..run_end(self.text, self.pos + 1, Window::metadata_name)];
        self.bump(1 + name.len());
        name
    }

    fn unescaped(&self, name: &'p [u8]) -> &'p [u8] {
        if name.contains(&b'\\') { self.kept(unescape(name).into()) } else { name }
    }

    /// The number after the `!` here. LLVM allows space between them.
    #[inline(always)]
    fn node_number(&mut self) -> Parse<u32> {
        if self.peek_second().is_ascii_digit() {
            return self.number_after_sigil();
        }
        self.bump(1);
        self.u32()
    }

    pub fn metadata_definition(&mut self) -> Parse<()> {
        let origin = self.origin();
        if self.at_metadata_name() {
            return self.named_metadata(origin);
        }
        let number = self.node_number()?;
        let id = self.shared.node_id(number);
        let defined = self.expect(b'=').and_then(|()| {
            if self.at_word("metadata") {
                self.old_form(self.pos, OldForm::TypedMetadata)?;
                self.expect_word("metadata")?;
            }
            let is_distinct = self.eat_word("distinct");
            self.with_node(origin, is_distinct, Some(id), |this, draft| this.out.nodes.push(id, draft.view()))
        });
        defined.inspect_err(|_| self.out.broken_nodes.push(number))
    }

    fn named_metadata(&mut self, origin: Origin) -> Parse<()> {
        let name = self.metadata_name();
        let mut list = NamedNode { name: self.module.strings.intern(self.unescaped(name)), nodes: Vec::new(), origin };
        self.expect(b'=')?;
        self.expect(b'!')?;
        self.list(*b"{}", |this| {
            if !this.peek_second().is_ascii_digit()
                && (this.at_metadata_name() && !this.at_word("!DIExpression") || this.peek_second() == b'{')
            {
                return this.expected("the number of a node");
            }
            this.node().map(|node| list.nodes.push(node))
        })?;
        self.out.named_nodes.push(list);
        Ok(())
    }

    /// Reads `!{…}` or `!DIKind(…)`, and shows it to `finish`. `id` is that of a numbered node.
    #[inline(always)]
    fn with_node<T>(
        &mut self,
        origin: Origin,
        is_distinct: bool,
        id: Option<NodeId>,
        finish: impl FnOnce(&mut Self, &Draft) -> T,
    ) -> Parse<T> {
        let mut draft = self.drafts.pop().unwrap_or_else(|| Draft::new(NodeKind::Tuple));
        let at = self.pos;
        let read = if self.at_metadata_name() {
            match NodeKind::from_keyword(self.metadata_name()) {
                Some(kind) => self.specialized_node(at, kind, is_distinct, id, &mut draft),
                None if self.text[at..].starts_with(b"!DIArgList") => {
                    self.fail(at, "syntax", "`!DIArgList` can only be an operand in a function")
                }
                None => self.fail(at, "syntax", "there is no such kind of node"),
            }
        } else {
            draft.restart(NodeKind::Tuple);
            self.expect(b'!').and_then(|()| self.operand_list(&mut draft))
        };
        draft.origin = origin;
        draft.is_distinct |= is_distinct;
        let result = read.map(|()| finish(self, &draft));
        self.drafts.push(draft);
        result
    }

    /// `{ operands }`
    pub fn operand_list(&mut self, draft: &mut Draft) -> Parse<()> {
        self.list(*b"{}", |this| this.metadata_or_null().map(|operand| draft.push_operand(operand)))
    }

    /// The id of a node that has no number.
    pub fn inline_node(&mut self, draft: &Draft) -> NodeId {
        let id = self.shared.inline_node(draft.view());
        // Each thread defines it where it first meets it, and the earliest of those definitions counts.
        if self.memory.inline_nodes.insert(id) {
            self.out.nodes.push(id, draft.view());
        }
        id
    }

    /// A reference to a node, or a node written in place.
    #[inline(always)]
    pub fn node(&mut self) -> Parse<NodeId> {
        let at = self.pos;
        if self.peek() == b'!' && self.peek_second().is_ascii_digit() {
            return self.number_after_sigil().map(|number| self.shared.use_node(number, at));
        }
        self.other_node()
    }

    /// The numbered node whose sigil is at `offset`, and where its number ends.
    #[inline(always)]
    pub fn plain_node(&self, offset: usize) -> Option<(Value, usize)> {
        self.number_at(offset + 1).map(|(number, end)| (self.shared.use_node(number, offset).into(), end))
    }

    #[inline(never)]
    fn other_node(&mut self) -> Parse<NodeId> {
        let (at, mut ahead) = (self.pos, **self);
        if !ahead.eat(b'!') {
            self.expected("a metadata node")
        } else if self.at_metadata_name() || ahead.peek() == b'{' {
            self.nested(|this| this.with_node(Origin::at(at), false, None, Self::inline_node))
        } else {
            self.node_number().map(|number| self.shared.use_node(number, at))
        }
    }

    #[inline(always)]
    pub fn metadata_or_null(&mut self) -> Parse<Md> {
        if self.peek() == b'!' && self.peek_second().is_ascii_digit() {
            self.node().map(Md::from)
        } else if self.eat_word("null") {
            Ok(Md::NULL)
        } else {
            self.metadata()
        }
    }

    /// A node, a string or a typed constant.
    #[inline(never)]
    fn metadata(&mut self) -> Parse<Md> {
        let mut ahead = **self;
        if ahead.eat(b'!') {
            if ahead.peek() != b'"' {
                return self.node().map(Md::from);
            }
            **self = ahead;
            return self.string_id().map(Md::from);
        }
        match (self.pos, self.ty()?) {
            (at, TypeId::METADATA) => {
                self.old_form(at, OldForm::TypedMetadata).and_then(|()| self.nested(Self::metadata))
            }
            (_, ty) => self.constant(ty).map(Md::from),
        }
    }

    /// What follows `metadata` in a function.
    pub fn metadata_operand(&mut self) -> Parse<Value> {
        self.patterns.is_one_off = true;
        if self.peek() != b'!' {
            return self.wrapped_value().map(|value| self.body.wrap(value));
        } else if self.eat_word("!DIArgList") {
            let mut values = SmallVec::<[Value; 4]>::new();
            self.list(*b"()", |this| this.wrapped_value().map(|value| values.push(value)))?;
            return Ok(self.body.arg_list(&values));
        } else if let Some(value) = self.old_local_tuple()? {
            return Ok(self.body.wrap(value));
        }
        Ok(match self.metadata()?.kind() {
            MdKind::Node(node) => node.into(),
            MdKind::String(string) => string.into(),
            MdKind::Constant(_) | MdKind::Null => unreachable!("what starts with `!` is a node or a string"),
        })
    }

    #[inline(always)]
    fn wrapped_value(&mut self) -> Parse<Value> {
        match (self.pos, self.ty()?) {
            (at, TypeId::METADATA) => Err(self.unsuitable(at, TypeId::METADATA, "a value inside metadata")),
            (_, ty) => self.value(ty),
        }
    }

    /// `!{T %local}`, which stood for `T %local` before LLVM 3.6.
    fn old_local_tuple(&mut self) -> Parse<Option<Value>> {
        if self.peek_second() != b'{' || self.shared.options.strict {
            return Ok(None);
        }
        let (start, errors) = (**self, self.out.diagnostics.len());
        self.bump(2);
        if let Ok(ty) = self.ty()
            && self.peek() == b'%'
        {
            self.old_form(start.pos, OldForm::TypedMetadata)?;
            let value = self.value(ty)?;
            return self.expect(b'}').map(|()| Some(value));
        }
        **self = start;
        self.out.diagnostics.truncate(errors);
        Ok(None)
    }

    /// `!kind !node`
    #[inline(always)]
    pub fn attachment(&mut self) -> Parse<Attachment> {
        let kind = if self.starts_with("!dbg ") {
            self.bump("!dbg".len());
            KindId::DBG
        } else {
            self.attachment_kind()?
        };
        if self.in_function && self.peek_second().is_ascii_digit() {
            self.patterns
                .holes
                .push((self.pos, Then::Node((self.operands.len() + self.patterns.attached.len()) as u8)));
        }
        Ok(Attachment { kind, node: self.node()? })
    }

    fn attachment_kind(&mut self) -> Parse<KindId> {
        if !self.at_metadata_name() {
            return self.expected("an attachment, such as `!dbg !0`");
        }
        let name = self.metadata_name();
        Ok(KindId::fixed(name).unwrap_or_else(|| {
            let kind = self.module.metadata.kinds.intern(self.unescaped(name));
            self.out.kinds.push(kind);
            kind
        }))
    }

    /// One attachment of a global, or with `any_number`, all that are here.
    pub fn global_attachments(&mut self, attachments: &mut Vec<Attachment>, any_number: bool) -> Parse<()> {
        if !any_number {
            attachments.push(self.attachment()?);
        }
        while any_number && self.at_metadata_name() {
            attachments.push(self.attachment()?);
        }
        Ok(())
    }
}
