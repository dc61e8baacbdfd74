//! `irloom info`: a family's facts, as JSON or as lines and tables.

use super::run_on;
use crate::Exit;
use crate::arguments::{Common, Info};
use crate::messages::printable;
use crate::output::{Content, produce};
use serde_json::{Map, Value};
use std::io::{self, Write};
use std::path::Path;

/// A longer cell, such as a mangled name, overflows instead of widening its whole column.
const WIDEST_COLUMN: usize = 60;

pub fn info(common: &Common, Info { file, json, families }: &Info) -> Exit {
    run_on(common, file, |job, report| {
        let facts = families.info(job, report);
        let Value::Object(fields) = &facts else { return };
        produce(Some(file), Path::new("-"), Content::Text, report, |_, out| {
            if *json { writeln!(out, "{facts}") } else { write_fields(out, fields, "") }
        });
    })
}

fn write_fields(out: &mut dyn Write, fields: &Map<String, Value>, indent: &str) -> io::Result<()> {
    let deeper = format!("{indent}  ");
    for (key, value) in fields {
        // A key with a dot is a name from the file, such as an operation's, and is shown as it is.
        let key = printable(&if key.contains('.') { key.clone() } else { key.replace('_', " ") }).into_owned();
        match value {
            Value::Null => {}
            Value::Object(inner) => {
                writeln!(out, "{indent}{key}:")?;
                write_fields(out, inner, &deeper)?;
            }
            Value::Array(items) if !is_flat(value) => {
                writeln!(out, "{indent}{key}:")?;
                let rows: Vec<_> = items.iter().filter_map(Value::as_object).collect();
                if rows.iter().all(|row| row.values().all(is_flat)) {
                    write_table(out, &rows, &deeper)?;
                } else {
                    rows.iter().try_for_each(|row| write_fields(out, row, &deeper).and_then(|()| writeln!(out)))?;
                }
            }
            _ => writeln!(out, "{indent}{key}: {}", cell(value))?,
        }
    }
    Ok(())
}

fn write_table(out: &mut dyn Write, rows: &[&Map<String, Value>], indent: &str) -> io::Result<()> {
    let mut keys: Vec<&String> = Vec::new();
    for key in rows.iter().flat_map(|row| row.keys()) {
        if !keys.contains(&key) {
            keys.push(key);
        }
    }
    let mut lines = vec![keys.iter().map(|key| key.replace('_', " ")).collect::<Vec<_>>()];
    lines.extend(rows.iter().map(|row| keys.iter().map(|&key| cell(row.get(key).unwrap_or(&Value::Null))).collect()));
    let width = |column: usize| lines.iter().map(|line| line[column].chars().count().min(WIDEST_COLUMN)).max();
    let is_numeric = |key: &String| rows.iter().any(|row| row.get(key).is_some_and(Value::is_number));
    let columns: Vec<_> = keys.iter().enumerate().map(|(n, key)| (width(n).unwrap_or(0), is_numeric(key))).collect();
    for line in &lines {
        let padded =
            line.iter().zip(&columns).map(
                |(text, &(width, numeric))| {
                    if numeric { format!("{text:>width$}") } else { format!("{text:width$}") }
                },
            );
        writeln!(out, "{indent}{}", padded.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}

fn is_flat(value: &Value) -> bool {
    value.as_array().map_or(!value.is_object(), |items| !items.iter().any(Value::is_object))
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => "-".into(),
        Value::Bool(yes) => if *yes { "yes" } else { "no" }.into(),
        Value::String(text) => printable(text).into_owned(),
        Value::Array(items) if items.is_empty() => "none".into(),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(", "),
        Value::Number(_) | Value::Object(_) => value.to_string(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn flat_objects_make_a_table() {
        let facts = serde_json::json!({
            "source_file": "a\nb", "target": null,
            "symbols": [{"name": "main", "bytes": 1200}, {"name": "f", "bytes": 8}],
        });
        let mut out = Vec::new();
        super::write_fields(&mut out, facts.as_object().unwrap(), "").unwrap();
        let expected = "source file: a\\nb\nsymbols:\n  name  bytes\n  main   1200\n  f         8\n";
        assert_eq!(String::from_utf8(out).unwrap(), expected);
    }
}
