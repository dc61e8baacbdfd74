//! A file's page.

use super::lines::{self, BLOCK_LINES};
use super::{Head, counted, crumbs, folder, frame, shown, shown_path};
use crate::Language;
use crate::web::Root;
use crate::web::view::View;
use maud::{Markup, html};
use std::path::Path;

/// Up to here the page holds the whole file, so the browser can search and print it. Past it, lines come on demand.
const WHOLE_LINES: u32 = 5000;
const WHOLE_BYTES: usize = 256 << 10;

pub fn page(root: &Root, view: &View) -> Markup {
    let count = view.line_count();
    let is_whole = count <= WHOLE_LINES && view.text().len() <= WHOLE_BYTES;
    let language = match view.language {
        Language::Llvm => "LLVM IR",
        Language::Mlir => "MLIR",
        Language::Amdgpu => "AMDGPU assembly",
        Language::C => "C",
        Language::Cxx => "C++",
        Language::Rust => "Rust",
        Language::Plain => "Text",
    };
    let body = html! {
        (folder::tree(root, &view.path))
        main {
            div.bar {
                (crumbs(root, &view.path))
                span #status role="status" {}
                span.facts {
                    (language) @if view.is_binary { ", printed from a binary" } " · " (counted(count as usize, "line"))
                }
                form #go { input #line inputmode="numeric" placeholder="Line" aria-label="Go to line" autocomplete="off"; }
            }
            div #code .is-ir[view.family().is_some()] tabindex="0" aria-label="The file's text" data-lines=(count)
                data-block=(BLOCK_LINES) data-version=(view.version) data-whole[is_whole] {
                div #blocks {
                    @if is_whole {
                        @for block in (0..).map_while(|number| lines::block(view, number, false)) { (block) }
                    }
                }
                @if !is_whole { noscript { p.notice { "A file of this size needs JavaScript." } } }
            }
        }
        @if view.language != Language::Plain {
            aside aria-label="Symbols" {
                section #uses hidden {}
                section #findings hidden {}
                section #outline {
                    h2 { "Outline" input #filter type="search" placeholder="Filter" aria-label="Filter the outline"; }
                    div.list {}
                }
            }
        }
    };
    frame(Head { title: &shown_path(&view.path), within: Some((&view.path, false)), ..Head::default() }, body)
}

pub fn unreadable(root: &Root, path: &Path, reason: &str) -> Markup {
    let body = html! {
        (folder::tree(root, path))
        main {
            div.bar { (crumbs(root, path)) }
            p.notice role="alert" { "This file cannot be shown: " (shown(reason.as_bytes())) "." }
        }
    };
    frame(Head { title: &shown_path(path), ..Head::default() }, body)
}
