//! Attachments whose nodes have changed shape: `!tbaa` and `!llvm.loop`.

use irloom_base::{Diagnostic, limits, parallel};
use irloom_llvm_ir::metadata::Draft;
use irloom_llvm_ir::{Attachment, KindId, Md, Module, Node, NodeId, NodeKind, TypeId};
use rustc_hash::FxHashMap;

const OLD_HINTS: &[u8] = b"llvm.vectorizer.";

/// Whether a tag is just a type, as before tags had a base type and an offset.
fn is_scalar_tag(tag: Node<'_>) -> bool {
    tag.kind == NodeKind::Tuple
        && tag.operands().len() > 0
        && (tag.operand_at(0).as_node().is_none() || tag.operands().len() < 3)
}

/// Whether the type that an old tag is, and each of its parents, has a name and a parent, up to a root that has none.
fn leads_to_root(module: &Module, tag: NodeId) -> bool {
    let parent =
        |node: &Node<'_>| module.metadata.node(node.operand_at(1)).filter(|_| node.operand_at(0).as_string().is_some());
    let mut ancestors =
        std::iter::successors(Some(module.metadata.get(tag)), parent).take(limits::NESTING as usize).skip(1);
    ancestors.any(|node| node.operands().len() < 2)
}

/// What follows `llvm.vectorizer.` in a loop's hint.
fn old_hint(module: &Module, hint: Md) -> Option<&[u8]> {
    let hint = module.metadata.node(hint).filter(|hint| hint.kind == NodeKind::Tuple)?;
    module.strings[hint.operand_at(0).as_string()?].strip_prefix(OLD_HINTS)
}

fn is_old(module: &Module, Attachment { kind, node }: Attachment) -> bool {
    match kind {
        KindId::TBAA => is_scalar_tag(module.metadata.get(node)),
        KindId::LOOP => module.metadata.get(node).operands().any(|hint| old_hint(module, hint).is_some()),
        _ => false,
    }
}

/// Gives a warning if, as in LLVM, old tags that cannot be upgraded take all the others with them.
pub fn upgrade(module: &mut Module, may_drop_tags: bool) -> Option<Diagnostic> {
    if module.metadata.count() == 0 {
        return None;
    }
    let old = parallel::map(
        module.batches(),
        || (),
        |(), batch| {
            let attachments =
                module.batch(batch).filter_map(|(_, global)| global.body()).flat_map(|body| body.all_attachments());
            attachments
                .map(|(_, attachment)| attachment)
                .filter(|&attachment| is_old(module, attachment))
                .collect::<Vec<_>>()
        },
    );
    let is_broken = |old: &Attachment| old.kind == KindId::TBAA && !leads_to_root(module, old.node);
    let (drops_tags, mut upgraded) = (may_drop_tags && old.iter().flatten().any(is_broken), FxHashMap::default());
    for Attachment { kind, node } in old.into_iter().flatten() {
        upgraded
            .entry((kind, node))
            .or_insert_with(|| if kind == KindId::TBAA { access_tag(module, node) } else { loop_hints(module, node) });
    }
    if !upgraded.is_empty() {
        let replace = |old: Attachment| Attachment {
            node: upgraded.get(&(old.kind, old.node)).copied().unwrap_or(old.node),
            ..old
        };
        module.change_bodies(|_, _, body| {
            body.map_attachments(|_, old| Some(replace(old)).filter(|_| !drops_tags || old.kind != KindId::TBAA))
        });
    }
    drops_tags.then(|| {
        Diagnostic::warning("old-tbaa", "the `!tbaa` tags are dropped, as their old form has no meaning in LLVM 22")
    })
}

/// A tuple that errors place where `old` is.
fn push_like(module: &mut Module, old: NodeId, operands: impl IntoIterator<Item = Md>) -> NodeId {
    let mut draft = Draft::tuple(operands);
    draft.origin = module.metadata.get(old).origin;
    module.metadata.push(&draft)
}

fn access_tag(module: &mut Module, old: NodeId) -> NodeId {
    let offset = Md::from(module.constants.int(&module.types, TypeId::I64, 0));
    let (ty, is_constant) = match module.metadata.get(old).operands().collect::<Vec<_>>()[..] {
        [name, parent, is_constant] => (push_like(module, old, [name, parent]), Some(is_constant)),
        _ => (old, None),
    };
    push_like(module, old, [ty.into(), ty.into(), offset].into_iter().chain(is_constant))
}

fn loop_hints(module: &mut Module, old: NodeId) -> NodeId {
    let mut hints: Vec<Md> = module.metadata.get(old).operands().collect();
    for hint in &mut hints {
        let (Some(name), Some(node)) = (old_hint(module, *hint), hint.as_node()) else { continue };
        let name = if name == b"unroll" {
            b"llvm.loop.interleave.count".into()
        } else {
            [b"llvm.loop.vectorize.", name].concat()
        };
        let operands: Vec<Md> = [module.strings.intern(name).into()]
            .into_iter()
            .chain(module.metadata.get(node).operands().skip(1))
            .collect();
        *hint = push_like(module, node, operands).into();
    }
    push_like(module, old, hints)
}
