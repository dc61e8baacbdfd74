//! Showing diagnostics.

mod human;
mod json;
mod short;
mod texts;

use crate::Exit;
use clap::{ColorChoice, ValueEnum};
use irloom::base::parallel;
use irloom::{Diagnostic, Report};
use std::borrow::Cow;
use std::io::{self, Write};
use texts::Texts;

/// How many diagnostics are worth one thread's turn.
const BATCH: usize = 256;

/// How diagnostics look.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Style {
    /// With the source, and what explains it
    Human,
    /// One line each: `FILE:LINE:COLUMN: error: MESSAGE [CODE]`
    Short,
    /// One JSON object a line
    Json,
    /// As LLVM's tools have them: the short line, the source and a caret.
    #[value(skip)]
    Llvm,
}

/// Where diagnostics go, and in what style.
#[derive(Clone, Copy, Debug)]
pub struct Messages {
    style: Style,
    color: ColorChoice,
    to_standard_output: bool,
}

impl Messages {
    /// The messages of the stand-ins for LLVM's tools.
    pub const LLVM: Self = Self::new(Style::Llvm, ColorChoice::Never);

    /// Messages on standard error.
    pub const fn new(style: Style, color: ColorChoice) -> Self {
        Self { style, color, to_standard_output: false }
    }

    /// For a command whose product is its messages.
    pub(crate) fn json_to_standard_output(self) -> Self {
        Self { to_standard_output: self.style == Style::Json, ..self }
    }

    /// Shows the findings about the input `name`, whose contents are `text`, and says how the run ends.
    pub fn show(self, name: &str, text: &[u8], report: &Report) -> Exit {
        self.write(&self.render(name, text, report));
        if report.has_errors() { Exit::Failure } else { Exit::Success }
    }

    /// Shows one error that has no place in a text.
    pub fn fail(self, name: &str, code: &'static str, message: String) -> Exit {
        self.show(name, &[], &Diagnostic::error(code, message).into())
    }

    pub(crate) fn render(self, name: &str, text: &[u8], report: &Report) -> Vec<u8> {
        if report.diagnostics.is_empty() {
            return Vec::new();
        }
        let (texts, colored) = (Texts::new(name, text, report), is_colored(self.color, &io::stderr()));
        let batches = report.diagnostics.chunks(BATCH);
        parallel::map(batches, || (), |(), batch| self.render_batch(&texts, batch, colored)).concat()
    }

    fn render_batch(self, texts: &Texts, batch: &[Diagnostic], colored: bool) -> Vec<u8> {
        let mut out = String::new();
        for diagnostic in batch {
            match self.style {
                Style::Human => human::render(&mut out, texts, diagnostic, colored),
                Style::Short => short::render(&mut out, texts, diagnostic),
                Style::Llvm => short::render_like_llvm(&mut out, texts, diagnostic),
                Style::Json => json::render(&mut out, texts, diagnostic),
            }
        }
        out.into_bytes()
    }

    pub(crate) fn write(self, rendered: &[u8]) {
        // There is nowhere to report a failure to print, and the exit code still tells the result.
        let _ =
            if self.to_standard_output { io::stdout().write_all(rendered) } else { io::stderr().write_all(rendered) };
    }
}

/// Whether what goes to `stream` is to have colours.
pub fn is_colored(choice: ColorChoice, stream: &impl anstream::stream::RawStream) -> bool {
    match choice {
        ColorChoice::Auto => anstream::AutoStream::choice(stream) != anstream::ColorChoice::Never,
        _ => choice == ColorChoice::Always,
    }
}

/// `text` with its control characters escaped, so that a name from a file cannot steer the terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    // The first test is of all the bytes at once, and nearly every text passes it.
    if text.bytes().fold(true, |all, byte| all & (b' '..=b'~').contains(&byte)) || !text.contains(char::is_control) {
        return text.into();
    }
    text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use irloom::base::Span;

    fn shown(style: Style, text: &[u8], diagnostic: Diagnostic) -> String {
        String::from_utf8(Messages::new(style, ColorChoice::Never).render("a.ll", text, &diagnostic.into())).unwrap()
    }

    fn early_use() -> (&'static [u8], Diagnostic) {
        let error = Diagnostic::error("early", "too early").at(Span::at(9));
        (b"%a = add %b.1, 1\r\n%b.1 = \xff", error.with_label(Span::at(18), "defined here").with_help("swap them"))
    }

    #[test]
    fn an_empty_span_is_shown_as_its_word() {
        let (text, error) = early_use();
        let expected = "\
error[early]: too early
 --> a.ll:1:10
  |
1 | %a = add %b.1, 1
  |          ^^^^
  |
 ::: a.ll:2:1
  |
2 | %b.1 = \u{fffd}
  | ---- defined here
  |
  = help: swap them

";
        assert_eq!(shown(Style::Human, text, error), expected);
    }

    #[test]
    fn short_and_json_take_one_line() {
        let (text, error) = early_use();
        assert_eq!(shown(Style::Short, text, error.clone()), "a.ll:1:10: error: too early [early]\n");
        let line = shown(Style::Json, text, error);
        let object: serde_json::Value = serde_json::from_str(&line).unwrap();
        assert_eq!((line.lines().count(), &object["end_column"]), (1, &14.into()));
        assert_eq!(object["labels"][0]["line"], 2);
    }

    #[test]
    fn a_long_line_is_cut_and_keeps_its_column() {
        let text = "é".repeat(1 << 20);
        for style in [Style::Human, Style::Llvm] {
            let message = shown(style, text.as_bytes(), Diagnostic::error("x", "y").at(Span::new(100_001, 900_000)));
            assert!(message.contains("a.ll:1:100002") && message.len() < 2000, "{message}");
        }
    }

    #[test]
    fn places_past_the_end_are_shown() {
        for text in [&b""[..], b"a\n", b"\xEF\xBB\xBF", b"a\r\n"] {
            for offset in 0..6 {
                assert!(shown(Style::Human, text, Diagnostic::error("x", "y").at(Span::at(offset))).contains("a.ll:"));
            }
        }
    }
}
