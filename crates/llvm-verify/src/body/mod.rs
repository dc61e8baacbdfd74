//! Function bodies. One pass checks each instruction; the rare features that need another get it afterwards.

mod bundles;
mod calls;
mod constraints;
mod convergence;
mod flow;
mod funclets;
mod inline_asm;
mod instructions;
mod memory;
mod pads;
mod shapes;
mod swift_error;
mod tail_calls;
mod values;

pub use calls::CallSite;

use crate::checker::Checker;
use crate::finding::{Explain, Subject, Verdict};
use crate::functions::Prototype;
use irloom_llvm_ir::analysis::{Dominators, Predecessors};
use irloom_llvm_ir::{
    AttrKind, BlockId, Body, EntityRef, Function, GlobalId, Inst, InstId, KindId, NodeId, NodeKind, Opcode, TypeId,
    Value,
};
use rustc_hash::FxHashMap;
use shapes::{Place, Shapes, Stop};
use std::ops::{Deref, DerefMut};

/// Storage that serves one body after another.
#[derive(Default)]
pub struct Scratch {
    predecessors: Predecessors,
    dominators: Dominators,
    block_of: Vec<BlockId>,
    pairs: Vec<(Value, Value)>,
    shapes: Shapes,
    /// For each call signature, the kinds of callee that it has passed with.
    signatures: Vec<u8>,
    /// For each position of a parameter, the debug variable that first claimed it, and where.
    pub parameters: FxHashMap<u64, (NodeId, Subject)>,
}

bitflags::bitflags! {
    /// What a body has been found to have, or has had worked out.
    #[derive(Clone, Copy)]
    pub struct Has: u8 {
        const PREDECESSORS = 1;
        const DOMINATORS = 2;
        const FUNCLETS = 4;
        const CONVERGENCE_TOKENS = 8;
        const SWIFT_ERROR = 16;
        const ESCAPE = 32;
    }
}

/// The checker, at work on one body.
pub struct Walk<'c, 'm> {
    checker: &'c mut Checker<'m>,
    pub id: GlobalId,
    pub function: &'m Function,
    pub prototype: Prototype<'m>,
    pub body: &'m Body,
    pub subprogram: Option<NodeId>,
    pub has: Has,
    is_naked: bool,
    /// For a block that ends in `invoke`, whether its normal edge is the only way into the block that it leads to.
    only_ways_in: FxHashMap<BlockId, bool>,

    /// The type of the first `landingpad` or `resume`, and that instruction.
    exception: Option<(TypeId, InstId)>,
    /// The users of each token, once a rule has asked.
    token_users: Option<FxHashMap<InstId, Vec<InstId>>>,
}

impl<'m> Deref for Walk<'_, 'm> {
    type Target = Checker<'m>;

    #[inline]
    fn deref(&self) -> &Checker<'m> {
        self.checker
    }
}

impl DerefMut for Walk<'_, '_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.checker
    }
}

impl<'m> Checker<'m> {
    pub fn check_body(&mut self, id: GlobalId, function: &'m Function, prototype: Prototype<'m>, body: &'m Body) {
        let subprogram =
            self.module[id].attachment(KindId::DBG).filter(|&node| self.metadata.kind(node) == NodeKind::Subprogram);
        let is_naked = self.module.attrs[function.attrs.function].has(AttrKind::Naked);
        let (has, exception, token_users) = (Has::empty(), None, None);

        Walk {
            checker: self,
            id,
            function,
            prototype,
            body,
            subprogram,
            has,
            is_naked,
            only_ways_in: FxHashMap::default(),
            exception,
            token_users,
        }
        .check();
    }
}

impl<'m> Walk<'_, 'm> {
    fn check(&mut self) {
        let (body, earlier_findings) = (self.body, self.results.findings.len());
        if !self.check_blocks_end() {
            return;
        }
        let entry_terminator = body.terminator(BlockId::ENTRY).expect("every block ends in a terminator");
        let may_use_arguments = !self.is_naked;
        body.blocks().for_each(|block| self.check_block(Place { block, entry_terminator, may_use_arguments }));
        self.check_swift_errors();
        // These follow tokens from one instruction to another, so each of those has to be sound.
        if self.results.findings.len() == earlier_findings {
            if self.has.contains(Has::FUNCLETS) {
                self.check_funclets();
            }
            if self.has.contains(Has::CONVERGENCE_TOKENS) {
                self.check_convergence();
            }
        }
        if !self.metadata.is_damaged {
            self.check_attachments();
            if self.facts.has_current_debug_info {
                self.check_debug_info();
            }
        }
    }

    fn check_block(&mut self, place: Place) {
        let (body, block) = (self.body, place.block);
        let mut rest = body[block].insts();
        while let Some(id) = rest.clone().next().filter(|&id| body[id].opcode == Opcode::Phi) {
            self.run_at(id, |walk| walk.check_phi(block, body[id]));
            rest.next();
        }
        let mut rest = rest.clone().next().map_or(0..0, |leader| leader.index()..leader.index() + rest.len());
        while let Some(stop) = self.scratch.shapes.scan(body, self.facts, place, &mut rest) {
            self.check_closely(block, stop);
        }
    }

    fn check_closely(&mut self, block: BlockId, Stop { id, has_doubtful_operand, new_shape }: Stop) {
        let (inst, earlier_findings) = (self.body[id], self.results.findings.len());
        if has_doubtful_operand && inst.opcode != Opcode::Phi {
            self.run_at(id, |walk| walk.check_operands(block, id, inst));
        }
        let Some(shape) = new_shape else { return };
        self.run_at(id, |walk| walk.check_instruction(block, id, inst));
        if self.results.findings.len() == earlier_findings && self.is_self_contained(id) {
            self.checker.scratch.shapes.remember(self.checker.module, shape);
        }
    }

    /// Whether the body has the blocks and arguments that every other rule relies on.
    fn check_blocks_end(&mut self) -> bool {
        let (id, body) = (self.id, self.body);
        let has_arguments = body.argument_types().eq(self.prototype.params.iter().copied());
        let mut is_sound = self.run(Subject::Global(id), |_| {
            require!(has_arguments, FunctionType, "the body's arguments are not those of the function's type");
            require!(body.blocks().len() > 0, Terminator, "a definition needs at least one block");
            Ok(())
        });
        for block in body.blocks().filter(|&block| body.terminator(block).is_none()) {
            let fault = fault!(Terminator, "this block does not end in a terminator");
            self.report(Subject::Block(id, block), fault.help("end it with `ret`, `br`, `unreachable` or the like"));
            is_sound = false;
        }
        is_sound
    }

    /// An instruction of this body.
    #[inline]
    pub fn at(&self, inst: InstId) -> Subject {
        Subject::Inst(self.id, inst)
    }

    #[cold]
    pub fn report_at(&mut self, inst: InstId, fault: crate::finding::Fault) {
        let subject = self.at(inst);
        self.report(subject, fault);
    }

    /// Runs a rule about an instruction, and keeps its fault.
    #[inline]
    pub fn run_at(&mut self, inst: InstId, rule: impl FnOnce(&mut Self) -> Verdict) {
        if let Err(fault) = rule(self) {
            self.report_at(inst, fault);
        }
    }

    #[inline]
    pub fn type_of(&self, value: Value) -> TypeId {
        if let Some(inst) = value.as_inst() {
            self.body[inst].ty
        } else if let Some(constant) = value.as_constant() {
            self.facts.type_of(constant)
        } else {
            self.body.type_of(value, self.module)
        }
    }

    /// The operands of an instruction that has a fixed number of them.
    #[inline]
    pub fn operands<const N: usize>(&self, inst: Inst) -> Verdict<[Value; N]> {
        let operands = self.body.operands(inst);
        Ok(need!(operands.try_into().ok(), Operand, "`{}` cannot have {} operands", inst.opcode, operands.len()))
    }
}
