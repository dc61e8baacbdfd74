//! Going on after an error, so that one run shows them all and none that only follows from another.
//!
//! Brackets are not to be trusted on a line with an error, so recovery goes by the way that operations are laid
//! out: one to a line, with each region opened at the end of a line and closed at the start of one.

use super::operation::OpParser;
use super::scope::Name;
use crate::model::{Block, OpData};
use irloom_base::Diagnostic;
use memchr::memmem;

impl OpParser<'_, '_, '_> {
    /// Steps over the operation at `start`, whose results are the names from `first_name` on.
    #[cold]
    pub(super) fn recover(&mut self, error: Diagnostic, block: Block, start: usize, first_name: usize) {
        // Nothing can be said of the text after an operation in an unknown syntax.
        let is_custom = error.code == "custom-syntax";
        self.report(error);
        self.stopped |= is_custom;
        self.lex.pos = self.lex.pos.max(start + 1).min(self.lex.text.len());
        self.skip_lines(true);
        self.add_stand_in(block, start);
        for index in first_name..self.names.len() {
            self.define(self.names[index], None);
        }
    }

    /// Steps over the rest of a block's first line, and defines the arguments that it seems to name.
    #[cold]
    pub(super) fn recover_from_header(&mut self, error: Diagnostic) {
        self.report(error);
        let end = self.lex.line_end();
        while let Some(length) = self.lex.text.get(self.lex.pos..end).and_then(|line| memchr::memchr(b'%', line)) {
            self.lex.pos += length;
            if let Ok(name) = self.value_name() {
                self.define(Name { number: 1, ..name }, None);
            }
        }
        self.lex.pos = end;
    }

    /// Goes to the next line that can start an operation, a block or a definition, or end a region.
    pub(super) fn skip_lines(&mut self, read_regions: bool) {
        while !self.stopped {
            let end = self.lex.line_end();
            let line = self.lex.rest()[..end - self.lex.pos].trim_ascii_end();
            let comment = memmem::rfind(line, b"//").filter(|&at| !line[at..].contains(&b'"'));
            let line = line[..comment.unwrap_or(line.len())].trim_ascii_end();
            if read_regions && (line.ends_with(b"({") || line.ends_with(b", {")) {
                self.lex.pos += line.len() - 1;
                if let Err(error) = self.region(None) {
                    self.report(*error);
                }
                continue;
            }
            self.lex.pos = end;
            let in_first_column = self.lex.start() > 0 && self.lex.text[self.lex.pos - 1] == b'\n';
            match self.lex.byte() {
                b'%' | b'"' | b'^' | b'}' => return,
                b'#' | b'!' | b'{' | b'm' if in_first_column => return,
                _ if self.lex.at_end() => return,
                _ => {}
            }
        }
    }

    /// Adds an operation of which nothing is known, so that the verifier finds no fault with its block.
    pub(super) fn add_stand_in(&mut self, block: Block, offset: usize) {
        let name = self.with_context(|parser| parser.context.add_op_name("irloom.error"));
        self.ir.push_op(block, OpData { offset: offset as u32, ..OpData::new(name) });
    }
}
