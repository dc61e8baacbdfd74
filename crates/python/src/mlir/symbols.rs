//! Finding operations by the symbols that they define.

use irloom::mlir::{Module, Op};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;
use std::hash::BuildHasher;

/// For the digest of each name, the operations that have had it. So erasing or renaming one needs no upkeep.
pub struct Symbols(FxHashMap<u64, SmallVec<[Op; 2]>>);

impl Symbols {
    pub fn new(module: &Module) -> Self {
        let mut symbols = Self(FxHashMap::default());
        module.ir.walk().ops().for_each(|op| symbols.note(module, op));
        symbols
    }

    /// Says that an operation is new, or may have a new name.
    pub fn note(&mut self, module: &Module, op: Op) {
        if let Some(name) = module.symbol_name(op) {
            self.0.entry(FxBuildHasher.hash_one(name)).or_default().push(op);
        }
    }

    /// The outermost operation that defines `name`.
    pub fn find(&mut self, module: &Module, name: &[u8]) -> Option<Op> {
        let (ir, ops) = (&module.ir, self.0.get_mut(&FxBuildHasher.hash_one(name))?);
        ops.retain(|op| ir.parent_block(*op).is_some());
        let depth = |&op: &Op| std::iter::successors(Some(op), |&inner| ir.parent_op(inner)).count();
        // The module's own name counts last.
        let rank = |op: &Op| (ir.parent_op(*op).is_none() && module.op_name(*op) == b"builtin.module", depth(op));
        ops.iter().copied().filter(|&op| module.symbol_name(op) == Some(name)).min_by_key(rank)
    }
}
