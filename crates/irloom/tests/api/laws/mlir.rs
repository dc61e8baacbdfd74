use super::assert_same_text;
use irloom::File;
use irloom::mlir::{self, Module, PrintOptions, Printer, ReadOptions, WriteOptions};
use std::collections::BTreeSet;

pub fn printed(module: &Module) -> Option<Vec<u8>> {
    Some(Printer::new(module, PrintOptions::default()).ok()?.to_bytes())
}

#[track_caller]
fn valid(bytes: &[u8], producer: &str) -> Module {
    let file = File::from_bytes("again", bytes).unwrap();
    let options = ReadOptions { producer: Some(producer.into()), ..ReadOptions::default() };
    let module = file.mlir_with(options).unwrap().value;
    file.locate(mlir::verify(&module)).unwrap();
    module
}

/// Whether `whole` is `part` with bytes added.
fn is_within(part: &[u8], whole: &[u8]) -> bool {
    let mut rest = whole.iter();
    part.iter().all(|byte| rest.any(|other| other == byte))
}

/// The lines, with those of resources sorted: they are found by their names, and the writer need not keep their order.
fn lines(text: &[u8]) -> Vec<&[u8]> {
    let mut lines = Vec::from_iter(text.split(|&byte| byte == b'\n'));
    let start = lines.iter().position(|line| line == b"{-#").unwrap_or(lines.len());
    lines[start..].iter_mut().for_each(|line| *line = line.strip_suffix(b",").unwrap_or(line));
    lines[start..].sort_unstable();
    lines
}

/// A line without the types of the integers in its properties. Bytecode has none for a property that is no attribute.
fn without_widths(line: &[u8]) -> Vec<u8> {
    let line = String::from_utf8_lossy(line);
    let Some((start, end)) = line.find("<{").zip(line.rfind("}>")).filter(|(start, end)| start < end) else {
        return line.as_bytes().into();
    };
    let mut parts = line[start..end].split(" : ");
    let first = parts.next().unwrap_or_default();
    let rest: String = parts
        .map(|part| match part.trim_start_matches(['s', 'u']).strip_prefix('i') {
            Some(width) => width.trim_start_matches(|letter: char| letter.is_ascii_digit()).trim_start_matches("ndex"),
            None => part,
        })
        .collect();
    [&line[..start], first, &rest, &line[end..]].concat().into()
}

/// The hexadecimal digits of each opaque value.
fn opaque_values(text: &[u8]) -> BTreeSet<String> {
    let digits = |rest: &str| Some(rest.split_once("\", \"0x")?.1.split_once('"')?.0.to_owned());
    String::from_utf8_lossy(text).split("irloom.opaque<\"").skip(1).filter_map(digits).collect()
}

/// Any module can be verified, and offered to the printer and the writer. A valid one comes back whole from its
/// bytecode, which is returned unless the writer refuses it, and one that was text also from its text. The text of
/// bytecode can be read, unless there was a word of an opaque or unread value.
pub fn round_trips(module: &Module) -> Option<Vec<u8>> {
    let (report, was_text) = (mlir::verify(module), module.bytecode_version().is_none());
    let (text, bytes) = (printed(module), mlir::write(module, &WriteOptions::default()));
    let text = text.filter(|_| !report.has_errors())?;
    if was_text {
        assert_same_text(&text, &printed(&valid(&text, module.producer())).unwrap(), "by way of text");
    } else {
        let options = ReadOptions { producer: Some(module.producer().into()), ..ReadOptions::default() };
        let is_understood = report.diagnostics.is_empty() && module.opaque_note().is_none();
        let (_, report) = mlir::parse_recovering(&text, &options);
        assert!(!is_understood || !report.has_errors(), "its text is refused: {:?}", report.diagnostics);
    }

    let (has_plain_properties, bytes) = bytes.ok().map(|bytes| (bytes.note().is_some(), bytes.to_vec()))?;
    let decoded = printed(&valid(&bytes, module.producer())).unwrap();
    // Bytes that are opaque because an index in them leads nowhere are kept, and may be read once the tables have grown.
    let now_read = &opaque_values(&text) - &opaque_values(&decoded);
    if !now_read.is_empty() {
        let all: String = bytes.iter().map(|byte| format!("{byte:02X}")).collect();
        assert!(now_read.iter().all(|digits| all.contains(digits)), "an opaque value is lost: {now_read:?}");
        return Some(bytes);
    }
    // Bytecode has a value for each property that is no attribute, so text that leaves one out gains it. Where
    // properties have to be stored as plain attributes, such a one that is zero is left out.
    let adds_properties = |part: &[u8], whole: &[u8]| is_within(part, whole) && is_within(b"<{}>", whole);
    let (expected, mut found) = (lines(&text), lines(&decoded));
    for (&expected, found) in expected.iter().zip(&mut found).filter(|_| was_text) {
        let [before, after] = [expected, *found].map(without_widths);
        if adds_properties(&before, &after) || has_plain_properties && adds_properties(&after, &before) {
            *found = expected;
        }
    }
    assert_same_text(&expected.join(&b'\n'), &found.join(&b'\n'), "by way of bytecode");
    Some(bytes)
}
