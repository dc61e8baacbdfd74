//! The end of a pass: settling what was left open, and making the object.

use super::Assembler;
use super::errors::Site;
use super::evaluate::{Address, Failure};
use super::fixups::IS_SECTION;
use super::symbols::{Place, State};
use crate::object::consts::{GLOBAL, LOCAL, SECTION};
use crate::object::{Home, Object, Symbol};
use crate::syntax::{SymbolId, Value};
use irloom_base::Diagnostic;

impl Assembler<'_> {
    /// The object, unless the pass has to be run again or has failed.
    pub(super) fn finish(&mut self) -> Option<Object<'static>> {
        if self.next_plan != *self.plan {
            return None;
        } else if !self.platform.is_known {
            let error = Diagnostic::error("no-target", "nothing names the processor that this source is for")
                .with_help("give `--mcpu gfx1100`, or start with `.amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\"`");
            self.errors.diagnostics.clear();
            self.report(self.kernels.first_without_target.unwrap_or_default(), error);
            return None;
        } else if self.halt.is_some() && !self.errors.diagnostics.is_empty() {
            return None;
        }
        let aliases = self.settle_assignments()?;
        self.next_plan.sizes.clear();
        for guess in std::mem::take(&mut self.guesses) {
            let value = self.final_number(guess.value, guess.site).unwrap_or(0);
            if guess.is_count && value < 0 {
                self.report(guess.site, Diagnostic::error("out-of-range", format!("this size comes to {value}")));
            }
            self.next_plan.sizes.push(value);
        }
        self.finish_frames();
        self.finish_lines();
        self.finish_kernels();
        for fixup in std::mem::take(&mut self.fixups) {
            if let Err(error) = self.fill_in(&fixup) {
                self.report(fixup.site, error);
            }
        }
        self.next_plan.padded_branches.sort_unstable();
        (self.next_plan == *self.plan).then(|| self.object(&aliases))
    }

    pub(super) fn final_number(&mut self, value: Value, site: Site) -> Option<i64> {
        self.symbols.number(value).map_err(|failure| self.report(site, self.symbols.explain(failure))).ok()
    }

    pub(super) fn contents(&mut self, place: Place, size: usize) -> &mut [u8] {
        let data = self.sections.list[place.section as usize].data.to_mut();
        data.get_mut(place.offset as usize..).and_then(|rest| rest.get_mut(..size)).unwrap_or_default()
    }

    /// Works out the symbols that were set early, and returns those that stand for an address.
    fn settle_assignments(&mut self) -> Option<Vec<(SymbolId, Address)>> {
        let (mut aliases, assignments) = (Vec::new(), std::mem::take(&mut self.symbols.assignments));
        // A long chain of symbols is short from one of its ends.
        let mut is_shallow = |&(id, _): &(SymbolId, Site)| match self.symbols[id].state {
            State::Variable(expression) => match self.symbols.evaluate(Value::Later(expression)) {
                Ok(address) => {
                    self.symbols.remember(id, Ok(address));
                    true
                }
                Err(failure) => !matches!(failure, Failure::TooDeep),
            },
            _ => true,
        };
        let _ = assignments.iter().all(&mut is_shallow) || assignments.iter().rev().all(is_shallow);
        for (id, site) in assignments {
            let State::Variable(expression) = self.symbols[id].state else { continue };
            match self.symbols.evaluate(Value::Later(expression)) {
                Ok(address) if let Some(value) = address.constant() => self.symbols[id].state = State::Constant(value),
                Ok(address @ Address { plus: Some(base), minus: None, .. }) => {
                    self.symbols[base].is_used = true;
                    aliases.push((id, address));
                }
                Err(Failure::TooDeep) => {
                    self.report(site, self.symbols.explain(Failure::TooDeep));
                    return None;
                }
                _ if self.symbols[id].is_private => {}
                Ok(Address { minus, plus, .. }) => {
                    self.report(site, self.symbols.explain(Failure::NotANumber(minus.or(plus).unwrap_or(id))))
                }
                Err(failure) => self.report(site, self.symbols.explain(failure)),
            }
        }
        Some(aliases)
    }

    fn object(&mut self, aliases: &[(SymbolId, Address)]) -> Object<'static> {
        for &(id, Address { plus, offset, .. }) in aliases {
            let Some((base, State::Label(place))) = plus.map(|base| (self.symbols[base], self.symbols[base].state))
            else {
                continue;
            };
            let alias = &mut self.symbols[id];
            let (state, size) = (
                State::Label(Place { offset: place.offset.wrapping_add_signed(offset), ..place }),
                if alias.size == 0 { base.size } else { alias.size },
            );
            alias.describe(
                state,
                alias.binding,
                if base.kind == SECTION { alias.kind } else { alias.kind.max(base.kind) },
                size,
            );
        }
        self.symbols.forget_expressions();
        let mut sections = std::mem::take(&mut self.sections.list);
        let groups: rustc_hash::FxHashSet<_> =
            sections.iter().filter_map(|section| Some(section.group?.symbol)).collect();
        let (mut symbols, mut names) = (Vec::with_capacity(self.symbols.list.len()), vec![0]);
        names.reserve(self.symbols.text.len() + self.symbols.list.len());
        let mut add = |name: &[u8], symbol: Symbol| {
            symbols.push(Symbol { name: if name.is_empty() { 0 } else { names.len() as u32 }, ..symbol });
            names.extend_from_slice(name);
            names.push(0);
            symbols.len() as u32 - 1
        };
        let blank =
            Symbol { name: 0, home: Home::Absolute, binding: LOCAL, kind: SECTION, visibility: 0, value: 0, size: 0 };
        let mut numbers = vec![0; self.symbols.list.len()];
        for ((symbol, id), number) in self.symbols.list.iter().zip(0..).zip(&mut numbers) {
            let names_group = !groups.is_empty() && groups.contains(&id);
            let (home, value) = match symbol.state {
                _ if symbol.is_private && symbol.binding.is_none_or(|binding| binding == LOCAL) && !names_group => {
                    continue;
                }
                State::Label(place) => (Home::Section(place.section), place.offset),
                State::Constant(value) => (Home::Absolute, value as u64),
                State::Common { align, in_lds } if symbol.is_used => {
                    (if in_lds { Home::Lds } else { Home::Common }, align.into())
                }
                State::Undefined if symbol.is_used => (Home::Undefined, 0),
                _ if names_group => (Home::Undefined, 0),
                _ => continue,
            };
            let binding =
                symbol.binding.unwrap_or(if home == Home::Undefined && symbol.is_used { GLOBAL } else { LOCAL });
            let super::symbols::Symbol { kind, visibility, size, .. } = *symbol;
            *number =
                add(self.symbols.name(SymbolId(id)), Symbol { name: 0, home, binding, kind, visibility, value, size });
        }
        let mut starts = vec![None; sections.len()];
        for section in &mut sections {
            section.group.iter_mut().for_each(|group| group.symbol = numbers[group.symbol as usize]);
            section.relocations.sort_by_key(|relocation| relocation.offset);
            for symbol in section.relocations.iter_mut().filter_map(|relocation| relocation.symbol.as_mut()) {
                let index = *symbol & !IS_SECTION;
                let start = || add(b"", Symbol { home: Home::Section(index), ..blank });
                *symbol = if index == *symbol {
                    numbers[index as usize]
                } else {
                    *starts[index as usize].get_or_insert_with(start)
                };
            }
        }
        let (target, system, version) = (self.platform.target.clone(), self.system(), self.version());
        Object { target, system, version, linked: false, sections, symbols, names: names.into() }
    }
}
