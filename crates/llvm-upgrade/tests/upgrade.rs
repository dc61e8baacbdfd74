//! Each `intrinsics/NAME.ll` prints as `NAME.expected`, or has the errors there. `BLESS=1 cargo test` rewrites those.

use irloom_base::Severity;
use irloom_llvm_text::{Options, parse, to_text};
use std::fs;
use std::path::{Path, PathBuf};

fn inputs() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/intrinsics");
    let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|extension| extension == "ll")).collect()
}

fn upgraded(text: &str) -> String {
    let parsed = parse(text.as_bytes(), Options::default());
    let errors: String =
        parsed.diagnostics.iter().filter(|found| found.severity == Severity::Error).map(|e| format!("{e}\n")).collect();
    if errors.is_empty() { to_text(&parsed.module) } else { errors }
}

#[test]
fn each_file_is_upgraded_as_expected() {
    for path in inputs() {
        let (found, expected) = (upgraded(&fs::read_to_string(&path).unwrap()), path.with_extension("expected"));
        if std::env::var_os("BLESS").is_some() {
            fs::write(&expected, &found).unwrap();
        }
        assert!(found == fs::read_to_string(expected).unwrap(), "{} now gives\n{found}", path.display());
    }
}

#[test]
fn what_has_been_upgraded_stays_as_it_is() {
    for path in inputs().iter().filter(|path| !path.ends_with("misused.ll")) {
        let once = upgraded(&fs::read_to_string(path).unwrap());
        assert_eq!(upgraded(&once), once, "{}", path.display());
    }
}

#[test]
fn strict_text_keeps_what_llvm_refuses() {
    let text = "declare i1 @llvm.coro.end(ptr, i1, token)";
    assert!(to_text(&parse(text.as_bytes(), Options::default().strict(true)).module).contains(text));
    assert!(upgraded(text).contains("declare void @llvm.coro.end("));
}

/// Calls each old intrinsic of the files with the types of each other one, and with types that none had.
#[test]
fn no_operands_make_a_rule_panic() {
    let texts: String = inputs().iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    let calls = texts.lines().filter_map(|line| line.split_once("call ")?.1.split_once(" @"));
    let (mut names, mut shapes) = (Vec::new(), Vec::new());
    for (result, rest) in calls {
        let (name, args) = rest.split_once('(').unwrap();
        let args = args.rsplit_once(')').unwrap().0.split(", ").map(|argument| match argument.split_once('%') {
            Some((ty, _)) => format!("{ty}poison"),
            None => argument.to_owned(),
        });
        names.push(name);
        shapes.push((result, args.collect::<Vec<_>>().join(", ")));
    }
    for ty in ["i3", "<1 x i8>", "<3 x i256>", "<4000000000 x i8>", "<vscale x 4 x i32>", "<2 x ptr>", "{ i8 }"] {
        shapes.extend((1..3).map(|count| (ty, format!("{ty} undef, ").repeat(count) + "i32 -1")));
    }
    names.sort_unstable();
    names.dedup();
    let mut refused = 0;
    for (result, args) in shapes {
        let body: String = names.iter().map(|name| format!("call {result} @{name}({args})\n")).collect();
        let types = args.split(", ").map(|argument| argument.rsplit_once(' ').map_or("", |(ty, _)| ty));
        let types = types.collect::<Vec<_>>().join(", ");
        let declarations: String = names.iter().map(|name| format!("declare {result} @{name}({types})\n")).collect();
        let text = format!("{declarations}define void @f() {{\n{body}ret void\n}}");
        refused += upgraded(&text).matches("error[retired-intrinsic]").count();
    }
    assert!(refused > 1000, "only {refused} calls reached a rule");
}

#[test]
fn a_division_in_a_phi_runs_only_on_its_edge() {
    let text = "@g = external global i8
        define i32 @f(i32 %n) {
        entry:
          switch i32 %n, label %other [ i32 0, label %join  i32 1, label %join ]
        other:
          br label %join
        join:
          %r = phi i32 [ udiv (i32 1, i32 ptrtoint (i8* @g to i32)), %entry ], [ 0, %other ],
                       [ udiv (i32 1, i32 ptrtoint (i8* @g to i32)), %entry ]
          ret i32 %r
        }";
    let found = upgraded(text);
    assert!(found.contains("entry:\n  switch i32 %n, label %other [\n    i32 0, label %phi.constexpr\n"), "{found}");
    assert!(found.contains("%r = phi i32 [ %constexpr, %phi.constexpr ], [ 0, %other ]\n"), "{found}");
    assert!(found.ends_with("%constexpr = udiv i32 1, ptrtoint (ptr @g to i32)\n  br label %join\n}\n"), "{found}");
}

#[test]
fn a_vararg_call_is_read_in_the_syntax_that_the_module_has() {
    let old = "define void @f(void (...)* %g) { call void (...)* %g()  ret void }";
    assert!(upgraded(old).contains("  call void (...) %g()"));
    let newer = "define void @f(void (...)* ()** %p) {
        %g = load void (...)* ()*, void (...)* ()** %p  %h = call void (...)* %g()  ret void }";
    assert!(upgraded(newer).contains("  %h = call ptr %g()"));
}

#[test]
fn a_constant_select_folds_where_its_condition_is_undefined() {
    let text =
        "@v = global <2 x i8> select (<2 x i1> <i1 true, i1 undef>, <2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 4>)";
    assert!(upgraded(text).contains("<2 x i8> <i8 1, i8 4>"));
}

#[test]
fn a_renamed_intrinsic_is_still_named_after_the_globals_have_moved() {
    let text = "@llvm.global_ctors = appending global [0 x { i32, void ()* }] zeroinitializer
        declare i8* @llvm.stacksave()
        declare void @other()
        !names = !{!0}
        !0 = !{i8* ()* @llvm.stacksave}";
    let found = upgraded(text);
    assert!(found.contains("!0 = !{ptr @llvm.stacksave.p0}"), "{found}");
}

#[test]
fn a_value_that_debug_info_loses_gets_a_warning() {
    let warnings = |operands: &str| {
        let text = format!(
            "@g = external global i8
            declare void @llvm.dbg.value(metadata, i64, metadata, metadata)
            define void @f() {{
              call void @llvm.dbg.value({operands}, metadata !{{}}, metadata !DIExpression())
              ret void
            }}"
        );
        let found = parse(text.as_bytes(), Options::default()).diagnostics;
        Vec::from_iter(found.iter().filter(|found| found.severity != Severity::Note).map(|found| found.code))
    };
    assert_eq!(warnings("metadata i32 1, i64 0"), [""; 0]);
    assert_eq!(warnings("metadata i32 1, i64 8"), ["old-debug-value"]);
    assert_eq!(warnings("metadata i32 udiv (i32 1, i32 ptrtoint (ptr @g to i32)), i64 0"), ["old-debug-value"]);
}

#[test]
fn an_old_intrinsic_with_the_wrong_suffix_is_upgraded_at_once() {
    let declared = |suffix| {
        upgraded(&format!("declare <2 x float> @llvm.arm.neon.bfdot.{suffix}(<2 x float>, <8 x i8>, <8 x i8>)"))
    };
    assert!(declared("v2f32").contains("@llvm.arm.neon.bfdot.v2f32.v4bf16("));
    assert_eq!(declared("v2f32"), declared("v2f32.v8i8"));
}
