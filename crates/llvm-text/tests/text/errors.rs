//! Bad text gets every error, at its place, and nothing more.

use crate::{CANONICAL, messages, printed};
use irloom_base::limits::NESTING;
use irloom_llvm_text::{Options, parse, to_text};

const MISTAKES: &str = "\
@a = global i8 oops
@b = global ptr @nowhere
@b = global i8 0
define i8 @f(i8 %x) {
  %y = frobnicate i8 %x
  %z = add i8 %y, 1
  %w = add i8 %z, %missing
  %z = add i8 1, 1
  br label %gone
}
define void @sound() {
  store i8 0, ptr @a, !note !1
  ret void
}
!0 = !DILocation(line: 1, colour: 2)
";

#[test]
fn one_run_shows_every_error_and_none_that_follows_from_another() {
    let expected = [
        "1:16 syntax",
        "2:17 undefined-global",
        "3:1 redefinition",
        "5:8 syntax",
        "7:19 undefined-value",
        "8:3 redefinition",
        "9:12 undefined-block",
        "12:29 undefined-metadata",
        "15:27 node-field",
    ];
    assert_eq!(messages(MISTAKES, Options::default()), expected);
    assert_eq!(messages(format!("\u{feff}{}", MISTAKES.replace('\n', "\r\n")), Options::default()), expected);
}

#[test]
fn what_is_sound_outlives_the_errors_around_it() {
    let text = to_text(&parse(MISTAKES.as_bytes(), Options::default()).module);
    assert!(text.contains("define void @sound() {\n  store i8 0, ptr "), "{text}");
}

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_past_it() {
    let forms: [fn(usize) -> String; 4] = [
        |depth| format!("@g = external global {}i8{}", "[1 x ".repeat(depth), "]".repeat(depth)),
        |depth| format!("@g = external global {}i8{}", "{ ".repeat(depth), " }".repeat(depth)),
        |depth| format!("@g = global {}ptr @g{}", "ptr getelementptr (i8, ".repeat(depth), ", i64 1)".repeat(depth)),
        |depth| format!("!all = !{{!0}}\n!0 = {}{}", "!{".repeat(depth), "}".repeat(depth)),
    ];
    for nested in forms {
        let depth = NESTING as usize - 10;
        assert!(printed(nested(depth)).len() > depth);
        for depth in [NESTING as usize + 10, 100_000] {
            let found = messages(nested(depth), Options::default());
            assert!(matches!(&found[..], [error] if error.ends_with("too-deep")), "{found:?}");
        }
    }
}

#[test]
fn a_long_chain_of_nodes_is_no_nesting() {
    const COUNT: usize = 30_000;
    let nodes: String = (0..COUNT).map(|node| format!("!{node} = !{{!{}}}\n", node + 1)).collect();
    let text = format!("\n!all = !{{!0}}\n\n{nodes}!{COUNT} = !{{}}\n");
    assert!(printed(&text) == text);
}

#[test]
fn text_that_stops_inside_a_bracket_or_a_string_is_an_error() {
    for text in CANONICAL {
        for end in (0..text.len()).step_by(7) {
            let part = &text[..end];
            let parsed = parse(part.as_bytes(), Options::default());
            to_text(&parsed.module);
            let code: String = part.lines().filter_map(|line| line.split(';').next()).collect();
            let count = |characters: &[char]| code.matches(characters).count();
            let is_open = count(&['{', '(']) > count(&['}', ')']) || count(&['"']) % 2 == 1;
            assert!(!is_open || !parsed.diagnostics.is_empty(), "{part}");
        }
    }
}

#[test]
fn a_summary_has_no_field_that_bitcode_would_drop() {
    let found = parse(b"^0 = gv: (guid: 1, sumaries: ())", Options::default()).diagnostics;
    assert_eq!(Vec::from_iter(found.iter().map(|error| error.code)), ["summary"]);
}

#[test]
fn a_bad_first_label_is_an_error_and_still_starts_a_block() {
    let parsed = parse(b"define void @f() {\n\"a\\00\":\n  ret void\n}", Options::default());
    assert_eq!(parsed.diagnostics.len(), 1, "{:?}", parsed.diagnostics);
    assert!(to_text(&parsed.module).contains("ret void"));
}
