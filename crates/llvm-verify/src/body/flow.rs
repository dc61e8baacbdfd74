//! Dominance, phis and branches.

use super::{Has, Scratch, Walk};

use crate::finding::{Explain, Fault, Subject, Verdict};
use irloom_llvm_ir::analysis::{Dominators, Predecessors};
use irloom_llvm_ir::{BlockId, EntityRef, Inst, InstId, Opcode, TypeId, Value, ValueKind};

impl Walk<'_, '_> {
    #[inline]
    pub fn predecessors(&mut self) -> &Predecessors {
        if !self.has.contains(Has::PREDECESSORS) {
            self.has |= Has::PREDECESSORS;
            self.checker.scratch.predecessors.compute(self.body);
        }
        &self.scratch.predecessors
    }

    /// Works out the dominators, which many functions never need.
    #[inline]
    pub(super) fn flow(&mut self) -> (&Predecessors, &Dominators) {
        if !self.has.contains(Has::DOMINATORS) {
            self.compute_dominators();
        }
        (&self.scratch.predecessors, &self.scratch.dominators)
    }

    #[inline(never)]
    fn compute_dominators(&mut self) {
        self.predecessors();
        self.has |= Has::DOMINATORS;
        let (body, scratch) = (self.body, &mut self.checker.scratch);
        scratch.dominators.compute(body, &scratch.predecessors);
        scratch.block_of.clear();
        body.blocks().for_each(|block| scratch.block_of.extend(body[block].insts().map(|_| block)));
    }

    /// The one block that every edge into `block` comes from.
    pub fn only_predecessor(&mut self, block: BlockId) -> Option<BlockId> {
        let sources = &self.predecessors()[block];
        sources.first().copied().filter(|first| sources.last() == Some(first))
    }

    /// The first instruction of `block` that is not a phi.
    #[inline]
    pub fn leader(&self, block: BlockId) -> InstId {
        let mut others = self.body[block].insts().filter(|&inst| self.body[inst].opcode != Opcode::Phi);
        others.next().expect("every block ends in a terminator")
    }

    /// Checks that each operand of anything but a phi can be used here, whatever its type.
    pub(super) fn check_operands(&mut self, block: BlockId, user: InstId, inst: Inst) -> Verdict {
        let operands = self.body.operands(inst);
        for &operand in operands {
            match operand.as_inst() {
                Some(def) => self.check_definition_reaches(def, block, Some(user))?,
                // A call may name what has no address, and says for itself where.
                None if inst.opcode.is_call() && operand.as_constant().is_some() => {}
                None => self.check_other_operand(operand)?,
            }
        }
        if inst.opcode.is_terminator() {
            require!(self.body.terminator(block) == Some(user), Terminator, "`{}` can only end a block", inst.opcode);
            if operands.contains(&BlockId::ENTRY.into()) {
                let fault = fault!(EntryBlock, "nothing can branch to the entry block");
                return Err(fault.see(Subject::Block(self.id, BlockId::ENTRY), "the entry block"));
            }
        }
        Ok(())
    }

    #[inline]
    fn check_other_operand(&self, operand: Value) -> Verdict {
        match operand.kind() {
            ValueKind::Constant(constant) => self.check_is_value(constant)?,
            ValueKind::Argument(_) => require!(!self.is_naked, Operand, "a `naked` function cannot use its arguments"),
            ValueKind::Placeholder(_) => refuse!(Operand, "an operand was never defined"),
            _ => {}
        }
        Ok(())
    }

    /// Checks that `def` has run before `user` in `block`, or with no `user` by the end of `block`.
    #[inline]
    fn check_definition_reaches(&mut self, def: InstId, block: BlockId, user: Option<InstId>) -> Verdict {
        let (body, inst) = (self.body, self.body[def]);
        if inst.ty == TypeId::VOID {
            return Err(
                fault!(Operand, "this `{}` has no result to use", inst.opcode).see(self.at(def), "defined here")
            );
        }
        let is_local = body[block].contains(def);
        let reaches = match (inst.opcode, body.operands(inst)) {
            (Opcode::Invoke, &[.., normal, _]) if let Some(normal) = normal.as_block() => {
                self.edge_dominates(body.block_of(def), normal, block)
            }
            _ if is_local => user.is_none_or(|user| def < user) || !self.flow().1.is_reachable(block),
            _ if body[BlockId::ENTRY].contains(def) => true,
            _ => {
                self.flow();
                self.scratch.dominators.dominates(self.scratch.block_of[def.index()], block)
            }
        };
        if reaches { Ok(()) } else { Err(self.not_dominated(def, is_local, user)) }
    }

    /// Whether every path to `block` takes the edge from `source` to `target`.
    fn edge_dominates(&mut self, source: BlockId, target: BlockId, block: BlockId) -> bool {
        self.flow();
        let (Scratch { predecessors, dominators, .. }, known) = (&self.checker.scratch, &mut self.only_ways_in);
        let sources = &predecessors[target];
        let is_only_way_in = || sources.iter().all(|&other| other == source || dominators.dominates(target, other));
        !dominators.is_reachable(block)
            || (dominators.dominates(target, block)
                && (sources.len() == 1 || *known.entry(source).or_insert_with(is_only_way_in)))
    }

    #[cold]
    fn not_dominated(&self, def: InstId, is_local: bool, user: Option<InstId>) -> Fault {
        let name = match self.body.name(def.into()) {
            [] => "an operand".into(),
            name => format!("`%{}`", irloom_llvm_text::describe_name(name)),
        };
        let fault = if user == Some(def) {
            fault!(Dominance, "{name} is used in its own definition, as only a phi can be")
        } else if self.body[def].opcode == Opcode::Invoke {
            fault!(Dominance, "{name} is used on a path where its `invoke` has not returned")
        } else if is_local {
            fault!(Dominance, "{name} is used before it is defined")
        } else if user.is_none() {
            fault!(Dominance, "{name} is not defined on every path to the block that it comes from")
        } else {
            fault!(Dominance, "{name} is not defined on every path to this use").help("merge the paths with a phi")
        };
        fault.see(self.at(def), "defined here")
    }

    pub(super) fn check_phi(&mut self, block: BlockId, phi: Inst) -> Verdict {
        let (entries, rest) = self.body.operands(phi).as_chunks();
        let fits = self.types.is_first_class(phi.ty) && !self.is_token_like(phi.ty) && phi.ty != TypeId::METADATA;
        require!(fits, Phi, "a phi cannot have the type {}", self.show(phi.ty));
        require!(rest.is_empty(), Operand, "a phi needs a block for each value");
        self.check_flags(phi)?;
        self.check_phi_sources(block, entries)?;
        for &[value, source] in entries {
            let found = self.type_of(value);
            require!(found == phi.ty, OperandType, "a phi of {} cannot take {}", self.show(phi.ty), self.show(found));
            match (value.as_inst(), source.as_block()) {
                (Some(def), Some(source)) if !self.returns_along(def, source, block) => {
                    self.check_definition_reaches(def, source, None)?;
                }
                _ => self.check_other_operand(value)?,
            }
        }
        Ok(())
    }

    /// Whether `def` is an `invoke` whose result comes to be on this very edge.
    fn returns_along(&self, def: InstId, source: BlockId, target: BlockId) -> bool {
        let inst = self.body[def];
        inst.opcode == Opcode::Invoke
            && self.body[source].contains(def)
            && matches!(self.body.operands(inst), &[.., normal, _] if normal == target.into())
    }

    fn check_phi_sources(&mut self, block: BlockId, entries: &[[Value; 2]]) -> Verdict {
        self.predecessors();
        let (function, scratch) = (self.id, &mut self.checker.scratch);
        let (sources, pairs) = (&scratch.predecessors[block], &mut scratch.pairs);
        pairs.clear();
        pairs.extend(entries.iter().map(|&[value, source]| (source, value)));
        pairs.sort_unstable();
        let blame = |fault: Fault, source: Value, label| match source.as_block() {
            Some(source) => Err(fault.see(Subject::Block(function, source), label)),
            None => Err(fault),
        };
        for index in 0..sources.len().max(pairs.len()) {
            let (edge, entry) = (sources.get(index).map(|&source| Value::from(source)), pairs.get(index));
            let previous = index.checked_sub(1).and_then(|previous| pairs.get(previous));
            match (edge, entry) {
                (Some(edge), Some(&(source, value))) if edge == source => {
                    if previous.is_some_and(|&(earlier, other)| earlier == source && other != value) {
                        return blame(
                            fault!(Phi, "this phi has two different values for one block"),
                            source,
                            "this block",
                        );
                    }
                }
                (_, Some(&(source, _))) if edge.is_none_or(|edge| source < edge) => {
                    return if previous.is_some_and(|&(earlier, _)| earlier == source) {
                        blame(
                            fault!(Phi, "this phi has more entries for a block than that has edges here"),
                            source,
                            "this block",
                        )
                    } else {
                        blame(
                            fault!(Phi, "this phi has an entry for a block that does not branch here"),
                            source,
                            "this block",
                        )
                    };
                }
                (Some(edge), _) => {
                    return blame(
                        fault!(Phi, "this phi needs an entry for each edge into its block"),
                        edge,
                        "one from here has none",
                    );
                }
                (None, _) => {}
            }
        }
        Ok(())
    }

    pub(super) fn check_return(&self, inst: Inst) -> Verdict {
        let found =
            if self.body.operands(inst).is_empty() { TypeId::VOID } else { self.type_of(self.operands::<1>(inst)?[0]) };
        let wanted = self.prototype.result;
        if found == wanted {
            return Ok(());
        }
        let fault = fault!(ReturnType, "the function returns {}, not {}", self.show(wanted), self.show(found));
        Err(fault.see(Subject::Global(self.id), "declared here"))
    }

    #[inline]
    pub(super) fn check_targets(&self, targets: &[Value]) -> Verdict {
        require!(
            targets.iter().all(|target| target.as_block().is_some()),
            OperandType,
            "control can only go on to a block"
        );
        Ok(())
    }

    pub(super) fn check_branch(&self, inst: Inst) -> Verdict {
        if let target @ [_] = self.body.operands(inst) {
            return self.check_targets(target);
        }
        let [condition, targets @ ..] = self.operands::<3>(inst)?;
        let found = self.type_of(condition);
        require!(found == TypeId::I1, OperandType, "the condition of `br` must be `i1`, not {}", self.show(found));
        self.check_targets(&targets)
    }

    pub(super) fn check_indirect_branch(&self, inst: Inst) -> Verdict {
        let (&address, targets) =
            need!(self.body.operands(inst).split_first(), Operand, "`indirectbr` needs an address");
        let found = self.type_of(address);
        require!(
            self.types.is_ptr(found),
            OperandType,
            "the address of `indirectbr` must be a pointer, not {}",
            self.show(found)
        );
        self.check_targets(targets)
    }

    pub(super) fn check_switch(&mut self, inst: Inst) -> Verdict {
        let ([[value, default], cases @ ..], []) = self.body.operands(inst).as_chunks() else {
            refuse!(Operand, "`switch` needs a value, a default, and a block for each case");
        };
        let ty = self.type_of(*value);
        require!(self.types.is_int(ty), OperandType, "`switch` needs an integer, not {}", self.show(ty));
        self.check_targets(&[*default])?;
        for &[case, target] in cases {
            let fits = self.type_of(case) == ty && self.number(case).is_some();
            require!(fits, SwitchCase, "each case must be a number of type {}", self.show(ty));
            self.check_targets(&[target])?;
        }
        let pairs = &mut self.checker.scratch.pairs;
        pairs.clear();
        pairs.extend(cases.iter().map(|&[case, target]| (case, target)));
        pairs.sort_unstable();
        // The order of constants' ids differs from run to run, so the message takes the least value.
        let repeated =
            pairs.windows(2).filter(|pair| pair[0].0 == pair[1].0).filter_map(|pair| pair[0].0.as_constant());
        let least = repeated.filter_map(|case| self.checker.module.constants.as_signed(case)).min();
        least.map_or(Ok(()), |case| refuse!(SwitchCase, "the case {case} is given twice"))
    }
}
