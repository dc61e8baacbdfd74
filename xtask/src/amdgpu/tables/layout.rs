//! Where the bits of one instruction record lie.

use super::records::{Record, arguments, definition};
use irloom_amdgpu::table::{Field, NO_BIT, Run};
use std::collections::BTreeMap;

pub struct Layout {
    /// The instruction with every operand zero.
    pub fixed: u128,
    /// The bits that identify it.
    pub mask: u128,
    /// The size in bytes.
    pub bytes: usize,
    /// The name and the type of each operand.
    pub operands: Vec<(String, String)>,
    /// For each variable, its bits and their places. A bit may have several.
    places: BTreeMap<String, Vec<(u8, u8)>>,
}

impl Layout {
    pub fn new(record: &Record) -> Self {
        let operands = arguments(record.field("OutOperandList")).chain(arguments(record.field("InOperandList")));
        let operands = operands.map(|(ty, name)| (name.into(), definition(ty).into())).collect();
        let bytes = record.number("Size") as usize;
        let mut layout = Self { fixed: 0, mask: 0, bytes, operands, places: BTreeMap::new() };
        for (bit, place) in record.field("Inst").as_array().into_iter().flatten().zip(0..=127u8) {
            if let Some(value) = bit.as_u64() {
                layout.fixed |= u128::from(value) << place;
                layout.mask |= 1 << place;
            } else if let Some(variable) = bit["var"].as_str() {
                layout.place(variable, bit["index"].as_u64().unwrap_or(0) as u8, place);
            }
        }
        layout
    }

    pub fn place(&mut self, variable: &str, bit: u8, place: u8) {
        self.places.entry(variable.into()).or_default().push((bit, place));
    }

    /// The type of an operand, if the instruction has it.
    pub fn operand(&self, name: &str) -> Option<&str> {
        self.operands.iter().find(|(own, _)| own == name).map(|(_, ty)| ty.as_str())
    }

    pub fn has(&self, name: &str) -> bool {
        self.operand(name).is_some()
    }

    pub fn bits(&self, variable: &str) -> Vec<(u8, u8)> {
        self.places.get(variable).cloned().unwrap_or_default()
    }

    /// The place of one bit of a variable.
    pub fn bit(&self, variable: &str, bit: u8) -> u8 {
        self.bits(variable).iter().find(|(own, _)| *own == bit).map_or(NO_BIT, |&(_, place)| place)
    }
}

/// Joins bits, given as their number and their place, into runs.
pub fn field(bits: impl IntoIterator<Item = (u8, u8)>) -> Field {
    let mut bits: Vec<_> = bits.into_iter().filter(|&(_, place)| place != NO_BIT).collect();
    bits.sort_by_key(|&(_, place)| place);
    let mut field = Field::default();
    for (from, to) in bits {
        match field.runs[..field.count.into()].last_mut() {
            Some(run) if (run.from + run.width, run.to + run.width) == (from, to) && to % 32 != 0 => run.width += 1,
            _ => {
                field.runs[usize::from(field.count)] = Run { from, to, width: 1 };
                field.count += 1;
            }
        }
    }
    field
}
