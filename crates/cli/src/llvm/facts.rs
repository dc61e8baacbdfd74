//! What `irloom info` says of a module.

use irloom::llvm::bitcode::{ModuleEntry, Reader, codes};
use irloom::llvm::{GlobalKind, Member, Module, summary};
use serde_json::{Value, json};
use std::collections::BTreeMap;

pub fn of(module: &Module, member: Option<&Member<'_>>) -> Value {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    let entry = member.and_then(|member| member.entry.as_ref().ok());
    let mut facts = json!({
        "format": if entry.is_some() { "LLVM bitcode" } else { "LLVM IR text" },
        "member": member.map(|member| &member.name).filter(|name| !name.is_empty()),
        "producer": entry.map(|entry| entry.producer.as_deref().unwrap_or("LLVM before 3.8")),
        "source_filename": module.source_filename.as_deref().map(text),
        "target": text(&module.triple.text),
        "data_layout": module.data_layout.text(),
        "instructions": module.globals().filter_map(|(_, global)| global.body()).map(|body| body.insts().len()).sum::<usize>(),
        "metadata_nodes": module.metadata.iter().count(),
        "summary_entries": module.summary.entries.iter().filter(|entry| entry.kind == summary::EntryKind::Global).count(),
    });
    let (blocks, bodies) = entry.and_then(sizes).unzip();
    let mut bodies = bodies.unwrap_or_default().into_iter();
    let symbols = module.globals().map(|(id, global)| {
        let kind = match global.kind {
            GlobalKind::Variable(_) => "variable",
            GlobalKind::Function(_) => "function",
            GlobalKind::Alias(_) => "alias",
            GlobalKind::IFunc(_) => "ifunc",
        };
        json!({
            "kind": kind,
            "linkage": global.linkage.keyword(),
            "defined": !global.is_declaration(),
            "instructions": global.body().map(|body| body.insts().len()),
            "bytes": global.body().and_then(|_| bodies.next()),
            "name": text(module.name(id)),
        })
    });
    facts["blocks"] = blocks.into();
    facts["symbols"] = symbols.collect();
    facts.as_object_mut().into_iter().for_each(|facts| facts.retain(|_, value| !value.is_null()));
    facts
}

/// Where the bytes go: by kind of block, the largest first, and for each body in order.
fn sizes(entry: &ModuleEntry<'_>) -> Option<(Value, Vec<usize>)> {
    let (reader, mut kinds) = (Reader::new(entry).ok()?, BTreeMap::<u32, (usize, usize)>::new());
    for span in reader.blocks() {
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
    let row = |(id, (count, bytes))| json!({ "block": codes::block::name(id).map(str::to_lowercase), "count": count, "bytes": bytes });
    Some((kinds.into_iter().map(row).collect(), reader.bodies().map(|(_, span)| span.end - span.start).collect()))
}
