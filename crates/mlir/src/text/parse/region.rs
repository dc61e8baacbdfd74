//! Regions and blocks.

use super::late::Located;
use super::operation::OpParser;
use super::scope::{Mark, Name};
use super::too_deep;
use crate::model::{Attr, Block, OpName, Region};
use crate::text::lexer::{Parsed, quoted};
use irloom_base::{Diagnostic, Span, descend, limits};
use smallvec::SmallVec;

impl OpParser<'_, '_, '_> {
    /// Reads an operation's regions, after the `(`.
    pub(super) fn regions(&mut self, owner: OpName, regions: &mut SmallVec<[Region; 4]>) -> Parsed<()> {
        loop {
            regions.push(self.region(Some(owner))?);
            if !self.lex.more(b')')? {
                return Ok(());
            }
        }
    }

    pub(super) fn region(&mut self, owner: Option<OpName>) -> Parsed<Region> {
        let open = self.lex.start();
        self.lex.expect(b'{')?;
        if self.caches.scope.depth() >= limits::NESTING {
            return Err(too_deep(&self.lex));
        }
        let (region, outer) = (self.ir.add_region(), self.caches.scope.enter(self.ir));
        descend(self.caches.scope.depth(), || self.blocks(region, owner));
        self.leave_region(region, outer);
        if self.lex.eat(b'}') {
            Ok(region)
        } else {
            Err(Diagnostic::error("syntax", "this `{` is never closed").at(Span::new(open, open + 1)).into())
        }
    }

    fn blocks(&mut self, region: Region, owner: Option<OpName>) {
        let mut ahead = self.read_ahead(owner);
        let mut block = None;
        while !self.stopped && !self.lex.at_end() && self.lex.byte() != b'}' {
            if self.lex.byte() == b'^' {
                block = Some(self.block_header(region));
                continue;
            }
            let block = *block.get_or_insert_with(|| self.ir.add_block(region));
            if !self.adopt(&mut ahead, block) {
                self.operation(block);
            }
        }
    }

    /// Ends the scope of a region's names. A block that is named but not defined gets a stand-in.
    pub(super) fn leave_region(&mut self, region: Region, outer: Mark) {
        let mut undefined = Vec::new();
        self.caches
            .scope
            .leave(outer, |label| undefined.extend(self.ir.parent_region(label.block).is_none().then_some(label)));
        for label in undefined {
            let message = format!("this region has no block {}", quoted(&self.lex.text[label.first_mention.range()]));
            self.report(Diagnostic::error("undefined-block", message).at(label.first_mention));
            self.ir.attach_block(region, label.block);
            self.add_stand_in(label.block, label.first_mention.start as usize);
        }
    }

    pub(super) fn block_label(&mut self) -> Parsed<Block> {
        if self.lex.peek() != b'^' {
            return Err(self.lex.expected("a block"));
        }
        let start = self.lex.pos;
        self.lex.name_after_sigil()?;
        let key = self.caches.scope.key(self.lex.text, start + 1, self.lex.pos);
        Ok(self.caches.scope.label(key, Span::new(start, self.lex.pos), self.ir))
    }

    fn block_header(&mut self, region: Region) -> Block {
        let start = self.lex.pos;
        let labelled = self.block_label().and_then(|block| match self.ir.parent_region(block) {
            Some(_) => Err(self.lex.error(
                start,
                "redefinition",
                format!("{} is defined twice", quoted(&self.lex.text[start..self.lex.pos])),
            )),
            None => Ok(block),
        });
        let block = labelled.unwrap_or_else(|error| {
            self.report(*error);
            self.ir.add_detached_block()
        });
        self.ir.attach_block(region, block);
        if let Err(error) = self.block_arguments(block) {
            self.recover_from_header(*error);
        }
        block
    }

    fn block_arguments(&mut self, block: Block) -> Parsed<()> {
        let mut more = self.lex.eat(b'(') && !self.lex.eat(b')');
        while more {
            let name = Name { number: 1, ..self.value_name()? };
            let ty = self.lex.expect(b':').and_then(|()| self.with_context(|parser| parser.ty()));
            let value = ty.as_ref().ok().map(|&ty| self.ir.add_argument(block, ty, Attr::UNKNOWN_LOCATION));
            self.define(name, value);
            let (location, index) =
                (ty.and_then(|_| self.trailing_location(name.span.start as usize))?, self.ir.argument_pool.len() - 1);
            self.locate(Located::Argument(index as u32), location);
            more = self.lex.more(b')')?;
        }
        self.lex.expect(b':')
    }
}
