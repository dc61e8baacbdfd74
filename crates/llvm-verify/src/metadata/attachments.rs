//! What each kind of attachment can be attached to.

use crate::body::Walk;
use crate::checker::{Checker, Shared};
use crate::finding::{Explain, Subject, Verdict};
use irloom_llvm_ir::Opcode::*;
use irloom_llvm_ir::attribute::Memory;
use irloom_llvm_ir::{
    Attachment, AttrKind, Global, GlobalId, GlobalKind, InstId, KindId, NodeId, NodeKind, Opcode, TypeId,
};

const CALLS: &[Opcode] = &[Call, Invoke, CallBr];

/// The instructions that can have an attachment of `kind`, unless all can.
fn carriers(kind: KindId) -> Option<&'static [Opcode]> {
    Some(match kind {
        KindId::TBAA => &[Load, Store, Call, VaArg, AtomicRmw, CmpXchg],
        KindId::RANGE => &[Load, Call, Invoke],
        KindId::NONNULL | KindId::ALIGN => &[Load],
        KindId::DEREFERENCEABLE | KindId::DEREFERENCEABLE_OR_NULL => &[Load, IntToPtr],
        KindId::INVARIANT_GROUP => &[Load, Store],
        KindId::NOALIAS_ADDRSPACE => &[Load, Store, AtomicRmw, CmpXchg, Call],
        KindId::MMRA => &[Load, Store, AtomicRmw, CmpXchg, Fence, Call, Invoke, CallBr],
        KindId::NOFREE => &[IntToPtr],
        KindId::CAPTURES => &[Store],
        KindId::MEMPROF | KindId::CALLSITE | KindId::CALLEE_TYPE | KindId::ALLOC_TOKEN => CALLS,
        _ => return None,
    })
}

impl Checker<'_> {
    pub fn kind_name(&self, kind: KindId) -> String {
        format!("`!{}`", String::from_utf8_lossy(self.metadata.kinds.name(kind)))
    }

    pub fn check_global_attachments(&mut self, id: GlobalId, global: &Global) {
        for (index, &attachment) in global.attachments.iter().enumerate() {
            let is_repeat = index > 0 && global.attachments[index - 1].kind == attachment.kind;
            self.run(Subject::Global(id), |checker| checker.check_global_attachment(id, attachment, is_repeat));
        }
    }

    fn check_global_attachment(
        &mut self,
        id: GlobalId,
        Attachment { kind, node }: Attachment,
        is_repeat: bool,
    ) -> Verdict {
        let (global, user) = (&self.module[id], Subject::Global(id));
        if global.function().is_some() && kind != KindId::DBG {
            self.look_for_locations(node);
        }
        match (kind, &global.kind) {
            (_, GlobalKind::Alias(_)) => refuse!(AttachmentPlace, "an alias cannot have {}", self.kind_name(kind)),
            (KindId::DBG | KindId::PROF, GlobalKind::IFunc(_)) => {
                refuse!(AttachmentPlace, "an ifunc cannot have {}", self.kind_name(kind))
            }
            (KindId::DBG, _) => self.check_global_debug_info(global, node, is_repeat),
            (KindId::PROF | KindId::KCFI_TYPE, GlobalKind::Function(function)) => {
                require!(
                    kind != KindId::PROF || function.body.is_some(),
                    AttachmentPlace,
                    "a declaration cannot have `!prof`"
                );
                require!(
                    !is_repeat || function.body.is_none(),
                    AttachmentPlace,
                    "a function can have only one {}",
                    self.kind_name(kind)
                );
                let verdict =
                    if kind == KindId::PROF { self.check_entry_count(node) } else { self.check_type_hash(node) };
                verdict.about(Subject::Node(node)).see(user, "attached here")
            }
            (KindId::ASSOCIATED | KindId::IMPLICIT_REF, _) => {
                let fits = kind == KindId::ASSOCIATED || !global.is_declaration();
                require!(fits, AttachmentPlace, "a declaration cannot have `!implicit.ref`");
                self.check_reference(id, kind, node).about(Subject::Node(node)).see(user, "attached here")
            }
            (KindId::ABSOLUTE_SYMBOL, _) => {
                let bits = self.module.data_layout.pointer(self.module.address_space(global)).bits;
                self.check_contents(user, kind, node, self.types.int(bits))
            }
            _ => Ok(()),
        }
    }

    /// Notes the tuples under `root` that hold a source location. Passes that strip debug info would miss it there.
    fn look_for_locations(&mut self, root: NodeId) {
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            if self.metadata.kind(id) == NodeKind::Tuple && self.passed.insert(Shared::HoldsNoLocation(id)) {
                for operand in self.metadata.get(id).operands().filter_map(|operand| operand.as_node()) {
                    if self.metadata.kind(operand) == NodeKind::Location {
                        let fault = fault!(DebugLocation, "a `!DILocation` cannot stand in this kind of attachment");
                        self.results.if_used.push(fault.about(Subject::Node(id)));
                    }
                    pending.push(operand);
                }
            }
        }
    }

    /// Checks a node as an attachment of `kind` about a value of type `ty`. A fault is reported at the node, once.
    pub fn check_contents(&mut self, user: Subject, kind: KindId, node: NodeId, ty: TypeId) -> Verdict {
        if !self.passed.insert(Shared::Attachment(kind, node, ty)) {
            return Ok(());
        }
        self.look_for_locations(node);
        self.check_contents_of(kind, node, ty).about(Subject::Node(node)).see(user, "used here")
    }
}

impl Walk<'_, '_> {
    #[inline(never)]
    pub fn check_attachments(&mut self) {
        for (id, attachment) in self.body.all_attachments() {
            self.run_at(id, |walk| walk.check_attachment(id, attachment));
        }
    }

    fn check_attachment(&mut self, id: InstId, Attachment { kind, node }: Attachment) -> Verdict {
        let (inst, user) = (self.body[id], self.at(id));
        if let Some(opcodes) = carriers(kind).filter(|opcodes| !opcodes.contains(&inst.opcode)) {
            let opcodes: Vec<_> = opcodes.iter().map(|opcode| opcode.keyword()).collect();
            refuse!(
                AttachmentPlace,
                "{} is for `{}`, not for `{}`",
                self.kind_name(kind),
                opcodes.join("`, `"),
                inst.opcode
            );
        }
        let (fits, what) = match kind {
            KindId::ASSIGN_ID if self.facts.has_current_debug_info => return self.check_assignment_mark(id, node),
            KindId::ABSOLUTE_SYMBOL => return Ok(()),
            KindId::LOOP => return self.check_loop_locations(node),
            KindId::RANGE => {
                let ty = self.types.scalar(inst.ty);
                return self.check_contents(user, kind, node, ty);
            }
            KindId::PROF => return self.check_profile(inst, node).about(Subject::Node(node)).see(user, "used here"),
            KindId::NONNULL
            | KindId::ALIGN
            | KindId::DEREFERENCEABLE
            | KindId::DEREFERENCEABLE_OR_NULL
            | KindId::NOFREE => (self.types.is_ptr(inst.ty), "a result that is a pointer"),
            KindId::FPMATH => (self.is_floats(inst.ty), "a floating-point result"),
            KindId::CAPTURES => (
                self.body.operands(inst).first().is_some_and(|&value| self.types.is_ptr(self.type_of(value))),
                "a store of a pointer",
            ),
            KindId::MMRA => {
                let is_pure = |site| {
                    self.function_sets(&site).iter().any(|set| set.int(AttrKind::Memory).map(Memory) == Some(Memory(0)))
                };
                (!self.call_site(id).is_some_and(is_pure), "an instruction that touches memory")
            }
            _ => (true, ""),
        };
        require!(fits, AttachmentPlace, "{} needs {what}", self.kind_name(kind));
        self.check_contents(user, kind, node, TypeId::VOID)
    }
}
