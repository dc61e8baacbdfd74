//! `irloom extract`.

use crate::sandbox::{Run, Sandbox};

const MODULE: &str = include_str!("extract.ll");

fn extract(words: &str) -> Run {
    Sandbox::new().run_with_input(&format!("extract - {words}"), MODULE)
}

/// Asserts that the result is valid, and has each of `present` and none of `absent`.
#[track_caller]
fn yields(words: &str, present: &[&str], absent: &[&str]) {
    let run = extract(words).exits(0);
    let text = run.text();
    Sandbox::new().run_with_input("check --strict -", text).exits(0);
    present.iter().for_each(|part| assert!(text.contains(part), "no {part} in\n{text}"));
    absent.iter().for_each(|part| assert!(!text.contains(part), "{part} in\n{text}"));
}

#[test]
fn what_a_function_refers_to_is_declared() {
    let present = [
        "define hidden void @top() !dbg",
        "declare hidden void @helper()",
        "declare void @other_name()",
        "@other_count = external global i32",
        "@text = private constant",
    ];
    yields("top", &present, &["@count", "@unused", "@jumps", "@elsewhere", "DIGlobalVariable"]);
    yields("helper", &["@count = external hidden global i32\n"], &["llvm.dbg.cu"]);
    yields("top --strip-debug", &["@top() {"], &["!DI"]);
}

#[test]
fn recursive_keeps_every_definition_that_is_reached() {
    let present = ["define internal void @helper", "@other_name = alias", "@count = internal", "DIGlobalVariable("];
    yields("top --recursive", &present, &["@unused", "declare"]);
}

#[test]
fn aliases_and_block_addresses_keep_their_functions() {
    yields("other_name", &["@other_name = alias", "define internal void @helper"], &["@top"]);
    yields("table", &["blockaddress(@jumps, %there)", "define void @jumps"], &[]);
    yields("jumps", &["define void @jumps"], &["@labels"]);
}

#[test]
fn a_comdat_stays_whole_or_not_at_all() {
    yields("pair", &["define weak_odr void @pair()"], &["comdat"]);
    yields("pair _ZN4loom5weaveEv", &["$pair = comdat any", "comdat($pair)"], &[]);
}

#[test]
fn names_may_be_demangled() {
    yields("loom::weave(int) loom::spin loom::card", &["@_ZN4loom5weaveEi", "4spin", "4card"], &["weaveEv"]);
    let sandbox = Sandbox::new();
    sandbox.write("nested.ll", "define void @_Z1f1AIS_IiEE() { ret void }");
    assert!(sandbox.run("extract nested.ll f(A<A<int>>)").exits(0).text().contains("define void @_Z1f"));
    extract("loom::weave").exits(1).says("error[ambiguous-function]").says("_ZN4loom5weaveEv is `loom::weave()`");
}

#[test]
fn each_wrong_name_is_an_error() {
    let run = extract("top nothing count elsewhere").exits(1).says("no function is called `nothing`");
    assert!(run.says("no function is called `count`").says("`elsewhere` is declared here").stdout.is_empty());
    extract("broken").exits(1).says("error[return-type]");
    extract("top --format mlir").exits(1).says("error[wrong-family]");
}

#[test]
fn the_extension_chooses_bitcode() {
    let sandbox = Sandbox::new();
    sandbox.run_with_input("extract - top table -o top.bc", MODULE).exits(0);
    assert!(sandbox.read("top.bc").starts_with(b"BC"));
    sandbox.run("check top.bc").exits(0);
}

#[test]
fn upgraded_intrinsics_are_kept_or_removed() {
    let text = "declare i8 @llvm.ctlz.i8(i8)\ndeclare i8* @llvm.stacksave()\ndefine void @idle() { ret void }\n\
                define void @old() { call i8 @llvm.ctlz.i8(i8 1) call i8* @llvm.stacksave() ret void }";
    let sandbox = Sandbox::new();
    assert!(!sandbox.run_with_input("extract - idle", text).exits(0).text().contains("@llvm."));
    assert!(sandbox.run_with_input("extract - old", text).exits(0).text().contains("call ptr @llvm.stacksave.p0()"));
}
