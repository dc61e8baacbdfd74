//! The commands for the `llvm` family.

use crate::family::{Commands, Job, NoOptions, Out, left_out};
use irloom::Report;
use serde_json::Value;
use std::io;

#[derive(clap::Args)]
#[group(skip)]
pub struct Llvm {}

impl Commands for Llvm {
    type AsOptions = NoOptions;
    type DisOptions = NoOptions;

    fn extension(_: &NoOptions) -> &'static str {
        "bc"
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

pub fn llvm_as(_words: &[std::ffi::OsString]) -> crate::Exit {
    crate::usage_error("this irloom was built without `llvm-as`".into())
}

pub fn llvm_dis(_words: &[std::ffi::OsString]) -> crate::Exit {
    crate::usage_error("this irloom was built without `llvm-dis`".into())
}
