//! Finds where a name is defined and used, across LLVM IR, MLIR, AMDGPU code and the sources beside them.

pub mod document;
mod language;
pub mod symbols;

pub use language::Language;
