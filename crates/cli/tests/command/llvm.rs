//! `as`, `dis`, `check` and `info` on LLVM IR.

use crate::sandbox::Sandbox;
use serde_json::{Value, json};

pub const WITH_DEBUG_INFO: &str = include_str!("../../../llvm-text/tests/text/canonical/debug-info.ll");

#[test]
fn as_writes_beside_its_input_and_dis_reads_that_back() {
    let sandbox = Sandbox::new();
    sandbox.write("src/loom.ll", WITH_DEBUG_INFO);
    sandbox.run("as src/loom.ll").exits(0);
    assert_eq!(sandbox.run("check src/loom.bc").exits(0).stderr, "");
    assert_eq!(
        sandbox.run("dis src/loom.bc").exits(0).text(),
        format!("; ModuleID = 'src/loom.bc'\n{WITH_DEBUG_INFO}")
    );
    assert_eq!(sandbox.run_with_input("as -", WITH_DEBUG_INFO).exits(0).stdout, sandbox.read("src/loom.bc"));
    assert_eq!(sandbox.run("as src/loom.bc -o -").exits(0).stdout, sandbox.read("src/loom.bc"));
}

#[test]
fn as_refuses_an_invalid_module_that_dis_prints() {
    let (sandbox, text) = (Sandbox::new(), "define i8 @f() {\n  ret void\n}\n");
    assert!(sandbox.run_with_input("as -", text).exits(1).says("error[return-type]").stdout.is_empty());
    assert!(sandbox.run_with_input("dis -", text).exits(0).text().ends_with(text));
}

#[test]
fn old_syntax_gets_a_note_from_check_and_an_error_when_strict() {
    let (sandbox, text) = (Sandbox::new(), "declare void @f(i8* sret)");
    sandbox.run_with_input("check -", text).exits(0).says("LLVM 13 or earlier");
    sandbox.run_with_input("check - --strict", text).exits(1);
    assert_eq!(sandbox.run_with_input("as -", text).exits(0).stderr, "");
}

#[test]
fn strip_debug_leaves_the_code() {
    let (sandbox, text) = (Sandbox::new(), WITH_DEBUG_INFO.replace("!others = ", "; "));
    let bitcode = sandbox.run_with_input("as - --strip-debug", &text).exits(0).stdout;
    for run in [sandbox.run_with_input("dis -", bitcode), sandbox.run_with_input("dis - --strip-debug", &text)] {
        assert!(run.text().contains("  %sum = add i32 %n, %m\n"), "{run:?}");
        assert!(["!dbg", "#dbg", "!DI"].iter().all(|mark| !run.text().contains(mark)), "{}", run.text());
    }
}

#[test]
fn faulty_debug_info_is_never_dropped_unasked() {
    let (sandbox, text) =
        (Sandbox::new(), WITH_DEBUG_INFO.replace("!llvm.dbg.cu = ", "; ").replace("!others = ", "; "));
    sandbox.run_with_input("as -", &text).exits(1).says("--strip-debug");
    sandbox.run_with_input("as - --strip-debug", &text).exits(0);
}

#[test]
fn an_error_in_bitcode_shows_the_function_the_instruction_and_the_source_line() {
    let (sandbox, text) =
        (Sandbox::new(), WITH_DEBUG_INFO.replace("%sum = add i32 %n, %m", "%sum = add i32 %n, %again"));
    let bitcode = sandbox.run_with_input("llvm-as -disable-verify", text).exits(0).stdout;
    let run = sandbox.run_with_input("check -", bitcode).exits(1).says("error[not-dominated]");
    run.says("@weave").says("%sum = add i32 %n, %again").says("loom.cpp:11");
}

#[test]
fn info_tells_the_producer_the_symbols_and_where_the_bytes_go() {
    let sandbox = Sandbox::new();
    let text = "target triple = \"wasm32\"  @g = external global i8  define internal void @f() { ret void }";
    sandbox.write("m.ll", text);
    sandbox.run("as m.ll").exits(0);
    let facts: Value = serde_json::from_str(sandbox.run("info --json m.bc").exits(0).text()).unwrap();
    assert!(facts["producer"].as_str().unwrap().contains("irloom"));
    assert_eq!([&facts["target"], &facts["source_filename"]], ["wasm32", "m.ll"]);
    let symbols = facts["symbols"].as_array().unwrap();
    let symbols: Value = symbols.iter().map(|row| json!([row["name"], row["linkage"], row["defined"]])).collect();
    assert_eq!(symbols, json!([["g", "external", false], ["f", "internal", true]]));

    let blocks = facts["blocks"].as_array().unwrap();
    assert_eq!(blocks.iter().find(|row| row["block"] == "function").unwrap()["bytes"], facts["symbols"][1]["bytes"]);
    let total: u64 = blocks.iter().map(|row| row["bytes"].as_u64().unwrap()).sum();
    let size = sandbox.read("m.bc").len() as u64;
    assert!((size - 128..size).contains(&total), "{total} of {size}");

    assert!(sandbox.run("info m.ll").exits(0).text().starts_with("format: LLVM IR text\n"));
}
