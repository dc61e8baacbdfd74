//! Tests of the library's interface.

mod bundles;
mod instructions;
mod language;
mod linking;
mod objects;

use irloom_amdgpu::{Object, Options, assemble, disassemble};
use irloom_base::{LineIndex, Place, Report};

fn options(target: &str) -> Options<'_> {
    let (processor, features) = target.split_once(',').unwrap_or((target, ""));
    Options { processor: Some(processor).filter(|name| !name.is_empty()), features, ..Options::default() }
}

/// The object for `source`. `target` is a processor, which may be empty, and features after a comma.
#[track_caller]
fn object(target: &str, source: &str) -> Object<'static> {
    let (object, report) = assemble(source.as_bytes(), &options(target));
    object.unwrap_or_else(|| panic!("{source}\n{report}"))
}

fn section(object: &Object, name: &str) -> Vec<u8> {
    let found = object.sections.iter().find(|section| *section.name == *name.as_bytes());
    found.map(|section| section.data.to_vec()).unwrap_or_default()
}

#[track_caller]
fn code(target: &str, source: &str) -> Vec<u8> {
    section(&object(target, source), ".text")
}

#[track_caller]
fn refusal(target: &str, source: &str) -> Report {
    let (object, report) = assemble(source.as_bytes(), &options(target));
    assert!(object.is_none(), "this is accepted: {source}");
    report
}

/// The line and the code of each error.
#[track_caller]
fn errors(target: &str, source: &str) -> Vec<(u32, &'static str)> {
    let lines = LineIndex::new(source.as_bytes());
    let line = |place: &Place| if let Place::Text(_, span) = place { lines.position(span.start).line } else { 0 };
    refusal(target, source).diagnostics.iter().map(|error| (line(&error.place), error.code)).collect()
}

fn file(object: &Object) -> Vec<u8> {
    let mut bytes = Vec::new();
    object.write(&mut bytes).unwrap();
    bytes
}

fn linked(object: &Object) -> Vec<u8> {
    let mut bytes = Vec::new();
    object.link().unwrap().write(&mut bytes).unwrap();
    bytes
}

fn listing(file: &[u8]) -> String {
    let mut text = Vec::new();
    disassemble(&Object::read(file).unwrap(), None, &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

const KERNEL: &str = "
    .text
    .globl pick
    .p2align 8
    .type pick,@function
pick:
    v_cmp_gt_u32_e32 vcc, 9, v0
    v_cmp_eq_u32_e64 s[4:5], 2, v0
    s_getpc_b64 s[6:7]
    s_add_u32 s6, s6, table@rel32@lo+4
    s_addc_u32 s7, s7, table@rel32@hi+12
.Lagain:
    v_cndmask_b32_e64 v1, 0, 1, s[4:5]
    s_cbranch_scc0 .Lagain
    s_endpgm
    .size pick, . - pick
    .rodata
    .p2align 6
    .amdhsa_kernel pick
        .amdhsa_next_free_vgpr 70
        .amdhsa_next_free_sgpr .amdgcn.next_free_sgpr
        .amdhsa_group_segment_fixed_size 1024
        .amdhsa_wavefront_size32 0
    .end_amdhsa_kernel
table:
    .long 1, 2, 3
    .data
    .quad table + 4
    .amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {.name: n, .symbol: pick.kd, .kernarg_segment_size: 16, .group_segment_fixed_size: 1024,
     .private_segment_fixed_size: 0, .kernarg_segment_align: 8, .wavefront_size: 64, .sgpr_count: 10,
     .vgpr_count: 70, .max_flat_workgroup_size: 256, .note: 'a; b // \"c\"'}
    .end_amdgpu_metadata
";
