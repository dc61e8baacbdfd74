//! What `irloom info` says of a file, as JSON or as lines and tables.

use crate::messages::printable;
use irloom::base::{Emit, parallel};
use std::borrow::Cow;

/// A longer cell, such as a mangled name, overflows instead of widening its whole column.
const WIDEST_COLUMN: usize = 60;
/// How many rows of a table are worth one thread's turn.
const BATCH_ROWS: usize = 2048;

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
            with_text(&value.into(), |text| self.out.put(text));
        }
        self.out.put(if self.out.len() == start { " none\n" } else { "\n" });
    }

    /// Adds a table with a row for each of `items`, which in JSON is a list of objects.
    pub fn table<'a, T: Sync, const N: usize>(
        &mut self,
        key: &str,
        columns: [&str; N],
        items: &'a [T],
        row: impl Fn(&'a T) -> [Cell<'a>; N] + Sync,
    ) {
        if items.is_empty() {
            return self.list(key, None::<Cell<'_>>);
        }
        self.key(key);
        let batches: Vec<_> = items.chunks(BATCH_ROWS).collect();
        if self.is_json {
            self.put_rows(&batches, |out, index, item| {
                out.push(if index == 0 { b'[' } else { b',' });
                put_joined(out, *b"{}", columns.iter().zip(&row(item)), |out, (column, cell)| {
                    ["\"", column, "\":"].into_iter().for_each(|part| out.put(part));
                    put_json(out, cell);
                });
            });
            return self.out.push(b']');
        }
        let heading = columns.map(|column| Cell::from(column.replace('_', " ")));
        let measure =
            |(): &mut (), batch: &&'a [T]| batch.iter().map(|item| Layout::of(&row(item))).reduce(Layout::join);
        let layout =
            parallel::map(&batches, || (), measure).into_iter().flatten().fold(Layout::of(&heading), Layout::join);
        let indent = self.indent;
        self.out.reserve((1 + items.len()) * (1 + indent + layout.0.iter().map(|(width, _)| 2 + width).sum::<usize>()));
        layout.put_row(&mut self.out, indent, &heading);
        self.put_rows(&batches, |out, _, item| layout.put_row(out, indent, &row(item)));
        self.out.push(b'\n');
    }

    fn put_rows<'a, T: Sync>(&mut self, batches: &[&'a [T]], put: impl Fn(&mut Vec<u8>, usize, &'a T) + Sync) {
        let put_batch = |(): &mut (), number: usize, out: &mut Vec<u8>| {
            batches[number].iter().zip(number * BATCH_ROWS..).for_each(|(item, index)| put(out, index, item));
        };
        parallel::write_in_order(&mut self.out, batches.len(), || (), put_batch).expect("a vector takes any bytes");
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

/// The width of each column in characters, and whether it has a number, which puts its cells to the right.
#[derive(Clone, Copy)]
struct Layout<const N: usize>([(usize, bool); N]);

impl<const N: usize> Layout<N> {
    #[inline]
    fn of(row: &[Cell<'_>; N]) -> Self {
        Self(row.each_ref().map(|cell| (with_text(cell, width), matches!(cell, Cell::Number(_)))))
    }

    #[inline]
    fn join(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| (self.0[at].0.max(other.0[at].0), self.0[at].1 || other.0[at].1)))
    }

    fn put_row(&self, out: &mut Vec<u8>, indent: usize, row: &[Cell<'_>; N]) {
        out.push(b'\n');
        let mut gap = indent;
        for (cell, &(column_width, is_numeric)) in row.iter().zip(&self.0) {
            with_text(cell, |text| {
                let spare = column_width - width(text);
                let (before, after) = if is_numeric { (spare, 0) } else { (0, spare) };
                pad(out, std::mem::replace(&mut gap, after) + 2 + before);
                out.put(text);
            });
        }
        out.truncate(out.trim_ascii_end().len());
    }
}

#[inline]
fn width(text: &str) -> usize {
    WIDEST_COLUMN.min(if text.is_ascii() { text.len() } else { text.chars().count() })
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

#[inline]
fn with_text<T>(cell: &Cell<'_>, take: impl FnOnce(&str) -> T) -> T {
    match cell {
        Cell::Null => take("-"),
        Cell::Bool(value) => take(if *value { "yes" } else { "no" }),
        Cell::Number(number) => take(itoa::Buffer::new().format(*number)),
        Cell::Text(text) => take(&printable(text)),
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
            facts.table("symbols", ["name", "bytes"], &[("main", 1200u64), ("é", 8)], |&(name, bytes)| {
                [name.into(), bytes.into()]
            });
            String::from_utf8(facts.finish()).unwrap()
        };
        assert_eq!(written(false), "source file: a\\nb\nsymbols:\n  name  bytes\n  main   1200\n  é         8\n");
        let symbols = serde_json::json!([{"name": "main", "bytes": 1200}, {"name": "é", "bytes": 8}]);
        let expected = serde_json::json!({"source_file": "a\nb", "target": null, "symbols": symbols});
        assert_eq!(written(true), format!("{expected}\n"));
    }

    #[test]
    fn a_long_table_is_laid_out_as_one() {
        let numbers: Vec<u64> = (0..=10_000).collect();
        let [text, json] = [false, true].map(|is_json| {
            let mut facts = Facts::new(is_json);
            facts.table("all", ["n"], &numbers, |&number| [number.into()]);
            String::from_utf8(facts.finish()).unwrap()
        });
        assert!(text.lines().skip(2).eq(numbers.iter().map(|number| format!("{number:7}"))));
        let rows: Vec<_> = numbers.iter().map(|number| serde_json::json!({"n": number})).collect();
        assert_eq!(json, format!("{}\n", serde_json::json!({"all": rows})));
    }
}
