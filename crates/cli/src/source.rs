//! An input as the command line names it.

use irloom::{Diagnostic, Input, Report};
use std::borrow::Cow;
use std::io;
use std::path::Path;

/// Whether `path` stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The name of an input in messages.
pub fn name(path: &Path) -> Cow<'_, str> {
    if is_standard(path) { "<stdin>".into() } else { path.to_string_lossy() }
}

/// Opens a file, or reads standard input for `-`.
pub fn open(path: &Path) -> Result<Input, Report> {
    let input = if is_standard(path) { Input::read(&mut io::stdin().lock()) } else { Input::open(path) };
    input.map_err(|error| unreadable(&error).into())
}

pub(crate) fn unreadable(error: &io::Error) -> Diagnostic {
    Diagnostic::error("cannot-read", format!("cannot read the input: {error}"))
}
