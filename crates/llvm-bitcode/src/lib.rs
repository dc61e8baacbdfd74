//! LLVM bitcode: a reader for what LLVM 3.1 to 22 wrote, and a writer for 22. Both work on function bodies in
//! parallel, with the same result on any number of threads.
//!
//! [`File`] finds the modules in a file, [`Reader`] reads one of them, and [`write()`] writes one. [`bitstream`] is
//! the raw layer of blocks and records beneath them.

pub mod bitstream;
pub mod codes;
mod file;
mod node_layout;
mod read;
mod summary_layout;
mod write;

pub use file::{File, ModuleEntry};
pub use read::{Reader, read};
pub use write::write;
