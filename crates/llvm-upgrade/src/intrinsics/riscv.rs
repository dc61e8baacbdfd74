//! Old intrinsics of RISC-V.

use super::rule::{Rule, adapt};
use super::shapes::refit;
use irloom_llvm_ir::TypeId;

/// The cryptographic ones chose their byte with an `i8`, and some had a variant for 64-bit registers.
pub const RULES: &[Rule] = &[
    adapt("aes32{d,e}s{,m}i (sm4{ks,ed}).*", "riscv.$", refit)
        .when(|old| old.result == TypeId::I64 || old.params.get(2).is_some_and(|&byte| byte != TypeId::I32)),
    adapt("(sha256{sig,sum}{0,1}).* (sm3p{0,1}).*", "riscv.$", refit).when(|old| old.result == TypeId::I64),
];
