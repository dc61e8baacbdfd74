use crate::llvm::{self, Member, Module, text};
use crate::{Diagnostic, Error, Family, File, Loaded, Report};

impl File {
    /// Reads LLVM IR of any release: text, bitcode, or the only module of an object file or archive.
    ///
    /// ```
    /// let file = irloom::File::from_bytes("one.ll", "define i32 @one() {\n  ret i32 1\n}")?;
    /// let module = file.llvm()?;
    /// file.locate(irloom::llvm::verify(&module))?;
    /// assert!(module.find_global("one").is_some());
    /// # Ok::<(), irloom::Error>(())
    /// ```
    ///
    /// # Errors
    /// Every fault that the reader finds, `wrong-family`, `no-member` and `several-modules`.
    pub fn llvm(&self) -> Result<Loaded<Module>, Error> {
        self.read_llvm(self.only_member()?.as_ref())
    }

    /// Reads the one module of a container that [`llvm_modules`](Self::llvm_modules) gives this name.
    ///
    /// # Errors
    /// Those of [`llvm`](Self::llvm).
    pub fn llvm_member(&self, name: &str) -> Result<Loaded<Module>, Error> {
        let member = self.llvm_members()?.into_iter().flatten().find(|member| member.name == name);
        let missing = || self.error(Diagnostic::error("no-member", format!("no module is called {name:?}")));
        self.read_llvm(Some(&member.ok_or_else(missing)?))
    }

    pub(super) fn only_member(&self) -> Result<Option<Member<'_>>, Error> {
        let [member] = self.llvm_members()?.try_into().map_err(|members: Vec<_>| {
            let error = Diagnostic::error("several-modules", format!("this has {} modules", members.len()));
            self.error(error.with_help("read them in turn, or choose a member by its name"))
        })?;
        Ok(member)
    }

    fn text_options(&self) -> text::Options {
        text::Options::default().strict(self.is_strict)
    }

    /// Each LLVM module with its [name](Member::name), which is empty if there is nothing to tell apart. A module is
    /// read when the iterator gets to it, and a damaged one does not stop the others.
    ///
    /// ```
    /// # let file = irloom::File::from_bytes("a.ll", "@a = global i8 0")?;
    /// for (name, module) in file.llvm_modules()? {
    ///     println!("{name}: {} globals", module?.globals().len());
    /// }
    /// # Ok::<(), irloom::Error>(())
    /// ```
    ///
    /// # Errors
    /// `wrong-family`, `damaged-container` and `no-member`.
    pub fn llvm_modules(
        &self,
    ) -> Result<impl ExactSizeIterator<Item = (String, Result<Loaded<Module>, Error>)>, Error> {
        Ok(self.llvm_members()?.into_iter().map(|member| {
            let module = self.read_llvm(member.as_ref());
            (member.map(|member| member.name).unwrap_or_default(), module)
        }))
    }

    /// `None` stands for the module of a text.
    fn llvm_members(&self) -> Result<Vec<Option<Member<'_>>>, Error> {
        if self.format_of(Family::Llvm)?.is_text() {
            return Ok(vec![None]);
        }
        Ok(llvm::members(self.bytes()).map_err(|report| self.error(report))?.into_iter().map(Some).collect())
    }

    fn read_llvm(&self, member: Option<&Member<'_>>) -> Result<Loaded<Module>, Error> {
        let Some(member) = member else {
            let parsed = llvm::parse_named(self.name(), self.bytes(), self.text_options());
            let mut report = Report::from(parsed.diagnostics);
            report.sort();
            return self.loaded(parsed.module, report);
        };
        self.loaded_member(member, member.read(self.text_options()))
    }

    pub(super) fn member_error(&self, member: &Member<'_>, report: Report) -> Error {
        self.error(named(member, report.diagnostics))
    }

    pub(super) fn loaded_member(
        &self,
        member: &Member<'_>,
        read: Result<(Module, Vec<Diagnostic>), Report>,
    ) -> Result<Loaded<Module>, Error> {
        let (module, warnings) = read.map_err(|report| self.member_error(member, report))?;
        self.loaded(module, named(member, warnings))
    }
}

fn named(member: &Member<'_>, found: Vec<Diagnostic>) -> Vec<Diagnostic> {
    found.into_iter().map(|one| member.add_name_to(one)).collect()
}
