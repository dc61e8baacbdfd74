//! `llvm-mc -disassemble`: machine code that is given as a list of numbers.

use crate::asm::print_encoding;
use crate::isa::{Decoder, Instruction, Printer, Style};
use crate::syntax::{Cursor, Parsed};
use crate::target::Target;
use irloom_base::{BYTE_ORDER_MARK, Diagnostic, Report, Severity, Span};

struct Lister<'a> {
    printer: Printer<'a>,
    decoder: Decoder,
    with_encodings: bool,
    instruction: Instruction,
    /// The bytes that wait, and where each stands in the text.
    bytes: Vec<u8>,
    places: Vec<u32>,
    listing: Vec<u8>,
    report: Report,
}

/// Lists the instructions that `text` gives as bytes. Those in square brackets are decoded by themselves.
pub fn list_bytes(text: &[u8], target: &Target, with_encodings: bool) -> (Vec<u8>, Report) {
    let mut lister = Lister {
        printer: Printer { target, style: Style::Disassembled },
        decoder: Decoder::new(target),
        with_encodings,
        instruction: Instruction::default(),
        bytes: Vec::new(),
        places: Vec::new(),
        listing: Vec::new(),
        report: Report::default(),
    };
    let mut text = Cursor::new(text);
    text.advance_to(if text.text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 });
    while text.at < text.text.len() {
        if lister.line(&mut text).is_err() {
            lister.report.push(std::mem::take(&mut text.fault).into());
            lister.bytes.clear();
            lister.places.clear();
        }
        text.next_line();
        text.skip_space();
    }
    lister.flush(false);
    (lister.listing, lister.report)
}

impl Lister<'_> {
    fn line(&mut self, text: &mut Cursor) -> Parsed {
        while !text.at_end() && text.peek() != b'#' {
            let start = text.at;
            match text.peek() {
                bracket @ (b'[' | b']') => self.flush(text.eat(bracket) && bracket == b']'),
                b',' => _ = text.eat(b','),
                b'0'..=b'9' if let Ok(byte) = u8::try_from(text.wide_integer()?) => {
                    self.bytes.push(byte);
                    self.places.push(start as u32);
                }
                _ => {
                    text.at = start;
                    return text.expected("a byte");
                }
            }
        }
        Ok(())
    }

    fn flush(&mut self, is_block: bool) {
        let mut at = 0;
        while at < self.bytes.len() {
            if !self.decoder.decode(&self.bytes[at..], &mut self.instruction) {
                let severity = if is_block { Severity::Error } else { Severity::Warning };
                let finding = Diagnostic::new(
                    severity,
                    "strange-word",
                    format!("these bytes are no instruction of {}", self.printer.target.name()),
                );
                self.report.push(finding.at(Span::at(self.places[at])));
                at = if is_block { self.bytes.len() } else { at + 4 };
                continue;
            }
            let line = self.listing.len();
            self.listing.push(b'\t');
            self.printer.print(&self.instruction, None, &mut self.listing);
            if self.with_encodings {
                print_encoding(&self.instruction, None, line, &mut self.listing);
            }
            self.listing.push(b'\n');
            at += self.instruction.size();
        }
        self.bytes.clear();
        self.places.clear();
    }
}
