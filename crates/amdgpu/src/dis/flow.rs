//! One function's instructions, each with where control goes from it.

use super::references::Goal;
use super::survey::Survey;
use crate::isa::{Instruction, Printer, Style};
use crate::object::consts::EXECUTE;
use crate::object::{Object, STT_KERNEL, kernel_code};
use rustc_hash::FxHashMap;

/// How the mnemonics start of the instructions after which the next does not run.
const ENDINGS: [&str; 6] = ["s_branch", "s_endpgm", "s_setpc", "s_set_pc", "s_add_pc", "s_rfe"];

/// An instruction of a function, or a word that is none.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FlowStep {
    /// Its offset in its section.
    pub offset: u64,
    /// Its text, with no relocation applied.
    pub text: String,
    /// Whether it is a branch, other than a call.
    pub branches: bool,
    /// The offset in the same section that it branches to, if that is known.
    pub goal: Option<u64>,
    /// Whether the next instruction may run after it.
    pub falls_through: bool,
}

/// The instructions of the code symbol `name`: as many as its size says, or else up to the next typed symbol.
pub fn flow_steps(object: &Object, name: &[u8], wave_size: Option<u32>) -> Option<Vec<FlowStep>> {
    let survey = Survey::new(object, wave_size);
    let entry = survey.order.iter().find(|entry| survey.name(entry.symbol) == name)?;
    let (section, symbol) = (&object.sections[entry.section as usize], &object.symbols[entry.symbol as usize]);
    let neighbours = survey.order.iter().filter(|other| other.section == entry.section);
    let end = match symbol.size {
        0 => neighbours
            .clone()
            .find(|next| next.offset > entry.offset && object.symbols[next.symbol as usize].kind != 0)
            .map_or(u64::MAX, |next| next.offset),
        size => entry.offset.saturating_add(size),
    };
    let end = section.is(EXECUTE).then_some(end.min(section.data.len() as u64))?;
    let mut offset = entry.offset.saturating_add(if symbol.kind == STT_KERNEL { kernel_code::SIZE as u64 } else { 0 });
    let wave = survey.wave_at(entry.section, offset);
    let (mut steps, mut instruction) = (Vec::new(), Instruction::default());
    let places: FxHashMap<_, _> = neighbours.map(|other| (other.symbol, other.offset)).collect();
    while end.saturating_sub(offset) >= 4 {
        let rest = &section.data[offset as usize..end as usize];
        if !survey.decoder(wave).decode(rest, &mut instruction) {
            let text = format!(".long {:#010x}", u32::from_le_bytes([rest[0], rest[1], rest[2], rest[3]]));
            steps.push(FlowStep { offset, text, branches: false, goal: None, falls_through: true });
            offset += 4;
            continue;
        }
        let (mut text, next, mnemonic) = (Vec::new(), offset + instruction.size() as u64, instruction.mnemonic());
        Printer { target: &survey.targets[wave], style: Style::Exact }.print(&instruction, None, &mut text);
        let distance = instruction.branch_distance().filter(|_| !mnemonic.starts_with("s_call"));
        let goal = distance.and_then(|distance| match survey.references_in(entry.section, offset..next).first() {
            None => next.checked_add_signed(distance),
            Some(reference) => match reference.goal {
                Goal::Symbol(symbol) => places.get(&symbol)?.checked_add_signed(reference.addend),
                Goal::Section(home) if home == entry.section => reference.addend.try_into().ok(),
                _ => None,
            },
        });
        steps.push(FlowStep {
            offset,
            text: String::from_utf8_lossy(&text).into_owned(),
            branches: distance.is_some(),
            goal,
            falls_through: !ENDINGS.iter().any(|ending| mnemonic.starts_with(ending)),
        });
        offset = next;
    }
    Some(steps).filter(|steps| !steps.is_empty())
}
