//! The commands on MLIR.

use crate::sandbox::Sandbox;

const PROGRAM: &str = r#"#map = affine_map<(d0) -> (d0 + 1)>
"builtin.module"() ({
  "toy.op"() <{map = #map, sym_name = "main"}> : () -> () loc(#loc1)
}) : () -> () loc(#loc)
#loc = loc(unknown)
#loc1 = loc("a.py":1:2)
"#;

fn with_program() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.mlir", PROGRAM);
    sandbox
}

#[test]
fn text_goes_to_bytecode_and_back() {
    let sandbox = with_program();
    sandbox.run("as a.mlir --bytecode-version 3").exits(0).says("`toy` are stored as plain attributes");
    assert!(sandbox.read("a.mlirbc").starts_with(b"ML\xEFR\x07MLIR22."));
    assert_eq!(sandbox.run("dis a.mlirbc").exits(0).text(), PROGRAM);
    let bare = sandbox.run("dis a.mlirbc --no-locations --no-aliases").exits(0);
    assert!(!bare.text().contains('#') && !bare.text().contains("loc"));
    sandbox.run("as a.mlir --no-locations").exits(0);
    assert!(!sandbox.run("dis a.mlirbc").text().contains("a.py"));
    sandbox.run("as a.mlir --bytecode-version 7").exits(2);
}

#[test]
fn check_says_what_it_leaves_out() {
    with_program().run("check a.mlir").exits(0).says("the dialects' own verifiers were not run");
}

#[test]
fn custom_syntax_gets_the_way_out() {
    let run = Sandbox::new().run_with_input("check --format mlir -", "\nfunc.func @f() { return }");
    run.exits(1).says("<stdin>:2:1").says("--mlir-print-op-generic");
}

#[test]
fn a_table_names_what_is_otherwise_opaque() {
    let sandbox = with_program();
    sandbox.write("toy.txt", "dialect toy\nop op map sym_name?\n");
    sandbox.run("as a.mlir --dialect-table toy.txt").exits(0);
    assert_eq!(sandbox.run("dis a.mlirbc --dialect-table toy.txt").exits(0).text(), PROGRAM);
    sandbox.run("dis a.mlirbc -o opaque.mlir").exits(0).says("`toy` are opaque");
    sandbox.run("as opaque.mlir").exits(1).says("an opaque value cannot be read back from text");
    sandbox.write("bad.txt", "dialect toy\nop op map:float\n");
    sandbox.run("dis a.mlirbc --dialect-table bad.txt").exits(2).says("bad.txt:2:");
}

#[test]
fn info_counts_operations_and_bytes() {
    let sandbox = with_program();
    sandbox.run("as a.mlir").exits(0);
    let facts: serde_json::Value = serde_json::from_str(sandbox.run("info a.mlirbc --json").exits(0).text()).unwrap();
    assert_eq!((&facts["version"], &facts["producer"]), (&6.into(), &"MLIR22.1.8".into()));
    assert_eq!(facts["operations"][1], serde_json::json!({"name": "toy.op", "count": 1}));
    assert_eq!(facts["dialects"][1]["table"], false);
    assert_eq!(facts["symbols"][0]["name"], "main");
    let sections: u64 = facts["sections"].as_array().unwrap().iter().map(|row| row["bytes"].as_u64().unwrap()).sum();
    assert!((1..40).contains(&(facts["bytes"].as_u64().unwrap() - sections)));
}

#[test]
#[cfg(feature = "llvm")]
fn debug_info_is_never_left_in_by_an_option_of_another_family() {
    for command in ["as", "dis"] {
        for options in ["--format mlir --strip-debug", "--format llvm --no-locations"] {
            let run = Sandbox::new().run(&format!("{command} - {options}")).exits(1).says("error[wrong-family]");
            assert!(run.stdout.is_empty());
        }
    }
}
