//! What `irloom info` says of a module.

use crate::facts::Facts;
use irloom::base::parallel;
use irloom::llvm::bitcode::bitstream::BlockSpan;
use irloom::llvm::bitcode::{ModuleEntry, codes};
use irloom::llvm::{GlobalId, GlobalKind, Member, Module, summary};
use std::collections::BTreeMap;

/// With as many globals, finding the blocks among their records is worth a thread.
const MANY_GLOBALS: usize = 16 << 10;

pub fn add(facts: &mut Facts, module: &Module, member: Option<&Member<'_>>) {
    let entry = member.and_then(|member| member.entry.as_ref().ok());
    facts.add("format", if entry.is_some() { "LLVM bitcode" } else { "LLVM IR text" });
    facts.add_any("member", member.map(|member| &member.name).filter(|name| !name.is_empty()));
    facts.add_any("producer", entry.map(|entry| entry.producer.as_deref().unwrap_or("LLVM before 3.8")));
    facts.add_any("source_filename", module.source_filename.as_deref());
    facts.add("target", &module.triple.text[..]);
    facts.add("data_layout", module.data_layout.text());
    let blocks = || entry.and_then(|entry| entry.blocks().ok()).unwrap_or_default();
    let (blocks, (symbols, instructions)) =
        parallel::join(module.globals().len() >= MANY_GLOBALS, blocks, || survey(module));
    facts.add("instructions", instructions);
    facts.add("metadata_nodes", module.metadata.iter().count());
    let entries = module.summary.entries.iter();
    facts.add("summary_entries", entries.filter(|entry| entry.kind == summary::EntryKind::Global).count());

    entry.into_iter().for_each(|entry| add_sizes(facts, entry, &blocks));
    let bodies: Vec<_> = blocks.iter().filter(|span| span.id == codes::block::FUNCTION).collect();
    let columns = ["kind", "linkage", "defined", "instructions", "bytes", "name"];
    facts.table("symbols", columns, &symbols, |&(id, bodies_before)| {
        let global = &module[id];
        let kind = match global.kind {
            GlobalKind::Variable(_) => "variable",
            GlobalKind::Function(_) => "function",
            GlobalKind::Alias(_) => "alias",
            GlobalKind::IFunc(_) => "ifunc",
        };
        [
            kind.into(),
            global.linkage.keyword().into(),
            (!global.is_declaration()).into(),
            global.body().map(|body| body.insts().len()).into(),
            global.body().and(bodies.get(bodies_before as usize)).map(|span| span.end - span.start).into(),
            module.strings[global.name()].into(),
        ]
    });
}

/// Each global with the number of bodies before it, and how many instructions there are.
fn survey(module: &Module) -> (Vec<(GlobalId, u32)>, usize) {
    let (mut symbols, mut bodies, mut instructions) = (Vec::with_capacity(module.globals().len()), 0, 0);
    for (id, global) in module.globals() {
        symbols.push((id, bodies));
        if let Some(body) = global.body() {
            (bodies, instructions) = (bodies + 1, instructions + body.insts().len());
        }
    }
    (symbols, instructions)
}

/// Where the bytes go: by kind of block, the largest first.
fn add_sizes(facts: &mut Facts, entry: &ModuleEntry<'_>, blocks: &[BlockSpan]) {
    let mut kinds = BTreeMap::<u32, (usize, usize)>::new();
    for span in blocks {
        let (count, bytes) = kinds.entry(span.id).or_default();
        (*count, *bytes) = (*count + 1, *bytes + span.end - span.start);
    }
    let inside: usize = kinds.values().map(|&(_, bytes)| bytes).sum();
    kinds.insert(codes::block::MODULE, (1, entry.span.end - entry.span.start - inside));
    kinds.extend(
        (!entry.string_table.is_empty()).then_some((codes::block::STRING_TABLE, (1, entry.string_table.len()))),
    );
    let mut kinds: Vec<_> = kinds.into_iter().collect();
    kinds.sort_by_key(|&(_, (_, bytes))| std::cmp::Reverse(bytes));
    let name = |id| codes::block::name(id).map(str::to_lowercase);
    facts.table("blocks", ["block", "count", "bytes"], &kinds, |&(id, (count, bytes))| {
        [name(id).into(), count.into(), bytes.into()]
    });
}
