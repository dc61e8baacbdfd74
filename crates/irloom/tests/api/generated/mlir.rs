//! Modules with random attributes, types, locations, blocks and nested regions.

use super::{Source, list, pick};
use fastrand::Rng;

fn ty(dice: &mut Rng, depth: u32) -> String {
    let scalar = pick(dice, &["i1", "si8", "ui64", "i129", "index", "bf16", "f32", "f8E4M3FN"]);
    match dice.usize(..if depth == 0 { 4 } else { 6 }) {
        0 => format!("tensor<{}x?x{scalar}>", dice.u8(..)),
        1 => format!("vector<[{}]x{scalar}>", dice.u8(1..)),
        2 => format!("!demo.box<{}>", dice.u8(..)),
        3 => scalar.into(),
        4 => format!("tuple<{}>", list(dice, 3, |dice| ty(dice, depth - 1))),
        _ => format!("memref<{}x{scalar}, {}>", dice.u8(..), dice.u8(1..)),
    }
}

fn attribute(dice: &mut Rng, depth: u32) -> String {
    match dice.usize(..if depth == 0 { 7 } else { 9 }) {
        0 => format!("{} : si{}", dice.i64(..) >> dice.u32(..64), dice.u32(64..200)),
        1 => format!("\"{}\\{:02X}\"", dice.alphabetic(), dice.u8(128..)),
        2 => format!("dense<[{}, {}]> : tensor<2xi16>", dice.i16(..0), dice.i16(0..)),
        3 => format!("array<i32: {}, {}>", dice.i32(..), dice.i32(..)),
        4 => format!("@s{}::@inner", dice.u8(..)),
        5 => format!("{}.500000e+00 : f32", dice.u8(1..10)),
        6 => ty(dice, 2),
        7 => format!("[{}]", list(dice, 3, |dice| attribute(dice, depth - 1))),
        _ => format!("{{a = {}, b}}", attribute(dice, depth - 1)),
    }
}

fn location(dice: &mut Rng) -> String {
    let place = format!("\"f{}.py\":{}:{}", dice.u8(..3), dice.u16(..), dice.u8(..));
    match dice.usize(..4) {
        0 => " loc(unknown)".into(),
        1 => format!(" loc(callsite(\"name\" at {place}))"),
        2 => format!(" loc(fused[{place}, \"other\"])"),
        _ => format!(" loc({place})"),
    }
}

/// Each block uses its own values, and those that `values` has on entry.
fn region(dice: &mut Rng, source: &mut Source, values: &mut Vec<(String, String)>, depth: u32) {
    let (blocks, inherited) = (dice.usize(1..4), values.len());
    for block in 0..blocks {
        let (name, argument) = (format!("%v{}", source.text.len()), ty(dice, 1));
        source.line(format!("  ^b{block}({name}: {argument}{}):", location(dice)));
        values.push((name, argument));
        for _ in 0..dice.usize(1..5) {
            let (name, result) = (format!("%v{}", source.text.len()), ty(dice, 2));
            let operands = (0..dice.usize(..4)).map(|_| values[dice.usize(..values.len())].clone());
            let (operands, types): (Vec<_>, Vec<_>) = operands.unzip();
            let mut start = format!("    {name} = \"demo.op{}\"({})", dice.u8(..20), operands.join(", "));
            if dice.bool() {
                source.kept.push(format!(" <{{p = {}}}>", attribute(dice, 1)));
                start += source.kept.last().unwrap();
            }
            if depth > 0 && dice.usize(..5) == 0 {
                source.line(format!("{start} ({{"));
                region(dice, source, values, depth - 1);
                start = "    })".into();
            }
            let kept = format!(" {{x = {}}} : ({}) -> {result}", attribute(dice, 2), types.join(", "));
            source.keep(&start, kept, &location(dice));
            values.push((name, result));
        }
        let successors = if blocks > 1 { format!("[^b{}]", dice.usize(1..blocks)) } else { String::new() };
        source.line(format!("    \"demo.end\"(){successors} : () -> (){}", location(dice)));
        values.truncate(inherited);
    }
}

pub fn module(dice: &mut Rng, functions: usize) -> Source {
    let mut source = Source::default();
    source.line("\"builtin.module\"() ({");
    for number in 0..functions {
        source.line(format!("  \"func.func\"() <{{function_type = () -> (), sym_name = \"f{number}\"}}> ({{"));
        region(dice, &mut source, &mut Vec::new(), 2);
        source.line("  }) : () -> () loc(unknown)");
    }
    source.line("}) : () -> () loc(unknown)");
    source
}
