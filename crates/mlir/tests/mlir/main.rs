//! Tests of the crate as its users see it.

mod bytecode;
mod editing;
mod files;
mod large;
mod tables;

use irloom_mlir::{Module, Op, PrintOptions, Printer, ReadOptions, WriteOptions};

#[track_caller]
fn parse(text: &str) -> Module {
    irloom_mlir::parse(text.as_bytes(), &ReadOptions::default()).unwrap()
}

#[track_caller]
fn read(bytes: Vec<u8>) -> Module {
    irloom_mlir::read(bytes.into(), &ReadOptions::default()).unwrap()
}

#[track_caller]
fn write(module: &Module) -> Vec<u8> {
    irloom_mlir::write(module, &WriteOptions::default()).unwrap().to_vec()
}

fn version(version: u8) -> WriteOptions {
    WriteOptions { version: Some(version), ..WriteOptions::default() }
}

#[track_caller]
fn print(module: &Module) -> String {
    String::from_utf8(Printer::new(module, PrintOptions::default()).unwrap().to_bytes()).unwrap()
}

#[track_caller]
fn find(module: &Module, name: &str) -> Op {
    module.ir.walk().ops().find(|&op| module.op_name(op) == name.as_bytes()).unwrap()
}

/// Numbers below `bound` that are the same in every run.
fn dice(mut state: u64) -> impl FnMut(usize) -> usize {
    move |bound| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % bound
    }
}
