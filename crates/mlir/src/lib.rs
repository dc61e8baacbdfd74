//! Reads, checks, edits and writes MLIR bytecode and generic text, of any dialect and release, without MLIR.
//!
//! ```
//! use irloom_mlir::{PrintOptions, Printer, ReadOptions, WriteOptions};
//!
//! let text = br#"%0 = "arith.constant"() <{value = 7 : i32}> : () -> i32"#;
//! let mut module = irloom_mlir::parse(text, &ReadOptions::default())?;
//! let constant = module.ir.walk().ops().find(|&op| module.op_name(op) == b"arith.constant").unwrap();
//! let eight = module.context.add_integer(32, 8);
//! module.set_attribute(constant, "value", Some(eight));
//! assert!(!irloom_mlir::verify(&module).has_errors());
//!
//! let bytecode = irloom_mlir::write(&module, &WriteOptions::default())?.to_vec();
//! let again = irloom_mlir::read(bytecode.into(), &ReadOptions::default())?;
//! let printed = Printer::new(&again, PrintOptions::default())?.to_bytes();
//! assert!(String::from_utf8(printed)?.contains("value = 8 : i32"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bytecode;
mod dialect;
mod info;
mod model;
mod text;
mod verify;

pub use bytecode::{Bytecode, LazyModule, NEWEST_VERSION, WriteOptions, is_bytecode, read, write};
pub use bytes::Bytes;
pub use dialect::{DEFAULT_PRODUCER, Encoding, Tables};
pub use info::{DialectInfo, Info};
pub use model::*;
pub use text::lexemes::Lexemes;
pub use text::parse::{parse, parse_recovering};
pub use text::print::{PrintOptions, Printer};
pub use verify::verify;

use irloom_base::{Diagnostic, Report};

/// How to read bytecode or text.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The dialect tables.
    pub tables: Tables,
    /// The producer whose tables apply, in place of the one that bytecode names or [`DEFAULT_PRODUCER`].
    pub producer: Option<String>,
    /// The name of a text's file. With it, an operation or argument that has no location gets its own line and
    /// column, as in MLIR. Without it, such a location is unknown.
    pub file_name: Option<String>,
}

/// Runs [`verify()`] and [`write()`] side by side. The bytecode is of no use if the report has errors.
pub fn verify_and_write(module: &Module, options: &WriteOptions) -> (Report, Result<Bytecode, Box<Diagnostic>>) {
    let (bytecode, report) = module.join(|| write(module, options), || verify(module));
    (report, bytecode)
}
