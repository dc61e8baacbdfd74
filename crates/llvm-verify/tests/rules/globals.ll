; Linkage, variables, aliases, ifuncs and the globals that the linker reads.

; ---
$c = comdat any
@g = external global i8, comdat($c)
; ^ error[bad-comdat]: only a definition that is emitted can be in a comdat

; ---
$c = comdat any
@g = common global i8 0, comdat($c)
; ^ error[bad-comdat]: a `common` variable cannot be in a comdat

; ---
target triple = "x86_64-pc-windows-msvc"
$g = comdat any
@g = private global i8 0, comdat
; ^ error[bad-comdat]: in COFF a comdat needs its symbol, and a `private` global has none

; ---
@g = appending global i8 0
; ^ error[bad-linkage]: only a variable that is an array can be `appending`

; ---
@g = hidden dllexport global i8 0
; ^ error[bad-linkage]: a `dllexport` symbol cannot be `hidden`

; ---
@g = dllimport global i8 0
; ^ error[bad-linkage]: a `dllimport` symbol must be a declaration or `available_externally`

; ---
@g = external protected dllimport global i8
; ^ error[bad-linkage]: a `dllimport` symbol cannot be `protected`

; ---
@g = common global i8 1
; ^ error[bad-linkage]: a `common` variable must start as zero

; ---
@g = common constant i8 0
; ^ error[bad-linkage]: a `common` variable cannot be `constant`

; ---
@g = external global { i8, [2 x <vscale x 1 x i8>] }
; ^ error[global-type]: a global variable needs a fixed size, and `{ i8, [2 x <vscale x 1 x i8>] }` is scalable

; ---
@g = external global [1 x target("unknown")]
; ^ error[global-type]: `[1 x target("unknown")]` holds a target type that no global can hold

; --- valid: an opaque declaration
%t = type opaque
@g = external global %t

; ---
@g = external global i8
; ^ the target is here
@a = alias i8, ptr @g
; ^ error[bad-alias]: an alias needs a definition that is emitted, and `@g` is none

; ---
@a = alias i8, ptr null
; ^ error[bad-alias]: the target of an alias must be a global or an expression

; ---
@a = alias i8, ptr @b
; ^ error[bad-alias]: this alias leads back to itself
@b = alias i8, ptr getelementptr (i8, ptr @a, i64 1)

; ---
@g = global i8 0
@w = weak alias i8, ptr @g
; ^ the target is here
@a = alias i8, ptr @w
; ^ error[bad-alias]: an alias cannot go through `@w`, which the linker may replace

; ---
@g = global i8 0
@a = available_externally alias i8, ptr @g
; ^ error[bad-alias]: the target of an `available_externally` alias must be such a global too

; ---
@g = global i8 0
@i = ifunc void (), ptr @g
; ^ error[bad-ifunc]: the resolver of an ifunc must be a function

; ---
declare ptr @r()
; ^ the resolver is here
@i = ifunc void (), ptr @r
; ^ error[bad-ifunc]: the resolver of an ifunc must be defined in this module

; ---
define i8 @r() { ret i8 0 }
; ^ the resolver is here
@i = ifunc void (), ptr @r
; ^ error[bad-ifunc]: the resolver of an ifunc must return a pointer

; --- valid: a resolver behind an alias
define ptr @r() { ret ptr null }
@a = alias ptr (), ptr @r
@i = ifunc void (), ptr @a

; ---
define ptr @r() { ret ptr null }
@i = ifunc void (), ptr @r, !prof !{}
; ^ error[metadata-place]: an ifunc cannot have `!prof`

; ---
@llvm.global_ctors = global [0 x { i32, ptr, ptr }] zeroinitializer
; ^ error[special-global]: `@llvm.global_ctors` must be `appending`

; ---
@llvm.global_dtors = appending global [0 x { i64, ptr, ptr }] zeroinitializer
; ^ error[special-global]: each entry of `@llvm.global_dtors` must be an `i32` priority, a function and a pointer

; ---
@llvm.used = appending global [1 x i8] [i8 1]
; ^ error[special-global]: `@llvm.used` must be an array of pointers

; ---
@llvm.used = appending global [1 x ptr] zeroinitializer
; ^ error[special-global]: `@llvm.used` must list one or more globals

; ---
@0 = global i8 0
@llvm.compiler.used = appending global [1 x ptr] [ptr @0]
; ^ error[special-global]: entry 0 of `@llvm.compiler.used` must be a named variable, function or alias

; ---
define ptr @r() { ret ptr null }
@i = ifunc void (), ptr @r
@llvm.used = appending global [1 x ptr] [ptr @i]
; ^ error[special-global]: entry 0 of `@llvm.used` must be a named variable, function or alias

; ---
@llvm.used = appending global [1 x ptr] [ptr @g]
@g = global ptr @llvm.used
; ^ error[special-global]: a list such as `@llvm.used` is for the linker, and cannot be used

; ---
declare void @llvm.trap()
@g = global [1 x ptr] [ptr @llvm.trap]
; ^ error[intrinsic-use]: the intrinsic `@llvm.trap` has no address, and can only be called

; ---
@g = global ptr blockaddress(@f, %entry)
; ^ error[entry-block]: the address of an entry block cannot be taken
define void @f() {
entry:
  ret void
}

; ---
@g = global i32 ptrtoaddr (ptr @g to i32)
; ^ error[bad-cast]: `ptrtoaddr` must give the address at its full width, which is 64 bits

; ---
@g = global ptr ptrauth (ptr @g, i32 0, i64 0, ptr null, ptr inttoptr (i64 1 to ptr))
; ^ error[bad-constant]: the deactivation symbol of `ptrauth` must be a global or `null`

; ---
@g = global i8 0, !associated !{ptr @g}
; ^ error[bad-metadata]: `!associated` cannot name the global that it is attached to
; ^ attached here

; ---
@g = global i8 0, !associated !{i8 0}
; ^ error[bad-metadata]: `!associated` must hold one pointer
; ^ attached here

; ---
@g = external global i8, !implicit.ref !{ptr null}
; ^ error[metadata-place]: a declaration cannot have `!implicit.ref`

; ---
@g = external global i8, !absolute_symbol !{i32 0, i32 1}
; ^ error[bad-range]: each bound must be an integer of the type `i64`
; ^ used here

; --- valid: any address
@g = external global i8, !absolute_symbol !{i64 -1, i64 -1}

; ---
@g = external global i8, !absolute_symbol !{i64 0, i64 0}
; ^ error[bad-range]: a range cannot start and end at 0
; ^ used here
