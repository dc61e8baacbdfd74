//! Names for globals that hold while others are added and erased.

use crate::error::erased;
use irloom::llvm::{EntityRef, GlobalId, Module};
use pyo3::prelude::*;
use rustc_hash::FxHashSet;

/// A global, whatever its id is now.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(u32);

/// The slots of a module's globals. Those past the ends of the tables were added since the ids last changed.
#[derive(Clone, Default)]
pub struct Slots {
    ids: Vec<Option<GlobalId>>,
    slots: Vec<Slot>,
    erased: FxHashSet<Slot>,
}

impl Slots {
    #[inline]
    pub fn slot(&self, id: GlobalId) -> Slot {
        let added = || Slot((id.index() - self.slots.len() + self.ids.len()) as u32);
        self.slots.get(id.index()).copied().unwrap_or_else(added)
    }

    #[inline]
    pub fn id(&self, slot: Slot) -> PyResult<GlobalId> {
        let added = || Some(GlobalId::new(slot.0 as usize - self.ids.len() + self.slots.len()));
        let id = self.ids.get(slot.0 as usize).copied().unwrap_or_else(added);
        id.filter(|_| self.erased.is_empty() || !self.erased.contains(&slot)).ok_or_else(|| erased("global"))
    }

    pub fn erase(&mut self, slot: Slot) {
        self.erased.insert(slot);
    }

    pub fn has_erased(&self) -> bool {
        !self.erased.is_empty()
    }

    /// Takes the erased globals out of `module`.
    pub fn purge(&mut self, module: &mut Module) {
        let all = module.globals().map(|(id, _)| (id, self.slot(id)));
        let (kept, slots): (Vec<_>, Vec<_>) = all.filter(|(_, slot)| !self.erased.contains(slot)).unzip();
        let mut ids = vec![None; self.slot(GlobalId::new(module.globals().len())).0 as usize];
        slots.iter().enumerate().for_each(|(id, slot)| ids[slot.0 as usize] = Some(GlobalId::new(id)));
        module.reorder_globals(kept);
        *self = Self { ids, slots, erased: FxHashSet::default() };
    }
}
