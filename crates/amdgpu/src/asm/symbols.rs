//! The table of symbols, and the nodes of the expressions that wait for them.

use super::errors::Site;
use super::evaluate::{Address, Failure};
use crate::syntax::{Binary, ExprId, Function, Node, Scope, Specifier, SymbolId, Value, same};
use crate::target::Target;
use hashbrown::HashTable;
use irloom_base::hash::{self, widen};
use rustc_hash::FxHashMap;
use std::ops::{Index, IndexMut};

/// An offset in a section.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub section: u32,
    pub offset: u64,
}

impl Place {
    pub fn plus(self, bytes: u64) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    Undefined,
    Label(Place),
    Constant(i64),
    Variable(ExprId),
    /// Space that a linker finds, in memory or in the local data share.
    Common {
        align: u32,
        in_lds: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Symbol {
    /// Where its name starts and ends in the table's text.
    name: (u32, u32),
    pub state: State,
    pub size: u64,
    pub binding: Option<u8>,
    pub kind: u8,
    pub visibility: u8,
    /// Whether a directive has described it, or something that is kept refers to it.
    pub is_used: bool,
    /// Whether it stays out of the object's table.
    pub is_private: bool,
    pub is_predefined: bool,
    /// Whether `.equiv` has set it.
    pub is_fixed: bool,
    is_in_node: bool,
}

impl Symbol {
    pub fn describe(&mut self, state: State, binding: Option<u8>, kind: u8, size: u64) {
        *self = Self { state, binding, kind, size, ..*self };
    }
}

/// A name of up to 16 bytes, as its two ends and its length.
#[derive(Clone, Copy, Default, PartialEq)]
struct Key(u64, u64, usize);

const RECENT: usize = 256;

impl Key {
    #[inline(always)]
    fn of(name: &[u8]) -> Option<Self> {
        let (first, last) = match name.len() {
            1..4 => (u64::from(name[0]) << 8 | u64::from(name[name.len() / 2]), name[name.len() - 1].into()),
            4..8 => (u32::from_le_bytes(*name.first_chunk()?).into(), u32::from_le_bytes(*name.last_chunk()?).into()),
            8..=16 => (u64::from_le_bytes(*name.first_chunk()?), u64::from_le_bytes(*name.last_chunk()?)),
            _ => return None,
        };
        Some(Self(first, last, name.len()))
    }

    #[inline(always)]
    fn place(self) -> usize {
        ((self.0 ^ self.1.rotate_left(29)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - RECENT.ilog2())) as usize
    }
}

pub struct Symbols {
    pub target: Target,
    /// Where the statement that is being read lies.
    pub here: Place,
    pub list: Vec<Symbol>,
    /// The names of all symbols.
    pub text: Vec<u8>,
    /// The symbols that have names, each with its hash.
    table: HashTable<(u32, SymbolId)>,
    /// The short names that were looked up lately. Macros use the same few again and again.
    recent: [(Key, SymbolId); RECENT],
    /// For each number, its last label and the one that comes next.
    numbered: FxHashMap<u64, [Option<SymbolId>; 2]>,
    pub nodes: Vec<Node>,
    pub arguments: Vec<Value>,
    /// The symbols that were set to something not yet known, and where.
    pub assignments: Vec<(SymbolId, Site)>,
    /// For some variables, an undefined symbol without which they have no value.
    pub waiting: FxHashMap<SymbolId, SymbolId>,
    /// What the variables have come to during one evaluation.
    pub memo: FxHashMap<SymbolId, Result<Address, Failure>>,
}

impl Index<SymbolId> for Symbols {
    type Output = Symbol;

    fn index(&self, id: SymbolId) -> &Symbol {
        &self.list[id.0 as usize]
    }
}

impl IndexMut<SymbolId> for Symbols {
    fn index_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.list[id.0 as usize]
    }
}

impl Symbols {
    pub fn new(target: &Target) -> Self {
        Self {
            target: target.clone(),
            here: Place::default(),
            list: Vec::new(),
            text: Vec::new(),
            table: HashTable::new(),
            recent: [(Key::default(), SymbolId(0)); RECENT],
            numbered: FxHashMap::default(),
            nodes: Vec::new(),
            arguments: Vec::new(),
            assignments: Vec::new(),
            waiting: FxHashMap::default(),
            memo: FxHashMap::default(),
        }
    }

    /// Makes room for about `count` symbols, if there is any.
    pub fn reserve(&mut self, count: usize) {
        let _ = (self.list.try_reserve(count), self.text.try_reserve(40 * count), self.nodes.try_reserve(2 * count));
    }

    /// Frees all but the symbols themselves.
    pub fn forget_expressions(&mut self) {
        (self.nodes, self.table) = Default::default();
    }

    #[inline(always)]
    pub fn name(&self, id: SymbolId) -> &[u8] {
        let (start, end) = self[id].name;
        &self.text[start as usize..end as usize]
    }

    /// A new symbol that no name leads to.
    pub fn add(&mut self, name: &[u8], state: State) -> SymbolId {
        let start = self.text.len() as u32;
        self.text.extend_from_slice(name);
        self.list.push(Symbol {
            name: (start, self.text.len() as u32),
            state,
            size: 0,
            binding: None,
            kind: 0,
            visibility: 0,
            is_used: false,
            is_private: name.is_empty() || name.starts_with(b".L"),
            is_predefined: false,
            is_fixed: false,
            is_in_node: false,
        });
        SymbolId(self.list.len() as u32 - 1)
    }

    #[inline(always)]
    fn find_hashed(&self, name: &[u8], hash: u32) -> Option<SymbolId> {
        for &(own, id) in self.table.iter_hash(widen(hash)) {
            if own == hash && same(self.name(id), name) {
                return Some(id);
            }
        }
        None
    }

    pub fn find(&self, name: &[u8]) -> Option<SymbolId> {
        self.find_hashed(name, hash::of_name(name))
    }

    #[inline(always)]
    pub fn intern(&mut self, name: &[u8]) -> SymbolId {
        let Some(key) = Key::of(name) else { return self.look_up(name) };
        match self.recent[key.place()] {
            (own, id) if own == key => id,
            _ => {
                let id = self.look_up(name);
                self.recent[key.place()] = (key, id);
                id
            }
        }
    }

    fn look_up(&mut self, name: &[u8]) -> SymbolId {
        let hash = hash::of_name(name);
        self.find_hashed(name, hash).unwrap_or_else(|| {
            let id = self.add(name, State::Undefined);
            self.table.insert_unique(widen(hash), (hash, id), |&(hash, _)| widen(hash));
            id
        })
    }

    pub fn predefine(&mut self, name: &str, value: i64) -> SymbolId {
        let id = self.intern(name.as_bytes());
        self[id] = Symbol { state: State::Constant(value), is_private: true, is_predefined: true, ..self[id] };
        id
    }

    /// The symbol that takes a new value for `id`. Expressions that name the old one keep its value.
    #[inline]
    pub fn renew(&mut self, id: SymbolId) -> SymbolId {
        if !self.waiting.is_empty() {
            self.waiting.remove(&id);
        }
        if self[id].is_in_node { self.replace(id) } else { id }
    }

    fn replace(&mut self, id: SymbolId) -> SymbolId {
        let (new, hash) = (SymbolId(self.list.len() as u32), hash::of_name(self.name(id)));
        Key::of(self.name(id)).into_iter().for_each(|key| self.recent[key.place()] = (key, new));
        self.list.push(Symbol { is_in_node: false, ..self[id] });
        (self[id].is_private, self[id].binding) = (true, None);
        self.table.find_mut(widen(hash), |&(_, own)| own == id).into_iter().for_each(|entry| entry.1 = new);
        new
    }

    /// The symbol for the label `number:` that stands here.
    pub fn define_numbered(&mut self, number: u64) -> SymbolId {
        let awaited = self.numbered.get(&number).and_then(|[_, next]| *next);
        let id = awaited.unwrap_or_else(|| self.add(b"", State::Undefined));
        self.numbered.insert(number, [Some(id), None]);
        id
    }

    #[inline]
    pub fn reference(&mut self, id: SymbolId, specifier: Specifier) -> Value {
        self[id].is_in_node = true;
        self.node(Node::Symbol(id, specifier))
    }

    /// The address of `place`.
    pub fn address_of(&mut self, place: Place) -> Value {
        let id = self.add(b"", State::Label(place));
        self.reference(id, Specifier::None)
    }

    /// Whether a literal with this expression holds a distance from itself, rather than the value.
    pub fn is_relative(&self, expression: ExprId) -> bool {
        let mut pending = smallvec::SmallVec::<[Value; 8]>::from_elem(Value::Later(expression), 1);
        while let Some(value) = pending.pop() {
            let Value::Later(expression) = value else { continue };
            match self.nodes[expression.0] {
                Node::Symbol(_, Specifier::AbsoluteLow | Specifier::AbsoluteHigh | Specifier::Absolute64) => {}
                Node::Symbol(..) => return true,
                Node::Binary(Binary::Subtract, ..) | Node::Call(..) => {}
                Node::Binary(_, left, right) => pending.extend([left, right]),
                Node::Unary(_, operand) => pending.push(operand),
            }
        }
        false
    }
}

impl Scope for Symbols {
    fn symbol(&mut self, name: &[u8], specifier: Specifier) -> Value {
        let id = if name == b"." { self.add(b"", State::Label(self.here)) } else { self.intern(name) };
        match self[id].state {
            State::Constant(value) if specifier == Specifier::None => Value::Constant(value),
            _ => self.reference(id, specifier),
        }
    }

    fn numbered_label(&mut self, number: u64, forward: bool) -> Option<Value> {
        let mut labels = self.numbered.get(&number).copied().unwrap_or_default();
        if forward && labels[1].is_none() {
            labels[1] = Some(self.add(b"", State::Undefined));
            self.numbered.insert(number, labels);
        }
        labels[usize::from(forward)].map(|id| self.reference(id, Specifier::None))
    }

    fn node(&mut self, node: Node) -> Value {
        self.nodes.push(node);
        Value::Later(ExprId(self.nodes.len() - 1))
    }

    fn call(&mut self, function: Function, arguments: &[Value]) -> Value {
        let start = self.arguments.len() as u32;
        self.arguments.extend_from_slice(arguments);
        self.node(Node::Call(function, start, arguments.len() as u32))
    }

    fn constant(&mut self, expression: ExprId) -> Option<i64> {
        self.evaluate(Value::Later(expression)).ok()?.constant()
    }
}
