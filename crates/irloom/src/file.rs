//! An opened file of any family.

use crate::error::{Error, Finding, findings};
use crate::{Family, Format, Input, Report};
use std::ops::{Deref, DerefMut};
use std::path::Path;

/// Opens a file and finds out what it holds. Nothing is parsed until a module is asked for.
///
/// A large file is mapped, and must not be changed in place while the [`File`], or an MLIR module from it, lives.
/// Where that can happen, read it and use [`File::from_bytes`].
///
/// # Errors
/// `cannot-read`, and those of [`Format::detect`].
pub fn open(path: impl AsRef<Path>) -> Result<File, Error> {
    let name = path.as_ref().to_string_lossy();
    let input = Input::open(&path).map_err(|error| Error::unreadable(&name, &error))?;
    File::from_input(name, input, None)
}

/// Text, a binary or a container. Each family has a method of its name that reads it.
///
/// Those methods do not verify. They read text as the family that is asked for, whatever its extension.
#[derive(Clone, Debug)]
pub struct File {
    name: String,
    pub(crate) input: Input,
    format: Format,
    #[cfg_attr(
        not(any(feature = "llvm", feature = "amdgpu")),
        expect(dead_code, reason = "only those have old forms")
    )]
    pub(crate) is_strict: bool,
}

impl File {
    /// Like [`open`], for bytes in memory. `name` stands for the path.
    ///
    /// # Errors
    /// Those of [`Format::detect`].
    pub fn from_bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Result<Self, Error> {
        Self::from_input(name, bytes.into().into(), None)
    }

    /// Like [`from_bytes`](Self::from_bytes), for any [`Input`]. Text is taken to be of the family `text`, if that is
    /// given, whatever the extension of `name`.
    ///
    /// # Errors
    /// Those of [`Format::detect`].
    pub fn from_input(name: impl Into<String>, input: Input, text: Option<Family>) -> Result<Self, Error> {
        let name = name.into();
        let format = Format::detect(&input, Some(Path::new(&name)), text);
        Ok(Self { format: format.map_err(|report| Error::new(&name, &input, report))?, name, input, is_strict: false })
    }

    /// Makes its readers accept only what LLVM 22 accepts, rather than the syntax of every release.
    #[must_use]
    pub fn strict(self, is_strict: bool) -> Self {
        Self { is_strict, ..self }
    }

    /// The name that findings show.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its contents, for a family's own readers, and for [`Format::detect`].
    pub fn bytes(&self) -> &[u8] {
        &self.input
    }

    /// Its contents, to be shared.
    pub fn input(&self) -> &Input {
        &self.input
    }

    /// What it holds, by its content and its extension.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Gives lines and columns to what a verifier or a reader found in this file, and returns the warnings and notes.
    ///
    /// # Errors
    /// All the findings, if any of them is an error.
    pub fn locate(&self, report: impl Into<Report>) -> Result<Vec<Finding>, Error> {
        let report = report.into();
        if report.has_errors() { Err(self.error(report)) } else { Ok(findings(&self.name, &self.input, report)) }
    }

    pub(crate) fn error(&self, report: impl Into<Report>) -> Error {
        Error::new(&self.name, &self.input, report.into())
    }
}

/// A module or a code object, with what its reader remarked. It dereferences to the `value`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Loaded<T> {
    /// What was read.
    pub value: T,
    /// Warnings, as about what an upgrade had to drop, and notes, as about the syntax of an old release.
    pub remarks: Vec<Finding>,
}

impl<T> Deref for Loaded<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T> DerefMut for Loaded<T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}
