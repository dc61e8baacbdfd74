//! Functions: the header, the blocks and the operands.

use super::printer::{Kept, Printer, put_name};
use super::stretch::Stretch;
use irloom_base::Emit;
use irloom_llvm_ir::analysis::Predecessors;
use irloom_llvm_ir::intrinsics::{self, Intrinsic};
use irloom_llvm_ir::{
    Attachment, BlockId, Body, EntityRef, Function, GlobalId, InstId, KindId, Module, Opcode, Record, TypeId,
    UseListOrder, Value, ValueKind,
};

/// Where the comment after a label starts.
const COMMENT_COLUMN: usize = 50;

const NAMED: u32 = u32::MAX;

/// The numbers of the values of one function that have no name.
#[derive(Default)]
pub struct Locals {
    function: Option<GlobalId>,
    arguments: Vec<u32>,
    blocks: Vec<u32>,
    insts: Vec<u32>,
    pub predecessors: Predecessors,
    pub is_variadic: bool,
}

impl Locals {
    pub fn enter(&mut self, module: &Module, function: GlobalId, body: &Body) {
        if self.function.replace(function) == Some(function) {
            return;
        }
        self.is_variadic = module.types.function_parts(module[function].value_type).is_some_and(|parts| parts.2);
        self.predecessors.compute(body);
        self.number(body);
    }

    fn number(&mut self, body: &Body) {
        let mut next = 0;
        let mut number = |value: Value, counts: bool| {
            let is_named = !body.name(value).is_empty();
            let number = if is_named { NAMED } else { next };
            next += u32::from(counts & !is_named);
            number
        };
        self.arguments.clear();
        self.blocks.clear();
        self.insts.clear();
        self.arguments
            .extend((0..body.argument_types().len() as u32).map(|position| number(Value::argument(position), true)));
        for block in body.blocks() {
            self.blocks.push(number(block.into(), true));
            self.insts.extend(body[block].insts().map(|inst| number(inst.into(), body[inst].ty != TypeId::VOID)));
        }
    }

    pub fn block_numbers(body: &Body) -> Vec<u32> {
        let mut locals = Self::default();
        locals.number(body);
        locals.blocks
    }
}

impl Printer<'_> {
    pub fn function(&mut self, id: GlobalId, function: &Function, stretch: Stretch) {
        let Some(body) = function.body.as_deref() else {
            self.function_header(id, function);
            return self.put("\n");
        };
        self.locals.enter(self.module, id, body);
        if stretch.is_first() {
            self.function_header(id, function);
            self.put(" {");
        }
        let block_orders: rustc_hash::FxHashMap<_, _> =
            body.use_list_orders.iter().map(|order| (order.value, &order.positions[..])).collect();
        let first = InstId::new(stretch.within(0..body.insts().len()).start);
        let records = &body.records()[body.records().partition_point(|record| record.before < first)..];
        let (mut records, mut attachments) = (records.iter().peekable(), body.attachments_from(first).peekable());
        // A block that ends where the stretch starts has nothing in it, but an empty one there has its label.
        let earlier = first.index().checked_sub(1).map_or(0, |last| body.block_of(InstId::new(last)).index());
        for block in (earlier..body.blocks().len()).map(BlockId::new) {
            let insts = body[block].range();
            if stretch.contains(insts.start) {
                self.label(body, block, block_orders.get(&block.into()).copied().unwrap_or_default());
            } else if insts.start > first.index() {
                break;
            }
            for inst in stretch.within(insts).map(InstId::new) {
                while let Some(&record) = records.next_if(|record| record.before <= inst) {
                    self.put("    ");
                    self.record(body, record);
                    self.put("\n");
                }
                self.put("  ");
                self.statement(
                    body,
                    inst,
                    std::iter::from_fn(|| attachments.next_if(|&(owner, _)| owner <= inst).map(|found| found.1)),
                );
                self.put("\n");
            }
        }
        if stretch.is_last() {
            self.use_list_orders(body, "  ", &body.use_list_orders);
            self.put("}\n");
        }
    }

    fn function_header(&mut self, id: GlobalId, function: &Function) {
        let (module, global, body) = (self.module, &self.module[id], function.body.as_deref());
        let keywords = module.attrs[function.attrs.function]
            .attributes()
            .iter()
            .take_while(|attribute| attribute.kind().is_some());
        if keywords.clone().next().is_some() {
            self.kept(Kept::AttributeComment, function.attrs.function.index(), |this| {
                this.put("; Function Attrs:");
                this.attributes(keywords, false);
                this.put("\n");
            });
        }
        let name = module.name(id);
        self.put_if(
            name.starts_with(intrinsics::PREFIX.as_bytes()) && Intrinsic::find(name).is_none(),
            "; Unknown intrinsic\n",
        );
        self.put(if body.is_some() { "define" } else { "declare" });
        let attachments =
            |this: &mut Self| global.attachments.iter().for_each(|&attachment| this.attachment(" ", attachment));
        if body.is_none() {
            attachments(self);
        }
        self.linkage(global);
        self.convention(function.convention);
        self.value_attributes(function.attrs.result);
        self.put(" ");
        let (result, params, variadic) =
            module.types.function_parts(global.value_type).unwrap_or((global.value_type, &[], false));
        self.ty(result);
        self.put(" ");
        self.global_name(id);
        self.put("(");
        self.separated(", ", params.iter().enumerate(), |this, (position, &ty)| {
            this.ty(ty);
            this.value_attributes(function.attrs.param(position));
            if let Some(body) = body.filter(|body| position < body.argument_types().len()) {
                this.put(" ");
                this.value(body, Value::argument(position as u32));
            }
        });
        self.end_parameters(!params.is_empty(), variadic);
        if let Some(scope) = global.unnamed_addr {
            self.put(" ");
            self.put(scope.keyword());
        }
        self.code_address_space(module.address_space(global));
        self.group_number(function.attrs.function);
        self.optional_string(" section ", global.section);
        self.optional_string(" partition ", global.partition);
        self.comdat_and_alignment(" ", global);
        self.optional_string(" gc ", function.gc);
        for (keyword, constant) in
            [(" prefix ", function.prefix), (" prologue ", function.prologue), (" personality ", function.personality)]
        {
            if let Some(constant) = constant {
                self.put(keyword);
                self.typed_constant(constant);
            }
        }
        if body.is_some() {
            attachments(self);
        }
    }

    /// The address space of a function or a callee. It is left out only if no reader could doubt it.
    #[inline]
    pub fn code_address_space(&mut self, space: u32) {
        self.address_space(" ", space != 0 || self.module.data_layout.program_space != 0, space);
    }

    /// Predecessors are listed as LLVM keeps them: the latest use first, unless `positions` says otherwise.
    pub fn label(&mut self, body: &Body, block: BlockId, positions: &[u32]) {
        self.put("\n");
        let (start, number) = (self.out.len(), self.locals.blocks[block.index()]);
        if block == BlockId::ENTRY && number != NAMED {
            return;
        }
        self.local_name(body, block.into(), number);
        self.put(":");
        if block != BlockId::ENTRY {
            let end = (start + COMMENT_COLUMN).max(self.out.len() + 1);
            self.out.extend_from_slice(&[b' '; COMMENT_COLUMN]);
            self.out.truncate(end);
            let predecessors = std::mem::take(&mut self.locals.predecessors);
            let latest_first = predecessors[block].iter().rev().copied();
            self.put(if latest_first.len() == 0 { "; No predecessors!" } else { "; preds = " });
            if positions.len() == latest_first.len() {
                let mut shuffled: Vec<_> = positions.iter().zip(latest_first).collect();
                shuffled.sort_unstable();
                self.separated(", ", shuffled, |this, (_, block)| this.value(body, block.into()));
            } else {
                self.separated(", ", latest_first, |this, block| this.value(body, block.into()));
            }
            self.locals.predecessors = predecessors;
        }
        self.put("\n");
    }

    /// An instruction with its name and attachments. `attachments` are those other than `!dbg`.
    #[inline(always)]
    pub fn statement(&mut self, body: &Body, id: InstId, attachments: impl Iterator<Item = Attachment>) {
        let inst = body[id];
        if inst.ty != TypeId::VOID {
            self.value(body, id.into());
            self.put(" = ");
        }
        self.instruction(body, inst);
        if let Some(node) = body.location(id) {
            self.put(", !dbg ");
            self.node_reference(node);
        }
        attachments.for_each(|attachment| self.attachment(", ", attachment));
        if inst.ty != TypeId::VOID && inst.opcode == Opcode::Call {
            self.relocation_comment(body, inst);
        }
    }

    pub fn record(&mut self, body: &Body, record: Record) {
        self.put("#");
        self.put(record.kind.keyword());
        self.put("(");
        self.separated(", ", body.record_operands(record), |this, &operand| this.value(body, operand));
        self.put(")");
    }

    pub fn attachment(&mut self, before: &str, Attachment { kind, node }: Attachment) {
        self.put(before);
        self.kind_name(kind);
        self.put(" ");
        self.node_reference(node);
    }

    fn kind_name(&mut self, kind: KindId) {
        self.kept(Kept::Kind, kind.index(), |this| this.metadata_name(this.module.metadata.kinds.name(kind)));
    }

    pub fn use_list_orders(&mut self, body: &Body, indent: &str, orders: &[UseListOrder]) {
        if self.options.use_list_orders && !orders.is_empty() {
            self.put("\n; uselistorder directives\n");
            for order in orders {
                self.put(indent);
                self.put("uselistorder ");
                self.typed_value(body, order.value);
                self.put(", { ");
                self.separated(", ", &order.positions, |this, &position| this.out.put_int(position));
                self.put(" }\n");
            }
        }
    }

    #[inline(always)]
    fn local_name(&mut self, body: &Body, value: Value, number: u32) {
        if number == NAMED { put_name(&mut self.out, body.name(value)) } else { self.out.put_int(number) }
    }

    #[inline]
    pub fn value(&mut self, body: &Body, value: Value) {
        let number = match value.kind() {
            ValueKind::Inst(inst) => self.locals.insts[inst.index()],
            ValueKind::Block(block) => self.locals.blocks[block.index()],
            ValueKind::Argument(position) => self.locals.arguments[position as usize],
            ValueKind::Constant(constant) => return self.constant(constant),
            _ => return self.metadata_value(body, value),
        };
        self.out.push(b'%');
        self.local_name(body, value, number);
    }

    #[inline(never)]
    fn metadata_value(&mut self, body: &Body, value: Value) {
        match value.kind() {
            ValueKind::Node(node) => self.node_reference(node),
            ValueKind::String(text) => self.metadata(text.into()),
            kind => {
                self.put_if(kind == ValueKind::ArgList, "!DIArgList(");
                self.separated(", ", body.wrapped(value), |this, &inner| this.typed_value(body, inner));
                self.put_if(kind == ValueKind::ArgList, ")");
            }
        }
    }

    #[inline]
    pub fn typed_value(&mut self, body: &Body, value: Value) {
        if let Some(constant) = value.as_constant() {
            return self.typed_constant(constant);
        }
        self.ty(body.type_of(value, self.module));
        self.put(" ");
        self.value(body, value);
    }
}
