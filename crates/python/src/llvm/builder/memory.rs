//! The instructions that touch memory. Without `align`, each takes its alignment from the data layout.

use super::{Builder, set_flags};
use crate::data::{Many, Object, Text};
use crate::error::mistake;
use crate::llvm::arguments::{TypeArg, ValueArg, keyword};
use crate::llvm::instruction::{FlagsArg, change_atomic, ordering};
use crate::llvm::site::Site;
use irloom::llvm::{Flags, Opcode, RmwOp, TypeId, Value};
use pyo3::prelude::*;

/// What qualifies an access to memory.
struct MemoryAccess<'a> {
    align: Option<u64>,
    volatile: bool,
    ordering: Option<&'a str>,
    scope: Option<Text>,
}

impl MemoryAccess<'_> {
    fn apply(self, site: &mut Site<'_>, inst: Value) -> PyResult<()> {
        self.align.map(|bytes| site.run(|b| b.set_align(inst, bytes))).transpose()?;
        set_flags(site, inst, self.volatile.then_some(FlagsArg(Flags::VOLATILE)))?;
        let (Some(word), Some(id)) = (self.ordering, inst.as_inst()) else {
            return if self.scope.is_some() { Err(mistake("a scope needs an ordering")) } else { Ok(()) };
        };
        let (ordering, scope) = (ordering(word)?, site.module.strings.intern(&*self.scope.unwrap_or_default()));
        change_atomic(site, id, |atomic| (atomic.ordering, atomic.scope) = (ordering, scope))
    }
}

/// The indices of a `getelementptr`. A Python number is `i32` where it chooses a field, and `i64` elsewhere.
fn gep_indices(site: &mut Site<'_>, element: TypeId, indices: &[ValueArg]) -> PyResult<Vec<Value>> {
    let (mut values, mut indexed) = (Vec::new(), None);
    for index in indices {
        let is_field = indexed.is_some_and(|ty| site.module.types.fields(ty).is_some());
        let value = site.value(index, if is_field { TypeId::I32 } else { TypeId::I64 })?;
        let (constants, types) = (&site.module.constants, &site.module.types);
        let position = value.as_constant().and_then(|constant| constants.as_u64(types, constant)).unwrap_or(0);
        indexed = if values.is_empty() { Some(element) } else { indexed.and_then(|ty| types.member(ty, position)) };
        values.push(value);
    }
    Ok(values)
}

#[pymethods]
impl Builder {
    /// `alloca` of one `type`, or of `count` of them. `marks` may have `inalloca` and `swifterror`.
    #[pyo3(signature = (r#type, name = None, *, count = None, align = None, marks = None))]
    fn alloca(
        &self,
        py: Python<'_>,
        r#type: TypeArg,
        name: Option<Text>,
        count: Option<ValueArg>,
        align: Option<u64>,
        marks: Option<Many<String>>,
    ) -> Object {
        let make = |site: &mut Site<'_>| {
            let (ty, count) = (site.ty(&r#type)?, site.value(&count.unwrap_or(ValueArg::Int(1.into())), None)?);
            site.run(|b| b.alloca_array(ty, count))
        };
        self.add_finished(py, name, make, |site, inst| {
            let marks = marks.unwrap_or_default().0;
            if let Some(other) = marks.iter().find(|mark| !["inalloca", "swifterror"].contains(&mark.as_str())) {
                return Err(mistake(format!("`alloca` cannot be `{other}`")));
            }
            let has = |word| marks.iter().any(|mark| mark == word);
            site.run(|b| b.set_alloca_marks(inst, has("inalloca"), has("swifterror")))?;
            MemoryAccess { align, volatile: false, ordering: None, scope: None }.apply(site, inst)
        })
    }

    /// `load`. With an `ordering` it is atomic.
    #[pyo3(signature = (r#type, pointer, name = None, *, align = None, volatile = false, ordering = None, scope = None))]
    fn load(
        &self,
        py: Python<'_>,
        r#type: TypeArg,
        pointer: ValueArg,
        name: Option<Text>,
        align: Option<u64>,
        volatile: bool,
        ordering: Option<&str>,
        scope: Option<Text>,
    ) -> Object {
        let make = |site: &mut Site<'_>| {
            let (ty, pointer) = (site.ty(&r#type)?, site.value(&pointer, None)?);
            site.run(|b| b.load(ty, pointer))
        };
        self.add_finished(py, name, make, |site, inst| {
            MemoryAccess { align, volatile, ordering, scope }.apply(site, inst)
        })
    }

    /// `store`. With an `ordering` it is atomic.
    ///
    /// A Python number gets the type of the `alloca` or the variable that `pointer` is, and needs one of those.
    #[pyo3(signature = (value, pointer, *, align = None, volatile = false, ordering = None, scope = None))]
    fn store(
        &self,
        py: Python<'_>,
        value: ValueArg,
        pointer: ValueArg,
        align: Option<u64>,
        volatile: bool,
        ordering: Option<&str>,
        scope: Option<Text>,
    ) -> Object {
        let make = |site: &mut Site<'_>| {
            let (value, pointer) = stored(site, &value, &pointer)?;
            site.run(|b| b.store(value, pointer))
        };
        self.add_finished(py, None, make, |site, inst| {
            MemoryAccess { align, volatile, ordering, scope }.apply(site, inst)
        })
    }

    /// `getelementptr`, with flags such as `inbounds`.
    #[pyo3(signature = (r#type, pointer, indices, name = None, *, flags = None))]
    fn gep(
        &self,
        py: Python<'_>,
        r#type: TypeArg,
        pointer: ValueArg,
        indices: Many<ValueArg>,
        name: Option<Text>,
        flags: Option<FlagsArg>,
    ) -> Object {
        self.add_flagged(py, (name, flags), |site| {
            let (ty, pointer) = (site.ty(&r#type)?, site.value(&pointer, None)?);
            let indices = gep_indices(site, ty, &indices.0)?;
            site.run(|b| b.gep(ty, pointer, &indices))
        })
    }

    /// `va_arg`
    #[pyo3(signature = (list, r#type, name = None))]
    fn va_arg(&self, py: Python<'_>, list: ValueArg, r#type: TypeArg, name: Option<Text>) -> Object {
        self.emit(py, name, |site| {
            let (list, ty) = (site.value(&list, None)?, site.ty(&r#type)?);
            site.run(|b| b.va_arg(list, ty))
        })
    }

    /// `fence`
    #[pyo3(signature = (ordering = "seq_cst", *, scope = None))]
    fn fence(&self, py: Python<'_>, ordering: &str, scope: Option<Text>) -> Object {
        let (parsed, access) =
            (self::ordering(ordering)?, MemoryAccess { align: None, volatile: false, ordering: Some(ordering), scope });
        self.add_finished(py, None, |site| site.run(|b| b.fence(parsed)), |site, inst| access.apply(site, inst))
    }

    /// `cmpxchg`
    #[pyo3(signature = (
        pointer, expected, new, ordering = "seq_cst", failure_ordering = "seq_cst", name = None, *,
        align = None, volatile = false, weak = false, scope = None
    ))]
    fn cmpxchg(
        &self,
        py: Python<'_>,
        pointer: ValueArg,
        expected: ValueArg,
        new: ValueArg,
        ordering: &str,
        failure_ordering: &str,
        name: Option<Text>,
        align: Option<u64>,
        volatile: bool,
        weak: bool,
        scope: Option<Text>,
    ) -> Object {
        let (success, failure) = (self::ordering(ordering)?, self::ordering(failure_ordering)?);
        let make = |site: &mut Site<'_>| {
            let (known, pointer) = stored(site, if new.is_literal() { &expected } else { &new }, &pointer)?;
            let ty = site.type_of(known)?;
            let (expected, new) = (site.value(&expected, ty)?, site.value(&new, ty)?);
            site.run(|b| b.cmpxchg(pointer, expected, new, success, failure))
        };
        self.add_finished(py, name, make, |site, inst| {
            MemoryAccess { align, volatile, ordering: Some(ordering), scope }.apply(site, inst)?;
            inst.as_inst().map_or(Ok(()), |id| change_atomic(site, id, |atomic| atomic.weak = weak))
        })
    }

    /// `atomicrmw`, with an operation such as `add` or `xchg`.
    #[pyo3(signature = (
        operation, pointer, value, ordering = "seq_cst", name = None, *, align = None, volatile = false, scope = None
    ))]
    fn atomic_rmw(
        &self,
        py: Python<'_>,
        operation: &str,
        pointer: ValueArg,
        value: ValueArg,
        ordering: &str,
        name: Option<Text>,
        align: Option<u64>,
        volatile: bool,
        scope: Option<Text>,
    ) -> Object {
        let (operation, parsed) =
            (keyword(operation, "operation of `atomicrmw`", RmwOp::from_keyword)?, self::ordering(ordering)?);
        let make = |site: &mut Site<'_>| {
            let (value, pointer) = stored(site, &value, &pointer)?;
            site.run(|b| b.atomic_rmw(operation, pointer, value, parsed))
        };
        let access = MemoryAccess { align, volatile, ordering: Some(ordering), scope };
        self.add_finished(py, name, make, |site, inst| access.apply(site, inst))
    }
}

/// A value and where it is stored. A guess at the width of a number would write the wrong bytes.
fn stored(site: &mut Site<'_>, value: &ValueArg, pointer: &ValueArg) -> PyResult<(Value, Value)> {
    let pointer = site.value(pointer, None)?;
    let alloca = pointer.as_inst().map(|inst| site.body()[inst]).filter(|inst| inst.opcode == Opcode::Alloca);
    let variable = site.module.global_at(pointer).map(|id| site.module[id].value_type);
    let ty = alloca.map(|inst| inst.element_type()).or(variable);
    if ty.is_none() && matches!(value, ValueArg::Int(_) | ValueArg::Float(_) | ValueArg::Null) {
        return Err(mistake("the type of this value is not known here: make it with `Module.constant`"));
    }
    Ok((site.value(value, ty)?, pointer))
}
