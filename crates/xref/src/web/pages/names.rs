//! Where a name is defined and used, and what a file defines.

use super::lines::name_class;
use super::{counted, excerpt, shown};
use crate::symbols::{Kind, aliases};
use crate::web::link::{self, Spot};
use crate::web::reply::Reply;
use crate::web::view::{Name, View};
use crate::{Language, Query};
use maud::{Markup, html};
use std::path::Path;

/// How many entries a list in the side panel has at a time.
const LISTED: usize = 200;

/// The query's term for a name that other files may know too.
fn term_elsewhere(view: &View, name: &Name) -> Option<String> {
    let is_symbol = name.scope().is_none() && matches!(name.at.sigil, 0 | b'@');
    Some(Query::escape(str::from_utf8(view.spelling(name)).ok().filter(|_| is_symbol)?))
}

/// Of several definitions, the last before the use is in force; or else the first after it.
fn nearest<'a>(view: &View, name: &Name, all: impl Iterator<Item = &'a Name> + Clone) -> Option<&'a Name> {
    let looks_ahead = view.language == Language::Amdgpu && view.text().get(name.at.span.end as usize) == Some(&b'f');
    let before = all.clone().take_while(|other| other.at.span.start <= name.at.span.start).last();
    let after = all.clone().find(|other| other.at.span.start > name.at.span.start);
    if looks_ahead { after } else { before.or(after) }
}

/// Leads to the definition in this file, or else on to a search of the others.
pub fn definition(view: &View, spot: Spot) -> Option<Reply> {
    let name = view.name_at(spot)?;
    let all = view.occurrences_of(&name);
    let place = |name: &Name| view.spot(name.at.span.start);
    if let Some(found) = nearest(view, &name, all.iter().filter(|other| other.at.is_definition)) {
        return Some(Reply::redirect(link::place(&view.path, place(found))));
    }
    let is_declaration = |other: &&Name| matches!(other.at.kind, Kind::Function | Kind::Kernel | Kind::Global);
    let fallback = all.iter().find(is_declaration).map_or(spot, place);
    Some(Reply::redirect(match term_elsewhere(view, &name) {
        Some(term) => {
            let (term, from) = (link::escape(term), link::escape(link::path(&view.path)));
            format!("/definition?term={term}&from={from}&at={fallback}&type={}", view.language.name())
        }
        None => link::place(&view.path, fallback),
    }))
}

/// The occurrences of the name at `spot`, from the one with the number `from` on or else around it. It is empty if
/// no name is there.
pub fn uses(view: &View, spot: Spot, from: Option<usize>) -> Markup {
    let Some(name) = view.name_at(spot) else { return Markup::default() };
    let (all, spelling) = (view.occurrences_of(&name), view.spelling(&name));
    let own = all.partition_point(|other| other.at.span.start < name.at.span.start);
    let from = from.unwrap_or(if own < LISTED - 1 { 0 } else { own - LISTED / 2 }).min(all.len());
    let to = all.len().min(from + LISTED);
    let definitions = all.iter().filter(|other| other.at.is_definition).count();
    let mut plain_name = None;
    aliases::for_each_alias(spelling, &mut |alias| _ = plain_name.get_or_insert_with(|| Query::escape(alias)));
    let search = |field: &str, term: &str| link::search(&format!("{field}:{term}"), Path::new(""));
    html! {
        h2 { code.(name_class(&name)) { (shown(&view.text()[view.written(&name)])) } }
        @if let Some(source_name) = aliases::source_name(spelling) { p.source-name { (shown(source_name.as_bytes())) } }
        p.facts {
            (counted(definitions, "definition")) " and " (counted(all.len() - definitions, "use"))
            @if name.scope().is_some() { " in its scope" } @else { " in this file" }
        }
        @if let Some(term) = term_elsewhere(view, &name) {
            p.facts {
                "In all files: " a href=(search("defs", &term)) { "definitions" }
                ", " a href=(search("refs", &term)) { "uses" }
                @if let Some(term) = plain_name { ", " a href=(search("defs", &term)) { "by its plain name" } }
            }
        }
        div.list {
            @if from > 0 { button.more data-from=(from.saturating_sub(LISTED)) { (from) " before…" } }
            @for other in &all[from..to] {
                @let (spot, written) = (view.spot(other.at.span.start), view.written(other));
                @let line = view.line(spot.line).unwrap_or_default();
                @let mark = written.start.saturating_sub(line.start)..written.end - line.start;
                a.hit.definition[other.at.is_definition] href={ "#L" (spot) }
                    aria-current=[(other.at.span == name.at.span).then_some("location")] {
                    span.number { (spot.line) } code { (excerpt(&view.text()[line], &[mark], 18)) }
                }
            }
            @if to < all.len() { button.more data-from=(to) { (all.len() - to) " more…" } }
        }
    }
}

/// The file's definitions that hold `filter`, in any case. In IR the functions come first, as the rest can be many.
pub fn outline(view: &View, filter: &str) -> Markup {
    let filter = filter.to_lowercase();
    let (first, rest): (Vec<_>, Vec<_>) =
        view.outline().iter().partition(|name| view.family().is_none() || name.defines_function());
    let labelled = first.into_iter().chain(rest).filter_map(|name| {
        let spelling = shown(view.spelling(name));
        let label = aliases::source_name(view.spelling(name)).map(|label| shown(label.as_bytes()).into_owned());
        let fits = |text: &str| text.to_lowercase().contains(&filter);
        (fits(&spelling) || label.as_deref().is_some_and(fits)).then(|| (name, label.unwrap_or(spelling.into())))
    });
    let listed: Vec<_> = labelled.take(LISTED + 1).collect();
    html! {
        @for (name, label) in listed.iter().take(LISTED) {
            @let spot = view.spot(name.at.span.start);
            a.hit href={ "#L" (spot) } title=(label) { span.number { (spot.line) } code.(name_class(name)) { (label) } }
        }
        @if listed.len() > LISTED {
            p.facts { "There are " (counted(view.outline().len(), "definition")) " in all. Filter to see others." }
        } @else if listed.is_empty() {
            p.facts { "No definitions" }
        }
    }
}
