//! LLVM IR as plain data.
//!
//! A [`Module`] owns everything, and its parts name each other by typed 32-bit ids. Strings, types, constants,
//! attribute sets and call signatures are interned through `&self`, so that threads can build function bodies
//! side by side. Equal ids mean equal values, but the order of ids means nothing.
//!
//! The model can hold an invalid module. Only the ids have to be in range.

#[macro_use]
mod declare;

pub mod analysis;
pub mod attribute;
mod body;
mod call;
mod constant;
mod construct;
mod edit;
mod global;
mod inst;
pub mod intrinsics;
pub mod layout;
pub mod metadata;
mod module;
mod order;
mod strings;
pub mod summary;
mod triple;
mod types;
pub mod typing;
mod value;
mod view;

pub use attribute::{AttrKind, AttrList, AttrSet, AttrSetId, AttrSets, Attribute};
pub use body::{Block, BlockId, Body, InstId, Record, RecordKind, UseListOrder};
pub use call::{Bundle, Call, CallingConvention, Signature, SignatureId, Signatures, TailKind};
pub use constant::{ConstId, Constant, ConstantKind, Constants, Expr, InlineAsm};
pub use construct::{BuildError, FlagBehavior};
pub use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
pub use edit::{Editor, Position, Renumbering};
pub use global::{
    CodeModel, Comdat, ComdatId, DllStorage, Function, Global, GlobalId, GlobalKind, Linkage, Sanitizers, Selection,
    ThreadLocal, UnnamedAddr, Variable, Visibility,
};
pub use inst::{Align, Atomic, Flags, Inst, Opcode, Ordering, Predicate, RmwOp};
pub use metadata::{Attachment, Field, FieldValue, KindId, Md, MdKind, Metadata, NamedNode, Node, NodeId, NodeKind};
pub use module::{Module, Origin};
pub use order::{Order, Seen};
pub use strings::{StringId, Strings};
pub use triple::{Arch, ObjectFormat, Triple};
pub use types::{NamedStruct, StructBody, StructId, TargetType, Type, TypeId, TypeList, Types};
pub use value::{Value, ValueKind};
pub use view::{Blocks, InstView, Pairs};
