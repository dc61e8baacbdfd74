.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.text
.globl countdown
.p2align 8
.type countdown, @function
countdown:
  s_load_b64 s[4:5], s[0:1], 0x8
  s_mov_b32 s2, 1000
.Lloop:
  v_add_f32_e64 v0, -|v1|, 1.0 clamp
  s_sub_u32 s2, s2, 1
  s_cbranch_scc0 .Lloop
  s_endpgm
.size countdown, . - countdown

.rodata
.p2align 6
.amdhsa_kernel countdown
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_wavefront_size32 1
  .amdhsa_kernarg_size 16
  .amdhsa_next_free_vgpr 2
  .amdhsa_next_free_sgpr 6
.end_amdhsa_kernel

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: countdown
    .symbol: countdown.kd
    .kernarg_segment_size: 16
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 32
    .sgpr_count: 6
    .vgpr_count: 2
    .max_flat_workgroup_size: 64
.end_amdgpu_metadata
