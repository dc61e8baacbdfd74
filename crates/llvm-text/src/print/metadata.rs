//! Metadata.

use super::printer::{Kept, Printer, put_escape};
use irloom_base::Emit;
use irloom_llvm_ir::metadata::dwarf::{self, op};
use irloom_llvm_ir::metadata::{ABSENT, FieldSpec, Form};
use irloom_llvm_ir::{Field, Md, MdKind, NamedNode, Node, NodeId, NodeKind};

impl Printer<'_> {
    /// `!name`
    pub fn metadata_name(&mut self, name: &[u8]) {
        self.put("!");
        for (position, &byte) in name.iter().enumerate() {
            match byte {
                b'a'..=b'z' | b'A'..=b'Z' | b'-' | b'$' | b'.' | b'_' => self.out.push(byte),
                b'0'..=b'9' if position > 0 => self.out.push(byte),
                _ => put_escape(&mut self.out, byte),
            }
        }
    }

    pub fn named_node(&mut self, list: &NamedNode) {
        self.metadata_name(&self.module.strings[list.name]);
        self.put(" = !{");
        self.separated(", ", &list.nodes, |this, &node| this.node_reference(node));
        self.put("}\n");
    }

    /// `!N`, or an expression in full.
    #[inline]
    pub fn node_reference(&mut self, id: NodeId) {
        match self.numbering.nodes.number(id) {
            Some(number) => {
                self.out.push(b'!');
                self.out.put_int(number);
            }
            None => self.unnumbered_node(id),
        }
    }

    #[inline(never)]
    fn unnumbered_node(&mut self, id: NodeId) {
        match self.module.metadata.get(id) {
            node if node.kind == NodeKind::Expression => self.expression_node(node),
            _ => self.put("!<unused>"),
        }
    }

    #[inline]
    pub fn metadata(&mut self, operand: Md) {
        match operand.kind() {
            MdKind::Node(node) => self.node_reference(node),
            MdKind::Null => self.put("null"),
            MdKind::Constant(constant) => self.typed_constant(constant),
            MdKind::String(text) => {
                self.put("!");
                self.quoted(text);
            }
        }
    }

    /// `!N = node`
    pub fn node_definition(&mut self, id: NodeId) {
        let node = self.module.metadata.get(id);
        self.node_reference(id);
        self.put(" = ");
        self.put_if(node.is_distinct, "distinct ");
        match node.kind {
            NodeKind::Tuple | NodeKind::Missing => {
                self.put("!{");
                self.separated(", ", node.operands(), Self::metadata);
                self.put("}");
            }
            NodeKind::Expression => self.expression_node(node),
            _ => self.fields(node),
        }
    }

    fn expression_node(&mut self, node: Node<'_>) {
        self.put("!DIExpression(");
        let elements: smallvec::SmallVec<[u64; 16]> = node.elements().collect();
        if !dwarf::is_valid_expression(&elements) {
            self.separated(", ", elements, |this, element| this.out.put_int(element));
            return self.put(")");
        }
        self.separated(", ", dwarf::operations(&elements), |this, (operation, arguments)| {
            this.named_number(&dwarf::OPERATION, operation);
            for (position, &argument) in arguments.iter().enumerate() {
                this.put(", ");
                if (operation, position) == (op::LLVM_CONVERT, 1) {
                    this.named_number(&dwarf::ENCODING, argument)
                } else {
                    this.out.put_int(argument)
                }
            }
        });
        self.put(")");
    }

    fn named_number(&mut self, names: &dwarf::Names, number: u64) {
        match names.name(number) {
            Some(name) => self.put(name),
            None => self.out.put_int(number),
        }
    }

    fn fields(&mut self, node: Node<'_>) {
        self.put("!");
        self.put(node.kind.keyword());
        self.put("(");
        let start = self.out.len();
        for spec in node.kind.schema().fields {
            let is_default = if spec.form.is_operand() {
                node.operand_of(spec).is_null()
            } else {
                node.number_of(spec) == spec.default.into()
            };
            // LLVM leaves out a few fields that its own parser then asks for.
            let is_shown = spec.is_always_shown || spec.is_required || !is_default;
            if shown_by_other_fields(node, spec.field).unwrap_or(is_shown) {
                self.put_if(self.out.len() > start, ", ");
                self.kept(Kept::Field, spec.field as usize, |this| this.put(&format!("{}: ", spec.field)));
                self.field(node, spec);
            }
        }
        if node.kind == NodeKind::Generic && node.operands().len() > 1 {
            self.put(", operands: {");
            self.separated(", ", node.operands().skip(1), Self::metadata);
            self.put("}");
        }
        self.put(")");
    }

    #[inline(always)]
    pub fn field(&mut self, node: Node<'_>, spec: &FieldSpec) {
        match spec.form {
            Form::Node => self.metadata(node.operand_of(spec)),
            Form::Unsigned(_) => self.out.put_int(node.number_of(spec)),
            Form::Signed => self.out.put_int(node.number_of(spec) as i32),
            Form::Bool => self.put(if node.number_of(spec) == 0 { "false" } else { "true" }),
            Form::Named(names) => self.named_number(names, node.number_of(spec)),
            Form::Flags(names) => {
                let (start, rows) = (self.out.len(), names.rows.iter().map(|&(name, bits)| (name, bits.into())));
                let rest = self.flag_names(" | ", names.prefix, rows, node.number_of(spec));
                if rest != 0 || self.out.len() == start {
                    self.put_if(self.out.len() > start, " | ");
                    self.out.put_int(rest);
                }
            }
            _ => self.field_operand(node, spec),
        }
    }

    /// An operand that has a short form of its own.
    fn field_operand(&mut self, node: Node<'_>, spec: &FieldSpec) {
        let (module, operand) = (self.module, node.operand_of(spec));
        let (constants, types) = (&module.constants, &module.types);
        let is_unsigned =
            spec.form == Form::Size || (spec.form == Form::Integer && node.number(Field::IsUnsigned) != 0);
        match (spec.form, operand.kind()) {
            (Form::Text | Form::OptionalText, MdKind::String(text)) => self.quoted(text),
            (Form::Text | Form::OptionalText, MdKind::Null) => self.put("\"\""),
            (Form::Bound, _) if node.kind == NodeKind::SubrangeType => self.metadata(operand),
            (Form::Integer, MdKind::Null) => self.put("0"),
            (Form::ExpressionBound, MdKind::Node(bound)) => {
                match module.metadata.get(bound).elements().collect::<Vec<_>>()[..] {
                    [op::CONSTS, value] | [op::CONSTS, value, op::STACK_VALUE] => self.out.put_int(value as i64),
                    _ => self.metadata(operand),
                }
            }
            (Form::Size | Form::Bound | Form::Integer, MdKind::Constant(number)) => match constants.as_i64(number) {
                Some(value) if value >= 0 || !is_unsigned => self.out.put_int(value),
                _ => {
                    let value =
                        if is_unsigned { constants.as_unsigned(types, number) } else { constants.as_signed(number) };
                    // A bare size or bound has 64 bits, so a wider one keeps its type.
                    match value.filter(|value| spec.form == Form::Integer || is_unsigned && value.bits() <= 64) {
                        Some(value) => self.put(&value.to_string()),
                        None => self.metadata(operand),
                    }
                }
            },
            _ => self.metadata(operand),
        }
    }
}

/// Whether a field is shown, for the few where that depends on more than their own value.
#[inline(always)]
fn shown_by_other_fields(node: Node<'_>, field: Field) -> Option<bool> {
    use Field::*;
    const RATIONAL: u64 = dwarf::FIXED_POINT_KIND.known("Rational") as u64;
    match field {
        VirtualIndex => Some(node.number(SpFlags) & 3 != 0 || node.number(field) != 0),
        Language => Some(node.number(SourceLanguageName) == ABSENT.into()),
        PtrAuthIsAddressDiscriminated | PtrAuthIsaPointer | PtrAuthAuthenticatesNullValues => {
            Some(node.number(PtrAuthKey) != 0 || node.number(field) != 0)
        }
        Numerator | Denominator => Some(node.number(Kind) == RATIONAL),
        _ => None,
    }
}
