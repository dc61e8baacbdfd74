//! The summary for link-time optimisation: that of this module, or the combined one of a file with no globals.

use super::module::StringTable;
use super::plan::Plan;
use super::text_record;
use crate::bitstream::Stream;
use crate::codes::{block, encode_signed, module_path, summary as code};
use crate::summary_layout::*;
use irloom_base::{Diagnostic, Report};
use irloom_llvm_ir::summary::{Entry, EntryKind, Item, global_guid};
use irloom_llvm_ir::{Module, StringId};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;

static NOTHING: Item = Item::List(Vec::new());

/// Whether the module is nothing but the summary of others.
pub fn is_combined(module: &Module) -> bool {
    !module.summary.entries.is_empty() && module.globals().len() == 0 && module.metadata.named.is_empty()
}

struct SummaryWriter<'w> {
    plan: &'w Plan<'w>,
    stream: &'w mut Stream,
    names: &'w mut StringTable,
    is_combined: bool,
    /// For each entry's number: that of its module or its value, and its GUID.
    numbers: FxHashMap<u32, (u64, u64)>,
    stack_ids: super::plan::Few<u64>,
    /// Where the next context starts in the record of all of them.
    next_context: u64,
    /// What the first value that bitcode cannot hold should have been.
    misfit: OnceCell<String>,
}

pub fn write(plan: &Plan<'_>, stream: &mut Stream, names: &mut StringTable) -> Result<(), Report> {
    let (module, entries) = (plan.module, &plan.module.summary.entries);
    if entries.is_empty() {
        return Ok(());
    }
    let mut writer = SummaryWriter {
        plan,
        stream,
        names,
        is_combined: is_combined(module),
        numbers: FxHashMap::default(),
        stack_ids: Default::default(),
        next_context: 0,
        misfit: OnceCell::new(),
    };
    let of_kind = |kind| entries.iter().filter(move |entry| entry.kind == kind);
    writer.write_modules(of_kind(EntryKind::Module));
    let open = writer.stream.enter(block::SUMMARY, 2);
    writer.stream.record(code::VERSION, &[VERSION]);
    writer
        .stream
        .record(code::FLAGS, &[of_kind(EntryKind::Flags).next().map_or(0, |entry| writer.number(&entry.item))]);
    writer.number_values(entries);
    let summaries = |entry| {
        writer.items(entry, "summaries").iter().filter_map(|item| {
            if let Item::Field(kind, item) = item { Some((&module.strings[*kind], &**item)) } else { None }
        })
    };
    let mut all: Vec<_> = of_kind(EntryKind::Global)
        .flat_map(|entry| summaries(&entry.item).map(|(kind, item)| (entry.number, kind, item)))
        .collect();
    // An alias has to come after its target.
    all.sort_by_key(|&(_, kind, _)| kind == b"alias");
    writer.write_stacks(all.iter().map(|&(_, _, item)| item));
    all.into_iter().for_each(|(entry, kind, item)| writer.global(entry, kind, item));
    entries.iter().for_each(|entry| writer.other_entry(entry));
    writer.stream.leave(open);
    // The module's own hash is left out. It was of other bytes, and a linker would take stale code from its cache.
    writer.misfit.into_inner().map_or(Ok(()), |wanted| {
        let message = format!("the summary has another value where bitcode takes {wanted}");
        Err(Diagnostic::error("unwritable-summary", message).into())
    })
}

impl<'w> SummaryWriter<'w> {
    fn get<'i>(&self, item: &'i Item, name: &str) -> &'i Item {
        item.field(name, &self.plan.module.strings).unwrap_or(&NOTHING)
    }

    /// Refuses the summary, unless `item` stands for a field that is left out. The result only lets the writer go on.
    fn misfit<T: Default>(&self, item: &Item, wanted: std::fmt::Arguments<'_>) -> T {
        if !std::ptr::eq(item, &NOTHING) {
            self.misfit.get_or_init(|| wanted.to_string());
        }
        T::default()
    }

    fn items<'i>(&self, item: &'i Item, name: &str) -> &'i [Item] {
        match self.get(item, name) {
            Item::List(items) => items,
            other => self.misfit(other, format_args!("a list for `{name}`")),
        }
    }

    /// A number, or that of the module or the value that an entry stands for.
    fn number(&self, item: &Item) -> u64 {
        match item {
            Item::Number(number) => *number as u64,
            Item::Reference(entry) => self.numbers.get(entry).map_or(0, |numbers| numbers.0),
            Item::Qualified(_, inner) | Item::Field(_, inner) => self.number(inner),
            Item::Word(word) if self.plan.module.strings[*word] == *b"null" => 0,
            _ => self.misfit(item, format_args!("a number or `^N`")),
        }
    }

    fn number_at(&self, item: &Item, name: &str) -> u64 {
        self.number(self.get(item, name))
    }

    fn numbers_of(&self, item: &Item, name: &str) -> Vec<u64> {
        self.items(item, name).iter().map(|item| self.number(item)).collect()
    }

    fn guid(&self, item: &Item) -> u64 {
        if let Item::Reference(entry) = item {
            self.numbers.get(entry).map_or(0, |numbers| numbers.1)
        } else {
            self.number(item)
        }
    }

    fn choice(&self, item: &Item, words: &[&str]) -> u64 {
        let Item::Word(word) = item else { return self.number(item) };
        match words.iter().position(|known| known.as_bytes() == &self.plan.module.strings[*word]) {
            Some(position) => position as u64,
            None if words.is_empty() => self.number(item),
            None => self.misfit(item, format_args!("a keyword such as `{}`", words[0])),
        }
    }

    fn pack(&self, item: &Item, parts: &[Bits]) -> u64 {
        parts
            .iter()
            .map(|&(name, first, width, words)| {
                let field = self.get(item, name);
                match self.choice(field, words) {
                    value if value >> width == 0 => value << first,
                    _ => self.misfit(field, format_args!("a number under {} for `{name}`", 1u64 << width)),
                }
            })
            .sum()
    }

    fn text(&self, item: &Item, name: &str) -> StringId {
        match self.get(item, name) {
            Item::String(text) => *text,
            other => self.misfit(other, format_args!("a string for `{name}`")),
        }
    }

    fn write_modules<'e>(&mut self, modules: impl Iterator<Item = &'e Entry>) {
        if !self.is_combined {
            return;
        }
        let open = self.stream.enter(block::MODULE_PATHS, 2);
        for (entry, id) in modules.zip(0..) {
            self.numbers.insert(entry.number, (id, 0));
            let (path, hash) = (self.text(&entry.item, "path"), self.numbers_of(&entry.item, "hash"));
            text_record(self.stream, module_path::PATH, &[id], &self.plan.module.strings[path]);
            hash.iter().any(|&word| word != 0).then(|| self.stream.record(module_path::HASH, &hash));
        }
        self.stream.leave(open);
    }

    /// A global of the module has its own number. Any other gets one after the module's values.
    fn number_values(&mut self, entries: &[Entry]) {
        let module = self.plan.module;
        let own: FxHashMap<u64, u64> =
            module.globals().map(|(id, _)| (global_guid(module, id), id.as_u32().into())).collect();
        for ((entry, guid), spare) in entries
            .iter()
            .filter_map(|entry| Some((entry, entry.guid(module)?)))
            .zip(self.plan.values.items.len() as u64 + 1..)
        {
            self.numbers.insert(entry.number, (own.get(&guid).copied().unwrap_or(spare), guid));
            if entry.kind == EntryKind::Global && !own.contains_key(&guid) {
                self.stream.record(code::GUID, &[spare, guid >> 32, guid & 0xffff_ffff]);
            }
        }
    }

    /// The frames that call sites and allocations name, and then the context of each allocation in turn.
    fn write_stacks<'i>(&mut self, summaries: impl Iterator<Item = &'i Item>) {
        let mut contexts = Vec::new();
        for summary in summaries {
            for context in self
                .items(summary, "allocs")
                .iter()
                .flat_map(|allocation| self.items(allocation, "memProf"))
                .collect::<Vec<_>>()
            {
                let frames = self.numbers_of(context, "stackIds");
                contexts.push(frames.len() as u64);
                contexts.extend(frames.iter().map(|id| self.stack_ids.add(id)));
            }
            for site in self.items(summary, "callsites") {
                self.numbers_of(site, "stackIds").iter().for_each(|id| _ = self.stack_ids.add(id));
            }
        }
        let ids: Vec<u64> = self.stack_ids.items.iter().flat_map(|id| [id >> 32, id & 0xffff_ffff]).collect();
        for (code, fields) in
            [(code::STACK_IDS, ids), (code::CONTEXTS, contexts)].into_iter().filter(|(_, fields)| !fields.is_empty())
        {
            self.stream.record(code, &fields);
        }
    }

    fn global(&mut self, entry: u32, kind: &[u8], item: &Item) {
        let mut fields = vec![self.number(&Item::Reference(entry))];
        fields.extend(self.is_combined.then(|| self.number_at(item, "module")));
        fields.push(self.pack(self.get(item, "flags"), &GLOBAL_FLAGS));
        let (references, functions) = (self.numbers_of(item, "refs"), self.items(item, "vTableFuncs"));
        let codes = match kind {
            b"alias" => {
                fields.push(self.number_at(item, "aliasee"));
                [code::ALIAS, code::COMBINED_ALIAS]
            }
            b"variable" => {
                let is_table = !functions.is_empty() && !self.is_combined;
                fields.push(self.pack(self.get(item, "varFlags"), &VARIABLE_FLAGS));
                fields.extend(is_table.then_some(references.len() as u64).into_iter().chain(references));
                fields.extend(
                    functions
                        .iter()
                        .filter(|_| is_table)
                        .flat_map(|function| ["virtFunc", "offset"].map(|name| self.number_at(function, name))),
                );
                [if is_table { code::VTABLE } else { code::VARIABLE }, code::COMBINED_VARIABLE]
            }
            _ => {
                self.write_type_uses(self.get(item, "typeIdInfo"));
                self.write_parameters(self.items(item, "params"));
                self.write_memory_profile(item);
                let marked = |word: &str| {
                    self.items(item, "refs").iter().filter(|item| matches!(item, Item::Qualified(mark, _) if self.plan.module.strings[*mark] == *word.as_bytes())).count() as u64
                };
                fields.extend(
                    [self.number_at(item, "insts"), self.pack(self.get(item, "funcFlags"), &FUNCTION_FLAGS)]
                        .into_iter()
                        .chain(self.is_combined.then_some(0)),
                );
                fields.extend(
                    [references.len() as u64, marked("readonly"), marked("writeonly")].into_iter().chain(references),
                );
                let calls = self.items(item, "calls");
                let is_weighted = !self.is_combined && calls.iter().any(|call| self.number_at(call, "relbf") != 0);
                fields.extend(calls.iter().flat_map(|call| {
                    [
                        self.number_at(call, "callee"),
                        self.pack(call, if is_weighted { &WEIGHTED_CALL } else { &PROFILED_CALL }),
                    ]
                }));
                [
                    if is_weighted { code::WEIGHTED_FUNCTION } else { code::PROFILED_FUNCTION },
                    code::COMBINED_PROFILED_FUNCTION,
                ]
            }
        };
        self.stream.record(codes[usize::from(self.is_combined)], &fields);
    }

    fn write_type_uses(&mut self, info: &Item) {
        for (name, code) in TYPE_USES.into_iter().zip(code::TYPE_TESTS..) {
            let call = |function: &Item| match function {
                Item::List(parts) if let [ty, offset] = &parts[..] => vec![self.guid(ty), self.number(offset)],
                _ => vec![0, 0],
            };
            let records = self.items(info, name).iter().map(|each| match each {
                Item::Field(_, function) => call(function),
                Item::List(_) => [call(self.get(each, "vFuncId")), self.numbers_of(each, "args")].concat(),
                _ => vec![self.guid(each)],
            });
            let records: Vec<Vec<u64>> =
                if code < code::ASSUMED_CONSTANT_CALL { vec![records.flatten().collect()] } else { records.collect() };
            records.iter().filter(|fields| !fields.is_empty()).for_each(|fields| self.stream.record(code, fields));
        }
    }

    fn write_parameters(&mut self, params: &[Item]) {
        let range = |item| {
            if let &Item::Range(first, last) = self.get(item, "offset") {
                [first as i64, (last as i64).wrapping_add(1)].map(encode_signed)
            } else {
                [0; 2]
            }
        };
        let mut fields = Vec::new();
        for param in params {
            let calls = self.items(param, "calls");
            fields.extend([self.number_at(param, "param")].into_iter().chain(range(param)).chain([calls.len() as u64]));
            fields.extend(calls.iter().flat_map(|call| {
                [self.number_at(call, "param"), self.number_at(call, "callee")].into_iter().chain(range(call))
            }));
        }
        (!fields.is_empty()).then(|| self.stream.record(code::PARAMETERS, &fields));
    }

    fn write_memory_profile(&mut self, function: &Item) {
        for site in self.items(function, "callsites") {
            let frames: Vec<u64> =
                self.numbers_of(site, "stackIds").iter().map(|id| self.stack_ids.number(id)).collect();
            let (callee, clones) = (self.number_at(site, "callee"), self.numbers_of(site, "clones"));
            match self.is_combined {
                true => self.stream.record(
                    code::COMBINED_CALL_SITE,
                    &[&[callee, frames.len() as u64, clones.len() as u64], &frames[..], &clones].concat(),
                ),
                false => self.stream.record(code::CALL_SITE, &[&[callee], &frames[..]].concat()),
            }
        }
        for allocation in self.items(function, "allocs") {
            let (contexts, versions) = (
                self.items(allocation, "memProf"),
                if self.is_combined { self.items(allocation, "versions") } else { &[] },
            );
            let mut fields: Vec<u64> =
                [contexts.len() as u64].into_iter().chain(self.is_combined.then_some(versions.len() as u64)).collect();
            for context in contexts {
                fields.extend([self.choice(self.get(context, "type"), ALLOCATION_KINDS), self.next_context]);
                self.next_context += 1 + self.items(context, "stackIds").len() as u64;
            }
            fields.extend(versions.iter().map(|kind| self.choice(kind, ALLOCATION_KINDS)));
            self.stream.record(if self.is_combined { code::COMBINED_ALLOCATION } else { code::ALLOCATION }, &fields);
        }
    }

    fn other_entry(&mut self, Entry { kind, item, .. }: &Entry) {
        let mut fields = Vec::new();
        let code = match kind {
            EntryKind::BlockCount if self.number(item) != 0 => {
                fields.push(self.number(item));
                code::BLOCK_COUNT
            }
            EntryKind::CompatibleVTable => {
                fields.extend(self.names.add(self.plan, self.text(item, "name")));
                let parts = self
                    .items(item, "summary")
                    .iter()
                    .flat_map(|table| if let Item::List(parts) = table { &parts[..] } else { &[] });
                fields.extend(parts.map(|part| self.number(part)));
                code::COMPATIBLE_VTABLES
            }
            EntryKind::TypeId => {
                fields.extend(self.names.add(self.plan, self.text(item, "name")));
                self.push_type_summary(self.get(item, "summary"), &mut fields);
                code::TYPE
            }
            _ => return,
        };
        self.stream.record(code, &fields);
    }

    fn push_type_summary(&mut self, summary: &Item, fields: &mut Vec<u64>) {
        let test = self.get(summary, "typeTestRes");
        fields.push(self.choice(self.get(test, "kind"), TYPE_TEST_KINDS));
        fields.extend(TYPE_TEST_NUMBERS.map(|name| self.number_at(test, name)));
        for resolution in self.items(summary, "wpdResolutions") {
            let result = self.get(resolution, "wpdRes");
            let by_argument = self.items(result, "resByArg").as_chunks().0;
            fields.extend([
                self.number_at(resolution, "offset"),
                self.choice(self.get(result, "kind"), DEVIRTUALISATION_KINDS),
            ]);
            fields.extend(
                self.names
                    .add(self.plan, self.text(result, "singleImplName"))
                    .into_iter()
                    .chain([by_argument.len() as u64]),
            );
            for pair in by_argument.iter().map(|pair: &[Item; 2]| Item::List(pair.into())) {
                let (arguments, result) = (self.numbers_of(&pair, "args"), self.get(&pair, "byArg"));
                fields.extend(
                    [arguments.len() as u64]
                        .into_iter()
                        .chain(arguments)
                        .chain([self.choice(self.get(result, "kind"), BY_ARGUMENT_KINDS)]),
                );
                fields.extend(["info", "byte", "bit"].map(|name| self.number_at(result, name)));
            }
        }
    }
}
