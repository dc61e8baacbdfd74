//! What `irloom info` says of a module.

use crate::facts::Facts;
use irloom::llvm::bitcode::bitstream::BlockSpan;
use irloom::llvm::bitcode::{ModuleEntry, codes};
use irloom::llvm::{GlobalKind, Member, Module, summary};
use std::collections::BTreeMap;

pub fn add(facts: &mut Facts, module: &Module, member: Option<&Member<'_>>) {
    let entry = member.and_then(|member| member.entry.as_ref().ok());
    facts.add("format", if entry.is_some() { "LLVM bitcode" } else { "LLVM IR text" });
    facts.add_any("member", member.map(|member| &member.name).filter(|name| !name.is_empty()));
    facts.add_any("producer", entry.map(|entry| entry.producer.as_deref().unwrap_or("LLVM before 3.8")));
    facts.add_any("source_filename", module.source_filename.as_deref());
    facts.add("target", &module.triple.text[..]);
    facts.add("data_layout", module.data_layout.text());
    facts.add("instructions", module.bodies().map(|(_, body)| body.insts().len()).sum::<usize>());
    facts.add("metadata_nodes", module.metadata.iter().count());
    let entries = module.summary.entries.iter();
    facts.add("summary_entries", entries.filter(|entry| entry.kind == summary::EntryKind::Global).count());

    let blocks = entry.and_then(|entry| entry.blocks().ok()).unwrap_or_default();
    entry.into_iter().for_each(|entry| add_sizes(facts, entry, &blocks));
    let mut bodies = blocks.iter().filter(|span| span.id == codes::block::FUNCTION).map(|span| span.end - span.start);
    let symbols = module.globals().map(|(id, global)| {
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
            global.body().and_then(|_| bodies.next()).into(),
            module.name(id).into(),
        ]
    });
    facts.table("symbols", ["kind", "linkage", "defined", "instructions", "bytes", "name"], symbols);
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
    let rows = kinds.into_iter().map(|(id, (count, bytes))| [name(id).into(), count.into(), bytes.into()]);
    facts.table("blocks", ["block", "count", "bytes"], rows);
}
