//! The lines of source that an instruction came from.

use super::{EXCERPT_BYTES, Head, character_start, crumbs, excerpt, frame, shown};
use crate::web::debug_info::{self, Location};
use crate::web::reply::Reply;
use crate::web::view::View;
use crate::web::{Root, link};
use bstr::ByteSlice;
use maud::{Markup, html};
use std::path::{Path, PathBuf};

/// How many lines are shown on each side.
const CONTEXT: u32 = 2;

/// The served file that debug info means. Where it names nothing on this machine, the tree may have been built
/// elsewhere: then its relative name is looked for beside the IR, and in the folders above.
fn find(root: &Root, ir: &Path, Location { directory, file, .. }: &Location) -> Option<PathBuf> {
    let file = file.to_path().ok()?;
    let named = directory.to_path().ok()?.join(file);
    if file.is_absolute() || named.is_absolute() && named.exists() {
        return root.locate(&named);
    }
    let mut folders = ir.ancestors().skip(1).map(|folder| root.absolute(folder));
    folders.find_map(|folder| root.locate(&folder.join(&named)).or_else(|| root.locate(&folder.join(file))))
}

/// Leads straight to the source, unless there is more to say.
pub fn page(root: &Root, view: &View, line: u32) -> Option<Reply> {
    let instruction = &view.text()[view.line(line)?];
    let locations = debug_info::locations(view, line);
    let found: Vec<_> = locations.iter().map(|location| (location, find(root, &view.path, location))).collect();
    if let [(Location { line: line @ 1.., .. }, Some(path))] = &found[..] {
        return Some(Reply::redirect(link::place(path, line)));
    }
    let body = html! {
        main {
            div.bar { (crumbs(root, &view.path)) span.facts { "The source of line " (line) } }
            div.sheet {
                section.file {
                    a.hit href=(link::place(&view.path, line)) {
                        span.number { (line) } code { (excerpt(instruction, &[], 0)) }
                    }
                }
                @if found.is_empty() { p { "The debug info gives this line no place in a source file." } }
                @for (index, (location, path)) in found.iter().enumerate() {
                    p.facts { @if index == 0 { "It comes from" } @else { "which is part of" } }
                    (place(root, location, path.as_deref()))
                }
            }
        }
    };
    Some(frame(Head { title: "Source", within: Some((&view.path, false)), ..Head::default() }, body).into())
}

fn place(root: &Root, Location { file, line, function, .. }: &Location, path: Option<&Path>) -> Markup {
    let source = path.filter(|_| *line > 0).and_then(|path| View::open(root, path).ok());
    let around = line.saturating_sub(CONTEXT)..=line.saturating_add(CONTEXT);
    html! {
        section.file {
            h2 {
                a href=[path.map(|path| link::place(path, line))] { (shown(file)) @if *line > 0 { ":" (line) } }
                @if let Some(function) = function { code { (shown(function)) } }
                @if *line == 0 { small { "no line of its own" } }
                @if path.is_none() { small { "not among the files that are served" } }
            }
            @if let Some(source) = &source {
                @for (number, range) in around.filter_map(|number| Some((number, source.line(number)?))) {
                    @let text = &source.text()[range];
                    a.hit href=(link::place(&source.path, number)) aria-current=[(number == *line).then_some("location")] {
                        span.number { (number) } code { (shown(&text[..character_start(text, text.len().min(EXCERPT_BYTES))])) }
                    }
                }
            }
        }
    }
}
