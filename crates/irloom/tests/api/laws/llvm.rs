use super::assert_same_text;
use irloom::File;
use irloom::llvm::{self, Module, bitcode, text};
use std::collections::BTreeSet;

pub fn printed(module: &Module) -> Vec<u8> {
    let mut out = Vec::new();
    text::print(module, &text::PrintOptions::default(), &mut out).unwrap();
    out
}

#[track_caller]
fn valid(bytes: &[u8]) -> Module {
    let file = File::from_bytes("again", bytes).unwrap();
    let module = file.llvm().unwrap().value;
    file.locate(llvm::verify(&module)).unwrap();
    module
}

/// Any module can be verified, printed and offered to the writer. A valid one comes back the same from its text and
/// from its bitcode, which is returned unless the writer refuses it.
pub fn round_trips(module: &Module) -> Option<Vec<u8>> {
    let is_valid = !irloom::Report::from(llvm::verify(module)).has_errors();
    let (text, bytes) = (printed(module), bitcode::write(module));
    if !is_valid {
        return None;
    }
    assert_same_text(&unnumbered(&text), &unnumbered(&printed(&valid(&text))), "by way of text");

    let bytes = bytes.ok()?;
    let decoded = valid(&bytes);
    assert_same_text(&code(&text).join(&b'\n'), &code(&printed(&decoded)).join(&b'\n'), "by way of bitcode");
    assert!(bitcode::write(&decoded).unwrap() == bytes, "the bitcode changes when it is written again");
    Some(bytes)
}

/// The lines, without the file's name, the summary, which the writer completes, and the order of predecessors.
fn code(text: &[u8]) -> Vec<&[u8]> {
    let contains = |line: &[u8], part: &[u8]| line.windows(part.len()).position(|word| word == part);
    let is_left_out = |line: &[u8]| matches!(line, [] | [b'^', ..]) || line.starts_with(b"source_filename");
    let lines = text.split(|&byte| byte == b'\n').filter(|line| !is_left_out(line));
    lines.map(|line| &line[..contains(line, b"; preds").unwrap_or(line.len())]).collect()
}

/// The same without the numbers of nodes, and each line once. Nodes that differ only in what text does not show, such
/// as the width of a subrange's count, become one.
fn unnumbered(text: &[u8]) -> Vec<u8> {
    let mut lines = BTreeSet::new();
    for line in code(text) {
        let mut line = line.to_vec();
        line.dedup_by(|byte, before| *before == b'!' && byte.is_ascii_digit());
        lines.insert(line);
    }
    Vec::from_iter(lines).join(&b'\n')
}
