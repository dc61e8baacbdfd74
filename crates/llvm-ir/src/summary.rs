//! The summary that link-time optimisation reads: the `^0 = module: (…)` entries.
//!
//! Entries are kept as the trees that the text shows.

use crate::{GlobalId, Module, Origin, StringId, Strings};
use rustc_hash::FxHashMap;

/// One part of an entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    /// A keyword, such as `external`.
    Word(StringId),
    /// A number.
    Number(i128),
    /// A quoted string.
    String(StringId),
    /// `^N`: the entry with this number.
    Reference(u32),
    /// `name: item`
    Field(StringId, Box<Item>),
    /// A keyword before an item, as in `readonly ^1`.
    Qualified(StringId, Box<Item>),
    /// `(items)`
    List(Vec<Item>),
    /// `[first, last]`
    Range(i128, i128),
}

/// `^number = kind: item`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The number that other entries know it by.
    pub number: u32,
    /// What it describes.
    pub kind: EntryKind,
    /// What it says.
    pub item: Item,
    /// Where it is.
    pub origin: Origin,
}

keywords! {
    /// What an entry describes.
    EntryKind {
        Module => "module",
        Global => "gv",
        CompatibleVTable => "typeidCompatibleVTable",
        TypeId => "typeid",
        Flags => "flags",
        BlockCount => "blockcount",
    }
}

/// The entries of a module. Most modules have none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// The entries, in order.
    pub entries: Vec<Entry>,
}

impl Item {
    /// The value of the field `name` of a list.
    pub fn field(&self, name: &str, strings: &Strings) -> Option<&Self> {
        let Self::List(items) = self else { return None };
        items.iter().find_map(|item| match item {
            Self::Field(field, value) if strings[*field] == *name.as_bytes() => Some(&**value),
            _ => None,
        })
    }

    /// Shows `visit` the number of each `^N` inside.
    pub fn for_each_reference(&mut self, mut visit: impl FnMut(&mut u32)) {
        let mut pending = vec![self];
        while let Some(item) = pending.pop() {
            match item {
                Self::Reference(number) => visit(number),
                Self::Field(_, inner) | Self::Qualified(_, inner) => pending.push(inner),
                Self::List(items) => pending.extend(items.iter_mut().rev()),
                _ => {}
            }
        }
    }
}

/// The number by which link-time optimisation knows a name: the start of its MD5 hash.
pub fn guid_of(name: &[u8]) -> u64 {
    u128::from_le_bytes(md5::compute(name).0) as u64
}

/// The number by which link-time optimisation knows a global. That of a local one depends on the source file.
pub fn global_guid(module: &Module, global: GlobalId) -> u64 {
    let name = module.name(global);
    let name = name.strip_prefix(b"\x01").unwrap_or(name);
    if !module[global].linkage.is_local() {
        return guid_of(name);
    }
    let file = module.source_filename.as_deref().filter(|file| !file.is_empty()).unwrap_or(b"<unknown>");
    guid_of(&[file, b";", name].concat())
}

impl Entry {
    /// The number by which link-time optimisation knows the global or the type that the entry describes.
    pub fn guid(&self, module: &Module) -> Option<u64> {
        match *self.item.field("name", &module.strings).or_else(|| self.item.field("guid", &module.strings))? {
            Item::Number(guid) => Some(guid as u64),
            Item::String(name) => Some(match module.global_named(name).filter(|_| self.kind == EntryKind::Global) {
                Some(global) => global_guid(module, global),
                None => guid_of(&module.strings[name]),
            }),
            _ => None,
        }
    }
}

/// Sorts and numbers the entries as LLVM does, and ends them with the count of blocks that it always gives.
pub fn put_in_order(module: &mut Module) {
    let mut entries = std::mem::take(&mut module.summary.entries);
    if !entries.is_empty() && !entries.iter().any(|entry| entry.kind == EntryKind::BlockCount) {
        entries.push(Entry {
            number: u32::MAX,
            kind: EntryKind::BlockCount,
            item: Item::Number(0),
            origin: Origin::NONE,
        });
    }
    entries.retain(|entry| (entry.kind, &entry.item) != (EntryKind::Flags, &Item::Number(0)));
    entries.sort_by_cached_key(|entry| {
        let text = |field| {
            if let Some(Item::String(text)) = entry.item.field(field, &module.strings) {
                &module.strings[*text]
            } else {
                &[]
            }
        };
        match entry.kind {
            EntryKind::Module => (entry.kind, text("path"), None),
            EntryKind::CompatibleVTable => (entry.kind, text("name"), None),
            _ => (entry.kind, &[][..], entry.guid(module)),
        }
    });
    let numbers: FxHashMap<u32, u32> = entries.iter().map(|entry| entry.number).zip(0..).collect();
    for (entry, number) in entries.iter_mut().zip(0..) {
        entry.number = number;
        entry.item.for_each_reference(|old| *old = numbers.get(old).copied().unwrap_or(*old));
    }
    module.summary.entries = entries;
}
