//! Making one relocatable object of several.

use crate::object::consts::{DEFAULT, LOCAL, WEAK};
use crate::object::{Home, Object, Symbol};
use crate::syntax::lossy;
use crate::target::System;
use irloom_base::{Diagnostic, Report};
use object::elf;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::hash_map::Entry;

/// Which of the symbols with one name counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    WeakUse,
    Use,
    Weak,
    Common,
    Strong,
}

impl Claim {
    fn of(symbol: &Symbol) -> Self {
        match symbol.home {
            Home::Undefined if symbol.binding == WEAK => Self::WeakUse,
            Home::Undefined => Self::Use,
            Home::Common | Home::Lds => Self::Common,
            _ if symbol.binding == WEAK => Self::Weak,
            _ => Self::Strong,
        }
    }
}

/// What two symbols of one name come to, unless they clash.
fn resolve(old: Symbol, new: Symbol) -> Option<Symbol> {
    let winner = match (Claim::of(&old), Claim::of(&new)) {
        (Claim::Strong, Claim::Strong) => return None,
        (Claim::Common, Claim::Common) => (old.home == new.home).then(|| Symbol {
            value: old.value.max(new.value),
            size: old.size.max(new.size),
            ..old
        })?,
        (first, second) if second > first => new,
        _ => old,
    };
    // The lower of the other visibilities is the narrower.
    let visibility = [old.visibility, new.visibility].into_iter().filter(|&own| own != DEFAULT).min();
    Some(Symbol { visibility: visibility.unwrap_or(DEFAULT), ..winner })
}

struct Merger<'a> {
    merged: Object<'a>,
    /// Each global symbol's index, and the name of the object that it is from.
    globals: FxHashMap<&'a [u8], (u32, &'a str)>,
    /// The names of the groups that only one object may add.
    groups: FxHashSet<&'a [u8]>,
    report: Report,
}

impl<'a> Object<'a> {
    /// Makes one relocatable object of several, each with the name that errors call it by. Global symbols of one name
    /// become one, and only the first `comdat` group of each name is linked.
    ///
    /// # Errors
    /// If there is no object, one is linked already, their targets differ, or two define one symbol.
    pub fn merge(objects: &'a [(impl AsRef<str>, Object<'_>)]) -> Result<Self, Report> {
        let (_, first) =
            objects.first().ok_or_else(|| Diagnostic::error("cannot-link", "there is no object to link"))?;
        let (sections, symbols, names) = Default::default();
        let merged = Object { target: first.target.clone(), linked: false, sections, symbols, names, ..*first };
        let (globals, groups, report) = Default::default();
        let mut merger = Merger { merged, globals, groups, report };
        for (name, object) in objects {
            match merger.admit(object) {
                Ok(()) => merger.add(name.as_ref(), object),
                Err(error) => merger.report.push(error.in_binary(None, format!("`{}`", name.as_ref()))),
            }
        }
        if merger.report.has_errors() { Err(merger.report) } else { Ok(merger.merged) }
    }
}

impl<'a> Merger<'a> {
    fn admit(&mut self, object: &Object) -> Result<(), Diagnostic> {
        let describe = |object: &Object| match object.system {
            System::Hsa => format!("`{}` in code object version {}", object.target, object.version),
            system => format!("`{}-{}`", crate::Triple::of(system), object.target),
        };
        let merged = &mut self.merged;
        let is_alike =
            merged.system == object.system && (merged.system != System::Hsa || merged.version == object.version);
        match merged.target.shared_with(&object.target).filter(|_| is_alike) {
            _ if object.linked => Err(super::already_linked()),
            _ if merged.names.len() + object.names.len() >= u32::MAX as usize => Err(super::layout::too_large()),
            Some(target) => {
                merged.target = target;
                Ok(())
            }
            None => {
                let message =
                    format!("this is for {}, but what comes before is for {}", describe(object), describe(merged));
                Err(Diagnostic::error("target-mismatch", message))
            }
        }
    }

    fn add(&mut self, name: &'a str, object: &'a Object) {
        let comdat = |index: usize| {
            let group = object.sections[index].group.filter(|group| group.comdat)?;
            Some(object.name(&object.symbols[group.symbol as usize]))
        };
        let repeated: Vec<_> = (0..object.sections.len())
            .map(|index| comdat(index).is_some_and(|name| self.groups.contains(name)))
            .collect();
        self.groups.extend((0..object.sections.len()).filter_map(comdat));

        let (first_section, first_name) = (self.merged.sections.len() as u32, self.merged.names.len() as u32);
        self.merged.names.to_mut().extend(object.names.iter().chain(&[0]));
        let add_symbol = |symbol: &Symbol| {
            let home = match symbol.home {
                Home::Section(section) if repeated[section as usize] && symbol.binding != LOCAL => Home::Undefined,
                Home::Section(section) => Home::Section(first_section + section),
                home => home,
            };
            self.add_symbol(name, object.name(symbol), Symbol { name: first_name + symbol.name, home, ..*symbol })
        };
        let numbers: Vec<_> = object.symbols.iter().map(add_symbol).collect();

        for (section, is_repeated) in object.sections.iter().zip(repeated) {
            let (name, data, relocations) =
                ((*section.name).into(), (*section.data).into(), section.relocations.clone());
            let mut section = crate::object::Section { name, data, relocations, ..*section };
            section.flags |= if is_repeated { elf::SHF_EXCLUDE.0 } else { 0 };
            let symbols = section.relocations.iter_mut().filter_map(|relocation| relocation.symbol.as_mut());
            for symbol in symbols.chain(section.group.as_mut().map(|group| &mut group.symbol)) {
                *symbol = numbers[*symbol as usize];
            }
            self.merged.sections.push(section);
        }
    }

    /// Adds a symbol of the object `file`, and gives the index that it has now.
    fn add_symbol(&mut self, file: &'a str, name: &'a [u8], symbol: Symbol) -> u32 {
        let symbols = &mut self.merged.symbols;
        match (symbol.binding != LOCAL).then(|| self.globals.entry(name)) {
            Some(Entry::Occupied(known)) => {
                let (index, owner) = known.into_mut();
                let old = &mut symbols[*index as usize];
                match resolve(*old, symbol) {
                    Some(winner) if Claim::of(&winner) > Claim::of(old) => (*old, *owner) = (winner, file),
                    Some(winner) => *old = winner,
                    None => {
                        let message = format!("`{}` is defined in `{owner}` already", lossy(name));
                        let error = Diagnostic::error("redefined", message).in_binary(None, format!("`{file}`"));
                        self.report.push(error.with_help("leave out `.globl` for one of them, or make one `.weak`"));
                    }
                }
                return *index;
            }
            Some(Entry::Vacant(free)) => _ = free.insert((symbols.len() as u32, file)),
            None => {}
        }
        symbols.push(symbol);
        symbols.len() as u32 - 1
    }
}
