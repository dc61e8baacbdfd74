//! The fields of debug-info nodes as typed values, read and checked by their schemas.

use super::{ABSENT, Draft, Field, FieldSpec, Form, Md, MdKind, NodeId, NodeKind, dwarf};
use crate::{BuildError, ConstId, Module, TypeId};

/// What a field of a debug-info node holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldValue<'a> {
    /// Nothing.
    Null,
    /// Another node.
    Node(NodeId),
    /// A string. To set a named number or flags, it may be their spelling: `DW_TAG_member`, `DIFlagA | DIFlagB`.
    Text(&'a [u8]),
    /// A constant, where a field takes any metadata, or an integer that is too wide for [`Integer`](Self::Integer).
    Constant(ConstId),
    /// A number, or the bits of flags.
    Integer(i128),
    /// `true` or `false`.
    Bool(bool),
    /// A number that has a name, such as `DW_TAG_member`.
    Named(u32, &'static str),
}

macro_rules! conversions {
    ($($from:ty => |$value:ident| $into:expr;)*) => {$(
        impl<'a> From<$from> for FieldValue<'a> {
            fn from($value: $from) -> Self {
                $into
            }
        }
    )*};
}

conversions! {
    NodeId => |node| Self::Node(node);
    Option<NodeId> => |node| node.map_or(Self::Null, Self::Node);
    &'a str => |text| Self::Text(text.as_bytes());
    &'a [u8] => |text| Self::Text(text);
    ConstId => |constant| Self::Constant(constant);
    bool => |value| Self::Bool(value);
    i32 => |number| Self::Integer(number.into());
    u32 => |number| Self::Integer(number.into());
    i64 => |number| Self::Integer(number.into());
    u64 => |number| Self::Integer(number.into());
}

impl Module {
    /// A field of a debug-info node. It is null if that kind of node has no such field.
    pub fn field(&self, node: NodeId, field: Field) -> FieldValue<'_> {
        let node = self.metadata.get(node);
        let Some(spec) = node.kind.schema().get(field) else { return FieldValue::Null };
        if !spec.form.is_operand() {
            return match (spec.form, node.number_of(spec)) {
                (_, number) if spec.default == ABSENT && number == u64::from(ABSENT) => FieldValue::Null,
                (Form::Bool, number) => FieldValue::Bool(number != 0),
                (Form::Signed, number) => (number as i32).into(),
                (Form::Named(names), number) if let Some(name) = names.name(number) => {
                    FieldValue::Named(number as u32, name)
                }
                (_, number) => number.into(),
            };
        }
        match node.operand_of(spec).kind() {
            MdKind::Null if spec.form == Form::Size => FieldValue::Integer(0),
            MdKind::Null => FieldValue::Null,
            MdKind::Node(other) => FieldValue::Node(other),
            MdKind::String(text) => FieldValue::Text(&self.strings[text]),
            MdKind::Constant(constant) => {
                let number = match spec.form {
                    Form::Node => None,
                    form if form == Form::Size || node.number(Field::IsUnsigned) == 1 => {
                        self.constants.as_unsigned(&self.types, constant)
                    }
                    _ => self.constants.as_signed(constant),
                };
                let number = number.and_then(|number| number.try_into().ok());
                number.map_or(FieldValue::Constant(constant), FieldValue::Integer)
            }
        }
    }

    /// Every field of a debug-info node, in the order of the text.
    pub fn fields(&self, node: NodeId) -> impl Iterator<Item = (Field, FieldValue<'_>)> {
        self.metadata.kind(node).schema().fields.iter().map(move |spec| (spec.field, self.field(node, spec.field)))
    }

    /// The debug-info node with these fields, and the defaults of the others. It is an existing one if that is equal.
    ///
    /// # Errors
    /// If `kind` has no such field or needs another, or a value does not suit its field.
    pub fn add_node(&mut self, kind: NodeKind, fields: &[(Field, FieldValue<'_>)]) -> Result<NodeId, BuildError> {
        let draft = self.draft(kind, fields)?;
        Ok(self.metadata.intern(&draft))
    }

    /// The same, for a `distinct` node. [`set_field`](Self::set_field) can make it refer to itself.
    ///
    /// # Errors
    /// Those of [`add_node`](Self::add_node).
    pub fn add_distinct_node(
        &mut self,
        kind: NodeKind,
        fields: &[(Field, FieldValue<'_>)],
    ) -> Result<NodeId, BuildError> {
        let mut draft = self.draft(kind, fields)?;
        draft.is_distinct = true;
        Ok(self.metadata.push(&draft))
    }

    /// `!{operands}`. It is an existing node if that is equal.
    pub fn add_tuple(&mut self, operands: impl IntoIterator<Item = impl Into<Md>>) -> NodeId {
        self.metadata.intern(&Draft::tuple(operands.into_iter().map(Into::into)))
    }

    /// Changes a field of a node, for everything that refers to the node.
    ///
    /// # Errors
    /// If the node has no such field, or `value` does not suit it.
    pub fn set_field(&mut self, node: NodeId, field: Field, value: FieldValue<'_>) -> Result<(), BuildError> {
        if !self.metadata.has(node) {
            return Err(BuildError::new("the node is not in this module"));
        }
        let mut draft = Draft::from(self.metadata.get(node));
        self.fill(&mut draft, field, value)?;
        self.metadata.set(node, &draft);
        Ok(())
    }

    fn draft(&mut self, kind: NodeKind, fields: &[(Field, FieldValue<'_>)]) -> Result<Draft, BuildError> {
        let is_missing = |spec: &&FieldSpec| spec.is_required && fields.iter().all(|given| given.0 != spec.field);
        if let Some(spec) = kind.schema().fields.iter().find(is_missing) {
            return Err(BuildError::new(format!("`!{kind}` needs the field `{}`", spec.field)));
        } else if kind == NodeKind::Missing {
            return Err(BuildError::new("a node needs a kind"));
        }
        let mut draft = Draft::new(kind);
        fields.iter().try_for_each(|&(field, value)| self.fill(&mut draft, field, value))?;
        let is_definition = draft.view().number(Field::SpFlags) as u32 & dwarf::subprogram_flag::DEFINITION != 0;
        draft.is_distinct = is_definition || matches!(kind, NodeKind::CompileUnit | NodeKind::AssignId);
        Ok(draft)
    }

    fn fill(&mut self, draft: &mut Draft, field: Field, value: FieldValue<'_>) -> Result<(), BuildError> {
        let kind = draft.view().kind;
        let spec = kind.schema().get(field);
        let spec = spec.ok_or_else(|| BuildError::new(format!("`!{kind}` has no field `{field}`")))?;
        let filled = if spec.form.is_operand() {
            let operand = self.field_operand(spec, value).filter(|operand| !(spec.is_never_null && operand.is_null()));
            operand.map(|operand| draft.set_operand_of(spec, operand))
        } else {
            field_number(spec, value).map(|number| draft.set_number_of(spec, number))
        };
        filled.ok_or_else(|| BuildError::new(format!("`{field}` of `!{kind}` takes {}", wanted(spec))))
    }

    fn field_operand(&mut self, spec: &FieldSpec, value: FieldValue<'_>) -> Option<Md> {
        use {FieldValue as V, Form::*};
        let int = |number: i64| self.constants.int(&self.types, TypeId::I64, number).into();
        Some(match (spec.form, value) {
            (Integer, V::Integer(number)) => self.constants.number_of_any_width(&self.types, number.into())?.into(),
            (Integer, V::Constant(id)) if self.constants.has(id) && self.constants.as_signed(id).is_some() => id.into(),
            (Integer, _) => return None,
            (_, V::Null) | (Text, V::Text([])) | (Size, V::Integer(0)) => Md::NULL,
            (Text | OptionalText | Node, V::Text(text)) => self.strings.intern(text).into(),
            (Text | OptionalText, _) => return None,
            (_, V::Node(node)) if self.metadata.has(node) => node.into(),
            (_, V::Constant(constant)) if self.constants.has(constant) => constant.into(),
            (Size, V::Integer(number)) => int(u64::try_from(number).ok()? as i64),
            (Bound, V::Integer(number)) => int(number.try_into().ok()?),
            (ExpressionBound, V::Integer(number)) => {
                self.metadata.intern(&Draft::expression([dwarf::op::CONSTS, i64::try_from(number).ok()? as u64])).into()
            }
            _ => return None,
        })
    }
}

fn field_number(spec: &FieldSpec, value: FieldValue<'_>) -> Option<u64> {
    use FieldValue as V;
    let up_to = |max: u64, number: i128| u64::try_from(number).ok().filter(|&number| number <= max);
    match (spec.form, value) {
        (_, V::Null) => Some(spec.default.into()),
        (Form::Bool, V::Bool(value)) => Some(value.into()),
        (Form::Unsigned(max), V::Integer(number)) => up_to(max, number),
        (Form::Signed, V::Integer(number)) => i32::try_from(number).ok().map(|number| number as u64),
        (Form::Named(names), V::Integer(number)) => up_to(names.max.into(), number),
        (Form::Named(names), V::Named(_, name)) => names.number(name.as_bytes()).map(u64::from),
        (Form::Named(names), V::Text(name)) => names.number(name).map(u64::from),
        (Form::Flags(_), V::Integer(bits)) => up_to(u32::MAX.into(), bits),
        (Form::Flags(names), V::Text(text)) => {
            let mut words = text.split(|&byte| byte == b'|');
            words.try_fold(0, |bits, word| Some(bits | u64::from(names.bits(word.trim_ascii())?)))
        }
        _ => None,
    }
}

fn wanted(spec: &FieldSpec) -> String {
    match spec.form {
        Form::Node => "a node of this module".into(),
        Form::Text if spec.is_never_null => "a string that is not empty".into(),
        Form::Text | Form::OptionalText => "a string".into(),
        Form::Size => "an unsigned number of 64 bits, or a node".into(),
        Form::Bound | Form::ExpressionBound => "a signed number of 64 bits, or a node".into(),
        Form::Integer => "an integer".into(),
        Form::Unsigned(max) => format!("a number from 0 to {max}"),
        Form::Signed => "a signed number of 32 bits".into(),
        Form::Bool => "true or false".into(),
        Form::Named(names) => format!("a {}", names.what),
        Form::Flags(names) => format!("the bits or names of `{}…`", names.prefix),
    }
}
