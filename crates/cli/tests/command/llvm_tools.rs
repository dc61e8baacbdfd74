//! `llvm-as` and `llvm-dis`, as a build script uses them.

use crate::llvm::WITH_DEBUG_INFO;
use crate::sandbox::Sandbox;

const SOUND: &str = "@g = global i8 0\n";
const INVALID: &str = "@g = common global i8 1\n";

#[test]
fn outputs_are_named_after_inputs() {
    let sandbox = Sandbox::new();
    for name in ["a.ll", "b.txt", "c.v1.ll"] {
        sandbox.write(name, SOUND);
        sandbox.run(&format!("llvm-as {name}")).exits(0);
    }
    sandbox.run("llvm-as a.ll -o d.o").exits(0);
    sandbox.run("llvm-dis b.txt.bc d.o").exits(0);
    let expected = ["a.bc", "a.ll", "b.txt", "b.txt.bc", "b.txt.ll", "c.v1.bc", "c.v1.ll", "d.o", "d.o.ll"];
    assert_eq!(sandbox.names(), expected);
    assert_eq!(sandbox.read("d.o.ll"), format!("; ModuleID = 'd.o'\nsource_filename = \"a.ll\"\n\n{SOUND}").as_bytes());
}

#[test]
fn standard_input_leads_to_standard_output() {
    let sandbox = Sandbox::new();
    for flags in ["", "-", "-o -", "-f -o=- -", "--o -"] {
        let bitcode = sandbox.run_with_input(&format!("llvm-as {flags}"), SOUND).exits(0).stdout;
        let run = sandbox.run_with_input(&format!("llvm-dis {flags}"), bitcode).exits(0);
        assert_eq!(run.text(), format!("; ModuleID = '<stdin>'\nsource_filename = \"<stdin>\"\n\n{SOUND}"));
    }
    assert!(sandbox.names().is_empty());
}

#[test]
fn a_failure_shows_in_the_exit_code_and_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("invalid.ll", INVALID);
    sandbox.write("old.ll", "!0 = metadata !{}");
    sandbox.run("llvm-as invalid.ll").exits(1).says("invalid.ll:1:1: error:");
    for words in ["llvm-as old.ll", "llvm-as gone.ll", "llvm-dis gone.bc", "llvm-dis old.ll"] {
        sandbox.run(words).exits(1);
    }
    sandbox.run("llvm-as -frobnicate").exits(2).says("frobnicate");
    sandbox.run("llvm-dis a.bc b.bc -o both.ll").exits(2);
    assert_eq!(sandbox.names(), ["invalid.ll", "old.ll"]);
}

#[test]
fn flags_take_one_dash_or_two() {
    let sandbox = Sandbox::new();
    for dashes in ["-", "--"] {
        assert!(sandbox.run_with_input(&format!("llvm-as {dashes}disable-output"), SOUND).exits(0).stdout.is_empty());
        sandbox.run_with_input(&format!("llvm-as {dashes}disable-verify"), INVALID).exits(0);
        let bitcode = sandbox.run_with_input(&format!("llvm-as {dashes}data-layout=E-p:16:16"), SOUND).exits(0).stdout;
        assert!(sandbox.run_with_input("llvm-dis", bitcode).text().contains("target datalayout = \"E-p:16:16\""));
    }
}

#[test]
fn use_list_orders_follow_their_flags() {
    let sandbox = Sandbox::new();
    let text = "define i8 @f(i8 %a) { %b = add i8 %a, %a  ret i8 %b  uselistorder i8 %a, { 1, 0 } }";
    for (writing, printing, is_shown) in [
        ("", "", false),
        ("", "-preserve-ll-uselistorder", true),
        ("-preserve-bc-uselistorder=false", "-preserve-ll-uselistorder", false),
    ] {
        let bitcode = sandbox.run_with_input(&format!("llvm-as {writing}"), text).exits(0).stdout;
        let run = sandbox.run_with_input(&format!("llvm-dis {printing}"), bitcode).exits(0);
        assert_eq!(run.text().contains("uselistorder"), is_shown);
    }
}

#[test]
fn faulty_debug_info_is_dropped_with_a_warning() {
    let (sandbox, text) = (Sandbox::new(), WITH_DEBUG_INFO.replace("!llvm.dbg.cu = ", "; "));
    let bitcode = sandbox.run_with_input("llvm-as", text).exits(0).says("warning: ignoring the debug info").stdout;
    assert!(!sandbox.run_with_input("dis -", bitcode).exits(0).text().contains("!dbg"));
}

#[test]
fn each_module_of_a_file_gets_a_number() {
    let sandbox = Sandbox::new();
    sandbox.write("two.bc", sandbox.run_with_input("llvm-as", SOUND).stdout.repeat(2));
    sandbox.run("llvm-dis two.bc").exits(0);
    assert_eq!(sandbox.names(), ["two.0.ll", "two.1.ll", "two.bc"]);
}

#[cfg(unix)]
#[test]
fn a_link_acts_as_the_tool_of_its_name() {
    let sandbox = Sandbox::new();
    sandbox.write("m.ll", SOUND);
    for (tool, words) in [("llvm-as", &["m.ll"][..]), ("llvm-dis", &["m.bc", "-o", "back.ll"])] {
        std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_irloom"), sandbox.path(tool)).unwrap();
        let mut link = std::process::Command::new(sandbox.path(tool));
        assert!(link.args(words).current_dir(sandbox.path("")).status().unwrap().success());
    }
    assert!(sandbox.read("back.ll").ends_with(SOUND.as_bytes()));
}
