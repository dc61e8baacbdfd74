//! The tables that hold each string, attribute, type and operation name once.

use super::{AttrKind, FileRange, Integer, Location, Opaque, Signedness, TypeKind};
use crate::dialect::{OpLayout, Release};
use cranelift_entity::{PrimaryMap, entity_impl};
use hashbrown::HashTable;
use irloom_base::hash::{self, widen};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;
use std::sync::Arc;

/// An attribute or a location. Within one [`Context`], equal attributes have equal ids.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Attr(u32);
entity_impl!(Attr, "attr");

/// A type. Within one [`Context`], equal types have equal ids.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(u32);
entity_impl!(Type, "type");

/// A string of bytes. It converts to the string attribute with those bytes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Str(u32);
entity_impl!(Str, "str");

/// The name of an operation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct OpName(u32);
entity_impl!(OpName, "name");

/// A string, attribute or type. The three share one numbering, in which parts come before the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Node(pub u32);

impl Node {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl From<Attr> for Node {
    fn from(attr: Attr) -> Self {
        Self(attr.0)
    }
}

impl From<Type> for Node {
    fn from(ty: Type) -> Self {
        Self(ty.0)
    }
}

impl From<Str> for Node {
    fn from(string: Str) -> Self {
        Self(string.0)
    }
}

impl From<Str> for Attr {
    fn from(string: Str) -> Self {
        Self(string.0)
    }
}

// Every context starts with these, in this order.
impl Attr {
    /// `{}`
    pub const EMPTY_DICTIONARY: Self = Self(0);
    /// `loc(unknown)`
    pub const UNKNOWN_LOCATION: Self = Self(1);
    /// `unit`
    pub const UNIT: Self = Self(2);
}

impl Type {
    /// `none`
    pub const NONE: Self = Self(3);
}

impl Str {
    /// The string of no bytes.
    pub const EMPTY: Self = Self(4);
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Entry {
    Attr(AttrKind),
    Type(TypeKind),
}

impl Entry {
    fn hash(&self) -> u32 {
        match self {
            Self::Attr(AttrKind::String(bytes)) => hash::of_name(bytes),
            &Self::Attr(AttrKind::Location(Location::File(FileRange { file, start, end }))) => {
                hash::of_counted((file, start.1, end.0.wrapping_sub(start.0), end.1), start.0)
            }
            Self::Attr(kind) => FxBuildHasher.hash_one(kind) as u32,
            Self::Type(kind) => FxBuildHasher.hash_one(kind) as u32,
        }
    }

    /// The dialect, unless it is a builtin attribute or type that the model has a kind for.
    pub fn dialect<'a>(&'a self, context: &'a Context) -> Option<&'a [u8]> {
        match self {
            Self::Attr(AttrKind::Encoded(encoded)) | Self::Type(TypeKind::Encoded(encoded)) => {
                Some(encoded.encoding.dialect.as_bytes())
            }
            Self::Attr(AttrKind::Text(text)) | Self::Type(TypeKind::Text(text)) => Some(context.bytes(text.dialect)),
            _ => self.opaque().map(|opaque| context.bytes(opaque.dialect)),
        }
    }

    pub fn opaque(&self) -> Option<&Opaque> {
        match self {
            Self::Attr(AttrKind::Opaque(opaque)) | Self::Type(TypeKind::Opaque(opaque)) => Some(opaque),
            _ => None,
        }
    }

    /// Visits the attributes and types that this one's text shows, in the order of the text.
    pub fn for_each_part(&self, context: &Context, visit: &mut impl FnMut(Node)) {
        match self {
            Self::Attr(kind) => kind.for_each_part(visit),
            Self::Type(kind) => kind.for_each_part(context, visit),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct OpNameData {
    pub name: Str,
    /// What the dialect's table says of the operation.
    pub layout: Option<Arc<OpLayout>>,
    /// The file's writer did not know the operation, and stored its properties as one attribute.
    pub unregistered: bool,
}

/// Holds each string, attribute, type and operation name of a module once.
///
/// Ids are valid only in the context that made them; another's id may make a method panic.
#[derive(Clone, Debug)]
pub struct Context {
    entries: Vec<Entry>,
    /// For each entry, the first attribute that has it as its newest part, or 0. Most attributes that occur once are
    /// made of something that was just added. They are found here, and spare the large table its misses of the cache.
    first_wholes: Vec<u32>,
    /// The index and hash of each other entry. With the hash at hand, growing the table reads no entry.
    index: HashTable<(u32, u32)>,
    pub(crate) op_names: PrimaryMap<OpName, OpNameData>,
    op_name_index: FxHashMap<Str, OpName>,
    pub(crate) release: Release,
}

impl Context {
    pub(crate) fn new(release: Release) -> Self {
        let (entries, first_wholes, index, op_names, op_name_index) = Default::default();
        let mut context = Self { entries, first_wholes, index, op_names, op_name_index, release };
        context.add_attr(AttrKind::Dictionary(Box::default()));
        context.add_attr(AttrKind::Location(Location::Unknown));
        context.add_attr(AttrKind::Unit);
        context.add_type(TypeKind::None);
        context.add_string("");
        context
    }

    pub(crate) fn reserve(&mut self, entries: usize) {
        self.entries.reserve(entries);
        self.first_wholes.reserve(entries);
        self.index.reserve(entries / 2, |&(_, hash)| widen(hash));
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub(crate) fn entry(&self, node: Node) -> &Entry {
        &self.entries[node.index()]
    }

    fn find(&self, hash: u32, matches: impl Fn(&Entry) -> bool) -> Option<u32> {
        let found = self.index.find(widen(hash), |slot| slot.1 == hash && matches(&self.entries[slot.0 as usize]));
        found.map(|slot| slot.0)
    }

    fn append(&mut self, entry: Entry) -> u32 {
        self.entries.push(entry);
        self.first_wholes.push(0);
        self.entries.len() as u32 - 1
    }

    fn push(&mut self, hash: u32, entry: Entry) -> u32 {
        self.index.insert_unique(widen(hash), (self.entries.len() as u32, hash), |&(_, hash)| widen(hash));
        self.append(entry)
    }

    fn intern(&mut self, entry: Entry) -> u32 {
        let mut newest = 0;
        if let Entry::Attr(kind) = &entry {
            kind.for_each_part(&mut |part| newest = newest.max(part.index()));
        }
        match self.first_wholes.get_mut(newest).filter(|_| newest > 0) {
            Some(whole @ 0) => {
                *whole = self.entries.len() as u32;
                return self.append(entry);
            }
            Some(&mut whole) if self.entries[whole as usize] == entry => return whole,
            _ => {}
        }
        let hash = entry.hash();
        self.find(hash, |known| *known == entry).unwrap_or_else(|| self.push(hash, entry))
    }

    /// The id of a string.
    pub fn add_string(&mut self, bytes: impl AsRef<[u8]>) -> Str {
        let (bytes, hash) = (bytes.as_ref(), hash::of_name(bytes.as_ref()));
        let found = self.find(hash, |known| matches!(known, Entry::Attr(AttrKind::String(known)) if **known == *bytes));
        Str(found.unwrap_or_else(|| self.push(hash, Entry::Attr(AttrKind::String(bytes.into())))))
    }

    /// The id of an attribute. A dictionary's entries are put in the order of their names.
    pub fn add_attr(&mut self, mut kind: AttrKind) -> Attr {
        if let AttrKind::Dictionary(entries) = &mut kind {
            entries.sort_by_key(|&(name, _)| self.bytes(name));
        }
        Attr(self.intern(Entry::Attr(kind)))
    }

    /// The id of a dictionary whose entries are in the order of their names already.
    pub(crate) fn add_sorted_dictionary(&mut self, entries: Box<[(Str, Attr)]>) -> Attr {
        Attr(self.intern(Entry::Attr(AttrKind::Dictionary(entries))))
    }

    /// The id of a type.
    pub fn add_type(&mut self, kind: TypeKind) -> Type {
        Type(self.intern(Entry::Type(kind)))
    }

    /// The id of a location.
    pub fn add_location(&mut self, location: Location) -> Attr {
        self.add_attr(AttrKind::Location(location))
    }

    /// The id of a signless integer type.
    pub fn add_integer_type(&mut self, width: u32) -> Type {
        self.add_type(TypeKind::Integer { width, signedness: Signedness::Signless })
    }

    /// The id of an attribute of a signless integer type. With a `width` of 1 it is `true` or `false`.
    pub fn add_integer(&mut self, width: u32, value: i64) -> Attr {
        let ty = self.add_integer_type(width);
        self.add_attr(AttrKind::Integer { ty, value: Integer::from(value) })
    }

    /// The id of an operation's full name, such as `func.call`.
    pub fn add_op_name(&mut self, full_name: impl AsRef<[u8]>) -> OpName {
        let name = self.add_string(&full_name);
        *self.op_name_index.entry(name).or_insert_with(|| {
            let layout = self.release.layouts(full_name.as_ref()).first().cloned();
            self.op_names.push(OpNameData { name, layout, unregistered: false })
        })
    }

    /// What an attribute is.
    pub fn attr(&self, attr: Attr) -> &AttrKind {
        match self.entry(attr.into()) {
            Entry::Attr(kind) => kind,
            Entry::Type(_) => panic!("{attr} is from another context"),
        }
    }

    /// What a type is.
    pub fn ty(&self, ty: Type) -> &TypeKind {
        match self.entry(ty.into()) {
            Entry::Type(kind) => kind,
            Entry::Attr(_) => panic!("{ty} is from another context"),
        }
    }

    /// The bytes of a string.
    pub fn bytes(&self, string: Str) -> &[u8] {
        match self.attr(string.into()) {
            AttrKind::String(bytes) => bytes,
            _ => panic!("{string} is from another context"),
        }
    }

    /// The string that an attribute is, if it is one.
    pub fn as_string(&self, attr: Attr) -> Option<Str> {
        matches!(self.attr(attr), AttrKind::String(_)).then_some(Str(attr.0))
    }

    /// The bytes of an operation's full name.
    pub fn op_name(&self, name: OpName) -> &[u8] {
        self.bytes(self.op_names[name].name)
    }

    pub(crate) fn layout(&self, name: OpName) -> Option<&OpLayout> {
        self.op_names[name].layout.as_deref()
    }

    /// The entries of a dictionary, in the order of their names. Any other attribute has none.
    pub fn dictionary(&self, attr: Attr) -> &[(Str, Attr)] {
        match self.attr(attr) {
            AttrKind::Dictionary(entries) => entries,
            _ => &[],
        }
    }

    /// The value that a dictionary has under `name`.
    pub fn lookup(&self, dictionary: Attr, name: impl AsRef<[u8]>) -> Option<Attr> {
        let entries = self.dictionary(dictionary);
        let index = entries.binary_search_by(|&(key, _)| self.bytes(key).cmp(name.as_ref())).ok()?;
        Some(entries[index].1)
    }

    /// Whether an attribute can stand where a location is asked for. Dialects may define locations of their own.
    pub(crate) fn may_be_location(&self, attr: Attr) -> bool {
        matches!(
            self.attr(attr),
            AttrKind::Location(_) | AttrKind::Text(_) | AttrKind::Encoded(_) | AttrKind::Opaque(_)
        )
    }

    /// Moves the attributes that are part of what the operation `name` is into its properties, as MLIR does.
    pub(crate) fn gather_properties(
        &mut self,
        name: OpName,
        attributes: Attr,
        properties: Option<Attr>,
    ) -> (Attr, Option<Attr>) {
        let data = &self.op_names[name];
        let Some(layout) = data.layout.clone().filter(|_| !data.unregistered) else { return (attributes, properties) };
        let properties = properties.filter(|&properties| properties != Attr::EMPTY_DICTIONARY);
        self.move_to_properties(attributes, properties, |key| layout.has_inherent(key))
    }

    /// Moves the `attributes` that `is_property` picks into `properties`, where those have no such entry.
    pub(crate) fn move_to_properties(
        &mut self,
        attributes: Attr,
        properties: Option<Attr>,
        is_property: impl Fn(&[u8]) -> bool,
    ) -> (Attr, Option<Attr>) {
        let known = properties.unwrap_or(Attr::EMPTY_DICTIONARY);
        let moves =
            |&(name, _): &(Str, Attr)| is_property(self.bytes(name)) && self.lookup(known, self.bytes(name)).is_none();
        if !matches!(self.attr(known), AttrKind::Dictionary(_)) || !self.dictionary(attributes).iter().any(moves) {
            return (attributes, properties);
        }
        let (mut moved, kept): (Vec<_>, Vec<_>) = self.dictionary(attributes).iter().copied().partition(moves);
        moved.extend_from_slice(self.dictionary(known));
        (self.add_attr(AttrKind::Dictionary(kept.into())), Some(self.add_attr(AttrKind::Dictionary(moved.into()))))
    }
}
