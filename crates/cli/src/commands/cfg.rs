//! `irloom cfg`.

use super::run_on;
use crate::arguments::Common;
use crate::family::Families;
use crate::output::{Content, produce};
use crate::{Exit, usage_error};
use irloom::Diagnostic;
use std::ffi::OsString;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Cfg {
    /// The input; - is standard input
    file: PathBuf,
    /// The function's name
    function: OsString,
    /// The output: .svg, or .dot or .gv for DOT; - is standard output
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    /// Write DOT, whatever the output is called
    #[arg(long)]
    dot: bool,
    /// Show only the names of the blocks
    #[arg(long)]
    no_instructions: bool,
    #[command(flatten)]
    families: Families,
}

pub fn no_function(name: &[u8]) -> Diagnostic {
    let message = format!("no function with a body is called `{}`", name.escape_ascii());
    Diagnostic::error("no-function", message).with_help("`irloom info` lists the symbols")
}

pub fn cfg(common: &Common, Cfg { file, function, output, dot, no_instructions, families }: &Cfg) -> Exit {
    let extension = output.extension().map(|extension| extension.to_string_lossy().to_lowercase());
    let dot = match extension.as_deref() {
        _ if *dot => true,
        Some("dot" | "gv") => true,
        Some("svg") | None => false,
        Some(other) => return usage_error(format!("`cfg` writes .svg, .dot or .gv, not .{other}")),
    };
    run_on(common, file, |job, report| {
        let Some(mut graph) = families.flow_graph(job, function.as_encoded_bytes(), report) else { return };
        if *no_instructions {
            graph.clear_lines();
        }
        match if dot { Ok(graph.to_dot()) } else { graph.to_svg() } {
            Ok(text) => produce(Some(file), output, Content::Text, report, |_, out| out.write_all(text.as_bytes())),
            Err(refusal) => report.diagnostics.extend(refusal.diagnostics),
        }
    })
}
