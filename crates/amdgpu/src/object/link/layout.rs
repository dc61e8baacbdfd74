//! Which sections a linked object has, and at which addresses.

use super::dynamic::{self, Exports};
use crate::object::consts::{ALLOC, EXECUTE, GROUP, NOBITS, NOTE, PROGBITS, WRITE};
use crate::object::image::{ENTRY_BYTES, FILE_HEADER_BYTES, Part, SEGMENT_HEADER_BYTES, Segment};
use crate::object::{Home, Object, Section, Symbol};
use irloom_base::{Diagnostic, limits};
use object::elf;
use rustc_hash::FxHashMap;
use std::mem::take;

/// What the segments of a linked object are aligned to.
const PAGE: u64 = 4096;

/// The sections that take in those whose names go on after a dot.
const GATHERING: [&str; 7] = [".text", ".rodata", ".data.rel.ro", ".data", ".bss", ".init_array", ".fini_array"];

/// The parts of the file, in their order. Each of the first four is loaded by a segment of its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    ReadOnly,
    Code,
    ReadOnlyOnceLoaded,
    Writable,
    Unloaded,
}

fn class(part: &Part) -> Class {
    let fixed = [".dynamic", ".got", ".relro_padding", ".data.rel.ro", ".init_array", ".fini_array"];
    match part.flags {
        flags if flags & ALLOC == 0 => Class::Unloaded,
        flags if flags & EXECUTE != 0 => Class::Code,
        flags if flags & WRITE == 0 => Class::ReadOnly,
        _ if fixed.iter().any(|name| name.as_bytes() == &*part.name) => Class::ReadOnlyOnceLoaded,
        _ => Class::Writable,
    }
}

/// Whether a section has a place in the linked object.
pub fn is_kept(section: &Section) -> bool {
    !section.is(elf::SHF_EXCLUDE.0) && *section.name != *b".note.GNU-stack"
}

/// The indices of the sections that are kept. Constructors and destructors go by the priorities in their names.
fn linking_order(sections: &[Section]) -> Vec<usize> {
    let mut order: Vec<_> = (0..sections.len()).filter(|&index| is_kept(&sections[index])).collect();
    for list in [b".init_array", b".fini_array"] {
        let priority = |index: usize| {
            let number = |rest: &[u8]| str::from_utf8(rest.strip_prefix(b".")?).ok()?.parse().ok();
            sections[index].name.strip_prefix(list).map(|rest| number(rest).unwrap_or(u32::MAX))
        };
        let mut ranked: Vec<_> = order.iter().filter_map(|&index| Some((priority(index)?, index))).collect();
        ranked.sort_unstable();
        order
            .iter_mut()
            .filter(|index| priority(**index).is_some())
            .zip(ranked)
            .for_each(|(place, new)| *place = new.1);
    }
    order
}

pub struct Layout<'a> {
    pub parts: Vec<Part<'a>>,
    pub segments: Vec<Segment>,
    /// For each section of the object that is kept, its part and its offset there.
    pub homes: Vec<Option<(usize, u64)>>,
    /// The same for each common symbol.
    commons: FxHashMap<u32, (usize, u64)>,
}

impl<'a> Layout<'a> {
    /// Leaves room for `slots` entries of the global offset table, and for `relocations` for the loader.
    pub fn new(
        object: &'a Object,
        exports: &mut Exports,
        slots: u64,
        relocations: u64,
        any_relative: bool,
    ) -> Result<Self, Diagnostic> {
        let mut layout =
            Self { parts: Vec::new(), segments: Vec::new(), homes: Vec::new(), commons: FxHashMap::default() };
        let mut by_name = FxHashMap::default();
        for (symbol, index) in object.symbols.iter().zip(0..).filter(|(symbol, _)| symbol.home == Home::Common) {
            let space = Part {
                name: b".bss".into(),
                kind: NOBITS,
                flags: ALLOC | WRITE,
                align: symbol.value.max(1),
                size: symbol.size,
                ..Part::default()
            };
            let home = layout.gather(space, &mut by_name)?;
            layout.commons.insert(index, home);
        }
        layout.homes = vec![None; object.sections.len()];
        for index in linking_order(&object.sections) {
            layout.homes[index] = Some(layout.gather(Part::of(&object.sections[index]), &mut by_name)?);
        }
        let own = layout.parts.len();
        let room =
            |name, kind, align, entry_size, size| Part { size, ..Part::table(name, kind, align, entry_size, &[]) };
        let symbols = exports.symbols.len() as u64 + 1;
        let tables = [
            (room(".dynsym", elf::SHT_DYNSYM, 8, ENTRY_BYTES, ENTRY_BYTES * symbols), 0),
            (Part::table(".gnu.hash", elf::SHT_GNU_HASH, 8, 0, take(&mut exports.gnu_hash)), 0),
            (Part::table(".hash", elf::SHT_HASH, 4, 4, take(&mut exports.hash)), 0),
            (Part::table(".dynstr", elf::SHT_STRTAB, 1, 0, take(&mut exports.names)), 0),
            (room(".rela.dyn", elf::SHT_RELA, 8, ENTRY_BYTES, ENTRY_BYTES * relocations), 0),
            (room(".dynamic", elf::SHT_DYNAMIC, 8, 16, 1), WRITE),
            (Part::table(".got", elf::SHT_PROGBITS, 8, 0, vec![0; 8 * slots as usize]), WRITE),
            (room(".relro_padding", elf::SHT_NOBITS, 1, 0, 1), WRITE),
        ];
        let needed = tables.into_iter().filter(|(part, _)| part.size > 0);
        layout.parts.extend(needed.map(|(part, write)| Part { flags: ALLOC | write, ..part }));
        layout.sort(own);
        let directory = dynamic::directory(&layout, any_relative.into());
        layout.fill(".dynamic", directory);
        for (name, linked) in [
            (".dynsym", ".dynstr"),
            (".dynamic", ".dynstr"),
            (".gnu.hash", ".dynsym"),
            (".hash", ".dynsym"),
            (".rela.dyn", ".dynsym"),
        ] {
            if let (Some(part), Some(linked)) = (layout.named(name), layout.named(linked)) {
                (layout.parts[part].link, layout.parts[part].info) = (linked as u32 + 1, (name == ".dynsym").into());
            }
        }
        layout.place()?;
        Ok(layout)
    }

    /// Appends `new` to the part that takes it in, and tells where it lies there.
    fn gather(
        &mut self,
        mut new: Part<'a>,
        by_name: &mut FxHashMap<Vec<u8>, usize>,
    ) -> Result<(usize, u64), Diagnostic> {
        let is_inside =
            |name: &&str| new.name.strip_prefix(name.as_bytes()).is_some_and(|rest| matches!(rest, [] | [b'.', ..]));
        if let Some(name) = GATHERING.into_iter().find(is_inside) {
            new.name = name.as_bytes().into();
        }
        new.flags &= !GROUP;
        let Some(&index) = by_name.get(&*new.name) else {
            by_name.insert(new.name.to_vec(), self.parts.len());
            self.parts.push(new);
            return Ok((self.parts.len() - 1, 0));
        };
        let part = &mut self.parts[index];
        let offset = part.size.checked_next_multiple_of(new.align);
        let end =
            offset.and_then(|offset| offset.checked_add(new.size)).filter(|&end| end <= limits::EXPANDED_BYTES / 4);
        let (offset, end) = offset.zip(end).ok_or_else(too_large)?;
        (part.flags, part.align) = (part.flags | new.flags, part.align.max(new.align));
        part.entry_size *= u64::from(part.entry_size == new.entry_size);
        if part.kind == NOBITS && new.kind != NOBITS {
            part.kind = PROGBITS;
        }
        part.size = end;
        part.stretches.extend(new.stretches.into_iter().map(|(_, data)| (offset, data)));
        Ok((index, offset))
    }

    /// Puts the parts in the order of the file. The first `own` come from the object.
    fn sort(&mut self, own: usize) {
        let mut parts: Vec<_> = take(&mut self.parts).into_iter().enumerate().collect();
        parts.sort_by_key(|(index, part)| {
            let class = class(part);
            (class, part.kind != NOTE, class == Class::ReadOnly && *index < own, part.kind == NOBITS)
        });
        let mut moved = vec![0; parts.len()];
        parts.iter().enumerate().for_each(|(new, &(old, _))| moved[old] = new);
        self.homes.iter_mut().flatten().chain(self.commons.values_mut()).for_each(|(part, _)| *part = moved[*part]);
        self.parts = parts.into_iter().map(|(_, part)| part).collect();
    }

    /// Gives each loaded part its address and its offset, and makes the segments.
    fn place(&mut self) -> Result<(), Diagnostic> {
        let loaded = self.parts.partition_point(|part| class(part) != Class::Unloaded);
        let parts = &mut self.parts[..loaded];
        let same_class = |a: &Part, b: &Part| class(a) == class(b);
        let count = 4 + parts.chunk_by(same_class).count() + parts.iter().filter(|part| part.kind == NOTE).count();
        let headers = SEGMENT_HEADER_BYTES * count as u64;
        let (mut address, mut offset) = (FILE_HEADER_BYTES + headers, FILE_HEADER_BYTES + headers);
        let mut loads = Vec::new();
        for group in parts.chunk_by_mut(same_class) {
            let (class, align) = (class(&group[0]), group.iter().map(|part| part.align).fold(PAGE, u64::max));
            if class != Class::ReadOnly {
                // A segment starts on a new page, and shares its page of the file with the one before.
                address = address.next_multiple_of(PAGE) + offset % PAGE;
            }
            address = address.next_multiple_of(group[0].align);
            let distance = address - (offset + address.wrapping_sub(offset) % align);
            for part in group.iter_mut() {
                address = address.next_multiple_of(part.align);
                if *part.name == *b".relro_padding" {
                    part.size = address.next_multiple_of(PAGE) - address;
                }
                (part.address, part.offset) = (address, if part.kind == NOBITS { offset } else { address - distance });
                offset = part.offset + part.size_in_file();
                address = address.checked_add(part.size).filter(|&end| end < 1 << 48).ok_or_else(too_large)?;
            }
            if offset > limits::EXPANDED_BYTES / 4 {
                return Err(too_large());
            }
            let (start, flags) = match class {
                Class::ReadOnly => (0, elf::PF_R.0),
                Class::Code => (group[0].address, elf::PF_R.0 | elf::PF_X.0),
                _ => (group[0].address, elf::PF_R.0 | elf::PF_W.0),
            };
            let (first, memory_size) = (start - distance, address - start);
            let file_size = offset.saturating_sub(first);
            loads.push((
                class,
                Segment { kind: elf::PT_LOAD, flags, offset: first, address: start, file_size, memory_size, align },
            ));
        }
        let covering = |kind, flags, part: &Part| {
            let Part { offset, address, align, .. } = *part;
            Segment { kind, flags, offset, address, file_size: part.size, memory_size: part.size, align }
        };
        let (read, write) = (elf::PF_R.0, elf::PF_R.0 | elf::PF_W.0);
        let table =
            Part { offset: FILE_HEADER_BYTES, address: FILE_HEADER_BYTES, align: 8, size: headers, ..Part::default() };
        let protected = loads.iter().filter(|(class, _)| *class == Class::ReadOnlyOnceLoaded);
        let protected: Vec<_> =
            protected.map(|(_, load)| Segment { kind: elf::PT_GNU_RELRO, flags: read, align: 1, ..*load }).collect();
        let of_kind = |kind: u32| parts.iter().filter(move |part| part.kind == kind);
        self.segments.push(covering(elf::PT_PHDR, read, &table));
        self.segments.extend(loads.into_iter().map(|(_, load)| load));
        self.segments.extend(of_kind(elf::SHT_DYNAMIC.0).take(1).map(|part| covering(elf::PT_DYNAMIC, write, part)));
        self.segments.extend(protected);
        self.segments.push(covering(elf::PT_GNU_STACK, write, &Part::default()));
        self.segments.extend(of_kind(NOTE).map(|part| covering(elf::PT_NOTE, read, part)));
        Ok(())
    }

    /// The last part with this name, which is the linker's own if it makes one.
    pub fn named(&self, name: &str) -> Option<usize> {
        self.parts.iter().rposition(|part| *part.name == *name.as_bytes())
    }

    /// Gives one of the linker's own parts its contents, if the part is needed.
    pub fn fill(&mut self, name: &str, data: Vec<u8>) {
        if let Some(part) = self.named(name) {
            self.parts[part] = take(&mut self.parts[part]).holding(data);
        }
    }

    /// The address of a part, or zero for none.
    pub fn address(&self, part: Option<usize>) -> u64 {
        part.map_or(0, |part| self.parts[part].address)
    }

    /// A symbol's part, which a plain number does not have, and its offset there.
    pub fn resolve(&self, index: u32, symbol: &Symbol) -> Option<(Option<usize>, u64)> {
        match symbol.home {
            Home::Absolute => Some((None, symbol.value)),
            Home::Common => self.commons.get(&index).map(|&(part, offset)| (Some(part), offset)),
            Home::Section(section) => {
                self.homes[section as usize].map(|(part, offset)| (Some(part), offset.wrapping_add(symbol.value)))
            }
            Home::Undefined | Home::Lds => None,
        }
    }
}

pub fn too_large() -> Diagnostic {
    Diagnostic::error("too-large", "the linked object would be larger than 1 GiB")
}
