//! Diagnostics as one JSON object a line.

use super::texts::{Spot, Texts};
use irloom::Diagnostic;
use irloom::base::Place;
use serde_json::{Value, json};

pub fn render(out: &mut String, texts: &Texts, diagnostic: &Diagnostic) {
    let mut object = match &diagnostic.place {
        Place::Whole => json!({"file": texts.name()}),
        Place::Text(file, span) => place(&texts.find(*file, *span)),
        Place::Binary { offset, context } => json!({"file": texts.name(), "offset": offset, "context": context}),
    };
    object["severity"] = diagnostic.severity.name().into();
    object["code"] = diagnostic.code.into();
    object["message"] = diagnostic.message.as_str().into();
    let labels = diagnostic.labels.iter().map(|label| {
        let mut object = place(&texts.find(label.file, label.span));
        object["message"] = label.message.as_str().into();
        object
    });
    object["labels"] = labels.collect();
    object["help"] = diagnostic.help.as_slice().into();
    *out += &format!("{object}\n");
}

fn place(spot: &Spot) -> Value {
    json!({
        "file": spot.name,
        "line": spot.start.line,
        "column": spot.start.column,
        "end_line": spot.end.line,
        "end_column": spot.end.column,
    })
}
