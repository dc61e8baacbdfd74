//! Every bound on what an input may ask for. Each lies well above real use; past one, a reader refuses at once.

/// How deep types, constants, metadata, attributes, regions and expressions may nest.
pub const NESTING: u32 = 2_000;

/// The largest text input, in bytes. Places in a file are 32-bit offsets.
pub const TEXT_BYTES: usize = u32::MAX as usize;

/// A fuzzer would spend all its time on the few bytes that rightly ask for a gigabyte, so it meets these limits sooner.
const GIB: u64 = if cfg!(fuzzing) { 1 << 18 } else { 1 << 30 };

/// The most bytes that one compressed member may produce.
pub const EXPANDED_BYTES: u64 = 4 * GIB;

/// The most bytes that the padding and filling directives of one assembly source may produce.
pub const FILLED_BYTES: u64 = GIB;

/// How deep macro calls and included files may nest.
pub const MACRO_DEPTH: u32 = 256;

/// The most text, in bytes, that the macros and repeats of one source may expand to.
pub const MACRO_EXPANSION_BYTES: u64 = GIB;

/// How deep the lists and maps of a GPU kernel's metadata may nest.
pub const METADATA_DEPTH: u32 = 100;

/// The widest integer type, in bits. It is LLVM's own bound.
pub const INTEGER_BITS: u32 = 1 << 23;

/// The most blocks in a control-flow graph that is laid out as a picture.
pub const DRAWN_BLOCKS: usize = 5_000;

/// The most rows that the edges of such a picture may enter, summed over the edges.
pub const DRAWN_EDGE_ROWS: usize = 200_000;

/// The longest search query, in bytes.
pub const QUERY_BYTES: usize = 64 << 10;

/// The most terms in a query.
pub const QUERY_TERMS: usize = 1_024;

/// How deep the groups and negations of a query may nest.
pub const QUERY_DEPTH: usize = 64;

/// The most words in a phrase, and the most that may stand between them.
pub const PHRASE_WORDS: usize = 100;

/// The most memory for one compiled regular expression or wildcard.
pub const REGEX_BYTES: usize = 2 << 20;

/// The most memory for all of those in a query.
pub const QUERY_REGEX_BYTES: usize = 32 << 20;

/// How deep in brackets the definitions of C, C++ and Rust are looked for.
pub const SOURCE_NESTING: usize = 128;

/// The most bytes of code in one top-level item of those languages whose definitions are looked for.
pub const SOURCE_ITEM_BYTES: usize = 1 << 20;

/// The most steps that tree-sitter may take for each of those bytes.
pub const SOURCE_PARSER_STEPS: usize = 20;

/// The most steps that it may take in an item after a syntax error. These are far slower.
pub const SOURCE_RECOVERY_STEPS: usize = 50_000;
