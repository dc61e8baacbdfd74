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

/// Any module can be verified, and offered to the printer and the writer. A valid one comes back the same from its
/// text, unless it has opaque values, and from its bytecode, which is returned unless the writer refuses it.
pub fn round_trips(module: &Module) -> Option<Vec<u8>> {
    let is_valid = !mlir::verify(module).has_errors();
    let (text, bytes) = (printed(module), mlir::write(module, &WriteOptions::default()));
    let text = text.filter(|_| is_valid)?;
    // Text puts operations into a module if they are in none, and drops the order of uses.
    if module.opaque_note().is_none() {
        let reread = printed(&valid(&text, module.producer())).unwrap();
        if module.bytecode_version().is_none() {
            assert_same_text(&text, &reread, "by way of text");
        }
    }

    let bytes = bytes.ok()?.to_vec();
    let decoded = valid(&bytes, module.producer());
    assert_same_text(&text, &printed(&decoded).unwrap(), "by way of bytecode");
    Some(bytes)
}
