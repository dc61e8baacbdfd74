//! Code objects: descriptors, metadata, linking, and the way back to source.

use crate::{KERNEL, errors, file, linked, listing, object, section};
use irloom_amdgpu::info::Occupancy;
use irloom_amdgpu::object::relocation::{ABS32_LO, REL32_HI, REL32_LO, RELATIVE64};
use irloom_amdgpu::{Object, Setting, System, check};

#[test]
fn a_wave64_kernel_comes_back_with_its_lane_masks_and_needs_no_flag() {
    let first = file(&object("gfx1030,+wavefrontsize64", KERNEL));
    let listed = listing(&first);
    for line in [
        "v_cmp_gt_u32_e32 vcc, 9, v0",
        "v_cmp_eq_u32_e64 s[4:5], 2, v0",
        "s6, table@rel32@lo+4",
        "s_cbranch_scc0 .L0_",
        ".amdhsa_kernel pick",
        "amdhsa.kernels:",
    ] {
        assert!(listed.contains(line), "{line}\n{listed}");
    }
    assert_eq!(listing(&file(&object("", &listed))), listed);
    assert_eq!(file(&object("gfx1030", KERNEL)), first, "the descriptor names the wave size");
}

#[test]
fn kernels_of_both_wave_sizes_share_an_object() {
    let kernel = |name: &str, size: u32, mask: &str| {
        let counts = ".amdhsa_next_free_vgpr 1\n.amdhsa_next_free_sgpr 1";
        format!(
            ".amdgcn_wavefront_size {size}\n.text\n.type {name},@function\n{name}: v_cmp_eq_u32 {mask}, 0, v0\n.rodata\n.amdhsa_kernel {name}\n{counts}\n.end_amdhsa_kernel\n"
        )
    };
    let first = object("gfx1100", &[kernel("a", 64, "s[2:3]"), kernel("b", 32, "s2")].concat());
    let listed = listing(&file(&first));
    assert!(listed.contains("_e64 s[2:3], 0") && listed.contains("_e64 s2, 0"), "{listed}");
    assert_eq!(section(&object("", &listed), ".rodata"), section(&first, ".rodata"));
}

#[test]
fn linking_resolves_distances_and_leaves_pointers_to_the_loader() {
    let bytes = linked(&object("gfx1030", KERNEL));
    let loaded = Object::read(&bytes).unwrap();
    let named = |name: &str| loaded.sections.iter().find(|section| *section.name == *name.as_bytes()).unwrap();
    let (text, constants, data) = (named(".text"), named(".rodata"), named(".data"));
    let number = |bytes: &[u8]| i64::from(i32::from_le_bytes(*bytes.first_chunk().unwrap()));
    assert_eq!(constants.address.wrapping_add_signed(number(&constants.data[16..])), text.address);
    assert_eq!((text.address + 16).wrapping_add_signed(number(&text.data[20..])), constants.address + 64);
    assert_eq!((data.relocations[0].kind, data.relocations[0].addend as u64), (RELATIVE64, constants.address + 68));
    assert!(check(&loaded, None).diagnostics.is_empty());
}

#[test]
fn a_linked_object_comes_back_with_its_code_and_its_relocations() {
    let first = linked(&object("gfx1030", KERNEL));
    let again = object("", &listing(&first));
    assert_eq!(section(&again, ".text"), section(&Object::read(&first).unwrap(), ".text"));
    assert_eq!(again.sections[0].relocations.iter().map(|it| it.kind).collect::<Vec<_>>(), [REL32_LO, REL32_HI]);
    assert_eq!(listing(&linked(&again)), listing(&first));
}

#[test]
fn a_branch_that_waits_for_the_linker_keeps_its_label() {
    for triple in ["amdgcn-amd-amdhsa-", "amdgcn---"] {
        let source = format!(
            ".amdgcn_target \"{triple}-gfx900\"\ns_branch cold\n.section .text.cold,\"axG\",@progbits,set,comdat\ns_nop 0\ncold: s_nop 0"
        );
        let first = file(&object("", &source));
        assert!(listing(&first).contains("\ts_branch cold\n"));
        assert_eq!(file(&object("", &listing(&first))), first);
        assert_eq!(section(&Object::read(&linked(&Object::read(&first).unwrap())).unwrap(), ".text")[..2], [1, 0]);
    }
}

#[test]
fn what_cannot_be_linked_is_named() {
    let refusal = object("gfx900", "s_mov_b32 s0, missing@rel32@lo").link().err().unwrap();
    assert!(refusal.diagnostics[0].message.starts_with("`missing` is not defined"));
}

#[test]
fn other_systems_keep_their_notes_and_addends() {
    let source = ".amd_amdgpu_isa \"amdgcn-amd-amdpal--gfx900\"\n.globl lds\n.amdgpu_lds lds, 64, 16\ns_mov_b32 s0, lds@abs32@lo+8\n\
        .amdgpu_pal_metadata\namdpal.pipelines:\n  - .registers: {'0x2c0a (NAME)': 5}\n.end_amdgpu_pal_metadata\n\
        .amdgpu_hsa_kernel old\nold:\n.amd_kernel_code_t\nworkitem_vgpr_count = 9\n.end_amd_kernel_code_t\n";
    let bytes = file(&object("", source));
    let read = Object::read(&bytes).unwrap();
    assert_eq!((read.system, read.kernels()[0].vgprs), (System::Pal, 9));
    assert_eq!((read.sections[0].relocations[0].kind, read.sections[0].relocations[0].addend), (ABS32_LO, 8));
    let listed = listing(&bytes);
    assert!(
        ["0x2c0a:", ".amd_amdgpu_isa", ".amdgpu_lds lds, 64, 16", "workitem_vgpr_count = 9"]
            .iter()
            .all(|text| listed.contains(text)),
        "{listed}"
    );
    assert_eq!(listing(&file(&object("", &listed))), listed);
}

#[test]
fn the_target_id_and_the_version_survive() {
    for version in 4..=6 {
        let bytes = file(&object(
            "gfx90a",
            &format!(".amdgcn_target \"amdgcn-amd-amdhsa--gfx90a:xnack+\"\n.amdhsa_code_object_version {version}"),
        ));
        let again = object("", &listing(&bytes));
        assert_eq!((again.target.xnack(), again.target.sramecc(), again.version), (Setting::On, Setting::Any, version));
    }
    assert_eq!(errors("gfx900", ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\""), [(1, "target-mismatch")]);
    assert_eq!(errors("", "\ns_nop 0"), [(2, "no-target")]);
}

#[test]
fn descriptors_and_metadata_are_checked_at_their_lines() {
    let line = |text: &str| KERNEL.lines().position(|line| line.contains(text)).unwrap() as u32 + 1;
    for (old, new, code) in [
        ("next_free_vgpr 70", "next_free_vgpr 7000", "kernel-descriptor"),
        ("wavefront_size32 0", "accum_offset 4", "missing-setting"),
        (".wavefront_size: 64", ".wavefront_size: wide", "metadata"),
        ("[1, 2]", "[1]", "metadata"),
    ] {
        assert_eq!(errors("gfx1030,+wavefrontsize64", &KERNEL.replace(old, new)), [(line(old), code)]);
    }
}

#[test]
fn a_kernel_tells_its_resources_and_what_limits_it() {
    let object = object("gfx1030", KERNEL);
    let [kernel] = &object.kernels()[..] else { panic!() };
    assert_eq!(
        (&*kernel.name, kernel.wave_size, kernel.vgprs, kernel.sgprs, kernel.lds_bytes),
        ("pick", 64, 70, Some(10), 1024)
    );
    assert_eq!(kernel.occupancy(&object.target), Occupancy { waves: 7, limit: "vgprs" });
}

#[test]
fn odd_names_stay_names() {
    let first = object(
        "gfx900",
        "\"a \\\"b\\n\": s_branch \"v0\"\n\"v0\": s_mov_b32 s0, \"s1\"@abs32@lo\n.section \"x,y\",\"a\"\n.long 1",
    );
    let again = object("", &listing(&file(&first)));
    assert_eq!(file(&again), file(&first));
}

#[test]
fn no_damage_makes_a_reader_panic() {
    let object = object("gfx1030", KERNEL);
    let mut refused = 0;
    for whole in [file(&object), linked(&object)] {
        for at in (0..whole.len()).step_by(5) {
            let mut bytes = whole.clone();
            bytes[at] ^= 0x84;
            let Ok(mut read) = Object::read(&bytes).inspect_err(|_| refused += 1) else { continue };
            // The decoder's index is most of the cost, and other tests cover the code.
            read.sections.iter_mut().for_each(|section| section.flags &= !4);
            irloom_amdgpu::disassemble(&read, None, &mut std::io::sink()).unwrap();
            read.kernels().iter().for_each(|kernel| _ = kernel.occupancy(&read.target));
            let _ = read.link().map(|linked| linked.write(&mut std::io::sink()));
        }
    }
    assert!(refused > 20);
}

#[test]
fn a_fault_in_the_metadata_of_an_object_is_named_by_its_path() {
    let mut bytes = file(&object("gfx1030", KERNEL));
    let count = bytes.windows(11).position(|window| window == b".sgpr_count").unwrap();
    (bytes[count + 1], bytes[count + 11]) = (b'v', 0xc3);
    let messages = Object::read(&bytes).unwrap().check_notes().diagnostics.into_iter().map(|error| error.message);
    assert!(messages.eq([
        "at `amdhsa.kernels[0]`: this map lacks `.sgpr_count`",
        "at `amdhsa.kernels[0].vgpr_count`: expected an integer"
    ]));
}
