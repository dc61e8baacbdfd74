//! Metadata: tuples, debug-info nodes, named lists and attachments.

pub mod dwarf;
mod fields;
mod kinds;
mod merge;
mod node;
mod schema;

pub use fields::FieldValue;
pub use kinds::{Attachment, KindId, Kinds};
pub use node::{Draft, Md, MdKind, Node, NodeId};
pub use schema::{ABSENT, Field, FieldSpec, Form, NodeKind, Schema};

use crate::{Origin, StringId, Strings};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug)]
struct Header {
    kind: NodeKind,
    is_distinct: bool,
    /// Which of the arrays of words holds the node.
    store: u16,
    start: u32,
    len: u32,
    origin: Origin,
}

const _: () = assert!(size_of::<Header>() == 16);

impl Header {
    const MISSING: Self =
        Self { kind: NodeKind::Missing, is_distinct: false, store: 0, start: 0, len: 0, origin: Origin::NONE };

    /// Appends the words of `node` to `words`.
    #[inline]
    fn append(node: Node<'_>, words: &mut Vec<u32>) -> Self {
        let Node { kind, is_distinct, origin, .. } = node;
        let header =
            Self { kind, is_distinct, store: 0, start: words.len() as u32, len: node.words.len() as u32, origin };
        words.extend_from_slice(node.words);
        header
    }

    #[inline]
    fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

/// `!name = !{nodes}`
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedNode {
    /// Its name, without the `!`.
    pub name: StringId,
    /// Its nodes.
    pub nodes: Vec<NodeId>,
    /// Where it is first defined.
    pub origin: Origin,
}

/// Nodes that one thread has read, for [`Metadata::absorb`] to take over without copying them.
#[derive(Debug, Default)]
pub struct Batch {
    nodes: Vec<(NodeId, Header)>,
    words: Vec<u32>,
}

impl Batch {
    /// The nodes that it defines.
    pub fn ids(&self) -> impl Iterator<Item = NodeId> {
        self.nodes.iter().map(|&(id, _)| id)
    }

    /// Adds the definition of `id`.
    #[inline]
    pub fn push(&mut self, id: NodeId, node: Node<'_>) {
        self.nodes.push((id, Header::append(node, &mut self.words)));
    }
}

/// The metadata of a module.
///
/// [`push`](Self::push) does not look for an equal node. [`Module::merge_equal_nodes`](crate::Module::merge_equal_nodes)
/// does that for all of them at once.
#[derive(Clone, Debug, Default)]
pub struct Metadata {
    headers: Vec<Header>,
    stores: Vec<Vec<u32>>,
    uniqued: merge::Uniqued,
    /// The named lists, in order.
    pub named: Vec<NamedNode>,
    /// The kinds of attachment.
    pub kinds: Kinds,
    /// Whether something refers to a node that a reader could not supply, and reported. Any finding about the
    /// metadata might then be a mere consequence.
    pub is_damaged: bool,
}

impl Metadata {
    /// One more than the largest id. Some ids may be [`NodeKind::Missing`].
    #[inline]
    pub fn count(&self) -> usize {
        self.headers.len()
    }

    /// Whether `id` is a node of this module.
    pub fn has(&self, id: NodeId) -> bool {
        self.headers.get(id.0 as usize).is_some_and(|header| header.kind != NodeKind::Missing)
    }

    /// What kind of node `id` is.
    #[inline]
    pub fn kind(&self, id: NodeId) -> NodeKind {
        self.headers[id.0 as usize].kind
    }

    /// The node `id`.
    #[inline]
    pub fn get(&self, id: NodeId) -> Node<'_> {
        let header @ Header { kind, is_distinct, origin, .. } = self.headers[id.0 as usize];
        let words = self.stores.get(usize::from(header.store)).map_or(&[][..], |store| &store[header.range()]);
        Node { kind, is_distinct, origin, words }
    }

    /// The node that an operand is, if it is one.
    #[inline]
    pub fn node(&self, operand: Md) -> Option<Node<'_>> {
        operand.as_node().map(|id| self.get(id))
    }

    /// Every node, also those that nothing refers to.
    pub fn iter(&self) -> impl Iterator<Item = (NodeId, Node<'_>)> {
        (0..self.count() as u32)
            .map(|id| (NodeId(id), self.get(NodeId(id))))
            .filter(|(_, node)| node.kind != NodeKind::Missing)
    }

    /// The list called `name`, which has no `!`.
    pub fn find_named(&self, name: &str, strings: &Strings) -> Option<&NamedNode> {
        self.named.iter().find(|list| strings[list.name] == *name.as_bytes())
    }

    /// Makes the ids below `count` exist. The new ones are missing until they are [`set`](Self::set).
    pub fn grow(&mut self, count: usize) {
        self.headers.resize(count.max(self.count()), Header::MISSING);
    }

    /// Adds a node.
    pub fn push(&mut self, draft: &Draft) -> NodeId {
        let id = NodeId(self.count() as u32);
        self.headers.push(Header::MISSING);
        self.set(id, draft);
        id
    }

    /// Changes a node, for everything that refers to it.
    pub fn set(&mut self, id: NodeId, draft: &Draft) {
        if self.stores.is_empty() {
            self.stores.push(Vec::new());
        }
        let store = self.stores.len() - 1;
        self.headers[id.0 as usize] =
            Header { store: store as u16, ..Header::append(draft.view(), &mut self.stores[store]) };
    }

    /// Makes one of the named lists that have the same name, as LLVM does. Readers call this.
    pub fn join_lists(&mut self) {
        let mut places = FxHashMap::default();
        for list in std::mem::take(&mut self.named) {
            let place = *places.entry(list.name).or_insert(self.named.len());
            match self.named.get_mut(place) {
                Some(earlier) => earlier.nodes.extend(list.nodes),
                None => self.named.push(list),
            }
        }
    }

    /// Takes over the nodes of a batch, whose ids must [exist](Self::grow). If an id has a node already, that
    /// stays, and `repeated` hears of the id and of where the other definition is.
    pub fn absorb(&mut self, batch: Batch, mut repeated: impl FnMut(NodeId, Origin)) {
        let mut offset = 0;
        if batch.nodes.is_empty() {
            return;
        } else if let Some(last) = self.stores.get_mut(usize::from(u16::MAX)) {
            offset = last.len() as u32;
            last.extend(batch.words);
        } else {
            self.stores.push(batch.words);
        }
        let store = (self.stores.len() - 1) as u16;
        for (id, header) in batch.nodes {
            match &mut self.headers[id.0 as usize] {
                slot if slot.kind == NodeKind::Missing => {
                    *slot = Header { store, start: header.start + offset, ..header }
                }
                _ => repeated(id, header.origin),
            }
        }
    }

    /// Passes each operand of one node through `replace`.
    pub fn map_operands(&mut self, id: NodeId, mut replace: impl FnMut(Md) -> Md) {
        let header = self.headers[id.0 as usize];
        if let Some(store) = self.stores.get_mut(usize::from(header.store)) {
            let operands = &mut store[header.range()][node::first_operand(header.kind, header.len as usize)..];
            operands.iter_mut().for_each(|word| *word = replace(Md(*word)).0);
        }
    }

    pub(crate) fn map_nodes(&mut self, replace: impl Fn(NodeId) -> NodeId) {
        for id in 0..self.count() as u32 {
            self.map_operands(NodeId(id), |operand| operand.as_node().map_or(operand, |node| replace(node).into()));
        }
        self.named.iter_mut().flat_map(|list| &mut list.nodes).for_each(|node| *node = replace(*node));
    }
}
