//! The DWARF sections that come from directives: line tables and call frames.

mod frames;
mod lines;

pub use frames::Frames;
pub use lines::Lines;

use super::Assembler;
use super::fixups::{Fixup, Purpose};
use super::symbols::Place;

/// Both tables count addresses in words.
const INSTRUCTION_BYTES: u64 = 4;

impl Assembler<'_> {
    fn bytes(&mut self) -> &mut Vec<u8> {
        self.section().data.to_mut()
    }

    /// Appends room for the address of `target`.
    fn emit_address(&mut self, target: Place, purpose: Purpose) {
        let (Purpose::Data(size) | Purpose::Distance(size)) = purpose else { return };
        let (place, value) = (self.here(), self.symbols.address_of(target));
        self.fixups.push(Fixup { place, value, purpose, site: Default::default() });
        self.bytes().extend(&[0; 8][..size.into()]);
    }

    /// Appends what `write` does, after its length in 32 bits.
    fn with_length(&mut self, write: impl FnOnce(&mut Self)) {
        self.bytes().extend([0; 4]);
        let start = self.bytes().len();
        write(self);
        let bytes = self.bytes();
        let length = (bytes.len() - start) as u32;
        bytes[start - 4..start].copy_from_slice(&length.to_le_bytes());
    }
}
