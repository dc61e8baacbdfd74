//! What waits for the end of a pass, and then becomes a number or a relocation.

use super::Assembler;
use super::errors::Site;
use super::evaluate::{Address, Failure};
use super::symbols::{Place, State};
use crate::isa::fits;
use crate::object::consts::{LOCAL, MERGE, SECTION};
use crate::object::relocation::{self, ABS32, ABS32_LO, ABS64, REL16, REL32, REL64};
use crate::object::{Relocation, descriptor};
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
pub const IS_SECTION: u32 = 1 << 31;

impl Assembler<'_> {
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

    pub(super) fn fill_in(&mut self, &Fixup { place, value, purpose, .. }: &Fixup) -> Result<(), Diagnostic> {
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
}
