//! The data layout, and the sizes and alignments that follow from it.

mod sizes;
mod spec;

pub use sizes::{Layout, Layouts};
pub use spec::{DataLayout, PointerSpec};
