//! `irloom search` and `irloom index`.

use crate::sandbox::Sandbox;
use std::process::Stdio;

const IR: &str = "define i32 @twice(i32 %x) {\n  %y = add i32 %x, %x\n  ret i32 %y\n}\n";

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("ir/a.ll", IR);
    sandbox.write("a.c", "int twice(int x) {\r\n\treturn x + x;\r\n}\r\n");
    sandbox
}

#[test]
fn piped_output_is_as_greps() {
    let sandbox = project();
    let expected = "a.c:1:int twice(int x) {\nir/a.ll:1:define i32 @twice(i32 %x) {\n";
    assert_eq!(sandbox.run("search defs:twice").exits(0).text(), expected);
    assert_eq!(sandbox.run("search -l refs:x ir a.c").exits(0).text(), "ir/a.ll\na.c\n");
    assert_eq!(sandbox.run("search -path:ir .").exits(0).text(), "./a.c\n");
    assert_eq!(sandbox.run_with_input("search defs:y -", IR).exits(0).text(), "<stdin>:2:  %y = add i32 %x, %x\n");
    assert_eq!(sandbox.run("search thrice").exits(1).stderr, "");
}

#[test]
fn pages_and_json_tell_the_function() {
    let sandbox = project();
    let expected = "\
Lines Matching in a.c (2)
     1  int twice(int x) {  [definition]  in twice
     2  return x + x;  in twice

Lines Matching in ir/a.ll (2)
     1  define i32 @twice(i32 %x) {  [definition]  in twice
     2  %y = add i32 %x, %x  in twice
";
    assert_eq!(sandbox.run("search --pages refs:x").text(), expected);
    assert!(sandbox.run("search --color always defs:y").text().contains("%\x1b[1m\x1b[31my\x1b[0m = add"));
    let object: serde_json::Value = serde_json::from_slice(&sandbox.run("search --json defs:y").stdout).unwrap();
    let expected = serde_json::json!({
        "path": "ir/a.ll", "type": "llvm", "line": 2, "text": "  %y = add i32 %x, %x",
        "matches": [{ "start": 3, "end": 4 }], "definition": true, "function": "twice",
    });
    assert_eq!(object, expected);
}

#[test]
fn a_long_line_is_cut_on_a_page() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", format!("{0} knot {0}", "é".repeat(5_000)));
    let run = sandbox.run("search --pages knot");
    assert!(run.text().contains("é knot é") && run.text().matches('…').count() == 2 && run.stdout.len() < 300);
}

#[test]
fn errors_exit_with_2() {
    let sandbox = project();
    sandbox.run("search defs:(twice").exits(2).says("error[bad-query]").says("1 | defs:(twice\n  |      ^");
    sandbox.run("search --jsno twice").exits(2).says("no option `--jsno`");
    assert!(sandbox.run("search twice missing a.c").exits(2).says("cannot-read").text().starts_with("a.c:1:"));
    sandbox.write("bad.bc", b"BC\xC0\xDE\x35");
    sandbox.run("search twice bad.bc").exits(2).says("error[not-searched]");
    sandbox.run("search twice").exits(0).says("warning[not-searched]");
}

#[cfg(unix)]
#[test]
fn control_characters_are_escaped() {
    let sandbox = Sandbox::new();
    sandbox.write("a\x1b[2J.ll", b"define void @\"\x1b\xc2\x9b\"() { ; knot \x07\x7f\r\x9b\n}");
    for layout in ["", "--pages", "--json", "-l"] {
        let run = sandbox.run(&format!("search knot {layout}")).exits(0);
        assert!(!run.text().trim_end().contains(|it: char| it.is_control() && it != '\n'), "{}", run.text());
    }
}

#[test]
fn a_closed_pipe_is_quiet() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "knot\n".repeat(50_000));
    let mut child = sandbox.command("search knot").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let done = child.wait_with_output().unwrap();
    assert_eq!((done.status.code(), &*done.stderr), (Some(0), &b""[..]));
}

#[test]
fn index_says_what_it_did() {
    let sandbox = project();
    sandbox.run("as ir/a.ll").exits(0);
    let before = sandbox.run("search refs:y").stdout;
    sandbox.run("index").exits(0).says("read 3 of 3 files");
    sandbox.run("index .").exits(0).says("read 0 of 3 files");
    assert_eq!(sandbox.run("search refs:y").stdout, before);

    let index = std::fs::read_dir(sandbox.path(".cache")).unwrap().next().unwrap().unwrap().path();
    std::fs::write(index.join("catalog"), "junk").unwrap();
    assert_eq!(sandbox.run("search refs:y").exits(0).says("warning[unusable-index]").stdout, before);
    sandbox.run("index").exits(0).says("rebuilt");
    sandbox.run("index --remove").exits(0).says("removed");
    sandbox.run("index a.c").exits(1).says("as a folder");
}

#[test]
fn the_way_a_file_is_saved_does_not_matter() {
    let sandbox = Sandbox::new();
    let texts = [
        ("ll", IR),
        ("mlir", "func.func @twice() {\n  return\n}\n"),
        ("s", "twice:\n  s_endpgm\n"),
        ("c", "int twice;\n"),
    ];
    for (extension, text) in texts {
        let saved = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
        let name = format!("Copy 2/é.{}", extension.to_uppercase());
        sandbox.write(&name, saved);
        let run = sandbox.run("search defs:twice").exits(0);
        assert_eq!(run.text(), format!("{name}:1:{}\n", text.lines().next().unwrap()));
        std::fs::remove_file(sandbox.path(&name)).unwrap();
    }
}
