; Sound uses of what the other files misuse. The test for panics takes this module apart.

; --- valid: every kind of instruction
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)

define i32 @arithmetic(i32 %n, ptr %p, <2 x float> %v) {
entry:
  %slot = alloca { i32, [2 x i8] }
  %field = getelementptr inbounds { i32, [2 x i8] }, ptr %slot, i32 0, i32 1, i32 %n
  store atomic i8 1, ptr %field release, align 1
  %old = cmpxchg ptr %p, i32 0, i32 %n acq_rel acquire
  %won = extractvalue { i32, i1 } %old, 1
  %new = insertvalue { i32, i1 } %old, i32 7, 0
  %sum = atomicrmw fadd ptr %p, <2 x float> %v monotonic
  fence seq_cst
  %wide = shufflevector <2 x float> %v, <2 x float> %sum, <3 x i32> <i32 3, i32 poison, i32 0>
  %lane = extractelement <3 x float> %wide, i32 %n
  %next = va_arg ptr %p, i32
  br i1 %won, label %loop, label %end, !prof !{!"branch_weights", i32 1, i32 9}
loop:
  %i = phi i32 [ 0, %entry ], [ %step, %loop ], [ %step, %loop ]
  %byte = load i8, ptr %field, !range !{i8 0, i8 2}
  %add = zext i8 %byte to i32
  %step = add nuw i32 %i, %add
  switch i32 %step, label %loop [ i32 1, label %loop i32 2, label %end ]
end:
  %less = fcmp olt float %lane, 1.0
  %pick = select i1 %less, i32 %n, i32 %next
  %result = musttail call i32 @arithmetic(i32 %pick, ptr %p, <2 x float> %v)
  ret i32 %result
}

define void @landing(ptr addrspace(1) %p) gc "statepoint-example" personality ptr null {
  %point = invoke token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(i8 ()) null, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %p) ] to label %returned unwind label %thrown
returned:
  %value = call i8 @llvm.experimental.gc.result(token %point)
  callbr void asm "", "r,!i"(i8 %value) to label %end [label %end]
end:
  ret void
thrown:
  %pad = landingpad token cleanup
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate(token %pad, i32 0, i32 0)
  resume token %pad
}

define void @funclets() personality ptr null {
  invoke void null() to label %end unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %outer
handler:
  %catch = catchpad within %switch [ptr null]
  invoke void null() [ "funclet"(token %catch) ] to label %handled unwind label %inner
handled:
  catchret from %catch to label %end
inner:
  %first = cleanuppad within %catch []
  cleanupret from %first unwind label %outer
outer:
  %second = cleanuppad within none []
  cleanupret from %second unwind to caller
end:
  ret void
}

define void @tokens(ptr swifterror %error) convergent {
  %entry = call token @llvm.experimental.convergence.entry()
  %space = call token @llvm.call.preallocated.setup(i32 1)
  %argument = call ptr @llvm.call.preallocated.arg(token %space, i32 0) preallocated(i8)
  call void null(ptr preallocated(i8) %argument, ptr swifterror %error) [ "preallocated"(token %space) ]
  br label %loop
loop:
  %heart = call token @llvm.experimental.convergence.loop() [ "convergencectrl"(token %entry) ]
  indirectbr ptr null, [label %loop]
}
