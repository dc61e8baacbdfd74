//! Exceptions.

use crate::data::{Data, Record, record};
use irloom::base::Place;
use irloom::{File, Finding, Report};
use pyo3::PyErrArguments;
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use std::fmt::Display;
use std::io;
use std::path::Path;

pyo3::import_exception!(irloom._errors, Error);
pyo3::import_exception!(irloom._errors, BuildError);
pyo3::import_exception!(irloom._errors, HandleError);

static DIAGNOSTIC: Record = Record::new("irloom._errors", "Diagnostic");

/// A tuple of `irloom.Diagnostic`.
pub fn diagnostics(findings: &[Finding]) -> Data {
    Data::tuple(findings.iter().map(|finding| {
        let (diagnostic, position) = (&finding.diagnostic, finding.position);
        let (offset, context) = match &diagnostic.place {
            Place::Binary { offset, context } => (*offset, Some(context.as_str()).filter(|text| !text.is_empty())),
            Place::Whole | Place::Text(..) => (None, None),
        };
        record!(
            DIAGNOSTIC,
            diagnostic.severity.name(),
            diagnostic.code,
            diagnostic.message.as_str(),
            finding.file.as_str(),
            position.map(|position| position.line),
            position.map(|position| position.column),
            offset,
            context,
            Data::tuple(diagnostic.help.iter().map(String::as_str)),
            finding.to_string(),
        )
    }))
}

struct Refusal(irloom::Error);

impl PyErrArguments for Refusal {
    fn arguments(self, py: Python<'_>) -> Py<PyAny> {
        let arguments = (diagnostics(self.0.findings()),).into_pyobject(py);
        arguments.map_or_else(|error| error.into_value(py).into_any(), |tuple| tuple.into_any().unbind())
    }
}

/// `irloom.Error`
pub fn refused(error: irloom::Error) -> PyErr {
    Error::new_err(Refusal(error))
}

/// `irloom.Error`, for a report about `file` that has errors.
pub fn refused_in(file: &File, report: impl Into<Report>) -> PyErr {
    file.locate(report).map_or_else(refused, |_| PyValueError::new_err(format!("{} was refused", file.name())))
}

/// `irloom.Error`, for a report about a string that was passed as an argument.
pub fn refused_text(text: &[u8], report: impl Into<Report>) -> PyErr {
    File::from_bytes("<argument>", text).map_or_else(refused, |file| refused_in(&file, report))
}

/// `irloom.BuildError`
pub fn mistake(message: impl Display) -> PyErr {
    BuildError::new_err(message.to_string())
}

pub fn erased(what: &str) -> PyErr {
    HandleError::new_err(format!("this {what} has been erased"))
}

pub fn foreign(what: &str, whole: &str) -> PyErr {
    HandleError::new_err(format!("this {what} belongs to another {whole}"))
}

/// The `OSError` that Python's own `open` would raise, such as `FileNotFoundError`.
pub fn os_error(path: &Path, error: io::Error) -> PyErr {
    let Some(number) = error.raw_os_error().filter(|_| cfg!(unix)) else { return error.into() };
    let message = error.to_string();
    let reason = message.split(" (os error").next().unwrap_or_default().to_owned();
    PyOSError::new_err((number, reason, path.as_os_str().to_owned()))
}
