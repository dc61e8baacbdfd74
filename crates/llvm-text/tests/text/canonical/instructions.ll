source_filename = "instructions"

%record = type { i32, [4 x { i8, float }] }

define i32 @integers(i32 %a, i32 %0) {
  %2 = add nuw nsw i32 %a, %0
  %3 = sub nsw i32 %2, -1
  %4 = mul nuw i32 %3, %3
  %5 = udiv exact i32 %4, 3
  %6 = sdiv i32 %5, %a
  %7 = urem i32 %6, 7
  %8 = srem i32 %7, %a
  %9 = shl nuw i32 %8, 1
  %10 = lshr exact i32 %9, 1
  %11 = ashr i32 %10, 2
  %12 = and i32 %11, 255
  %13 = or disjoint i32 %12, 256
  %"not so plain" = xor i32 %13, -1
  %less = icmp samesign ult i32 %a, %"not so plain"
  %more = icmp sge i32 %a, 0
  %"1st" = select i1 %less, i32 %a, i32 poison
  %frozen = freeze i32 %"1st"
  ret i32 %frozen
}

define float @floats(float %x, i1 %c) {
  %a = fneg nnan float %x
  %b = fadd fast float %a, 1.000000e+00
  %d = fsub ninf nsz float %b, %x
  %e = fmul arcp contract float %d, %d
  %f = fdiv reassoc afn float %e, %x, !fpmath !0
  %g = frem float %f, 2.000000e+00
  %h = fcmp nnan uno float %g, %x
  %i = fcmp true float %g, %x
  %j = select nsz i1 %h, float %g, float %x
  %k = fpext nnan float %j to double
  %l = fptrunc contract double %k to float
  ret float %l
}

define ptr addrspace(1) @casts(i64 %n) {
  %a = trunc nuw nsw i64 %n to i16
  %b = zext nneg i16 %a to i32
  %c = sext i32 %b to i64
  %d = uitofp nneg i64 %c to double
  %e = fptosi double %d to i32
  %f = sitofp i32 %e to float
  %g = fptoui float %f to i64
  %h = bitcast i64 %g to <2 x i32>
  %i = inttoptr i64 %g to ptr
  %j = ptrtoint ptr %i to i8
  %k = ptrtoaddr ptr %i to i64
  %l = addrspacecast ptr %i to ptr addrspace(1)
  ret ptr addrspace(1) %l
}

define void @memory(ptr %p, i64 %n, <2 x i64> %lanes) {
  %one = alloca %record, align 16
  %many = alloca i8, i64 %n, align 1
  %private = alloca i32, align 4, addrspace(5)
  %arguments = alloca inalloca <{ i32 }>, align 8
  %error = alloca swifterror ptr, align 8
  %field = getelementptr inbounds nuw %record, ptr %one, i64 0, i32 1, i64 %n, i32 1
  %back = getelementptr nusw i8, ptr %p, i64 -1
  %spread = getelementptr i32, ptr %p, <2 x i64> %lanes
  %a = load volatile i32, ptr %p, align 1, !tbaa !1, !range !4
  %b = load atomic ptr, ptr %p syncscope("agent") acquire, align 8, !nonnull !5
  store i32 %a, ptr %b, align 4294967296, !nontemporal !6, !own.kind !0
  store atomic volatile i32 %a, ptr %p syncscope("singlethread") release, align 4
  fence acq_rel
  fence syncscope("agent") seq_cst
  %c = cmpxchg weak volatile ptr %p, i32 %a, i32 0 acq_rel monotonic, align 8
  %d = cmpxchg ptr %p, ptr %b, ptr null syncscope("agent") monotonic seq_cst, align 8
  %e = atomicrmw volatile xchg ptr %p, ptr %b monotonic, align 8
  %f = atomicrmw nand ptr %p, i32 %a release, align 4
  %g = atomicrmw uinc_wrap ptr %p, i32 %a acquire, align 4
  %h = atomicrmw usub_sat ptr %p, i32 %a seq_cst, align 4
  %i = atomicrmw fmaximum ptr %p, float 1.000000e+00 monotonic, align 4
  %j = va_arg ptr %p, double
  ret void
}

define %record @aggregates(%record %r, <4 x float> %v, <vscale x 2 x i8> %s) {
  %a = extractvalue %record %r, 1, 3, 1
  %b = insertelement <4 x float> %v, float %a, i8 2
  %c = shufflevector <4 x float> %b, <4 x float> poison, <3 x i32> <i32 3, i32 poison, i32 0>
  %d = extractelement <3 x float> %c, i64 0
  %e = shufflevector <vscale x 2 x i8> %s, <vscale x 2 x i8> undef, <vscale x 2 x i32> zeroinitializer
  %f = add <vscale x 2 x i8> %e, splat (i8 1)
  %g = icmp eq <vscale x 2 x i8> %f, zeroinitializer
  %h = select <vscale x 2 x i1> %g, <vscale x 2 x i8> %e, <vscale x 2 x i8> %f
  %i = insertvalue %record %r, float %d, 1, 0, 1
  ret %record %i
}

define float @flow(i128 %n, i1 %c) {
entry:
  br label %loop

"used early":                                     ; preds = %choice
  %twice = fadd float %later, %later
  ret float %twice

loop:                                             ; preds = %0, %0, %entry
  %sum = phi nnan float [ 0.000000e+00, %entry ], [ %later, %0 ], [ %later, %0 ]
  br label %0

0:                                                ; preds = %loop
  %later = fadd float %sum, 1.000000e+00
  switch i128 %n, label %loop [
    i128 -1, label %loop
    i128 18446744073709551616, label %jump
  ], !prof !7

jump:                                             ; preds = %0
  indirectbr ptr blockaddress(@flow, %choice), [label %choice]

choice:                                           ; preds = %jump
  br i1 %c, label %"used early", label %dead, !llvm.loop !8

dead:                                             ; preds = %choice
  unreachable

orphan:                                           ; preds = %orphan
  switch i1 %c, label %orphan [
  ]
}

!0 = !{float 2.500000e+00}
!1 = !{!2, !2, i64 0}
!2 = !{!"int", !3, i64 0}
!3 = !{!"root"}
!4 = !{i32 0, i32 10}
!5 = !{}
!6 = !{i32 1}
!7 = !{!"branch_weights", i32 1, i32 2, i32 3}
!8 = distinct !{!8, !9}
!9 = !{!"llvm.loop.mustprogress"}
