//! The directives that make data, and those that pad.

use super::Assembler;
use super::errors::Site;
use super::fixups::{Fixup, Purpose};
use super::statement::NOP;
use crate::isa::fits;
use crate::object::consts::{EXECUTE, NOBITS};
use crate::syntax::{Binary, Cursor, Node, Parsed, Scope, Value};
use irloom_base::limits;

/// A size whose value this pass has taken from the plan.
pub struct Guess {
    pub value: Value,
    pub site: Site,
    /// Whether it counts bytes or items, and so cannot be negative.
    pub is_count: bool,
}

pub fn push_unsigned(mut value: u64, out: &mut Vec<u8>) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

pub fn push_signed(mut value: i64, out: &mut Vec<u8>) {
    while !(-0x40..0x40).contains(&value) {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8 & 0x7f);
}

/// Reads a float, and returns its bits in `size` bytes.
fn float_bits(size: u8, text: &mut Cursor) -> Parsed<u64> {
    let (start, negative) = (text.at, text.eat(b'-'));
    text.eat(b'+');
    let digits = text.at;
    let wide = text.float().or_else(|| str::from_utf8(text.word()).ok()?.parse().ok());
    let Some(wide) = wide else { return text.fail(start, "syntax", "expected a floating-point number") };
    // Rounding twice can differ from rounding once.
    let narrow = str::from_utf8(text.since(digits)).ok().and_then(|text| text.parse().ok()).unwrap_or(wide as f32);
    let bits = if size == 4 { narrow.to_bits().into() } else { wide.to_bits() };
    Ok(if wide.is_nan() { u64::MAX >> (65 - 8 * size) } else { bits } | u64::from(negative) << (8 * size - 1))
}

impl Assembler<'_> {
    pub(super) fn emit(&mut self, bytes: &[u8], start: usize, text: &mut Cursor) -> Parsed {
        self.note_line();
        let section = self.section();
        match section.kind {
            NOBITS if bytes.iter().all(|&byte| byte == 0) => section.zeros += bytes.len() as u64,
            NOBITS => {
                return text.fail(start, "no-contents", "this section has no contents, so it can hold only zeros");
            }
            _ => section.data.to_mut().extend_from_slice(bytes),
        }
        Ok(())
    }

    /// Emits `pattern` `count` times.
    pub(super) fn repeat(&mut self, pattern: &[u8], count: u64, start: usize, text: &mut Cursor) -> Parsed {
        let bytes = count.saturating_mul(pattern.len() as u64);
        if self.section().kind == NOBITS && bytes < 1 << 48 && self.section().zeros < 1 << 48 {
            self.section().zeros += bytes.saturating_sub(pattern.len() as u64);
            return self.emit(&pattern[..pattern.len().min(bytes as usize)], start, text);
        }
        self.sections.filled = self.sections.filled.saturating_add(bytes);
        if self.sections.filled > limits::FILLED_BYTES
            || self.section().data.to_mut().try_reserve(bytes as usize).is_err()
        {
            self.halt = Some(super::statement::Halt::Source);
            let message = format!("padding and filling may make {} MiB in all", limits::FILLED_BYTES >> 20);
            return text.refuse(start, "too-large", message, "zeros in `.bss` take no room in the file");
        }
        let data = self.section().data.to_mut();
        let (first, end) = (data.len(), data.len() + bytes as usize);
        data.extend_from_slice(&pattern[..pattern.len().min(bytes as usize)]);
        while data.len() < end {
            data.extend_from_within(first..data.len().min(first + end - data.len()));
        }
        Ok(())
    }

    /// Calls `item` for each item of a list with commas, which may be empty.
    pub(super) fn each(&mut self, text: &mut Cursor, mut item: impl FnMut(&mut Self, &mut Cursor) -> Parsed) -> Parsed {
        let mut more = !text.at_end();
        while more {
            self.symbols.here = self.here();
            item(self, text)?;
            more = text.eat(b',');
        }
        Ok(())
    }

    pub(super) fn integers(&mut self, size: u8, text: &mut Cursor) -> Parsed {
        self.each(text, |pass, text| {
            let (start, value) = (text.at, text.expression(&mut pass.symbols)?);
            pass.list_data(size, value);
            let Value::Constant(number) = value else {
                let site = pass.errors.site(text, start);
                pass.fixups.push(Fixup { place: pass.here(), value, purpose: Purpose::Data(size), site });
                return pass.emit(&[0; 8][..size.into()], start, text);
            };
            if !fits(number, 8 * u32::from(size)) {
                return text.fail(start, "out-of-range", format!("{number} does not fit in {} bits", 8 * size));
            }
            pass.emit(&number.to_le_bytes()[..size.into()], start, text)
        })
    }

    pub(super) fn wide_integers(&mut self, text: &mut Cursor) -> Parsed {
        self.each(text, |pass, text| {
            let start = text.at;
            let value = if text.peek().is_ascii_digit() { text.wide_integer()? } else { text.expected("a number")? };
            pass.emit(&value.to_le_bytes(), start, text)
        })
    }

    pub(super) fn floats(&mut self, size: u8, text: &mut Cursor) -> Parsed {
        self.each(text, |pass, text| {
            let (start, bits) = (text.at, float_bits(size, text)?);
            pass.list_data(size, Value::Constant(bits as i64));
            pass.emit(&bits.to_le_bytes()[..size.into()], start, text)
        })
    }

    /// `.ds` and `.dcb`: so many items of the size that the name ends in, which are zero or have a value.
    pub(super) fn block_of(&mut self, name: &[u8], text: &mut Cursor) -> Parsed {
        let (start, count) = (text.at, self.item_count(text)?);
        let (size, is_float) = match name {
            [.., b'.', b'b'] => (1, false),
            [.., b'.', b'l'] => (4, false),
            [.., b'.', b's'] => (4, true),
            [.., b'.', b'd'] => (8, true),
            [.., b'.', b'p' | b'x'] => (12, true),
            _ => (2, false),
        };
        let value = match name.starts_with(b".dcb").then(|| text.expect(b',')).transpose()? {
            None => 0,
            Some(()) if is_float => float_bits(size, text)?,
            Some(()) => {
                text.bounded(&mut self.symbols, "the value", -1 << (8 * size - 1), (1 << (8 * size)) - 1)? as u64
            }
        };
        self.repeat(&u128::from(value).to_le_bytes()[..size.into()], count, start, text)
    }

    pub(super) fn strings(&mut self, terminated: bool, text: &mut Cursor) -> Parsed {
        self.each(text, |pass, text| {
            let (start, mut bytes) = (text.at, text.string()?);
            while !terminated && text.peek() == b'"' {
                bytes.extend(text.string()?);
            }
            bytes.extend(terminated.then_some(0));
            pass.emit(&bytes, start, text)
        })
    }

    /// A value that decides how much room something takes.
    fn size(&mut self, value: Value, is_count: bool, start: usize, text: &mut Cursor) -> Parsed<i64> {
        match value {
            Value::Constant(count @ ..0) if is_count => {
                text.fail(start, "out-of-range", format!("this size comes to {count}"))
            }
            Value::Constant(value) => Ok(value),
            Value::Later(_) => {
                let guessed = self.plan.sizes.get(self.guesses.len()).copied().unwrap_or(0);
                self.guesses.push(Guess { value, site: self.errors.site(text, start), is_count });
                Ok(if is_count { guessed.max(0) } else { guessed })
            }
        }
    }

    fn count(&mut self, text: &mut Cursor) -> Parsed<u64> {
        let (start, value) = (text.at, text.expression(&mut self.symbols)?);
        Ok(self.size(value, true, start, text)? as u64)
    }

    /// Like [`count`](Self::count), but `llvm-mc` takes a negative one for zero.
    fn item_count(&mut self, text: &mut Cursor) -> Parsed<u64> {
        let (start, value) = (text.at, text.expression(&mut self.symbols)?);
        Ok(self.size(value, self.is_exact(), start, text)?.max(0) as u64)
    }

    pub(super) fn variable_integers(&mut self, signed: bool, text: &mut Cursor) -> Parsed {
        self.each(text, |pass, text| {
            let (start, value) = (text.at, text.expression(&mut pass.symbols)?);
            let (value, mut bytes) = (pass.size(value, false, start, text)?, Vec::new());
            if signed {
                push_signed(value, &mut bytes)
            } else {
                push_unsigned(value as u64, &mut bytes)
            }
            pass.emit(&bytes, start, text)
        })
    }

    /// An argument after a comma, which may be missing or empty.
    pub(super) fn optional(&mut self, text: &mut Cursor) -> Parsed<Option<i64>> {
        let given = text.eat(b',') && text.peek() != b',';
        given.then(|| text.integer(&mut self.symbols)).transpose()
    }

    pub(super) fn space(&mut self, text: &mut Cursor) -> Parsed {
        let (start, count) = (text.at, self.count(text)?);
        let byte = self.optional(text)?.unwrap_or(0);
        self.repeat(&[byte as u8], count, start, text)
    }

    pub(super) fn fill(&mut self, text: &mut Cursor) -> Parsed {
        let (start, count) = (text.at, self.item_count(text)?);
        let size = self.optional(text)?.map_or(1, |size| if self.is_exact() { size } else { size.clamp(0, 8) });
        let size = text.check_range(start, "the size of each item", size, 0, 8)? as usize;
        let value = self.optional(text)?.unwrap_or(0);
        if self.is_exact() && !fits(value, 32) {
            return text.refuse(start, "out-of-range", "`.fill` keeps 32 bits of its value", "use `.rept` and `.quad`");
        }
        self.list_with(|out| out.extend(format!("\t.fill\t{count}, {size}, {:#x}\n", value as u32).bytes()));
        self.repeat(&u64::from(value as u32).to_le_bytes()[..size], count, start, text)
    }

    /// `.org`, and an assignment to `.`.
    pub(super) fn move_to(&mut self, text: &mut Cursor) -> Parsed {
        let (start, here) = (text.at, self.here());
        let target = text.expression(&mut self.symbols)?;
        let is_offset = self.symbols.evaluate(target).is_ok_and(|address| address.plus.is_none());
        let from = if is_offset { Value::Constant(here.offset as i64) } else { self.symbols.address_of(here) };
        let distance = self.symbols.node(Node::Binary(Binary::Subtract, target, from));
        let distance = self.symbols.number(distance).map_or(distance, Value::Constant);
        if matches!(distance, Value::Constant(..0)) {
            return text.fail(start, "out-of-range", format!("the section is {} bytes long already", here.offset));
        }
        let (count, byte) = (self.size(distance, true, start, text)?, self.optional(text)?.unwrap_or(0));
        self.repeat(&[byte as u8], count as u64, start, text)
    }

    /// `.p2align` and its like. `size` is that of the value to pad with.
    pub(super) fn align(&mut self, is_exponent: bool, size: usize, text: &mut Cursor) -> Parsed {
        let start = text.at;
        let alignment = match is_exponent {
            true => 1 << text.bounded(&mut self.symbols, "the exponent", 0, 31)?,
            false => text.bounded(&mut self.symbols, "the alignment", 0, 1 << 31)?.max(1) as u64,
        };
        if !alignment.is_power_of_two() {
            return text.fail(start, "alignment", "an alignment must be a power of two");
        }
        let (value, most) = (self.optional(text)?, self.optional(text)?);
        self.list_alignment(alignment, size, value, most);
        let section = self.section();
        section.align = section.align.max(alignment);
        let padding = section.size().next_multiple_of(alignment) - section.size();
        match value {
            _ if most.is_some_and(|most| most > 0 && padding > most as u64) => Ok(()),
            None if section.is(EXECUTE) && section.kind != NOBITS => {
                self.repeat(&[0], padding % 4, start, text)?;
                self.repeat(&NOP, padding / 4, start, text)
            }
            _ if !padding.is_multiple_of(size as u64) => {
                text.fail(start, "alignment", format!("{padding} bytes cannot be filled with values of {size}"))
            }
            _ => self.repeat(&value.unwrap_or(0).to_le_bytes()[..size], padding / size as u64, start, text),
        }
    }

    pub(super) fn include_bytes(&mut self, text: &mut Cursor) -> Parsed {
        let (start, file) = (text.at, self.open(text)?);
        let bytes = self.errors.files[file].1.clone();
        let skipped = self.optional(text)?.unwrap_or(0);
        let rest = &bytes[text.check_range(start, "the bytes to skip", skipped, 0, bytes.len() as i64)? as usize..];
        let count = self.optional(text)?.map_or(rest.len(), |count| rest.len().min(count.max(0) as usize));
        self.repeat(&rest[..count], 1, start, text)
    }
}
