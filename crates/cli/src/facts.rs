//! What `irloom info` says of a file, as JSON or as lines and tables.

use crate::messages::printable;
use irloom::base::Emit;
use std::borrow::Cow;

/// A longer cell, such as a mangled name, overflows instead of widening its whole column.
const WIDEST_COLUMN: usize = 60;

/// One value.
#[derive(Clone, Debug)]
pub enum Cell<'a> {
    /// No value. A line with none is left out.
    Null,
    /// `yes` or `no`.
    Bool(bool),
    /// A count or a size.
    Number(u64),
    /// A name or a phrase.
    Text(Cow<'a, str>),
}

macro_rules! cells {
    ($($from:ty => |$value:ident| $cell:expr;)*) => {$(
        impl<'a> From<$from> for Cell<'a> {
            fn from($value: $from) -> Self {
                $cell
            }
        }
    )*};
}

cells! {
    bool => |value| Self::Bool(value);
    u8 => |number| Self::Number(number.into());
    u32 => |number| Self::Number(number.into());
    u64 => |number| Self::Number(number);
    usize => |number| Self::Number(number as u64);
    &'a str => |text| Self::Text(text.into());
    &'a String => |text| Self::Text(text.into());
    String => |text| Self::Text(text.into());
    &'a [u8] => |bytes| Self::Text(String::from_utf8_lossy(bytes));
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// Writes facts as they come, as one JSON object or as `key: value` lines. Keys are in snake case.
#[derive(Clone, Debug)]
pub struct Facts {
    out: Vec<u8>,
    is_json: bool,
    indent: usize,
}

impl Facts {
    /// No facts yet.
    pub fn new(is_json: bool) -> Self {
        Self { out: Vec::new(), is_json, indent: 0 }
    }

    /// For the facts of one of the [`members`](Self::members) of this.
    pub fn of_member(&self) -> Self {
        Self { indent: self.indent + 2, ..Self::new(self.is_json) }
    }

    /// The whole text. It is empty if no fact was added.
    pub fn finish(self) -> Vec<u8> {
        if self.is_json && !self.out.is_empty() { [b"{", &self.out[..], b"}\n"].concat() } else { self.out }
    }

    fn key(&mut self, key: &str) {
        if self.is_json {
            self.out.put(if self.out.is_empty() { "" } else { "," });
            put_json(&mut self.out, &key.into());
        } else {
            pad(&mut self.out, self.indent);
            self.out.put(&key.replace('_', " "));
        }
        self.out.push(b':');
    }

    /// Adds a fact. One with no value is `null` in JSON.
    pub fn add<'a>(&mut self, key: &str, value: impl Into<Cell<'a>>) {
        match value.into() {
            value if self.is_json => {
                self.key(key);
                put_json(&mut self.out, &value);
            }
            Cell::Null => {}
            value => self.list(key, [value]),
        }
    }

    /// Adds a fact, unless it has no value.
    pub fn add_any<'a>(&mut self, key: &str, value: Option<impl Into<Cell<'a>>>) {
        value.into_iter().for_each(|value| self.add(key, value));
    }

    /// Adds a list of values.
    pub fn list<'a>(&mut self, key: &str, values: impl IntoIterator<Item = impl Into<Cell<'a>>>) {
        self.key(key);
        if self.is_json {
            return put_joined(&mut self.out, *b"[]", values, |out, value| put_json(out, &value.into()));
        }
        let start = self.out.len();
        for value in values {
            self.out.put(if self.out.len() == start { " " } else { ", " });
            put_text(&mut self.out, &value.into());
        }
        self.out.put(if self.out.len() == start { " none\n" } else { "\n" });
    }

    /// Adds a table, which in JSON is a list of objects.
    pub fn table<'a, const N: usize>(
        &mut self,
        key: &str,
        columns: [&str; N],
        rows: impl IntoIterator<Item = [Cell<'a>; N]>,
    ) {
        let mut rows = rows.into_iter().peekable();
        if rows.peek().is_none() {
            return self.list(key, None::<Cell<'_>>);
        }
        self.key(key);
        if self.is_json {
            return put_joined(&mut self.out, *b"[]", rows, |out, row| {
                put_joined(out, *b"{}", columns.iter().zip(&row), |out, (column, cell)| {
                    out.extend([b"\"", column.as_bytes(), b"\":"].into_iter().flatten());
                    put_json(out, cell);
                });
            });
        }

        // Each cell's length in `texts`, and its width in characters.
        let (mut texts, mut cells, mut widths, mut is_numeric) = (Vec::new(), Vec::new(), [0; N], [false; N]);
        let mut add_row = |row: &[Cell<'_>; N]| {
            for (column, cell) in row.iter().enumerate() {
                let start = texts.len();
                put_text(&mut texts, cell);
                let text = &texts[start..];
                let characters =
                    if text.is_ascii() { text.len() } else { String::from_utf8_lossy(text).chars().count() };
                let width = characters.min(WIDEST_COLUMN);
                cells.push((text.len() as u32, width as u32));
                widths[column] = widths[column].max(width);
                is_numeric[column] |= matches!(cell, Cell::Number(_));
            }
        };
        add_row(&columns.map(|column| column.replace('_', " ").into()));
        rows.for_each(|row| add_row(&row));
        self.out.reserve(texts.len() + cells.len() / N * (1 + self.indent + 2 * N + widths.iter().sum::<usize>()));
        let mut rest = &texts[..];
        for row in cells.chunks(N) {
            self.out.push(b'\n');
            let mut gap = self.indent;
            for (column, &(length, width)) in row.iter().enumerate() {
                let spare = widths[column] - width as usize;
                let (before, after) = if is_numeric[column] { (spare, 0) } else { (0, spare) };
                pad(&mut self.out, std::mem::replace(&mut gap, after) + 2 + before);
                self.out.extend_from_slice(rest.split_off(..length as usize).unwrap_or_default());
            }
            self.out.truncate(self.out.trim_ascii_end().len());
        }
        self.out.push(b'\n');
    }

    /// Adds the facts of each member of a container. Each was started [`of_member`](Self::of_member).
    pub fn members(&mut self, members: Vec<Self>) {
        if members.is_empty() {
            return self.list("members", None::<Cell<'_>>);
        }
        self.key("members");
        if self.is_json {
            let put_member = |out: &mut Vec<u8>, member: Self| out.extend([b"{", &member.out[..], b"}"].concat());
            return put_joined(&mut self.out, *b"[]", members, put_member);
        }
        self.out.push(b'\n');
        members.iter().for_each(|member| self.out.extend(member.out.iter().chain(b"\n")));
    }
}

fn pad(out: &mut Vec<u8>, spaces: usize) {
    out.resize(out.len() + spaces, b' ');
}

fn put_joined<T>(
    out: &mut Vec<u8>,
    [open, close]: [u8; 2],
    items: impl IntoIterator<Item = T>,
    mut put: impl FnMut(&mut Vec<u8>, T),
) {
    out.push(open);
    for (index, item) in items.into_iter().enumerate() {
        out.put(if index == 0 { "" } else { "," });
        put(out, item);
    }
    out.push(close);
}

fn put_json(out: &mut Vec<u8>, cell: &Cell<'_>) {
    match cell {
        Cell::Null => out.put("null"),
        Cell::Bool(value) => out.put(if *value { "true" } else { "false" }),
        Cell::Number(number) => out.put_int(*number),
        Cell::Text(text) => serde_json::to_writer(out, text).expect("a vector takes any bytes"),
    }
}

fn put_text(out: &mut Vec<u8>, cell: &Cell<'_>) {
    match cell {
        Cell::Null => out.put("-"),
        Cell::Bool(value) => out.put(if *value { "yes" } else { "no" }),
        Cell::Number(number) => out.put_int(*number),
        Cell::Text(text) => out.put(&printable(text)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_say_the_same() {
        let written = |is_json| {
            let mut facts = Facts::new(is_json);
            facts.add("source_file", "a\nb");
            facts.add("target", Cell::Null);
            facts.table("symbols", ["name", "bytes"], [["main".into(), 1200u64.into()], ["é".into(), 8u64.into()]]);
            String::from_utf8(facts.finish()).unwrap()
        };
        assert_eq!(written(false), "source file: a\\nb\nsymbols:\n  name  bytes\n  main   1200\n  é         8\n");
        let symbols = serde_json::json!([{"name": "main", "bytes": 1200}, {"name": "é", "bytes": 8}]);
        let expected = serde_json::json!({"source_file": "a\nb", "target": null, "symbols": symbols});
        assert_eq!(written(true), format!("{expected}\n"));
    }
}
