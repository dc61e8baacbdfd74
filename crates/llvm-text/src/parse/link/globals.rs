//! Globals, with their comdats and attribute groups.

use super::Linker;
use crate::describe_name;
use crate::parse::output::{Output, ParsedGlobal};
use crate::parse::parser::Name;
use irloom_llvm_ir::{Align, AttrKind, AttrSetId, ComdatId, GlobalKind, Module, Origin, StringId};
use rustc_hash::{FxHashMap, FxHashSet};

/// The attribute groups, and what they have added up to so far.
#[derive(Default)]
struct Groups {
    sets: FxHashMap<u32, AttrSetId>,
    sums: FxHashMap<(AttrSetId, AttrSetId), AttrSetId>,
}

impl Groups {
    fn sum(&mut self, module: &Module, first: AttrSetId, second: AttrSetId) -> AttrSetId {
        let add = || module.attrs.with(first, module.attrs[second].attributes().iter().cloned(), &module.strings);
        if first.is_empty() { second } else { *self.sums.entry((first, second)).or_insert_with(add) }
    }

    /// `own` with the attributes of `numbers`. As in LLVM, a group that is not defined is empty.
    fn apply(&mut self, module: &Module, own: AttrSetId, numbers: &[u32]) -> AttrSetId {
        numbers
            .iter()
            .fold(own, |set, number| self.sets.get(number).copied().map_or(set, |group| self.sum(module, set, group)))
    }
}

impl Linker<'_> {
    pub(super) fn add_globals(&mut self, chunks: &mut [Output]) {
        let mut groups = Groups::default();
        for &(number, set) in chunks.iter().flat_map(|chunk| &chunk.groups) {
            let sum = groups.sum(&self.module, groups.sets.get(&number).copied().unwrap_or_default(), set);
            groups.sets.insert(number, sum);
        }
        for (id, numbers) in chunks.iter().flat_map(|chunk| &chunk.call_groups) {
            let mut signature = self.module.signatures[*id].clone();
            signature.attrs.function = groups.apply(&self.module, signature.attrs.function, numbers);
            self.module.signatures.replace(*id, signature);
        }

        let comdats = self.add_comdats(chunks);
        let broken_comdats: FxHashSet<_> =
            chunks.iter().flat_map(|chunk| chunk.broken_comdats.iter().copied()).collect();
        self.module.reserve_globals(chunks.iter().map(|chunk| chunk.globals.len()).sum());
        let mut next_number = 0;
        for (index, chunk) in chunks.iter_mut().enumerate() {
            for mut parsed in std::mem::take(&mut chunk.globals) {
                self.apply_groups(&mut parsed, &mut groups);
                if let Some((name, at)) = parsed.comdat {
                    parsed.global.comdat = comdats.get(&name).copied();
                    if parsed.global.comdat.is_none() && !broken_comdats.contains(&name) {
                        let name = describe_name(&self.module.strings[name]);
                        self.report(at, "undefined-comdat", format_args!("the comdat `${name}` is not defined"));
                    }
                }
                self.add_global(index, parsed, &mut next_number);
            }
        }
    }

    fn add_comdats(&mut self, chunks: &mut [Output]) -> FxHashMap<StringId, ComdatId> {
        let mut ids = FxHashMap::default();
        for comdat in chunks.iter_mut().flat_map(|chunk| chunk.comdats.drain(..)) {
            if let Some(&first) = ids.get(&comdat.name) {
                let name = describe_name(&self.module.strings[comdat.name]);
                self.redefinition(
                    comdat.origin,
                    format_args!("the comdat `${name}`"),
                    self.module.comdats[first].origin,
                );
            } else {
                ids.insert(comdat.name, self.module.comdats.push(comdat));
            }
        }
        ids
    }

    fn apply_groups(&self, parsed: &mut ParsedGlobal, groups: &mut Groups) {
        let (module, global) = (&self.module, &mut parsed.global);
        match &mut global.kind {
            GlobalKind::Variable(variable) => variable.attrs = groups.apply(module, variable.attrs, &parsed.groups),
            GlobalKind::Function(function) => {
                let mut set = groups.apply(module, function.attrs.function, &parsed.groups);
                if let Some(bytes) = module.attrs[set].int(AttrKind::Alignment) {
                    global.align = Align::from_bytes(bytes);
                    set = module.attrs.filtered(
                        set,
                        |attribute| attribute.kind() != Some(AttrKind::Alignment),
                        &module.strings,
                    );
                }
                function.attrs.function = set;
            }
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => {}
        }
    }

    fn add_global(&mut self, chunk: usize, parsed: ParsedGlobal, next_number: &mut u32) {
        let ParsedGlobal { mut global, name, name_at, block_numbers, .. } = parsed;
        let number = match name {
            Name::Text(StringId::EMPTY) => Some(*next_number),
            Name::Number(number) => Some(number),
            Name::Text(_) => None,
        };
        let first = self.module.global_at(global.address()).or_else(|| match name {
            Name::Text(text) => self.module.global_named(text),
            Name::Number(_) => None,
        });
        if number.is_some_and(|number| number < *next_number) {
            let message = format!(
                "`@{}` is out of order: numbers go up, and the next free one is `@{next_number}`",
                self.spell(name)
            );
            self.report(name_at, "numbering", message);
        } else if let Some(first) = first {
            self.redefinition(Origin::at(name_at), format_args!("`@{}`", self.spell(name)), self.module[first].origin);
        }
        if first.is_some() {
            // The uses stay with the first definition. This one is kept too, so that its own errors are found.
            let address = self.module.constants.new_address(self.module.constants[global.address()].ty);
            global = global.with_address(address);
        }
        global.attachments.sort_by_key(|attachment| attachment.kind);
        let id = self.module.add_global(global);
        self.block_numbers.push((chunk, block_numbers));
        if let Some(number) = number {
            self.numbered_globals.entry(number).or_insert(id);
            *next_number = number.saturating_add(1).max(*next_number);
        }
    }
}
