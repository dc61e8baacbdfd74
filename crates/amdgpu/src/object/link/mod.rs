//! Linking a relocatable object into the shared object that a runtime loads. The layout is that of `ld.lld`.

mod dynamic;
mod layout;
mod merge;

use super::consts::{ALLOC, DEFAULT, GLOBAL, LOCAL, PROTECTED, SECTION, WEAK, WRITE};
use super::image::{self, ENTRY_BYTES, Part, Patch, Segment, push_relocation, push_symbol};
use super::relocation::{self, ABS64, GOTPCREL, GOTPCREL32_HI, GOTPCREL32_LO, REL16, RELATIVE64};
use super::{Home, Object, Relocation, Section, Symbol};
use crate::syntax::lossy;
use dynamic::Exports;
use irloom_base::{Diagnostic, Report};
use layout::{Layout, is_kept};
use object::elf;
use std::io::{self, Write};

/// A linked object, ready to be written.
pub struct Linked<'a> {
    object: &'a Object<'a>,
    segments: Vec<Segment>,
    parts: Vec<Part<'a>>,
}

impl Linked<'_> {
    /// Writes the ELF file.
    pub fn write(self, out: &mut dyn Write) -> io::Result<()> {
        image::write(self.object, &self.segments, self.parts, out)
    }
}

/// Whether other objects can see a symbol.
fn is_exported(symbol: &Symbol) -> bool {
    symbol.binding != LOCAL && matches!(symbol.visibility, DEFAULT | PROTECTED)
}

/// Whether the loader may take a symbol from another object.
fn is_replaceable(symbol: &Symbol) -> bool {
    symbol.binding != LOCAL && symbol.visibility == DEFAULT
}

fn already_linked() -> Diagnostic {
    Diagnostic::error("already-linked", "this code object is linked already")
}

fn uses_table(kind: u32) -> bool {
    matches!(kind, GOTPCREL | GOTPCREL32_LO | GOTPCREL32_HI)
}

struct Linker<'a> {
    object: &'a Object<'a>,
    layout: Layout<'a>,
    exports: Exports,
    /// The part that is the global offset table, and the slot of each symbol in it.
    offset_table: Option<usize>,
    slots: Vec<Option<u32>>,
    /// The relocations that are left for the loader, as exported symbol or 0, place and addend.
    pending: Vec<(u32, u64, i64)>,
    report: Report,
}

impl Object<'_> {
    /// Links it, as `ld.lld -shared` does. To link several objects, [`merge`](Self::merge) them first.
    pub fn link(&self) -> Result<Linked<'_>, Report> {
        if self.linked {
            return Err(already_linked().into());
        }
        let (mut slots, mut table, mut count) = (vec![None; self.symbols.len()], Vec::new(), 0);
        let moves =
            |symbol: &Symbol| is_replaceable(symbol) || !matches!(symbol.home, Home::Absolute | Home::Undefined);
        let loaded = self.sections.iter().filter(|section| section.is(ALLOC) && is_kept(section));
        for section in loaded.clone() {
            for (kind, symbol) in section.relocations.iter().filter_map(|it| Some((it.kind, it.symbol?))) {
                let is_new = uses_table(kind) && slots[symbol as usize].is_none();
                if is_new {
                    slots[symbol as usize] = Some(table.len() as u32);
                    table.push(symbol);
                }
                count += u64::from((is_new || kind == ABS64) && moves(&self.symbols[symbol as usize]));
            }
        }
        let relative =
            |symbol: &u32| !is_replaceable(&self.symbols[*symbol as usize]) && moves(&self.symbols[*symbol as usize]);
        let data = loaded.flat_map(|section| &section.relocations);
        let any_relative =
            table.iter().any(relative) || data.filter(|it| it.kind == ABS64).any(|it| it.symbol.iter().any(relative));
        let mut exports = Exports::new(self);
        let layout = Layout::new(self, &mut exports, table.len() as u64, count, any_relative)?;
        let (offset_table, pending, report) = (layout.named(".got"), Vec::new(), Report::default());
        let mut linker = Linker { object: self, layout, exports, offset_table, slots, pending, report };
        for (slot, &symbol) in (0..).step_by(8).zip(&table) {
            linker.absolute(offset_table.unwrap_or_default(), slot, Some(symbol), 0);
        }
        for (index, section) in self.sections.iter().enumerate() {
            section.relocations.iter().for_each(|relocation| linker.relocate(index, section, relocation));
        }
        linker.finish()
    }
}

impl<'a> Linker<'a> {
    fn address(&self, index: u32) -> u64 {
        let symbol = &self.object.symbols[index as usize];
        self.layout.resolve(index, symbol).map_or(0, |(part, offset)| self.layout.address(part).wrapping_add(offset))
    }

    fn store(&mut self, part: usize, offset: u64, value: u64, size: usize) {
        self.layout.parts[part].patches.extend((size > 0).then_some(Patch { offset, value, size }));
    }

    /// Puts an address of 64 bits in loaded memory, which is the loader's job unless it is a plain number.
    fn absolute(&mut self, part: usize, offset: u64, index: Option<u32>, addend: i64) {
        let place = self.layout.parts[part].address + offset;
        let value = index.map_or(0, |index| self.address(index)).wrapping_add_signed(addend);
        let number = index.map_or(0, |index| self.exports.numbers[index as usize]);
        match index.map(|index| &self.object.symbols[index as usize]) {
            Some(symbol) if is_replaceable(symbol) => self.pending.push((number, place, addend)),
            Some(Symbol { home: Home::Section(_) | Home::Common | Home::Lds, .. }) => {
                self.pending.push((0, place, value as i64))
            }
            _ => self.store(part, offset, value, 8),
        }
    }

    fn relocate(&mut self, index: usize, section: &Section, relocation: &Relocation) {
        let Relocation { kind, addend, .. } = *relocation;
        let Some((part, base)) = self.layout.homes[index] else { return };
        let (offset, (name, size)) = (base + relocation.offset, relocation::TYPES[kind as usize]);
        let place = self.layout.parts[part].address + offset;
        let symbol = relocation.symbol.map(|symbol| &self.object.symbols[symbol as usize]);
        let relative = !matches!(kind, relocation::ABS32 | relocation::ABS32_LO | relocation::ABS32_HI | ABS64);
        let objection = symbol.filter(|_| section.is(ALLOC) && size > 0).and_then(|symbol| match symbol.home {
            // The call frames of dropped code stay, and then describe no address that is loaded.
            Home::Section(home) if self.layout.homes[home as usize].is_none() && *section.name != *b".eh_frame" => {
                Some(("lies in a section that is dropped", "refer to it through a global symbol of its group"))
            }
            Home::Lds => Some(("lies in the local data share", "give it a fixed offset there, with `.set`")),
            Home::Undefined if !is_replaceable(symbol) && symbol.binding != WEAK => {
                Some(("is not defined", "define it"))
            }
            _ if uses_table(kind) || kind == ABS64 && section.is(WRITE) => None,
            Home::Undefined => Some(("is not defined", "define it, or reach it through `@gotpcrel32@lo` and `@hi`")),
            _ if is_replaceable(symbol) => {
                Some(("may be replaced when it is loaded", "make it `.protected` or `.hidden`"))
            }
            Home::Absolute if !relative => None,
            _ if relative && symbol.home != Home::Absolute => None,
            _ => Some((
                "has no fixed distance or address",
                "use `@rel32@lo` and `@hi`, or a `.quad` in a writable section",
            )),
        });
        if let (Some((problem, help)), Some(symbol)) = (objection, symbol) {
            let own = match symbol.home {
                Home::Section(own) if symbol.kind == SECTION => &self.object.sections[own as usize].name,
                _ => self.object.name(symbol),
            };
            let error = Diagnostic::error(
                "cannot-link",
                format!("`{}` {problem}, so `R_AMDGPU_{name}` cannot be resolved", lossy(own)),
            );
            let context = format!("section `{}` at {:#x}", lossy(&section.name), relocation.offset);
            return self.report.push(error.in_binary(None, context).with_help(help));
        } else if kind == ABS64 && section.is(ALLOC) {
            return self.absolute(part, offset, relocation.symbol, addend);
        }
        let target = match relocation.symbol {
            Some(symbol)
                if uses_table(kind)
                    && let Some(slot) = self.slots[symbol as usize] =>
            {
                self.layout.address(self.offset_table) + 8 * u64::from(slot)
            }
            symbol => symbol.map_or(0, |symbol| self.address(symbol)),
        };
        let value = target.wrapping_add_signed(addend).wrapping_sub(if relative { place } else { 0 });
        let value = match kind {
            relocation::ABS32_HI | relocation::REL32_HI | GOTPCREL32_HI => value >> 32,
            REL16 => ((value as i64).wrapping_sub(4) / 4) as u64,
            _ => value,
        };
        if kind == REL16 && i16::try_from(value as i64).is_err() {
            let context = format!("section `{}` at {:#x}", lossy(&section.name), relocation.offset);
            self.report
                .push(Diagnostic::error("cannot-link", "a branch does not reach its target").in_binary(None, context));
        }
        self.store(part, offset, value, size);
    }

    /// A symbol's entry, with the part and the address that it has now.
    fn push_symbol(&self, table: &mut Vec<u8>, index: u32, name: u32) {
        let symbol = self.object.symbols[index as usize];
        let binding = if is_exported(&symbol) { symbol.binding } else { LOCAL };
        let (home, value) = match self.layout.resolve(index, &symbol) {
            Some((Some(part), offset)) => (Home::Section(part as u32), offset),
            None if matches!(symbol.home, Home::Section(_)) => (Home::Undefined, 0),
            _ => (symbol.home, symbol.value),
        };
        let place = |part: u32| (part + 1, self.layout.parts[part as usize].address);
        push_symbol(table, &Symbol { home, value, binding, ..symbol }, name, place);
    }

    fn finish(mut self) -> Result<Linked<'a>, Report> {
        if self.report.has_errors() {
            return Err(self.report);
        }
        self.pending.sort_unstable_by_key(|&(symbol, place, _)| (symbol, place));
        let mut relocations = Vec::with_capacity(self.pending.len() * ENTRY_BYTES as usize);
        for &(symbol, place, addend) in &self.pending {
            push_relocation(&mut relocations, place, symbol, if symbol == 0 { RELATIVE64 } else { ABS64 }, addend);
        }
        let mut exported = vec![0; ENTRY_BYTES as usize];
        self.exports.symbols.iter().for_each(|&(index, name)| self.push_symbol(&mut exported, index, name));
        let relative = self.pending.partition_point(|&(symbol, ..)| symbol == 0);
        let directory = dynamic::directory(&self.layout, relative as u64);
        for (name, data) in [(".rela.dyn", relocations), (".dynsym", exported), (".dynamic", directory)] {
            self.layout.fill(name, data);
        }

        let (mut symbols, mut first_global) = (vec![0; ENTRY_BYTES as usize], 0);
        symbols.reserve(self.object.symbols.len() * ENTRY_BYTES as usize);
        for binding in [LOCAL, GLOBAL] {
            first_global = symbols.len() as u64 / ENTRY_BYTES;
            for (symbol, index) in self.object.symbols.iter().zip(0..) {
                let dropped = symbol.kind == SECTION
                    || matches!(symbol.home, Home::Section(_)) && self.layout.resolve(index, symbol).is_none();
                if !dropped && is_exported(symbol) == (binding == GLOBAL) {
                    self.push_symbol(&mut symbols, index, symbol.name);
                }
            }
        }
        let Layout { mut parts, segments, .. } = self.layout;
        parts.iter_mut().for_each(|part| part.patches.sort_by_key(|patch| patch.offset));
        let symbols = Part::table(".symtab", elf::SHT_SYMTAB, 8, ENTRY_BYTES, symbols);
        parts.push(Part { link: parts.len() as u32 + 2, info: first_global as u32, ..symbols });
        parts.push(Part::table(".strtab", elf::SHT_STRTAB, 1, 0, &*self.object.names));
        Ok(Linked { object: self.object, segments, parts })
    }
}
