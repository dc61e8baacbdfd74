//! `callbr`, which until LLVM 15 passed the addresses of its targets as arguments too.

use irloom_llvm_ir::{Body, ConstantKind, InlineAsm, InstId, Module, Opcode, Signature, SignatureId, Value};

pub fn upgrade(module: &mut Module) {
    if module.constants.rare().any(|(_, constant)| matches!(constant.kind, ConstantKind::BlockAddress(..))) {
        module.change_bodies(|module, _, body| {
            for id in
                body.insts().filter(|(_, inst)| inst.opcode == Opcode::CallBr).map(|(id, _)| id).collect::<Vec<_>>()
            {
                if let Some((signature, operands)) = without_addresses(module, body, id) {
                    body.set_inst(id, body[id].with_signature(signature));
                    body.set_operands(id, &operands);
                }
            }
        });
    }
}

fn without_addresses(module: &Module, body: &Body, id: InstId) -> Option<(SignatureId, Vec<Value>)> {
    let call = body.call(body[id], &module.signatures)?;
    let ConstantKind::InlineAsm(asm) = &module.constants[call.callee.as_constant()?].kind else { return None };
    let targets = call
        .targets
        .len()
        .checked_sub(1)
        .filter(|&count| count > 0 && !module.strings[asm.constraints].contains(&b'!'))?;
    let (arguments, addresses) = call.arguments.split_at(call.arguments.len().checked_sub(targets)?);
    let is_address = |value: &Value| {
        value.as_constant().is_some_and(|value| matches!(module.constants[value].kind, ConstantKind::BlockAddress(..)))
    };
    let (result, params, variadic) =
        module.types.function_parts(asm.ty).filter(|_| addresses.iter().all(is_address))?;
    let ty = module.types.function(result, params.get(..arguments.len())?, variadic);

    // The constraints of the addresses are the last before the clobbers.
    let mut constraints: Vec<Vec<u8>> =
        module.strings[asm.constraints].split(|&byte| byte == b',').map(<[u8]>::to_vec).collect();
    constraints
        .iter_mut()
        .filter(|constraint| !constraint.starts_with(b"~"))
        .rev()
        .take(targets)
        .for_each(|constraint| constraint.insert(0, b'!'));
    let asm = InlineAsm { ty, constraints: module.strings.intern(constraints.join(&b',')), ..**asm };
    let callee = module.constants.intern(body.type_of(call.callee, module), ConstantKind::InlineAsm(asm.into()));
    let signature =
        module.signatures.intern(&Signature { ty, arguments: arguments.len() as u32, ..call.signature.clone() });
    Some((signature, [&[callee.into()], arguments, call.bundle_inputs, call.targets].concat()))
}
