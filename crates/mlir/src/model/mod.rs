//! A module in memory: operations in [`Ir`], and the attributes and types that they refer to in [`Context`].

mod affine;
mod attribute;
mod context;
mod dense;
mod edit;
mod float;
mod integer;
mod ir;
mod parallel;
pub(crate) mod rules;
mod types;
mod uses;
mod walk;

pub use affine::{AffineExpr, AffineExprs, AffineMap, AffineOperator, IntegerSet};
pub use attribute::{AttrKind, Blob, DialectText, Encoded, Field, FileRange, Location, Opaque, TextPiece};
pub use context::{Attr, Context, OpName, Str, Type};
pub(crate) use context::{Entry, Node};
pub use dense::{ElementLayout, Elements, Number, Scalar};
pub(crate) use dense::{pack_bits, pack_flags};
pub use edit::NewOp;
pub use float::FloatKind;
pub use integer::Integer;
pub use ir::{Argument, Block, Ir, Op, Owner, Region, UseOrder, Value};
pub(crate) use ir::{OpData, Run, Shift, ValueData};
pub(crate) use parallel::lock_soon;
pub use types::{DYNAMIC, Signedness, TypeKind};
pub use uses::Uses;
pub use walk::{Step, Walk};

use crate::dialect::{Release, Tables};
use irloom_base::Diagnostic;
use rustc_hash::FxHashMap;
use std::sync::OnceLock;

/// The contents of one MLIR file.
#[derive(Clone, Debug)]
pub struct Module {
    /// The strings, attributes, types and operation names.
    pub context: Context,
    /// The operations, regions, blocks and values.
    pub ir: Ir,
    /// The data kept beside the operations, such as weights.
    pub resources: Vec<Resource>,
    /// Where each key was among the `resources` when one was first looked up. It is only a hint, as they may change.
    resource_places: OnceLock<FxHashMap<Str, usize>>,
    pub(crate) origin: Origin,
    /// How many operations have regions that a [`LazyModule`](crate::LazyModule) has yet to load.
    pub(crate) unloaded: usize,
}

/// What a module was read from.
#[derive(Clone, Debug, Default)]
pub(crate) enum Origin {
    #[default]
    Built,
    Text,
    Bytecode(Box<BytecodeOrigin>),
}

/// What the writer has to keep of a file, so that the indices inside undecoded bytes stay right.
#[derive(Clone, Debug)]
pub(crate) struct BytecodeOrigin {
    pub version: u8,
    /// The name and length of each section.
    pub sections: Vec<(&'static str, u64)>,
    pub strings: Vec<Str>,
    pub attrs: Vec<Attr>,
    pub types: Vec<Type>,
    /// The owner and key of each dialect resource.
    pub resource_handles: Vec<(Str, Str)>,
    pub dialect_versions: Vec<(Str, Blob)>,
    /// A finding for each attribute or type that has no text that parses, for the verifier to report.
    pub unread: Vec<Diagnostic>,
}

/// A named piece of data that is stored apart from the operations.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resource {
    /// The dialect or tool that it belongs to.
    pub owner: Str,
    /// Whether the owner is a tool and not a dialect.
    pub external: bool,
    /// Its name among the owner's resources.
    pub key: Str,
    /// Its contents.
    pub value: ResourceValue,
}

/// The contents of a [`Resource`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ResourceValue {
    /// Bytes.
    Blob {
        /// The power of two that their offset in a bytecode file is a multiple of.
        alignment: u32,
        /// The bytes.
        data: Blob,
    },
    /// A flag.
    Bool(bool),
    /// A string.
    String(Str),
    /// The file names the resource but leaves out its contents.
    Elided,
}

impl Module {
    /// A module with no operations, whose dialects are those that `tables` has for `producer`.
    pub fn new(tables: &Tables, producer: &str) -> Self {
        let context = Context::new(Release::new(tables, producer));
        let (resources, resource_places) = Default::default();
        Self { context, ir: Ir::new(), resources, resource_places, origin: Origin::Built, unloaded: 0 }
    }

    /// The tool and release that the module is for, such as `MLIR22.1.8`. It selects the dialect tables.
    pub fn producer(&self) -> &str {
        self.context.release.producer()
    }

    /// The version of the bytecode that the module was read from.
    pub fn bytecode_version(&self) -> Option<u8> {
        self.bytecode_origin().map(|origin| origin.version)
    }

    pub(crate) fn bytecode_origin(&self) -> Option<&BytecodeOrigin> {
        match &self.origin {
            Origin::Bytecode(origin) => Some(origin),
            Origin::Built | Origin::Text => None,
        }
    }

    /// The full name of an operation, such as `func.call`.
    pub fn op_name(&self, op: Op) -> &[u8] {
        self.context.op_name(self.ir.name(op))
    }

    /// The property, or else the attribute, that `op` has under `name`.
    pub fn attribute(&self, op: Op, name: &str) -> Option<Attr> {
        let property = self.ir.properties(op).and_then(|properties| self.context.lookup(properties, name));
        property.or_else(|| self.context.lookup(self.ir.attributes(op), name))
    }

    /// The name that `op` defines as a symbol, as a function does.
    pub fn symbol_name(&self, op: Op) -> Option<&[u8]> {
        match self.context.attr(self.attribute(op, "sym_name")?) {
            AttrKind::String(name) => Some(name),
            AttrKind::Encoded(encoded) => match *encoded.fields {
                [Field::String(name)] => Some(self.context.bytes(name)),
                _ => None,
            },
            _ => None,
        }
    }

    /// The elements of a `dense` or `dense_resource` attribute, or of a dialect's wrapper around one.
    pub fn elements(&self, attr: Attr) -> Option<Elements<'_>> {
        let AttrKind::DenseResource { ty, .. } = *self.context.attr(attr) else { return self.context.elements(attr) };
        Elements::of_shaped(&self.context, ty, self.element_data(attr)?)
    }

    /// The [`data`](Elements::data) of such an attribute, which a clone shares.
    pub fn element_data(&self, attr: Attr) -> Option<&Blob> {
        let key = match self.context.attr(self.context.unwrapped(attr)) {
            AttrKind::Dense { data, .. } | AttrKind::DenseArray { data, .. } => return Some(data),
            AttrKind::DenseResource { key, .. } => *key,
            _ => return None,
        };
        let is_builtin = |resource: &Resource| !resource.external && self.context.bytes(resource.owner) == b"builtin";
        let places = self.resource_places.get_or_init(|| self.resources.iter().map(|it| it.key).zip(0..).collect());
        let likely = places.get(&key).and_then(|&place| self.resources.get(place));
        match &likely
            .into_iter()
            .chain(&self.resources)
            .find(|resource| resource.key == key && is_builtin(resource))?
            .value
        {
            ResourceValue::Blob { data, .. } => Some(data),
            _ => None,
        }
    }

    /// Refuses a module with regions yet to load, as printing or writing it would lose them.
    pub(crate) fn require_loaded(&self) -> Result<(), Box<Diagnostic>> {
        if self.unloaded == 0 {
            return Ok(());
        }
        let message = format!("the regions of {} operations are not loaded", self.unloaded);
        Err(Diagnostic::error("not-loaded", message).with_help("call `LazyModule::into_module` first").into())
    }
}
