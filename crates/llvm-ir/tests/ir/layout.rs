//! Sizes, alignments and offsets under several data layouts.

use irloom_llvm_ir::layout::{DataLayout, Layouts};
use irloom_llvm_ir::{Module, TypeId};

const X86_64: &str = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128";
const I386: &str = "e-m:e-p:32:32-f64:32:64-f80:32-n8:16:32-S128";

/// A module with that data layout, and the type in it.
fn typed(layout: &str, ty: &str) -> (Module, TypeId) {
    let module =
        crate::module(&format!("target datalayout = \"{layout}\"  %hidden = type opaque  @g = external global {ty}"));
    let ty = module.globals().next().unwrap().1.value_type;
    (module, ty)
}

#[test]
fn sizes_and_alignments() {
    // The bytes that a store writes, the stride in an array, and the required and preferred alignments.
    for (layout, ty, expected) in [
        ("", "i1", [1, 1, 1, 1]),
        ("", "i24", [3, 4, 4, 4]),
        ("", "i64", [8, 8, 4, 8]),
        ("", "{}", [0, 0, 1, 8]),
        (X86_64, "i65", [9, 16, 16, 16]),
        (X86_64, "i256", [32, 32, 16, 16]),
        (X86_64, "x86_fp80", [10, 16, 16, 16]),
        (X86_64, "[3 x i24]", [12, 12, 4, 4]),
        (X86_64, "<3 x float>", [12, 16, 16, 16]),
        (X86_64, "<9 x i1>", [2, 2, 2, 2]),
        (X86_64, "{ i64, i8 }", [16, 16, 8, 8]),
        (X86_64, "<{ i64, i8 }>", [9, 9, 1, 8]),
        (I386, "x86_fp80", [10, 12, 4, 4]),
        (I386, "double", [8, 8, 4, 8]),
        (I386, "ptr addrspace(9)", [4, 4, 4, 4]),
        ("p7:160:256:256:32", "ptr addrspace(7)", [20, 32, 32, 32]),
        ("a:32", "{ i8 }", [1, 4, 4, 4]),
    ] {
        let (module, id) = typed(layout, ty);
        let found = Layouts::new(&module).of(id).unwrap();
        let found = [found.store_size(), found.alloc_size(), found.abi.bytes(), found.preferred.bytes()];
        assert_eq!(found, expected, "{ty} under \"{layout}\"");
    }
}

#[test]
fn field_offsets() {
    for (layout, ty, expected) in [
        (X86_64, "{ i8, double, i16, ptr }", [0, 8, 16, 24]),
        (I386, "{ i8, double, i16, ptr }", [0, 4, 12, 16]),
        (X86_64, "<{ i8, double, i16, ptr }>", [0, 1, 9, 11]),
        (X86_64, "{ i8, [0 x i32], { i16, i8 }, i8 }", [0, 4, 4, 8]),
    ] {
        let (module, id) = typed(layout, ty);
        assert_eq!(Layouts::new(&module).field_offsets(id).unwrap(), expected, "{ty} under \"{layout}\"");
    }
}

#[test]
fn sizes_that_are_unknown_scalable_or_too_large() {
    let of = |ty| {
        let (module, id) = typed("", ty);
        Layouts::new(&module).of(id).map(|layout| (layout.bits, layout.is_scalable))
    };
    assert_eq!(of("{ i8, [2 x %hidden] }"), None);
    assert_eq!(of("{ i8, <vscale x 4 x i8> }"), None);
    assert_eq!(of("{ <vscale x 4 x i8>, <vscale x 4 x i8> }"), Some((64, true)));
    assert_eq!(of("[4294967296 x [4294967296 x i8]]"), Some((u64::MAX, false)));
}

#[test]
fn a_data_layout_is_read_or_refused() {
    let layout = DataLayout::parse(b"E-p3:32:32:64:16-P1-A5-G2").unwrap();
    assert!(layout.is_big_endian);
    assert_eq!((layout.program_space, layout.alloca_space, layout.globals_space), (1, 5, 2));
    assert_eq!(
        [0, 3].map(|space| (layout.pointer(space).bits, layout.pointer(space).index_bits)),
        [(64, 64), (32, 16)]
    );
    for text in ["e-", "q", "p:0:8", "p:32:32:32:64", "i8:16", "i32:24", "i32:64:32", "m:?", "ni:0", "A16777216"] {
        assert!(DataLayout::parse(text.as_bytes()).is_err(), "{text}");
    }
}
