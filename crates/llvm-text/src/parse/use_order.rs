//! `uselistorder` and `uselistorder_bb`.

use super::output::BlockOrder;
use super::parser::{Parse, Parser};
use irloom_base::Diagnostic;
use irloom_llvm_ir::{Body, UseListOrder, Value};
use rustc_hash::FxHashMap;

/// How often each of some values is used.
pub struct UseCounts(FxHashMap<Value, usize>);

impl UseCounts {
    pub fn new<'a>(orders: impl IntoIterator<Item = &'a UseListOrder>) -> Self {
        Self(orders.into_iter().map(|order| (order.value, 0)).collect())
    }

    pub fn add(&mut self, value: Value) {
        self.0.entry(value).and_modify(|count| *count += 1);
    }

    pub fn add_body(&mut self, body: &Body) {
        for (_, inst) in body.insts() {
            // A `phi` only names its blocks, which is no use of them.
            let step = if inst.opcode == irloom_llvm_ir::Opcode::Phi { 2 } else { 1 };
            body.operands(inst).iter().step_by(step).for_each(|&operand| self.add(operand));
        }
    }

    /// An error, unless `order` has a position for each use.
    pub fn check(&self, order: &UseListOrder) -> Option<Diagnostic> {
        let (uses, positions) = (self.0[&order.value], order.positions.len());
        let message = format!("the value is used {uses} times, and this order has {positions} positions");
        (uses != positions)
            .then(|| Diagnostic::error("use-list-order", message).at(order.origin.span().unwrap_or_default()))
    }
}

impl Parser<'_> {
    pub fn use_list_order(&mut self) -> Parse<UseListOrder> {
        let origin = self.origin();
        self.expect_word("uselistorder")?;
        let ty = self.ty()?;
        Ok(UseListOrder { value: self.value(ty)?, positions: self.positions()?, origin })
    }

    pub fn block_use_list_order(&mut self) -> Parse<()> {
        let origin = self.origin();
        self.expect_word("uselistorder_bb")?;
        let (function_at, function) = (self.pos, self.name_with(b'@', "the name of a function")?.interned(self.module));
        self.expect(b',')?;
        let (block_at, block) = (self.pos, self.name_with(b'%', "the name of a block")?.interned(self.module));
        let positions = self.positions()?;
        self.out.block_orders.push(BlockOrder {
            function: (function, function_at),
            block: (block, block_at),
            positions,
            origin,
        });
        Ok(())
    }

    /// `, { positions }`
    fn positions(&mut self) -> Parse<Vec<u32>> {
        self.expect(b',')?;
        let (at, mut positions) = (self.pos, Vec::new());
        self.list(*b"{}", |this| this.u32().map(|position| positions.push(position)))?;
        let mut sorted = positions.clone();
        sorted.sort_unstable();
        if !sorted.iter().copied().eq(0..sorted.len() as u32) {
            self.fail(at, "use-list-order", "the positions have to be each number from zero up, once")
        } else if sorted == positions {
            self.fail(at, "use-list-order", "these positions change nothing")
        } else {
            Ok(positions)
        }
    }

    /// Checks the orders of instructions and arguments. Blocks and constants can have uses in other functions.
    pub fn check_local_use_list_orders(&mut self) {
        let orders =
            self.body.use_list_orders.iter().filter(|order| order.value.is_local() && order.value.as_block().is_none());
        if !self.body.is_damaged && orders.clone().next().is_some() {
            let mut counts = UseCounts::new(orders.clone());
            counts.add_body(&self.body);
            self.out.diagnostics.extend(orders.filter_map(|order| counts.check(order)));
        }
    }
}
