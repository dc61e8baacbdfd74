//! The summary that link-time optimisation reads: the `^0 = module: (…)` entries.
//!
//! Entries are kept as the trees that the text shows, so a field that a later release adds survives.

use crate::{Origin, StringId};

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
