//! Searching.

use super::{Head, counted, excerpt, folder, frame, shown, shown_path};
use crate::web::Root;
use crate::web::link::{self, Request, Spot};
use crate::web::reply::Reply;
use crate::{FileError, FileMatches, Line, Query, Search};
use hyper::StatusCode;
use maud::{Markup, html};
use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

const FILES_ON_PAGE: usize = 50;
const LINES_OF_FILE: usize = 20;
/// How many lines a page has when a single file is searched.
const LINES_ON_PAGE: usize = 1000;
const LISTED_FAILURES: usize = 10;

const EXAMPLES: [(&str, &str); 7] = [
    ("defs:main", "Definitions of a name, also where it is mangled"),
    ("refs:malloc", "Every use of it in code, but none in comments or strings"),
    ("\"out of memory\"", "Words or a phrase, in any case, anywhere"),
    ("defs:parse* type:llvm", "Wildcards, and only one language"),
    ("refs:/str(n)?cpy/ -path:test", "A regular expression, and files to leave out"),
    ("malloc AND NOT free", "AND, OR, NOT and groups choose files"),
    ("path:main", "Files by their path"),
];

pub fn guide() -> Markup {
    html! {
        dl.guide {
            @for (query, meaning) in EXAMPLES {
                dt { a href=(link::search(query, Path::new(""))) { code { (query) } } } dd { (meaning) }
            }
        }
    }
}

#[derive(Default)]
struct Results {
    /// Their paths start at the root.
    files: Vec<FileMatches>,
    has_more: bool,
    failures: Vec<FileError>,
}

fn run(root: &Root, query: &Query, within: &Path, skipped: usize) -> Results {
    let (mut results, mut seen) = (Results::default(), 0);
    let inside = |path: &Path| root.relative(path).unwrap_or(path).to_owned();
    let search = Search::new(query).functions(true).base(root.absolute(Path::new("")));
    search.run(&[root.absolute(root.only_file().unwrap_or(within))], |found| {
        match found {
            Ok(_) if results.files.len() == FILES_ON_PAGE => {
                results.has_more = true;
                return ControlFlow::Break(());
            }
            Ok(_) if seen < skipped => seen += 1,
            Ok(mut file) => {
                file.path = inside(&file.path);
                results.files.push(file);
            }
            Err(mut failure) => {
                failure.path = inside(&failure.path);
                results.failures.push(failure);
            }
        }
        ControlFlow::Continue(())
    });
    results
}

fn spot(line: &Line) -> Spot {
    Spot { line: line.number, column: line.matches.first().map_or(0, |first| first.start as u32) + 1 }
}

/// Leads to the only definition of a name, or the only one in the language of its use. If there are several it
/// leads to their list, and if there is none, back.
pub fn definition(root: &Root, request: &Request) -> Option<Reply> {
    let (text, everywhere) = (format!("defs:{}", request.text("term")?), Path::new(""));
    let Results { files, has_more, .. } = run(root, &Query::parse(&text).ok()?, everywhere, 0);
    let is_alike = |file: &&FileMatches| Some(file.language.name()) == request.text("type");
    let alike: Vec<_> = files.iter().filter(is_alike).collect();
    Some(Reply::redirect(match (&alike[..], &files[..]) {
        (&[file], _) | ([], [file]) if !has_more && let [line] = &file.lines[..] => link::place(&file.path, spot(line)),
        (_, []) => link::place(&request.path("from")?, request.get::<Spot>("at")?),
        _ => link::search(&text, everywhere),
    }))
}

pub fn page(root: &Root, request: &Request) -> Option<Reply> {
    let (text, within) = (request.text("q").unwrap_or(""), request.path("in").unwrap_or_default());
    let is_one_file = root.find(&within)?.is_file() || root.only_file().is_some();
    let (status, content) = match Query::parse(text) {
        _ if text.trim().is_empty() => (StatusCode::OK, guide()),
        Ok(query) => (StatusCode::OK, results(root, (text, &query), (&within, is_one_file), request.get("from"))),
        Err(error) => {
            let part = |range| shown(text.as_bytes().get(range).unwrap_or_default());
            let (start, end) = (error.span.start as usize, error.span.end as usize);
            let content = html! {
                div.bad-query role="alert" {
                    h2 { (error.message) }
                    code { (part(0..start)) mark { (part(start..end)) } (part(end..text.len())) }
                }
                (guide())
            };
            (StatusCode::BAD_REQUEST, content)
        }
    };
    let body = html! { (folder::tree(root, &within)) main { div.sheet { (content) } } };
    let title = if text.is_empty() { "Search".into() } else { shown(text.as_bytes()) };
    Some(
        Reply::from(frame(Head { title: &title, query: text, within: Some((&within, true)) }, body))
            .with_status(status),
    )
}

/// `from` counts lines in a search of one file, and files in any other.
fn results(
    root: &Root,
    (text, query): (&str, &Query),
    (within, is_one_file): (&Path, bool),
    from: Option<usize>,
) -> Markup {
    let (started, from) = (Instant::now(), from.unwrap_or(0));
    let Results { files, has_more, failures } = run(root, query, within, if is_one_file { 0 } else { from });
    let total: usize = files.iter().map(|file| file.lines.len()).sum();
    let (skipped, listed) = if is_one_file { (from, LINES_ON_PAGE) } else { (0, LINES_OF_FILE) };
    let step = if is_one_file { LINES_ON_PAGE } else { FILES_ON_PAGE };
    let page = |from: usize| format!("{}&from={from}", link::search(text, within));
    html! {
        h1 #summary {
            @if files.is_empty() { "Nothing matches" } @else {
                @if total > 0 { (counted(total, "line")) " in " } (counted(files.len(), "file"))
                @if has_more || from > 0 && !is_one_file { " on this page" }
            }
            small { (started.elapsed().as_millis()) " ms" }
        }
        @for file in &files {
            section.file {
                h2 { a.entry[file.lines.is_empty()] href=(link::file(&file.path)) { (shown_path(&file.path)) } }
                @for line in file.lines.iter().skip(skipped).take(listed) {
                    a.hit.definition[line.is_definition] href=(link::place(&file.path, spot(line))) {
                        span.number { (line.number) }
                        code { (excerpt(&line.text, &line.matches, 80)) }
                        @if let Some(function) = &line.function { small { (shown(function.as_bytes())) } }
                    }
                }
                @if !is_one_file && file.lines.len() > listed {
                    a.hit.more href=(link::search(text, &file.path)) { "All " (counted(file.lines.len(), "line")) "…" }
                }
            }
        }
        p.pages {
            @if from > 0 { a.button.entry href=(page(from.saturating_sub(step))) rel="prev" { "Previous" } }
            @if has_more || is_one_file && total.saturating_sub(from) > step {
                a.button.entry href=(page(from.saturating_add(step))) rel="next" { "Next" }
            }
        }
        @for failure in failures.iter().take(LISTED_FAILURES) {
            p.facts { "Not searched: " (shown_path(&failure.path)) ": " (shown(failure.message.as_bytes())) }
        }
        @if failures.len() > LISTED_FAILURES {
            p.facts { "Not searched: " (counted(failures.len() - LISTED_FAILURES, "other file")) }
        }
    }
}
