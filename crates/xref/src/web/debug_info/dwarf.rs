//! The DWARF of a code object, which its text shows only as numbers.

use super::Location;
use crate::web::view::View;
use addr2line::gimli::{self, EndianSlice, LittleEndian};
use irloom::amdgpu::object::{Home, relocation};
use irloom::amdgpu::{Functions, Lexemes, Object, bundle};
use std::borrow::Cow;
use std::ops::Range;

/// The most places that one instruction is followed through.
const MOST_FRAMES: usize = 200;

/// Whether a line of a function's text stands for one instruction.
pub fn is_code(line: &[u8]) -> bool {
    let word = line.strip_prefix(b"\t").and_then(|rest| rest.split(|&byte| byte == b' ').next());
    word.is_some_and(Lexemes::is_mnemonic)
}

/// Where the instruction on `line` came from, and then each place into which that was inlined.
pub fn locations(view: &View, line: Range<usize>) -> Option<Vec<Location>> {
    let text = view.text();
    let function = view.function_at(view.spot(line.start as u32).line).filter(|_| is_code(&text[line.clone()]))?;
    let earlier = text.get(function.at.span.end as usize..line.start)?.split(|&byte| byte == b'\n');
    // An instruction that no text gives back is printed as a line of numbers.
    let position = earlier.filter(|line| is_code(line) || line.starts_with(b"\t.long ")).count();

    let bytes = match view.member_at(line.start).1 {
        Some(name) => bundle::members(view.bytes()).ok()?.into_iter().find(|member| member.name() == name)?.bytes,
        None => view.bytes().into(),
    };
    let (object, name) = (Object::read(&bytes).ok()?, view.unescaped(&function));
    let instruction = Functions::new(&object, None).decode(&name)?.into_iter().nth(position)?;
    let Home::Section(section) = object.symbols.iter().find(|symbol| object.name(symbol) == name)?.home else {
        return None;
    };
    let is_the_same = text[line].trim_ascii_start().starts_with(instruction.mnemonic.as_bytes());
    is_the_same.then(|| frames(&object, start_of(&object, section).wrapping_add(instruction.offset)).ok())?
}

/// The address of a section. In a relocatable object all start at zero, so each gets a range of its own here. An
/// offset into another part of the DWARF has 32 bits, and so is not changed by that.
fn start_of(object: &Object, section: u32) -> u64 {
    if object.linked { object.sections[section as usize].address } else { (u64::from(section) + 1) << 32 }
}

/// The contents of the section called `name`, with its relocations applied.
fn contents<'a>(object: &'a Object, name: &str) -> Cow<'a, [u8]> {
    let Some(section) = object.sections.iter().find(|section| *section.name == *name.as_bytes()) else {
        return Cow::default();
    };
    let mut bytes = Cow::Borrowed(&*section.data);
    for one in section.relocations.iter().filter(|one| matches!(one.kind, relocation::ABS32 | relocation::ABS64)) {
        let Some(symbol) = one.symbol.map(|symbol| &object.symbols[symbol as usize]) else { continue };
        let start = if let Home::Section(home) = symbol.home { start_of(object, home) } else { 0 };
        let value = start.wrapping_add(symbol.value).wrapping_add_signed(one.addend).to_le_bytes();
        let value = &value[..relocation::TYPES[one.kind as usize].1];
        let place = bytes.to_mut().get_mut(one.offset as usize..).unwrap_or_default();
        place.iter_mut().zip(value).for_each(|(byte, new)| *byte = *new);
    }
    bytes
}

fn frames(object: &Object, address: u64) -> gimli::Result<Vec<Location>> {
    let sections = gimli::DwarfSections::load(|id| gimli::Result::Ok(contents(object, id.name())))?;
    let context = addr2line::Context::from_dwarf(sections.borrow(|bytes| EndianSlice::new(bytes, LittleEndian)))?;
    let folder = context.find_dwarf_and_unit(address).skip_all_loads().and_then(|unit| unit.comp_dir);
    let (mut frames, mut found) = (context.find_frames(address).skip_all_loads()?, Vec::new());
    while found.len() < MOST_FRAMES
        && let Some(frame) = frames.next()?
    {
        let Some(addr2line::Location { file: Some(file), line, .. }) = frame.location else { continue };
        let name = frame.function.map(|function| function.name.slice());
        let function = name.map(|name| irloom::llvm::demangle(name).map_or_else(|| name.into(), String::into_bytes));
        let (directory, file) = split(file, folder);
        found.push(Location { directory, file, line: line.unwrap_or(0), function });
    }
    Ok(found)
}

/// The folder of the compilation, and the path from there. The tree may have been built elsewhere.
fn split(path: &str, folder: Option<EndianSlice<'_, LittleEndian>>) -> (Vec<u8>, Vec<u8>) {
    let (path, folder) = (path.as_bytes(), folder.map_or(&[][..], |folder| folder.slice()));
    let inside = path.strip_prefix(folder).and_then(|rest| rest.strip_prefix(b"/")).filter(|_| !folder.is_empty());
    inside.map_or_else(|| (Vec::new(), path.into()), |inside| (folder.into(), inside.into()))
}
