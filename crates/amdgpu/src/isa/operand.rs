//! Reading the operands that are registers or constants.

use super::constant::fits;
use super::encode::{Dialect, Reader};
use super::register::{self, Half, Register};
use super::{LITERAL_32, LITERAL_64, Marks, Operand, What};
use crate::syntax::{Fault, Parsed, Stop, Value};
use crate::table::{Banks, Flags, Kind, NO_BIT, Slot, Traits, Type};
use crate::target::{Has, Target};
use irloom_base::Span;

/// What stands where a source does, inside its modifiers.
#[derive(Clone, Copy)]
enum Source {
    Register(Register),
    Integer(i64),
    Float(f64),
    Later(crate::syntax::ExprId),
}

/// The size of the registers in `slot`, in words.
#[inline(always)]
pub(super) fn register_size(slot: &Slot, target: &Target) -> u8 {
    if matches!(slot.kind, Kind::LaneMask | Kind::Vcc) { (target.wave_size() / 32) as u8 } else { slot.size }
}

impl Reader<'_, '_> {
    /// Records that the text from `start` on is not what `slot` takes.
    #[inline]
    pub fn mismatch<T>(&mut self, slot: &'static Slot, start: usize) -> Parsed<T> {
        self.text.fault = Fault { span: Span::new(start, self.text.at), expected: Some(slot), ..Fault::default() };
        Err(Stop)
    }

    #[inline(always)]
    pub fn value(&mut self, slot: &'static Slot) -> Parsed {
        let start = self.text.at;
        match self.register()? {
            Some(register) => self.place_register(slot, register, Marks::empty(), start),
            None => self.modified_value(slot, start),
        }
    }

    #[inline(always)]
    fn place_register(&mut self, slot: &'static Slot, register: Register, mut marks: Marks, start: usize) -> Parsed {
        let size = register_size(slot, self.target);
        let sized = register.size == size || register.size == 0 && (size <= 2 || register.bank == Banks::NULL);
        let is_either_mask = || slot.kind == Kind::LaneMask && register.size <= 2 && self.target.has(Has::ANY_WAVE);
        if !slot.banks.intersects(register.bank) || !sized && !is_either_mask() {
            return self.mismatch(slot, start);
        }
        let special = Flags::HALF | Flags::LOW_128 | Flags::ALIGNED | Flags::MEMORY_DATA;
        if slot.is(special) || register.half != Half::Whole {
            self.check_vector(slot, register, start)?;
            marks.set(Marks::HIGH, register.half == Half::High);
        }
        self.instruction.push_coded(Operand {
            code: register.code,
            marks,
            ..Operand::new(slot, What::Register, register.size.into(), start)
        });
        Ok(())
    }

    fn check_vector(&mut self, slot: &'static Slot, register: Register, start: usize) -> Parsed {
        let (vector, number) = (register.code >= register::VECTOR, register.code & 255);
        if (register.half != Half::Whole) != (vector && slot.is(Flags::HALF))
            || vector && slot.is(Flags::LOW_128) && number >= 128
        {
            return self.mismatch(slot, start);
        }
        if vector && slot.is(Flags::ALIGNED) && number % 2 == 1 && self.target.has(Has::ALIGNED_VGPRS) {
            let message = format!("on {} this operand must start at an even register", self.target.name());
            return self.text.refuse(
                start,
                "register-alignment",
                message,
                format!("start at {} or {}", number - 1, number + 1),
            );
        }
        if register.bank == Banks::ACCUMULATOR && slot.is(Flags::MEMORY_DATA) && !self.target.has(Has::GFX90A) {
            let help = "they do on gfx90a, gfx942 and gfx950; go through a VGPR with `v_accvgpr_read` or `_write`";
            return self.text.refuse(start, "accumulator", "loads and stores take no accumulators here", help);
        }
        Ok(())
    }

    /// Whether the `-` that comes next negates a register or an absolute value, and is no part of a number.
    fn minus_is_modifier(&mut self) -> bool {
        let start = self.text.at;
        self.text.eat(b'-');
        let found = self.text.peek() == b'|' || self.text.eat_pair("abs", b'(') || !matches!(self.register(), Ok(None));
        self.text.at = start;
        found
    }

    /// A constant, or anything inside `-`, `neg()`, `abs()`, `||`, `sext()` or `lit()`.
    fn modified_value(&mut self, slot: &'static Slot, start: usize) -> Parsed {
        let (mut marks, mut what, mut closers) = (Marks::empty(), What::Literal, [0; 3]);
        if !self.text.peek().is_ascii_digit() {
            if self.text.peek() == b'-' && self.text.byte(start + 1) == b'-' {
                let help = "write `neg(-1)` for the modifier";
                return self.text.refuse(start, "syntax", "`--` could be arithmetic or a modifier", help);
            } else if self.text.peek() == b'-' && self.minus_is_modifier() {
                marks.set(Marks::NEG, self.text.eat(b'-'));
            } else if self.text.eat_pair("neg", b'(') {
                (marks, closers[2]) = (Marks::NEG, b')');
            } else if self.text.eat_pair("sext", b'(') {
                (marks, closers[2]) = (Marks::SEXT, b')');
            }
            if self.text.eat_pair("abs", b'(') {
                (marks, closers[1]) = (marks | Marks::ABS, b')');
            }
            if matches!(self.text.peek_word(), b"abs" | b"neg" | b"sext") {
                self.text.word();
                return self.text.fail(
                    start,
                    "syntax",
                    "the modifiers are written `neg(abs(v0))`, `-|v0|` and `sext(v0)`",
                );
            } else if self.text.eat_pair("lit", b'(') {
                (what, closers[0]) = (What::Forced, b')');
            } else if self.text.eat_pair("lit64", b'(') {
                (what, closers[0]) = (What::Forced64, b')');
            } else if closers[1] == 0 && self.text.eat(b'|') {
                (marks, closers[1]) = (marks | Marks::ABS, b'|');
            }
        }
        // The caller has looked for a register at the start.
        let register = if self.text.at == start { None } else { self.register()? };
        let source = match register {
            Some(register) if what == What::Literal => Source::Register(register),
            None if slot.is(Flags::INLINE | Flags::LITERAL) && !self.text.at_end() => {
                self.number(closers[1] == b'|')?
            }
            _ => return self.mismatch(slot, start),
        };
        closers.into_iter().filter(|&closer| closer != 0).try_for_each(|closer| self.text.expect(closer))?;
        let taken = match marks {
            Marks::SEXT => slot.is(Flags::SEXT),
            _ => marks.is_empty() || slot.is(Flags::FLOAT_MODIFIERS) && !marks.contains(Marks::SEXT),
        };
        let lost = |mark, bit| marks.contains(mark) && bit == NO_BIT;
        if taken
            && (lost(Marks::ABS, slot.abs)
                || self.dialect == Dialect::Exact && (lost(Marks::NEG, slot.neg) || lost(Marks::SEXT, slot.sext)))
        {
            let help = "apply it in an instruction of its own";
            return self.text.refuse(start, "source-modifier", "this encoding has no bit for this modifier", help);
        }
        match source {
            Source::Register(register) if taken => self.place_register(slot, register, marks, start),
            Source::Integer(_) | Source::Float(_) if taken => {
                self.place_constant(slot, source, what, marks, None, start)
            }
            // Where no bits say so, the sign of a constant is changed at once.
            Source::Integer(_) | Source::Float(_) if !marks.contains(Marks::SEXT) && !slot.is(Flags::SEXT) => {
                self.place_constant(slot, source, what, Marks::empty(), Some(marks), start)
            }
            Source::Later(expression) if marks.is_empty() && what == What::Literal && self.takes_expression(slot) => {
                let wide = slot.ty.bits() == 64 && self.may_be_wide();
                self.instruction.expression = Some(expression);
                self.place_literal(Operand::new(slot, What::Symbolic, 0, start), 0, wide)
            }
            _ => self.mismatch(slot, start),
        }
    }

    fn takes_expression(&self, slot: &Slot) -> bool {
        let plain = slot.kind == Kind::Value && !slot.is(Flags::FLOAT_MODIFIERS | Flags::SEXT);
        slot.is(Flags::LITERAL)
            && match slot.ty {
                Type::B32 => plain && slot.size == 1 || self.dialect == Dialect::Exact,
                Type::I64 => plain && !slot.banks.contains(Banks::VECTOR),
                _ => false,
            }
    }

    fn number(&mut self, between_bars: bool) -> Parsed<Source> {
        let start = self.text.at;
        if let Some(value) = self.text.short_integer().filter(|_| matches!(self.text.peek(), b',' | b'\n')) {
            return Ok(Source::Integer(value));
        }
        self.text.at = start;
        let negative = self.text.eat(b'-');
        if let Some(value) = self.text.float() {
            return Ok(Source::Float(if negative { -value } else { value }));
        }
        self.text.at = start;
        let value =
            if between_bars { self.text.simple_expression(self.scope) } else { self.text.expression(self.scope) };
        Ok(match value? {
            Value::Constant(value) => Source::Integer(value),
            Value::Later(expression) => Source::Later(expression),
        })
    }

    /// Whether the instruction has room for a literal of 64 bits.
    fn may_be_wide(&self) -> bool {
        self.target.has(Has::LITERAL_64) && !self.instruction.form.is(Traits::WIDE)
    }

    fn place_constant(
        &mut self,
        slot: &'static Slot,
        source: Source,
        what: What,
        marks: Marks,
        applied: Option<Marks>,
        start: usize,
    ) -> Parsed {
        let ty = slot.ty;
        let signed = |bits: i64, width: u32| {
            let sign = |mark| i64::from(applied.is_some_and(|marks| marks.contains(mark))) << (width - 1);
            bits & !sign(Marks::ABS) ^ sign(Marks::NEG)
        };
        let (bits, is_float) = match source {
            Source::Float(value) => (ty.convert(f64::from_bits(signed(value.to_bits() as i64, 64) as u64)), true),
            Source::Integer(_) if ty == Type::F64 && applied.is_some() => return self.mismatch(slot, start),
            Source::Integer(value) => (fits(value, ty.bits()).then(|| signed(value, ty.bits())), false),
            _ => (None, false),
        };
        let Some(bits) = bits else {
            let message = format!("this constant does not fit an operand of {} bits", ty.bits());
            return self.text.fail(start, "out-of-range", message);
        };
        if self.target.generation < 8 && ty.bits() == 16 && self.instruction.form.is(Traits::WIDE) {
            return self.text.fail(start, "literal", "before gfx8, the 64-bit encoding takes no constant of 16 bits");
        }
        let mut operand = Operand { marks, ..Operand::new(slot, what, bits, start) };
        if let Some(code) = ty.inline_code(self.target, bits).filter(|_| slot.is(Flags::INLINE))
            && (what == What::Literal || !slot.is(Flags::LITERAL))
            && (self.dialect == Dialect::Exact
                || !matches!((ty, code), (Type::I16 | Type::Bf16, 248))
                || slot.is(Flags::LITERAL))
        {
            self.instruction.push_coded(Operand { code, what: What::Inline, ..operand });
            return Ok(());
        }
        let is_marked_half = ty == Type::F64 && !is_float && !marks.is_empty() && self.dialect == Dialect::Llvm;
        if !slot.is(Flags::LITERAL) || ty == Type::I64 && is_float || is_marked_half {
            return self.mismatch(slot, start);
        }
        if ty.bits() != 64 {
            let half = matches!(ty, Type::F16 | Type::Bf16) && slot.kind == Kind::Value;
            if ty == Type::I16 && is_float && self.dialect == Dialect::Exact {
                return self.text.refuse(start, "out-of-range", "this operand is an integer", "write the float's bits");
            }
            return self.place_literal(operand, if half { (bits as u16).into() } else { (bits as u32).into() }, false);
        }
        // An integer of 32 bits gives the high half of a double.
        let high_half = ty == Type::F64 && !is_float && fits(bits, 32) && what != What::Forced64;
        let bits = if high_half { bits << 32 } else { bits };
        let short = if ty == Type::F64 { (bits >> 32) as u32 } else { bits as u32 };
        let exact = if ty == Type::F64 { bits as u32 == 0 } else { (0..1 << 31).contains(&bits) };
        if what == What::Forced && (high_half || exact || fits(bits, 32) || !self.may_be_wide()) {
            operand.value = short.into();
            // llvm-mc widens such a literal, which moves a double's high half to the low one.
            return self.place_literal(operand, short.into(), self.dialect == Dialect::Llvm && self.may_be_wide());
        }
        let always_wide = || self.instruction.form.slots().any(|slot| slot.kind == Kind::Literal);
        if self.may_be_wide() && (!exact || what == What::Forced64 || always_wide()) {
            // Without `lit64()`, so small a number would be read as a high half.
            let what = if ty == Type::F64 && bits >> 32 == 0 && bits != 0 { What::Forced64 } else { what };
            return self.place_literal(Operand { value: bits, what, ..operand }, bits as u64, true);
        }
        if !(is_float || high_half || fits(bits, 32) || exact && self.target.has(Has::LITERAL_64)) {
            let help = "build the value in a register pair";
            return self.text.refuse(start, "out-of-range", "a literal has only 32 bits here", help);
        }
        if is_float && !exact {
            *self.rounded = Some(start);
        }
        operand.value = if ty == Type::F64 { i64::from(short) << 32 } else { short.into() };
        self.place_literal(operand, short.into(), false)
    }

    /// Adds an operand that is the literal. The rules see to it that all such operands agree.
    fn place_literal(&mut self, operand: Operand, bits: u64, wide: bool) -> Parsed {
        let instruction = &mut *self.instruction;
        if instruction.literal_words == 0 || operand.slot.kind == Kind::Literal {
            (instruction.literal, instruction.literal_words) = (bits, 1 + u8::from(wide));
        }
        instruction.push_coded(Operand { code: if wide { LITERAL_64 } else { LITERAL_32 }, ..operand });
        Ok(())
    }

    /// `vcc` where the encoding has no field for it.
    pub fn vcc(&mut self, slot: &'static Slot) -> Parsed {
        let start = self.text.at;
        let names: &[&str] = match self.target.wave_size() {
            _ if self.target.has(Has::ANY_WAVE) => &["vcc", "vcc_lo"],
            32 => &["vcc_lo"],
            _ => &["vcc"],
        };
        if slot.is(Flags::IMPLIED) || names.iter().any(|name| self.text.eat_word(name)) {
            self.absent(slot);
            return Ok(());
        }
        match self.register()? {
            Some(found) if found.code == register::VCC && found.size == register_size(slot, self.target) => {
                self.absent(slot);
                Ok(())
            }
            _ => self.mismatch(slot, start),
        }
    }
}
