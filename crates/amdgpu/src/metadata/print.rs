//! Metadata as YAML, laid out as compilers print it.

use super::Metadata;
use irloom_base::Emit;

/// Short keys are padded to this many columns.
const KEY_COLUMNS: usize = 16;

impl Metadata {
    /// Appends it as a YAML document. `hexadecimal` is how PAL's numbers are usually shown.
    pub fn print(&self, hexadecimal: bool, out: &mut Vec<u8>) {
        out.put("---\n");
        self.print_block(0, hexadecimal, out);
        out.put("...\n");
    }

    fn is_block(&self) -> bool {
        !self.items().is_empty() || !self.entries().is_empty()
    }

    /// Prints whole lines. The first is indented already.
    fn print_block(&self, depth: u32, hexadecimal: bool, out: &mut Vec<u8>) {
        let indent = |out: &mut Vec<u8>, depth: u32| out.resize(out.len() + 2 * depth as usize, b' ');
        if !self.is_block() {
            self.print_word(hexadecimal, out);
            return out.push(b'\n');
        }
        let items = self.items().iter().map(|item| (None, item));
        for (index, (key, value)) in
            items.chain(self.entries().iter().map(|(key, value)| (Some(key), value))).enumerate()
        {
            indent(out, if index == 0 { 0 } else { depth });
            let start = out.len();
            key.into_iter().for_each(|key| key.print_word(hexadecimal, out));
            match key {
                None => out.put("- "),
                Some(_) if value.is_block() => {
                    out.put(":\n");
                    indent(out, depth + 1);
                }
                Some(_) => {
                    out.put(": ");
                    out.resize(out.len().max(start + KEY_COLUMNS + 1), b' ');
                }
            }
            value.print_block(depth + 1, hexadecimal, out);
        }
    }

    fn print_word(&self, hexadecimal: bool, out: &mut Vec<u8>) {
        match self {
            Self::Integer(value @ 1..) if hexadecimal => out.put(&format!("{value:#x}")),
            Self::Integer(value) => out.put_int(*value),
            Self::Negative(value) => out.put_int(*value),
            Self::Nil => out.put("!nil ''"),
            Self::Boolean(value) => out.put(if *value { "true" } else { "false" }),
            Self::Float(value) => out.put(&format!("{value:?}")),
            Self::String(text) => print_text(text, out),
            Self::List(_) => out.put("[]"),
            Self::Map(_) => out.put("{}"),
        }
    }
}

fn print_text(text: &str, out: &mut Vec<u8>) {
    let is_number_or_truth = Metadata::infer(text).as_str().is_none();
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
