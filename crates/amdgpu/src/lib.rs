//! An assembler, a disassembler and a linker for AMD GPUs, from gfx6 to gfx12.5.
//!
//! ```
//! use irloom_amdgpu::{Options, assemble, disassemble};
//!
//! let options = Options { processor: Some("gfx1100"), ..Options::default() };
//! let (object, report) = assemble(b"v_add_f32 v0, 1.0, v1\ns_endpgm", &options);
//! let object = object.ok_or(report)?;
//!
//! let mut loadable = Vec::new();
//! object.link()?.write(&mut loadable)?;
//!
//! let mut source = Vec::new();
//! disassemble(&irloom_amdgpu::Object::read(&loadable)?, None, &mut source)?;
//! assert!(String::from_utf8(source)?.contains("v_add_f32_e32 v0, 1.0, v1"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![allow(clippy::result_large_err, reason = "no hot path returns a `Diagnostic`")]

mod asm;
pub mod bundle;
mod compression;
mod dis;
pub mod info;
mod isa;
mod metadata;
pub mod object;
mod syntax;
#[doc(hidden)]
pub mod table;
mod target;

pub use asm::{Includes, Options, assemble, list, list_to};
pub use dis::{Decoded, Functions, check, decode, disassemble, list_bytes};
pub use isa::{
    DecodedOperand, Decoder, Dialect, Encoder, Half, Instruction, OperandValue, Printer, RegisterFile, Style,
};
pub use metadata::Metadata;
pub use object::Object;
pub use syntax::Lexemes;
pub use target::{Setting, System, Target, Triple};

use irloom_base::Diagnostic;

/// The value of an expression that names no symbol, such as `0x10 << 2`.
pub fn evaluate(expression: &str) -> Result<i64, Diagnostic> {
    let mut text = syntax::Cursor::new(expression.trim().as_bytes());
    let value = text.integer(&mut syntax::NoSymbols::default()).and_then(|value| text.expect_end().map(|()| value));
    value.map_err(|_| text.fault.into())
}

/// The name among `names` that `wrong` is most likely a misspelling of, and that passes `suits`.
fn nearest<'a>(wrong: &str, names: impl Iterator<Item = &'a str>, suits: impl Fn(&str) -> bool) -> Option<&'a str> {
    const LONGEST: usize = 100;
    let most = (wrong.len() / 4).clamp(1, 3);
    let letters = |name: &str| name.bytes().fold(0u64, |set, letter| set | 1 << (letter % 64));
    let own = letters(wrong);
    // Each edit adds one kind of letter at most, and takes one away.
    let similar = names.filter(|name| {
        name.len().abs_diff(wrong.len()) <= most
            && name.len() < LONGEST
            && (letters(name) ^ own).count_ones() as usize <= 2 * most
    });
    let close = similar.map(|name| (strsim::osa_distance(wrong, name), name)).filter(|&(distance, _)| distance <= most);
    close.filter(|(_, name)| suits(name)).min().map(|(_, name)| name)
}

fn suggest<'a>(error: Diagnostic, wrong: &str, names: impl Iterator<Item = &'a str>) -> Diagnostic {
    match nearest(wrong, names, |_| true) {
        Some(name) => error.with_help(format!("did you mean `{name}`?")),
        None => error,
    }
}
