//! Instructions that have been read before, but for the names in them.
//!
//! A compiler's output is a few thousand patterns such as `load ptr, ptr %_, align 8, !dbg !_`, over and over.
//! When the rules have read an instruction, its text is filed here in pieces, with holes for its values and
//! nodes. The next instruction with the same pieces is then a copy with other things in the holes. Nothing here
//! knows any syntax beyond that: whatever does not match goes to the rules.

use super::cursor::Cursor;
use super::parser::Parser;
use crate::chars::{Window, bytes_at};
use irloom_llvm_ir::{Attachment, Inst, InstId, KindId, Opcode, Origin, TypeId, Value};

/// Shorter texts do not repay the table.
const SMALLEST_TEXT: usize = 32 << 10;
const PIECES: usize = 1 << 13;
/// When this many have been filed, all are forgotten. That bounds the memory.
const MOST_PATTERNS: usize = 1 << 14;
const LONGEST_TEXT: usize = 512;
/// How many operands and attachments a pattern can have. Handling that many always is quicker than counting them.
const VALUES: usize = 8;

const UNFILLED: Value = Value::placeholder(Value::LIMIT as u32 - 1);

/// What comes after a piece.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Then {
    /// Another piece.
    Text,
    /// The name of the operand at this position, which has this type. The piece ends with its sigil.
    Local(u8, TypeId),
    Global(u8, TypeId),
    /// The number of the node of the attachment at this position, counted on from the operands.
    Node(u8),
    /// The next statement. This is the number of the pattern.
    End(u32),
}

/// Up to 16 bytes of text, which end early at a sigil or a newline.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Piece {
    text: u128,
    /// Each piece gets a new number, so one whose predecessor has been displaced is never found again.
    number: u32,
    previous: u32,
    then: Then,
}

#[derive(Clone, Copy)]
struct Pattern {
    inst: Inst,
    /// Its operands, and then the nodes of its attachments. Those in holes are replaced.
    values: [Value; VALUES],
    operands: u8,
    attachments: u8,
    /// Whether nothing but a comma could go on with it.
    is_closed: bool,
    kinds: [KindId; 3],
}

#[derive(Default)]
pub struct Patterns {
    pieces: Vec<Piece>,
    last_number: u32,
    patterns: Vec<Pattern>,

    /// The sigils that the rules have met in the instruction that they are reading, and its attachments.
    pub holes: Vec<(usize, Then)>,
    pub attached: Vec<Attachment>,
    /// Set by a rule whose result depends on more than the text, or that does more than make the instruction.
    pub is_one_off: bool,
}

impl Patterns {
    pub fn for_text(length: usize) -> Self {
        let vacant = Piece { text: 0, number: 0, previous: u32::MAX, then: Then::Text };
        Self { pieces: vec![vacant; if length < SMALLEST_TEXT { 0 } else { PIECES }], ..Self::default() }
    }
}

/// The piece at `offset`, its length, and its slot if it follows the piece numbered `previous`.
#[inline(always)]
fn piece_at(text: &[u8], offset: usize, previous: u32) -> (u128, usize, usize) {
    const MASKS: [u128; 16] = {
        let (mut masks, mut last) = ([0; 16], 0);
        while last < 16 {
            masks[last] = u128::MAX >> (120 - 8 * last);
            last += 1;
        }
        masks
    };
    let last = (Window::at(text, offset).stop().to_bitmask() | 1 << 15).trailing_zeros() as usize;
    let piece = u128::from_le_bytes(bytes_at(text, offset)) & MASKS[last];
    let folded = piece as u64 ^ ((piece >> 64) as u64).rotate_left(5) ^ u64::from(previous) << 7;
    (piece, last + 1, (folded.wrapping_mul(0xc2b2_ae3d_27d4_eb4f) >> (64 - PIECES.ilog2())) as usize)
}

impl Cursor<'_> {
    /// Whether this starts a statement, and could not go on with the one before.
    #[inline(always)]
    fn ends_instruction(&self) -> bool {
        match self.peek() {
            b'%' | b'}' | b'0'..=b'9' => true,
            b'#' => self.peek_second() == b'd',
            _ => {
                self.common_opcode().is_some()
                    || self.at_word("tail")
                    || (self.peek() != b'"' && self.label_end().is_some())
            }
        }
    }
}

impl Parser<'_> {
    /// Adds the instruction here, with its attachments, if its pattern is known.
    #[inline(always)]
    pub fn known_instruction(&mut self, origin: Origin) -> Option<InstId> {
        let (text, mut offset, mut previous) = (self.text, self.pos, 0);
        let mut filled = [UNFILLED; VALUES];
        let pattern = loop {
            let (wanted, length, slot) = piece_at(text, offset, previous);
            let piece =
                self.patterns.pieces.get(slot).filter(|piece| piece.text == wanted && piece.previous == previous)?;
            (offset, previous) = (offset + length, piece.number);
            let (position, (value, end)) = match piece.then {
                Then::Text => continue,
                Then::Local(position, ty) => (position, self.plain_local(offset - 1, ty)?),
                Then::Global(position, ty) => (position, self.plain_global(offset - 1, ty)?),
                Then::Node(position) => (position, self.plain_node(offset - 1)?),
                Then::End(pattern) => break &self.patterns.patterns[pattern as usize],
            };
            (filled[usize::from(position) % VALUES], offset) = (value, end);
        };
        let mut next = self.cursor;
        next.move_to(offset - 1);
        if next.peek() == b',' || !(pattern.is_closed || next.ends_instruction()) {
            return None;
        }
        self.cursor.pos = next.pos;

        let values: [Value; VALUES] =
            std::array::from_fn(|at| if filled[at] == UNFILLED { pattern.values[at] } else { filled[at] });
        let id = self.body.push_padded(pattern.inst, &values, pattern.operands.into(), origin);
        for (&kind, at) in pattern.kinds.iter().zip(pattern.operands..).take(pattern.attachments.into()) {
            self.body.set_attachment(id, kind, values[usize::from(at) % VALUES].as_node());
        }
        Some(id)
    }

    /// Readies for the rules to read an instruction.
    #[inline]
    pub fn watch_instruction(&mut self) {
        self.patterns.holes.clear();
        self.patterns.attached.clear();
        self.patterns.is_one_off = false;
    }

    /// Files the pattern of the instruction that the rules have just read from `start` on, without error.
    #[inline(never)]
    pub fn file_instruction(&mut self, start: usize, id: InstId) {
        // A block comment can hold the newline that would be taken for the end.
        let is_plain =
            || self.pos - start <= LONGEST_TEXT && memchr::memchr(b'/', &self.text[start..self.pos]).is_none();
        let is_wanted = !self.patterns.pieces.is_empty() && !self.patterns.is_one_off && is_plain();
        let Some(pattern) = is_wanted.then(|| self.pattern_of(id)).flatten() else { return };
        if self.patterns.patterns.len() >= MOST_PATTERNS || self.patterns.last_number > u32::MAX / 2 {
            return self.patterns = Patterns::for_text(self.text.len());
        }
        let (mut offset, mut previous, mut hole) = (start, 0, 0);
        while offset < self.pos {
            let (text, length, slot) = piece_at(self.text, offset, previous);
            offset += length;
            let then = match self.patterns.holes.get(hole) {
                Some(&(start, then)) if start + 1 == offset => {
                    let Some((_, end)) = self.plain_name_at(start) else { return };
                    (offset, hole) = (end, hole + 1);
                    then
                }
                None if self.is_last_newline(offset - 1) => {
                    self.patterns.patterns.push(pattern);
                    Then::End(self.patterns.patterns.len() as u32 - 1)
                }
                _ => Then::Text,
            };
            let Patterns { pieces, last_number, .. } = &mut self.patterns;
            let piece = &mut pieces[slot];
            if (piece.text, piece.previous, piece.then) != (text, previous, then) {
                *last_number += 1;
                *piece = Piece { text, number: *last_number, previous, then };
            }
            previous = piece.number;
            if let Then::End(_) = then {
                return;
            }
        }
    }

    /// Whether `offset` is a newline with only space and comments from there to the next statement.
    fn is_last_newline(&self, offset: usize) -> bool {
        let mut after = **self;
        self.byte(offset) == b'\n'
            && {
                after.move_to(offset);
                after.pos == self.pos
            }
            && !self.text[offset..self.pos].contains(&b'"')
    }

    fn pattern_of(&self, id: InstId) -> Option<Pattern> {
        use Opcode::*;
        let (inst, attached) = (self.body[id], &self.patterns.attached);
        let (operands, mut values, mut kinds) = (self.body.operands(inst), [UNFILLED; VALUES], [KindId::DBG; 3]);
        values.get_mut(..operands.len())?.copy_from_slice(operands);
        for (at, attachment) in attached.iter().enumerate() {
            (*kinds.get_mut(at)?, *values.get_mut(operands.len() + at)?) = (attachment.kind, attachment.node.into());
        }
        let ends_in_operand =
            inst.opcode.is_binary() || matches!(inst.opcode, Load | Store | Br | GetElementPtr | ICmp | FCmp);
        let is_closed = ends_in_operand || !attached.is_empty();
        Some(Pattern {
            inst,
            values,
            operands: operands.len() as u8,
            attachments: attached.len() as u8,
            is_closed,
            kinds,
        })
    }
}
