//! What `check` finds in a file.

use super::{counted, shown};
use crate::web::view::View;
use crate::web::{Root, Tools};
use irloom::base::Place;
use irloom::{Family, Finding, Report, Severity};
use maud::{Markup, html};
use std::path::Path;

const LISTED: usize = 1000;

/// A finding, and its line in the text that is shown.
pub type Placed = (Option<u32>, Finding);

/// Places the findings of a job on `text`, or on the file. The first line of `text` has the number `first_line`.
pub fn placed(root: &Root, view: &View, text: Option<&[u8]>, first_line: u32, report: Report) -> Vec<Placed> {
    let findings = view.as_subject(root, text, None, |subject| {
        subject.file.locate(report).unwrap_or_else(|error| error.findings().to_vec())
    });
    let place = |finding: Finding| {
        let is_own = matches!(finding.diagnostic.place, Place::Text(file, _) if file.0 == 0);
        let line = finding.position.filter(|_| is_own).map(|position| position.line + first_line - 1);
        (line.map(|line| line.min(view.line_count())), finding)
    };
    findings.into_iter().flatten().map(place).collect()
}

fn is_error((_, finding): &Placed) -> bool {
    finding.diagnostic.severity == Severity::Error
}

fn check(root: &Root, tools: &dyn Tools, view: &View) -> Vec<Placed> {
    let check = |text: Option<&[u8]>, first_line: u32| {
        let report = view.as_subject(root, text, None, |subject| tools.check(subject));
        placed(root, view, text, first_line, report.unwrap_or_default())
    };
    let mut findings = check(None, 1);
    if !view.is_binary || view.family() == Some(Family::Amdgpu) || !findings.iter().any(is_error) {
        return findings;
    }
    // A binary has no lines, but its text has the same faults. The file's own findings stay the judge.
    let (mut in_text, mut start) = (Vec::new(), 0);
    while start < view.text().len() {
        let (module, _) = view.member_at(start);
        in_text.extend(check(Some(&view.text()[module.clone()]), view.spot(start as u32).line));
        start = module.end;
    }
    let mut lines = std::collections::HashMap::<_, Vec<_>>::new();
    for (line, finding) in in_text.iter().rev() {
        lines.entry(&finding.diagnostic.message).or_default().extend(*line);
    }
    for (line, finding) in &mut findings {
        *line = lines.get_mut(&finding.diagnostic.message).and_then(Vec::pop);
    }
    findings.sort_by_key(|&(line, _)| line);
    findings
}

pub fn list(root: &Root, tools: &dyn Tools, view: &View) -> Markup {
    let findings = if view.family().is_some() { check(root, tools, view) } else { Vec::new() };
    let count = |severity| findings.iter().filter(|(_, finding)| finding.diagnostic.severity == severity).count();
    let (errors, warnings) = (count(Severity::Error), count(Severity::Warning));
    html! {
        h2.error[errors > 0] {
            @if errors > 0 { (counted(errors, "error")) } @else { "No errors" }
            @if warnings > 0 { ", " (counted(warnings, "warning")) }
        }
        @if !findings.is_empty() { div.list { (entries(root, "", &findings)) } }
    }
}

/// The findings, with links to their lines in the file at `address`.
pub fn entries(root: &Root, address: &str, findings: &[Placed]) -> Markup {
    html! {
        @for (line, Finding { file, position, diagnostic, .. }) in findings.iter().take(LISTED) {
            a.finding.(diagnostic.severity.name()) href=[line.map(|line| format!("{address}#L{line}"))] {
                span.number { @if let Some(line) = line { (line) } }
                span {
                    span.message { (shown(diagnostic.message.as_bytes())) } " " small { (diagnostic.code) }
                    @match (line, position, &diagnostic.place) {
                        (None, Some(position), _) => {
                            @let file = root.relative(Path::new(file)).unwrap_or(Path::new(file));
                            small.help { "in " (super::shown_path(file)) ":" (position.line) }
                        }
                        (None, _, Place::Binary { context, .. }) if !context.is_empty() => {
                            small.help { "in " (shown(context.as_bytes())) }
                        }
                        _ => {}
                    }
                    @for help in &diagnostic.help { small.help { (shown(help.as_bytes())) } }
                }
            }
        }
        @if findings.len() > LISTED { p.facts { "irloom check lists the other " (findings.len() - LISTED) "." } }
    }
}
