//! Tensors. `irloom/_arrays.py` is the part that knows NumPy.

use super::operation::entries;
use super::{Data, Handle};
use crate::data::{self, Object};
use irloom::mlir::{self, Attr, AttrKind, Blob, Elements, Number, Scalar, Signedness};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

/// Up to this width, a table has the value of every pattern of a float's bits.
const WIDEST_TABULATED: u32 = 19;

pub fn number(scalar: Scalar, number: Number) -> Data {
    match number {
        Number::Integer(integer) if scalar == Scalar::BOOL => (integer.to_i64() != Some(0)).into(),
        Number::Integer(integer) => integer.to_i64().map_or_else(|| integer.to_big().into(), Data::Int),
        Number::Float(kind, bits) => kind.to_f64(bits).into(),
    }
}

/// The elements as a flat tuple.
pub fn values(elements: Elements<'_>) -> Data {
    let number = |value| number(elements.layout.scalar, value);
    let element = |index| match (number(elements.get(index)), elements.imaginary(index).map(number)) {
        (Data::Float(real), Some(Data::Float(imaginary))) => Data::Complex(real, imaginary),
        (real, Some(imaginary)) => (real, imaginary).into(),
        (real, None) => real,
    };
    match elements.splat {
        true => Data::Repeated(Box::new(element(0)), elements.count),
        false => Data::tuple((0..elements.count as usize).map(element)),
    }
}

pub fn all(module: &mlir::Module) -> Data {
    let context = &module.context;
    let is_tensor =
        |attr| matches!(context.attr(context.unwrapped(attr)), AttrKind::Dense { .. } | AttrKind::DenseResource { .. });
    Data::tuple(module.ir.walk().ops().flat_map(|op| {
        let tensors = entries(module, op).filter(move |entry| is_tensor(entry.1));
        tensors.map(move |(name, attr)| Data::Tuple(vec![op.into(), context.bytes(name).into(), attr.into()]))
    }))
}

/// Bytes that never move or change. An array that NumPy makes of them keeps this alive.
#[pyclass(frozen, module = "irloom._mlir")]
struct Storage(Blob);

#[pymethods]
impl Storage {
    #[getter]
    fn __array_interface__(&self) -> data::Data {
        const IS_READ_ONLY: bool = true;
        data::Data::dict([
            ("version", data::Data::Int(3)),
            ("typestr", "|u1".into()),
            ("shape", data::Data::tuple([self.0.len()])),
            ("data", (self.0.as_ptr().expose_provenance(), IS_READ_ONLY).into()),
        ])
    }
}

pub fn to_numpy(py: Python<'_>, attribute: &Handle<Attr>, is_raw: bool) -> Object {
    let attr = attribute.key;
    let (blob, layout, shape, is_splat) = attribute.owner.get().state.peek(py, |state| {
        let (module, context) = (state.module(), &state.module().context);
        let found = module.elements(attr).zip(module.element_data(attr));
        let (elements, blob) = found.ok_or_else(|| PyTypeError::new_err("this attribute holds no array of numbers"))?;
        let shaped = context.attr_type(context.unwrapped(attr)).and_then(|ty| context.ty(ty).shaped());
        let shape = shaped.map_or_else(|| vec![elements.count as i64], |shaped| shaped.0.to_vec());
        Ok((blob.clone(), elements.layout, shape, elements.splat))
    })?;
    let name = match layout.scalar {
        Scalar::Float(kind) => kind.name(),
        Scalar::Integer { signedness: Signedness::Unsigned, .. } => "unsigned",
        Scalar::Integer { .. } => "signed",
    };
    let stored = (Storage(blob), shape, name, layout.scalar.width(), layout.complex, layout.packed, is_splat, is_raw);
    py.import("irloom._arrays")?.call_method1("to_numpy", stored).map(Bound::unbind)
}

/// The value of each pattern of the bits of the float type `name`, as doubles in this machine's order.
#[pyfunction]
pub fn float_table(name: &str) -> PyResult<Vec<u8>> {
    let kind = mlir::FloatKind::ALL.iter().find(|kind| kind.name() == name && kind.width() <= WIDEST_TABULATED);
    let kind = kind.ok_or_else(|| PyTypeError::new_err(format!("NumPy has no type for {name}; use `value`")))?;
    Ok((0..1 << kind.width()).flat_map(|bits| kind.to_f64(bits).to_ne_bytes()).collect())
}

/// The text of the type of an array, and its elements.
pub fn from_numpy(array: &Bound<'_, PyAny>) -> PyResult<(String, Vec<u8>)> {
    let described = array.py().import("irloom._arrays")?.call_method1("from_numpy", (array,))?;
    let (ty, data): (String, Bound<'_, PyBytes>) = described.extract()?;
    Ok((ty, data.as_bytes().to_vec()))
}
