//! `irloom cfg`.

use crate::sandbox::{Run, Sandbox};

const MODULE: &str = r#"
declare void @outside()
define void @0() {
  ret void
}
define void @"f\FF"(i1 %c, i8 %n) {
"<a>&\0A\FF":
  br i1 %c, label %loop, label %done
loop:
  switch i8 %n, label %done [ i8 1, label %loop  i8 2, label %loop ]
done:
  ret void
}
"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", MODULE);
    sandbox
}

fn edges(run: &Run) -> Vec<&str> {
    run.text().lines().filter(|line| line.starts_with("  b") && line.contains(" -> b")).map(str::trim).collect()
}

#[test]
fn dot_has_the_labelled_edges_of_text_and_bitcode() {
    let sandbox = sandbox();
    sandbox.run("as a.ll").exits(0);
    sandbox.run(r#"cfg a.bc @"f\FF" -o a.dot"#).exits(0);
    let run = sandbox.run(r#"cfg a.ll @"f\FF" --dot"#).exits(0);
    assert_eq!(run.stdout, sandbox.read("a.dot"));
    let expected = [
        r#"b0 -> b1 [label="true"];"#,
        r#"b0 -> b2 [label="false"];"#,
        r#"b1 -> b2 [label="default"];"#,
        r#"b1 -> b1 [label="1, 2"];"#,
    ];
    assert_eq!(edges(&run), expected);
    assert!(run.text().contains(r#"b0 [label="%\"<a>&amp;\\0A\\FF\"\l""#), "{}", run.text());
}

#[test]
fn svg_keeps_names_as_text() {
    let sandbox = sandbox();
    let run = sandbox.run(r#"cfg a.ll @"f\FF""#).exits(0);
    assert!(run.text().contains(r">%&quot;&lt;a&gt;&amp;\0A\FF&quot;</text>"), "{}", run.text());
    assert!(sandbox.run("cfg a.ll 0").exits(0).text().contains(">ret void<"));
    assert!(!sandbox.run("cfg a.ll 0 --no-instructions").exits(0).text().contains("ret void"));
}

#[test]
fn a_refusal_writes_nothing() {
    let sandbox = sandbox();
    sandbox.run("cfg a.ll missing -o a.svg").exits(1).says("no function is called `missing`");
    sandbox.run("cfg a.ll outside -o a.svg").exits(1).says("no-function");
    sandbox.run("cfg a.ll 0 -o a.png").exits(2).says("not .png");
    assert_eq!(sandbox.names(), ["a.ll"]);
}

#[cfg(feature = "mlir")]
#[test]
fn mlir_functions_are_found_by_their_paths() {
    let text = r#"
"t.func"() ({
^bb0(%c: i1):
  "t.choose"(%c)[^bb1, ^bb2] : (i1) -> ()
^bb1:
  "t.loop"() ({ "t.inner"() : () -> () }) : () -> ()
  "t.go"()[^bb1] : () -> ()
^bb2:
  "t.func"() ({ "t.other"() : () -> () }) {sym_name = "f"} : () -> ()
}) {sym_name = "f"} : () -> ()
"#;
    let sandbox = Sandbox::new();
    sandbox.write("a.mlir", text);
    let run = sandbox.run("cfg a.mlir ::f --dot").exits(0);
    assert_eq!(edges(&run), ["b0 -> b1 [label=\"#0\"];", "b0 -> b2 [label=\"#1\"];", "b1 -> b1;"]);
    assert!(run.text().contains(r#""    \"t.inner\"()"#), "{}", run.text());
    assert!(!sandbox.run("cfg a.mlir @f::@f").exits(0).text().contains("t.loop"));
    sandbox.run("cfg a.mlir f").exits(1).says("ambiguous-function");
    sandbox.run("cfg a.mlir g").exits(1).says("no-function");
}

#[cfg(feature = "amdgpu")]
#[test]
fn amdgpu_blocks_end_at_branches_and_labels() {
    let text = ".globl f, again\nf: s_nop 0\nagain: s_cbranch_scc0 again\ns_branch .Lend\ns_endpgm\n.Lend: s_endpgm\n\
                .type g,@function\ng: s_nop 1\n";
    let sandbox = Sandbox::new();
    sandbox.write("a.s", text);
    sandbox.run("as a.s --mcpu gfx1100").exits(0);
    for input in ["a.s --mcpu gfx1100", "a.o"] {
        let run = sandbox.run(&format!("cfg {input} f --dot")).exits(0);
        let expected = ["b0 -> b1;", r#"b1 -> b1 [label="taken"];"#, r#"b1 -> b2 [label="not taken"];"#, "b2 -> b4;"];
        assert_eq!(edges(&run), expected);
        assert!(!run.text().contains("s_nop 1"));
    }
    sandbox.run("cfg a.o h").exits(1).says("no-function");
}
