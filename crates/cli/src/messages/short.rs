//! Diagnostics as `file:line:column: error: message`, which editors and build tools know.

use super::printable;
use super::texts::{Spot, Texts};
use irloom::Diagnostic;
use irloom::base::Place;

pub fn render(out: &mut String, texts: &Texts, diagnostic: &Diagnostic) {
    *out += &format!("{} [{}]\n", headline(texts, diagnostic), diagnostic.code);
}

pub fn render_like_llvm(out: &mut String, texts: &Texts, diagnostic: &Diagnostic) {
    *out += &format!("{}\n", headline(texts, diagnostic));
    if let Place::Text(file, span) = diagnostic.place {
        quote(out, &texts.find(file, span));
    }
    for label in &diagnostic.labels {
        let spot = texts.find(label.file, label.span);
        *out += &format!("{}: note: {}\n", place(&spot), printable(&label.message));
        quote(out, &spot);
    }
    for help in &diagnostic.help {
        *out += &format!("note: {}\n", printable(help));
    }
}

fn headline(texts: &Texts, diagnostic: &Diagnostic) -> String {
    let (severity, message) = (diagnostic.severity.name(), printable(&diagnostic.message));
    let name = printable(texts.name());
    match &diagnostic.place {
        Place::Whole => format!("{name}: {severity}: {message}"),
        Place::Text(file, span) => format!("{}: {severity}: {message}", place(&texts.find(*file, *span))),
        Place::Binary { offset, context } => {
            let offset = offset.map(|offset| format!(", at offset {offset:#x}")).unwrap_or_default();
            let context = if context.is_empty() { String::new() } else { format!(", in {}", printable(context)) };
            format!("{name}: {severity}: {message}{context}{offset}")
        }
    }
}

fn place(spot: &Spot) -> String {
    format!("{}:{}:{}", printable(spot.name), spot.start.line, spot.start.column)
}

fn quote(out: &mut String, spot: &Spot) {
    let line = spot.quote();
    let before = line[..spot.in_quote(&spot.span).start].chars();
    let indent: String = before.map(|c| if c == '\t' { c } else { ' ' }).collect();
    *out += &format!("{line}\n{indent}^\n");
}
