//! Code objects: the model that the assembler makes, and that the linker and the disassembler read.

mod check;
pub(crate) mod descriptor;
mod image;
pub(crate) mod kernel_code;
mod link;
pub(crate) mod note;
mod read;
mod write;

pub use link::Linked;

use crate::target::{Setting, System, Target};
use object::elf;
use std::borrow::Cow;

/// The code object version that is written when nothing names one.
pub const DEFAULT_VERSION: u8 = 6;

/// The type of a symbol that starts with an `amd_kernel_code_t`.
pub(crate) const STT_KERNEL: u8 = 10;
/// The section index of a symbol in the local data share.
const SHN_LDS: u16 = 0xff00;

/// The types of relocations.
#[expect(missing_docs, reason = "these are the ABI's own names")]
pub mod relocation {
    pub const ABS32_LO: u32 = 1;
    pub const ABS32_HI: u32 = 2;
    pub const ABS64: u32 = 3;
    pub const REL32: u32 = 4;
    pub const REL64: u32 = 5;
    pub const ABS32: u32 = 6;
    pub const GOTPCREL: u32 = 7;
    pub const GOTPCREL32_LO: u32 = 8;
    pub const GOTPCREL32_HI: u32 = 9;
    pub const REL32_LO: u32 = 10;
    pub const REL32_HI: u32 = 11;
    pub const RELATIVE64: u32 = 13;
    pub const REL16: u32 = 14;

    /// The name of each type without `R_AMDGPU_`, and the bytes that it fills.
    #[rustfmt::skip]
    pub const TYPES: [(&str, usize); 15] = [
        ("NONE", 0), ("ABS32_LO", 4), ("ABS32_HI", 4), ("ABS64", 8), ("REL32", 4), ("REL64", 8), ("ABS32", 4),
        ("GOTPCREL", 4), ("GOTPCREL32_LO", 4), ("GOTPCREL32_HI", 4), ("REL32_LO", 4), ("REL32_HI", 4), ("", 0),
        ("RELATIVE64", 8), ("REL16", 2),
    ];

    /// What a branch holds until it is linked: the distance to itself.
    pub(crate) const PENDING_BRANCH: u16 = u16::MAX;

    /// What each byte of a place holds while it waits for a relocation.
    pub(super) fn blank(kind: u32) -> u8 {
        if kind == REL16 { PENDING_BRANCH as u8 } else { 0 }
    }

    /// The addend that a place holds when its relocation has no field for one.
    pub(super) fn addend_in(place: &[u8], kind: u32) -> i64 {
        let mut bytes = [0; 8];
        bytes[8 - place.len()..].copy_from_slice(place);
        let stored = i64::from_le_bytes(bytes).unbounded_shr(64 - 8 * place.len() as u32);
        if kind == REL16 { 4 * stored + 4 } else { stored }
    }
}

/// An ELF file for an AMD GPU.
#[derive(Clone, Debug)]
pub struct Object<'a> {
    /// The processor, with what the code needs of `xnack` and `sramecc`.
    pub target: Target,
    /// What loads it.
    pub system: System,
    /// The code object version. Only the HSA runtime has them.
    pub version: u8,
    /// Whether it is loadable, and no longer relocatable.
    pub linked: bool,
    /// The sections with code and data. The tables of symbols and relocations are not among them.
    pub sections: Vec<Section<'a>>,
    /// The symbols.
    pub symbols: Vec<Symbol>,
    /// The names of the symbols, each with a zero after it.
    pub names: Cow<'a, [u8]>,
}

/// A section.
#[derive(Clone, Debug, Default)]
pub struct Section<'a> {
    /// The name.
    pub name: Cow<'a, [u8]>,
    /// The ELF type.
    pub kind: u32,
    /// The ELF flags.
    pub flags: u64,
    /// The alignment in bytes.
    pub align: u64,
    /// The size of each entry, if it has entries.
    pub entry_size: u64,
    /// Where a linked object has it.
    pub address: u64,
    /// The contents.
    pub data: Cow<'a, [u8]>,
    /// The size of a section that has no contents in the file.
    pub zeros: u64,
    /// What is left to fill in, in the order of the offsets.
    pub relocations: Vec<Relocation>,
    /// The group that it is kept or dropped with.
    pub group: Option<Group>,
}

/// A group of sections.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Group {
    /// The symbol that names it.
    pub symbol: u32,
    /// Whether a linker keeps one group of that name only.
    pub comdat: bool,
}

/// A place that a linker or a loader fills in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    /// The offset in its section.
    pub offset: u64,
    /// One of [`relocation`].
    pub kind: u32,
    /// The index of the symbol, if it has one.
    pub symbol: Option<u32>,
    /// What is added to the symbol's address.
    pub addend: i64,
}

/// Where a symbol lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Home {
    /// In another object.
    Undefined,
    /// Nowhere: it is a number.
    Absolute,
    /// Where the linker puts it. Its value is its alignment.
    Common,
    /// In the local data share. Its value is its alignment.
    Lds,
    /// In the section with this index. Its value is the offset there.
    Section(u32),
}

/// A symbol.
#[derive(Clone, Copy, Debug)]
pub struct Symbol {
    /// Where its name starts in [`Object::names`].
    pub name: u32,
    /// Where it lies.
    pub home: Home,
    /// The ELF binding.
    pub binding: u8,
    /// The ELF type.
    pub kind: u8,
    /// The ELF visibility.
    pub visibility: u8,
    /// Its value, as [`Home`] explains it.
    pub value: u64,
    /// The size in bytes.
    pub size: u64,
}

impl Section<'_> {
    /// The size in memory.
    #[inline]
    pub fn size(&self) -> u64 {
        self.data.len() as u64 + self.zeros
    }

    /// Whether it has any of the ELF flags `flags`.
    #[inline]
    pub fn is(&self, flags: u64) -> bool {
        self.flags & flags != 0
    }
}

impl Object<'_> {
    /// The name of a symbol.
    pub fn name(&self, symbol: &Symbol) -> &[u8] {
        let rest = self.names.get(symbol.name as usize..).unwrap_or_default();
        &rest[..memchr::memchr(0, rest).unwrap_or(rest.len())]
    }

    /// The `size` bytes that a symbol starts with.
    pub fn contents(&self, symbol: &Symbol, size: usize) -> Option<&[u8]> {
        let Home::Section(section) = symbol.home else { return None };
        self.sections[section as usize].data.get(usize::try_from(symbol.value).ok()?..)?.get(..size)
    }

    /// From version 4 on, a header tells "any" from "on".
    fn has_settings(system: System, version: u8) -> bool {
        system == System::Hsa && version >= 4
    }

    /// The `e_flags` of its header.
    fn header_flags(&self) -> u32 {
        const GENERIC_VERSION: u32 = 1 << 24;
        let (xnack, sramecc) = (self.target.xnack(), self.target.sramecc());
        let may_be_on = |setting| u32::from(matches!(setting, Setting::Any | Setting::On));
        let settings = if Self::has_settings(self.system, self.version) {
            (xnack as u32) << 8 | (sramecc as u32) << 10
        } else {
            may_be_on(xnack) << 8 | may_be_on(sramecc) << 9
        };
        let generic = self.target.is_generic() && self.system == System::Hsa && self.version >= 6;
        u32::from(self.target.machine()) | settings | if generic { GENERIC_VERSION } else { 0 }
    }
}

/// The ELF constants that the model's fields hold, as plain numbers.
pub(crate) mod consts {
    use super::elf;

    pub const PROGBITS: u32 = elf::SHT_PROGBITS.0;
    pub const NOBITS: u32 = elf::SHT_NOBITS.0;
    pub const NOTE: u32 = elf::SHT_NOTE.0;
    pub const WRITE: u64 = elf::SHF_WRITE.0;
    pub const ALLOC: u64 = elf::SHF_ALLOC.0;
    pub const EXECUTE: u64 = elf::SHF_EXECINSTR.0;
    pub const MERGE: u64 = elf::SHF_MERGE.0;
    pub const STRINGS: u64 = elf::SHF_STRINGS.0;
    pub const GROUP: u64 = elf::SHF_GROUP.0;
    pub const LOCAL: u8 = elf::STB_LOCAL.0;
    pub const GLOBAL: u8 = elf::STB_GLOBAL.0;
    pub const WEAK: u8 = elf::STB_WEAK.0;
    pub const DATA: u8 = elf::STT_OBJECT.0;
    pub const FUNCTION: u8 = elf::STT_FUNC.0;
    pub const SECTION: u8 = elf::STT_SECTION.0;
    pub const FILE: u8 = elf::STT_FILE.0;
    pub const DEFAULT: u8 = elf::STV_DEFAULT.0;
    pub const PROTECTED: u8 = elf::STV_PROTECTED.0;

    /// The letters of `.section`, with their flags.
    pub const SECTION_FLAGS: [(u8, u64); 9] = [
        (b'a', ALLOC),
        (b'e', elf::SHF_EXCLUDE.0),
        (b'x', EXECUTE),
        (b'w', WRITE),
        (b'M', MERGE),
        (b'S', STRINGS),
        (b'T', elf::SHF_TLS.0),
        (b'G', GROUP),
        (b'R', elf::SHF_GNU_RETAIN.0),
    ];

    /// The types of `.section`.
    pub const SECTION_TYPES: [(&str, u32); 6] = [
        ("progbits", PROGBITS),
        ("nobits", NOBITS),
        ("note", NOTE),
        ("init_array", elf::SHT_INIT_ARRAY.0),
        ("fini_array", elf::SHT_FINI_ARRAY.0),
        ("preinit_array", elf::SHT_PREINIT_ARRAY.0),
    ];

    /// The types of `.type`, with their other names.
    pub const SYMBOL_TYPES: [(&str, &str, u8); 7] = [
        ("function", "STT_FUNC", FUNCTION),
        ("object", "STT_OBJECT", DATA),
        ("notype", "STT_NOTYPE", 0),
        ("common", "STT_COMMON", DATA),
        ("tls_object", "STT_TLS", elf::STT_TLS.0),
        ("gnu_indirect_function", "STT_GNU_IFUNC", elf::STT_GNU_IFUNC.0),
        ("gnu_unique_object", "STT_OBJECT", DATA),
    ];

    /// The directives for the visibilities, in the order of their values.
    pub const VISIBILITIES: [&str; 4] = ["", ".internal", ".hidden", ".protected"];
}
