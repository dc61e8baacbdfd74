//! `irloom.llvm`

mod argument;
mod arguments;
mod attributes;
mod block;
mod builder;
mod code;
mod constant;
mod debug;
mod function;
mod global;
mod handle;
mod instruction;
mod making;
mod metadata;
mod module;
mod names;
mod references;
mod site;
mod slots;
mod state;
mod tables;
mod types;
mod value;
mod whole;

pub use module::Module;

use crate::data::Text;
use pyo3::prelude::*;

type Data = crate::data::Data<handle::Key>;

/// The source name of a Rust or C++ (Itanium ABI) symbol, or `None` for any other.
#[pyfunction]
fn demangle(symbol: Text) -> PyResult<Option<String>> {
    crate::work::safely(|| Ok(irloom::llvm::demangle(&*symbol)))
}

pub fn fill(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Module>()?;
    module.add_class::<types::Type>()?;
    module.add_class::<metadata::Node>()?;
    module.add_class::<value::Value>()?;
    module.add_class::<value::MetadataValue>()?;
    module.add_class::<argument::Argument>()?;
    module.add_class::<block::Block>()?;
    module.add_class::<instruction::Instruction>()?;
    module.add_class::<constant::Constant>()?;
    module.add_class::<global::Global>()?;
    module.add_class::<global::Variable>()?;
    module.add_class::<global::Alias>()?;
    module.add_class::<function::Function>()?;
    module.add_class::<builder::Builder>()?;
    module.add_class::<debug::DebugInfo>()?;
    module.add_function(wrap_pyfunction!(demangle, module)?)
}
