//! Generated inputs, each extreme in one way. `n` is their size, of which 100,000 gives some tens of megabytes.

use super::inputs::Folder;
use crate::tools;
use anyhow::Result;
use std::fs;
use std::path::PathBuf;

/// The text of each number below `$count`, one after another.
macro_rules! each {
    ($index:ident in $count:expr => $($text:tt)*) => {
        (0..$count).map(|$index: usize| format!($($text)*)).collect::<String>()
    };
}

type Shape = (&'static str, fn(usize) -> String);

const SHAPES: &[Shape] = &[
    ("one-block.ll", one_block),
    ("one-function.ll", one_function),
    ("one-switch.ll", one_switch),
    ("tiny-functions.ll", tiny_functions),
    ("integer-array.ll", |n| array("i32", 30 * n, |i| scrambled(i).to_string())),
    ("double-array.ll", |n| array("double", 10 * n, |i| format!("{:.6e}", f64::from(scrambled(i) as u16) / 4.0))),
    ("struct-array.ll", |n| array("{ i32, ptr }", 5 * n, |i| format!("{{ i32 {i}, ptr @function }}"))),
    ("long-string.ll", |n| {
        let bytes = each!(i in 50 * n => "ab\\{:02X}d", scrambled(i) as u8);
        format!("@text = constant [{} x i8] c\"{bytes}\"\n{FUNCTION}", 200 * n)
    }),
    ("globals.ll", |n| {
        let strings = each!(i in 2 * n => "@text.{i} = private constant [10 x i8] c\"{i:09}\\00\"\n");
        strings + &each!(i in 2 * n => "@pointer.{i} = global ptr @text.{i}, align 8\n") + FUNCTION
    }),
    ("declarations.ll", |n| each!(i in 3 * n => "declare i32 @imported_{i}(ptr noundef, i64) nounwind\n") + FUNCTION),
    ("types.ll", |n| {
        let types = each!(i in 2 * n => "%record.{i} = type {{ i32, [{i} x i8], ptr }}\n");
        types + &each!(i in 2 * n => "@value.{i} = external global %record.{i}\n") + FUNCTION
    }),
    ("nodes.ll", |n| {
        let tree = each!(i in 4 * n => "!{} = !{{!{}, !\"node {i}\", i32 {i}}}\n", i + 1, i / 2);
        format!("{FUNCTION}!all = !{{!0{}}}\n!0 = !{{}}\n{tree}", each!(i in 4 * n => ", !{}", i + 1))
    }),
    (
        "errors.ll",
        |n| each!(i in n / 10 => "define i32 @f{i}(i32 %x) {{\n  %a = add i32 %b, {i}\n  %b = add i32 %x, 1\n  ret i32 %a\n}}\n"),
    ),
    ("macros.gfx942.s", macros),
    ("data.gfx942.s", |n| {
        ".rodata\n".to_owned() + &each!(i in 5 * n => ".long {}, {:#x}, {i}\n.byte 1, 2, 3, 4\n", scrambled(i), i * 7)
    }),
    (
        "labels.gfx1100.s",
        |n| each!(i in 5 * n => ".L{i}:\n  s_cmp_lt_u32 s0, {i}\n  s_cbranch_scc1 .L{}\n", (i + 9).min(5 * n - 1)),
    ),
    ("kernels.gfx1100.s", kernels),
    ("errors.gfx1100.s", |n| each!(i in n / 2 => "v_add_f32 v{}, v1\ns_nop 0\nv_mov_b23 v0, {i}\n", i % 200)),
    ("hex-tensors.mlir", |n| {
        let bytes = each!(i in 5 * n => "{:08X}", scrambled(i) >> 2);
        each!(i in 10 => "%{i} = \"net.weight\"() {{value = dense<\"0x{i:08X}{bytes}\"> : tensor<{0}xf32>}} : () -> tensor<{0}xf32>\n", 5 * n + 1)
    }),
    ("decimal-tensors.mlir", |n| {
        let numbers = |seed| each!(i in 63 => ", {}.{:03}", i, scrambled(seed + i) % 1000);
        each!(i in n / 4 => "%{i} = \"net.weight\"() {{value = dense<[{i}.0{}]> : tensor<64xf32>}} : () -> tensor<64xf32>\n", numbers(i))
    }),
    ("resources.mlir", |n| {
        let uses = each!(i in 10 => "%{i} = \"net.weight\"() {{value = dense_resource<w{i}> : tensor<{0}xf32>}} : () -> tensor<{0}xf32>\n", 5 * n);
        let bytes = each!(i in 5 * n => "{:08X}", scrambled(i) >> 2);
        let blobs: Vec<_> = (0..10).map(|i| format!("w{i}: \"0x04000000{bytes}\"")).collect();
        format!("{uses}{{-#\ndialect_resources: {{ builtin: {{\n{}\n}} }}\n#-}}\n", blobs.join(",\n"))
    }),
    ("one-block.mlir", |n| {
        let steps = each!(i in 3 * n => "  %{} = \"net.add\"(%{i}, %{}) {{k = {} : i32}} : (i32, i32) -> i32\n", i + 1, i / 2, i % 100);
        format!("\"net.graph\"() ({{\n^bb0(%0: i32):\n{steps}}}) : () -> ()\n")
    }),
    ("tiny-functions.mlir", |n| {
        let body =
            "^bb0(%x: i32):\n  %y = \"arith.addi\"(%x, %x) : (i32, i32) -> i32\n  \"func.return\"(%y) : (i32) -> ()";
        each!(i in n => "\"func.func\"() <{{function_type = (i32) -> i32, sym_name = \"f{i}\"}}> ({{\n{body}\n}}) : () -> ()\n")
    }),
    ("locations.mlir", |n| {
        let place = |i| format!("callsite(\"step{i}\"(\"model.py\":{i}:4) at fused[\"main.py\":{}:1, \"x\"])", i / 9);
        let aliases = each!(i in 2 * n => "#loc{i} = loc({})\n", place(i));
        aliases + &each!(i in 2 * n => "\"net.step\"() : () -> () loc(#loc{i})\n")
    }),
];

/// For the jobs that need one.
const FUNCTION: &str = "define void @function() {\n  ret void\n}\n";

fn scrambled(index: usize) -> u32 {
    (index as u32).wrapping_mul(2_654_435_761) >> 1
}

fn array(element: &str, len: usize, value: impl Fn(usize) -> String) -> String {
    let values: Vec<_> = (0..len).map(|i| format!("{element} {}", value(i))).collect();
    format!("@table = constant [{len} x {element}] [{}]\n{FUNCTION}", values.join(", "))
}

fn one_block(n: usize) -> String {
    let steps = each!(i in 3 * n => "  %p{i} = getelementptr i64, ptr %p, i64 {i}\n  %x{i} = load i64, ptr %p{i}, align 8\n  %v{} = add i64 %v{i}, %x{i}\n", i + 1);
    format!("define i64 @function(ptr %p, i64 %v0) {{\n{steps}  ret i64 %v{}\n}}\n", 3 * n)
}

fn one_function(n: usize) -> String {
    let diamond = |i: usize| {
        format!(
            "  %c{i} = icmp ult i64 %v{i}, %limit\n  br i1 %c{i}, label %then{i}, label %join{next}\nthen{i}:\n  \
             %w{i} = mul i64 %v{i}, 3\n  br label %join{next}\njoin{next}:\n  \
             %v{next} = phi i64 [ %v{i}, %join{i} ], [ %w{i}, %then{i} ]\n",
            next = i + 1
        )
    };
    let diamonds: String = (0..n).map(diamond).collect();
    format!("define i64 @function(i64 %limit, i64 %v0) {{\njoin0:\n{diamonds}  ret i64 %v{n}\n}}\n")
}

/// Some of LLVM's work on one switch is quadratic, so this is smaller than the others.
fn one_switch(n: usize) -> String {
    let cases = each!(i in n / 2 => "    i32 {i}, label %case{i}\n");
    let blocks = each!(i in n / 2 => "case{i}:\n  br label %end\n");
    let entries = each!(i in n / 2 => ", [ {}, %case{i} ]", scrambled(i));
    format!(
        "define i32 @function(i32 %x) {{\nentry:\n  switch i32 %x, label %end [\n{cases}  ]\n{blocks}end:\n  \
         %y = phi i32 [ 0, %entry ]{entries}\n  ret i32 %y\n}}\n"
    )
}

fn tiny_functions(n: usize) -> String {
    each!(i in n => "define i32 @f{i}(i32 %x) {{\n  %y = call i32 @f{}(i32 %x)\n  ret i32 %y\n}}\n", i / 2)
}

fn macros(n: usize) -> String {
    let definitions = "\
.macro step to, from, offset=0
  .if \\offset % 2
    v_fma_f32 v[\\to], v[\\from], v[\\from + 1], v[\\to]
  .else
    ds_read_b32 v[\\to], v[\\from] offset:\\offset * 4
  .endif
.endm
.macro tile base
  .set index, 0
  .rept 16
    step \\base + index, index, index
    .set index, index + 1
  .endr
.endm
";
    definitions.to_owned() + &each!(i in n / 10 => "tile {}\n", 32 + i % 128)
}

fn kernels(n: usize) -> String {
    let code = each!(i in n / 10 => ".text\n.globl k{i}\n.p2align 8\n.type k{i},@function\nk{i}:\n  s_endpgm\n.rodata\n.p2align 6\n\
        .amdhsa_kernel k{i}\n  .amdhsa_next_free_vgpr 4\n  .amdhsa_next_free_sgpr 8\n.end_amdhsa_kernel\n");
    let facts = each!(i in n / 10 => "  - .name: k{i}\n    .symbol: k{i}.kd\n    .args:\n      - .offset: 0\n        .size: 8\n        \
        .value_kind: global_buffer\n    .kernarg_segment_size: 8\n    .kernarg_segment_align: 8\n    .group_segment_fixed_size: 0\n    \
        .private_segment_fixed_size: 0\n    .max_flat_workgroup_size: 64\n    .wavefront_size: 32\n    .sgpr_count: 8\n    .vgpr_count: 4\n");
    format!("{code}.amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels:\n{facts}...\n.end_amdgpu_metadata\n")
}

/// Writes each shape at `scale`, in text and as a binary, with a folder and an archive of `1000 * scale` small modules.
pub fn build(scale: usize) -> Result<PathBuf> {
    let folder = Folder(tools::target().join(format!("bench/shapes-{scale}")));
    fs::create_dir_all(&folder.0)?;
    for (name, text) in SHAPES {
        folder.once(name, |partial| Ok(fs::write(partial, text(10_000 * scale))?))?;
        match name.rsplit_once('.').unwrap_or_default() {
            _ if name.starts_with("errors") => {}
            (stem, "ll") => folder.make(&format!("{stem}.bc"), &format!("llvm-as {name}"))?,
            (stem, "s") => folder.assemble(stem)?,
            (stem, _) => {
                let convert = format!("mlir-opt --allow-unregistered-dialect --emit-bytecode {name}");
                folder.make(&format!("{stem}.mlirbc"), &convert)?;
            }
        }
    }
    folder.once("modules.d", |partial| {
        let module =
            tools::output(tools::llvm("clang")?.args(["-O1", "-c", "-emit-llvm", "-o-"]).arg(tools::input("small.c")))?;
        fs::create_dir_all(partial)?;
        (0..1000 * scale).try_for_each(|index| Ok(fs::write(partial.join(format!("{index}.bc")), &module)?))
    })?;
    folder.once("modules.a", |partial| {
        let members = (0..1000 * scale).map(|index| format!("{index}.bc"));
        let mut archiver = tools::llvm("llvm-ar")?;
        tools::output(archiver.current_dir(folder.0.join("modules.d")).arg("qcS").arg(partial).args(members)).map(drop)
    })?;
    Ok(folder.0)
}
