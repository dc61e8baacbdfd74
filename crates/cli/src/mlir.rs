//! The commands for MLIR.

use crate::commands::no_function;
use crate::facts::Facts;
use crate::family::{Commands, Job, Out, reported};
use irloom::base::{LineIndex, Place};
use irloom::graph::Graph;
use irloom::mlir::{self, Bytes, Module, NEWEST_VERSION, PrintOptions, Printer, ReadOptions, WriteOptions};
use irloom::{Diagnostic, Report, Severity};
use std::sync::Arc;
use std::{fs, io};

const STRIPS_ONLY_MLIR: &str = "`--no-locations` takes only MLIR; LLVM IR has `--strip-debug`";

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "MLIR")]
pub struct Mlir {
    /// Load the table of a dialect of your own
    #[arg(long, value_name = "FILE", value_parser = read_table)]
    dialect_table: Vec<Arc<str>>,
    /// Read with the tables for this producer, such as MLIR22.1.8, whatever the file says
    #[arg(long, value_name = "PRODUCER")]
    assume_producer: Option<String>,
}

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "MLIR")]
pub struct AsOptions {
    /// The version of the bytecode to write [default: the input's, or the newest]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..=i64::from(NEWEST_VERSION)))]
    bytecode_version: Option<u8>,
    /// The release to write for, such as MLIR19.1.7 [default: the input's, or MLIR 22]
    #[arg(long)]
    producer: Option<String>,
    /// Leave out the locations of operations and arguments
    #[arg(long)]
    no_locations: bool,
}

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "MLIR")]
pub struct DisOptions {
    /// Leave out the locations of operations and arguments
    #[arg(long)]
    no_locations: bool,
    /// Spell out each attribute and type where it is used
    #[arg(long)]
    no_aliases: bool,
}

fn read_table(path: &str) -> Result<Arc<str>, String> {
    let text = fs::read_to_string(path).map_err(|error| error.to_string())?;
    let Err(report) = mlir::Tables::default().add(&text) else { return Ok(text.into()) };
    let lines = LineIndex::new(text.as_bytes());
    let describe = |error: &Diagnostic| match error.place {
        Place::Text(_, span) => format!("\n  {path}:{}: {}", lines.position(span.start).line, error.message),
        _ => format!("\n  {}", error.message),
    };
    Err(format!("the table is malformed{}", report.diagnostics.iter().map(describe).collect::<String>()))
}

impl Mlir {
    /// Reads the input. After errors in text there is still a module, which is good only for verifying.
    fn read(&self, job: &Job, locations: bool, report: &mut Report) -> Option<Module> {
        let mut options = ReadOptions {
            producer: self.assume_producer.clone(),
            file_name: locations.then(|| job.name.into()),
            ..ReadOptions::default()
        };
        reported(self.dialect_table.iter().try_for_each(|table| options.tables.add(table)), report)?;
        if mlir::is_bytecode(job.bytes) {
            return reported(mlir::read(Bytes::from_owner(job.input.clone()), &options), report);
        }
        let (module, findings) = mlir::parse_recovering(job.bytes, &options);
        report.diagnostics.extend(findings.diagnostics);
        Some(module)
    }

    fn read_whole(&self, job: &Job, locations: bool, report: &mut Report) -> Option<Module> {
        self.read(job, locations, report).filter(|_| !report.has_errors())
    }
}

/// Whether `path`, such as `f`, `@outer::@f` or `::f`, names `op`.
fn is_called(module: &Module, op: mlir::Op, mut path: &[u8]) -> bool {
    let outwards = std::iter::successors(Some(op), |&op| module.ir.parent_op(op));
    let mut names = outwards.filter_map(|op| module.symbol_name(op));
    while let Some(rest) = module.symbol_name(op).and_then(|_| path.strip_suffix(names.next()?)) {
        match rest.strip_suffix(b"@").unwrap_or(rest) {
            b"" => return true,
            b"::" => return names.next().is_none(),
            [outer @ .., b':', b':'] => path = outer,
            _ => break,
        }
    }
    false
}

fn add_faults(job: &Job, faults: Report, report: &mut Report) {
    report.diagnostics.extend(faults.diagnostics);
    if !mlir::is_bytecode(job.bytes) {
        report.sort();
    }
}

impl Commands for Mlir {
    type AsOptions = AsOptions;
    type DisOptions = DisOptions;

    fn extension(_: &AsOptions) -> &'static str {
        "mlirbc"
    }

    fn exclusive(options: &AsOptions) -> Option<&'static str> {
        options.no_locations.then_some(STRIPS_ONLY_MLIR)
    }

    fn exclusive_in_dis(options: &DisOptions) -> Option<&'static str> {
        options.no_locations.then_some(STRIPS_ONLY_MLIR)
    }

    fn check(&self, job: &Job, report: &mut Report) {
        let Some(module) = self.read(job, false, report) else { return };
        add_faults(job, mlir::verify(&module), report);
        report.diagnostics.extend(module.opaque_note());
        if !report.has_errors() {
            let message = "the rules that hold in every dialect are met; the dialects' own verifiers were not run";
            report.push(Diagnostic::new(Severity::Note, "generic-rules-only", message));
        }
        job.discard(module);
    }

    fn assemble(&self, options: &AsOptions, job: &Job, report: &mut Report, out: Out) -> io::Result<()> {
        let Some(mut module) = self.read(job, !options.no_locations, report) else { return Ok(()) };
        if options.no_locations {
            module.ir.strip_locations();
        }
        let target = WriteOptions { version: options.bytecode_version, producer: options.producer.clone() };
        let (faults, bytecode) = mlir::verify_and_write(&module, &target);
        add_faults(job, faults, report);
        if !report.has_errors()
            && let Some(bytecode) = reported(bytecode.map_err(|error| *error), report)
        {
            bytecode.write_to(out)?;
            report.diagnostics.extend(bytecode.note().cloned());
        }
        job.discard(module);
        Ok(())
    }

    fn disassemble(&self, options: &DisOptions, job: &Job, report: &mut Report, out: Out) -> io::Result<()> {
        let Some(module) = self.read_whole(job, !options.no_locations, report) else { return Ok(()) };
        let options = PrintOptions { locations: !options.no_locations, aliases: !options.no_aliases };
        if let Some(printer) = reported(Printer::new(&module, options).map_err(|error| *error), report) {
            printer.write_to(out)?;
            report.diagnostics.extend(module.opaque_note());
        }
        job.discard(module);
        Ok(())
    }

    fn flow_graph(&self, job: &Job, name: &[u8], report: &mut Report) -> Option<Graph> {
        let module = self.read_whole(job, false, report)?;
        let has_body = |op| module.ir.regions(op).iter().any(|&region| !module.ir.blocks(region).is_empty());
        let found: Vec<_> = module.ir.walk().ops().filter(|&op| has_body(op) && is_called(&module, op, name)).collect();
        let graph = match found[..] {
            [function] => Graph::of_mlir(&module, function).map_err(|error| *error),
            [] => Err(no_function(name)),
            _ => Err(Diagnostic::error("ambiguous-function", format!("{} symbols have this name", found.len()))
                .with_help(
                    "name the symbol around it too, as in `kernels::main`, or write `::main` for the outermost",
                )),
        };
        job.discard(module);
        reported(graph, report)
    }

    fn info(&self, job: &Job, report: &mut Report, facts: &mut Facts) {
        let Some(module) = self.read_whole(job, false, report) else { return };
        let (info, version) = (module.info(), module.bytecode_version());
        facts.add("format", if version.is_some() { "MLIR bytecode" } else { "MLIR text" });
        facts.add("version", version);
        facts.add("producer", version.map(|_| module.producer()));
        facts.add("bytes", job.bytes.len());
        facts.table("sections", ["name", "bytes"], &info.sections, |&(name, bytes)| [name.into(), bytes.into()]);
        facts.add("dense_element_bytes", info.dense_bytes);
        facts.table("resources", ["owner", "key", "bytes"], &info.resources, |(owner, key, bytes)| {
            [owner.into(), key.into(), (*bytes).into()]
        });
        facts.table("dialects", ["name", "operations", "table", "opaque_values"], &info.dialects, |it| {
            [it.name.as_str().into(), it.operations.into(), it.has_table.into(), it.opaque.into()]
        });
        facts.table("operations", ["name", "count"], &info.operations, |(name, count)| [name.into(), (*count).into()]);
        facts.table("symbols", ["name", "operation"], &info.symbols, |(name, operation)| {
            [name.into(), operation.into()]
        });
        job.discard((module, info));
    }
}
