//! A folder's page, and the tree beside every file.

use super::{Head, counted, crumbs, frame, search, shown_path};
use crate::web::{Root, link};
use maud::{Markup, html};
use std::path::Path;

const ENTRIES_ON_PAGE: usize = 1000;
/// How many entries the tree shows on each side of the one that is open.
const ENTRIES_AROUND: usize = 100;

pub fn page(root: &Root, folder: &Path, from: usize) -> Markup {
    let entries = root.list(folder);
    let (from, is_root) = (from.min(entries.len()), folder == Path::new(""));
    let title = shown_path(if is_root { root.name() } else { folder });
    let body = html! {
        (tree(root, folder))
        main {
            div.bar { (crumbs(root, folder)) span.facts { (counted(entries.len(), "item")) } }
            div.sheet {
                div.listing {
                    @for entry in entries[from..].iter().take(ENTRIES_ON_PAGE) {
                        @let path = folder.join(&entry.name);
                        a.entry.folder[entry.is_folder] href=(link::file(&path)) {
                            span { (shown_path(&entry.name)) }
                            @if !entry.is_folder && let Ok(file) = root.absolute(&path).symlink_metadata() {
                                small { (size(file.len())) }
                            }
                        }
                    }
                    @if entries.len() - from > ENTRIES_ON_PAGE {
                        a.entry.more href={ "?from=" (from + ENTRIES_ON_PAGE) } { "More…" }
                    }
                }
                @if is_root { (search::guide()) }
            }
        }
    };
    frame(Head { title: &title, within: Some((folder, false)), ..Head::default() }, body)
}

fn size(bytes: u64) -> String {
    match [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")].into_iter().find(|&(unit, _)| bytes as f64 >= unit) {
        Some((unit, name)) => format!("{:.1} {name}", bytes as f64 / unit),
        None => format!("{bytes} B"),
    }
}

/// The root's entries, opened along the way to `current`.
pub fn tree(root: &Root, current: &Path) -> Markup {
    html! { nav #tree aria-label="Files" { (level(root, Path::new(""), current)) } }
}

fn level(root: &Root, folder: &Path, current: &Path) -> Markup {
    let entries = root.list(folder);
    let open = entries.iter().position(|entry| current.starts_with(folder.join(&entry.name)));
    let from = open.unwrap_or(0).saturating_sub(ENTRIES_AROUND);
    let to = entries.len().min(from + 2 * ENTRIES_AROUND);
    html! {
        ul {
            @if from > 0 { li { a.more href=(link::file(folder)) { (from) " more…" } } }
            @for (index, entry) in (from..).zip(&entries[from..to]) {
                @let (path, is_open) = (folder.join(&entry.name), entry.is_folder && Some(index) == open);
                li {
                    a.folder[entry.is_folder].open[is_open] href=(link::file(&path))
                        aria-current=[(path == current).then_some("page")] { (shown_path(&entry.name)) }
                    @if is_open { (level(root, &path, current)) }
                }
            }
            @if to < entries.len() {
                li { a.more href={ (link::file(folder)) "?from=" (to) } { (entries.len() - to) " more…" } }
            }
        }
    }
}
