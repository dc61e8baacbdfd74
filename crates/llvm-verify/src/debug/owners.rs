//! The subprogram that a scope or a source location lies in.

use crate::checker::Checker;
use irloom_llvm_ir::{EntityRef, Field, Node, NodeId, NodeKind};

const UNKNOWN: u32 = 0;
/// For a chain that breaks off or goes round, and for one that is being followed.
const NOWHERE: u32 = u32::MAX;

/// For each node, one more than its subprogram's id. Chains of scopes and of inlining have any length, and many
/// share their ends.
#[derive(Default)]
pub struct Owners {
    known: Vec<u32>,
    path: Vec<NodeId>,
}

/// What a lexical block lies in, or a location lies in once it is inlined.
#[inline]
pub(super) fn enclosing(node: Node) -> Option<NodeId> {
    match node.kind {
        NodeKind::Location => node.operand(Field::InlinedAt).as_node().or_else(|| node.operand(Field::Scope).as_node()),
        NodeKind::LexicalBlock | NodeKind::LexicalBlockFile => node.operand(Field::Scope).as_node(),
        _ => None,
    }
}

impl Checker<'_> {
    /// The subprogram that a local scope lies in, or that a location ends up in once it is inlined.
    #[inline]
    pub(super) fn owner(&mut self, start: NodeId) -> Option<NodeId> {
        let found = match self.owners.known.get(start.index()) {
            None | Some(&UNKNOWN) => self.follow_owners(start),
            Some(&found) => found,
        };
        (found != NOWHERE).then(|| NodeId::new(found as usize - 1))
    }

    #[inline(never)]
    fn follow_owners(&mut self, start: NodeId) -> u32 {
        let (metadata, Owners { known, path }) = (self.metadata, &mut self.owners);
        if known.is_empty() {
            *known = vec![UNKNOWN; metadata.count()];
        }
        let mut current = start;
        let found = loop {
            let node = match known[current.index()] {
                UNKNOWN => metadata.get(current),
                found => break found,
            };
            path.push(current);
            if node.kind == NodeKind::Subprogram {
                break current.index() as u32 + 1;
            }
            let Some(next) = enclosing(node) else { break NOWHERE };
            known[current.index()] = NOWHERE;
            current = next;
        };
        path.drain(..).for_each(|node| known[node.index()] = found);
        found
    }

    /// The subprogram of the `scope:` of a variable, label or location.
    #[inline]
    pub(super) fn owner_of_scope(&mut self, node: NodeId) -> Option<NodeId> {
        self.owner(self.metadata.get(node).operand(Field::Scope).as_node()?)
    }
}
