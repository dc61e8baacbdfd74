//! One thread's state, and the questions that rules of all topics ask.

use crate::body::Scratch;
use crate::describe;
use crate::facts::Facts;
use crate::finding::{Explain, Fault, Subject, Verdict};
use crate::type_facts::TypeFacts;
use irloom_llvm_ir::layout::Layouts;
use irloom_llvm_ir::{
    AttrSetId, ConstId, ConstantKind, Global, GlobalId, KindId, Linkage, Md, Metadata, Module, NodeId, Opcode, TypeId,
    Types,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// What one piece of the work yields.
#[derive(Default)]
pub struct Results {
    pub findings: Vec<Fault>,
    /// Findings about nodes, which count only if the module uses the node.
    pub if_used: Vec<Fault>,
    pub faulty_constants: Vec<ConstId>,
    /// Each mention of a `!DIAssignID` by an instruction or a record.
    pub assignments: Vec<(NodeId, Subject)>,
}

/// A check that many places share.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shared {
    FunctionAttributes(AttrSetId),
    /// No string attribute of the set says anything about parameters.
    FreeOfParameters(AttrSetId),
    /// A node as an attachment of this kind, about a value of this type.
    Attachment(KindId, NodeId, TypeId),
    /// A long list in debug info, against this set of kinds.
    List(NodeId, u64),
    TbaaScalar(NodeId),
    HoldsNoLocation(NodeId),
}

pub struct Checker<'m> {
    pub module: &'m Module,
    pub types: &'m Types,
    pub metadata: &'m Metadata,
    pub facts: &'m Facts,
    pub layouts: Layouts<'m>,
    pub type_facts: TypeFacts,
    pub passed: FxHashSet<Shared>,
    /// Each TBAA type that has been checked, in the sized form or the plain one.
    pub tbaa_types: FxHashMap<(NodeId, bool), Option<crate::metadata::TbaaFields>>,
    pub owners: crate::debug::Owners,
    pub scratch: Scratch,
    pub results: Results,
}

impl<'m> Checker<'m> {
    pub fn new(module: &'m Module, facts: &'m Facts) -> Self {
        Self {
            module,
            types: &module.types,
            metadata: &module.metadata,
            facts,
            layouts: Layouts::new(module),
            type_facts: TypeFacts::default(),
            passed: FxHashSet::default(),
            tbaa_types: FxHashMap::default(),
            owners: Default::default(),
            scratch: Scratch::default(),
            results: Results::default(),
        }
    }

    /// Runs a rule, and keeps its fault. Returns whether there is none.
    #[inline]
    pub fn run(&mut self, subject: Subject, rule: impl FnOnce(&mut Self) -> Verdict) -> bool {
        let verdict = rule(self);
        self.note(subject, verdict)
    }

    /// Keeps the fault of a verdict. Returns whether there is none.
    #[inline]
    pub fn note(&mut self, subject: Subject, verdict: Verdict) -> bool {
        verdict.map_err(|fault| self.report(subject, fault)).is_ok()
    }

    #[cold]
    pub fn report(&mut self, subject: Subject, fault: Fault) {
        self.results.findings.push(fault.about(subject));
    }

    /// Runs a rule, unless it has passed before.
    #[inline]
    pub fn once(&mut self, check: Shared, rule: impl FnOnce(&mut Self) -> Verdict) -> Verdict {
        if !self.passed.contains(&check) {
            rule(self)?;
            self.passed.insert(check);
        }
        Ok(())
    }

    /// A type for a message.
    pub fn show(&self, ty: TypeId) -> String {
        describe::ty(self.module, ty)
    }

    /// A global for a message.
    pub fn show_global(&self, global: GlobalId) -> String {
        describe::global(self.module, global)
    }

    pub fn constant(&self, constant: ConstId) -> &'m ConstantKind {
        &self.module.constants[constant].kind
    }

    /// The address that `constant` casts, or indexes by nothing but zeros.
    pub fn uncast(&self, mut constant: ConstId) -> ConstId {
        while let ConstantKind::Expr(expr) = self.constant(constant)
            && let [base, indices @ ..] = &expr.operands[..]
            && matches!(expr.opcode, Opcode::BitCast | Opcode::AddrSpaceCast | Opcode::GetElementPtr)
            && indices.iter().all(|&index| self.module.constants.is_zero(index))
        {
            constant = *base;
        }
        constant
    }

    /// The global that `constant` is, or is a cast of.
    pub fn global_behind(&self, constant: ConstId) -> Option<GlobalId> {
        self.module.global_at(self.uncast(constant))
    }

    /// Whether a reader has reported `constant` as undefined already.
    pub fn is_unresolved(&self, constant: ConstId) -> bool {
        *self.constant(self.uncast(constant)) == ConstantKind::Unresolved
    }

    /// The width of `constant`, if it is a plain integer.
    pub fn int_width(&self, constant: ConstId) -> Option<u32> {
        let is_int = matches!(self.constant(constant), ConstantKind::Int(_) | ConstantKind::WideInt(_));
        self.types.int_bits(self.module.constants[constant].ty).filter(|_| is_int)
    }

    /// The unsigned value of a plain integer, or the largest `u64` if it is larger.
    pub fn unsigned(&self, constant: ConstId) -> Option<u64> {
        self.int_width(constant).map(|_| self.module.constants.as_u64(self.types, constant).unwrap_or(u64::MAX))
    }

    /// As [`unsigned`](Self::unsigned), for an operand of a node.
    pub fn integer(&self, operand: Md) -> Option<u64> {
        self.unsigned(operand.as_constant()?)
    }

    /// The string that an operand of a node is.
    pub fn text(&self, operand: Md) -> Option<&'m [u8]> {
        operand.as_string().map(|string| &self.module.strings[string])
    }

    /// Whether the linker or loader may put another definition in the place of this one.
    pub fn is_interposable(&self, global: &Global) -> bool {
        matches!(global.linkage, Linkage::Weak | Linkage::LinkOnce | Linkage::Common | Linkage::ExternWeak)
            || (self.facts.has_interposition && !global.dso_local && !global.is_implicitly_dso_local())
    }
}
