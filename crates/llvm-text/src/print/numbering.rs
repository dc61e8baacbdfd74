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
    let mut order: Vec<_> = module.globals().map(|(id, global)| (section(global), id)).collect();
    order.sort_by_key(|&(section, _)| section);
    order.into_iter().map(|(_, id)| id).collect()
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
        let unnamed = globals.iter().copied().filter(|&id| module[id].name().is_empty());
        this.global_numbers = unnamed.zip(0..).collect();

        let globals = || globals.iter().map(|&id| &module[id]);
        let own_sets = globals().filter_map(|global| {
            global
                .function()
                .map(|function| function.attrs.function)
                .or(global.variable().map(|variable| variable.attrs))
        });
        let call_sets = uses.iter().flat_map(|uses| uses.groups.iter().copied());
        own_sets.chain(call_sets).filter(|set| !set.is_empty()).for_each(|set| _ = this.groups.add(set));

        let (functions, others) = (
            globals().filter(|global| global.function().is_some()),
            globals().filter(|global| global.function().is_none()),
        );
        let mut seen = FxHashSet::default();
        this.comdats = functions
            .chain(others.clone())
            .filter_map(|global| global.comdat)
            .filter(|&comdat| seen.insert(comdat))
            .collect();

        let attached = others.clone().flat_map(|global| &global.attachments).map(|attachment| attachment.node);
        let listed = module.metadata.named.iter().flat_map(|list| list.nodes.iter().copied());
        let roots = attached.chain(listed.clone()).chain(uses.iter().flat_map(|uses| uses.nodes.iter().copied()));
        let has_typed_metadata = this.number_nodes(module, roots);

        let mut order = TypeOrder::new(module, has_typed_metadata);
        others.for_each(|global| order.add_global(global));
        uses.iter().flat_map(|uses| &uses.mentions).for_each(|&mention| order.add(mention));
        // LLVM stops after the named lists, and so forgets a type that only a global's attachment has.
        listed
            .chain(this.nodes.items.iter().copied().filter(|_| has_typed_metadata))
            .for_each(|node| order.add(Mention::Node(node)));
        this.structs = order.structs;
        let is_named = |&ty: &TypeId| module.types.named(ty).is_some_and(|named| !named.name.is_empty());
        this.structs.sort_by_key(is_named);
        this.struct_numbers = this.structs.iter().copied().take_while(|ty| !is_named(ty)).zip(0..).collect();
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
