//! Reading relocatable and linked objects.

use super::consts::{ALLOC, NOBITS, SECTION};
use super::{Group, Home, Object, Relocation, SHN_LDS, Section, Symbol, relocation};
use crate::compression::{Budget, Method, expand};
use crate::target::{Setting, System, Target};
use irloom_base::Diagnostic;
use object::read::elf::{FileHeader, SectionHeader};
use object::{LittleEndian as LE, elf};
use rustc_hash::FxHashMap;

type Header = elf::SectionHeader64<LE>;

/// `.llvm_addrsig` lists symbols by their numbers. A linker that misses it only folds fewer functions.
const SHT_ADDRESS_SIGNIFICANCE: u32 = 0x6fff_4c03;

fn is_alignment(bytes: u64) -> bool {
    bytes.is_power_of_two() && bytes <= 1 << 31
}

fn damaged(context: &str, problem: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error("damaged-object", format!("this code object is damaged: {problem}")).in_binary(None, context)
}

/// Whether a section only describes others, so that it is made anew when the object is written.
fn is_table(header: &Header, linked: bool) -> bool {
    let kind = header.sh_type.get(LE);
    [elf::SHT_NULL, elf::SHT_SYMTAB, elf::SHT_STRTAB, elf::SHT_RELA, elf::SHT_REL, elf::SHT_GROUP].contains(&kind)
        || linked && [elf::SHT_DYNSYM, elf::SHT_HASH, elf::SHT_GNU_HASH, elf::SHT_DYNAMIC].contains(&kind)
        || kind.0 == SHT_ADDRESS_SIGNIFICANCE
}

struct Reader<'a> {
    bytes: &'a [u8],
    headers: &'a [Header],
    /// For each header, the index of its section in the model.
    indices: Vec<Option<u32>>,
    object: Object<'a>,
    budget: Budget,
}

impl<'a> Object<'a> {
    /// Reads an ELF file. Its contents are borrowed, but for compressed sections, which are expanded.
    pub fn read(bytes: &'a [u8]) -> Result<Self, Diagnostic> {
        let header = elf::FileHeader64::<LE>::parse(bytes).map_err(|error| damaged("the file header", error))?;
        let table = header.sections(LE, bytes).map_err(|error| damaged("the section table", error))?;
        if header.e_machine.get(LE) != elf::EM_AMDGPU || table.is_empty() {
            return Err(damaged("the file header", "it names another machine, or no sections"));
        }
        let (object, headers) = (Self::described_by(header)?, table.iter().as_slice());
        let mut reader = Reader { bytes, headers, indices: Vec::new(), object, budget: Budget::default() };
        let mut total = 0u64;
        for header in headers {
            let name = table.section_name(LE, header).map_err(|error| damaged("the section table", error))?;
            reader.section(header, name)?;
            total = total.saturating_add(header.file_range(LE).map_or(0, |(_, size)| size));
        }
        if total > bytes.len() as u64 {
            return Err(damaged("the section table", "its sections overlap"));
        }
        let of_kind = |kind| headers.iter().filter(move |header| header.sh_type.get(LE) == kind);
        if let Some(symbols) = of_kind(elf::SHT_SYMTAB).chain(of_kind(elf::SHT_DYNSYM)).next() {
            reader.symbols(symbols)?;
            of_kind(elf::SHT_RELA)
                .chain(of_kind(elf::SHT_REL))
                .try_for_each(|table| reader.relocations(table, symbols))?;
            of_kind(elf::SHT_GROUP).try_for_each(|group| reader.group(group))?;
        }
        let mut object = reader.object;
        object.sections.iter_mut().for_each(|section| section.relocations.sort_by_key(|relocation| relocation.offset));
        Ok(object)
    }

    /// Reads an ELF file that is expected to be for `processor`, which may be a target id.
    pub fn read_for(bytes: &'a [u8], processor: Option<&str>) -> Result<Self, Diagnostic> {
        let mut object = Self::read(bytes)?;
        let Some(expected) = processor.map(Target::new).transpose()? else { return Ok(object) };
        let own = &object.target;
        if own.machine() == 0 {
            object.target = expected;
        } else if own.shared_with(&expected).is_none() && !(own.is_generic() && own.generation == expected.generation) {
            let error =
                Diagnostic::error("target-mismatch", format!("this code object is for `{own}`, not `{expected}`"));
            return Err(error.with_help("a code object names its own processor, so none need be given"));
        }
        Ok(object)
    }

    fn described_by(header: &elf::FileHeader64<LE>) -> Result<Self, Diagnostic> {
        let (flags, ident) = (header.e_flags.get(LE).0, header.e_ident);
        let unknown = |what: &str, number: u8| {
            let message = format!("this code object names {what} {number:#x}, which is not known");
            Diagnostic::error("unknown-target", message).with_help("it may come from a release after LLVM 22")
        };
        let mut target = Target::from_machine(flags as u8).ok_or_else(|| unknown("processor", flags as u8))?;
        let systems = [System::Bare, System::Hsa, System::Pal, System::Mesa];
        let system = systems.into_iter().find(|&system| system as u8 == ident.os_abi.0);
        let system = system.ok_or_else(|| unknown("system", ident.os_abi.0))?;
        let version = if system == System::Hsa { ident.abi_version.saturating_add(2) } else { super::DEFAULT_VERSION };
        if version > super::DEFAULT_VERSION {
            return Err(unknown("code object version", version));
        }
        for (feature, index) in [("xnack", 0), ("sramecc", 1)] {
            let setting = match Self::has_settings(system, version) {
                true => flags >> (8 + 2 * index) & 3,
                false => (if flags >> (8 + index) & 1 == 1 { Setting::Any } else { Setting::Off }) as u32,
            };
            if setting >= Setting::Off as u32 {
                target.set(feature, setting == Setting::On as u32)?;
            }
        }
        let linked = header.e_type.get(LE) != elf::ET_REL;
        Ok(Self { target, system, version, linked, sections: Vec::new(), symbols: Vec::new(), names: vec![0].into() })
    }
}

impl<'a> Reader<'a> {
    fn section(&mut self, header: &'a Header, name: &'a [u8]) -> Result<(), Diagnostic> {
        if is_table(header, self.object.linked) {
            self.indices.push(None);
            return Ok(());
        }
        let context = || format!("section `{}`", name.escape_ascii());
        let (kind, mut align) = (header.sh_type.get(LE).0, header.sh_addralign.get(LE).max(1));
        let mut data = header.data(LE, self.bytes).map_err(|error| damaged(&context(), error))?.into();
        if let Some((packing, start, length)) =
            header.compression(LE, self.bytes).map_err(|error| damaged(&context(), error))?
        {
            let method = match packing.ch_type.get(LE) {
                elf::ELFCOMPRESS_ZLIB => Method::Zlib,
                elf::ELFCOMPRESS_ZSTD => Method::Zstd,
                _ => return Err(damaged(&context(), "its method of compression is not known")),
            };
            let (size, mut packed) = (packing.ch_size.get(LE), &self.bytes[start as usize..][..length as usize]);
            self.budget.spend(size)?;
            data = expand(method, &mut packed, size).map_err(|error| damaged(&context(), error))?.into();
            align = packing.ch_addralign.get(LE).max(1);
        }
        if !is_alignment(align) {
            return Err(damaged(&context(), "its alignment is no power of two below 4 GiB"));
        }
        self.indices.push(Some(self.object.sections.len() as u32));
        self.object.sections.push(Section {
            name: name.into(),
            kind,
            flags: header.sh_flags.get(LE).0 & !elf::SHF_COMPRESSED.0,
            align,
            entry_size: header.sh_entsize.get(LE),
            address: header.sh_addr.get(LE),
            data,
            zeros: if kind == NOBITS { header.sh_size.get(LE) } else { 0 },
            ..Section::default()
        });
        Ok(())
    }

    /// A table's entries, and the names that they point into.
    fn symbol_table(&self, table: &Header) -> Result<(&'a [elf::Sym64<LE>], &'a [u8]), Diagnostic> {
        let entries = table.data_as_array(LE, self.bytes).ok();
        let names = self.headers.get(table.sh_link.get(LE) as usize).and_then(|names| names.data(LE, self.bytes).ok());
        entries.zip(names).ok_or_else(|| damaged("the symbol table", "it or its names lie outside the file"))
    }

    fn symbols(&mut self, table: &Header) -> Result<(), Diagnostic> {
        let (entries, names) = self.symbol_table(table)?;
        self.object.names = names.into();
        self.object.symbols.reserve(entries.len());
        for entry in entries.iter().skip(1) {
            let mut value = entry.st_value.get(LE);
            let home = match entry.st_shndx.get(LE) {
                elf::SHN_UNDEF => Home::Undefined,
                elf::SHN_ABS => Home::Absolute,
                elf::SHN_COMMON => Home::Common,
                elf::SymbolSection(SHN_LDS) => Home::Lds,
                elf::SymbolSection(index) => match self.indices.get(usize::from(index)) {
                    Some(&Some(section)) => {
                        value = value.wrapping_sub(self.object.sections[section as usize].address);
                        Home::Section(section)
                    }
                    // It marks a table, as `_DYNAMIC` and the names of groups do.
                    Some(None) => Home::Undefined,
                    None => return Err(damaged("the symbol table", "a symbol lies in a section that does not exist")),
                },
            };
            if matches!(home, Home::Common | Home::Lds) && !is_alignment(value.max(1)) {
                return Err(damaged("the symbol table", "a symbol's alignment is no power of two below 4 GiB"));
            }
            let (name, info) = (entry.st_name.get(LE), entry.st_info.0);
            if name as usize >= names.len() {
                return Err(damaged("the symbol table", "a name lies outside the table of names"));
            }
            let (visibility, size) = (entry.st_other.0 & 3, entry.st_size.get(LE));
            self.object.symbols.push(Symbol {
                name,
                home,
                binding: info >> 4,
                kind: info & 15,
                visibility,
                value,
                size,
            });
        }
        Ok(())
    }

    /// For each entry of `table`, the symbol of the model that has its name.
    fn same_symbols(&self, table: &Header) -> Result<Vec<Option<u32>>, Diagnostic> {
        let (entries, names) = self.symbol_table(table)?;
        let own: FxHashMap<_, _> = self.object.symbols.iter().map(|symbol| self.object.name(symbol)).zip(0..).collect();
        let name =
            |entry: &elf::Sym64<LE>| names.get(entry.st_name.get(LE) as usize..)?.split(|&byte| byte == 0).next();
        Ok(entries.iter().map(|entry| own.get(name(entry)?).copied()).collect())
    }

    fn relocations(&mut self, table: &Header, symbols: &Header) -> Result<(), Diagnostic> {
        let broken = |problem| damaged("a table of relocations", problem);
        let words: &[object::U64<LE>] =
            table.data_as_array(LE, self.bytes).map_err(|_| broken("it lies outside the file"))?;
        let own_symbols = self.headers.get(table.sh_link.get(LE) as usize).filter(|own| !std::ptr::eq(*own, symbols));
        let renumbered = own_symbols.map(|table| self.same_symbols(table)).transpose()?;
        let home = self.indices.get(table.sh_info.get(LE) as usize).copied().flatten();
        for entry in words.chunks_exact(if table.sh_type.get(LE) == elf::SHT_RELA { 3 } else { 2 }) {
            let (place, kind, number) = (entry[0].get(LE), entry[1].get(LE) as u32, (entry[1].get(LE) >> 32) as usize);
            let symbol = match &renumbered {
                _ if number == 0 => None,
                Some(renumbered) => renumbered.get(number).copied().flatten(),
                None => (number <= self.object.symbols.len()).then(|| number as u32 - 1),
            };
            let known = relocation::TYPES.get(kind as usize).filter(|(name, _)| !name.is_empty());
            let (Some(&(_, size)), true) = (known, symbol.is_some() || number == 0) else {
                return Err(broken("a type or a symbol does not exist"));
            };
            let holds = |section: &Section| {
                place
                    .checked_sub(section.address)
                    .is_some_and(|offset| offset.saturating_add(size as u64) <= section.data.len() as u64)
            };
            let section = match home {
                Some(index) => Some(&mut self.object.sections[index as usize]).filter(|section| holds(section)),
                None => self.object.sections.iter_mut().find(|section| section.is(ALLOC) && holds(section)),
            };
            let section = section.ok_or_else(|| broken("a relocation lies outside its section"))?;
            let offset = place - section.address;
            let addend = entry.get(2).map(|addend| addend.get(LE) as i64).unwrap_or_else(|| {
                let place = &mut section.data.to_mut()[offset as usize..][..size];
                (relocation::addend_in(place, kind), place.fill(relocation::blank(kind))).0
            });
            section.relocations.push(Relocation { offset, kind, symbol, addend });
        }
        Ok(())
    }

    fn group(&mut self, table: &Header) -> Result<(), Diagnostic> {
        let words: &[object::U32<LE>] = table.data_as_array(LE, self.bytes).unwrap_or_default();
        let symbol = table.sh_info.get(LE).wrapping_sub(1);
        let named = self.object.symbols.get(symbol as usize).filter(|symbol| symbol.kind != SECTION);
        let (Some((flags, members)), Some(_)) = (words.split_first(), named) else {
            return Err(damaged("a group of sections", "it is empty or has no name"));
        };
        for index in members.iter().filter_map(|member| *self.indices.get(member.get(LE) as usize)?) {
            self.object.sections[index as usize].group = Some(Group { symbol, comdat: flags.get(LE) & 1 == 1 });
        }
        Ok(())
    }
}
