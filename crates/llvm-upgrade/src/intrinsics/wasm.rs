//! Old intrinsics of WebAssembly.

use super::rule::{Rule, rename};

pub const RULES: &[Rule] = &[
    rename("fma.*", "wasm.relaxed.madd"),
    rename("fms.*", "wasm.relaxed.nmadd"),
    rename("(laneselect).* dot.i8x16.i7x16.{,add.}signed", "wasm.relaxed.$"),
];
