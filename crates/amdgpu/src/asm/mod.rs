//! The assembler: from source to a relocatable object.
//!
//! Every statement gets its place at once, so one pass is enough for almost all source. Where a size depends on
//! what comes later, the pass guesses, and is run again if the guess was wrong.

mod ahead;
mod conditions;
mod data;
mod declarations;
mod directives;
mod dwarf;
mod errors;
mod evaluate;
mod finish;
mod fixups;
mod kernel;
mod listing;
mod macros;
mod platform;
mod sections;
mod statement;
mod symbols;

pub(crate) use directives::is_directive;
pub(crate) use listing::print_encoding;
pub(crate) use sections::standard;

use crate::isa::{Dialect, Encoder, Usage};
use crate::object::{DEFAULT_VERSION, Object};
use crate::syntax::Cursor;
use crate::target::{System, Target, Triple};
use irloom_base::{BYTE_ORDER_MARK, Diagnostic, Report, limits};
use std::io;

/// The most passes that guesses may take to settle.
const MOST_PASSES: usize = 40;

/// Finds the files that `.include` and `.incbin` name.
pub trait Includes: Sync {
    /// The name to show for the file that source calls `name`, and its contents.
    fn read(&self, name: &str) -> io::Result<(String, Vec<u8>)>;
}

/// How source is assembled. What is left open here is taken from the source's own directives.
#[derive(Clone, Default)]
pub struct Options<'a> {
    /// The processor or the target id.
    pub processor: Option<&'a str>,
    /// Features to change, such as `+wavefrontsize64,-xnack`.
    pub features: &'a str,
    /// The triple. It is that of the HSA runtime if nothing names one.
    pub triple: Option<Triple>,
    /// The code object version.
    pub version: Option<u8>,
    /// The version of DWARF for line tables and call frames. It is 4 unless the source has a `.file 0`.
    pub dwarf_version: Option<u8>,
    /// Whose judgement counts where irloom and `llvm-mc` differ.
    pub dialect: Dialect,
    /// Symbols that are set before the first line.
    pub symbols: &'a [(String, i64)],
    /// Where included files come from. Without it, `.include` is an error.
    pub includes: Option<&'a dyn Includes>,
}

/// Assembles `source`. There is an object exactly when the report has no errors.
pub fn assemble(source: &[u8], options: &Options) -> (Option<Object<'static>>, Report) {
    let mut plan = Plan::default();
    for _ in 0..MOST_PASSES {
        let mut pass = match Assembler::new(source, options, &plan) {
            Ok(pass) => pass,
            Err(error) => return (None, error.into()),
        };
        pass.read_all();
        let object = pass.finish();
        if pass.next_plan == plan {
            let report = pass.into_report();
            return (object.filter(|_| !report.has_errors()), report);
        }
        plan = pass.next_plan;
    }
    let error =
        Diagnostic::error("unstable-layout", "some sizes in this source depend on themselves, and never settle");
    (None, error.into())
}

/// Reads `source`, and lists its statements as `llvm-mc` does. The listing goes on after an error.
pub fn list(source: &[u8], options: &Options, with_encodings: bool) -> (Vec<u8>, Report) {
    let mut text = Vec::new();
    let (_, report) = list_to(source, options, with_encodings, &mut text);
    (text, report)
}

/// The same as [`list`], but the listing is written to `out` as it grows.
pub fn list_to(
    source: &[u8],
    options: &Options,
    with_encodings: bool,
    out: &mut (dyn io::Write + Send),
) -> (io::Result<()>, Report) {
    let plan = Plan::default();
    match Assembler::new(source, options, &plan) {
        Ok(mut pass) => {
            pass.listing = Some(listing::Listing::new(with_encodings, out));
            pass.read_all();
            (pass.listing.take().map_or(Ok(()), listing::Listing::finish), pass.into_report())
        }
        Err(error) => (Ok(()), error.into()),
    }
}

/// What a pass takes for granted, because an earlier one found it out.
#[derive(Clone, Default, PartialEq)]
struct Plan {
    /// The target as the source names it.
    named: Option<(Triple, Target)>,
    /// Whether the kernels' descriptors ask for waves of 64 lanes.
    wave64: bool,
    /// The values of the sizes that are not known where they stand.
    sizes: Vec<i64>,
    /// The numbers of the branches that need an `s_nop` after them, in order.
    padded_branches: Vec<u32>,
}

/// One pass over a source.
struct Assembler<'a> {
    source: &'a [u8],
    options: &'a Options<'a>,
    plan: &'a Plan,
    next_plan: Plan,
    platform: platform::Platform,
    encoder: Encoder,
    /// The registers that the predefined symbols count already.
    counted: Usage,
    symbols: symbols::Symbols,
    sections: sections::Sections,
    fixups: Vec<fixups::Fixup>,
    guesses: Vec<data::Guess>,
    branches: u32,
    conditions: conditions::Conditions,
    macros: macros::Macros,
    kernels: kernel::Kernels,
    lines: dwarf::Lines,
    frames: dwarf::Frames,
    errors: errors::Errors,
    listing: Option<listing::Listing<'a>>,
    /// Why the statements that follow are not read.
    halt: Option<statement::Halt>,
}

impl<'a> Assembler<'a> {
    fn new(source: &'a [u8], options: &'a Options<'a>, plan: &'a Plan) -> Result<Self, Diagnostic> {
        if source.len() >= limits::TEXT_BYTES {
            return Err(Diagnostic::error("too-large", "source must be smaller than 4 GiB"));
        }
        if matches!(source, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) {
            return Err(Diagnostic::error("encoding", "the source is in UTF-16").with_help("save it as UTF-8"));
        }
        // It would be one line, and the first comment would swallow the rest.
        if memchr::memchr(b'\n', source).is_none() && source.trim_ascii_end().contains(&b'\r') {
            let error = Diagnostic::error("encoding", "the lines of this source end in a carriage return alone");
            return Err(error.with_help("save it with LF or CRLF"));
        }
        let platform = platform::Platform::new(options, plan)?;
        let mut pass = Self {
            source,
            options,
            plan,
            next_plan: plan.clone(),
            encoder: Encoder::new(&platform.target, options.dialect),
            counted: Usage::default(),
            symbols: symbols::Symbols::new(&platform.target),
            platform,
            sections: sections::Sections::default(),
            fixups: Vec::new(),
            guesses: Vec::new(),
            branches: 0,
            conditions: conditions::Conditions::default(),
            macros: macros::Macros::default(),
            kernels: kernel::Kernels::default(),
            lines: dwarf::Lines::new(options.dwarf_version),
            frames: dwarf::Frames::default(),
            errors: errors::Errors::default(),
            listing: None,
            halt: None,
        };
        pass.predefine();
        pass.enter_standard(b".text");
        pass.section().align = 4;
        // Room that is never touched costs nothing, but an array that grows is in memory twice for a moment.
        // These are generous shares of compiler output.
        let _ = pass.section().data.to_mut().try_reserve(source.len() / 4);
        let _ = pass.fixups.try_reserve(source.len() / 400);
        pass.symbols.reserve(source.len() / 400);
        Ok(pass)
    }

    fn read_all(&mut self) {
        let mut text = Cursor::new(self.source);
        text.at = if self.source.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
        self.read_with_helpers(&mut text);
        if self.halt.is_none() {
            self.check_conditions_closed();
        }
    }

    fn is_exact(&self) -> bool {
        self.options.dialect == Dialect::Exact
    }

    fn system(&self) -> System {
        self.platform.triple.system()
    }

    fn version(&self) -> u8 {
        self.platform.version.or(self.options.version).unwrap_or(DEFAULT_VERSION)
    }
}
