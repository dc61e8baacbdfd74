//! Finds the function that `irloom cfg` is to draw.

use crate::commands::no_function;
use crate::family::{Job, reported};
use irloom::Report;
use irloom::graph::Graph;
use irloom::llvm::{GlobalKind, find_function};

pub fn flow_graph(job: &Job, name: &[u8], report: &mut Report) -> Option<Graph> {
    let module = super::read(job, None, false, report);
    report.sort();
    let module = module.filter(|_| !report.has_errors())?;
    let function = reported(find_function(&module, name), report)?;
    let function = match module[function].kind {
        GlobalKind::Alias(target) => module.global_at(target).unwrap_or(function),
        _ => function,
    };
    let graph = Graph::of_llvm(&module, function);
    if graph.is_none() {
        report.push(no_function(name));
    }
    job.discard(module);
    graph
}
