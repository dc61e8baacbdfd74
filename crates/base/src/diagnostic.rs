//! Errors and warnings as data. Showing them is the front ends' job.

use crate::{FileId, SourceFile, Span};
use std::fmt;

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The input is refused.
    Error,
    /// The input is accepted, but something in it is probably a mistake.
    Warning,
    /// A fact about the input, such as the release whose syntax it uses.
    Note,
}

impl Severity {
    /// The word that introduces a diagnostic.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => "note",
        }
    }
}

/// Where a diagnostic applies. Places sort in the order of the file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// The input as a whole.
    Whole,
    /// Some text.
    Text(FileId, Span),
    /// A part of a binary file.
    Binary {
        /// The offset in bytes, when the fault is in the encoding.
        offset: Option<u64>,
        /// The part in words: a section, a block, or a function and an instruction.
        context: String,
    },
}

/// Another place that explains a diagnostic, such as "defined here".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// The text that `span` lies in.
    pub file: FileId,
    /// The place.
    pub span: Span,
    /// What is there.
    pub message: String,
}

/// One finding about an input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// A stable name for the kind of finding, in kebab case, such as `undefined-value`.
    pub code: &'static str,
    /// What is wrong: one line, lower case, with no full stop.
    pub message: String,
    /// Where it is.
    pub place: Place,
    /// Other places that explain it.
    pub labels: Vec<Label>,
    /// The way out, or further facts.
    pub help: Vec<String>,
}

impl Diagnostic {
    /// A finding about the whole input. [`at`](Self::at) and its like give it a place.
    pub fn new(severity: Severity, code: &'static str, message: impl Into<String>) -> Self {
        Self { severity, code, message: message.into(), place: Place::Whole, labels: Vec::new(), help: Vec::new() }
    }

    /// An error.
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message)
    }

    /// A warning.
    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, message)
    }

    /// Places it in the input's text.
    pub fn at(self, span: Span) -> Self {
        self.in_file(FileId::MAIN, span)
    }

    /// Places it in the text of `file`.
    pub fn in_file(self, file: FileId, span: Span) -> Self {
        Self { place: Place::Text(file, span), ..self }
    }

    /// Places it in a binary file.
    pub fn in_binary(self, offset: Option<u64>, context: impl Into<String>) -> Self {
        Self { place: Place::Binary { offset, context: context.into() }, ..self }
    }

    /// Adds another place in the input's text.
    pub fn with_label(mut self, span: Span, message: impl Into<String>) -> Self {
        self.labels.push(Label { file: FileId::MAIN, span, message: message.into() });
        self
    }

    /// Adds a line of help.
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help.push(help.into());
        self
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]: {}", self.severity.name(), self.code, self.message)
    }
}

impl std::error::Error for Diagnostic {}

/// Everything found in one input.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    /// The findings.
    pub diagnostics: Vec<Diagnostic>,
    /// The texts other than the input that findings point into. `FileId(n)` is `files[n - 1]`.
    pub files: Vec<SourceFile>,
}

impl Report {
    /// Adds a finding.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// Adds a text that findings can point into.
    pub fn add_file(&mut self, file: SourceFile) -> FileId {
        self.files.push(file);
        FileId(self.files.len() as u32)
    }

    /// Whether the input is refused.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// Puts the findings in the order of the file, and drops repeats.
    pub fn sort(&mut self) {
        self.diagnostics.sort_by(|a, b| (&a.place, a.code, &a.message).cmp(&(&b.place, b.code, &b.message)));
        self.diagnostics.dedup();
    }
}

impl From<Vec<Diagnostic>> for Report {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self { diagnostics, files: Vec::new() }
    }
}

impl From<Diagnostic> for Report {
    fn from(diagnostic: Diagnostic) -> Self {
        vec![diagnostic].into()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.diagnostics.iter().try_for_each(|diagnostic| writeln!(f, "{diagnostic}"))
    }
}

impl std::error::Error for Report {}
