//! Changing what a function has already.

use super::{Builder, Built, require};
use irloom_llvm_ir::analysis::Use;
use irloom_llvm_ir::{Align, Atomic, BlockId, BuildError, EntityRef, Flags, NodeId, Opcode, TypeId, Value};
use std::collections::HashSet;

/// What qualifies an instruction. Each of these returns the value that it is given.
impl Builder<'_> {
    /// Names an instruction, an argument or a block. A name that is taken gets a number, and the empty name is none.
    pub fn set_name(&mut self, value: impl Into<Value>, name: impl AsRef<[u8]>) -> Built {
        let (value, name) = (value.into(), name.as_ref());
        let has_result = self.type_of(value)? != TypeId::VOID;
        require!(value.is_local(), "only an instruction, an argument or a block has a local name");
        require!(has_result || name.is_empty(), "an instruction with no result cannot have a name");
        require!(!name.contains(&0), "a name cannot hold a zero byte");
        self.editor.set_unique_name(value, name);
        Ok(value)
    }

    /// Replaces the flags of an instruction, such as `nsw`, `inbounds`, `volatile` and `fast`.
    pub fn set_flags(&mut self, inst: impl Into<Value>, mut flags: Flags) -> Built {
        let id = self.inst(inst)?;
        let inst = self.editor[id];
        flags.set(Flags::NUSW, flags.intersects(Flags::NUSW | Flags::INBOUNDS));
        let refused = flags - inst.opcode.allowed_flags();
        if let Some((word, _)) = Flags::KEYWORDS.iter().find(|(_, flag)| refused.contains(*flag)) {
            return Err(BuildError::new(format!("`{}` cannot be `{word}`", inst.opcode)));
        }
        self.editor.set_inst(id, inst.with_flags(flags));
        Ok(id.into())
    }

    /// Sets the alignment of an access or an `alloca`, in bytes.
    pub fn set_align(&mut self, inst: impl Into<Value>, bytes: u64) -> Built {
        use Opcode::*;
        let id = self.inst_among(inst, &[Alloca, Load, Store, CmpXchg, AtomicRmw], "alignment")?;
        let align =
            Align::from_bytes(bytes).ok_or_else(|| BuildError::new("an alignment is a power of two up to 2^32"));
        self.editor.set_inst(id, self.editor[id].with_align(align?));
        Ok(id.into())
    }

    /// Makes a `load` or `store` atomic, or changes the scope and ordering of an instruction that is.
    pub fn set_atomic(&mut self, inst: impl Into<Value>, atomic: Atomic) -> Built {
        use Opcode::*;
        let id = self.inst_among(inst, &[Load, Store, Fence, CmpXchg, AtomicRmw], "ordering")?;
        require!(atomic.scope.index() < self.module.strings.count(), "the name of the scope is from another module");
        let inst = self.editor[id];
        let inst = self.editor.with_atomic(inst, atomic);
        self.editor.set_inst(id, inst);
        Ok(id.into())
    }

    /// Marks an `alloca` as `inalloca` or `swifterror`.
    pub fn set_alloca_marks(&mut self, alloca: impl Into<Value>, inalloca: bool, swifterror: bool) -> Built {
        let id = self.inst_among(alloca, &[Opcode::Alloca], "such marks")?;
        self.editor.set_inst(id, self.editor[id].with_alloca_marks(inalloca, swifterror));
        Ok(id.into())
    }

    /// Sets or removes an attachment, whose `kind` has no `!`.
    pub fn attach(&mut self, inst: impl Into<Value>, kind: impl AsRef<[u8]>, node: Option<NodeId>) -> Built {
        let id = self.inst(inst)?;
        node.map(|node| self.type_of(node)).transpose()?;
        require!(!kind.as_ref().is_empty(), "an attachment needs the name of its kind");
        self.editor.set_attachment(id, self.module.metadata.kinds.intern(kind.as_ref()), node);
        Ok(id.into())
    }
}

/// Editing.
impl Builder<'_> {
    /// The operands of this function's instructions that are `value`.
    pub fn uses(&mut self, value: impl Into<Value>) -> Vec<Use> {
        self.editor.uses(value)
    }

    /// Makes each use of `old` in this function a use of `new`, in debug records too. If `new` is an instruction that
    /// uses `old`, as when it checks or wraps it, it keeps that operand.
    pub fn replace_uses(&mut self, old: impl Into<Value>, new: impl Into<Value>) -> Built<()> {
        let old = old.into();
        let new = self.typed(new, self.type_of(old)?, "the replacement")?;
        let own = new.as_inst().map(|inst| (inst, self.editor.operands(self.editor[inst]).to_vec()));
        self.editor.replace_uses(old, new);
        if let Some((inst, operands)) = own.filter(|(_, operands)| operands.contains(&old)) {
            self.editor.set_operands(inst, &operands);
        }
        Ok(())
    }

    /// Changes one operand to another of its type. [`Opcode`] gives their order.
    pub fn set_operand(&mut self, inst: impl Into<Value>, position: usize, value: impl Into<Value>) -> Built<()> {
        let id = self.inst(inst)?;
        let operands = self.editor.operands(self.editor[id]);
        require!(position < operands.len(), "there is no operand {position}: the instruction has {}", operands.len());
        let ty = self.editor.type_of(operands[position], self.module);
        let value = self.typed(value, ty, format_args!("operand {position}"))?;
        self.editor.set_operand(id, position, value);
        Ok(())
    }

    /// Removes the values that a `phi` has from one block.
    pub fn remove_incoming(&mut self, phi: impl Into<Value>, from: BlockId) -> Built<()> {
        let phi = self.inst_among(phi, &[Opcode::Phi], "incoming values")?;
        let entries = self.editor.operands(self.editor[phi]).chunks(2);
        let kept: Vec<_> = entries.filter(|entry| entry.last() != Some(&from.into())).flatten().copied().collect();
        self.editor.set_operands(phi, &kept);
        Ok(())
    }

    /// Removes an instruction that no other uses. A debug record that describes it gets `poison`.
    pub fn erase(&mut self, inst: impl Into<Value>) -> Built<()> {
        let id = self.inst(inst)?;
        if let Some(one) = self.editor.uses(id).iter().find(|one| one.user != id) {
            let (opcode, user) = (self.editor[id].opcode, self.editor[one.user].opcode);
            return Err(BuildError::new(format!("this `{opcode}` is still used by `{user}`: replace its uses first")));
        }
        self.editor.erase(id);
        Ok(())
    }

    /// Moves an instruction to the builder's position.
    pub fn move_here(&mut self, inst: impl Into<Value>) -> Built<()> {
        self.editor.move_to(self.inst(inst)?, self.open_place()?);
        Ok(())
    }

    /// Moves `first` and the rest of its block to a new block, which the old one branches to. Phis further on are
    /// kept right.
    pub fn split_block(&mut self, first: impl Into<Value>, name: impl AsRef<[u8]>) -> Built<BlockId> {
        let first = self.inst(first)?;
        let opcode = self.editor[first].opcode;
        require!(opcode != Opcode::Phi && !opcode.is_pad(), "`{opcode}` has to stay at the start of its block");
        let block = self.editor.split_block(first);
        self.editor.set_unique_name(block.into(), name.as_ref());
        Ok(block)
    }

    /// Puts a new block on the edges from one block to another. Phis are kept right.
    pub fn split_edge(&mut self, from: BlockId, to: BlockId, name: impl AsRef<[u8]>) -> Built<BlockId> {
        let (body, from, to) = (&*self.editor, self.block(from)?, self.block(to)?);
        require!(body.successors(from).any(|next| next == to), "there is no edge between the two blocks");
        let is_indirect = body.terminator(from).is_some_and(|last| body[last].opcode == Opcode::IndirectBr);
        let first = body.insts_in(to).map(|inst| body[inst].opcode).find(|&opcode| opcode != Opcode::Phi);
        require!(!is_indirect, "an edge of `indirectbr` cannot be split");
        require!(!first.is_some_and(Opcode::is_pad), "an edge that an exception takes cannot be split");
        let block = self.editor.split_edges(&[(from, to)], name.as_ref())[0];
        self.editor.move_block_after(block, from);
        Ok(block)
    }

    /// Moves `block` to just before `next`. The first block is the entry.
    pub fn move_block_before(&mut self, block: BlockId, next: BlockId) -> Built<()> {
        self.editor.move_block_before(self.block(block)?, self.block(next)?);
        Ok(())
    }

    /// Moves `block` to just after `previous`.
    pub fn move_block_after(&mut self, block: BlockId, previous: BlockId) -> Built<()> {
        self.editor.move_block_after(self.block(block)?, self.block(previous)?);
        Ok(())
    }

    /// Removes blocks that no other branches to, and their entries in phis. Their values become `poison` wherever
    /// else they are used. A function that loses all its blocks becomes a declaration.
    pub fn erase_blocks(&mut self, blocks: &[BlockId]) -> Built<()> {
        let erased = blocks.iter().map(|&block| self.block(block)).collect::<Built<HashSet<_>>>()?;
        for &block in &erased {
            for Use { user, .. } in self.editor.uses(block) {
                let leads_here = self.editor[user].opcode.is_terminator();
                require!(
                    !leads_here || erased.contains(&self.editor.block_of(user)),
                    "a branch still leads to the block"
                );
            }
        }
        self.editor.erase_blocks(blocks);
        Ok(())
    }
}
