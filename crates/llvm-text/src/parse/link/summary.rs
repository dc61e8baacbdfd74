//! What summary entries refer to.

use super::{Linker, offset};
use crate::describe_name;
use irloom_llvm_ir::summary::{EntryKind, Item};
use rustc_hash::FxHashMap;

impl Linker<'_> {
    pub(super) fn check_summary(&mut self) {
        let (mut summary, mut origins) = (std::mem::take(&mut self.module.summary), FxHashMap::default());
        for entry in &summary.entries {
            if let Some(first) = origins.insert(entry.number, entry.origin) {
                self.redefinition(entry.origin, format_args!("`^{}`", entry.number), first);
            }
        }
        for entry in &mut summary.entries {
            let at = offset(entry.origin);
            if entry.kind == EntryKind::Global
                && let Some(&Item::String(name)) = entry.item.field("name", &self.module.strings)
                && self.module.global_named(name).is_none()
            {
                let name = describe_name(&self.module.strings[name]);
                self.report(
                    at,
                    "undefined-global",
                    format_args!("this entry is for `@{name}`, which the module does not have"),
                );
            }
            entry.item.for_each_reference(|&mut number| {
                if !origins.contains_key(&number) {
                    self.report(at, "summary", format_args!("this entry refers to `^{number}`, which is not defined"));
                }
            });
        }
        self.module.summary = summary;
        irloom_llvm_ir::summary::put_in_order(&mut self.module);
    }
}
