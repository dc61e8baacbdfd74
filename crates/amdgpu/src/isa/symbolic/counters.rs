//! The operands of `s_waitcnt`, `s_wait_alu` and `s_delay_alu`.

use crate::isa::constant::print_hex;
use crate::isa::encode::Reader;
use crate::syntax::{Parsed, same};
use crate::table::{Kind, Slot};
use crate::target::{Has, Target};
use irloom_base::Emit;

/// A counter's name and its bits, which need not be adjacent. All of them set means "do not wait".
type Counter = (&'static str, u16);

const DEPENDENCIES: [Counter; 7] = [
    ("depctr_hold_cnt", 0x0080),
    ("depctr_sa_sdst", 0x0001),
    ("depctr_va_vdst", 0xf000),
    ("depctr_va_sdst", 0x0e00),
    ("depctr_va_ssrc", 0x0100),
    ("depctr_va_vcc", 0x0002),
    ("depctr_vm_vsrc", 0x001c),
];

fn counters(kind: Kind, target: &Target) -> &'static [Counter] {
    match (kind, target.generation) {
        (Kind::Dependencies, _) => &DEPENDENCIES[usize::from(!target.has(Has::GFX10_B))..],
        (_, ..=8) => &[("vmcnt", 0x000f), ("expcnt", 0x0070), ("lgkmcnt", 0x0f00)],
        (_, 9) => &[("vmcnt", 0xc00f), ("expcnt", 0x0070), ("lgkmcnt", 0x0f00)],
        (_, 10) => &[("vmcnt", 0xc00f), ("expcnt", 0x0070), ("lgkmcnt", 0x3f00)],
        _ => &[("vmcnt", 0xfc00), ("expcnt", 0x0007), ("lgkmcnt", 0x03f0)],
    }
}

/// The places of the bits of `mask`, each with its rank.
fn places(mask: u16) -> impl Iterator<Item = (u32, u32)> {
    let rests = std::iter::successors(Some(mask), |&rest| Some(rest & (rest - 1)).filter(|&rest| rest != 0));
    rests.map(u16::trailing_zeros).zip(0..)
}

fn all_bits(counters: &[Counter]) -> u16 {
    counters.iter().fold(0, |all, (_, mask)| all | mask)
}

pub fn print_counters(kind: Kind, target: &Target, value: i64, exact: bool, out: &mut Vec<u8>) {
    let (counters, value) = (counters(kind, target), value as u16);
    let all = all_bits(counters);
    if value & !all != 0 && (exact || kind == Kind::Dependencies) {
        return print_hex(value.into(), out);
    }
    let shown = counters.iter().filter(|(_, mask)| value & mask != *mask || value & all == all);
    for (index, &(name, mask)) in shown.enumerate() {
        out.put(if index == 0 { "" } else { " " });
        out.put(name);
        out.push(b'(');
        out.put_int(places(mask).fold(0, |count, (place, rank)| count | (value >> place & 1) << rank));
        out.push(b')');
    }
}

const DEPENDENCY_NAMES: &[&str] = &[
    "NO_DEP",
    "VALU_DEP_1",
    "VALU_DEP_2",
    "VALU_DEP_3",
    "VALU_DEP_4",
    "TRANS32_DEP_1",
    "TRANS32_DEP_2",
    "TRANS32_DEP_3",
    "FMA_ACCUM_CYCLE_1",
    "SALU_CYCLE_1",
    "SALU_CYCLE_2",
    "SALU_CYCLE_3",
];
const SKIP_NAMES: &[&str] = &["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"];

/// Each part of a delay: its name, its lowest bit, its mask and its values.
const DELAYS: [(&str, u32, i64, &[&str]); 3] =
    [("instid0", 0, 15, DEPENDENCY_NAMES), ("instskip", 4, 7, SKIP_NAMES), ("instid1", 7, 15, DEPENDENCY_NAMES)];

pub fn print_delay(value: i64, exact: bool, out: &mut Vec<u8>) {
    let parts = DELAYS.map(|(name, shift, mask, names)| (name, (value >> shift & mask) as usize, names));
    if exact && (value >> 11 != 0 || parts.iter().any(|(_, index, names)| *index >= names.len())) {
        return print_hex(value as u64, out);
    } else if value & 0x7ff == 0 {
        return out.push(b'0');
    }
    for (position, (name, index, names)) in parts.into_iter().filter(|part| part.1 != 0).enumerate() {
        out.put(if position == 0 { "" } else { " | " });
        out.put(name);
        out.push(b'(');
        match names.get(index) {
            Some(name) => out.put(name),
            None => out.put(&format!("/* invalid {} value */", name.trim_end_matches(['0', '1']))),
        }
        out.push(b')');
    }
}

impl Reader<'_, '_> {
    pub(in crate::isa) fn counters(&mut self, slot: &'static Slot) -> Parsed<i64> {
        if !self.text.sees_word_before(b'(') {
            return self.plain_number(slot);
        }
        let counters = counters(slot.kind, self.target);
        let (mut value, mut given) = (all_bits(counters), 0);
        loop {
            let (start, word) = (self.text.at, self.text.peek_word());
            let saturating = word.strip_suffix(b"_sat").filter(|_| slot.kind == Kind::WaitCount);
            let Some(&(name, mask)) =
                counters.iter().find(|(name, _)| same(name.as_bytes(), saturating.unwrap_or(word)))
            else {
                let names: Vec<_> = counters.iter().map(|(name, _)| *name).collect();
                return self.text.choice("a counter of this target", &names).map(|_| 0);
            };
            self.text.advance_to(start + word.len());
            self.text.expect(b'(')?;
            let (count, most) = (self.text.integer(self.scope)?, (1 << mask.count_ones()) - 1);
            self.text.expect(b')')?;
            let count = if saturating.is_some() { (count as u64).min(most as u64) as i64 } else { count };
            self.text.check_range(start, name, count, 0, most)?;
            if given & mask != 0 && slot.kind == Kind::Dependencies {
                return self.repeated(start);
            }
            given |= mask;
            value =
                places(mask).fold(value & !mask, |value, (place, rank)| value | (count as u16 >> rank & 1) << place);
            if !self.text.eat(b'&') && !self.text.eat(b',') && self.text.at_end() {
                return Ok(value.into());
            }
        }
    }

    pub(in crate::isa) fn delay(&mut self, slot: &'static Slot) -> Parsed<i64> {
        if !self.text.sees_word_before(b'(') {
            return self.plain_number(slot);
        }
        let mut value = 0;
        loop {
            let (_, shift, _, names) = DELAYS[self.text.choice("a part of a delay", &DELAYS.map(|part| part.0))?];
            self.text.expect(b'(')?;
            value |= (self.text.choice("a name", names)? as i64) << shift;
            self.text.expect(b')')?;
            if !self.text.eat(b'|') {
                return Ok(value);
            }
        }
    }
}
