//! What one word or name has to look like.

use crate::words;
use irloom::base::limits::REGEX_BYTES;
use regex_automata::meta::Regex;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Dot, Hir, HirKind, Look, Repetition};
use std::ops::{Bound, Range, RangeBounds};

/// The most alternatives that a text is scanned for at once.
const MOST_LITERALS: usize = 64;
/// How much of a literal is scanned for. More would reject no more texts.
const LITERAL_CHARACTERS: usize = 64;

/// One character of a term.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Glyph {
    Literal(char),
    /// `?`
    AnyOne,
    /// `*`
    AnyRun,
}

#[derive(Clone, Debug)]
pub enum Pattern {
    Exact(String),
    Regex {
        regex: Regex,
        /// What every match begins with.
        prefix: String,
        /// Every match holds one of these, unless there are none.
        literals: Vec<String>,
    },
    Fuzzy {
        word: String,
        edits: usize,
    },
    Between(Bound<String>, Bound<String>),
}

/// Why a pattern is refused, and where in it if that is known.
pub type Refusal = (String, Option<Range<usize>>);

/// The text of glyphs, with wildcards standing for themselves.
pub fn spelling(glyphs: &[Glyph]) -> String {
    let character = |glyph: &Glyph| match *glyph {
        Glyph::Literal(character) => character,
        Glyph::AnyOne => '?',
        Glyph::AnyRun => '*',
    };
    glyphs.iter().map(character).collect()
}

fn compile(hir: &Hir) -> Result<Regex, Refusal> {
    let config = Regex::config().nfa_size_limit(Some(REGEX_BYTES)).utf8_empty(false);
    Regex::builder().configure(config).build_from_hir(hir).map_err(|_| ("this pattern is too large".into(), None))
}

impl Pattern {
    pub fn wildcard(glyphs: &[Glyph]) -> Result<Self, Refusal> {
        if glyphs.iter().all(|glyph| matches!(glyph, Glyph::Literal(_))) {
            return Ok(Self::Exact(spelling(glyphs)));
        }
        let part = |glyph: &Glyph| match glyph {
            Glyph::Literal(character) => Hir::literal(character.to_string().into_bytes()),
            Glyph::AnyOne => Hir::dot(Dot::AnyChar),
            Glyph::AnyRun => {
                Hir::repetition(Repetition { min: 0, max: None, greedy: true, sub: Hir::dot(Dot::AnyByte).into() })
            }
        };
        let hir = Hir::concat(glyphs.iter().map(part).collect());
        Self::whole(hir.clone(), &hir, false)
    }

    /// With `is_folded`, it is for words in lower case.
    pub fn regex(source: &str, is_folded: bool) -> Result<Self, Refusal> {
        let parse = |any_case| {
            let parsed =
                regex_syntax::ParserBuilder::new().nest_limit(64).case_insensitive(any_case).build().parse(source);
            parsed.map_err(|error| {
                let (reason, span) = match &error {
                    regex_syntax::Error::Parse(error) => (error.kind().to_string(), Some(error.span())),
                    regex_syntax::Error::Translate(error) => (error.kind().to_string(), Some(error.span())),
                    _ => (error.to_string(), None),
                };
                (
                    format!("this regular expression is malformed: {reason}"),
                    span.map(|it| it.start.offset..it.end.offset),
                )
            })
        };
        Self::whole(parse(is_folded)?, &parse(false)?, is_folded)
    }

    /// `spelled` is `hir` with the case that it was written in.
    fn whole(hir: Hir, spelled: &Hir, is_folded: bool) -> Result<Self, Refusal> {
        let first = if let HirKind::Concat(parts) = spelled.kind() { &parts[0] } else { spelled };
        let mut prefix = literal_text(first).unwrap_or_default();
        if is_folded {
            // Several letters beyond ASCII have two lower cases, and `s` has a long form.
            prefix =
                prefix.to_ascii_lowercase().chars().take_while(|&it| it.is_ascii() && it != 's' && it != 'k').collect();
        }
        let regex = compile(&Hir::concat(vec![Hir::look(Look::Start), hir, Hir::look(Look::End)]))?;
        Ok(Self::Regex { regex, prefix, literals: required_literals(spelled) })
    }

    #[inline]
    pub fn is_match(&self, word: &[u8]) -> bool {
        match self {
            Self::Exact(exact) => exact.as_bytes() == word,
            Self::Regex { regex, .. } => regex.is_match(word),
            Self::Fuzzy { word: wanted, edits } => str::from_utf8(word).is_ok_and(|word| {
                word.chars().count().abs_diff(wanted.chars().count()) <= *edits
                    && strsim::osa_distance(word, wanted) <= *edits
            }),
            Self::Between(low, high) => {
                let bounds = (low.as_ref().map(String::as_bytes), high.as_ref().map(String::as_bytes));
                RangeBounds::<[u8]>::contains(&bounds, word)
            }
        }
    }

    /// What every match begins with.
    pub fn prefix(&self) -> &str {
        match self {
            Self::Exact(prefix) | Self::Regex { prefix, .. } => prefix,
            Self::Fuzzy { .. } | Self::Between(..) => "",
        }
    }

    /// Every match holds one of these, unless there are none.
    pub fn literals(&self) -> &[String] {
        match self {
            Self::Exact(exact) => std::slice::from_ref(exact),
            Self::Regex { literals, .. } => literals,
            Self::Fuzzy { .. } | Self::Between(..) => &[],
        }
    }

    pub fn memory(&self) -> usize {
        if let Self::Regex { regex, .. } = self { regex.memory_usage() } else { 0 }
    }
}

fn literal_text(hir: &Hir) -> Option<String> {
    let HirKind::Literal(literal) = hir.kind() else { return None };
    String::from_utf8(literal.0.to_vec()).ok()
}

/// How well a set of literals tells texts apart.
pub fn strength(literals: &[String]) -> usize {
    literals.iter().map(String::len).min().unwrap_or(0)
}

fn required_literals(hir: &Hir) -> Vec<String> {
    match hir.kind() {
        HirKind::Capture(capture) => required_literals(&capture.sub),
        HirKind::Repetition(repetition) if repetition.min > 0 => required_literals(&repetition.sub),
        HirKind::Concat(parts) => parts.iter().map(required_literals).max_by_key(|it| strength(it)).unwrap_or_default(),
        HirKind::Alternation(choices) => {
            let each: Vec<_> = choices.iter().map(required_literals).collect();
            let all = each.concat();
            if each.iter().any(Vec::is_empty) || all.len() > MOST_LITERALS { Vec::new() } else { all }
        }
        _ => literal_text(hir).into_iter().collect(),
    }
}

/// A quick scan for literals, one of which every match holds.
#[derive(Clone, Debug)]
pub struct Gate(Option<Regex>);

impl Gate {
    /// With no literals, or an empty one, every text passes.
    pub fn new(literals: &[String], any_case: bool) -> Self {
        let character = |character: char| {
            let cases = [character, words::fold_character(character), character.to_ascii_uppercase()];
            let cases = &cases[..if any_case { 3 } else { 1 }];
            let mut class = ClassUnicode::new(cases.iter().map(|&it| ClassUnicodeRange::new(it, it)));
            if any_case && !character.is_ascii() {
                class.case_fold_simple();
            }
            Hir::class(Class::Unicode(class))
        };
        let literal = |text: &String| Hir::concat(text.chars().take(LITERAL_CHARACTERS).map(character).collect());
        let is_useful = strength(literals) > 0;
        Self(is_useful.then(|| compile(&Hir::alternation(literals.iter().map(literal).collect())).ok()).flatten())
    }

    pub fn passes(&self, text: &[u8]) -> bool {
        self.0.as_ref().is_none_or(|regex| regex.is_match(text))
    }

    /// The first place from `from` on where a match can be.
    pub fn find(&self, text: &[u8], from: usize) -> Option<usize> {
        self.0.as_ref().map_or(Some(from), |regex| regex.find(&text[from..]).map(|found| from + found.start()))
    }
}
