//! The commands for the `mlir` family.

use crate::family::{Commands, Job, NoOptions, Out, left_out};
use irloom::Report;
use serde_json::Value;
use std::io;

#[derive(clap::Args)]
#[group(skip)]
pub struct Mlir {}

impl Commands for Mlir {
    type AsOptions = NoOptions;
    type DisOptions = NoOptions;

    fn extension(_: &NoOptions) -> &'static str {
        "mlirbc"
    }

    fn check(&self, job: &Job, report: &mut Report) {
        left_out(job, report, ());
    }

    fn assemble(&self, _: &NoOptions, job: &Job, report: &mut Report, _: Out) -> io::Result<()> {
        left_out(job, report, Ok(()))
    }

    fn disassemble(&self, _: &NoOptions, job: &Job, report: &mut Report, _: Out) -> io::Result<()> {
        left_out(job, report, Ok(()))
    }

    fn info(&self, job: &Job, report: &mut Report) -> Value {
        left_out(job, report, Value::Null)
    }
}
