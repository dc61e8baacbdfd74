//! The parts of the `irloom` command. They are not a stable interface: programs use the `irloom` crate.

mod allocator;
mod arguments;
mod commands;
pub mod facts;
pub mod family;
pub mod messages;
pub mod output;
pub mod source;
#[cfg(any(feature = "llvm", feature = "amdgpu"))]
mod tool_flags;

#[cfg(feature = "amdgpu")]
mod amdgpu;
#[cfg(feature = "llvm")]
mod llvm;
#[cfg(feature = "mlir")]
mod mlir;
#[cfg(feature = "xref")]
mod xref;

pub use allocator::Allocator;

use arguments::{Arguments, Command};
use clap::{CommandFactory, Parser};
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;
use std::process::{self, ExitCode};
use std::sync::OnceLock;

/// How a run ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// The job is done.
    Success = 0,
    /// An input is bad, or a file cannot be read or written.
    Failure = 1,
    /// The command line is wrong.
    Usage = 2,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// A stand-in for one of LLVM's tools. It gets the words after the tool's name.
type StandIn = fn(&[OsString]) -> Exit;

const STAND_INS: &[(&str, StandIn)] = &[
    #[cfg(feature = "llvm")]
    ("llvm-as", llvm::llvm_as),
    #[cfg(feature = "llvm")]
    ("llvm-dis", llvm::llvm_dis),
    #[cfg(feature = "amdgpu")]
    ("llvm-mc", amdgpu::llvm_mc),
];

/// The stand-in called `name`, or that with a release after it, as in `llvm-as-22`.
fn stand_in(name: &OsStr) -> Option<StandIn> {
    let name = name.to_str()?.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
    STAND_INS.iter().find(|(known, _)| *known == name).map(|&(_, tool)| tool)
}

/// Runs a command line, whose first word is the program's name.
pub fn run(words: Vec<OsString>) -> Exit {
    if let Some(tool) = words.first().and_then(|program| stand_in(Path::new(program).file_stem()?)) {
        return tool(&words[1..]);
    }
    if let Some(tool) = words.get(1).and_then(|command| stand_in(command)) {
        return tool(&words[2..]);
    }
    let Arguments { command, common } = match Arguments::try_parse_from(&words) {
        Ok(arguments) => arguments,
        Err(error) => return usage(&error),
    };
    if let Some(jobs) = common.jobs {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.get()).use_current_thread();
        if let Err(error) = pool.build_global() {
            return common.messages().fail("irloom", "threads", format!("cannot start {jobs} threads: {error}"));
        }
    }
    match command {
        Command::Check(arguments) => commands::check(&common, &arguments),
        Command::As(arguments) => commands::assemble(&common, &arguments),
        Command::Dis(arguments) => commands::disassemble(&common, &arguments),
        #[cfg(feature = "llvm")]
        Command::Extract(arguments) => arguments.run(&common),
        Command::Cfg(arguments) => commands::cfg(&common, &arguments),
        Command::Info(arguments) => commands::info(&common, &arguments),
        Command::Explain(arguments) => commands::explain(&common, &arguments),
        #[cfg(feature = "xref")]
        Command::Search(arguments) => arguments.run(&common),
        #[cfg(feature = "xref")]
        Command::Index(arguments) => arguments.run(&common),
        #[cfg(feature = "xref")]
        Command::Serve(arguments) => arguments.run(&common, words[1..].to_vec()),
        Command::Completions { shell } => commands::completions(&common, shell),
        Command::Man(arguments) => commands::man(&common, &arguments),
    }
}

/// glibc grows its heaps a few pages at a time, and each step stalls the other threads. Memory that is reserved
/// and never touched costs nothing. Call this first, in a process that is the command's alone.
pub fn grow_heaps_in_large_steps() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    // SAFETY: `mallopt` takes two integers, and locks what it changes.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, 64 << 20)
    };
}

static LAUNCHER: OnceLock<(OsString, Vec<OsString>)> = OnceLock::new();

/// Says which program and words start the command, where this process is not the command's own, as under Python.
pub fn set_launcher(program: OsString, words: Vec<OsString>) {
    LAUNCHER.get_or_init(|| (program, words));
}

/// The start of a command line that runs the command in another process.
pub fn this_program() -> io::Result<process::Command> {
    let Some((program, words)) = LAUNCHER.get() else { return std::env::current_exe().map(process::Command::new) };
    let mut command = process::Command::new(program);
    command.args(words);
    Ok(command)
}

/// Shows what clap has to say, which may be the help that was asked for.
fn usage(error: &clap::Error) -> Exit {
    // There is nowhere to report a failure to print.
    let _ = error.print();
    if error.use_stderr() { Exit::Usage } else { Exit::Success }
}

fn usage_error(message: String) -> Exit {
    usage(&Arguments::command().error(clap::error::ErrorKind::ValueValidation, message))
}
