//! Which globals hold each constant.

use super::slots::{Slot, Slots};
use irloom::llvm::{ConstId, EntityRef, Global, GlobalId, Module};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;

/// An index that catches up with the module when it is asked, by looking only at the globals that are new or changed.
#[derive(Default)]
pub struct References {
    holders: FxHashMap<ConstId, BTreeSet<Slot>>,
    held: FxHashMap<Slot, FxHashSet<ConstId>>,
    changed: FxHashSet<Slot>,
    /// The last global that has been looked at.
    newest: Option<Slot>,
}

impl References {
    /// Says that a global is about to change.
    pub fn forget(&mut self, slot: Slot) {
        self.changed.insert(slot);
    }

    /// The globals that hold `constant`, at any depth, in their code or their value. Metadata does not count.
    pub fn to(&mut self, constant: ConstId, module: &Module, slots: &Slots) -> Vec<Slot> {
        let latest_first = (0..module.globals().len()).rev().map(|index| slots.slot(GlobalId::new(index)));
        self.changed.extend(latest_first.take_while(|&slot| Some(slot) > self.newest));
        for slot in std::mem::take(&mut self.changed) {
            self.newest = self.newest.max(Some(slot));
            for old in self.held.remove(&slot).unwrap_or_default() {
                self.holders.entry(old).or_default().remove(&slot);
            }
            if let Ok(id) = slots.id(slot) {
                let held = constants_in(module, &module[id]);
                held.iter().for_each(|&new| _ = self.holders.entry(new).or_default().insert(slot));
                self.held.insert(slot, held);
            }
        }
        self.holders.get(&constant).into_iter().flatten().copied().collect()
    }
}

fn constants_in(module: &Module, global: &Global) -> FxHashSet<ConstId> {
    let bodies = global.body().into_iter();
    let operands = bodies.flat_map(|body| body.insts().flat_map(|(_, inst)| body.operands(inst)));
    let mut pending: Vec<_> = global.constants().chain(operands.filter_map(|operand| operand.as_constant())).collect();
    let mut found = FxHashSet::default();
    while let Some(constant) = pending.pop() {
        // A global may have several addresses, and is asked about by its own.
        if found.insert(module.global_at(constant).map_or(constant, |id| module[id].address())) {
            pending.extend(module.constants[constant].kind.operands());
        }
    }
    found
}
