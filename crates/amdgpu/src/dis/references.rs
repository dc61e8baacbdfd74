//! The places that hold addresses: relocations, and what a linker has made of them.

use super::survey::Survey;
use crate::object::consts::{ALLOC, DEFAULT, LOCAL, MERGE, SECTION};
use crate::object::descriptor::ENTRY_OFFSET;
use crate::object::relocation::{self, ABS32, ABS64, REL64, RELATIVE64};
use crate::object::{Home, Relocation};
use crate::syntax::Specifier;
use irloom_base::Emit;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    Nothing,
    Symbol(u32),
    /// The start of a section.
    Section(u32),
}

#[derive(Clone, Copy)]
pub struct Reference {
    pub offset: u64,
    pub kind: u32,
    pub goal: Goal,
    pub addend: i64,
}

impl Reference {
    pub fn size(&self) -> u64 {
        relocation::TYPES[self.kind as usize].1 as u64
    }

    /// What follows a symbol's name to ask for this type of relocation, if anything does.
    pub fn suffix(&self, in_data: bool) -> Option<&'static str> {
        match self.kind {
            _ if self.goal == Goal::Nothing => None,
            ABS32 | ABS64 if in_data => Some(""),
            kind => Specifier::ALL.iter().find(|row| row.2 == kind).map(|row| row.1),
        }
    }
}

impl Survey<'_> {
    pub(super) fn collect_references(&self, index: u32) -> Vec<Reference> {
        let (object, section) = (self.object, &self.object.sections[index as usize]);
        let convert = |&Relocation { offset, kind, symbol, addend }: &Relocation| {
            let goal = symbol.map_or(Goal::Nothing, |index| match object.symbols[index as usize] {
                crate::object::Symbol { kind: SECTION, home: Home::Section(section), .. } => Goal::Section(section),
                _ => Goal::Symbol(index),
            });
            match (kind == RELATIVE64).then(|| self.place_of(addend as u64)).flatten() {
                Some((section, addend)) => Reference { offset, kind: ABS64, goal: Goal::Section(section), addend },
                None => Reference { offset, kind, goal, addend },
            }
        };
        let mut references: Vec<_> = section.relocations.iter().map(convert).collect();
        if object.linked && section.is(ALLOC) && !object.symbols.is_empty() {
            // The distance from each descriptor to its code becomes a relocation again.
            let own = self.order[self.order.partition_point(|entry| entry.section < index)..]
                .iter()
                .take_while(|entry| entry.section == index);
            references.extend(own.filter(|entry| self.name(entry.symbol).ends_with(b".kd")).filter_map(|entry| {
                let offset = entry.offset.checked_add(ENTRY_OFFSET as u64)?;
                let distance = u64::from_le_bytes(*section.data.get(offset as usize..)?.first_chunk()?);
                let (code, start) = self.place_of(section.address.wrapping_add(entry.offset).wrapping_add(distance))?;
                Some(Reference { offset, kind: REL64, goal: Goal::Section(code), addend: start + ENTRY_OFFSET as i64 })
            }));
            references.sort_by_key(|reference| reference.offset);
            references.dedup_by_key(|reference| reference.offset);
        }
        references
    }

    /// The section that has `address` in a linked object, and the offset there.
    pub(super) fn place_of(&self, address: u64) -> Option<(u32, i64)> {
        let before = &self.loaded[..self.loaded.partition_point(|&(start, _)| start <= address)];
        let &(start, index) = before.last()?;
        let offset = address - start;
        (offset <= self.object.sections[index as usize].size()).then_some((index, offset as i64))
    }

    pub(super) fn references_in(&self, section: u32, range: Range<u64>) -> &[Reference] {
        let all = &self.references[section as usize];
        &all[all.partition_point(|it| it.offset < range.start)..all.partition_point(|it| it.offset < range.end)]
    }

    /// A name stands for the start of the first section that has it. The others get a label.
    pub(super) fn print_section_label(&self, section: u32, out: &mut Vec<u8>) {
        if !self.repeated_sections.contains(&section) {
            return super::print_name(&self.object.sections[section as usize].name, out);
        }
        out.put(".Lsection");
        out.put_int(section);
    }

    /// Prints `symbol@suffix+addend`.
    pub(super) fn print_reference(&self, reference: &Reference, suffix: &str, out: &mut Vec<u8>) {
        let mut addend = reference.addend;
        match reference.goal {
            Goal::Nothing => return out.put_int(addend),
            Goal::Symbol(symbol) => super::print_name(self.name(symbol), out),
            Goal::Section(section) => {
                // A symbol nearby reads better, as long as it assembles to the same.
                let stands_in = |symbol: u32| {
                    let symbol = self.object.symbols[symbol as usize];
                    symbol.binding == LOCAL || self.object.linked && symbol.visibility != DEFAULT
                };
                let near = self.symbols_up_to(section, addend as u64).iter().find(|entry| stands_in(entry.symbol));
                match near.filter(|_| addend >= 0 && !self.object.sections[section as usize].is(MERGE)) {
                    Some(entry) => {
                        super::print_name(self.name(entry.symbol), out);
                        addend -= entry.offset as i64;
                    }
                    None => self.print_section_label(section, out),
                }
            }
        }
        out.put(if suffix.is_empty() { "" } else { "@" });
        out.put(suffix);
        if addend != 0 {
            out.put(if addend > 0 { "+" } else { "" });
            out.put_int(addend);
        }
    }

    /// Prints a `.reloc` directive that stands at `here`.
    pub(super) fn print_relocation(&self, reference: &Reference, here: u64, out: &mut Vec<u8>) {
        let distance = reference.offset.wrapping_sub(here) as i64;
        out.put(&format!("\t.reloc .{distance:+}, R_AMDGPU_{}, ", relocation::TYPES[reference.kind as usize].0));
        self.print_reference(reference, "", out);
        out.push(b'\n');
    }
}
