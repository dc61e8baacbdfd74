//! The operands of an instruction as plain values.

use super::operand::register_size;
use super::symbolic::cache_policy;
use super::{Half, Instruction, Marks, Operand, Printer, RegisterFile, What, register};
use crate::table::{Flags, Kind};

/// An operand or a modifier of a decoded instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DecodedOperand {
    /// What it is.
    pub value: OperandValue,
    /// Its spelling, such as `-|v[2:3]|` or `offset:16`.
    pub text: String,
    /// Whether it is negated.
    pub is_negated: bool,
    /// Whether its absolute value is taken.
    pub is_absolute: bool,
    /// Whether it is sign-extended.
    pub is_sign_extended: bool,
}

/// What an operand is.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OperandValue {
    /// Consecutive numbered registers, such as `v[2:3]`.
    Registers {
        /// Their kind.
        file: RegisterFile,
        /// The number of the first.
        first: u16,
        /// How many there are.
        count: u8,
        /// Whether only `.l` or `.h` is meant.
        half: Half,
    },
    /// A register with a name of its own, such as `vcc_lo`, `exec` or `m0`.
    Special(String),
    /// A constant that takes no room. A floating-point one is its bits, in the operand's format.
    Inline(i64),
    /// The bits of the constant that follows the instruction.
    Literal(i64),
    /// How far a branch goes from its own end, in bytes.
    Branch(i64),
    /// A number in the instruction's own bits, whether it is written as one or as `vmcnt(0)`, `hwreg(…)` and the like.
    Immediate(i64),
    /// `name:value`, or a bare word such as `clamp` or `off`. The bits of all the cache policies are one `cpol`.
    Modifier {
        /// Its name.
        name: String,
        /// The bits of its field.
        value: i64,
    },
    /// The mnemonic of the second half of a dual instruction. The operands after it are its own.
    Second(&'static str),
}

fn printed(print: impl FnOnce(&mut Vec<u8>)) -> String {
    let mut text = Vec::new();
    print(&mut text);
    String::from_utf8_lossy(text.trim_ascii_start()).into_owned()
}

impl Printer<'_> {
    /// The operands and modifiers that the text of `it` shows, in that order.
    pub fn operands(self, it: &Instruction) -> Vec<DecodedOperand> {
        let describe = |operand: &Operand| {
            let text = printed(|out| match operand.slot.kind {
                Kind::CachePolicy => cache_policy::print(it.form, self.target, operand.value, out),
                _ if self.is_shown(it, operand) => self.operand(it, operand, out),
                _ => {}
            });
            (!text.is_empty()).then(|| DecodedOperand {
                value: self.value(it, operand, &text),
                text,
                is_negated: operand.marks.contains(Marks::NEG),
                is_absolute: operand.marks.contains(Marks::ABS),
                is_sign_extended: operand.marks.contains(Marks::SEXT),
            })
        };
        it.operands().iter().filter_map(describe).collect()
    }

    fn value(self, it: &Instruction, operand: &Operand, text: &str) -> OperandValue {
        let (slot, value) = (operand.slot, operand.value);
        let modifier = |name: &str, value| OperandValue::Modifier { name: name.into(), value };
        let name = text.split(':').next().unwrap_or(text);
        match (slot.kind, operand.what) {
            (Kind::Second, _) => OperandValue::Second(it.opcode.second_name()),
            (Kind::Branch, _) => OperandValue::Branch(4 * i64::from(value as i16)),
            (Kind::Vcc, _) => OperandValue::Special(text.into()),
            (Kind::CachePolicy, _) => modifier("cpol", value),
            (Kind::BitList, _) => modifier(name, self.bit_list(it, operand)),
            (Kind::Keyword | Kind::Flag, _) | (Kind::ExportSource, What::Absent) => modifier(name, value),
            (Kind::ExportSource, _) => self.registers(operand, 1),
            (_, What::Register) if value == 0 => self.registers(operand, register_size(slot, self.target)),
            (_, What::Register) => self.registers(operand, value as u8),
            (_, What::Inline) => OperandValue::Inline(value),
            _ if operand.is_literal() => OperandValue::Literal(value),
            _ if slot.kind == Kind::DppControl || name != text => modifier(name, value),
            _ => OperandValue::Immediate(value),
        }
    }

    fn registers(self, operand: &Operand, count: u8) -> OperandValue {
        let half = match operand.slot.is(Flags::HALF) && operand.vector().is_some() {
            true if operand.marks.contains(Marks::HIGH) => Half::High,
            true => Half::Low,
            false => Half::Whole,
        };
        match register::numbered(self.target, operand.code) {
            Some((file, first)) => OperandValue::Registers { file, first, count, half },
            None => OperandValue::Special(printed(|out| register::print(self.target, operand.code, count, out))),
        }
    }
}
