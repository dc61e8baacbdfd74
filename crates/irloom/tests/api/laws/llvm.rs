use super::assert_same_text;
use irloom::File;
use irloom::llvm::{self, Module, bitcode, text};
use std::borrow::Borrow;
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
    let again = valid(&text);
    // As in LLVM, a part that the upgrade adds to a very short layout can make the next reading add another.
    if again.data_layout.text().len() > module.data_layout.text().len() {
        return round_trips(&again);
    }
    let reread = printed(&again);
    let ([before, nodes_before], [after, nodes_after]) = (lines(&text), lines(&reread));
    let different = |nodes| Vec::from_iter(BTreeSet::from_iter(unnumbered(nodes)));
    let mut own_kinds = kinds(module);
    if !kinds(&again).all(|kind| own_kinds.any(|own| own == kind)) {
        // As in LLVM, attachments are in the order of their kinds, and text numbers those as it meets them.
        let in_any_order = |lines| Vec::from_iter(unnumbered(lines).into_iter().map(sorted));
        assert_same_lines(&in_any_order(before), &in_any_order(after), "by way of text");
        assert_same_lines(&different(nodes_before), &different(nodes_after), "by way of text");
    } else if nodes_after.len() < nodes_before.len() {
        // Nodes that differ only in what text does not show, such as the width of a subrange's count, become one.
        assert_same_lines(&unnumbered(before), &unnumbered(after), "by way of text");
        assert_same_lines(&different(nodes_before), &different(nodes_after), "by way of text");
    } else {
        assert_same_lines(&[before, nodes_before].concat(), &[after, nodes_after].concat(), "by way of text");
    }

    let bytes = bytes.ok()?;
    let decoded = valid(&bytes);
    // Bitcode has a value for each field of a summary, and numbers its entries afresh.
    let without_summary = |text| Vec::from_iter(lines(text).concat().into_iter().filter(|line| line[0] != b'^'));
    assert_same_lines(&without_summary(&text), &without_summary(&printed(&decoded)), "by way of bitcode");
    // As in LLVM, a summary's entry for a bare GUID that nothing refers to does not come back.
    let has_summary = !module.summary.entries.is_empty();
    assert!(bitcode::write(&decoded).unwrap() == bytes || has_summary, "the bitcode changes when it is written again");
    Some(bytes)
}

/// The other lines, and those of numbered nodes. They leave out the file's name and what LLVM's own parser forgets:
/// the order of predecessors, and empty lines of assembly.
fn lines(text: &[u8]) -> [Vec<&[u8]>; 2] {
    let is_kept = |line: &&[u8]| !matches!(*line, b"" | b"module asm \"\"") && !line.starts_with(b"source_filename");
    let code = text.split(|&byte| byte == b'\n').filter(is_kept).map(|line| {
        let comment = line.windows(9).position(|word| word == b"; preds =").filter(|&start| start > 0);
        &line[..comment.unwrap_or(line.len())]
    });
    let (nodes, others) = code.partition(|line| matches!(line, [b'!', b'0'..=b'9', ..]));
    [others, nodes]
}

fn kinds(module: &Module) -> impl Iterator<Item = &[u8]> {
    module.metadata.kinds.iter().map(|kind| module.metadata.kinds.name(kind))
}

/// The line with its attachments in the order of their names.
fn sorted(line: Vec<u8>) -> Vec<u8> {
    let mut parts = Vec::from_iter(line.split(|&byte| byte == b'!').map(|part| part.trim_ascii()));
    parts[1..].sort_unstable();
    parts.join(&b'!')
}

fn unnumbered(lines: Vec<&[u8]>) -> Vec<Vec<u8>> {
    let mut lines = Vec::from_iter(lines.into_iter().map(<[u8]>::to_vec));
    lines.iter_mut().for_each(|line| line.dedup_by(|byte, before| *before == b'!' && byte.is_ascii_digit()));
    lines
}

#[track_caller]
fn assert_same_lines<Line: Borrow<[u8]>>(expected: &[Line], found: &[Line], way: &str) {
    assert_same_text(&expected.join(&b'\n'), &found.join(&b'\n'), way);
}
