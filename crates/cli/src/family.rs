//! What the commands ask of a family of formats.

use crate::facts::Facts;
use clap::Args;
use irloom::graph::Graph;
use irloom::{Diagnostic, Family, Format, Report};
use std::io::{self, Write};
use std::path::Path;

/// One input, with the options that all families share.
pub struct Job<'a> {
    /// The path as it was given; `-` for standard input.
    pub path: &'a Path,
    /// The name to show: the path, or `<stdin>`.
    pub name: &'a str,
    /// The contents.
    pub bytes: &'a [u8],
    /// The same, for a module that goes on sharing them.
    pub input: &'a irloom::Input,
    /// What they are.
    pub format: Format,
    /// `--strict`.
    pub strict: bool,
    /// `--member`.
    pub member: Option<&'a str>,
    /// Whether a file that the input includes may be read.
    pub may_read: &'a (dyn Fn(&Path) -> bool + Sync),
    /// Whether the program ends with this job.
    pub(crate) last: bool,
}

impl Job<'_> {
    /// Gets rid of a module. Freeing a large one takes time, which is saved when the program is about to end.
    pub fn discard<T>(&self, value: T) {
        if self.last {
            std::mem::forget(value);
        }
    }
}

/// A family's side of the commands. `Self` holds the options that it adds to all of them.
///
/// Findings go into `report`. An error there fails the run, and no output file appears; standard output cannot
/// be taken back, so write only once the input is accepted. An `Err` is a failure to write to `out`.
///
/// Mark each set of options `#[group(skip)]`, and give it a `next_help_heading`.
pub trait Commands: Args + Sync {
    /// The options that only `as` takes.
    type AsOptions: Args;
    /// The options that only `dis` takes.
    type DisOptions: Args;

    /// The extension of what `as` writes.
    fn extension(options: &Self::AsOptions) -> &'static str;

    /// What to say of an input of another family, if `as` is given an option that cannot be ignored.
    fn exclusive(options: &Self::AsOptions) -> Option<&'static str>;

    /// The same for `dis`.
    fn exclusive_in_dis(_: &Self::DisOptions) -> Option<&'static str> {
        None
    }

    /// `irloom check`. Several may run at once.
    fn check(&self, job: &Job, report: &mut Report);

    /// `irloom as`.
    fn assemble(&self, options: &Self::AsOptions, job: &Job, report: &mut Report, out: Out) -> io::Result<()>;

    /// `irloom dis`.
    fn disassemble(&self, options: &Self::DisOptions, job: &Job, report: &mut Report, out: Out) -> io::Result<()>;

    /// `irloom cfg`: the function called `name`.
    fn flow_graph(&self, job: &Job, name: &[u8], report: &mut Report) -> Option<Graph>;

    /// `irloom info`.
    fn info(&self, job: &Job, report: &mut Report, facts: &mut Facts);
}

/// Where a command's product goes. Small writes are buffered.
pub type Out<'a> = &'a mut (dyn Write + Send);

/// For a command to which a family adds no options.
#[derive(Args)]
#[group(skip)]
pub struct NoOptions {}

/// Joins the families that are built in, and sends each job to its own.
macro_rules! families {
    ($($feature:literal $family:ident $module:ident,)*) => {
        #[derive(Args)]
        #[group(skip)]
        pub(crate) struct Families {
            $(#[cfg(feature = $feature)] #[command(flatten)] $module: crate::$module::$family,)*
        }

        #[derive(Args)]
        #[group(skip)]
        pub(crate) struct AsOptions {
            $(#[cfg(feature = $feature)] #[command(flatten)]
              $module: <crate::$module::$family as Commands>::AsOptions,)*
        }

        #[derive(Args)]
        #[group(skip)]
        pub(crate) struct DisOptions {
            $(#[cfg(feature = $feature)] #[command(flatten)]
              $module: <crate::$module::$family as Commands>::DisOptions,)*
        }

        // The last arms are reached only in a build without some family.
        #[allow(unreachable_patterns)]
        impl Families {
            pub fn extension(options: &AsOptions, job: &Job) -> &'static str {
                match job.format.family() {
                    $(#[cfg(feature = $feature)]
                    Family::$family => crate::$module::$family::extension(&options.$module),)*
                    _ => "out",
                }
            }

            pub fn check(&self, job: &Job, report: &mut Report) {
                match job.format.family() {
                    $(#[cfg(feature = $feature)] Family::$family => self.$module.check(job, report),)*
                    _ => left_out(job, report, ()),
                }
            }

            pub fn assemble(&self, options: &AsOptions, job: &Job, report: &mut Report, out: Out) -> io::Result<()> {
                $(#[cfg(feature = $feature)]
                if is_refused(crate::$module::$family::exclusive(&options.$module), Family::$family, job, report) {
                    return Ok(());
                })*
                match job.format.family() {
                    $(#[cfg(feature = $feature)]
                    Family::$family => self.$module.assemble(&options.$module, job, report, out),)*
                    _ => left_out(job, report, Ok(())),
                }
            }

            pub fn disassemble(
                &self, options: &DisOptions, job: &Job, report: &mut Report, out: Out,
            ) -> io::Result<()> {
                $(#[cfg(feature = $feature)]
                if is_refused(crate::$module::$family::exclusive_in_dis(&options.$module), Family::$family, job, report) {
                    return Ok(());
                })*
                match job.format.family() {
                    $(#[cfg(feature = $feature)]
                    Family::$family => self.$module.disassemble(&options.$module, job, report, out),)*
                    _ => left_out(job, report, Ok(())),
                }
            }

            pub fn flow_graph(&self, job: &Job, name: &[u8], report: &mut Report) -> Option<Graph> {
                match job.format.family() {
                    $(#[cfg(feature = $feature)]
                    Family::$family => self.$module.flow_graph(job, name, report),)*
                    _ => left_out(job, report, None),
                }
            }

            pub fn info(&self, job: &Job, report: &mut Report, facts: &mut Facts) {
                match job.format.family() {
                    $(#[cfg(feature = $feature)] Family::$family => self.$module.info(job, report, facts),)*
                    _ => left_out(job, report, ()),
                }
            }
        }
    };
}

families! {
    "llvm" Llvm llvm,
    "mlir" Mlir mlir,
    "amdgpu" Amdgpu amdgpu,
}

/// Reports `objection`, which `family` has to an input of another.
fn is_refused(objection: Option<&str>, family: Family, job: &Job, report: &mut Report) -> bool {
    let objection = objection.filter(|_| job.format.family() != family);
    report.diagnostics.extend(objection.map(|message| Diagnostic::error("wrong-family", message)));
    objection.is_some()
}

fn left_out<T>(job: &Job, report: &mut Report, nothing: T) -> T {
    report.push(job.format.family().left_out());
    nothing
}

/// The value, or `None` with the findings added to `report`.
pub fn reported<T>(result: Result<T, impl Into<Report>>, report: &mut Report) -> Option<T> {
    result.map_err(|findings| report.diagnostics.extend(findings.into().diagnostics)).ok()
}
