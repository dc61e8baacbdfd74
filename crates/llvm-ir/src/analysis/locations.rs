//! Places in the source, from debug info.

use crate::{Field, Md, Module, Node, NodeId, NodeKind};
use std::iter::successors;

/// A place in one function of the source. What the debug info leaves out is empty or zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SourceLocation<'a> {
    /// The `!DISubprogram` of the function.
    pub subprogram: Option<NodeId>,
    /// The function's name in the source.
    pub function: &'a [u8],
    /// The folder that `file` is relative to, unless that is absolute.
    pub directory: &'a [u8],
    /// The file.
    pub file: &'a [u8],
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}

/// Where the `!DILocation` `location` is, and then each call through which that code was inlined. The last place is
/// in the function that now holds the code. Any other kind of node gives nothing.
pub fn source_locations(module: &Module, location: NodeId) -> impl Iterator<Item = SourceLocation<'_>> {
    let text = |node: Option<Node<'_>>, field| {
        node.and_then(|node| node.operand(field).as_string()).map_or(&[][..], |text| &module.strings[text])
    };
    let locations = chain(module, location.into(), Field::InlinedAt);
    locations.take_while(|(_, node)| node.kind == NodeKind::Location).map(move |(_, location)| {
        let scope = location.operand(Field::Scope);
        let file = module.metadata.node(scope).and_then(|scope| module.metadata.node(scope.operand(Field::File)));
        let subprogram = chain(module, scope, Field::Scope).find(|(_, node)| node.kind == NodeKind::Subprogram);
        SourceLocation {
            subprogram: subprogram.map(|(id, _)| id),
            function: text(subprogram.map(|(_, node)| node), Field::Name),
            directory: text(file, Field::Directory),
            file: text(file, Field::Filename),
            line: location.number(Field::Line) as u32,
            column: location.number(Field::Column) as u32,
        }
    })
}

/// The nodes that `link` leads through from `first`. In an invalid module they may form a ring, which ends the walk
/// within a few turns: it remembers the node at each power of two, and stops on meeting that again.
fn chain(module: &Module, first: Md, link: Field) -> impl Iterator<Item = (NodeId, Node<'_>)> {
    let open = |operand: Md| operand.as_node().map(|id| (id, module.metadata.get(id)));
    let (mut steps, mut remembered) = (0u64, None);
    successors(open(first), move |&(id, node)| {
        steps += 1;
        if steps.is_power_of_two() {
            remembered = Some(id);
        }
        open(node.operand(link)).filter(|&(next, _)| Some(next) != remembered)
    })
}
