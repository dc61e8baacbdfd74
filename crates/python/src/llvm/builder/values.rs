//! Arithmetic, casts, vectors and aggregates.

use super::Builder;
use crate::data::{Object, Text};
use crate::llvm::arguments::{TypeArg, ValueArg, keyword};
use crate::llvm::instruction::FlagsArg;
use crate::llvm::site::Site;
use irloom::llvm::{Opcode, Predicate, TypeId, Value, typing};
use pyo3::prelude::*;

impl Builder {
    fn add_binary(
        &self,
        py: Python<'_>,
        opcode: Opcode,
        [left, right]: [ValueArg; 2],
        extra: (Option<Text>, Option<FlagsArg>),
    ) -> Object {
        self.add_flagged(py, extra, |site| {
            let (left, right) = site.pair(&left, &right)?;
            site.run(|b| b.binary(opcode, left, right))
        })
    }

    fn add_cast(
        &self,
        py: Python<'_>,
        opcode: Opcode,
        value: ValueArg,
        to: TypeArg,
        extra: (Option<Text>, Option<FlagsArg>),
    ) -> Object {
        self.add_flagged(py, extra, |site| {
            let (value, to) = (site.value(&value, None)?, site.ty(&to)?);
            site.run(|b| b.cast(opcode, value, to))
        })
    }

    fn add_compare(
        &self,
        py: Python<'_>,
        (opcode, word): (Opcode, &str),
        [left, right]: [ValueArg; 2],
        extra: (Option<Text>, Option<FlagsArg>),
    ) -> Object {
        let predicate =
            keyword(word, &format!("predicate of `{opcode}`"), |word| Predicate::from_keyword(opcode, word))?;
        self.add_flagged(py, extra, |site| {
            let (left, right) = site.pair(&left, &right)?;
            site.run(|b| b.compare(predicate, left, right))
        })
    }
}

/// `value` as the element of `vector`.
fn element_of(site: &mut Site<'_>, vector: Value, value: &ValueArg) -> PyResult<Value> {
    site.value(value, site.module.types.scalar(site.type_of(vector)?))
}

/// One index or several.
#[derive(FromPyObject)]
enum Indices {
    One(u32),
    Several(Vec<u32>),
}

impl Indices {
    fn as_slice(&self) -> &[u32] {
        match self {
            Self::One(index) => std::slice::from_ref(index),
            Self::Several(indices) => indices,
        }
    }
}

/// Declares a method for each binary operation and for each cast.
macro_rules! operations {
    (binary { $($binary:ident $binary_opcode:ident,)* } casts { $($cast:ident $cast_opcode:ident,)* }) => {
        #[pymethods]
        impl Builder {
            $(
                /// The binary operation of this name.
                #[pyo3(signature = (left, right, name = None, *, flags = None))]
                fn $binary(
                    &self, py: Python<'_>, left: ValueArg, right: ValueArg, name: Option<Text>, flags: Option<FlagsArg>,
                ) -> Object {
                    self.add_binary(py, Opcode::$binary_opcode, [left, right], (name, flags))
                }
            )*
            $(
                /// The cast of this name.
                #[pyo3(signature = (value, to, name = None, *, flags = None))]
                fn $cast(
                    &self, py: Python<'_>, value: ValueArg, to: TypeArg, name: Option<Text>, flags: Option<FlagsArg>,
                ) -> Object {
                    self.add_cast(py, Opcode::$cast_opcode, value, to, (name, flags))
                }
            )*
        }
    };
}

operations! {
    binary {
        add Add, sub Sub, mul Mul, udiv UDiv, sdiv SDiv, urem URem, srem SRem, shl Shl, lshr LShr, ashr AShr,
        and_ And, or_ Or, xor Xor, fadd FAdd, fsub FSub, fmul FMul, fdiv FDiv, frem FRem,
    }
    casts {
        trunc Trunc, zext ZExt, sext SExt, fptoui FpToUi, fptosi FpToSi, uitofp UiToFp, sitofp SiToFp,
        fptrunc FpTrunc, fpext FpExt, ptrtoint PtrToInt, inttoptr IntToPtr, bitcast BitCast,
        addrspacecast AddrSpaceCast, ptrtoaddr PtrToAddr,
    }
}

#[pymethods]
impl Builder {
    /// `fneg`
    #[pyo3(signature = (value, name = None, *, flags = None))]
    fn fneg(&self, py: Python<'_>, value: ValueArg, name: Option<Text>, flags: Option<FlagsArg>) -> Object {
        self.add_flagged(py, (name, flags), |site| {
            site.value(&value, None).and_then(|value| site.run(|b| b.fneg(value)))
        })
    }

    /// `icmp`, with a predicate such as `eq` or `slt`.
    #[pyo3(signature = (predicate, left, right, name = None, *, flags = None))]
    fn icmp(
        &self,
        py: Python<'_>,
        predicate: &str,
        left: ValueArg,
        right: ValueArg,
        name: Option<Text>,
        flags: Option<FlagsArg>,
    ) -> Object {
        self.add_compare(py, (Opcode::ICmp, predicate), [left, right], (name, flags))
    }

    /// `fcmp`, with a predicate such as `oeq` or `ult`.
    #[pyo3(signature = (predicate, left, right, name = None, *, flags = None))]
    fn fcmp(
        &self,
        py: Python<'_>,
        predicate: &str,
        left: ValueArg,
        right: ValueArg,
        name: Option<Text>,
        flags: Option<FlagsArg>,
    ) -> Object {
        self.add_compare(py, (Opcode::FCmp, predicate), [left, right], (name, flags))
    }

    /// `select`
    #[pyo3(signature = (condition, if_true, if_false, name = None, *, flags = None))]
    fn select(
        &self,
        py: Python<'_>,
        condition: ValueArg,
        if_true: ValueArg,
        if_false: ValueArg,
        name: Option<Text>,
        flags: Option<FlagsArg>,
    ) -> Object {
        self.add_flagged(py, (name, flags), |site| {
            let (condition, (if_true, if_false)) =
                (site.value(&condition, TypeId::I1)?, site.pair(&if_true, &if_false)?);
            site.run(|b| b.select(condition, if_true, if_false))
        })
    }

    /// `freeze`
    #[pyo3(signature = (value, name = None))]
    fn freeze(&self, py: Python<'_>, value: ValueArg, name: Option<Text>) -> Object {
        self.emit(py, name, |site| site.value(&value, None).and_then(|value| site.run(|b| b.freeze(value))))
    }

    /// `extractelement`
    #[pyo3(signature = (vector, index, name = None))]
    fn extract_element(&self, py: Python<'_>, vector: ValueArg, index: ValueArg, name: Option<Text>) -> Object {
        self.emit(py, name, |site| {
            let (vector, index) = (site.value(&vector, None)?, site.value(&index, TypeId::I64)?);
            site.run(|b| b.extract_element(vector, index))
        })
    }

    /// `insertelement`
    #[pyo3(signature = (vector, element, index, name = None))]
    fn insert_element(
        &self,
        py: Python<'_>,
        vector: ValueArg,
        element: ValueArg,
        index: ValueArg,
        name: Option<Text>,
    ) -> Object {
        self.emit(py, name, |site| {
            let (vector, index) = (site.value(&vector, None)?, site.value(&index, TypeId::I64)?);
            let element = element_of(site, vector, &element)?;
            site.run(|b| b.insert_element(vector, element, index))
        })
    }

    /// `shufflevector`. The `mask` is a list of positions and `"poison"`, or a constant.
    #[pyo3(signature = (first, second, mask, name = None))]
    fn shuffle_vector(
        &self,
        py: Python<'_>,
        first: ValueArg,
        second: ValueArg,
        mask: ValueArg,
        name: Option<Text>,
    ) -> Object {
        self.emit(py, name, |site| {
            let ty = match &mask {
                ValueArg::List(items) if !items.is_empty() => {
                    Some(site.module.types.vector(items.len() as u32, TypeId::I32))
                }
                _ => None,
            };
            let ((first, second), mask) = (site.pair(&first, &second)?, site.value(&mask, ty)?);
            site.run(|b| b.shuffle_vector(first, second, mask))
        })
    }

    /// `extractvalue`, with one index or several.
    #[pyo3(signature = (aggregate, indices, name = None))]
    fn extract_value(&self, py: Python<'_>, aggregate: ValueArg, indices: Indices, name: Option<Text>) -> Object {
        self.emit(py, name, |site| {
            site.value(&aggregate, None)
                .and_then(|aggregate| site.run(|b| b.extract_value(aggregate, indices.as_slice())))
        })
    }

    /// `insertvalue`, with one index or several.
    #[pyo3(signature = (aggregate, value, indices, name = None))]
    fn insert_value(
        &self,
        py: Python<'_>,
        aggregate: ValueArg,
        value: ValueArg,
        indices: Indices,
        name: Option<Text>,
    ) -> Object {
        self.emit(py, name, |site| {
            let aggregate = site.value(&aggregate, None)?;
            let value = site
                .value(&value, typing::member_at(&site.module.types, site.type_of(aggregate)?, indices.as_slice()))?;
            site.run(|b| b.insert_value(aggregate, value, indices.as_slice()))
        })
    }
}
