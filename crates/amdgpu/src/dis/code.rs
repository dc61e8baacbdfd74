//! Code as instructions. Each is assembled again, and printed as an instruction only if that gives its bytes.

use super::data::{print_numbers, print_plain};
use super::declarations::print_wave_size;
use super::references::{Goal, Reference};
use super::spellings::Spellings;
use super::survey::Survey;
use crate::isa::{Dialect, Encoder, Hole, Instruction, Printer, Style, is_register};
use crate::object::Home;
use crate::object::consts::LOCAL;
use crate::object::relocation::{
    GOTPCREL, GOTPCREL32_HI, GOTPCREL32_LO, PENDING_BRANCH, REL16, REL32_HI, REL32_LO, REL64,
};
use crate::syntax::{Cursor, NoSymbols};
use crate::target::Has;
use irloom_base::Emit;
use std::ops::Range;

/// A branch whose distance stands in the text as a number, until it is known whether a line starts at its goal.
struct Branch {
    number: Range<usize>,
    goal: u64,
}

/// What `s_getpc_b64` has begun in linked code.
#[derive(Clone, Copy)]
struct Sum {
    /// The offset that it gave.
    base: u64,
    /// The place and the value of the low half that has been added.
    low: Option<(u64, u32)>,
}

/// One thread's tools and buffers.
#[derive(Default)]
pub struct Coder {
    pub text: Vec<u8>,
    /// The offset of each instruction, and where its text starts.
    lines: Vec<(u64, usize)>,
    branches: Vec<Branch>,
    /// The offset of each instruction that is printed as numbers, its wave, and its nearest reading.
    pub unspelled: Vec<(u64, usize, Option<String>)>,
    instruction: Instruction,
    encoders: [Option<Encoder>; 2],
    spellings: [Spellings; 2],
    again: Vec<u8>,
    operand: Vec<u8>,
    /// Whether just [`unspelled`](Self::unspelled) is wanted, and not the text.
    only_checks: bool,
}

impl Coder {
    pub fn for_checking() -> Self {
        Self { only_checks: true, ..Self::default() }
    }

    pub fn print_code(&mut self, survey: &Survey, section: u32, range: Range<u64>) {
        let (wave, data) = (survey.wave_at(section, range.start), &survey.object.sections[section as usize].data);
        let switch = |wave: usize, text: &mut Vec<u8>| print_wave_size(survey.targets[wave].wave_size(), text);
        if wave == 1 {
            switch(1, &mut self.text);
        }
        let (decoder, mut references) = (survey.decoder(wave), survey.references_in(section, range.clone()));
        let (mut at, mut sum) = (range.start, None);
        while at < range.end {
            let rest = &data[at as usize..range.end as usize];
            self.start_line(at);
            let line = self.text.len();
            let is_plain = sum.is_none() && references.first().is_none_or(|next| next.offset >= at + 12);
            if is_plain && let Some(size) = self.spellings[wave].recall(rest, &mut self.text) {
                at += size as u64;
                continue;
            }
            let decoded = rest.len() >= 4 && decoder.decode(rest, &mut self.instruction);
            let bytes = &rest[..if decoded { self.instruction.size() } else { rest.len().min(4) }];
            let end = at + bytes.len() as u64;
            let own =
                references.split_off(..references.iter().take_while(|it| it.offset < end).count()).unwrap_or_default();
            if !(decoded && self.print_symbolic(survey, (section, wave), own, at, bytes)) {
                own.iter().for_each(|reference| survey.print_relocation(reference, at, &mut self.text));
                if decoded && survey.object.linked {
                    sum = self.follow_sum(survey, section, at, sum);
                }
                if decoded && self.print_instruction(survey, wave, false, bytes) {
                    if let Some(distance) = self.instruction.branch_distance().filter(|_| !self.only_checks) {
                        self.note_branch(survey, wave, own.is_empty().then_some(distance), end);
                    } else if is_plain && sum.is_none() && !survey.is_small && self.instruction.stands_alone() {
                        self.spellings[wave].keep(rest, bytes.len(), &self.text[line..]);
                    }
                } else {
                    self.print_words(survey, wave, decoded, at, bytes);
                }
            }
            at = end;
        }
        self.start_line(at);
        if wave == 1 {
            switch(0, &mut self.text);
        }
    }

    #[inline]
    fn start_line(&mut self, at: u64) {
        if self.only_checks { self.text.clear() } else { self.lines.push((at, self.text.len())) }
    }

    /// Prints the decoded instruction, unless its text would not give `bytes`.
    #[inline]
    fn print_instruction(&mut self, survey: &Survey, wave: usize, symbolic: bool, bytes: &[u8]) -> bool {
        let (target, start) = (&survey.targets[wave], self.text.len());
        self.text.push(b'\t');
        Printer { target, style: Style::Exact }.print(
            &self.instruction,
            symbolic.then_some(&self.operand),
            &mut self.text,
        );
        self.text.push(b'\n');
        let encoder = self.encoders[wave].get_or_insert_with(|| Encoder::new(target, Dialect::Exact));
        let (mut line, mut scope) = (Cursor::new(&self.text[start + 1..]), NoSymbols::default());
        self.again.clear();
        if encoder.attempt(line.word(), &mut line, &mut scope).is_ok() && scope.missed == symbolic {
            encoder.instruction.emit(&mut self.again);
        }
        if self.again != bytes {
            self.text.truncate(start);
        }
        self.again == bytes
    }

    /// Prints the instruction with a symbol as its literal, if that says all about its relocations.
    #[inline]
    fn print_symbolic(
        &mut self,
        survey: &Survey,
        (section, wave): (u32, usize),
        references: &[Reference],
        at: u64,
        bytes: &[u8],
    ) -> bool {
        let [reference] = references else { return false };
        if let (REL16, &[low, high, third, fourth]) = (reference.kind, bytes) {
            let is_pending = u16::from_le_bytes([low, high]) == PENDING_BRANCH && reference.offset == at;
            return is_pending
                && self.name_branch(survey, section, reference)
                && self.print_instruction(survey, wave, true, &[0, 0, third, fourth]);
        }
        let fills = |hole| matches!(hole, Hole::Literal(offset, _) if at + u64::from(offset) == reference.offset);
        let Some(suffix) = reference.suffix(false).filter(|_| self.instruction.literal_hole().is_some_and(fills))
        else {
            return false;
        };
        self.operand.clear();
        survey.print_reference(reference, suffix, &mut self.operand);
        self.print_instruction(survey, wave, true, bytes)
    }

    /// Makes the label of a branch the operand, if a branch to that label leaves this relocation.
    fn name_branch(&mut self, survey: &Survey, section: u32, reference: &Reference) -> bool {
        let is_left = match reference.goal {
            Goal::Symbol(symbol) => survey.object.symbols[symbol as usize].home != Home::Undefined,
            Goal::Section(home) => home != section,
            Goal::Nothing => false,
        };
        self.operand.clear();
        survey.print_reference(reference, "", &mut self.operand);
        is_left && self.instruction.branch_distance().is_some()
    }

    #[cold]
    fn print_words(&mut self, survey: &Survey, wave: usize, decoded: bool, at: u64, bytes: &[u8]) {
        if bytes.len() < 4 {
            return print_plain(bytes, at, false, &mut self.text);
        }
        print_numbers(bytes, 4, &mut self.text);
        let reading = decoded.then(|| {
            self.text.put(" ; ");
            let start = self.text.len();
            Printer { target: &survey.targets[wave], style: Style::Exact }.print(
                &self.instruction,
                None,
                &mut self.text,
            );
            String::from_utf8_lossy(&self.text[start..]).into_owned()
        });
        self.unspelled.push((at, wave, reading));
        self.text.push(b'\n');
    }

    #[inline]
    fn note_branch(&mut self, survey: &Survey, wave: usize, distance: Option<i64>, end: u64) {
        let Some(distance) = distance else { return };
        // There, a label at this distance would be given an `s_nop`.
        if distance != 4 * 0x3f || !survey.targets[wave].has(Has::OFFSET_3F_BUG) {
            let start = memchr::memrchr(b' ', &self.text).map_or(0, |space| space + 1);
            self.branches.push(Branch { number: start..self.text.len() - 1, goal: end.wrapping_add_signed(distance) });
        }
    }

    /// A linker leaves only distances. Where they are added to the program counter, `.reloc` says what they
    /// lead to, so that the code is right when it is linked again.
    fn follow_sum(&mut self, survey: &Survey, section: u32, at: u64, sum: Option<Sum>) -> Option<Sum> {
        let (name, place) = (self.instruction.mnemonic(), at + 4);
        if matches!(name, "s_getpc_b64" | "s_get_pc_i64") {
            return Some(Sum { base: place, low: None });
        }
        let sum = sum.filter(|sum| at < sum.base + 32)?;
        let (distance, halves) = match (name, self.instruction.literal(), sum.low) {
            ("s_add_u32" | "s_add_co_u32", Some(low), None) => {
                return Some(Sum { low: Some((place, low as u32)), ..sum });
            }
            ("s_addc_u32" | "s_add_co_ci_u32", Some(high), Some((first, low))) => {
                (high << 32 | u64::from(low), vec![(first, REL32_LO, GOTPCREL32_LO), (place, REL32_HI, GOTPCREL32_HI)])
            }
            ("s_add_nc_u64", Some(whole), None) if self.instruction.size() == 12 => {
                (whole, vec![(place, REL64, GOTPCREL)])
            }
            _ => return Some(sum),
        };
        let start = survey.object.sections[section as usize].address.wrapping_add(sum.base);
        let (home, offset) = survey.place_of(start.wrapping_add(distance))?;
        let in_table = survey.is_linkers_own(&survey.object.sections[home as usize]);
        let slot = survey.references_in(home, offset as u64..offset as u64 + 1).first();
        for (place, direct, through_table) in halves {
            let lead = (place - sum.base) as i64;
            let reference = match slot {
                _ if !in_table => {
                    Reference { offset: place, kind: direct, goal: Goal::Section(home), addend: offset + lead }
                }
                Some(&Reference { goal: goal @ Goal::Symbol(_), .. }) => {
                    Reference { offset: place, kind: through_table, goal, addend: lead }
                }
                Some(&Reference { goal: Goal::Section(home), addend, .. }) => {
                    let named = survey
                        .symbols_up_to(home, addend as u64)
                        .first()
                        .filter(|entry| entry.offset == addend as u64)?;
                    Reference { offset: place, kind: through_table, goal: Goal::Symbol(named.symbol), addend: lead }
                }
                _ => return None,
            };
            survey.print_relocation(&reference, at, &mut self.text);
        }
        None
    }

    /// Moves the text of a stretch to `out`, with a label wherever a branch leads to the start of a line.
    pub fn finish(&mut self, survey: &Survey, section: u32, out: &mut Vec<u8>) {
        // Each edit replaces some text with the name for an offset, or adds a label there.
        let mut edits = Vec::new();
        let named = |goal| {
            let is_plain = |symbol: u32| {
                survey.object.symbols[symbol as usize].binding == LOCAL && !is_register(survey.name(symbol))
            };
            survey
                .symbols_up_to(section, goal)
                .iter()
                .find(|entry| entry.offset == goal && is_plain(entry.symbol))
                .map(|entry| entry.symbol)
        };
        for Branch { number, goal } in self.branches.drain(..) {
            let line =
                self.lines.partition_point(|&(offset, _)| offset <= goal).checked_sub(1).map(|index| self.lines[index]);
            match (named(goal), line) {
                (Some(symbol), _) => edits.push((number.start, number.end, goal, Some(symbol))),
                (None, Some((offset, start))) if offset == goal => {
                    edits.extend([(number.start, number.end, goal, None), (start, start, goal, None)])
                }
                _ => {}
            }
        }
        edits.sort_unstable();
        edits.dedup();
        out.reserve_exact(self.text.len() + 16 * edits.len());
        let mut copied = 0;
        for (start, end, goal, symbol) in edits {
            out.extend_from_slice(&self.text[copied..start]);
            copied = end;
            if let Some(symbol) = symbol {
                super::print_name(survey.name(symbol), out);
                continue;
            }
            out.put(".L");
            out.put_int(section);
            out.push(b'_');
            out.put_hex(goal, 1);
            out.put(if start == end { ":\n" } else { "" });
        }
        out.extend_from_slice(&self.text[copied..]);
        self.text.clear();
        self.lines.clear();
        self.unspelled.clear();
    }
}
