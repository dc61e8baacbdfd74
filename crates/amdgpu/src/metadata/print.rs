//! Metadata as YAML, laid out as compilers print it.

use super::Metadata;
use super::msgpack::{Packed, Token};
use irloom_base::Emit;

/// Short keys are padded to this many columns.
const KEY_COLUMNS: usize = 16;

impl Packed<'_> {
    /// Appends it as a YAML document. `hexadecimal` is how PAL's numbers are usually shown.
    pub fn print(mut self, hexadecimal: bool, out: &mut Vec<u8>) -> Option<()> {
        out.put("---\n");
        let root = self.token(0)?;
        self.print_block(root, 0, hexadecimal, out)?;
        out.put("...\n");
        self.finish()
    }

    /// Prints the value that starts with `token`, in whole lines. The first is indented already.
    fn print_block(&mut self, token: Token, depth: u32, hexadecimal: bool, out: &mut Vec<u8>) -> Option<()> {
        let indent = |out: &mut Vec<u8>, depth: u32| out.resize(out.len() + 2 * depth as usize, b' ');
        let (Token::List(count @ 1..) | Token::Map(count @ 1..)) = token else {
            print_word(token, hexadecimal, out);
            out.push(b'\n');
            return Some(());
        };
        for index in 0..count {
            indent(out, if index == 0 { 0 } else { depth });
            let start = out.len();
            if let Token::Map(_) = token {
                print_word(self.value(depth + 1)?, hexadecimal, out);
            }
            let value = self.token(depth + 1)?;
            match token {
                Token::List(_) => out.put("- "),
                _ if value.inner_values() > 0 => {
                    out.put(":\n");
                    indent(out, depth + 1);
                }
                _ => {
                    out.put(": ");
                    out.resize(out.len().max(start + KEY_COLUMNS + 1), b' ');
                }
            }
            self.print_block(value, depth + 1, hexadecimal, out)?;
        }
        Some(())
    }
}

fn print_word(token: Token, hexadecimal: bool, out: &mut Vec<u8>) {
    match token {
        Token::Integer(value @ 1..) if hexadecimal => out.put(&format!("{value:#x}")),
        Token::Integer(value) => out.put_int(value),
        Token::Negative(value) => out.put_int(value),
        Token::Nil => out.put("!nil ''"),
        Token::Boolean(value) => out.put(if value { "true" } else { "false" }),
        Token::Single(value) => out.put(&format!("{value:?}")),
        Token::Double(value) => out.put(&format!("{value:?}")),
        // Every key is like this.
        Token::String(text @ [b'.', b'a'..=b'z', ..]) if text.iter().all(|&byte| is_in_key(byte)) => {
            out.extend_from_slice(text)
        }
        Token::String(text) => print_text(&crate::syntax::lossy(text), out),
        Token::List(_) => out.put("[]"),
        Token::Map(_) => out.put("{}"),
    }
}

fn is_in_key(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'_' | b'.')
}

fn print_text(text: &str, out: &mut Vec<u8>) {
    let is_number_or_truth = Metadata::non_text(text).is_some();
    out.put(if is_number_or_truth { "!str " } else { "" });
    let is_reserved =
        is_number_or_truth || ["true", "false", "null"].iter().any(|word| text.eq_ignore_ascii_case(word));
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-^., ".contains(c);
    if text.contains(|c: char| c.is_control() || !c.is_ascii()) {
        let escape = |c: char| match c {
            '"' | '\\' => format!("\\{c}"),
            _ if c.is_control() => format!("\\x{:02X}", u32::from(c)),
            _ => c.into(),
        };
        out.put(&format!("\"{}\"", text.chars().map(escape).collect::<String>()));
    } else if is_reserved
        || text.is_empty()
        || !text.chars().all(is_plain)
        || text.starts_with(['-', ',', ' '])
        || text.ends_with(' ')
    {
        out.put(&format!("'{}'", text.replace('\'', "''")));
    } else {
        out.put(text);
    }
}
