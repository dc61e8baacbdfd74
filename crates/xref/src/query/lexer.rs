//! Splitting a query into tokens.

use super::QueryError;
use super::pattern::Glyph;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    Open,
    Close,
    And,
    Or,
    Not,
    Plus,
    /// A word and its colon.
    Field(&'a str),
    Bare(Vec<Glyph>),
    Quoted(Vec<Glyph>),
    /// What stands between the slashes.
    Regex(&'a str),
    /// `[a TO b]` or `{a TO b}`, with its brackets.
    Range(&'a str),
    /// `~` right after a term, and its number.
    Tilde(&'a str),
    End,
}

pub struct Lexer<'a> {
    text: &'a str,
    at: usize,
    /// Where the last term or group ended.
    term_end: Option<usize>,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, term_end: None }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.len() - rest.trim_start_matches(wanted).len()];
        self.at += taken.len();
        taken
    }

    fn take(&mut self, length: usize, token: Token<'a>) -> Token<'a> {
        self.at += length;
        token
    }

    /// In a path, a slash begins a regular expression only if one ends the term too.
    pub fn next(&mut self, in_path: bool) -> Result<(Token<'a>, Range<usize>), QueryError> {
        // A boost changes only the ranking, and results are in the order of their paths.
        if self.term_end == Some(self.at) && self.rest().starts_with('^') {
            self.at += 1;
            if self.take_while(|it| it.is_ascii_digit() || it == '.').is_empty() {
                return Err(QueryError::new(self.at - 1..self.at, "`^` needs a number; write `\\^` for the character"));
            }
        }
        self.take_while(char::is_whitespace);
        let start = self.at;
        let token = match self.rest().as_bytes() {
            [] => Token::End,
            [b'(', ..] => self.take(1, Token::Open),
            [b')', ..] => self.take(1, Token::Close),
            [b'&', b'&', ..] => self.take(2, Token::And),
            [b'|', b'|', ..] => self.take(2, Token::Or),
            [b'+', ..] => self.take(1, Token::Plus),
            // After a colon, `!` is metadata's sigil.
            [b'-' | b'!', ..] if !self.text[..start].ends_with(':') => self.take(1, Token::Not),
            [b'~', ..] if self.term_end == Some(start) => {
                self.at += 1;
                Token::Tilde(self.take_while(|it| it.is_ascii_digit() || it == '.'))
            }
            [b'"', ..] => self.quoted()?,
            [b'[' | b'{', ..] => self.range()?,
            [b'/', ..] => match self.regex() {
                Some((source, rest)) if !in_path || rest.is_empty() || rest.starts_with([' ', ')']) => {
                    self.take(source.len() + 2, Token::Regex(source))
                }
                _ if in_path => self.bare()?,
                _ => return Err(QueryError::new(start..start + 1, "this regular expression has no closing `/`")),
            },
            _ => self.bare()?,
        };
        let is_term =
            !matches!(token, Token::Open | Token::And | Token::Or | Token::Not | Token::Plus | Token::Field(_));
        self.term_end = is_term.then_some(self.at);
        Ok((token, start..self.at))
    }

    /// The source of the regular expression that starts here, and what follows it.
    fn regex(&self) -> Option<(&'a str, &'a str)> {
        let (rest, mut is_escaped) = (&self.rest()[1..], false);
        rest.split_once(|character| {
            let closes = character == '/' && !is_escaped;
            is_escaped = character == '\\' && !is_escaped;
            closes
        })
    }

    fn range(&mut self) -> Result<Token<'a>, QueryError> {
        let Some(last) = self.rest().find([']', '}']) else {
            let message = "this range is not closed; write `\\` before a bracket to search for it";
            return Err(QueryError::new(self.at..self.at + 1, message));
        };
        Ok(self.take(last + 1, Token::Range(&self.rest()[..=last])))
    }

    /// Takes a character, or a backslash and the character that it escapes.
    fn character(&mut self) -> Result<char, QueryError> {
        let start = self.at;
        self.at += usize::from(self.rest().starts_with('\\'));
        let character = self.rest().chars().next();
        let character = character.ok_or_else(|| QueryError::new(start..self.at, "this `\\` escapes nothing"))?;
        self.at += character.len_utf8();
        Ok(character)
    }

    fn quoted(&mut self) -> Result<Token<'a>, QueryError> {
        let (start, mut glyphs) = (self.at, Vec::new());
        self.at += 1;
        while !self.rest().starts_with('"') {
            if self.rest().is_empty() {
                return Err(QueryError::new(start..start + 1, "this phrase has no closing `\"`"));
            }
            glyphs.push(Glyph::Literal(self.character()?));
        }
        Ok(self.take(1, Token::Quoted(glyphs)))
    }

    fn bare(&mut self) -> Result<Token<'a>, QueryError> {
        let (start, mut glyphs) = (self.at, Vec::new());
        while let Some(next) = self.rest().chars().next() {
            let taken = &self.text[start..self.at];
            let is_first = matches!(taken, "" | "@" | "%" | "!" | "#" | "$" | "^");
            match next {
                '"' if is_first && let Token::Quoted(name) = self.quoted()? => {
                    return Ok(Token::Quoted([glyphs, name].concat()));
                }
                '(' | ')' | '"' => break,
                '~' | '^' if !is_first && !taken.ends_with("::") => break,
                '&' | '|' if !is_first && self.rest()[1..].starts_with(next) => break,
                ':' if self.rest().starts_with("::") => {
                    glyphs.extend([Glyph::Literal(':'); 2]);
                    self.at += 2;
                    continue;
                }
                ':' => return Ok(self.take(1, Token::Field(taken))),
                _ if next.is_whitespace() => break,
                _ => {}
            }
            let character = self.character()?;
            glyphs.push(match next {
                '*' => Glyph::AnyRun,
                '?' => Glyph::AnyOne,
                _ => Glyph::Literal(character),
            });
        }
        Ok(match &self.text[start..self.at] {
            "AND" => Token::And,
            "OR" => Token::Or,
            "NOT" => Token::Not,
            _ => Token::Bare(glyphs),
        })
    }
}
