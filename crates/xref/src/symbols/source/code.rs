//! A source's code without its comments and its preprocessor's lines, and with its brackets paired.

use super::lexer::{Lexeme, Lexer, Sort};
use super::outline::Outline;
use crate::Language;
use crate::symbols::Kind;
use irloom::base::Span;
use irloom::base::limits::SOURCE_NESTING;

/// An `#if` whose `#endif` is still to come.
struct Conditional {
    /// How many lexemes there were, and how many open brackets, when this branch began.
    lexemes: usize,
    depth: isize,
    /// Whether this branch is under `#if 0`.
    is_dead: bool,
    /// Whether an earlier branch was only part of a declaration. A second such part would not fit with it.
    has_fragment: bool,
}

pub struct Code<'a> {
    pub language: Language,
    pub text: &'a [u8],
    lexemes: Vec<Lexeme<'a>>,
    /// For a bracket, the index of the other; for anything else, its own.
    partners: Vec<u32>,
}

impl<'a> Code<'a> {
    /// Reads a text, and notes its macros in `outline`.
    pub fn new(language: Language, text: &'a [u8], outline: &mut Outline) -> Self {
        let (mut lexemes, mut conditionals, mut depth) = (Vec::<Lexeme>::new(), Vec::<Conditional>::new(), 0);
        let mut lexer = Lexer::new(language, text).filter(|lexeme| lexeme.sort != Sort::Comment);
        let mut line = Vec::new();
        while let Some(lexeme) = lexer.next() {
            if lexeme.sort != Sort::Directive {
                depth += nesting(lexeme.text);
                lexemes.push(lexeme);
                continue;
            }
            line.clear();
            line.extend(lexer.by_ref().take_while(|lexeme| lexeme.sort != Sort::DirectiveEnd));
            let mut has_fragment = false;
            let directive = lexeme.directive();
            if (directive == b"endif" || directive.starts_with(b"el"))
                && let Some(branch) = conditionals.pop()
            {
                let last = lexemes[branch.lexemes..].last();
                let is_whole = depth == branch.depth && last.is_none_or(|it| matches!(it.text, b";" | b"}" | b","));
                if branch.is_dead || (branch.has_fragment && !is_whole) {
                    lexemes.truncate(branch.lexemes);
                    depth = branch.depth;
                }
                has_fragment = branch.has_fragment || !(is_whole || branch.is_dead);
            }
            if directive.starts_with(b"if") || directive.starts_with(b"el") {
                let is_dead = matches!(line[..], [Lexeme { text: b"0", .. }]);
                conditionals.push(Conditional { lexemes: lexemes.len(), depth, is_dead, has_fragment });
            } else if directive == b"define" {
                note_macro(&line, outline);
            }
        }
        let partners = pair_brackets(&mut lexemes);
        Self { language, text, lexemes, partners }
    }

    pub fn len(&self) -> usize {
        self.lexemes.len()
    }

    /// Past the end there are empty lexemes, so that looking ahead needs no check.
    pub fn get(&self, index: usize) -> Lexeme<'a> {
        let end = Lexeme { text: &[], start: self.text.len() as u32, sort: Sort::DirectiveEnd };
        self.lexemes.get(index).copied().unwrap_or(end)
    }

    pub fn at(&self, index: usize) -> &'a [u8] {
        self.get(index).text
    }

    pub fn is_name(&self, index: usize) -> bool {
        self.get(index).is_name(self.language)
    }

    pub fn partner(&self, index: usize) -> usize {
        self.partners.get(index).map_or(index, |&partner| partner as usize)
    }

    /// The index after a lexeme, or after the whole group that it opens.
    pub fn skip(&self, index: usize) -> usize {
        self.partner(index).max(index) + 1
    }

    /// The index after a word and the parentheses that may follow it.
    pub fn skip_call(&self, word: usize) -> usize {
        if self.at(word + 1) == b"(" { self.skip(word + 1) } else { word + 1 }
    }

    pub fn inside(&self, opening: usize) -> &[Lexeme<'a>] {
        self.lexemes.get(opening + 1..self.partner(opening)).unwrap_or_default()
    }

    pub fn span(&self, first: usize, last: usize) -> Span {
        Span { start: self.get(first).start, end: self.get(last).span().end }
    }

    /// Whether a lexeme is on a later line than the one before it.
    pub fn begins_line(&self, index: usize) -> bool {
        index == 0
            || self.text[self.get(index - 1).span().end as usize..self.get(index).start as usize].contains(&b'\n')
    }
}

fn nesting(text: &[u8]) -> isize {
    match text {
        b"(" | b"[" | b"{" => 1,
        b")" | b"]" | b"}" => -1,
        _ => 0,
    }
}

/// `line` is what follows `#define`.
fn note_macro(line: &[Lexeme], outline: &mut Outline) {
    let [name, rest @ ..] = line else { return };
    outline.define(name.start, Kind::Macro);
    if let [opening, .., last] = rest
        && opening.text == b"("
        && opening.start == name.span().end
    {
        outline.add_block(Span { start: opening.start, end: last.span().end });
        for parameter in rest.iter().take_while(|it| it.text != b")").filter(|it| it.sort == Sort::Word) {
            outline.define(parameter.start, Kind::Parameter);
        }
    }
}

/// Pairs the brackets, and removes what is nested too deep. Braces are trusted over the other kinds.
fn pair_brackets(lexemes: &mut Vec<Lexeme>) -> Vec<u32> {
    let (mut partners, mut open) = (Vec::with_capacity(lexemes.len()), Vec::<(u32, u8)>::new());
    let mut too_deep = 0;
    lexemes.retain(|lexeme| {
        let change = nesting(lexeme.text);
        if too_deep > 0 || (change > 0 && open.len() == SOURCE_NESTING) {
            too_deep += change;
            return false;
        }
        let index = partners.len() as u32;
        partners.push(index);
        let opening = match lexeme.text {
            b")" => open.pop_if(|last| last.1 == b'('),
            b"]" => open.pop_if(|last| last.1 == b'['),
            b"}" => std::iter::from_fn(|| open.pop()).find(|last| last.1 == b'{'),
            _ => None,
        };
        if let Some((opening, _)) = opening {
            partners.swap(opening as usize, index as usize);
        } else if change > 0 {
            open.push((index, lexeme.text[0]));
        }
        true
    });
    partners
}
