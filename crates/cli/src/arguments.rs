//! The command line.

use crate::family::{AsOptions, DisOptions, Families};
use crate::messages::{Messages, Style};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ColorChoice, Parser, Subcommand};
use irloom::Family;
use std::num::NonZeroUsize;
use std::path::PathBuf;

const STAND_INS: &str = "\
Stand-ins for LLVM's tools, under their own flags (also through a link of that name):
  llvm-as, llvm-dis, llvm-mc";

/// Checks, assembles and prints LLVM IR, MLIR and AMDGPU code, with no LLVM installed
#[derive(Parser)]
#[command(name = "irloom", version, after_help = STAND_INS)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Subcommand)]
pub enum Command {
    /// Parse and verify files, and all the files in folders
    Check(Check),
    /// Verify a file, then write its binary form: .bc, .mlirbc or .o
    As(As),
    /// Print a binary or text file as canonical text, without verifying it
    Dis(Dis),
    /// Cut functions out of LLVM IR, with what they need
    #[cfg(feature = "llvm")]
    Extract(crate::llvm::Extract),
    /// Draw a function's control flow, as SVG or DOT
    Cfg(crate::commands::Cfg),
    /// Show a file's format, producer, target and symbols, and where its bytes go
    Info(Info),
    /// Say what an error's code means, and what to do about it
    Explain(crate::commands::Explain),
    /// Find where names are defined and used, in IR, binaries and sources
    #[cfg(feature = "xref")]
    Search(crate::xref::Search),
    /// Build or update the index that makes searches of a folder quick
    #[cfg(feature = "xref")]
    Index(crate::xref::Index),
    /// Browse and search a folder in a web browser
    #[cfg(feature = "xref")]
    Serve(crate::xref::Serve),
    /// Print the script that completes irloom's options in a shell
    Completions {
        /// The shell to complete in
        shell: clap_complete::Shell,
    },
    /// Print a manual page, or write them all into a folder
    Man(crate::commands::Man),
}

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// The language of text input [default: by extension, or else llvm]
    #[arg(long, global = true, value_parser = family_names())]
    pub format: Option<Family>,
    /// Accept only what LLVM 22 accepts, rather than the syntax of every release
    #[arg(long, global = true)]
    pub strict: bool,
    /// Read only this member of an archive, object file or offload bundle
    #[arg(long, global = true, value_name = "NAME")]
    pub member: Option<String>,
    /// The number of threads [default: one for each core]
    #[arg(long, short, global = true, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// When to colour messages
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
    /// How to show errors
    #[arg(long, global = true, value_name = "STYLE", default_value = "human")]
    pub message_format: Style,
}

impl Common {
    pub fn messages(&self) -> Messages {
        Messages::new(self.message_format, self.color)
    }
}

fn family_names() -> impl TypedValueParser<Value = Family> {
    PossibleValuesParser::new(Family::ALL.map(Family::name))
        .try_map(|name| Family::named(&name).ok_or("no such family"))
}

#[derive(Args)]
pub struct Check {
    /// Files and folders; - is standard input
    #[arg(required = true, value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    #[command(flatten)]
    pub families: Families,
}

#[derive(Args)]
pub struct As {
    /// The input; - is standard input
    pub file: PathBuf,
    /// The output; - is standard output [default: FILE with the binary form's extension]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub families: Families,
    #[command(flatten)]
    pub options: AsOptions,
}

#[derive(Args)]
pub struct Dis {
    /// The input; - is standard input
    pub file: PathBuf,
    /// The output; - is standard output
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    pub output: PathBuf,
    #[command(flatten)]
    pub families: Families,
    #[command(flatten)]
    pub options: DisOptions,
}

#[derive(Args)]
pub struct Info {
    /// The input; - is standard input
    pub file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub families: Families,
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn no_two_options_clash() {
        super::Arguments::command().debug_assert();
    }
}
