//! The debug info of instructions: source locations and debug records.

use super::owners::enclosing;
use crate::body::Walk;
use crate::finding::{Explain, Subject, Verdict};
use irloom_llvm_ir::metadata::dwarf::{flag, op};
use irloom_llvm_ir::{
    AttrKind, EntityRef, Field, Inst, InstId, KindId, Node, NodeId, NodeKind, Opcode, Record, RecordKind, Value,
    ValueKind,
};

impl Walk<'_, '_> {
    #[inline(never)]
    pub fn check_debug_info(&mut self) {
        let (body, mut previous) = (self.body, None);
        if self.subprogram.is_some() || body.has_locations() {
            for (id, inst) in body.insts() {
                match body.location(id) {
                    Some(location) if previous.replace(location) == Some(location) => {}
                    Some(location) => self.run_at(id, |walk| walk.check_instruction_location(location)),
                    None if inst.opcode.is_call() => self.run_at(id, |walk| walk.check_call_without_location(inst)),
                    None => {}
                }
            }
        }
        if !body.records().is_empty() {
            self.scratch.parameters.clear();
        }
        for (index, &record) in (0..).zip(body.records()) {
            let subject = Subject::Record(self.id, index);
            let verdict = self.check_record(subject, record);
            self.note(subject, verdict);
        }
    }

    #[inline]
    fn check_instruction_location(&mut self, id: NodeId) -> Verdict {
        let node = self.metadata.get(id);
        require!(
            node.kind == NodeKind::Location,
            DebugAttachment,
            "the `!dbg` of an instruction must be a `!DILocation`"
        );
        if node.number(Field::AtomGroup) != 0
            && let Some(subprogram) = self.owner_of_scope(id)
        {
            let fits = self.metadata.get(subprogram).number(Field::KeyInstructions) != 0;
            require!(fits, DebugLocation, "an `atomGroup:` needs a subprogram that has `keyInstructions: true`");
        }
        self.check_location_is_here(node)
    }

    /// Checks that a location lies in this function, or is inlined into it.
    #[inline]
    fn check_location_is_here(&mut self, location: Node) -> Verdict {
        match (self.subprogram, enclosing(location).and_then(|outer| self.owner(outer))) {
            (Some(own), Some(owner)) if own != owner => {
                let fault = fault!(DebugLocation, "this source location lies in another function");
                Err(fault
                    .see(Subject::Node(owner), "in this one")
                    .help("code that came from another function needs `inlinedAt:`"))
            }
            _ => Ok(()),
        }
    }

    pub fn check_loop_locations(&mut self, id: NodeId) -> Verdict {
        let metadata = self.metadata;
        let nodes = metadata.get(id).operands().skip(1).filter_map(|operand| metadata.node(operand));
        nodes
            .filter(|node| node.kind == NodeKind::Location)
            .try_for_each(|location| self.check_location_is_here(location))
    }

    /// Inlining a function that has debug info needs the place of the call.
    fn check_call_without_location(&self, inst: Inst) -> Verdict {
        let module = self.module;
        let call = self.body.call(inst, &module.signatures).filter(|_| self.subprogram.is_some());
        let callee = call.and_then(|call| {
            Some(&module[module.global_at(call.callee)?]).filter(|g| g.value_type == call.signature.ty)
        });
        let is_inlinable = callee.is_some_and(|callee| {
            callee.body().is_some() && callee.attachment(KindId::DBG).is_some() && !self.is_interposable(callee)
        });
        require!(!is_inlinable, DebugLocation, "caller and callee both have debug info, so this call needs a `!dbg`");
        Ok(())
    }

    pub fn check_assignment_mark(&mut self, id: InstId, node: NodeId) -> Verdict {
        let fits = matches!(self.body[id].opcode, Opcode::Alloca | Opcode::Store) || self.intrinsic_at(id).is_some();
        require!(fits, DebugAttachment, "`!DIAssignID` is for `alloca`, `store` and calls of intrinsics");
        let mention = (node, self.at(id));
        self.results.assignments.push(mention);
        Ok(())
    }

    #[inline]
    fn record_node(&self, operand: Value, kind: NodeKind, role: &str) -> Verdict<NodeId> {
        let node = operand.as_node().filter(|&node| self.metadata.kind(node) == kind);
        Ok(need!(node, DebugRecord, "the {role} of a debug record must be a `!{kind}`"))
    }

    /// The one value that a record's operand stands for, if it is neither a list nor `!{}`.
    #[inline]
    fn record_value(&self, operand: Value, may_be_list: bool) -> Verdict<Option<Value>> {
        match operand.kind() {
            ValueKind::Wrapped => Ok(self.body.wrapped(operand).first().copied()),
            ValueKind::ArgList if may_be_list => Ok(None),
            ValueKind::Node(node) if self.metadata.get(node).operands().len() == 0 => Ok(None),
            _ => refuse!(DebugRecord, "a debug record describes a value, or `!{{}}` for one that is gone"),
        }
    }

    fn check_record(&mut self, subject: Subject, record: Record) -> Verdict {
        let next = (record.before.index() < self.body.insts().len()).then(|| self.body[record.before]);
        require!(next.is_some_and(|next| next.opcode != Opcode::Phi), Phi, "a debug record cannot stand before a phi");
        let operands = self.body.record_operands(record);
        let (described, location) = match (record.kind, operands) {
            _ if operands.len() != record.kind.operand_count() => {
                refuse!(DebugRecord, "`#{}` has {} operands", record.kind, record.kind.operand_count())
            }
            (RecordKind::Label, &[label, location]) => (self.record_node(label, NodeKind::Label, "label")?, location),
            (_, &[value, variable, expression, ref assignment @ .., location]) => {
                let variable = self.record_node(variable, NodeKind::LocalVariable, "variable")?;
                let expression = self.record_node(expression, NodeKind::Expression, "expression")?;
                self.check_described_value(
                    record.kind,
                    value,
                    self.metadata.get(variable),
                    self.metadata.get(expression),
                )?;
                if let &[id, address, address_expression] = assignment {
                    let id = self.record_node(id, NodeKind::AssignId, "id")?;
                    self.record_value(address, false)?;
                    self.record_node(address_expression, NodeKind::Expression, "address expression")?;
                    self.results.assignments.push((id, subject));
                }
                (variable, location)
            }
            _ => return Ok(()),
        };
        let location = self.record_node(location, NodeKind::Location, "source location")?;
        if let (Some(own), Some(other)) = (self.owner_of_scope(described), self.owner_of_scope(location))
            && own != other
        {
            let fault = fault!(
                DebugRecord,
                "the source location of a debug record must lie in the subprogram of what it describes"
            );
            return Err(fault.see(Subject::Node(described), "it describes this"));
        }
        self.check_parameter_claim(subject, described, location)
    }

    #[inline]
    fn check_described_value(&self, kind: RecordKind, operand: Value, variable: Node, expression: Node) -> Verdict {
        let value = self.record_value(operand, true)?;
        if let (RecordKind::Declare, Some(address)) = (kind, value) {
            let ty = self.type_of(address);
            require!(
                self.types.is_ptr(ty) || self.types.is_int(ty),
                DebugRecord,
                "`#dbg_declare` takes an address, not {}",
                self.show(ty)
            );
        }
        if expression.elements().len() == 0 {
            return Ok(());
        }
        let skipped = if expression.elements().take(2).eq([op::LLVM_ARG, 0]) { 2 } else { 0 };
        if expression.elements().nth(skipped) == Some(op::LLVM_ENTRY_VALUE) {
            let fits = value.is_some_and(|value| match value.kind() {
                ValueKind::Argument(position) => self.parameter_has(position, AttrKind::SwiftAsync),
                _ => self.is_undefined(value),
            });
            require!(fits, DebugExpression, "before code generation, only a `swiftasync` parameter has an entry value");
        }
        // A front end describes the members of an anonymous union as artificial variables that share its storage.
        let is_artificial = variable.number(Field::Flags) as u32 & flag::ARTIFICIAL != 0;
        if is_artificial { Ok(()) } else { self.check_fragment(variable, expression) }
    }

    fn check_parameter_claim(&mut self, subject: Subject, variable: NodeId, location: NodeId) -> Verdict {
        let position = self.metadata.get(variable).number(Field::Arg);
        if position == 0
            || self.subprogram.is_none()
            || !self.metadata.get(location).operand(Field::InlinedAt).is_null()
        {
            return Ok(());
        }
        match *self.scratch.parameters.entry(position).or_insert((variable, subject)) {
            (first, _) if first == variable => Ok(()),
            (_, other) => Err(fault!(DebugRecord, "two variables both say that they are parameter {position}")
                .see(other, "the other")),
        }
    }
}
