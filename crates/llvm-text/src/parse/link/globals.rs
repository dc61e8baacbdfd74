//! Globals, with their comdats and attribute groups.

use super::{Linker, offset};
use crate::describe_name;
use crate::parse::output::{Label, Output};
use crate::parse::parser::Name;
use irloom_llvm_ir::{
    Align, AttrKind, AttrSetId, Attribute, ComdatId, EntityRef, Function, Global, GlobalId, GlobalKind, Module,
    SecondaryMap, StringId,
};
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

/// The names and numbers that globals have taken so far.
#[derive(Default)]
struct Names {
    owners: SecondaryMap<StringId, Option<GlobalId>>,
    next_number: u32,
}

impl Linker<'_> {
    pub(super) fn add_globals(&mut self, chunks: &mut [Output], mut globals: Vec<Global>) {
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
        let mut rest = &mut globals[..];
        for chunk in chunks.iter() {
            let own = rest.split_off_mut(..chunk.labels.len()).expect("each label is that of a global");
            for &(place, number) in &chunk.group_uses {
                let set = match &mut own[place as usize].kind {
                    GlobalKind::Variable(variable) => &mut variable.attrs,
                    GlobalKind::Function(function) => &mut function.attrs.function,
                    GlobalKind::Alias(_) | GlobalKind::IFunc(_) => continue,
                };
                *set = groups.apply(&self.module, *set, &[number]);
            }
            for &(place, name, at) in &chunk.comdat_uses {
                own[place as usize].comdat = comdats.get(&name).copied();
                if own[place as usize].comdat.is_none() && !broken_comdats.contains(&name) {
                    let name = describe_name(&self.module.strings[name]);
                    self.report(at, "undefined-comdat", format_args!("the comdat `${name}` is not defined"));
                }
            }
        }

        let mut names = Names::default();
        for (&label, index) in chunks.iter().flat_map(|chunk| &chunk.labels).zip(0..) {
            self.check_name(label, &mut globals[..=index], &mut names);
            take_alignment_from_attributes(&self.module, &mut globals[index]);
            globals[index].attachments.sort_by_key(|attachment| attachment.kind);
        }
        globals.shrink_to_fit();
        self.module.add_globals(globals);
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

    /// Checks the name or the number of the last of `globals` against the others.
    fn check_name(&mut self, Label { name, at, .. }: Label, globals: &mut [Global], names: &mut Names) {
        let (id, next_number) = (GlobalId::new(globals.len() - 1), names.next_number);
        let (first, number) = match name {
            Name::Text(StringId::EMPTY) => (*self.numbered_globals.entry(next_number).or_insert(id), Some(next_number)),
            Name::Number(number) => (*self.numbered_globals.entry(number).or_insert(id), Some(number)),
            Name::Text(text) => (*names.owners[text].get_or_insert(id), None),
        };
        if number.is_some_and(|number| number < next_number) {
            let message = format!(
                "`@{}` is out of order: numbers go up, and the next free one is `@{next_number}`",
                self.spell(name)
            );
            self.report(offset(at), "numbering", message);
        } else if first != id {
            self.redefinition(at, format_args!("`@{}`", self.spell(name)), globals[first.index()].origin);
        }
        if first != id {
            // The uses stay with the first definition. This one is kept too, so that its own errors are found.
            let (global, constants) = (&mut globals[id.index()], &self.module.constants);
            *global = global.clone().with_address(constants.new_address(constants[global.address()].ty));
        }
        names.next_number = number.map_or(0, |number| number.saturating_add(1)).max(next_number);
    }
}

/// A function's alignment may stand among its attributes.
fn take_alignment_from_attributes(module: &Module, global: &mut Global) {
    if let GlobalKind::Function(Function { attrs, .. }) = &mut global.kind
        && let Some(bytes) = module.attrs[attrs.function].int(AttrKind::Alignment)
    {
        global.align = Align::from_bytes(bytes);
        let is_other = |attribute: &Attribute| attribute.kind() != Some(AttrKind::Alignment);
        attrs.function = module.attrs.filtered(attrs.function, is_other, &module.strings);
    }
}
