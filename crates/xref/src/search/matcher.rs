//! Matching a query against the pieces of one file, whether the index chose them or not.

use super::Line;
use crate::Language;
use crate::query::{Name, Query, Subject, Term};
use crate::symbols::source::{self, Outline, Role};
use crate::symbols::{Symbols, aliases};
use irloom::base::Span;
use memchr::{memchr, memchr_iter, memrchr};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// The fewest pieces that are worth handing to another thread.
const PIECES_PER_TASK: usize = 16;

/// One of a text's [`pieces`](crate::symbols::pieces).
pub struct Piece<'a> {
    pub text: Cow<'a, [u8]>,
    /// `None` if it follows the piece before it directly, or is the first.
    pub first_line: Option<u32>,
    /// For a source, its outline, if that is at hand.
    pub outline: Option<Outline>,
}

struct Hit {
    span: Span,
    term: usize,
    is_definition: bool,
    function: Option<Span>,
}

pub struct Matcher<'a> {
    pub query: &'a Query,
    pub language: Language,
    /// Whether lines are to tell their function, and whether they define.
    pub has_details: bool,
}

impl Matcher<'_> {
    /// The lines to show, if the query holds. Pieces in which no term matches may be left out.
    pub fn lines(&self, path: &[u8], pieces: &[Piece]) -> Option<Vec<Line>> {
        let hits: Vec<_> = if pieces.len() > PIECES_PER_TASK {
            let pieces = pieces.par_iter().with_min_len(PIECES_PER_TASK);
            pieces.map_init(Symbols::for_search, |symbols, piece| self.hits(piece, symbols)).collect()
        } else {
            let symbols = &mut Symbols::for_search();
            pieces.iter().map(|piece| self.hits(piece, symbols)).collect()
        };
        let mut is_found = vec![false; self.query.terms.len()];
        hits.iter().flatten().for_each(|hit| is_found[hit.term] = true);
        let (subject, in_text) = (&Subject { path, language: Some(self.language) }, |term| Some(is_found[term]));
        self.query.holds(subject, in_text).filter(|&holds| holds)?;

        let is_shown = self.query.shown_terms(subject, in_text);
        let (mut lines, mut number) = (Vec::new(), 1);
        let with_hits = hits.iter().rposition(|hits| !hits.is_empty()).map_or(0, |last| last + 1);
        for (piece, mut hits) in pieces.iter().zip(hits).take(with_hits) {
            hits.retain(|hit| is_shown[hit.term] && hit.span.start < hit.span.end);
            hits.sort_by_key(|hit| hit.span.start);
            number = self.add_lines(&piece.text, piece.first_line.unwrap_or(number), &hits, &mut lines);
        }
        Some(lines)
    }

    fn hits(&self, piece: &Piece, symbols: &mut Symbols) -> Vec<Hit> {
        let (text, mut hits, mut names) = (&*piece.text, Vec::new(), Vec::new());
        for (index, term) in self.query.terms.iter().enumerate() {
            match term {
                Term::Words(phrase) => phrase.find(text, self.language.is_one_piece(), |run| {
                    hits.push(Hit {
                        span: Span::new(run.start, run.end),
                        term: index,
                        is_definition: false,
                        function: None,
                    });
                }),
                Term::Name(name) if term.can_match(self.language, text) => names.push((index, name)),
                _ => {}
            }
        }
        if !names.is_empty() || (self.has_details && !hits.is_empty()) {
            match self.language.is_source() {
                true => self.add_source_hits(piece, &names, &mut hits),
                false => self.add_symbol_hits(text, &names, symbols, &mut hits),
            }
        }
        hits
    }

    fn add_symbol_hits(&self, text: &[u8], names: &[(usize, &Name)], symbols: &mut Symbols, hits: &mut Vec<Hit>) {
        symbols.read_piece(self.language, text);
        for &(term, name) in names {
            let mut by_alias = FxHashMap::default();
            for occurrence in &symbols.occurrences {
                let spelling = &text[occurrence.span.range()];
                let has_alias = || {
                    let mut is_found = false;
                    aliases::for_each_alias(spelling, &mut |alias| is_found |= name.pattern.is_match(alias.as_bytes()));
                    is_found
                };
                if (occurrence.is_definition || !name.is_definition)
                    && (name.sigil == 0 || name.sigil == occurrence.sigil)
                    && (name.pattern.is_match(spelling)
                        || (name.can_be_alias_of(spelling) && *by_alias.entry(spelling).or_insert_with(has_alias)))
                {
                    hits.push(Hit {
                        span: occurrence.span,
                        term,
                        is_definition: occurrence.is_definition,
                        function: None,
                    });
                }
            }
        }
        if self.has_details {
            hits.iter_mut().for_each(|hit| hit.function = symbols.function_at(hit.span.start));
        }
    }

    fn add_source_hits(&self, piece: &Piece, names: &[(usize, &Name)], hits: &mut Vec<Hit>) {
        let text = &*piece.text;
        if !names.is_empty() {
            for span in source::names(self.language, text, |word| names.iter().any(|it| it.1.matches_identifier(word)))
            {
                let has_sigil = |sigil| sigil == 0 || text[..span.start as usize].ends_with(&[sigil]);
                let found =
                    names.iter().filter(|it| it.1.matches_identifier(&text[span.range()]) && has_sigil(it.1.sigil));
                hits.extend(found.map(|&(term, _)| Hit { span, term, is_definition: false, function: None }));
            }
        }
        let name_of = |hit: &Hit| if let Term::Name(name) = &self.query.terms[hit.term] { Some(name) } else { None };
        let needs_outline = |hit: &&Hit| {
            self.has_details || name_of(hit).is_some_and(|name| name.is_definition || name.parts.len() > 1)
        };
        let mut offsets: Vec<_> = hits.iter().filter(needs_outline).map(|hit| hit.span.start).collect();
        if offsets.is_empty() {
            return;
        }
        offsets.sort_unstable();
        let parse = || Cow::Owned(Outline::of(self.language, text, Some(&offsets)));
        let outline = piece.outline.as_ref().map_or_else(parse, Cow::Borrowed);
        hits.retain_mut(|hit| {
            hit.function = outline.function_at(hit.span.start);
            let Some(name) = name_of(hit) else { return true };
            hit.is_definition = outline.is_definition(hit.span.start);
            (hit.is_definition || !name.is_definition) && has_qualifiers(text, hit, &outline, &name.parts)
        });
    }

    /// Adds the lines of a piece that `hits`, which are in order, lie on. Gives the number of the line after it.
    fn add_lines(&self, text: &[u8], mut number: u32, hits: &[Hit], lines: &mut Vec<Line>) -> u32 {
        let line_ends = |part: &[u8]| memchr_iter(b'\n', part).count() as u32;
        // Where the last line that was added is, with its line end, and how far the hits so far reach.
        let (mut line, mut covered) = (0..0, 0);
        let mut function = (None, None);
        for hit in hits {
            let (mut start, end) = ((hit.span.start as usize).max(covered), hit.span.end as usize);
            loop {
                if start >= line.end && start < end {
                    let line_start = memrchr(b'\n', &text[..start]).map_or(0, |at| at + 1);
                    number += line_ends(&text[line.start..line_start]);
                    line = line_start..memchr(b'\n', &text[start..]).map_or(text.len(), |at| start + at + 1);
                    let own = text[line.clone()].strip_suffix(b"\n").unwrap_or(&text[line.clone()]);
                    let text = own.strip_suffix(b"\r").unwrap_or(own).to_vec();
                    lines.push(Line { number, text, matches: Vec::new(), is_definition: false, function: None });
                }
                let Some(last) = lines.last_mut() else { break };
                let part = start - line.start..(end.max(start) - line.start).min(last.text.len());
                last.matches.extend((!part.is_empty()).then_some(part));
                if self.has_details {
                    if function.0 != hit.function {
                        function = (hit.function, hit.function.map(|name| function_name(&text[name.range()])));
                    }
                    last.is_definition |= hit.is_definition;
                    last.function = last.function.take().or_else(|| function.1.clone());
                }
                if end <= line.end {
                    break;
                }
                start = line.end;
            }
            covered = covered.max(end);
        }
        number.wrapping_add(line_ends(&text[line.start..]))
    }
}

/// A function's name as its source has it, on one line.
fn function_name(spelling: &[u8]) -> String {
    let plain = || String::from_utf8_lossy(spelling).split_whitespace().collect::<Vec<_>>().join(" ");
    aliases::source_name(spelling).unwrap_or_else(plain)
}

/// Whether a name in a source has the qualifiers of `parts`: written before it, or, where it is defined, around it.
fn has_qualifiers(text: &[u8], hit: &Hit, outline: &Outline, parts: &[String]) -> bool {
    let mut before = &text[..hit.span.start as usize];
    let written = std::iter::from_fn(|| {
        let mut rest = before.trim_ascii_end().strip_suffix(b"::")?.trim_ascii_end();
        if rest.ends_with(b">") {
            let mut depth = 0;
            let arguments = rest.iter().rev().take_while(|&&byte| byte != b';' && byte != b'\n').position(|&byte| {
                depth += i32::from(byte == b'>') - i32::from(byte == b'<');
                depth == 0
            })?;
            rest = &rest[..rest.len() - arguments - 1];
        }
        let qualifier;
        (before, qualifier) = rest.split_at(crate::words::start_of_letters(rest, rest.len()));
        Some(qualifier)
    });
    // A function's own name is inside its region, and so is a local one, which nothing outside qualifies.
    let is_around = |region: &source::Region| region.role != Role::Function || region.name.end >= hit.span.end;
    let around = outline.around(hit.span.start).map(|it| it.1).take_while(|it| hit.is_definition && is_around(it));
    let mut qualifiers = written.chain(around.filter(|it| it.role == Role::Container).map(|it| &text[it.name.range()]));
    parts.iter().rev().skip(1).all(|part| qualifiers.next() == Some(part.as_bytes()))
}
