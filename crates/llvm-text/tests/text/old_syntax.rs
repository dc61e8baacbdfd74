//! The syntax of older releases gives the module that today's does.

use crate::{messages, printed};
use irloom_base::Severity;
use irloom_llvm_text::{Options, parse, to_text};

/// Old and new spellings of top-level entities that LLVM 22 refuses.
const ENTITIES: &[(&str, &str)] = &[
    ("@g = linker_private global i8 0", "@g = private global i8 0"),
    ("@g = dllimport global i8", "@g = external dllimport global i8"),
    ("@g = internal hidden global i8 0", "@g = internal global i8 0"),
    ("@g = global i8 0  @a = alias weak i8* @g", "@g = global i8 0  @a = weak alias i8, ptr @g"),
    ("$c = comdat any  @g = global i8 0, comdat $c", "$c = comdat any  @g = global i8 0, comdat($c)"),
    ("$c = comdat noduplicates  @c = global i8 0, comdat", "$c = comdat nodeduplicate  @c = global i8 0, comdat"),
    ("deplibs = [\"m\"]  @g = global i8 0", "@g = global i8 0"),
    ("declare void @f(i16* sret, i64* byval)", "declare void @f(ptr sret(i16), ptr byval(i64))"),
    ("declare void @f(x86_mmx)", "declare void @f(<1 x i64>)"),
    (
        "!n = !{!0}  !0 = metadata !{metadata !\"a\", metadata !1, i8 1}  !1 = metadata !{}",
        "!n = !{!0}  !0 = !{!\"a\", !1, i8 1}  !1 = !{}",
    ),
    (
        "@s = global [2 x i8] c\"ab\"  @p = global i8* getelementptr ([2 x i8]* @s, i32 0, i32 1)",
        "@s = global [2 x i8] c\"ab\"  @p = global ptr getelementptr ([2 x i8], ptr @s, i32 0, i32 1)",
    ),
    ("@g = global i32 or (i32 shl (i32 3, i32 8), i32 5)", "@g = global i32 773"),
    ("@g = global i64 select (i1 icmp slt (i8 -1, i8 0), i64 zext (i8 -1 to i64), i64 0)", "@g = global i64 255"),
    (
        "declare i16 @f(...)  define i16 @g() { %n = call i16 (...)* @f(i8 1)  ret i16 %n }",
        "declare i16 @f(...)  define i16 @g() { %n = call i16 (...) @f(i8 1)  ret i16 %n }",
    ),
    (
        "define void @f() { invoke void @f() to label %a unwind label %b  a: ret void
         b: %p = landingpad i8 personality void ()* @f cleanup  resume i8 %p }",
        "define void @f() personality ptr @f { invoke void @f() to label %a unwind label %b  a: ret void
         b: %p = landingpad i8 cleanup  resume i8 %p }",
    ),
];

/// The same of instructions, where `%p` points to an `i32`.
const INSTRUCTIONS: &[(&str, &str)] = &[
    ("%v = load i32* %p", "%v = load i32, ptr %p"),
    ("%v = load i32, i32* %p, align 0", "%v = load i32, ptr %p"),
    ("%v = getelementptr inbounds i32* %p, i64 1", "%v = getelementptr inbounds i32, ptr %p, i64 1"),
    ("fence singlethread seq_cst", "fence syncscope(\"singlethread\") seq_cst"),
    (
        "%v = cmpxchg i32* %p, i32 0, i32 1 acq_rel  store i32 %v, i32* %p",
        "%1 = cmpxchg ptr %p, i32 0, i32 1 acq_rel acquire  %v = extractvalue { i32, i1 } %1, 0  store i32 %v, ptr %p",
    ),
    (
        "store i32 udiv (i32 ptrtoint (void (i32*)* @f to i32), i32 3), i32* %p",
        "%constexpr = udiv i32 ptrtoint (ptr @f to i32), 3  store i32 %constexpr, ptr %p",
    ),
];

/// Old spellings that LLVM 22 still upgrades.
const TOLERATED: &[(&str, &str)] = &[
    ("declare i8** @f(void (i8)*, i8 addrspace(2)*)", "declare ptr @f(ptr, ptr addrspace(2))"),
    ("@g = global i8* bitcast (i8** @g to i8*)", "@g = global ptr @g"),
    ("declare void @f(ptr nocapture)", "declare void @f(ptr captures(none))"),
    ("declare void @f() argmemonly readonly", "declare void @f() memory(argmem: read)"),
    ("declare i8* @llvm.launder.invariant.group.p0i8(i8*)", "declare ptr @llvm.launder.invariant.group.p0(ptr)"),
];

#[track_caller]
fn upgraded_unless_strict(old: &str, new: &str) {
    let parsed = parse(old.as_bytes(), Options::default());
    let said: Vec<_> = parsed.diagnostics.iter().map(|note| (note.severity, note.code)).collect();
    assert_eq!(said, [(Severity::Note, "old-syntax")], "{old}\n{:#?}", parsed.diagnostics);
    assert_eq!(to_text(&parsed.module), printed(new));
    let strict = parse(old.as_bytes(), Options::default().strict(true));
    assert!(strict.diagnostics.iter().any(|error| error.severity == Severity::Error), "{old}");
}

#[test]
fn old_entities() {
    ENTITIES.iter().for_each(|(old, new)| upgraded_unless_strict(old, new));
}

#[test]
fn old_instructions() {
    let function = |body| format!("define void @f(i32* %p) {{\n{body}\nret void\n}}");
    INSTRUCTIONS.iter().for_each(|(old, new)| upgraded_unless_strict(&function(old), &function(new)));
}

#[test]
fn what_llvm_22_still_reads_is_not_refused() {
    TOLERATED.iter().for_each(|(old, new)| assert_eq!(printed(old), printed(new)));
}

#[test]
fn one_note_names_the_oldest_form() {
    let text = "declare void @f(i8* byval)\n!0 = metadata !{}\ndeclare void @g(x86_mmx)\n";
    assert_eq!(messages(text, Options::default()), ["2:6 old-syntax"]);
    assert!(parse(text.as_bytes(), Options::default()).diagnostics[0].message.contains("LLVM 3.5 or earlier"));
}

#[test]
fn a_removed_expression_in_an_initializer_is_kept() {
    let text = "\n@tagged = global i64 or (i64 ptrtoint (ptr @tagged to i64), i64 3)\n";
    assert_eq!(to_text(&parse(text.as_bytes(), Options::default()).module), text);
}

/// When strict, it is the verifier that refuses this.
#[test]
fn a_bitcast_between_address_spaces_goes_through_an_integer() {
    let old = b"define void @f(i8* %p) { %v = bitcast i8* %p to i8 addrspace(1)*  ret void }";
    let text = to_text(&parse(old, Options::default()).module);
    assert!(text.contains("%1 = ptrtoint ptr %p to i64\n  %v = inttoptr i64 %1 to ptr addrspace(1)\n"), "{text}");
}
