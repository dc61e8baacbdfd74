//! The commands for the `llvm` family.

mod extract;
mod facts;
mod flow_graph;
mod modules;
mod tools;

pub use extract::Extract;
pub use tools::{llvm_as, llvm_dis};

use crate::facts::Facts;
use crate::family::{Commands, Job, Out, reported};
use irloom::graph::Graph;
use irloom::llvm::text::{self, PrintOptions};
use irloom::llvm::{self, Member, Module, bitcode};
use irloom::{Diagnostic, Report, Severity};
use std::io;

const STRIPS_ONLY_LLVM: &str = "`--strip-debug` takes only LLVM IR; MLIR has `--no-locations`";

#[derive(clap::Args)]
#[group(skip)]
pub struct Llvm {}

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "LLVM IR")]
pub struct AsOptions {
    /// Remove the debug info
    #[arg(long)]
    strip_debug: bool,
}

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

/// The one module that a job is about, if it could be read at all. Only `check` speaks of old syntax.
fn read(job: &Job, wanted: modules::Wanted, strip_debug: bool, report: &mut Report) -> Option<Module> {
    let mut module = modules::only(job, wanted, report)?;
    report.diagnostics.retain(|diagnostic| diagnostic.severity != Severity::Note);
    if strip_debug {
        llvm::strip_debug_info(&mut module);
    }
    Some(module)
}

impl Commands for Llvm {
    type AsOptions = AsOptions;
    type DisOptions = DisOptions;

    fn extension(_: &AsOptions) -> &'static str {
        "bc"
    }

    fn exclusive(options: &AsOptions) -> Option<&'static str> {
        options.strip_debug.then_some(STRIPS_ONLY_LLVM)
    }

    fn exclusive_in_dis(options: &DisOptions) -> Option<&'static str> {
        options.strip_debug.then_some(STRIPS_ONLY_LLVM)
    }

    fn check(&self, job: &Job, report: &mut Report) {
        modules::each(job, report, |module, _, _, report| report.diagnostics.extend(llvm::verify(module)));
        report.sort();
    }

    fn assemble(&self, options: &AsOptions, job: &Job, report: &mut Report, out: Out) -> io::Result<()> {
        let Some(module) = read(job, None, options.strip_debug, report) else { return Ok(()) };
        report.diagnostics.extend(llvm::verify(&module));
        report.sort();
        let is_error = |finding: &Diagnostic| finding.severity == Severity::Error;
        if report.diagnostics.iter().filter(|finding| is_error(finding)).all(llvm::is_about_debug_info)
            && let Some(last) = report.diagnostics.iter_mut().rfind(|finding| is_error(finding))
        {
            last.help.push("`--strip-debug` writes the module without its debug info".into());
        }
        let bytes = (!report.has_errors()).then(|| reported(bitcode::write(&module), report));
        job.discard(module);
        bytes.flatten().map_or(Ok(()), |bytes| out.write_all(&bytes))
    }

    fn disassemble(&self, options: &DisOptions, job: &Job, report: &mut Report, out: Out) -> io::Result<()> {
        let module = read(job, None, options.strip_debug, report);
        report.sort();
        let Some(module) = module.filter(|_| !report.has_errors()) else { return Ok(()) };
        let mut how = PrintOptions::default();
        (how.module_name, how.use_list_orders) = (Some(job.name.into()), options.use_list_orders);
        let written = text::print(&module, &how, out);
        job.discard(module);
        written
    }

    fn flow_graph(&self, job: &Job, name: &[u8], report: &mut Report) -> Option<Graph> {
        flow_graph::flow_graph(job, name, report)
    }

    fn info(&self, job: &Job, report: &mut Report, facts: &mut Facts) {
        let describe = |module: &Module, member: Option<&Member<'_>>, is_alone: bool, _: &mut Report| {
            let mut own = if is_alone { facts.clone() } else { facts.of_member() };
            facts::add(&mut own, module, member);
            (own, is_alone)
        };
        let mut all = modules::each(job, report, describe);
        match all.pop_if(|(_, is_alone)| *is_alone) {
            Some((only, _)) => *facts = only,
            None => facts.members(all.into_iter().map(|(member, _)| member).collect()),
        }
    }
}
