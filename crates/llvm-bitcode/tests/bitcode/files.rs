//! Wrappers, files of several modules, and reading a body at a time.

use crate::{assembled, listing, refusal};
use irloom_llvm_bitcode::{File, Reader};
use irloom_llvm_text::to_text;

const ONE: &str = "\n@one = global i8 1\n";
const TWO: &str = "\n@two = global i8 2\n";

/// `bitcode` behind a wrapper header that claims `length` bytes, with filler on both sides.
fn wrapped(bitcode: &[u8], length: usize) -> Vec<u8> {
    let header = [0x0B17_C0DE, 0, 24, length as u32, 7, u32::MAX].map(u32::to_le_bytes);
    [header.as_flattened(), bitcode, &[0; 12]].concat()
}

#[test]
fn a_wrapper_is_looked_through() {
    let bitcode = assembled(ONE);
    assert_eq!(listing(&wrapped(&bitcode, bitcode.len())), ONE);
    assert_eq!(refusal(&wrapped(&bitcode, u32::MAX as usize)).code, "damaged-bitcode");
}

#[test]
fn only_apple_targets_get_a_wrapper() {
    let apple = assembled("target triple = \"arm64-apple-macosx14.0.0\"");
    assert!(apple.starts_with(&[0xDE, 0xC0, 0x17, 0x0B]) && apple.len().is_multiple_of(16));
    assert!(listing(&apple).contains("arm64-apple-macosx14.0.0"));
    assert!(assembled("target triple = \"aarch64-unknown-linux-gnu\"").starts_with(b"BC\xC0\xDE"));
}

#[test]
fn joined_files_keep_their_own_names() {
    let joined = [assembled(ONE), vec![0; 4], assembled(TWO)].concat();
    let modules = File::parse(&joined).unwrap().modules;
    let texts: Vec<_> = modules.iter().map(|entry| to_text(&Reader::new(entry).unwrap().finish().unwrap().0)).collect();
    assert_eq!(texts, [ONE, TWO]);
    assert_eq!(refusal(&joined).code, "several-modules");
}

#[test]
fn padding_may_follow_the_bitcode_but_nothing_else() {
    assert_eq!(listing(&[&assembled(ONE)[..], b"\n\n\n"].concat()), ONE);
    assert_eq!(refusal(&[&assembled(ONE)[..], b"the start of another file"].concat()).code, "damaged-bitcode");
}

#[test]
fn bodies_are_read_on_request() {
    let text = "\ndefine i8 @f() {\n  ret i8 1\n}\n\ndefine i8 @g() {\n  %x = call i8 @f()\n  ret i8 %x\n}\n";
    let bytes = assembled(text);
    let mut reader = Reader::new(&File::parse(&bytes).unwrap().modules[0]).unwrap();
    let lengths = |reader: &Reader| -> Vec<_> {
        reader.module().globals().filter_map(|(_, global)| global.body()).map(|body| body.insts().len()).collect()
    };
    assert_eq!(lengths(&reader), [0, 0]);
    for _ in 0..2 {
        reader.load(reader.module().find_global("g").unwrap()).unwrap();
        assert_eq!(lengths(&reader), [0, 2]);
    }
    assert_eq!(to_text(&reader.finish().unwrap().0), text);
}
