//! What keeps a runtime from loading an object that is readable.

use super::consts::NOTE;
use super::{Object, note};
use crate::syntax::lossy;
use crate::target::System;
use irloom_base::{Diagnostic, Report};

impl Object<'_> {
    /// Checks the notes and the metadata in them. These are all the errors that [`check`](crate::check()) finds, without
    /// its warnings about descriptors and code, which take far longer.
    pub fn check_notes(&self) -> Report {
        let mut report = Report::default();
        for section in
            self.sections.iter().filter(|section| section.kind == NOTE && note::decode(&section.data).is_none())
        {
            let error = Diagnostic::error("damaged-object", "a note reaches past the end of its section");
            report.push(error.in_binary(None, format!("section `{}`", lossy(&section.name))));
        }
        for note in self.metadata_notes() {
            let problems = note.problems(self.system == System::Hsa);
            for problem in problems.unwrap_or_else(|| vec!["it is no MessagePack, or holds binary data".into()]) {
                report.push(Diagnostic::error("metadata", problem).in_binary(None, "the metadata"));
            }
        }
        report
    }
}
