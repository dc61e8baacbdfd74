//! What every irloom format shares: places in a file, diagnostics, limits, interning, output and threading.

mod append;
pub mod decimal;
mod diagnostic;
mod emit;
pub mod hash;
mod in_order;
mod intern;
mod lexeme;
pub mod limits;
pub mod memory;
pub mod parallel;
mod source;
mod stack;
mod stray;

pub use append::SharedWords;
pub use diagnostic::{Diagnostic, Label, Place, Report, Severity};
pub use emit::Emit;
pub use in_order::InOrder;
pub use intern::Interner;
pub use lexeme::{Lexeme, LexemeKind};
pub use source::{BYTE_ORDER_MARK, FileId, LineIndex, Position, SourceFile, Span};
pub use stack::descend;
pub use stray::describe_stray;
