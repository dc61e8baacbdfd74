//! The tables through which a loader finds symbols.

use super::is_exported;
use super::layout::Layout;
use crate::object::image::ENTRY_BYTES;
use crate::object::{Home, Object};
use object::elf;

const BLOOM_SHIFT: u32 = 26;

/// The symbols that a loader sees.
pub struct Exports {
    /// Each symbol's index in the object, and where its name starts in `names`.
    pub symbols: Vec<(u32, u32)>,
    /// For each symbol of the object, the number of its entry, or 0.
    pub numbers: Vec<u32>,
    pub names: Vec<u8>,
    pub gnu_hash: Vec<u8>,
    pub hash: Vec<u8>,
}

impl Exports {
    pub fn new(object: &Object) -> Self {
        let name = |index: u32| object.name(&object.symbols[index as usize]);
        let exported = (0..).zip(&object.symbols).filter(|(_, symbol)| is_exported(symbol));
        let mut names = vec![0];
        let (mut symbols, mut defined) = (Vec::new(), Vec::new());
        for (index, symbol) in exported {
            let (entry, name) = ((index, names.len() as u32), name(index));
            names.extend_from_slice(name);
            names.push(0);
            match symbol.home {
                Home::Undefined => symbols.push(entry),
                _ => defined.push((elf::gnu_hash(name), entry)),
            }
        }
        let buckets = (defined.len() as u32 / 4).max(1);
        defined.sort_by_cached_key(|(hash, _)| hash % buckets);
        let hashes: Vec<_> = defined.iter().map(|&(hash, _)| hash).collect();
        let gnu_hash = gnu_hash_table(&hashes, buckets, symbols.len() as u32 + 1);
        symbols.extend(defined.into_iter().map(|(_, entry)| entry));

        let count = symbols.len() + 1;
        let mut hash = vec![0u32; 2 + 2 * count];
        hash[..2].fill(count as u32);
        for (&(index, _), number) in symbols.iter().zip(1..) {
            let bucket = 2 + elf::hash(name(index)) as usize % count;
            hash[2 + count + number] = std::mem::replace(&mut hash[bucket], number as u32);
        }
        let mut numbers = vec![0; object.symbols.len()];
        symbols.iter().zip(1..).for_each(|(&(index, _), number)| numbers[index as usize] = number);
        Self { symbols, numbers, names, gnu_hash, hash: bytemuck::cast_slice(&hash).to_vec() }
    }
}

/// `hashes` are sorted by bucket, and belong to the symbols from number `first` on.
fn gnu_hash_table(hashes: &[u32], bucket_count: u32, first: u32) -> Vec<u8> {
    let mut filter = vec![0u64; (hashes.len() * 12 / 64 + 1).next_power_of_two()];
    let (mut buckets, mut chains) = (vec![0u32; bucket_count as usize], Vec::new());
    for (position, &hash) in hashes.iter().enumerate() {
        let word = hash as usize / 64 % filter.len();
        filter[word] |= 1 << (hash % 64) | 1 << ((hash >> BLOOM_SHIFT) % 64);
        let bucket = &mut buckets[(hash % bucket_count) as usize];
        if *bucket == 0 {
            *bucket = first + position as u32;
        }
        let is_last = hashes.get(position + 1).is_none_or(|next| next % bucket_count != hash % bucket_count);
        chains.push(hash & !1 | u32::from(is_last));
    }
    let header = [bucket_count, first, filter.len() as u32, BLOOM_SHIFT];
    [
        bytemuck::bytes_of(&header),
        bytemuck::cast_slice(&filter),
        bytemuck::cast_slice(&buckets),
        bytemuck::cast_slice(&chains),
    ]
    .concat()
}

/// The contents of `.dynamic`. The first `relative` relocations name no symbol.
pub fn directory(layout: &Layout, relative: u64) -> Vec<u8> {
    let part = |name| layout.named(name).map(|part| &layout.parts[part]);
    let (address, size) = (|name| part(name).map(|part| part.address), |name| part(name).map(|part| part.size));
    let entries = [
        (elf::DT_RELA, address(".rela.dyn")),
        (elf::DT_RELASZ, size(".rela.dyn")),
        (elf::DT_RELAENT, part(".rela.dyn").map(|_| ENTRY_BYTES)),
        (elf::DT_RELACOUNT, (relative > 0).then_some(relative)),
        (elf::DT_SYMTAB, address(".dynsym")),
        (elf::DT_SYMENT, Some(ENTRY_BYTES)),
        (elf::DT_STRTAB, address(".dynstr")),
        (elf::DT_STRSZ, size(".dynstr")),
        (elf::DT_GNU_HASH, address(".gnu.hash")),
        (elf::DT_HASH, address(".hash")),
        (elf::DT_INIT_ARRAY, address(".init_array")),
        (elf::DT_INIT_ARRAYSZ, size(".init_array")),
        (elf::DT_FINI_ARRAY, address(".fini_array")),
        (elf::DT_FINI_ARRAYSZ, size(".fini_array")),
        (elf::DT_NULL, Some(0)),
    ];
    entries
        .into_iter()
        .filter_map(|(tag, value)| Some([tag.0 as u64, value?]))
        .flatten()
        .flat_map(u64::to_le_bytes)
        .collect()
}
