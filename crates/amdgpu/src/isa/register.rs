//! Registers: their names, their codes and which targets have them.

use super::encode::Reader;
use crate::syntax::{Parsed, is_word_byte, lossy, same};
use crate::table::Banks;
use crate::target::{Has, Target};
use irloom_base::Emit;

/// The codes of `v0` and `a0`.
pub const VECTOR: u16 = 256;
pub const ACCUMULATOR: u16 = 768;
pub const VCC: u16 = 106;
pub const LDS_DIRECT: u16 = 254;

/// How much of a vector register is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Half {
    /// `v0`
    Whole,
    /// `v0.l`
    Low,
    /// `v0.h`
    High,
}

#[derive(Clone, Copy, Debug)]
pub struct Register {
    pub code: u16,
    /// The size in words, or zero for one that takes any size.
    pub size: u8,
    pub half: Half,
    pub bank: Banks,
}

/// A register with a name of its own. A pair has that name, and its halves add `_lo` and `_hi`.
struct Special {
    name: &'static str,
    size: u8,
    bank: Banks,
    code: fn(&Target) -> Option<u16>,
}

const fn special(name: &'static str, size: u8, bank: Banks, code: fn(&Target) -> Option<u16>) -> Special {
    Special { name, size, bank, code }
}

const SPECIALS: &[Special] = &[
    special("vcc", 2, Banks::SCALAR, |_| Some(VCC)),
    special("exec", 2, Banks::EXEC, |_| Some(126)),
    special("null", 0, Banks::NULL, |target| (target.generation >= 10).then(|| null(target))),
    special("m0", 1, Banks::M0, |target| Some(m0(target))),
    special("flat_scratch", 2, Banks::SCALAR, |target| match target.generation {
        7 => Some(104),
        8 | 9 => Some(102),
        _ => None,
    }),
    special("xnack_mask", 2, Banks::SCALAR, |target| {
        (matches!(target.generation, 8 | 9) && target.has(Has::XNACK_SUPPORT)).then_some(104)
    }),
    special("tba", 2, Banks::SCALAR, |target| (target.generation < 9).then_some(108)),
    special("tma", 2, Banks::SCALAR, |target| (target.generation < 9).then_some(110)),
    special("src_flat_scratch_base_lo", 0, Banks::SCALAR, |target| target.has(Has::GFX1250).then_some(230)),
    special("src_flat_scratch_base_hi", 1, Banks::SCALAR, |target| target.has(Has::GFX1250).then_some(231)),
    special("src_shared_base", 0, Banks::APERTURE, |target| (target.generation >= 9).then_some(235)),
    special("src_shared_limit", 0, Banks::APERTURE, |target| (target.generation >= 9).then_some(236)),
    special("src_private_base", 0, Banks::APERTURE, |target| (target.generation >= 9).then_some(237)),
    special("src_private_limit", 0, Banks::APERTURE, |target| (target.generation >= 9).then_some(238)),
    special("src_pops_exiting_wave_id", 0, Banks::STATUS, |target| matches!(target.generation, 9 | 10).then_some(239)),
    special("src_vccz", 0, Banks::STATUS, |target| (target.generation < 11).then_some(251)),
    special("src_execz", 0, Banks::STATUS, |target| (target.generation < 11).then_some(252)),
    special("src_scc", 0, Banks::STATUS, |_| Some(253)),
    special("src_lds_direct", 1, Banks::LDS, |_| Some(LDS_DIRECT)),
];

pub fn m0(target: &Target) -> u16 {
    if target.generation >= 11 { 125 } else { 124 }
}

pub fn null(target: &Target) -> u16 {
    if target.generation >= 11 { 124 } else { 125 }
}

/// How many registers are called `s0`, `s1` and so on.
fn scalar_count(target: &Target) -> u16 {
    match target.generation {
        ..=7 => 104,
        8 | 9 => 102,
        _ => 106,
    }
}

/// The codes of `ttmp0` and the others.
pub fn trap_codes(target: &Target) -> std::ops::Range<u16> {
    if target.generation >= 9 { 108..124 } else { 112..124 }
}

/// What the first of `size` scalar registers must be a multiple of.
fn scalar_alignment(size: u8) -> u16 {
    u16::from(size).next_power_of_two().min(4)
}

impl Special {
    /// The whole register, or the half with that number.
    fn part(&self, code: u16, half: Option<u16>) -> Register {
        let bank = if self.bank == Banks::EXEC && half == Some(1) { Banks::EXEC_HI } else { self.bank };
        Register { code: code + half.unwrap_or(0), size: half.map_or(self.size, |_| 1), half: Half::Whole, bank }
    }

    /// The special register that a word names, and its half. The values of status may leave out `src_`.
    #[inline]
    fn named(word: &[u8]) -> Option<(&'static Self, Option<u16>)> {
        let (stem, half) = match word {
            [stem @ .., b'_', b'l', b'o'] => (stem, Some(0)),
            [stem @ .., b'_', b'h', b'i'] => (stem, Some(1)),
            _ => (word, None),
        };
        SPECIALS.iter().find_map(|special| {
            let (name, is_pair) = (special.name.as_bytes(), special.size == 2);
            let is_short = || {
                special.bank.intersects(Banks::STATUS | Banks::APERTURE | Banks::LDS)
                    && same(&name["src_".len()..], word)
            };
            (same(name, if is_pair { stem } else { word }) || is_short()).then_some((special, half.filter(|_| is_pair)))
        })
    }

    /// The special register that `code` stands for in an operand of `size` words.
    fn at(target: &Target, code: u16, size: u8) -> Option<(&'static Self, u16, Option<u16>)> {
        SPECIALS.iter().find_map(|special| {
            let first = (special.code)(target)?;
            let half = (special.size == 2 && size == 1).then(|| code.wrapping_sub(first));
            let fits = half.map_or(code == first && (special.size == 0 || special.size == size), |half| half < 2);
            fits.then_some((special, first, half))
        })
    }
}

/// The scalar register that `code` stands for. The hardware ignores the low bits of a misaligned one.
pub fn decode_scalar(target: &Target, code: u16, size: u8) -> Option<Register> {
    let numbered = [0..scalar_count(target), trap_codes(target)].into_iter().find(|codes| codes.contains(&code));
    let Some(codes) = numbered else {
        return Special::at(target, code, size).map(|(special, first, half)| special.part(first, half));
    };
    let code = code & !(scalar_alignment(size) - 1);
    let end = if codes.start == 0 { 106 } else { codes.end };
    (code + u16::from(size) <= end).then_some(Register { code, size, half: Half::Whole, bank: Banks::SCALAR })
}

/// Whether a word is the name of a register on some target.
pub fn is_register(word: &[u8]) -> bool {
    let index = ["acc", "ttmp", "v", "s", "a"].iter().find_map(|prefix| word.strip_prefix(prefix.as_bytes()));
    index.is_some_and(|index| index.first().is_some_and(u8::is_ascii_digit)) || Special::named(word).is_some()
}

/// The file and the number of a register that has no name of its own.
#[inline]
pub fn numbered(target: &Target, code: u16) -> Option<(File, u16)> {
    match code {
        ACCUMULATOR.. => Some((File::Accumulator, code & 255)),
        VECTOR.. => Some((File::Vector, code & 255)),
        _ if code < scalar_count(target) => Some((File::Scalar, code)),
        _ => trap_codes(target).contains(&code).then(|| (File::Trap, code - trap_codes(target).start)),
    }
}

pub fn print(target: &Target, code: u16, size: u8, out: &mut Vec<u8>) {
    let Some((file, first)) = numbered(target, code) else {
        if let Some((special, _, half)) = Special::at(target, code, size) {
            out.put(special.name);
            out.put(half.map_or("", |half| ["_lo", "_hi"][usize::from(half)]));
        }
        return;
    };
    out.put(file.prefix());
    if size == 1 {
        return out.put_int(first);
    }
    out.push(b'[');
    out.put_int(first);
    out.push(b':');
    out.put_int(first + u16::from(size) - 1);
    out.push(b']');
}

/// A set of numbered registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum File {
    /// `v0`
    Vector,
    /// `s0`
    Scalar,
    /// `a0`
    Accumulator,
    /// `ttmp0`
    Trap,
}

impl File {
    /// What stands before a register's number.
    #[inline]
    pub const fn prefix(self) -> &'static str {
        ["v", "s", "a", "ttmp"][self as usize]
    }
}

impl Reader<'_, '_> {
    /// Consumes a register, if one comes next.
    #[inline(always)]
    pub(super) fn register(&mut self) -> Parsed<Option<Register>> {
        let (start, text) = (self.text.at, &*self.text);
        let (file, after) = match text.peek() {
            b'v' => (File::Vector, start + 1),
            b's' => (File::Scalar, start + 1),
            b'a' if text.text[start..].starts_with(b"acc") => (File::Accumulator, start + 3),
            b'a' => (File::Accumulator, start + 1),
            b't' if text.text[start..].starts_with(b"ttmp") => (File::Trap, start + 4),
            b'[' => return self.register_list().map(Some),
            b'e' | b'f' | b'l' | b'm' | b'n' | b'p' | b't' | b'x' => return self.special_register(),
            _ => return Ok(None),
        };
        let (mut index, mut end) = (0u32, after);
        while let digit @ 0..10 = text.byte(end).wrapping_sub(b'0') {
            index = (index * 10 + u32::from(digit)).min(u16::MAX.into());
            end += 1;
        }
        let mut half = Half::Whole;
        if end == after {
            return self.register_range(file, after);
        } else if is_word_byte(text.byte(end)) {
            half = match (text.byte(end), text.byte(end + 1), is_word_byte(text.byte(end + 2))) {
                (b'.', b'l', false) => Half::Low,
                (b'.', b'h', false) => Half::High,
                _ => return Ok(None),
            };
            end += 2;
        }
        self.text.advance_to(end);
        self.numbered(start, file, index.into(), 1, half).map(Some)
    }

    /// `[4:7]`, after the name of a register file that ends at `after`.
    fn register_range(&mut self, file: File, after: usize) -> Parsed<Option<Register>> {
        let start = self.text.at;
        self.text.advance_to(after);
        if !self.text.eat(b'[') {
            self.text.at = start;
            return self.special_register();
        }
        let first = self.text.integer(self.scope)?;
        let last = if self.text.eat(b':') { self.text.integer(self.scope)? } else { first };
        self.text.expect(b']')?;
        let size = last.saturating_sub(first).saturating_add(1);
        let half = match self.text.peek() {
            b'.' if size == 1 && self.text.eat_word(".l") => Half::Low,
            b'.' if size == 1 && self.text.eat_word(".h") => Half::High,
            _ => Half::Whole,
        };
        self.numbered(start, file, first, size, half).map(Some)
    }

    #[inline(always)]
    fn numbered(&mut self, start: usize, file: File, first: i64, size: i64, half: Half) -> Parsed<Register> {
        let (bank, base, count) = match file {
            File::Vector => (Banks::VECTOR, VECTOR, 256),
            File::Accumulator => (Banks::ACCUMULATOR, ACCUMULATOR, 256),
            File::Scalar => (Banks::SCALAR, 0, scalar_count(self.target)),
            File::Trap => (Banks::SCALAR, trap_codes(self.target).start, trap_codes(self.target).len() as u16),
        };
        let is_usual = size == 1 || (2..=4).contains(&size) && (base >= VECTOR || base == 0 && first % 4 == 0);
        if !is_usual || !(0..=i64::from(count) - size).contains(&first) {
            self.check_range(start, file, first, size, count.into())?;
        }
        let used = &mut self.usage.counts[file as usize];
        *used = (*used).max((first + size) as u16);
        Ok(Register { code: base + first as u16, size: size as u8, half, bank })
    }

    fn check_range(&mut self, start: usize, file: File, first: i64, size: i64, count: i64) -> Parsed {
        if !matches!(size, 1..=12 | 16 | 32) || (file, size) == (File::Trap, 3) {
            let help = "a range goes upward, and holds 1 to 12, 16 or 32 registers";
            return self.text.refuse(start, "register-range", "no operand is a range of this size", help);
        }
        let prefix = file.prefix();
        // There, further bits of the number come from a mode register.
        let may_overhang = file == File::Vector && self.target.has(Has::GFX1250);
        if !(0..count).contains(&first) || first + size > count && !may_overhang {
            let message = format!("{} has no `{}`", self.target.name(), lossy(self.text.since(start)));
            let help = format!("its registers go from `{prefix}0` to `{prefix}{}`", count - 1);
            return self.text.refuse(start, "register-range", message, help);
        }
        let alignment = i64::from(scalar_alignment(size as u8));
        if matches!(file, File::Scalar | File::Trap) && first % alignment != 0 {
            let message = format!("a range of {size} scalar registers must start at a multiple of {alignment}");
            let aligned = first - first % alignment;
            let help = format!("`{prefix}[{aligned}:{}]` is aligned", aligned + size - 1);
            return self.text.refuse(start, "register-alignment", message, help);
        }
        Ok(())
    }

    fn special_register(&mut self) -> Parsed<Option<Register>> {
        let (start, word) = (self.text.at, self.text.peek_word());
        let Some((special, half)) = Special::named(word) else {
            return Ok(None);
        };
        self.text.advance_to(start + word.len());
        match (special.code)(self.target) {
            Some(code) => Ok(Some(special.part(code, half))),
            None => {
                let message = format!("{} has no register `{}`", self.target.name(), lossy(word));
                let others = super::explain::targets_where(|target| (special.code)(target).is_some());
                self.text.refuse(start, "missing-register", message, format!("it exists on {others}"))
            }
        }
    }

    /// `[s0, s1]`, which means `s[0:1]`.
    fn register_list(&mut self) -> Parsed<Register> {
        let start = self.text.at;
        self.text.eat(b'[');
        let mut whole: Option<Register> = None;
        while whole.is_none() || self.text.eat(b',') {
            let at = self.text.at;
            let next = if self.text.peek() == b'[' { None } else { self.register()? };
            let Some(next) = next else { return self.text.expected("a register") };
            match &mut whole {
                None if next.size <= 1 => whole = Some(next),
                Some(whole)
                    if next.size == 1 && next.code == whole.code + u16::from(whole.size.max(1)) && whole.size < 64 =>
                {
                    whole.size = whole.size.max(1) + 1;
                }
                _ => {
                    return self.text.fail(
                        at,
                        "register-list",
                        "a list holds single registers that follow one another",
                    );
                }
            }
        }
        self.text.expect(b']')?;
        let whole = whole.expect("the loop runs until there is one");
        let is_one_range = |found: Register| {
            found.code == whole.code
                && (whole.code >= scalar_count(self.target)
                    || whole.code + u16::from(whole.size) <= scalar_count(self.target))
        };
        if whole.size > 1
            && whole.code < VECTOR
            && !decode_scalar(self.target, whole.code, whole.size).is_some_and(is_one_range)
        {
            return self.text.fail(start, "register-list", "these registers do not make one aligned range");
        }
        Ok(whole)
    }
}
