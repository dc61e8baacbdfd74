//! The ELF file itself: what relocatable and linked objects have in common when they are written.

use super::{Home, Object, SHN_LDS, Symbol};
use crate::target::System;
use object::{LittleEndian as LE, U16, U32, U64, bytes_of, elf};
use std::borrow::Cow;
use std::io::{self, Write};

pub const FILE_HEADER_BYTES: u64 = 64;
pub const SEGMENT_HEADER_BYTES: u64 = 56;
/// The size of a symbol, and of a relocation.
pub const ENTRY_BYTES: u64 = 24;

/// A section as its header describes it.
#[derive(Clone, Default)]
pub struct Part<'a> {
    pub name: Cow<'a, [u8]>,
    pub kind: u32,
    pub flags: u64,
    pub address: u64,
    pub offset: u64,
    pub link: u32,
    pub info: u32,
    pub align: u64,
    pub entry_size: u64,
    /// The size in memory.
    pub size: u64,
    /// The contents, each stretch at its offset, in order. Zeros lie between them.
    pub stretches: Vec<(u64, Cow<'a, [u8]>)>,
    /// What replaces some bytes of the stretches, in order. Code is not copied just to change a few of its words.
    pub patches: Vec<Patch>,
}

/// A number of `size` bytes at `offset`.
#[derive(Clone, Copy)]
pub struct Patch {
    pub offset: u64,
    pub value: u64,
    pub size: usize,
}

impl<'a> Part<'a> {
    pub fn table(
        name: &'a str,
        kind: elf::SectionType,
        align: u64,
        entry_size: u64,
        data: impl Into<Cow<'a, [u8]>>,
    ) -> Self {
        Self { name: name.as_bytes().into(), kind: kind.0, align, entry_size, ..Self::default() }.holding(data)
    }

    pub fn of(section: &'a super::Section) -> Self {
        let super::Section { kind, flags, align, entry_size, .. } = *section;
        let part = Self { name: Cow::Borrowed(&*section.name), kind, flags, align, entry_size, ..Self::default() };
        Self { size: section.size(), ..part.holding(&*section.data) }
    }

    /// The same part with other contents.
    pub fn holding(self, data: impl Into<Cow<'a, [u8]>>) -> Self {
        let data = data.into();
        Self { size: data.len() as u64, stretches: vec![(0, data)], ..self }
    }

    pub fn size_in_file(&self) -> u64 {
        if self.kind == super::consts::NOBITS { 0 } else { self.size }
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        /// So much is patched at a time. It fits a core's own cache, and smaller writes cost more.
        const PIECE_BYTES: usize = 512 << 10;
        let (mut at, mut patches, mut buffer) = (0, &self.patches[..], Vec::new());
        for (offset, data) in self.stretches.iter().filter(|(_, data)| !data.is_empty()) {
            write_zeros(offset - std::mem::replace(&mut at, *offset), out)?;
            let mut rest = &**data;
            while !rest.is_empty() {
                let (mut length, mut count) = (rest.len().min(if patches.is_empty() { !0 } else { PIECE_BYTES }), 0);
                while let Some(patch) = patches.get(count).filter(|patch| patch.offset < at + length as u64) {
                    (length, count) = (length.max((patch.offset - at) as usize + patch.size), count + 1);
                }
                let (piece, own);
                ((piece, rest), (own, patches)) = (rest.split_at(length), patches.split_at(count));
                if !own.is_empty() {
                    piece.clone_into(&mut buffer);
                }
                for &Patch { offset, value, size } in own {
                    buffer[(offset - at) as usize..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
                }
                out.write_all(if own.is_empty() { piece } else { &buffer })?;
                at += length as u64;
            }
        }
        write_zeros(self.size - at, out)
    }
}

fn write_zeros(count: u64, out: &mut dyn Write) -> io::Result<()> {
    const ZEROS: &[u8] = &[0; 1024];
    (0..count)
        .step_by(ZEROS.len())
        .try_for_each(|done| out.write_all(&ZEROS[..ZEROS.len().min((count - done) as usize)]))
}

/// A program header.
pub struct Segment {
    pub kind: elf::ProgramType,
    pub flags: u32,
    pub offset: u64,
    pub address: u64,
    pub file_size: u64,
    pub memory_size: u64,
    pub align: u64,
}

/// Appends a symbol's entry. `place` gives the index and the address of one of the object's sections.
#[inline]
pub fn push_symbol(table: &mut Vec<u8>, symbol: &Symbol, name: u32, place: impl Fn(u32) -> (u32, u64)) {
    let (index, base) = match symbol.home {
        Home::Undefined => (0, 0),
        Home::Absolute => (elf::SHN_ABS.0.into(), 0),
        Home::Common => (elf::SHN_COMMON.0.into(), 0),
        Home::Lds => (SHN_LDS.into(), 0),
        Home::Section(section) => place(section),
    };
    table.extend_from_slice(bytes_of(&elf::Sym64 {
        st_name: U32::new(LE, name),
        st_info: elf::SymbolInfo(symbol.binding << 4 | symbol.kind),
        st_other: elf::SymbolOther(symbol.visibility),
        st_shndx: U16::new(LE, elf::SymbolSection(index as u16)),
        st_value: U64::new(LE, base.wrapping_add(symbol.value)),
        st_size: U64::new(LE, symbol.size),
    }));
}

pub fn push_relocation(table: &mut Vec<u8>, offset: u64, symbol: u32, kind: u32, addend: i64) {
    table.extend_from_slice(bytemuck::bytes_of(&[offset, u64::from(symbol) << 32 | u64::from(kind), addend as u64]));
}

/// Writes the file. Parts are numbered from 1, and those without an offset follow the others.
pub fn write(object: &Object, segments: &[Segment], mut parts: Vec<Part>, out: &mut dyn Write) -> io::Result<()> {
    if parts.len() + 1 >= elf::SHN_LORESERVE.into() {
        return Err(io::Error::other("a code object holds fewer than 65,280 sections"));
    }
    let (mut names, mut name_offsets) = (vec![0], Vec::new());
    for name in parts.iter().map(|part| &*part.name).chain([&b".shstrtab"[..]]) {
        name_offsets.push(names.len() as u32);
        names.extend(name.iter().chain(&[0]));
    }
    parts.push(Part::table(".shstrtab", elf::SHT_STRTAB, 1, 0, names));
    let headers_end = FILE_HEADER_BYTES + SEGMENT_HEADER_BYTES * segments.len() as u64;
    let mut end = headers_end;
    for part in &mut parts {
        if part.offset == 0 {
            part.offset = end.next_multiple_of(part.align.clamp(1, 4096));
        }
        end = end.max(part.offset + part.size_in_file());
    }
    let table = end.next_multiple_of(8);
    out.write_all(bytes_of(&file_header(object, segments.len(), parts.len() + 1, table)))?;
    for segment in segments {
        let Segment { kind, flags, offset, address, file_size, memory_size, align } = *segment;
        let words =
            [u64::from(kind.0) | u64::from(flags) << 32, offset, address, address, file_size, memory_size, align];
        out.write_all(bytemuck::bytes_of(&words))?;
    }
    let mut written = headers_end;
    for part in parts.iter().filter(|part| part.size_in_file() > 0) {
        write_zeros(part.offset - written, out)?;
        part.write(out)?;
        written = part.offset + part.size;
    }
    // The first header is all zeros.
    write_zeros(table + 64 - written, out)?;
    parts.iter().zip(name_offsets).try_for_each(|(part, name)| {
        out.write_all(bytes_of(&elf::SectionHeader64 {
            sh_name: U32::new(LE, name),
            sh_type: U32::new(LE, elf::SectionType(part.kind)),
            sh_flags: U64::new(LE, elf::SectionFlags(part.flags)),
            sh_addr: U64::new(LE, part.address),
            sh_offset: U64::new(LE, part.offset),
            sh_size: U64::new(LE, part.size),
            sh_link: U32::new(LE, part.link),
            sh_info: U32::new(LE, part.info),
            sh_addralign: U64::new(LE, part.align),
            sh_entsize: U64::new(LE, part.entry_size),
        }))
    })
}

fn file_header(object: &Object, segments: usize, sections: usize, table: u64) -> elf::FileHeader64<LE> {
    let has_segments = u16::from(segments > 0);
    elf::FileHeader64 {
        e_ident: elf::Ident {
            magic: elf::ELFMAG,
            class: elf::ELFCLASS64,
            data: elf::ELFDATA2LSB,
            version: elf::EV_CURRENT,
            os_abi: elf::OsAbi(object.system as u8),
            abi_version: if object.system == System::Hsa { object.version.saturating_sub(2) } else { 0 },
            padding: [0; 7],
        },
        e_type: U16::new(LE, if segments > 0 { elf::ET_DYN } else { elf::ET_REL }),
        e_machine: U16::new(LE, elf::EM_AMDGPU),
        e_version: U32::new(LE, 1),
        e_entry: U64::new(LE, 0),
        e_phoff: U64::new(LE, FILE_HEADER_BYTES * u64::from(has_segments)),
        e_shoff: U64::new(LE, table),
        e_flags: U32::new(LE, elf::FileFlags(object.header_flags())),
        e_ehsize: U16::new(LE, FILE_HEADER_BYTES as u16),
        e_phentsize: U16::new(LE, SEGMENT_HEADER_BYTES as u16 * has_segments),
        e_phnum: U16::new(LE, segments as u16),
        e_shentsize: U16::new(LE, 64),
        e_shnum: U16::new(LE, sections as u16),
        e_shstrndx: U16::new(LE, elf::SymbolSection(sections as u16 - 1)),
    }
}
