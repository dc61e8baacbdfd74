//! Lists each call in a file of LLVM IR, with its place in the source: `cargo run --example call_graph FILE`.

use irloom::llvm::Module;
use irloom::llvm::analysis::{CallGraph, Callee, source_locations};
use std::error::Error;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

fn main() -> ExitCode {
    let Some(path) = std::env::args_os().nth(1) else {
        eprintln!("usage: call_graph FILE");
        return ExitCode::from(2);
    };
    if let Err(error) = list_file(path.as_ref(), &mut io::stdout().lock()) {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

/// Writes a line for each call in text, bitcode, an object file or an archive.
pub fn list_file(path: &Path, out: &mut impl Write) -> Result<(), Box<dyn Error>> {
    for (member, module) in irloom::open(path)?.llvm_modules()? {
        if !member.is_empty() {
            writeln!(out, "{member}:")?;
        }
        list_calls(&module?.value, out)?;
    }
    Ok(())
}

fn list_calls(module: &Module, out: &mut impl Write) -> io::Result<()> {
    let text = String::from_utf8_lossy;
    for site in CallGraph::new(module).calls() {
        let callee = match site.callee {
            Callee::Global(global) => text(module.name(global)),
            Callee::Indirect => "(a pointer)".into(),
            Callee::InlineAsm => "(assembly)".into(),
        };
        write!(out, "{} -> {callee}", text(module.name(site.caller)))?;
        if let Some(location) = module[site.caller].body().and_then(|body| body.location(site.inst)) {
            for (depth, place) in source_locations(module, location).enumerate() {
                let lead = if depth == 0 { " at" } else { ", inlined at" };
                write!(out, "{lead} {}:{} in {}", text(place.file), place.line, text(place.function))?;
            }
        }
        writeln!(out)?;
    }
    Ok(())
}
