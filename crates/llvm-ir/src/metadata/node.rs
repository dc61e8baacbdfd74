//! Reading and building one node.

use super::schema::{Field, FieldSpec, NodeKind};
use crate::value::{tag, unpack};
use crate::{ConstId, Origin, StringId};
use std::fmt;

id! {
    /// A metadata node of a module.
    NodeId
}

/// An operand of a metadata node, in 32 bits. [`kind`](Self::kind) opens it.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Md(pub(crate) u32);

/// What an operand of a node is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MdKind {
    /// `null`
    Null,
    /// Another node.
    Node(NodeId),
    /// `!"text"`
    String(StringId),
    /// A constant, with its type.
    Constant(ConstId),
}

impl Md {
    /// `null`
    pub const NULL: Self = Self(0);

    /// What the operand is.
    #[inline]
    pub const fn kind(self) -> MdKind {
        match unpack(self.0) {
            (tag::NODE, index) => MdKind::Node(NodeId(index)),
            (tag::STRING, index) => MdKind::String(StringId(index)),
            (tag::CONSTANT, index) => MdKind::Constant(ConstId(index)),
            _ => MdKind::Null,
        }
    }

    /// Whether the operand is `null`.
    #[inline]
    pub const fn is_null(self) -> bool {
        self.0 == Self::NULL.0
    }

    /// The node, if the operand is one.
    #[inline]
    pub const fn as_node(self) -> Option<NodeId> {
        if let (tag::NODE, index) = unpack(self.0) { Some(NodeId(index)) } else { None }
    }

    /// The string, if the operand is one.
    #[inline]
    pub const fn as_string(self) -> Option<StringId> {
        if let (tag::STRING, index) = unpack(self.0) { Some(StringId(index)) } else { None }
    }

    /// The constant, if the operand is one.
    #[inline]
    pub const fn as_constant(self) -> Option<ConstId> {
        if let (tag::CONSTANT, index) = unpack(self.0) { Some(ConstId(index)) } else { None }
    }
}

impl fmt::Debug for Md {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind().fmt(f)
    }
}

/// A view of one metadata node. A field that its kind does not have reads as null or zero.
#[derive(Clone, Copy, Debug)]
pub struct Node<'a> {
    /// What kind of node it is.
    pub kind: NodeKind,
    /// Whether it differs from every other node, even one with the same contents.
    pub is_distinct: bool,
    /// Where it is defined.
    pub origin: Origin,
    pub(super) words: &'a [u32],
}

/// Where the operands start among `len` words of a node of `kind`.
#[inline]
pub(super) fn first_operand(kind: NodeKind, len: usize) -> usize {
    if kind == NodeKind::Expression { len } else { kind.schema().number_words.into() }
}

impl<'a> Node<'a> {
    /// All its operands: those of a tuple, or the fields of a debug-info node that are not numbers.
    #[inline]
    pub fn operands(&self) -> impl DoubleEndedIterator<Item = Md> + ExactSizeIterator + Clone + use<'a> {
        self.words[first_operand(self.kind, self.words.len())..].iter().map(|&word| Md(word))
    }

    /// The operand at `position`, or null past the end.
    #[inline]
    pub fn operand_at(&self, position: usize) -> Md {
        let operands = &self.words[first_operand(self.kind, self.words.len())..];
        operands.get(position).map_or(Md::NULL, |&word| Md(word))
    }

    /// A field that is an operand.
    #[inline]
    pub fn operand(&self, field: Field) -> Md {
        self.kind.schema().operand_words[field as usize].map_or(Md::NULL, |word| Md(self.words[usize::from(word)]))
    }

    /// A field that is a number. A signed one is in the low 32 bits.
    #[inline]
    pub fn number(&self, field: Field) -> u64 {
        self.kind.schema().get(field).filter(|spec| !spec.form.is_operand()).map_or(0, |spec| self.number_of(spec))
    }

    /// An operand, by its row in the schema of this node's kind.
    #[inline]
    pub fn operand_of(&self, spec: &FieldSpec) -> Md {
        Md(self.words[usize::from(spec.word)])
    }

    /// A number, by its row in the schema of this node's kind.
    #[inline]
    pub fn number_of(&self, spec: &FieldSpec) -> u64 {
        let word = usize::from(spec.word);
        u64::from(self.words[word]) | if spec.form.is_wide() { u64::from(self.words[word + 1]) << 32 } else { 0 }
    }

    /// The elements of a `!DIExpression`. Any other node has none.
    #[inline]
    pub fn elements(&self) -> impl ExactSizeIterator<Item = u64> + Clone + use<'a> {
        let words = if self.kind == NodeKind::Expression { self.words } else { &[] };
        words.as_chunks().0.iter().map(|&[low, high]| u64::from(low) | u64::from(high) << 32)
    }
}

/// Nodes are equal when they would be merged if neither were distinct.
impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind && self.words == other.words
    }
}

impl Eq for Node<'_> {}

impl std::hash::Hash for Node<'_> {
    #[inline]
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u8(self.kind as u8);
        u32::hash_slice(self.words, state);
    }
}

/// A node that is being put together. [`restart`](Self::restart) reuses its storage.
#[derive(Clone, Debug)]
pub struct Draft {
    kind: NodeKind,
    /// Whether the node is to differ from every other.
    pub is_distinct: bool,
    /// Where it is defined.
    pub origin: Origin,
    words: Vec<u32>,
}

impl Draft {
    /// A node of `kind` whose fields have their defaults.
    pub fn new(kind: NodeKind) -> Self {
        let mut draft = Self { kind, is_distinct: false, origin: Origin::NONE, words: Vec::new() };
        draft.restart(kind);
        draft
    }

    /// `!{operands}`
    pub fn tuple(operands: impl IntoIterator<Item = Md>) -> Self {
        Self { words: operands.into_iter().map(|operand| operand.0).collect(), ..Self::new(NodeKind::Tuple) }
    }

    /// `!DIExpression(elements)`
    pub fn expression(elements: impl IntoIterator<Item = u64>) -> Self {
        let mut draft = Self::new(NodeKind::Expression);
        elements.into_iter().for_each(|element| draft.push_element(element));
        draft
    }

    /// Starts again, as a node of `kind` whose fields have their defaults.
    #[inline]
    pub fn restart(&mut self, kind: NodeKind) {
        (self.kind, self.is_distinct) = (kind, false);
        self.words.clear();
        self.words.extend_from_slice(kind.schema().defaults());
    }

    /// The node so far.
    #[inline]
    pub fn view(&self) -> Node<'_> {
        Node { kind: self.kind, is_distinct: self.is_distinct, origin: self.origin, words: &self.words }
    }

    /// Adds an operand to a tuple or a `!GenericDINode`.
    #[inline]
    pub fn push_operand(&mut self, operand: Md) {
        debug_assert!(matches!(self.kind, NodeKind::Tuple | NodeKind::Generic));
        self.words.push(operand.0);
    }

    /// Adds an element to a `!DIExpression`.
    pub fn push_element(&mut self, element: u64) {
        debug_assert_eq!(self.kind, NodeKind::Expression);
        self.words.extend([element as u32, (element >> 32) as u32]);
    }

    /// Sets a field that is an operand, if this kind of node has it.
    pub fn set_operand(&mut self, field: Field, operand: impl Into<Md>) -> &mut Self {
        if let Some(spec) = self.kind.schema().get(field).filter(|spec| spec.form.is_operand()) {
            self.set_operand_of(spec, operand.into());
        }
        self
    }

    /// Sets a field that is a number, if this kind of node has it.
    pub fn set_number(&mut self, field: Field, number: u64) -> &mut Self {
        if let Some(spec) = self.kind.schema().get(field).filter(|spec| !spec.form.is_operand()) {
            self.set_number_of(spec, number);
        }
        self
    }

    /// Sets an operand, by its row in the schema of this node's kind.
    #[inline]
    pub fn set_operand_of(&mut self, spec: &FieldSpec, operand: Md) {
        self.words[usize::from(spec.word)] = operand.0;
    }

    /// Sets a number, by its row in the schema of this node's kind.
    #[inline]
    pub fn set_number_of(&mut self, spec: &FieldSpec, number: u64) {
        self.words[usize::from(spec.word)] = number as u32;
        if spec.form.is_wide() {
            self.words[usize::from(spec.word) + 1] = (number >> 32) as u32;
        }
    }
}

impl From<Node<'_>> for Draft {
    fn from(node: Node<'_>) -> Self {
        Self { kind: node.kind, is_distinct: node.is_distinct, origin: node.origin, words: node.words.into() }
    }
}
