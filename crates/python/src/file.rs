//! Reading and writing files. `irloom/_files.py` has the functions that users call.

use crate::data::Many;
use crate::error::{os_error, refused, refused_text};
use crate::work::released;
use crate::{amdgpu, llvm, mlir};
use irloom::base::parallel::lock;
use irloom::mlir::ReadOptions;
use irloom::{Family, Format, Input, Loaded, Output};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// Whether `path` has the extension of a family's text.
pub fn is_text_path(path: &Path, family: Family) -> bool {
    Family::of_text_file(path) == Some(family)
}

/// Writes a file so that it appears whole or not at all. It may be the one that `source` was read from.
pub fn save(
    path: &Path,
    source: Option<&irloom::File>,
    write: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
) -> PyResult<()> {
    let attempt = || {
        let mut out = Output::create(path)?;
        write(&mut out)?;
        source.map_or(Ok(()), |source| out.sync_if_replacing(source.name().as_ref()))?;
        out.commit()
    };
    attempt().map_err(|error| os_error(path, error))
}

/// What `write` writes. A text can be far larger than its module, so a lack of memory raises `MemoryError`.
pub fn in_memory(write: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>) -> PyResult<Vec<u8>> {
    struct Fallible(Vec<u8>);

    impl Write for Fallible {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.try_reserve(bytes.len())?;
            self.0.write(bytes)
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    let mut out = Fallible(Vec::new());
    write(&mut out)?;
    Ok(out.0)
}

/// Where the bytes are. Those of a `bytes` or a `str` are shared, not copied.
#[derive(FromPyObject)]
enum Contents {
    Bytes(PyBackedBytes),
    Text(PyBackedStr),
}

/// An input whose format is known, and of which nothing has been parsed.
#[pyclass(frozen, module = "irloom._native")]
pub struct File(irloom::File);

#[pymethods]
impl File {
    /// Without `contents`, `name` is the path to read. `family` is that of text.
    #[new]
    fn new(
        py: Python<'_>,
        name: PathBuf,
        contents: Option<Contents>,
        family: Option<&str>,
        strict: bool,
        mmap: bool,
    ) -> PyResult<Self> {
        let unknown = || PyValueError::new_err("the format has to be 'llvm', 'mlir' or 'amdgpu'");
        let family = family.map(|name| Family::named(name).ok_or_else(unknown)).transpose()?;
        released(py, || {
            let input = match contents {
                Some(Contents::Bytes(bytes)) => Ok(Input::from_owner(bytes)),
                Some(Contents::Text(text)) => Ok(Input::from_owner(text)),
                None if mmap => Input::open(&name),
                // Cutting a mapped file short would kill the process at its next look at the module.
                None => Input::copy(&name),
            };
            let input = input.map_err(|error| os_error(&name, error))?;
            Ok(Self(irloom::File::from_input(name.to_string_lossy(), input, family).map_err(refused)?.strict(strict)))
        })
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    #[getter]
    fn family(&self) -> &'static str {
        self.0.format().family().name()
    }

    #[getter]
    fn is_bundle(&self) -> bool {
        self.0.format() == Format::Container(Family::Amdgpu)
    }

    fn llvm(&self, py: Python<'_>, member: Option<&str>, lazy: bool) -> PyResult<llvm::Module> {
        let file = &self.0;
        let read = || match member {
            Some(name) => file.llvm_member(name).map(|module| llvm::Module::loaded(module, file.clone())),
            None if lazy => file.llvm_lazy().map(|module| llvm::Module::lazy(module, file.clone())),
            None => file.llvm().map(|module| llvm::Module::loaded(module, file.clone())),
        };
        released(py, || read().map_err(refused))
    }

    fn llvm_modules(&self, py: Python<'_>) -> PyResult<Modules> {
        released(py, || {
            let reading = Reading::try_new(self.0.clone(), |file| Ok(Box::new(file.llvm_modules()?) as Remaining<'_>));
            Ok(Modules(Mutex::new(reading.map_err(refused)?)))
        })
    }

    fn mlir(&self, py: Python<'_>, tables: Many<String>, producer: Option<String>) -> PyResult<mlir::Module> {
        released(py, || {
            let mut options = ReadOptions { producer, ..ReadOptions::default() };
            for table in tables.0 {
                options.tables.add(&table).map_err(|report| refused_text(table.as_bytes(), report))?;
            }
            Ok(mlir::Module::loaded(self.0.mlir_with(options).map_err(refused)?, self.0.clone()))
        })
    }

    fn amdgpu(&self, py: Python<'_>, options: amdgpu::Options) -> PyResult<amdgpu::CodeObject> {
        released(py, || amdgpu::CodeObject::read(self.0.clone(), &options))
    }

    /// The members of a bundle, each after its id.
    fn bundled(&self, py: Python<'_>) -> PyResult<Vec<(String, Self)>> {
        released(py, || Ok(self.0.bundled().map_err(refused)?.into_iter().map(|(id, file)| (id, Self(file))).collect()))
    }
}

type Remaining<'a> =
    Box<dyn Iterator<Item = (String, Result<Loaded<irloom::llvm::Module>, irloom::Error>)> + Send + 'a>;

self_cell::self_cell! {
    struct Reading {
        owner: irloom::File,
        #[not_covariant]
        dependent: Remaining,
    }
}

/// Gives the name of each LLVM module in a file, with the module or its error.
#[pyclass(frozen, module = "irloom._native")]
struct Modules(Mutex<Reading>);

#[pymethods]
impl Modules {
    fn __iter__(this: Py<Self>) -> Py<Self> {
        this
    }

    fn __next__(&self, py: Python<'_>) -> PyResult<Option<(String, Py<PyAny>)>> {
        let next =
            released(py, || Ok(lock(&self.0).with_dependent_mut(|file, rest| Some((rest.next()?, file.clone())))))?;
        let Some(((name, module), file)) = next else { return Ok(None) };
        Ok(Some(match module {
            Ok(module) => (name, llvm::Module::loaded(module, file).into_py_any(py)?),
            Err(error) => (name, refused(error).into_value(py).into_any()),
        }))
    }
}
