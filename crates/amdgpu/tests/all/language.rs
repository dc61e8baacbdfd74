//! The assembly language.

use crate::{code, errors, object, options, refusal, section};
use irloom_amdgpu::{Includes, Options, assemble};
use irloom_base::{FileId, LineIndex, Place};
use std::io;

#[track_caller]
fn bytes(source: &str) -> Vec<u8> {
    code("gfx900", source)
}

#[test]
fn operators_bind_as_in_gnu_as() {
    assert_eq!(
        bytes(".byte 1 + 2 * 3, 1 | 2 + 4, 2 < 3, 1 && 2, ~0 >> 62, 010, 0b11, 'a', max(1, 9, 4)"),
        [7, 7, 255, 1, 3, 8, 3, 97, 9]
    );
}

#[test]
fn data_and_padding_have_their_sizes() {
    assert_eq!(
        bytes(".dcb.w 2, 258\n.ds.b 1\n.fill 1, 3, 0x10203\n.float 1.5\n.sleb128 -200"),
        [2, 1, 2, 1, 0, 3, 2, 1, 0, 0, 192, 63, 184, 126]
    );
    assert_eq!(
        bytes(".byte 1\n.p2align 3\n.byte 2\n.balign 2, 7\n.org 12, 9"),
        [1, 0, 0, 0, 0, 0, 128, 191, 2, 7, 9, 9]
    );
}

#[test]
fn a_symbol_has_the_value_that_it_had_where_it_is_used() {
    assert_eq!(bytes(".byte a\n.set a, 1\n.byte a\na = a + 1\n.byte a, b\n.set b, c + 1\n.set c, 7"), [1, 1, 2, 8]);
    assert_eq!(bytes("s_mov_b32 s0, later\n.set later, 0x1234"), bytes("s_mov_b32 s0, 0x1234"));
}

#[test]
fn chains_of_symbols_may_be_long_in_either_direction() {
    const LENGTH: usize = 20_000;
    for step in ["{} + 1", "max(0, {}) + 1"] {
        let link = |n: usize| format!(".set a{n}, {}\n", step.replace("{}", &format!("a{}", n + 1)));
        let (forward, backward): (String, String) =
            ((0..LENGTH).map(link).collect(), (0..LENGTH).rev().map(link).collect());
        for chain in [forward, backward] {
            assert_eq!(bytes(&format!(".short a0\n{chain}.set a{LENGTH}, 0")), (LENGTH as u16).to_le_bytes());
        }
    }
}

#[test]
fn labels_give_branches_their_distances() {
    assert_eq!(
        bytes("1: s_branch 1f\ns_nop 0\n1: s_branch 1b\nend: s_branch end"),
        bytes("s_branch 1\ns_nop 0\ns_branch -1\ns_branch -1")
    );
    assert_eq!(errors("gfx900", "s_branch far\n.fill 40000, 4, 0\nfar:"), [(1, "branch-range")]);
}

#[test]
fn a_branch_avoids_the_distance_that_gfx1010_gets_wrong() {
    let source = "s_branch over\n.fill 63, 4, 0xbf800000\nover:";
    assert_eq!((code("gfx1010", source)[0], code("gfx1010", source).len()), (0x40, 65 * 4));
    assert_eq!((code("gfx1030", source)[0], code("gfx1030", source).len()), (0x3f, 64 * 4));
}

#[test]
fn sizes_may_depend_on_what_follows() {
    assert_eq!(bytes(".uleb128 end - start\nstart: .space count, 1\nend:\n.set count, 200")[..3], [200, 1, 1]);
    assert_eq!(errors("gfx900", "start: .space end - start + 1\nend:"), [(0, "unstable-layout")]);
}

#[test]
fn macros_take_defaults_names_and_the_rest() {
    let define = ".macro m a:req, b=2, rest:vararg\n.byte \\a, \\b\n.ifnb \\rest\nm \\rest\n.endif\n.endm\n";
    assert_eq!(
        bytes(&format!("{define}m 1\nm 3 4\nm b=6, a=5\nm 1 + 6, (4 * 2), 9, 10")),
        [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
    );
    assert_eq!(errors("gfx900", &format!("{define}m\nm c=1")), [(7, "macro-argument"), (8, "macro-argument")]);
    assert_eq!(bytes(".macro n\nl\\@: .byte \\@, \\+\n.exitm\n.byte 9\n.endm\nn\nn"), [0, 0, 1, 1]);
    assert_eq!(bytes(".altmacro\n.macro m x, y\n.byte x&0\n.ascii \"y\"\n.endm\nm %1+1, <a,!>>"), b"\x14a,>");
}

#[test]
fn repeats_and_conditionals_nest() {
    assert_eq!(bytes(".irp x, 1, 2\n.irpc y, 34\n.rept \\x\n.byte \\y\n.endr\n.endr\n.endr"), [3, 4, 3, 3, 4, 4]);
    assert_eq!(
        bytes(
            ".if 0\n.if 1\nnonsense\n.endif\n.elseif 1\n.ifndef x\n.byte 1\n.else\n.byte 2\n.endif\n.else\n.byte 3\n.endif"
        ),
        [1]
    );
    assert_eq!(errors("gfx900", ".endif\n.if 1\n.endr"), [(1, "unbalanced"), (2, "unbalanced"), (3, "unbalanced")]);
}

#[test]
fn every_error_is_found_in_one_run() {
    let source = "v_mov_b32 v0\ns_nop 0\n.byte 300\nx:\nx:\ns_branch nowhere\n.secton";
    let expected =
        [(1, "operand"), (3, "out-of-range"), (5, "redefined"), (6, "undefined-symbol"), (7, "unknown-directive")];
    assert_eq!(errors("gfx900", source), expected);
}

#[test]
fn an_error_in_a_macro_shows_the_chain() {
    let source = ".macro inner r\ns_nop 0\nv_add_f32 v0, s1, s\\r\n.endm\n.macro outer\ninner 2\n.endm\nouter";
    let (error, lines) = (&refusal("gfx900", source).diagnostics[0], LineIndex::new(source.as_bytes()));
    let chain: Vec<_> =
        error.labels.iter().map(|label| (lines.position(label.span.start).line, &*label.message)).collect();
    assert_eq!(errors("gfx900", source), [(3, "constant-bus")]);
    assert_eq!(chain, [(6, "in this expansion of `inner`"), (8, "in this expansion of `outer`")]);
    assert!(error.help.contains(&"the line expands to `v_add_f32 v0, s1, s2`".into()));
}

#[test]
fn endless_source_is_refused() {
    let deep = format!(".long {}1{}", "(".repeat(100_000), ")".repeat(100_000));
    let doubling: String =
        (0..60).map(|n| format!(".set a{n}, a{} + a{}\n", n + 1, n + 1)).chain([".long a0 * 2".into()]).collect();
    for (source, code) in [
        (".macro again\nagain\nagain\n.endm\nagain", "endless-expansion"),
        (
            ".macro grow x\ngrow \\x\\x\\x\\x\\x\\x\\x\\x\\x\\x\\x\\x\\x\\x\\x\\x\n.endm\ngrow abcdefgh",
            "endless-expansion",
        ),
        (".rept 1 << 40\n.endr", "endless-expansion"),
        (".rept 1000000\n.rept 1000000\n.endr\n.endr", "endless-expansion"),
        (".fill 1 << 40, 8, 1", "too-large"),
        (".set a, b + 1\n.set b, a + 1\n.long a", "symbol-cycle"),
        (&deep, "too-deep"),
        (&doubling, "undefined-symbol"),
    ] {
        assert_eq!(errors("gfx900", source)[0].1, code, "{source:.80}");
    }
}

#[test]
fn the_way_a_file_is_saved_does_not_matter() {
    let source = ".macro m a\n  s_mov_b32 s0, \\a ; one\n.endm\nl: m 5 // two\n/* three\n*/ s_branch l\n";
    assert_eq!(bytes(&format!("\u{feff}{}", source.replace('\n', "\r\n").replace(' ', " \t"))), bytes(source));
}

struct OneFile;

impl Includes for OneFile {
    fn read(&self, name: &str) -> io::Result<(String, Vec<u8>)> {
        match name {
            "good.inc" => Ok((name.into(), b".byte SIZE".into())),
            "bad.inc" => Ok((name.into(), b"\n.byte 256".into())),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }
}

#[test]
fn included_files_see_the_symbols_and_own_their_errors() {
    let options = Options { includes: Some(&OneFile), symbols: &[("SIZE".into(), 7)], ..options("gfx900") };
    assert_eq!(
        section(&assemble(b".include \"good.inc\"\n.incbin \"good.inc\", 1, 4", &options).0.unwrap(), ".text"),
        b"\x07byte"
    );
    let (_, report) = assemble(b".include \"bad.inc\"", &options);
    assert!(matches!(report.diagnostics[0].place, Place::Text(FileId(1), span) if span.start == 7));
    assert_eq!((&*report.files[0].name, &*report.diagnostics[0].labels[0].message), ("bad.inc", "included here"));
}

#[test]
fn source_that_other_threads_encode_gives_the_same_bytes() {
    let block = "v_add_f32 v9, s1, v2\n/*\ns_nop 1\n*/\n.if 0\ns_nop 2\n.endif\n.rept 2\ns_nop 3\n.endr\n1: s_nop 4\ns_branch 1b\n\n";
    let whole = bytes(&format!(
        "{}.byte .amdgcn.next_free_vgpr\n.macro s_endpgm\n.byte 5\n.endm\ns_endpgm\n",
        block.repeat(9000)
    ));
    assert_eq!(whole, [bytes(block).repeat(9000), vec![10, 5]].concat());
}

#[test]
fn a_name_is_not_cut_at_a_zero_byte() {
    for source in ["\"a\\0b\":", ".globl \"a\0b\"", ".section a\0b", ".section \"a\\0b\"", ".long \"a\\0b\""] {
        assert_eq!(errors("gfx900", source), [(1, "syntax")], "{source}");
    }
}

#[test]
fn line_tables_and_frames_get_their_sections() {
    let object = object(
        "gfx900",
        ".file 1 \"a.c\"\n.cfi_startproc\n.loc 1 2 3\ns_nop 0\n.cfi_def_cfa_offset 16\n.loc 1 4\ns_nop 0\n.cfi_endproc",
    );
    assert!(
        section(&object, ".debug_line")
            .ends_with(&[5, 3, 0, 9, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0x13, 5, 0, 0x22, 2, 1, 0, 1, 1])
    );
    assert!(section(&object, ".eh_frame").ends_with(&[8, 0, 0, 0, 0, 0x41, 0x0e, 16]));
}

#[test]
fn local_common_space_has_contents_in_a_section_that_does() {
    let made = object("gfx900", ".section .bss,\"aw\",@progbits\n.byte 1\n.lcomm x, 2, 1\n.byte 2");
    assert_eq!(section(&made, ".bss"), [1, 0, 0, 0, 2]);
}

#[test]
fn comments_and_strings_that_are_never_closed_take_no_longer_than_others() {
    for piece in ["/* ", "\\\""] {
        for start in ["x ", ".macro m a\n.endm\nm "] {
            assert!(!errors("gfx900", &format!("{start}a{} ,,", piece.repeat(100_000))).is_empty());
        }
    }
}
