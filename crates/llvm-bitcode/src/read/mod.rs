//! Bitcode to model.
//!
//! One pass over the module's block reads its globals and notes where the blocks inside it lie. Those are read in the
//! order in which they depend on each other, whatever order a release wrote them in, and the functions last, in
//! parallel.

mod attributes;
mod call;
mod constants;
mod debug_info;
mod fields;
mod function;
mod globals;
mod inst;
mod local_names;
mod metadata;
mod summary;
mod types;

use crate::bitstream::{Block, BlockInfo, BlockSpan, malformed};
use crate::codes::block;
use crate::file::{Failure, File, ModuleEntry, each_record, room_for_fields};
use attributes::AttributeTable;
use constants::Slot;
use function::{Decoded, FunctionReader};
use globals::Globals;
use irloom_base::{Diagnostic, Report, parallel};
use irloom_llvm_ir::{AttrList, ConstantKind, EntityRef, GlobalId, Md, Module, NodeId, StringId, Value};
use irloom_llvm_upgrade::{self as upgrade, OldField};
use metadata::{Additions, MetadataReader, Scope};
use rustc_hash::FxHashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use types::{TypeTable, Typed};

/// About how many bytes of functions are worth one thread's turn.
const BATCH_BYTES: usize = 32 << 10;
/// How many empty bodies are worth one thread's turn.
const BATCH_EMPTY_BODIES: usize = 4096;

/// Reads the one module of a file, and upgrades it to LLVM 22. It does not verify it.
///
/// # Errors
/// `damaged-bitcode`, `newer-bitcode`, and `several-modules` for a file that [`File`] has to be asked about.
pub fn read(bytes: &[u8]) -> Result<Module, Report> {
    match &File::parse(bytes)?.modules[..] {
        [entry] => Reader::read_whole(entry, false).map(|(module, _)| module),
        several => Err(Diagnostic::error("several-modules", format!("the file has {} modules", several.len())).into()),
    }
}

/// What the numbers in the records of functions stand for.
#[derive(Default)]
struct Tables<'a> {
    bytes: &'a [u8],
    string_table: &'a [u8],
    info: BlockInfo,
    has_relative_ids: bool,
    types: TypeTable,
    attributes: AttributeTable,
    /// The globals, and then the constants outside functions.
    values: Vec<Slot>,
    /// Copies of `values` that readers of bodies have done with. Without them, each body read alone would cost a copy.
    spare_values: Mutex<Vec<Vec<Slot>>>,
    bundle_tags: Vec<StringId>,
    sync_scopes: Vec<StringId>,
}

fn spans(blocks: &[BlockSpan], id: u32) -> impl Iterator<Item = BlockSpan> {
    blocks.iter().copied().filter(move |span| span.id == id)
}

impl Tables<'_> {
    fn open(&self, span: BlockSpan) -> Block<'_> {
        Block::open(self.bytes, span, &self.info)
    }

    /// Reads what the records of globals name, which every release has put among the `blocks` before the first.
    fn read_types_and_attributes(&mut self, module: &Module, blocks: &[BlockSpan]) -> Result<(), Failure> {
        if let Some(span) = spans(blocks, block::INFO).next() {
            self.info = BlockInfo::read(self.bytes, span).map_err(|fault| Failure::in_block(span, fault))?;
        }
        for span in spans(blocks, block::TYPES) {
            self.types = TypeTable::read(module, || self.open(span))?;
        }
        let mut attributes = AttributeTable::default();
        for span in spans(blocks, block::ATTRIBUTE_GROUPS).chain(spans(blocks, block::ATTRIBUTES)) {
            attributes.read(module, &self.types, self.open(span))?;
        }
        self.attributes = attributes;
        Ok(())
    }

    /// The list that `field` numbers from one. As in LLVM, one that is not defined is empty.
    fn attribute_list(&self, field: u64) -> AttrList {
        self.attributes.lists.get((field as usize).wrapping_sub(1)).cloned().unwrap_or_default()
    }
}

/// A module whose function bodies are read on request.
pub struct Reader<'a> {
    entry: ModuleEntry<'a>,
    module: Module,
    tables: Tables<'a>,
    scope: Scope,
    next_node: AtomicUsize,
    blocks: Vec<BlockSpan>,
    /// Each function that has a body, in order, with its block and whether that has been read.
    functions: Vec<(GlobalId, Typed, BlockSpan, bool)>,
    old_fields: Vec<OldField>,
    has_old_expressions: bool,
    is_strict: bool,
}

impl<'a> Reader<'a> {
    /// Reads everything but the bodies.
    pub fn new(entry: &ModuleEntry<'a>) -> Result<Self, Report> {
        let mut reader = Self::without_bodies(entry)?;
        let empty_bodies = |(): &mut (), batch: &[_]| vec![Box::default(); batch.len()];
        let bodies = parallel::map(reader.functions.chunks(BATCH_EMPTY_BODIES), || (), empty_bodies);
        for (&(id, ..), body) in reader.functions.iter().zip(bodies.into_iter().flatten()) {
            reader.module[id].function_mut().expect("only a function has a body").body = Some(body);
        }
        Ok(reader)
    }

    /// Does what [`new`](Self::new), [`strict`](Self::strict) and [`finish`](Self::finish) do, in less time.
    pub fn read_whole(entry: &ModuleEntry<'a>, is_strict: bool) -> Result<(Module, Vec<Diagnostic>), Report> {
        Self::without_bodies(entry)?.strict(is_strict).finish()
    }

    /// Its functions look like declarations until they are loaded.
    fn without_bodies(entry: &ModuleEntry<'a>) -> Result<Self, Report> {
        let tables = Tables { bytes: entry.bytes, string_table: entry.string_table, ..Tables::default() };
        let (module, scope, next_node, blocks, functions, old_fields) = Default::default();
        let mut reader = Self {
            entry: entry.clone(),
            module,
            tables,
            scope,
            next_node,
            blocks,
            functions,
            old_fields,
            has_old_expressions: false,
            is_strict: false,
        };
        reader.read_module().map_err(|failure| entry.diagnose(failure, None))?;
        Ok(reader)
    }

    /// Whether to leave alone the old intrinsics that LLVM 22 does not upgrade, so that the verifier refuses them.
    #[must_use]
    pub fn strict(self, is_strict: bool) -> Self {
        Self { is_strict, ..self }
    }

    /// The module so far, as its release wrote it. A body that has not been read is empty.
    pub fn module(&self) -> &Module {
        &self.module
    }

    /// Whether LLVM 22 wrote it with today's intrinsics, so that a body needs no upgrade before it is looked at.
    pub fn is_current(&self) -> bool {
        self.entry.release() >= Some(crate::file::LATEST_RELEASE) && !upgrade::has_old_intrinsics(&self.module)
    }

    /// The blocks directly inside the module's, in order.
    pub fn blocks(&self) -> &[BlockSpan] {
        &self.blocks
    }

    /// Each function that has a body, with its block.
    pub fn bodies(&self) -> impl Iterator<Item = (GlobalId, BlockSpan)> {
        self.functions.iter().map(|&(function, _, span, _)| (function, span))
    }

    /// Reads the body of one function, if it has one that has not been read.
    pub fn load(&mut self, function: GlobalId) -> Result<(), Report> {
        let position = self.functions.binary_search_by_key(&function, |entry| entry.0);
        self.load_all(position.into_iter().collect())
    }

    /// Reads the other bodies, and upgrades the module to LLVM 22. The warnings are about what that had to drop.
    pub fn finish(mut self) -> Result<(Module, Vec<Diagnostic>), Report> {
        self.load_all((0..self.functions.len()).collect())?;
        self.finish_loaded()
    }

    /// The same, for a caller that will not look at the other bodies: they stay empty.
    pub fn finish_loaded(self) -> Result<(Module, Vec<Diagnostic>), Report> {
        self.check_block_addresses()
            .map_err(|fault| self.entry.diagnose(Failure::in_block(self.entry.span, fault), None))?;
        let mut module = self.module;
        module.globals_mut().for_each(|global| global.attachments.sort_by_key(|attachment| attachment.kind));
        module.metadata.join_lists();
        upgrade::debug_fields(&mut module, &self.old_fields);
        module.merge_equal_nodes();
        let found = upgrade::module(
            &mut module,
            upgrade::Reading {
                has_old_expressions: self.has_old_expressions,
                is_from_old_release: true,
                is_strict: self.is_strict,
                ..Default::default()
            },
        );
        let found = Report::from(found);
        if found.has_errors() { Err(found) } else { Ok((module, found.diagnostics)) }
    }

    fn spans(&self, id: u32) -> Vec<BlockSpan> {
        spans(&self.blocks, id).collect()
    }

    fn read_module(&mut self) -> Result<(), Failure> {
        let (mut globals, mut has_types, whole) = (Globals::default(), false, self.entry.span);
        self.blocks = self.entry.survey(|code, fields, offset, earlier| {
            if globals::is_global(code) && !std::mem::replace(&mut has_types, true) {
                self.tables.read_types_and_attributes(&self.module, earlier)?;
            }
            let read = globals.record(&mut self.module, &mut self.tables, code, fields);
            read.map_err(|fault| Failure { fault, offset, block: block::MODULE })
        })?;
        if !has_types {
            self.tables.read_types_and_attributes(&self.module, &self.blocks)?;
        }
        self.tables.bundle_tags = self.strings_of(block::BUNDLE_TAGS)?;
        self.tables.sync_scopes = Some(self.strings_of(block::SYNC_SCOPES)?)
            .filter(|scopes| !scopes.is_empty())
            .unwrap_or_else(|| vec![self.module.strings.intern("singlethread")]);
        if let Some(layout) = upgrade::data_layout(&self.module.data_layout, &self.module.triple) {
            self.module.data_layout = layout;
        }
        let mut values = std::mem::take(&mut self.tables.values);
        self.spans(block::CONSTANTS).into_iter().try_for_each(|span| {
            constants::read(&self.module, &self.tables, self.tables.open(span), &mut values, &mut room_for_fields())
        })?;
        self.tables.values = values;
        self.spans(block::NAMES)
            .into_iter()
            .try_for_each(|span| globals.read_names(&mut self.module, self.tables.open(span)))?;
        globals.finish(&mut self.module, &self.tables.values).map_err(|fault| Failure::in_block(whole, fault))?;

        let bodies = self.spans(block::FUNCTION);
        if bodies.len() != globals.definitions.len() {
            return Err(Failure::in_block(whole, malformed!("the functions and their bodies differ in number")));
        }
        self.functions =
            globals.definitions.iter().zip(bodies).map(|(&(function, ty), span)| (function, ty, span, false)).collect();
        self.module.summary.entries = summary::read(&self.module, &self.tables, &self.blocks, &globals.hash)?;
        irloom_llvm_ir::summary::put_in_order(&mut self.module);
        self.read_metadata()
    }

    /// The records of a block that is a list of strings.
    fn strings_of(&self, id: u32) -> Result<Vec<StringId>, Failure> {
        let mut strings = Vec::new();
        for span in self.spans(id) {
            each_record(self.tables.open(span), &mut room_for_fields(), |_, fields, _| {
                strings.push(self.module.strings.intern(fields::short_text(fields)));
                Ok(())
            })?;
        }
        Ok(strings)
    }

    fn read_metadata(&mut self) -> Result<(), Failure> {
        let mut reader = MetadataReader::new(&self.module, &self.tables, &self.scope, &self.next_node);
        for span in [self.spans(block::METADATA_KINDS), self.spans(block::METADATA)].concat() {
            reader.read(self.tables.open(span), &self.tables.values, None, &mut room_for_fields())?;
            if reader.scope.largest_local > 0 {
                return Err(Failure::in_block(span, malformed!("metadata holds a value that is not defined")));
            }
        }
        let MetadataReader { scope, additions, .. } = reader;
        self.scope = scope;
        self.add(additions);
        Ok(())
    }

    fn add(&mut self, additions: Additions) {
        let metadata = &mut self.module.metadata;
        let ids: Vec<NodeId> =
            if additions.stand_ins.is_empty() { Vec::new() } else { additions.nodes.ids().collect() };
        metadata.grow(self.next_node.load(Ordering::Relaxed));
        metadata.absorb(additions.nodes, |_, _| {});
        let stand_ins: FxHashMap<Md, Md> =
            additions.stand_ins.into_iter().map(|(node, operand)| (node.into(), operand)).collect();
        let actual = |operand: Md| stand_ins.get(&operand).copied().unwrap_or(operand);
        ids.into_iter().for_each(|id| metadata.map_operands(id, actual));
        metadata.named.extend(additions.named);
        additions
            .attachments
            .into_iter()
            .for_each(|(global, attachment)| self.module[global].attachments.push(attachment));
        self.old_fields
            .extend(additions.old_fields.into_iter().map(|field| OldField { operand: actual(field.operand), ..field }));
        self.has_old_expressions |= additions.has_old_expressions;
    }

    fn load_all(&mut self, mut positions: Vec<usize>) -> Result<(), Report> {
        positions.retain(|&position| !self.functions[position].3);
        let mut bytes = 0;
        let fills_batch = |&position: &usize| {
            let span = self.functions[position].2;
            bytes += span.end - span.start;
            bytes >= BATCH_BYTES && std::mem::take(&mut bytes) > 0
        };
        let batches: Vec<&[usize]> = positions.split_inclusive(fills_batch).collect();
        let new_reader =
            || FunctionReader::new(MetadataReader::new(&self.module, &self.tables, &self.scope, &self.next_node));
        let results = parallel::map(batches, new_reader, |reader, batch| {
            let read = |&position: &usize| reader.read(self.functions[position].2, self.functions[position].1);
            (batch.iter().map(read).collect::<Vec<_>>(), std::mem::take(&mut reader.metadata.additions))
        });
        if [self.next_node.load(Ordering::Relaxed), self.module.constants.count(), self.module.strings.count()]
            .iter()
            .any(|&count| count >= Value::LIMIT)
        {
            return Err(Diagnostic::error(
                "too-large",
                "the module has more than 268 million nodes, constants or strings",
            )
            .into());
        }
        let mut positions = positions.iter();
        for (bodies, additions) in results {
            self.add(additions);
            for (decoded, &position) in bodies.into_iter().zip(&mut positions) {
                let id = self.functions[position].0;
                let Decoded { body, attachments, personality } = decoded.map_err(|failure| {
                    self.entry.diagnose(failure, Some(self.module.name(id).escape_ascii().to_string()))
                })?;
                self.module[id].attachments.extend(attachments);
                if let Some(function) = self.module[id].function_mut() {
                    (function.body, function.personality) = (Some(body), function.personality.or(personality));
                }
                self.functions[position].3 = true;
            }
        }
        Ok(())
    }

    fn check_block_addresses(&self) -> fields::Read<()> {
        let module = &self.module;
        let is_in_range = module.constants.rare().all(|(_, constant)| match constant.kind {
            ConstantKind::BlockAddress(function, block) => module
                .global_at(function)
                .and_then(|function| module[function].body())
                .is_some_and(|body| block.index() < body.blocks().len() || body.blocks().len() == 0),
            _ => true,
        });
        if is_in_range { Ok(()) } else { Err(malformed!("a constant is the address of a block that is not defined")) }
    }
}
