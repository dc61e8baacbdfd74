//! Reads, verifies and writes the files of the LLVM family, with no LLVM installed.
//!
//! [`open`] gives a [`File`], whatever it holds. Each family is a module, and a method of `File`, behind the
//! feature of its name: `llvm`, `mlir` and `amdgpu`. [`Input`] and [`Format`] are the layer beneath.

#[cfg(all(doctest, feature = "llvm"))]
#[doc = include_str!("../../../docs/rust.md")]
#[doc = include_str!("../../../README.md")]
struct Manual;

// AMDGPU assembly and code objects.
#[cfg(feature = "amdgpu")]
pub use irloom_amdgpu as amdgpu;

// What all families share.
mod error;
mod file;
mod format;
pub mod graph;
mod input;
mod output;
#[cfg(any(feature = "llvm", feature = "mlir", feature = "amdgpu"))]
mod print;
#[cfg(any(feature = "llvm", feature = "mlir", feature = "amdgpu"))]
mod read;
mod staged;

pub use error::{Error, Finding};
pub use file::{File, Loaded, open};
pub use format::{Family, Format};
pub use input::Input;
pub use irloom_base as base;
pub use irloom_base::{Diagnostic, Report, Severity};
pub use output::{Output, save};
#[cfg(any(feature = "llvm", feature = "mlir", feature = "amdgpu"))]
pub use print::member_heading;
#[cfg(feature = "amdgpu")]
pub use read::includes::IncludeFolders;

// LLVM IR, as text and bitcode.
#[cfg(feature = "llvm")]
pub mod llvm;

// MLIR, as bytecode and generic text.
#[cfg(feature = "mlir")]
pub use irloom_mlir as mlir;
