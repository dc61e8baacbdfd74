//! `irloom extract`.

use super::read;
use crate::Exit;
use crate::arguments::Common;
use crate::commands::run_on;
use crate::family::{Job, reported};
use crate::output::{Content, produce};
use irloom::llvm::text::{self, PrintOptions};
use irloom::llvm::{self, ExtractOptions, Module, bitcode};
use irloom::{Diagnostic, Family, Report};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Extract {
    /// The input; - is standard input
    file: PathBuf,
    /// The functions to keep: symbols, or demangled C++ or Rust names
    #[arg(required = true, value_name = "FUNCTION")]
    functions: Vec<String>,
    /// The output, which is bitcode if it ends in .bc and otherwise text; - is standard output
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    /// Also keep the definition of everything that the functions refer to, directly or not
    #[arg(long)]
    recursive: bool,
    /// Remove the debug info
    #[arg(long)]
    strip_debug: bool,
}

impl Extract {
    pub fn run(&self, common: &Common) -> Exit {
        run_on(common, &self.file, |job, report| {
            let module = self.cut(job, report);
            report.sort();
            let Some(module) = module.filter(|_| !report.has_errors()) else { return };
            if self.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("bc")) {
                produce(Some(&self.file), &self.output, Content::Binary, report, |report, out| {
                    reported(bitcode::write(&module), report).map_or(Ok(()), |bytes| out.write_all(&bytes))
                });
            } else {
                let mut how = PrintOptions::default();
                how.module_name = Some(job.name.into());
                produce(Some(&self.file), &self.output, Content::Text, report, |_, out| {
                    text::print(&module, &how, out)
                });
            }
            job.discard(module);
        })
    }

    /// Only what is kept is verified, so sound functions can be had from a broken module.
    fn cut(&self, job: &Job, report: &mut Report) -> Option<Module> {
        if job.format.family() != Family::Llvm {
            report.push(Diagnostic::error("wrong-family", "`extract` takes only LLVM IR"));
            return None;
        }
        let names: Vec<_> = self.functions.iter().map(String::as_bytes).collect();
        let mut module = read(job, (!self.recursive).then_some(&names), self.strip_debug, report)
            .filter(|_| !report.has_errors())?;
        let find = |name: &String| reported(llvm::find_function(&module, name), report);
        let roots: Vec<_> = self.functions.iter().filter_map(find).collect();
        if report.has_errors() {
            return None;
        }
        llvm::extract(&mut module, &roots, ExtractOptions::default().recursive(self.recursive));
        report.diagnostics.extend(llvm::verify(&module));
        Some(module)
    }
}
