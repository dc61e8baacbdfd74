//! The IR section. Open regions lie on a stack of their own, so nesting needs no recursion.

use super::cursor::{Cursor, Decoded};
use super::{Indexed, properties};
use crate::bytecode::{Section, has, version};
use crate::model::{
    Argument, Attr, AttrKind, Block, Context, Ir, Op, OpData, OpName, Owner, Region, Run, Type, UseOrder, Value,
    ValueData, lock_soon,
};
use cranelift_entity::EntityRef;
use irloom_base::limits;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::ops::Range;
use std::sync::Mutex;

pub(super) type Regions = SmallVec<[Region; 4]>;

/// The isolated regions of an operation, which can be read apart from all else.
#[derive(Clone)]
pub(super) struct Unloaded {
    pub op: Op,
    pub bytes: Range<usize>,
    regions: usize,
    depth: usize,
}

/// The regions of one operation, as far as they are read.
#[derive(Default)]
struct Frame {
    /// Those still to come, last first.
    regions: Regions,
    /// The ids of the blocks of the open region, and of those among them still to come.
    blocks: Range<usize>,
    next_block: usize,
    ops_left: usize,
    /// The ids that are set aside for the values that the open region has yet to define.
    values: Range<usize>,
    /// The length of [`Scratch::visible`] before the open region, and the floor before this operation.
    outer_visible: usize,
    outer_floor: usize,
    /// Where the data around these regions ends, if they have a section to themselves.
    outer_end: Option<usize>,
}

/// What one thread keeps from one operation's regions to the next.
#[derive(Default)]
pub(super) struct Scratch {
    /// An operation's attributes and properties, by its name and their indices plus one.
    dictionaries: FxHashMap<(OpName, u64, u64), (Attr, Option<Attr>)>,
    /// The values that operands can refer to. An operand's index counts from the floor.
    visible: Vec<Value>,
}

pub(super) struct OpReader<'a, 'm> {
    cursor: Cursor<'a>,
    indexed: &'a Indexed,
    context: &'a Mutex<&'m mut Context>,
    ir: &'a mut Ir,
    scratch: &'a mut Scratch,
    frame: Frame,
    outer_frames: Vec<Frame>,
    floor: usize,
    base_depth: usize,
    /// How many more regions, blocks and values there can be, as each takes a byte.
    budget: usize,
    /// Where to note isolated regions, if they are to be left for later.
    unloaded: Option<&'a mut Vec<Unloaded>>,
}

impl<'a, 'm> OpReader<'a, 'm> {
    pub fn new(
        cursor: Cursor<'a>,
        indexed: &'a Indexed,
        context: &'a Mutex<&'m mut Context>,
        ir: &'a mut Ir,
        scratch: &'a mut Scratch,
    ) -> Self {
        scratch.visible.clear();
        let (frame, outer_frames, floor, base_depth, unloaded) = Default::default();
        Self {
            budget: cursor.remaining(),
            cursor,
            indexed,
            context,
            ir,
            scratch,
            frame,
            outer_frames,
            floor,
            base_depth,
            unloaded,
        }
    }

    /// Reads the whole section, but for the isolated regions of operations that are not modules or outermost.
    pub fn outline(mut self, unloaded: &'a mut Vec<Unloaded>) -> Decoded<()> {
        self.unloaded = Some(unloaded);
        self.frame.blocks = Ir::TOP.index()..Ir::TOP.index() + 1;
        self.run()
    }

    pub fn regions(mut self, unloaded: &Unloaded) -> Decoded<Regions> {
        self.base_depth = unloaded.depth;
        let regions = self.new_regions(unloaded.regions)?;
        self.frame.regions = regions.iter().rev().copied().collect();
        self.run().map(|()| regions)
    }

    fn run(&mut self) -> Decoded<()> {
        loop {
            if self.frame.ops_left > 0 {
                self.frame.ops_left -= 1;
                self.operation()?;
            } else if self.frame.next_block < self.frame.blocks.end {
                self.block()?;
            } else if !self.frame.values.is_empty() {
                return Err(self
                    .cursor
                    .damage(format!("a region defines {} values fewer than it announced", self.frame.values.len())));
            } else {
                self.scratch.visible.truncate(self.frame.outer_visible);
                if let Some(region) = self.frame.regions.pop() {
                    self.region(region)?;
                    continue;
                }
                let Some(outer) = self.outer_frames.pop() else { return self.cursor.finish() };
                let inner = std::mem::replace(&mut self.frame, outer);
                self.floor = inner.outer_floor;
                if let Some(end) = inner.outer_end {
                    self.cursor.finish()?;
                    self.cursor.data = &self.indexed.file.bytes[..end];
                }
            }
        }
    }

    fn spend(&mut self, count: usize) -> Decoded<usize> {
        let left = self.budget.checked_sub(count);
        self.budget = left.ok_or_else(|| {
            self.cursor.damage("more regions, blocks and values are announced than the section can hold")
        })?;
        Ok(count)
    }

    fn new_regions(&mut self, count: usize) -> Decoded<Regions> {
        Ok((0..self.spend(count)?).map(|_| self.ir.add_region()).collect())
    }

    fn region(&mut self, region: Region) -> Decoded<()> {
        let block_count = self.cursor.count()?;
        let value_count = if block_count > 0 { self.cursor.count()? } else { 0 };
        self.spend(block_count + value_count)?;
        self.frame.next_block = self.ir.blocks.len();
        (0..block_count).for_each(|_| _ = self.ir.add_block(region));
        self.frame.blocks = self.frame.next_block..self.ir.blocks.len();
        // The values get their ids now, so that a use before the definition needs no mending.
        self.frame.values = self.ir.values.len()..self.ir.values.len() + value_count;
        self.ir.values.resize(self.frame.values.end, ValueData::new(Type::NONE, Owner::Block(Ir::TOP)));
        self.scratch.visible.extend(self.frame.values.clone().map(Value::new));
        Ok(())
    }

    /// Takes the ids of the next `count` values of the region.
    #[inline]
    fn define(&mut self, count: usize) -> Decoded<Range<usize>> {
        if count > self.frame.values.len() {
            return Err(self.cursor.damage("a region defines more values than it announced"));
        }
        self.frame.values.start += count;
        Ok(self.frame.values.start - count..self.frame.values.start)
    }

    #[inline]
    fn location(&mut self) -> Decoded<Attr> {
        self.cursor
            .pick(&self.indexed.locations, "attribute")?
            .expand()
            .ok_or_else(|| self.cursor.damage("expected a location"))
    }

    fn block(&mut self) -> Decoded<()> {
        let (block, version) = (Block::new(self.frame.next_block), self.indexed.file.version);
        self.frame.next_block += 1;
        let (op_count, has_arguments) = self.cursor.flagged()?;
        self.frame.ops_left = self.cursor.bounded(op_count)?;
        if !has_arguments {
            return Ok(());
        }
        let (count, start) = (self.cursor.count()?, self.ir.argument_pool.len());
        let values = self.define(count)?;
        for value in values.clone() {
            let (index, has_location) =
                self.cursor.flagged_if(version >= version::OPTIONAL_ARGUMENT_LOCATIONS, true)?;
            self.ir.values[value] =
                ValueData::new(*self.cursor.item(&self.indexed.types, index, "type")?, Owner::Block(block));
            let location = if has_location { self.location()? } else { Attr::UNKNOWN_LOCATION };
            self.ir.argument_pool.push(Argument { value: Value::new(value), location });
        }
        self.ir.blocks[block.index()].arguments = Run::between(start, self.ir.argument_pool.len());
        if version >= version::USE_ORDERS && self.cursor.byte()? != 0 { self.use_orders(values) } else { Ok(()) }
    }

    #[inline]
    fn operation(&mut self) -> Decoded<()> {
        let name = self.cursor.pick(&self.indexed.op_names, "operation name")?;
        let parts = self.cursor.byte()?;
        if parts & !self.indexed.possible_parts != 0 {
            return Err(self.cursor.damage("an operation has parts that this version does not have"));
        }
        let mut data = OpData { location: self.location()?, ..OpData::new(name) };
        if parts & (has::ATTRIBUTES | has::PROPERTIES) != 0 {
            let mut index_if = |part| {
                if parts & part == 0 { Ok(0) } else { self.cursor.varint().map(|index| index.saturating_add(1)) }
            };
            let key = (name, index_if(has::ATTRIBUTES)?, index_if(has::PROPERTIES)?);
            let (attributes, properties) =
                self.scratch.dictionaries.get(&key).copied().map_or_else(|| self.dictionaries(key), Ok)?;
            (data.attributes, data.properties) = (attributes, properties.into());
        }
        if parts & has::RESULTS != 0 {
            let (count, owner) = (self.cursor.count()?, Owner::Op(self.ir.upcoming_op()));
            let values = self.define(count)?;
            data.results = Run::between(values.start, values.end);
            for value in &mut self.ir.values[values] {
                *value = ValueData::new(self.cursor.pick(&self.indexed.types, "type")?, owner);
            }
        }
        if parts & has::OPERANDS != 0 {
            let (start, visible) = (self.ir.operand_pool.len(), &self.scratch.visible[self.floor..]);
            for _ in 0..self.cursor.count()? {
                self.ir.operand_pool.push(self.cursor.pick(visible, "value")?);
            }
            data.operands = Run::between(start, self.ir.operand_pool.len());
        }
        let op = self.ir.push_op(Block::new(self.frame.next_block - 1), data);
        if parts & (has::SUCCESSORS | has::USE_ORDERS | has::REGIONS) == 0 {
            Ok(())
        } else {
            self.rare_parts(op, parts)
        }
    }

    fn rare_parts(&mut self, op: Op, parts: u8) -> Decoded<()> {
        if parts & has::SUCCESSORS != 0 {
            let (start, blocks) = (self.ir.successor_pool.len(), self.frame.blocks.clone());
            for _ in 0..self.cursor.count()? {
                let index = self.cursor.u32()?;
                let block = blocks
                    .clone()
                    .nth(index as usize)
                    .ok_or_else(|| self.cursor.no_such("block", index.into(), blocks.len()))?;
                self.ir.successor_pool.push(Block::new(block));
            }
            self.ir.link(op, Run::between(start, self.ir.successor_pool.len()), &[]);
        }
        if parts & has::USE_ORDERS != 0 {
            self.use_orders(self.ir.op(op).results.range())?;
        }
        if parts & has::REGIONS != 0 { self.enter_regions(op) } else { Ok(()) }
    }

    fn enter_regions(&mut self, op: Op) -> Decoded<()> {
        let (count, isolated) = self.cursor.flagged()?;
        let (count, depth) = (self.cursor.bounded(count)?, self.base_depth + self.outer_frames.len());
        if depth > limits::NESTING as usize {
            return Err(self.cursor.damage(format!("regions are nested more than {} deep", limits::NESTING)));
        }
        let mut frame =
            Frame { outer_visible: self.scratch.visible.len(), outer_floor: self.floor, ..Frame::default() };
        if isolated && self.indexed.file.version >= version::REGION_SECTIONS {
            let bytes = self.cursor.nested_section(Section::Ir)?;
            if let Some(unloaded) =
                self.unloaded.as_mut().filter(|_| depth > 0 && self.ir.name(op) != self.indexed.module_name)
            {
                unloaded.push(Unloaded { op, bytes, regions: count, depth: depth + 1 });
                return Ok(());
            }
            frame.outer_end = Some(self.cursor.data.len());
            self.cursor = self.indexed.file.cursor(Section::Ir, bytes);
        }
        if isolated {
            self.floor = self.scratch.visible.len();
        }
        frame.regions = self.new_regions(count)?;
        self.ir.link_regions(op, &frame.regions);
        frame.regions.reverse();
        self.outer_frames.push(std::mem::replace(&mut self.frame, frame));
        Ok(())
    }

    fn use_orders(&mut self, values: Range<usize>) -> Decoded<()> {
        let several = values.len() > 1;
        for _ in 0..if several { self.cursor.count()? } else { 1 } {
            let index = if several { self.cursor.u32()? } else { 0 };
            let value = values
                .clone()
                .nth(index as usize)
                .ok_or_else(|| self.cursor.no_such("value", index.into(), values.len()))?;
            let (count, pairs) = self.cursor.flagged()?;
            let indices = (0..self.cursor.bounded(count)?).map(|_| self.cursor.u32()).collect::<Decoded<_>>()?;
            self.ir.use_orders.insert(Value::new(value), UseOrder { pairs, indices });
        }
        Ok(())
    }

    #[inline(never)]
    fn dictionaries(&mut self, key: (OpName, u64, u64)) -> Decoded<(Attr, Option<Attr>)> {
        let (name, indexed, context) = (key.0, self.indexed, &mut **lock_soon(self.context));
        let attributes = key
            .1
            .checked_sub(1)
            .map_or(Ok(&Attr::EMPTY_DICTIONARY), |index| self.cursor.item(&indexed.attrs, index, "attribute"))?;
        if !matches!(context.attr(*attributes), AttrKind::Dictionary(_)) {
            return Err(self.cursor.damage("expected a dictionary of attributes"));
        }
        let bytes = key
            .2
            .checked_sub(1)
            .map(|index| self.cursor.item(&indexed.properties, index, "properties entry"))
            .transpose()?;
        let properties = bytes.map(|bytes| properties::read(context, indexed, name, bytes.clone())).transpose()?;
        let mut both = context.gather_properties(name, *attributes, properties);
        if let Some(noted) = indexed.noted_properties.get(&name) {
            both = context.move_to_properties(both.0, both.1, |key| noted.contains(key));
        }
        self.scratch.dictionaries.insert(key, both);
        Ok(both)
    }
}
