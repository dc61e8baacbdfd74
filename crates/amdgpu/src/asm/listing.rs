//! The text that `llvm-mc` prints when it makes no object.

use super::Assembler;
use super::kernel::Given;
use super::symbols::Symbols;
use crate::dis::{print_name, print_section};
use crate::isa::{Hole, Instruction, Printer, Style};
use crate::object::consts::EXECUTE;
use crate::object::descriptor::{FIELDS, PREFIX, Settings};
use crate::syntax::{Binary, Function, Node, SymbolId, Value};
use crate::target::System;
use irloom_base::{Emit, descend, limits};
use std::io::{self, Write};

/// The column where comments start.
const COMMENT_COLUMN: usize = 40;

/// So much of the listing is written at a time.
const PIECE_BYTES: usize = 128 << 10;

pub struct Listing<'a> {
    out: &'a mut (dyn Write + Send),
    written: io::Result<()>,
    /// What is yet to be written.
    text: Vec<u8>,
    has_begun: bool,
    with_encodings: bool,
    /// The section that was listed last.
    section: Option<u32>,
}

impl<'a> Listing<'a> {
    pub fn new(with_encodings: bool, out: &'a mut (dyn Write + Send)) -> Self {
        Self { out, written: Ok(()), text: Vec::new(), has_begun: false, with_encodings, section: None }
    }

    fn flush(&mut self) {
        if self.written.is_ok() {
            self.written = self.out.write_all(&self.text);
        }
        self.text.clear();
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.flush();
        self.written
    }
}

/// Appends the comment with an instruction's bytes to the line that starts at `line` with a tab.
pub fn print_encoding(instruction: &Instruction, hole: Option<Hole>, line: usize, out: &mut Vec<u8>) {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    let end = out.len();
    instruction.emit(out);
    let bytes = smallvec::SmallVec::<[u8; 32]>::from_slice(&out[end..]);
    out.truncate(end);
    out.resize((line + 1 + COMMENT_COLUMN).max(end + 1), b' ');
    out.put("; encoding: [");
    for (&byte, offset) in bytes.iter().zip(0u8..) {
        if hole.is_some_and(|hole| if let Hole::Literal(start, _) = hole { offset >= start } else { offset < 2 }) {
            out.put("A,");
        } else {
            out.extend_from_slice(&[b'0', b'x', DIGITS[usize::from(byte >> 4)], DIGITS[usize::from(byte & 15)], b',']);
        }
    }
    out.pop();
    out.push(b']');
}

impl Symbols {
    fn print_symbol(&self, id: SymbolId, out: &mut Vec<u8>) {
        match self.name(id) {
            [] => out.put(&format!(".Ltmp{}", id.0)),
            name => print_name(name, out),
        }
    }

    fn print(&self, value: Value, depth: u32, out: &mut Vec<u8>) {
        let node = match value {
            Value::Constant(value) => return out.put_int(value),
            Value::Later(_) if depth > limits::NESTING => return out.put("..."),
            Value::Later(expression) => self.nodes[expression.0],
        };
        let inner = |value, out: &mut Vec<u8>, is_bare: &dyn Fn(Binary) -> bool| {
            let is_grouped =
                matches!(value, Value::Later(id) if matches!(self.nodes[id.0], Node::Binary(own, ..) if !is_bare(own)));
            out.put(if is_grouped { "(" } else { "" });
            descend(depth, || self.print(value, depth + 1, out));
            out.put(if is_grouped { ")" } else { "" });
        };
        let adds = |operator| matches!(operator, Binary::Add | Binary::Subtract);
        match node {
            Node::Symbol(id, specifier) => {
                self.print_symbol(id, out);
                specifier.row().into_iter().for_each(|(name, _)| out.put(&["@", name].concat()));
            }
            Node::Unary(operator, operand) => {
                out.push(operator as u8);
                inner(operand, out, &|_| false);
            }
            Node::Binary(operator, left, right) => {
                inner(left, out, &|own| adds(own) && adds(operator));
                let has_sign = operator == Binary::Add && matches!(right, Value::Constant(..0));
                out.put(if has_sign { "" } else { operator.spelling() });
                inner(right, out, &|_| false);
            }
            Node::Call(function, start, count) => {
                out.put(Function::ALL.iter().find(|row| row.0 == function).map_or("", |row| row.1));
                for (index, &argument) in self.arguments[start as usize..][..count as usize].iter().enumerate() {
                    out.put(if index == 0 { "(" } else { ", " });
                    inner(argument, out, &|_| true);
                }
                out.push(b')');
            }
        }
    }
}

impl Assembler<'_> {
    /// Lets `print` add to the listing, if there is one.
    #[inline(always)]
    fn list(&mut self, print: impl FnOnce(&Self, &mut Vec<u8>)) {
        if self.listing.is_some() {
            self.add_to_listing(print);
        }
    }

    #[inline(never)]
    fn add_to_listing(&mut self, print: impl FnOnce(&Self, &mut Vec<u8>)) {
        let Some(listing) = &mut self.listing else { return };
        let mut text = std::mem::take(&mut listing.text);
        if !std::mem::replace(&mut listing.has_begun, true) && self.system() == System::Hsa {
            text.put(&format!("\t.amdgcn_target \"{}\"\n", self.platform.full_name()));
        }
        print(self, &mut text);
        let Some(listing) = &mut self.listing else { return };
        listing.text = text;
        if listing.text.len() >= PIECE_BYTES {
            listing.flush();
        }
    }

    pub(super) fn list_with(&mut self, print: impl FnOnce(&mut Vec<u8>)) {
        self.list(|_, out| print(out));
    }

    /// Lists a line of `before`, a symbol and a value, with `between` after the symbol.
    #[inline]
    fn list_line(&mut self, before: &str, symbol: Option<SymbolId>, between: &str, value: Option<Value>) {
        self.list(|pass, out| {
            out.put(before);
            symbol.into_iter().for_each(|id| pass.symbols.print_symbol(id, out));
            out.put(between);
            value.into_iter().for_each(|value| pass.symbols.print(value, 0, out));
            out.push(b'\n');
        });
    }

    pub(super) fn list_label(&mut self, id: SymbolId) {
        self.list_line("", Some(id), ":", None);
    }

    pub(super) fn list_assignment(&mut self, id: SymbolId, value: Value) {
        self.list_line(".set ", Some(id), ", ", Some(value));
    }

    /// `llvm-mc` adds this line after `.set`, but not after `=`.
    pub(super) fn list_kept(&mut self, name: &[u8]) {
        self.list_with(|out| {
            out.put("\t.no_dead_strip\t");
            print_name(name, out);
            out.push(b'\n');
        });
    }

    pub(super) fn list_size(&mut self, id: SymbolId, value: Value) {
        self.list_line("\t.size\t", Some(id), ", ", Some(value));
    }

    pub(super) fn list_data(&mut self, size: u8, value: Value) {
        let directive = ["\t.byte\t", "\t.short\t", "\t.long\t", "\t.quad\t"][size.ilog2() as usize];
        self.list_line(directive, None, "", Some(value));
    }

    pub(super) fn list_directive(&mut self, name: &str, arguments: &[u8]) {
        self.list_with(|out| {
            let gap = if arguments.is_empty() {
                ""
            } else if name.starts_with(".amd") || name.starts_with(".cfi") {
                " "
            } else {
                "\t"
            };
            out.extend([b"\t", name.as_bytes(), gap.as_bytes(), arguments, b"\n"].concat());
        });
    }

    pub(super) fn list_alignment(&mut self, alignment: u64, size: usize, value: Option<i64>, most: Option<i64>) {
        let is_code = self.section().is(EXECUTE);
        self.list_with(|out| {
            let value = value.or((!is_code).then_some(0));
            out.put(&format!("{}{}", ["\t.p2align\t", ".p2alignw ", ".p2alignl "][size / 2], alignment.ilog2()));
            out.put(&value.map_or(most.map_or("", |_| ", ").into(), |value| {
                format!(", {:#x}", value as u64 & u64::MAX >> (64 - 8 * size))
            }));
            out.put(&most.map_or("\n".into(), |most| format!(", {most}\n")));
        });
    }

    pub(super) fn list_section(&mut self, unique: Option<i64>) {
        let index = self.here().section;
        if self.listing.as_mut().is_some_and(|listing| listing.section.replace(index) != Some(index)) {
            self.list(|pass, out| {
                let section = &pass.sections.list[index as usize];
                print_section(
                    section,
                    section.group.map(|group| pass.symbols.name(SymbolId(group.symbol))),
                    unique,
                    out,
                );
            });
        }
    }

    pub(super) fn list_descriptor(&mut self, name: &[u8], given: &[Given]) {
        self.list(|pass, out| {
            let mut settings = Settings { target: &pass.platform.target, values: [None; FIELDS.len()] };
            given.iter().for_each(|&(index, value, _)| {
                settings.values[index] = if let Value::Constant(it) = value { Some(it as u64) } else { None }
            });
            out.extend([b"\t.amdhsa_kernel ", name, b"\n"].concat());
            let is_listed =
                |name| name != "reserve_xnack_mask" && (name != "uses_dynamic_stack" || pass.version() >= 5);
            for (index, field) in
                FIELDS.iter().enumerate().filter(|(_, field)| (field.exists)(settings.target) && is_listed(field.name))
            {
                ["\t\t", PREFIX, field.name, " "].into_iter().for_each(|text| out.put(text));
                let value = given.iter().find(|setting| setting.0 == index).map(|setting| setting.1);
                pass.symbols.print(value.unwrap_or_else(|| Value::Constant(settings.default(index) as i64)), 0, out);
                out.push(b'\n');
            }
            out.put("\t.end_amdhsa_kernel\n");
        });
    }

    pub(super) fn list_instruction(&mut self) {
        let with_encodings = self.listing.as_ref().is_some_and(|listing| listing.with_encodings);
        self.list(|pass, out| {
            let (instruction, line, mut symbolic) = (&pass.encoder.instruction, out.len(), Vec::new());
            let hole = instruction.hole();
            hole.into_iter()
                .for_each(|(expression, ..)| pass.symbols.print(Value::Later(expression), 0, &mut symbolic));
            out.push(b'\t');
            Printer { target: &pass.platform.target, style: Style::Assembled }.print(
                instruction,
                hole.map(|_| &symbolic[..]),
                out,
            );
            if with_encodings {
                print_encoding(instruction, hole.map(|(_, hole, _)| hole), line, out);
            }
            if let Some((expression, hole, _)) = hole.filter(|_| with_encodings) {
                let (offset, kind, size) = match hole {
                    Hole::Branch => (0, "fixup_si_sopp_br", None),
                    Hole::Literal(offset, size) if pass.symbols.is_relative(expression) => {
                        (offset, "FK_PCRel_", Some(size))
                    }
                    Hole::Literal(offset, size) => (offset, "FK_Data_", Some(size)),
                };
                out.push(b'\n');
                out.resize(out.len() + COMMENT_COLUMN, b' ');
                out.put(";   fixup A - offset: ");
                out.put_int(offset);
                out.put(", value: ");
                out.extend_from_slice(&symbolic);
                out.put(", kind: ");
                out.put(kind);
                size.into_iter().for_each(|size| out.put_int(size));
            }
            out.push(b'\n');
        });
    }
}
