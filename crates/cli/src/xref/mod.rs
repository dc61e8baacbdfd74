//! The commands that cross-reference.

mod index;
mod print;
mod search;
mod serve;

pub use index::Index;
pub use search::Search;
pub use serve::Serve;

use crate::Exit;
use crate::messages::Messages;
use irloom::Diagnostic;
use irloom_xref::FileError;

/// Shows the files that could not be read or had no text.
struct Skipped {
    messages: Messages,
    /// The first damaged file in a folder, and how many followed. A compiler's tests have hundreds.
    damaged: Option<(FileError, usize)>,
    exit: Exit,
}

impl Skipped {
    fn new(messages: Messages) -> Self {
        Self { messages, damaged: None, exit: Exit::Success }
    }

    /// A damaged file is an error only if it was asked for by name.
    fn show(&mut self, error: FileError, is_named: bool) {
        let (code, problem) = match (error.is_damaged, &mut self.damaged) {
            (false, _) => ("cannot-read", "cannot read this"),
            _ if is_named => ("not-searched", "this cannot be searched"),
            (_, Some((_, more))) => return *more += 1,
            (_, first) => return *first = Some((error, 0)),
        };
        self.exit = self.messages.fail(&error.path.to_string_lossy(), code, format!("{problem}: {}", error.message));
    }

    fn finish(self) -> Exit {
        if let Some((first, more)) = self.damaged {
            let others = if more == 0 { String::new() } else { format!(", nor can {more} more") };
            let warning =
                Diagnostic::warning("not-searched", format!("this cannot be searched{others}: {}", first.message));
            self.messages.show(&first.path.to_string_lossy(), &[], &warning.into());
        }
        self.exit
    }
}
