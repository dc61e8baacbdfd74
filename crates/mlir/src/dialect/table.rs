//! Reading the text of a table.

use super::like::Like;
use super::{Class, Dialect, Encoding, Enumeration, FieldSpec, OpLayout, template};
use irloom_base::{Diagnostic, Span};
use memchr::memmem;
use std::sync::Arc;

const HEADING: &str = "dialect ";

/// The dialect `name` as `table` has it for `producer`. Only that dialect's rows are read.
pub(super) fn find(table: &str, name: &[u8], producer: &str) -> Option<Dialect> {
    let table = table.trim_start_matches('\u{FEFF}');
    let heading = [HEADING.as_bytes(), name].concat();
    let mut starts = memmem::find_iter(table.as_bytes(), &heading);
    starts.find_map(|start| {
        let mut lines = table[start..].lines();
        let (mut rows, producers) = Rows::start(lines.next()?).ok()?;
        let fits = producers.is_empty() || producers.iter().any(|prefix| producer.starts_with(prefix));
        if !(fits && rows.name.as_bytes() == name && (start == 0 || table[..start].ends_with('\n'))) {
            return None;
        }
        lines.take_while(|line| !line.starts_with(HEADING)).try_for_each(|line| rows.add(line)).ok()?;
        Some(rows.dialect)
    })
}

/// An error for each malformed row.
pub(super) fn check(table: &str) -> Vec<Diagnostic> {
    let (mut errors, mut current) = (Vec::new(), None);
    let body = table.trim_start_matches('\u{FEFF}');
    let mut offset = table.len() - body.len();
    for whole in body.split_inclusive('\n') {
        let line = whole.trim_end_matches(['\n', '\r']);
        let outcome = match &mut current {
            _ if line.starts_with(HEADING) => Rows::start(line).map(|(rows, _)| current = Some(rows)),
            Some(rows) => rows.add(line),
            None if is_blank(line) => Ok(()),
            None => Err("expected `dialect NAME`, at the start of a line, before the first row".into()),
        };
        if let Err(message) = outcome {
            errors.push(Diagnostic::error("dialect-table", message).at(Span::new(offset, offset + line.len())));
        }
        offset += whole.len();
    }
    errors
}

fn is_blank(line: &str) -> bool {
    line.trim_start().is_empty() || line.trim_start().starts_with('#')
}

/// The rows of one dialect, as far as they are read.
struct Rows<'a> {
    name: &'a str,
    dialect: Dialect,
    enumerations: Vec<Arc<Enumeration>>,
}

impl<'a> Rows<'a> {
    /// Reads a `dialect` line, and gives the beginnings of the producers that it names.
    fn start(line: &'a str) -> Result<(Self, Vec<&'a str>), String> {
        let mut words = line.split_ascii_whitespace().skip(1);
        let name = words.next().ok_or("expected the dialect's name")?;
        let (mut dialect, mut producers) = (Dialect::default(), Vec::new());
        for word in words {
            match word {
                "+unversioned" => dialect.unversioned = true,
                "+unregistered" => dialect.unregistered = true,
                _ if word.starts_with('+') => return Err(format!("`{word}` is no flag of a dialect")),
                _ => producers.push(word),
            }
        }
        Ok((Self { name, dialect, enumerations: Vec::new() }, producers))
    }

    fn add(&mut self, line: &str) -> Result<(), String> {
        if is_blank(line) {
            return Ok(());
        }
        let (head, template) = line.split_once(" = ").unwrap_or((line, ""));
        let mut words = head.split_ascii_whitespace();
        let kind = words.next().unwrap_or_default();
        let first = words.next().ok_or_else(|| format!("expected more after `{kind}`"))?;
        match kind {
            "op" => {
                self.dialect.ops.entry(first.as_bytes().into()).or_default().push(Arc::new(OpLayout::parse(words)?))
            }
            "alias" => self.dialect.aliases.push((first.into(), words.next().unwrap_or(first).into())),
            "enum" | "flags" => {
                let members = members(words)?;
                self.enumerations.push(Arc::new(Enumeration { name: first.into(), flags: kind == "flags", members }));
            }
            "attr" => self.encoding(Class::Attr, first, words, template)?,
            "type" => self.encoding(Class::Type, first, words, template)?,
            _ => return Err(format!("expected `op`, `attr`, `type`, `enum`, `flags` or `alias`, found `{kind}`")),
        }
        Ok(())
    }

    fn encoding<'w>(
        &mut self,
        class: Class,
        code: &str,
        mut words: impl Iterator<Item = &'w str>,
        text: &str,
    ) -> Result<(), String> {
        let code = code.parse().map_err(|_| format!("expected a number for the code, found `{code}`"))?;
        let name = words.next().ok_or("expected a name after the code")?;
        let (mut fields, mut like) = (Vec::new(), None);
        for word in words {
            match word.strip_prefix("like=") {
                Some(builtin) => {
                    like = Some(Like::parse(builtin).ok_or_else(|| format!("`{builtin}` is no builtin type"))?)
                }
                None => fields.push(FieldSpec::parse(word, &self.enumerations)?),
            }
        }
        if self.dialect.by_code(class, code).is_some() {
            return Err(format!("another {} has the code {code}", class.noun()));
        }
        let (template, alias) =
            (template::parse(text.trim(), &fields)?, self.dialect.alias(name.as_bytes()).map(Box::from));
        let encoding =
            Encoding { dialect: self.name.into(), name: name.into(), class, code, fields, template, alias, like };
        self.dialect.encodings.push(Arc::new(encoding));
        Ok(())
    }
}

/// Reads `A B=4 C`: a member without a number has the one after the last.
fn members<'a>(words: impl Iterator<Item = &'a str>) -> Result<Vec<(Box<str>, i64)>, String> {
    let mut value = -1i64;
    let member = |word: &str| {
        let (name, number) =
            word.split_once('=').map_or((word, Ok(value.wrapping_add(1))), |(name, number)| (name, number.parse()));
        value = number.map_err(|_| format!("expected `NAME` or `NAME=number`, found `{word}`"))?;
        Ok((name.into(), value))
    };
    words.map(member).collect()
}
