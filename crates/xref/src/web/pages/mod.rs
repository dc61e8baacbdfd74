//! The pages, and what they all have. Every text goes in through `maud`, which escapes it.

pub mod file;
pub mod findings;
pub mod folder;
pub mod graph;
pub mod lines;
pub mod names;
pub mod search;
pub mod source;

use super::reply::Reply;
use super::{Root, link};
use hyper::StatusCode;
use maud::{DOCTYPE, Markup, html};
use std::borrow::Cow;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// How much of a line a list shows.
const EXCERPT_BYTES: usize = 400;

const KEYS: [(&str, &[(&str, &str)]); 3] = [
    (
        "Everywhere",
        &[("/", "Search"), ("j k", "Next and previous line or entry"), ("t", "File tree"), ("?", "This list")],
    ),
    (
        "In a file",
        &[
            ("h l", "Previous and next name on the line"),
            ("Enter", "Go to the name's definition"),
            ("u", "List its uses"),
            ("n p", "Next and previous use"),
            ("e E", "Next and previous error"),
            ("g", "Graph of the function"),
            ("s", "Source line of the instruction"),
            ("o", "Filter the outline"),
            (":", "Go to a line"),
            ("Esc", "Back to the text"),
        ],
    ),
    ("In a graph", &[("+ -", "Zoom"), ("0", "Fit, or actual size")]),
];

/// Any bytes as text that shows what they are. Control characters become their pictures, and those that would
/// reorder the line become the replacement character.
fn shown(bytes: &[u8]) -> Cow<'_, str> {
    let stand_in = |c: char| match c {
        '\t' => None,
        '\0'..'\x20' => char::from_u32(0x2400 + u32::from(c)),
        '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => Some(char::REPLACEMENT_CHARACTER),
        _ => None,
    };
    let text = String::from_utf8_lossy(bytes);
    if text.chars().any(|c| stand_in(c).is_some()) {
        text.chars().map(|c| stand_in(c).unwrap_or(c)).collect()
    } else {
        text
    }
}

fn shown_path(path: &(impl AsRef<Path> + ?Sized)) -> Cow<'_, str> {
    shown(path.as_ref().as_os_str().as_encoded_bytes())
}

/// The start of the character at `offset`.
fn character_start(text: &[u8], offset: usize) -> usize {
    let is_inside = |&at: &usize| text.get(at).is_some_and(|byte| byte & 0xc0 == 0x80);
    (offset.saturating_sub(3)..=offset).rfind(|at| !is_inside(at)).unwrap_or(offset)
}

/// A line with `marks`, which are in order. It starts at most `lead` bytes before the first, and is cut if long.
fn excerpt(line: &[u8], marks: &[Range<usize>], lead: usize) -> Markup {
    let indent = line.len() - line.trim_ascii_start().len();
    let first = marks.first().map_or(indent, |mark| mark.start.min(line.len()));
    let start = character_start(line, first.saturating_sub(lead).max(indent.min(first)));
    let end = character_start(line, line.len().min(first + EXCERPT_BYTES)).max(start);
    let mut done = start;
    html! {
        @if start > indent { "…" }
        @for mark in marks.iter().take_while(|mark| mark.start < end) {
            @let (from, to) = (mark.start.max(done), mark.end.clamp(done, end));
            (shown(&line[std::mem::replace(&mut done, to)..from]))
            mark { (shown(&line[from..to])) }
        }
        (shown(&line[done..end]))
        @if end < line.len() { "…" }
    }
}

/// A number with its digits in groups, and a noun that agrees with it.
fn counted(count: usize, noun: &str) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{} {noun}{}", groups.join(","), if count == 1 { "" } else { "s" })
}

/// The way from the root to `path`, as links.
fn crumbs(root: &Root, path: &Path) -> Markup {
    let mut way = PathBuf::new();
    html! {
        h1.crumbs {
            a href=(link::file(&way)) { (shown_path(root.name())) }
            @for part in path {
                @let () = way.push(part);
                span { "/" } a href=(link::file(&way)) { (shown_path(part)) }
            }
        }
    }
}

/// What the top of a page shows.
#[derive(Default)]
struct Head<'a> {
    title: &'a str,
    query: &'a str,
    /// The file or folder that a search can be kept to, and whether it is.
    within: Option<(&'a Path, bool)>,
}

fn frame(Head { title, query, within }: Head, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · irloom" }
                link rel="icon" href="/assets/icon.svg";
                link rel="stylesheet" href="/assets/style.css";
                script type="module" src="/assets/main.js" {}
            }
            body {
                header {
                    a.brand href="/" { img src="/assets/icon.svg" alt="" width="20" height="20"; "irloom" }
                    form role="search" action="/search" {
                        input #query type="search" name="q" value=(query) aria-label="Search" autocomplete="off"
                            spellcheck="false" placeholder="Search: words, defs:name, refs:name, path:, type:";
                        @if let Some((path, is_kept)) = within.filter(|(path, _)| *path != Path::new("")) {
                            label {
                                input type="checkbox" name="in" value=(link::path(path)) checked[is_kept];
                                span { "in " (shown_path(path.file_name().unwrap_or_default())) }
                            }
                        }
                    }
                    button type="button" popovertarget="keys" { "Keys " kbd { "?" } }
                }
                (body)
                div #keys popover {
                    @for (heading, keys) in KEYS {
                        h2 { (heading) }
                        dl { @for (keys, job) in keys { dt { @for key in keys.split(' ') { kbd { (key) } } } dd { (job) } } }
                    }
                }
            }
        }
    }
}

pub fn problem(status: StatusCode, title: &str, reason: &str) -> Reply {
    let body = html! { main { div.notice role="alert" { h1 { (title) } p { (reason) } } } };
    Reply::from(frame(Head { title, ..Head::default() }, body)).with_status(status)
}

/// It is the same for what is missing and for what is kept back.
pub fn not_found() -> Reply {
    let reason = "There is no such page. Hidden files, ignored files and links are not served.";
    problem(StatusCode::NOT_FOUND, "Not found", reason)
}
