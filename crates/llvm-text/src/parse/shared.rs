//! What the threads share: the names that one chunk may use and another define.

use super::Options;
use super::parser::Name;
use irloom_base::parallel::lock;
use irloom_base::{Interner, SharedWords, memory};
use irloom_llvm_ir::metadata::Draft;
use irloom_llvm_ir::{ConstId, EntityRef, Module, Node, NodeId, SecondaryMap, StringId, TypeId};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Condvar, Mutex, PoisonError};

/// What `%name` means as a type.
#[derive(Clone, Copy)]
pub struct TypeMeaning {
    pub ty: TypeId,
    /// For an alias of a typed pointer, what that points to.
    pub pointee: TypeId,
    /// For an alias, how many levels of nesting it stands for.
    pub levels: u32,
}

#[derive(Clone, Copy)]
pub struct TypeSymbol {
    pub meaning: TypeMeaning,
    /// Where it is defined, or else first used.
    pub at: usize,
    pub is_defined: bool,
}

#[derive(Default)]
pub struct TypeSymbols {
    /// In the order in which they were met.
    pub all: Vec<(Name<StringId>, TypeSymbol)>,
    /// One more than the place of each in `all`.
    named: SecondaryMap<StringId, u32>,
    numbered: FxHashMap<u32, u32>,
    /// How many are used and not yet defined.
    pub undefined: usize,
    /// Whether one was used before its definition ended, without which none can contain itself.
    pub has_early_use: bool,
}

impl TypeSymbols {
    fn place(&mut self, name: Name<StringId>) -> &mut u32 {
        match name {
            Name::Text(text) => &mut self.named[text],
            Name::Number(number) => self.numbered.entry(number).or_default(),
        }
    }

    pub fn get(&mut self, name: Name<StringId>) -> Option<&mut TypeSymbol> {
        let index = self.place(name).checked_sub(1)?;
        Some(&mut self.all[index as usize].1)
    }

    /// Adds a symbol that is used and not yet defined.
    pub fn add(&mut self, name: Name<StringId>, symbol: TypeSymbol) {
        memory::push(&mut self.all, (name, symbol));
        *self.place(name) = self.all.len() as u32;
        self.undefined += 1;
    }
}

/// An address that is known by name: of a global, or of a block in it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AddressKey {
    pub global: Name<StringId>,
    pub block: Option<Name<StringId>>,
    /// The type that was written with it. A use with the wrong type makes an entry that nothing defines.
    pub ty: TypeId,
}

/// A node that has no slot of its own among the numbered ones.
enum ExtraNode {
    /// A number far beyond the others, with the complement of the offset of its first use.
    Numbered(u32, AtomicU32),
    Inline(Draft),
    Distinct,
}

#[derive(Default)]
struct Progress {
    first_unfinished: usize,
    finished_later: BTreeSet<usize>,
}

pub struct Shared {
    pub options: Options,
    /// Whether `call T (…)* @f` names the callee's type, as before LLVM 3.7, and not the result's.
    pub has_old_calls: bool,
    /// Whether the text is a fragment, whose names are those that the module has already.
    pub is_fragment: bool,
    pub types: Mutex<TypeSymbols>,
    /// By name, one more than the address of a global under the first type that it was written with.
    first_addresses: SharedWords,
    /// Every other address.
    addresses: Interner<(AddressKey, ConstId)>,
    /// For `!N`, the complement of the offset of its first use. Such a node has the id `N`.
    node_uses: Vec<AtomicU32>,
    extra_nodes: Interner<ExtraNode>,
    progress: Mutex<Progress>,
    progress_made: Condvar,
}

impl Shared {
    /// `node_numbers` is a guess at one more than the largest `!N`. A bad guess costs only time.
    pub fn new(options: Options, has_old_calls: bool, node_numbers: usize) -> Self {
        Self {
            options,
            has_old_calls,
            is_fragment: false,
            types: Mutex::default(),
            first_addresses: SharedWords::default(),
            addresses: Interner::default(),
            node_uses: (0..node_numbers).map(|_| AtomicU32::new(0)).collect(),
            extra_nodes: Interner::default(),
            progress: Mutex::default(),
            progress_made: Condvar::new(),
        }
    }

    /// For a fragment of a module that exists.
    pub fn for_fragment() -> Self {
        Self { is_fragment: true, ..Self::new(Options::default(), false, 0) }
    }

    /// Waits until every chunk before `chunk` is read. Chunks are started in order, so each is under way.
    pub fn wait_for_chunks_before(&self, chunk: usize) {
        let is_early = |progress: &mut Progress| progress.first_unfinished < chunk;
        drop(self.progress_made.wait_while(lock(&self.progress), is_early).unwrap_or_else(PoisonError::into_inner));
    }

    pub fn finish_chunk(&self, chunk: usize) {
        let progress = &mut *lock(&self.progress);
        progress.finished_later.insert(chunk);
        while progress.finished_later.remove(&progress.first_unfinished) {
            progress.first_unfinished += 1;
        }
        self.progress_made.notify_all();
    }

    pub fn address(&self, module: &Module, key: AddressKey) -> ConstId {
        if let (Name::Text(name), None) = (key.global, key.block) {
            let slot = self.first_addresses.at(name.as_u32());
            let mut held = slot.load(Ordering::Acquire);
            if held == 0 {
                let new = module.constants.new_address(key.ty).as_u32() + 1;
                held = slot.compare_exchange(0, new, Ordering::Release, Ordering::Acquire).err().unwrap_or(new);
            }
            if let address = ConstId::from_u32(held - 1)
                && module.constants[address].ty == key.ty
            {
                return address;
            }
        }
        let index =
            self.addresses.intern_by(&key, |entry| entry.0 == key, || (key, module.constants.new_address(key.ty)));
        self.addresses.get(index).1
    }

    fn extra_id(&self, index: u32) -> NodeId {
        NodeId::new(self.node_uses.len() + index as usize)
    }

    /// The id of `!number`, and the record of its first use.
    #[inline]
    fn numbered(&self, number: u32) -> (NodeId, &AtomicU32) {
        match self.node_uses.get(number as usize) {
            Some(first_use) => (NodeId::new(number as usize), first_use),
            None => self.far_numbered(number),
        }
    }

    #[cold]
    fn far_numbered(&self, number: u32) -> (NodeId, &AtomicU32) {
        let matches = |entry: &ExtraNode| matches!(entry, ExtraNode::Numbered(known, _) if *known == number);
        let index = self.extra_nodes.intern_by(&number, matches, || ExtraNode::Numbered(number, AtomicU32::new(0)));
        let ExtraNode::Numbered(_, first_use) = self.extra_nodes.get(index) else { unreachable!("it matched") };
        (self.extra_id(index), first_use)
    }

    #[inline]
    pub fn node_id(&self, number: u32) -> NodeId {
        self.numbered(number).0
    }

    /// The id of `!number`, which is used at `offset`.
    #[inline]
    pub fn use_node(&self, number: u32, offset: usize) -> NodeId {
        let ((id, first_use), mark) = (self.numbered(number), !(offset as u32));
        if first_use.load(Ordering::Relaxed) < mark {
            first_use.fetch_max(mark, Ordering::Relaxed);
        }
        id
    }

    /// The id of a node that is written where it is used. Equal ones share an id, unless they are distinct.
    #[inline]
    pub fn inline_node(&self, node: Node<'_>) -> NodeId {
        let matches = |entry: &ExtraNode| matches!(entry, ExtraNode::Inline(known) if known.view() == node);
        self.extra_id(match node.is_distinct {
            true => self.extra_nodes.push(ExtraNode::Distinct),
            false => self.extra_nodes.intern_by(&node, matches, || ExtraNode::Inline(node.into())),
        })
    }

    pub fn node_count(&self) -> usize {
        self.node_uses.len() + self.extra_nodes.len()
    }

    /// The number of a node that has one, and where it is first used.
    pub fn node_number(&self, id: NodeId) -> Option<(u32, Option<usize>)> {
        let (number, first_use) = match self.node_uses.get(id.index()) {
            Some(first_use) => (id.as_u32(), first_use),
            None => match self.extra_nodes.get((id.index() - self.node_uses.len()) as u32) {
                ExtraNode::Numbered(number, first_use) => (*number, first_use),
                _ => return None,
            },
        };
        Some((number, Some(first_use.load(Ordering::Relaxed)).filter(|&mark| mark != 0).map(|mark| !mark as usize)))
    }
}
