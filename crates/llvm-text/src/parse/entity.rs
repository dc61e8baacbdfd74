//! The top level of a module, and how to go on there after an error.

use super::cursor::Cursor;
use super::output::{Output, Setting};
use super::parser::{Name, Parse, Parser};
use super::split::Chunks;
use irloom_llvm_ir::{Comdat, Selection, StringId};
use irloom_llvm_upgrade::OldForm;

impl Cursor<'_> {
    /// Whether this looks like the start of something that only the top level can have.
    pub fn at_entity(&self) -> bool {
        let mut after = *self;
        after.move_to(self.token_span(self.pos).end as usize);
        match self.peek() {
            b'@' | b'!' | b'$' | b'^' => after.peek() == b'=',
            b'%' => after.eat(b'=') && after.at_word("type"),
            _ if self.label_end().is_some() => false,
            _ => match self.word() {
                b"define" | b"declare" | b"attributes" | b"source_filename" | b"module" | b"uselistorder_bb" => true,
                b"target" => after.peek() != b'(',
                _ => false,
            },
        }
    }

    /// After an error in the statement that began at `start`, goes to the next line that `can_resume` accepts.
    pub fn recover(&mut self, start: usize, can_resume: impl Fn(&Self) -> bool) {
        if self.pos == start || !self.at_line_start() {
            self.skip_line();
        }
        while !self.at_end() && !can_resume(self) {
            self.skip_line();
        }
    }
}

impl Parser<'_> {
    /// Reads the lines that name the source file and the target, from `start` on.
    pub fn head(&mut self, start: usize) -> Output {
        self.move_to(start);
        self.entities_while(|this| this.at_word("target") || this.at_word("source_filename"), Self::setting)
    }

    /// Reads one chunk, unless its range has none.
    pub fn chunk(&mut self, chunks: Chunks<'_>, number: usize) -> Option<Output> {
        /// Other threads may be waiting, so they have to hear of the end even if this one panics.
        struct Finish<'a>(&'a super::shared::Shared, usize);
        impl Drop for Finish<'_> {
            fn drop(&mut self) {
                self.0.finish_chunk(self.1);
            }
        }
        let _finish = Finish(self.shared, number);
        let limit = chunks.limit(number);
        (self.chunk, self.pos) = (number, chunks.first_cut(number)?);
        Some(self.entities_while(|this| !this.at_end() && (this.pos < limit || !chunks.is_cut(this.pos)), Self::entity))
    }

    #[inline(always)]
    fn entities_while(&mut self, goes_on: impl Fn(&Self) -> bool, entity: impl Fn(&mut Self) -> Parse<()>) -> Output {
        self.out.start = self.pos;
        while goes_on(self) {
            let start = self.pos;
            if entity(self).is_err() {
                self.recover(start, Cursor::at_entity);
            }
        }
        self.out.end = self.pos;
        std::mem::take(&mut self.out)
    }

    fn entity(&mut self) -> Parse<()> {
        match self.peek() {
            b'!' => self.metadata_definition(),
            b'@' => self.global_definition(),
            b'%' => self.type_definition(),
            b'$' => self.comdat_definition(),
            b'^' => self.summary_entry(),
            _ => match self.word() {
                b"define" | b"declare" => self.function(),
                b"attributes" => self.attribute_group(),
                b"module" => self.module_asm(),
                b"uselistorder" => self.use_list_order().map(|order| self.out.use_list_orders.push(order)),
                b"uselistorder_bb" => self.block_use_list_order(),
                b"target" | b"source_filename" => {
                    self.old_form(self.pos, OldForm::LateTarget)?;
                    self.setting()
                }
                b"deplibs" => {
                    self.old_form(self.pos, OldForm::DependentLibraries)?;
                    self.expect_word("deplibs")?;
                    self.expect(b'=')?;
                    self.dependent_libraries()
                }
                _ if self.at_unnamed_global() => self.global_definition(),
                _ => self.expected("a definition or a declaration"),
            },
        }
    }

    fn setting(&mut self) -> Parse<()> {
        let setting = match self.eat_word("target") {
            true if self.eat_word("triple") => Setting::Triple,
            true if self.eat_word("datalayout") => Setting::DataLayout,
            true => return self.expected("`triple` or `datalayout`"),
            false => self.expect_word("source_filename").map(|()| Setting::SourceFilename)?,
        };
        self.expect(b'=')?;
        let (at, value) = (self.pos, self.string()?);
        self.out.settings.push((setting, value.into(), at));
        Ok(())
    }

    fn module_asm(&mut self) -> Parse<()> {
        self.expect_word("module")?;
        self.expect_word("asm")?;
        let line = self.string()?;
        self.out.inline_asm.extend_from_slice(&line);
        if self.out.inline_asm.last().is_some_and(|&last| last != b'\n') {
            self.out.inline_asm.push(b'\n');
        }
        Ok(())
    }

    pub fn comdat_name(&mut self) -> Parse<StringId> {
        let at = self.pos;
        match self.name_with(b'$', "the name of a comdat")? {
            Name::Text(name) => Ok(self.module.strings.intern(name)),
            Name::Number(_) => self.fail(at, "syntax", "the name of a comdat cannot be a bare number"),
        }
    }

    fn comdat_definition(&mut self) -> Parse<()> {
        let (origin, name) = (self.origin(), self.comdat_name()?);
        self.out.broken_comdats.push(name);
        self.expect(b'=')?;
        self.expect_word("comdat")?;
        let selection = if self.at_word("noduplicates") {
            self.old_form(self.pos, OldForm::NoDuplicates)?;
            self.expect_word("noduplicates").map(|()| Selection::NoDeduplicate)?
        } else {
            self.keyword("`any`, `exactmatch`, `largest`, `nodeduplicate` or `samesize`", Selection::from_keyword)?
        };
        self.out.broken_comdats.pop();
        self.out.comdats.push(Comdat { name, selection, origin });
        Ok(())
    }

    /// No release since 3.3 has given the list a meaning.
    fn dependent_libraries(&mut self) -> Parse<()> {
        self.list(*b"[]", |this| this.string().map(drop))
    }
}
