use crate::refusal;
use irloom::File;

const TARGET: &str = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\"";

#[test]
fn an_error_has_its_line() {
    assert_eq!(refusal(File::from_bytes("a.s", format!("{TARGET}\ns_nonsense")).unwrap().amdgpu())[0].1, Some(2));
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
