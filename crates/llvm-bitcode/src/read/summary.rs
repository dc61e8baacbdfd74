//! The summary for link-time optimisation: that of one module, or the combined one of several.

use super::Tables;
use super::fields::{Fields, Read, bytes};
use crate::bitstream::{BlockSpan, malformed, unknown};
use crate::codes::{block, decode_signed, module_path, name, summary as code};
use crate::file::{Failure, each_record};
use crate::summary_layout::*;
use irloom_llvm_ir::summary::{Entry, EntryKind, Item, global_guid, guid_of};
use irloom_llvm_ir::{Module, Origin, StringId};
use rustc_hash::FxHashMap;

/// What the records before a function's own have said of it.
#[derive(Default)]
struct Pending {
    type_uses: [Vec<Item>; 5],
    allocations: Vec<Item>,
    call_sites: Vec<Item>,
    params: Vec<Item>,
}

/// The lists that text has even if they are empty.
const NEEDED_LISTS: [&str; 2] = ["summary", "versions"];

struct SummaryReader<'r> {
    module: &'r Module,
    tables: &'r Tables<'r>,
    version: u64,
    entries: Vec<Entry>,
    /// The entry of each global's GUID, each type's GUID and each module's number, and the GUID of each value.
    globals: FxHashMap<u64, u32>,
    types: FxHashMap<u64, u32>,
    modules: FxHashMap<u64, u32>,
    guids: FxHashMap<u64, u64>,
    summaries: FxHashMap<u32, Vec<Item>>,
    stack_ids: Vec<u64>,
    contexts: Vec<u64>,
    pending: Pending,
}

/// The entries of the summary in `blocks`, if there is one. `hash` is that of the module.
pub fn read(module: &Module, tables: &Tables<'_>, blocks: &[BlockSpan], hash: &[u64]) -> Result<Vec<Entry>, Failure> {
    let of_kind =
        |ids: &'static [u32]| blocks.iter().filter(move |span| ids.contains(&span.id)).map(|&span| tables.open(span));
    let summaries = || of_kind(&[block::SUMMARY, block::FULL_LTO_SUMMARY]);
    if summaries().next().is_none() {
        return Ok(Vec::new());
    }
    let (entries, globals, types, modules, guids, summaries_of, stack_ids, contexts, pending) = Default::default();
    let mut reader = SummaryReader {
        module,
        tables,
        version: 0,
        entries,
        globals,
        types,
        modules,
        guids,
        summaries: summaries_of,
        stack_ids,
        contexts,
        pending,
    };
    let mut fields = Vec::new();
    of_kind(&[block::MODULE_PATHS]).try_for_each(|block| {
        each_record(block, &mut fields, |code, fields, _| reader.module_path(code, Fields(fields)))
    })?;
    if module.globals().len() > 0 {
        reader.add_own_module(hash);
    }
    // Types and GUIDs may come after the records that name them.
    for block in of_kind(&[block::NAMES]).chain(summaries()) {
        let is_summary = block.span().id != block::NAMES;
        each_record(block, &mut fields, |code, fields, _| reader.definition(is_summary, code, Fields(fields)))?;
    }
    summaries()
        .try_for_each(|block| each_record(block, &mut fields, |code, fields, _| reader.record(code, Fields(fields))))?;
    for (entry, summaries) in std::mem::take(&mut reader.summaries) {
        let field = reader.field("summaries", Item::List(summaries));
        if let Item::List(items) = &mut reader.entries[entry as usize].item {
            items.push(field);
        }
    }
    Ok(reader.entries)
}

fn number(value: u64) -> Item {
    Item::Number(value.into())
}

fn numbers(values: impl IntoIterator<Item = u64>) -> Item {
    Item::List(values.into_iter().map(number).collect())
}

/// Reads `item` until `fields` run out, or `count` times.
fn repeat<'f>(
    fields: &mut Fields<'f>,
    count: Option<u64>,
    mut item: impl FnMut(&mut Fields<'f>) -> Read<Item>,
) -> Read<Vec<Item>> {
    let mut items = Vec::new();
    while count.map_or(!fields.is_empty(), |count| (items.len() as u64) < count) {
        items.push(item(fields)?);
    }
    Ok(items)
}

impl SummaryReader<'_> {
    fn field(&self, name: &str, item: Item) -> Item {
        Item::Field(self.module.strings.intern(name), item.into())
    }

    fn list<const N: usize>(&self, fields: [(&str, Item); N]) -> Item {
        Item::List(
            fields
                .into_iter()
                .filter(|(name, item)| *item != Item::List(Vec::new()) || NEEDED_LISTS.contains(name))
                .map(|(name, item)| self.field(name, item))
                .collect(),
        )
    }

    fn word(&self, words: &[&str], value: u64) -> Item {
        words
            .get(value as usize)
            .filter(|word| !word.is_empty())
            .map_or(number(value), |word| Item::Word(self.module.strings.intern(word)))
    }

    fn unpack(&self, parts: &[Bits], field: u64, shows_zero: bool) -> Vec<Item> {
        let values =
            parts.iter().map(|&(name, first, width, words)| (name, words, field >> first & ((1 << width) - 1)));
        values
            .filter(|&(_, _, value)| shows_zero || value != 0)
            .map(|(name, words, value)| self.field(name, self.word(words, value)))
            .collect()
    }

    fn name(&self, fields: &mut Fields<'_>) -> Read<StringId> {
        fields.name(self.tables.string_table).map(|name| self.module.strings.intern(name))
    }

    fn add(&mut self, kind: EntryKind, item: Item) -> u32 {
        let number = self.entries.len() as u32;
        self.entries.push(Entry { number, kind, item, origin: Origin::NONE });
        number
    }

    fn add_module(&mut self, id: u64, path: &[u8], hash: &[u64]) {
        let item = self.list([
            ("path", Item::String(self.module.strings.intern(path))),
            ("hash", numbers(hash.iter().copied().chain([0; 5]).take(5))),
        ]);
        let entry = self.add(EntryKind::Module, item);
        self.modules.insert(id, entry);
    }

    fn add_own_module(&mut self, hash: &[u64]) {
        let module = self.module;
        self.add_module(0, module.source_filename.as_deref().unwrap_or_default(), hash);
        for (id, global) in module.globals().filter(|(_, global)| !global.name().is_empty()) {
            let (guid, item) = (global_guid(module, id), self.list([("name", Item::String(global.name()))]));
            let entry = self.add(EntryKind::Global, item);
            self.guids.insert(id.as_u32().into(), guid);
            self.globals.insert(guid, entry);
        }
    }

    fn module_path(&mut self, code: u32, mut fields: Fields<'_>) -> Read<()> {
        match code {
            module_path::PATH => self.add_module(fields.next()?, &bytes(fields.0), &[]),
            module_path::HASH => {
                let hash = self.field("hash", numbers(fields.take(5)?.iter().copied()));
                if let Some(Entry { item: Item::List(items), .. }) = self.entries.last_mut() {
                    items[1] = hash;
                }
            }
            _ => return Err(unknown!("record of module paths", code)),
        }
        Ok(())
    }

    /// A reference to the global that a value's number stands for.
    fn global(&mut self, value: u64) -> Read<u32> {
        let guid = *self.guids.get(&value).ok_or(malformed!("a summary names a global that is not defined"))?;
        Ok(self.globals.get(&guid).copied().unwrap_or_else(|| {
            let entry = self.add(EntryKind::Global, self.list([("guid", number(guid))]));
            self.globals.insert(guid, entry);
            entry
        }))
    }

    fn reference(&mut self, fields: &mut Fields<'_>) -> Read<Item> {
        self.global(fields.next()?).map(Item::Reference)
    }

    fn definition(&mut self, is_summary: bool, code: u32, mut fields: Fields<'_>) -> Read<()> {
        match (is_summary, code, fields.0) {
            (true, code::VERSION, &[version, ..]) if version > VERSION => {
                return Err(unknown!("version of summaries", version));
            }
            (true, code::VERSION, &[version, ..]) => self.version = version,
            (true, code::GUID, &[value, guid]) | (false, name::COMBINED, &[value, guid]) => {
                _ = self.guids.insert(value, guid)
            }
            (true, code::GUID, &[value, high, low]) => _ = self.guids.insert(value, high << 32 | low),
            (true, code::TYPE, _) => {
                let name = self.name(&mut fields)?;
                let item = self.list([("name", Item::String(name)), ("summary", self.type_summary(&mut fields)?)]);
                let entry = self.add(EntryKind::TypeId, item);
                self.types.insert(guid_of(&self.module.strings[name]), entry);
            }
            _ => {}
        }
        Ok(())
    }

    fn type_summary(&self, fields: &mut Fields<'_>) -> Read<Item> {
        let mut test = vec![self.field("kind", self.word(TYPE_TEST_KINDS, fields.next()?))];
        let values = TYPE_TEST_NUMBERS
            .iter()
            .zip(fields.take(5)?)
            .enumerate()
            .filter(|&(position, (_, &value))| position == 0 || value != 0);
        test.extend(values.map(|(_, (name, &value))| self.field(name, number(value))));
        let resolutions = repeat(fields, None, |fields| {
            let (offset, kind, name, count) = (fields.next()?, fields.next()?, self.name(fields)?, fields.next()?);
            let mut by_argument = Vec::new();
            for _ in 0..count {
                let (arguments, &[kind, info, byte, bit]) = (fields.counted()?, fields.take(4)?) else { break };
                let mut result = vec![self.field("kind", self.word(BY_ARGUMENT_KINDS, kind))];
                result.extend(matches!(kind, 1 | 2).then(|| self.field("info", number(info))));
                result.extend(
                    [("byte", byte), ("bit", bit)]
                        .into_iter()
                        .filter(|_| byte | bit != 0)
                        .map(|(name, value)| self.field(name, number(value))),
                );
                by_argument.extend([
                    self.field("args", numbers(arguments.iter().copied())),
                    self.field("byArg", Item::List(result)),
                ]);
            }
            let name = if kind == 1 { Item::String(name) } else { Item::List(Vec::new()) };
            let result = self.list([
                ("kind", self.word(DEVIRTUALISATION_KINDS, kind)),
                ("singleImplName", name),
                ("resByArg", Item::List(by_argument)),
            ]);
            Ok(self.list([("offset", number(offset)), ("wpdRes", result)]))
        })?;
        Ok(self.list([("typeTestRes", Item::List(test)), ("wpdResolutions", Item::List(resolutions))]))
    }

    fn record(&mut self, code: u32, mut fields: Fields<'_>) -> Read<()> {
        let fields = &mut fields;
        match code {
            code::FUNCTION..=code::COMBINED_ALIAS | code::WEIGHTED_FUNCTION | code::VTABLE => {
                self.global_summary(code, fields)?
            }
            code::FLAGS => _ = self.add(EntryKind::Flags, number(fields.next()?)),
            code::BLOCK_COUNT => _ = self.add(EntryKind::BlockCount, number(fields.next()?)),
            code::TYPE_TESTS..=code::CHECKED_CONSTANT_CALL => {
                let uses = repeat(fields, None, |fields| self.type_use(code, fields))?;
                self.pending.type_uses[(code - code::TYPE_TESTS) as usize].extend(uses);
            }
            code::COMPATIBLE_VTABLES => {
                let name = Item::String(self.name(fields)?);
                let tables = repeat(fields, None, |fields| {
                    Ok(Item::List(vec![self.field("offset", number(fields.next()?)), self.reference(fields)?]))
                })?;
                self.add(EntryKind::CompatibleVTable, self.list([("name", name), ("summary", Item::List(tables))]));
            }
            code::PARAMETERS => self.pending.params = repeat(fields, None, |fields| self.parameter(fields))?,
            code::STACK_IDS if self.version < 12 => self.stack_ids = fields.0.into(),
            code::STACK_IDS => {
                self.stack_ids = fields.0.as_chunks().0.iter().map(|&[high, low]| high << 32 | low).collect()
            }
            code::CONTEXTS => self.contexts = fields.0.into(),
            code::CALL_SITE | code::COMBINED_CALL_SITE => self.call_site(code == code::COMBINED_CALL_SITE, fields)?,
            code::ALLOCATION | code::COMBINED_ALLOCATION | code::BARE_ALLOCATION => self.allocation(code, fields)?,
            // Text has no place for the last three, which only LLVM's own statistics and back ends read.
            code::VERSION
            | code::GUID
            | code::TYPE
            | code::ORIGINAL_NAME
            | code::CONTEXT_IDS
            | code::CFI_DEFINITIONS
            | code::CFI_DECLARATIONS => {}
            _ => return Err(unknown!("summary record", code)),
        }
        Ok(())
    }

    fn type_use(&self, code: u32, fields: &mut Fields<'_>) -> Read<Item> {
        let guid = fields.next()?;
        let known = self.types.get(&guid).map(|&entry| Item::Reference(entry));
        if code == code::TYPE_TESTS {
            return Ok(known.unwrap_or(number(guid)));
        }
        let function = self.field(
            "vFuncId",
            Item::List(vec![
                known.unwrap_or_else(|| self.field("guid", number(guid))),
                self.field("offset", number(fields.next()?)),
            ]),
        );
        if code < code::ASSUMED_CONSTANT_CALL {
            return Ok(function);
        }
        let arguments = std::mem::take(&mut fields.0);
        Ok(Item::List(
            [function]
                .into_iter()
                .chain((!arguments.is_empty()).then(|| self.field("args", numbers(arguments.iter().copied()))))
                .collect(),
        ))
    }

    fn parameter(&mut self, fields: &mut Fields<'_>) -> Read<Item> {
        let range = |fields: &mut Fields<'_>| {
            Ok(Item::Range(decode_signed(fields.next()?).into(), decode_signed(fields.next()?).wrapping_sub(1).into()))
        };
        let (position, offsets, count) = (fields.next()?, range(fields)?, fields.next()?);
        let calls = repeat(fields, Some(count), |fields| {
            let (position, callee) = (fields.next()?, self.reference(fields)?);
            Ok(self.list([("callee", callee), ("param", number(position)), ("offset", range(fields)?)]))
        })?;
        Ok(self.list([("param", number(position)), ("offset", offsets), ("calls", Item::List(calls))]))
    }

    fn stack(&self, indices: impl IntoIterator<Item = u64>) -> Read<Item> {
        let ids = indices.into_iter().map(|index| self.stack_ids.get(index as usize).copied().map(number));
        Ok(self.field(
            "stackIds",
            Item::List(
                ids.collect::<Option<_>>().ok_or(malformed!("a summary names a stack frame that is not defined"))?,
            ),
        ))
    }

    fn call_site(&mut self, is_combined: bool, fields: &mut Fields<'_>) -> Read<()> {
        let callee = if is_combined && fields.0.first() == Some(&0) && !self.guids.contains_key(&0) {
            fields.next().map(|_| self.word(&["null"], 0))?
        } else {
            self.reference(fields)?
        };
        let (frames, clones) = if is_combined { (fields.next()?, fields.next()?) } else { (fields.len() as u64, 0) };
        let (stack, clones) =
            (self.stack(fields.take(frames)?.iter().copied())?, if is_combined { fields.take(clones)? } else { &[0] });
        self.pending.call_sites.push(Item::List(vec![
            self.field("callee", callee),
            self.field("clones", numbers(clones.iter().copied())),
            stack,
        ]));
        Ok(())
    }

    /// Contexts share their ends: each is a length, and then frames or jumps ahead to further frames.
    fn context(&self, start: u64) -> Option<Vec<u64>> {
        let (mut at, length) = (
            start as usize,
            *self.contexts.get(start as usize).filter(|&&length| length < self.contexts.len() as u64)?,
        );
        let frame = |_| {
            at += 1;
            at += (*self.contexts.get(at)? as i32).min(0).unsigned_abs() as usize;
            self.contexts.get(at).copied()
        };
        (0..length).map(frame).collect()
    }

    fn allocation(&mut self, code: u32, fields: &mut Fields<'_>) -> Read<()> {
        let count = if code != code::ALLOCATION || self.version >= 10 { Some(fields.next()?) } else { None };
        let versions = if code == code::ALLOCATION { None } else { Some(fields.next()?) };
        let contexts = repeat(fields, count, |fields| {
            let kind = self.field("type", self.word(ALLOCATION_KINDS, fields.next()?));
            let frames = match code {
                code::BARE_ALLOCATION => Vec::new(),
                // The table of contexts came without a new version number.
                _ if self.contexts.is_empty() => fields.counted()?.into(),
                _ => self.context(fields.next()?).ok_or(malformed!("a summary names a context that is not defined"))?,
            };
            Ok(Item::List(vec![kind, self.stack(frames)?]))
        })?;
        let versions = versions
            .map_or(Ok(&[0][..]), |count| fields.take(count))?
            .iter()
            .map(|&kind| self.word(ALLOCATION_KINDS, kind))
            .collect();
        if contexts.is_empty() {
            return Err(malformed!("an allocation in a summary has no context"));
        }
        self.pending
            .allocations
            .push(self.list([("versions", Item::List(versions)), ("memProf", Item::List(contexts))]));
        Ok(())
    }

    /// The references of a global. The last are only written, and those before them only read.
    fn references(&mut self, values: &[u64], read_only: u64, write_only: u64) -> Read<Item> {
        let reference = |(position, &value): (usize, &u64)| {
            let (item, from_end) = (Item::Reference(self.global(value)?), (values.len() - position) as u64);
            let marks = [("writeonly", write_only), ("readonly", write_only.saturating_add(read_only))];
            Ok(marks
                .into_iter()
                .find(|mark| from_end <= mark.1)
                .map_or(item.clone(), |(word, _)| Item::Qualified(self.module.strings.intern(word), item.into())))
        };
        values.iter().enumerate().map(reference).collect::<Read<_>>().map(Item::List)
    }

    fn global_summary(&mut self, code: u32, fields: &mut Fields<'_>) -> Read<()> {
        let (entry, version) = (self.global(fields.next()?)?, self.version);
        let is_combined = matches!(code, code::COMBINED_FUNCTION..=code::COMBINED_VARIABLE | code::COMBINED_ALIAS);
        let module = self
            .modules
            .get(&if is_combined { fields.next()? } else { 0 })
            .ok_or(malformed!("a summary names a module that is not defined"))?;
        // Before version 3, nothing could be imported, and everything was live.
        let (module, flags) = (
            Item::Reference(*module),
            Item::List(self.unpack(&GLOBAL_FLAGS, fields.next()? | if version < 3 { 0x30 } else { 0 }, true)),
        );
        let since = |fields: &mut Fields<'_>, first: u64| if version >= first { fields.next() } else { Ok(0) };
        let summary = match code {
            code::ALIAS | code::COMBINED_ALIAS => {
                let target = self.reference(fields)?;
                self.field("alias", self.list([("module", module), ("flags", flags), ("aliasee", target)]))
            }
            code::VARIABLE | code::COMBINED_VARIABLE | code::VTABLE => {
                let own_flags = since(fields, 5)?;
                let references = self.references(
                    if code == code::VTABLE { fields.counted()? } else { std::mem::take(&mut fields.0) },
                    0,
                    0,
                )?;
                let functions = repeat(fields, None, |fields| {
                    Ok((self.reference(fields)?, fields.next()?))
                        .map(|(function, offset)| self.list([("virtFunc", function), ("offset", number(offset))]))
                })?;
                let own_flags =
                    Item::List(self.unpack(&VARIABLE_FLAGS[..3 + usize::from(!functions.is_empty())], own_flags, true));
                self.field(
                    "variable",
                    self.list([
                        ("module", module),
                        ("flags", flags),
                        ("varFlags", own_flags),
                        ("vTableFuncs", Item::List(functions)),
                        ("refs", references),
                    ]),
                )
            }
            _ => {
                let (insts, own_flags) = (fields.next()?, since(fields, 4)?);
                since(fields, if is_combined { 6 } else { u64::MAX })?;
                let (count, read_only, write_only) = (fields.next()?, since(fields, 5)?, since(fields, 7)?);
                let references = self.references(fields.take(count)?, read_only, write_only)?;
                let calls = repeat(fields, None, |fields| self.call(code, fields))?;
                let Pending { type_uses, allocations, call_sites, params } = std::mem::take(&mut self.pending);
                let type_uses = TYPE_USES
                    .iter()
                    .zip(type_uses)
                    .filter(|(_, uses)| !uses.is_empty())
                    .map(|(name, uses)| self.field(name, Item::List(uses)));
                let function = self.list([
                    ("module", module),
                    ("flags", flags),
                    ("insts", number(insts)),
                    ("funcFlags", Item::List(self.unpack(&FUNCTION_FLAGS, own_flags, own_flags != 0))),
                    ("calls", Item::List(calls)),
                    ("typeIdInfo", Item::List(type_uses.collect())),
                    ("allocs", Item::List(allocations)),
                    ("callsites", Item::List(call_sites)),
                    ("params", Item::List(params)),
                    ("refs", references),
                ]);
                self.field("function", function)
            }
        };
        self.summaries.entry(entry).or_default().push(summary);
        Ok(())
    }

    fn call(&mut self, code: u32, fields: &mut Fields<'_>) -> Read<Item> {
        let (callee, is_profiled) =
            (self.reference(fields)?, matches!(code, code::PROFILED_FUNCTION | code::COMBINED_PROFILED_FUNCTION));
        let details = match code {
            // The first version had counts, which LLVM no longer reads.
            _ if self.version == 1 => fields.take(1 + u64::from(is_profiled)).map(|_| Vec::new())?,
            _ if is_profiled => self.unpack(&PROFILED_CALL, fields.next()?, false),
            code::WEIGHTED_FUNCTION => self.unpack(&WEIGHTED_CALL, fields.next()?, false),
            _ => Vec::new(),
        };
        Ok(Item::List([self.field("callee", callee)].into_iter().chain(details).collect()))
    }
}
