//! `irloom.amdgpu`

mod decoded;
mod object;

pub use object::{CodeObject, Options};

use crate::data::Data;
use crate::error::refused_text;
use crate::work::released;
use irloom::amdgpu::{self, Target};
use pyo3::prelude::*;

/// The names of all processors, the generic targets last.
#[pyfunction]
fn targets() -> Data {
    Data::tuple(Target::names())
}

/// Decodes bare machine code for a `target` such as `gfx1100`. Every byte is in one of the results.
#[pyfunction]
#[pyo3(signature = (code, target, *, features = ""))]
fn decode(py: Python<'_>, code: &[u8], target: &str, features: &str) -> PyResult<Data> {
    released(py, || {
        let target = Target::new(target).map_err(|error| refused_text(b"", error))?.with_features(features);
        Ok(decoded::instructions(amdgpu::decode(&target.map_err(|error| refused_text(b"", error))?, code)))
    })
}

pub fn fill(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<CodeObject>()?;
    module.add_function(wrap_pyfunction!(targets, module)?)?;
    module.add_function(wrap_pyfunction!(decode, module)?)
}
