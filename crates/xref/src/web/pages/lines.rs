//! Highlighted lines.

use super::{character_start, counted, shown};
use crate::symbols::{Class, Kind, aliases};
use crate::web::debug_info;
use crate::web::reply::{Reply, TEXT};
use crate::web::view::{Name, View};
use maud::{Markup, html};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;
use std::ops::Range;

/// Lines go to the browser in blocks of so many.
pub const BLOCK_LINES: u32 = 100;
/// The rest of a longer line is behind a link.
const LINE_BYTES: usize = 4000;

enum Style {
    Token(Class),
    Name(Name),
}

/// The block with this number, from 0. Where highlighting would be slow, it is a draft without, if that will do.
pub fn block(view: &View, number: u32, may_be_draft: bool) -> Option<Markup> {
    let first = number.checked_mul(BLOCK_LINES).filter(|&before| before < view.line_count())? + 1;
    let lines = (first..).take(BLOCK_LINES as usize).map_while(|number| Some((number, view.line(number)?)));
    let is_draft = may_be_draft && !view.is_ready(view.line(first)?.start);
    Some(html! {
        div.block.draft[is_draft] data-number=(number) {
            @for (number, range) in lines { (line(view, number, range, is_draft)) }
        }
    })
}

/// All of one line, as plain text.
pub fn whole(view: &View, number: u32) -> Option<Reply> {
    Some(Reply::new(TEXT, String::from_utf8_lossy(&view.text()[view.line(number)?])))
}

fn line(view: &View, number: u32, whole: Range<usize>, is_draft: bool) -> Markup {
    let text = view.text();
    let end = character_start(text, whole.end.min(whole.start + LINE_BYTES)).max(whole.start);
    let styled = if is_draft { Vec::new() } else { styled(view, whole.start..end) };
    let starts_function = styled.iter().any(|(_, style)| matches!(style, Style::Name(name) if name.defines_function()));
    let mut done = whole.start;
    html! {
        div.line id={ "L" (number) } {
            span.gutter {
                a.number href={ "#L" (number) } tabindex="-1" { (number) }
                @if starts_function && view.family().is_some() {
                    a.graph href={ "?graph=" (number) } title="The function's control flow" { "graph" }
                } @else if view.has_debug_info && debug_info::is_on_line(view, &text[whole.clone()]) {
                    a.source href={ "?source=" (number) } title="The line of source" tabindex="-1" { "source" }
                }
            }
            code {
                @for (range, style) in styled {
                    @let (from, to) = (range.start.clamp(done, end), range.end.clamp(done, end));
                    (shown(&text[std::mem::replace(&mut done, to)..from]))
                    @match style {
                        Style::Token(class) => span class=(token_class(class)) { (shown(&text[from..to])) },
                        Style::Name(name) => (anchor(view, &name, &text[from..to])),
                    }
                }
                (shown(&text[done..end]))
            }
            @if end < whole.end { a.rest href={ "?text=" (number) } { "… " (counted(whole.end - end, "more byte")) } }
        }
    }
}

/// The tokens and names that meet `range`, in order.
fn styled(view: &View, range: Range<usize>) -> Vec<(Range<usize>, Style)> {
    let mut all: Vec<_> = view.names_in(range.clone()).map(|name| (view.written(&name), Style::Name(name))).collect();
    for (_, offset, symbols) in view.pieces_in(range.clone()) {
        let absolute = |at: u32| (at + offset) as usize;
        let first = symbols.tokens.partition_point(|token| absolute(token.span.end) <= range.start);
        let tokens = symbols.tokens[first..].iter().take_while(|token| absolute(token.span.start) < range.end);
        all.extend(
            tokens.map(|token| (absolute(token.span.start)..absolute(token.span.end), Style::Token(token.class))),
        );
    }
    all.sort_by_key(|(range, _)| range.start);
    all
}

/// `data-name` is the same for all occurrences of one thing.
fn anchor(view: &View, name: &Name, written: &[u8]) -> Markup {
    let (spelling, spot) = (view.spelling(name), view.spot(name.at.span.start));
    let identity = FxBuildHasher.hash_one((name.scope(), name.at.sigil, spelling));
    let source_name = aliases::source_name(spelling);
    html! {
        a.(name_class(name)).definition[name.at.is_definition] href={ "?definition=" (spot) } tabindex="-1"
            data-name=(format!("{identity:x}")) title=[source_name.as_ref().map(|name| shown(name.as_bytes()))] {
            (shown(written))
        }
    }
}

fn token_class(class: Class) -> &'static str {
    match class {
        Class::Comment => "comment",
        Class::String => "string",
        Class::Number => "literal",
        Class::Keyword => "keyword",
        Class::Instruction => "opcode",
        Class::Type => "type",
        Class::Register => "local",
    }
}

pub fn name_class(name: &Name) -> &'static str {
    match (name.at.kind, name.at.sigil) {
        (Kind::Type, _) => "type",
        (Kind::Metadata | Kind::Attribute | Kind::Comdat, _) => "metadata",
        (Kind::Function | Kind::Method | Kind::Kernel | Kind::Macro | Kind::Global, _) | (_, b'@') => "global",
        (Kind::Parameter | Kind::Local | Kind::Label, _) => "local",
        _ => "name",
    }
}
