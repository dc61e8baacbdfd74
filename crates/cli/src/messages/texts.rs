//! Finding the lines that diagnostics point at.

use irloom::Report;
use irloom::base::{FileId, LineIndex, Position, Span};
use std::ops::Range;
use std::sync::OnceLock;

/// How much of a line is quoted on each side of a place, and of the place itself, in bytes. It keeps the time for
/// each diagnostic constant on a line of any length.
const REACH: usize = 200;

/// The input and the other texts of a report.
pub struct Texts<'a>(Vec<Text<'a>>);

struct Text<'a> {
    name: &'a str,
    bytes: &'a [u8],
    lines: OnceLock<LineIndex<'a>>,
}

/// A span, found.
pub struct Spot<'a> {
    pub name: &'a str,
    pub start: Position,
    pub end: Position,
    pub span: Range<usize>,
    bytes: &'a [u8],
    /// The part of the line to quote.
    pub window: Range<usize>,
    line: Range<usize>,
}

impl<'a> Texts<'a> {
    pub fn new(name: &'a str, bytes: &'a [u8], report: &'a Report) -> Self {
        let others = report.files.iter().map(|file| (file.name.as_str(), file.text.as_slice()));
        let all = std::iter::once((name, bytes)).chain(others);
        Self(all.map(|(name, bytes)| Text { name, bytes, lines: OnceLock::new() }).collect())
    }

    /// The name of the input.
    pub fn name(&self) -> &'a str {
        self.0[0].name
    }

    pub fn find(&self, file: FileId, span: Span) -> Spot<'a> {
        let Text { name, bytes, lines } = self.0.get(file.0 as usize).unwrap_or(&self.0[0]);
        let lines = lines.get_or_init(|| LineIndex::new(bytes));
        let position = lines.position(span.start.min(bytes.len() as u32));
        let line = lines.line(position.line).range();
        let start = (span.start as usize).clamp(line.start, line.end);
        let end = if span.end > span.start {
            (span.end as usize).clamp(start, bytes.len())
        } else {
            start + word_length(&bytes[start..line.end.min(start + REACH)])
        };
        let window = start.saturating_sub(REACH).max(line.start)..line.end.min(end.min(start + REACH) + REACH);
        Spot { name, start: position, end: lines.position(end as u32), span: start..end, bytes, window, line }
    }
}

impl Spot<'_> {
    /// The window as text, with `...` where the line goes on.
    pub fn quote(&self) -> String {
        let more = if self.window.end < self.line.end { "..." } else { "" };
        self.quote_up_to(self.window.end) + more
    }

    /// Where `span` lies in the [`quote`](Self::quote).
    pub fn in_quote(&self, span: &Range<usize>) -> Range<usize> {
        let quote = self.quote();
        let offset = |at: usize| self.quote_up_to(at.clamp(self.window.start, self.window.end)).len();
        quote.floor_char_boundary(offset(span.start))..quote.ceil_char_boundary(offset(span.end))
    }

    fn quote_up_to(&self, end: usize) -> String {
        let more = if self.window.start > self.line.start { "..." } else { "" };
        let shown = |c: char| if c.is_control() && c != '\t' { char::REPLACEMENT_CHARACTER } else { c };
        more.chars().chain(String::from_utf8_lossy(&self.bytes[self.window.start..end]).chars().map(shown)).collect()
    }
}

/// The length of the name, number, keyword or string that `text` starts with; of anything else, one character.
fn word_length(text: &[u8]) -> usize {
    let sigil = usize::from(text.first().is_some_and(|first| b"%@!#$^".contains(first)));
    let rest = &text[sigil..];
    let length = match rest {
        [b'"', inside @ ..] => inside.iter().position(|&byte| byte == b'"').map_or(rest.len(), |close| close + 2),
        _ => rest.iter().take_while(|&&b| b.is_ascii_alphanumeric() || b"_.$-".contains(&b) || b >= 0x80).count(),
    };
    (sigil + length).max(1).min(text.len())
}
