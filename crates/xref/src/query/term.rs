//! The terms of a query, one kind for each field.

use super::pattern::{Gate, Pattern, strength};
use crate::symbols::aliases;
use crate::{Language, words};
use std::ops::Range;

#[derive(Clone, Debug)]
pub enum Term {
    Words(Phrase),
    Name(Name),
    /// Each run of patterns matches consecutive parts of the path.
    Path(Vec<Vec<Pattern>>),
    Type(Vec<Language>),
}

impl Term {
    /// Whether it can match in `text`. It is `true` for the terms that are not about text.
    pub fn can_match(&self, language: Language, text: &[u8]) -> bool {
        match self {
            Self::Words(phrase) => phrase.gate.passes(text),
            Self::Name(_) if language == Language::Plain => false,
            Self::Name(name) if language.is_source() => name.source_gate.passes(text),
            Self::Name(name) => name.gate.passes(text),
            Self::Path(_) | Self::Type(_) => true,
        }
    }

    pub fn patterns(&self) -> Vec<&Pattern> {
        match self {
            Self::Words(phrase) => phrase.words.iter().collect(),
            Self::Name(name) => vec![&name.pattern],
            Self::Path(runs) => runs.iter().flatten().collect(),
            Self::Type(_) => Vec::new(),
        }
    }
}

/// `full:`, with one word or several.
#[derive(Clone, Debug)]
pub struct Phrase {
    pub words: Vec<Pattern>,
    /// How many other words may stand among them. With any, their order is free too.
    slack: usize,
    /// The word that is scanned for.
    anchor: usize,
    gate: Gate,
}

impl Phrase {
    pub fn new(words: Vec<Pattern>, slack: usize) -> Self {
        let anchor = (0..words.len()).max_by_key(|&index| strength(words[index].literals())).unwrap_or(0);
        Self { gate: Gate::new(words[anchor].literals(), true), words, slack, anchor }
    }

    /// Calls `found` with each match. It can reach over line ends if `spans_lines`.
    pub fn find(&self, text: &[u8], spans_lines: bool, mut found: impl FnMut(Range<usize>)) {
        let (mut at, mut buffer, mut near) = (0, Vec::new(), Vec::new());
        let mut is_match = |index: usize, word: &Range<usize>| {
            self.words[index].is_match(words::fold(&text[word.clone()], &mut buffer))
        };
        let mut report = |run: Range<usize>| {
            if spans_lines || self.words.len() == 1 || !text[run.clone()].contains(&b'\n') {
                found(run);
            }
        };
        while let Some(place) = self.gate.find(text, at)
            && let Some(word) = words::after(text, words::start_of_letters(text, place).max(at)).next()
        {
            at = word.end;
            if !is_match(self.anchor, &word) {
                continue;
            }
            let (before, after) = (words::before(text, word.start), words::after(text, word.end));
            if self.slack == 0 {
                let start = (0..self.anchor)
                    .rev()
                    .zip(before.map(Some).chain([None]))
                    .try_fold(word.start, |_, it| it.1.filter(|word| is_match(it.0, word)).map(|word| word.start));
                let mut rest = (self.anchor + 1..self.words.len()).zip(after.map(Some).chain([None]));
                let end =
                    rest.try_fold(word.end, |_, it| it.1.filter(|word| is_match(it.0, word)).map(|word| word.end));
                if let (Some(start), Some(end)) = (start, end) {
                    report(start..end);
                }
                continue;
            }
            let reach = self.words.len() - 1 + self.slack;
            near.clear();
            near.extend(before.take(reach));
            near.reverse();
            let center = near.len();
            near.extend([word].into_iter().chain(after.take(reach)));
            if let Some(run) = self.shortest_run(&near, center, &mut is_match) {
                report(run);
            }
        }
    }

    /// The shortest run of `near`, within the slack, that has the anchor at `center` and each other word.
    fn shortest_run(
        &self,
        near: &[Range<usize>],
        center: usize,
        is_match: &mut impl FnMut(usize, &Range<usize>) -> bool,
    ) -> Option<Range<usize>> {
        // For each other word, how far it is to its nearest match on the left and on the right.
        let mut distances = Vec::new();
        for index in (0..self.words.len()).filter(|&index| index != self.anchor) {
            let left = near[..center].iter().rev().position(|word| is_match(index, word));
            let right = near[center + 1..].iter().position(|word| is_match(index, word));
            distances.push((left.map(|it| it + 1), right.map(|it| it + 1)));
        }
        let right_for = |left: usize| {
            let mut missing = distances.iter().filter(|it| it.0.is_none_or(|distance| distance > left));
            Some((left, missing.try_fold(0, |right, it| Some(it.1?.max(right)))?))
        };
        let choices = distances.iter().filter_map(|it| it.0).chain([0]).filter_map(right_for);
        let (left, right) = choices.min_by_key(|(left, right)| left + right)?;
        (left + right < self.words.len() + self.slack).then(|| near[center - left].start..near[center + right].end)
    }
}

/// `defs:` or `refs:`.
#[derive(Clone, Debug)]
pub struct Name {
    pub pattern: Pattern,
    /// The sigil that the name must have, or 0 for any.
    pub sigil: u8,
    pub is_definition: bool,
    /// For `a::b::c`, its parts. In a source the last is the name.
    pub parts: Vec<String>,
    gate: Gate,
    source_gate: Gate,
}

impl Name {
    pub fn new(pattern: Pattern, sigil: u8, is_definition: bool) -> Self {
        let (mut parts, mut literals) = (Vec::new(), pattern.literals().to_vec());
        let mut source_literals = literals.clone();
        if let Pattern::Exact(name) = &pattern {
            literals = vec![aliases::witness(name).to_owned()];
            if name.contains("::") {
                parts = name.split("::").filter(|part| !part.is_empty()).map(String::from).collect();
                source_literals = parts.last().cloned().into_iter().collect();
            }
        } else if !literals.is_empty() {
            // A demangled name has text that its symbol lacks, so every mangled one has to be looked at.
            literals.extend(["_Z", "_R"].map(String::from));
        }
        let (gate, source_gate) = (Gate::new(&literals, false), Gate::new(&source_literals, false));
        Self { pattern, sigil, is_definition, parts, gate, source_gate }
    }

    /// Whether a symbol is worth demangling.
    #[inline]
    pub fn can_be_alias_of(&self, symbol: &[u8]) -> bool {
        matches!(symbol.first(), Some(b'_' | b'\\')) && self.gate.passes(symbol)
    }

    /// Whether a name in a source matches, leaving its qualifiers aside.
    #[inline]
    pub fn matches_identifier(&self, name: &[u8]) -> bool {
        self.parts.last().map_or_else(|| self.pattern.is_match(name), |last| last.as_bytes() == name)
    }
}

/// The parts of a path: what stands between slashes, spaces and dots, and each dot.
pub fn path_parts<T>(path: &[T], character: impl Fn(&T) -> Option<char> + Copy) -> impl Iterator<Item = &[T]> {
    let is_dot = move |it: &T| character(it) == Some('.');
    path.split(move |it| character(it).is_some_and(|it| std::path::is_separator(it) || it == ' '))
        .flat_map(move |part| part.chunk_by(move |a, b| !is_dot(a) && !is_dot(b)))
}

pub fn matches_path(runs: &[Vec<Pattern>], path: &[u8]) -> bool {
    let mut buffer = Vec::new();
    let path = words::fold(path, &mut buffer);
    let parts: Vec<_> = path_parts(path, |&byte| byte.is_ascii().then_some(byte.into())).collect();
    runs.iter().all(|run| parts.windows(run.len()).any(|it| run.iter().zip(it).all(|(it, part)| it.is_match(part))))
}
