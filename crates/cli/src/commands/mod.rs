//! irloom's own commands.

mod cfg;
mod check;
mod explain;
mod info;
mod man;

pub use cfg::{Cfg, cfg, no_function};
pub use check::check;
pub use explain::{Explain, explain};
pub use info::info;
pub use man::{Man, man};

use crate::arguments::{Arguments, As, Common, Dis};
use crate::family::{Families, Job};
use crate::output::{Content, produce};
use crate::{Exit, source};
use clap::CommandFactory;
use irloom::{Diagnostic, Family, Format, Input, Report};
use std::path::Path;

/// Opens the input at `path` and runs `work` on it. Returns the input, for the findings to quote.
fn examine(common: &Common, path: &Path, last: bool, work: impl FnOnce(&Job, &mut Report)) -> (Input, Report) {
    let input = match source::open(path) {
        Ok(input) => input,
        Err(report) => return (Vec::new().into(), report),
    };
    let mut report = Report::default();
    match Format::detect(&input, Some(path), common.format) {
        Ok(Format::Text(_) | Format::Binary(Family::Mlir | Family::Amdgpu)) if common.member.is_some() => {
            report.push(Diagnostic::error("no-member", "this file has no members").with_help("leave out --member"));
        }
        Ok(format) => {
            let (name, member, strict) = (&source::name(path), common.member.as_deref(), common.strict);
            let may_read = &|_: &Path| true;
            work(
                &Job { path, name, bytes: &input, input: &input, format, strict, member, may_read, last },
                &mut report,
            );
            if format.is_text() && common.format.is_none() && Family::of_text_file(path).is_none() {
                explain_guess(&mut report);
            }
        }
        Err(refusal) => report = refusal,
    }
    (input, report)
}

/// A syntax error in text whose language nothing names may only mean that it is in another.
fn explain_guess(report: &mut Report) {
    if let Some(first) = report.diagnostics.first_mut().filter(|first| first.code == "syntax") {
        first.help.push("this was read as LLVM IR; `--format mlir` and `--format amdgpu` name other languages".into());
    }
}

/// Runs a command that has one input, and shows its findings.
pub fn run_on(common: &Common, path: &Path, work: impl FnOnce(&Job, &mut Report)) -> Exit {
    let (input, report) = examine(common, path, true, work);
    let exit = common.messages().show(&source::name(path), &input, &report);
    // Unmapping takes time, and the program is about to end.
    std::mem::forget(input);
    exit
}

pub fn assemble(common: &Common, As { file, output, families, options }: &As) -> Exit {
    run_on(common, file, |job, report| {
        let path = match output {
            Some(path) => path,
            None if source::is_standard(file) => file,
            None => &file.with_extension(Families::extension(options, job)),
        };
        if output.is_none() && path == file && !source::is_standard(file) {
            let error = Diagnostic::error("output-is-input", "the default output would replace the input");
            return report.push(error.with_help("name the output with -o"));
        }
        produce(Some(file), path, Content::Binary, report, |report, out| families.assemble(options, job, report, out));
    })
}

pub fn disassemble(common: &Common, Dis { file, output, families, options }: &Dis) -> Exit {
    run_on(common, file, |job, report| {
        produce(Some(file), output, Content::Text, report, |report, out| {
            families.disassemble(options, job, report, out)
        });
    })
}

pub fn completions(common: &Common, shell: clap_complete::Shell) -> Exit {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "irloom", &mut script);
    print(common, &script)
}

/// Runs a command that has no input, and prints `text`.
fn print(common: &Common, text: &[u8]) -> Exit {
    let mut report = Report::default();
    produce(None, Path::new("-"), Content::Text, &mut report, |_, out| out.write_all(text));
    common.messages().show("irloom", &[], &report)
}
