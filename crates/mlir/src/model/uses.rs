//! An index of the uses of every value.

use super::{Ir, Op, Value};
use rustc_hash::FxHashMap;

/// The uses of every value of a module. It stays right through edits, if it is [told](Self::note) of each operation
/// that is made or gets new operands.
#[derive(Clone, Debug, Default)]
pub struct Uses(FxHashMap<Value, Vec<(Op, usize)>>);

impl Uses {
    /// Those in `ir`.
    pub fn new(ir: &Ir) -> Self {
        let mut uses = Self::default();
        ir.walk().ops().for_each(|op| uses.note(ir, op));
        uses
    }

    /// Records the operands that `op` now has.
    pub fn note(&mut self, ir: &Ir, op: Op) {
        for (position, &value) in ir.operands(op).iter().enumerate() {
            self.0.entry(value).or_default().push((op, position));
        }
    }

    /// Each operation that uses `value`, with the position of the operand, in the order in which they were made.
    pub fn of(&self, ir: &Ir, value: Value) -> Vec<(Op, usize)> {
        let holds = |&(op, position): &(Op, usize)| {
            ir.parent_block(op).is_some() && ir.operands(op).get(position) == Some(&value)
        };
        let mut uses: Vec<_> = self.0.get(&value).into_iter().flatten().copied().filter(holds).collect();
        uses.sort_unstable_by_key(|&(op, position)| (op.as_u32(), position));
        uses.dedup();
        uses
    }

    /// Does what [`Ir::replace_uses`] does, and looks only at the uses of `old`.
    pub fn replace(&mut self, ir: &mut Ir, old: Value, new: Value) {
        let moved = self.of(ir, old);
        moved.iter().for_each(|&(op, position)| ir.set_operand(op, position, new));
        self.0.remove(&old);
        self.0.entry(new).or_default().extend(moved);
    }
}
