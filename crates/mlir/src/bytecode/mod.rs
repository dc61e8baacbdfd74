//! The bytecode format, versions 0 to 6.

mod read;
mod write;

pub use read::{LazyModule, read};
pub use write::{Bytecode, WriteOptions, write};

use crate::model::FloatKind;

const MAGIC: &[u8] = b"ML\xEFR";
const PADDING: u8 = 0xCB;
const SECTION_IS_ALIGNED: u8 = 0x80;

/// The last version of the bytecode format that is known.
pub const NEWEST_VERSION: u8 = 6;

/// Whether `bytes` begin as MLIR bytecode does.
pub fn is_bytecode(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

/// The version that brought each change.
pub(crate) mod version {
    pub const DIALECT_VERSIONS: u8 = 1;
    pub const REGION_SECTIONS: u8 = 2;
    pub const USE_ORDERS: u8 = 3;
    pub const OPTIONAL_ARGUMENT_LOCATIONS: u8 = 4;
    pub const PROPERTIES: u8 = 5;
    pub const NATIVE_SEGMENTS: u8 = 6;
}

/// The values are the ids in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Section {
    Strings,
    Dialects,
    Entries,
    EntryOffsets,
    Ir,
    Resources,
    ResourceOffsets,
    DialectVersion,
    Properties,
}

const SECTION_NAMES: [&str; 9] = [
    "string",
    "dialect",
    "attribute and type",
    "attribute and type offset",
    "IR",
    "resource",
    "resource offset",
    "dialect version",
    "properties",
];

/// The bits that say which parts an operation has.
mod has {
    pub const ATTRIBUTES: u8 = 1;
    pub const RESULTS: u8 = 2;
    pub const OPERANDS: u8 = 4;
    pub const SUCCESSORS: u8 = 8;
    pub const REGIONS: u8 = 16;
    pub const USE_ORDERS: u8 = 32;
    pub const PROPERTIES: u8 = 64;
}

mod resource_kind {
    pub const BLOB: u8 = 0;
    pub const BOOL: u8 = 1;
    pub const STRING: u8 = 2;
}

/// The codes of builtin attributes: their positions in MLIR's `BuiltinDialectBytecode.td`.
mod attr_code {
    pub const ARRAY: u64 = 0;
    pub const DICTIONARY: u64 = 1;
    pub const STRING: u64 = 2;
    pub const TYPED_STRING: u64 = 3;
    pub const FLAT_SYMBOL_REF: u64 = 4;
    pub const SYMBOL_REF: u64 = 5;
    pub const TYPE: u64 = 6;
    pub const UNIT: u64 = 7;
    pub const INTEGER: u64 = 8;
    pub const FLOAT: u64 = 9;
    pub const CALL_SITE: u64 = 10;
    pub const FILE_POINT: u64 = 11;
    pub const FUSED: u64 = 12;
    pub const FUSED_WITH_METADATA: u64 = 13;
    pub const NAME: u64 = 14;
    pub const UNKNOWN_LOCATION: u64 = 15;
    pub const DENSE_RESOURCE: u64 = 16;
    pub const DENSE_ARRAY: u64 = 17;
    pub const DENSE: u64 = 18;
    pub const DENSE_STRINGS: u64 = 19;
    pub const SPARSE: u64 = 20;
    pub const DISTINCT: u64 = 21;
    pub const FILE_RANGE: u64 = 22;
}

/// The codes of builtin types.
mod type_code {
    pub const INTEGER: u64 = 0;
    pub const INDEX: u64 = 1;
    pub const FUNCTION: u64 = 2;
    pub const FIRST_FLOAT: u64 = 3;
    pub const COMPLEX: u64 = 9;
    pub const MEMREF: u64 = 10;
    pub const MEMREF_WITH_SPACE: u64 = 11;
    pub const NONE: u64 = 12;
    pub const TENSOR: u64 = 13;
    pub const TENSOR_WITH_ENCODING: u64 = 14;
    pub const TUPLE: u64 = 15;
    pub const UNRANKED_MEMREF: u64 = 16;
    pub const UNRANKED_MEMREF_WITH_SPACE: u64 = 17;
    pub const UNRANKED_TENSOR: u64 = 18;
    pub const VECTOR: u64 = 19;
    pub const SCALABLE_VECTOR: u64 = 20;
    /// From MLIR 23 on. Earlier releases store these types as text, which all of them read.
    pub const FIRST_NEW_FLOAT: u64 = 21;
}

/// The float types from [`type_code::FIRST_FLOAT`] on, and those from [`type_code::FIRST_NEW_FLOAT`] on.
const FLOATS: (&[FloatKind], &[FloatKind]) = FloatKind::ALL.split_at(6);

/// MLIR 16 stored how many of a vector's last dimensions are scalable, and not a flag for each.
fn counts_scalable_dimensions(producer: &str) -> bool {
    producer.starts_with("MLIR16.")
}

/// Properties that no table lays out are written among the plain attributes, where any MLIR that knows the operation
/// finds them. A string that nothing refers to then says which they were: this, the operation's name and the
/// properties' names, with a zero byte after all but the last.
const PROPERTY_NOTE: &[u8] = b"irloom.properties\0";
