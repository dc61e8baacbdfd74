//! The order in which named structs are first mentioned, which is the order in which they are printed.

use irloom_llvm_ir::{
    AttrList, AttrSetId, Attribute, Body, ConstId, ConstantKind, Global, GlobalKind, MdKind, Module, NodeId, Opcode,
    Seen, Type, TypeId, Value, ValueKind,
};

/// Something that may lead to a struct.
#[derive(Clone, Copy)]
pub enum Mention {
    Type(TypeId),
    Constant(ConstId),
    Node(NodeId),
}

/// Whether a constant is sure to mention no struct.
pub fn is_plain(module: &Module, constant: ConstId) -> bool {
    matches!(module.constants[constant].kind, ConstantKind::Int(_) | ConstantKind::Float(_) | ConstantKind::Global(_))
}

/// Lists what functions mention. One thread takes its batches in order, so it lists each thing only once.
pub struct Mentions<'m> {
    module: &'m Module,
    has_structs: bool,
    types: Seen,
    constants: Seen,
    nodes: Seen,
    signatures: Seen,
}

impl<'m> Mentions<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self {
            module,
            has_structs: module.types.iter().any(|(_, ty)| matches!(ty, Type::Named(_))),
            types: Seen::default(),
            constants: Seen::default(),
            nodes: Seen::default(),
            signatures: Seen::default(),
        }
    }

    pub fn add_function(&mut self, global: &Global, found: &mut Vec<Mention>) {
        let Some(function) = global.function().filter(|_| self.has_structs) else { return };
        self.add_type(global.value_type, found);
        self.add_attributes(&function.attrs, found);
        found.extend(global.constants().map(Mention::Constant));
        let Some(body) = global.body() else { return };
        let (mut records, mut attachments) = (body.records().iter().peekable(), body.all_attachments().peekable());
        for (id, inst) in body.insts() {
            self.add_type(inst.ty, found);
            // LLVM keeps the callee after the arguments.
            let (first, rest) = body.operands(inst).split_at_checked(inst.opcode.is_call().into()).unwrap_or_default();
            rest.iter().chain(first).for_each(|&operand| self.add_operand(body, operand, found));
            match inst.opcode {
                Opcode::GetElementPtr | Opcode::Alloca => self.add_type(inst.element_type(), found),
                opcode if opcode.is_call() && self.signatures.is_new(inst.signature()) => {
                    self.add_attributes(&self.module.signatures[inst.signature()].attrs, found);
                }
                _ => {}
            }
            while let Some((_, attachment)) = attachments.next_if(|&(owner, _)| owner <= id) {
                self.add_operand(body, attachment.node.into(), found);
            }
            while let Some(&record) = records.next_if(|record| record.before <= id) {
                let values = body.record_operands(record).iter().flat_map(|&operand| body.wrapped(operand));
                values.for_each(|&value| self.add_operand(body, value, found));
            }
        }
    }

    #[inline]
    fn add_type(&mut self, ty: TypeId, found: &mut Vec<Mention>) {
        if self.types.is_new(ty) {
            found.push(Mention::Type(ty));
        }
    }

    #[inline]
    fn add_operand(&mut self, body: &Body, operand: Value, found: &mut Vec<Mention>) {
        if operand.is_local() {
            return;
        }
        match operand.kind() {
            ValueKind::Constant(constant) if self.constants.is_new(constant) => found.push(Mention::Constant(constant)),
            ValueKind::Node(node) if self.nodes.is_new(node) => found.push(Mention::Node(node)),
            ValueKind::Wrapped | ValueKind::ArgList => found
                .extend(body.wrapped(operand).iter().filter_map(|value| value.as_constant()).map(Mention::Constant)),
            _ => {}
        }
    }

    fn add_attributes(&mut self, list: &AttrList, found: &mut Vec<Mention>) {
        let module = self.module;
        list.sets().flat_map(|set| types_in(module, set)).for_each(|ty| self.add_type(ty, found));
    }
}

fn types_in(module: &Module, set: AttrSetId) -> impl Iterator<Item = TypeId> {
    module.attrs[set]
        .attributes()
        .iter()
        .filter_map(|attribute| if let Attribute::Type(_, ty) = attribute { Some(*ty) } else { None })
}

/// Follows mentions down to the structs.
pub struct TypeOrder<'m> {
    seen: Mentions<'m>,
    /// Whether a node is searched for constants.
    pub follows_nodes: bool,
    pending: Vec<Mention>,
    pending_types: Vec<TypeId>,
    pub structs: Vec<TypeId>,
}

impl<'m> TypeOrder<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self {
            seen: Mentions::new(module),
            follows_nodes: false,
            pending: Vec::new(),
            pending_types: Vec::new(),
            structs: Vec::new(),
        }
    }

    /// A global other than a function.
    pub fn add_global(&mut self, global: &Global) {
        if !self.seen.has_structs {
            return;
        }
        self.add(Mention::Type(global.value_type));
        global.constants().for_each(|constant| self.add(Mention::Constant(constant)));
        if let GlobalKind::Variable(variable) = &global.kind {
            types_in(self.seen.module, variable.attrs).for_each(|ty| self.add(Mention::Type(ty)));
        }
    }

    pub fn add(&mut self, mention: Mention) {
        let module = self.seen.module;
        self.pending.extend(self.seen.has_structs.then_some(mention));
        while let Some(mention) = self.pending.pop() {
            match mention {
                Mention::Type(ty) => self.add_type(ty),
                Mention::Constant(id) if self.seen.constants.is_new(id) => {
                    let constant = &module.constants[id];
                    self.add_type(constant.ty);
                    if let ConstantKind::Expr(expr) = &constant.kind {
                        self.add_type(expr.element_type);
                    }
                    self.pending.extend(constant.kind.operands().iter().rev().copied().map(Mention::Constant));
                }
                Mention::Node(id) if self.follows_nodes && self.seen.nodes.is_new(id) => {
                    self.pending.extend(module.metadata.get(id).operands().rev().filter_map(|operand| {
                        match operand.kind() {
                            MdKind::Node(node) => Some(Mention::Node(node)),
                            MdKind::Constant(constant) => Some(Mention::Constant(constant)),
                            _ => None,
                        }
                    }));
                }
                _ => {}
            }
        }
    }

    /// A type counts as seen once it is waiting, and not only once its turn comes. That decides the order.
    fn add_type(&mut self, root: TypeId) {
        let types = &self.seen.module.types;
        self.pending_types.extend(self.seen.types.is_new(root).then_some(root));
        while let Some(ty) = self.pending_types.pop() {
            self.structs.extend(types.named(ty).map(|_| ty));
            self.pending_types.extend(types.children(ty).rev().filter(|&child| self.seen.types.is_new(child)));
        }
    }
}
