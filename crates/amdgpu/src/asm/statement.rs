//! Statements: labels, assignments and instructions, and handing on the others.

use super::Assembler;
use super::fixups::{Fixup, Purpose};
use super::symbols::State;
use crate::isa::Hole;
use crate::object::consts::NOBITS;
use crate::syntax::{Cursor, Parsed, SymbolId, Value, lossy};
use irloom_base::Severity;

/// The encoding of `s_nop 0` on every generation.
pub const NOP: [u8; 4] = 0xbf80_0000u32.to_le_bytes();

/// What is left early.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Halt {
    /// The innermost macro or repeat.
    Expansion,
    /// Everything.
    Source,
}

impl Assembler<'_> {
    /// Reads statements until one starts at or after `end`.
    pub(super) fn read_until(&mut self, text: &mut Cursor, end: usize) {
        while text.at < end && self.halt.is_none() {
            text.skip_space();
            if !text.at_end() && text.peek() != b'#' {
                let read =
                    if self.conditions.is_skipping() { self.skipped_statement(text) } else { self.statement(text) };
                if read.is_err() {
                    self.report_fault(text, Severity::Error);
                    text.rest();
                }
            }
            text.next_line();
        }
    }

    #[inline]
    fn statement(&mut self, text: &mut Cursor) -> Parsed {
        let (start, name) = loop {
            let start = text.at;
            let word = text.word();
            match (word.first(), text.peek()) {
                (Some(b'0'..=b'9') | None, _) => {
                    text.at = start;
                    if !self.unusual_start(text)? {
                        return text.expect_end();
                    }
                }
                (_, b':') if text.byte(text.at + 1) != b':' => {
                    text.eat(b':');
                    self.label(word, start, text)?;
                }
                (_, b'=') if text.byte(text.at + 1) != b'=' => {
                    text.eat(b'=');
                    return self.assign(word, start, true, text).and_then(|()| text.expect_end());
                }
                _ => break (start, word),
            }
            if text.at_end() || text.peek() == b'#' {
                return Ok(());
            }
        };
        self.symbols.here = self.here();
        if let Some(found) = self.macros.find(name) {
            self.call(found, start, text)
        } else if name[0] == b'.' {
            self.directive(name, start, text)?;
            if self.halt.is_some() { Ok(()) } else { text.expect_end() }
        } else {
            self.instruction(name, start, text)
        }
    }

    /// A numbered label, or a name in quotes. Tells whether it was a label.
    fn unusual_start(&mut self, text: &mut Cursor) -> Parsed<bool> {
        let start = text.at;
        if let (Some(number), end) = text.digits(start, 10)
            && end > start
        {
            text.advance_to(end);
            text.expect(b':')?;
            let id = self.symbols.define_numbered(number as u64);
            return self.place_label(id, start, text).map(|()| true);
        } else if text.peek() != b'"' {
            return text.expected("an instruction, a directive or a label");
        }
        let name = text.name()?;
        if text.eat(b'=') {
            return self.assign(&name, start, true, text).map(|()| false);
        }
        text.expect(b':')?;
        self.label(&name, start, text).map(|()| true)
    }

    fn label(&mut self, name: &[u8], start: usize, text: &mut Cursor) -> Parsed {
        let id = self.symbols.intern(name);
        self.place_label(id, start, text)
    }

    fn place_label(&mut self, id: SymbolId, start: usize, text: &mut Cursor) -> Parsed {
        let id = match self.symbols[id].state {
            State::Undefined => id,
            State::Constant(_) | State::Variable(_) if !self.symbols[id].is_fixed => self.symbols.renew(id),
            _ => return self.redefined(id, start, text),
        };
        self.symbols[id].state = State::Label(self.here());
        self.list_label(id);
        Ok(())
    }

    pub(super) fn redefined<T>(&self, id: SymbolId, start: usize, text: &mut Cursor) -> Parsed<T> {
        let message = format!("`{}` is defined already", lossy(self.symbols.name(id)));
        text.refuse(
            start,
            "redefined",
            message,
            "in a macro, add `\\@` to the name, or use a numbered label such as `1:`",
        )
    }

    /// Gives the symbol `name` the value of the expression that comes next.
    pub(super) fn assign(&mut self, name: &[u8], start: usize, may_change: bool, text: &mut Cursor) -> Parsed {
        self.symbols.here = self.here();
        if name == b"." {
            return self.move_to(text);
        }
        let (at, value) = (text.at, text.expression(&mut self.symbols)?);
        let id = self.symbols.intern(name);
        let id = match self.symbols[id].state {
            State::Undefined => id,
            State::Constant(_) | State::Variable(_) if may_change && !self.symbols[id].is_fixed => {
                self.symbols.renew(id)
            }
            _ => return self.redefined(id, start, text),
        };
        self.symbols[id].is_fixed = !may_change;
        self.symbols[id].state = match value {
            Value::Constant(value) => State::Constant(value),
            Value::Later(expression) => {
                self.symbols.assignments.push((id, self.errors.site(text, at)));
                State::Variable(expression)
            }
        };
        if self.symbols[id].is_predefined {
            self.symbols[id].is_private = false;
            self.forget_registers(id);
        }
        self.list_assignment(id, value);
        Ok(())
    }

    #[inline]
    fn instruction(&mut self, name: &[u8], start: usize, text: &mut Cursor) -> Parsed {
        if !self.platform.is_known {
            self.kernels.first_without_target.get_or_insert_with(|| self.errors.site(text, start));
            text.rest();
            return Ok(());
        }
        self.encoder.read(name, start, text, &mut self.symbols)?;
        if self.encoder.usage != self.counted {
            self.count_registers();
        }
        if let Some(at) = self.encoder.rounded {
            let message = "only the high half of this double fits in a literal, so its low 32 bits become zero";
            let _ = text.refuse::<()>(at, "rounded-literal", message, "build the exact value in a register pair");
            self.report_fault(text, Severity::Warning);
        }
        if self.listing.is_some() {
            self.list_instruction();
        }
        self.note_line();
        let (here, section) = (self.here(), self.sections.current_mut());
        if section.kind == NOBITS {
            return text.fail(start, "no-contents", "this section has no contents, so it can hold no instruction");
        }
        self.encoder.instruction.emit(section.data.to_mut());
        // A listing fills nothing in.
        if let Some((expression, hole, at)) = self.encoder.instruction.hole().filter(|_| self.listing.is_none()) {
            let (offset, purpose) = match hole {
                Hole::Literal(offset, size) if self.symbols.is_relative(expression) => {
                    (offset, Purpose::Distance(size))
                }
                Hole::Literal(offset, size) => (offset, Purpose::Data(size)),
                Hole::Branch => (0, Purpose::Branch(self.branches)),
            };
            let site = self.errors.site(text, at);
            self.fixups.push(Fixup { place: here.plus(offset.into()), value: Value::Later(expression), purpose, site });
            if hole == Hole::Branch {
                if self.plan.padded_branches.binary_search(&self.branches).is_ok() {
                    self.section().data.to_mut().extend(NOP);
                }
                self.branches += 1;
            }
        }
        Ok(())
    }
}
