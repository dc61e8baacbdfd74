//! Where the text is cut must not show in the module or in the errors.

use super::{Options, parse_in_chunks};
use crate::to_text;

const CANONICAL: [&str; 4] = [
    include_str!("../../tests/text/canonical/calls.ll"),
    include_str!("../../tests/text/canonical/debug-info.ll"),
    include_str!("../../tests/text/canonical/globals.ll"),
    include_str!("../../tests/text/canonical/instructions.ll"),
];

#[track_caller]
fn same_for_any_chunks(text: &str, sizes: &[usize]) {
    let result = |size| {
        let parsed = parse_in_chunks(text.as_bytes(), Options::default(), size);
        let mut errors: Vec<_> = parsed.diagnostics.iter().map(|error| format!("{error:?}")).collect();
        errors.sort();
        (errors, to_text(&parsed.module))
    };
    let whole = result(usize::MAX);
    sizes.iter().for_each(|&size| assert_eq!(result(size), whole, "in chunks of {size} bytes:\n{text}"));
}

#[test]
fn sound_text() {
    CANONICAL.iter().for_each(|text| same_for_any_chunks(text, &[1, 2, 15, 16, 17, 100, 333, 1000]));
}

#[test]
fn text_with_a_line_missing_or_doubled() {
    for text in CANONICAL {
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        for index in 0..lines.len() {
            same_for_any_chunks(&[&lines[..index], &lines[index + 1..]].concat().concat(), &[64]);
            same_for_any_chunks(&[&lines[..=index], &lines[index..]].concat().concat(), &[64]);
        }
    }
}

#[test]
fn text_that_defeats_a_guess() {
    for text in [
        "@a = constant [19 x i8] c\"\n@b = global i8 0\n\n\"\n@c = global i8 1\n",
        "/*\n@a = global i8 0\n*/\n@b = global i8 0\n",
        "@a = global ptr\n@b\n@b = global ptr\n@a\n",
        "define void @f() {\n  call void\n@f()\n  ret void, !note\n!0\n}\n!0 = !{}\n",
        "@a = global i64 0\ndefine void @f() {\n  %x = alloca i64\n  ret void\n}\ntarget datalayout = \"i64:128\"\n",
        "define void @f() {\n  %n = call i8 (...)* @g()\n  ret void\n}\ndeclare i8 @g(...)\n",
        "@a = global ptr @0\n@0 = global %late zeroinitializer\n@1 = global ptr @a\n%late = type { i8 }\n",
        "@a = global %word 1\n@b = global i8 0\n%word = type i16\n@c = global %word 2\n",
        "@a = global i8 0\n@b = global i8 0\n@a = global i16 1\n!0 = !{!1}\n!0 = !{!1, !1}\n",
    ] {
        same_for_any_chunks(text, &[1, 5, 16, 30]);
    }
}
