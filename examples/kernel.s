; number_lanes(int *out): each thread of a workgroup writes its own index to out[index].
.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.text
.globl number_lanes
.p2align 8
.type number_lanes, @function
number_lanes:
  s_load_b64 s[0:1], s[0:1], 0
  v_and_b32 v0, 0x3ff, v0
  v_lshlrev_b32 v1, 2, v0
  s_waitcnt lgkmcnt(0)
  global_store_b32 v1, v0, s[0:1]
  s_endpgm
.size number_lanes, . - number_lanes

.rodata
.p2align 6
.amdhsa_kernel number_lanes
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 8
  .amdhsa_wavefront_size32 1
  .amdhsa_next_free_vgpr 2
  .amdhsa_next_free_sgpr 2
.end_amdhsa_kernel

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: number_lanes
    .symbol: number_lanes.kd
    .args:
      - {.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 32
    .sgpr_count: 2
    .vgpr_count: 2
    .max_flat_workgroup_size: 256
.end_amdgpu_metadata
