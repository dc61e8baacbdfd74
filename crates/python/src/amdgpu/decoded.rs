//! Decoded instructions as named tuples and as columns.

use crate::columns::Column;
use crate::data::{Data, Record, record};
use irloom::amdgpu::{Decoded, DecodedOperand, Functions, Half, OperandValue, RegisterFile};

static INSTRUCTION: Record = Record::new("irloom.amdgpu", "Instruction");
static OPERAND: Record = Record::new("irloom.amdgpu", "Operand");
static REGISTERS: Record = Record::new("irloom.amdgpu", "Registers");

fn operand(operand: DecodedOperand) -> Data {
    let (kind, value, name): (_, Data, _) = match operand.value {
        OperandValue::Registers { file, first, count, half } => {
            let file = match file {
                RegisterFile::Scalar => "s",
                RegisterFile::Vector => "v",
                RegisterFile::Accumulator => "a",
                RegisterFile::Trap => "ttmp",
            };
            let half = match half {
                Half::Whole => None,
                Half::Low => Some("l"),
                Half::High => Some("h"),
            };
            ("registers", record!(REGISTERS, file, u32::from(first), count, half), None)
        }
        OperandValue::Special(name) => ("special", Data::None, Some(name)),
        OperandValue::Inline(bits) => ("inline", bits.into(), None),
        OperandValue::Literal(bits) => ("literal", bits.into(), None),
        OperandValue::Branch(distance) => ("branch", distance.into(), None),
        OperandValue::Immediate(number) => ("immediate", number.into(), None),
        OperandValue::Modifier { name, value } => ("modifier", value.into(), Some(name)),
        OperandValue::Second(mnemonic) => ("second", Data::None, Some(mnemonic.into())),
        _ => ("other", Data::None, None),
    };
    record!(OPERAND, kind, operand.text, value, name, operand.is_negated, operand.is_absolute, operand.is_sign_extended)
}

pub fn instructions(all: Vec<Decoded>) -> Data {
    Data::tuple(all.into_iter().map(|one| -> Data {
        let operands = Data::tuple(one.operands.into_iter().map(operand));
        record!(
            INSTRUCTION,
            one.offset,
            one.size,
            one.mnemonic,
            operands,
            one.text,
            one.branches,
            one.goal,
            one.falls_through
        )
    }))
}

pub fn table(functions: &Functions<'_>) -> Data {
    let (mut names, mut sizes, mut mnemonics) = (Column::default(), Column::default(), Column::default());
    let (mut offsets, mut texts): (Vec<Data>, Vec<Data>) = Default::default();
    for name in functions.names() {
        for one in functions.decode(name).unwrap_or_default() {
            names.push(name);
            offsets.push(one.offset.into());
            sizes.push(one.size);
            mnemonics.push(one.mnemonic);
            texts.push(one.text.into());
        }
    }
    Data::dict([
        ("function", names.into()),
        ("offset", Data::List(offsets)),
        ("size", sizes.into()),
        ("mnemonic", mnemonics.into()),
        ("text", Data::List(texts)),
    ])
}
