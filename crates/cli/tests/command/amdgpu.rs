//! The commands on AMDGPU source, code objects and bundles.

use crate::sandbox::Sandbox;

const KERNEL: &str = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\"\n.globl k\nk: s_endpgm\n.rodata\n.amdhsa_kernel k
.amdhsa_next_free_vgpr 200\n.amdhsa_next_free_sgpr 1\n.end_amdhsa_kernel\n";

#[test]
fn source_becomes_an_object_or_a_loadable_file_and_comes_back() {
    let sandbox = Sandbox::new();
    sandbox.write("k.s", KERNEL);
    sandbox.run("as k.s").exits(0);
    sandbox.run("as --link k.s").exits(0);
    sandbox.run("check k.s k.o k.hsaco").exits(0);
    let listed = sandbox.run("dis k.hsaco").exits(0).stdout;
    let again = sandbox.run_with_input("as --format amdgpu --link - -o -", &listed).exits(0).stdout;
    assert_eq!(sandbox.run_with_input("dis -", again).stdout, listed);
    let facts: serde_json::Value = serde_json::from_slice(&sandbox.run("info --json k.hsaco").exits(0).stdout).unwrap();
    assert_eq!((&facts["kernels"][0]["vgprs"], &facts["kernels"][0]["occupancy"]), (&200.into(), &7.into()));
}

#[test]
fn a_failed_run_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("k.s", "v_add_f32 v0, s1, s2\n");
    sandbox.run("as --mcpu gfx900 k.s").exits(1).says("error[constant-bus]").says("k.s:1:19");
    sandbox.run("llvm-mc -mcpu=gfx900 -filetype=obj k.s -o k.o").exits(1).says("k.s:1:19: error:");
    sandbox.run("as k.s").exits(1).says("--mcpu");
    sandbox.run("as --mcpu gfx9000 k.s").exits(2).says("gfx900");
    assert_eq!(sandbox.names(), ["k.s"]);
}

#[test]
fn folders_and_symbols_come_from_the_command_line() {
    let sandbox = Sandbox::new();
    sandbox.write("lib/count.inc", "s_nop COUNT\n");
    sandbox.write("k.s", ".include \"count.inc\"\n");
    for command in ["dis --mcpu gfx900 -I lib --defsym COUNT=0x3", "llvm-mc -mcpu gfx900 -Ilib -defsym=COUNT=3"] {
        assert!(sandbox.run(&format!("{command} k.s")).exits(0).text().contains("\ts_nop 3\n"));
    }
    sandbox.run("check --mcpu gfx900 k.s").exits(1).says("cannot-include");
}

#[test]
fn llvm_mc_lists_both_ways_and_goes_on_after_an_error() {
    let sandbox = Sandbox::new();
    let line = "\tv_add_f32_e32 v0, 1.0, v1               ; encoding: [0xf2,0x02,0x00,0x02]\n";
    let flags = "llvm-mc -triple=amdgcn -mcpu=gfx900 -mattr -xnack -show-encoding";
    assert_eq!(
        sandbox.run_with_input(flags, "nonsense\nv_add_f32 v0, 1.0, v1\n").exits(1).says("<stdin>:1:1: error:").text(),
        line
    );
    assert_eq!(
        sandbox.run_with_input(&format!("{flags} -disassemble"), "0xf2,0x02 0 2 # a comment").exits(0).text(),
        line
    );
    sandbox.run("llvm-mc -x86-asm-syntax=intel").exits(2).says("x86-asm-syntax");
}

#[test]
fn a_bundle_is_opened_and_its_members_are_chosen_by_processor() {
    let sandbox = Sandbox::new();
    let mut header = [&b"__CLANG_OFFLOAD_BUNDLE__"[..], &2u64.to_le_bytes()].concat();
    let mut contents = Vec::new();
    for processor in ["gfx1100", "gfx1200"] {
        let object = sandbox
            .run_with_input("as --format amdgpu --link - -o -", KERNEL.replace("gfx1100", processor))
            .exits(0)
            .stdout;
        let id = format!("hipv4-amdgcn-amd-amdhsa--{processor}");
        header.extend(
            [256 + contents.len(), object.len(), id.len()].into_iter().flat_map(|number| (number as u64).to_le_bytes()),
        );
        header.extend(id.bytes());
        contents.extend(object);
    }
    header.resize(256, 0);
    sandbox.write("both.hipfb", [header, contents].concat());
    sandbox.run("check both.hipfb").exits(0);
    assert_eq!(sandbox.run("info both.hipfb").exits(0).text().matches("member:").count(), 2);
    let listed = sandbox.run("dis --mcpu gfx1200 both.hipfb").exits(0);
    assert!(listed.text().contains("--gfx1200\"") && !listed.text().contains("gfx1100"));
    sandbox.run("dis --mcpu gfx900 both.hipfb").exits(1).says("hipv4-amdgcn-amd-amdhsa--gfx1100");
}

#[test]
fn several_sources_and_objects_are_linked_and_each_error_names_its_own() {
    let sandbox = Sandbox::new();
    sandbox.write("k.s", KERNEL.replace("s_endpgm", "s_mov_b32 s0, f@rel32@lo"));
    sandbox.write("f.s", ".globl f\n.hidden f\nf: s_nop 5\n");
    sandbox.write("bad.s", "\ns_nop\n");
    sandbox.write("a.ll", "");
    sandbox.run("as --mcpu gfx1100 f.s").exits(0);
    sandbox.run("as --link k.s").exits(1).says("`f` is not defined");
    sandbox.run("as --link k.s f.o").exits(0);
    assert!(sandbox.run("dis k.hsaco").exits(0).text().contains("s_nop 5"));
    sandbox.run("as --link --mcpu gfx1100 k.s bad.s absent.o").exits(1).says("bad.s:2:6").says("absent.o");
    sandbox.run("as k.s f.o").exits(2).says("--link");
    sandbox.run("as --link a.ll f.o").exits(1).says("error[wrong-family]");
}

#[test]
fn a_processor_that_contradicts_a_code_object_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("k.s", "s_nop 0\n");
    sandbox.run("as --mcpu gfx90a:xnack+ k.s").exits(0);
    sandbox.run("dis --mcpu gfx90a k.o").exits(0);
    for command in ["dis --mcpu gfx1100", "check --mcpu gfx90a:xnack-", "as --link --mcpu gfx942"] {
        sandbox.run(&format!("{command} k.o")).exits(1).says("error[target-mismatch]").says("gfx90a:xnack+");
    }
}
