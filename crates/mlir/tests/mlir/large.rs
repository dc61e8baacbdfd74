//! Inputs that are large enough for threads, or that go to the limits.

use crate::{parse, print, read, write};
use irloom_base::limits::NESTING;
use irloom_mlir::{PrintOptions, Printer, ReadOptions, verify};

fn error_codes(text: &str) -> Vec<&'static str> {
    irloom_mlir::parse_recovering(text.as_bytes(), &ReadOptions::default())
        .1
        .diagnostics
        .iter()
        .map(|error| error.code)
        .collect()
}

/// A module of many functions, with `indent` before each. `extra` goes into the last.
fn functions(indent: &str, extra: &str) -> String {
    let count = 1500;
    let mut text = "\"builtin.module\"() ({\n".to_owned();
    for function in 0..count {
        text += &format!("{indent}\"demo.func\"() ({{\n  ^bb0(%v0: i32 loc(#loc{function})):\n");
        for op in 1..20 {
            text += &format!(
                "    %v{op} = \"demo.op\"(%v{}) <{{n = {}}}> : (i32) -> i32 loc(#loc{op})\n",
                op - 1,
                function % op
            );
        }
        text += &format!(
            "    \"demo.jump\"()[^bb1] : () -> ()\n  ^bb1:\n    {}\"demo.end\"() : () -> ()\n  }}) : () -> ()\n",
            if function == count - 1 { extra } else { "" }
        );
    }
    (0..count).fold(text + "}) : () -> ()\n", |text, line| text + &format!("#loc{line} = loc(\"f\":{line}:0)\n"))
}

#[test]
fn pieces_read_in_parallel_give_what_one_pass_does() {
    // Where the other functions are indented unlike the first, nothing looks like a place to cut.
    let (parallel, serial) = (
        parse(&functions("  ", "")),
        parse(&functions("  ", "").replace("\n  \"demo.func", "\n \t\"demo.func").replacen(" \t", "  ", 1)),
    );
    assert_eq!(print(&parallel), print(&serial));
    assert_eq!(write(&parallel), write(&serial));
    assert_eq!(print(&read(write(&parallel))), print(&serial));
    // Here the operations within functions look like such places too.
    assert_eq!(write(&parse(&functions("    ", ""))), write(&serial));
}

#[test]
fn pieces_see_the_names_around_them() {
    let outer = |name: &str, extra| {
        functions("  ", extra).replacen("({\n", &format!("({{\n  {name} = \"demo.outer\"() : () -> i32\n"), 1)
    };
    let user = "\"demo.use\"(%outer) : (i32) -> ()\n";
    assert_eq!(error_codes(&functions("  ", user)), ["undefined-value"]);
    assert_eq!(error_codes(&outer("%outer", user)), [""; 0]);
    assert_eq!(error_codes(&outer("%twice", "%twice = \"demo.op\"() : () -> i32\n")), ["redefinition"]);
}

#[test]
fn nesting_goes_up_to_the_limit() {
    let regions = |depth| "\"a.b\"() ({\n".repeat(depth) + &"}) : () -> ()\n".repeat(depth);
    let attribute = |open: &'static str, close: &'static str| {
        move |depth| format!("\"a.b\"() {{c = {}i8{}}} : () -> ()", open.repeat(depth), close.repeat(depth))
    };
    let makers: [&dyn Fn(usize) -> String; 5] = [
        &regions,
        &attribute("[", "]"),
        &attribute("tuple<", ">"),
        &attribute("#vhlo.array_v1<[", "]>"),
        &attribute("#vhlo.array_v1<[", "] misfit>"),
    ];
    for (index, make) in makers.into_iter().enumerate() {
        let module = parse(&make(NESTING as usize - 2));
        assert!(!verify(&module).has_errors());
        assert_eq!(print(&read(write(&module))), print(&module), "{index}");
        assert_eq!(error_codes(&make(NESTING as usize + 2)), ["nesting"]);
    }
}

#[test]
fn chains_are_ordinary_at_any_length() {
    let length = 30_000;
    let locations: String =
        (0..length).map(|link| format!("#l{} = loc(callsite(#l0 at #l{link}))\n", link + 1)).collect();
    let blocks: String = (0..length).map(|link| format!("\"a.br\"(%v)[^b{link}] : (i1) -> ()\n^b{link}:\n")).collect();
    let text = format!(
        "#l0 = loc(\"x\")\n{locations}\"a.f\"() ({{^e(%v: i1):\n{blocks}\"a.end\"() : () -> ()}}) : () -> () loc(#l{length})"
    );
    let module = read(write(&parse(&text)));
    assert!(!verify(&module).has_errors());
    assert_eq!(print(&module), print(&parse(&text)));
}

#[test]
fn text_that_would_not_fit_in_memory_is_refused() {
    let doublings: String = (0..60).map(|level| format!("#a{} = [#a{level}, #a{level}]\n", level + 1)).collect();
    let module = read(write(&parse(&format!("#a0 = 1\n{doublings}\"a.b\"() {{c = #a60}} : () -> ()"))));
    assert_eq!(Printer::new(&module, PrintOptions::default()).err().unwrap().code, "too-large");
}

#[test]
fn all_of_a_long_hexadecimal_string_is_decoded() {
    let digits: String = (0..100_000u32).map(|index| format!("{index:08X}")).collect();
    let text = |digits: &str| format!("\"demo.op\"() {{w = dense<\"0x{digits}\"> : tensor<100000xi32>}} : () -> ()\n");
    assert!(print(&read(write(&parse(&text(&digits))))).contains(&digits));
    for at in [0, digits.len() / 2, digits.len() - 2] {
        assert_eq!(error_codes(&text(&format!("{}0x{}", &digits[..at], &digits[at + 2..]))), ["elements"]);
    }
}
