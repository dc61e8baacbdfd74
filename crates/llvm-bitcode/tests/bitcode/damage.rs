//! Damaged input gives an error or a module, and whatever is done with that module does not panic.

use crate::{CANONICAL, assembled, refusal};
use irloom_base::Place;
use irloom_llvm_bitcode::{File, Reader, read, write};
use irloom_llvm_text::{Options, parse, to_text};
use irloom_llvm_verify::verify;
use rayon::prelude::*;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// How many bits lie from one flip to the next. It is odd, so that every bit of a byte has its turn.
const FLIP_STEP: usize = 11;

#[test]
fn no_truncated_file_passes_for_another_module() {
    for text in CANONICAL {
        let bytes = assembled(text);
        for end in 0..bytes.len() {
            match read(&bytes[..end]) {
                Ok(module) => assert_eq!(to_text(&module), text, "cut at {end}"),
                Err(report) => assert_eq!(report.diagnostics[0].code, "damaged-bitcode", "cut at {end}"),
            }
        }
    }
}

#[test]
fn a_flipped_bit_gives_an_error_or_a_module() {
    for (file, bytes) in CANONICAL.map(assembled).iter().enumerate() {
        let panics = |&bit: &usize| {
            let mut bytes = bytes.clone();
            bytes[bit / 8] ^= 1 << (bit % 8);
            let use_it = || match read(&bytes) {
                Ok(module) => {
                    to_text(&module);
                    if verify(&module).is_empty() {
                        drop(write(&module));
                    }
                }
                Err(report) => assert!(report.has_errors()),
            };
            catch_unwind(AssertUnwindSafe(use_it)).is_err()
        };
        let failing: Vec<_> = (0..bytes.len() * 8).into_par_iter().step_by(FLIP_STEP).filter(panics).collect();
        assert!(failing.is_empty(), "these bits of file {file}: {failing:?}");
    }
}

#[test]
fn an_invalid_module_can_be_written() {
    for text in CANONICAL {
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        for index in 1..lines.len() {
            let mut lines = lines.clone();
            lines.swap(index - 1, index);
            let parsed = parse(lines.concat().as_bytes(), Options::default());
            if parsed.diagnostics.is_empty() {
                let read_back = read(&write(&parsed.module).unwrap());
                assert!(read_back.is_ok() || !verify(&parsed.module).is_empty(), "{}", lines.concat());
            }
        }
    }
}

#[test]
fn damage_is_placed_by_offset_block_and_function() {
    let mut bytes =
        assembled("define i8 @sound() { ret i8 0 }  define i8 @hurt(i8 %a) { %b = add i8 %a, %a  ret i8 %b }");
    let (_, span) = Reader::new(&File::parse(&bytes).unwrap().modules[0]).unwrap().bodies().last().unwrap();
    bytes[span.start..span.end].fill(0xff);
    let error = refusal(&bytes);
    let Place::Binary { offset: Some(offset), context } = error.place else { panic!("{error:?}") };
    assert_eq!((error.code, context.as_str()), ("damaged-bitcode", "the function block of @hurt"));
    assert!((span.start..=span.end).contains(&(offset as usize)));
}
