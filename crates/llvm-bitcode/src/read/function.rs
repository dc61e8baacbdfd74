//! A function's block: its values, its operands and the blocks inside it.

use super::Tables;
use super::constants::{self, Slot};
use super::fields::{Fields, Read};
use super::metadata::MetadataReader;
use super::types::Typed;
use crate::bitstream::{Block, BlockSpan, Entry, Fault, malformed, unknown};
use crate::codes::{block, function as code, use_list};
use crate::file::{Failure, each_record, room_for_fields};
use irloom_base::parallel::lock;
use irloom_llvm_ir::layout::Layouts;
use irloom_llvm_ir::{
    Attachment, BlockId, Body, Bundle, ConstId, EntityRef, Inst, InstId, KindId, Module, NodeId, Origin, RecordKind,
    SignatureId, TypeId, UseListOrder, Value,
};
use rustc_hash::FxHashMap;

pub const UNDEFINED: Fault = malformed!("a record is about a value that is not defined");

/// What a function's block gives.
pub struct Decoded {
    pub body: Box<Body>,
    pub attachments: Vec<Attachment>,
    /// The personality that a `landingpad` named, before LLVM 3.7.
    pub personality: Option<ConstId>,
}

/// One thread's reader of bodies. Its storage serves one function after another.
pub struct FunctionReader<'r> {
    pub module: &'r Module,
    pub tables: &'r Tables<'r>,
    pub metadata: MetadataReader<'r>,
    pub layouts: Layouts<'r>,
    /// The module's values, and then the function's.
    pub values: Vec<Slot>,
    /// One more than the largest number that has been named before its definition.
    awaited: usize,
    pub body: Body,
    block_count: u64,
    is_open: bool,
    /// How many names its block of names has given, once that is read.
    pub name_count: Option<usize>,
    /// The instruction of each record that gave one.
    insts: Vec<InstId>,
    location: Option<NodeId>,
    attachments: Vec<Attachment>,
    pub personality: Option<ConstId>,

    pub operands: Vec<Value>,
    /// The bundles of the call that comes next.
    pub bundles: Vec<Bundle>,
    pub bundle_inputs: Vec<Value>,
    pub signatures: FxHashMap<[u64; 3], SignatureId>,
}

impl Drop for FunctionReader<'_> {
    fn drop(&mut self) {
        lock(&self.tables.spare_values).push(std::mem::take(&mut self.values));
    }
}

impl<'r> FunctionReader<'r> {
    pub fn new(metadata: MetadataReader<'r>) -> Self {
        let (module, tables) = (metadata.module, metadata.tables);
        let spare_values = lock(&tables.spare_values).pop();
        Self {
            module,
            tables,
            metadata,
            layouts: Layouts::new(module),
            values: spare_values.unwrap_or_else(|| tables.values.clone()),
            awaited: 0,
            body: Body::default(),
            block_count: 0,
            is_open: false,
            name_count: None,
            insts: Vec::new(),
            location: None,
            attachments: Vec::new(),
            personality: None,
            operands: Vec::new(),
            bundles: Vec::new(),
            bundle_inputs: Vec::new(),
            signatures: FxHashMap::default(),
        }
    }

    pub fn read(&mut self, span: BlockSpan, ty: Typed) -> Result<Decoded, Failure> {
        self.start(ty);
        let (mut block, mut fields) = (self.tables.open(span), room_for_fields());
        loop {
            let result = match block.next(&mut fields) {
                Ok(Entry::Record(code)) => self.record(code, Fields(&fields)),
                Ok(Entry::Block(inner)) => Ok(self.inner_block(self.tables.open(inner), &mut fields)?),
                Ok(Entry::End) => return self.finish().map_err(|fault| Failure::in_block(span, fault)),
                Err(fault) => Err(fault),
            };
            result.map_err(|fault| Failure { fault, offset: block.offset(), block: span.id })?;
        }
    }

    fn start(&mut self, ty: Typed) {
        self.values.truncate(self.tables.values.len());
        self.metadata.scope.clear();
        self.body.clear();
        self.insts.clear();
        self.bundles.clear();
        self.bundle_inputs.clear();
        (self.awaited, self.block_count, self.is_open, self.name_count, self.location) = (0, 0, false, None, None);
        for (position, param) in self.module.types.children(ty.ty).enumerate().skip(1) {
            let shape = self.tables.types.child(ty.shape, position);
            self.values.push(Slot { value: self.body.push_argument(param), ty: param, shape });
        }
    }

    fn finish(&mut self) -> Read<Decoded> {
        let first = self.tables.values.len();
        if self.is_open
            || self.body.blocks().len() as u64 != self.block_count
            || self.block_count == 0
            || !self.bundles.is_empty()
        {
            return Err(malformed!("a function does not have the blocks that it said"));
        } else if self.awaited.max(self.metadata.scope.largest_local) > self.values.len() || self.body.is_over_limit() {
            return Err(malformed!("an operand is a value that is not defined"));
        }
        if self.awaited.max(self.metadata.scope.largest_local) > 0 {
            self.operands.clear();
            self.operands.extend(self.values[first..].iter().map(|slot| slot.value));
            self.body.resolve_placeholders(&self.operands);
        }
        self.number_repeated_names();
        Ok(Decoded {
            body: self.body.clone().into(),
            attachments: std::mem::take(&mut self.attachments),
            personality: self.personality.take(),
        })
    }

    #[inline(always)]
    fn record(&mut self, code: u32, mut fields: Fields<'_>) -> Read<()> {
        match code {
            code::LOCATION | code::SAME_LOCATION => {
                if code == code::LOCATION {
                    self.location = self.metadata.location(fields)?;
                }
                self.body.set_attachment(self.last_inst()?, KindId::DBG, self.location);
            }
            code::RECORD_VALUE..=code::RECORD_DECLARE_VALUE => self.debug_record(code, fields)?,
            code::BLOCK_COUNT if self.block_count == 0 => self.block_count = fields.next()?.min(Value::LIMIT as u64),
            code::BUNDLE => self.bundle(fields)?,
            code::BLOCK_ADDRESS_USERS => {}
            _ => {
                if !std::mem::replace(&mut self.is_open, true) {
                    self.body.push_block(Origin::NONE);
                }
                self.operands.clear();
                let (inst, shape) = self.instruction(code, &mut fields)?;
                let id = self.push(inst);
                self.insts.push(id);
                self.is_open = !inst.opcode.is_terminator();
                if inst.ty != TypeId::VOID {
                    self.values.push(Slot { value: id.into(), ty: inst.ty, shape });
                }
            }
        }
        Ok(())
    }

    /// Adds an instruction with `operands`.
    #[inline(always)]
    pub fn push(&mut self, inst: Inst) -> InstId {
        match *self.operands {
            [] => self.body.push(inst, &[], Origin::NONE),
            [first, ref rest @ ..] if rest.len() < 3 => {
                let operand = |position: usize| rest.get(position).copied().unwrap_or(first);
                self.body.push_padded(inst, &[first, operand(0), operand(1)], 1 + rest.len(), Origin::NONE)
            }
            _ => self.body.push(inst, &self.operands, Origin::NONE),
        }
    }

    fn last_inst(&self) -> Read<InstId> {
        self.insts.last().copied().ok_or(malformed!("a record is about an instruction, and none comes before it"))
    }

    /// The number that a field gives, which since LLVM 3.3 counts back from the next value.
    #[inline(always)]
    pub fn number(&self, field: u64) -> usize {
        (if self.tables.has_relative_ids {
            (self.values.len() as u32).wrapping_sub(field as u32)
        } else {
            field as u32
        }) as usize
    }

    /// The value numbered `number`, which has type `ty` if it is still to come.
    #[inline(always)]
    pub fn slot(&mut self, number: usize, ty: impl FnOnce() -> Read<Typed>) -> Read<Slot> {
        if let Some(&slot) = self.values.get(number) {
            return Ok(slot);
        }
        self.awaited = self.awaited.max(number + 1);
        Ok(Slot::new(Value::placeholder((number - self.tables.values.len()) as u32), ty()?))
    }

    /// A value, followed by its type if it is still to come.
    #[inline(always)]
    pub fn typed_value(&mut self, fields: &mut Fields<'_>) -> Read<Slot> {
        let (number, types) = (self.number(fields.next()?), &self.tables.types);
        self.slot(number, || types.next(fields))
    }

    #[inline(always)]
    pub fn typed_operand(&mut self, fields: &mut Fields<'_>) -> Read<Slot> {
        let slot = self.typed_value(fields)?;
        self.operands.push(slot.value);
        Ok(slot)
    }

    /// An operand whose type the record need not give.
    #[inline(always)]
    pub fn operand(&mut self, fields: &mut Fields<'_>, ty: TypeId) -> Read<()> {
        self.numbered_operand(self.number(fields.next()?), ty)
    }

    #[inline(always)]
    pub fn numbered_operand(&mut self, number: usize, ty: TypeId) -> Read<()> {
        let value = match ty {
            TypeId::METADATA => self.metadata.value(number as u64, &mut self.body)?,
            _ => self.slot(number, || Ok(ty.into()))?.value,
        };
        self.operands.push(value);
        Ok(())
    }

    #[inline(always)]
    pub fn block(&self, field: u64) -> Read<Value> {
        if field < self.block_count {
            Ok(BlockId::new(field as usize).into())
        } else {
            Err(malformed!("an operand is a block that is not defined"))
        }
    }

    #[inline(always)]
    pub fn block_operand(&mut self, fields: &mut Fields<'_>) -> Read<()> {
        let block = self.block(fields.next()?)?;
        self.operands.push(block);
        Ok(())
    }

    /// The file has a debug record after the instruction that it stands before.
    fn debug_record(&mut self, code: u32, mut fields: Fields<'_>) -> Read<()> {
        let (before, location, subject) =
            (self.last_inst()?, self.node_operand(&mut fields)?, self.node_operand(&mut fields)?);
        if code == code::RECORD_LABEL {
            self.body.push_record_before(before, RecordKind::Label, &[subject, location], Origin::NONE);
            return Ok(());
        }
        let expression = self.node_operand(&mut fields)?;
        let value = match code {
            code::RECORD_PLAIN_VALUE => self.typed_value(&mut fields).map(|slot| self.body.wrap(slot.value))?,
            _ => self.metadata.value(fields.next()?, &mut self.body)?,
        };
        let (kind, operands): (_, &[Value]) = match code {
            code::RECORD_ASSIGN => {
                let (id, address_expression) = (self.node_operand(&mut fields)?, self.node_operand(&mut fields)?);
                (
                    RecordKind::Assign,
                    &[
                        value,
                        subject,
                        expression,
                        id,
                        self.metadata.value(fields.next()?, &mut self.body)?,
                        address_expression,
                        location,
                    ],
                )
            }
            code::RECORD_DECLARE => (RecordKind::Declare, &[value, subject, expression, location]),
            code::RECORD_DECLARE_VALUE => (RecordKind::DeclareValue, &[value, subject, expression, location]),
            _ => (RecordKind::Value, &[value, subject, expression, location]),
        };
        self.body.push_record_before(before, kind, operands, Origin::NONE);
        Ok(())
    }

    #[inline(always)]
    fn node_operand(&mut self, fields: &mut Fields<'_>) -> Read<Value> {
        self.metadata.node(fields.next()?).map(Value::from)
    }

    #[inline(never)]
    fn inner_block(&mut self, block: Block<'_>, fields: &mut Vec<u64>) -> Result<(), Failure> {
        match block.span().id {
            block::CONSTANTS => constants::read(self.module, self.tables, block, &mut self.values, fields),
            block::METADATA => self.metadata.read(block, &self.values, Some(&mut self.body), fields),
            block::NAMES => self.read_names(block, fields),
            block::ATTACHMENTS => each_record(block, fields, |_, fields, _| match fields {
                [inst, pairs @ ..] if pairs.len() % 2 == 0 => {
                    let inst =
                        *self.insts.get(*inst as usize).ok_or(malformed!("an attachment is for no instruction"))?;
                    self.metadata.attachments(pairs, |attachment| {
                        self.body.set_attachment(inst, attachment.kind, Some(attachment.node))
                    })
                }
                pairs => self.metadata.attachments(pairs, |attachment| self.attachments.push(attachment)),
            }),
            block::USE_LISTS => each_record(block, fields, |code, fields, _| {
                let Some((&number, positions)) = fields.split_last() else { return Ok(()) };
                // The uses of a constant are in the order in which LLVM happened to load the functions.
                let value = self.local(code == use_list::BLOCK, number)?;
                let positions = positions.iter().map(|&position| position as u32).collect();
                self.body.use_list_orders.extend(value.is_local().then_some(UseListOrder {
                    value,
                    positions,
                    origin: Origin::NONE,
                }));
                Ok(())
            }),
            id => Err(Failure::in_block(block.span(), unknown!("block", id))),
        }
    }

    /// A block or a value that has been defined.
    fn local(&self, is_block: bool, number: u64) -> Read<Value> {
        let value = if is_block {
            (number < self.body.blocks().len() as u64).then(|| BlockId::new(number as usize).into())
        } else {
            self.values.get(number as usize).map(|slot| slot.value)
        };
        value.ok_or(UNDEFINED)
    }
}
