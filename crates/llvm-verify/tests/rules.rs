//! The cases in `tests/rules`, which carry their expected errors as comments. `BLESS=1 cargo test` rewrites those.
//!
//! A line that starts with `; ---` begins a case. What comes before a file's first case is part of each.
//! `cargo xtask differential rules` checks that LLVM refuses the same cases.

use irloom_base::{Diagnostic, LineIndex, Place, Span};
use irloom_llvm_ir::{Inst, Module, Opcode, Origin, TypeId};
use irloom_llvm_text::{Options, parse};
use irloom_llvm_verify::{CODES, verify};
use std::fs;
use std::path::{Path, PathBuf};

const CASE_START: &str = "\n; ---";
const MARK: &str = "; ^ ";

fn files() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/rules");
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn module(text: &str) -> Module {
    let parsed = parse(text.as_bytes(), Options::default().strict(true));
    assert!(parsed.diagnostics.is_empty(), "the parser says {:?} about\n{text}", parsed.diagnostics);
    parsed.module
}

/// `case` with a comment after each line that has an error or a label.
fn annotated(prelude: &str, case: &str) -> String {
    let text = format!("{prelude}{CASE_START}{case}");
    let (lines, first_line) = (LineIndex::new(text.as_bytes()), prelude.matches('\n').count() + 2);
    let mut notes = Vec::new();
    for error in verify(&module(&text)) {
        let Place::Text(_, span) = error.place else { panic!("`{error}` has no line in\n{text}") };
        let line = |span: Span| lines.position(span.start).line as usize;
        notes.push((line(span).max(first_line), error.to_string()));
        notes.extend(error.labels.iter().map(|label| (line(label.span), label.message.clone())));
    }
    let annotate = |(number, line): (usize, &str)| {
        let notes = notes.iter().filter(|(at, _)| *at == number).map(|(_, note)| format!("\n{MARK}{note}"));
        line.to_owned() + &notes.collect::<String>()
    };
    (first_line..).zip(case.split('\n')).map(annotate).collect::<Vec<_>>().join("\n")
}

#[test]
fn each_case_has_the_errors_that_it_notes() {
    for path in files() {
        let expected = fs::read_to_string(&path).unwrap();
        let bare: String = expected.split_inclusive('\n').filter(|line| !line.starts_with(MARK)).collect();
        let (prelude, cases) = bare.split_once(CASE_START).unwrap();
        let cases = cases.split(CASE_START).map(|case| CASE_START.to_owned() + &annotated(prelude, case));
        let found = prelude.to_owned() + &cases.collect::<String>();
        if std::env::var_os("BLESS").is_some() {
            fs::write(path, found).unwrap();
            continue;
        }
        for (found, expected) in found.split(CASE_START).zip(expected.split(CASE_START)) {
            assert!(found == expected, "in {}, this case\n{expected}\nis now\n{found}", path.display());
        }
    }
}

#[test]
fn each_code_is_tested() {
    let cases: String = files().iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    // Text cannot break these two rules, so tests below do.
    for code in CODES.iter().filter(|code| !["result-type", "bad-terminator"].contains(code)) {
        assert!(cases.contains(&format!("error[{code}]")), "no case has `{code}`");
    }
}

const EVERY_KIND_OF_BODY: &str = include_str!("rules/valid.ll");

/// Gives each instruction other operands, opcodes and types, as only a program or a damaged file can.
#[test]
fn no_instruction_makes_the_verifier_panic() {
    let original = module(EVERY_KIND_OF_BODY);
    assert_eq!(verify(&original), []);
    let mut refused = 0;
    for (function, body) in original.globals().filter_map(|(id, global)| Some((id, global.body()?))) {
        for (id, inst) in body.insts() {
            let operands = body.operands(inst);
            let cut = (0..operands.len()).map(|len| (inst, operands[..len].to_vec()));
            let rotated = (1..operands.len()).map(|by| (inst, [&operands[by..], &operands[..by]].concat()));
            let plain = Opcode::ALL.iter().filter(|opcode| !opcode.is_call());
            let others = plain.map(|&opcode| (Inst::new(opcode, inst.ty), operands.to_vec()));
            let mut changed = original.clone();
            for (new, operands) in cut.chain(rotated).chain(others) {
                let body = changed[function].body_mut().unwrap();
                body.set_inst(id, new);
                body.set_operands(id, &operands);
                refused += usize::from(!verify(&changed).is_empty());
            }
        }
    }
    assert!(refused > 1000, "only {refused} changes were noticed");
}

#[test]
fn an_error_with_no_text_shows_its_function_and_instruction() {
    let mut module = module("define void @f() { unreachable }");
    let one = module.constants.int(&module.types, TypeId::I32, 1).into();
    let function = module.find_global("f").unwrap();
    let body = module[function].body_mut().unwrap();
    body.push_block(Origin::NONE);
    let sum = body.push(Inst::new(Opcode::Add, TypeId::I8), &[one, one], Origin::NONE);
    body.set_name(sum.into(), b"sum");
    body.push(Inst::new(Opcode::Unreachable, TypeId::VOID), &[], Origin::NONE);
    let error = Diagnostic::error("result-type", "this `add` gives `i32`, not `i8`");
    assert_eq!(verify(&module), [error.in_binary(None, "function @f: %sum = add i32 1, 1")]);
}

#[test]
fn a_module_that_takes_several_threads_has_its_errors_in_order() {
    let function = |n| format!("define void @f{n}() {{\n%a = add i8 %b, 1\n%b = add i8 1, 1\nret void\n}}\n");
    let errors = verify(&module(&(0..5000).map(function).collect::<String>()));
    assert_eq!(errors.len(), 5000);
    assert!(errors.is_sorted_by_key(|error| &error.place));
}

#[test]
fn a_terminator_ends_each_block_and_stands_nowhere_else() {
    for (opcode, message) in [
        (Opcode::Fence, "this block does not end in a terminator"),
        (Opcode::Unreachable, "`unreachable` can only end a block"),
    ] {
        let mut module = module("define void @f() { unreachable }");
        let function = module.find_global("f").unwrap();
        module[function].body_mut().unwrap().push(Inst::new(opcode, TypeId::VOID), &[], Origin::NONE);
        let errors: Vec<_> = verify(&module).iter().map(Diagnostic::to_string).collect();
        assert_eq!(errors, [format!("error[bad-terminator]: {message}")]);
    }
}

/// The second of each pair differs from the first in just one thing that a shape has to record.
#[test]
fn a_sound_instruction_does_not_vouch_for_its_like() {
    for (sound, broken) in [
        ("getelementptr { i8 }, ptr %p, i32 0, i32 0", "getelementptr { i8 }, ptr %p, i32 0, i32 1"),
        ("getelementptr { i8 }, ptr %p, i32 0, i32 0", "getelementptr { i8 }, ptr %p, i32 0, i32 %n"),
        ("load atomic i8, ptr %p acquire, align 1", "load atomic i8, ptr %p release, align 1"),
        ("call i32 @llvm.ctlz.i32(i32 %n, i1 true)", "call i32 @llvm.ctlz.i32(i32 %n, i1 poison)"),
        ("call i8 @f(ptr @f, i32 %n)", "call i8 @f(ptr @llvm.trap, i32 %n)"),
        ("select i1 true, i32 %n, i32 %n", "select nnan i1 true, i32 %n, i32 %n"),
    ] {
        let body = format!("%a = {sound}\n%b = {broken}\n%c = {broken}\nret i8 0");
        let errors =
            verify(&module(&format!("declare void @llvm.trap()\ndefine i8 @f(ptr %p, i32 %n) {{\n{body}\n}}")));
        assert_eq!(errors.len(), 2, "{broken}");
    }
}
