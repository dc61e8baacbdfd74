//! Attributes of functions, results, parameters, calls and variables.

mod kinds;
mod suitability;
mod values;

pub use kinds::{AttrKind, Payload, Positions};
pub use suitability::{TYPE_RULES, TypeRule};
pub use values::{ALLOC_KINDS, Access, AllocSize, CaptureParts, Captures, FP_CLASSES, Location, Memory, VScaleRange};

use crate::{ConstId, StringId, Strings, TypeId};
use irloom_base::Interner;
use smallvec::SmallVec;
use std::ops::Index;

/// One attribute. [`AttrKind::payload`] says which variant each kind uses.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    /// A bare keyword.
    Flag(AttrKind),
    /// A keyword with a number, in the encoding of bitcode. Alignments are in bytes.
    Int(AttrKind, u64),
    /// A keyword with a type.
    Type(AttrKind, TypeId),
    /// `range(iN lower, upper)`, with two integer constants.
    Range(ConstId, ConstId),
    /// `initializes((start, end), …)`
    Initializes(Box<[(i64, i64)]>),
    /// `"key"="value"`, or just `"key"` when the value is empty.
    String(StringId, StringId),
}

impl Attribute {
    /// Its kind, unless it is a string.
    #[inline]
    pub fn kind(&self) -> Option<AttrKind> {
        match *self {
            Self::Flag(kind) | Self::Int(kind, _) | Self::Type(kind, _) => Some(kind),
            Self::Range(..) => Some(AttrKind::Range),
            Self::Initializes(_) => Some(AttrKind::Initializes),
            Self::String(..) => None,
        }
    }
}

/// The attributes at one position, at most one of each kind or key, in the order in which they are printed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttrSet {
    kinds: u128,
    attributes: Box<[Attribute]>,
}

impl AttrSet {
    /// The attributes.
    #[inline]
    pub fn attributes(&self) -> &[Attribute] {
        &self.attributes
    }

    /// The [`bit`](AttrKind::bit) of each kind that is present.
    #[inline]
    pub fn kinds(&self) -> u128 {
        self.kinds
    }

    /// Whether `kind` is present.
    #[inline]
    pub fn has(&self, kind: AttrKind) -> bool {
        self.kinds & kind.bit() != 0
    }

    /// The attribute of `kind`.
    #[inline]
    pub fn get(&self, kind: AttrKind) -> Option<&Attribute> {
        self.has(kind).then(|| self.attributes.iter().find(|attribute| attribute.kind() == Some(kind)))?
    }

    /// The number that `kind` carries.
    pub fn int(&self, kind: AttrKind) -> Option<u64> {
        if let Attribute::Int(_, value) = self.get(kind)? { Some(*value) } else { None }
    }

    /// The type that `kind` carries.
    pub fn ty(&self, kind: AttrKind) -> Option<TypeId> {
        if let Attribute::Type(_, ty) = self.get(kind)? { Some(*ty) } else { None }
    }

    /// The keys and values of the string attributes.
    pub fn strings(&self) -> impl Iterator<Item = (StringId, StringId)> {
        self.attributes.iter().filter_map(|attribute| match *attribute {
            Attribute::String(key, value) => Some((key, value)),
            _ => None,
        })
    }

    /// The value of the string attribute `key`.
    pub fn string<'a>(&self, key: &str, strings: &'a Strings) -> Option<&'a [u8]> {
        self.strings().find(|&(name, _)| strings[name] == *key.as_bytes()).map(|(_, value)| &strings[value])
    }
}

id! {
    /// An [`AttrSet`] of a module.
    AttrSetId
}

impl AttrSetId {
    /// The set with no attributes.
    pub const EMPTY: Self = Self(0);

    /// Whether the set has no attributes.
    #[inline]
    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }
}

impl Default for AttrSetId {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// Every set of attributes of a module, each once.
#[derive(Clone, Debug)]
pub struct AttrSets(Interner<AttrSet>);

impl Default for AttrSets {
    fn default() -> Self {
        let sets = Self(Interner::default());
        sets.0.intern_by::<[Attribute]>(&[], |_| false, AttrSet::default);
        sets
    }
}

impl AttrSets {
    /// The set of `attributes`, in any order. Of two with one kind or key, the later counts.
    pub fn intern(&self, attributes: impl IntoIterator<Item = Attribute>, strings: &Strings) -> AttrSetId {
        let order = |attribute: &Attribute| match *attribute {
            Attribute::String(key, _) => (u8::MAX, &strings[key]),
            _ => (attribute.kind().map_or(0, AttrKind::rank), &[][..]),
        };
        let mut attributes: SmallVec<[_; 8]> = attributes.into_iter().collect();
        attributes.sort_by_key(order);
        attributes.dedup_by(|later, kept| {
            let is_repeat = order(later) == order(kept);
            if is_repeat {
                std::mem::swap(later, kept);
            }
            is_repeat
        });
        let kinds = attributes.iter().filter_map(Attribute::kind).fold(0, |kinds, kind| kinds | kind.bit());
        let matches = |set: &AttrSet| *set.attributes == *attributes;
        AttrSetId(self.0.intern_by(&attributes[..], matches, || AttrSet { kinds, attributes: attributes[..].into() }))
    }

    /// `set` with `more` attributes, which replace any of their kind or key.
    pub fn with(&self, set: AttrSetId, more: impl IntoIterator<Item = Attribute>, strings: &Strings) -> AttrSetId {
        self.intern(self[set].attributes.iter().cloned().chain(more), strings)
    }

    /// `set` with only the attributes that pass `keep`.
    pub fn filtered(&self, set: AttrSetId, keep: impl Fn(&Attribute) -> bool, strings: &Strings) -> AttrSetId {
        let attributes = self[set].attributes.iter();
        if attributes.clone().all(&keep) { set } else { self.intern(attributes.filter(|a| keep(a)).cloned(), strings) }
    }

    /// One more than the largest id.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Every set, also those that nothing has.
    pub fn iter(&self) -> impl Iterator<Item = (AttrSetId, &AttrSet)> {
        self.0.iter().map(|(index, set)| (AttrSetId(index), set))
    }
}

impl Index<AttrSetId> for AttrSets {
    type Output = AttrSet;

    #[inline]
    fn index(&self, id: AttrSetId) -> &AttrSet {
        self.0.get(id.0)
    }
}

/// The attributes of a function or a call, at all positions.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttrList {
    /// Those of the function as a whole.
    pub function: AttrSetId,
    /// Those of its result.
    pub result: AttrSetId,
    params: SmallVec<[AttrSetId; 4]>,
}

impl AttrList {
    /// A list with these sets.
    pub fn new(function: AttrSetId, result: AttrSetId, params: &[AttrSetId]) -> Self {
        let used = params.iter().rposition(|set| !set.is_empty()).map_or(0, |last| last + 1);
        Self { function, result, params: params[..used].into() }
    }

    /// Those of each parameter, up to the last that has any.
    #[inline]
    pub fn params(&self) -> &[AttrSetId] {
        &self.params
    }

    /// Those of the parameter at `position`.
    #[inline]
    pub fn param(&self, position: usize) -> AttrSetId {
        self.params.get(position).copied().unwrap_or_default()
    }

    /// Replaces those of the parameter at `position`.
    pub fn set_param(&mut self, position: usize, set: AttrSetId) {
        self.params.resize(self.params.len().max(position + 1), AttrSetId::EMPTY);
        self.params[position] = set;
        *self = Self::new(self.function, self.result, &self.params);
    }

    /// The sets of the function, the result and each parameter.
    pub fn sets(&self) -> impl Iterator<Item = AttrSetId> {
        [self.function, self.result].into_iter().chain(self.params.iter().copied())
    }
}
