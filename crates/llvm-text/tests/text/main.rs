//! Tests of the parser and the printer. `cargo xtask differential llvm-canonical` shows that the files in
//! `canonical` are what LLVM prints.

mod errors;
mod fragments;
mod old_syntax;
mod printing;

use irloom_base::{LineIndex, Place, Report};
use irloom_llvm_text::{Options, parse, to_text};

const CANONICAL: [&str; 4] = [
    include_str!("canonical/calls.ll"),
    include_str!("canonical/debug-info.ll"),
    include_str!("canonical/globals.ll"),
    include_str!("canonical/instructions.ll"),
];

/// What is printed of text that LLVM 22 would accept.
#[track_caller]
fn printed(text: impl AsRef<[u8]>) -> String {
    let parsed = parse(text.as_ref(), Options::default().strict(true));
    assert!(parsed.diagnostics.is_empty(), "{:#?}\n{}", parsed.diagnostics, String::from_utf8_lossy(text.as_ref()));
    to_text(&parsed.module)
}

/// Each message as `LINE:COLUMN CODE`, in order.
fn messages(text: impl AsRef<[u8]>, options: Options) -> Vec<String> {
    let mut report = Report::from(parse(text.as_ref(), options).diagnostics);
    report.sort();
    let lines = LineIndex::new(text.as_ref());
    let describe = |error: &irloom_base::Diagnostic| {
        let Place::Text(_, span) = error.place else { panic!("{error:?} has no place") };
        let position = lines.position(span.start);
        format!("{}:{} {}", position.line, position.column, error.code)
    };
    report.diagnostics.iter().map(describe).collect()
}
