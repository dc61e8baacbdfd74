//! An output as the command line names it.

use crate::family::Out;
use crate::source::is_standard;
use irloom::{Diagnostic, Input, Output, Report};
use std::io::{self, Write};
use std::path::Path;

/// What is written, which decides whether a terminal may get it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// Text.
    Text,
    /// Bytes that would garble a terminal.
    Binary,
}

/// Lets `write` produce the file at `path`, or standard output for `-`, from the file `input` if there is one. A file
/// appears only if `report` has no error.
pub fn produce(
    input: Option<&Path>,
    path: &Path,
    content: Content,
    report: &mut Report,
    write: impl FnOnce(&mut Report, Out) -> io::Result<()>,
) {
    let output = if is_standard(path) { Ok(Output::standard()) } else { Output::create(path) };
    let result = output.and_then(|mut output| {
        if content == Content::Binary && output.is_terminal() {
            return Err(io::Error::other("it is a terminal, and the output is binary; name a file with -o"));
        }
        write(report, &mut output)?;
        if report.has_errors() {
            return Ok(());
        }
        input.map_or(Ok(()), |input| output.sync_if_replacing(input))?;
        output.commit()
    });
    report.diagnostics.extend(result.err().and_then(|error| failure(path, &error)));
}

/// The output of a job that goes through its input once. What is done with does not stay in memory.
pub struct Unloading<'a> {
    input: &'a Input,
    out: Out<'a>,
    /// The bytes written since the input was last unloaded.
    written: usize,
}

impl<'a> Unloading<'a> {
    const INTERVAL: usize = 8 << 20;

    /// Passes all on to `out`.
    pub fn new(input: &'a Input, out: Out<'a>) -> Self {
        Self { input, out, written: 0 }
    }
}

impl Write for Unloading<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = self.out.write(bytes)?;
        self.written += length;
        if self.written >= Self::INTERVAL {
            self.written = 0;
            self.input.unload();
        }
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// The error for a failure to write to `path`. There is none when the reader of a pipe has had enough.
pub fn failure(path: &Path, error: &io::Error) -> Option<Diagnostic> {
    let name = if is_standard(path) { "standard output".into() } else { format!("`{}`", path.display()) };
    (error.kind() != io::ErrorKind::BrokenPipe)
        .then(|| Diagnostic::error("cannot-write", format!("cannot write to {name}: {error}")))
}
