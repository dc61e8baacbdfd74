//! Function bodies.

use crate::value::{pack, tag, unpack};
use crate::{
    Atomic, Attachment, Call, Inst, KindId, Md, Module, NodeId, Opcode, Origin, Signatures, TypeId, Value, ValueKind,
};
use std::ops::Index;

id! {
    /// An instruction of one body. Ids count up in the order of the text, from zero and with no gaps.
    InstId
}

id! {
    /// A block of one body. Ids count up in the order of the text, from zero and with no gaps.
    BlockId
}

impl BlockId {
    /// The block where a function starts.
    pub const ENTRY: Self = Self(0);
}

/// A run of instructions.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub(crate) start: u32,
    pub(crate) end: u32,
    name: u32,
    /// Where its label is, or else its first instruction.
    pub origin: Origin,
}

impl Block {
    /// Its instructions.
    #[inline]
    pub fn insts(&self) -> impl DoubleEndedIterator<Item = InstId> + ExactSizeIterator + Clone + use<> {
        (self.start..self.end).map(InstId)
    }

    /// The indices of its instructions. An empty block's range starts where it stands.
    #[inline]
    pub fn range(&self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Whether `inst` is one of its instructions.
    #[inline]
    pub fn contains(&self, inst: InstId) -> bool {
        (self.start..self.end).contains(&inst.0)
    }
}

#[derive(Clone, Copy, Debug)]
struct Argument {
    ty: TypeId,
    name: u32,
}

keywords! {
    /// What a debug record says. Its operands are in the order of the text, with the source location last.
    RecordKind {
        /// has `[location, variable, expression, source location]`.
        Value => "dbg_value",
        Declare => "dbg_declare",
        DeclareValue => "dbg_declare_value",
        /// has `[location, variable, expression, id, address, address expression, source location]`.
        Assign => "dbg_assign",
        /// has `[label, source location]`.
        Label => "dbg_label",
    }
}

impl RecordKind {
    /// How many operands it has.
    pub const fn operand_count(self) -> usize {
        match self {
            Self::Value | Self::Declare | Self::DeclareValue => 4,
            Self::Assign => 7,
            Self::Label => 2,
        }
    }
}

/// A debug record, such as `#dbg_value(…)`. Its operands are all metadata.
#[derive(Clone, Copy, Debug)]
pub struct Record {
    /// What it says.
    pub kind: RecordKind,
    /// The instruction that it stands before.
    pub before: InstId,
    /// Where it is.
    pub origin: Origin,
    pub(crate) operands: u32,
}

/// A `uselistorder` directive: how to shuffle a value's uses from the order that reading the text gives them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UseListOrder {
    /// The value that is used.
    pub value: Value,
    /// The new position of each use, starting with the latest use.
    pub positions: Vec<u32>,
    /// Where the directive is.
    pub origin: Origin,
}

/// The arguments, blocks and instructions of one function, in flat arrays that it owns.
///
/// A body is built by appending, and changed in other ways through an [`Editor`](crate::Editor).
#[derive(Clone, Debug, Default)]
pub struct Body {
    arguments: Vec<Argument>,
    pub(crate) blocks: Vec<Block>,
    pub(crate) insts: Vec<Inst>,
    pub(crate) origins: Vec<Origin>,
    /// Lists of operands, each after its length. A length has the null tag, so it looks like no value.
    pub(crate) pool: Vec<Value>,
    /// The indices of `extractvalue` and `insertvalue`, each list after its length.
    indices: Vec<u32>,
    atomics: Vec<Atomic>,
    /// Names, each after its length in four bytes. A name is the offset of its first byte, so zero is none.
    name_bytes: Vec<u8>,
    /// These two end at the last instruction that has an entry.
    pub(crate) names: Vec<u32>,
    pub(crate) locations: Vec<Md>,
    /// The attachments other than `!dbg`, sorted by instruction and then by kind.
    pub(crate) attached_to: Vec<InstId>,
    pub(crate) attachments: Vec<Attachment>,
    pub(crate) records: Vec<Record>,
    /// Its `uselistorder` directives.
    pub use_list_orders: Vec<UseListOrder>,
    /// Whether a reader had to leave out something that the other instructions depend on, and reported that.
    /// Any finding about such a body might be a mere consequence.
    pub is_damaged: bool,
}

impl Index<InstId> for Body {
    type Output = Inst;

    #[inline]
    fn index(&self, id: InstId) -> &Inst {
        &self.insts[id.0 as usize]
    }
}

impl Index<BlockId> for Body {
    type Output = Block;

    #[inline]
    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.0 as usize]
    }
}

/// Reading.
impl Body {
    /// The types of the arguments.
    pub fn argument_types(&self) -> impl ExactSizeIterator<Item = TypeId> {
        self.arguments.iter().map(|argument| argument.ty)
    }

    /// The type of the argument at `position`.
    #[inline]
    pub fn argument_type(&self, position: u32) -> TypeId {
        self.arguments[position as usize].ty
    }

    /// The blocks, in order.
    #[inline]
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = BlockId> + ExactSizeIterator + Clone + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    /// The instructions of all the blocks, in order.
    #[inline]
    pub fn insts(&self) -> impl DoubleEndedIterator<Item = (InstId, Inst)> + ExactSizeIterator + Clone {
        self.insts.iter().enumerate().map(|(index, &inst)| (InstId(index as u32), inst))
    }

    /// The arguments, the blocks and the instructions.
    pub fn locals(&self) -> impl Iterator<Item = Value> + use<> {
        let (arguments, insts) = (0..self.arguments.len() as u32, 0..self.insts.len() as u32);
        arguments
            .map(Value::argument)
            .chain(self.blocks().map(Value::from))
            .chain(insts.map(|inst| InstId(inst).into()))
    }

    /// Whether anything in the body has ever been given a name.
    pub fn has_names(&self) -> bool {
        !self.name_bytes.is_empty()
    }

    /// The block that holds `inst`, found by binary search.
    pub fn block_of(&self, inst: InstId) -> BlockId {
        BlockId(self.blocks.partition_point(|block| block.end <= inst.0) as u32)
    }

    /// The last instruction of `block`, if it is a terminator.
    #[inline]
    pub fn terminator(&self, block: BlockId) -> Option<InstId> {
        self[block].insts().next_back().filter(|&last| self[last].opcode.is_terminator())
    }

    /// Where control can go from `block`, once for each edge.
    #[inline]
    pub fn successors(&self, block: BlockId) -> impl DoubleEndedIterator<Item = BlockId> + Clone {
        let operands = self.terminator(block).map_or(&[][..], |last| self.operands(self[last]));
        operands.iter().filter_map(|operand| operand.as_block())
    }

    #[inline]
    pub(crate) fn list(&self, start: u32) -> &[Value] {
        let Some(length) = start.checked_sub(1) else { return &[] };
        &self.pool[start as usize..][..self.pool[length as usize].0 as usize]
    }

    /// The operands of an instruction of this body. [`Opcode`] gives their order.
    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Value] {
        self.list(inst.operands)
    }

    /// The values inside a [`ValueKind::Wrapped`] or a [`ValueKind::ArgList`]. Any other has none.
    #[inline]
    pub fn wrapped(&self, value: Value) -> &[Value] {
        match unpack(value.0) {
            (tag::WRAPPED | tag::ARG_LIST, start) => self.list(start),
            _ => &[],
        }
    }

    /// Whether `value` is a [`ValueKind::Wrapped`] or a [`ValueKind::ArgList`] that lies within this body's lists.
    pub fn has_wrapper(&self, value: Value) -> bool {
        let (tag::WRAPPED | tag::ARG_LIST, start @ 1..) = unpack(value.0) else { return false };
        let fits = |length: &Value| start as usize + length.0 as usize <= self.pool.len();
        self.pool.get(start as usize - 1).is_some_and(fits)
    }

    /// The parts of a `call`, `invoke` or `callbr`.
    #[inline]
    pub fn call<'a>(&'a self, inst: Inst, signatures: &'a Signatures) -> Option<Call<'a>> {
        if inst.opcode.is_call() { Call::new(&signatures[inst.signature()], self.operands(inst)) } else { None }
    }

    /// The indices of an `extractvalue` or `insertvalue`.
    #[inline]
    pub fn indices(&self, inst: Inst) -> &[u32] {
        let start = inst.detail as usize;
        match inst.opcode {
            Opcode::ExtractValue | Opcode::InsertValue if start > 0 => {
                &self.indices[start..][..self.indices[start - 1] as usize]
            }
            _ => &[],
        }
    }

    /// The scope and ordering of an atomic instruction.
    #[inline]
    pub fn atomic(&self, inst: Inst) -> Option<Atomic> {
        use Opcode::*;
        let index =
            inst.detail.checked_sub(1).filter(|_| matches!(inst.opcode, Load | Store | Fence | CmpXchg | AtomicRmw));
        index.map(|index| self.atomics[index as usize])
    }

    /// The type of an operand.
    #[inline]
    pub fn type_of(&self, value: Value, module: &Module) -> TypeId {
        match value.kind() {
            ValueKind::Inst(inst) => self[inst].ty,
            ValueKind::Constant(constant) => module.constants[constant].ty,
            ValueKind::Argument(position) => self.arguments[position as usize].ty,
            ValueKind::Block(_) => TypeId::LABEL,
            ValueKind::Node(_) | ValueKind::String(_) | ValueKind::Wrapped | ValueKind::ArgList => TypeId::METADATA,
            ValueKind::Placeholder(_) => TypeId::VOID,
        }
    }

    /// The name of an instruction, an argument or a block, without its `%`. A numbered one has none.
    #[inline]
    pub fn name(&self, value: Value) -> &[u8] {
        let start = match value.kind() {
            ValueKind::Inst(inst) => self.names.get(inst.0 as usize).copied().unwrap_or(0),
            ValueKind::Argument(position) => self.arguments[position as usize].name,
            ValueKind::Block(block) => self[block].name,
            _ => 0,
        };
        let (before, rest) = self.name_bytes.split_at(start as usize);
        before.last_chunk().map_or(&[], |&length| &rest[..u32::from_le_bytes(length) as usize])
    }

    /// Where an instruction is.
    #[inline]
    pub fn origin(&self, inst: InstId) -> Origin {
        self.origins[inst.0 as usize]
    }

    /// The `!dbg` of an instruction.
    #[inline]
    pub fn location(&self, inst: InstId) -> Option<NodeId> {
        self.locations.get(inst.0 as usize)?.as_node()
    }

    /// Whether any instruction has, or has had, a `!dbg`.
    pub fn has_locations(&self) -> bool {
        !self.locations.is_empty()
    }

    /// The attachments of an instruction other than `!dbg`, by kind.
    pub fn attachments(&self, inst: InstId) -> &[Attachment] {
        &self.attachments[self.attachment_range(inst)]
    }

    fn attachment_range(&self, inst: InstId) -> std::ops::Range<usize> {
        let start = self.attached_to.partition_point(|&owner| owner < inst);
        start..start + self.attached_to[start..].iter().take_while(|&&owner| owner == inst).count()
    }

    /// One attachment of an instruction, which may be `!dbg`.
    pub fn attachment(&self, inst: InstId, kind: KindId) -> Option<NodeId> {
        if kind == KindId::DBG {
            return self.location(inst);
        }
        self.attachments(inst).iter().find(|attachment| attachment.kind == kind).map(|attachment| attachment.node)
    }

    /// The attachments other than `!dbg` of all the instructions, in order. This is quicker than asking for each.
    #[inline]
    pub fn all_attachments(&self) -> impl Iterator<Item = (InstId, Attachment)> + Clone {
        self.attachments_from(InstId(0))
    }

    /// The same, from the instruction `first` on.
    #[inline]
    pub fn attachments_from(&self, first: InstId) -> impl Iterator<Item = (InstId, Attachment)> + Clone {
        let start = if first.0 == 0 { 0 } else { self.attached_to.partition_point(|&owner| owner < first) };
        self.attached_to[start..].iter().copied().zip(self.attachments[start..].iter().copied())
    }

    /// The debug records, in order.
    #[inline]
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// The debug records that stand directly before `inst`.
    pub fn records_before(&self, inst: InstId) -> &[Record] {
        let rest = &self.records[self.records.partition_point(|record| record.before < inst)..];
        &rest[..rest.partition_point(|record| record.before == inst)]
    }

    /// The operands of a debug record of this body. [`RecordKind`] gives their order.
    #[inline]
    pub fn record_operands(&self, record: Record) -> &[Value] {
        self.list(record.operands)
    }

    /// Whether the body is too large for its operands to address. A reader refuses such a body.
    pub fn is_over_limit(&self) -> bool {
        self.pool.len().max(self.insts.len()) >= Value::LIMIT
    }
}

/// Building.
impl Body {
    /// Empties the body and keeps its storage. Cloning a body that is reused so gives one of exact size.
    pub fn clear(&mut self) {
        macro_rules! clear {
            ($($table:ident)*) => {
                let Self { $($table,)* is_damaged } = self;
                $($table.clear();)*
                *is_damaged = false;
            };
        }
        clear! {
            arguments blocks insts origins pool indices atomics name_bytes names locations attached_to attachments
            records use_list_orders
        }
    }

    /// Adds an argument.
    pub fn push_argument(&mut self, ty: TypeId) -> Value {
        self.arguments.push(Argument { ty, name: 0 });
        Value::argument(self.arguments.len() as u32 - 1)
    }

    /// Starts a block, which takes the instructions pushed from now on.
    #[inline]
    pub fn push_block(&mut self, origin: Origin) -> BlockId {
        let start = self.insts.len() as u32;
        self.blocks.push(Block { start, end: start, name: 0, origin });
        BlockId(self.blocks.len() as u32 - 1)
    }

    #[inline(always)]
    fn push_list(&mut self, values: &[Value]) -> u32 {
        self.pool.push(Value(values.len() as u32));
        self.pool.extend_from_slice(values);
        (self.pool.len() - values.len()) as u32
    }

    /// Adds an instruction to the last block, which has to exist.
    #[inline]
    pub fn push(&mut self, inst: Inst, operands: &[Value], origin: Origin) -> InstId {
        self.push_padded(inst, operands, operands.len(), origin)
    }

    /// The same, with the first `count` of `values` as the operands. An array is copied whole, which is quicker
    /// than copying a part whose length varies.
    #[inline(always)]
    pub fn push_padded(&mut self, inst: Inst, values: &[Value], count: usize, origin: Origin) -> InstId {
        let id = self.push_unplaced(inst, values, count, origin);
        self.blocks.last_mut().expect("a block comes before its instructions").end = id.0 + 1;
        id
    }

    #[inline(always)]
    pub(crate) fn push_unplaced(&mut self, inst: Inst, values: &[Value], count: usize, origin: Origin) -> InstId {
        let (start, count) = (self.push_list(values), count.min(values.len()));
        self.pool[start as usize - 1] = Value(count as u32);
        self.pool.truncate(start as usize + count);
        self.insts.push(Inst { operands: start, ..inst });
        self.origins.push(origin);
        InstId(self.insts.len() as u32 - 1)
    }

    /// Adds a debug record, which stands before the next instruction that is pushed.
    #[inline]
    pub fn push_record(&mut self, kind: RecordKind, operands: &[Value], origin: Origin) {
        self.push_record_before(InstId(self.insts.len() as u32), kind, operands, origin);
    }

    /// Adds a debug record after all the others, which stands before `before`.
    #[inline]
    pub fn push_record_before(&mut self, before: InstId, kind: RecordKind, operands: &[Value], origin: Origin) {
        let operands = self.push_list(operands);
        self.records.push(Record { kind, before, origin, operands });
    }

    /// Makes `metadata TYPE value`.
    #[inline]
    pub fn wrap(&mut self, value: Value) -> Value {
        Value(pack(tag::WRAPPED, self.push_list(&[value])))
    }

    /// Makes `metadata !DIArgList(values)`.
    pub fn arg_list(&mut self, values: &[Value]) -> Value {
        Value(pack(tag::ARG_LIST, self.push_list(values)))
    }

    /// Gives an `extractvalue` or `insertvalue` of this body its indices.
    pub fn with_indices(&mut self, inst: Inst, indices: &[u32]) -> Inst {
        self.indices.push(indices.len() as u32);
        let detail = self.indices.len() as u32;
        self.indices.extend_from_slice(indices);
        Inst { detail, ..inst }
    }

    /// Makes an instruction of this body atomic.
    pub fn with_atomic(&mut self, inst: Inst, atomic: Atomic) -> Inst {
        self.atomics.push(atomic);
        Inst { detail: self.atomics.len() as u32, ..inst }
    }

    /// Names an instruction, an argument or a block. The empty name makes it a numbered one.
    #[inline]
    pub fn set_name(&mut self, value: Value, name: &[u8]) {
        let mut start = 0;
        if !name.is_empty() {
            self.name_bytes.extend_from_slice(&(name.len() as u32).to_le_bytes());
            start = self.name_bytes.len() as u32;
            self.name_bytes.extend_from_slice(name);
        }
        match value.kind() {
            ValueKind::Inst(inst) => set_sparse(&mut self.names, inst, start, 0),
            ValueKind::Argument(position) => self.arguments[position as usize].name = start,
            ValueKind::Block(block) => self.blocks[block.0 as usize].name = start,
            _ => {}
        }
    }

    /// Sets or removes one attachment of an instruction, which may be `!dbg`.
    #[inline]
    pub fn set_attachment(&mut self, inst: InstId, kind: KindId, node: Option<NodeId>) {
        if kind == KindId::DBG {
            set_sparse(&mut self.locations, inst, node.map_or(Md::NULL, Md::from), Md::NULL);
        } else {
            self.set_other_attachment(inst, kind, node);
        }
    }

    fn set_other_attachment(&mut self, inst: InstId, kind: KindId, node: Option<NodeId>) {
        let end = self.attachments.len();
        let range = if self.attached_to.last() < Some(&inst) { end..end } else { self.attachment_range(inst) };
        match (self.attachments[range.clone()].binary_search_by_key(&kind, |attachment| attachment.kind), node) {
            (Ok(at), Some(node)) => self.attachments[range.start + at].node = node,
            (Ok(at), None) => {
                self.attached_to.remove(range.start + at);
                self.attachments.remove(range.start + at);
            }
            (Err(at), Some(node)) => {
                self.attached_to.insert(range.start + at, inst);
                self.attachments.insert(range.start + at, Attachment { kind, node });
            }
            (Err(_), None) => {}
        }
    }
}

/// Changing in place.
impl Body {
    /// Replaces an instruction, and keeps its operands, name and metadata.
    pub fn set_inst(&mut self, id: InstId, inst: Inst) {
        self.insts[id.0 as usize] = Inst { operands: self[id].operands, ..inst };
    }

    /// The operands of an instruction, to be changed.
    pub fn operands_mut(&mut self, id: InstId) -> &mut [Value] {
        let (start, len) = (self[id].operands as usize, self.operands(self[id]).len());
        &mut self.pool[start..][..len]
    }

    /// Gives an instruction other operands.
    pub fn set_operands(&mut self, id: InstId, operands: &[Value]) {
        self.insts[id.0 as usize].operands = self.push_list(operands);
    }

    /// Gives the debug record at `index` of [`records`](Self::records) other operands.
    pub fn set_record_operands(&mut self, index: usize, operands: &[Value]) {
        self.records[index].operands = self.push_list(operands);
    }

    /// Passes every operand through `replace`: those of instructions and records, and those inside metadata.
    /// It may also see operands that are no longer used.
    #[inline]
    pub fn map_values(&mut self, mut replace: impl FnMut(Value) -> Value) {
        let operands = self.pool.iter_mut().filter(|value| unpack(value.0).0 != tag::NULL);
        operands.for_each(|value| *value = replace(*value));
        self.use_list_orders.iter_mut().for_each(|order| order.value = replace(order.value));
    }

    /// Replaces each [`Value::placeholder`] by the definition of its number.
    pub fn resolve_placeholders(&mut self, definitions: &[Value]) {
        let Some(last) = definitions.len().checked_sub(1) else { return };
        // Placeholders lie at random among the operands, so a branch would be mispredicted at most of them.
        let resolve = |value: &mut Value| {
            let number = value.0.wrapping_sub(Value::placeholder(0).0) as usize;
            *value = std::hint::select_unpredictable(number <= last, definitions[number.min(last)], *value);
        };
        self.pool.iter_mut().chain(self.use_list_orders.iter_mut().map(|order| &mut order.value)).for_each(resolve);
    }

    /// Passes the `!dbg` of each instruction through `replace`.
    pub fn map_locations(&mut self, mut replace: impl FnMut(NodeId) -> Option<NodeId>) {
        for location in &mut self.locations {
            *location = location.as_node().and_then(&mut replace).map_or(Md::NULL, Md::from);
        }
    }

    /// Passes each attachment other than `!dbg` through `replace`, which removes it by giving `None`.
    pub fn map_attachments(&mut self, mut replace: impl FnMut(InstId, Attachment) -> Option<Attachment>) {
        let mut all: Vec<_> =
            self.all_attachments().filter_map(|(inst, old)| Some((inst, replace(inst, old)?))).collect();
        all.sort_by_key(|&(inst, attachment)| (inst, attachment.kind));
        (self.attached_to, self.attachments) = all.into_iter().unzip();
    }

    /// Removes every debug record.
    pub fn clear_records(&mut self) {
        self.records.clear();
    }
}

#[inline]
fn set_sparse<T: Copy>(table: &mut Vec<T>, inst: InstId, entry: T, absent: T) {
    let index = inst.0 as usize;
    if let Some(slot) = table.get_mut(index) {
        *slot = entry;
    } else {
        if table.len() < index {
            table.resize(index, absent);
        }
        table.push(entry);
    }
}
