//! `irloom llvm-as` and `irloom llvm-dis`: those tools' flags, output names and messages.

use crate::messages::Messages;
use crate::output::{Content, produce};
use crate::tool_flags::parse_flags;
use crate::{Exit, source};
use clap::Parser;
use irloom::llvm::layout::DataLayout;
use irloom::llvm::text::{self, PrintOptions};
use irloom::llvm::{self, Module, bitcode};
use irloom::{Diagnostic, Report, Severity};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Assembles LLVM IR as llvm-as does. Flags may have one dash or two
#[derive(Parser)]
#[command(name = "llvm-as", version, no_binary_name = true, args_override_self = true)]
struct AsFlags {
    /// The input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// The output; by default, the input's name with `.bc` in place of `.ll`
    #[arg(short, long = "o", allow_hyphen_values = true)]
    output: Option<PathBuf>,
    /// Write even to a terminal
    #[arg(short)]
    force: bool,
    /// Write nothing
    #[arg(long)]
    disable_output: bool,
    /// Write the module even if it is invalid
    #[arg(long)]
    disable_verify: bool,
    /// Use this data layout in place of the module's
    #[arg(long, value_parser = |text: &str| DataLayout::parse(text.as_bytes()))]
    data_layout: Option<DataLayout>,
    /// Keep the `uselistorder` directives of values in functions
    #[arg(long, num_args = 0..=1, require_equals = true, action = clap::ArgAction::Set, value_parser = clap::builder::BoolishValueParser::new(), default_value = "true", default_missing_value = "true")]
    preserve_bc_uselistorder: bool,
}

/// Prints bitcode as llvm-dis does. Flags may have one dash or two
#[derive(Parser)]
#[command(name = "llvm-dis", version, no_binary_name = true, args_override_self = true)]
struct DisFlags {
    /// The inputs
    #[arg(default_value = "-")]
    files: Vec<PathBuf>,
    /// The output; by default, the input's name with `.ll` in place of `.bc`
    #[arg(short, long = "o", allow_hyphen_values = true)]
    output: Option<PathBuf>,
    /// Has no effect, as the output is text
    #[arg(short)]
    force: bool,
    /// Write nothing
    #[arg(long)]
    disable_output: bool,
    /// Print the `uselistorder` directives
    #[arg(long, num_args = 0..=1, require_equals = true, action = clap::ArgAction::Set, value_parser = clap::builder::BoolishValueParser::new(), default_value = "false", default_missing_value = "true")]
    preserve_ll_uselistorder: bool,
}

/// Opens `path`, runs `work` on it, and shows what that found.
fn with_input(path: &Path, work: impl FnOnce(&[u8], &mut Report)) -> Exit {
    let (input, mut report) =
        source::open(path).map_or_else(|report| (None, report), |input| (Some(input), Report::default()));
    if let Some(input) = &input {
        work(input, &mut report);
    }
    report.sort();
    Messages::LLVM.show(&source::name(path), input.as_deref().unwrap_or_default(), &report)
}

/// The input's name without `old` at its end, and with `new`. Standard input leads to standard output.
fn renamed(input: &Path, old: &str, new: &str) -> PathBuf {
    let stem = if input.extension().is_some_and(|extension| extension == old) {
        input.with_extension("")
    } else {
        input.into()
    };
    if source::is_standard(input) { stem } else { stem.with_added_extension(new) }
}

/// Gives the errors that are left when, as in LLVM, debug info that has any fault is dropped with a warning.
fn verify_or_strip(module: &mut Module, report: &mut Report) -> Vec<Diagnostic> {
    let (about_debug_info, others): (Vec<_>, _) = llvm::verify(module).into_iter().partition(llvm::is_about_debug_info);
    if let Some(first) = about_debug_info.into_iter().next() {
        report.push(Diagnostic {
            severity: Severity::Warning,
            message: format!("ignoring the debug info: {}", first.message),
            ..first
        });
        llvm::strip_debug_info(module);
    } else if !llvm::has_current_debug_version(module) {
        llvm::strip_debug_info(module);
    }
    others
}

pub fn llvm_as(words: &[OsString]) -> Exit {
    let flags: AsFlags = match parse_flags(words) {
        Ok(flags) => flags,
        Err(exit) => return exit,
    };
    with_input(&flags.file, |input, report| {
        let text::Parsed { mut module, diagnostics } = text::parse(input, text::Options::default().strict(true));
        report.diagnostics = diagnostics;
        module.data_layout = flags.data_layout.unwrap_or(module.data_layout);
        module.source_filename.get_or_insert_with(|| source::name(&flags.file).as_bytes().into());
        let errors = verify_or_strip(&mut module, report);
        report.diagnostics.extend(errors.into_iter().filter(|_| !flags.disable_verify));
        if !flags.preserve_bc_uselistorder {
            module.globals_mut().filter_map(|global| global.body_mut()).for_each(|body| body.use_list_orders.clear());
        }
        if !report.has_errors() && !flags.disable_output {
            let path = flags.output.unwrap_or_else(|| renamed(&flags.file, "ll", "bc"));
            match bitcode::write(&module) {
                Ok(bytes) => {
                    let content = if flags.force { Content::Text } else { Content::Binary };
                    produce(Some(&flags.file), &path, content, report, |_, out| out.write_all(&bytes));
                }
                Err(errors) => report.diagnostics.extend(errors.diagnostics),
            }
        }
        std::mem::forget(module);
    })
}

pub fn llvm_dis(words: &[OsString]) -> Exit {
    let flags: DisFlags = match parse_flags(words) {
        Ok(flags) => flags,
        Err(exit) => return exit,
    };
    if flags.files.len() > 1 && flags.output.is_some() {
        return crate::usage_error("`-o` goes with one input".into());
    }
    let exits = flags.files.iter().map(|file| {
        with_input(file, |input, report| {
            flags
                .print_modules(file, input, report)
                .unwrap_or_else(|errors| report.diagnostics.extend(errors.diagnostics))
        })
    });
    exits.into_iter().find(|&exit| exit != Exit::Success).unwrap_or(Exit::Success)
}

impl DisFlags {
    fn print_modules(&self, file: &Path, input: &[u8], report: &mut Report) -> Result<(), Report> {
        let modules = bitcode::File::parse(input)?.modules;
        for (index, entry) in modules.iter().enumerate() {
            let (mut module, _) = bitcode::Reader::read_whole(entry, false)?;
            if llvm::has_current_debug_version(&module) {
                let errors = verify_or_strip(&mut module, report);
                if !errors.is_empty() {
                    return Err(errors.into());
                }
            } else if llvm::strip_debug_info(&mut module) {
                report.push(Diagnostic::warning("debug-version", "ignoring debug info that is not of version 3"));
            }
            module.source_filename.get_or_insert_with(|| source::name(file).as_bytes().into());
            let number = (modules.len() > 1).then(|| index.to_string());
            let path = match (&self.output, number) {
                (Some(path), Some(number)) if !source::is_standard(path) => path.with_added_extension(number),
                (Some(path), _) => path.clone(),
                (None, number) => renamed(file, "bc", &number.map_or("ll".into(), |number| number + ".ll")),
            };
            let mut options = PrintOptions::default();
            (options.module_name, options.use_list_orders) =
                (Some(source::name(file).into()), self.preserve_ll_uselistorder);
            if !self.disable_output {
                produce(Some(file), &path, Content::Text, report, |_, out| text::print(&module, &options, out));
            }
        }
        Ok(())
    }
}
