// The assembly language: macros, conditionals, expressions, data, sections and call frames.
.set LANES, 4
.macro load first:req, count=LANES, rest:vararg
  .set index, 0
  .rept \count
    v_mov_b32 v[\first + index], index * 3 + \@
    .set index, index + 1
  .endr
  .ifnb \rest
    load \rest
  .endif
.endm
.macro spin n
spin\@_\+:
  s_sub_u32 s0, s0, \n
  s_cbranch_scc1 spin\@_\+
.endm
.altmacro
.macro named number, text
  label\number: .ascii "text"
.endm
.noaltmacro

.file 1 "/source" "a.cl"
.file 2 "inner/b.h"
.cfi_sections .debug_frame, .eh_frame
.text
.globl entry
.protected entry
.p2align 8
.type entry,@function
entry:
  .cfi_startproc
  .loc 1 3 1
  load 2, 3, 8, 2, 20
  .cfi_def_cfa_offset 16
  .cfi_offset v4, -8
  .cfi_register s0, s1
  .loc 2 400 7 prologue_end discriminator 200
  spin 1 + 2
  spin n=(1 << 20)
  .irp register, s1, s2 vcc_lo
    s_mov_b32 \register, 0x1234
  .endr
  .irpc digit, 357
    s_nop \digit
  .endr
1:
  .loc 1 2 0 is_stmt 0
  s_cbranch_execz 1f
  .fill 63, 4, 0xbf800000
1:
  s_cbranch_vccz 1b
  .cfi_remember_state
  .cfi_escape 0x16, 0x10
  s_getpc_b64 s[0:1]
  s_add_u32 s0, s0, table@rel32@lo + 4
  s_addc_u32 s1, s1, table@rel32@hi + 12
  s_mov_b32 s2, .Lend - entry
  .if LANES > 8
    s_nop 1
  .elseif LANES == 4 && (7 / 2 == 3)
    s_nop 2
  .else
    s_nop 3
  .endif
  .p2align 6
  .loc 1 9 2 epilogue_begin
  s_endpgm
.Lend:
  .size entry, .Lend - entry
  .cfi_endproc

.rodata
.p2align 6
.amdhsa_kernel entry
  .amdhsa_next_free_vgpr .amdgcn.next_free_vgpr
  .amdhsa_next_free_sgpr .amdgcn.next_free_sgpr
  .amdhsa_group_segment_fixed_size later * 2
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
.end_amdhsa_kernel
table:
  .byte 1, -1, 'a', 1 + 2 * 3, 1 | 2 + 4, ~0 >> 60
  .short 0x1234, later
  .uleb128 .Lafter - table, 300
  .sleb128 -200
  .float 1.5, -0.1
  .double 1e300
  .asciz "a\tb\101\x42"
  .balign 8, 0xcc
  .org . + 3, 7
  .space later / 100
.Lafter:
.altmacro
named %(LANES * 2), <a!>b>
.noaltmacro
.set later, 640
.set alias, table + 4

.pushsection .data.pointers,"aw",@progbits
.p2align 3
  .quad entry, alias, table + 1, outside
.popsection
.local scratch
.comm scratch, 100, 4
.comm shared, 8, 3
.ident "language"
.amdgpu_metadata
amdhsa.version: [1, 2]   // a comment
amdhsa.printf: ['1:1:4:%d\n']
amdhsa.kernels:
  - {.name: entry, .symbol: entry.kd, .kernarg_segment_size: 0x10, .group_segment_fixed_size: 1280,
     .private_segment_fixed_size: 0, .kernarg_segment_align: 8, .wavefront_size: 64, .sgpr_count: 10,
     .vgpr_count: 24, .max_flat_workgroup_size: 256, .mine: [-5, true, 2.5, text]}
.end_amdgpu_metadata
