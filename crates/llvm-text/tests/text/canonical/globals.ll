source_filename = "globals \22\\.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

module asm ".globl marker"
module asm "marker:\09nop"

%0 = type { i8, %pair }
%pair = type { i32, ptr }
%"packed pair" = type <{ i8, i64 }>
%empty = type {}
%hidden = type opaque

$any = comdat any

$"exact match" = comdat exactmatch

$largest = comdat largest

$each = comdat nodeduplicate

$size = comdat samesize

@0 = private unnamed_addr constant [6 x i8] c"a\22\\\0A\FF\00", align 1
@1 = internal global %0 { i8 -128, %pair { i32 1, ptr @1 } }
@any = linkonce_odr dso_local global i1 true, comdat
@"two words" = weak hidden global %"packed pair" <{ i8 1, i64 -9223372036854775808 }>, comdat($"exact match")
@largest = weak_odr protected local_unnamed_addr global %empty zeroinitializer, section ".data.big", partition "part", comdat, align 4096
@each = linkonce global i128 -170141183460469231731687303715884105728, comdat
@size = global i200 803469022129495137770981046170581301261101496891396417650687, comdat
@common = common global [4 x i16] zeroinitializer
@outside = external dllimport global %hidden
@exported = dllexport global i7 -3, code_model "large"
@maybe = extern_weak global i8
@inlined = available_externally constant i32 7
@tls = thread_local global i32 undef
@tls.ld = thread_local(localdynamic) global i32 poison
@tls.ie = external thread_local(initialexec) global i32
@tls.le = internal thread_local(localexec) global i32 0
@far = addrspace(3) externally_initialized global ptr addrspace(3) null, no_sanitize_address, no_sanitize_hwaddress
@tagged = global i32 0, sanitize_memtag, sanitize_address_dyninit, !note !0 #0
@floats = constant { half, bfloat, float, float, double, double, double, double } { half 0xH3C00, bfloat 0xRBF80, float 1.500000e+00, float 0x3FB99999A0000000, double -0.000000e+00, double 1.000000e+100, double 0x7FF0000000000000, double 0x7FF4000000000001 }
@wide = constant { x86_fp80, fp128, ppc_fp128 } { x86_fp80 0xK3FFF8000000000000001, fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000003C90000000000000 }
@arrays = constant { [2 x i16], [2 x float], [2 x [1 x i64]], [2 x i1], [0 x i8], [3 x i8] } { [2 x i16] [i16 -1, i16 2], [2 x float] [float 1.000000e+00, float 2.000000e+00], [2 x [1 x i64]] [[1 x i64] [i64 5], [1 x i64] zeroinitializer], [2 x i1] [i1 true, i1 false], [0 x i8] zeroinitializer, [3 x i8] c"a_9" }
@vectors = constant { <2 x i32>, <4 x i8>, <2 x double>, <2 x ptr> } { <2 x i32> <i32 1, i32 poison>, <4 x i8> splat (i8 9), <2 x double> <double 1.000000e+00, double 2.000000e+00>, <2 x ptr> <ptr @any, ptr null> }
@offsets = constant [3 x ptr] [ptr getelementptr inbounds nuw (i8, ptr @common, i64 2), ptr getelementptr inbounds inrange(-2, 6) ([4 x i16], ptr @common, i64 0, i64 1), ptr getelementptr (%pair, ptr null, i32 1)]
@casts = constant { ptr, ptr, i64, i64 } { ptr addrspacecast (ptr addrspace(3) @far to ptr), ptr inttoptr (i64 16 to ptr), i64 ptrtoaddr (ptr @any to i64), i64 xor (i64 ptrtoint (ptr @any to i64), i64 1) }
@relative = constant i32 trunc (i64 sub (i64 ptrtoint (ptr dso_local_equivalent @pick to i64), i64 add nuw (i64 ptrtoint (ptr @relative to i64), i64 4)) to i32)
@special = constant [3 x ptr] [ptr no_cfi @pick, ptr blockaddress(@pick, %late), ptr ptrauth (ptr @pick, i32 2, i64 77, ptr @special)]
@llvm.used = appending global [1 x ptr] [ptr @tagged], section "llvm.metadata"
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @2, ptr null }]

@second = weak hidden unnamed_addr alias i16, getelementptr (i8, ptr @arrays, i64 2)
@tls.alias = thread_local alias i32, ptr @tls, partition "part"

@chosen = dso_local ifunc void (), ptr @pick

define internal ptr @pick() {
  br label %late

late:                                             ; preds = %0
  ret ptr @2
}

define private void @2() unnamed_addr section ".text.start" comdat($any) align 32 gc "shadow-stack" prefix i32 1 prologue i8 -112 !note !1 {
  ret void
}

declare !note !0 extern_weak void @types(target("spirv.Image", float, 1, 0), <vscale x 2 x i64>, { <{}>, [1 x ptr addrspace(16777215)] }, ...) addrspace(1)

attributes #0 = { "bss-section"="zeros" }

!notes = !{!0, !1, !2}
!odd\20name = !{}

!0 = !{!"text\00\FF", i32 1, null, ptr @any, double 2.500000e+00}
!1 = distinct !{!1, !0}
!2 = !{!3}
!3 = !{!2, !4}
!4 = !{}
