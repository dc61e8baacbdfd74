//! What some functions need of their module.

use super::ExtractOptions;
use crate::llvm::{Body, ConstId, ConstantKind, GlobalId, GlobalKind, MdKind, Module, NodeId, Seen, Value};

/// The list of compile units. A unit stays only if something else refers to it.
pub const UNITS: &[u8] = b"llvm.dbg.cu";

#[derive(Default)]
pub struct Needs {
    /// The globals that stay, if only as declarations.
    pub mentioned: Seen,
    /// The globals that stay as they are.
    pub whole: Seen,
    pub nodes: Seen,
}

enum Step {
    Mention(GlobalId),
    Keep(GlobalId),
    Constant(ConstId),
    /// A constant that is only valid while the globals in it are definitions.
    Definitions(ConstId),
    Node(NodeId),
}

impl Needs {
    pub fn of(module: &Module, roots: &[GlobalId], options: ExtractOptions) -> Self {
        let (mut needs, mut constants, mut definitions) = (Self::default(), Seen::default(), Seen::default());
        let lists = module.metadata.named.iter().filter(|list| module.strings[list.name] != *UNITS);
        let mut pending: Vec<_> = lists.flat_map(|list| &list.nodes).map(|&node| Step::Node(node)).collect();
        pending.extend(roots.iter().map(|&root| Step::Keep(root)));
        while let Some(step) = pending.pop() {
            match step {
                Step::Mention(id) if needs.mentioned.is_new(id) => {
                    let global = &module[id];
                    let is_constant = global.variable().is_some_and(|variable| variable.is_constant);
                    if options.recursive || global.is_declaration() || (is_constant && global.linkage.is_local()) {
                        pending.push(Step::Keep(id));
                    }
                }
                Step::Keep(id) if needs.whole.is_new(id) => {
                    let global = &module[id];
                    needs.mentioned.is_new(id);
                    pending.extend(global.attachments.iter().map(|attachment| Step::Node(attachment.node)));
                    pending.extend(global.constants().map(Step::Constant));
                    if let GlobalKind::Alias(target) | GlobalKind::IFunc(target) = global.kind {
                        pending.push(Step::Definitions(target));
                    }
                    global.body().into_iter().for_each(|body| add_body(module, body, &mut pending));
                }
                Step::Constant(id) if constants.is_new(id) => match &module.constants[id].kind {
                    &ConstantKind::Global(global) => pending.push(Step::Mention(global)),
                    &ConstantKind::BlockAddress(function, _) => pending.push(Step::Definitions(function)),
                    kind => pending.extend(kind.operands().iter().copied().map(Step::Constant)),
                },
                Step::Definitions(id) if definitions.is_new(id) => match &module.constants[id].kind {
                    &ConstantKind::Global(global) => pending.push(Step::Keep(global)),
                    kind => pending.extend(kind.operands().iter().copied().map(Step::Definitions)),
                },
                Step::Node(id) if needs.nodes.is_new(id) => {
                    pending.extend(module.metadata.get(id).operands().filter_map(|operand| match operand.kind() {
                        MdKind::Node(node) => Some(Step::Node(node)),
                        MdKind::Constant(constant) => Some(Step::Constant(constant)),
                        MdKind::Null | MdKind::String(_) => None,
                    }));
                }
                _ => {}
            }
        }
        needs
    }
}

fn add_body(module: &Module, body: &Body, pending: &mut Vec<Step>) {
    let of_insts = body.insts().flat_map(|(_, inst)| body.operands(inst));
    let of_records = body.records().iter().flat_map(|&record| body.record_operands(record));
    let values = of_insts.chain(of_records).flat_map(|value| std::iter::once(value).chain(body.wrapped(*value)));
    pending
        .extend(values.filter_map(|value| value.as_constant().map(Step::Constant).or(value.as_node().map(Step::Node))));
    pending.extend(body.insts().filter_map(|(id, _)| body.location(id)).map(Step::Node));
    pending.extend(body.all_attachments().map(|(_, attachment)| Step::Node(attachment.node)));

    // This intrinsic reaches into the frame of the function that it is given.
    let is_recover = |callee: Value| module.global_at(callee).is_some_and(|id| module.name(id) == b"llvm.localrecover");
    let calls = body.insts().filter_map(|(_, inst)| body.call(inst, &module.signatures));
    let frames = calls.filter(|call| is_recover(call.callee)).filter_map(|call| call.arguments.first()?.as_constant());
    pending.extend(frames.map(Step::Definitions));
}
