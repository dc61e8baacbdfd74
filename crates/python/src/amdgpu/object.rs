//! Code objects.

use super::decoded;
use crate::data::{Data, Record, Reduced, Text, record};
use crate::error::{diagnostics, refused, refused_in};
use crate::file::{in_memory, is_text_path, save};
use crate::graph::Graph;
use crate::work::released;
use irloom::amdgpu::object::Home;
use irloom::amdgpu::{self, Dialect, Functions, Metadata, Object, Triple};
use irloom::{Family, File, IncludeFolders, Loaded};
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

static KERNEL: Record = Record::new("irloom.amdgpu", "Kernel");
static SECTION: Record = Record::new("irloom.amdgpu", "Section");
static SYMBOL: Record = Record::new("irloom.amdgpu", "Symbol");
static RELOCATION: Record = Record::new("irloom.amdgpu", "Relocation");

/// How to read source: the attributes of `irloom.amdgpu._Options`.
#[derive(Default, FromPyObject)]
pub struct Options {
    target: Option<String>,
    features: String,
    triple: Option<String>,
    include: Vec<PathBuf>,
    symbols: Vec<(String, i64)>,
    strict: bool,
}

type LoadedObject<'a> = Loaded<Object<'a>>;

self_cell::self_cell! {
    struct Read {
        owner: File,
        #[covariant]
        dependent: LoadedObject,
    }
}

self_cell::self_cell! {
    struct Surveyed {
        owner: Arc<Read>,
        #[not_covariant]
        dependent: Functions,
    }
}

/// An AMDGPU code object, relocatable or loadable. It never changes.
#[pyclass(frozen, module = "irloom.amdgpu")]
pub struct CodeObject {
    read: Arc<Read>,
    /// For code whose kernel descriptor does not give one, if it is not the processor's usual.
    wave_size: Option<u32>,
    surveyed: OnceLock<Surveyed>,
}

impl CodeObject {
    pub fn read(file: File, options: &Options) -> PyResult<Self> {
        let triple =
            options.triple.as_deref().map(Triple::new).transpose().map_err(|error| refused_in(&file, error))?;
        let folders = IncludeFolders::new(file.name().as_ref(), &options.include);
        let how = amdgpu::Options {
            processor: options.target.as_deref(),
            features: &options.features,
            triple,
            dialect: if options.strict { Dialect::Llvm } else { Dialect::default() },
            symbols: &options.symbols,
            includes: Some(&folders),
            ..amdgpu::Options::default()
        };
        let read = Read::try_new(file, |file| file.amdgpu_with(&how)).map_err(refused)?;
        let (file, target) = (read.borrow_owner(), &read.borrow_dependent().target);
        // A binary's reader does not look at the features.
        target.clone().with_features(&options.features).map_err(|error| refused_in(file, error))?;
        let wave_size = file.format().stated_wave_size(target, &options.features);
        Ok(Self { read: Arc::new(read), wave_size, surveyed: OnceLock::new() })
    }

    fn object(&self) -> &Object<'_> {
        self.read.borrow_dependent()
    }

    fn file(&self) -> &File {
        self.read.borrow_owner()
    }

    fn with_functions<T: Send>(
        &self,
        py: Python<'_>,
        ask: impl FnOnce(&Functions<'_>) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        released(py, || {
            let survey =
                || Surveyed::new(self.read.clone(), |read| Functions::new(read.borrow_dependent(), self.wave_size));
            self.surveyed.get_or_init(survey).with_dependent(|_, functions| ask(functions))
        })
    }

    fn bytes(&self) -> PyResult<Vec<u8>> {
        if !self.file().format().is_text() {
            return Ok(self.file().bytes().to_vec());
        }
        in_memory(|out| self.object().write(out))
    }

    fn linked_bytes(&self) -> PyResult<Vec<u8>> {
        if self.object().linked {
            return self.bytes();
        }
        self.link_object(self.object())
    }

    fn link_object(&self, object: &Object<'_>) -> PyResult<Vec<u8>> {
        let linked = object.link().map_err(|report| refused_in(self.file(), report))?;
        in_memory(|out| linked.write(out))
    }

    fn linked_with(&self, others: &[Py<Self>]) -> PyResult<Vec<u8>> {
        let all = [self].into_iter().chain(others.iter().map(Py::get));
        let named: Vec<_> = all.map(|one| (one.file().name(), one.object().clone())).collect();
        self.link_object(&Object::merge(&named).map_err(|report| refused_in(self.file(), report))?)
    }
}

fn no_code(name: &[u8]) -> PyErr {
    PyKeyError::new_err(String::from_utf8_lossy(name).into_owned())
}

fn metadata(value: &Metadata) -> Data {
    match value {
        Metadata::Nil => Data::None,
        Metadata::Negative(number) => (*number).into(),
        Metadata::Integer(number) => (*number).into(),
        Metadata::Boolean(flag) => (*flag).into(),
        Metadata::Float(number) => (*number).into(),
        Metadata::String(text) => text.as_str().into(),
        Metadata::List(items) => Data::list(items.iter().map(metadata)),
        Metadata::Map(entries) => Data::dict(entries.iter().map(|(key, value)| (metadata(key), metadata(value)))),
    }
}

#[pymethods]
impl CodeObject {
    /// The warnings and notes of the assembler.
    #[getter]
    fn remarks(&self) -> Data {
        diagnostics(&self.read.borrow_dependent().remarks)
    }

    /// The target id, such as `gfx90a:xnack+`.
    #[getter]
    fn target(&self) -> String {
        self.object().target.to_string()
    }

    /// The lanes in a wave, for code whose kernel does not say.
    #[getter]
    fn wave_size(&self) -> u32 {
        self.wave_size.unwrap_or(self.object().target.wave_size())
    }

    /// The version of the code object format.
    #[getter]
    fn version(&self) -> u8 {
        self.object().version
    }

    /// Whether a runtime can load it.
    #[getter]
    fn is_linked(&self) -> bool {
        self.object().linked
    }

    /// Its kernels, with the resources that each needs.
    #[getter]
    fn kernels(&self, py: Python<'_>) -> PyResult<Data> {
        released(py, || {
            Ok(Data::tuple(self.object().kernels().into_iter().map(|it| -> Data {
                let occupancy = it.occupancy(&self.object().target);
                record!(
                    KERNEL,
                    it.name,
                    it.code_bytes,
                    it.wave_size,
                    it.vgprs,
                    it.agprs,
                    it.sgprs,
                    it.lds_bytes,
                    it.scratch_bytes,
                    it.argument_bytes,
                    it.workgroup_size,
                    occupancy.waves,
                    occupancy.limit,
                )
            })))
        })
    }

    /// The metadata of each note that has some, as dictionaries and lists. A damaged one is `None`.
    #[getter]
    fn metadata(&self, py: Python<'_>) -> PyResult<Data> {
        released(py, || Ok(Data::tuple(self.object().metadata().iter().map(|note| note.as_ref().map(metadata)))))
    }

    /// Its sections, with copies of their bytes.
    #[getter]
    fn sections(&self) -> Data {
        let object = self.object();
        let symbol = |index: Option<u32>| index.map(|index| object.name(&object.symbols[index as usize]));
        Data::tuple(object.sections.iter().map(|it| -> Data {
            let relocations = it.relocations.iter();
            let relocations = Data::tuple(
                relocations
                    .map(|one| -> Data { record!(RELOCATION, one.offset, one.kind, symbol(one.symbol), one.addend) }),
            );
            record!(
                SECTION,
                &*it.name,
                it.kind,
                it.flags,
                it.address,
                it.size(),
                Data::Bytes(it.data.to_vec()),
                relocations
            )
        }))
    }

    /// Its symbols.
    #[getter]
    fn symbols(&self) -> Data {
        let object = self.object();
        Data::tuple(object.symbols.iter().map(|it| -> Data {
            let section =
                if let Home::Section(index) = it.home { Some(&*object.sections[index as usize].name) } else { None };
            record!(
                SYMBOL,
                object.name(it),
                section,
                it.value,
                it.size,
                it.kind,
                it.binding,
                it.home != Home::Undefined
            )
        }))
    }

    /// The names of its functions and kernels, in the order of their code.
    #[getter]
    fn functions(&self, py: Python<'_>) -> PyResult<Data> {
        self.with_functions(py, |functions| Ok(Data::tuple(functions.names())))
    }

    /// The instructions of a function or kernel. Raises `KeyError` if no code has that name.
    fn instructions(&self, py: Python<'_>, name: Text) -> PyResult<Data> {
        self.with_functions(py, |functions| {
            functions.decode(&*name).map(decoded::instructions).ok_or_else(|| no_code(&name))
        })
    }

    /// A row for each instruction of each function: `function`, `offset`, `size`, `mnemonic` and `text`.
    fn instruction_table(&self, py: Python<'_>) -> PyResult<Data> {
        self.with_functions(py, |functions| Ok(decoded::table(functions)))
    }

    /// The control flow of a function or kernel. Without `code`, the blocks show only their offsets.
    #[pyo3(signature = (name, *, code = true))]
    fn graph(&self, py: Python<'_>, name: Text, code: bool) -> PyResult<Graph> {
        self.with_functions(py, |functions| {
            let graph = irloom::graph::Graph::of_amdgpu_with(functions, &name);
            Ok(Graph::new(graph.ok_or_else(|| no_code(&name))?, code))
        })
    }

    /// Raises `Error` if its notes, its descriptors or its code are faulty.
    fn verify(&self, py: Python<'_>) -> PyResult<()> {
        released(py, || self.file().locate(amdgpu::check(self.object(), self.wave_size)).map(drop).map_err(refused))
    }

    /// The loadable code object that `ld.lld -shared` makes of this one and the `others`.
    #[pyo3(signature = (*others))]
    fn link(&self, py: Python<'_>, others: Vec<Py<Self>>) -> PyResult<Self> {
        released(py, || {
            let bytes = if others.is_empty() { self.linked_bytes() } else { self.linked_with(&others) }?;
            let file = File::from_bytes(self.file().name(), bytes).map_err(refused)?;
            Ok(Self { wave_size: self.wave_size, ..Self::read(file, &Options::default())? })
        })
    }

    /// Its source, which assembles to the same code.
    fn to_text(&self, py: Python<'_>) -> PyResult<Data> {
        released(py, || in_memory(|out| amdgpu::disassemble(self.object(), self.wave_size, out)).map(Data::Text))
    }

    /// The ELF file. That of a linked one is what `hipModuleLoadData` takes.
    fn to_bytes(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        released(py, || self.bytes())
    }

    /// Writes source to a name that ends in `.s`, the linked object to one in `.hsaco`, and `to_bytes` to any other.
    fn write(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        released(py, || {
            if is_text_path(&path, Family::Amdgpu) {
                return save(&path, Some(self.file()), |out| amdgpu::disassemble(self.object(), self.wave_size, out));
            }
            let is_loadable = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("hsaco"));
            let bytes = if is_loadable { self.linked_bytes() } else { self.bytes() }?;
            save(&path, Some(self.file()), |out| out.write_all(&bytes))
        })
    }

    fn __bytes__(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        self.to_bytes(py)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Reduced<'py, (Vec<u8>, &str, Option<u32>)> {
        Ok((
            py.import("irloom.amdgpu")?.getattr("_unpickle")?,
            (self.to_bytes(py)?, self.file().name(), self.wave_size),
        ))
    }

    fn __str__(&self, py: Python<'_>) -> PyResult<Data> {
        self.to_text(py)
    }

    fn __repr__(&self) -> String {
        let state = if self.is_linked() { "loadable" } else { "relocatable" };
        format!("<amdgpu.CodeObject {}: {state}, for {}>", self.file().name(), self.target())
    }
}
