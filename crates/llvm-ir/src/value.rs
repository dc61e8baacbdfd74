//! Operands.

use crate::{BlockId, ConstId, InstId, Md, NodeId, StringId};
use std::fmt;

/// The bits of an operand that hold its index. The others say what kind of thing it is.
pub(crate) const INDEX_BITS: u32 = 28;
const INDEX_MASK: u32 = (1 << INDEX_BITS) - 1;

pub(crate) mod tag {
    pub const NULL: u32 = 0;
    pub const NODE: u32 = 1;
    pub const STRING: u32 = 2;
    pub const CONSTANT: u32 = 3;
    pub const INST: u32 = 4;
    pub const ARGUMENT: u32 = 5;
    pub const BLOCK: u32 = 6;
    pub const WRAPPED: u32 = 7;
    pub const ARG_LIST: u32 = 8;
    pub const PLACEHOLDER: u32 = 9;
}

#[inline]
pub(crate) const fn pack(tag: u32, index: u32) -> u32 {
    tag << INDEX_BITS | index & INDEX_MASK
}

#[inline]
pub(crate) const fn unpack(word: u32) -> (u32, u32) {
    (word >> INDEX_BITS, word & INDEX_MASK)
}

/// An operand of an instruction or of a debug record, in 32 bits. [`kind`](Self::kind) opens it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(pub(crate) u32);

/// What an operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    /// The result of an instruction of the same function.
    Inst(InstId),
    /// An argument of the same function, by position.
    Argument(u32),
    /// A block of the same function.
    Block(BlockId),
    /// A constant, the address of a global, or inline assembly.
    Constant(ConstId),
    /// `metadata !0`
    Node(NodeId),
    /// `metadata !"text"`
    String(StringId),
    /// `metadata i32 %x`. [`Body::wrapped`](crate::Body::wrapped) has the one value inside.
    Wrapped,
    /// `metadata !DIArgList(…)`. [`Body::wrapped`](crate::Body::wrapped) has the values inside.
    ArgList,
    /// A reader's stand-in for a value that it has not met yet. A finished body has none.
    Placeholder(u32),
}

impl Value {
    /// How many things of one kind an operand can tell apart.
    pub const LIMIT: usize = 1 << INDEX_BITS;

    /// The argument at `position`.
    #[inline]
    pub const fn argument(position: u32) -> Self {
        Self(pack(tag::ARGUMENT, position))
    }

    /// A stand-in, to be replaced through [`Body::resolve_placeholders`](crate::Body::resolve_placeholders).
    #[inline]
    pub const fn placeholder(number: u32) -> Self {
        Self(pack(tag::PLACEHOLDER, number))
    }

    /// What the operand is.
    #[inline]
    pub const fn kind(self) -> ValueKind {
        match unpack(self.0) {
            (tag::INST, index) => ValueKind::Inst(InstId(index)),
            (tag::ARGUMENT, index) => ValueKind::Argument(index),
            (tag::BLOCK, index) => ValueKind::Block(BlockId(index)),
            (tag::CONSTANT, index) => ValueKind::Constant(ConstId(index)),
            (tag::NODE, index) => ValueKind::Node(NodeId(index)),
            (tag::STRING, index) => ValueKind::String(StringId(index)),
            (tag::WRAPPED, _) => ValueKind::Wrapped,
            (tag::ARG_LIST, _) => ValueKind::ArgList,
            (_, index) => ValueKind::Placeholder(index),
        }
    }

    #[inline]
    fn index_if(self, wanted: u32) -> Option<u32> {
        let (tag, index) = unpack(self.0);
        (tag == wanted).then_some(index)
    }

    /// The instruction, if the operand is the result of one.
    #[inline]
    pub fn as_inst(self) -> Option<InstId> {
        self.index_if(tag::INST).map(InstId)
    }

    /// The block, if the operand is one.
    #[inline]
    pub fn as_block(self) -> Option<BlockId> {
        self.index_if(tag::BLOCK).map(BlockId)
    }

    /// The constant, if the operand is one.
    #[inline]
    pub fn as_constant(self) -> Option<ConstId> {
        self.index_if(tag::CONSTANT).map(ConstId)
    }

    /// The metadata node, if the operand is one.
    #[inline]
    pub fn as_node(self) -> Option<NodeId> {
        self.index_if(tag::NODE).map(NodeId)
    }

    /// The stand-in's number, if the operand is one.
    #[inline]
    pub fn as_placeholder(self) -> Option<u32> {
        self.index_if(tag::PLACEHOLDER)
    }

    /// Whether the operand belongs to one function: an instruction, an argument or a block.
    #[inline]
    pub fn is_local(self) -> bool {
        matches!(unpack(self.0).0, tag::INST | tag::ARGUMENT | tag::BLOCK)
    }
}

macro_rules! tagged {
    ($($from:ty => $tag:ident for $($into:ident),+;)*) => {$($(
        impl From<$from> for $into {
            #[inline]
            fn from(id: $from) -> Self {
                Self(pack(tag::$tag, id.0))
            }
        }
    )+)*};
}

tagged! {
    InstId => INST for Value;
    BlockId => BLOCK for Value;
    ConstId => CONSTANT for Value, Md;
    NodeId => NODE for Value, Md;
    StringId => STRING for Value, Md;
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kind().fmt(f)
    }
}
