use crate::refusal;
use irloom::{File, mlir};

#[test]
fn text_and_bytecode_are_read() {
    let module = File::from_bytes("no-extension", r#""my.op"() : () -> ()"#).unwrap().mlir().unwrap();
    let bytecode = mlir::write(&module, &mlir::WriteOptions::default()).unwrap().to_vec();
    let module = File::from_bytes("a", bytecode).unwrap().mlir().unwrap();
    assert!(module.ir.walk().ops().any(|op| module.op_name(op) == b"my.op"));
}

#[test]
fn an_error_has_its_line() {
    assert_eq!(refusal(File::from_bytes("a.mlir", "\n\"my.op\"(%x) : (i8) -> ()").unwrap().mlir())[0].1, Some(2));
}
