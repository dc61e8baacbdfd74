//! What holds for every family.

use crate::sandbox::Sandbox;

#[test]
fn a_wrong_command_line_exits_with_2() {
    let sandbox = Sandbox::new();
    for words in ["", "check", "frobnicate", "dis a.ll --format cobol", "check a.ll --jobs 0"] {
        sandbox.run(words).exits(2);
    }
    assert!(sandbox.run("--help").exits(0).text().contains("llvm-mc"));
}

#[test]
fn a_missing_file_is_named() {
    let sandbox = Sandbox::new();
    for command in ["check", "as", "dis", "info"] {
        sandbox.run(&format!("{command} gone.ll")).exits(1).says("error[cannot-read]").says("--> gone.ll");
    }
    assert!(sandbox.names().is_empty());
}

#[test]
fn a_foreign_file_is_refused_by_name_and_skipped_in_a_folder() {
    let sandbox = Sandbox::new();
    sandbox.write("lib/empty.a", "!<arch>\n");
    sandbox.run("check lib/empty.a").exits(1).says("error[foreign-file]");
    sandbox.run("check lib").exits(0).says("skipped 1 file");
}

#[test]
fn each_command_has_a_manual_page() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run("man").exits(0).text().contains("irloom\\-check(1)"));
    let page = sandbox.run("man info").exits(0);
    assert!(page.text().contains(".TH irloom-info 1") && page.text().contains("\\-\\-json"), "{}", page.text());
    sandbox.run("man frobnicate").exits(2).says("`frobnicate`");
    sandbox.run("man --folder man/man1").exits(0);
    assert_eq!(sandbox.read("man/man1/irloom-info.1"), page.stdout);
    assert!(sandbox.path("man/man1/irloom.1").is_file());
}

#[test]
fn completions_know_the_options() {
    assert!(Sandbox::new().run("completions bash").exits(0).text().contains("--message-format"));
}

#[test]
fn a_member_of_a_file_that_has_none_is_refused() {
    for format in ["llvm", "mlir", "amdgpu"] {
        Sandbox::new().run(&format!("dis - --format {format} --member a.o")).exits(1).says("error[no-member]");
    }
}
