//! What the node of each kind of attachment holds.

use super::exactly;
use crate::checker::Checker;
use crate::finding::{Explain, Subject, Verdict};
use crate::type_facts::LARGEST_ALIGNMENT;
use irloom_llvm_ir::attribute::CaptureParts;
use irloom_llvm_ir::{GlobalId, GlobalKind, KindId, Md, Node, NodeId, NodeKind, TypeId};

fn is_string(operand: Md) -> bool {
    operand.as_string().is_some()
}

/// Whether a node has operands, and each passes `test`.
fn lists(node: Node, test: impl FnMut(Md) -> bool) -> bool {
    node.operands().len() > 0 && node.operands().all(test)
}

impl<'m> Checker<'m> {
    fn tuple(&self, operand: Md) -> Option<Node<'m>> {
        self.metadata.node(operand).filter(|node| node.kind == NodeKind::Tuple)
    }

    fn is_integer(&self, operand: Md) -> bool {
        self.integer(operand).is_some()
    }

    /// The one operand of `node`, if that is an integer of this width.
    fn sole_integer(&self, node: Node, bits: u32) -> Option<u64> {
        let [operand] = exactly(node)?;
        self.integer(operand)
            .filter(|_| operand.as_constant().and_then(|constant| self.int_width(constant)) == Some(bits))
    }

    pub(super) fn check_contents_of(&mut self, kind: KindId, id: NodeId, ty: TypeId) -> Verdict {
        let node = self.metadata.get(id);
        let (fits, what) = match kind {
            KindId::TBAA => return self.check_tbaa_tag(node),
            KindId::RANGE | KindId::ABSOLUTE_SYMBOL => {
                return self.check_ranges(node, ty, kind == KindId::ABSOLUTE_SYMBOL);
            }
            KindId::NOALIAS_ADDRSPACE => return self.check_ranges(node, TypeId::I32, false),
            KindId::ALIAS_SCOPE | KindId::NOALIAS => {
                return node.operands().try_for_each(|scope| self.check_alias_scope(scope));
            }
            KindId::NONNULL | KindId::NOFREE => (node.operands().len() == 0, "nothing"),
            KindId::DEREFERENCEABLE | KindId::DEREFERENCEABLE_OR_NULL => {
                (self.sole_integer(node, 64).is_some(), "one `i64`")
            }
            KindId::ALIGN => {
                let is_alignment = |bytes: u64| bytes.is_power_of_two() && bytes <= LARGEST_ALIGNMENT;
                (self.sole_integer(node, 64).is_some_and(is_alignment), "one `i64`, a power of two up to 2^32")
            }
            KindId::FPMATH => (self.is_accuracy(node), "one `float`, finite and above zero"),
            KindId::ACCESS_GROUP => {
                let is_group = |node: Node| node.is_distinct && node.operands().len() == 0;
                (
                    node.operands().all(|group| self.metadata.node(group).is_some_and(is_group)),
                    "groups, each a `distinct !{}`",
                )
            }
            KindId::ANNOTATION => {
                let is_note =
                    |note| is_string(note) || self.tuple(note).is_some_and(|words| words.operands().all(is_string));
                (node.kind == NodeKind::Tuple && lists(node, is_note), "one or more strings or tuples of strings")
            }
            KindId::CALLSITE => (lists(node, |frame| self.is_integer(frame)), "one or more integers"),
            KindId::MEMPROF => (
                lists(node, |block| self.metadata.node(block).is_some_and(|block| self.is_allocation_profile(block))),
                "one or more nodes, each with a stack of integers, a string, and any pairs of integers",
            ),
            KindId::CALLEE_TYPE => {
                let is_generalized = |name| self.text(name).is_some_and(|name| name.ends_with(b".generalized"));
                let is_type = |[offset, name]: [Md; 2]| self.integer(offset) == Some(0) && is_generalized(name);
                let fits = node.operands().all(|ty| self.metadata.node(ty).and_then(exactly).is_some_and(is_type));
                (fits, "nodes like `!{i64 0, !\"TYPE.generalized\"}`")
            }
            KindId::MMRA => {
                let is_tag =
                    |node: Node| exactly(node).is_some_and(|[prefix, suffix]| is_string(prefix) && is_string(suffix));
                let fits = is_tag(node) || node.operands().all(|tag| self.tuple(tag).is_some_and(is_tag));
                (fits && node.kind == NodeKind::Tuple, "two strings, or a list of such pairs")
            }
            KindId::CAPTURES => {
                let is_part =
                    |part| CaptureParts::KEYWORDS.iter().any(|(word, _)| self.text(part) == Some(word.as_bytes()));
                (lists(node, is_part), "one or more of the words that `captures(…)` takes, as strings")
            }
            KindId::ALLOC_TOKEN => (
                exactly(node).is_some_and(|[name, flag]| is_string(name) && self.is_integer(flag)),
                "a string and an integer",
            ),
            _ => (true, ""),
        };
        require!(fits, Metadata, "{} must hold {what}", self.kind_name(kind));
        Ok(())
    }

    fn is_accuracy(&self, node: Node) -> bool {
        let value = exactly(node)
            .and_then(|[value]| value.as_constant())
            .filter(|&id| self.module.constants[id].ty == TypeId::FLOAT);
        let value = value.and_then(|id| self.module.constants.bits(id)).map(|bits| f32::from_bits(bits as u32));
        value.is_some_and(|ulps| ulps.is_finite() && ulps > 0.0)
    }

    fn is_allocation_profile(&self, block: Node) -> bool {
        let are_integers = |node: Node| lists(node, |operand| self.is_integer(operand));
        let is_pair =
            |pair| self.metadata.node(pair).is_some_and(|pair| pair.operands().len() == 2 && are_integers(pair));
        self.metadata.node(block.operand_at(0)).is_some_and(are_integers)
            && is_string(block.operand_at(1))
            && block.operands().skip(2).all(is_pair)
    }

    fn check_alias_scope(&self, scope: Md) -> Verdict {
        // Both start with their name or themselves, and may end in a description.
        let is_headed = |id: NodeId, required: usize| {
            let (node, head) = (self.metadata.get(id), self.metadata.get(id).operand_at(0));
            let has_end = node.operands().len() == required
                || (node.operands().len() == required + 1 && is_string(node.operand_at(required)));
            has_end && (head == id.into() || is_string(head))
        };
        let scope = need!(scope.as_node(), AliasScope, "a list of alias scopes holds only nodes");
        match self.metadata.get(scope).operand_at(1).as_node().filter(|_| is_headed(scope, 2)) {
            Some(domain) if is_headed(domain, 1) => Ok(()),
            Some(domain) => {
                Err(fault!(AliasScope, "an alias domain holds a name or itself, and perhaps a description")
                    .about(Subject::Node(domain)))
            }
            None => {
                let fault =
                    fault!(AliasScope, "an alias scope holds a name or itself, its domain, and perhaps a description");
                Err(fault.about(Subject::Node(scope)))
            }
        }
    }

    pub(super) fn check_type_hash(&self, node: NodeId) -> Verdict {
        require!(
            self.sole_integer(self.metadata.get(node), 32).is_some(),
            Metadata,
            "`!kcfi_type` must hold one `i32`"
        );
        Ok(())
    }

    /// Checks `!associated` or `!implicit.ref`, which keep one global alive for another's sake.
    pub(super) fn check_reference(&self, owner: GlobalId, kind: KindId, node: NodeId) -> Verdict {
        let name = self.kind_name(kind);
        let pointer = exactly(self.metadata.get(node)).and_then(|[pointer]| pointer.as_constant());
        let pointer = pointer.filter(|&pointer| self.types.is_ptr(self.module.constants[pointer].ty));
        let mut pointer = need!(pointer, Metadata, "{name} must hold one pointer");
        // Aliases may form a cycle, which has its own error.
        for _ in self.module.globals() {
            match self.global_behind(pointer).map(|id| (id, &self.module[id].kind)) {
                Some((_, GlobalKind::Alias(target))) => pointer = *target,
                Some((id, _)) if id == owner => {
                    refuse!(Metadata, "{name} cannot name the global that it is attached to")
                }
                _ => break,
            }
        }
        Ok(())
    }
}
