//! The words, numbers and expressions that instructions and directives are made of.

mod cursor;
mod expression;
mod lexemes;
mod number;

pub use cursor::{Cursor, Fault, Parsed, Stop, is_word_byte, lossy, same};
pub use expression::{Binary, ExprId, Function, NoSymbols, Node, Scope, Specifier, SymbolId, Unary, Value};
pub use lexemes::Lexemes;
