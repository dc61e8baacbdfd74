//! Programs with random instructions, branches, relocations, macros and data.

use super::{Source, pick};
use fastrand::Rng;

const PROCESSORS: [&str; 7] = ["gfx803", "gfx900", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1201"];

/// An instruction that all of those have, as the disassembler spells it.
fn instruction(dice: &mut Rng) -> String {
    let [d, a, b] = [(); 3].map(|()| dice.u8(..));
    let (scalar, pair) = (dice.u8(..100), 2 * dice.u8(..50));
    let source = match dice.usize(..4) {
        0 => format!("s{scalar}"),
        1 => dice.i8(-16..=64).to_string(),
        2 => format!("{:#x}", dice.u32(0x100..0x3000_0000)),
        _ => format!("v{a}"),
    };
    match dice.usize(..6) {
        0 => format!("v_mov_b32_e32 v{d}, {source}"),
        1 => format!("{}_e32 v{d}, {source}, v{b}", pick(dice, &["v_add_f32", "v_and_b32", "v_max_u32"])),
        2 => format!("v_fma_f32 v{d}, -v{a}, |s{scalar}|, v{b}{}", pick(dice, &["", " clamp", " mul:2"])),
        3 => format!("s_mov_b64 s[{pair}:{}], exec", pair + 1),
        4 => format!("s_mul_i32 s{scalar}, s{pair}, {}", dice.u8(..65)),
        _ => format!("v_mov_b32_dpp v{d}, v{a} row_shl:{} row_mask:0xf bank_mask:0xf", dice.u8(1..16)),
    }
}

pub fn program(dice: &mut Rng, functions: usize) -> Source {
    let mut source = Source::default();
    source.line(format!(".amdgcn_target \"amdgcn-amd-amdhsa--{}\"", pick(dice, &PROCESSORS)));
    source.line(".macro pause times, length=1\n.rept \\times\ns_nop \\length\n.endr\n.endm");
    for number in 0..functions {
        source.line(format!(".text\n.globl f{number}\n.protected f{number}\n.p2align 8\n.type f{number},@function"));
        source.keep("", format!("f{number}:"), "");
        let blocks = dice.usize(1..9);
        for block in 0..blocks {
            source.line(format!(".L{number}_{block}:"));
            for _ in 0..dice.usize(..16) {
                source.keep("  ", instruction(dice), pick(dice, &["", " ; a comment", " // another"]));
            }
            match dice.usize(..3) {
                0 => source.line(format!("  pause {}", dice.u8(..4))),
                1 => source.keep("  ", format!("s_mov_b32 s0, f{}@rel32@lo+4", dice.usize(..functions)), ""),
                _ => source.line(format!("  s_cbranch_scc0 .L{number}_{}", dice.usize(..blocks))),
            }
        }
        // Random words may or may not be instructions, and have to come back either way.
        source.line(format!("  s_endpgm\n.long {:#x}, {:#x}, 0, 0, 0", dice.u32(..), dice.u32(..)));
        source.line(format!(".size f{number}, . - f{number}"));
        source.line(format!(
            ".data\n.quad f{}\n.ascii \"{}\\0\"\n.p2align 3",
            dice.usize(..functions),
            dice.alphabetic()
        ));
    }
    source
}
