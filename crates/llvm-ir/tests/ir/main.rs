//! Tests of the model, which reach it through text.

mod editing;
mod layout;

use irloom_llvm_ir::Module;
use irloom_llvm_text::{Options, parse};

#[track_caller]
fn module(text: &str) -> Module {
    let parsed = parse(text.as_bytes(), Options::default());
    assert!(parsed.diagnostics.is_empty(), "{:#?}", parsed.diagnostics);
    parsed.module
}
