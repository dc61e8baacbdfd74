//! Calls.

use super::{Builder, set_flags};
use crate::data::{Many, Object, Text};
use crate::error::mistake;
use crate::llvm::arguments::{BlockArg, TypeArg, ValueArg};
use crate::llvm::global::optional_keyword;
use crate::llvm::handle::Key;
use crate::llvm::instruction::FlagsArg;
use crate::llvm::site::Site;
use irloom::llvm::{CallTarget, ConstantKind, InlineAsm, TailKind, TypeId, Value};
use pyo3::prelude::*;

/// What is called, and the arguments with the types of its parameters.
fn call_parts(
    site: &mut Site<'_>,
    callee: &ValueArg,
    ty: Option<TypeArg>,
    arguments: &[ValueArg],
) -> PyResult<(CallTarget, Vec<Value>)> {
    let (callee, ty) = (site.value(callee, None)?, ty.map(|ty| site.ty(&ty)).transpose()?);
    let constant = callee.as_constant().map(|constant| &site.module.constants[constant].kind);
    let (ty, target) = match (constant, ty) {
        (Some(ConstantKind::InlineAsm(asm)), _) => (asm.ty, CallTarget::Asm((**asm).clone())),
        (Some(&ConstantKind::Global(id)), _) if ty.is_none_or(|ty| ty == site.module[id].value_type) => {
            (site.module[id].value_type, id.into())
        }
        (_, Some(ty)) => (ty, CallTarget::Pointer(callee, ty)),
        (_, None) => return Err(mistake("a call through a pointer needs its function `type`")),
    };
    let params = site.module.types.function_parts(ty).map(|parts| parts.1.to_vec()).unwrap_or_default();
    let typed =
        arguments.iter().enumerate().map(|(position, argument)| site.value(argument, params.get(position).copied()));
    Ok((target, typed.collect::<PyResult<_>>()?))
}

#[pymethods]
impl Builder {
    /// `call`. It takes the type and the calling convention of a `Function`; a pointer needs its function `type`.
    #[pyo3(signature = (callee, arguments, name = None, *, r#type = None, tail = None, flags = None))]
    fn call(
        &self,
        py: Python<'_>,
        callee: ValueArg,
        arguments: Many<ValueArg>,
        name: Option<Text>,
        r#type: Option<TypeArg>,
        tail: Option<&str>,
        flags: Option<FlagsArg>,
    ) -> Object {
        let tail = optional_keyword(tail, "kind of tail call", TailKind::from_keyword)?;
        let make = |site: &mut Site<'_>| {
            let (target, arguments) = call_parts(site, &callee, r#type, &arguments.0)?;
            site.run(|b| b.call(target, &arguments))
        };
        self.add_finished(py, name, make, |site, call| {
            site.run(|b| b.set_tail(call, tail)).and_then(|_| set_flags(site, call, flags))
        })
    }

    /// `invoke`
    #[pyo3(signature = (callee, arguments, normal, unwind, name = None, *, r#type = None))]
    fn invoke(
        &self,
        py: Python<'_>,
        callee: ValueArg,
        arguments: Many<ValueArg>,
        normal: BlockArg,
        unwind: BlockArg,
        name: Option<Text>,
        r#type: Option<TypeArg>,
    ) -> Object {
        self.emit(py, name, |site| {
            let (target, arguments) = call_parts(site, &callee, r#type, &arguments.0)?;
            let (normal, unwind) = (site.local(normal)?, site.local(unwind)?);
            site.run(|b| b.invoke(target, &arguments, normal, unwind))
        })
    }

    /// `callbr`
    #[pyo3(signature = (callee, arguments, default, indirect, name = None))]
    fn call_br(
        &self,
        py: Python<'_>,
        callee: ValueArg,
        arguments: Many<ValueArg>,
        default: BlockArg,
        indirect: Many<BlockArg>,
        name: Option<Text>,
    ) -> Object {
        self.emit(py, name, |site| {
            let (target, arguments) = call_parts(site, &callee, None, &arguments.0)?;
            let (default, indirect) = (site.local(default)?, site.blocks(&indirect.0)?);
            site.run(|b| b.call_br(target, &arguments, default, &indirect))
        })
    }

    /// Inline assembly of a function `type`, which a call can take as its callee. It adds no instruction.
    #[pyo3(signature = (
        r#type, template, constraints, *, has_side_effects = false, aligns_stack = false, is_intel = false, can_unwind = false
    ))]
    fn inline_asm(
        &self,
        py: Python<'_>,
        r#type: TypeArg,
        template: Text,
        constraints: Text,
        has_side_effects: bool,
        aligns_stack: bool,
        is_intel: bool,
        can_unwind: bool,
    ) -> Object {
        self.with(py, |site| {
            let (ty, strings) = (site.ty(&r#type)?, &site.module.strings);
            site.module.types.function_parts(ty).ok_or_else(|| mistake("inline assembly needs a function type"))?;
            let (template, constraints) = (strings.intern(&*template), strings.intern(&*constraints));
            let asm = InlineAsm { ty, template, constraints, has_side_effects, aligns_stack, is_intel, can_unwind };
            Ok(Key::Constant(site.module.constants.intern(TypeId::PTR, ConstantKind::InlineAsm(asm.into()))))
        })
    }
}
