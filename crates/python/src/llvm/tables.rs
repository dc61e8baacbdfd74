//! Bulk questions about a settled module.

use super::state::State;
use crate::columns::{Column, counts};
use crate::data::Data;
use irloom::llvm::analysis::{CallGraph, Callee, source_locations};
use irloom::llvm::text::Excerpt;
use irloom::llvm::{Body, EntityRef, GlobalId, InstId, Module, Opcode};

/// The columns `file`, `line` and `column`.
#[derive(Default)]
struct Places<'a> {
    files: Column<Option<&'a [u8]>>,
    lines: Column<u32>,
    columns: Column<u32>,
}

impl<'a> Places<'a> {
    fn push(&mut self, module: &'a Module, body: &Body, inst: InstId) {
        let place = body.location(inst).and_then(|node| source_locations(module, node).next());
        self.files.push(place.as_ref().map(|place| place.file));
        self.lines.push(place.as_ref().map_or(0, |place| place.line));
        self.columns.push(place.map_or(0, |place| place.column));
    }

    fn after(self, others: impl IntoIterator<Item = (&'static str, Data)>) -> Data {
        let own = [("file", self.files.into()), ("line", self.lines.into()), ("column", self.columns.into())];
        Data::dict(others.into_iter().chain(own))
    }
}

pub fn opcode_counts(module: &Module) -> Data {
    let mut totals = vec![0; Opcode::ALL.len()];
    module.bodies().flat_map(|(_, body)| body.insts()).for_each(|(_, inst)| totals[inst.opcode as usize] += 1);
    counts("opcode", Opcode::ALL.iter().map(|opcode| opcode.keyword()).zip(totals))
}

pub fn instructions(state: &State) -> Data {
    let module = state.module();
    let (mut functions, mut blocks, mut opcodes) = (Column::default(), Column::default(), Column::default());
    let (mut types, mut operands, mut callees) = (Column::default(), Column::default(), Column::default());
    let mut places = Places::default();
    for (function, body) in module.bodies() {
        for (block, id) in body.blocks().flat_map(|block| body[block].insts().map(move |id| (block, id))) {
            let inst = body[id];
            functions.push(function);
            blocks.push(block.index());
            opcodes.push(inst.opcode);
            types.push(inst.ty);
            operands.push(body.operands(inst).len());
            callees.push(body.call(inst, &module.signatures).and_then(|call| module.global_at(call.callee)));
            places.push(module, body, id);
        }
    }
    places.after([
        ("function", functions.shown(|id| module.name(id))),
        ("block", blocks.into()),
        ("opcode", opcodes.shown(Opcode::keyword)),
        ("type", types.shown(|ty| state.plain_text(Excerpt::Type(ty)))),
        ("operands", operands.into()),
        ("callee", callees.shown(|id: Option<GlobalId>| id.map(|id| module.name(id)))),
    ])
}

pub fn calls(module: &Module) -> Data {
    let (mut callers, mut callees, mut kinds) = (Column::default(), Column::default(), Column::default());
    let (mut opcodes, mut positions, mut places) = (Column::default(), Column::default(), Places::default());
    for call in CallGraph::new(module).calls() {
        let body = module[call.caller].body().expect("a call is in a body");
        let (callee, kind) = match call.callee {
            Callee::Global(id) => (Some(id), "direct"),
            Callee::Indirect => (None, "indirect"),
            Callee::InlineAsm => (None, "asm"),
        };
        callers.push(call.caller);
        callees.push(callee);
        kinds.push(kind);
        opcodes.push(body[call.inst].opcode);
        positions.push(call.inst.index());
        places.push(module, body, call.inst);
    }
    places.after([
        ("caller", callers.shown(|id| module.name(id))),
        ("callee", callees.shown(|id: Option<GlobalId>| id.map(|id| module.name(id)))),
        ("kind", kinds.into()),
        ("opcode", opcodes.shown(Opcode::keyword)),
        ("instruction", positions.into()),
    ])
}

pub fn functions(state: &State) -> Data {
    let module = state.module();
    let all: Vec<_> = module.globals().filter(|(_, global)| global.function().is_some()).collect();
    let sizes = |size: fn(&Body) -> usize| Data::list(all.iter().map(|(_, global)| global.body().map_or(0, size)));
    let mut types = Column::default();
    all.iter().for_each(|(_, global)| types.push(global.value_type));
    Data::dict([
        ("name", Data::list(all.iter().map(|&(id, _)| module.name(id)))),
        ("type", types.shown(|ty| state.plain_text(Excerpt::Type(ty)))),
        ("linkage", Data::list(all.iter().map(|(_, global)| global.linkage.keyword()))),
        ("is_declaration", Data::list(all.iter().map(|(_, global)| global.is_declaration()))),
        ("blocks", sizes(|body| body.blocks().len())),
        ("instructions", sizes(|body| body.insts().len())),
        ("calls", sizes(|body| body.insts().filter(|(_, inst)| inst.opcode.is_call()).count())),
    ])
}
