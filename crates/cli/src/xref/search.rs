//! `irloom search`.

use super::Skipped;
use super::print::{Layout, Printer};
use crate::arguments::Common;
use crate::{Exit, output, source};
use clap::Args;
use irloom::{Diagnostic, Family};
use irloom_xref::{FileError, FileMatches, Query};
use std::collections::HashSet;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

const SYNTAX: &str = "\
Queries:
  defs:NAME    where a name is defined       refs:NAME   every occurrence in code
  WORD         a whole word, in any case     \"a b\"       a phrase
  path:PART    files with that in their path  type:TYPE   llvm, mlir, amdgpu, c, cxx, rust, plain
  te?t*        wildcards                     /regex/     a regular expression for a whole word
  a b   a OR b   -a   NOT a   (a OR b) AND c             true or false of a whole file

Exit status: 0 if something matched, 1 if nothing did, 2 after an error.";

#[derive(Args)]
#[command(after_help = SYNTAX)]
pub struct Search {
    /// What to find, such as 'defs:main' or 'refs:memcpy path:lib'
    #[arg(allow_hyphen_values = true)]
    query: String,
    /// Files and folders; - is standard input [default: the current folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print one JSON object for each line
    #[arg(long, group = "layout")]
    json: bool,
    /// Print only the paths of the files that match
    #[arg(long, short = 'l', group = "layout")]
    files_with_matches: bool,
    /// Print a page for each file, as on a terminal
    #[arg(long, group = "layout")]
    pages: bool,
    /// Read every file, even where there is an index
    #[arg(long)]
    no_index: bool,
    /// Search what .gitignore and .ignore files name too
    #[arg(long)]
    no_ignore: bool,
}

impl Search {
    pub fn run(&self, common: &Common) -> Exit {
        let messages = common.messages();
        // A query may begin with `-`, so clap takes a mistyped option for one.
        if self.query.starts_with("--") {
            return crate::usage_error(format!("there is no option `{}`", self.query.escape_debug()));
        }
        let query = match Query::parse(&self.query) {
            Ok(query) => query,
            Err(error) => {
                let error = Diagnostic::error("bad-query", error.message).at(error.span);
                messages.show("<query>", self.query.as_bytes(), &error.into());
                return Exit::Usage;
            }
        };
        let layout = self.layout();
        let search = irloom_xref::Search::new(&query).ignore_files(!self.no_ignore);
        let search = search.functions(matches!(layout, Layout::Pages | Layout::Json));
        let search = if self.no_index { search.cache(None) } else { search };
        let is_colored = crate::messages::is_colored(common.color, &io::stdout());

        let mut printer = Printer::new(BufWriter::with_capacity(64 << 10, io::stdout()), layout, is_colored);
        let (mut skipped, mut has_matches, mut written) = (Skipped::new(messages), false, Ok(()));
        let is_watched = io::stdout().is_terminal();
        let named: HashSet<_> = self.paths.iter().collect();
        let mut show = |found: Result<FileMatches, FileError>| {
            match found {
                Ok(file) if written.is_ok() => {
                    has_matches = true;
                    written = printer.print(&file).and_then(|()| if is_watched { printer.out.flush() } else { Ok(()) });
                }
                Ok(_) => {}
                Err(error) => {
                    let is_named = error.path == Path::new(STANDARD_INPUT) || named.contains(&error.path);
                    skipped.show(error, is_named);
                }
            }
            if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let (here, mut met_unusable_index) = ([PathBuf::new()], false);
        let paths = if self.paths.is_empty() { &here[..] } else { &self.paths };
        for paths in paths.chunk_by(|a, b| !source::is_standard(a) && !source::is_standard(b)) {
            if !source::is_standard(&paths[0]) {
                met_unusable_index |= search.run(paths, &mut show).met_unusable_index;
            } else if let Some(found) = search_standard_input(&search, common.format).transpose() {
                _ = show(found);
            }
        }

        if met_unusable_index {
            let warning = Diagnostic::warning(
                "unusable-index",
                "the index is damaged or of another version, so this took longer",
            );
            messages.show("irloom", &[], &warning.with_help("`irloom index` rebuilds it").into());
        }
        let failure =
            written.and_then(|()| printer.out.flush()).err().and_then(|it| output::failure(Path::new("-"), &it));
        let is_written = failure.is_none_or(|error| messages.show("irloom", &[], &error.into()) == Exit::Success);
        // As with grep, 1 means that nothing matched and nothing else.
        match (skipped.finish() == Exit::Success && is_written, has_matches) {
            (true, true) => Exit::Success,
            (true, false) => Exit::Failure,
            (false, _) => Exit::Usage,
        }
    }

    fn layout(&self) -> Layout {
        match self {
            Self { json: true, .. } => Layout::Json,
            Self { files_with_matches: true, .. } => Layout::Paths,
            _ if self.pages || io::stdout().is_terminal() => Layout::Pages,
            _ => Layout::Lines,
        }
    }
}

const STANDARD_INPUT: &str = "<stdin>";

fn search_standard_input(
    search: &irloom_xref::Search,
    family: Option<Family>,
) -> Result<Option<FileMatches>, FileError> {
    let path = || PathBuf::from(STANDARD_INPUT);
    let input = irloom::Input::read(&mut io::stdin().lock());
    let input = input.map_err(|error| FileError { path: path(), message: error.to_string(), is_damaged: false })?;
    let extension = match family.unwrap_or(Family::Llvm) {
        Family::Llvm => "ll",
        Family::Mlir => "mlir",
        Family::Amdgpu => "s",
    };
    match search.in_bytes(path().with_extension(extension), &input) {
        Ok(found) => Ok(found.map(|found| FileMatches { path: path(), ..found })),
        Err(error) => Err(FileError { path: path(), ..error }),
    }
}
