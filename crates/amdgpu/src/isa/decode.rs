//! From bytes to an opcode and its operands.

use super::modifier::flat_offset_bits;
use super::operand::register_size;
use super::rules::{address_words, matrix_words};
use super::symbolic::cache_policy;
use super::{Instruction, LITERAL_32, LITERAL_64, Marks, Operand, What, get_bit, register};
use crate::table::{
    Banks, Family, FeatureSet, Flags, Form, Image, Kind, Opcode, Role, Slot, TABLE, Traits, Type, Words,
};
use crate::target::{Has, Target};
use rustc_hash::FxHashMap;

/// The first word's top bits, which tell the encoding.
const PREFIX_SHIFT: u32 = 23;

/// Reads machine code for one target.
pub struct Decoder {
    target: Target,
    features: FeatureSet,
    /// For each prefix, the bits of the first word that all its opcodes fix.
    masks: Vec<u32>,
    /// For those bits, the first of the `candidates` that have them.
    groups: FxHashMap<u32, u32>,
    candidates: Vec<Candidate>,
}

/// An opcode in the chain of its group, which goes by priority. Chains are quicker to build than a sorted list, and
/// building is much of the work on a small file.
struct Candidate {
    opcode: &'static Opcode,
    key: u32,
    /// The index of the next, or [`END`].
    next: u32,
}

const END: u32 = u32::MAX;
const USUAL_GROUPS: usize = 3500;

fn chain(candidates: &[Candidate], first: u32) -> impl Iterator<Item = u32> {
    let valid = |index: u32| (index != END).then_some(index);
    std::iter::successors(valid(first), move |&index| valid(candidates[index as usize].next))
}

/// The bytes being decoded.
struct Code<'a> {
    words: Words,
    bytes: &'a [u8],
}

fn sign_extend(value: u32, bits: u32) -> i64 {
    ((value << (32 - bits)) as i32 >> (32 - bits)).into()
}

impl Decoder {
    /// A decoder for `target`.
    pub fn new(target: &Target) -> Self {
        let features = target.effective_features();
        let mut masks = vec![u32::MAX; 1 << (32 - PREFIX_SHIFT)];
        let mut candidates = Vec::new();
        for opcode in TABLE.opcodes_for(target).filter(|opcode| !opcode.form().is(Traits::NO_DECODE)) {
            // A prefix may hold bits of operands: every value of theirs leads here.
            let mask = opcode.form().mask[0];
            let (free, mut bits) = (!mask >> PREFIX_SHIFT, 0);
            loop {
                let prefix = (opcode.word & mask) >> PREFIX_SHIFT | bits;
                masks[prefix as usize] &= mask | u32::MAX << PREFIX_SHIFT;
                let key = prefix << PREFIX_SHIFT | opcode.word & !(u32::MAX << PREFIX_SHIFT);
                candidates.push(Candidate { opcode, key, next: END });
                bits = bits.wrapping_sub(free) & free;
                if bits == 0 {
                    break;
                }
            }
        }
        let mut groups = FxHashMap::with_capacity_and_hasher(USUAL_GROUPS, Default::default());
        for index in (0..candidates.len()).rev() {
            let Candidate { opcode, key, .. } = candidates[index];
            let first = groups.entry(key & masks[(key >> PREFIX_SHIFT) as usize]).or_insert(END);
            let goes_before = |&other: &u32| candidates[other as usize].opcode.form().priority < opcode.form().priority;
            let link = match chain(&candidates, *first).take_while(goes_before).last() {
                Some(before) => &mut candidates[before as usize].next,
                None => first,
            };
            candidates[index].next = std::mem::replace(link, index as u32);
        }
        Self { target: target.clone(), features, masks, groups, candidates }
    }

    /// Reads the instruction at the start of `bytes` into `it`, and tells whether there is one.
    pub fn decode(&self, bytes: &[u8], it: &mut Instruction) -> bool {
        let mut code = Code { words: Words::default(), bytes };
        for (word, chunk) in code.words.iter_mut().zip(bytes.as_chunks().0) {
            *word = u32::from_le_bytes(*chunk);
        }
        let key = code.words[0] & self.masks[(code.words[0] >> PREFIX_SHIFT) as usize];
        let Some(&first) = self.groups.get(&key) else { return false };
        let found =
            chain(&self.candidates, first).any(|index| self.read(self.candidates[index as usize].opcode, &code, it));
        if found && (it.form.family == Family::Image || it.form.is(Traits::SIZED_BY_FORMAT)) {
            return self.resize(&code, it);
        }
        found
    }

    /// The sizes of some registers follow from modifiers. Finds the opcode with those sizes.
    fn resize(&self, code: &Code, it: &mut Instruction) -> bool {
        let size = |form: &Form, role| form.slots().find(|slot| slot.role == role).map_or(0, |slot| slot.size);
        let addresses = |form: &Form| form.slots().filter(|slot| slot.role == Role::Address).count();
        let (base, form) = (it.opcode, it.form);
        let data = if size(form, Role::Data) == 0 { 0 } else { it.image_data_words(&self.target) };
        let wanted = it.image_address_words(&self.target).unwrap_or(address_words(form));
        // gfx10 says how many words of addresses follow, which may be too few.
        let listed = addresses(form) > 1 && self.target.generation < 12;
        let address = if wanted > 12 && !listed && self.target.generation < 12 { 16 } else { wanted };
        let suits = |other: &Form| match form.family {
            Family::Image if it.image().contains(Image::BVH) => false,
            Family::Image => {
                (size(other, Role::Data), address_words(other), other.words) == (data, address, form.words)
                    && (self.target.generation >= 12 || (addresses(other) > 1) == listed)
            }
            _ => [(Role::Src0, Role::FormatA), (Role::Src1, Role::FormatB)]
                .iter()
                .all(|&(source, format)| size(other, source) == matrix_words(it, format)),
        };
        let exists = |opcode: &&Opcode| opcode.extra == base.extra && TABLE.holds(opcode.condition, &self.features);
        let candidates = TABLE.opcodes_of(base.mnemonic).iter().filter(|opcode| suits(opcode.form()));
        let candidates: smallvec::SmallVec<[_; 4]> = candidates.filter(exists).collect();
        candidates.into_iter().chain([base]).any(|opcode| self.read(opcode, code, it))
    }

    fn read(&self, opcode: &'static Opcode, code: &Code, it: &mut Instruction) -> bool {
        let (form, fixed) = (opcode.form(), opcode.words());
        let differs = (0..4).any(|index| (code.words[index] ^ fixed[index]) & form.mask[index] != 0);
        if differs || code.bytes.len() < 4 * usize::from(form.words) {
            return false;
        }
        it.start(opcode);
        for slot in form.slots() {
            let bits = slot.field.extract(&code.words);
            let read = match slot.kind {
                Kind::Value | Kind::LaneMask => self.value(slot, bits as u16, code, it),
                Kind::Literal => self.literal(Operand::new(slot, What::Literal, 0, 0), slot.ty == Type::F64, code, it),
                Kind::ExportSource => {
                    self.export_source(slot, code, it);
                    continue;
                }

                _ => self.number(slot, bits, it),
            };
            if read.is_none() {
                return false;
            }
        }
        true
    }

    fn number(&self, slot: &'static Slot, bits: u32, it: &mut Instruction) -> Option<()> {
        let (form, generation) = (it.form, self.target.generation);
        let value = match slot.kind {
            _ if slot.is(Flags::SOURCE_CODE) => bits.checked_sub(0xe9).filter(|&inactive| inactive < 2)?.into(),
            Kind::Offset if form.family == Family::Flat && (form.is(Traits::SIGNED_OFFSET) || generation >= 12) => {
                sign_extend(bits, flat_offset_bits(&self.target))
            }
            Kind::Offset if generation >= 12 && form.family == Family::Buffer => sign_extend(bits, 24),
            Kind::ScalarOffset if generation >= 9 => sign_extend(bits, if generation >= 12 { 24 } else { 21 }),
            Kind::ScalarOffset if generation == 8 => (bits & 0xf_ffff).into(),
            Kind::CachePolicy
                if form.is(Traits::RETURNS) && form.family != Family::Image || slot.is(Flags::WITH_RETURN) =>
            {
                i64::from(bits) | cache_policy::RETURN
            }
            Kind::Flag if slot.role == Role::A16 && it.image().contains(Image::A16) => 1,
            Kind::Flag if slot.role == Role::Gds && !self.target.has(Has::GDS) => 0,
            _ => bits.into(),
        };
        it.push_number(slot, What::Number, value, 0);
        Some(())
    }

    fn export_source(&self, slot: &'static Slot, code: &Code, it: &mut Instruction) {
        let compressed =
            it.form.slots().any(|flag| flag.role == Role::Compressed && flag.field.extract(&code.words) != 0);
        let lane = it.count - 1;
        let number = code.words[1].to_le_bytes()[if compressed { lane / 2 } else { lane }];
        let enabled = get_bit(&code.words, slot.high);
        let operand = Operand {
            code: register::VECTOR | u16::from(number),
            marks: if enabled { Marks::HIGH } else { Marks::empty() },
            ..Operand::new(slot, if enabled { What::Register } else { What::Absent }, 0, 0)
        };
        it.push(operand, slot.field.extract(&code.words));
    }

    fn value(&self, slot: &'static Slot, bits: u16, code: &Code, it: &mut Instruction) -> Option<()> {
        let vectors = slot.banks & (Banks::VECTOR | Banks::ACCUMULATOR);
        let mut bits = match slot.kind {
            Kind::LaneMask if slot.is(Flags::SDWA) => {
                if bits & 0x80 == 0 {
                    register::VCC
                } else {
                    bits & 0x7f
                }
            }
            _ if slot.is(Flags::SDWA) => bits ^ 0x100,
            _ if vectors.is_empty() || slot.is(Flags::SOURCE_CODE) => bits,
            _ => bits | register::VECTOR,
        };
        let mut operand = Operand::new(slot, What::Register, 0, 0);
        for (mark, bit) in [(Marks::NEG, slot.neg), (Marks::ABS, slot.abs), (Marks::SEXT, slot.sext)] {
            operand.marks.set(mark, get_bit(&code.words, bit));
        }
        if bits >= register::VECTOR {
            operand.marks.set(Marks::HIGH, get_bit(&code.words, slot.high));
            if slot.is(Flags::LOW_128) && slot.is(Flags::HALF) {
                bits &= !0x80;
            } else if vectors == Banks::ACCUMULATOR {
                bits |= register::ACCUMULATOR;
            } else if slot.is(Flags::MEMORY_DATA) && !self.target.has(Has::GFX90A) {
                bits &= 0x1ff;
            }
            // The second destination of a short dual instruction is odd if the first is even.
            if slot.role == Role::DstY && !it.form.is(Traits::WIDE) {
                bits |= !it.find(Role::Dst)?.code & 1;
            }
            let overhangs = (bits & 255) + u16::from(slot.size) > 256 && !self.target.has(Has::GFX1250);
            if vectors.is_empty() || overhangs {
                return None;
            }
            operand.code = bits;
        } else if let Some(value) = slot.ty.inline_value(bits & 255) {
            operand = Operand { code: bits, what: What::Inline, value, ..operand };
            slot.is(Flags::INLINE | Flags::LITERAL).then_some(())?;
        } else if bits == LITERAL_32 || bits == LITERAL_64 && self.target.has(Has::LITERAL_64) {
            slot.is(Flags::LITERAL | Flags::INLINE).then_some(())?;
            return self.literal(Operand { what: What::Literal, ..operand }, bits == LITERAL_64, code, it);
        } else {
            let found = register::decode_scalar(&self.target, bits, register_size(slot, &self.target))?;
            slot.banks.intersects(found.bank).then_some(())?;
            operand.code = found.code;
        }
        it.push_coded(operand);
        Some(())
    }

    fn literal(&self, mut operand: Operand, wide: bool, code: &Code, it: &mut Instruction) -> Option<()> {
        let (slot, after) = (operand.slot, &code.bytes[4 * usize::from(it.form.words)..]);
        let bits = if wide {
            u64::from_le_bytes(*after.first_chunk()?)
        } else {
            u32::from_le_bytes(*after.first_chunk()?).into()
        };
        (it.literal, it.literal_words) = (bits, it.literal_words.max(1 + u8::from(wide)));
        operand.code = if wide { LITERAL_64 } else { LITERAL_32 };
        operand.value = if slot.ty == Type::F64 && !wide { (bits as i64) << 32 } else { bits as i64 };
        if wide && bits >> 32 == 0 {
            operand.what = What::Forced64;
        } else if !wide && slot.is(Flags::INLINE) && slot.ty.inline_code(&self.target, operand.value).is_some() {
            (operand.what, operand.value) = (What::Forced, bits as i64);
        }
        it.push_coded(operand);
        Some(())
    }
}
