//! Reading the body of a large module on several threads.
//!
//! The text is cut where a line looks like the start of one of the module's own operations, and the pieces are read
//! in parallel. The ordinary parser then takes a piece only if it arrives at just that offset, and the piece needs
//! nothing from outside. Otherwise it reads on by itself, so a wrong guess costs time and changes nothing.

use super::late::{LateLocation, Located};
use super::operation::{Caches, OpParser};
use crate::model::{Block, OpName, Shift};
use crate::text::lexer::Lexer;
use memchr::memmem;
use std::ops::Range;

const PIECE_BYTES: usize = 256 << 10;
const BYTES_PER_OP: usize = 100;

/// Some operations that were read ahead.
pub(super) struct Piece {
    text: Range<usize>,
    /// A block in no region, which holds them.
    holder: Block,
    late_locations: Vec<LateLocation>,
}

/// The pieces that may yet be taken, last first.
pub(super) type Ahead = Vec<(Shift, Piece)>;

/// Cuts the text from `lex` on before lines that have the same indentation as the one there, and a quote.
fn cut(lex: Lexer<'_>) -> Vec<Range<usize>> {
    let indent = lex.text[..lex.pos].iter().rev().take_while(|&&byte| matches!(byte, b' ' | b'\t')).count();
    let pattern = [b"\n", &lex.text[lex.pos - indent..lex.pos], b"\""].concat();
    let finder = memmem::Finder::new(&pattern);
    let next =
        |&start: &usize| Some(start + PIECE_BYTES + finder.find(lex.text.get(start + PIECE_BYTES..)?)? + indent + 1);
    let starts: Vec<_> = std::iter::successors(Some(lex.pos), next).chain([lex.text.len()]).collect();
    starts.array_windows().map(|&[start, end]| start..end).collect()
}

impl<'t> OpParser<'_, '_, 't> {
    /// Reads ahead, if this is the start of the region of a large outermost module.
    pub(super) fn read_ahead(&mut self, owner: Option<OpName>) -> Ahead {
        let worthwhile = self.caches.scope.depth() == 1 && !self.speculative && self.lex.rest().len() > 2 * PIECE_BYTES;
        // Reading ahead for each of many modules would go over the same text again and again.
        let is_first = self.ir.ops.is_empty();
        if !(worthwhile
            && is_first
            && owner.is_some_and(|name| self.with_context(|parser| parser.context.op_name(name) == b"builtin.module")))
        {
            return Vec::new();
        }
        self.lex.peek();
        let (ranges, text, shared, aliases) = (cut(self.lex), self.lex.text, self.shared, &self.aliases);
        if ranges.len() < 2 {
            return Vec::new();
        }
        let pieces =
            self.ir.build_in_parallel(ranges, text.len() / BYTES_PER_OP, Caches::default, |caches, ir, range| {
                let mut parser = OpParser::new(Lexer { text, pos: range.start }, ir, shared, aliases.clone(), caches);
                (parser.speculative, parser.file_name) = (true, self.file_name);
                parser.piece(range)
            });
        pieces.into_iter().rev().filter_map(|(shift, piece)| Some((shift, piece?))).collect()
    }

    fn piece(mut self, text: Range<usize>) -> Option<Piece> {
        let holder = self.ir.add_detached_block();
        let outer = self.caches.scope.enter(self.ir);
        while !self.stopped && self.lex.start() < text.end && self.lex.byte() == b'"' {
            self.operation(holder);
        }
        if self.stopped || self.caches.scope.has_labels_or_early_uses() {
            self.caches.scope = Default::default();
            return None;
        }
        self.caches.scope.leave(outer, drop);
        Some(Piece { text: text.start..self.lex.pos, holder, late_locations: self.late_locations })
            .filter(|piece| !piece.text.is_empty())
    }

    /// Moves the piece that starts right here to the end of `block`, if there is one.
    #[inline]
    pub(super) fn adopt(&mut self, ahead: &mut Ahead, block: Block) -> bool {
        while let Some((shift, piece)) = ahead.pop_if(|(_, piece)| piece.text.start <= self.lex.pos) {
            // A name in the piece might repeat one that is in scope here.
            if piece.text.start == self.lex.pos && !self.caches.scope.has_values() {
                self.take(shift, piece, block);
                return true;
            }
        }
        false
    }

    fn take(&mut self, shift: Shift, piece: Piece, block: Block) {
        while let Some(op) = { self.ir.ops(shift.block(piece.holder)).next() } {
            self.ir.move_to(op, block, None);
        }
        self.late_locations.extend(piece.late_locations.iter().map(|late| {
            let owner = match late.owner {
                Located::Op(op) => Located::Op(shift.op(op)),
                Located::Argument(index) => Located::Argument(index + shift.arguments as u32),
            };
            LateLocation { owner, ..*late }
        }));
        self.lex.pos = piece.text.end;
    }
}
