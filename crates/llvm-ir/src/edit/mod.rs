//! Changing a body.

mod blocks;
mod lay_out;
mod operands;
mod sequence;

pub use lay_out::Renumbering;

pub(crate) use lay_out::BlockAddresses;

use crate::{
    Atomic, BlockId, Body, ConstId, Inst, InstId, KindId, NodeId, Origin, Record, RecordKind, Value, ValueKind,
};
use operands::UseIndex;
use rustc_hash::{FxHashMap, FxHashSet};
use sequence::{Item, Sequence};
use std::ops::Deref;

/// A place in a block, where new instructions can go. It holds through every change but the erasing of its block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position(Item);

/// A [`Body`] that is being changed. Every id keeps its meaning for as long as the editor lives, and no change takes
/// time in proportion to the body. [`finish`](Self::finish) and [`Module::commit`](crate::Module::commit) give a
/// body that is numbered in order again.
///
/// It dereferences to the body, which says what each instruction is. Where an instruction stands is known to the
/// editor alone: ask its own methods, and pass it to no analysis.
///
/// The editor checks nothing, and panics on an id that it does not [have](Self::has). `irloom::llvm::Builder` gives
/// errors instead.
#[derive(Clone, Debug)]
pub struct Editor {
    body: Body,
    sequence: Sequence,
    /// Made when uses are first asked about.
    uses: Option<UseIndex>,
    /// How many more operands fit after those of an instruction.
    room: FxHashMap<InstId, u32>,
    /// Each `blockaddress` of this function.
    addresses: FxHashMap<BlockId, Vec<ConstId>>,
    /// The names in use, once a unique one has been asked for, and the last suffix that made one so.
    names: Option<FxHashSet<Vec<u8>>>,
    last_suffix: u32,
}

/// Where things stand.
impl Editor {
    /// Starts to change `body`. To move or erase blocks of a function whose block addresses are taken, start with
    /// [`Module::editor`](crate::Module::editor).
    pub fn new(body: Body) -> Self {
        let (uses, room, addresses, names, last_suffix) = Default::default();
        Self { sequence: Sequence::of(&body), body, uses, room, addresses, names, last_suffix }
    }

    /// Whether `value` is an argument, or an instruction or a block that has not been erased.
    pub fn has(&self, value: impl Into<Value>) -> bool {
        match value.into().kind() {
            ValueKind::Inst(inst) => self.sequence.has(Item::Inst(inst)),
            ValueKind::Block(block) => self.sequence.has(Item::Block(block)),
            ValueKind::Argument(position) => (position as usize) < self.body.argument_types().len(),
            _ => false,
        }
    }

    /// The blocks, in order.
    pub fn blocks(&self) -> impl Iterator<Item = BlockId> {
        let as_block = |item| if let Item::Block(block) = item { Some(block) } else { None };
        self.sequence.present(Item::Function, true).filter_map(as_block)
    }

    fn insts_from(&self, start: Item, forward: bool) -> impl Iterator<Item = InstId> {
        let as_inst = |item| if let Item::Inst(inst) = item { Some(inst) } else { None };
        self.sequence.present(start, forward).filter_map(as_inst)
    }

    /// The instructions of `block`, in order.
    pub fn insts_in(&self, block: BlockId) -> impl Iterator<Item = InstId> {
        self.insts_from(Item::Label(block), true)
    }

    /// The instructions of all the blocks, in order.
    pub fn insts(&self) -> impl Iterator<Item = (InstId, Inst)> {
        self.blocks().flat_map(|block| self.insts_in(block)).map(|id| (id, self.body[id]))
    }

    /// The arguments, the blocks and the instructions.
    pub fn locals(&self) -> impl Iterator<Item = Value> {
        self.body.locals().filter(|&value| self.has(value))
    }

    /// The instruction after `inst` in its block. `inst` may have been erased.
    pub fn next(&self, inst: InstId) -> Option<InstId> {
        self.insts_from(Item::Inst(inst), true).next()
    }

    /// The instruction before `inst` in its block. `inst` may have been erased.
    pub fn previous(&self, inst: InstId) -> Option<InstId> {
        self.insts_from(Item::Inst(inst), false).next()
    }

    /// The block that holds `inst`.
    pub fn block_of(&self, inst: InstId) -> BlockId {
        self.sequence.link(Item::Inst(inst)).block
    }

    /// The last instruction of `block`, if it is a terminator.
    pub fn terminator(&self, block: BlockId) -> Option<InstId> {
        self.insts_from(Item::Label(block), false).next().filter(|&last| self.body[last].opcode.is_terminator())
    }

    /// Where control can go from `block`, once for each edge.
    pub fn successors(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        let operands = self.terminator(block).map_or(&[][..], |last| self.body.operands(self.body[last]));
        operands.iter().filter_map(|operand| operand.as_block())
    }

    /// The debug records that stand before `inst`, in order.
    pub fn records_before(&self, inst: InstId) -> Vec<Record> {
        let as_record = |item| if let Item::Record(index) = item { Some(index as usize) } else { None };
        let earlier = self.sequence.present(Item::Inst(inst), false).map_while(as_record);
        let mut records: Vec<_> = earlier.map(|index| Record { before: inst, ..self.body.records[index] }).collect();
        records.reverse();
        records
    }

    /// Directly before `inst`, and so after the debug records that stand there.
    pub fn before(&self, inst: InstId) -> Position {
        Position(Item::Inst(inst))
    }

    /// Before what now follows `inst`.
    pub fn after(&self, inst: InstId) -> Position {
        Position(self.sequence.link(Item::Inst(inst)).next)
    }

    /// Before all that `block` now holds.
    pub fn start_of(&self, block: BlockId) -> Position {
        Position(self.sequence.link(Item::Label(block)).next)
    }

    /// After all that `block` holds.
    pub fn end_of(&self, block: BlockId) -> Position {
        Position(Item::Label(block))
    }

    /// The block that `position` is in, unless that has been erased.
    pub fn block_at(&self, position: Position) -> Option<BlockId> {
        let block = self.sequence.knows(position.0).then(|| self.sequence.link(position.0).block);
        block.filter(|&block| self.has(block))
    }

    /// The instruction that comes before `position` in its block.
    pub fn inst_before(&self, position: Position) -> Option<InstId> {
        self.insts_from(position.0, false).next()
    }
}

/// Changing instructions.
impl Editor {
    /// Adds an instruction at `position`, after any others that were added there.
    pub fn insert(&mut self, position: Position, inst: Inst, operands: &[Value], origin: Origin) -> InstId {
        let id = self.body.push_unplaced(inst, operands, operands.len(), origin);
        self.sequence.insert(Item::Inst(id), position.0);
        self.note_uses(Item::Inst(id), 0..operands.len());
        id
    }

    /// Adds an instruction [before](Self::before) `next`.
    pub fn insert_before(&mut self, next: InstId, inst: Inst, operands: &[Value], origin: Origin) -> InstId {
        self.insert(self.before(next), inst, operands, origin)
    }

    /// Adds a debug record at `position`.
    pub fn insert_record(&mut self, position: Position, kind: RecordKind, operands: &[Value], origin: Origin) {
        let item = Item::Record(self.body.records.len() as u32);
        self.body.push_record(kind, operands, origin);
        self.sequence.insert(item, position.0);
        self.note_uses(item, 0..operands.len());
    }

    /// Adds a debug record [before](Self::before) `next`.
    pub fn insert_record_before(&mut self, next: InstId, kind: RecordKind, operands: &[Value], origin: Origin) {
        self.insert_record(self.before(next), kind, operands, origin);
    }

    /// Moves an instruction to `position`. The debug records before it stay.
    pub fn move_to(&mut self, inst: InstId, position: Position) {
        self.sequence.move_before(Item::Inst(inst), position.0);
    }

    /// Removes an instruction. The debug records before it stay, and the uses that are left become `poison`.
    pub fn erase(&mut self, inst: InstId) {
        self.free_name(inst.into());
        self.sequence.erase(Item::Inst(inst));
    }

    fn free_name(&mut self, value: Value) {
        if self.has(value)
            && let Some(names) = &mut self.names
        {
            names.remove(self.body.name(value));
        }
    }

    /// Names a value, with a number after the name if another has that. The empty name makes it a numbered one.
    pub fn set_unique_name(&mut self, value: Value, wanted: &[u8]) {
        if self.names.is_none() {
            let names = self.locals().map(|value| self.body.name(value)).filter(|name| !name.is_empty());
            self.names = Some(names.map(<[u8]>::to_vec).collect());
        }
        self.free_name(value);
        let (names, mut name) = (self.names.get_or_insert_default(), wanted.to_vec());
        while !name.is_empty() && !names.insert(name.clone()) {
            self.last_suffix += 1;
            name = [wanted, self.last_suffix.to_string().as_bytes()].concat();
        }
        self.body.set_name(value, &name);
    }

    /// See [`Body::set_inst`].
    pub fn set_inst(&mut self, id: InstId, inst: Inst) {
        self.body.set_inst(id, inst);
    }

    /// See [`Body::set_attachment`].
    pub fn set_attachment(&mut self, inst: InstId, kind: KindId, node: Option<NodeId>) {
        self.body.set_attachment(inst, kind, node);
    }

    /// See [`Body::with_indices`].
    pub fn with_indices(&mut self, inst: Inst, indices: &[u32]) -> Inst {
        self.body.with_indices(inst, indices)
    }

    /// See [`Body::with_atomic`].
    pub fn with_atomic(&mut self, inst: Inst, atomic: Atomic) -> Inst {
        self.body.with_atomic(inst, atomic)
    }

    /// See [`Body::wrap`].
    pub fn wrap(&mut self, value: Value) -> Value {
        self.body.wrap(value)
    }

    /// See [`Body::arg_list`].
    pub fn arg_list(&mut self, values: &[Value]) -> Value {
        self.body.arg_list(values)
    }
}

impl Deref for Editor {
    type Target = Body;

    fn deref(&self) -> &Body {
        &self.body
    }
}
