//! Printing what a search finds.

use crate::messages::printable;
use clap::builder::styling::{AnsiColor, Style};
use irloom_xref::{FileMatches, Line};
use serde_json::json;
use std::io::{self, Write};
use std::ops::Range;

/// On a page, a longer line is cut down to this many bytes around its first match.
const SHOWN_BYTES: usize = 200;
const BYTES_BEFORE_MATCH: usize = 60;

const PATH: Style = AnsiColor::Magenta.on_default().bold();
const NUMBER: Style = AnsiColor::Green.on_default();
const MATCH: Style = AnsiColor::Red.on_default().bold();
const FUNCTION: Style = AnsiColor::Cyan.on_default();
const ASIDE: Style = Style::new().dimmed();

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// A heading for each file, and its lines with their functions.
    Pages,
    /// `path:line:text`.
    Lines,
    Paths,
    Json,
}

pub struct Printer<W> {
    pub out: W,
    layout: Layout,
    is_colored: bool,
    /// Whether a page's lines came last.
    needs_gap: bool,
}

impl<W: Write> Printer<W> {
    pub fn new(out: W, layout: Layout, is_colored: bool) -> Self {
        Self { out, layout, is_colored, needs_gap: false }
    }

    pub fn print(&mut self, file: &FileMatches) -> io::Result<()> {
        let path = file.path.as_os_str().as_encoded_bytes();
        if std::mem::take(&mut self.needs_gap) {
            writeln!(self.out)?;
        }
        match self.layout {
            Layout::Json => self.json(file),
            Layout::Pages if !file.lines.is_empty() => self.page(file),
            Layout::Lines if !file.lines.is_empty() => file.lines.iter().try_for_each(|line| {
                self.styled(PATH, path)?;
                self.out.write_all(b":")?;
                self.styled(NUMBER, line.number.to_string().as_bytes())?;
                self.out.write_all(b":")?;
                self.line(line, 0..line.text.len())?;
                self.out.write_all(b"\n")
            }),
            _ => self.styled(PATH, path).and_then(|()| self.out.write_all(b"\n")),
        }
    }

    /// Writes text from a file. Its control characters, but for tabs, are escaped.
    fn text(&mut self, bytes: &[u8]) -> io::Result<()> {
        if bytes.iter().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~' | b'\t')) {
            return self.out.write_all(bytes);
        }
        let text = String::from_utf8_lossy(bytes);
        self.out.write_all(text.split('\t').map(printable).collect::<Vec<_>>().join("\t").as_bytes())
    }

    fn styled(&mut self, style: Style, bytes: &[u8]) -> io::Result<()> {
        if !self.is_colored {
            return self.text(bytes);
        }
        write!(self.out, "{style}")?;
        self.text(bytes)?;
        write!(self.out, "{style:#}")
    }

    fn line(&mut self, line: &Line, shown: Range<usize>) -> io::Result<()> {
        let mut at = shown.start;
        for found in line.matches.iter().take_while(|found| found.start < shown.end) {
            let (start, end) = (found.start.max(at), found.end.clamp(at, shown.end));
            self.text(&line.text[at..start])?;
            self.styled(MATCH, &line.text[start..end])?;
            at = end;
        }
        self.text(&line.text[at..shown.end])
    }

    fn page(&mut self, file: &FileMatches) -> io::Result<()> {
        self.styled(ASIDE, b"Lines Matching in ")?;
        self.styled(PATH, file.path.as_os_str().as_encoded_bytes())?;
        self.styled(ASIDE, format!(" ({})", file.lines.len()).as_bytes())?;
        writeln!(self.out)?;
        let width = file.lines.last().map_or(0, |line| line.number.to_string().len()).max(4);
        for line in &file.lines {
            self.styled(NUMBER, format!("  {:>width$}  ", line.number).as_bytes())?;
            let indent = line.text.len() - line.text.trim_ascii_start().len();
            let shown = clipped(&line.text, indent, line.matches.first().map_or(0, |found| found.start));
            self.text(if shown.start > indent { "…".as_bytes() } else { b"" })?;
            self.line(line, shown.clone())?;
            self.text(if shown.end < line.text.len() { "…".as_bytes() } else { b"" })?;
            if line.is_definition {
                self.styled(ASIDE, b"  [definition]")?;
            }
            if let Some(function) = &line.function {
                let shown = clipped(function.as_bytes(), 0, 0).end;
                self.styled(ASIDE, b"  in ")?;
                self.styled(
                    FUNCTION,
                    [&function[..shown], if shown < function.len() { "…" } else { "" }].concat().as_bytes(),
                )?;
            }
            writeln!(self.out)?;
        }
        self.needs_gap = true;
        Ok(())
    }

    fn json(&mut self, file: &FileMatches) -> io::Result<()> {
        let (path, language) = (file.path.to_string_lossy(), file.language.name());
        if file.lines.is_empty() {
            return self.object(&json!({ "path": path, "type": language }));
        }
        file.lines.iter().try_for_each(|line| {
            // Offsets are into the text as it is printed, in which bytes that are not UTF-8 have been replaced.
            let (mut text, mut matches, mut at) = (String::new(), Vec::new(), 0);
            for found in &line.matches {
                text += &String::from_utf8_lossy(&line.text[at..found.start]);
                let start = text.len();
                text += &String::from_utf8_lossy(&line.text[found.clone()]);
                matches.push(json!({ "start": start, "end": text.len() }));
                at = found.end;
            }
            text += &String::from_utf8_lossy(&line.text[at..]);
            self.object(&json!({
                "path": path,
                "type": language,
                "line": line.number,
                "text": text,
                "matches": matches,
                "definition": line.is_definition,
                "function": line.function,
            }))
        })
    }

    fn object(&mut self, object: &serde_json::Value) -> io::Result<()> {
        // JSON leaves the control characters from U+007F on as they are.
        let mut text = object.to_string();
        if text.contains(char::is_control) {
            let escape = |it: char| if it.is_control() { format!("\\u{:04x}", u32::from(it)) } else { it.into() };
            text = text.chars().map(escape).collect();
        }
        writeln!(self.out, "{text}")
    }
}

/// The part of `text` from `start` on that is shown, which has `focus` in it and splits no character.
fn clipped(text: &[u8], start: usize, focus: usize) -> Range<usize> {
    let boundary =
        |at: usize| (at..text.len()).take(4).find(|&at| text[at] & 0xc0 != 0x80).unwrap_or(at.min(text.len()));
    let latest = text.len().saturating_sub(SHOWN_BYTES);
    let start = if focus < start + SHOWN_BYTES / 2 {
        start
    } else {
        boundary((focus - BYTES_BEFORE_MATCH).min(latest)).max(start)
    };
    start..boundary(start + SHOWN_BYTES)
}
