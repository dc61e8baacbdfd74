//! What reading one chunk yields, for the linking step to put together.

use super::parser::Name;
use super::shared::AddressKey;
use irloom_base::{Diagnostic, InOrder, memory};
use irloom_llvm_ir::metadata::Batch;
use irloom_llvm_ir::summary::Entry;
use irloom_llvm_ir::{
    AttrSetId, Comdat, ConstId, Global, KindId, NamedNode, Origin, SignatureId, StringId, TypeId, UseListOrder,
};
use irloom_llvm_upgrade::{OldField, OldForm};
use smallvec::SmallVec;

/// The numbers of the `#N` on a function, a call or a variable.
pub type Groups = SmallVec<[u32; 2]>;

/// A global, with what it names that may be defined later.
pub struct ParsedGlobal {
    pub global: Global,
    pub label: Label,
    pub groups: Groups,
    pub comdat: Option<(StringId, usize)>,
}

/// What the text says of each global that the model does not keep.
#[derive(Clone, Copy)]
pub struct Label {
    pub name: Name<StringId>,
    pub at: Origin,
    /// Where its part of [`Output::block_numbers`] starts.
    pub first_block: u32,
}

/// `uselistorder_bb @function, %block, { positions }`
pub struct BlockOrder {
    pub function: (Name<StringId>, usize),
    pub block: (Name<StringId>, usize),
    pub positions: Vec<u32>,
    pub origin: Origin,
}

/// A line of the module's head.
pub enum Setting {
    SourceFilename,
    Triple,
    DataLayout,
}

#[derive(Default)]
pub struct Output {
    /// Where its first entity starts, and where the one after its last does.
    pub start: usize,
    pub end: usize,
    pub diagnostics: Vec<Diagnostic>,
    /// The first place of each form that LLVM 22 refuses.
    pub old_forms: Vec<(OldForm, usize)>,
    pub old_fields: Vec<OldField>,
    /// The callees of calls that name a pointer to a function type, with that type.
    pub doubtful_calls: Vec<(Option<ConstId>, TypeId)>,
    pub first_record: Option<usize>,

    pub settings: Vec<(Setting, Vec<u8>, usize)>,
    pub inline_asm: Vec<u8>,
    pub comdats: Vec<Comdat>,
    /// These move on to [`AllGlobals`]. The next three lists know a global by its place among them.
    pub globals: Vec<Global>,
    pub labels: Vec<Label>,
    pub group_uses: Vec<(u32, u32)>,
    pub comdat_uses: Vec<(u32, StringId, usize)>,
    /// For each block of each function, the number that it has if it has no name.
    pub block_numbers: Vec<u32>,
    /// Globals whose definitions could not be read. Their uses are not reported as well.
    pub broken_globals: Vec<Name<StringId>>,
    pub broken_comdats: Vec<StringId>,
    /// The first use on this thread of each address.
    pub address_uses: Vec<(AddressKey, ConstId, usize)>,
    /// The operands of `dso_local_equivalent`, which have to be functions.
    pub function_uses: Vec<(ConstId, usize)>,

    pub groups: Vec<(u32, AttrSetId)>,
    pub call_groups: Vec<(SignatureId, Groups)>,

    pub nodes: Batch,
    pub broken_nodes: Vec<u32>,
    pub named_nodes: Vec<NamedNode>,
    /// Each mention of a kind that is not one of LLVM's own.
    pub kinds: Vec<KindId>,

    pub use_list_orders: Vec<UseListOrder>,
    pub block_orders: Vec<BlockOrder>,
    pub summary: Vec<Entry>,
}

impl Output {
    pub fn add_global(&mut self, ParsedGlobal { global, label, groups, comdat }: ParsedGlobal) {
        let place = self.globals.len() as u32;
        self.globals.push(global);
        self.labels.push(label);
        self.group_uses.extend(groups.iter().map(|&number| (place, number)));
        self.comdat_uses.extend(comdat.map(|(name, at)| (place, name, at)));
    }
}

/// The globals of the chunks, gathered as each is read, so that the memory of one chunk can serve the next.
#[derive(Default)]
pub struct AllGlobals {
    waiting: InOrder<Vec<Global>>,
    pub in_order: Vec<Global>,
}

impl AllGlobals {
    pub fn add(&mut self, chunk: usize, globals: Vec<Global>) {
        for ready in self.waiting.add(chunk, globals) {
            memory::make_room(&mut self.in_order, ready.len());
            self.in_order.extend(ready);
        }
    }
}
