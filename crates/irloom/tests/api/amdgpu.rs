use crate::refusal;
use irloom::File;

const TARGET: &str = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\"";

#[test]
fn an_error_has_its_line() {
    assert_eq!(refusal(File::from_bytes("a.s", format!("{TARGET}\ns_nonsense")).unwrap().amdgpu())[0].1, Some(2));
}

#[test]
fn a_strict_file_stays_so_with_options() {
    let options = irloom::amdgpu::Options { processor: Some("gfx900"), ..Default::default() };
    let file = File::from_bytes("a.s", "buffer_load_dword v0, off, s[0:3], 0 offset:4096").unwrap();
    assert_eq!(refusal(file.amdgpu_with(&options)), [("out-of-range", Some(1))]);
    assert!(file.strict(true).amdgpu_with(&options).is_ok());
}

#[test]
fn a_code_object_comes_out_of_its_bundle() {
    let (id, mut object) = ("hipv4-amdgcn-amd-amdhsa--gfx1100", Vec::new());
    File::from_bytes("a.s", format!("{TARGET}\ns_endpgm")).unwrap().amdgpu().unwrap().write(&mut object).unwrap();
    let header = [1, 56 + id.len(), object.len(), id.len()].map(|field| (field as u64).to_le_bytes()).concat();
    let bundle = [&b"__CLANG_OFFLOAD_BUNDLE__"[..], &header, id.as_bytes(), &object].concat();
    let file = File::from_bytes("a.hipfb", bundle).unwrap();
    assert_eq!(refusal(file.amdgpu()), [("bundle", None)]);
    let members = file.bundled().unwrap();
    assert_eq!((members.len(), &*members[0].0), (1, id));
    assert_eq!(members[0].1.amdgpu().unwrap().target.wave_size(), 32);
}

#[test]
fn decoded_instructions_have_their_operands_as_values() {
    use irloom::amdgpu::{Functions, Half, OperandValue::*, Options, RegisterFile::*, decode};
    let source = ".type f,@function\nf:\nv_fma_f64 v[2:3], -|s[4:5]|, 2.0, 0x40090000 clamp\n\
                  global_load_b32 v1, v[2:3], off offset:-8 glc\nv_dual_mov_b32 v0, vcc_lo :: v_dual_mov_b32 v1, 7\n\
                  v_mov_b16 v0.h, v1.l\ns_waitcnt 0\ns_cbranch_scc0 f\n.long -1";
    let file = irloom::File::from_bytes("a.s", source).unwrap();
    let object = file.amdgpu_with(&Options { processor: Some("gfx1100"), ..Options::default() }).unwrap();
    let functions = Functions::new(&object, None);
    assert!(functions.names().eq([b"f"]));
    let code = functions.decode("f").unwrap();

    let registers = |file, first, count| Registers { file, first, count, half: Half::Whole };
    let half = |first, half| Registers { file: Vector, first, count: 1, half };
    let modifier = |name: &str, value| Modifier { name: name.into(), value };
    let (two, literal) = (Inline(2f64.to_bits() as i64), Literal(3.125f64.to_bits() as i64));
    let (v0, v1, pair) = (registers(Vector, 0, 1), registers(Vector, 1, 1), registers(Vector, 2, 2));
    let expected = [
        ("v_fma_f64", vec![pair.clone(), registers(Scalar, 4, 2), two, literal, modifier("clamp", 1)]),
        ("global_load_b32", vec![v1.clone(), pair, modifier("off", 0), modifier("offset", -8), modifier("cpol", 1)]),
        ("v_dual_mov_b32", vec![v0, Special("vcc_lo".into()), Second("v_dual_mov_b32"), v1, Inline(7)]),
        ("v_mov_b16", vec![half(0, Half::High), half(1, Half::Low)]),
        ("s_waitcnt", vec![Immediate(0)]),
        ("s_cbranch_scc0", vec![Branch(-40)]),
        (".long", vec![]),
    ];
    let found = code.iter().map(|it| (it.mnemonic, it.operands.iter().map(|operand| operand.value.clone()).collect()));
    assert_eq!(found.collect::<Vec<(_, Vec<_>)>>(), expected);
    let negated = &code[0].operands[1];
    assert_eq!((&*negated.text, negated.is_negated, negated.is_absolute), ("-|s[4:5]|", true, true));
    assert_eq!(code[5].goal, Some(0));
    assert_eq!(decode(&object.target, &[0; 7]).iter().map(|it| it.size).sum::<usize>(), 7);
}
