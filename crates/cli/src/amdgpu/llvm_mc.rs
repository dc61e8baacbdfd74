//! `irloom llvm-mc`: that tool's flags and output, for the target `amdgcn`.

use crate::family::Out;
use crate::messages::Messages;
use crate::output::{Content, produce};
use crate::{Exit, source};
use clap::{Parser, ValueEnum};
use irloom::IncludeFolders;
use irloom::amdgpu::{self, Dialect, Options, Target, Triple};
use irloom::{Report, Severity};
use std::ffi::OsString;
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum FileType {
    Asm,
    Obj,
    Null,
}

/// Assembles and disassembles AMDGPU code as llvm-mc does. Flags may have one dash or two
#[derive(Parser)]
#[command(name = "llvm-mc", version, no_binary_name = true, args_override_self = true)]
struct Flags {
    /// The input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// The output
    #[arg(short, long = "o", default_value = "-", allow_hyphen_values = true)]
    output: PathBuf,
    /// The triple
    #[arg(long, visible_alias = "arch", default_value = "amdgcn", value_parser = |text: &str| Triple::new(text).map_err(super::explain))]
    triple: Triple,
    /// The processor
    #[arg(long, default_value = "generic", value_parser = |text: &str| super::processor(if text.is_empty() { "generic" } else { text }))]
    mcpu: String,
    /// Features to turn on or off
    #[arg(long, allow_hyphen_values = true, value_delimiter = ',')]
    mattr: Vec<String>,
    /// What to write
    #[arg(long, value_enum, default_value = "asm")]
    filetype: FileType,
    /// List each instruction's bytes
    #[arg(long)]
    show_encoding: bool,
    /// Read bytes given as numbers, and list their instructions
    #[arg(long, overrides_with = "assemble")]
    disassemble: bool,
    /// Read assembly, which is the default
    #[arg(long)]
    assemble: bool,
    /// A folder to search for included files
    #[arg(short = 'I', long = "I")]
    include: Vec<PathBuf>,
    /// Set a symbol, as NAME=VALUE
    #[arg(long, value_parser = super::definition)]
    defsym: Vec<(String, i64)>,
    /// The code object version, if the source names none
    #[arg(long, value_parser = clap::value_parser!(u8).range(4..=6))]
    amdhsa_code_object_version: Option<u8>,
    /// The version of the line tables and call frames
    #[arg(long, value_parser = clap::value_parser!(u8).range(2..=5))]
    dwarf_version: Option<u8>,
    /// Treat warnings as errors
    #[arg(long)]
    fatal_warnings: bool,
    /// Show no warnings
    #[arg(long)]
    no_warn: bool,
}

pub fn llvm_mc(words: &[OsString]) -> Exit {
    let flags: Flags = match crate::tool_flags::parse_flags(words) {
        Ok(flags) => flags,
        Err(exit) => return exit,
    };
    let (input, mut report) = match source::open(&flags.file) {
        Ok(input) => (input, Report::default()),
        Err(report) => return Messages::LLVM.show(&source::name(&flags.file), &[], &report),
    };
    flags.run(&input, &mut report);
    Messages::LLVM.show(&source::name(&flags.file), &input, &report)
}

impl Flags {
    /// The target, and the features that exist. An unknown one is only warned of.
    fn target(&self, report: &mut Report) -> (Option<Target>, String) {
        let (mut target, mut known) = (Target::new(&self.mcpu).ok(), Vec::new());
        for feature in &self.mattr {
            match target.clone().map(|target| target.with_features(feature)).transpose() {
                Ok(changed) => {
                    target = changed;
                    known.push(feature.as_str());
                }
                Err(error) => report.push(irloom::Diagnostic { severity: Severity::Warning, ..error }),
            }
        }
        (target, known.join(","))
    }

    fn run(&self, input: &[u8], report: &mut Report) {
        let (target, features) = self.target(report);
        let options = Options {
            processor: Some(&self.mcpu),
            features: &features,
            triple: Some(self.triple.clone()),
            version: self.amdhsa_code_object_version,
            dwarf_version: self.dwarf_version,
            dialect: Dialect::Llvm,
            symbols: &self.defsym,
            includes: Some(&IncludeFolders::new(&self.file, &self.include)),
        };
        if self.filetype != FileType::Asm && !self.disassemble {
            let (object, found) = amdgpu::assemble(input, &options);
            self.add_findings(found, report);
            if let Some(object) = object.filter(|_| !report.has_errors()) {
                let is_wanted = self.filetype == FileType::Obj;
                let content = if is_wanted { Content::Binary } else { Content::Text };
                let write = |_: &mut Report, out: Out| if is_wanted { object.write(out) } else { Ok(()) };
                produce(Some(&self.file), &self.output, content, report, write);
            }
            return;
        }
        // A listing on standard output goes on after an error, but no file appears.
        produce(Some(&self.file), &self.output, Content::Text, report, |report, out| {
            let (written, found) = match target.filter(|_| self.disassemble) {
                Some(target) => {
                    let (listing, found) = amdgpu::list_bytes(input, &target, self.show_encoding);
                    (out.write_all(&listing), found)
                }
                None => amdgpu::list_to(input, &options, self.show_encoding, out),
            };
            self.add_findings(found, report);
            written.and_then(|()| out.flush())
        });
    }

    fn add_findings(&self, found: Report, report: &mut Report) {
        report.diagnostics.extend(found.diagnostics);
        report.files = found.files;
        report.diagnostics.retain(|finding| !self.no_warn || finding.severity != Severity::Warning);
        let warnings = report.diagnostics.iter_mut().filter(|finding| finding.severity == Severity::Warning);
        warnings.filter(|_| self.fatal_warnings).for_each(|warning| warning.severity = Severity::Error);
    }
}
