//! What is written is read back whole.

use crate::{CANONICAL, assembled, listing};
use irloom_base::limits::NESTING;
use irloom_llvm_bitcode::{read, write};
use irloom_llvm_text::{Options, PrintOptions, parse, print, to_text};

#[track_caller]
fn survives(text: &str) {
    assert_eq!(listing(&assembled(text)), to_text(&parse(text.as_bytes(), Options::default()).module));
}

#[test]
fn canonical_text_comes_back_byte_for_byte_and_valid() {
    for text in CANONICAL {
        let module = read(&assembled(text)).unwrap();
        assert_eq!(to_text(&module), text);
        assert!(irloom_llvm_verify::verify(&module).is_empty());
    }
}

#[test]
fn a_module_gives_the_same_bytes_from_text_and_from_bitcode() {
    for bytes in CANONICAL.map(assembled) {
        assert!(write(&read(&bytes).unwrap()).unwrap() == bytes);
    }
}

#[test]
fn the_extremes_of_numbers_and_names_survive() {
    for bits in [2u32, 7, 31, 32, 33, 63, 64, 65, 127, 128] {
        let least = i128::MIN >> (128 - bits);
        survives(&format!(
            "@g = global {{ i{bits}, i{bits}, i{bits} }} {{ i{bits} {least}, i{bits} {}, i{bits} -1 }}",
            !least
        ));
    }
    for name in ["plain_6.bit", "seven-bit", "\\E9ight", &"long".repeat(200)] {
        survives(&format!(
            r#"%"{name}" = type {{}}  $"{name}" = comdat any
            define void @"{name}"(%"{name}" %"{name}") "{name}"="{name}" section "{name}" comdat {{ ret void }}"#
        ));
    }
    // LLVM 22 reads these back as -1 and -28.
    survives("!all = !{!0}  !0 = !DIFixedPointType(name: \"cents\", kind: Rational, numerator: 1, denominator: 100)");
}

#[test]
fn nesting_up_to_the_limit_survives() {
    let depth = NESTING as usize - 10;
    survives(&format!("@g = external global {}i8{}", "[1 x ".repeat(depth), "]".repeat(depth)));
    survives(&format!("@g = global {}ptr @g{}", "ptr getelementptr (i8, ".repeat(depth), ", i64 1)".repeat(depth)));
    survives(&format!("!all = !{{!0}}\n!0 = {}{}", "!{".repeat(depth), "}".repeat(depth)));
}

#[test]
fn a_use_list_order_survives() {
    let directive = "uselistorder i8 %a, { 1, 2, 0 }";
    let bytes = assembled(&format!("define i8 @f(i8 %a) {{ %b = add i8 %a, %a  ret i8 %a  {directive} }}"));
    let (mut options, mut out) = (PrintOptions::default(), Vec::new());
    options.use_list_orders = true;
    print(&read(&bytes).unwrap(), &options, &mut out).unwrap();
    assert!(String::from_utf8(out).unwrap().contains(directive));
}

#[test]
fn a_large_module_gives_the_same_bytes_on_any_number_of_threads() {
    const COUNT: usize = 3000;
    let part = |n| {
        let next = (n + 1) % COUNT;
        format!(
            "%t{n} = type {{ [{n} x i8] }}\n@g{n} = global ptr @f{next}\ndefine i64 @f{n}(ptr %p) {{
               %a = call i64 @f{next}(ptr dereferenceable(1{n}) @g{n}) [ \"tag{}\"() ], !kind{} !{n}
               %b = getelementptr %t{next}, ptr %p, i64 {n}
               fence syncscope(\"scope{}\") seq_cst
               ret i64 %a\n}}\n!{n} = !{{!\"node {next}\", i32 {n}}}\n",
            n / 100,
            n / 200,
            n / 300
        )
    };
    let text: String = (0..COUNT).map(part).collect();
    let results = [1, 2, 7, 7].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let bytes = assembled(&text);
            (listing(&bytes), bytes)
        })
    });
    assert!(results.iter().all(|result| *result == results[0]));
    assert!(results[0].0 == to_text(&parse(text.as_bytes(), Options::default()).module));
}

#[test]
fn a_removed_expression_in_an_initializer_is_refused_by_name() {
    let parsed = parse(b"@tagged = global i64 or (i64 ptrtoint (ptr @tagged to i64), i64 3)", Options::default());
    let errors = write(&parsed.module).unwrap_err().diagnostics;
    assert!(matches!(&errors[..], [error] if error.code == "obsolete-constant" && error.message.contains("@tagged")));
}

#[test]
fn a_nul_byte_is_refused_where_it_would_not_survive() {
    for attribute in [r#""a\00b""#, r#""a"="b\00c""#] {
        let parsed = parse(format!("declare void @f() {attribute}").as_bytes(), Options::default());
        assert_eq!(write(&parsed.module).unwrap_err().diagnostics[0].code, "nul-in-attribute");
    }
    let mut module = parse(b"define void @f() { %a = alloca i8  ret void }", Options::default()).module;
    module.change_bodies(|_, _, body| {
        let (first, _) = body.insts().next().unwrap();
        body.set_name(first.into(), b"a\0b");
    });
    assert!(crate::refusal(&write(&module).unwrap()).message.contains("NUL"));

    let mut bytes = assembled("@name = global i8 0");
    let place = bytes.windows(4).rposition(|word| word == b"name").unwrap();
    bytes[place + 1] = 0;
    assert!(crate::refusal(&bytes).message.contains("NUL"));
}

#[test]
fn a_label_or_metadata_is_refused_where_it_would_become_another_value() {
    for code in [
        "call void (...) @v(metadata i32 0)",
        r#"call void (...) @v() ["tag"(label %next)]"#,
        r#"%pad = cleanuppad within none [metadata !"text"]"#,
        "%chosen = select i1 true, label %next, label %next",
        "br label %join  join: %met = phi label [%next, %0]",
    ] {
        let text = format!("declare void @v(...)  define void @f() {{ {code}  br label %next  next: ret void }}");
        let parsed = parse(text.as_bytes(), Options::default());
        assert_eq!(parsed.diagnostics, []);
        assert_eq!(write(&parsed.module).unwrap_err().diagnostics[0].code, "unwritable-operand", "{code}");
    }
}

#[test]
fn the_second_local_of_one_name_gets_a_number() {
    let mut module = parse(b"define void @f(i8 %a) { %b = alloca i8  ret void }", Options::default()).module;
    module.change_bodies(|_, _, body| {
        let (first, _) = body.insts().next().unwrap();
        body.set_name(first.into(), b"a");
    });
    assert!(crate::listing(&write(&module).unwrap()).contains("@f(i8 %a) {\n  %a1 = alloca"));
}

#[test]
fn two_comdats_of_one_name_are_one() {
    let mut bytes = assembled(
        "$left = comdat any  $lift = comdat any  @a = global i8 0, comdat($left)  @b = global i8 0, comdat($lift)",
    );
    let place = bytes.windows(4).rposition(|word| word == b"lift").unwrap();
    bytes[place + 1] = b'e';
    assert_eq!(crate::listing(&bytes).matches("$left = comdat").count(), 1);
}

#[test]
fn a_field_of_debug_info_that_no_text_can_spell_is_refused() {
    use irloom_llvm_ir::{Field, metadata::Draft};
    for (node, field, number) in [
        ("!DIBasicType(encoding: 255)", Field::Encoding, 256),
        ("!DIDerivedType(tag: DW_TAG_LLVM_ptrauth_type, baseType: null, ptrAuthKey: 7)", Field::PtrAuthKey, 8),
    ] {
        let mut module = parse(format!("!all = !{{!0}}  !0 = {node}").as_bytes(), Options::default()).module;
        assert!(read(&write(&module).unwrap()).is_ok());
        let node = module.metadata.named[0].nodes[0];
        let mut draft = Draft::from(module.metadata.get(node));
        module.metadata.set(node, draft.set_number(field, number));
        assert!(crate::refusal(&write(&module).unwrap()).message.contains("field of debug info"));
    }
}

#[test]
fn any_number_but_zero_is_true() {
    use irloom_llvm_ir::{Field, metadata::Draft};
    let mut module = parse(b"!all = !{!0}  !0 = !DITemplateTypeParameter(type: null)", Options::default()).module;
    let node = module.metadata.named[0].nodes[0];
    let mut draft = Draft::from(module.metadata.get(node));
    module.metadata.set(node, draft.set_number(Field::Defaulted, 2));
    let read = read(&write(&module).unwrap()).unwrap();
    assert_eq!(read.metadata.get(read.metadata.named[0].nodes[0]).number(Field::Defaulted), 1);
}

#[test]
fn a_node_in_place_of_a_name_is_refused() {
    use irloom_llvm_ir::{Field, metadata::Draft};
    let mut module = parse(b"!all = !{!0, !1}  !0 = !DIBasicType()  !1 = !{}", Options::default()).module;
    let [node, other] = module.metadata.named[0].nodes[..] else { unreachable!() };
    let mut draft = Draft::from(module.metadata.get(node));
    module.metadata.set(node, draft.set_operand(Field::Name, other));
    assert!(crate::refusal(&write(&module).unwrap()).message.contains("needs a string"));
}

#[test]
fn a_summary_is_refused_where_a_value_would_change() {
    let written = |flags: &str, rest: &str| {
        let text = format!(
            r#"^0 = module: (path: "a.o", hash: (0, 0, 0, 0, 0))
               ^1 = gv: (guid: 1, summaries: (function: (module: ^0, flags: ({flags}), {rest})))"#
        );
        let parsed = parse(text.as_bytes(), Options::default());
        assert_eq!(parsed.diagnostics, []);
        write(&parsed.module).map(drop).map_err(|report| report.diagnostics[0].code)
    };
    assert_eq!(written("live: 1", "insts: 1"), Ok(()));
    for (flags, rest) in [
        ("live: 1", r#"insts: "x""#),
        ("live: 1", "insts: 1, refs: ^1"),
        ("live: 2", "insts: 1"),
        ("linkage: extrenal", "insts: 1"),
    ] {
        assert_eq!(written(flags, rest), Err("unwritable-summary"), "{flags}, {rest}");
    }
}

#[test]
fn a_field_that_text_needs_is_printed_even_if_it_is_empty() {
    let text = listing(&assembled(
        r#"!all = !{!0, !1}  !2 = !DIFile(filename: "a", directory: "")
           !0 = distinct !DICompileUnit(language: 0, file: !2)  !1 = !DILabel(scope: !0, name: "", file: null, line: 0)"#,
    ));
    assert!(text.contains("(language: 0, ") && text.contains(r#"name: "", file: null, line: 0)"#), "{text}");
}

#[test]
fn a_wide_bound_or_size_keeps_its_type() {
    for node in ["!DISubrange(count: i128 18446744073709551615)", "!DIBasicType(size: i128 18446744073709551616)"] {
        assert!(listing(&assembled(&format!("!all = !{{!0}}  !0 = {node}"))).contains(node));
    }
}

#[test]
fn an_empty_list_that_a_summary_needs_is_kept() {
    let entry = r#"typeidCompatibleVTable: (name: "t", summary: ())"#;
    let text = format!("@v = global i8 0\n^0 = module: (path: \"a\", hash: (0, 0, 0, 0, 0))\n^1 = {entry}");
    assert!(listing(&assembled(&text)).contains(entry));
}

#[test]
fn each_list_of_nodes_has_a_name_of_its_own() {
    let mut module = parse(b"!a = !{!0}  !b = !{!1}  !0 = !{}  !1 = !{!0}", Options::default()).module;
    module.metadata.named[1].name = module.metadata.named[0].name;
    assert!(listing(&write(&module).unwrap()).contains("!a = !{!0, !1}\n\n"));
    module.metadata.named[1].name = Default::default();
    assert_eq!(irloom_llvm_verify::verify(&module)[0].code, "bad-metadata");
    assert!(crate::refusal(&write(&module).unwrap()).message.contains("no name"));
}

#[test]
fn the_name_of_a_struct_cannot_hold_a_nul_byte() {
    let mut module = irloom_llvm_ir::Module::default();
    let ty = module.types.new_struct(module.strings.intern("a\0b"));
    module.add_variable("v", module.constants.poison(ty));
    assert!(crate::refusal(&write(&module).unwrap()).message.contains("NUL"));
}

#[test]
fn a_value_in_place_of_an_expression_does_not_stop_the_writer() {
    let text = "define void @f(i8 %a) { call void @llvm.dbg.value(metadata i8 %a, metadata !0, metadata i8 4), !dbg !0
                ret void }  !0 = !{}";
    assert!(write(&parse(text.as_bytes(), Options::default()).module).is_ok());
}

#[test]
fn metadata_as_the_count_of_an_alloca_is_refused() {
    let mut module = parse(b"define void @f() { %a = alloca i8, i8 2  ret void }", Options::default()).module;
    let text = module.strings.intern("two");
    module.change_bodies(|_, _, body| body.map_values(|_| text.into()));
    assert_eq!(write(&module).unwrap_err().diagnostics[0].code, "unwritable-operand");
}
