//! The process that makes pages.

use super::link::{self, Request};
use super::reply::Reply;
use super::view::View;
use super::{Root, Tools, pages};
use hyper::StatusCode;
use std::io::{self, BufRead};
use std::path::Path;

/// Answers the requests of a [`Server`](super::Server) on standard input and output, until that ends.
///
/// # Errors
/// Those of the two streams.
pub fn work(root: &Root, tools: &dyn Tools) -> io::Result<()> {
    let mut held = None;
    for target in io::stdin().lock().lines() {
        let reply = answer(root, tools, &mut held, &Request::new(&target?)).unwrap_or_else(pages::not_found);
        Reply { holds_file: held.is_some(), ..reply }.send(&mut io::stdout().lock())?;
    }
    Ok(())
}

/// There is no answer for what does not exist, may not be shown, or is asked for in a way that makes no sense.
fn answer(root: &Root, tools: &dyn Tools, held: &mut Option<View>, request: &Request) -> Option<Reply> {
    match request.route {
        "/search" => return pages::search::page(root, request),
        "/definition" => return pages::search::definition(root, request),
        "/" if let Some(only) = root.only_file() => return Some(Reply::redirect(link::file(only))),
        _ => {}
    }
    let (path, earlier) = (request.file()?, held.take());
    if root.find(&path)?.is_dir() {
        return Some(pages::folder::page(root, &path, request.get("from").unwrap_or(0)).into());
    }
    match earlier.filter(|view| view.is_current(root, &path)).map_or_else(|| View::open(root, &path), Ok) {
        Ok(view) => part_of_file(root, tools, held.insert(view), request),
        Err(reason) => Some(unreadable(root, &path, &reason, request)),
    }
}

fn unreadable(root: &Root, path: &Path, reason: &str, request: &Request) -> Reply {
    let status = if request.part().is_empty() { StatusCode::OK } else { StatusCode::CONFLICT };
    Reply::from(pages::file::unreadable(root, path, reason)).with_status(status)
}

fn part_of_file(root: &Root, tools: &dyn Tools, view: &View, request: &Request) -> Option<Reply> {
    if request.text("version").is_some_and(|version| version != view.version) {
        return Some(pages::problem(StatusCode::CONFLICT, "The file has changed", "Load its page again."));
    }
    let part = request.part();
    Some(match part {
        "lines" => pages::lines::block(view, request.get(part)?, request.text("draft").is_some())?.into(),
        "text" => pages::lines::whole(view, request.get(part)?)?,
        "definition" => pages::names::definition(view, request.get(part)?)?,
        "uses" => pages::names::uses(view, request.get(part)?, request.get("from")).into(),
        "outline" => pages::names::outline(view, request.text(part)?).into(),
        "source" => pages::source::page(root, view, request.get(part)?)?,
        "errors" => pages::findings::list(root, tools, view).into(),
        "graph" => pages::graph::page(root, tools, view, request)?,
        _ => pages::file::page(root, view).into(),
    })
}
