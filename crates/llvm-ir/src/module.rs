//! The module.

use crate::edit::BlockAddresses;
use crate::layout::DataLayout;
use crate::summary::Summary;
use crate::{
    AttrSets, Body, Comdat, ComdatId, ConstantKind, Constants, Global, GlobalId, Metadata, NodeId, Signatures,
    StringId, Strings, Triple, Types, UseListOrder, Value,
};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap};
use irloom_base::{Span, memory, parallel};
use rustc_hash::FxHashMap;
use std::ops::{Index, IndexMut, Range};

/// Where something stands in the text that it was read from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin(u32);

impl Origin {
    /// For what was built, or read from bitcode.
    pub const NONE: Self = Self(u32::MAX);

    /// At this byte.
    #[inline]
    pub const fn at(offset: usize) -> Self {
        Self(offset as u32)
    }

    /// The place, for a diagnostic.
    pub const fn span(self) -> Option<Span> {
        if self.0 == u32::MAX { None } else { Some(Span::at(self.0)) }
    }
}

impl Default for Origin {
    fn default() -> Self {
        Self::NONE
    }
}

/// About how many instructions are worth one thread's turn.
const BATCH_INSTS: usize = 8192;
/// The same for globals, of which only a few fields are looked at.
const BATCH_GLOBALS: usize = 16 << 10;

/// A translation unit.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// `source_filename`, which may be absent.
    pub source_filename: Option<Vec<u8>>,
    /// `target triple`
    pub triple: Triple,
    /// `target datalayout`
    pub data_layout: DataLayout,
    /// The lines of `module asm`, each with its newline.
    pub inline_asm: Vec<u8>,
    /// Its strings.
    pub strings: Strings,
    /// Its types.
    pub types: Types,
    /// Its constants.
    pub constants: Constants,
    /// Its sets of attributes.
    pub attrs: AttrSets,
    /// The signatures of its calls.
    pub signatures: Signatures,
    /// Its metadata.
    pub metadata: Metadata,
    /// Its comdats.
    pub comdats: PrimaryMap<ComdatId, Comdat>,
    /// Its `uselistorder` directives outside functions.
    pub use_list_orders: Vec<UseListOrder>,
    /// Its entries for link-time optimisation.
    pub summary: Summary,
    globals: PrimaryMap<GlobalId, Global>,
    symbols: SecondaryMap<StringId, PackedOption<GlobalId>>,
    /// The last suffix that each name has been given, so that many globals of one name do not try them all.
    last_suffixes: FxHashMap<StringId, u64>,
    pub(crate) block_addresses: BlockAddresses,
}

impl Index<GlobalId> for Module {
    type Output = Global;

    #[inline]
    fn index(&self, id: GlobalId) -> &Global {
        &self.globals[id]
    }
}

impl IndexMut<GlobalId> for Module {
    fn index_mut(&mut self, id: GlobalId) -> &mut Global {
        &mut self.globals[id]
    }
}

impl Module {
    /// The variables, functions, aliases and ifuncs, in order.
    pub fn globals(&self) -> impl DoubleEndedIterator<Item = (GlobalId, &Global)> + ExactSizeIterator {
        self.globals.iter()
    }

    /// The variables, functions, aliases and ifuncs, in order.
    pub fn globals_mut(&mut self) -> impl Iterator<Item = &mut Global> {
        self.globals.values_mut()
    }

    /// The global `id`, if the module has that many.
    pub fn global(&self, id: GlobalId) -> Option<&Global> {
        self.globals.get(id)
    }

    /// The functions that have a body, in order.
    pub fn bodies(&self) -> impl DoubleEndedIterator<Item = (GlobalId, &Body)> {
        self.globals().filter_map(|(id, global)| Some((id, global.body()?)))
    }

    /// The name of a global, without the `@`.
    #[inline]
    pub fn name(&self, global: GlobalId) -> &[u8] {
        &self.strings[self[global].name]
    }

    /// The global called `name`.
    pub fn find_global(&self, name: impl AsRef<[u8]>) -> Option<GlobalId> {
        self.global_named(self.strings.find(name)?)
    }

    /// The global called `name`.
    pub fn global_named(&self, name: StringId) -> Option<GlobalId> {
        self.symbols[name].expand()
    }

    /// The global whose address `value` is.
    #[inline]
    pub fn global_at(&self, value: impl Into<Value>) -> Option<GlobalId> {
        if let ConstantKind::Global(global) = self.constants[value.into().as_constant()?].kind {
            Some(global)
        } else {
            None
        }
    }

    /// The address space of a global.
    pub fn address_space(&self, global: &Global) -> u32 {
        self.types.address_space(self.constants[global.address].ty).unwrap_or(0)
    }

    /// Makes room for `count` more globals.
    pub fn reserve_globals(&mut self, count: usize) {
        self.globals.reserve(count);
    }

    /// Adds a global after the others. If its name is taken, it gets a suffix such as `.1`.
    pub fn add_global(&mut self, global: Global) -> GlobalId {
        let mut globals = Vec::from(std::mem::take(&mut self.globals));
        memory::push(&mut globals, global);
        let id = GlobalId(globals.len() as u32 - 1);
        self.globals = globals.into();
        self.enter_global(id);
        id
    }

    /// Adds each of `globals` so. A module that has none takes them over without a copy.
    pub fn add_globals(&mut self, globals: Vec<Global>) {
        if self.globals.is_empty() {
            self.globals = globals.into();
            self.globals.keys().for_each(|id| self.enter_global(id));
        } else {
            globals.into_iter().for_each(|global| _ = self.add_global(global));
        }
    }

    fn enter_global(&mut self, id: GlobalId) {
        self.constants.resolve(self.globals[id].address, ConstantKind::Global(id));
        let name = std::mem::take(&mut self.globals[id].name);
        self.rename_global(id, name);
    }

    /// Renames a global. If the name is taken, it gets a suffix such as `.1`.
    pub fn rename_global(&mut self, global: GlobalId, name: StringId) {
        self.symbols[self.globals[global].name] = None.into();
        let mut free = name;
        while !free.is_empty() && self.symbols[free].is_some() {
            let suffix = self.last_suffixes.entry(name).or_default();
            *suffix += 1;
            free = self.strings.intern([&self.strings[name], format!(".{suffix}").as_bytes()].concat());
        }
        self.symbols[free] = Some(global).filter(|_| !free.is_empty()).into();
        self.globals[global].name = free;
    }

    /// Keeps the globals of `order`, in that order, and so gives them new ids. The address of any other
    /// becomes `poison`.
    pub fn reorder_globals(&mut self, order: impl IntoIterator<Item = GlobalId>) {
        // A global may have a second address, such as that of the old intrinsic which it replaced.
        let spare = |(id, constant): (crate::ConstId, &crate::Constant)| match constant.kind {
            ConstantKind::Global(global) => Some((id, self[global].address)).filter(|&(id, first)| id != first),
            _ => None,
        };
        let spares: Vec<_> = self.constants.iter().filter_map(spare).collect();
        let mut old: Vec<_> = Vec::from(std::mem::take(&mut self.globals)).into_iter().map(Some).collect();
        self.symbols.clear();
        for id in order {
            if let Some(global) = old[id.0 as usize].take() {
                self.add_global(global);
            }
        }
        old.into_iter().flatten().for_each(|removed| self.constants.resolve(removed.address, ConstantKind::Poison));
        for (spare, first) in spares {
            self.constants.resolve(spare, self.constants[first].kind.clone());
        }
    }

    /// Cuts the globals into runs that are each worth one thread's turn. A small module is one run.
    pub fn batches(&self) -> Vec<Range<usize>> {
        let (mut batches, mut start, mut weight) = (Vec::new(), 0, 0);
        for (index, global) in self.globals.values().enumerate() {
            weight += 4 + global.body().map_or(0, |body| body.insts.len() + body.records.len());
            if weight >= BATCH_INSTS || index + 1 == self.globals.len() {
                batches.push(start..index + 1);
                (start, weight) = (index + 1, 0);
            }
        }
        batches
    }

    /// The globals of one of the [`batches`](Self::batches).
    pub fn batch(&self, batch: Range<usize>) -> impl Iterator<Item = (GlobalId, &Global)> {
        batch.map(|index| GlobalId(index as u32)).map(|id| (id, &self.globals[id]))
    }

    /// The globals that pass `test`, in order. Threads share a large module.
    pub fn globals_where(&self, test: impl Fn(&Global) -> bool + Sync) -> Vec<GlobalId> {
        let search = |(): &mut (), start: usize| {
            let globals = self.batch(start..self.globals.len().min(start + BATCH_GLOBALS));
            globals.filter(|(_, global)| test(global)).map(|(id, _)| id).collect::<Vec<_>>()
        };
        parallel::map((0..self.globals.len()).step_by(BATCH_GLOBALS), || (), search).concat()
    }

    /// Runs a job in which threads add many strings and constants, which is then quicker. It leaves a few ids unused,
    /// and until it ends the job must not ask for an id that it has not been given.
    pub fn fill_in_parallel<T>(&mut self, job: impl FnOnce(&Self) -> T) -> T {
        self.strings.start_runs();
        self.constants.start_runs();
        let result = job(self);
        self.strings.end_runs();
        self.constants.end_runs();
        result
    }

    /// Runs `change` on every body, in parallel, and returns its results in order. Meanwhile the functions of
    /// the module that it is shown have no bodies.
    pub fn change_bodies<T: Send>(&mut self, change: impl Fn(&Module, GlobalId, &mut Body) -> T + Sync) -> Vec<T> {
        let mut batches: Vec<Vec<(GlobalId, Box<Body>)>> = Vec::new();
        for batch in self.batches() {
            let take = |id: GlobalId| Some((id, self.globals[id].function_mut()?.body.take()?));
            batches.push(batch.map(|index| GlobalId(index as u32)).filter_map(take).collect());
        }
        let results = parallel::map(
            &mut batches,
            || (),
            |(), batch| batch.iter_mut().map(|(id, body)| change(self, *id, body)).collect::<Vec<_>>(),
        );
        for (id, body) in batches.into_iter().flatten() {
            self.globals[id].function_mut().expect("only functions have bodies").body = Some(body);
        }
        results.into_iter().flatten().collect()
    }

    /// Passes every reference to a metadata node through `replace`.
    pub fn map_nodes(&mut self, replace: impl Fn(NodeId) -> NodeId + Sync) {
        self.metadata.map_nodes(&replace);
        for attachment in self.globals.values_mut().flat_map(|global| &mut global.attachments) {
            attachment.node = replace(attachment.node);
        }
        self.change_bodies(|_, _, body| {
            body.map_values(|value| value.as_node().map_or(value, |node| replace(node).into()));
            body.map_locations(|node| Some(replace(node)));
            body.attachments.iter_mut().for_each(|attachment| attachment.node = replace(attachment.node));
        });
    }

    /// Merges the metadata nodes that are equal and not `distinct`, as LLVM does. Readers finish with this.
    pub fn merge_equal_nodes(&mut self) {
        if let Some(survivors) = self.metadata.merge_equal() {
            self.map_nodes(|node| survivors[node.0 as usize]);
        }
    }
}
