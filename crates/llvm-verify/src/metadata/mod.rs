//! Metadata other than debug info.

mod attachments;
mod contents;
mod named;
mod profile;
mod ranges;
mod tbaa;
mod uses;

pub use named::integer_flag;
pub use tbaa::TbaaFields;
pub use uses::keep_used;

use crate::checker::Checker;
use crate::finding::{Explain, Subject, Verdict};
use irloom_llvm_ir::{EntityRef, Md, Node, NodeId, NodeKind};
use std::ops::Range;

/// The operands of a node that has just `N`.
fn exactly<const N: usize>(node: Node) -> Option<[Md; N]> {
    (node.operands().len() == N).then(|| std::array::from_fn(|position| node.operand_at(position)))
}

impl Checker<'_> {
    /// The rules that hold for a node wherever it is used.
    pub fn check_nodes(&mut self, batch: Range<usize>) {
        let trip_count = self.module.strings.find("llvm.loop.estimated_trip_count").map(Md::from);
        for id in batch.map(NodeId::new) {
            let verdict = match self.metadata.kind(id) {
                NodeKind::Missing => continue,
                NodeKind::Tuple if trip_count.is_none() => continue,
                NodeKind::Tuple if Some(self.metadata.get(id).operand_at(0)) == trip_count => self.check_trip_count(id),
                NodeKind::Tuple => continue,
                _ => self.check_debug_node(id),
            };
            self.results.if_used.extend(verdict.about(Subject::Node(id)).err());
        }
    }

    fn check_trip_count(&self, id: NodeId) -> Verdict {
        let width = exactly(self.metadata.get(id)).and_then(|[_, count]| self.int_width(count.as_constant()?));
        require!(
            width.is_some_and(|bits| bits <= 32),
            Metadata,
            "an estimated trip count is one integer of at most 32 bits"
        );
        Ok(())
    }
}
