//! Linking several objects, and what a linker drops or reorders.

use crate::{file, linked, object, section};
use irloom_amdgpu::object::Home;
use irloom_amdgpu::{Object, Setting};
use irloom_base::Report;
use std::io::Write;

fn link_all(sources: &[(&str, &str)]) -> Result<Vec<u8>, Report> {
    let named = sources.iter().zip(0..).map(|((target, source), index)| (format!("{index}.s"), object(target, source)));
    Object::merge(&named.collect::<Vec<_>>()).map(|merged| linked(&merged))
}

/// The first word of the symbol `name`.
fn word_at(object: &Object, name: &str) -> u32 {
    let symbol = object.symbols.iter().find(|symbol| object.name(symbol) == name.as_bytes()).unwrap();
    u32::from_le_bytes(object.contents(symbol, 4).unwrap().try_into().unwrap())
}

#[test]
fn a_use_finds_the_strongest_definition_in_any_object() {
    let bytes = link_all(&[
        ("gfx90a", ".hidden f\nown: .long f@rel32@lo\n.weak g\ng: .long 1\n.comm c, 4, 2"),
        ("gfx90a:xnack+", "own: .long 9\n.globl f, g\nf: .long 2\ng: .long 3\n.comm c, 32, 4"),
    ]);
    let loaded = Object::read(bytes.as_ref().unwrap()).unwrap();
    assert_eq!(["own", "f", "g"].map(|name| word_at(&loaded, name)), [12, 2, 3]);
    let common = loaded.symbols.iter().find(|symbol| loaded.name(symbol) == b"c").unwrap();
    assert!(matches!((common.home, common.size), (Home::Section(_), 32)));
    assert_eq!(loaded.target.xnack(), Setting::On);
}

#[test]
fn one_group_of_each_name_is_kept() {
    let source = |value| {
        format!(
            ".section .text.f,\"axG\",@progbits,f,comdat\n.globl f\n.protected f\nf: .long {value}\n.text\n.long f@rel32@lo"
        )
    };
    let bytes = link_all(&[("gfx900", &source(7)), ("gfx900", &source(8))]).unwrap();
    let words = [4, 7, -4].map(i32::to_le_bytes);
    assert_eq!(section(&Object::read(&bytes).unwrap(), ".text"), words.as_flattened());
}

#[test]
fn clashes_name_their_objects() {
    let message = |sources: &[_]| link_all(sources).unwrap_err().diagnostics.remove(0).message;
    assert_eq!(message(&[("gfx900", ".globl f\nf:"), ("gfx900", ".globl f\nf:")]), "`f` is defined in `0.s` already");
    for (first, second) in [("gfx900", "gfx906"), ("gfx90a:xnack+", "gfx90a:xnack-")] {
        assert!(message(&[(first, ""), (second, "")]).starts_with(&format!("this is for `{second}`")));
    }
}

#[test]
fn a_dropped_section_has_no_address() {
    let source = ".long gone@rel32@lo\n.section .extra,\"ae\"\ngone: .long 0";
    assert_eq!(object("gfx900", source).link().err().unwrap().diagnostics[0].code, "cannot-link");
}

#[test]
fn constructors_go_by_their_priorities() {
    let source = ".section .init_array\n.quad 3\n.section .init_array.200\n.quad 2\n.section .init_array.5\n.quad 1";
    let bytes = linked(&object("gfx900", source));
    assert_eq!(section(&Object::read(&bytes).unwrap(), ".init_array"), [1, 2, 3].map(u64::to_le_bytes).as_flattened());
}

#[test]
fn every_place_of_a_long_section_is_filled_in() {
    const COUNT: i32 = 100_000;
    let bytes = linked(&object("gfx900", &format!("start: .byte 0\n.rept {COUNT}\n.long start@rel32@lo\n.endr")));
    let distances: Vec<_> = (0..COUNT).flat_map(|index| (-1 - 4 * index).to_le_bytes()).collect();
    assert!(section(&Object::read(&bytes).unwrap(), ".text")[1..] == distances);
}

#[test]
fn a_compressed_section_is_read_as_what_it_holds() {
    let mut packer = flate2::write::ZlibEncoder::new([1, 100, 4].map(u64::to_le_bytes).concat(), Default::default());
    packer.write_all(&[7; 100]).unwrap();
    let mut packed = object("gfx900", ".section .debug_info,\"0x800\"");
    packed.sections[1].data = packer.finish().unwrap().into();
    let bytes = file(&packed);
    let read = Object::read(&bytes).unwrap();
    assert_eq!((&*read.sections[1].data, read.sections[1].flags, read.sections[1].align), (&[7; 100][..], 0, 4));
}

#[test]
fn a_common_symbol_with_an_odd_alignment_is_damage() {
    let mut odd = object("gfx900", ".comm c, 4, 2");
    odd.symbols.iter_mut().find(|symbol| symbol.home == Home::Common).unwrap().value = 12;
    assert_eq!(Object::read(&file(&odd)).err().unwrap().code, "damaged-object");
}

#[test]
fn relocations_of_one_place_keep_their_addends() {
    let mut shared = object("gfx900", ".long far + 0xffff");
    shared.system = irloom_amdgpu::System::Pal;
    let relocations = &mut shared.sections[0].relocations;
    relocations.push(irloom_amdgpu::object::Relocation { kind: 14, addend: 8, ..relocations[0] });
    let bytes = file(&shared);
    let addends =
        Object::read(&bytes).unwrap().sections[0].relocations.iter().map(|one| one.addend).collect::<Vec<_>>();
    assert_eq!(addends, [0xffff, 8]);
}
