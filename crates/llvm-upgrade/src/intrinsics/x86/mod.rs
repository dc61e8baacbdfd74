//! Old intrinsics of x86.
//!
//! Most have become ordinary vector instructions. One of AVX-512 also took a mask, and the vector whose lanes stand
//! where that is clear; [`masks::masked`] makes a `select` of them, so one row serves the forms with and without.

mod arithmetic;
mod compare;
mod convert;
mod fma;
mod masks;
mod memory;
mod retyped;
mod shuffles;
mod unmasked;

use super::rule::Rule;

pub const TABLES: &[&[Rule]] = &[
    retyped::RULES,
    memory::RULES,
    arithmetic::RULES,
    compare::RULES,
    convert::RULES,
    fma::RULES,
    masks::RULES,
    shuffles::RULES,
    unmasked::RULES,
];
