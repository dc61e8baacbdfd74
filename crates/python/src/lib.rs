//! The native part of the Python module. Its types are in the stubs under `python/irloom`.
//!
//! A Python object here is a module, or a handle: a module and the id of one of its parts. Every call goes the same
//! way. It takes its arguments apart, works on Rust values alone under the module's lock, and makes Python objects
//! of the [`Data`](data::Data) that comes of it after the lock is released.

#![cfg(feature = "extension")]

#[cfg(panic = "abort")]
compile_error!("a panic would end the interpreter: build with maturin, which makes panics unwind");

mod amdgpu;
mod columns;
mod data;
mod error;
mod file;
mod graph;
mod handle;
mod llvm;
mod mlir;
mod work;

use pyo3::prelude::*;
use std::ffi::OsString;

/// It serves this library alone, and changes no setting of the interpreter's heap.
#[global_allocator]
static ALLOCATOR: irloom_cli::Allocator = irloom_cli::Allocator;

/// Runs the `irloom` command. It starts itself again as `python` with `script`.
#[pyfunction]
fn run_command(py: Python<'_>, words: Vec<OsString>, python: OsString, script: OsString) -> u8 {
    irloom_cli::grow_heaps_in_large_steps();
    irloom_cli::set_launcher(python, vec!["-c".into(), script]);
    py.detach(|| irloom_cli::run(words) as u8)
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(run_command, module)?)?;
    module.add_function(wrap_pyfunction!(work::after_fork, module)?)?;
    module.add_class::<file::File>()?;
    module.add_class::<graph::Graph>()?;
    add_family(module.py(), "irloom._amdgpu", amdgpu::fill)?;
    add_family(module.py(), "irloom._llvm", llvm::fill)?;
    add_family(module.py(), "irloom._mlir", mlir::fill)
}

/// The families have classes of the same names, so each gets a module of its own.
fn add_family(py: Python<'_>, name: &str, fill: fn(&Bound<'_, PyModule>) -> PyResult<()>) -> PyResult<()> {
    let family = PyModule::new(py, name)?;
    fill(&family)?;
    py.import("sys")?.getattr("modules")?.set_item(name, family)
}
