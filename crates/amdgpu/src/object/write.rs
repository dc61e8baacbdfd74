//! Writing a relocatable object.

use super::consts::{GROUP, LOCAL};
use super::image::{self, ENTRY_BYTES, Part, push_relocation, push_symbol};
use super::{Group, Home, Object, Relocation, Section, Symbol, relocation};
use crate::target::System;
use object::elf;
use rustc_hash::FxHashMap;
use std::io::{self, Write};

impl Object<'_> {
    /// Writes it as a relocatable ELF file.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        // The table of a group has to come before its members, and each section is followed by its relocations.
        let mut groups: Vec<(Group, Vec<u32>)> = Vec::new();
        let mut group_numbers = FxHashMap::default();
        for group in self.sections.iter().filter_map(|section| section.group) {
            group_numbers.entry(group).or_insert_with(|| {
                groups.push((group, vec![group.comdat.into()]));
                groups.len() - 1
            });
        }
        let (mut indices, mut next) = (Vec::new(), 1 + groups.len() as u32);
        for section in &self.sections {
            let own = next..next + 1 + u32::from(!section.relocations.is_empty());
            if let Some(group) = section.group {
                groups[group_numbers[&group]].1.extend(own.clone());
            }
            indices.push(own.start);
            next = own.end;
        }
        let symbol_table = next;

        let mut symbols = Vec::with_capacity((self.symbols.len() + 1) * ENTRY_BYTES as usize);
        symbols.resize(ENTRY_BYTES as usize, 0);
        let (mut numbers, mut first_global) = (vec![0; self.symbols.len()], 0);
        for local in [true, false] {
            first_global = (symbols.len() as u64 / ENTRY_BYTES) as u32;
            for (symbol, number) in
                self.symbols.iter().zip(&mut numbers).filter(|(it, _)| (it.binding == LOCAL) == local)
            {
                *number = (symbols.len() as u64 / ENTRY_BYTES) as u32;
                push_symbol(&mut symbols, symbol, symbol.name, |section| (indices[section as usize], 0));
            }
        }

        // A symbol that does nothing but name a group lies in the group's table.
        for ((group, _), index) in groups.iter().zip(1..) {
            if let Symbol { home: Home::Undefined, binding: LOCAL, name, .. } = self.symbols[group.symbol as usize] {
                let (mut entry, start) = (Vec::new(), numbers[group.symbol as usize] as usize * ENTRY_BYTES as usize);
                push_symbol(
                    &mut entry,
                    &Symbol { home: Home::Section(0), ..self.symbols[group.symbol as usize] },
                    name,
                    |_| (index, 0),
                );
                symbols[start..][..entry.len()].copy_from_slice(&entry);
            }
        }

        let mut parts = Vec::new();
        for (group, members) in groups {
            let part = Part::table(".group", elf::SHT_GROUP, 4, 4, bytemuck::cast_slice(&members).to_vec());
            parts.push(Part { link: symbol_table, info: numbers[group.symbol as usize], ..part });
        }
        for (section, &index) in self.sections.iter().zip(&indices) {
            let with_addends = (self.system != System::Hsa).then(|| with_addends_in_place(section)).flatten();
            let (prefix, kind, size) = match with_addends {
                Some(_) => (&b".rel"[..], elf::SHT_REL, ENTRY_BYTES - 8),
                None => (&b".rela"[..], elf::SHT_RELA, ENTRY_BYTES),
            };
            let part = Part::of(section);
            parts.push(if let Some(data) = with_addends { part.holding(data) } else { part });
            let mut table = Vec::with_capacity(section.relocations.len() * ENTRY_BYTES as usize);
            for relocation in &section.relocations {
                let (symbol, end) =
                    (relocation.symbol.map_or(0, |symbol| numbers[symbol as usize]), table.len() + size as usize);
                push_relocation(&mut table, relocation.offset, symbol, relocation.kind, relocation.addend);
                table.truncate(end);
            }
            parts.extend((!table.is_empty()).then(|| Part {
                name: [prefix, &*section.name].concat().into(),
                flags: elf::SHF_INFO_LINK.0 | section.flags & GROUP,
                link: symbol_table,
                info: index,
                ..Part::table("", kind, 8, size, table)
            }));
        }
        let symbols = Part::table(".symtab", elf::SHT_SYMTAB, 8, ENTRY_BYTES, symbols);
        parts.push(Part { link: symbol_table + 1, info: first_global, ..symbols });
        parts.push(Part::table(".strtab", elf::SHT_STRTAB, 1, 0, &*self.names));
        image::write(self, &[], parts, out)
    }
}

/// Outside the HSA runtime, each place holds its own addend. These are the contents then, if all addends fit.
fn with_addends_in_place(section: &Section) -> Option<Vec<u8>> {
    let mut data = (!section.relocations.is_empty()).then(|| section.data.to_vec())?;
    for &Relocation { offset, kind, addend, .. } in &section.relocations {
        let place = &mut data[offset as usize..][..relocation::TYPES[kind as usize].1];
        let stored = if kind == relocation::REL16 { addend.wrapping_sub(4) / 4 } else { addend };
        place.copy_from_slice(&stored.to_le_bytes()[..place.len()]);
    }
    // Places may overlap, so only the whole shows what a reader gets.
    let mut read = data.clone();
    for &Relocation { offset, kind, addend, .. } in &section.relocations {
        let place = &mut read[offset as usize..][..relocation::TYPES[kind as usize].1];
        (relocation::addend_in(place, kind) == addend).then_some(())?;
        place.fill(relocation::blank(kind));
    }
    (read == *section.data).then_some(data)
}
