//! The end of a pass: filling in what had to wait, and making the object.

use super::Assembler;
use super::errors::Site;
use super::evaluate::{Address, Failure};
use super::symbols::{Place, State};
use crate::isa::fits;
use crate::object::consts::{GLOBAL, LOCAL, MERGE, SECTION};
use crate::object::relocation::{self, ABS32, ABS32_LO, ABS64, REL16, REL32, REL64};
use crate::object::{Home, Object, Relocation, Symbol, descriptor};
use crate::syntax::{Specifier, SymbolId, Value, lossy};
use crate::target::Has;
use irloom_base::Diagnostic;

/// The distance that a branch must not have on the first gfx10 processors.
const FAULTY_DISTANCE: i64 = 0x3f;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    /// The value, in so many bytes.
    Data(u8),
    /// The distance from the place to the value, in so many bytes.
    Distance(u8),
    /// The distance of the branch with this number.
    Branch(u32),
    /// A field: its lowest bit from the place on, and its width.
    Bits(u16, u8),
    /// The size of a symbol.
    Size(SymbolId),
    /// A relocation of this type, where the symbol lies.
    Explicit(u8, SymbolId),
}

/// Something that waits for the end of the pass.
pub struct Fixup {
    pub place: Place,
    pub value: Value,
    pub purpose: Purpose,
    pub site: Site,
}

/// In a relocation that is not yet final, this bit marks the index of a section in place of a symbol's.
const IS_SECTION: u32 = 1 << 31;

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

    fn store(&mut self, place: Place, size: u8, value: i64) -> Result<(), Diagnostic> {
        if !fits(value, 8 * u32::from(size)) {
            return Err(Diagnostic::error(
                "out-of-range",
                format!("this comes to {value}, which does not fit in {} bits", 8 * size),
            ));
        }
        let room = self.contents(place, size.into());
        if room.is_empty() && value != 0 {
            return Err(Diagnostic::error("no-contents", "this section has no contents, so it can hold only zeros"));
        }
        room.copy_from_slice(&value.to_le_bytes()[..room.len()]);
        Ok(())
    }

    fn fill_in(&mut self, &Fixup { place, value, purpose, .. }: &Fixup) -> Result<(), Diagnostic> {
        let mut address = self.symbols.evaluate(value).map_err(|failure| self.symbols.explain(failure))?;
        let (size, mut relative) = match (purpose, address.constant()) {
            (Purpose::Explicit(kind, at), _) => return self.relocate_explicitly(kind.into(), at, address),
            (Purpose::Size(id), Some(size)) => {
                self.symbols[id].size = size as u64;
                return Ok(());
            }
            (Purpose::Bits(bit, width), Some(value)) => {
                let mut header =
                    Some(self.contents(place, crate::object::kernel_code::SIZE)).filter(|room| !room.is_empty());
                header.iter_mut().for_each(|header| descriptor::set_bits(header, (bit, width), value as u64));
                return Ok(());
            }
            (Purpose::Data(size) | Purpose::Distance(size), Some(value)) => return self.store(place, size, value),
            (Purpose::Branch(_), Some(words)) => return self.store(place, 2, words),
            (Purpose::Size(_) | Purpose::Bits(..), None) => {
                return self.symbols.number(value).map(drop).map_err(|it| self.symbols.explain(it));
            }
            (Purpose::Data(size), None) => (size, false),
            (Purpose::Distance(size), None) => (size, true),
            (Purpose::Branch(_), None) => (2, true),
        };
        // The distance from a label of this very section is one from the place, give or take.
        if let Some(minus) = address.minus {
            let from = self
                .symbols
                .place(minus)
                .filter(|from| from.section == place.section && !relative && address.plus.is_some());
            let from = from.ok_or_else(|| self.symbols.explain(Failure::NotANumber(minus)))?;
            (address.offset, relative) =
                (address.offset.wrapping_add(place.offset.wrapping_sub(from.offset) as i64), true);
        }
        let Some(id) = address.plus else { return Ok(()) };
        let is_branch = matches!(purpose, Purpose::Branch(_));
        let is_local = self.symbols[id].binding.is_none_or(|binding| binding == LOCAL);
        if let Some(target) = self.symbols.place(id).filter(|target| target.section == place.section)
            && relative
            && is_local
            && address.specifier == Specifier::None
        {
            let distance = (target.offset.wrapping_sub(place.offset) as i64).wrapping_add(address.offset);
            return if let Purpose::Branch(number) = purpose {
                self.branch(place, number, distance)
            } else {
                self.store(place, size, distance)
            };
        } else if is_branch && self.symbols[id].state == State::Undefined {
            return Err(self.symbols.undefined(id));
        }
        let kind = match (self.symbols.name(id), address.specifier.row(), size, relative) {
            (b"SCRATCH_RSRC_DWORD0" | b"SCRATCH_RSRC_DWORD1", None, ..) if size == 4 => ABS32_LO,
            (_, Some((_, kind)), 4.., _) => kind,
            (_, None, 4, _) => [ABS32, REL32][usize::from(relative)],
            (_, None, 8, _) => [ABS64, REL64][usize::from(relative)],
            _ if is_branch => self.store(place, 2, relocation::PENDING_BRANCH.into()).map(|()| REL16)?,
            (name, ..) => {
                let error = Diagnostic::error(
                    "not-constant",
                    format!("the address of `{}` does not fit in {} bits", lossy(name), 8 * size),
                );
                return Err(if self.symbols[id].state == State::Undefined {
                    self.symbols.undefined(id)
                } else {
                    error
                });
            }
        };
        self.relocate(place, kind, address)
    }

    fn branch(&mut self, place: Place, number: u32, bytes: i64) -> Result<(), Diagnostic> {
        let words = bytes.saturating_sub(4) / 4;
        if i16::try_from(words).is_err() || self.is_exact() && bytes % 4 != 0 {
            let error = Diagnostic::error(
                "branch-range",
                format!("this label is {bytes} bytes away, and a branch goes by whole words up to 128 KiB"),
            );
            return Err(error.with_help("go further with `s_getpc_b64`, an addition and `s_setpc_b64`"));
        }
        if words == FAULTY_DISTANCE
            && self.platform.target.has(Has::OFFSET_3F_BUG)
            && self.plan.padded_branches.binary_search(&number).is_err()
        {
            self.next_plan.padded_branches.push(number);
        }
        self.store(place, 2, words)
    }

    fn relocate_explicitly(&mut self, kind: u32, at: SymbolId, address: Address) -> Result<(), Diagnostic> {
        let own = self.symbols.reference(at, Specifier::None);
        let found = self.symbols.evaluate(own).map_err(|failure| self.symbols.explain(failure))?;
        let place =
            found.plus.and_then(|base| self.symbols.place(base)).filter(|_| found.minus.or(address.minus).is_none());
        let place = place.ok_or_else(|| {
            Diagnostic::error("not-constant", "a relocation takes a place in a section, and one symbol")
        })?;
        self.relocate(Place { offset: place.offset.wrapping_add_signed(found.offset), ..place }, kind, address)
    }

    fn relocate(&mut self, place: Place, kind: u32, address: Address) -> Result<(), Diagnostic> {
        let size = relocation::TYPES[kind as usize].1 as u64;
        if place.offset.saturating_add(size) > self.sections.list[place.section as usize].data.len() as u64 {
            return Err(Diagnostic::error("no-contents", "the section has no contents where this relocation lies"));
        }
        let (mut symbol, mut addend) = (None, address.offset);
        if let Some(id) = address.plus {
            let is_local = self.symbols[id].binding.is_none_or(|binding| binding == LOCAL);
            // When a linker merges strings, a symbol and an offset from it differ from their sum.
            let may_fold = |at: &Place| {
                is_local
                    && (addend == 0
                        || self.symbols[id].kind == SECTION
                        || !self.sections.list[at.section as usize].is(MERGE))
            };
            match self.symbols.place(id).filter(may_fold) {
                Some(at) => (symbol, addend) = (Some(IS_SECTION | at.section), addend.wrapping_add(at.offset as i64)),
                None if self.symbols[id].state == State::Undefined && self.symbols[id].is_private => {
                    return Err(self.symbols.undefined(id));
                }
                None => {
                    (self.symbols[id].is_used, self.symbols[id].is_private) = (true, false);
                    symbol = Some(id.0);
                }
            }
        }
        self.sections.list[place.section as usize].relocations.push(Relocation {
            offset: place.offset,
            kind,
            symbol,
            addend,
        });
        Ok(())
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
