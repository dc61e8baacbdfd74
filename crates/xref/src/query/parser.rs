//! The grammar of queries. From the tightest binding to the loosest: `NOT`, `AND`, `OR`, and a space, which is `AND`.

use super::field::Field;
use super::lexer::{Lexer, Token};
use super::{Expression, Query, QueryError, Term};
use irloom::base::limits::{QUERY_BYTES, QUERY_DEPTH, QUERY_REGEX_BYTES, QUERY_TERMS};
use std::ops::Range;

struct Parser<'a> {
    lexer: Lexer<'a>,
    token: Token<'a>,
    span: Range<usize>,
    /// Where the token before this one is.
    previous: Range<usize>,
    terms: Vec<Term>,
    regex_bytes: usize,
}

pub fn parse(text: &str) -> Result<Query, QueryError> {
    if text.len() > QUERY_BYTES {
        let start = text.floor_char_boundary(QUERY_BYTES);
        return Err(QueryError::new(start..text.len(), format!("the query is longer than {QUERY_BYTES} bytes")));
    }
    let lexer = Lexer::new(text);
    let mut parser = Parser { lexer, token: Token::End, span: 0..0, previous: 0..0, terms: Vec::new(), regex_bytes: 0 };
    parser.advance(Field::Full)?;
    if parser.token == Token::End {
        return Err(QueryError::new(0..text.len(), "the query is empty"));
    }
    let root = parser.sequence(Field::Full, 0)?;
    if parser.token != Token::End {
        return Err(QueryError::new(parser.span, "this `)` closes nothing"));
    }
    Ok(Query { root, terms: parser.terms })
}

fn join(mut parts: Vec<Expression>, joint: fn(Vec<Expression>) -> Expression) -> Expression {
    if parts.len() == 1 { parts.remove(0) } else { joint(parts) }
}

impl<'a> Parser<'a> {
    /// Gives the token, and reads the next as one of `field`.
    fn advance(&mut self, field: Field) -> Result<Token<'a>, QueryError> {
        let (token, span) = self.lexer.next(field == Field::Path)?;
        self.previous = std::mem::replace(&mut self.span, span);
        Ok(std::mem::replace(&mut self.token, token))
    }

    fn accept(&mut self, token: &Token, field: Field) -> Result<bool, QueryError> {
        Ok(self.token == *token && self.advance(field).map(|_| true)?)
    }

    fn sequence(&mut self, field: Field, depth: usize) -> Result<Expression, QueryError> {
        let mut parts = Vec::new();
        while parts.is_empty() || !matches!(self.token, Token::Close | Token::End) {
            let mut choices = Vec::new();
            while choices.is_empty() || self.accept(&Token::Or, field)? {
                let mut factors = Vec::new();
                while factors.is_empty() || self.accept(&Token::And, field)? {
                    factors.push(self.clause(field, field, depth)?);
                }
                choices.push(join(factors, Expression::All));
            }
            parts.push(join(choices, Expression::Any));
        }
        Ok(join(parts, Expression::All))
    }

    /// A clause of `field`. What follows it is of `outer`.
    fn clause(&mut self, field: Field, outer: Field, depth: usize) -> Result<Expression, QueryError> {
        let span = self.span.clone();
        let fail = |message: String| Err(QueryError::new(span.clone(), message));
        if depth > QUERY_DEPTH {
            return fail(format!("the query nests more than {QUERY_DEPTH} deep"));
        }
        match self.token {
            Token::Not => {
                self.advance(field)?;
                Ok(Expression::Not(self.clause(field, outer, depth + 1)?.into()))
            }
            Token::Plus => {
                self.advance(field)?;
                self.clause(field, outer, depth + 1)
            }
            Token::Field(name) => {
                let Some(field) = Field::named(name) else {
                    let fields = "they are defs, refs, full, path and type. Write `\\:` to search for a colon";
                    return fail(format!("`{name}` is no field; {fields}"));
                };
                self.advance(field)?;
                self.clause(field, outer, depth + 1)
            }
            Token::Open => {
                self.advance(field)?;
                let group = self.sequence(field, depth + 1)?;
                if self.accept(&Token::Close, outer)? { Ok(group) } else { fail("this `(` is not closed".into()) }
            }
            Token::End => Err(QueryError::new(self.previous.clone(), "a term has to follow this")),
            Token::Close | Token::And | Token::Or | Token::Tilde(_) => fail("a term has to come before this".into()),
            _ if self.terms.len() == QUERY_TERMS => fail(format!("the query has more than {QUERY_TERMS} terms")),
            _ => self.term(field, outer),
        }
    }

    fn term(&mut self, field: Field, outer: Field) -> Result<Expression, QueryError> {
        let (start, token) = (self.span.start, self.advance(outer)?);
        let tilde =
            if let Token::Tilde(number) = self.token { self.advance(outer).map(|_| Some(number))? } else { None };
        let span = start..self.previous.end;
        let term = field.term(&token, tilde).map_err(|(message, inside)| {
            // A place inside is one in a regular expression, after its slash.
            QueryError::new(inside.map_or(span.clone(), |it| start + 1 + it.start..start + 1 + it.end), message)
        })?;
        self.regex_bytes += term.patterns().iter().map(|pattern| pattern.memory()).sum::<usize>();
        if self.regex_bytes > QUERY_REGEX_BYTES {
            return Err(QueryError::new(span, "with this one, the query's patterns are too large"));
        }
        self.terms.push(term);
        Ok(Expression::Term(self.terms.len() - 1))
    }
}
