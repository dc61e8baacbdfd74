//! A function's control flow.

use super::{Head, counted, crumbs, findings, frame, problem, shown};
use crate::Language;
use crate::symbols::{Kind, aliases};
use crate::web::link::{self, Request};
use crate::web::reply::{Reply, TEXT};
use crate::web::view::{Name, View};
use crate::web::{Root, Tools};
use hyper::StatusCode;
use irloom::Report;
use irloom::graph::Graph;
use maud::{PreEscaped, html};

pub fn page(root: &Root, tools: &dyn Tools, view: &View, request: &Request) -> Option<Reply> {
    let line = request.get("graph").filter(|_| view.family().is_some())?;
    let Some(function) = view.function_at(line) else {
        return Some(problem(StatusCode::NOT_FOUND, "No graph", &format!("Line {line} is not in a function.")));
    };
    let is_brief = request.text("brief").is_some();
    let graph = draw(root, tools, view, &function)?.map(|mut graph| {
        if is_brief {
            graph.clear_lines();
        }
        graph
    });
    if let (Some("dot"), Ok(graph)) = (request.text("as"), &graph) {
        return Some(Reply::new(TEXT, graph.to_dot()));
    }
    let blocks = graph.as_ref().ok().map(|graph| graph.blocks().len());
    let picture = graph.and_then(|graph| graph.to_svg());
    if let (Some("svg"), Ok(picture)) = (request.text("as"), &picture) {
        return Some(Reply::new("image/svg+xml", picture));
    }
    let spelling = view.spelling(&function);
    let name = aliases::source_name(spelling).map_or_else(|| spelling.to_vec(), String::into_bytes);
    let (name, own) = (shown(&name), format!("?graph={line}{}", if is_brief { "&brief" } else { "" }));
    let body = html! {
        main {
            div.bar {
                (crumbs(root, &view.path))
                a.function href=(link::place(&view.path, view.spot(function.at.span.start))) { code { (name) } }
                @if let Some(blocks) = blocks {
                    span.facts { (counted(blocks, "block")) }
                    @if is_brief {
                        a.button href={ "?graph=" (line) } { "Instructions" }
                    } @else {
                        a.button href={ (own) "&brief" } { "Names only" }
                    }
                    a.button href={ (own) "&as=dot" } download="graph.dot" { "DOT" }
                }
                @if picture.is_ok() {
                    a.button href={ (own) "&as=svg" } download="graph.svg" { "SVG" }
                    @for (key, sign, job) in [("-", "−", "Zoom out"), ("+", "+", "Zoom in"), ("0", "Fit", "Fit")] {
                        button data-zoom=(key) aria-label=(job) { (sign) }
                    }
                }
            }
            @match picture {
                // `to_svg` escapes all text itself.
                Ok(picture) => div #graph tabindex="0" aria-label="Control-flow graph" { (PreEscaped(picture)) },
                Err(report) => div.sheet role="alert" {
                    h2 { "The graph cannot be drawn" }
                    (findings::entries(root, &link::file(&view.path), &findings::placed(root, view, None, 1, report)))
                },
            }
        }
    };
    Some(frame(Head { title: &name, within: Some((&view.path, false)), ..Head::default() }, body).into())
}

fn draw(root: &Root, tools: &dyn Tools, view: &View, function: &Name) -> Option<Result<Graph, Report>> {
    let (spelling, (_, member)) = (view.spelling(function), view.member_at(function.at.span.start as usize));
    view.as_subject(root, None, member, |subject| match view.language {
        // Escapes and numbers mean something only as they are written.
        Language::Llvm if spelling.contains(&b'\\') || spelling.iter().all(u8::is_ascii_digit) => {
            tools.flow_graph(subject, &view.text()[view.written(function)])
        }
        Language::Mlir => tools
            .flow_graph(subject, &view.unescaped(function))
            .or_else(|_| tools.flow_graph(subject, &symbol_path(view, function))),
        _ => tools.flow_graph(subject, &view.unescaped(function)),
    })
}

/// `::outer::function`. The modules around a function are those before it that are indented less.
fn symbol_path(view: &View, function: &Name) -> Vec<u8> {
    let indent = |name: &Name| {
        let line = &view.text()[view.line(view.spot(name.at.span.start).line).unwrap_or_default()];
        line.len() - line.trim_ascii_start().len()
    };
    let (mut path, mut depth) = ([b"::", &view.unescaped(function)[..]].concat(), indent(function));
    for outer in view.outline().iter().rev().filter(|name| name.at.span.start < function.at.span.start) {
        if outer.at.kind == Kind::Namespace && indent(outer) < depth {
            path = [b"::", &view.unescaped(outer)[..], &path].concat();
        }
        depth = depth.min(indent(outer));
    }
    path
}
