use super::assert_same_text;
use irloom::File;
use irloom::mlir::{self, Module, PrintOptions, Printer, ReadOptions, WriteOptions};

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

/// The writer need not keep the order of resources.
fn with_sorted_resources(text: &[u8]) -> Vec<u8> {
    let mut lines: Vec<_> =
        text.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b",").unwrap_or(line)).collect();
    let start = lines.iter().position(|line| line == b"{-#").unwrap_or(lines.len());
    lines[start..].sort_unstable();
    lines.join(&b'\n')
}

/// Any module can be verified, and offered to the printer and the writer. A valid one comes back whole from its
/// bytecode, which is returned unless the writer refuses it, and one that was text also from its text.
pub fn round_trips(module: &Module) -> Option<Vec<u8>> {
    let is_valid = !mlir::verify(module).has_errors();
    let (text, bytes) = (printed(module), mlir::write(module, &WriteOptions::default()));
    let text = text.filter(|_| is_valid)?;
    if module.bytecode_version().is_none() {
        assert_same_text(&text, &printed(&valid(&text, module.producer())).unwrap(), "by way of text");
    } else {
        // Bytecode may hold a dialect's attribute as text, which is kept unread and so need not parse.
        mlir::parse_recovering(&text, &ReadOptions::default());
    }

    let (has_plain_properties, bytes) = bytes.ok().map(|bytes| (bytes.note().is_some(), bytes.to_vec()))?;
    let decoded = printed(&valid(&bytes, module.producer())).unwrap();
    // Bytecode has a value for each property that is no attribute, so text that leaves one out gains it. Where
    // properties have to be stored as plain attributes, such a one that is zero is left out.
    let is_excused = is_within(&text, &decoded) || has_plain_properties && is_within(&decoded, &text);
    if module.bytecode_version().is_some() || !is_excused {
        assert_same_text(&with_sorted_resources(&text), &with_sorted_resources(&decoded), "by way of bytecode");
    }
    Some(bytes)
}
