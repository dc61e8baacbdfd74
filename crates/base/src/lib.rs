//! What every irloom format shares: places in a file, diagnostics, limits, output buffers and threading.

mod diagnostic;
mod emit;
pub mod limits;
pub mod parallel;
mod source;
mod stack;

pub use diagnostic::{Diagnostic, Label, Place, Report, Severity};
pub use emit::Emit;
pub use source::{BYTE_ORDER_MARK, FileId, LineIndex, Position, SourceFile, Span};
pub use stack::descend;
