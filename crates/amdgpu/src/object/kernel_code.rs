//! `amd_kernel_code_t`: the header that Mesa, and HSA's code object version 2, put before a kernel's code.

use super::descriptor::set_bits;
use crate::target::{Has, Target};

pub const SIZE: usize = 256;

const RSRC1: u16 = 48 * 8;
const RSRC2: u16 = 52 * 8;
const PROPERTIES: u16 = 56 * 8;

/// Each field's name, its other name, and its lowest bit and width. Those without a first name are not printed.
#[rustfmt::skip]
pub const FIELDS: &[(&str, &str, (u16, u8))] = &[
    ("amd_code_version_major", "kernel_code_version_major", (0, 32)),
    ("amd_code_version_minor", "kernel_code_version_minor", (32, 32)),
    ("amd_machine_kind", "machine_kind", (64, 16)),
    ("amd_machine_version_major", "machine_version_major", (80, 16)),
    ("amd_machine_version_minor", "machine_version_minor", (96, 16)),
    ("amd_machine_version_stepping", "machine_version_stepping", (112, 16)),
    ("kernel_code_entry_byte_offset", "", (16 * 8, 64)),
    ("kernel_code_prefetch_byte_size", "", (32 * 8, 64)),
    ("", "compute_pgm_resource_registers", (RSRC1, 64)),
    ("granulated_workitem_vgpr_count", "compute_pgm_rsrc1_vgprs", (RSRC1, 6)),
    ("granulated_wavefront_sgpr_count", "compute_pgm_rsrc1_sgprs", (RSRC1 + 6, 4)),
    ("priority", "compute_pgm_rsrc1_priority", (RSRC1 + 10, 2)),
    ("float_mode", "compute_pgm_rsrc1_float_mode", (RSRC1 + 12, 8)),
    ("priv", "compute_pgm_rsrc1_priv", (RSRC1 + 20, 1)),
    ("enable_dx10_clamp", "compute_pgm_rsrc1_dx10_clamp", (RSRC1 + 21, 1)),
    ("debug_mode", "compute_pgm_rsrc1_debug_mode", (RSRC1 + 22, 1)),
    ("enable_ieee_mode", "compute_pgm_rsrc1_ieee_mode", (RSRC1 + 23, 1)),
    ("enable_wgp_mode", "compute_pgm_rsrc1_wgp_mode", (RSRC1 + 29, 1)),
    ("enable_mem_ordered", "compute_pgm_rsrc1_mem_ordered", (RSRC1 + 30, 1)),
    ("enable_fwd_progress", "compute_pgm_rsrc1_fwd_progress", (RSRC1 + 31, 1)),
    ("enable_sgpr_private_segment_wave_byte_offset", "compute_pgm_rsrc2_scratch_en", (RSRC2, 1)),
    ("user_sgpr_count", "compute_pgm_rsrc2_user_sgpr", (RSRC2 + 1, 5)),
    ("enable_trap_handler", "compute_pgm_rsrc2_trap_handler", (RSRC2 + 6, 1)),
    ("enable_sgpr_workgroup_id_x", "compute_pgm_rsrc2_tgid_x_en", (RSRC2 + 7, 1)),
    ("enable_sgpr_workgroup_id_y", "compute_pgm_rsrc2_tgid_y_en", (RSRC2 + 8, 1)),
    ("enable_sgpr_workgroup_id_z", "compute_pgm_rsrc2_tgid_z_en", (RSRC2 + 9, 1)),
    ("enable_sgpr_workgroup_info", "compute_pgm_rsrc2_tg_size_en", (RSRC2 + 10, 1)),
    ("enable_vgpr_workitem_id", "compute_pgm_rsrc2_tidig_comp_cnt", (RSRC2 + 11, 2)),
    ("enable_exception_msb", "compute_pgm_rsrc2_excp_en_msb", (RSRC2 + 13, 2)),
    ("granulated_lds_size", "compute_pgm_rsrc2_lds_size", (RSRC2 + 15, 9)),
    ("enable_exception", "compute_pgm_rsrc2_excp_en", (RSRC2 + 24, 7)),
    ("enable_sgpr_private_segment_buffer", "", (PROPERTIES, 1)),
    ("enable_sgpr_dispatch_ptr", "", (PROPERTIES + 1, 1)),
    ("enable_sgpr_queue_ptr", "", (PROPERTIES + 2, 1)),
    ("enable_sgpr_kernarg_segment_ptr", "", (PROPERTIES + 3, 1)),
    ("enable_sgpr_dispatch_id", "", (PROPERTIES + 4, 1)),
    ("enable_sgpr_flat_scratch_init", "", (PROPERTIES + 5, 1)),
    ("enable_sgpr_private_segment_size", "", (PROPERTIES + 6, 1)),
    ("enable_sgpr_grid_workgroup_count_x", "", (PROPERTIES + 7, 1)),
    ("enable_sgpr_grid_workgroup_count_y", "", (PROPERTIES + 8, 1)),
    ("enable_sgpr_grid_workgroup_count_z", "", (PROPERTIES + 9, 1)),
    ("enable_wavefront_size32", "", (PROPERTIES + 10, 1)),
    ("enable_ordered_append_gds", "", (PROPERTIES + 16, 1)),
    ("private_element_size", "", (PROPERTIES + 17, 2)),
    ("is_ptr64", "", (PROPERTIES + 19, 1)),
    ("is_dynamic_callstack", "", (PROPERTIES + 20, 1)),
    ("is_debug_enabled", "", (PROPERTIES + 21, 1)),
    ("is_xnack_enabled", "", (PROPERTIES + 22, 1)),
    ("workitem_private_segment_byte_size", "", (60 * 8, 32)),
    ("workgroup_group_segment_byte_size", "", (64 * 8, 32)),
    ("gds_segment_byte_size", "", (68 * 8, 32)),
    ("kernarg_segment_byte_size", "", (72 * 8, 64)),
    ("workgroup_fbarrier_count", "", (80 * 8, 32)),
    ("wavefront_sgpr_count", "", (84 * 8, 16)),
    ("workitem_vgpr_count", "", (86 * 8, 16)),
    ("reserved_vgpr_first", "", (88 * 8, 16)),
    ("reserved_vgpr_count", "", (90 * 8, 16)),
    ("reserved_sgpr_first", "", (92 * 8, 16)),
    ("reserved_sgpr_count", "", (94 * 8, 16)),
    ("debug_wavefront_private_segment_offset_sgpr", "", (96 * 8, 16)),
    ("debug_private_segment_buffer_sgpr", "", (98 * 8, 16)),
    ("kernarg_segment_alignment", "", (100 * 8, 8)),
    ("group_segment_alignment", "", (101 * 8, 8)),
    ("private_segment_alignment", "", (102 * 8, 8)),
    ("wavefront_size", "", (103 * 8, 8)),
    ("call_convention", "", (104 * 8, 32)),
    ("runtime_loader_kernel_symbol", "", (120 * 8, 64)),
    // It is reserved now, and its value is dropped.
    ("", "max_scratch_backing_memory_byte_size", (0, 0)),
];

/// Where the field with this name lies.
pub fn place(name: &[u8]) -> Option<(u16, u8)> {
    FIELDS.iter().find(|(first, other, _)| [first.as_bytes(), other.as_bytes()].contains(&name)).map(|field| field.2)
}

/// The header before any field is given.
pub fn defaults(target: &Target) -> [u8; SIZE] {
    let ([major, minor, stepping], new) = (target.version(), target.generation >= 10);
    let wave32 = new && target.wave_size() == 32;
    let mut bytes = [0; SIZE];
    for (name, value) in [
        ("amd_code_version_major", 1),
        ("amd_code_version_minor", 2),
        ("amd_machine_kind", 1),
        ("amd_machine_version_major", major.into()),
        ("amd_machine_version_minor", minor.into()),
        ("amd_machine_version_stepping", stepping.into()),
        ("kernel_code_entry_byte_offset", SIZE as u64),
        ("enable_wgp_mode", (new && !target.has(Has::CU_MODE)).into()),
        ("enable_mem_ordered", new.into()),
        ("enable_fwd_progress", new.into()),
        ("enable_wavefront_size32", wave32.into()),
        ("kernarg_segment_alignment", 4),
        ("group_segment_alignment", 4),
        ("private_segment_alignment", 4),
        ("wavefront_size", 6 - u64::from(wave32)),
        ("call_convention", u64::MAX),
    ] {
        set_bits(&mut bytes, place(name.as_bytes()).unwrap_or_default(), value);
    }
    bytes
}

/// Prints the directive, and tells whether it gives these very bytes.
pub fn print(bytes: &[u8], out: &mut Vec<u8>) -> bool {
    let mut again = [0; SIZE];
    out.extend(b"\t.amd_kernel_code_t\n");
    for &(name, _, place) in FIELDS.iter().filter(|field| !field.0.is_empty()) {
        let value = super::descriptor::get_bits(bytes, place);
        set_bits(&mut again, place, value);
        let shown = if name == "call_convention" { (value as i32).into() } else { value as i64 };
        out.extend(format!("\t\t{name} = {shown}\n").bytes());
    }
    out.extend(b"\t.end_amd_kernel_code_t\n");
    again == bytes
}
