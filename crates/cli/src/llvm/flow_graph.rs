//! Finds the function that `irloom cfg` is to draw.

use crate::commands::no_function;
use crate::family::Job;
use irloom::Report;
use irloom::graph::Graph;
use irloom::llvm::text::Describer;
use irloom::llvm::{GlobalId, Module};

/// The global with this very name, or else the one that the text spells so, such as `@0` or `@"a\FF"`.
fn find(module: &Module, name: &[u8]) -> Option<GlobalId> {
    let bare = name.strip_prefix(b"@").unwrap_or(name);
    module.find_global(name).or_else(|| module.find_global(bare)).or_else(|| {
        let describer = Describer::new(module);
        module.globals().map(|(id, _)| id).find(|&id| describer.global(id).as_bytes().strip_prefix(b"@") == Some(bare))
    })
}

pub fn flow_graph(job: &Job, name: &[u8], report: &mut Report) -> Option<Graph> {
    let module = super::read(job, false, report);
    report.sort();
    let module = module.filter(|_| !report.has_errors())?;
    let graph = find(&module, name).and_then(|function| Graph::of_llvm(&module, function));
    if graph.is_none() {
        report.push(no_function(name));
    }
    job.discard(module);
    graph
}
