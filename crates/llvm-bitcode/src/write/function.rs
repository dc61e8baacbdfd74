//! A function's block, apart from the records of its instructions.

use super::abbreviations::{ATTACHMENTS, FUNCTION, NAMES};
use super::constants::{self, parts};
use super::metadata::push_attachments;
use super::plan::Plan;
use crate::bitstream::Stream;
use crate::codes::{block, function as code, metadata, name, use_list};
use irloom_base::Diagnostic;
use irloom_llvm_ir::{
    Attachment, Body, ConstId, ConstantKind, EntityRef, Field, GlobalId, InstId, KindId, Module, NodeId, NodeKind,
    Record, RecordKind, TypeId, Value, ValueKind,
};
use rustc_hash::FxHashMap;

const UNNUMBERED: u32 = u32::MAX;

/// One thread's writer of bodies. Its storage serves one function after another.
pub struct FunctionWriter<'w> {
    pub plan: &'w Plan<'w>,
    pub module: &'w Module,
    pub stream: Stream,
    pub fields: Vec<u64>,
    /// The function's own constants, and the number of each.
    constants: Vec<ConstId>,
    constant_numbers: Vec<u32>,
    inst_numbers: Vec<u32>,
    /// The number of the next value that an instruction gives.
    pub next: u32,
    /// Whether a block or metadata has stood where a record has only the numbers of values.
    pub has_stray_operand: bool,
    /// The number of the metadata for each value that is wrapped, and for each list of arguments.
    wrapped_numbers: FxHashMap<Value, u64>,
}

impl<'w> FunctionWriter<'w> {
    pub fn new(plan: &'w Plan<'w>) -> Self {
        let (stream, fields, constants, constant_numbers, inst_numbers, wrapped_numbers) = Default::default();
        Self {
            plan,
            module: plan.module,
            stream,
            fields,
            constants,
            constant_numbers,
            inst_numbers,
            next: 0,
            has_stray_operand: false,
            wrapped_numbers,
        }
    }

    /// Gives an error if an operand could not be written.
    pub fn write(&mut self, function: GlobalId, body: &Body) -> Option<Diagnostic> {
        let mut stray = None;
        let open = self.stream.enter(block::FUNCTION, FUNCTION.width());
        self.stream.record(code::BLOCK_COUNT, &[body.blocks().len() as u64]);
        let has_wrapped = self.number_values(body);
        let (plan, numbers) = (self.plan, &self.constant_numbers);
        constants::write(plan, &mut self.stream, &self.constants, &mut self.fields, |part| {
            constant_number(plan, numbers, part)
        });
        if has_wrapped {
            self.write_wrapped(body);
        }
        let (mut records, mut location) = (body.records().iter().peekable(), None);
        for (id, inst) in body.insts() {
            self.instruction(body, inst);
            if std::mem::take(&mut self.has_stray_operand) {
                stray.get_or_insert(id);
            }
            self.next += u32::from(inst.ty != TypeId::VOID);
            if let Some(node) = body.location(id) {
                self.location(node, &mut location);
            }
            while let Some(&record) = records.next_if(|record| record.before <= id) {
                self.debug_record(body, record);
            }
        }
        if let Some(users) = plan.block_users.get(&function) {
            self.stream
                .record(code::BLOCK_ADDRESS_USERS, &users.iter().map(|user| user.index() as u64).collect::<Vec<_>>());
        }
        self.write_names(body);
        self.write_attachments(function, body);
        self.write_use_lists(body);
        self.stream.leave(open);
        stray.map(|inst| self.unwritable_operand(function, body, inst))
    }

    #[cold]
    fn unwritable_operand(&self, function: GlobalId, body: &Body, inst: InstId) -> Diagnostic {
        let message = format!("bitcode cannot express a label or metadata as this operand of `{}`", body[inst].opcode);
        let error = Diagnostic::error("unwritable-operand", message);
        match body.origin(inst).span() {
            Some(place) => error.at(place),
            None => error.in_binary(None, format!("function @{}", self.module.name(function).escape_ascii())),
        }
    }

    /// Says whether any operand is metadata.
    fn number_values(&mut self, body: &Body) -> bool {
        self.constants.drain(..).for_each(|constant| self.constant_numbers[constant.index()] = UNNUMBERED);
        let mut has_wrapped = false;
        let mut add = |&operand: &Value| match operand.as_constant() {
            Some(constant) => self.add_constant(constant),
            None if operand.is_local() => {}
            None => {
                has_wrapped = true;
                body.wrapped(operand)
                    .iter()
                    .filter_map(|value| value.as_constant())
                    .for_each(|constant| self.add_constant(constant));
            }
        };
        body.insts().for_each(|(_, inst)| body.operands(inst).iter().for_each(&mut add));
        body.records().iter().for_each(|&record| body.record_operands(record).iter().for_each(&mut add));
        let mut done = 0;
        while let Some(&constant) = self.constants.get(done) {
            parts(self.module, constant).into_iter().for_each(|part| self.add_constant(part));
            done += 1;
        }
        // By type, so that few records change the type. The commonest types come last, nearest to the instructions.
        self.constants
            .sort_by_cached_key(|&constant| std::cmp::Reverse(self.plan.ty(self.module.constants[constant].ty)));
        self.next = (self.plan.values.items.len() + body.argument_types().len()) as u32;
        for constant in &self.constants {
            self.constant_numbers[constant.index()] = self.next;
            self.next += 1;
        }
        self.inst_numbers.clear();
        self.inst_numbers.extend(body.insts().scan(self.next, |next, (_, inst)| {
            Some(std::mem::replace(next, *next + u32::from(inst.ty != TypeId::VOID)))
        }));
        has_wrapped
    }

    #[inline(always)]
    fn add_constant(&mut self, constant: ConstId) {
        if self.constant_numbers.get(constant.index()).is_some_and(|&number| number != UNNUMBERED) {
            return;
        }
        // A small one is defined again, even if the module has it, as a value that is near takes fewer bits to name.
        let is_small = matches!(self.module.constants[constant].kind, ConstantKind::Int(_) | ConstantKind::Zero);
        if is_small || self.plan.value(constant).is_none() {
            self.constant_numbers.resize(self.constant_numbers.len().max(constant.index() + 1), UNNUMBERED);
            self.constant_numbers[constant.index()] = 0;
            self.constants.push(constant);
        }
    }

    /// The number of a value, counted from the module's first.
    #[inline(always)]
    pub fn number(&self, value: Value) -> u32 {
        match value.kind() {
            ValueKind::Inst(inst) => self.inst_numbers[inst.index()],
            ValueKind::Constant(constant) => constant_number(self.plan, &self.constant_numbers, constant) as u32,
            ValueKind::Argument(position) => self.plan.values.items.len() as u32 + position,
            ValueKind::Block(block) => block.as_u32(),
            _ => 0,
        }
    }

    /// The number of an operand that is metadata.
    #[inline]
    pub fn metadata_number(&self, body: &Body, operand: Value) -> u64 {
        match (operand.kind(), body.wrapped(operand)) {
            (ValueKind::Node(node), _) => self.plan.metadata(node),
            (ValueKind::String(text), _) => self.plan.metadata(text),
            (ValueKind::Wrapped, [inner]) => self.wrapped_numbers[inner],
            _ => self.wrapped_numbers[&operand],
        }
    }

    /// The value of a `#dbg_value` that can name it directly, as it comes before.
    #[inline]
    fn plain_value(&self, body: &Body, record: Record) -> Option<Value> {
        let &location = body
            .record_operands(record)
            .first()
            .filter(|location| record.kind == RecordKind::Value && location.kind() == ValueKind::Wrapped)?;
        body.wrapped(location)
            .first()
            .copied()
            .filter(|value| value.as_block().is_none() && value.as_inst().is_none_or(|inst| inst < record.before))
    }

    fn write_wrapped(&mut self, body: &Body) {
        let of_records = body
            .records()
            .iter()
            .flat_map(|&record| &body.record_operands(record)[usize::from(self.plain_value(body, record).is_some())..]);
        let of_calls = body.insts().filter(|(_, inst)| inst.opcode.is_call()).flat_map(|(_, inst)| body.operands(inst));
        let operands: Vec<Value> = of_records
            .chain(of_calls)
            .copied()
            .filter(|operand| matches!(operand.kind(), ValueKind::Wrapped | ValueKind::ArgList))
            .collect();
        if operands.is_empty() {
            return;
        }
        self.wrapped_numbers = FxHashMap::with_capacity_and_hasher(operands.len(), Default::default());
        let open = self.stream.enter(block::METADATA, 2);
        for operand in operands {
            self.fields.clear();
            for &value in body.wrapped(operand) {
                let next = self.plan.metadata_count() + self.wrapped_numbers.len() as u64;
                self.fields.push(*self.wrapped_numbers.entry(value).or_insert(next));
                if self.fields.last() == Some(&next) {
                    let record = [self.type_number(body, value), self.number(value).into()];
                    self.stream.record(metadata::VALUE, &record);
                }
            }
            if operand.kind() == ValueKind::ArgList && !self.wrapped_numbers.contains_key(&operand) {
                self.wrapped_numbers.insert(operand, self.plan.metadata_count() + self.wrapped_numbers.len() as u64);
                self.stream.record(metadata::ARG_LIST, &self.fields);
            }
        }
        self.stream.leave(open);
    }

    #[inline]
    fn location(&mut self, id: NodeId, last: &mut Option<NodeId>) {
        let node = self.module.metadata.get(id);
        if node.kind != NodeKind::Location {
            return;
        } else if last.replace(id) == Some(id) {
            return FUNCTION.write(&mut self.stream, code::SAME_LOCATION, &[0u64; 0]);
        }
        let [line, column, is_implicit, group, rank] =
            [Field::Line, Field::Column, Field::IsImplicitCode, Field::AtomGroup, Field::AtomRank]
                .map(|field| node.number(field));
        let [scope, inlined_at] =
            [Field::Scope, Field::InlinedAt].map(|field| self.plan.optional_metadata(node.operand(field)));
        let fields = [line, column, scope, inlined_at, is_implicit, group, rank];
        FUNCTION.write(
            &mut self.stream,
            code::LOCATION,
            &fields[..if is_implicit | group | rank == 0 { 4 } else { 7 }],
        );
    }

    fn debug_record(&mut self, body: &Body, record: Record) {
        let (operands, plain) = (body.record_operands(record), self.plain_value(body, record));
        let (code, order): (_, &[usize]) = match record.kind {
            RecordKind::Value if plain.is_some() => (code::RECORD_PLAIN_VALUE, &[3, 1, 2]),
            RecordKind::Value => (code::RECORD_VALUE, &[3, 1, 2, 0]),
            RecordKind::Declare => (code::RECORD_DECLARE, &[3, 1, 2, 0]),
            RecordKind::DeclareValue => (code::RECORD_DECLARE_VALUE, &[3, 1, 2, 0]),
            RecordKind::Assign => (code::RECORD_ASSIGN, &[6, 1, 2, 0, 3, 5, 4]),
            RecordKind::Label => (code::RECORD_LABEL, &[1, 0]),
        };
        self.fields.clear();
        for &operand in order.iter().filter_map(|&position| operands.get(position)) {
            self.fields.push(self.metadata_number(body, operand));
        }
        plain.into_iter().for_each(|value| self.push_value(value));
        FUNCTION.write(&mut self.stream, code, &self.fields);
    }

    fn write_names(&mut self, body: &Body) {
        let mut named = body.locals().filter(|&value| !body.name(value).is_empty()).peekable();
        if !body.has_names() || named.peek().is_none() {
            return;
        }
        let open = self.stream.enter(block::NAMES, NAMES.width());
        for value in named {
            self.fields.clear();
            self.fields.push(self.number(value).into());
            self.fields.extend(body.name(value).iter().map(|&byte| u64::from(byte)));
            NAMES.write(
                &mut self.stream,
                if value.as_block().is_some() { name::BLOCK } else { name::VALUE },
                &self.fields,
            );
        }
        self.stream.leave(open);
    }

    fn write_attachments(&mut self, function: GlobalId, body: &Body) {
        // A `!dbg` that is no location is invalid, and has no record of its own.
        let is_odd = |node: &NodeId| self.module.metadata.kind(*node) != NodeKind::Location;
        let odd = body.insts().filter_map(|(id, _)| {
            Some((id, Attachment { kind: KindId::DBG, node: body.location(id).filter(is_odd)? }))
        });
        let (own, mut all) = (&self.module[function].attachments, body.all_attachments().chain(odd).peekable());
        if own.is_empty() && all.peek().is_none() {
            return;
        }
        let open = self.stream.enter(block::ATTACHMENTS, ATTACHMENTS.width());
        if !own.is_empty() {
            self.fields.clear();
            push_attachments(self.plan, &mut self.fields, own.iter().copied());
            self.stream.record(metadata::ATTACHMENT, &self.fields);
        }
        while let Some(&(inst, _)) = all.peek() {
            self.fields.clear();
            self.fields.push(inst.index() as u64);
            push_attachments(
                self.plan,
                &mut self.fields,
                std::iter::from_fn(|| all.next_if(|next| next.0 == inst).map(|next| next.1)),
            );
            ATTACHMENTS.write(&mut self.stream, metadata::ATTACHMENT, &self.fields);
        }
        self.stream.leave(open);
    }

    fn write_use_lists(&mut self, body: &Body) {
        let mut orders = body.use_list_orders.iter().filter(|order| order.value.is_local()).peekable();
        if orders.peek().is_some() {
            let open = self.stream.enter(block::USE_LISTS, 2);
            for order in orders {
                let fields: Vec<u64> =
                    order.positions.iter().copied().chain([self.number(order.value)]).map(u64::from).collect();
                self.stream
                    .record(if order.value.as_block().is_some() { use_list::BLOCK } else { use_list::VALUE }, &fields);
            }
            self.stream.leave(open);
        }
    }
}

#[inline(always)]
fn constant_number(plan: &Plan<'_>, own: &[u32], constant: ConstId) -> u64 {
    match own.get(constant.index()) {
        Some(&number) if number != UNNUMBERED => number.into(),
        _ => plan.value(constant).unwrap_or(0),
    }
}
