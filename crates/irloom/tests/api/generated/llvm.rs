//! Modules with random types, constants, control flow and debug info.

use super::{Source, list, pick};
use fastrand::Rng;

const INTEGERS: [&str; 4] = ["i8", "i32", "i64", "i129"];

/// A type and a constant of it. Neither is ever all zeros, which has a spelling of its own.
fn constant(dice: &mut Rng, depth: u32, functions: usize) -> (String, String) {
    let inner = |dice: &mut Rng| constant(dice, depth - 1, functions);
    match dice.usize(..if depth == 0 { 4 } else { 6 }) {
        0 => (format!("i{}", dice.u32(64..200)), (dice.i64(..) >> dice.u32(..64) | 1).to_string()),
        1 => ("ptr".into(), format!("@f{}", dice.usize(..functions))),
        2 => ("half".into(), format!("0xH{:04X}", dice.u16(1..0x7c00))),
        3 => ("[3 x i8]".into(), format!("c\"{}\\{:02X}\\00\"", dice.alphabetic(), dice.u8(128..))),
        4 => {
            let (ty, value) = inner(dice);
            (format!("[2 x {ty}]"), format!("[{ty} {value}, {ty} undef]"))
        }
        _ => {
            let [(first, a), (second, b)] = [inner(dice), inner(dice)];
            (format!("{{ {first}, {second} }}"), format!("{{ {first} {a}, {second} {b} }}"))
        }
    }
}

/// An instruction that gives a `ty`, on the `values` of that type.
fn instruction(dice: &mut Rng, ty: &str, values: &[String], functions: usize) -> String {
    let mut value = || if dice.bool() { dice.i8(..).to_string() } else { values[dice.usize(..values.len())].clone() };
    let (a, b, other) = (value(), value(), dice.usize(..functions));
    match dice.usize(..8) {
        0 => format!("load {}{ty}, ptr @g{other}, align {}", pick(dice, &["", "volatile "]), 1 << dice.u32(..8)),
        1 => format!("select i1 %c, {ty} {a}, {ty} {b}"),
        2 => format!("{}call {ty} @llvm.smax.{ty}({ty} {a}, {ty} {b})", pick(dice, &["", "tail "])),
        3 => format!("ptrtoint ptr @f{other} to {ty}"),
        4 => format!("call {ty} @f{other}({ty} noundef {a}, i1 %c) [ \"tag{}\"({ty} {b}) ]", dice.u8(..5)),
        5 => format!("freeze {ty} {a}"),
        _ => format!("{} {ty} {a}, {b}", pick(dice, &["add nuw nsw", "sub", "mul nsw", "or disjoint", "ashr exact"])),
    }
}

fn function(dice: &mut Rng, source: &mut Source, number: usize, functions: usize) {
    let (ty, blocks, has_debug_info) = (pick(dice, &INTEGERS), dice.usize(2..8), dice.bool());
    let (scope, variable, tuple) = (10 + 3 * number, 11 + 3 * number, 12 + 3 * number);
    let targets: Vec<Vec<_>> =
        (0..blocks).map(|_| (0..dice.usize(..4)).map(|_| dice.usize(1..blocks)).collect()).collect();
    let linkage = pick(dice, &["", "internal ", "weak_odr hidden ", "dso_local fastcc "]);
    let attributes = format!(" {} \"key\"=\"{}\"", pick(dice, &["nounwind", "cold", "memory(read)"]), dice.u8(..9));
    let attachment = if has_debug_info { format!(" !dbg !{scope}") } else { String::new() };
    let heading = format!("define {linkage}{ty} @f{number}({ty} %a, i1 %c)");
    source.keep("", heading, &format!("{attributes}{attachment} {{"));

    // A block uses its own values and those of the entry, which dominates it.
    let mut values = vec!["%a".to_owned()];
    for (block, successors) in targets.iter().enumerate() {
        let inherited = values.len();
        source.line(format!("b{block}:"));
        let edges =
            targets.iter().enumerate().flat_map(|(from, to)| to.iter().filter(|&&to| to == block).map(move |_| from));
        let incoming: Vec<_> = edges.map(|from| format!("[ %v{from}.0, %b{from} ]")).collect();
        if !incoming.is_empty() {
            source.keep("  ", format!("%phi{block} = phi {ty} {}", incoming.join(", ")), "");
            values.push(format!("%phi{block}"));
        }
        for index in 0..dice.usize(1..9) {
            let (name, line) = (format!("%v{block}.{index}"), dice.u32(1..5000));
            let location = format!("!DILocation(line: {line}, column: {}, scope: !{scope})", dice.u8(..));
            let tail =
                if has_debug_info { format!(", !dbg {location}") } else { format!(", !note{} !{tuple}", line % 7) };
            source.keep("  ", format!("{name} = {}", instruction(dice, ty, &values, functions)), &tail);
            if has_debug_info && dice.bool() {
                source.keep(
                    "  ",
                    format!("#dbg_value({ty} {name}, "),
                    &format!("!{variable}, !DIExpression(), {location})"),
                );
            }
            values.push(name);
        }
        source.line(match successors[..] {
            [] => format!("  ret {ty} %v{block}.0"),
            [only] => format!("  br label %b{only}"),
            [yes, no] => format!("  br i1 %c, label %b{yes}, label %b{no}"),
            [other, one, two, ..] => {
                format!("  switch {ty} %a, label %b{other} [{ty} 1, label %b{one} {ty} -2, label %b{two}]")
            }
        });
        if block > 0 {
            values.truncate(inherited);
        }
    }
    source.line("}");
    source.line(format!(
        "!{scope} = distinct !DISubprogram(name: \"f{number}\", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)"
    ));
    source.line(format!(
        "!{variable} = !DILocalVariable(name: \"v\", scope: !{scope}, file: !1, line: {})",
        dice.u16(..)
    ));
    let operand = |dice: &mut Rng| match dice.usize(..3) {
        0 => format!("!{}", 12 + 3 * dice.usize(..functions)),
        1 => format!("!\"{}\"", dice.alphabetic()),
        _ => format!("i32 {}", dice.u8(..3)),
    };
    source.line(format!("!{tuple} = {}!{{{}}}", pick(dice, &["", "", "distinct "]), list(dice, 3, operand)));
}

pub fn module(dice: &mut Rng, functions: usize) -> Source {
    let mut source = Source::default();
    for number in 0..functions {
        let (ty, value) = constant(dice, 3, functions);
        let kind = pick(dice, &["global", "private unnamed_addr constant", "weak thread_local global"]);
        source.keep("", format!("@g{number} = {kind} {ty} {value}"), "");
    }
    (0..functions).for_each(|number| function(dice, &mut source, number, functions));
    source.line(
        "!llvm.dbg.cu = !{!0}\n!llvm.module.flags = !{!2}\n\
         !0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)\n\
         !1 = !DIFile(filename: \"a.c\", directory: \"/\")\n!2 = !{i32 2, !\"Debug Info Version\", i32 3}\n\
         !3 = !DISubroutineType(types: !{null})",
    );
    source
}
