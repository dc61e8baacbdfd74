//! The parameters of a macro, and the arguments of a call.

use crate::syntax::{Cursor, Parsed, Scope, lossy};
use irloom_base::Emit;
use std::ops::Range;

pub struct Parameter {
    pub name: Box<[u8]>,
    default: Vec<u8>,
    is_required: bool,
    /// Whether it takes the rest of the line.
    takes_rest: bool,
}

impl Parameter {
    pub fn new(name: &[u8]) -> Self {
        Self { name: name.into(), default: Vec::new(), is_required: false, takes_rest: false }
    }
}

/// Reads what follows the name in `.macro`.
pub fn parameters(text: &mut Cursor) -> Parsed<Vec<Parameter>> {
    let mut all: Vec<Parameter> = Vec::new();
    text.eat(b',');
    while !text.at_end() {
        let (start, mut parameter) = (text.at, Parameter::new(&text.name()?));
        if all.iter().any(|other| other.name == parameter.name || other.takes_rest) {
            return text.fail(
                start,
                "macro-parameter",
                "each parameter needs its own name, and none may follow a `vararg`",
            );
        }
        if text.eat(b':') {
            parameter.takes_rest = text.choice("a kind of parameter", &["req", "vararg"])? == 1;
            parameter.is_required = !parameter.takes_rest;
        }
        if text.eat(b'=') {
            argument(text, &mut parameter.default)?;
        }
        all.push(parameter);
        text.eat(b',');
    }
    Ok(all)
}

fn is_operator(byte: u8) -> bool {
    matches!(byte, b'+' | b'-' | b'~' | b'/' | b'*' | b'=' | b'|' | b'^' | b'&' | b'!' | b'<' | b'>')
}

/// Appends one argument. Outside parentheses, it ends at a comma, or at a space that no operator follows.
fn argument(text: &mut Cursor, out: &mut Vec<u8>) -> Parsed {
    let (start, mut depth, mut may_close) = (text.at, 0u32, true);
    while !text.at_end() {
        let (at, byte) = (text.at, text.peek());
        match byte {
            b',' if depth == 0 => break,
            b'"' if may_close && let Some(inside) = text.quoted() => {
                out.extend_from_slice(inside);
                text.at = at + inside.len() + 2;
            }
            b' ' | b'\t' | b'\r' | b'/' if byte != b'/' || text.byte(at + 1) == b'*' => {
                text.skip_space();
                if text.at == at {
                    return text.expected("an argument");
                } else if depth > 0 {
                    out.push(b' ');
                } else if text.peek_word() == b"." {
                    out.push(b'.');
                    text.eat(b'.');
                } else if !is_operator(text.peek()) || text.at_end() {
                    break;
                }
            }
            _ => {
                depth = (depth + u32::from(byte == b'(')).saturating_sub((byte == b')').into());
                may_close &= byte != b'"';
                out.push(byte);
                text.at += 1;
                if depth == 0 && is_operator(byte) {
                    text.skip_space();
                }
            }
        }
    }
    if depth > 0 { text.fail(start, "syntax", "this argument opens more parentheses than it closes") } else { Ok(()) }
}

/// The text of each argument.
#[derive(Default)]
pub struct Arguments {
    text: Vec<u8>,
    values: Vec<Range<usize>>,
}

impl Arguments {
    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        self.values.get(index).map_or(&[], |range| &self.text[range.clone()])
    }

    pub fn count(&self) -> usize {
        self.values.len()
    }

    pub fn set_only(&mut self, value: &[u8]) {
        self.text.clear();
        self.text.extend_from_slice(value);
        self.values.clear();
        self.values.push(0..value.len());
    }

    fn read_one(&mut self, is_alternate: bool, text: &mut Cursor, scope: &mut dyn Scope) -> Parsed<Range<usize>> {
        let first = self.text.len();
        if is_alternate && text.eat(b'%') {
            self.text.put_int(text.integer(scope)?);
        } else if !(is_alternate && self.read_bracketed(text)) {
            argument(text, &mut self.text)?;
        }
        Ok(first..self.text.len())
    }

    /// `<text>`, in which `!` escapes the next character.
    fn read_bracketed(&mut self, text: &mut Cursor) -> bool {
        let (first, mut at) = (self.text.len(), text.at + 1);
        while text.peek() == b'<' && text.byte(at) != b'\n' {
            if text.byte(at) == b'>' {
                text.advance_to(at + 1);
                return true;
            }
            at += usize::from(text.byte(at) == b'!' && text.byte(at + 1) != b'\n');
            self.text.push(text.byte(at));
            at += 1;
        }
        self.text.truncate(first);
        false
    }

    /// Reads any number of values.
    pub fn read_list(&mut self, is_alternate: bool, text: &mut Cursor, scope: &mut dyn Scope) -> Parsed {
        while !text.at_end() {
            let value = self.read_one(is_alternate, text, scope)?;
            self.values.push(value);
            text.eat(b',');
        }
        Ok(())
    }

    /// Reads the arguments of a call that begins at `start`: first by position, then by name.
    pub fn read(
        &mut self,
        parameters: &[Parameter],
        is_alternate: bool,
        start: usize,
        text: &mut Cursor,
        scope: &mut dyn Scope,
    ) -> Parsed {
        self.text.clear();
        self.values.clear();
        self.values.resize(parameters.len(), 0..0);
        let (mut position, mut by_name) = (0, false);
        while !text.at_end() {
            let (at, word) = (text.at, text.word());
            let index = if !word.is_empty() && text.peek() == b'=' && text.byte(text.at + 1) != b'=' {
                by_name = text.eat(b'=');
                parameters.iter().position(|parameter| *parameter.name == *word)
            } else {
                text.at = at;
                (!by_name && position < parameters.len()).then_some(position)
            };
            let Some(index) = index else {
                let names: Vec<_> = parameters.iter().map(|parameter| lossy(&parameter.name)).collect();
                let help = format!(
                    "the parameters are ({}); a space ends an argument too, and names come last",
                    names.join(", ")
                );
                text.rest();
                return text.refuse(at, "macro-argument", "no parameter takes this argument", help);
            };
            self.values[index] = if parameters[index].takes_rest {
                let first = self.text.len();
                self.text.extend_from_slice(text.rest());
                first..self.text.len()
            } else {
                self.read_one(is_alternate, text, scope)?
            };
            position += 1;
            text.eat(b',');
        }
        for (parameter, value) in parameters.iter().zip(&mut self.values).filter(|(_, value)| Range::is_empty(value)) {
            if parameter.is_required {
                return text.fail(
                    start,
                    "macro-argument",
                    format!("this macro needs a value for `{}`", lossy(&parameter.name)),
                );
            }
            *value = self.text.len()..self.text.len() + parameter.default.len();
            self.text.extend_from_slice(&parameter.default);
        }
        Ok(())
    }
}
