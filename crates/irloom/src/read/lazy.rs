//! An LLVM module whose bodies are read when they are asked for.

use crate::llvm::bitcode::Reader;
use crate::llvm::{Body, GlobalId, Member, Module};
use crate::{Error, File, Loaded};

enum State<'a> {
    Unread(Member<'a>, Box<Reader<'a>>),
    Whole(Box<Loaded<Module>>),
}

type Slot<'a> = Option<State<'a>>;

self_cell::self_cell! {
    struct Cell {
        owner: File,
        #[not_covariant]
        dependent: Slot,
    }
}

/// An LLVM module whose function bodies are each read when first asked for. [`File::llvm_lazy`] gives one.
///
/// Only bitcode of LLVM 22 can be read so. Text has no index, and the upgrade of an older release needs every body,
/// so those are read whole at once.
pub struct LazyModule(Cell);

impl File {
    /// Like [`llvm`](Self::llvm), but reads no function body until it is asked for.
    ///
    /// ```
    /// # let module = irloom::File::from_bytes("a.ll", "define void @f() {\n  ret void\n}")?.llvm()?;
    /// # let file = irloom::File::from_bytes("a.bc", irloom::llvm::bitcode::write(&module).unwrap())?;
    /// let mut lazy = file.llvm_lazy()?;
    /// let function = lazy.module().find_global("f").unwrap();
    /// assert_eq!(lazy.module()[function].body().unwrap().insts().len(), 0);
    /// assert_eq!(lazy.load(function)?.unwrap().insts().len(), 1);
    /// # Ok::<(), irloom::Error>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`llvm`](Self::llvm), apart from damage inside a body.
    pub fn llvm_lazy(&self) -> Result<LazyModule, Error> {
        Cell::try_new(self.clone(), |file| file.start_reading().map(Some)).map(LazyModule)
    }

    fn start_reading(&self) -> Result<State<'_>, Error> {
        let Some(member) = self.only_member()? else { return Ok(State::Whole(self.llvm()?.into())) };
        let reader = member.entry.clone().and_then(|entry| Reader::new(&entry));
        let reader = reader.map_err(|report| self.member_error(&member, report))?.strict(self.is_strict);
        Ok(match reader.is_current() {
            true => State::Unread(member, reader.into()),
            false => State::Whole(self.loaded_member(&member, reader.finish())?.into()),
        })
    }
}

impl LazyModule {
    /// The module so far. A body that has not been [loaded](Self::load) is there, and empty.
    pub fn module(&self) -> &Module {
        self.0.with_dependent(|_, state| match state.as_ref().expect("only `finish` takes it") {
            State::Unread(_, reader) => reader.module(),
            State::Whole(module) => &module.value,
        })
    }

    /// The body of `function`, which is read if it has not been. `None` if it has none.
    ///
    /// # Errors
    /// Damage inside the body.
    pub fn load(&mut self, function: GlobalId) -> Result<Option<&Body>, Error> {
        self.0.with_dependent_mut(|file, state| match state {
            Some(State::Unread(member, reader)) => {
                reader.load(function).map_err(|report| file.member_error(member, report))
            }
            _ => Ok(()),
        })?;
        Ok(self.module().global(function).and_then(|global| global.body()))
    }

    /// Reads the other bodies, and gives what [`File::llvm`] does. Ids may change: equal metadata nodes
    /// become one, and an upgrade may replace a global.
    ///
    /// # Errors
    /// Damage inside a body.
    pub fn finish(mut self) -> Result<Loaded<Module>, Error> {
        self.0.with_dependent_mut(|file, state| match state.take().expect("only this takes it") {
            State::Unread(member, reader) => file.loaded_member(&member, reader.finish()),
            State::Whole(module) => Ok(*module),
        })
    }
}
