//! Where a statement came from, so that an error inside a macro shows the chain of expansions.

use super::Assembler;
use super::statement::Halt;
use crate::syntax::{Cursor, Fault, lossy};
use irloom_base::{Diagnostic, FileId, Label, Report, SourceFile, Span};
use std::sync::Arc;

/// After this many errors in expanded text, the rest would only repeat them.
const MOST_EXPANDED_ERRORS: usize = 200;
/// A longer chain of expansions shows its two ends.
const LONGEST_CHAIN: usize = 10;

/// A place in a file. In expanded text, only the line is known.
#[derive(Clone, Copy, Debug, Default)]
pub struct Site {
    file: FileId,
    offset: u32,
    /// For expanded text, how many lines after `offset` it is.
    lines: Option<u32>,
    /// One more than the index of the innermost call that led here.
    call: u32,
}

impl Site {
    /// The place alone, which stays valid without keeping the calls that led to it.
    pub fn without_chain(self) -> Self {
        Self { call: 0, ..self }
    }
}

/// The text that is being read.
#[derive(Clone, Copy, Default)]
pub struct Frame {
    /// Where it starts.
    origin: Site,
    /// An offset in expanded text, and the number of lines before it.
    counted: (usize, u32),
}

#[derive(Default)]
pub struct Errors {
    frame: Frame,
    /// The uses of macros and of included files, with what they did.
    calls: Vec<(Site, Arc<str>)>,
    /// How many of them some site may still refer to.
    kept: usize,
    in_expansions: usize,
    pub diagnostics: Vec<Diagnostic>,
    /// The included files.
    pub files: Vec<(String, Arc<[u8]>)>,
}

impl Errors {
    /// The place of `offset` in the text that is being read, for use at once.
    #[inline]
    pub fn passing_site(&mut self, text: &[u8], offset: usize) -> Site {
        let Frame { origin, counted } = &mut self.frame;
        let Some(lines) = origin.lines else { return Site { offset: offset as u32, ..*origin } };
        let offset = offset.min(text.len());
        let between = memchr::memchr_iter(b'\n', &text[counted.0.min(offset)..counted.0.max(offset).min(text.len())])
            .count() as u32;
        *counted = (offset, if offset < counted.0 { counted.1.saturating_sub(between) } else { counted.1 + between });
        Site { lines: Some(lines + counted.1), ..*origin }
    }

    /// The same, for use at any later time.
    #[inline]
    pub fn site(&mut self, text: &Cursor, offset: usize) -> Site {
        self.kept = self.calls.len();
        self.passing_site(text.text, offset)
    }

    /// Starts on text that is expanded from `body`, or on the file `Err(file)`. Returns what to resume.
    pub fn enter(&mut self, body: Result<Site, FileId>, caller: Site, what: Arc<str>) -> (Frame, usize) {
        self.calls.push((caller, what));
        let origin = match body {
            Ok(body) => Site { lines: Some(body.lines.unwrap_or(0)), ..body },
            Err(file) => Site { file, ..Site::default() },
        };
        let frame = Frame { origin: Site { call: self.calls.len() as u32, ..origin }, counted: (0, 0) };
        (std::mem::replace(&mut self.frame, frame), self.calls.len() - 1)
    }

    pub fn resume(&mut self, (frame, calls): (Frame, usize)) {
        self.frame = frame;
        self.calls.truncate(calls.max(self.kept));
    }
}

impl Assembler<'_> {
    fn file_text(&self, file: FileId) -> &[u8] {
        file.0.checked_sub(1).map_or(self.source, |index| &self.errors.files[index as usize].1)
    }

    fn span_of(&self, site: Site) -> Span {
        let Some(lines) = site.lines else { return Span::at(site.offset) };
        let text = self.file_text(site.file);
        let rest = text.get(site.offset as usize..).unwrap_or_default();
        let skipped = memchr::memchr_iter(b'\n', rest).take(lines as usize).last().map_or(0, |newline| newline + 1);
        let mut line = Cursor::new(text);
        line.advance_to(text.len() - rest.len() + skipped);
        let start = line.at;
        Span::new(start, start + line.rest().len())
    }

    /// Reports `diagnostic` at `site`, and shows how the assembler got there.
    #[cold]
    pub(super) fn report(&mut self, site: Site, diagnostic: Diagnostic) {
        self.report_span(site, self.span_of(site), diagnostic);
    }

    fn report_span(&mut self, site: Site, span: Span, diagnostic: Diagnostic) {
        let mut diagnostic = diagnostic.in_file(site.file, span);
        let call = |site: &Site| self.errors.calls.get((site.call as usize).wrapping_sub(1));
        let mut chain: Vec<_> = std::iter::successors(call(&site), |(caller, _)| call(caller)).collect();
        if chain.len() > LONGEST_CHAIN {
            let hidden = chain.drain(LONGEST_CHAIN / 2..chain.len() - LONGEST_CHAIN / 2).count();
            diagnostic.help.push(format!("{hidden} more expansions lie between those shown"));
        }
        let label = |(caller, what): &(Site, Arc<str>)| Label {
            file: caller.file,
            span: self.span_of(*caller),
            message: what.to_string(),
        };
        diagnostic.labels.extend(chain.into_iter().map(label));
        self.errors.in_expansions += usize::from(site.call != 0);
        if self.errors.in_expansions <= MOST_EXPANDED_ERRORS || site.call == 0 {
            self.errors.diagnostics.push(diagnostic);
        } else if diagnostic.severity == irloom_base::Severity::Error {
            self.errors.diagnostics.push(diagnostic.with_help("there are too many errors in expanded text to go on"));
            self.halt = Some(Halt::Source);
        }
    }

    /// Reports what the cursor has found.
    #[cold]
    pub(super) fn report_fault(&mut self, text: &mut Cursor, severity: irloom_base::Severity) {
        let fault: Fault = std::mem::take(&mut text.fault);
        let (span, site) = (fault.span, self.errors.passing_site(text.text, fault.span.start as usize));
        let mut diagnostic = Diagnostic { severity, ..fault.into() };
        if site.lines.is_none() {
            return self.report_span(site, span, diagnostic);
        }
        let line_start =
            memchr::memrchr(b'\n', &text.text[..text.text.len().min(span.start as usize)]).map_or(0, |at| at + 1);
        let mut expanded = Cursor::new(text.text);
        expanded.advance_to(line_start);
        let (start, expanded, mut place) = (expanded.at as u32, expanded.rest(), self.span_of(site));
        if self.file_text(site.file).get(place.range()) == Some(expanded) && span.start >= start {
            place = Span { start: place.start + span.start - start, end: place.start + span.end - start };
        } else {
            diagnostic.help.push(format!("the line expands to `{}`", lossy(&expanded[..expanded.len().min(300)])));
        }
        self.report_span(site, place, diagnostic);
    }

    pub(super) fn into_report(self) -> Report {
        let Errors { diagnostics, files, .. } = self.errors;
        let files = files.into_iter().filter(|_| !diagnostics.is_empty());
        let files = files.map(|(name, text)| SourceFile { name, text: text.to_vec() }).collect();
        let mut report = Report { diagnostics, files };
        report.sort();
        report
    }
}
