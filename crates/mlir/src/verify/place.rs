//! Saying where a broken rule is.

use super::Fault;
use crate::model::{Module, Op, Origin};
use crate::text::lexer::quoted;
use crate::text::print::{PrintOptions, Printer};
use irloom_base::{Diagnostic, Report, Span};

const LONGEST_LINE: usize = 300;

pub(super) fn report(module: &Module, faults: Vec<Fault>) -> Report {
    let is_text = matches!(module.origin, Origin::Text);
    let options = PrintOptions { locations: false, ..PrintOptions::default() };
    let printer = if is_text || faults.is_empty() { None } else { Printer::new(module, options).ok() };
    let mut lines = printer.as_ref().map(Printer::op_lines);
    let span = |op: Op| Span::at(module.ir.op(op).offset);
    let diagnostic = |fault: Fault| {
        let error = Diagnostic::error(fault.code, format!("{} {}", quoted(module.op_name(fault.op)), fault.message));
        match fault.definition {
            Some(definition) if is_text => error.at(span(fault.op)).with_label(span(definition), "defined here"),
            None if is_text => error.at(span(fault.op)),
            _ => error.in_binary(None, context(module, fault.op, lines.as_mut().map(|line_of| line_of(fault.op)))),
        }
    };
    let mut report = Report::from(faults.into_iter().map(diagnostic).collect::<Vec<_>>());
    if is_text {
        report.sort();
    }
    report
}

/// The symbol that an operation lies within, and its text.
fn context(module: &Module, op: Op, line: Option<String>) -> String {
    let mut line = line.unwrap_or_else(|| quoted(module.op_name(op)));
    if line.len() > LONGEST_LINE {
        line.replace_range(line.floor_char_boundary(LONGEST_LINE).., "...");
    }
    let symbol = std::iter::successors(module.ir.parent_op(op), |&inner| module.ir.parent_op(inner))
        .find_map(|outer| module.symbol_name(outer));
    symbol.map_or(line.clone(), |symbol| format!("{}, at {line}", quoted(&[b"@", symbol].concat())))
}
