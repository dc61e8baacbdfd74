//! The numbers that the file gives to types, constants, metadata and attributes.
//!
//! Each is in the order of first use, as the ids of the model differ from run to run. Threads list the first uses
//! in their batches of functions, and one pass then joins the lists.

use super::constants::parts;
use irloom_base::{Diagnostic, parallel};
use irloom_llvm_ir::{
    AttrList, AttrSetId, Attribute, Body, ComdatId, ConstId, ConstantKind, EntityRef, Expr, Field, Global, GlobalId,
    Md, MdKind, Module, NodeId, NodeKind, Opcode, Order, Seen, SignatureId, StringId, TypeId, Value, ValueKind,
};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy)]
enum Use {
    Type(TypeId),
    /// A constant in a body, which that body's block will define, and the function.
    Constant(ConstId, GlobalId),
    Signature(SignatureId),
    Metadata(Md),
    Scope(StringId),
}

/// Things that are few, numbered from zero.
pub struct Few<T> {
    pub items: Vec<T>,
    numbers: FxHashMap<T, u64>,
}

impl<T> Default for Few<T> {
    fn default() -> Self {
        Self { items: Vec::new(), numbers: FxHashMap::default() }
    }
}

impl<T: Clone + Eq + std::hash::Hash> Few<T> {
    pub fn add(&mut self, item: &T) -> u64 {
        self.numbers.get(item).copied().unwrap_or_else(|| {
            self.numbers.insert(item.clone(), self.items.len() as u64);
            self.items.push(item.clone());
            self.items.len() as u64 - 1
        })
    }

    /// One more than the number, with zero for what has none.
    pub fn optional(&self, item: &T) -> u64 {
        self.numbers.get(item).map_or(0, |number| number + 1)
    }

    pub fn number(&self, item: &T) -> u64 {
        self.numbers[item]
    }
}

pub struct Plan<'m> {
    pub module: &'m Module,
    /// Each type comes after those inside it.
    pub types: Order<TypeId>,
    /// The globals, and then the constants that those and the metadata hold.
    pub values: Order<ConstId>,
    /// Metadata is numbered in this order: strings, constants, distinct nodes, other nodes.
    pub strings: Order<StringId>,
    pub wrapped: Order<ConstId>,
    pub nodes: Order<NodeId>,
    pub lists: Few<AttrList>,
    /// The position, as the file has it, and the set.
    pub groups: Few<(u32, AttrSetId)>,
    /// For each signature, one more than the number of its list of attributes.
    pub signature_lists: Vec<u32>,
    pub bundle_tags: Few<StringId>,
    pub scopes: Few<StringId>,
    pub sections: Few<StringId>,
    pub collectors: Few<StringId>,
    pub comdats: Few<ComdatId>,
    /// For a function, the others that take the address of one of its blocks.
    pub block_users: FxHashMap<GlobalId, Vec<GlobalId>>,

    seen_types: Seen,
    seen_constants: Seen,
    seen_nodes: Seen,
    uniqued: Vec<NodeId>,
    errors: Vec<Diagnostic>,
}

/// The attributes of a function, or those of a variable as if it were one.
pub fn attributes_of(global: &Global) -> AttrList {
    match global.function() {
        Some(function) => function.attrs.clone(),
        None => {
            AttrList::new(global.variable().map_or(AttrSetId::EMPTY, |variable| variable.attrs), AttrSetId::EMPTY, &[])
        }
    }
}

/// The sets of a list that are not empty, each with its position as the file has it.
pub fn groups_of(list: &AttrList) -> impl Iterator<Item = (u32, AttrSetId)> {
    list.sets()
        .enumerate()
        .map(|(position, set)| ((position as u32).wrapping_sub(1), set))
        .filter(|group| !group.1.is_empty())
}

impl<'m> Plan<'m> {
    /// The errors are about constants that today's bitcode cannot hold.
    pub fn new(module: &'m Module) -> Result<Self, Vec<Diagnostic>> {
        let uses = parallel::map(module.batches(), Survey::default, |survey, batch| {
            module
                .batch(batch)
                .for_each(|(id, global)| global.body().into_iter().for_each(|body| survey.add_body(module, id, body)));
            std::mem::take(&mut survey.uses)
        });
        let (types, values, strings, wrapped, nodes, lists, groups, bundle_tags, scopes, sections, collectors, comdats) =
            Default::default();
        let (block_users, seen_types, seen_constants, seen_nodes, uniqued, errors) = Default::default();
        let signature_lists = vec![0; module.signatures.count()];
        let mut plan = Self {
            module,
            types,
            values,
            strings,
            wrapped,
            nodes,
            lists,
            groups,
            signature_lists,
            bundle_tags,
            scopes,
            sections,
            collectors,
            comdats,
            block_users,
            seen_types,
            seen_constants,
            seen_nodes,
            uniqued,
            errors,
        };
        // These are the most used, and small numbers are short.
        [TypeId::PTR, TypeId::I32, TypeId::I64, TypeId::I8].into_iter().for_each(|ty| plan.add_type(ty));
        [module.strings.intern("singlethread"), StringId::EMPTY].iter().for_each(|scope| _ = plan.scopes.add(scope));
        module.globals().for_each(|(_, global)| _ = plan.values.add(global.address()));
        uses.iter().flatten().for_each(|&each| plan.add_use(each));
        module.globals().for_each(|(id, global)| plan.add_global(id, global));
        module.metadata.named.iter().flat_map(|list| &list.nodes).for_each(|&node| plan.add_metadata(node.into()));
        std::mem::take(&mut plan.uniqued).into_iter().for_each(|node| _ = plan.nodes.add(node));
        plan.find_block_users();
        if plan.errors.is_empty() { Ok(plan) } else { Err(plan.errors) }
    }

    #[inline(always)]
    pub fn ty(&self, ty: TypeId) -> u64 {
        self.types.number(ty).expect("the plan has every type").into()
    }

    /// The number of a global, or of a constant outside the functions.
    #[inline(always)]
    pub fn value(&self, constant: ConstId) -> Option<u64> {
        // A numbered global can have a second constant for its address.
        let canonical = || self.values.number(self.module[self.module.global_at(constant)?].address());
        self.values.number(constant).or_else(canonical).map(u64::from)
    }

    pub fn metadata_count(&self) -> u64 {
        (self.strings.items.len() + self.wrapped.items.len() + self.nodes.items.len()) as u64
    }

    /// One more than the number of `operand`, with zero for null.
    #[inline(always)]
    pub fn optional_metadata(&self, operand: Md) -> u64 {
        let (strings, wrapped) = (self.strings.items.len() as u32, self.wrapped.items.len() as u32);
        let number = match operand.kind() {
            MdKind::Node(node) => self.nodes.number(node).map(|number| strings + wrapped + number),
            MdKind::String(text) => self.strings.number(text),
            MdKind::Constant(constant) => self.wrapped.number(constant).map(|number| strings + number),
            MdKind::Null => None,
        };
        number.map_or(0, |number| u64::from(number) + 1)
    }

    #[inline(always)]
    pub fn metadata(&self, operand: impl Into<Md>) -> u64 {
        self.optional_metadata(operand.into()).wrapping_sub(1)
    }

    fn add_use(&mut self, each: Use) {
        match each {
            Use::Type(ty) => self.add_type(ty),
            Use::Constant(constant, function) => self.add_constant(constant, Some(function), false),
            Use::Metadata(operand) => self.add_metadata(operand),
            Use::Scope(scope) => _ = self.scopes.add(&scope),
            Use::Signature(id) => {
                let signature = &self.module.signatures[id];
                self.add_type(signature.ty);
                self.signature_lists[id.index()] = self.add_attributes(&signature.attrs);
                signature.bundles.iter().for_each(|bundle| _ = self.bundle_tags.add(&bundle.tag));
            }
        }
    }

    fn add_global(&mut self, id: GlobalId, global: &Global) {
        self.add_type(global.value_type);
        self.add_type(self.module.constants[global.address()].ty);
        self.add_attributes(&attributes_of(global));
        global.constants().for_each(|constant| self.add_constant(constant, Some(id), true));
        global.attachments.iter().for_each(|attachment| self.add_metadata(attachment.node.into()));
        global.comdat.iter().for_each(|comdat| _ = self.comdats.add(comdat));
        let collector = global.function().map_or(StringId::EMPTY, |function| function.gc);
        for (table, name) in [(&mut self.sections, global.section), (&mut self.collectors, collector)] {
            if !name.is_empty() {
                table.add(&name);
            }
        }
    }

    fn add_attributes(&mut self, list: &AttrList) -> u32 {
        if *list == AttrList::default() {
            return 0;
        }
        let known = self.lists.items.len() as u64;
        let number = self.lists.add(list);
        for group in groups_of(list).filter(|_| number == known) {
            self.groups.add(&group);
            let attributes = self.module.attrs[group.1].attributes().iter();
            attributes.for_each(|attribute| {
                if let Attribute::Type(_, ty) = *attribute {
                    self.add_type(ty)
                }
            });
        }
        number as u32 + 1
    }

    #[inline]
    fn add_type(&mut self, root: TypeId) {
        if self.types.number(root).is_some() {
            return;
        }
        // Only an invalid module has a struct that contains itself, but that must not keep this going.
        let mut pending = smallvec::SmallVec::<[_; 16]>::from_elem((root, false), 1);
        while let Some((ty, is_ready)) = pending.pop() {
            if is_ready {
                self.types.add(ty);
            } else if self.seen_types.is_new(ty) {
                pending.push((ty, true));
                pending.extend(self.module.types.children(ty).map(|child| (child, false)));
            }
        }
    }

    /// Notes the types inside a constant, and with `is_global`, numbers it and its parts.
    fn add_constant(&mut self, root: ConstId, owner: Option<GlobalId>, is_global: bool) {
        let (module, mut pending) = (self.module, smallvec::SmallVec::<[ConstId; 16]>::from_elem(root, 1));
        while let Some(id) = pending.pop() {
            let constant = &module.constants[id];
            let is_new = if is_global {
                self.value(id).is_none() && self.values.add(id)
            } else {
                self.seen_constants.is_new(id)
            };
            if !is_new {
                continue;
            }
            self.add_type(constant.ty);
            pending.extend(parts(module, id).into_iter().rev());
            match &constant.kind {
                ConstantKind::Expr(expr) if expr.opcode == Opcode::GetElementPtr => self.add_type(expr.element_type),
                ConstantKind::Expr(expr) if !Expr::is_current(expr.opcode) => {
                    self.errors.push(obsolete(module, expr, owner))
                }
                ConstantKind::InlineAsm(asm) => self.add_type(asm.ty),
                _ => {}
            }
        }
    }

    /// LLVM reads a node quickest after its operands, unless it is distinct. So the distinct ones come first, and
    /// the others each after those that they hold.
    fn add_metadata(&mut self, root: Md) {
        let metadata = &self.module.metadata;
        let (mut pending, mut distinct) =
            (smallvec::SmallVec::<[(Md, bool); 32]>::from_elem((root, false), 1), Vec::new());
        while let Some((operand, is_ready)) = pending.pop().or_else(|| distinct.pop().map(|operand| (operand, false))) {
            match operand.kind() {
                MdKind::Node(id) if is_ready => self.uniqued.push(id),
                MdKind::Node(id) if self.seen_nodes.is_new(id) => {
                    let node = metadata.get(id);
                    // Their integers are in their own records.
                    let skipped = match node.kind {
                        NodeKind::Enumerator => 1,
                        NodeKind::FixedPointType => 2,
                        _ => 0,
                    };
                    let is_new = |operand: &Md| {
                        !operand.is_null() && operand.as_node().is_none_or(|inner| !self.seen_nodes.contains(inner))
                    };
                    let operands = node.operands().rev().skip(skipped).filter(is_new);
                    if node.is_distinct {
                        distinct.extend(operands);
                        self.nodes.add(id);
                    } else {
                        pending.push((operand, true));
                        pending.extend(operands.map(|operand| (operand, false)));
                    }
                }
                MdKind::String(text) => _ = self.strings.add(text),
                MdKind::Constant(constant) if self.wrapped.add(constant) => self.add_constant(constant, None, true),
                _ => {}
            }
        }
    }

    /// A linker that loads one function has to load those that name its blocks, too.
    fn find_block_users(&mut self) {
        let module = self.module;
        if !module.constants.rare().any(|(_, constant)| matches!(constant.kind, ConstantKind::BlockAddress(..))) {
            return;
        }
        for (user, body) in module.bodies() {
            let mut pending: Vec<_> = body
                .insts()
                .flat_map(|(_, inst)| body.operands(inst))
                .filter_map(|operand| operand.as_constant())
                .collect();
            let mut seen = rustc_hash::FxHashSet::default();
            while let Some(id) = pending.pop() {
                match module.constants[id].kind {
                    _ if !seen.insert(id) => {}
                    ConstantKind::BlockAddress(function, _)
                        if let Some(function) = module.global_at(function).filter(|&function| function != user) =>
                    {
                        let users = self.block_users.entry(function).or_default();
                        users.extend((users.last() != Some(&user)).then_some(user));
                    }
                    ref kind => pending.extend(kind.operands()),
                }
            }
        }
    }
}

fn obsolete(module: &Module, expr: &Expr, owner: Option<GlobalId>) -> Diagnostic {
    let holder = owner.map_or("the metadata".into(), |owner| format!("`@{}`", module.name(owner).escape_ascii()));
    let error = Diagnostic::error(
        "obsolete-constant",
        format!("{holder} holds a constant `{}`, which the bitcode of LLVM 22 cannot express", expr.opcode),
    );
    match owner.and_then(|owner| module[owner].origin.span()) {
        Some(place) => error.at(place),
        None => error.in_binary(None, holder),
    }
}

/// Lists what bodies use. One thread takes its batches in order, so it lists each thing only once.
#[derive(Default)]
struct Survey {
    types: Seen,
    constants: Seen,
    signatures: Seen,
    nodes: Seen,
    uses: Vec<Use>,
}

impl Survey {
    fn add_body(&mut self, module: &Module, function: GlobalId, body: &Body) {
        for (id, inst) in body.insts() {
            self.add_type(inst.ty);
            match inst.opcode {
                Opcode::Alloca | Opcode::GetElementPtr => self.add_type(inst.element_type()),
                opcode if opcode.is_call() && self.signatures.is_new(inst.signature()) => {
                    self.uses.push(Use::Signature(inst.signature()))
                }
                _ => self.uses.extend(body.atomic(inst).map(|atomic| Use::Scope(atomic.scope))),
            }
            body.operands(inst).iter().for_each(|&operand| self.add_operand(function, body, operand));
            // An instruction gives its location in full, so only what that holds needs a number.
            match body.location(id).map(|node| (node, module.metadata.get(node))) {
                Some((_, location)) if location.kind == NodeKind::Location => {
                    [Field::Scope, Field::InlinedAt]
                        .into_iter()
                        .for_each(|field| self.add_metadata(location.operand(field)));
                }
                other => other.into_iter().for_each(|(node, _)| self.add_metadata(node.into())),
            }
        }
        let operands = body.records().iter().flat_map(|&record| body.record_operands(record));
        operands.for_each(|&operand| self.add_operand(function, body, operand));
        body.all_attachments().for_each(|(_, attachment)| self.add_metadata(attachment.node.into()));
    }

    #[inline(always)]
    fn add_type(&mut self, ty: TypeId) {
        if self.types.is_new(ty) {
            self.uses.push(Use::Type(ty));
        }
    }

    #[inline(always)]
    fn add_metadata(&mut self, operand: Md) {
        if !operand.is_null() && operand.as_node().is_none_or(|node| self.nodes.is_new(node)) {
            self.uses.push(Use::Metadata(operand));
        }
    }

    #[inline(always)]
    fn add_operand(&mut self, function: GlobalId, body: &Body, operand: Value) {
        if operand.is_local() {
            return;
        }
        match operand.kind() {
            ValueKind::Node(node) => self.add_metadata(node.into()),
            ValueKind::String(text) => self.add_metadata(text.into()),
            _ => {
                let constants =
                    std::iter::once(&operand).chain(body.wrapped(operand)).filter_map(|value| value.as_constant());
                constants.for_each(|constant| {
                    if self.constants.is_new(constant) {
                        self.uses.push(Use::Constant(constant, function))
                    }
                });
            }
        }
    }
}
