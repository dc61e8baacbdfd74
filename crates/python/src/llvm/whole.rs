//! The jobs on all of a module: verifying, writing, copying and tabulating.

use super::arguments::GlobalArg;
use super::state::{State, Store};
use super::{Module, tables};
use crate::data::{Data, Reduced, Text};
use crate::error::{refused, refused_in};
use crate::file::{in_memory, is_text_path, save};
use irloom::llvm::text::{self, PrintOptions};
use irloom::llvm::{self, ExtractOptions, bitcode};
use irloom::{Family, File};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use std::path::PathBuf;

/// A function as an argument: itself, its symbol or its demangled name.
#[derive(FromPyObject)]
enum Root {
    Global(GlobalArg),
    Name(Text),
}

impl Module {
    /// Works on the settled module with every body. A module that is read lazily is read anew for it.
    fn whole<R: Send>(&self, py: Python<'_>, work: impl FnOnce(&State) -> PyResult<R> + Send) -> PyResult<R> {
        self.settled(py, |state| match state.is_lazy() {
            true => {
                work(&State::new(Store::Whole(state.file.llvm().map_err(refused)?.value.into()), state.file.clone()))
            }
            false => work(state),
        })
    }

    /// A copy that `change` has worked on.
    fn derived(
        &self,
        py: Python<'_>,
        change: impl FnOnce(&State, &mut llvm::Module) -> PyResult<()> + Send,
    ) -> PyResult<Self> {
        self.settled(py, |state| {
            let mut copy =
                if state.is_lazy() { state.file.llvm().map_err(refused)?.value } else { state.module().clone() };
            change(state, &mut copy).map(|()| Self::of(copy, state.file.clone()))
        })
    }
}

fn verify(state: &State) -> PyResult<()> {
    state.file.locate(llvm::verify(state.module())).map(drop).map_err(refused)
}

fn verified_bitcode(state: &State) -> PyResult<Vec<u8>> {
    verify(state)?;
    bitcode::write(state.module()).map_err(|report| refused_in(&state.file, report))
}

fn print_options(use_list_orders: bool) -> PrintOptions {
    let mut options = PrintOptions::default();
    options.use_list_orders = use_list_orders;
    options
}

fn printed(state: &State, use_list_orders: bool) -> PyResult<Vec<u8>> {
    in_memory(|out| text::print(state.module(), &print_options(use_list_orders), out))
}

#[pymethods]
impl Module {
    /// Raises `Error`, with every fault, unless the module follows the rules of LLVM 22.
    fn verify(&self, py: Python<'_>) -> PyResult<()> {
        self.whole(py, verify)
    }

    /// Its text. The module need not be valid.
    #[pyo3(signature = (*, use_list_orders = false))]
    fn to_text(&self, py: Python<'_>, use_list_orders: bool) -> PyResult<Data> {
        self.whole(py, |state| printed(state, use_list_orders).map(Data::Text))
    }

    /// Verifies the module, and gives its bitcode.
    fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        self.whole(py, verified_bitcode)
    }

    /// Writes text to a name that ends in `.ll`, and verified bitcode to any other. It appears whole or not at all.
    fn write(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        self.whole(py, |state| {
            if is_text_path(&path, Family::Llvm) {
                return save(&path, Some(&state.file), |out| text::print(state.module(), &print_options(false), out));
            }
            let bitcode = verified_bitcode(state)?;
            save(&path, Some(&state.file), |out| out.write_all(&bitcode))
        })
    }

    /// A new module with these globals and what they need, as `irloom extract` makes.
    ///
    /// What they refer to becomes a declaration, unless `recursive` keeps it whole. A function may be given by name.
    #[pyo3(signature = (*roots, recursive = false))]
    fn extract(&self, roots: &Bound<'_, PyTuple>, recursive: bool) -> PyResult<Self> {
        let (py, roots): (_, Vec<Root>) = (roots.py(), roots.extract()?);
        self.derived(py, |state, copy| {
            let find = |root| match root {
                Root::Global(global) => {
                    // The ids of a module that is read lazily need not be those of its copy.
                    state.names.global(global).map(|id| copy.find_global(state.module().name(id)).unwrap_or(id))
                }
                Root::Name(name) => llvm::find_function(copy, &*name).map_err(|report| refused_in(&state.file, report)),
            };
            let roots = roots.into_iter().map(find).collect::<PyResult<Vec<_>>>()?;
            llvm::extract(copy, &roots, ExtractOptions::default().recursive(recursive));
            Ok(())
        })
    }

    /// A new module without the debug info.
    fn without_debug_info(&self, py: Python<'_>) -> PyResult<Self> {
        self.derived(py, |_, copy| {
            llvm::strip_debug_info(copy);
            Ok(())
        })
    }

    /// The columns `opcode` and `count`, with the most frequent first.
    fn opcode_counts(&self, py: Python<'_>) -> PyResult<Data> {
        self.whole(py, |state| Ok(tables::opcode_counts(state.module())))
    }

    /// A row for each instruction, in order.
    ///
    /// The columns are `function`, `block` (its position), `opcode`, `type`, `operands` (how many), `callee`, `file`,
    /// `line` and `column`.
    fn instruction_table(&self, py: Python<'_>) -> PyResult<Data> {
        self.whole(py, |state| Ok(tables::instructions(state)))
    }

    /// A row for each call, which makes it the call graph.
    ///
    /// The columns are `caller`, `callee`, `kind` (`direct`, `indirect` or `asm`), `opcode`, `instruction` (its
    /// position in the caller), `file`, `line` and `column`.
    fn call_table(&self, py: Python<'_>) -> PyResult<Data> {
        self.whole(py, |state| Ok(tables::calls(state.module())))
    }

    /// A row for each function: `name`, `type`, `linkage`, `is_declaration`, `blocks`, `instructions` and `calls`.
    fn function_table(&self, py: Python<'_>) -> PyResult<Data> {
        self.whole(py, |state| Ok(tables::functions(state)))
    }

    /// A module that shares nothing with this one.
    fn copy(&self, py: Python<'_>) -> PyResult<Self> {
        Ok(Self { remarks: self.remarks.clone(), ..self.derived(py, |_, _| Ok(()))? })
    }

    fn __copy__(&self, py: Python<'_>) -> PyResult<Self> {
        self.copy(py)
    }

    fn __deepcopy__(&self, memo: &Bound<'_, PyAny>) -> PyResult<Self> {
        self.copy(memo.py())
    }

    /// Bitcode cannot hold every invalid module, so one of those goes as text, if that can be read back.
    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py, (Vec<u8>, String, Option<Vec<u8>>)> {
        let stored = self.whole(py, |state| {
            let bytes = verified_bitcode(state).or_else(|_| {
                let file = File::from_bytes("<pickle>", printed(state, true)?).map_err(refused)?;
                file.llvm().map(|_| file.bytes().to_vec()).map_err(refused)
            })?;
            Ok((bytes, state.file.name().into(), state.module().source_filename.clone()))
        })?;
        Ok((py.import("irloom.llvm")?.getattr("_unpickle")?, stored))
    }

    fn __str__(&self, py: Python<'_>) -> PyResult<Data> {
        self.to_text(py, false)
    }
}
