//! From an opcode and its operands to text.

use super::constant::{inline_half, print_hex, print_inline};
use super::modifier::flag_name;
use super::operand::register_size;
use super::symbolic::{
    self, cache_policy, counters, dpp, format, graphics, hardware_register, image, message, swizzle,
};
use super::{Instruction, Marks, Operand, What, register};
use crate::table::{Family, Flags, Kind, Role, Traits, Type, Words};
use crate::target::{Has, Target};
use irloom_base::Emit;

/// How operands are spelled where there is a choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// So that the text gives the same bits again, wherever some text does.
    Exact,
    /// As `llvm-mc` lists what it has assembled.
    Assembled,
    /// As `llvm-mc` lists what it has disassembled.
    Disassembled,
}

/// Prints instructions for one target.
#[derive(Clone, Copy)]
pub struct Printer<'a> {
    /// The target.
    pub target: &'a Target,
    /// The spelling.
    pub style: Style,
}

impl Printer<'_> {
    /// Appends the text of `it`. `symbolic` is what stands for its literal or the target of its branch.
    pub fn print(self, it: &Instruction, symbolic: Option<&[u8]>, out: &mut Vec<u8>) {
        out.put(it.opcode.name());
        if it.form.is(Traits::SUFFIX) {
            out.put(it.form.encoding.suffix());
        }
        for operand in it.operands() {
            let slot = operand.slot;
            if slot.kind == Kind::CachePolicy {
                cache_policy::print(it.form, self.target, operand.value, out);
            } else if self.is_shown(it, operand) {
                out.put(if slot.is(Flags::COMMA) { ", " } else { " " });
                if slot.is(Flags::OPENS) {
                    out.push(b'[');
                }
                match symbolic {
                    Some(text) if operand.is_literal() || slot.kind == Kind::Branch => out.extend_from_slice(text),
                    _ => self.operand(it, operand, out),
                }
                if slot.is(Flags::CLOSES) {
                    out.push(b']');
                }
            }
        }
    }

    #[inline]
    pub(super) fn is_shown(self, it: &Instruction, operand: &Operand) -> bool {
        let slot = operand.slot;
        match slot.kind {
            _ if !slot.is(Flags::OPTIONAL) || slot.is(Flags::ALWAYS) => true,
            Kind::OldFormat => false,
            Kind::Format => operand.value != 1,
            Kind::BitList
                if self.style == Style::Exact && slot.role == Role::OpSel && is_said_by_halves(it, operand) =>
            {
                false
            }
            Kind::BitList => (self.bit_list(it, operand) ^ i64::from(slot.default)) & ((1 << slot.size) - 1) != 0,
            _ => operand.value != 0,
        }
    }

    pub(super) fn operand(self, it: &Instruction, operand: &Operand, out: &mut Vec<u8>) {
        let (slot, value, target, exact) = (operand.slot, operand.value, self.target, self.style == Style::Exact);
        match slot.kind {
            Kind::Value | Kind::LaneMask => return self.source(operand, out),
            Kind::Keyword | Kind::Flag => return out.put(flag_name(slot, target)),
            Kind::LaneGroups if it.form.is(Traits::NEGATING_BLGP) && target.has(Has::GFX940) => {
                out.put("neg:");
                return symbolic::print_list(value, 3, 1, out);
            }
            _ if slot.name.get().is_empty() => {}
            _ => {
                out.put(slot.name.get());
                out.push(b':');
            }
        }
        match slot.kind {
            Kind::Vcc => register::print(target, register::VCC, register_size(slot, target), out),
            Kind::ExportSource if operand.what == What::Absent => out.put("off"),
            Kind::ExportSource => register::print(target, operand.code, 1, out),
            Kind::Second => {
                out.put(":: ");
                out.put(it.opcode.second_name());
            }
            Kind::Literal => self.literal(operand, out),
            Kind::Number | Kind::Version => self.number(operand, out),
            Kind::ScalarOffset => {
                out.put(if value < 0 { "-" } else { "" });
                print_hex(value.unsigned_abs(), out);
            }
            Kind::WaitCount | Kind::Dependencies => counters::print_counters(slot.kind, target, value, exact, out),
            Kind::Delay => counters::print_delay(value, exact, out),
            Kind::HardwareRegister => hardware_register::print(target, value, out),
            Kind::Message => message::print(target, value, exact, out),
            Kind::IndexMode => symbolic::print_index_mode(value, out),
            Kind::Parameter => out.put(symbolic::PARAMETERS.get(value as usize).unwrap_or(&"invalid_param")),
            Kind::Attribute => graphics::print_attribute(value, out),
            Kind::ExportTarget => graphics::print_export_target(target, value, out),
            Kind::DppControl => dpp::print(target, value, out),
            Kind::Dpp8 => symbolic::print_list(value, 8, 3, out),
            Kind::Format => format::print(target, value, out),
            Kind::BitList => symbolic::print_list(self.bit_list(it, operand), slot.size.into(), 1, out),
            Kind::Swizzle => swizzle::print(target, value, exact, out),
            Kind::OutputScale => out.put(["", "mul:2", "mul:4", "div:2"][value as usize & 3]),
            Kind::Dimension => out.put(&[image::PREFIX, image::DIMENSIONS[value as usize & 7].0].concat()),
            Kind::Choice if let Some(name) = symbolic::choices(slot).get(value as usize) => out.put(name),
            _ if slot.is(Flags::HEX) || slot.is(Flags::SHORT) && value > 10 => print_hex(value as u64, out),
            _ if slot.role == Role::FetchInactive => out.push(b'1'),
            _ => out.put_int(value),
        }
    }

    fn number(self, operand: &Operand, out: &mut Vec<u8>) {
        let (slot, value) = (operand.slot, operand.value);
        match Type::B32.inline_code(self.target, value) {
            _ if slot.kind == Kind::Version && self.style != Style::Assembled => symbolic::version::print(value, out),
            _ if slot.is(Flags::HEX) || slot.kind == Kind::Version => print_hex((value as u16).into(), out),
            _ if slot.is(Flags::OPTIONAL) => out.put_int(value),
            Some(code) if value.unsigned_abs() <= 64 || self.style != Style::Exact => {
                print_inline(Type::B32, code, out)
            }
            _ => print_hex((value as u32).into(), out),
        }
    }

    #[inline]
    fn source(self, operand: &Operand, out: &mut Vec<u8>) {
        let is_integer = operand.slot.is(Flags::SEXT) && self.style != Style::Exact;
        let marks = if is_integer { operand.marks & Marks::SEXT } else { operand.marks - Marks::HIGH };
        if marks.is_empty() {
            return self.bare_source(operand, out);
        }
        // `-1` would be another constant.
        let (before, after) = match marks {
            Marks::SEXT => ("sext(", ")"),
            Marks::NEG if operand.what != What::Register => ("neg(", ")"),
            Marks::NEG => ("-", ""),
            Marks::ABS => ("|", "|"),
            _ => ("-|", "|"),
        };
        out.put(before);
        self.bare_source(operand, out);
        out.put(after);
    }

    fn bare_source(self, operand: &Operand, out: &mut Vec<u8>) {
        let slot = operand.slot;
        match operand.what {
            What::Register => {
                let size = if operand.value == 0 { register_size(slot, self.target) } else { operand.value as u8 };
                register::print(self.target, operand.code, size, out);
                if slot.is(Flags::HALF) && operand.vector().is_some() {
                    out.put(if operand.marks.contains(Marks::HIGH) { ".h" } else { ".l" });
                }
            }
            What::Inline => match inline_half(operand.code) {
                Some(bits) if slot.ty == Type::I16 && self.style == Style::Disassembled => print_hex(bits.into(), out),
                _ => print_inline(slot.ty, operand.code, out),
            },
            _ => self.literal(operand, out),
        }
    }

    fn literal(self, operand: &Operand, out: &mut Vec<u8>) {
        let (ty, value) = (operand.slot.ty, operand.value);
        let (before, after) = match operand.what {
            What::Forced => ("lit(", ")"),
            What::Forced64 => ("lit64(", ")"),
            _ => ("", ""),
        };
        out.put(before);
        match ty.bits() {
            _ if operand.what == What::Forced64 => print_hex(value as u64, out),
            16 if self.style == Style::Exact && (value as i32) < 0 => out.put_int(value as i32),
            16 if operand.slot.kind == Kind::Literal && !super::fits(value, 16) => {
                print_hex((value as u32).into(), out)
            }
            16 => print_hex((value as u16).into(), out),
            32 => print_hex((value as u32).into(), out),
            _ if ty == Type::F64 && value as u32 == 0 => print_hex(value as u64 >> 32, out),
            _ => print_hex(value as u64, out),
        }
        out.put(after);
    }

    /// The elements of `op_sel` or its like. The halves of registers set the same bits.
    pub(super) fn bit_list(self, it: &Instruction, operand: &Operand) -> i64 {
        let field = &operand.slot.field;
        let bits = i64::from(field.extract(&it.words)) | operand.value & !i64::from(field.held());
        match self.style {
            Style::Assembled if it.form.family == Family::Interpolation => operand.value,
            Style::Assembled | Style::Exact if it.accumulates_halves(operand.slot) => bits | bits >> 1 & 4,
            _ => bits,
        }
    }
}

/// Whether `.h` after registers stands for every bit of `op_sel` that is set.
fn is_said_by_halves(it: &Instruction, list: &Operand) -> bool {
    let mut halves = Words::default();
    it.operands()
        .iter()
        .filter(|half| half.marks.contains(Marks::HIGH))
        .for_each(|half| super::set_bit(&mut halves, half.slot.high));
    list.slot.field.extract(&it.words) == list.slot.field.extract(&halves)
}
