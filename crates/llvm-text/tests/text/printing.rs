//! However a module is spelled, it is printed in one way.

use crate::{CANONICAL, printed};
use irloom_llvm_text::{Options, PrintOptions, parse, print};

#[test]
fn canonical_text_comes_back_byte_for_byte() {
    CANONICAL.iter().for_each(|text| assert_eq!(printed(text), *text));
}

#[test]
fn a_file_as_people_save_it_gives_the_same_module() {
    for text in CANONICAL {
        let latin_1_comments: Vec<u8> =
            text.lines().flat_map(|line| [line.as_bytes(), b" ; caf\xE9 \"\n"].concat()).collect();
        let without_comments: Vec<_> = text.lines().filter_map(|line| line.split("; ").next()).collect();
        for saved in [
            text.replace('\n', "\r\n").into_bytes(),
            format!("\u{feff}{text}").into_bytes(),
            text.trim_end().into(),
            format!("{text}; a comment with no newline").into_bytes(),
            text.replace("\n", "\n\t \n\t").replace(", i", "\t,i").into_bytes(),
            text.replace(" = ", " /* = */= ").into_bytes(),
            without_comments.join(" ").into_bytes(),
            latin_1_comments,
        ] {
            assert_eq!(printed(saved), text);
        }
    }
}

#[test]
fn bytes_that_are_not_utf_8_stay_in_strings_and_names() {
    let text = printed(b"@\"\xE9\" = constant [2 x i8] c\"\xFF\xE9\"");
    assert_eq!(text.trim(), r#"@"\E9" = constant [2 x i8] c"\FF\E9""#);
}

#[test]
fn constants_take_their_canonical_spelling() {
    for (written, canonical) in [
        ("i8 255", "i8 -1"),
        ("i1 1", "i1 true"),
        ("i32 u0x10", "i32 16"),
        ("i32 zeroinitializer", "i32 0"),
        ("ptr zeroinitializer", "ptr null"),
        ("double 0x3FF0000000000000", "double 1.000000e+00"),
        ("double 0.1", "double 1.000000e-01"),
        ("double 0.1234567", "double 0x3FBF9ADBB8F8DA72"),
        ("half 1.0", "half 0xH3C00"),
        ("[2 x i8] [i8 104, i8 105]", "[2 x i8] c\"hi\""),
        ("[2 x i32] [i32 0, i32 0]", "[2 x i32] zeroinitializer"),
        ("{ i8, i8 } { i8 undef, i8 undef }", "{ i8, i8 } undef"),
        ("<2 x i32> <i32 7, i32 7>", "<2 x i32> splat (i32 7)"),
        ("i32 add (i32 1, i32 2)", "i32 3"),
        ("ptr getelementptr (i8, ptr @g, i64 0)", "ptr @g"),
    ] {
        assert_eq!(printed(format!("@g = global {written}")).trim(), format!("@g = global {canonical}"));
    }
}

#[test]
fn values_groups_and_nodes_are_numbered_afresh() {
    let text = r#"
        !7 = !{!9}  !8 = !{!9}  !9 = !{}  !10 = !{!"unused"}
        attributes #5 = { nounwind }
        define i8 @"f"(i8) #5 cold { %4 = add i8 %0, 1, !a !8  add i8 %4, 1  ret i8 %5, !a !7 }"#;
    let expected = "
; Function Attrs: cold nounwind
define i8 @f(i8 %0) #0 {
  %2 = add i8 %0, 1, !a !0
  %3 = add i8 %2, 1
  ret i8 %3, !a !0
}

attributes #0 = { cold nounwind }

!0 = !{!1}
!1 = !{}
";
    assert_eq!(printed(text), expected);
}

#[test]
fn use_list_orders_are_printed_on_request() {
    let directive = "uselistorder i8 %a, { 1, 0 }";
    let text = format!("define i8 @f(i8 %a) {{ %b = add i8 %a, %a  ret i8 %b  {directive} }}");
    assert!(!printed(&text).contains("uselistorder"));
    let (mut options, mut out) = (PrintOptions::default(), Vec::new());
    options.use_list_orders = true;
    print(&parse(text.as_bytes(), Options::default()).module, &options, &mut out).unwrap();
    assert!(String::from_utf8(out).unwrap().contains(directive));
}

#[test]
fn a_large_module_is_the_same_on_any_number_of_threads() {
    const COUNT: usize = 5000;
    let each = |line: fn(usize, usize) -> String| (0..COUNT).map(|n| line(n, (n + 1) % COUNT)).collect::<String>();
    let text = [
        each(|n, next| format!("@g{n} = global {{ ptr, [{n} x i8] }} {{ ptr @f{next}, [{n} x i8] poison }}\n")),
        each(|n, next| {
            format!("\ndefine ptr @f{n}() {{\n  %1 = call ptr @f{next}() #{n}\n  ret ptr @g{n}, !note !{n}\n}}\n")
        }),
        each(|n, _| format!("attributes #{n} = {{ \"key\"=\"{n}\" }}\n")),
        each(|n, _| format!("!{n} = !{{!\"node {n}\", i32 {n}}}\n")),
    ];
    let text = format!("\n{}{}\n{}\n{}", text[0], text[1], text[2], text[3]);
    for threads in [1, 2, 7] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert!(pool.install(|| printed(&text)) == text, "on {threads} threads");
    }
}

#[test]
fn long_functions_and_arrays_are_printed_whole() {
    let list =
        |count: usize, item: &dyn Fn(usize) -> String, between| (1..=count).map(item).collect::<Vec<_>>().join(between);
    let block = |n: usize| {
        let (label, before) = (format!("b{n}:"), n - 1);
        let insts = list(n % 5, &|k| format!("  %v{n}.{k} = freeze i8 0, !note !0\n"), "");
        format!("\n{label:50}; preds = %b{before}\n{insts}  br label %b{}\n", n + 1)
    };
    let text = format!(
        "\n@a = global [40000 x i32] [{}], align 4\n@b = global [40000 x ptr] [{}]\n@c = global [300000 x i8] c\"{}\"\n\n\
         define void @f() {{\nb0:\n  br label %b1\n{}\n{:50}; preds = %b9000\n  ret void\n}}\n\n!0 = !{{}}\n",
        list(40_000, &|n| format!("i32 {n}"), ", "),
        list(40_000, &|n| ["ptr @a", "ptr null"][n % 2].into(), ", "),
        list(100_000, &|n| format!("a\\\\\\{:02X}", 0x80 | n as u8), ""),
        list(9000, &block, ""),
        "b9001:",
    );
    let parsed = irloom_llvm_text::parse(text.as_bytes(), Default::default());
    assert_eq!(parsed.diagnostics, []);
    assert!(irloom_llvm_text::to_text(&parsed.module) == text);
}
