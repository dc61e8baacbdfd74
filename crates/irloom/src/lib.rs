//! Reads, verifies and writes the files of the LLVM family, with no LLVM installed.
//!
//! [`Input`] opens a file and [`Format`] says what is in it. Each family is a module behind the feature of its
//! name: `llvm`, `mlir` and `amdgpu`.

// AMDGPU assembly and code objects.
#[cfg(feature = "amdgpu")]
pub use irloom_amdgpu as amdgpu;

// What all families share.
mod format;
mod input;

pub use format::{Family, Format};
pub use input::Input;
pub use irloom_base as base;
pub use irloom_base::{Diagnostic, Report, Severity};

// LLVM IR, as text and bitcode.
#[cfg(feature = "llvm")]
pub mod llvm;

// MLIR, as bytecode and generic text.
#[cfg(feature = "mlir")]
pub use irloom_mlir as mlir;
