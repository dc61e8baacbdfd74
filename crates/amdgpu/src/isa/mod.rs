//! Single instructions: between text, operands and bytes. The slots of the table drive every direction.

mod constant;
mod decode;
mod describe;
mod encode;
mod explain;
mod modifier;
mod operand;
mod print;
mod register;
mod rules;
mod symbolic;

pub(crate) use constant::fits;
pub use decode::Decoder;
pub use describe::{DecodedOperand, OperandValue};
pub(crate) use encode::is_mnemonic;
pub use encode::{Dialect, Encoder, Usage};
pub(crate) use explain::targets_where;
pub use print::{Printer, Style};
pub(crate) use register::is_register;
pub use register::{File as RegisterFile, Half};
pub(crate) use symbolic::version::VERSION_SYMBOLS;

use crate::syntax::ExprId;
use crate::table::{Family, Flags, Form, Kind, MAX_SLOTS, NO_BIT, Opcode, Role, Slot, TABLE, Traits, Words};

/// The code of a source that stands for the 32-bit literal, and for the 64-bit one.
const LITERAL_32: u16 = 255;
const LITERAL_64: u16 = 254;

/// What an operand turned out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum What {
    /// A modifier that was left out, or an export source that is `off`.
    Absent,
    /// A modifier or an operand that is just a number.
    Number,
    Register,
    Inline,
    Literal,
    /// A literal written as `lit()`.
    Forced,
    /// A literal written as `lit64()`.
    Forced64,
    /// A literal or a branch target whose value comes later.
    Symbolic,
}

bitflags::bitflags! {
    /// What surrounds a source.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    struct Marks: u8 {
        const NEG = 1;
        const ABS = 1 << 1;
        const SEXT = 1 << 2;
        const HIGH = 1 << 3;
    }
}

#[derive(Clone, Copy, Debug)]
struct Operand {
    slot: &'static Slot,
    /// A number, the bits of a constant, or the size of a register as it was written.
    value: i64,
    /// Where its text starts.
    at: u32,
    /// The hardware's code for a register or a constant.
    code: u16,
    what: What,
    marks: Marks,
}

impl Operand {
    #[inline(always)]
    fn new(slot: &'static Slot, what: What, value: i64, at: usize) -> Self {
        Self { slot, value, at: at as u32, code: 0, what, marks: Marks::empty() }
    }

    fn is_literal(&self) -> bool {
        matches!(self.what, What::Literal | What::Forced | What::Forced64 | What::Symbolic)
            && self.slot.kind != Kind::Branch
    }

    /// The number of a vector register or an accumulator.
    fn vector(&self) -> Option<u16> {
        (self.what == What::Register && self.code >= register::VECTOR).then_some(self.code & 255)
    }

    fn is_scalar_register(&self) -> bool {
        self.what == What::Register && self.code < register::VECTOR
    }
}

/// The place in an instruction that waits for the value of an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hole {
    /// The distance of a branch: the low half of the first word.
    Branch,
    /// The literal, with its offset and its size in bytes.
    Literal(u8, u8),
}

/// One instruction with its operands.
#[derive(Clone, Debug)]
pub struct Instruction {
    opcode: &'static Opcode,
    form: &'static Form,
    words: Words,
    literal: u64,
    literal_words: u8,
    expression: Option<ExprId>,
    count: usize,
    /// A bit for each operand that is a scalar register or a literal.
    scalars: u32,
    /// For each role, one more than the index of its last operand.
    roles: [u8; 32],
    operands: [Operand; MAX_SLOTS],
}

impl Default for Instruction {
    fn default() -> Self {
        let opcode = &TABLE.opcodes[0];
        let slot = opcode.form().slots().next().expect("the first opcode has operands");
        Self {
            opcode,
            form: opcode.form(),
            words: Words::default(),
            literal: 0,
            literal_words: 0,
            expression: None,
            count: 0,
            scalars: 0,
            roles: [0; 32],
            operands: [Operand::new(slot, What::Absent, 0, 0); MAX_SLOTS],
        }
    }
}

#[inline(always)]
fn set_bit(words: &mut Words, bit: u8) {
    if bit != NO_BIT {
        words[usize::from(bit >> 5)] |= 1 << (bit & 31);
    }
}

#[inline(always)]
fn get_bit(words: &Words, bit: u8) -> bool {
    bit != NO_BIT && words[usize::from(bit >> 5)] >> (bit & 31) & 1 == 1
}

impl Instruction {
    #[inline]
    fn start(&mut self, opcode: &'static Opcode) {
        (self.opcode, self.form, self.words) = (opcode, opcode.form(), opcode.words());
        (self.literal_words, self.expression, self.count, self.scalars, self.roles) = (0, None, 0, 0, [0; 32]);
    }

    /// Adds the next operand, with `bits` in its field.
    #[inline(always)]
    fn push(&mut self, operand: Operand, bits: u32) {
        let slot = operand.slot;
        if bits != 0 {
            slot.field.deposit(bits, &mut self.words);
        }
        if !operand.marks.is_empty() {
            for (mark, bit) in
                [(Marks::NEG, slot.neg), (Marks::ABS, slot.abs), (Marks::SEXT, slot.sext), (Marks::HIGH, slot.high)]
            {
                if operand.marks.contains(mark) {
                    set_bit(&mut self.words, bit);
                }
            }
        }
        self.operands[self.count % MAX_SLOTS] = operand;
        self.count += 1;
        self.roles[slot.role as usize] = self.count as u8;
    }

    /// Adds a register or a constant.
    #[inline(always)]
    fn push_coded(&mut self, operand: Operand) {
        let mut bits = u32::from(operand.code);
        if operand.code < register::VECTOR && operand.what != What::Inline {
            self.scalars |= 1 << self.count;
        }
        if operand.slot.is(Flags::SDWA) {
            bits = match operand.slot.kind {
                Kind::LaneMask if operand.code == register::VCC => 0,
                Kind::LaneMask => bits | 0x80,
                _ => bits ^ 0x100,
            };
        }
        self.push(operand, bits);
    }

    /// Adds a modifier, or an operand that is a number.
    #[inline(always)]
    fn push_number(&mut self, slot: &'static Slot, what: What, value: i64, at: usize) {
        // DPP8 marks itself by one of two codes in the first source's field.
        let bits = if slot.is(Flags::SOURCE_CODE) { 0xe9 + u32::from(value != 0) } else { value as u32 };
        self.push(Operand::new(slot, what, value, at), bits);
    }

    #[inline(always)]
    fn operands(&self) -> &[Operand] {
        &self.operands[..self.count]
    }

    #[inline(always)]
    fn find(&self, role: Role) -> Option<&Operand> {
        self.operands.get(usize::from(self.roles[role as usize]).wrapping_sub(1))
    }

    /// A modifier's value, or zero if the instruction has no such modifier.
    #[inline(always)]
    fn value(&self, role: Role) -> i64 {
        self.find(role).map_or(0, |operand| operand.value)
    }

    /// Whether `list` is the `op_sel` of a multiply-accumulate, whose third element repeats the destination's.
    fn accumulates_halves(&self, list: &Slot) -> bool {
        list.field.held() == 0b1011 && self.form.family == Family::Vector && self.find(Role::Src2).is_none()
    }

    fn of_kind(&self, kind: Kind) -> Option<&Operand> {
        self.operands().iter().find(|operand| operand.slot.kind == kind)
    }

    /// The size in bytes.
    #[inline]
    pub fn size(&self) -> usize {
        4 * usize::from(self.form.words + self.literal_words)
    }

    /// Appends the encoding. A `Hole` is zero.
    #[inline]
    pub fn emit(&self, out: &mut Vec<u8>) {
        // A copy of fixed length is quicker than one of the right length.
        let (words, whole) = (out.len() + 4 * usize::from(self.form.words), out.len() + self.size());
        out.extend_from_slice(bytemuck::bytes_of(&self.words));
        out.truncate(words);
        out.extend_from_slice(&self.literal.to_le_bytes());
        out.truncate(whole);
    }

    /// The literal, if there is one.
    pub fn literal(&self) -> Option<u64> {
        (self.literal_words > 0).then_some(self.literal)
    }

    /// Where the literal lies, if there is one.
    pub(crate) fn literal_hole(&self) -> Option<Hole> {
        (self.literal_words > 0).then_some(Hole::Literal(4 * self.form.words, 4 * self.literal_words))
    }

    /// The expression whose value is missing, its place, and where its text starts.
    #[inline]
    pub(crate) fn hole(&self) -> Option<(ExprId, Hole, usize)> {
        let expression = self.expression?;
        let operand = self.operands().iter().find(|operand| operand.what == What::Symbolic)?;
        Some((expression, self.literal_hole().unwrap_or(Hole::Branch), operand.at as usize))
    }

    /// How far a branch goes from its own end, in bytes.
    pub fn branch_distance(&self) -> Option<i64> {
        let last = self.operands().last().filter(|operand| operand.slot.kind == Kind::Branch);
        last.map(|operand| 4 * i64::from(operand.value as i16))
    }

    /// Whether its words mean the same whatever follows. Loading a matrix's scales can start a longer instruction.
    pub(crate) fn stands_alone(&self) -> bool {
        !self.form.is(Traits::WIDE) || self.find(Role::Dst).is_some()
    }

    /// The mnemonic, without a suffix.
    pub fn mnemonic(&self) -> &'static str {
        self.opcode.name()
    }
}
