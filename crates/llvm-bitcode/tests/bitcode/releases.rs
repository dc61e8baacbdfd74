//! Bitcode of other releases, built record by record. The numbers are those of the format's documentation.

use crate::{listing, refusal};
use irloom_llvm_bitcode::bitstream::Stream;

fn with_text(fields: &[u64], text: &str) -> Vec<u64> {
    fields.iter().copied().chain(text.bytes().map(u64::from)).collect()
}

fn after_magic() -> Stream {
    let mut stream = Stream::within(2);
    b"BC\xC0\xDE".iter().for_each(|&byte| stream.fixed(byte.into(), 8));
    stream
}

/// A module in the records of LLVM 3.1, with one function of type `i32 (i32*)`. Value 0 is the function, value 1 its
/// argument, and value 2 the constant 5.
fn module(producer: Option<&str>, has_relative_ids: bool, instructions: &[(u32, &[u64])]) -> Vec<u8> {
    let mut stream = after_magic();
    if let Some(producer) = producer {
        stream.block(13, 3, |identification| {
            identification.record(1, &with_text(&[], producer));
            identification.record(2, &[0]);
        });
    }
    stream.block(8, 3, |module| {
        module.record(1, &[has_relative_ids.into()]);
        module.block(17, 3, |types| {
            types.record(1, &[4]);
            types.record(7, &[32]); // i32
            types.record(8, &[0, 0]); // i32*
            types.record(21, &[0, 0, 1]); // i32 (i32*)
            types.record(8, &[2, 0]); // i32 (i32*)*
        });
        module.record(8, &[3, 0, 0, 3, 0, 0, 0, 0]); // an internal function
        module.block(14, 3, |names| names.record(1, &with_text(&[0], "step")));
        module.block(12, 3, |body| {
            body.record(1, &[1]);
            body.block(11, 3, |constants| {
                constants.record(1, &[0]);
                constants.record(4, &[5 << 1]);
            });
            instructions.iter().for_each(|(code, fields)| body.record(*code, fields));
            body.block(14, 3, |names| names.record(1, &with_text(&[1], "p")));
        });
    });
    stream.into_bytes()
}

#[test]
fn the_kind_of_a_checksum_goes_with_the_checksum() {
    let mut stream = after_magic();
    stream.block(8, 3, |module| {
        module.block(15, 3, |metadata| {
            metadata.record(16, &[0, 0, 0, 2]); // a file whose record ends after the kind
            metadata.record(4, &with_text(&[], "all"));
            metadata.record(10, &[0]);
        });
    });
    assert!(listing(&stream.into_bytes()).contains(r#"!DIFile(filename: "", directory: "")"#));
}

#[test]
fn a_kind_of_attachment_needs_a_name() {
    let mut stream = after_magic();
    stream.block(8, 3, |module| module.block(22, 3, |kinds| kinds.record(6, &[40])));
    assert!(refusal(&stream.into_bytes()).message.contains("no name"));
}

#[test]
fn an_old_name_of_a_global_cannot_hold_a_nul_byte() {
    let mut stream = after_magic();
    stream.block(8, 3, |module| {
        module.block(17, 3, |types| {
            types.record(1, &[2]);
            types.record(7, &[32]); // i32
            types.record(8, &[0, 0]); // i32*
        });
        module.record(7, &[1, 0, 0, 0, 0, 0]); // an external variable
        module.block(14, 3, |names| names.record(1, &with_text(&[0], "a\0b")));
    });
    assert!(refusal(&stream.into_bytes()).message.contains("NUL"));
}

const RETURN: u32 = 10;
const LOAD: u32 = 20;
const OLD_STORE: u32 = 24;
const OLD_INBOUNDS_GEP: u32 = 30;
const CALL: u32 = 34;

#[test]
fn typed_pointers_supply_the_types_that_old_records_leave_out() {
    let expected = "
define internal i32 @step(ptr %p) {
  %1 = getelementptr inbounds i32, ptr %p, i32 5
  %2 = load i32, ptr %1, align 4
  store i32 %2, ptr %p, align 2
  %3 = call i32 @step(ptr %1)
  ret i32 %3
}
";
    let codes = [OLD_INBOUNDS_GEP, LOAD, OLD_STORE, CALL, RETURN];
    let absolute: [&[u64]; 5] = [&[1, 2], &[3, 0, 0], &[1, 4, 2, 0], &[0, 0, 0, 3], &[5]];
    let relative: [&[u64]; 5] = [&[2, 1], &[1, 0, 0], &[4, 1, 2, 0], &[0, 0, 5, 2], &[1]];
    for (has_relative_ids, fields) in [(false, absolute), (true, relative)] {
        let instructions: Vec<_> = codes.into_iter().zip(fields).collect();
        assert_eq!(listing(&module(None, has_relative_ids, &instructions)), expected);
    }
}

#[test]
fn a_newer_file_is_read_as_far_as_its_records_are_known() {
    assert!(listing(&module(Some("LLVM99.1.0"), true, &[(RETURN, &[1])])).contains("ret i32 5"));
    let error = refusal(&module(Some("LLVM99.1.0"), true, &[(250, &[1])]));
    assert_eq!(error.code, "newer-bitcode");
    assert!(error.message.contains("LLVM99.1.0") && error.message.contains("250"), "{}", error.message);
}

#[test]
fn an_unknown_record_from_a_known_release_is_damage() {
    assert_eq!(refusal(&module(Some("LLVM14.0.6"), true, &[(250, &[1])])).code, "damaged-bitcode");
}
