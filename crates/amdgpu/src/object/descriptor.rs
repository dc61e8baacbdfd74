//! Kernel descriptors: one table of settings serves `.amdhsa_kernel`, the disassembler and `info`.

use crate::syntax::same;
use crate::target::{Has, Setting, Target};

pub const SIZE: usize = 64;
/// Where the distance to the kernel's code lies.
pub const ENTRY_OFFSET: usize = 16;
pub const PREFIX: &str = ".amdhsa_";

const RSRC3: u16 = 352;
const RSRC1: u16 = 384;
const RSRC2: u16 = 416;
const PROPERTIES: u16 = 448;

type Test = fn(&Target) -> bool;

/// One directive inside `.amdhsa_kernel`.
pub struct Field {
    /// The name without [`PREFIX`].
    pub name: &'static str,
    /// Its lowest bit and its width. Those with no width go into the counts of registers.
    pub bit: u16,
    pub width: u8,
    pub exists: Test,
    pub default: fn(&Target) -> u64,
    /// How many user SGPRs it takes when it is on.
    user_sgprs: u64,
}

const fn field(name: &'static str, bit: u16, width: u8, exists: Test) -> Field {
    Field { name, bit, width, exists, default: |_| 0, user_sgprs: 0 }
}

impl Field {
    const fn or(self, default: fn(&Target) -> u64) -> Self {
        Self { default, ..self }
    }

    const fn takes(self, user_sgprs: u64) -> Self {
        Self { user_sgprs, ..self }
    }
}

const ALL: Test = |_| true;
const OWN_SCRATCH: Test = |target| !target.has(Has::ARCHITECTED_SCRATCH);
const FROM_10: Test = |target| target.generation >= 10;
const BEFORE_12: Test = |target| target.generation < 12;
const ON_90A: Test = |target| target.has(Has::GFX90A);
const PRELOADS: Test = |target| target.has(Has::KERNARG_PRELOAD);

fn uses_xnack(target: &Target) -> u64 {
    matches!(target.xnack(), Setting::On | Setting::Any).into()
}

/// The settings, in the order that they are printed.
#[rustfmt::skip]
pub const FIELDS: &[Field] = &[
    field("group_segment_fixed_size", 0, 32, ALL),
    field("private_segment_fixed_size", 32, 32, ALL),
    field("kernarg_size", 64, 32, ALL),
    field("user_sgpr_count", RSRC2 + 1, 5, |target| !target.has(Has::GFX1250)),
    field("user_sgpr_count", RSRC2 + 1, 6, |target| target.has(Has::GFX1250)),
    field("user_sgpr_private_segment_buffer", PROPERTIES, 1, OWN_SCRATCH).takes(4),
    field("user_sgpr_dispatch_ptr", PROPERTIES + 1, 1, ALL).takes(2),
    field("user_sgpr_queue_ptr", PROPERTIES + 2, 1, ALL).takes(2),
    field("user_sgpr_kernarg_segment_ptr", PROPERTIES + 3, 1, ALL).takes(2),
    field("user_sgpr_dispatch_id", PROPERTIES + 4, 1, ALL).takes(2),
    field("user_sgpr_flat_scratch_init", PROPERTIES + 5, 1, OWN_SCRATCH).takes(2),
    field("user_sgpr_kernarg_preload_length", 464, 7, PRELOADS).takes(1),
    field("user_sgpr_kernarg_preload_offset", 471, 9, PRELOADS),
    field("user_sgpr_private_segment_size", PROPERTIES + 6, 1, ALL).takes(1),
    field("wavefront_size32", PROPERTIES + 10, 1, FROM_10).or(|target| (target.wave_size() == 32).into()),
    field("uses_dynamic_stack", PROPERTIES + 11, 1, ALL),
    field("system_sgpr_private_segment_wavefront_offset", RSRC2, 1, OWN_SCRATCH),
    field("enable_private_segment", RSRC2, 1, |target| !OWN_SCRATCH(target)),
    field("system_sgpr_workgroup_id_x", RSRC2 + 7, 1, ALL).or(|_| 1),
    field("system_sgpr_workgroup_id_y", RSRC2 + 8, 1, ALL),
    field("system_sgpr_workgroup_id_z", RSRC2 + 9, 1, ALL),
    field("system_sgpr_workgroup_info", RSRC2 + 10, 1, ALL),
    field("system_vgpr_workitem_id", RSRC2 + 11, 2, ALL),
    field("next_free_vgpr", 0, 0, ALL),
    field("next_free_sgpr", 0, 0, ALL),
    field("accum_offset", 0, 0, ON_90A),
    field("named_barrier_count", RSRC3 + 14, 3, |target| target.has(Has::GFX1250)),
    field("reserve_vcc", 0, 0, ALL).or(|_| 1),
    field("reserve_flat_scratch", 0, 0, |target| target.generation >= 7 && OWN_SCRATCH(target)).or(|_| 1),
    field("reserve_xnack_mask", 0, 0, |target| target.generation >= 8).or(uses_xnack),
    field("float_round_mode_32", RSRC1 + 12, 2, ALL),
    field("float_round_mode_16_64", RSRC1 + 14, 2, ALL),
    field("float_denorm_mode_32", RSRC1 + 16, 2, ALL),
    field("float_denorm_mode_16_64", RSRC1 + 18, 2, ALL).or(|_| 3),
    field("dx10_clamp", RSRC1 + 21, 1, BEFORE_12).or(|_| 1),
    field("ieee_mode", RSRC1 + 23, 1, BEFORE_12).or(|_| 1),
    field("fp16_overflow", RSRC1 + 26, 1, |target| target.generation >= 9),
    field("tg_split", RSRC3 + 16, 1, ON_90A).or(|target| target.has(Has::TG_SPLIT).into()),
    field("workgroup_processor_mode", RSRC1 + 29, 1, |target| FROM_10(target) && !target.has(Has::GFX1250))
        .or(|target| (!target.has(Has::CU_MODE)).into()),
    field("memory_ordered", RSRC1 + 30, 1, FROM_10).or(|_| 1),
    field("forward_progress", RSRC1 + 31, 1, FROM_10).or(|_| 1),
    field("shared_vgpr_count", RSRC3, 4, |target| matches!(target.generation, 10 | 11)),
    field("inst_pref_size", RSRC3 + 4, 6, |target| target.generation == 11),
    field("inst_pref_size", RSRC3 + 4, 8, |target| target.generation >= 12),
    field("round_robin_scheduling", RSRC1 + 21, 1, |target| target.generation >= 12),
    field("exception_fp_ieee_invalid_op", RSRC2 + 24, 1, ALL),
    field("exception_fp_denorm_src", RSRC2 + 25, 1, ALL),
    field("exception_fp_ieee_div_zero", RSRC2 + 26, 1, ALL),
    field("exception_fp_ieee_overflow", RSRC2 + 27, 1, ALL),
    field("exception_fp_ieee_underflow", RSRC2 + 28, 1, ALL),
    field("exception_fp_ieee_inexact", RSRC2 + 29, 1, ALL),
    field("exception_int_div_zero", RSRC2 + 30, 1, ALL),
];

/// A setting, as the index of its first row in [`FIELDS`]. The rows of one name stand together, and have one default.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Key(usize);

impl Key {
    pub const GROUP_SEGMENT_FIXED_SIZE: Self = Self::named("group_segment_fixed_size");
    pub const PRIVATE_SEGMENT_FIXED_SIZE: Self = Self::named("private_segment_fixed_size");
    pub const KERNARG_SIZE: Self = Self::named("kernarg_size");
    pub const USER_SGPR_COUNT: Self = Self::named("user_sgpr_count");
    pub const PRELOAD_LENGTH: Self = Self::named("user_sgpr_kernarg_preload_length");
    pub const PRELOAD_OFFSET: Self = Self::named("user_sgpr_kernarg_preload_offset");
    pub const WAVEFRONT_SIZE32: Self = Self::named("wavefront_size32");
    pub const NEXT_FREE_VGPR: Self = Self::named("next_free_vgpr");
    pub const NEXT_FREE_SGPR: Self = Self::named("next_free_sgpr");
    pub const ACCUM_OFFSET: Self = Self::named("accum_offset");
    pub const RESERVE_VCC: Self = Self::named("reserve_vcc");
    pub const RESERVE_FLAT_SCRATCH: Self = Self::named("reserve_flat_scratch");
    pub const RESERVE_XNACK_MASK: Self = Self::named("reserve_xnack_mask");
    pub const SHARED_VGPR_COUNT: Self = Self::named("shared_vgpr_count");

    const fn named(name: &str) -> Self {
        let mut row = 0;
        while !FIELDS[row].name.eq_ignore_ascii_case(name) {
            row += 1;
        }
        Self(row)
    }

    pub fn name(self) -> &'static str {
        FIELDS[self.0].name
    }

    /// Its row for `target`, if that has the setting.
    #[inline]
    pub fn row(self, target: &Target) -> Option<usize> {
        let is_own = |&row: &usize| row == self.0 || FIELDS[row].name == self.name();
        (self.0..FIELDS.len()).take_while(is_own).find(|&row| (FIELDS[row].exists)(target))
    }
}

const VGPR_BLOCKS: (u16, u8) = (RSRC1, 6);
const SGPR_BLOCKS: (u16, u8) = (RSRC1 + 6, 4);
const ACCUMULATOR_OFFSET: (u16, u8) = (RSRC3, 6);

/// The first byte of the 64-bit word that has `bit`. No field reaches into the next.
fn word_start(bit: u16) -> usize {
    usize::from(bit / 64) * 8
}

fn word(bytes: &[u8], bit: u16) -> u64 {
    bytemuck::pod_read_unaligned(&bytes[word_start(bit)..][..8])
}

fn ones(width: u8) -> u64 {
    u64::MAX.unbounded_shr(64 - u32::from(width))
}

/// Reads `width` bits from `bit` on.
pub fn get_bits(bytes: &[u8], (bit, width): (u16, u8)) -> u64 {
    word(bytes, bit) >> (bit % 64) & ones(width)
}

/// Replaces `width` bits from `bit` on.
pub fn set_bits(bytes: &mut [u8], (bit, width): (u16, u8), value: u64) {
    let new = word(bytes, bit) & !(ones(width) << (bit % 64)) | (value & ones(width)) << (bit % 64);
    bytes[word_start(bit)..][..8].copy_from_slice(&new.to_le_bytes());
}

/// The scalar registers that come on top of the numbered ones.
pub fn extra_sgprs(target: &Target, vcc: bool, flat_scratch: bool, xnack: bool) -> u64 {
    match target.generation {
        ..=7 if flat_scratch => 4,
        8 | 9 if flat_scratch || target.has(Has::ARCHITECTED_SCRATCH) => 6,
        8 | 9 if xnack => 4,
        _ => 2 * u64::from(vcc),
    }
}

/// The scalar registers that a descriptor asks for, before gfx10.
pub fn allotted_sgprs(bytes: &[u8]) -> u64 {
    (get_bits(bytes, SGPR_BLOCKS) + 1) * 8
}

fn vgpr_block(target: &Target, wave32: bool) -> u64 {
    match wave32 {
        _ if target.has(Has::GFX90A) => 8,
        _ if target.has(Has::GFX1250) => 8 << u64::from(wave32),
        _ => 4 << u64::from(wave32),
    }
}

/// With the bug in setting up scalar registers, every kernel has to ask for this many.
const FIXED_SGPRS: u64 = 96;

/// The value of each of [`FIELDS`] that is given.
#[derive(Clone)]
pub struct Settings<'t> {
    pub target: &'t Target,
    pub values: [Option<u64>; FIELDS.len()],
}

/// What is wrong with a descriptor: the setting, and the rule.
pub type Refusal = (Key, String);

impl<'t> Settings<'t> {
    pub fn index(target: &Target, name: &[u8]) -> Option<usize> {
        FIELDS.iter().position(|field| same(field.name.as_bytes(), name) && (field.exists)(target))
    }

    #[inline]
    fn given(&self, key: Key) -> Option<u64> {
        self.values[key.row(self.target)?]
    }

    /// A setting's value or its default.
    #[inline]
    pub fn get(&self, key: Key) -> u64 {
        self.given(key).unwrap_or_else(|| (FIELDS[key.0].default)(self.target))
    }

    fn set(&mut self, key: Key, value: u64) {
        if let Some(row) = key.row(self.target) {
            self.values[row] = Some(value);
        }
    }

    /// The value of a row that is not given.
    pub fn default(&self, row: usize) -> u64 {
        let is_count = FIELDS[row].bit == FIELDS[Key::USER_SGPR_COUNT.0].bit;
        if is_count { self.implied_user_sgprs() } else { (FIELDS[row].default)(self.target) }
    }

    pub fn is_wave32(&self) -> bool {
        self.target.generation >= 10 && self.get(Key::WAVEFRONT_SIZE32) != 0
    }

    /// The user SGPRs that the enabled values take.
    fn implied_user_sgprs(&self) -> u64 {
        FIELDS
            .iter()
            .zip(self.values)
            .map(|(field, value)| field.user_sgprs.saturating_mul(value.unwrap_or(0)))
            .fold(0, u64::saturating_add)
    }

    /// The descriptor, with no distance to the code.
    pub fn encode(&self) -> Result<[u8; SIZE], Refusal> {
        let mut bytes = [0; SIZE];
        let implied = self.implied_user_sgprs();
        for (row, field) in FIELDS.iter().enumerate().filter(|(_, field)| (field.exists)(self.target)) {
            let value = self.values[row].unwrap_or_else(|| self.default(row));
            let width = if field.width == 0 { field.name.starts_with("reserve").into() } else { field.width };
            if width > 0 && value >> width != 0 {
                return Err((
                    Key::named(field.name),
                    format!("must be from 0 to {}, but is {}", (1u64 << width) - 1, value as i64),
                ));
            }
            set_bits(&mut bytes, (field.bit, field.width), value);
        }
        let check = |holds: bool, key, rule: &str| if holds { Ok(()) } else { Err((key, rule.to_owned())) };
        if self.given(Key::USER_SGPR_COUNT).is_some_and(|count| count < implied) {
            return Err((
                Key::USER_SGPR_COUNT,
                format!("must be at least {implied}, which the enabled user SGPRs take"),
            ));
        }
        let preloaded = self.get(Key::PRELOAD_LENGTH);
        let end = 4 * (preloaded + self.get(Key::PRELOAD_OFFSET));
        let inside = preloaded == 0 || self.get(Key::KERNARG_SIZE) == 0 || end <= self.get(Key::KERNARG_SIZE);
        check(inside, Key::PRELOAD_LENGTH, "reaches past the end of the kernel's arguments")?;
        let xnack = self.get(Key::RESERVE_XNACK_MASK) == uses_xnack(self.target);
        check(xnack, Key::RESERVE_XNACK_MASK, "must be 1 exactly when the target id allows `xnack`")?;
        let wave = self.is_wave32() || !self.target.has(Has::GFX1250);
        check(wave, Key::WAVEFRONT_SIZE32, "must be 1, as this processor has no waves of 64 lanes")?;
        self.encode_registers(&mut bytes)?;
        Ok(bytes)
    }

    fn encode_registers(&self, bytes: &mut [u8]) -> Result<(), Refusal> {
        let target = self.target;
        let required = |key| self.given(key).ok_or_else(|| (key, "is required".to_owned()));
        let at_most = |key, value: u64, most: u64| match value <= most {
            true => Ok(value),
            false => Err((key, format!("leads to {} registers, and {} has {most}", value as i64, target.name()))),
        };
        let block = vgpr_block(target, self.is_wave32());
        let vgprs = at_most(Key::NEXT_FREE_VGPR, required(Key::NEXT_FREE_VGPR)?, 64 * block)?.max(1);
        let blocks = vgprs.div_ceil(block) - 1;
        set_bits(bytes, VGPR_BLOCKS, blocks);
        let shared = self.get(Key::SHARED_VGPR_COUNT);
        if shared != 0 && (self.is_wave32() || 2 * shared + blocks > 63) {
            return Err((Key::SHARED_VGPR_COUNT, "needs waves of 64 lanes, and room beside the other VGPRs".into()));
        }
        if target.has(Has::GFX90A) {
            let (offset, most) = (required(Key::ACCUM_OFFSET)?, vgprs.next_multiple_of(4).min(256));
            if !(4..=most).contains(&offset) || offset % 4 != 0 {
                return Err((Key::ACCUM_OFFSET, format!("must be a multiple of 4 from 4 to {most}")));
            }
            set_bits(bytes, ACCUMULATOR_OFFSET, offset / 4 - 1);
        }
        // Preloaded arguments fill registers that the code need not name.
        let preloads = self.get(Key::PRELOAD_LENGTH) != 0;
        let filled = if preloads { self.given(Key::USER_SGPR_COUNT).unwrap_or(self.implied_user_sgprs()) } else { 0 };
        let numbered = required(Key::NEXT_FREE_SGPR)?.max(filled);
        let [vcc, scratch, xnack] =
            [Key::RESERVE_VCC, Key::RESERVE_FLAT_SCRATCH, Key::RESERVE_XNACK_MASK].map(|key| self.get(key) != 0);
        let extra = extra_sgprs(target, vcc, scratch, xnack);
        let sgprs = match target.generation {
            10.. => 0,
            _ if target.has(Has::SGPR_INIT_BUG) => {
                at_most(Key::NEXT_FREE_SGPR, numbered.saturating_add(extra), FIXED_SGPRS)?.max(FIXED_SGPRS)
            }
            8 | 9 => at_most(Key::NEXT_FREE_SGPR, numbered, 102)? + extra,
            _ => at_most(Key::NEXT_FREE_SGPR, numbered.saturating_add(extra), 104)?,
        };
        set_bits(bytes, SGPR_BLOCKS, sgprs.max(1).div_ceil(8) - 1);
        Ok(())
    }

    /// Settings that give `bytes`, if any do. Only blocks of registers are known, so their counts are rounded up.
    pub fn decode(target: &'t Target, bytes: &[u8]) -> Self {
        let value = |field: &Field| {
            (field.width > 0 && (field.exists)(target)).then(|| get_bits(bytes, (field.bit, field.width)))
        };
        let mut settings = Self { target, values: std::array::from_fn(|index| value(&FIELDS[index])) };
        settings
            .set(Key::NEXT_FREE_VGPR, (get_bits(bytes, VGPR_BLOCKS) + 1) * vgpr_block(target, settings.is_wave32()));
        settings.set(Key::ACCUM_OFFSET, (get_bits(bytes, ACCUMULATOR_OFFSET) + 1) * 4);
        let extra = extra_sgprs(target, true, target.generation >= 7, uses_xnack(target) != 0);
        let sgprs = allotted_sgprs(bytes) - extra;
        settings.set(Key::NEXT_FREE_SGPR, if target.generation >= 10 { 0 } else { sgprs.min(102) });
        settings
    }
}
