//! Reading modifiers, and the operands that are neither registers nor constants.

use super::constant::fits;
use super::encode::{Dialect, Reader};
use super::symbolic::{self, choices};
use super::{Operand, What};
use crate::syntax::{Parsed, Value, same};
use crate::table::{Family, Flags, Kind, Role, Slot, Traits};
use crate::target::{Has, Target};

/// A flag's name. gfx9 gives the bit of `r128` to `a16`.
pub(super) fn flag_name(slot: &Slot, target: &Target) -> &'static str {
    if slot.role == Role::R128 && target.has(Has::R128_IS_A16) { "a16" } else { slot.name.get() }
}

impl Reader<'_, '_> {
    #[inline(always)]
    pub fn absent(&mut self, slot: &'static Slot) {
        let default =
            if slot.kind == Kind::Format { self.format_given_earlier().unwrap_or(1) } else { slot.default.into() };
        self.instruction.push_number(slot, What::Absent, default, self.text.at);
    }

    /// Reads any slot but a plain register or constant.
    pub fn other(&mut self, slot: &'static Slot) -> Parsed {
        let start = self.text.at;
        let value = match slot.kind {
            Kind::Value | Kind::LaneMask | Kind::Literal => return self.listed_value(slot),
            Kind::Vcc => return self.vcc(slot),
            Kind::ExportSource => return self.export_source(slot),
            Kind::Branch => return self.branch(slot),
            Kind::Keyword => self.text.eat_word(slot.name.get()).then_some(0),
            Kind::Second => self.second(),
            Kind::Flag => self.flag(slot)?,
            Kind::OutputScale => self.output_scale()?,
            Kind::CachePolicy => self.cache_policy(slot)?,
            Kind::OldFormat => self.old_format()?,
            Kind::DppControl => self.dpp_control()?,
            Kind::LaneGroups => self.lane_groups()?,
            _ if slot.name.get().is_empty() => self.unnamed(slot)?,
            _ if self.text.eat_pair(slot.name.get(), b':') => Some(self.named(slot, start)?),
            Kind::Offset if self.instruction.form.family == Family::Flat && self.text.eat_pair("inst_offset", b':') => {
                Some(self.offset(slot, start)?)
            }
            _ => None,
        };
        match value {
            Some(value) => self.instruction.push_number(slot, What::Number, value, start),
            None if slot.is(Flags::OPTIONAL) => self.absent(slot),
            None => return self.mismatch(slot, start),
        }
        Ok(())
    }

    /// A value that may open or close a list of addresses.
    fn listed_value(&mut self, slot: &'static Slot) -> Parsed {
        if slot.is(Flags::OPENS) && !self.text.eat(b'[') {
            return self.mismatch(slot, self.text.at);
        }
        self.value(slot)?;
        if slot.is(Flags::CLOSES) && !self.text.eat(b']') {
            return self.mismatch(slot, self.text.at);
        }
        Ok(())
    }

    fn second(&mut self) -> Option<i64> {
        let found = self.text.text[self.text.at.min(self.text.text.len())..].starts_with(b"::");
        found.then(|| {
            self.text.advance_to(self.text.at + 2);
            self.text.word();
            0
        })
    }

    fn export_source(&mut self, slot: &'static Slot) -> Parsed {
        if self.text.eat_word("off") {
            self.absent(slot);
            return Ok(());
        }
        self.value(slot)?;
        super::set_bit(&mut self.instruction.words, slot.high);
        Ok(())
    }

    fn branch(&mut self, slot: &'static Slot) -> Parsed {
        let start = self.text.at;
        if self.text.at_end() || self.register()?.is_some() {
            return self.mismatch(slot, start);
        }
        match self.text.expression(self.scope)? {
            Value::Constant(distance) => {
                self.text.check_range(start, "a branch's distance in words", distance, -0x8000, 0xffff)?;
                self.instruction.push_number(slot, What::Number, distance, start);
            }
            Value::Later(label) => {
                self.text.at = start;
                if self.text.simple_expression(self.scope).is_err() || !self.text.at_end() && self.text.peek() != b',' {
                    self.text.rest();
                    return self.text.fail(
                        start,
                        "branch-target",
                        "a branch takes a plain label, or a constant distance",
                    );
                }
                self.instruction.expression = Some(label);
                self.instruction.push(Operand::new(slot, What::Symbolic, 0, start), 0);
            }
        }
        Ok(())
    }

    /// An operand that is known by its position.
    fn unnamed(&mut self, slot: &'static Slot) -> Parsed<Option<i64>> {
        let start = self.text.at;
        if self.text.at_end() || slot.is(Flags::OPTIONAL) && self.sees_cache_policy() {
            return Ok(None);
        } else if matches!(slot.kind, Kind::Number | Kind::ScalarOffset) && !matches!(self.register(), Ok(None)) {
            return self.mismatch(slot, start);
        }
        self.text.at = start;
        Ok(Some(match slot.kind {
            Kind::WaitCount | Kind::Dependencies => self.counters(slot)?,
            Kind::Delay => self.delay(slot)?,
            Kind::HardwareRegister => self.hardware_register()?,
            Kind::Message => self.message(slot)?,
            Kind::IndexMode => self.index_mode()?,
            Kind::Parameter => self.text.choice("an interpolation parameter", symbolic::PARAMETERS)? as i64,
            Kind::Attribute => self.attribute()?,
            Kind::ExportTarget => self.export_target()?,
            Kind::ScalarOffset => self.scalar_offset(slot)?,
            _ => self.plain_number(slot)?,
        }))
    }

    /// An integer that goes into its field as it is.
    pub fn plain_number(&mut self, slot: &'static Slot) -> Parsed<i64> {
        let start = self.text.at;
        let value = self.text.integer(self.scope)?;
        let bits = slot.field.held().count_ones();
        let checked = slot.is(Flags::SHORT) || slot.kind == Kind::Dependencies || self.dialect == Dialect::Exact;
        if checked && (!fits(value, bits) || value < 0 && slot.is(Flags::UNSIGNED)) {
            let least = if slot.is(Flags::UNSIGNED) { 0 } else { -1 << (bits - 1) };
            return self.text.check_range(start, "this operand", value, least, (1 << bits) - 1);
        }
        Ok(value)
    }

    /// What follows `name:`.
    fn named(&mut self, slot: &'static Slot, start: usize) -> Parsed<i64> {
        match slot.kind {
            Kind::Offset => self.offset(slot, start),
            Kind::ScalarOffset => self.scalar_offset(slot),
            Kind::Swizzle => self.swizzle(),
            Kind::Dpp8 => self.lanes(8, 3),
            Kind::Format => self.format(start),
            Kind::Dimension => self.dimension(),
            Kind::BitList => self.bit_list(4),
            Kind::Choice => self.choice(slot),
            _ => {
                let value = self.text.integer(self.scope)?;
                let held = if slot.is(Flags::SOURCE_CODE) { 1 } else { slot.field.held() };
                if slot.limit != 0 || self.dialect == Dialect::Exact {
                    let most = if slot.limit != 0 { slot.limit.into() } else { held.into() };
                    if !(0..=most).contains(&value) {
                        self.text.check_range(start, &format!("`{}`", slot.name.get()), value, 0, most)?;
                    }
                }
                // Older assemblers spelled the set bit `bound_ctrl:0`.
                Ok(if slot.role == Role::BoundControl && self.target.generation < 11 { 1 } else { value })
            }
        }
    }

    fn choice(&mut self, slot: &'static Slot) -> Parsed<i64> {
        let names = choices(slot);
        if self.text.peek().is_ascii_digit() {
            let most = if self.dialect == Dialect::Llvm { i64::MAX } else { names.len() as i64 - 1 };
            return self.text.bounded(self.scope, "this modifier", 0, most);
        }
        Ok(self.text.choice("a choice", names)? as i64)
    }

    /// `[1,0,1]`, with up to `most` elements.
    pub fn bit_list(&mut self, most: u32) -> Parsed<i64> {
        self.text.expect(b'[')?;
        let (mut bits, mut count) = (0, 0);
        while count == 0 || count < most && self.text.eat(b',') {
            bits |= self.text.bounded(self.scope, "each element", 0, 1)? << count;
            count += 1;
        }
        self.text.expect(b']').map(|()| bits)
    }

    /// `name` or `noname`.
    pub fn switch(&mut self, name: &str) -> Option<bool> {
        let word = self.text.peek_word();
        let on = same(word, name.as_bytes());
        (on || word.strip_prefix(b"no").is_some_and(|rest| same(rest, name.as_bytes()))).then(|| {
            self.text.advance_to(self.text.at + word.len());
            on
        })
    }

    fn flag(&mut self, slot: &'static Slot) -> Parsed<Option<i64>> {
        let (start, name) = (self.text.at, flag_name(slot, self.target));
        let Some(on) = self.switch(name) else { return Ok(None) };
        let form = self.instruction.form;
        let exists = |target: &Target| match slot.role {
            Role::R128 if name == "r128" => target.has(Has::R128) && !(on && form.family == Family::Tensor),
            Role::A16 => target.has(Has::A16),
            Role::D16 => !on || target.generation >= 8,
            Role::Gds => !on || target.has(Has::GDS),
            Role::Clamp => !on || !form.is(Traits::INTEGER_CLAMP) || target.has(Has::INTEGER_CLAMP),
            _ => true,
        };
        if !exists(self.target) {
            return self.missing_modifier(start, name, exists);
        }
        Ok(Some(on.into()))
    }

    #[cold]
    pub fn missing_modifier<T>(&mut self, start: usize, name: &str, exists: impl Fn(&Target) -> bool) -> Parsed<T> {
        let message = format!("this instruction has no `{name}` on {}", self.target.name());
        self.text.refuse(
            start,
            "missing-modifier",
            message,
            format!("it exists on {}", super::explain::targets_where(exists)),
        )
    }

    fn output_scale(&mut self) -> Parsed<Option<i64>> {
        let start = self.text.at;
        let divides = self.text.eat_pair("div", b':');
        if !divides && !self.text.eat_pair("mul", b':') {
            return Ok(None);
        }
        match (divides, self.text.integer(self.scope)?) {
            (_, 1) => Ok(Some(0)),
            (false, factor @ (2 | 4)) => Ok(Some(factor / 2)),
            (true, 2) => Ok(Some(3)),
            _ => self.text.refuse(
                start,
                "out-of-range",
                "there is no such scale",
                "the scales are `mul:2`, `mul:4` and `div:2`",
            ),
        }
    }

    fn lane_groups(&mut self) -> Parsed<Option<i64>> {
        let start = self.text.at;
        let negates = self.instruction.form.is(Traits::NEGATING_BLGP) && self.target.has(Has::GFX940);
        let (found, value) = if self.text.eat_pair("neg", b':') {
            (true, self.bit_list(4)?)
        } else if self.text.eat_pair("blgp", b':') {
            (false, self.text.bounded(self.scope, "`blgp`", 0, 7)?)
        } else {
            return Ok(None);
        };
        if found != negates {
            let help = "double-precision MFMAs take `neg:[…]` from gfx942 on, and all others take `blgp`";
            return self.text.refuse(start, "missing-modifier", "this instruction has no such modifier", help);
        }
        Ok(Some(value))
    }

    fn offset(&mut self, slot: &'static Slot, start: usize) -> Parsed<i64> {
        let value = self.text.integer(self.scope)?;
        let (form, generation) = (self.instruction.form, self.target.generation);
        let (least, most) = match form.family {
            Family::Flat if !self.target.has(Has::FLAT_OFFSETS) => (0, 0),
            Family::Flat => {
                let half = 1 << (flat_offset_bits(self.target) - 1);
                (if form.is(Traits::SIGNED_OFFSET) || generation >= 12 { -half } else { 0 }, half - 1)
            }
            Family::Buffer if generation >= 12 => (0, (1 << 23) - 1),
            _ if self.dialect == Dialect::Llvm => (0, 0xffff),
            _ => (0, slot.field.held().into()),
        };
        let help = "add the rest to the address";
        self.text.check_range(start, "the offset", value, least, most).map_err(|_| self.text.help(help))
    }

    fn scalar_offset(&mut self, slot: &'static Slot) -> Parsed<i64> {
        let start = self.text.at;
        let signed = self.instruction.form.is(Traits::SIGNED_OFFSET);
        let (least, most) = match self.target.generation {
            ..=7 if slot.field.held() == 0xff => (0, 0xff),
            ..=7 => (0x100, 0xffff_ffff),
            8 => (0, (1 << 20) - 1),
            9..=11 => (if signed { -1 << 20 } else { 0 }, (1 << 20) - 1),
            _ => (if signed { -1 << 23 } else { 0 }, (1 << 23) - 1),
        };
        self.text.bounded(self.scope, "the offset", least, most).map_err(|stop| {
            self.text.fault.span.start = start as u32;
            if self.text.fault.help.is_empty() { self.text.help("put the offset in a scalar register") } else { stop }
        })
    }
}

/// The size of the offset of a flat, global or scratch access, with its sign.
pub(super) fn flat_offset_bits(target: &Target) -> u32 {
    match target.generation {
        10 => 12,
        12.. => 24,
        _ => 13,
    }
}
