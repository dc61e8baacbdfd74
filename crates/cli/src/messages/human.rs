//! Diagnostics with their source, in the manner of rustc.

use super::printable;
use super::texts::{Spot, Texts};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use irloom::base::Place;
use irloom::{Diagnostic, Severity};

/// Lines wider than this are cut around their marks.
const WIDTH: usize = 160;

pub fn render(out: &mut String, texts: &Texts, diagnostic: &Diagnostic, colored: bool) {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let mut group = Group::with_title(level.primary_title(printable(&diagnostic.message)).id(diagnostic.code));
    let mut marks: Vec<(Spot, Option<&str>)> = Vec::new();
    match &diagnostic.place {
        Place::Text(file, span) => marks.push((texts.find(*file, *span), None)),
        Place::Whole => group = group.element(Origin::path(printable(texts.name()))),
        Place::Binary { offset, context } => {
            let offset = offset.map(|offset| format!(", at offset {offset:#x}")).unwrap_or_default();
            group = group.element(Origin::path(format!("{}{offset}", printable(texts.name()))));
            if !context.is_empty() {
                group = group.element(Level::NOTE.with_name("in").message(printable(context)));
            }
        }
    }
    marks.extend(diagnostic.labels.iter().map(|label| (texts.find(label.file, label.span), Some(&*label.message))));

    // The renderer counts columns in the quote, which may be cut; ours are bytes of the line, as in the other styles.
    let mut corrections = Vec::new();
    let mut marks = marks.iter().peekable();
    while let Some(first @ (spot, _)) = marks.next() {
        let (quote, line) = (spot.quote(), spot.start.line as usize);
        let column_in_quote = quote[..spot.in_quote(&spot.span).start].chars().count() + 1;
        if column_in_quote != spot.start.column as usize {
            corrections.push([column_in_quote, spot.start.column as usize].map(|at| format!(":{line}:{at}\n")));
        }
        let in_same_quote = |(next, _): &&(Spot, _)| next.name == spot.name && spot.window.contains(&next.span.start);
        let annotations = std::iter::once(first).chain(std::iter::from_fn(|| marks.next_if(in_same_quote)));
        let annotations = annotations.map(|(mark, label)| {
            let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
            kind.span(spot.in_quote(&mark.span)).label(label.map(printable))
        });
        group =
            group.element(Snippet::source(quote).path(printable(spot.name)).line_start(line).annotations(annotations));
    }
    let group = group.elements(diagnostic.help.iter().map(|help| Level::HELP.message(printable(help))));
    let renderer = if colored { Renderer::styled() } else { Renderer::plain() };
    let text = renderer.term_width(WIDTH).render(&[group]);
    out.push_str(&corrections.iter().fold(text, |text, [shown, right]| text.replacen(shown, right, 1)));
    out.push_str("\n\n");
}
