//! The text form of LLVM IR: a parser that reports every error in one run, and a printer that writes what
//! `llvm-dis` writes. Both work on large modules in parallel, with the same result on any number of threads.
//!
//! ```
//! use irloom_llvm_text::{Options, parse, to_text};
//!
//! let parsed = parse(b"define i8 @first(i8* %p) { %v = load i8* %p  ret i8 %v }", Options::default());
//! assert!(to_text(&parsed.module).ends_with("  %v = load i8, ptr %p, align 1\n  ret i8 %v\n}\n"));
//! ```

mod chars;
mod float;
mod parse;
mod print;

pub use parse::{Lexemes, Options, Parsed, parse, parse_attributes, parse_constant, parse_type};
pub use print::{Describer, Excerpt, Excerpts, PrintOptions, describe_name, describe_type, print, to_text};
