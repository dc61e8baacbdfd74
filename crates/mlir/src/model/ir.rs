//! Operations, regions, blocks and values, in flat arrays.

use super::{Attr, OpName, Type};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::Range;

/// An operation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Op(u32);
entity_impl!(Op, "op");

/// A list of blocks that an operation holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Region(u32);
entity_impl!(Region, "region");

/// A list of operations, with arguments.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block(u32);
entity_impl!(Block, "block");

/// The result of an operation, or the argument of a block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(u32);
entity_impl!(Value, "value");

/// What defines a [`Value`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// It is a result of this operation.
    Op(Op),
    /// It is an argument of this block.
    Block(Block),
}

/// An argument of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Argument {
    /// Its value.
    pub value: Value,
    /// Its location.
    pub location: Attr,
}

/// The order in which MLIR lists the uses of a value in memory, as bytecode stores it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UseOrder {
    /// Whether `indices` are pairs of an old and a new position, and not a whole permutation.
    pub pairs: bool,
    /// The positions.
    pub indices: Box<[u32]>,
}

/// Some neighbouring items of a pool.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Run {
    pub start: u32,
    pub len: u32,
}

impl Run {
    pub fn between(start: usize, end: usize) -> Self {
        Self { start: start as u32, len: (end - start) as u32 }
    }

    /// Appends `items` to `pool`, and says where they lie.
    pub fn append<T>(pool: &mut Vec<T>, items: impl IntoIterator<Item = T>) -> Self {
        let start = pool.len();
        pool.extend(items);
        Self::between(start, pool.len())
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }

    fn after(self, shift: usize) -> Self {
        Self { start: self.start + shift as u32, ..self }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct OpData {
    pub name: OpName,
    pub location: Attr,
    pub attributes: Attr,
    pub properties: PackedOption<Attr>,
    /// Values, which have neighbouring ids.
    pub results: Run,
    pub operands: Run,
    /// An index into [`Ir::links`]. Most operations have no successors or regions, and share the first.
    pub links: u32,
    /// Where the operation starts in the text that it was read from.
    pub offset: u32,
    pub block: PackedOption<Block>,
    pub previous: PackedOption<Op>,
    pub next: PackedOption<Op>,
}

const _: () = assert!(size_of::<OpData>() == 52 && size_of::<ValueData>() == 8);

impl OpData {
    /// An operation that has nothing but a name.
    pub fn new(name: OpName) -> Self {
        let (properties, results, operands, block, previous, next) = Default::default();
        let (location, attributes) = (Attr::UNKNOWN_LOCATION, Attr::EMPTY_DICTIONARY);
        Self { name, location, attributes, properties, results, operands, links: 0, offset: 0, block, previous, next }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Links {
    pub successors: Run,
    pub regions: Run,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct RegionData {
    pub blocks: SmallVec<[Block; 4]>,
    pub op: PackedOption<Op>,
    /// Its position among the operation's regions.
    pub index: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BlockData {
    pub arguments: Run,
    pub first: PackedOption<Op>,
    pub last: PackedOption<Op>,
    pub region: PackedOption<Region>,
    /// Its position among the region's blocks.
    pub index: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ValueData {
    pub ty: Type,
    /// The index of the operation or block, doubled, and one more for a block.
    owner: u32,
}

impl ValueData {
    pub fn new(ty: Type, owner: Owner) -> Self {
        match owner {
            Owner::Op(op) => Self { ty, owner: op.0 << 1 },
            Owner::Block(block) => Self { ty, owner: block.0 << 1 | 1 },
        }
    }

    fn owner(self) -> Owner {
        if self.owner & 1 == 0 { Owner::Op(Op(self.owner >> 1)) } else { Owner::Block(Block(self.owner >> 1)) }
    }
}

/// The operations, regions, blocks and values of a module.
///
/// Ids stay valid across edits. Their numbers mean nothing, and may differ from one reading of a file to the next.
#[derive(Clone, Debug)]
pub struct Ir {
    pub(crate) ops: Vec<OpData>,
    pub(crate) links: Vec<Links>,
    pub(crate) regions: Vec<RegionData>,
    pub(crate) blocks: Vec<BlockData>,
    pub(crate) values: Vec<ValueData>,
    pub(crate) operand_pool: Vec<Value>,
    pub(crate) successor_pool: Vec<Block>,
    pub(crate) region_pool: Vec<Region>,
    pub(crate) argument_pool: Vec<Argument>,
    pub(crate) use_orders: FxHashMap<Value, UseOrder>,
}

/// How far the ids of one [`Ir`] moved when another absorbed it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Shift {
    ops: u32,
    regions: u32,
    blocks: u32,
    values: u32,
    pub arguments: usize,
}

impl Shift {
    pub fn op(self, op: Op) -> Op {
        Op(op.0 + self.ops)
    }

    pub fn region(self, region: Region) -> Region {
        Region(region.0 + self.regions)
    }

    pub fn block(self, block: Block) -> Block {
        Block(block.0 + self.blocks)
    }

    fn value(self, value: Value) -> Value {
        Value(value.0 + self.values)
    }
}

impl Ir {
    /// The block that holds the file's outermost operations: usually one `builtin.module`.
    pub const TOP: Block = Block(0);

    pub(crate) fn new() -> Self {
        let (ops, regions, blocks, values, use_orders) = Default::default();
        let (operand_pool, successor_pool, region_pool, argument_pool) = Default::default();
        let links = vec![Links::default()];
        let mut ir = Self {
            ops,
            links,
            regions,
            blocks,
            values,
            operand_pool,
            successor_pool,
            region_pool,
            argument_pool,
            use_orders,
        };
        let top = ir.add_region();
        ir.add_block(top);
        ir
    }

    /// Makes room for about `ops` more operations. Memory that is never touched costs nothing.
    pub(crate) fn reserve(&mut self, ops: usize) {
        self.ops.reserve(ops);
        self.values.reserve(ops);
        self.operand_pool.reserve(ops * 2);
    }

    /// Copies in everything that `other` holds, attached to nothing. Both use the same context.
    pub(crate) fn absorb(&mut self, other: &Self) -> Shift {
        let [ops, regions, blocks, values] =
            [self.ops.len(), self.regions.len(), self.blocks.len(), self.values.len()].map(|len| len as u32);
        let shift = Shift { ops, regions, blocks, values, arguments: self.argument_pool.len() };
        let moved = |op: PackedOption<Op>| op.map(|op| shift.op(op)).into();
        self.ops.extend(other.ops.iter().map(|op| OpData {
            results: op.results.after(values as usize),
            operands: op.operands.after(self.operand_pool.len()),
            links: if op.links == 0 { 0 } else { op.links + self.links.len() as u32 },
            block: op.block.map(|block| shift.block(block)).into(),
            previous: moved(op.previous),
            next: moved(op.next),
            ..*op
        }));
        self.links.extend(other.links.iter().map(|links| Links {
            successors: links.successors.after(self.successor_pool.len()),
            regions: links.regions.after(self.region_pool.len()),
        }));
        self.regions.extend(other.regions.iter().map(|region| RegionData {
            blocks: region.blocks.iter().map(|&block| shift.block(block)).collect(),
            op: moved(region.op),
            index: region.index,
        }));
        self.blocks.extend(other.blocks.iter().map(|block| BlockData {
            arguments: block.arguments.after(shift.arguments),
            first: moved(block.first),
            last: moved(block.last),
            region: block.region.map(|region| shift.region(region)).into(),
            index: block.index,
        }));
        self.values.extend(other.values.iter().map(|value| match value.owner() {
            Owner::Op(op) => ValueData::new(value.ty, Owner::Op(shift.op(op))),
            Owner::Block(block) => ValueData::new(value.ty, Owner::Block(shift.block(block))),
        }));
        self.operand_pool.extend(other.operand_pool.iter().map(|&value| shift.value(value)));
        self.successor_pool.extend(other.successor_pool.iter().map(|&block| shift.block(block)));
        self.region_pool.extend(other.region_pool.iter().map(|&region| shift.region(region)));
        self.argument_pool
            .extend(other.argument_pool.iter().map(|old| Argument { value: shift.value(old.value), ..*old }));
        self.use_orders.extend(other.use_orders.iter().map(|(&value, order)| (shift.value(value), order.clone())));
        shift
    }

    #[inline]
    pub(crate) fn op(&self, op: Op) -> &OpData {
        &self.ops[op.index()]
    }

    #[inline]
    pub(crate) fn op_mut(&mut self, op: Op) -> &mut OpData {
        &mut self.ops[op.index()]
    }

    /// An operation's name.
    #[inline]
    pub fn name(&self, op: Op) -> OpName {
        self.op(op).name
    }

    /// An operation's location.
    #[inline]
    pub fn location(&self, op: Op) -> Attr {
        self.op(op).location
    }

    /// The dictionary of an operation's attributes that are not properties.
    #[inline]
    pub fn attributes(&self, op: Op) -> Attr {
        self.op(op).attributes
    }

    /// An operation's properties: nearly always a dictionary, or opaque when no table describes them.
    #[inline]
    pub fn properties(&self, op: Op) -> Option<Attr> {
        self.op(op).properties.expand()
    }

    /// The values that an operation defines.
    #[inline]
    pub fn results(&self, op: Op) -> impl ExactSizeIterator<Item = Value> + Clone + use<> {
        self.op(op).results.range().map(Value::new)
    }

    /// The values that an operation uses.
    #[inline]
    pub fn operands(&self, op: Op) -> &[Value] {
        &self.operand_pool[self.op(op).operands.range()]
    }

    /// The blocks that an operation may pass control to.
    #[inline]
    pub fn successors(&self, op: Op) -> &[Block] {
        &self.successor_pool[self.links[self.op(op).links as usize].successors.range()]
    }

    /// The regions that an operation holds.
    #[inline]
    pub fn regions(&self, op: Op) -> &[Region] {
        &self.region_pool[self.links[self.op(op).links as usize].regions.range()]
    }

    /// The blocks of a region, the entry block first.
    #[inline]
    pub fn blocks(&self, region: Region) -> &[Block] {
        &self.regions[region.index()].blocks
    }

    /// A block's arguments.
    #[inline]
    pub fn arguments(&self, block: Block) -> &[Argument] {
        &self.argument_pool[self.blocks[block.index()].arguments.range()]
    }

    /// A block's operations, in order.
    #[inline]
    pub fn ops(&self, block: Block) -> impl Iterator<Item = Op> + Clone {
        std::iter::successors(self.blocks[block.index()].first.expand(), |&op| self.next_op(op))
    }

    /// A block's last operation.
    #[inline]
    pub fn last_op(&self, block: Block) -> Option<Op> {
        self.blocks[block.index()].last.expand()
    }

    /// The operation after `op` in its block.
    #[inline]
    pub fn next_op(&self, op: Op) -> Option<Op> {
        self.op(op).next.expand()
    }

    /// The block that an operation is in.
    #[inline]
    pub fn parent_block(&self, op: Op) -> Option<Block> {
        self.op(op).block.expand()
    }

    /// The region that a block is in.
    #[inline]
    pub fn parent_region(&self, block: Block) -> Option<Region> {
        self.blocks[block.index()].region.expand()
    }

    /// The operation that holds a region.
    #[inline]
    pub fn region_op(&self, region: Region) -> Option<Op> {
        self.regions[region.index()].op.expand()
    }

    /// The operation that `op` is directly within.
    pub fn parent_op(&self, op: Op) -> Option<Op> {
        self.region_op(self.parent_region(self.parent_block(op)?)?)
    }

    /// A block's position in its region.
    #[inline]
    pub fn block_index(&self, block: Block) -> usize {
        self.blocks[block.index()].index as usize
    }

    /// A value's type.
    #[inline]
    pub fn value_type(&self, value: Value) -> Type {
        self.values[value.index()].ty
    }

    /// What defines a value.
    #[inline]
    pub fn owner(&self, value: Value) -> Owner {
        self.values[value.index()].owner()
    }

    /// The block that a value is defined in, unless its operation is in none.
    #[inline]
    pub fn defining_block(&self, value: Value) -> Option<Block> {
        match self.owner(value) {
            Owner::Op(op) => self.parent_block(op),
            Owner::Block(block) => Some(block),
        }
    }

    /// The order of a value's uses, if the bytecode gave one and no edit has changed them since.
    pub fn use_order(&self, value: Value) -> Option<&UseOrder> {
        self.use_orders.get(&value)
    }
}
