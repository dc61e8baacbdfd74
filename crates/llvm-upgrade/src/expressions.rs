//! Constant expressions that LLVM no longer has. In a function, each becomes instructions.

use irloom_base::Diagnostic;
use irloom_llvm_ir::{
    BlockId, Body, ConstId, Constant, ConstantKind, Editor, Expr, Inst, InstId, Module, Opcode, Seen, TypeId, Value,
};
use rustc_hash::FxHashMap;

/// The constants that are, or hold, such an expression. `None` if there is none.
fn obsolete(module: &Module) -> Option<Seen> {
    let is_old = |constant: &Constant| {
        let is_scalable = |ty| module.types.vector_shape(ty).is_some_and(|shape| shape.1);
        matches!(&constant.kind, ConstantKind::Expr(expr) if !Expr::is_current(expr.opcode) || is_scalable(expr.element_type))
    };
    module.constants.rare().find(|(_, constant)| is_old(constant))?;
    let mut found = Seen::default();
    // Nearly every constant comes after its operands, so few rounds find any more.
    loop {
        let mut has_more = false;
        for (id, constant) in module.constants.iter() {
            if is_old(constant) || constant.kind.operands().iter().any(|&operand| found.contains(operand)) {
                has_more |= found.is_new(id);
            }
        }
        if !has_more {
            return Some(found);
        }
    }
}

/// Gives a warning if debug info loses a value.
pub fn upgrade(module: &mut Module) -> Option<Diagnostic> {
    let obsolete = obsolete(module)?;
    let is_obsolete = |operand: &Value| operand.as_constant().is_some_and(|constant| obsolete.contains(constant));
    let losses = module.change_bodies(|module, _, body| {
        // Metadata cannot wait for an instruction, so there the value is lost.
        let wrapped = body
            .records()
            .iter()
            .flat_map(|&record| body.record_operands(record))
            .chain(body.insts().flat_map(|(_, inst)| body.operands(inst)));
        let is_described = wrapped.flat_map(|&operand| body.wrapped(operand)).any(is_obsolete);
        let users: Vec<InstId> = body
            .insts()
            .filter(|&(_, inst)| !inst.opcode.is_pad() && body.operands(inst).iter().any(is_obsolete))
            .map(|(id, _)| id)
            .collect();
        if users.is_empty() && !is_described {
            return false;
        }
        let edges = conditional_edges(body, &users, is_obsolete);
        let mut expander = Expander {
            module,
            obsolete: &obsolete,
            body: Editor::new(std::mem::take(body)),
            made: FxHashMap::default(),
        };
        if !edges.is_empty() {
            expander.body.split_edges(&edges, b"phi.constexpr");
        }
        users.into_iter().for_each(|user| expander.expand_operands(user));
        *body = expander.body.finish(|ty| module.constants.poison(ty));
        if is_described {
            body.map_values(|value| {
                value
                    .as_constant()
                    .filter(|_| is_obsolete(&value))
                    .map_or(value, |lost| module.constants.poison(module.constants[lost].ty).into())
            });
        }
        is_described
    });
    let message = "a constant expression that LLVM 22 lacks becomes `poison` where debug info has it as a value";
    losses.contains(&true).then(|| Diagnostic::warning("old-debug-value", message))
}

/// The edges along which a `phi` takes an obsolete constant from a block that may go elsewhere. A division must not
/// run on those other paths, so each gets a block of its own.
fn conditional_edges(body: &Body, users: &[InstId], is_obsolete: impl Fn(&Value) -> bool) -> Vec<(BlockId, BlockId)> {
    let is_conditional = |from: &BlockId| {
        let opcode = body.terminator(*from).map(|branch| body[branch].opcode);
        matches!(opcode, Some(Opcode::Br | Opcode::Switch)) && body.successors(*from).nth(1).is_some()
    };
    let mut edges = Vec::new();
    for &phi in users.iter().filter(|&&user| body[user].opcode == Opcode::Phi) {
        let entries = body.operands(body[phi]).chunks_exact(2).filter(|entry| is_obsolete(&entry[0]));
        let sources = entries.filter_map(|entry| entry[1].as_block()).filter(is_conditional);
        edges.extend(sources.map(|from| (from, body.block_of(phi))));
    }
    edges
}

struct Expander<'a> {
    module: &'a Module,
    obsolete: &'a Seen,
    body: Editor,
    /// The value for a constant, before an instruction.
    made: FxHashMap<(InstId, ConstId), Value>,
}

impl Expander<'_> {
    fn expand_operands(&mut self, user: InstId) {
        let operands = Body::operands(&self.body, self.body[user]).to_vec();
        for (position, operand) in operands.iter().enumerate() {
            // A `phi` needs its value at the end of the block that it comes from.
            let from = operands
                .get(position + 1)
                .and_then(|block| block.as_block())
                .filter(|_| self.body[user].opcode == Opcode::Phi);
            let before = from.and_then(|block| self.body.terminator(block)).unwrap_or(user);
            if let Some(constant) = operand.as_constant() {
                let value = self.expand(constant, before, 0);
                self.body.set_operand(user, position, value);
            }
        }
    }

    fn expand(&mut self, id: ConstId, before: InstId, depth: u32) -> Value {
        if !self.obsolete.contains(id) {
            return id.into();
        } else if let Some(&value) = self.made.get(&(before, id)) {
            return value;
        }
        let (constants, types) = (&self.module.constants, &self.module.types);
        let (ty, kind) = (constants[id].ty, &constants[id].kind);
        let expand = |&operand: &ConstId| irloom_base::descend(depth, || self.expand(operand, before, depth + 1));
        let mut operands: Vec<Value> = kind.operands().iter().map(expand).collect();
        let value = match kind {
            ConstantKind::Expr(expr) => {
                let mut inst = expr
                    .predicate
                    .map_or(Inst::new(expr.opcode, ty), |predicate| Inst::compare(predicate, ty))
                    .with_flags(expr.flags);
                match expr.opcode {
                    Opcode::GetElementPtr => inst = inst.with_element_type(expr.element_type),
                    Opcode::ExtractValue | Opcode::InsertValue => {
                        let indices = operands.split_off(if expr.opcode == Opcode::ExtractValue { 1 } else { 2 });
                        let indices: Vec<u32> = indices
                            .iter()
                            .filter_map(|index| Some(constants.as_u64(types, index.as_constant()?)? as u32))
                            .collect();
                        inst = self.body.with_indices(inst, &indices);
                    }
                    _ => {}
                }
                self.insert(before, inst, &operands, "constexpr")
            }
            ConstantKind::Aggregate(_) | ConstantKind::Splat(_) => {
                let members = operands.iter().cycle().zip(0..types.member_count(ty).unwrap_or(0) as u32);
                members.fold(constants.poison(ty).into(), |whole, (&member, index)| match types.is_vector(ty) {
                    true => self.insert(
                        before,
                        Inst::new(Opcode::InsertElement, ty),
                        &[whole, member, constants.int(types, TypeId::I32, index.into()).into()],
                        "constexpr.ins",
                    ),
                    false => {
                        let inst = self.body.with_indices(Inst::new(Opcode::InsertValue, ty), &[index]);
                        self.insert(before, inst, &[whole, member], "constexpr.ins")
                    }
                })
            }
            _ => id.into(),
        };
        self.made.insert((before, id), value);
        value
    }

    fn insert(&mut self, before: InstId, inst: Inst, operands: &[Value], name: &str) -> Value {
        let origin = self.body.origin(before);
        let value = self.body.insert_before(before, inst, operands, origin).into();
        self.body.set_unique_name(value, name.as_bytes());
        value
    }
}
