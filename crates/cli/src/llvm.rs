//! The commands for the `llvm` family.

use crate::family::{Commands, Job, NoOptions, Out, left_out};
use irloom::llvm::text::{self, PrintOptions};
use irloom::llvm::{self, Module};
use irloom::{Report, Severity};
use serde_json::Value;
use std::io;

#[derive(clap::Args)]
#[group(skip)]
pub struct Llvm {}

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "LLVM IR")]
pub struct DisOptions {
    /// Remove the debug info
    #[arg(long)]
    strip_debug: bool,
    /// Print the `uselistorder` directives
    #[arg(long)]
    use_list_orders: bool,
}

fn read(job: &Job, report: &mut Report) -> Module {
    let parsed = text::parse(job.bytes, text::Options::default().strict(job.strict));
    report.diagnostics.extend(parsed.diagnostics);
    parsed.module
}

impl Commands for Llvm {
    type AsOptions = NoOptions;
    type DisOptions = DisOptions;

    fn extension(_: &NoOptions) -> &'static str {
        "bc"
    }

    fn check(&self, job: &Job, report: &mut Report) {
        let module = read(job, report);
        report.diagnostics.extend(llvm::verify(&module));
        report.sort();
        job.discard(module);
    }

    fn assemble(&self, _: &NoOptions, job: &Job, report: &mut Report, _: Out) -> io::Result<()> {
        left_out(job, report, Ok(()))
    }

    fn disassemble(&self, options: &DisOptions, job: &Job, report: &mut Report, out: Out) -> io::Result<()> {
        let mut module = read(job, report);
        report.diagnostics.retain(|diagnostic| diagnostic.severity != Severity::Note);
        if report.has_errors() {
            return Ok(());
        }
        if options.strip_debug {
            llvm::strip_debug_info(&mut module);
        }
        let mut how = PrintOptions::default();
        (how.module_name, how.use_list_orders) = (Some(job.name.into()), options.use_list_orders);
        let written = text::print(&module, &how, out);
        job.discard(module);
        written
    }

    fn info(&self, job: &Job, report: &mut Report) -> Value {
        left_out(job, report, Value::Null)
    }
}

pub fn llvm_as(_words: &[std::ffi::OsString]) -> crate::Exit {
    crate::usage_error("this irloom was built without `llvm-as`".into())
}

pub fn llvm_dis(_words: &[std::ffi::OsString]) -> crate::Exit {
    crate::usage_error("this irloom was built without `llvm-dis`".into())
}
