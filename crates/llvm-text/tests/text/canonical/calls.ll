source_filename = "calls"

; Function Attrs: nounwind willreturn memory(read, argmem: readwrite, inaccessiblemem: none)
declare noundef signext range(i8 -3, 9) i8 @numbers(i8 zeroext, i32 inreg, float nofpclass(nan ninf), i128 range(i128 1, 18446744073709551617), i8 returned) #0

; Function Attrs: allockind("realloc,aligned") allocsize(0,1)
declare noalias nonnull align 16 dereferenceable_or_null(8) ptr @allocate(i64, i64 allocalign, ptr allocptr) #1

declare void @pointers(ptr writable sret({ i8, i8 }), ptr byval(i64) align 8, ptr byref(i32), ptr readonly captures(address_is_null, ret: provenance), ptr dead_on_unwind writeonly initializes((0, 4), (8, 12)), ptr nest nofree dereferenceable(4), ptr dead_on_return "key"="value")

; Function Attrs: cold noreturn alignstack(16) uwtable(sync) vscale_range(1,4)
declare swiftcc void @swift(ptr swiftself, ptr swiftasync) #2

declare fastcc i32 @print(i32)

; Function Attrs: nobuiltin nocallback norecurse nosync sanitize_address sspstrong
declare i32 @variadic(ptr, ...) #3

declare x86_stdcallcc void @windows()

; Function Attrs: minsize mustprogress optsize
declare preserve_mostcc void @preserving() #4

declare cc1000 void @numbered()

declare i32 @personality(...)

declare void @fail()

; Function Attrs: noinline optnone
define i32 @calls(ptr %f, ptr addrspace(1) %far, float %x) #5 {
  %a = tail call fastcc noundef i32 @print(i32 noundef 1) #10
  %b = notail call i32 (ptr, ...) @variadic(ptr null, i32 %a, double 1.000000e+00, { i8 } { i8 1 })
  %c = call nnan float @llvm.fma.f32(float %x, float %x, float %x)
  call void %f() [ "deopt"(i32 %a, ptr %f), "own tag"() ]
  call addrspace(1) void %far()
  call void @llvm.memcpy.p0.p1.i64(ptr align 4 %f, ptr addrspace(1) %far, i64 8, i1 false)
  call void @llvm.assume(i1 true) [ "align"(ptr %f, i64 8) ]
  %d = call i64 @llvm.read_register.i64(metadata !0)
  %e = call i32 asm sideeffect alignstack inteldialect "mov $0, $1\0A", "=r,*m,~{memory}"(ptr elementtype(i32) %f)
  callbr void asm "", "r,!i"(i32 %e)
          to label %next [label %other]

next:                                             ; preds = %0
  ret i32 %b

other:                                            ; preds = %0
  ret i32 0
}

define i32 @forward(ptr %p, ...) {
  %r = musttail call i32 (ptr, ...) @variadic(ptr %p, ...)
  ret i32 %r
}

define i32 @landing() personality ptr @personality {
  %r = invoke fastcc i32 @print(i32 0) #11
          to label %more unwind label %pad

more:                                             ; preds = %0
  invoke void asm unwind "call fail", ""()
          to label %done unwind label %pad

done:                                             ; preds = %more
  ret i32 %r

pad:                                              ; preds = %more, %0
  %thrown = landingpad { ptr, i32 }
          cleanup
          catch ptr @fail
          filter [1 x ptr] zeroinitializer
          filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %thrown
}

define void @funclets() personality ptr @personality {
  invoke void @fail()
          to label %done unwind label %dispatch

dispatch:                                         ; preds = %0
  %choice = catchswitch within none [label %first, label %second] unwind label %clean

first:                                            ; preds = %dispatch
  %caught = catchpad within %choice [ptr null, i32 64]
  call void @fail() [ "funclet"(token %caught) ]
  catchret from %caught to label %done

second:                                           ; preds = %dispatch
  %rest = catchpad within %choice []
  unreachable

clean:                                            ; preds = %dispatch
  %cleaning = cleanuppad within none []
  cleanupret from %cleaning unwind label %last

last:                                             ; preds = %clean
  %ending = cleanuppad within none [i8 1]
  cleanupret from %ending unwind to caller

done:                                             ; preds = %first, %0
  ret void
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fma.f32(float, float, float) #6

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p1.i64(ptr noalias writeonly captures(none), ptr addrspace(1) noalias readonly captures(none), i64, i1 immarg) #7

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write)
declare void @llvm.assume(i1 noundef) #8

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(read)
declare i64 @llvm.read_register.i64(metadata) #9

attributes #0 = { nounwind willreturn memory(read, argmem: readwrite, inaccessiblemem: none) }
attributes #1 = { allockind("realloc,aligned") allocsize(0,1) "alloc-family"="own" }
attributes #2 = { cold noreturn alignstack=16 uwtable(sync) vscale_range(1,4) }
attributes #3 = { nobuiltin nocallback norecurse nosync sanitize_address sspstrong "no value" }
attributes #4 = { minsize mustprogress optsize }
attributes #5 = { noinline optnone }
attributes #6 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #7 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #8 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }
attributes #9 = { nocallback nofree nosync nounwind willreturn memory(read) }
attributes #10 = { nounwind }
attributes #11 = { cold }

!0 = !{!"sp"}
