//! Fields of debug info that have been renamed, dropped or moved to another node.

use irloom_llvm_ir::metadata::dwarf::{flag, op};
use irloom_llvm_ir::metadata::{Draft, Form};
use irloom_llvm_ir::{
    Attachment, Field, GlobalId, KindId, Md, MdKind, Module, Node, NodeId, NodeKind, RecordKind, Value, ValueKind,
};
use rustc_hash::FxHashMap;

/// What an operand that has moved was for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A compile unit's list of subprograms. Each of those now names its unit.
    Subprograms,
    /// The function of a subprogram, which now has the subprogram attached.
    Function,
    /// The address, the value or the expression of a global variable.
    Variable,
}

/// An operand of an old node for which the node has no field any more.
#[derive(Clone, Copy, Debug)]
pub struct OldField {
    /// The node that had it.
    pub node: NodeId,
    /// What it was for.
    pub role: Role,
    /// Its value.
    pub operand: Md,
}

/// What has become of a field that text once had.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OldFieldName {
    /// It has this name now.
    Renamed(Field),
    /// It says nothing that the rest does not.
    Dropped,
    /// `gnuPubnames`, which is one of the kinds of name table now.
    GnuPubnames,
    /// Pass it to [`debug_fields`].
    Moved(Role),
}

impl OldFieldName {
    /// What has become of the field `name` of a node of `kind`.
    pub fn find(kind: NodeKind, name: &[u8]) -> Option<Self> {
        Some(match (kind, name) {
            (NodeKind::Subprogram, b"variables") => Self::Renamed(Field::RetainedNodes),
            (NodeKind::Subprogram, b"function") => Self::Moved(Role::Function),
            (NodeKind::CompileUnit, b"subprograms") => Self::Moved(Role::Subprograms),
            (NodeKind::CompileUnit, b"gnuPubnames") => Self::GnuPubnames,
            (NodeKind::GlobalVariable, b"variable" | b"expr") => Self::Moved(Role::Variable),
            (NodeKind::LocalVariable, b"tag") | (NodeKind::Namespace, b"file" | b"line") => Self::Dropped,
            (NodeKind::Module, b"isysroot" | b"sysroot") => Self::Dropped,
            _ => return None,
        })
    }
}

/// The bits of a `DIFlag…` that has lost its name.
pub fn old_flag(name: &[u8]) -> Option<u32> {
    match name {
        b"DIFlagBlockByrefStruct" => Some(flag::RESERVED_BIT4),
        b"DIFlagExternalTypeRef" | b"DIFlagReserved" => Some(flag::EXPORT_SYMBOLS),
        b"DIFlagFixedEnum" => Some(flag::ENUM_CLASS),
        b"DIFlagTrivial" | b"DIFlagArgumentNotModified" => Some(0),
        _ => None,
    }
}

/// The elements of an expression whose record has a `version` from before LLVM 5, in today's operations.
pub fn expression(version: u64, elements: &[u64]) -> Vec<u64> {
    let mut old = elements.to_vec();
    if let [.., piece @ op::BIT_PIECE, _, _] = &mut old[..]
        && version == 0
    {
        *piece = op::LLVM_FRAGMENT;
    }
    // A dereference at the start was meant to happen last.
    if version <= 1 && old.first() == Some(&op::DEREF) {
        let end = old.len() - if let [_, .., op::LLVM_FRAGMENT, _, _] = old[..] { 3 } else { 0 };
        old[..end].rotate_left(1);
    }
    // Adding and subtracting had their number after them.
    let (mut rest, mut new) = (&old[..], Vec::new());
    while let Some(&operation) = rest.split_off_first() {
        let count = match operation {
            op::CONSTU | op::MINUS | op::PLUS => 1,
            op::LLVM_FRAGMENT => 2,
            _ => 0,
        };
        let arguments = rest.split_off(..rest.len().min(count)).unwrap_or_default();
        new.extend(match operation {
            op::PLUS => [&[op::PLUS_UCONST], arguments].concat(),
            op::MINUS => [&[op::CONSTU], arguments, &[op::MINUS]].concat(),
            _ => [&[operation], arguments].concat(),
        });
    }
    new
}

/// Upgrades every expression, in text whose other syntax shows that it is from before LLVM 4.
pub fn textual_expressions(module: &mut Module) {
    let old = module.metadata.iter().filter(|(_, node)| node.elements().len() > 0);
    for (id, origin, elements) in
        old.map(|(id, node)| (id, node.origin, node.elements().collect::<Vec<_>>())).collect::<Vec<_>>()
    {
        let mut draft = Draft::expression(expression(0, &elements));
        draft.origin = origin;
        module.metadata.set(id, &draft);
    }
}

/// Before LLVM 5, declaring an argument that is passed by reference took a dereference that is now implied.
pub(crate) fn drop_implied_dereferences(module: &mut Module) {
    for function in module.globals().map(|(id, _)| id).collect::<Vec<_>>() {
        let Some(body) = module[function].body() else { continue };
        let changed = body.records().iter().enumerate().filter_map(|(index, &record)| {
            let operands: [Value; 4] =
                body.record_operands(record).try_into().ok().filter(|_| record.kind == RecordKind::Declare)?;
            let mut elements = module.metadata.get(operands[2].as_node()?).elements();
            let is_argument =
                matches!(body.wrapped(operands[0]), [address] if matches!(address.kind(), ValueKind::Argument(_)));
            (is_argument && elements.next() == Some(op::DEREF)).then(|| (index, operands, Draft::expression(elements)))
        });
        for (index, mut operands, expression) in changed.collect::<Vec<_>>() {
            operands[2] = module.metadata.push(&expression).into();
            module[function].body_mut().into_iter().for_each(|body| body.set_record_operands(index, &operands));
        }
    }
}

/// Before LLVM 3.9, a type that has an identifier was named by that string.
fn resolve_type_names(module: &mut Module) {
    let metadata = &mut module.metadata;
    let mut types: Vec<_> = metadata.iter().filter(|(_, node)| !node.operand(Field::Identifier).is_null()).collect();
    types.sort_by_key(|(_, node)| {
        (node.number(Field::Flags) as u32 & flag::FWD_DECL == 0, std::cmp::Reverse(node.origin))
    });
    let types: FxHashMap<Md, Md> =
        types.into_iter().map(|(id, node)| (node.operand(Field::Identifier), id.into())).collect();
    let resolved = |operand: Md| types.get(&operand).copied().unwrap_or(operand);
    for id in metadata
        .iter()
        .filter(|(_, node)| !node.kind.schema().fields.is_empty() && !types.is_empty())
        .map(|(id, _)| id)
        .collect::<Vec<_>>()
    {
        let mut draft = Draft::from(metadata.get(id));
        for spec in metadata.kind(id).schema().fields.iter().filter(|spec| spec.form == Form::Node) {
            let mut operand = resolved(draft.view().operand_of(spec));
            if let Some(list) = metadata
                .node(operand)
                .filter(|list| spec.field == Field::Types && list.operands().any(|ty| resolved(ty) != ty))
            {
                let list = Draft::tuple(list.operands().map(resolved));
                operand = metadata.push(&list).into();
            }
            draft.set_operand_of(spec, operand);
        }
        metadata.set(id, &draft);
    }
}

/// Puts operands that have moved where they now belong.
pub fn debug_fields(module: &mut Module, fields: &[OldField]) {
    let mut wrapped = FxHashMap::default();
    for &OldField { node, role, operand } in fields {
        match role {
            Role::Subprograms => {
                let listed =
                    module.metadata.node(operand).into_iter().flat_map(|list| list.operands()).filter_map(Md::as_node);
                for subprogram in listed.collect::<Vec<_>>() {
                    set_field(module, subprogram, Field::Unit, node.into());
                }
            }
            Role::Function => {
                global_in(module, operand).into_iter().for_each(|function| attach(module, function, node))
            }
            Role::Variable => match (global_in(module, operand), operand.kind()) {
                (Some(global), _) => attach(module, global, node),
                (None, MdKind::Node(expression)) => _ = wrapped.insert(node, pair(module, node, Some(expression), &[])),
                (None, _) => {
                    let value = crate::module_flags::number_in(module, operand);
                    wrapped.extend(
                        value.map(|value| (node, pair(module, node, None, &[op::CONSTU, value, op::STACK_VALUE]))),
                    );
                }
            },
        }
    }
    if fields.is_empty() {
        return;
    }
    resolve_type_names(module);
    // Compile units and globals held the variables themselves.
    let wrap = |module: &mut Module, node: NodeId| match wrapped.get(&node) {
        None if module.metadata.kind(node) == NodeKind::GlobalVariable => pair(module, node, None, &[]),
        known => known.copied().unwrap_or(node),
    };
    let units = module.metadata.iter().filter(|(_, node)| node.kind == NodeKind::CompileUnit);
    for (unit, list) in
        units.filter_map(|(id, node)| Some((id, node.operand(Field::Globals).as_node()?))).collect::<Vec<_>>()
    {
        let old: Vec<Md> = module.metadata.get(list).operands().collect();
        let new =
            Draft::tuple(old.into_iter().map(|entry| entry.as_node().map_or(entry, |node| wrap(module, node).into())));
        let list = module.metadata.push(&new);
        set_field(module, unit, Field::Globals, list.into());
    }
    for global in module.globals().map(|(id, _)| id).collect::<Vec<_>>() {
        let old = std::mem::take(&mut module[global].attachments);
        module[global].attachments = old
            .into_iter()
            .map(|attachment| Attachment { node: wrap(module, attachment.node), ..attachment })
            .collect();
    }
}

/// A compile unit listed every import. One inside a function now belongs to that function's retained nodes.
pub(crate) fn move_local_imports(module: &mut Module) {
    let units = module.metadata.find_named("llvm.dbg.cu", &module.strings).map(|list| list.nodes.clone());
    for unit in units.unwrap_or_default() {
        let metadata = &module.metadata;
        let Some(imports) = metadata.node(metadata.get(unit).operand(Field::Imports)) else { continue };
        let owned: Vec<_> = imports
            .operands()
            .map(|import| (metadata.node(import).and_then(|node| enclosing_subprogram(module, node)), import))
            .collect();
        let mut local: Vec<_> = owned.iter().filter_map(|&(owner, import)| Some((owner?, import))).collect();
        if local.is_empty() {
            continue;
        }
        local.sort_by_key(|&(owner, _)| owner);
        for group in local.chunk_by(|a, b| a.0 == b.0) {
            let retained = module.metadata.node(module.metadata.get(group[0].0).operand(Field::RetainedNodes));
            let retained =
                Draft::tuple(retained.iter().flat_map(Node::operands).chain(group.iter().map(|&(_, import)| import)));
            let list = module.metadata.push(&retained);
            set_field(module, group[0].0, Field::RetainedNodes, list.into());
        }
        let rest = module
            .metadata
            .push(&Draft::tuple(owned.iter().filter(|(owner, _)| owner.is_none()).map(|&(_, import)| import)));
        set_field(module, unit, Field::Imports, rest.into());
    }
}

fn enclosing_subprogram(module: &Module, node: Node<'_>) -> Option<NodeId> {
    let scope_of = |&scope: &NodeId| {
        let is_block = matches!(module.metadata.kind(scope), NodeKind::LexicalBlock | NodeKind::LexicalBlockFile);
        module.metadata.get(scope).operand(Field::Scope).as_node().filter(|_| is_block)
    };
    let scopes = std::iter::successors(node.operand(Field::Scope).as_node(), scope_of);
    scopes
        .take(irloom_base::limits::NESTING as usize)
        .find(|&scope| module.metadata.kind(scope) == NodeKind::Subprogram)
}

fn set_field(module: &mut Module, node: NodeId, field: Field, operand: Md) {
    let mut draft = Draft::from(module.metadata.get(node));
    module.metadata.set(node, draft.set_operand(field, operand));
}

fn global_in(module: &Module, operand: Md) -> Option<GlobalId> {
    module.global_at(operand.as_constant()?)
}

fn attach(module: &mut Module, global: GlobalId, node: NodeId) {
    let attachments = &mut module[global].attachments;
    attachments.insert(
        attachments.partition_point(|attachment| attachment.kind == KindId::DBG),
        Attachment { kind: KindId::DBG, node },
    );
}

/// A `!DIGlobalVariableExpression` of `variable` and `expression`, or else of an expression with `elements`.
fn pair(module: &mut Module, variable: NodeId, expression: Option<NodeId>, elements: &[u64]) -> NodeId {
    let expression = expression.unwrap_or_else(|| module.metadata.push(&Draft::expression(elements.iter().copied())));
    let mut pair = Draft::new(NodeKind::GlobalVariableExpression);
    (pair.is_distinct, pair.origin) = (true, module.metadata.get(variable).origin);
    module.metadata.push(pair.set_operand(Field::Var, variable).set_operand(Field::Expr, expression))
}
