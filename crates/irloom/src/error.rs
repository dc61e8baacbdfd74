//! Diagnostics that can be shown without the input at hand.

use irloom_base::{Diagnostic, LineIndex, Place, Position, Report};
use std::cell::OnceCell;
use std::{fmt, io};

/// A diagnostic with its file, line and column. It displays as `file:line:column: error[code]: message`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The name of the input, or of the file that it includes.
    pub file: String,
    /// Where it is in text. For a binary, see [`Diagnostic::place`].
    pub position: Option<Position>,
    /// What was found.
    pub diagnostic: Diagnostic,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        if let Some(Position { line, column }) = self.position {
            write!(f, ":{line}:{column}")?;
        }
        write!(f, ": {}", self.diagnostic)?;
        if let Place::Binary { offset, context } = &self.diagnostic.place {
            if !context.is_empty() {
                write!(f, ", in {context}")?;
            }
            if let Some(offset) = offset {
                write!(f, ", at offset {offset:#x}")?;
            }
        }
        self.diagnostic.help.iter().try_for_each(|help| write!(f, "\n  help: {help}"))
    }
}

/// Why an input was refused: everything that was found in it. It displays as its findings, one below the other.
///
/// ```
/// let file = irloom::File::from_bytes("a.o", *b"\x7fELF");
/// assert_eq!(file.unwrap_err().findings()[0].diagnostic.code, "damaged-container");
/// ```
pub struct Error {
    findings: Vec<Finding>,
    io: Option<io::ErrorKind>,
}

impl Error {
    /// The errors, of which there is at least one, and the warnings and notes among them.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// What went wrong, if the file could not be opened or read.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.io
    }

    pub(crate) fn new(name: &str, bytes: &[u8], report: Report) -> Self {
        Self { findings: findings(name, bytes, report), io: None }
    }

    pub(crate) fn unreadable(name: &str, error: &io::Error) -> Self {
        let diagnostic = Diagnostic::error("cannot-read", format!("this cannot be read: {error}"));
        Self { io: Some(error.kind()), ..Self::new(name, &[], diagnostic.into()) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.findings.iter().map(Finding::to_string).collect::<Vec<_>>().join("\n"))
    }
}

/// The same as `Display`, because this is what `unwrap` and a failing `main` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// Places the diagnostics of the input `name`.
pub(crate) fn findings(name: &str, bytes: &[u8], report: Report) -> Vec<Finding> {
    let included = report.files.iter().map(|file| (&*file.name, &*file.text));
    let texts: Vec<_> = [(name, bytes)].into_iter().chain(included).map(|text| (text, OnceCell::new())).collect();
    let place = |diagnostic: Diagnostic| {
        let (file, position) = if let Place::Text(file, span) = diagnostic.place
            && let Some(((name, text), lines)) = texts.get(file.0 as usize)
        {
            (*name, Some(lines.get_or_init(|| LineIndex::new(text)).position(span.start)))
        } else {
            (name, None)
        };
        Finding { file: file.into(), position, diagnostic }
    };
    report.diagnostics.into_iter().map(place).collect()
}
