//! `irloom explain`, which quotes the manual's page of errors.

use super::print;
use crate::arguments::Common;
use crate::messages::printable;
use crate::{Exit, usage_error};
use std::fmt::Write;

/// A link to docs/errors.md, which cargo turns into a copy when it packages the crate.
const MANUAL: &str = include_str!("../../errors.md");

/// How alike a misspelling and a code must be, from 0 to 1.
const LEAST_LIKENESS: f64 = 0.5;

#[derive(clap::Args)]
pub struct Explain {
    /// The word in brackets in a message, such as not-dominated [default: list them all]
    code: Option<String>,
}

/// A row of one of the manual's tables. A code that several families use has several.
struct Row {
    topic: &'static str,
    codes: &'static str,
    meaning: &'static str,
    remedy: &'static str,
}

impl Row {
    fn all() -> impl Iterator<Item = Self> {
        MANUAL.split("\n## ").flat_map(|section| {
            let topic = section.lines().next().unwrap_or_default();
            section.lines().filter(|line| line.starts_with("| `")).filter_map(move |line| {
                let mut cells = line.split('|').skip(1).map(str::trim);
                Some(Self { topic, codes: cells.next()?, meaning: cells.next()?, remedy: cells.next()? })
            })
        })
    }

    fn codes(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.codes.split(", ").map(|code| code.trim_matches('`'))
    }
}

pub fn explain(common: &Common, Explain { code }: &Explain) -> Exit {
    let Some(given) = code else { return print(common, list().as_bytes()) };
    // The code may be pasted as a message has it: `error[code]:`.
    let code = given.rsplit('[').next().unwrap_or(given).trim_end_matches([']', ':']).to_lowercase();
    let explanations: Vec<String> = Row::all()
        .filter(|row| row.codes().any(|known| known == code))
        .map(|row| {
            format!("{code} ({})\n\n  {}.\n\n  What to do: {}.\n", row.topic, plain(row.meaning), plain(row.remedy))
        })
        .collect();
    if explanations.is_empty() {
        let hint =
            nearest(&code).map_or("`irloom explain` lists them".into(), |near| format!("did you mean `{near}`?"));
        return usage_error(format!("no message has the code `{}`; {hint}", printable(given)));
    }
    print(common, explanations.join("\n").as_bytes())
}

fn list() -> String {
    let width = Row::all().flat_map(|row| row.codes()).map(str::len).max().unwrap_or(0);
    let (mut text, mut topic) = (String::new(), "");
    for row in Row::all() {
        if row.topic != topic {
            topic = row.topic;
            let _ = writeln!(text, "{}{topic}", if text.is_empty() { "" } else { "\n" });
        }
        let gist = plain(row.meaning.split(". ").next().unwrap_or_default());
        for code in row.codes() {
            let _ = writeln!(text, "  {code:width$}  {gist}");
        }
    }
    text
}

fn nearest(wrong: &str) -> Option<&'static str> {
    let rated = Row::all().flat_map(|row| row.codes()).map(|code| (strsim::sorensen_dice(wrong, code), code));
    let (likeness, code) = rated.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (likeness >= LEAST_LIKENESS).then_some(code)
}

/// `markdown` with each link as `words (docs/page.md#part)`.
fn plain(markdown: &str) -> String {
    let mut text = String::new();
    for part in markdown.split_inclusive("](") {
        match part.strip_suffix("](").and_then(|link| link.rsplit_once('[')) {
            Some((before, words)) => text.extend([before, words, " (docs/"]),
            None => text.push_str(part),
        }
    }
    text
}
