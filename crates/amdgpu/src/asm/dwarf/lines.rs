//! `.file`, `.loc` and `.debug_line`.

use super::INSTRUCTION_BYTES;
use crate::asm::Assembler;
use crate::asm::data::{push_signed, push_unsigned};
use crate::asm::fixups::Purpose;
use crate::asm::symbols::Place;
use crate::syntax::{Cursor, Parsed};
use irloom_base::Diagnostic;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

const LINE_BASE: i64 = -5;
const LINE_RANGE: u64 = 14;
const OPCODE_BASE: u64 = 13;
/// How many operands each standard opcode has.
const OPERAND_COUNTS: [u8; 12] = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
/// The distance that `DW_LNS_const_add_pc` goes.
const CONSTANT_STEP: u64 = (255 - OPCODE_BASE) / LINE_RANGE;

const COPY: u8 = 1;
const ADVANCE_PC: u8 = 2;
const ADVANCE_LINE: u8 = 3;
const SET_FILE: u8 = 4;
const SET_COLUMN: u8 = 5;
const NEGATE_STATEMENT: u8 = 6;
const CONST_ADD_PC: u8 = 8;
const SET_ISA: u8 = 12;
const END_SEQUENCE: [u8; 3] = [0, 1, 1];
const SET_ADDRESS: [u8; 3] = [0, 9, 2];
const SET_DISCRIMINATOR: u8 = 4;
/// The words of `.loc` that mark one row, with their opcodes.
const MARKS: [(&str, u8); 3] = [("basic_block", 7), ("prologue_end", 10), ("epilogue_begin", 11)];

/// The parts of a file's entry in version 5, each as its content type and its form.
const PATH: [u8; 2] = [1, 0x1f];
const DIRECTORY: [u8; 2] = [2, 0x0f];
const CHECKSUM: [u8; 2] = [5, 0x1e];
const SOURCE: [u8; 3] = [0x81, 0x40, 0x1f];

#[derive(Clone, Default, PartialEq)]
struct File {
    name: Vec<u8>,
    directory: usize,
    checksum: Option<u128>,
    source: Option<Vec<u8>>,
}

#[derive(Clone, Copy)]
struct Row {
    offset: u64,
    file: u32,
    line: u32,
    column: u32,
    discriminator: u32,
    isa: u8,
    is_statement: bool,
    marks: [bool; 3],
}

const FIRST_ROW: Row =
    Row { offset: 0, file: 1, line: 1, column: 0, discriminator: 0, isa: 0, is_statement: true, marks: [false; 3] };

pub struct Lines {
    pub version: u8,
    /// The first is that of the compilation.
    directories: Vec<Vec<u8>>,
    directory_numbers: FxHashMap<Vec<u8>, usize>,
    files: BTreeMap<u32, File>,
    /// The last `.loc`, and whether it still waits for its place.
    current: Row,
    is_pending: bool,
    /// The rows of each section, in the order that the sections got their first.
    sequences: Vec<(u32, Vec<Row>)>,
    sequence_numbers: FxHashMap<u32, usize>,
}

impl Lines {
    pub fn new(version: Option<u8>) -> Self {
        Self {
            version: version.unwrap_or(4),
            directories: vec![Vec::new()],
            directory_numbers: FxHashMap::default(),
            files: BTreeMap::new(),
            current: FIRST_ROW,
            is_pending: false,
            sequences: Vec::new(),
            sequence_numbers: FxHashMap::default(),
        }
    }

    fn directory_number(&mut self, directory: Vec<u8>) -> usize {
        if directory.is_empty() || directory == self.directories[0] {
            return 0;
        }
        *self.directory_numbers.entry(directory).or_insert_with_key(|directory| {
            self.directories.push(directory.clone());
            self.directories.len() - 1
        })
    }
}

/// Moves on by `lines` and `words`, and adds a row.
fn advance(mut lines: i64, words: u64, out: &mut Vec<u8>) {
    let is_far = !(LINE_BASE..LINE_BASE + LINE_RANGE as i64).contains(&lines);
    if is_far {
        out.push(ADVANCE_LINE);
        push_signed(std::mem::take(&mut lines), out);
    }
    let special = |words: u64| {
        u8::try_from(words.checked_mul(LINE_RANGE)?.checked_add((lines - LINE_BASE) as u64 + OPCODE_BASE)?).ok()
    };
    match (special(words), words.checked_sub(CONSTANT_STEP).and_then(special)) {
        _ if (lines, words) == (0, 0) => out.push(COPY),
        (Some(opcode), _) => out.push(opcode),
        (_, Some(opcode)) => out.extend([CONST_ADD_PC, opcode]),
        _ => {
            out.push(ADVANCE_PC);
            push_unsigned(words, out);
            out.push(special(0).filter(|_| !is_far).unwrap_or(COPY));
        }
    }
}

impl Assembler<'_> {
    pub(in crate::asm) fn file(&mut self, text: &mut Cursor) -> Parsed {
        // A name without a number means nothing on this target.
        if text.peek() == b'"' {
            return text.string().map(drop);
        }
        let (start, number) =
            (text.at, text.bounded(&mut self.symbols, "the file's number", 0, u32::MAX.into())? as u32);
        let (mut directory, mut file) = (Vec::new(), File { name: text.string()?, ..File::default() });
        if text.peek() == b'"' {
            directory = std::mem::replace(&mut file.name, text.string()?);
        }
        while !text.at_end() {
            match text.choice("`md5` or `source`", &["md5", "source"])? {
                0 => file.checksum = Some(text.wide_integer()?),
                _ => file.source = Some(text.string()?),
            }
        }
        if number == 0 {
            (self.lines.version, self.lines.directories[0]) = (self.lines.version.max(5), directory);
        } else {
            let is_here = directory.is_empty() || directory == self.lines.directories[0];
            if let Some(slash) =
                memchr::memrchr(b'/', &file.name).filter(|&slash| is_here && slash + 1 < file.name.len())
            {
                directory = file.name[..slash.max(1)].to_vec();
                file.name.drain(..=slash);
            }
            file.directory = self.lines.directory_number(directory);
        }
        match self.lines.files.insert(number, file.clone()) {
            Some(old) if old != file && number != 0 => {
                text.fail(start, "redefined", format!("another file has the number {number}"))
            }
            _ => Ok(()),
        }
    }

    pub(in crate::asm) fn location(&mut self, text: &mut Cursor) -> Parsed {
        let start = text.at;
        let mut number = |text: &mut Cursor, what| {
            text.bounded(&mut self.symbols, what, 0, u32::MAX.into()).map(|value| value as u32)
        };
        let mut row = Row {
            file: number(text, "the file")?,
            line: 0,
            is_statement: self.lines.current.is_statement,
            ..FIRST_ROW
        };
        if !self.lines.files.contains_key(&row.file) {
            return text.fail(start, "undefined-file", format!("no `.file {}` comes before this", row.file));
        }
        for part in [&mut row.line, &mut row.column] {
            *part = if text.peek().is_ascii_digit() { number(text, "a line or a column")? } else { 0 };
        }
        while !text.at_end() {
            match text.choice("a property", &[MARKS[0].0, MARKS[1].0, MARKS[2].0, "is_stmt", "isa", "discriminator"])? {
                mark @ 0..3 => row.marks[mark] = true,
                3 => row.is_statement = number(text, "`is_stmt`")? != 0,
                4 => row.isa = number(text, "`isa`")? as u8,
                _ => row.discriminator = number(text, "the discriminator")?,
            }
        }
        self.note_line();
        (self.lines.current, self.lines.is_pending) = (row, true);
        Ok(())
    }

    /// Gives the last `.loc` its place, if it has none yet.
    #[inline]
    pub(in crate::asm) fn note_line(&mut self) {
        if std::mem::take(&mut self.lines.is_pending) {
            let (Place { section, offset }, lines) = (self.here(), &mut self.lines);
            let number = *lines.sequence_numbers.entry(section).or_insert_with(|| {
                lines.sequences.push((section, Vec::new()));
                lines.sequences.len() - 1
            });
            lines.sequences[number].1.push(Row { offset, ..lines.current });
        }
    }

    pub(in crate::asm) fn finish_lines(&mut self) {
        let version = self.lines.version;
        let lines = std::mem::replace(&mut self.lines, Lines::new(Some(version)));
        let Some(&last) = lines.files.keys().next_back() else { return };
        if let Some(missing) = (1..last).find(|number| !lines.files.contains_key(number)) {
            let error =
                Diagnostic::error("undefined-file", format!("there is a `.file {last}`, but no `.file {missing}`"));
            return self.errors.diagnostics.push(error);
        }
        self.within(".debug_line", |pass| {
            pass.with_length(|pass| {
                pass.bytes().extend(&[version, 0, 8, 0][..if version >= 5 { 4 } else { 2 }]);
                pass.with_length(|pass| pass.line_header(&lines));
                lines.sequences.iter().for_each(|(section, rows)| pass.sequence(*section, rows));
            });
        });
    }

    fn line_header(&mut self, lines: &Lines) {
        let bytes = self.bytes();
        bytes.push(INSTRUCTION_BYTES as u8);
        bytes.extend((lines.version >= 4).then_some(1));
        bytes.extend([1, LINE_BASE as u8, LINE_RANGE as u8, OPCODE_BASE as u8].iter().chain(&OPERAND_COUNTS));
        let numbered = lines.files.range(1..).map(|(_, file)| file);
        if lines.version < 5 {
            lines.directories[1..].iter().for_each(|directory| bytes.extend(directory.iter().chain(&[0])));
            bytes.push(0);
            for file in numbered {
                bytes.extend(file.name.iter().chain(&[0]));
                push_unsigned(file.directory as u64, bytes);
                bytes.extend([0, 0]);
            }
            return bytes.push(0);
        }
        let mut strings = FxHashMap::default();
        let mut string = |pass: &mut Self, text: &[u8]| {
            let place = *strings.entry(text.to_vec()).or_insert_with(|| {
                pass.within(".debug_line_str", |pass| (pass.here(), pass.bytes().extend(text.iter().chain(&[0]))).0)
            });
            pass.emit_address(place, Purpose::Data(4));
        };
        bytes.extend([1].iter().chain(&PATH));
        push_unsigned(lines.directories.len() as u64, bytes);
        lines.directories.iter().for_each(|directory| string(self, directory));
        let files: Vec<_> = lines.files.values().take(1).chain(numbered).collect();
        let (has_checksums, has_sources) =
            (files.iter().all(|file| file.checksum.is_some()), files.iter().any(|file| file.source.is_some()));
        let parts = [(&PATH[..], true), (&DIRECTORY, true), (&CHECKSUM, has_checksums), (&SOURCE, has_sources)];
        let parts: Vec<_> = parts.into_iter().filter_map(|(part, present)| present.then_some(part)).collect();
        self.bytes().extend([parts.len() as u8].into_iter().chain(parts.concat()));
        push_unsigned(files.len() as u64, self.bytes());
        for file in files {
            string(self, &file.name);
            push_unsigned(file.directory as u64, self.bytes());
            self.bytes().extend(file.checksum.filter(|_| has_checksums).into_iter().flat_map(u128::to_be_bytes));
            if has_sources {
                string(self, file.source.as_deref().unwrap_or_default());
            }
        }
    }

    fn sequence(&mut self, section: u32, rows: &[Row]) {
        let (mut last, has_discriminators) = (Row { offset: rows[0].offset, ..FIRST_ROW }, self.lines.version >= 4);
        for (index, row) in rows.iter().enumerate() {
            let bytes = self.bytes();
            let change = |opcode, new: u32, old: u32, bytes: &mut Vec<u8>| {
                if new != old {
                    bytes.push(opcode);
                    push_unsigned(new.into(), bytes);
                }
            };
            change(SET_FILE, row.file, last.file, bytes);
            change(SET_COLUMN, row.column, last.column, bytes);
            if row.discriminator != 0 && has_discriminators {
                bytes.extend([0, 2 + (row.discriminator.ilog2() / 7) as u8]);
                change(SET_DISCRIMINATOR, row.discriminator, 0, bytes);
            }
            change(SET_ISA, row.isa.into(), last.isa.into(), bytes);
            bytes.extend((row.is_statement != last.is_statement).then_some(NEGATE_STATEMENT));
            bytes.extend(MARKS.iter().zip(row.marks).filter_map(|(&(_, opcode), set)| set.then_some(opcode)));
            if index == 0 {
                bytes.extend(SET_ADDRESS);
                self.emit_address(Place { section, offset: row.offset }, Purpose::Data(8));
            }
            advance(
                i64::from(row.line) - i64::from(last.line),
                (row.offset - last.offset) / INSTRUCTION_BYTES,
                self.bytes(),
            );
            last = *row;
        }
        let words = (self.sections.list[section as usize].size() - last.offset) / INSTRUCTION_BYTES;
        let bytes = self.bytes();
        match words {
            0 => {}
            CONSTANT_STEP => bytes.push(CONST_ADD_PC),
            _ => {
                bytes.push(ADVANCE_PC);
                push_unsigned(words, bytes);
            }
        }
        bytes.extend(END_SEQUENCE);
    }
}
