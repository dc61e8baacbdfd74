//! The records of `call`, `invoke` and `callbr`, and of their bundles.

use super::attributes::add_pointee_types;
use super::constants::Slot;
use super::fields::{Fields, Read};
use super::function::FunctionReader;
use super::inst::Made;
use super::types::Shape;
use crate::bitstream::malformed;
use crate::codes::{BUNDLE_METADATA, call_bit, decode_flags, function as code};
use irloom_llvm_ir::{Bundle, CallingConvention, ConstantKind, Inst, Opcode, Signature, SignatureId, TailKind, TypeId};
use irloom_llvm_upgrade::{
    drop_unsuitable_attributes, intrinsic_pointer_needing_element_type, pointers_needing_element_type,
};
use smallvec::SmallVec;

impl FunctionReader<'_> {
    pub fn bundle(&mut self, mut fields: Fields<'_>) -> Read<()> {
        let tag = *self
            .tables
            .bundle_tags
            .get(fields.next()? as usize)
            .ok_or(malformed!("a bundle has a tag that is not defined"))?;
        self.operands.clear();
        while let Some(&first) = fields.0.first() {
            if first == BUNDLE_METADATA {
                fields.next()?;
                self.operand(&mut fields, TypeId::METADATA)?;
            } else {
                self.typed_operand(&mut fields)?;
            }
        }
        // This one once marked a call without naming a function, and meant nothing more.
        if !self.operands.is_empty() || self.module.strings[tag] != *b"clang.arc.attachedcall" {
            self.bundles.push(Bundle { tag, len: self.operands.len() as u32 });
        }
        self.bundle_inputs.append(&mut self.operands);
        Ok(())
    }

    #[inline(never)]
    pub fn call(&mut self, code: u32, fields: &mut Fields<'_>) -> Read<Made> {
        let (module, table) = (self.module, &self.tables.types);
        let (attrs, bits) = (fields.next()?, fields.next()?);
        let (mut inst, mut targets) = (Inst::new(Opcode::Call, TypeId::VOID), (&[][..], &[][..]));
        let (mut convention, mut has_type) = (bits >> 1, bits & call_bit::EXPLICIT_TYPE != 0);
        match code {
            code::CALL => {
                let markers = [
                    (call_bit::NO_TAIL, TailKind::NoTail),
                    (call_bit::MUST_TAIL, TailKind::MustTail),
                    (call_bit::TAIL, TailKind::Tail),
                ];
                inst = inst.with_tail(markers.into_iter().find(|marker| bits & marker.0 != 0).map(|marker| marker.1));
                inst.flags =
                    decode_flags(Opcode::Call, if bits & call_bit::HAS_FLAGS == 0 { 0 } else { fields.next()? });
            }
            code::INVOKE => {
                (inst.opcode, targets.0, convention, has_type) =
                    (Opcode::Invoke, fields.take(2)?, bits, bits & call_bit::INVOKE_EXPLICIT_TYPE != 0)
            }
            _ => (inst.opcode, targets) = (Opcode::CallBr, (fields.take(1)?, fields.counted()?)),
        }
        let function = if has_type { Some(table.next(fields)?) } else { None };
        let callee = self.typed_operand(fields)?;
        let function = function.map_or_else(|| table.pointee(module, callee.shape), Ok)?;
        let (result, params, variadic) =
            module.types.function_parts(function.ty).ok_or(malformed!("a call does not have a function type"))?;
        for &param in params {
            if param == TypeId::LABEL { self.block_operand(fields)? } else { self.operand(fields, param)? }
        }
        let mut extra = SmallVec::<[Slot; 4]>::new();
        while !fields.is_empty() {
            extra.push(
                self.typed_operand(fields)
                    .ok()
                    .filter(|_| variadic)
                    .ok_or(malformed!("a call has too many arguments"))?,
            );
        }

        let convention = CallingConvention(convention as u32 & CallingConvention::MAX);
        let key = [attrs, function.ty.as_u32().into(), convention.0.into()];
        let is_shared = extra.is_empty() && self.bundles.is_empty() && !table.has_typed_pointers;
        let signature = match self.signatures.get(&key).filter(|_| is_shared) {
            Some(&signature) => signature,
            None => {
                let (arguments, bundles) = ((params.len() + extra.len()) as u32, std::mem::take(&mut self.bundles));
                let signature = Signature {
                    ty: function.ty,
                    convention,
                    attrs: self.tables.attribute_list(attrs),
                    arguments,
                    bundles,
                };
                let signature = self.new_signature(signature, function.shape, callee, &extra)?;
                self.signatures.extend(is_shared.then_some((key, signature)));
                self.operands.append(&mut self.bundle_inputs);
                signature
            }
        };
        if code != code::CALL {
            self.block_operands(targets.0)?;
            self.block_operands(targets.1)?;
        }
        inst.ty = result;
        Ok((inst.with_signature(signature), table.child(function.shape, 0)))
    }

    fn new_signature(
        &self,
        mut signature: Signature,
        function: Shape,
        callee: Slot,
        extra: &[Slot],
    ) -> Read<SignatureId> {
        let (module, table) = (self.module, &self.tables.types);
        if table.has_typed_pointers {
            let params =
                (1..=signature.arguments as usize - extra.len()).map(|position| table.child(function, position));
            let shapes: SmallVec<[Shape; 8]> = params.chain(extra.iter().map(|slot| slot.shape)).collect();
            let indirect: SmallVec<[usize; 4]> =
                match callee.value.as_constant().map(|callee| &module.constants[callee].kind) {
                    Some(ConstantKind::InlineAsm(asm)) => {
                        pointers_needing_element_type(&module.strings[asm.constraints]).collect()
                    }
                    Some(&ConstantKind::Global(callee)) => {
                        intrinsic_pointer_needing_element_type(module.name(callee)).into_iter().collect()
                    }
                    _ => SmallVec::new(),
                };
            add_pointee_types(module, table, &mut signature.attrs, &shapes, &indirect)?;
        }
        drop_unsuitable_attributes(
            module,
            &mut signature.attrs,
            module.types.children(signature.ty).chain(extra.iter().map(|slot| slot.ty)),
        );
        Ok(module.signatures.intern(&signature))
    }
}
