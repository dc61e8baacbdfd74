//! Control flow and exceptions.

use super::Builder;
use crate::data::{Many, Object, Text};
use crate::llvm::arguments::{BlockArg, InstArg, TypeArg, ValueArg};
use crate::llvm::handle::Key;
use crate::llvm::instruction::FlagsArg;
use crate::llvm::site::Site;
use irloom::llvm::{BlockId, TypeId, Value};
use pyo3::prelude::*;

fn pairs(site: &mut Site<'_>, ty: TypeId, pairs: &[(ValueArg, BlockArg)]) -> PyResult<Vec<(Value, BlockId)>> {
    pairs.iter().map(|(value, block)| Ok((site.value(value, ty)?, site.local(*block)?))).collect()
}

fn parent_pad(site: &Site<'_>, parent: Option<InstArg>) -> PyResult<Option<Value>> {
    parent.map(|parent| site.local(parent).map(Value::from)).transpose()
}

#[pymethods]
impl Builder {
    /// `ret`, with a value unless the function returns `void`.
    #[pyo3(signature = (value = None))]
    fn ret(&self, py: Python<'_>, value: Option<ValueArg>) -> Object {
        self.emit(py, None, |site| {
            let Some(value) = value else { return site.run(|b| b.ret_void()) };
            let ty =
                site.module.types.function_parts(site.module[site.builder.function()].value_type).map(|parts| parts.0);
            site.value(&value, ty).and_then(|value| site.run(|b| b.ret(value)))
        })
    }

    /// `br` with one target.
    fn br(&self, py: Python<'_>, target: BlockArg) -> Object {
        self.emit(py, None, |site| site.local(target).and_then(|target| site.run(|b| b.br(target))))
    }

    /// `br` with a condition.
    fn cond_br(&self, py: Python<'_>, condition: ValueArg, if_true: BlockArg, if_false: BlockArg) -> Object {
        self.emit(py, None, |site| {
            let (condition, if_true, if_false) =
                (site.value(&condition, TypeId::I1)?, site.local(if_true)?, site.local(if_false)?);
            site.run(|b| b.cond_br(condition, if_true, if_false))
        })
    }

    /// `switch`, with each case as `(value, target)`. `Instruction.add_case` adds more.
    #[pyo3(signature = (value, default, cases = Many::default()), text_signature = "($self, value, default, cases=())")]
    fn switch(&self, py: Python<'_>, value: ValueArg, default: BlockArg, cases: Many<(ValueArg, BlockArg)>) -> Object {
        self.emit(py, None, |site| {
            let (value, default) = (site.value(&value, None)?, site.local(default)?);
            let cases = pairs(site, site.type_of(value)?, &cases.0)?;
            site.run(|b| b.switch(value, default, &cases))
        })
    }

    /// `indirectbr`
    fn indirect_br(&self, py: Python<'_>, address: ValueArg, targets: Many<BlockArg>) -> Object {
        self.emit(py, None, |site| {
            let (address, targets) = (site.value(&address, None)?, site.blocks(&targets.0)?);
            site.run(|b| b.indirect_br(address, &targets))
        })
    }

    /// The `blockaddress` of a block of this function. It adds no instruction.
    fn block_address(&self, py: Python<'_>, block: BlockArg) -> Object {
        self.with(py, |site| {
            let block = site.local(block)?;
            Ok(site.run(|b| b.block_address(block))?.as_constant().map(Key::Constant))
        })
    }

    /// `unreachable`
    fn unreachable(&self, py: Python<'_>) -> Object {
        self.emit(py, None, |site| site.run(|b| b.unreachable()))
    }

    /// `phi`, with each entry as `(value, block)`. `Instruction.add_incoming` adds the values that do not exist yet.
    #[pyo3(
        signature = (r#type, incoming = Many::default(), name = None, *, flags = None),
        text_signature = "($self, type, incoming=(), name=None, *, flags=None)"
    )]
    fn phi(
        &self,
        py: Python<'_>,
        r#type: TypeArg,
        incoming: Many<(ValueArg, BlockArg)>,
        name: Option<Text>,
        flags: Option<FlagsArg>,
    ) -> Object {
        self.add_flagged(py, (name, flags), |site| {
            let ty = site.ty(&r#type)?;
            pairs(site, ty, &incoming.0).and_then(|incoming| site.run(|b| b.phi(ty, &incoming)))
        })
    }

    /// `landingpad`. A clause is a `filter` if it is an array, and otherwise a `catch`.
    #[pyo3(
        signature = (r#type, clauses = Many::default(), name = None, *, cleanup = false),
        text_signature = "($self, type, clauses=(), name=None, *, cleanup=False)"
    )]
    fn landing_pad(
        &self,
        py: Python<'_>,
        r#type: TypeArg,
        clauses: Many<ValueArg>,
        name: Option<Text>,
        cleanup: bool,
    ) -> Object {
        self.emit(py, name, |site| {
            let (ty, clauses) = (site.ty(&r#type)?, site.values(&clauses.0)?);
            site.run(|b| b.landing_pad(ty, cleanup, &clauses))
        })
    }

    /// `resume`
    fn resume(&self, py: Python<'_>, exception: ValueArg) -> Object {
        self.emit(py, None, |site| site.value(&exception, None).and_then(|exception| site.run(|b| b.resume(exception))))
    }

    /// `catchswitch`. Without `unwind` it unwinds to the caller.
    #[pyo3(signature = (parent, handlers, unwind = None, name = None))]
    fn catch_switch(
        &self,
        py: Python<'_>,
        parent: Option<InstArg>,
        handlers: Many<BlockArg>,
        unwind: Option<BlockArg>,
        name: Option<Text>,
    ) -> Object {
        self.emit(py, name, |site| {
            let (parent, handlers, unwind) =
                (parent_pad(site, parent)?, site.blocks(&handlers.0)?, site.optional_block(unwind)?);
            site.run(|b| b.catch_switch(parent, &handlers, unwind))
        })
    }

    /// `catchpad`
    #[pyo3(signature = (switch, arguments, name = None))]
    fn catch_pad(&self, py: Python<'_>, switch: InstArg, arguments: Many<ValueArg>, name: Option<Text>) -> Object {
        self.emit(py, name, |site| {
            let (switch, arguments) = (site.local(switch)?, site.values(&arguments.0)?);
            site.run(|b| b.catch_pad(switch.into(), &arguments))
        })
    }

    /// `cleanuppad`
    #[pyo3(signature = (parent, arguments, name = None))]
    fn cleanup_pad(
        &self,
        py: Python<'_>,
        parent: Option<InstArg>,
        arguments: Many<ValueArg>,
        name: Option<Text>,
    ) -> Object {
        self.emit(py, name, |site| {
            let (parent, arguments) = (parent_pad(site, parent)?, site.values(&arguments.0)?);
            site.run(|b| b.cleanup_pad(parent, &arguments))
        })
    }

    /// `catchret`
    fn catch_ret(&self, py: Python<'_>, pad: InstArg, target: BlockArg) -> Object {
        self.emit(py, None, |site| {
            let (pad, target) = (site.local(pad)?, site.local(target)?);
            site.run(|b| b.catch_ret(pad.into(), target))
        })
    }

    /// `cleanupret`. Without `unwind` it unwinds to the caller.
    #[pyo3(signature = (pad, unwind = None))]
    fn cleanup_ret(&self, py: Python<'_>, pad: InstArg, unwind: Option<BlockArg>) -> Object {
        self.emit(py, None, |site| {
            let (pad, unwind) = (site.local(pad)?, site.optional_block(unwind)?);
            site.run(|b| b.cleanup_ret(pad.into(), unwind))
        })
    }
}
