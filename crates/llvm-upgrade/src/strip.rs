//! Removing debug info.

use crate::module_flags;
use irloom_llvm_ir::metadata::Draft;
use irloom_llvm_ir::{Attachment, KindId, Md, Module, NodeId, NodeKind};
use rustc_hash::FxHashMap;

/// Whether the module says that its debug info has today's format. LLVM strips any that does not.
pub fn has_current_debug_version(module: &Module) -> bool {
    module_flags::find(module, "Debug Info Version").and_then(|flag| module_flags::number_in(module, flag.value))
        == Some(3)
}

/// Removes what LLVM's stripping of debug info removes. Says whether there was any.
pub fn strip_debug_info(module: &mut Module) -> bool {
    let (strings, lists) = (&module.strings, module.metadata.named.len());
    module
        .metadata
        .named
        .retain(|list| !strings[list.name].starts_with(b"llvm.dbg.") && strings[list.name] != *b"llvm.gcov");
    let mut found = module.metadata.named.len() != lists;
    for global in module.globals_mut() {
        found |= global.attachment(KindId::DBG).is_some();
        global.attachments.retain(|attachment| attachment.kind != KindId::DBG);
    }

    let attachments = module.globals().filter_map(|(_, global)| global.body()).flat_map(|body| body.all_attachments());
    let loops: Vec<_> = attachments
        .filter(|(_, attachment)| attachment.kind == KindId::LOOP)
        .map(|(_, attachment)| attachment.node)
        .collect();
    let mut stripped = FxHashMap::default();
    loops.into_iter().for_each(|id| _ = without_locations(module, id, &mut stripped, 0));
    let heap_site = module.metadata.kinds.find(b"heapallocsite");
    let in_bodies = module.change_bodies(|_, _, body| {
        let mut found = !body.records().is_empty();
        body.clear_records();
        body.map_locations(|_| {
            found = true;
            None
        });
        body.map_attachments(|_, attachment| match attachment.kind {
            KindId::LOOP => Some(Attachment { node: stripped[&attachment.node]?, ..attachment }),
            kind => (kind != KindId::ASSIGN_ID && Some(kind) != heap_site).then_some(attachment),
        });
        found
    });
    module.merge_equal_nodes();
    found || in_bodies.contains(&true)
}

/// A loop's hints without the source locations among them. `None` if nothing else is left.
fn without_locations(
    module: &mut Module,
    id: NodeId,
    done: &mut FxHashMap<NodeId, Option<NodeId>>,
    depth: u32,
) -> Option<NodeId> {
    let node = module.metadata.get(id);
    if node.kind != NodeKind::Tuple || depth >= irloom_base::limits::NESTING {
        return *done.entry(id).or_insert((node.kind != NodeKind::Location).then_some(id));
    } else if let Some(&known) = done.get(&id) {
        return known;
    }
    done.insert(id, Some(id));
    let (old, mut draft): (Vec<Md>, _) = (node.operands().collect(), Draft::tuple([]));
    (draft.is_distinct, draft.origin) = (node.is_distinct, node.origin);
    let keep = |&operand: &Md| match operand.as_node() {
        Some(inner) => irloom_base::descend(depth, || without_locations(module, inner, done, depth + 1)).map(Md::from),
        None => Some(operand),
    };
    let kept: Vec<Md> = old.iter().filter_map(keep).collect();
    let result = (kept == old).then_some(id).or_else(|| {
        kept.iter().any(|&operand| operand != Md::from(id)).then(|| {
            kept.into_iter().for_each(|operand| draft.push_operand(operand));
            let new = module.metadata.push(&draft);
            module.metadata.map_operands(new, |operand| if operand == Md::from(id) { new.into() } else { operand });
            new
        })
    });
    done.insert(id, result);
    result
}
