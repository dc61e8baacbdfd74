.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
.file 1 "src" "sum.c"
.set ROUNDS, 8

.macro count_down register
  s_sub_u32 \register, \register, 1
.endm

.globl wait
.type wait,@function
wait:
  s_mov_b32 s0, ROUNDS
.Lagain:
  .loc 1 6 3
  count_down s0
  s_cbranch_scc0 .Lagain ; until it wraps
  s_endpgm
