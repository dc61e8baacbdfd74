//! The tables that the rest of a file refers to by index.

use crate::dialect::Class;
use crate::model::{Node, Str};
use hashbrown::HashTable;
use irloom_base::hash::{self, widen};
use std::cmp::Reverse;

/// What can be [`Numbered`].
pub(super) trait Key: Eq {
    fn hash(&self) -> u32;
}

impl Key for &[u8] {
    fn hash(&self) -> u32 {
        hash::of_name(self)
    }
}

impl Key for (&[u8], Str) {
    fn hash(&self) -> u32 {
        hash::of_counted(self.0, self.1.as_u32())
    }
}

/// Distinct items, numbered in the order in which they came.
pub(super) struct Numbered<T> {
    pub items: Vec<T>,
    /// The index and the hash of each.
    indices: HashTable<(u32, u32)>,
}

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Self { items: Vec::new(), indices: HashTable::new() }
    }
}

impl<T: Key> Numbered<T> {
    #[inline]
    fn find(&self, item: &T, hash: u32) -> Option<usize> {
        let found = self.indices.find(widen(hash), |&(index, own)| own == hash && self.items[index as usize] == *item);
        found.map(|&(index, _)| index as usize)
    }

    #[inline]
    pub fn index(&mut self, item: T) -> usize {
        let hash = item.hash();
        self.find(&item, hash).unwrap_or_else(|| {
            self.indices.insert_unique(widen(hash), (self.items.len() as u32, hash), |&(_, hash)| widen(hash));
            self.items.push(item);
            self.items.len() - 1
        })
    }

    pub fn contains(&self, item: &T) -> bool {
        self.find(item, item.hash()).is_some()
    }

    /// Adds an item at the next index, even if it is there already.
    pub fn pin(&mut self, item: T) {
        if self.contains(&item) { self.items.push(item) } else { _ = self.index(item) }
    }
}

/// The index in the file of each attribute and type.
pub(super) struct Indices(Vec<u32>);

impl Indices {
    #[inline]
    pub fn index(&self, node: impl Into<Node>) -> usize {
        self.0[node.into().index()] as usize
    }
}

/// The attributes and types to write: nodes of the context, and after those the writer's own dictionaries.
pub(super) struct EntryTable {
    counts: Vec<u32>,
    /// The table that each is in, and the index of its dialect.
    groups: Vec<(Class, u32)>,
    indices: Vec<u32>,
    /// In the order in which they were first counted.
    pub counted: Vec<Node>,
    pub own_dictionaries: Vec<Vec<(Str, Node)>>,
}

impl EntryTable {
    pub fn new(nodes: usize) -> Self {
        Self {
            counts: vec![0; nodes],
            groups: Vec::new(),
            indices: Vec::new(),
            counted: Vec::new(),
            own_dictionaries: Vec::new(),
        }
    }

    pub fn add_dictionary(&mut self, entries: Vec<(Str, Node)>) -> Node {
        self.own_dictionaries.push(entries);
        self.counts.push(0);
        Node(self.counts.len() as u32 - 1)
    }

    /// Notes that something refers to `node` so many `times`.
    #[inline]
    pub fn count(&mut self, node: impl Into<Node>, times: u32) {
        let node = node.into();
        let count = &mut self.counts[node.index()];
        if *count == 0 {
            self.counted.push(node);
        }
        *count = count.saturating_add(times);
    }

    pub fn set_group(&mut self, node: Node, class: Class, dialect: usize) {
        self.groups.resize(self.counts.len(), (Class::Attr, 0));
        self.groups[node.index()] = (class, dialect as u32);
    }

    pub fn dialect(&self, node: Node) -> usize {
        self.groups[node.index()].1 as usize
    }

    /// Gives indices to the `pinned` nodes, and then to the others of a `class`, and lists them all.
    ///
    /// The most used get the shortest indices. Among indices of one length, each dialect's stand together.
    pub fn assign(&mut self, pinned: Vec<Node>, class: Class) -> Vec<Node> {
        self.indices.resize(self.counts.len(), u32::MAX);
        (0..pinned.len()).rev().for_each(|index| self.indices[pinned[index].index()] = index as u32);
        let others = self
            .counted
            .iter()
            .filter(|node| self.groups[node.index()].0 == class && self.indices[node.index()] == u32::MAX);
        // Rough counts do as well as exact ones, and few distinct keys sort quickly.
        let mut others: Vec<_> =
            others.map(|&node| (self.counts[node.index()].ilog2(), self.groups[node.index()].1, node)).collect();
        others.sort_by_key(|other| Reverse(other.0));
        let (first, mut nodes) = (pinned.len(), pinned);
        let ends = [0, 1 << 6, 1 << 7, 1 << 14, usize::MAX].map(|end| end.saturating_sub(first).min(others.len()));
        ends.array_windows().for_each(|&[start, end]| others[start..end].sort_by_key(|other| other.1));
        nodes.extend(others.iter().map(|other| other.2));
        (first..nodes.len()).for_each(|index| self.indices[nodes[index].index()] = index as u32);
        nodes
    }

    pub fn indices(&self) -> Indices {
        Indices(self.indices.clone())
    }

    pub fn is_assigned(&self) -> bool {
        !self.indices.is_empty()
    }

    #[inline]
    pub fn index(&self, node: impl Into<Node>) -> usize {
        self.indices[node.into().index()] as usize
    }
}
