//! What the text numbers, and in which order: metadata nodes, attribute groups, types and unnamed globals.
//!
//! Each order is that of first use. Threads list the first uses in their batches of functions, and one pass then
//! joins the lists.

use super::call::{Annotation, annotations};
use super::type_order::{Mention, Mentions, TypeOrder};
use irloom_base::parallel;
use irloom_llvm_ir::{
    AttrSetId, Body, ComdatId, Global, GlobalId, GlobalKind, MdKind, Module, NodeId, NodeKind, Order, TypeId, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Numbering {
    pub nodes: Order<NodeId>,
    pub groups: Order<AttrSetId>,
    /// The structs that are used: first those with no name, whose number is their place here.
    pub structs: Vec<TypeId>,
    pub struct_numbers: FxHashMap<TypeId, usize>,
    pub global_numbers: FxHashMap<GlobalId, usize>,
    pub comdats: Vec<ComdatId>,
    pub annotations: FxHashMap<Value, Annotation>,
}

/// The first uses in one batch of functions.
#[derive(Default)]
struct Uses {
    nodes: Vec<NodeId>,
    groups: Vec<AttrSetId>,
    mentions: Vec<Mention>,
}

/// Where a kind of global comes in the text.
pub fn section(global: &Global) -> usize {
    match global.kind {
        GlobalKind::Variable(_) => 0,
        GlobalKind::Alias(_) => 1,
        GlobalKind::IFunc(_) => 2,
        GlobalKind::Function(_) => 3,
    }
}

/// The globals, in the order of the text.
pub fn in_text_order(module: &Module) -> Vec<GlobalId> {
    let mut sections: [Vec<_>; 4] = Default::default();
    module.globals().for_each(|(id, global)| sections[section(global)].push(id));
    sections.concat()
}

impl Numbering {
    pub fn new(module: &Module, globals: &[GlobalId]) -> Self {
        let uses = parallel::map(
            module.batches(),
            || Mentions::new(module),
            |mentions, batch| {
                let mut uses = Uses::default();
                for (_, global) in module.batch(batch).filter(|(_, global)| global.function().is_some()) {
                    uses.nodes.extend(global.attachments.iter().map(|attachment| attachment.node));
                    global.body().into_iter().for_each(|body| uses.add_body(module, body));
                    mentions.add_function(global, &mut uses.mentions);
                }
                uses
            },
        );
        let mut this = Self { annotations: annotations(module), ..Self::default() };
        let (mut order, mut comdats, mut attached) = (TypeOrder::new(module), [Vec::new(), Vec::new()], Vec::new());
        for &id in globals {
            let (global, function) = (&module[id], module[id].function());
            if global.name().is_empty() {
                this.global_numbers.insert(id, this.global_numbers.len());
            }
            let set =
                function.map(|function| function.attrs.function).or(global.variable().map(|variable| variable.attrs));
            set.filter(|set| !set.is_empty()).map(|set| this.groups.add(set));
            // The comdats of functions come first.
            comdats[usize::from(function.is_none())].extend(global.comdat);
            if function.is_none() {
                attached.extend(global.attachments.iter().map(|attachment| attachment.node));
                order.add_global(global);
            }
        }
        let call_sets = uses.iter().flat_map(|uses| uses.groups.iter().copied());
        call_sets.filter(|set| !set.is_empty()).for_each(|set| _ = this.groups.add(set));
        let mut seen = FxHashSet::default();
        this.comdats = comdats.into_iter().flatten().filter(|&comdat| seen.insert(comdat)).collect();

        let listed = module.metadata.named.iter().flat_map(|list| list.nodes.iter().copied());
        let in_functions = uses.iter().flat_map(|uses| uses.nodes.iter().copied());
        let has_typed_metadata =
            this.number_nodes(module, attached.into_iter().chain(listed.clone()).chain(in_functions));

        order.follows_nodes = has_typed_metadata;
        uses.iter().flat_map(|uses| &uses.mentions).for_each(|&mention| order.add(mention));
        // LLVM stops after the named lists, and so forgets a type that only a global's attachment has.
        listed
            .chain(this.nodes.items.iter().copied().filter(|_| has_typed_metadata))
            .for_each(|node| order.add(Mention::Node(node)));
        let is_named = |&ty: &TypeId| module.types.named(ty).is_some_and(|named| !named.name.is_empty());
        let (named, unnamed): (Vec<_>, Vec<_>) = order.structs.into_iter().partition(is_named);
        this.struct_numbers = unnamed.iter().copied().zip(0..).collect();
        this.structs = [unnamed, named].concat();
        this
    }

    /// Numbers each node before its operands. Says whether any holds a constant that could mention a struct.
    fn number_nodes(&mut self, module: &Module, roots: impl Iterator<Item = NodeId>) -> bool {
        let (metadata, mut pending, mut has_typed_constant) = (&module.metadata, Vec::new(), false);
        roots.for_each(|root| {
            pending.push(root);
            while let Some(id) = pending.pop() {
                if self.nodes.number(id).is_some() || metadata.kind(id) == NodeKind::Expression {
                    continue;
                }
                self.nodes.add(id);
                for operand in metadata.get(id).operands().rev() {
                    match operand.kind() {
                        MdKind::Node(operand) if self.nodes.number(operand).is_none() => pending.push(operand),
                        MdKind::Constant(constant) => {
                            has_typed_constant |= !super::type_order::is_plain(module, constant)
                        }
                        _ => {}
                    }
                }
            }
        });
        has_typed_constant
    }
}

impl Uses {
    fn add_body(&mut self, module: &Module, body: &Body) {
        let (mut records, mut attachments) = (body.records().iter().peekable(), body.all_attachments().peekable());
        let mut add = |node: NodeId| {
            if self.nodes.last() != Some(&node) {
                self.nodes.push(node);
            }
        };
        for (id, inst) in body.insts() {
            while let Some(&record) = records.next_if(|record| record.before <= id) {
                body.record_operands(record).iter().filter_map(|operand| operand.as_node()).for_each(&mut add);
            }
            if inst.opcode.is_call() || inst.opcode.is_pad() {
                body.operands(inst).iter().filter_map(|operand| operand.as_node()).for_each(&mut add);
            }
            if inst.opcode.is_call() {
                let set = module.signatures[inst.signature()].attrs.function;
                self.groups.extend((self.groups.last() != Some(&set)).then_some(set));
            }
            body.location(id).into_iter().for_each(&mut add);
            while let Some((_, attachment)) = attachments.next_if(|&(owner, _)| owner <= id) {
                add(attachment.node);
            }
        }
    }
}
