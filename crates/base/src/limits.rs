//! Every bound on what an input may ask for. Each lies well above real use; past one, a reader refuses at once.

/// How deep types, constants, metadata, attributes, regions and expressions may nest.
pub const NESTING: u32 = 2_000;

/// The largest text input, in bytes. Places in a file are 32-bit offsets.
pub const TEXT_BYTES: usize = u32::MAX as usize;

/// The most bytes that one compressed member may produce.
pub const EXPANDED_BYTES: u64 = 4 << 30;

/// The most bytes that the padding and filling directives of one assembly source may produce.
pub const FILLED_BYTES: u64 = 1 << 30;

/// How deep macro calls and included files may nest.
pub const MACRO_DEPTH: u32 = 256;

/// The most text, in bytes, that the macros and repeats of one source may expand to.
pub const MACRO_EXPANSION_BYTES: u64 = 1 << 30;

/// How deep the lists and maps of a GPU kernel's metadata may nest.
pub const METADATA_DEPTH: u32 = 100;

/// The widest integer type, in bits. It is LLVM's own bound.
pub const INTEGER_BITS: u32 = 1 << 23;

/// The most blocks in a control-flow graph that is laid out as a picture.
pub const DRAWN_BLOCKS: usize = 5_000;

/// The most rows that the edges of such a picture may enter, summed over the edges.
pub const DRAWN_EDGE_ROWS: usize = 200_000;
