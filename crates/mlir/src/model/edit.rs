//! Building and changing operations.

use super::ir::{BlockData, Links, RegionData};
use super::{
    Argument, Attr, AttrKind, Block, Ir, Module, Op, OpData, OpName, Owner, Region, Run, Type, Value, ValueData,
};
use cranelift_entity::EntityRef;

/// The parts of an operation to be made. Fill the rest with `..NewOp::named(name)`.
#[derive(Clone, Copy, Debug)]
pub struct NewOp<'a> {
    /// Its name.
    pub name: OpName,
    /// Its location.
    pub location: Attr,
    /// The values that it uses.
    pub operands: &'a [Value],
    /// The types of the values that it defines.
    pub result_types: &'a [Type],
    /// The blocks that it may pass control to.
    pub successors: &'a [Block],
    /// How many empty regions it has.
    pub regions: usize,
}

impl NewOp<'_> {
    /// An operation with nothing but a name.
    pub const fn named(name: OpName) -> Self {
        Self { name, location: Attr::UNKNOWN_LOCATION, operands: &[], result_types: &[], successors: &[], regions: 0 }
    }
}

impl Ir {
    /// The id that the next operation will have.
    pub(crate) fn upcoming_op(&self) -> Op {
        Op::new(self.ops.len())
    }

    /// Adds an operation at the end of `block`.
    #[inline]
    pub(crate) fn push_op(&mut self, block: Block, data: OpData) -> Op {
        let op = self.upcoming_op();
        let home = &mut self.blocks[block.index()];
        let previous = std::mem::replace(&mut home.last, op.into());
        match previous.expand() {
            Some(previous) => self.ops[previous.index()].next = op.into(),
            None => home.first = op.into(),
        }
        self.ops.push(OpData { block: block.into(), previous, ..data });
        op
    }

    /// Gives an operation its successors, which lie in the pool, and its regions.
    pub(crate) fn link(&mut self, op: Op, successors: Run, regions: &[Region]) {
        for (index, region) in regions.iter().enumerate() {
            let data = &mut self.regions[region.index()];
            (data.op, data.index) = (op.into(), index as u32);
        }
        let links = Links { successors, regions: Run::append(&mut self.region_pool, regions.iter().copied()) };
        self.op_mut(op).links = self.links.len() as u32;
        self.links.push(links);
    }

    /// Gives an operation that has its successors already its regions.
    pub(crate) fn link_regions(&mut self, op: Op, regions: &[Region]) {
        self.link(op, self.links[self.op(op).links as usize].successors, regions);
    }

    pub(crate) fn add_region(&mut self) -> Region {
        self.regions.push(RegionData::default());
        Region::new(self.regions.len() - 1)
    }

    pub(crate) fn add_detached_block(&mut self) -> Block {
        self.blocks.push(BlockData::default());
        Block::new(self.blocks.len() - 1)
    }

    pub(crate) fn attach_block(&mut self, region: Region, block: Block) {
        let (blocks, data) = (&mut self.regions[region.index()].blocks, &mut self.blocks[block.index()]);
        (data.region, data.index) = (region.into(), blocks.len() as u32);
        blocks.push(block);
    }

    /// Adds an empty block at the end of a region.
    pub fn add_block(&mut self, region: Region) -> Block {
        let block = self.add_detached_block();
        self.attach_block(region, block);
        block
    }

    /// Adds an argument after a block's others.
    pub fn add_argument(&mut self, block: Block, ty: Type, location: Attr) -> Value {
        let value = Value::new(self.values.len());
        self.values.push(ValueData::new(ty, Owner::Block(block)));
        let run = &mut self.blocks[block.index()].arguments;
        if run.range().end != self.argument_pool.len() {
            let start = self.argument_pool.len() as u32;
            self.argument_pool.extend_from_within(run.range());
            run.start = start;
        }
        run.len += 1;
        self.argument_pool.push(Argument { value, location });
        value
    }

    /// Makes an operation at the end of `block`.
    pub fn append(&mut self, block: Block, new: NewOp<'_>) -> Op {
        let owner = Owner::Op(self.upcoming_op());
        let results = Run::append(&mut self.values, new.result_types.iter().map(|&ty| ValueData::new(ty, owner)));
        let op = self.push_op(block, OpData { location: new.location, results, ..OpData::new(new.name) });
        self.set_operands(op, new.operands);
        if !new.successors.is_empty() || new.regions > 0 {
            let successors = Run::append(&mut self.successor_pool, new.successors.iter().copied());
            let regions: Vec<_> = (0..new.regions).map(|_| self.add_region()).collect();
            self.link(op, successors, &regions);
        }
        op
    }

    /// Takes an operation out of its block. It can be put back with [`move_to`](Self::move_to).
    pub fn remove(&mut self, op: Op) {
        if !self.use_orders.is_empty() {
            let used: Vec<_> = self.walk_op(op).ops().flat_map(|user| self.operands(user)).copied().collect();
            self.forget_use_orders(&used);
        }
        let data = self.op_mut(op);
        let (Some(block), previous, next) = (data.block.take(), data.previous.take(), data.next.take()) else { return };
        self.join(block, previous, next);
    }

    /// Removes an operation and all that is within it for good. None of them has a
    /// [`parent_block`](Self::parent_block) afterwards.
    pub fn erase(&mut self, op: Op) {
        let within: Vec<_> = self.walk_op(op).ops().collect();
        within.into_iter().rev().for_each(|op| self.remove(op));
    }

    /// Whether `inner` is `outer`, or lies within it at any depth.
    pub fn is_within(&self, inner: Op, outer: Op) -> bool {
        std::iter::successors(Some(inner), |&op| self.parent_op(op)).any(|op| op == outer)
    }

    /// Makes `first` and `second` neighbours in `block`. `None` stands for the block's start or end.
    fn join(&mut self, block: Block, first: Option<Op>, second: Option<Op>) {
        match first {
            Some(first) => self.op_mut(first).next = second.into(),
            None => self.blocks[block.index()].first = second.into(),
        }
        match second {
            Some(second) => self.op_mut(second).previous = first.into(),
            None => self.blocks[block.index()].last = first.into(),
        }
    }

    /// Moves an operation into `block`: before `before`, or to the end.
    ///
    /// # Panics
    /// If `before` is not another operation of `block`, or `block` lies within `op`.
    pub fn move_to(&mut self, op: Op, block: Block, before: Option<Op>) {
        assert!(before.is_none_or(|before| before != op && self.parent_block(before) == Some(block)), "no such place");
        let holder = self.parent_region(block).and_then(|region| self.region_op(region));
        assert!(holder.is_none_or(|holder| !self.is_within(holder, op)), "an operation cannot hold itself");
        self.remove(op);
        let previous = before.map_or(self.last_op(block), |before| self.op(before).previous.expand());
        self.op_mut(op).block = block.into();
        self.join(block, previous, Some(op));
        self.join(block, Some(op), before);
    }

    fn forget_use_orders(&mut self, values: &[Value]) {
        for value in values {
            self.use_orders.remove(value);
        }
    }

    /// Replaces all the operands of an operation.
    pub fn set_operands(&mut self, op: Op, operands: &[Value]) {
        let old = self.op(op).operands;
        for value in self.operand_pool[old.range()].iter().chain(operands) {
            self.use_orders.remove(value);
        }
        if old.len as usize == operands.len() {
            self.operand_pool[old.range()].copy_from_slice(operands);
        } else {
            self.op_mut(op).operands = Run::append(&mut self.operand_pool, operands.iter().copied());
        }
    }

    /// Replaces one operand of an operation.
    ///
    /// # Panics
    /// If it has none at `position`.
    pub fn set_operand(&mut self, op: Op, position: usize, value: Value) {
        let operands = self.op(op).operands.range();
        let old = std::mem::replace(&mut self.operand_pool[operands][position], value);
        self.forget_use_orders(&[old, value]);
    }

    /// Replaces all the successors of an operation.
    pub fn set_successors(&mut self, op: Op, successors: &[Block]) {
        let run = Run::append(&mut self.successor_pool, successors.iter().copied());
        let regions = self.regions(op).to_vec();
        self.link(op, run, &regions);
    }

    /// Makes every operation that uses `old` use `new`. It looks at all the operands of the module.
    pub fn replace_uses(&mut self, old: Value, new: Value) {
        self.forget_use_orders(&[old, new]);
        self.operand_pool.iter_mut().filter(|operand| **operand == old).for_each(|operand| *operand = new);
    }

    /// Every operation that uses `value`, with the position of the operand. It walks the whole module, so keep
    /// [`Uses`](super::Uses) to ask about many values.
    pub fn uses(&self, value: Value) -> impl Iterator<Item = (Op, usize)> {
        self.walk().ops().flat_map(move |op| {
            (0..).zip(self.operands(op)).filter(move |used| *used.1 == value).map(move |used| (op, used.0))
        })
    }

    /// Changes a value's type.
    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.values[value.index()].ty = ty;
    }

    /// Changes an operation's location.
    pub fn set_location(&mut self, op: Op, location: Attr) {
        self.op_mut(op).location = location;
    }

    /// Makes the location of every operation and argument unknown.
    pub fn strip_locations(&mut self) {
        self.ops.iter_mut().for_each(|op| op.location = Attr::UNKNOWN_LOCATION);
        self.argument_pool.iter_mut().for_each(|argument| argument.location = Attr::UNKNOWN_LOCATION);
    }

    /// Replaces an operation's properties. Unlike [`Module::set_attribute`], it needs no table to say that they are some.
    pub fn set_properties(&mut self, op: Op, properties: Option<Attr>) {
        self.op_mut(op).properties = properties.into();
    }
}

impl Module {
    /// Sets an operation's attribute, or with `None` removes it.
    ///
    /// It is a property if the operation has one of that name, or its dialect's table says that it may.
    pub fn set_attribute(&mut self, op: Op, name: &str, value: Option<Attr>) {
        let (context, data) = (&mut self.context, self.ir.op_mut(op));
        let properties = data.properties.expand().unwrap_or(Attr::EMPTY_DICTIONARY);
        let declared = context.layout(data.name).is_some_and(|layout| layout.has_property(name.as_bytes()));
        let is_dictionary = matches!(context.attr(properties), AttrKind::Dictionary(_));
        let is_property = is_dictionary && (declared || context.lookup(properties, name).is_some());
        let key = context.add_string(name);
        let others = context.dictionary(if is_property { properties } else { data.attributes }).iter().copied();
        let entries = others.filter(|entry| entry.0 != key).chain(value.map(|value| (key, value))).collect();
        let changed = context.add_attr(AttrKind::Dictionary(entries));
        if is_property {
            data.properties = (changed != Attr::EMPTY_DICTIONARY).then_some(changed).into();
        } else {
            data.attributes = changed;
        }
    }
}
