//! What a term means in each field.

use super::lexer::Token;
use super::pattern::{Glyph, Pattern, Refusal, spelling};
use super::term::{Name, Phrase, Term, path_parts};
use crate::{Language, words};
use irloom::base::limits::PHRASE_WORDS;
use std::ops::Bound;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Full,
    Defs,
    Refs,
    Path,
    Type,
}

const SIGILS: &str = "@%!#$^";

/// The names that `type:` takes besides each language's own.
const OTHER_TYPE_NAMES: [(&str, Language); 7] = [
    ("ll", Language::Llvm),
    ("asm", Language::Amdgpu),
    ("cpp", Language::Cxx),
    ("c++", Language::Cxx),
    ("rs", Language::Rust),
    ("text", Language::Plain),
    ("txt", Language::Plain),
];

/// How many edits a fuzzy term allows by default, and at most.
const MOST_EDITS: usize = 2;

fn refuse<T>(message: impl Into<String>) -> Result<T, Refusal> {
    Err((message.into(), None))
}

fn literal(glyph: &Glyph) -> Option<char> {
    if let Glyph::Literal(character) = glyph { Some(*character) } else { None }
}

/// The words of a term, cut as those of a text are. A wildcard is part of a word.
fn words_of(glyphs: &[Glyph]) -> impl Iterator<Item = &[Glyph]> {
    let is_letter = |glyph: &Glyph| literal(glyph).is_none_or(words::is_letter);
    let words = glyphs.chunk_by(move |a, b| is_letter(a) && is_letter(b));
    words.filter(move |word| is_letter(&word[0]) || literal(&word[0]).is_some_and(words::is_mark))
}

impl Field {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "full" => Self::Full,
            "defs" => Self::Defs,
            "refs" => Self::Refs,
            "path" => Self::Path,
            "type" => Self::Type,
            _ => return None,
        })
    }

    fn is_folded(self) -> bool {
        !matches!(self, Self::Defs | Self::Refs)
    }

    fn fold(self, character: char) -> char {
        if self.is_folded() { words::fold_character(character) } else { character }
    }

    /// The term for a token, which `tilde` may follow with its number.
    pub fn term(self, token: &Token, tilde: Option<&str>) -> Result<Term, Refusal> {
        let number = |default, most| match tilde.filter(|digits| !digits.is_empty()).map_or(Ok(default), str::parse) {
            Ok(number) if number <= most => Ok(number),
            _ => refuse(format!("the number after this `~` must be a whole one, up to {most}")),
        };
        let (glyphs, is_quoted) = match token {
            Token::Bare(glyphs) => (glyphs, false),
            Token::Quoted(glyphs) => (glyphs, true),
            _ if tilde.is_some() => return refuse("`~` can follow only a word or a phrase"),
            Token::Regex(source) => return self.single(Pattern::regex(source, self.is_folded())?, 0),
            Token::Range(source) => return self.single(self.range(source)?, 0),
            _ => return refuse("a term is missing here"),
        };
        let glyphs: Vec<_> =
            glyphs.iter().map(|it| literal(it).map_or(*it, |it| Glyph::Literal(self.fold(it)))).collect();
        let (sigil, name) = match glyphs[..] {
            [Glyph::Literal(sigil), _, ..] if !self.is_folded() && SIGILS.contains(sigil) => {
                (sigil as u8, &glyphs[1..])
            }
            _ => (0, &glyphs[..]),
        };
        match self {
            _ if name.is_empty() => refuse("this phrase is empty"),
            Self::Full if is_quoted || tilde.is_none() => {
                let words =
                    words_of(name).take(PHRASE_WORDS + 1).map(Pattern::wildcard).collect::<Result<Vec<_>, _>>()?;
                match words.len() {
                    0 => refuse("this has no word to search for: of punctuation, only `@ $ % ^ & = ? . :` is found"),
                    1..=PHRASE_WORDS => Ok(Term::Words(Phrase::new(words, number(0, PHRASE_WORDS)?))),
                    _ => refuse(format!("this phrase has more than {PHRASE_WORDS} words")),
                }
            }
            _ if tilde.is_some() && (is_quoted || name.iter().any(|it| literal(it).is_none())) => {
                refuse("here `~` can follow only a plain word")
            }
            _ if tilde.is_some() => {
                self.single(Pattern::Fuzzy { word: spelling(name), edits: number(MOST_EDITS, MOST_EDITS)? }, sigil)
            }
            Self::Path => {
                let run = |glyphs| path_parts(glyphs, literal).map(Pattern::wildcard).collect::<Result<Vec<_>, _>>();
                let runs = name.split(|it| !is_quoted && literal(it) == Some('/')).map(run);
                let runs = runs.filter(|run| !run.as_ref().is_ok_and(Vec::is_empty)).collect::<Result<Vec<_>, _>>()?;
                if runs.is_empty() { refuse("this path has no name in it") } else { Ok(Term::Path(runs)) }
            }
            _ => self.single(Pattern::wildcard(name)?, sigil),
        }
    }

    fn single(self, pattern: Pattern, sigil: u8) -> Result<Term, Refusal> {
        Ok(match self {
            Self::Full => Term::Words(Phrase::new(vec![pattern], 0)),
            Self::Defs | Self::Refs => Term::Name(Name::new(pattern, sigil, self == Self::Defs)),
            Self::Path => Term::Path(vec![vec![pattern]]),
            Self::Type => {
                let names = Language::ALL.map(|it| (it.name(), it)).into_iter().chain(OTHER_TYPE_NAMES);
                let languages: Vec<_> = names.filter(|it| pattern.is_match(it.0.as_bytes())).map(|it| it.1).collect();
                if languages.is_empty() {
                    return refuse(format!(
                        "this is no type; they are {}",
                        Language::ALL.map(Language::name).join(", ")
                    ));
                }
                Term::Type(languages)
            }
        })
    }

    fn range(self, source: &str) -> Result<Pattern, Refusal> {
        let [low, "TO", high] = source[1..source.len() - 1].split_whitespace().collect::<Vec<_>>()[..] else {
            return refuse("a range is written `[a TO b]` or `{a TO b}`; write `\\` before a bracket to search for it");
        };
        let bound = |word: &str, is_included| match word.chars().map(|it| self.fold(it)).collect() {
            _ if word == "*" => Bound::Unbounded,
            word if is_included => Bound::Included(word),
            word => Bound::Excluded(word),
        };
        Ok(Pattern::Between(bound(low, source.starts_with('[')), bound(high, source.ends_with(']'))))
    }
}
