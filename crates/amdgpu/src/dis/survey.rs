//! What has to be known about a whole object before any part of it is printed.

use super::references::{Goal, Reference};
use crate::isa::Decoder;
use crate::metadata::Metadata;
use crate::object::consts::{ALLOC, DEFAULT, FILE, FUNCTION, LOCAL, PROTECTED, SECTION};
use crate::object::descriptor::{self, ENTRY_OFFSET, FIELDS, PREFIX, Settings};
use crate::object::{Home, Object, Section, relocation};
use crate::target::{System, Target};
use hashbrown::HashTable;
use irloom_base::Emit;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::OnceLock;

/// A symbol that lies in a section.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub section: u32,
    pub offset: u64,
    pub symbol: u32,
}

/// The symbols by their names, each with half of its hash.
struct Names<'a> {
    object: &'a Object<'a>,
    table: HashTable<(u32, u32)>,
}

impl Names<'_> {
    fn get(&self, name: &[u8]) -> Option<u32> {
        let hash = FxBuildHasher.hash_one(name);
        let is_it = |&(own, index): &(u32, u32)| {
            own == hash as u32 && self.object.name(&self.object.symbols[index as usize]) == name
        };
        self.table.find(hash, is_it).map(|&(_, index)| index)
    }

    /// Adds a symbol, unless its name is taken.
    fn insert(&mut self, name: &[u8], index: u32) -> bool {
        let (hash, object, is_new) = (FxBuildHasher.hash_one(name), self.object, self.get(name).is_none());
        if is_new {
            self.table.insert_unique(hash, (hash as u32, index), |&(_, index)| {
                FxBuildHasher.hash_one(object.name(&object.symbols[index as usize]))
            });
        }
        is_new
    }
}

pub struct Survey<'a> {
    pub object: &'a Object<'a>,
    /// Whether threads and caches would cost more than they save.
    pub is_small: bool,
    /// The target with the wave size of most of the code, and with the other one.
    pub targets: [Target; 2],
    decoders: [OnceLock<Decoder>; 2],
    /// The code that has the other wave size, in order.
    exceptions: Vec<(u32, Range<u64>)>,
    pub order: Vec<Entry>,
    /// The address and the index of each section that is loaded, in order. Of those at one address, the largest is last.
    pub loaded: Vec<(u64, u32)>,
    /// The symbols whose own names source cannot use.
    renamed: FxHashMap<u32, Vec<u8>>,
    /// The sections that have the name of an earlier one.
    pub repeated_sections: FxHashSet<u32>,
    /// For each section, what refers to symbols.
    pub references: Vec<Vec<Reference>>,
    /// The directive for each descriptor that one gives exactly.
    pub descriptors: FxHashMap<u32, Vec<u8>>,
    /// The kernels that their descriptor's directive makes protected.
    pub protected_by_descriptor: FxHashSet<u32>,
}

impl<'a> Survey<'a> {
    pub fn new(object: &'a Object<'a>, wave_size: Option<u32>) -> Self {
        let mut order: Vec<_> = (object.symbols.iter().zip(0..))
            .filter_map(|(symbol, index)| match symbol.home {
                Home::Section(section) if symbol.kind != SECTION => {
                    Some(Entry { section, offset: symbol.value, symbol: index })
                }
                _ => None,
            })
            .collect();
        order.sort_unstable();
        let loaded = object.sections.iter().zip(0..).filter(|(section, _)| section.is(ALLOC));
        let mut loaded: Vec<_> = loaded.map(|(section, index)| (section.address, index)).collect();
        loaded.sort_by_key(|&(address, index)| (address, object.sections[index as usize].size()));
        let (target, mut seen) = (object.target.clone().with_halves(), FxHashSet::default());
        let repeated = (0..).zip(&object.sections).filter(|(_, section)| !seen.insert(&section.name));
        let mut survey = Self {
            object,
            is_small: object.sections.iter().map(|section| section.data.len() as u64).sum::<u64>()
                < 4 * super::PIECE_BYTES,
            targets: [target.clone(), target],
            decoders: Default::default(),
            exceptions: Vec::new(),
            order,
            loaded,
            renamed: FxHashMap::default(),
            repeated_sections: repeated.map(|(index, _)| index).collect(),
            references: Vec::new(),
            descriptors: FxHashMap::default(),
            protected_by_descriptor: FxHashSet::default(),
        };
        let by_name = survey.settle_names();
        survey.references =
            (0..object.sections.len() as u32).map(|section| survey.collect_references(section)).collect();
        survey.settle_waves(&by_name, wave_size);
        for (index, name, bytes) in object.descriptors().filter(|_| object.system == System::Hsa) {
            by_name.get(name).into_iter().for_each(|kernel| _ = survey.describe(index, kernel, bytes));
        }
        survey
    }

    /// Gives a new name to each local symbol that cannot keep its own, and returns the others.
    fn settle_names(&mut self) -> Names<'a> {
        let object = self.object;
        let mut names = Names { object, table: HashTable::with_capacity(object.symbols.len()) };
        let reserved: FxHashSet<_> =
            object.sections.iter().map(|section| &*section.name).chain([&b"."[..], b""]).collect();
        for local in [false, true] {
            let symbols = object.symbols.iter().zip(0..);
            for (symbol, index) in
                symbols.filter(|(it, _)| (it.binding == LOCAL) == local && !matches!(it.kind, SECTION | FILE))
            {
                let name = object.name(symbol);
                if reserved.contains(name) || name.starts_with(b".L") && local || !names.insert(name, index) {
                    self.renamed.insert(index, [name, format!(".{index}").as_bytes()].concat());
                }
            }
        }
        names
    }

    pub fn name(&self, symbol: u32) -> &[u8] {
        let renamed = if self.renamed.is_empty() { None } else { self.renamed.get(&symbol) };
        renamed.map_or_else(|| self.object.name(&self.object.symbols[symbol as usize]), Vec::as_slice)
    }

    /// The symbols at the last offset up to `offset` that has any.
    pub fn symbols_up_to(&self, section: u32, offset: u64) -> &[Entry] {
        let before =
            &self.order[..self.order.partition_point(|entry| (entry.section, entry.offset) <= (section, offset))];
        let Some(last) = before.last().filter(|last| last.section == section) else { return &[] };
        &before[before.partition_point(|entry| (entry.section, entry.offset) < (section, last.offset))..]
    }

    fn settle_waves(&mut self, by_name: &Names, chosen: Option<u32>) {
        let object = self.object;
        let described = object.descriptors().filter_map(|(_, name, bytes)| {
            Some((by_name.get(name)?, if Settings::decode(&object.target, bytes).is_wave32() { 32 } else { 64 }))
        });
        let headed = (0..)
            .zip(&object.symbols)
            .filter_map(|(index, symbol)| Some((index, object.kernel_with_header(symbol)?.wave_size)));
        let metadata = if object.system == System::Pal { object.metadata() } else { Vec::new() };
        let pipelines =
            metadata.iter().flatten().filter_map(|root| root.get("amdpal.pipelines")).flat_map(Metadata::items);
        let stages = pipelines
            .filter_map(|pipeline| pipeline.get(".hardware_stages"))
            .flat_map(Metadata::entries)
            .filter_map(|(_, stage)| {
                let name = stage.get(".entry_point_symbol").or(stage.get(".entry_point"))?.as_str()?;
                Some((by_name.get(name.as_bytes())?, stage.get(".wavefront_size")?.as_integer()? as u32))
            });
        let kernels: Vec<_> = described
            .chain(headed)
            .chain(stages)
            .filter(|_| chosen.is_none() && object.target.generation >= 10)
            .collect();
        let wide = kernels.iter().filter(|(_, size)| *size == 64).count();
        let usual = chosen.unwrap_or(if 2 * wide > kernels.len() { 64 } else { 32 });
        self.targets = [usual, 96 - usual].map(|size| self.targets[0].clone().with_wave_size(size));
        for (kernel, _) in kernels.into_iter().filter(|&(_, size)| size != usual) {
            let symbol = object.symbols[kernel as usize];
            let Home::Section(section) = symbol.home else { continue };
            let later = &self.order
                [self.order.partition_point(|entry| (entry.section, entry.offset) <= (section, symbol.value))..];
            let next = || {
                later
                    .iter()
                    .take_while(|entry| entry.section == section)
                    .find(|entry| object.symbols[entry.symbol as usize].kind >= FUNCTION)
            };
            let end = if symbol.size > 0 {
                symbol.value.saturating_add(symbol.size)
            } else {
                next().map_or(u64::MAX, |entry| entry.offset)
            };
            self.exceptions.push((section, symbol.value..end));
        }
        self.exceptions.sort_by_key(|(section, range)| (*section, range.start));
    }

    /// The index in `targets` for the code at `offset`.
    pub fn wave_at(&self, section: u32, offset: u64) -> usize {
        let after = self.exceptions.partition_point(|(own, range)| (*own, range.start) <= (section, offset));
        self.exceptions[..after].last().is_some_and(|(own, range)| *own == section && range.contains(&offset)).into()
    }

    pub fn decoder(&self, wave: usize) -> &Decoder {
        self.decoders[wave].get_or_init(|| Decoder::new(&self.targets[wave]))
    }

    /// Whether a linker makes this section anew.
    pub fn is_linkers_own(&self, section: &Section) -> bool {
        self.object.linked && matches!(&*section.name, b".got" | b".relro_padding")
    }

    /// Notes the directive for the descriptor `index`, if that gives its bytes, its symbol and its relocation.
    fn describe(&mut self, index: u32, kernel: u32, bytes: &[u8]) -> Option<()> {
        let (object, entry) = (self.object, ENTRY_OFFSET..ENTRY_OFFSET + 8);
        let (own, code) = (object.symbols[index as usize], object.symbols[kernel as usize]);
        let Home::Section(section) = own.home else { return None };
        let [reference] = self.references_in(section, own.value..own.value + descriptor::SIZE as u64) else {
            return None;
        };
        let leads_to_code = match reference.goal {
            Goal::Symbol(symbol) => symbol == kernel && reference.addend == ENTRY_OFFSET as i64,
            Goal::Section(section) => {
                code.home == Home::Section(section)
                    && reference.addend == code.value.wrapping_add(ENTRY_OFFSET as u64) as i64
            }
            Goal::Nothing => false,
        };
        let settings = Settings::decode(&self.targets[0], bytes);
        let mut again = settings.encode().ok()?;
        if object.linked {
            again[entry.clone()].copy_from_slice(&bytes[entry]);
        }
        let last = own.value + descriptor::SIZE as u64 - 1;
        let is_exact = again == bytes
            && leads_to_code
            && (reference.kind, reference.offset) == (relocation::REL64, own.value + ENTRY_OFFSET as u64)
            && matches!(self.symbols_up_to(section, last), [only] if only.symbol == index)
            && !self.renamed.contains_key(&index)
            && !self.renamed.contains_key(&kernel)
            && (code.visibility == PROTECTED || code.visibility != DEFAULT && own.visibility != DEFAULT);
        is_exact.then_some(())?;
        let mut text = b"\n\t.amdhsa_kernel ".to_vec();
        super::print_name(self.name(kernel), &mut text);
        for (field, value) in FIELDS.iter().zip(settings.values) {
            let Some(value) = value else { continue };
            ["\n\t\t", PREFIX, field.name, " "].into_iter().for_each(|word| text.put(word));
            text.put_int(value);
        }
        text.put("\n\t.end_amdhsa_kernel\n");
        self.descriptors.insert(index, text);
        self.protected_by_descriptor.extend((own.visibility == DEFAULT).then_some(kernel));
        Some(())
    }
}
