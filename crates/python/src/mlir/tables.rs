//! Bulk questions about a module.

use crate::columns::{Column, counts};
use crate::data::Data;
use irloom::mlir::{AttrKind, Location, Module, Op};
use rustc_hash::FxHashMap;

pub fn operation_counts(module: &Module) -> Data {
    let mut totals = FxHashMap::default();
    module.ir.walk().ops().for_each(|op| *totals.entry(module.ir.name(op)).or_insert(0) += 1);
    counts("name", totals.into_iter().map(|(name, count)| (module.context.op_name(name), count)))
}

pub fn operations(module: &Module) -> Data {
    let (context, ir) = (&module.context, &module.ir);
    let (mut names, mut symbols, mut types, mut files) =
        (Column::default(), Column::default(), Column::default(), Column::default());
    let (mut parents, mut operands, mut results, mut lines) =
        (Column::default(), Column::default(), Column::default(), Column::default());
    // The operations around the present one, each with its row and its symbol.
    let mut around: Vec<(Op, i64, Option<&[u8]>)> = Vec::new();
    for (row, op) in (0..).zip(ir.walk().ops()) {
        while around.pop_if(|outer| Some(outer.0) != ir.parent_op(op)).is_some() {}
        let symbol = module.symbol_name(op).or(around.last().and_then(|outer| outer.2));
        let place = match context.attr(ir.location(op)) {
            AttrKind::Location(Location::File(range)) => Some(range),
            _ => None,
        };
        names.push(ir.name(op));
        symbols.push(symbol);
        parents.push(around.last().map_or(-1, |outer| outer.1));
        operands.push(ir.operands(op).len());
        results.push(ir.results(op).len());
        types.push(ir.results(op).next().map(|result| ir.value_type(result)));
        files.push(place.map(|range| range.file));
        lines.push(place.map_or(0, |range| range.start.0));
        around.push((op, row, symbol));
    }
    Data::dict([
        ("name", names.shown(|name| context.op_name(name))),
        ("symbol", symbols.into()),
        ("parent", parents.into()),
        ("operands", operands.into()),
        ("results", results.into()),
        ("type", types.shown(|ty| ty.and_then(|ty| context.type_text(ty).ok()))),
        ("file", files.shown(|file| file.map(|file| context.bytes(file)))),
        ("line", lines.into()),
    ])
}
