//! The generic text form.

pub(crate) mod lexemes;
pub(crate) mod lexer;
pub(crate) mod parse;
pub(crate) mod print;

/// What marks a value that no table describes. No MLIR reads it, and neither does irloom.
const OPAQUE_NAME: &str = "irloom.opaque";

/// Bytecode stores some attributes as text, where MLIR numbers `distinct` ids afresh for each, and so loses which
/// are the same. irloom writes this plus the attribute's index in the file. MLIR's own numbers never get so high.
pub(crate) const SHARED_DISTINCT_IDS: u64 = 1 << 32;
