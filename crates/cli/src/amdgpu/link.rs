//! `irloom as --link`.

use super::{Amdgpu, within};
use crate::family::{Job, Out, reported};
use crate::source;
use irloom::amdgpu::Object;
use irloom::base::{FileId, Place, SourceFile};
use irloom::{Diagnostic, Family, Format, Input, Report};
use std::io;
use std::path::{Path, PathBuf};

impl Amdgpu {
    /// Links the input with the files `more`.
    pub(super) fn link(&self, job: &Job, more: &[PathBuf], report: &mut Report, out: Out) -> io::Result<()> {
        let first = self.linkable(job, report);
        let inputs: Vec<_> = more.iter().map(|path| source::open(path)).collect();
        let names: Vec<_> = more.iter().map(|path| source::name(path)).collect();
        let mut objects = Vec::from_iter(first.map(|object| (job.name, object)));
        for ((path, name), input) in more.iter().zip(&names).zip(&inputs) {
            let mut own = Report::default();
            if let Some(input) = reported(input.as_ref().map_err(Report::clone), &mut own)
                && let Some(format) = reported(format_of(input, path), &mut own)
            {
                let job = Job { path, name, bytes: input, input, format, ..*job };
                objects.extend(self.linkable(&job, &mut own).map(|object| (job.name, object)));
            }
            absorb(report, own, name, input.as_deref().unwrap_or_default());
        }
        match &objects[..] {
            _ if report.has_errors() => {}
            [(_, object)] if object.linked => out.write_all(job.bytes)?,
            [(_, object)] => write_linked(object, report, out)?,
            _ if let Some(merged) = reported(Object::merge(&objects), report) => write_linked(&merged, report, out)?,
            _ => {}
        }
        job.discard(objects);
        Ok(())
    }

    /// Code is copied as it is, so a binary is checked only for what keeps a runtime from loading it.
    fn linkable<'a>(&self, job: &Job<'a>, report: &mut Report) -> Option<Object<'a>> {
        let object = self.object(job, report)?;
        if !job.format.is_text() {
            report.diagnostics.extend(object.check_notes().diagnostics);
        }
        Some(object)
    }
}

fn write_linked(object: &Object, report: &mut Report, out: Out) -> io::Result<()> {
    reported(object.link(), report).map_or(Ok(()), |linked| linked.write(out))
}

fn format_of(input: &Input, path: &Path) -> Result<Format, Report> {
    match Format::detect(input, Some(path), Some(Family::Amdgpu))? {
        format @ (Format::Text(Family::Amdgpu) | Format::Binary(Family::Amdgpu)) => Ok(format),
        _ => Err(Diagnostic::error("wrong-family", "this is no AMDGPU source or code object").into()),
    }
}

/// Adds the findings about another input, which is called `name`, to those about the first.
fn absorb(report: &mut Report, own: Report, name: &str, text: &[u8]) {
    let first = report.files.len() as u32 + 1;
    if own.diagnostics.iter().any(|finding| matches!(finding.place, Place::Text(..))) {
        report.add_file(SourceFile { name: name.into(), text: text.into() });
        report.files.extend(own.files);
    }
    for mut finding in own.diagnostics {
        finding.labels.iter_mut().for_each(|label| label.file.0 += first);
        report.push(match finding.place {
            Place::Text(file, span) => finding.in_file(FileId(first + file.0), span),
            _ => within(name, finding),
        });
    }
}
