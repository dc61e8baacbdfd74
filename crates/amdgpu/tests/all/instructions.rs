//! Single instructions: their bytes, their text and their rules.

use crate::{code, errors, file, listing, object, refusal};
use irloom_amdgpu::table::{TABLE, Traits};
use irloom_amdgpu::{Decoder, Dialect, Encoder, Instruction, Printer, Style, Target};

/// A target, an instruction as it is printed, and its bytes as `llvm-mc` gives them.
const SAMPLES: &str = include_str!("instructions.tsv");

#[test]
fn each_encoding_goes_both_ways() {
    for row in SAMPLES.lines() {
        let [target, text, hex] = row.split('\t').collect::<Vec<_>>()[..] else { panic!("{row}") };
        let bytes: Vec<_> =
            (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect();
        assert_eq!(code(target, text), bytes, "{row}");
        let listed = listing(&file(&object(target, text)));
        assert!(listed.contains(&format!("\t{text}\n")), "{row}\n{listed}");
    }
}

#[test]
fn whatever_is_assembled_from_the_table_decodes_to_the_same_bytes() {
    for name in Target::names() {
        let target = Target::new(name).unwrap();
        let (decoder, mut encoder) = (Decoder::new(&target), Encoder::new(&target, Dialect::Exact));
        let text_of = |bytes: &[u8]| {
            let (mut instruction, mut text) = (Instruction::default(), Vec::new());
            decoder.decode(bytes, &mut instruction).then(|| {
                Printer { target: &target, style: Style::Exact }.print(&instruction, None, &mut text);
                text
            })
        };
        let mut valid = 0;
        for opcode in TABLE.opcodes_for(&target).filter(|opcode| !opcode.form().is(Traits::NO_DECODE)).step_by(11) {
            let (bytes, mut first, mut second) =
                (opcode.words().map(u32::to_le_bytes).concat(), Vec::new(), Vec::new());
            if text_of(&bytes).is_some_and(|text| encoder.assemble(&text, &mut first).is_ok()) {
                encoder.assemble(&text_of(&first).unwrap(), &mut second).unwrap();
                assert_eq!(first, second, "{name}: {}", opcode.name());
                valid += 1;
            }
        }
        assert!(valid > 50, "{name} has {valid} valid instructions");
    }
}

#[test]
fn a_broken_rule_is_shown_at_its_operand() {
    #[rustfmt::skip]
    let cases = [
        ("gfx900", "v_add_f32 v0, s1, s2", "constant-bus", "s2"),
        ("gfx1100", "v_fma_f32 v0, s1, s2, s3", "constant-bus", "s3"),
        ("gfx900", "v_fma_f32 v0, v1, v2, 1.5", "literal", "1.5"),
        ("gfx1100", "v_fmaak_f32 v7, 0x40490fdb, v4, 2", "literal", "2"),
        ("gfx900", "s_mov_b64 s[1:2], 0", "register-alignment", "s[1:2]"),
        ("gfx90a", "v_add_f64 v[1:2], v[2:3], v[4:5]", "register-alignment", "v[1:2]"),
        ("gfx900", "s_mov_b32 s102, 0", "register-range", "s102"),
        ("gfx900", "s_mov_b32 s0, null", "missing-register", "null"),
        ("gfx900", "global_load_dword v0, v[0:1], off offset:5000", "out-of-range", "offset:5000"),
        ("gfx900", "image_load v[0:1], v0, s[0:7] dmask:7", "image-data", "v[0:1]"),
        ("gfx1100", "image_load v0, v1, s[0:7] dmask:1 dim:2D", "image-address", "v1"),
        ("gfx900", "global_load_dword v0, v[0:1], off glc dlc", "missing-modifier", "dlc"),
        ("gfx1200", "global_load_b32 v0, v[0:1], off th:TH_STORE_NT", "cache-policy", "TH_STORE_NT"),
        ("gfx1100", "v_dual_add_f32 v0, v4, v1 :: v_dual_mul_f32 v1, v8, v2", "dual-banks", "v8"),
        ("gfx1100", "v_add_f16 v0.l, v1.h, v2.l op_sel:[0,1,0]", "op-sel", "v1.h"),
        ("gfx90a", "v_ceil_f64 v[0:1], v[2:3] row_shl:1", "dpp", "row_shl:1"),
        ("gfx803", "v_mac_f32_sdwa v0, v1, v2 dst_sel:WORD_0", "sdwa", "dst_sel:WORD_0"),
        ("gfx942", "v_mfma_f64_16x16x4_f64 a[0:7], v[0:1], v[2:3], a[2:9]", "mfma", "a[2:9]"),
        ("gfx900", "v_add_f32_e32 v0, v1, s2", "operand", "s2"),
    ];
    for (target, text, code, operand) in cases {
        let [error] = &refusal(target, text).diagnostics[..] else { panic!("{text}") };
        let irloom_base::Place::Text(_, span) = error.place else { panic!("{text}") };
        assert_eq!((error.code, &text[span.range()]), (code, operand), "{text}");
    }
}

#[test]
fn what_llvm_cuts_off_in_silence_is_refused() {
    for text in
        ["buffer_load_dword v0, off, s[0:3], 0 offset:4096", "s_nop 0x12345", "v_mov_b32 v0, v1 row_shl:1 row_mask:17"]
    {
        assert_eq!(errors("gfx900", text), [(1, "out-of-range")], "{text}");
        Encoder::new(&Target::new("gfx900").unwrap(), Dialect::Llvm)
            .assemble(text.as_bytes(), &mut Vec::new())
            .unwrap();
    }
}

#[test]
fn an_unknown_instruction_gets_a_way_out() {
    let help = |target, text| refusal(target, text).diagnostics[0].help.concat();
    assert_eq!(help("gfx900", "v_add_f23 v0, v1, v2"), "did you mean `v_add_f32`?");
    assert_eq!(
        help("gfx1100", "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]"),
        "it exists on gfx908, gfx90a, gfx942, gfx950"
    );
    assert!(
        help("gfx1100,+wavefrontsize64", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v2").contains("+wavefrontsize32")
    );
}

#[test]
fn a_constant_that_has_to_be_a_literal_stays_one() {
    assert_eq!(code("gfx1100", "v_fmaak_f32 v7, v3, v4, -1"), [0x03, 0x09, 0x0e, 0x5a, 0xff, 0xff, 0xff, 0xff]);
}

#[test]
fn the_high_half_of_a_source_is_printed() {
    let listed = listing(&file(&object("gfx1100", ".long 0xd5321006, 0x00020903\n.long 0xd5320006, 0x00020903")));
    assert!(listed.contains("\tv_add_f16_e64 v6.l, v3.l, v4.h\n\tv_add_f16_e64 v6.l, v3.l, v4.l\n"), "{listed}");
}

#[test]
fn words_that_no_text_gives_are_kept_as_numbers() {
    let source = ".long 0xd1010000, 0x00000401\n.long 0xffffffff\n.byte 1, 2";
    let listed = listing(&file(&object("gfx900", source)));
    assert!(
        listed.contains(".long 0xd1010000, 0x00000401 ; v_add_f32_e64 v0, s1, s2\n\t.long 0xffffffff\n"),
        "{listed}"
    );
    assert_eq!(code("", &listed), code("gfx900", source));
}
