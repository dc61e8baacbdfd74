//! The disassembler: from a code object to source that gives the same code, descriptors and metadata again.

mod bytes;
mod check;
mod code;
mod data;
mod declarations;
mod flow;
mod notes;
mod references;
mod spellings;
mod survey;

pub use bytes::list_bytes;
pub use check::check;
pub(crate) use declarations::{print_name, print_section};
pub use flow::{Decoded, Functions, decode};

use crate::object::consts::{DATA, EXECUTE, NOBITS};
use crate::object::{Object, STT_KERNEL, Section, kernel_code};
use code::Coder;
use irloom_base::{Emit, parallel};
use std::io::{self, Write};
use std::ops::Range;
use survey::Survey;

/// Pieces end at a symbol, and are about this large.
const PIECE_BYTES: u64 = 16 << 10;
const SYMBOLS_PER_PIECE: usize = 1024;

/// A part of the output that can be printed by itself.
enum Piece {
    Heading,
    /// These of the object's symbols, as far as they lie in no section.
    Homeless(Range<usize>),
    /// The start of a section.
    Opening(u32),
    /// Notes as directives.
    Notes(Vec<u8>),
    /// Some bytes of a section, and the symbols there by their places in [`Survey::order`].
    Stretch(u32, Range<u64>, Range<usize>),
}

/// Prints `object` as source. The wave size comes from the object unless `wave_size` is given.
pub fn disassemble(object: &Object, wave_size: Option<u32>, out: &mut (dyn Write + Send)) -> io::Result<()> {
    let survey = Survey::new(object, wave_size);
    let pieces = survey.pieces(|section| notes::directives(&survey, section));
    let render = |coder: &mut Coder, index: usize, out: &mut Vec<u8>| survey.print(&pieces[index], coder, out);
    if survey.is_small {
        let (mut coder, mut text) = (Coder::default(), Vec::new());
        (0..pieces.len()).for_each(|index| render(&mut coder, index, &mut text));
        return out.write_all(&text);
    }
    parallel::write_in_order(out, pieces.len(), Coder::default, |coder, index, buffer| {
        // Otherwise every buffer would in time be as large as the largest function.
        buffer.shrink_to(8 * PIECE_BYTES as usize);
        render(coder, index, buffer);
    })
}

impl Survey<'_> {
    /// `directives` gives the text for a section of notes that needs no other.
    fn pieces(&self, directives: impl Fn(&Section) -> Option<Vec<u8>>) -> Vec<Piece> {
        let (object, mut pieces) = (self.object, vec![Piece::Heading]);
        let mut first = 0;
        for (section, index) in object.sections.iter().zip(0..) {
            let end = first + self.order[first..].partition_point(|entry| entry.section == index);
            if self.is_linkers_own(section) {
            } else if let Some(text) = directives(section).filter(|_| first == end) {
                pieces.push(Piece::Notes(text));
            } else {
                pieces.push(Piece::Opening(index));
                let mut start = 0;
                for (&survey::Entry { offset, .. }, position) in self.order[first..end].iter().zip(first..) {
                    if offset >= start + PIECE_BYTES && offset < section.size() {
                        pieces.push(Piece::Stretch(index, start..offset, first..position));
                        (start, first) = (offset, position);
                    }
                }
                pieces.push(Piece::Stretch(index, start..section.size(), first..end));
            }
            first = end;
        }
        let count = object.symbols.len();
        pieces.extend(
            (0..count)
                .step_by(SYMBOLS_PER_PIECE)
                .map(|start| Piece::Homeless(start..count.min(start + SYMBOLS_PER_PIECE))),
        );
        pieces
    }

    fn print(&self, piece: &Piece, coder: &mut Coder, out: &mut Vec<u8>) {
        match piece {
            Piece::Heading => self.print_heading(out),
            Piece::Homeless(symbols) => symbols.clone().for_each(|index| self.print_homeless(index as u32, out)),
            Piece::Opening(section) => self.print_opening(*section, out),
            Piece::Notes(text) => out.extend_from_slice(text),
            Piece::Stretch(section, bytes, symbols) => {
                self.print_stretch(*section, bytes.clone(), symbols.clone(), coder);
                coder.finish(self, *section, out);
            }
        }
    }

    /// Prints each symbol, and what lies between it and the next.
    fn print_stretch(&self, index: u32, bytes: Range<u64>, symbols: Range<usize>, coder: &mut Coder) {
        let section = &self.object.sections[index as usize];
        let (mut entries, mut at) = (&self.order[symbols], bytes.start);
        loop {
            let here = entries
                .split_off(..entries.partition_point(|entry| entry.offset <= at || at == bytes.end))
                .unwrap_or_default();
            let end = entries.first().map_or(bytes.end, |next| next.offset.min(bytes.end));
            let described = here.iter().find_map(|entry| Some((entry.symbol, self.descriptors.get(&entry.symbol)?)));
            for entry in here.iter().filter(|entry| described.is_none_or(|(symbol, _)| symbol != entry.symbol)) {
                self.print_label(entry, at, &mut coder.text);
            }
            if at == bytes.end {
                return;
            }
            let has = |kind| here.iter().any(|entry| self.object.symbols[entry.symbol as usize].kind == kind);
            if let Some((symbol, text)) = described {
                coder.text.extend_from_slice(text);
                self.print_attributes(symbol, &mut coder.text);
                at += crate::object::descriptor::SIZE as u64;
            } else if has(STT_KERNEL) {
                at += self.print_kernel_code(index, at..end, &mut coder.text);
            }
            if section.kind == NOBITS {
                coder.text.put(&format!("\t.zero {}\n", end - at));
            } else if section.is(EXECUTE) && !has(DATA) {
                coder.print_code(self, index, at..end);
            } else {
                self.print_data(index, at..end, &mut coder.text);
            }
            at = end;
        }
    }

    /// Prints an `amd_kernel_code_t` if the directive gives these bytes, and tells how many it has dealt with.
    fn print_kernel_code(&self, section: u32, room: Range<u64>, out: &mut Vec<u8>) -> u64 {
        let header = room.start..room.start + kernel_code::SIZE as u64;
        let Some(bytes) = self.object.sections[section as usize].data.get(header.start as usize..header.end as usize)
        else {
            return 0;
        };
        let length = out.len();
        if header.end > room.end {
            return 0;
        } else if !kernel_code::print(bytes, out) || !self.references_in(section, header.clone()).is_empty() {
            out.truncate(length);
            self.print_data(section, header, out);
        }
        kernel_code::SIZE as u64
    }
}
