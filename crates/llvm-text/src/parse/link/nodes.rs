//! Metadata nodes, named lists and kinds of attachment.

use super::Linker;
use crate::parse::output::Output;
use crate::parse::shared::Shared;
use irloom_llvm_ir::metadata::Kinds;
use irloom_llvm_ir::{Attachment, EntityRef, NodeId, NodeKind};
use rustc_hash::{FxHashMap, FxHashSet};

impl Linker<'_> {
    pub(super) fn add_nodes(&mut self, shared: &Shared, chunks: &mut [Output]) {
        let (metadata, mut repeats) = (&mut self.module.metadata, Vec::new());
        metadata.grow(shared.node_count());
        for chunk in chunks.iter_mut() {
            metadata.absorb(std::mem::take(&mut chunk.nodes), |id, origin| repeats.push((id, origin)));
            metadata.named.append(&mut chunk.named_nodes);
        }
        metadata.join_lists();
        for (id, origin) in repeats {
            if let Some((number, _)) = shared.node_number(id) {
                self.redefinition(origin, format_args!("`!{number}`"), self.module.metadata.get(id).origin);
            }
        }
        let broken: FxHashSet<u32> = chunks.iter().flat_map(|chunk| chunk.broken_nodes.iter().copied()).collect();
        for id in (0..shared.node_count()).map(NodeId::new) {
            if self.module.metadata.kind(id) == NodeKind::Missing
                && let Some((number, Some(first_use))) = shared.node_number(id)
            {
                self.module.metadata.is_damaged = true;
                if !broken.contains(&number) {
                    self.report(first_use, "undefined-metadata", format_args!("`!{number}` is not defined"));
                }
            }
        }
        self.order_kinds(chunks);
    }

    /// Threads number the kinds as they meet them, but they are printed in the order of the file.
    fn order_kinds(&mut self, chunks: &[Output]) {
        let (old, ordered) = (&self.module.metadata.kinds, Kinds::default());
        let mut renumbered = FxHashMap::default();
        for &kind in chunks.iter().flat_map(|chunk| &chunk.kinds) {
            renumbered.entry(kind).or_insert_with(|| ordered.intern(old.name(kind)));
        }
        if renumbered.iter().all(|(old, new)| old == new) {
            return;
        }
        self.module.metadata.kinds = ordered;
        let moved =
            |old: Attachment| Attachment { kind: renumbered.get(&old.kind).copied().unwrap_or(old.kind), ..old };
        self.module.change_bodies(|_, _, body| body.map_attachments(|_, old| Some(moved(old))));
        for global in self.module.globals_mut() {
            global.attachments.iter_mut().for_each(|attachment| *attachment = moved(*attachment));
            global.attachments.sort_by_key(|attachment| attachment.kind);
        }
    }
}
