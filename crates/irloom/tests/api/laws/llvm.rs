use super::assert_same_text;
use irloom::File;
use irloom::llvm::{self, Module, bitcode, text};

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
    let reread = valid(&text);
    // The first text may name a block's predecessors in an order that only bitcode can keep.
    assert_same_text(&without_comments(&text), &without_comments(&printed(&reread)), "by way of text");

    let bytes = bytes.ok()?;
    let decoded = valid(&bytes);
    assert_same_text(&without_comments(&text), &without_comments(&printed(&decoded)), "by way of bitcode");
    assert!(bitcode::write(&decoded).unwrap() == bytes, "the bitcode changes when it is written again");
    Some(bytes)
}

fn without_comments(text: &[u8]) -> Vec<u8> {
    let lines = text.split(|&byte| byte == b'\n').filter(|line| !line.starts_with(b"source_filename"));
    let code = lines.map(|line| &line[..line.windows(7).position(|word| word == b"; preds").unwrap_or(line.len())]);
    code.collect::<Vec<_>>().join(&b'\n').trim_ascii().to_vec()
}
