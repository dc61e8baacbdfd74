//! `check` on files and folders, and the styles of message. LLVM IR stands for any family.

use crate::sandbox::Sandbox;

const SOUND: &str = "define void @f() {\n  ret void\n}\n";
const EARLY_USE: &str = "define void @f() {\n  %a = add i8 %b, 1\n  %b = add i8 1, 1\n  ret void\n}\n";

#[test]
fn one_sound_file_prints_nothing() {
    let run = Sandbox::new().run_with_input("check -", SOUND).exits(0);
    assert_eq!((run.text(), run.stderr.as_str()), ("", ""));
}

#[test]
fn the_manual_shows_real_messages() {
    let (sandbox, manual) = (Sandbox::new(), include_str!("../../../../docs/commands.md"));
    sandbox.write("sum.ll", EARLY_USE);
    for style in ["human", "short"] {
        let run = sandbox.run(&format!("check sum.ll --message-format {style}")).exits(1);
        assert!(manual.contains(&format!("```text\n{}\n```", run.stderr.trim_end())), "{}", run.stderr);
    }
}

#[test]
fn errors_of_the_parser_and_of_the_verifier_come_in_one_run_and_in_order() {
    let text = format!("{EARLY_USE}@g = global i8 oops\ndefine i8 @h() {{\n  ret void\n}}\n");
    let run = Sandbox::new().run_with_input("check - --message-format json", text).exits(1);
    let objects = run.text().lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let found: Vec<_> = objects.map(|error| format!("{} {} {}", error["file"], error["line"], error["code"])).collect();
    assert_eq!(found, [r#""<stdin>" 2 "not-dominated""#, r#""<stdin>" 6 "syntax""#, r#""<stdin>" 8 "return-type""#]);
}

#[test]
fn a_file_as_windows_saves_it_gets_the_same_messages() {
    let sandbox = Sandbox::new();
    let saved = format!("\u{feff}{}", EARLY_USE.trim_end().replace('\n', "\r\n"));
    assert_eq!(sandbox.run_with_input("check -", saved).stderr, sandbox.run_with_input("check -", EARLY_USE).stderr);
}

#[test]
fn a_folder_is_reported_in_order_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    for number in 0..40 {
        sandbox.write(&format!("src/{}/{number:02}.ll", number / 10), if number % 4 == 0 { EARLY_USE } else { SOUND });
    }
    sandbox.write("src/.cache/hidden.ll", EARLY_USE);
    sandbox.write("src/notes.txt", EARLY_USE);
    let alone = sandbox.run("check src --jobs 1 --message-format short").exits(1);
    let (errors, summary) = alone.stderr.trim_end().rsplit_once('\n').unwrap();
    assert_eq!(summary, "checked 40 files: 30 passed, 10 failed with 10 errors");
    assert!(errors.lines().is_sorted());
    assert_eq!(sandbox.run("check src --jobs 4 --message-format short").stderr, alone.stderr);
}

#[test]
fn colour_is_for_terminals_or_on_request() {
    let sandbox = Sandbox::new();
    assert!(!sandbox.run_with_input("check -", EARLY_USE).stderr.contains('\x1b'));
    assert!(sandbox.run_with_input("check - --color always", EARLY_USE).stderr.contains('\x1b'));
}

#[test]
fn a_file_cannot_steer_the_terminal() {
    let text = b"declare void @f() \"frame-pointer\"=\"\x1b[2J\xff\"\n";
    for style in ["human", "short"] {
        let run = Sandbox::new().run_with_input(&format!("check - --message-format {style}"), text).exits(1);
        assert!(!run.stderr.contains('\x1b'), "{}", run.stderr);
    }
}

#[test]
fn many_errors_on_one_long_line_make_output_in_proportion() {
    let text: String = (0..3000).map(|number| format!("@g{number} = common global i8 1 ")).collect();
    let run = Sandbox::new().run_with_input("check -", text).exits(1);
    assert_eq!(run.stderr.matches("error[bad-linkage]").count(), 3000);
    assert!(run.stderr.len() < 3000 * 600);
}

#[test]
fn what_a_failed_build_left_does_not_pass() {
    let sandbox = Sandbox::new();
    sandbox.write("out/empty.bc", "");
    sandbox.write("out/zeros.bc", [0; 4096]);
    sandbox.write("out/web.o", b"\0asm\x01\0\0\0");
    let run = sandbox.run("check out").exits(1).says("2 failed with 2 errors; skipped 1 file of other toolchains");
    assert_eq!(run.stderr.matches("error[unknown-format]").count(), 2);
}

#[test]
fn a_syntax_error_says_so_if_the_language_was_a_guess() {
    let sandbox = Sandbox::new();
    sandbox.write("kernel.txt", "s_endpgm");
    sandbox.run("check kernel.txt").exits(1).says("this was read as LLVM IR");
    assert!(!sandbox.run("check kernel.txt --format llvm").exits(1).stderr.contains("was read as"));
}
