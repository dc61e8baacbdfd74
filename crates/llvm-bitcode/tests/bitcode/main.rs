//! Tests of the reader and the writer, on the text parser's canonical files and on streams built by hand.

mod damage;
mod files;
mod releases;
mod round_trip;

use irloom_llvm_bitcode::{read, write};
use irloom_llvm_text::{Options, parse, to_text};

const CANONICAL: [&str; 5] = [
    include_str!("../../../llvm-text/tests/text/canonical/calls.ll"),
    include_str!("../../../llvm-text/tests/text/canonical/debug-info.ll"),
    include_str!("../../../llvm-text/tests/text/canonical/globals.ll"),
    include_str!("../../../llvm-text/tests/text/canonical/instructions.ll"),
    include_str!("summary.ll"),
];

#[track_caller]
fn assembled(text: &str) -> Vec<u8> {
    let parsed = parse(text.as_bytes(), Options::default());
    assert!(parsed.diagnostics.is_empty(), "{:#?}", parsed.diagnostics);
    write(&parsed.module).unwrap()
}

#[track_caller]
fn listing(bytes: &[u8]) -> String {
    to_text(&read(bytes).unwrap())
}

/// The first error of bitcode that cannot be read.
#[track_caller]
fn refusal(bytes: &[u8]) -> irloom_base::Diagnostic {
    read(bytes).map(drop).unwrap_err().diagnostics.remove(0)
}

#[test]
fn the_hash_of_earlier_bytes_is_not_written() {
    let text = include_str!("summary.ll").replace("hash: (0, 0, 0, 0, 0)", "hash: (1, 2, 3, 4, 5)");
    assert!(listing(&assembled(&text)).contains("hash: (0, 0, 0, 0, 0)"));
}
