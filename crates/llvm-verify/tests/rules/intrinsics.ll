; The signatures and rules of the intrinsics that all targets have.

; ---
declare i8 @llvm.trap()
; ^ declared here
define void @f() {
  call i8 @llvm.trap()
; ^ error[intrinsic-signature]: `@llvm.trap` cannot return `i8`
  ret void
}

; ---
declare i8 @llvm.smax.i8(i8, i16)
; ^ declared here
define void @f() {
  call i8 @llvm.smax.i8(i8 0, i16 0)
; ^ error[intrinsic-signature]: parameter 2 of `@llvm.smax.i8` cannot be `i16`
  ret void
}

; ---
declare void @llvm.trap()
; ^ declared here
define void @f() {
  call void @llvm.trap(i8 0)
; ^ error[intrinsic-signature]: `@llvm.trap` is declared as `void ()`, and must be called so
  ret void
}

; --- valid: a wrong declaration that nothing calls
declare i8 @llvm.trap(i8)

; ---
define void @f() personality ptr null {
  invoke void @llvm.trap() to label %a unwind label %b
; ^ error[intrinsic-use]: `@llvm.trap` cannot unwind, so it takes `call`, not `invoke`
a:
  ret void
b:
  %l = landingpad i8 cleanup
  ret void
}

; ---
define void @f(i1 %z) {
  call i8 @llvm.ctlz(i8 0, i1 %z)
; ^ error[intrinsic-argument]: argument 2 is `immarg`, and must be a plain number
  ret void
}

; ---
define void @f() {
  call void @llvm.prefetch(ptr null, i32 0, i32 4, i32 0)
; ^ error[intrinsic-argument]: argument 3 of `llvm.prefetch` must be from 0 to 3
  ret void
}

; ---
define void @f() {
  call void @llvm.assume(i1 false) [ "cold"() ]
; ^ error[intrinsic-argument]: the condition of an `llvm.assume` that has bundles must be `true`
  ret void
}

; ---
define void @f() {
  call void @llvm.assume(i1 true) [ "shiny"() ]
; ^ error[bad-bundle]: a bundle of `llvm.assume` must name an attribute, and "shiny" is none
  ret void
}

; ---
define void @f() {
  call void @llvm.assume(i1 true) [ "align"(ptr null) ]
; ^ error[bad-bundle]: the assumption "align" takes a pointer, an alignment and perhaps an offset
  ret void
}

; ---
define void @f() {
  call void @llvm.assume(i1 true) [ "nonnull"() ]
; ^ error[bad-bundle]: the assumption "nonnull" takes one value
  ret void
}

; ---
define void @f() {
  call void @llvm.assume(i1 true) [ "separate_storage"(ptr null, i8 0) ]
; ^ error[bad-bundle]: the assumption "separate_storage" takes two pointers
  ret void
}

; ---
define void @f() {
  call void @llvm.assume(i1 true) [ "dereferenceable_or_null"(ptr null, ptr null) ]
; ^ error[bad-bundle]: the assumption "dereferenceable_or_null" takes a value and a plain number
  ret void
}

; ---
define void @f() {
  call void @llvm.assume(i1 true) [ "ignore"(i8 0, i8 0, i8 0) ]
; ^ error[bad-bundle]: the assumption "ignore" takes at most two values
  ret void
}

; ---
define void @f() {
  call i8 @llvm.bswap(i8 0)
; ^ error[intrinsic-argument]: `llvm.bswap` needs a multiple of 16 bits, not 8
  ret void
}

; ---
define void @f() {
  call i1 @llvm.scmp(i8 0, i8 0)
; ^ error[intrinsic-argument]: `llvm.scmp` gives -1, 0 or 1, which needs two bits
  ret void
}

; ---
define void @f() {
  call <2 x i8> @llvm.ucmp(i8 0, i8 0)
; ^ error[intrinsic-argument]: the result of `llvm.ucmp` must have as many elements as its arguments
  ret void
}

; ---
define void @f() {
  call i8 @llvm.smul.fix(i8 0, i8 0, i32 8)
; ^ error[intrinsic-argument]: the scale of this `llvm.smul.fix` can be at most 7
  ret void
}

; --- valid: all bits are the fraction
define void @f() {
  call i8 @llvm.umul.fix(i8 0, i8 0, i32 8)
  ret void
}

; ---
define void @f() {
  call <2 x i8> @llvm.lrint(float 0.0)
; ^ error[intrinsic-argument]: `llvm.lrint` converts like `fptosi`, so not `float` to `<2 x i8>`
  ret void
}

; ---
define void @f() {
  call i1 @llvm.is.fpclass(float 0.0, i32 1024)
; ^ error[intrinsic-argument]: argument 2 of `llvm.is.fpclass` must be from 0 to 1023
  ret void
}

; ---
define void @f() {
  call half @llvm.fptrunc.round(float 0.0, metadata !"round.dynamic")
; ^ error[intrinsic-argument]: argument 2 of `llvm.fptrunc.round` must be one of !"round.tonearest", !"round.tonearestaway", !"round.downward", !"round.upward", !"round.towardzero"
  ret void
}

; ---
define void @f() {
  call float @llvm.experimental.constrained.fadd(float 0.0, float 0.0, metadata !"up", metadata !"fpexcept.strict")
; ^ error[intrinsic-argument]: argument 3 of `llvm.experimental.constrained.fadd` must be one of !"round.dynamic", !"round.tonearest", !"round.tonearestaway", !"round.downward", !"round.upward", !"round.towardzero"
  ret void
}

; ---
define void @f() {
  call float @llvm.experimental.constrained.ceil(float 0.0, metadata !"strict")
; ^ error[intrinsic-argument]: argument 2 of `llvm.experimental.constrained.ceil` must be one of !"fpexcept.ignore", !"fpexcept.maytrap", !"fpexcept.strict"
  ret void
}

; ---
define void @f() {
  call i1 @llvm.experimental.constrained.fcmp(float 0.0, float 0.0, metadata !"true", metadata !"fpexcept.strict")
; ^ error[intrinsic-argument]: argument 3 of `llvm.experimental.constrained.fcmp` must be one of !"oeq", !"ogt", !"oge", !"olt", !"ole", !"one", !"ord", !"uno", !"ueq", !"ugt", !"uge", !"ult", !"ule", !"une"
  ret void
}

; ---
define void @f() {
  call half @llvm.experimental.constrained.fpext(float 0.0, metadata !"fpexcept.strict")
; ^ error[intrinsic-argument]: `llvm.experimental.constrained.fpext` converts like `fpext`, so not `float` to `half`
  ret void
}

; ---
define void @f() {
  call <2 x i32> @llvm.experimental.constrained.lround(<2 x float> poison, metadata !"fpexcept.strict")
; ^ error[intrinsic-argument]: `llvm.experimental.constrained.lround` does not work on vectors
  ret void
}

; ---
define void @f() {
  call void @llvm.lifetime.start(ptr null)
; ^ error[intrinsic-argument]: `llvm.lifetime.start` takes an `alloca` itself, or `poison`
  ret void
}

; ---
define void @f() {
  call ptr @llvm.invariant.start(i64 -2, ptr null)
; ^ error[intrinsic-argument]: the size for `llvm.invariant.start` cannot be below -1, which stands for unknown
  ret void
}

; ---
define void @f() {
  call void @llvm.memset.element.unordered.atomic(ptr align 4 null, i8 0, i32 0, i32 3)
; ^ error[intrinsic-argument]: the size of an element must be a power of two, not 3
  ret void
}

; ---
define void @f() {
  call void @llvm.memcpy.element.unordered.atomic(ptr align 4 null, ptr align 2 null, i32 0, i32 4)
; ^ error[intrinsic-argument]: argument 2 needs an `align` of at least 4, the size of an element
  ret void
}

; ---
define void @f() {
  call ptr @llvm.ptrmask(ptr null, i32 0)
; ^ error[intrinsic-argument]: the mask for `ptr` must be `i64`
  ret void
}

; ---
define void @f() {
  call ptr addrspace(1) @llvm.thread.pointer()
; ^ error[intrinsic-argument]: `llvm.thread.pointer` points into the address space of globals, which is 0
  ret void
}

; ---
define void @f() {
  call ptr @llvm.threadlocal.address(ptr @f)
; ^ error[intrinsic-argument]: `llvm.threadlocal.address` takes a global that is `thread_local`
  ret void
}

; ---
define void @f() {
  call void @llvm.init.trampoline(ptr null, ptr null, ptr null)
; ^ error[intrinsic-argument]: argument 2 of `llvm.init.trampoline` must name a function
  ret void
}

; ---
define void @f() {
  call void @llvm.reloc.none(metadata !{})
; ^ error[intrinsic-argument]: `llvm.reloc.none` takes a symbol's name as a string
  ret void
}

; ---
define void @f() {
  call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr @f)
; ^ error[intrinsic-argument]: argument 4 of `llvm.coro.id` must be `null`, or a constant that holds a struct or an array
  ret void
}

; ---
define void @f() {
  call ptr @llvm.preserve.array.access.index(ptr null, i32 0, i32 0)
; ^ error[intrinsic-argument]: argument 1 of `llvm.preserve.array.access.index` needs an `elementtype`
  ret void
}

; ---
define void @f() {
  call void @llvm.experimental.noalias.scope.decl(metadata !{})
; ^ error[bad-alias-scope]: `llvm.experimental.noalias.scope.decl` takes a list of just one scope
  ret void
}

; ---
define void @f() {
  call void @llvm.va_start(ptr null)
; ^ error[intrinsic-use]: only a variadic function can call `llvm.va_start`
  ret void
}

; ---
define void @f() {
  call void @llvm.stackprotector(ptr null, ptr null)
; ^ error[intrinsic-argument]: argument 2 of `llvm.stackprotector` must be an `alloca`
  ret void
}

; ---
define void @f() {
  call i8 @llvm.get.dynamic.area.offset()
; ^ error[intrinsic-argument]: `llvm.get.dynamic.area.offset` must give `i64`, as wide as a pointer to the stack
  ret void
}

; ---
declare void @llvm.localescape(...)
define void @f() {
  call void (...) @llvm.localescape(ptr @f)
; ^ error[intrinsic-argument]: `llvm.localescape` takes `alloca`s of fixed size in the entry block
  ret void
}

; ---
declare void @llvm.localescape(...)
define void @f() {
  call void (...) @llvm.localescape()
  call void (...) @llvm.localescape()
; ^ error[intrinsic-use]: a function can call `llvm.localescape` only once
  ret void
}

; ---
define void @f() {
  call ptr @llvm.localrecover(ptr @f, ptr null, i32 0)
; ^ error[intrinsic-argument]: the index must be below 0, as that many slots escape from `@f`
  ret void
}

; ---
define void @f() {
  call i32 @llvm.eh.exceptioncode(token none)
; ^ error[intrinsic-argument]: `llvm.eh.exceptioncode` takes a `catchpad`
  ret void
}

; ---
define void @f() {
  call i8 @llvm.callbr.landingpad(i8 0)
; ^ error[intrinsic-argument]: `llvm.callbr.landingpad` takes the result of a `callbr`
  ret void
}

; ---
declare void @llvm.experimental.guard(i1, ...)
define void @f() {
  call void (i1, ...) @llvm.experimental.guard(i1 true)
; ^ error[intrinsic-use]: `llvm.experimental.guard` needs a "deopt" bundle
  ret void
}

; ---
declare void @llvm.experimental.deoptimize.isVoid(...)
define void @f() {
  call void (...) @llvm.experimental.deoptimize.isVoid() [ "deopt"() ]
; ^ error[intrinsic-use]: the result of `llvm.experimental.deoptimize` must be returned at once
  unreachable
}

; ---
define void @f() {
  call float @llvm.vector.reduce.add(<2 x float> poison)
; ^ error[intrinsic-argument]: argument 1 of `llvm.vector.reduce.add` must hold integers
  ret void
}

; ---
define void @f() {
  call i8 @llvm.vector.reduce.fmax(<2 x i8> poison)
; ^ error[intrinsic-argument]: argument 1 of `llvm.vector.reduce.fmax` must hold floating-point values
  ret void
}

; ---
define void @f() {
  call <2 x i8> @llvm.vector.splice.left(<2 x i8> poison, <2 x i8> poison, i32 2)
; ^ error[intrinsic-argument]: the offset of this `llvm.vector.splice.left` can be at most 1
  ret void
}

; --- valid: the whole of the second vector
define void @f() {
  call <2 x i8> @llvm.vector.splice.right(<2 x i8> poison, <2 x i8> poison, i32 2)
  ret void
}

; ---
define void @f() {
  call <2 x i8> @llvm.experimental.vp.splice(<2 x i8> poison, <2 x i8> poison, i32 -3, <2 x i1> poison, i32 2, i32 2)
; ^ error[intrinsic-argument]: the offset of this `llvm.experimental.vp.splice` must be from -2 to 1
  ret void
}

; ---
define void @f() {
  call <2 x i8> @llvm.vector.extract(<4 x i8> poison, i64 1)
; ^ error[intrinsic-argument]: the index must be a multiple of 2, the length of the part
  ret void
}

; ---
define void @f() {
  call <4 x i8> @llvm.vector.insert(<4 x i8> poison, <2 x i8> poison, i64 4)
; ^ error[intrinsic-argument]: `<2 x i8>` at index 4 runs past the end of `<4 x i8>`
  ret void
}

; ---
define void @f() {
  call <2 x i16> @llvm.vector.extract(<4 x i8> poison, i64 0)
; ^ error[intrinsic-argument]: `llvm.vector.extract` needs one type of element, not `<4 x i8>` and `<2 x i16>`
  ret void
}

; ---
define void @f() {
  call <2 x i8> @llvm.vector.partial.reduce.add(<2 x i8> poison, <3 x i8> poison)
; ^ error[intrinsic-argument]: 3 values cannot be shared evenly among 2 sums
  ret void
}

; ---
define void @f() {
  call <2 x i1> @llvm.stepvector()
; ^ error[intrinsic-argument]: `llvm.stepvector` gives integers of at least 8 bits
  ret void
}

; ---
define void @f() {
  call <2 x i8> @llvm.get.active.lane.mask(i32 0, i32 0)
; ^ error[intrinsic-argument]: `llvm.get.active.lane.mask` gives a vector of `i1`
  ret void
}

; ---
define void @f() {
  call i32 @llvm.experimental.get.vector.length(i32 0, i32 0, i1 true)
; ^ error[intrinsic-argument]: the vectorisation factor must be above zero
  ret void
}

; ---
define void @f() {
  call <2 x i1> @llvm.experimental.vector.match(<2 x i8> poison, <vscale x 2 x i8> poison, <2 x i1> poison)
; ^ error[intrinsic-argument]: the values to search for cannot be a scalable vector
  ret void
}

; ---
define void @f() {
  call <4 x float> @llvm.matrix.transpose(<4 x float> poison, i32 2, i32 3)
; ^ error[intrinsic-argument]: `<4 x float>` is not a matrix of 2 by 3
  ret void
}

; ---
define void @f() {
  call <4 x float> @llvm.matrix.multiply(<4 x float> poison, <4 x half> poison, i32 2, i32 2, i32 2)
; ^ error[intrinsic-argument]: `llvm.matrix.multiply` needs one type of element, not `<4 x half>` and `<4 x float>`
  ret void
}

; ---
define void @f() {
  call <4 x float> @llvm.matrix.column.major.load(ptr null, i64 1, i1 false, i32 2, i32 2)
; ^ error[intrinsic-argument]: the stride cannot be less than the number of rows
  ret void
}

; ---
define void @f() {
  call <2 x i8> @llvm.vp.zext(<2 x i16> poison, <2 x i1> poison, i32 2)
; ^ error[intrinsic-argument]: `llvm.vp.zext` converts like `zext`, so not `<2 x i16>` to `<2 x i8>`
  ret void
}

; ---
define void @f() {
  call <2 x i1> @llvm.vp.icmp(<2 x i8> poison, <2 x i8> poison, metadata !"oeq", <2 x i1> poison, i32 2)
; ^ error[intrinsic-argument]: argument 3 of `llvm.vp.icmp` must be one of !"eq", !"ne", !"ugt", !"uge", !"ult", !"ule", !"sgt", !"sge", !"slt", !"sle"
  ret void
}
