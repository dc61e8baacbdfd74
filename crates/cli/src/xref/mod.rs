//! The commands that cross-reference.

mod index;
mod print;
mod search;

pub use index::Index;
pub use search::Search;

use crate::Exit;
use crate::messages::Messages;
use irloom::Diagnostic;
use irloom_xref::FileError;

/// How many of the damaged files in folders are named. A compiler's tests have hundreds.
const MOST_DAMAGED: usize = 3;

/// Shows the files that could not be read or had no text.
struct Skipped {
    messages: Messages,
    damaged: usize,
    exit: Exit,
}

impl Skipped {
    fn new(messages: Messages) -> Self {
        Self { messages, damaged: 0, exit: Exit::Success }
    }

    /// A damaged file is an error only if it was asked for by name.
    fn show(&mut self, error: &FileError, is_named: bool) {
        let diagnostic = if !error.is_damaged {
            Diagnostic::error("cannot-read", format!("cannot read this: {}", error.message))
        } else if is_named {
            Diagnostic::error("not-searched", format!("this cannot be searched: {}", error.message))
        } else {
            self.damaged += 1;
            if self.damaged > MOST_DAMAGED {
                return;
            }
            Diagnostic::warning("not-searched", format!("this cannot be searched: {}", error.message))
        };
        if self.messages.show(&error.path.to_string_lossy(), &[], &diagnostic.into()) != Exit::Success {
            self.exit = Exit::Failure;
        }
    }

    fn finish(self) -> Exit {
        if let Some(more @ 1..) = self.damaged.checked_sub(MOST_DAMAGED) {
            let warning = Diagnostic::warning("not-searched", format!("{more} more cannot be searched"));
            self.messages.show(
                "irloom",
                &[],
                &warning.with_help("`irloom check` tells what is wrong with each").into(),
            );
        }
        self.exit
    }
}
