//! Blocks of metadata, and the table from their numbers to the module's nodes.

use super::Tables;
use super::constants::Slot;
use super::fields::{Fields, Read, bytes, short_text};
use crate::bitstream::{Block, malformed, string_lengths, unknown};
use crate::codes::metadata as code;
use crate::file::{Failure, each_record};
use crate::node_layout::Layout;
use irloom_llvm_ir::metadata::{Batch, Draft};
use irloom_llvm_ir::{
    Attachment, Body, ConstId, EntityRef, Field, GlobalId, KindId, Md, MdKind, Module, NamedNode, Node, NodeId,
    NodeKind, Origin, TypeId, Value,
};
use irloom_llvm_upgrade::OldField;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

/// How many ids a thread takes at once.
const ID_RUN: usize = 256;

/// What the number of some metadata stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Item {
    Vacant,
    /// It has been named, and is taken to be this node until it is defined.
    Awaited(NodeId),
    Shared(Md),
    /// A value of the function.
    Local(Value),
    ArgList(Value),
}

/// The fields of a `!DILocation`: scope, inlined at, line, column and implicit, and the atom.
pub type LocationKey = (Md, Md, u64, u64);

pub fn location_key(node: Node<'_>) -> LocationKey {
    let [line, column, is_implicit, group, rank] =
        [Field::Line, Field::Column, Field::IsImplicitCode, Field::AtomGroup, Field::AtomRank]
            .map(|field| node.number(field));
    (
        node.operand(Field::Scope),
        node.operand(Field::InlinedAt),
        line | column << 32 | is_implicit << 48 | rank << 56,
        group,
    )
}

/// What reading metadata adds to the module.
#[derive(Default)]
pub struct Additions {
    pub nodes: Batch,
    pub named: Vec<NamedNode>,
    pub attachments: Vec<(GlobalId, Attachment)>,
    /// Nodes that were awaited, and turned out to be something else.
    pub stand_ins: Vec<(NodeId, Md)>,
    pub old_fields: Vec<OldField>,
    /// Whether an expression has a form from before LLVM 5.
    pub has_old_expressions: bool,
}

/// The numbers of the module's metadata, or those of one function, which come after them.
#[derive(Default)]
pub struct Scope {
    pub items: Vec<Item>,
    /// How many of `items` are defined.
    defined: usize,
    /// One more than the largest number of a value that `items` has.
    pub largest_local: usize,
    /// Instructions give their locations in full, and an equal node must not be made twice.
    pub locations: FxHashMap<LocationKey, NodeId>,
    pub kinds: FxHashMap<u64, KindId>,
}

impl Scope {
    pub fn clear(&mut self) {
        self.items.clear();
        (self.defined, self.largest_local) = (0, 0);
        if self.locations.capacity() > 64.max(8 * self.locations.len()) {
            self.locations = FxHashMap::default();
        }
        self.locations.clear();
    }
}

pub struct MetadataReader<'r> {
    pub module: &'r Module,
    pub tables: &'r Tables<'r>,
    /// The module's scope, or an empty one while that is being read.
    outer: &'r Scope,
    pub scope: Scope,
    next_id: &'r AtomicUsize,
    ids: Range<usize>,
    /// No number can be larger, as each takes some bits to define.
    limit: usize,
    pub draft: Draft,
    pub additions: Additions,
}

impl<'r> MetadataReader<'r> {
    pub fn new(module: &'r Module, tables: &'r Tables<'r>, outer: &'r Scope, next_id: &'r AtomicUsize) -> Self {
        let (scope, additions, draft) = (Scope::default(), Additions::default(), Draft::new(NodeKind::Tuple));
        Self { module, tables, outer, scope, next_id, ids: 0..0, limit: 0, draft, additions }
    }

    #[inline]
    fn new_id(&mut self) -> NodeId {
        NodeId::new(self.ids.next().unwrap_or_else(|| {
            let first = self.next_id.fetch_add(ID_RUN, Ordering::Relaxed);
            self.ids = first + 1..first + ID_RUN;
            first
        }))
    }

    #[inline(always)]
    pub fn item(&mut self, number: u64) -> Read<Item> {
        let Some(own) = (number as usize).checked_sub(self.outer.items.len()) else {
            return Ok(self.outer.items[number as usize]);
        };
        match self.scope.items.get(own) {
            Some(Item::Vacant) | None => self.await_item(own),
            Some(&item) => Ok(item),
        }
    }

    fn await_item(&mut self, own: usize) -> Read<Item> {
        if own >= self.limit {
            return Err(malformed!("a record names metadata that is not defined"));
        }
        self.scope.items.resize(self.scope.items.len().max(own + 1), Item::Vacant);
        self.scope.items[own] = Item::Awaited(self.new_id());
        Ok(self.scope.items[own])
    }

    /// The operand whose number is `number`.
    #[inline(always)]
    pub fn operand(&mut self, number: u64) -> Read<Md> {
        match self.item(number)? {
            Item::Shared(operand) => Ok(operand),
            Item::Awaited(node) => Ok(node.into()),
            _ => Err(malformed!("a node holds a value of a function")),
        }
    }

    /// The operand whose number is one less than `field`, with zero for null.
    #[inline(always)]
    pub fn optional(&mut self, field: u64) -> Read<Md> {
        if field == 0 { Ok(Md::NULL) } else { self.operand(field - 1) }
    }

    #[inline(always)]
    pub fn node(&mut self, number: u64) -> Read<NodeId> {
        self.operand(number)?.as_node().ok_or(malformed!("a record has other metadata where it needs a node"))
    }

    /// The metadata numbered `number`, as an operand of an instruction or a debug record.
    #[inline]
    pub fn value(&mut self, number: u64, body: &mut Body) -> Read<Value> {
        Ok(match self.item(number)? {
            Item::Local(value) => body.wrap(value),
            Item::ArgList(list) => list,
            Item::Shared(operand) => match operand.kind() {
                MdKind::Node(node) => node.into(),
                MdKind::String(text) => text.into(),
                MdKind::Constant(constant) => body.wrap(constant.into()),
                MdKind::Null => return Err(malformed!("an operand is null")),
            },
            Item::Vacant | Item::Awaited(_) => return Err(malformed!("a record names metadata that is not defined")),
        })
    }

    /// Pairs of a kind and a node.
    pub fn attachments(&mut self, fields: &[u64], mut attach: impl FnMut(Attachment)) -> Read<()> {
        for &[kind, node] in fields.as_chunks().0 {
            let kind = *self
                .outer
                .kinds
                .get(&kind)
                .or_else(|| self.scope.kinds.get(&kind))
                .ok_or(malformed!("an attachment has a kind that is not defined"))?;
            // The first releases could attach a value of the function, which has had no meaning since.
            if !matches!(self.item(node)?, Item::Local(_)) {
                attach(Attachment { kind, node: self.node(node)? });
            }
        }
        Ok(())
    }

    /// Gives the next number its meaning, and says which node was awaited there.
    #[inline]
    fn define(&mut self, item: Item) -> Option<NodeId> {
        let (number, scope) = (self.scope.defined, &mut self.scope);
        scope.defined += 1;
        if number == scope.items.len() {
            scope.items.push(item);
            return None;
        }
        if let Item::Awaited(node) = std::mem::replace(&mut scope.items[number], item) { Some(node) } else { None }
    }

    #[inline]
    fn define_other(&mut self, item: Item) {
        if let Some(node) = self.define(item) {
            self.additions.stand_ins.push((node, if let Item::Shared(operand) = item { operand } else { Md::NULL }));
        }
    }

    /// Defines the next number as the node in `draft`.
    #[inline]
    fn define_node(&mut self) -> NodeId {
        let id =
            if let Some(&Item::Awaited(id)) = self.scope.items.get(self.scope.defined) { id } else { self.new_id() };
        self.define(Item::Shared(id.into()));
        let node = self.draft.view();
        self.additions.nodes.push(id, node);
        if node.kind == NodeKind::Location && !node.is_distinct {
            self.scope.locations.insert(location_key(node), id);
        }
        id
    }

    /// The node in `draft`, which has no number.
    pub fn unnumbered_node(&mut self) -> NodeId {
        let id = self.new_id();
        self.additions.nodes.push(id, self.draft.view());
        id
    }

    /// The `!DILocation` of an instruction.
    #[inline]
    pub fn location(&mut self, mut fields: Fields<'_>) -> Read<Option<NodeId>> {
        let (line, column, scope, inlined_at) =
            (fields.next()? as u32, fields.next()?, self.optional(fields.next()?)?, self.optional(fields.next()?)?);
        if scope.is_null() {
            return Ok(None);
        }
        // A column that does not fit is unknown.
        let column = u16::try_from(column).unwrap_or(0);
        let numbers = [line.into(), column.into(), fields.or_zero() & 1, fields.or_zero(), fields.or_zero() & 0xff];
        self.draft.restart(NodeKind::Location);
        self.draft.set_operand(Field::Scope, scope).set_operand(Field::InlinedAt, inlined_at);
        for (field, number) in [Field::Line, Field::Column, Field::IsImplicitCode, Field::AtomGroup, Field::AtomRank]
            .into_iter()
            .zip(numbers)
        {
            self.draft.set_number(field, number);
        }
        let key = location_key(self.draft.view());
        if let Some(&id) = self.scope.locations.get(&key).or_else(|| self.outer.locations.get(&key)) {
            return Ok(Some(id));
        }
        let id = self.unnumbered_node();
        self.scope.locations.insert(key, id);
        Ok(Some(id))
    }

    /// Reads a block of metadata or of kinds. One in a function comes with the body so far.
    pub fn read(
        &mut self,
        block: Block<'_>,
        values: &[Slot],
        mut body: Option<&mut Body>,
        fields: &mut Vec<u64>,
    ) -> Result<(), Failure> {
        let (span, mut name) = (block.span(), Vec::new());
        self.limit = self.scope.defined + (span.end - span.start) * 2;
        each_record(block, fields, |code, fields, block| {
            match (code, Layout::of_code(code)) {
                (_, Some(layout)) => {
                    let moved = self.debug_node(layout, fields)?;
                    let node = self.define_node();
                    self.additions.old_fields.extend(moved.map(|(role, operand)| OldField { node, role, operand }));
                }
                (code::TUPLE | code::DISTINCT_TUPLE, _) => {
                    self.draft.restart(NodeKind::Tuple);
                    self.draft.is_distinct = code == code::DISTINCT_TUPLE;
                    fields
                        .iter()
                        .try_for_each(|&field| self.optional(field).map(|operand| self.draft.push_operand(operand)))?;
                    self.define_node();
                }
                (code::NAME, _) => name = bytes(fields),
                (code::NAMED_NODE, _) if name.is_empty() => return Err(malformed!("a list of nodes has no name")),
                (code::NAMED_NODE, _) => {
                    let nodes = fields.iter().map(|&number| self.node(number)).collect::<Read<_>>()?;
                    self.additions.named.push(NamedNode {
                        name: self.module.strings.intern(std::mem::take(&mut name)),
                        nodes,
                        origin: Origin::NONE,
                    });
                }
                _ => self.other_record(code, Fields(fields), block.blob, values, body.as_deref_mut())?,
            }
            Ok(())
        })?;
        self.limit = 0;
        match self.scope.defined == self.scope.items.len() {
            true => Ok(()),
            false => Err(Failure::in_block(span, malformed!("a node holds metadata that is not defined"))),
        }
    }

    fn other_record(
        &mut self,
        code: u32,
        mut fields: Fields<'_>,
        blob: &[u8],
        values: &[Slot],
        body: Option<&mut Body>,
    ) -> Read<()> {
        let module = self.module;
        match code {
            code::STRINGS => {
                let (count, start) = (fields.next()?, fields.next()?);
                let (lengths, mut text) =
                    blob.split_at_checked(start as usize).ok_or(malformed!("the strings lie outside their record"))?;
                let mut lengths = string_lengths(lengths);
                let string = |_| text.split_off(..lengths.next()? as usize);
                let strings: Vec<&[u8]> = (0..count)
                    .map(string)
                    .collect::<Option<_>>()
                    .ok_or(malformed!("the strings lie outside their record"))?;
                let intern = |(): &mut (), strings: &[&[u8]]| {
                    strings.iter().map(|string| module.strings.intern(string)).collect::<Vec<_>>()
                };
                // A function's block is read on one of the threads already.
                let ids = if body.is_some() {
                    vec![intern(&mut (), &strings)]
                } else {
                    irloom_base::parallel::map(strings.chunks(4096), || (), intern)
                };
                ids.into_iter().flatten().for_each(|id| self.define_other(Item::Shared(id.into())));
            }
            code::OLD_STRING => self.define_other(Item::Shared(module.strings.intern(bytes(fields.0)).into())),
            code::VALUE => self.define_value(fields.take(2)?[1], values),
            code::ARG_LIST => {
                let value = |&number: &u64| match self.item(number)? {
                    Item::Local(value) => Ok(value),
                    Item::Shared(operand) if let Some(constant) = operand.as_constant() => Ok(constant.into()),
                    _ => Err(malformed!("a list of arguments holds something other than a value")),
                };
                let list: Vec<Value> = fields.0.iter().map(value).collect::<Read<_>>()?;
                self.define_other(Item::ArgList(
                    body.ok_or(malformed!("a list of arguments is outside any function"))?.arg_list(&list),
                ));
            }
            code::OLD_TUPLE | code::OLD_LOCAL_TUPLE => {
                self.old_tuple(code == code::OLD_LOCAL_TUPLE, fields.0.as_chunks().0, values)?
            }
            code::KIND if fields.len() < 2 => return Err(malformed!("a kind of attachment has no name")),
            code::KIND => {
                _ = self.scope.kinds.insert(fields.next()?, module.metadata.kinds.intern(&short_text(fields.0)))
            }
            code::GLOBAL_ATTACHMENT => {
                let global = values
                    .get(fields.next()? as usize)
                    .and_then(|slot| module.global_at(slot.value))
                    .ok_or(malformed!("an attachment is for no global"))?;
                let mut attachments = std::mem::take(&mut self.additions.attachments);
                self.attachments(fields.0, |attachment| attachments.push((global, attachment)))?;
                self.additions.attachments = attachments;
            }
            code::INDEX_OFFSET | code::INDEX => {}
            _ => return Err(unknown!("metadata record", code)),
        }
        Ok(())
    }

    fn define_value(&mut self, number: u64, values: &[Slot]) {
        let item = constant(number, values).map(|constant| Item::Shared(constant.into())).unwrap_or_else(|| {
            self.scope.largest_local = self.scope.largest_local.max((number as usize).saturating_add(1));
            Item::Local(Value::placeholder((number as usize - self.tables.values.len()) as u32))
        });
        self.define_other(item);
    }

    /// Before LLVM 3.6 each operand was a type and a value, and a tuple of one local value stood for that value.
    fn old_tuple(&mut self, is_local: bool, operands: &[[u64; 2]], values: &[Slot]) -> Read<()> {
        let mut draft = Draft::tuple([]);
        for &[ty, number] in operands {
            match self.tables.types.get(ty)?.ty {
                TypeId::VOID | TypeId::METADATA if is_local => {}
                TypeId::VOID => draft.push_operand(Md::NULL),
                TypeId::METADATA => draft.push_operand(self.operand(number)?),
                _ if is_local && operands.len() == 1 => {
                    self.define_value(number, values);
                    return Ok(());
                }
                _ if is_local => {}
                _ => draft.push_operand(
                    constant(number, values).ok_or(malformed!("a node holds a value that is no constant"))?.into(),
                ),
            }
        }
        self.draft = draft;
        self.define_node();
        Ok(())
    }
}

fn constant(number: u64, values: &[Slot]) -> Option<ConstId> {
    values.get(number as usize)?.value.as_constant()
}
