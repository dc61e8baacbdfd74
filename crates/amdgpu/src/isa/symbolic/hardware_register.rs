//! `hwreg(HW_REG_MODE, 0, 4)`.

use crate::isa::encode::Reader;
use crate::isa::explain::targets_where;
use crate::syntax::{Parsed, lossy};
use crate::target::{Has, Target};
use irloom_base::Emit;

type Exists = fn(&Target) -> bool;

const ALL: Exists = |_| true;
const BEFORE_12: Exists = |target| target.generation < 12;
const FROM_10: Exists = |target| target.generation >= 10;
const ON_9_10: Exists = |target| matches!(target.generation, 9 | 10);
const ON_10_11: Exists = |target| matches!(target.generation, 10 | 11);
const ON_11: Exists = |target| target.generation == 11;
const FROM_12: Exists = |target| target.generation >= 12;
const ON_942: Exists = |target| target.has(Has::GFX940);
const ON_1250: Exists = |target| target.has(Has::GFX1250);

/// The names without `HW_REG_`. Of several names for one number, the first is printed.
#[rustfmt::skip]
const NAMES: &[(&str, i64, Exists)] = &[
    ("WAVE_MODE", 1, FROM_12), ("MODE", 1, ALL), ("WAVE_STATUS", 2, FROM_12), ("STATUS", 2, ALL),
    ("TRAPSTS", 3, BEFORE_12), ("HW_ID", 4, |target| target.generation < 10),
    ("WAVE_STATE_PRIV", 4, FROM_12), ("STATE_PRIV", 4, FROM_12),
    ("WAVE_GPR_ALLOC", 5, FROM_12), ("GPR_ALLOC", 5, ALL), ("WAVE_LDS_ALLOC", 6, FROM_12), ("LDS_ALLOC", 6, ALL),
    ("IB_STS", 7, ALL),
    ("PERF_SNAPSHOT_DATA", 10, FROM_12), ("PERF_SNAPSHOT_PC_LO", 11, FROM_12), ("PERF_SNAPSHOT_PC_HI", 12, FROM_12),
    ("SH_MEM_BASES", 15, |target| matches!(target.generation, 9..=11)),
    ("PERF_SNAPSHOT_DATA1", 15, FROM_12), ("PERF_SNAPSHOT_DATA2", 16, FROM_12),
    ("TBA_LO", 16, ON_9_10), ("TBA_HI", 17, ON_9_10), ("TMA_LO", 18, ON_9_10), ("TMA_HI", 19, ON_9_10),
    ("WAVE_EXCP_FLAG_PRIV", 17, FROM_12), ("EXCP_FLAG_PRIV", 17, FROM_12),
    ("WAVE_EXCP_FLAG_USER", 18, FROM_12), ("EXCP_FLAG_USER", 18, FROM_12),
    ("WAVE_TRAP_CTRL", 19, FROM_12), ("TRAP_CTRL", 19, FROM_12),
    ("PERF_SNAPSHOT_PC_LO", 18, ON_11), ("PERF_SNAPSHOT_PC_HI", 19, ON_11), ("PERF_SNAPSHOT_DATA", 27, ON_11),
    ("FLAT_SCR_LO", 20, ON_10_11), ("FLAT_SCR_HI", 21, ON_10_11),
    ("WAVE_SCRATCH_BASE_LO", 20, FROM_12), ("SCRATCH_BASE_LO", 20, FROM_12),
    ("WAVE_SCRATCH_BASE_HI", 21, FROM_12), ("SCRATCH_BASE_HI", 21, FROM_12),
    ("XCC_ID", 20, ON_942), ("SQ_PERF_SNAPSHOT_DATA", 21, ON_942), ("SQ_PERF_SNAPSHOT_DATA1", 22, ON_942),
    ("SQ_PERF_SNAPSHOT_PC_LO", 23, ON_942), ("SQ_PERF_SNAPSHOT_PC_HI", 24, ON_942),
    ("XNACK_MASK", 22, |target| target.generation == 10 && !target.has(Has::GFX10_3)),
    ("WAVE_HW_ID1", 23, FROM_12), ("HW_ID1", 23, FROM_10), ("HW_ID", 23, |target| target.generation == 10),
    ("WAVE_HW_ID2", 24, FROM_12), ("HW_ID2", 24, FROM_10),
    ("POPS_PACKER", 25, |target| target.generation == 10), ("WAVE_SCHED_MODE", 26, FROM_12), ("IB_STS2", 28, ON_1250),
    ("SHADER_CYCLES", 29, |target| target.has(Has::GFX10_3) && target.generation < 12),
    ("SHADER_CYCLES_LO", 29, FROM_12), ("SHADER_CYCLES_HI", 30, FROM_12),
    ("WAVE_DVGPR_ALLOC_LO", 31, FROM_12), ("DVGPR_ALLOC_LO", 31, FROM_12),
    ("WAVE_DVGPR_ALLOC_HI", 32, FROM_12), ("DVGPR_ALLOC_HI", 32, FROM_12),
    ("XNACK_STATE_PRIV", 33, ON_1250), ("XNACK_MASK", 34, ON_1250),
];

/// The register's number, its first bit and the number of bits, each with its range.
const PARTS: [(&str, i64, i64); 3] = [("id", 0, 63), ("offset", 0, 31), ("size", 1, 32)];

pub fn print(target: &Target, value: i64, out: &mut Vec<u8>) {
    let (id, offset, size) = (value & 63, value >> 6 & 31, (value >> 11 & 31) + 1);
    out.put("hwreg(");
    match NAMES.iter().find(|&&(_, number, exists)| number == id && exists(target)) {
        Some((name, ..)) => out.put(&["HW_REG_", name].concat()),
        None => out.put_int(id),
    }
    if (offset, size) != (0, 32) {
        out.put(&format!(", {offset}, {size}"));
    }
    out.push(b')');
}

impl Reader<'_, '_> {
    pub(in crate::isa) fn hardware_register(&mut self) -> Parsed<i64> {
        let mut parts = [None; 3];
        if self.text.eat_pair("hwreg", b'(') {
            parts[0] = Some(self.register_id()?);
            if self.text.eat(b',') {
                parts[1] = Some(self.register_part(1)?);
                self.text.expect(b',')?;
                parts[2] = Some(self.register_part(2)?);
            }
            self.text.expect(b')')?;
        } else if self.text.eat(b'{') {
            while if parts == [None; 3] { self.text.peek() != b'}' } else { self.text.eat(b',') } {
                let start = self.text.at;
                let index = self.text.choice("a field", &PARTS.map(|part| part.0))?;
                self.text.expect(b':')?;
                if parts[index].replace(self.register_part(index)?).is_some() {
                    return self.repeated(start);
                }
            }
            self.text.expect(b'}')?;
        } else {
            return self.text.bounded(self.scope, "this operand", 0, 0xffff);
        }
        Ok(parts[0].unwrap_or(0) | parts[1].unwrap_or(0) << 6 | (parts[2].unwrap_or(32) - 1) << 11)
    }

    fn register_part(&mut self, index: usize) -> Parsed<i64> {
        let (name, least, most) = PARTS[index];
        self.text.bounded(self.scope, &format!("the {name}"), least, most)
    }

    fn register_id(&mut self) -> Parsed<i64> {
        let (start, word) = (self.text.at, self.text.peek_word());
        let named = || NAMES.iter().filter(|(name, ..)| word.strip_prefix(b"HW_REG_") == Some(name.as_bytes()));
        if named().next().is_none() {
            return self.register_part(0);
        }
        self.text.word();
        if let Some(&(_, id, _)) = named().find(|(.., exists)| exists(self.target)) {
            return Ok(id);
        }
        let others = targets_where(|target| named().any(|(.., exists)| exists(target)));
        let message = format!("{} has no `{}`", self.target.name(), lossy(word));
        self.text.refuse(start, "missing-register", message, format!("it exists on {others}"))
    }
}
