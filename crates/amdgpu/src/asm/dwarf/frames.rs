//! The `.cfi` directives, `.debug_frame` and `.eh_frame`.

use super::INSTRUCTION_BYTES;
use crate::asm::Assembler;
use crate::asm::data::{push_signed, push_unsigned};
use crate::asm::errors::Site;
use crate::asm::fixups::Purpose;
use crate::asm::symbols::Place;
use crate::syntax::{Cursor, Parsed};
use irloom_base::Diagnostic;

/// The unit of offsets. The stack grows upward.
const SLOT_BYTES: i64 = 4;
const PROGRAM_COUNTER: u64 = 16;
/// `DW_EH_PE_pcrel | DW_EH_PE_sdata4`.
const RELATIVE_32: u8 = 0x1b;

/// What frames must agree on to share a common entry: the column of the return address, and being a signal's.
type Common = (u64, bool);

struct Frame {
    start: Place,
    site: Site,
    length: u64,
    /// The offset that the instructions have reached.
    reached: u64,
    instructions: Vec<u8>,
    common: Common,
    /// The offset of the frame's address, and those that `.cfi_remember_state` has kept.
    offset: i64,
    remembered: Vec<i64>,
}

#[derive(Default)]
pub struct Frames {
    open: Option<Frame>,
    closed: Vec<Frame>,
    /// Whether `.eh_frame` and `.debug_frame` are wanted, if `.cfi_sections` has said so.
    sections: Option<[bool; 2]>,
}

impl Frame {
    /// Starts an instruction that holds from `offset` on, with unsigned operands.
    fn add(&mut self, offset: u64, opcode: u8, operands: &[u64]) {
        let words = offset.saturating_sub(std::mem::replace(&mut self.reached, offset)) / INSTRUCTION_BYTES;
        let out = &mut self.instructions;
        match words {
            0 => {}
            1..0x40 => out.push(0x40 | words as u8),
            0x40..0x100 => out.extend([2, words as u8]),
            0x100..0x1_0000 => out.extend([3].into_iter().chain((words as u16).to_le_bytes())),
            _ => out.extend([4].into_iter().chain((words as u32).to_le_bytes())),
        }
        out.push(opcode);
        operands.iter().for_each(|&operand| push_unsigned(operand, out));
    }

    /// A rule with an offset. `opcodes` are for one without a sign, and with.
    fn add_offset(&mut self, at: u64, opcodes: [u8; 2], register: u64, offset: i64) {
        let slots = offset / SLOT_BYTES;
        if slots >= 0 {
            return self.add(at, opcodes[0], &[register, slots as u64]);
        }
        self.add(at, opcodes[1], &[register]);
        push_signed(slots, &mut self.instructions);
    }
}

impl Assembler<'_> {
    /// A register by its number in DWARF, or by its name. Names mean the registers of waves of 64 lanes.
    fn dwarf_register(&mut self, text: &mut Cursor) -> Parsed<u64> {
        let word = text.peek_word();
        let index = word.get(1..).and_then(|digits| str::from_utf8(digits).ok()?.parse::<u8>().ok()).map(u64::from);
        let number = match (word, index) {
            (b"pc", _) => PROGRAM_COUNTER,
            (b"exec", _) => 17,
            (b"exec_lo", _) => 1,
            ([b's', ..], Some(index @ ..64)) => 32 + index,
            ([b's', ..], Some(index)) => 1024 + index,
            ([b'v', ..], Some(index)) => 2560 + index,
            ([b'a', ..], Some(index)) => 3072 + index,
            _ => {
                return text
                    .bounded(&mut self.symbols, "a register's number", 0, u32::MAX.into())
                    .map(|number| number as u64);
            }
        };
        text.word();
        Ok(number)
    }

    fn next_integer(&mut self, text: &mut Cursor) -> Parsed<i64> {
        text.expect(b',')?;
        text.integer(&mut self.symbols)
    }

    pub(in crate::asm) fn frame_directive(&mut self, name: &[u8], start: usize, text: &mut Cursor) -> Parsed {
        let here = self.here();
        match (name, self.frames.open.take()) {
            (b"sections", open) => {
                let mut wanted = [false; 2];
                self.frames.open = open;
                self.each(text, |_, text| {
                    text.choice("a section", &[".eh_frame", ".debug_frame"]).map(|index| wanted[index] = true)
                })?;
                self.frames.sections = Some(wanted);
            }
            (b"startproc", None) => {
                text.eat_word("simple");
                let (site, common) = (self.errors.site(text, start), (PROGRAM_COUNTER, false));
                let (instructions, remembered) = (Vec::new(), Vec::new());
                self.frames.open = Some(Frame {
                    start: here,
                    site,
                    length: 0,
                    reached: here.offset,
                    instructions,
                    common,
                    offset: 0,
                    remembered,
                });
            }
            (b"endproc", Some(frame)) if frame.start.section == here.section => {
                self.frames.closed.push(Frame { length: here.offset - frame.start.offset, ..frame });
            }
            (_, Some(mut frame)) if name != b"startproc" && frame.start.section == here.section => {
                let read = self.frame_rule(name, &mut frame, start, text);
                self.frames.open = Some(frame);
                read?;
            }
            (_, open) => {
                self.frames.open = open;
                let help = "each `.cfi_startproc` is followed, in its own section, by its rules and one `.cfi_endproc`";
                return text.refuse(start, "unbalanced", "this is out of place", help);
            }
        }
        Ok(())
    }

    fn frame_rule(&mut self, name: &[u8], frame: &mut Frame, start: usize, text: &mut Cursor) -> Parsed {
        let at = self.here().offset;
        match name {
            b"def_cfa" | b"llvm_def_aspace_cfa" => {
                let register = self.dwarf_register(text)?;
                frame.offset = self.next_integer(text)?;
                match name {
                    b"def_cfa" => frame.add(at, 0x0c, &[register, frame.offset as u64]),
                    _ => frame.add(at, 0x30, &[register, frame.offset as u64, self.next_integer(text)? as u64]),
                }
            }
            b"def_cfa_offset" | b"adjust_cfa_offset" => {
                let base = if name == b"def_cfa_offset" { 0 } else { frame.offset };
                frame.offset = base.wrapping_add(text.integer(&mut self.symbols)?);
                frame.add(at, 0x0e, &[frame.offset as u64]);
            }
            b"def_cfa_register" => frame.add(at, 0x0d, &[self.dwarf_register(text)?]),
            b"undefined" => frame.add(at, 0x07, &[self.dwarf_register(text)?]),
            b"same_value" => frame.add(at, 0x08, &[self.dwarf_register(text)?]),
            b"restore" => match self.dwarf_register(text)? {
                register @ ..64 => frame.add(at, 0xc0 | register as u8, &[]),
                register => frame.add(at, 0x06, &[register]),
            },
            b"register" => {
                let register = self.dwarf_register(text)?;
                text.expect(b',')?;
                frame.add(at, 0x09, &[register, self.dwarf_register(text)?]);
            }
            b"offset" | b"rel_offset" | b"val_offset" => {
                let (register, offset) = (self.dwarf_register(text)?, self.next_integer(text)?);
                let offset = if name == b"rel_offset" { offset.wrapping_sub(frame.offset) } else { offset };
                match name {
                    b"val_offset" => frame.add_offset(at, [0x14, 0x15], register, offset),
                    _ if register < 64 && offset / SLOT_BYTES >= 0 => {
                        frame.add(at, 0x80 | register as u8, &[(offset / SLOT_BYTES) as u64])
                    }
                    _ => frame.add_offset(at, [0x05, 0x11], register, offset),
                }
            }
            b"remember_state" => {
                frame.remembered.push(frame.offset);
                frame.add(at, 0x0a, &[]);
            }
            b"restore_state" => {
                frame.offset = frame.remembered.pop().unwrap_or(frame.offset);
                frame.add(at, 0x0b, &[]);
            }
            b"escape" => self.each(text, |pass, text| {
                text.bounded(&mut pass.symbols, "a byte", -128, 255).map(|byte| frame.add(at, byte as u8, &[]))
            })?,
            b"return_column" => frame.common.0 = self.dwarf_register(text)?,
            b"signal_frame" => frame.common.1 = true,
            _ => return text.fail(start, "unknown-directive", "there is no such rule for a call frame on this target"),
        }
        Ok(())
    }

    pub(in crate::asm) fn finish_frames(&mut self) {
        let Frames { open, closed: mut frames, sections } = std::mem::take(&mut self.frames);
        if let Some(frame) = open {
            self.report(frame.site, Diagnostic::error("unbalanced", "this has no `.cfi_endproc`"));
        }
        frames.sort_by_key(|frame| frame.common);
        for (name, wanted) in [".eh_frame", ".debug_frame"].into_iter().zip(sections.unwrap_or([true, false])) {
            if wanted && !frames.is_empty() {
                self.within(name, |pass| pass.frame_table(&frames, name == ".eh_frame"));
            }
        }
    }

    fn pad(&mut self, alignment: usize) {
        let bytes = self.bytes();
        bytes.resize(bytes.len().next_multiple_of(alignment), 0);
    }

    fn frame_table(&mut self, frames: &[Frame], for_exceptions: bool) {
        let alignment = if for_exceptions { 4 } else { 8 };
        let mut common = Place::default();
        self.section().align = self.section().align.max(8);
        for (index, frame) in frames.iter().enumerate() {
            if index == 0 || for_exceptions && frames[index - 1].common != frame.common {
                common = self.here();
                self.with_length(|pass| {
                    pass.common_entry(frame.common, for_exceptions);
                    pass.pad(alignment);
                });
            }
            self.with_length(|pass| {
                if for_exceptions {
                    let distance = (pass.here().offset - common.offset) as u32;
                    pass.bytes().extend(distance.to_le_bytes());
                    pass.emit_address(frame.start, Purpose::Distance(4));
                    pass.bytes().extend((frame.length as u32).to_le_bytes().into_iter().chain([0]));
                } else {
                    pass.emit_address(common, Purpose::Data(4));
                    pass.emit_address(frame.start, Purpose::Data(8));
                    pass.bytes().extend(frame.length.to_le_bytes());
                }
                pass.bytes().extend(&frame.instructions);
                pass.pad(if index + 1 == frames.len() { 8 } else { alignment });
            });
        }
    }

    fn common_entry(&mut self, (return_column, is_signal): Common, for_exceptions: bool) {
        let version = if for_exceptions || self.lines.version <= 2 { 1 } else { self.lines.version.min(4) };
        let bytes = self.bytes();
        bytes.extend([if for_exceptions { 0 } else { 0xff }; 4].into_iter().chain([version]));
        if for_exceptions {
            bytes.extend(if is_signal { &b"zRS"[..] } else { b"zR" });
        }
        bytes.extend(&[0, 8, 0][..if version >= 4 { 3 } else { 1 }]);
        bytes.extend([INSTRUCTION_BYTES as u8, SLOT_BYTES as u8]);
        if version == 1 {
            bytes.push(return_column as u8)
        } else {
            push_unsigned(return_column, bytes)
        }
        if for_exceptions {
            bytes.extend([1, RELATIVE_32]);
        }
    }
}
