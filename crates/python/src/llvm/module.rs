//! A whole module of LLVM IR.

use super::arguments::{GlobalArg, NodeArg, TypeArg, ValueArg, keyword};
use super::global::checked_name;
use super::handle::Access;
use super::names::Identity;
use super::state::{State, Store};
use super::types::{struct_body, suited};
use super::value::list_of;
use super::{Data, metadata, tables};
use crate::data::{self, Many, Object, Reduced, Text};
use crate::error::{diagnostics, mistake, refused, refused_in};
use crate::file::{is_text_path, save};
use crate::work::Shared;
use irloom::llvm::intrinsics::Intrinsic;
use irloom::llvm::layout::DataLayout;
use irloom::llvm::text::{self, PrintOptions};
use irloom::llvm::{self, ExtractOptions, FlagBehavior, GlobalKind, Linkage, Origin, Variable, bitcode, typing};
use irloom::{Family, File, Finding, Loaded};
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyString, PyTuple};
use std::path::PathBuf;

/// The largest number of an address space.
const LAST_ADDRESS_SPACE: u32 = (1 << 24) - 1;

/// A module of LLVM IR. `module[name]` is the global with that name.
#[pyclass(frozen, mapping, module = "irloom.llvm")]
pub struct Module {
    pub(super) state: Shared<State>,
    pub(super) identity: Identity,
    remarks: Vec<Finding>,
}

/// A function as an argument: itself, its symbol or its demangled name.
#[derive(FromPyObject)]
enum Root {
    Global(GlobalArg),
    Name(Text),
}

impl Module {
    pub fn loaded(loaded: Loaded<llvm::Module>, file: File) -> Self {
        Self { remarks: loaded.remarks, ..Self::of(loaded.value, file) }
    }

    pub fn lazy(module: llvm::LazyModule, file: File) -> Self {
        Self::stored(Store::Lazy(module), file)
    }

    fn of(module: llvm::Module, file: File) -> Self {
        Self::stored(Store::Whole(module.into()), file)
    }

    fn stored(module: Store, file: File) -> Self {
        let state = State::new(module, file);
        Self { identity: state.names.identity, state: Shared::new(state), remarks: Vec::new() }
    }

    /// Works on the module with every edit in it, with the GIL released.
    pub(super) fn settled<R: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&State) -> PyResult<R> + Send,
    ) -> PyResult<R> {
        match self.state.read(py, |state| if state.is_settled() { work(state).map(Ok) } else { Ok(Err(work)) })? {
            Ok(result) => Ok(result),
            Err(work) => self.state.rework(py, |state| state.settle().and_then(|()| work(state))),
        }
    }

    /// The same, for work that needs every body. A module that is read lazily is read anew for it.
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
    let mut out = Vec::new();
    text::print(state.module(), &print_options(use_list_orders), &mut out)?;
    Ok(out)
}

fn globals_in(module: &Bound<'_, Module>, list: &str) -> Object {
    module.peek(module.py(), |state| {
        let listed = state.globals().filter(|(_, global)| list_of(&global.kind) == list);
        Ok(Data::tuple(listed.map(|(id, _)| state.global_key(id))))
    })
}

/// `name`, unless a global has it.
fn free_name<'a>(state: &State, name: &'a [u8]) -> PyResult<&'a [u8]> {
    match state.module().find_global(name) {
        Some(_) => Err(mistake(format!("`@{}` exists already", name.escape_ascii()))),
        None => checked_name(name),
    }
}

#[pymethods]
impl Module {
    #[new]
    #[pyo3(signature = (name = "", *, triple = "", data_layout = ""))]
    fn new(name: &str, triple: &str, data_layout: &str) -> PyResult<Self> {
        let mut module = llvm::Module::for_target(triple, data_layout).map_err(mistake)?;
        module.source_filename = (!name.is_empty()).then(|| name.into());
        Ok(Self::of(module, File::from_bytes(if name.is_empty() { "<module>" } else { name }, []).map_err(refused)?))
    }

    /// The warnings and notes of the reader, such as which release's syntax it met.
    #[getter]
    fn remarks(&self) -> data::Data {
        diagnostics(&self.remarks)
    }

    /// `source_filename`
    #[getter]
    fn source_filename(this: &Bound<'_, Self>) -> Object {
        this.peek(this.py(), |state| Ok(Data::from(state.module().source_filename.as_deref())))
    }

    #[setter]
    fn set_source_filename(this: &Bound<'_, Self>, name: Option<Text>) -> PyResult<()> {
        this.set(this.py(), |state| {
            state.module_mut()?.source_filename = name.map(|name| name.0);
            Ok(())
        })
    }

    /// `target triple`
    #[getter]
    fn triple(this: &Bound<'_, Self>) -> Object {
        this.peek(this.py(), |state| Ok(Data::from(&state.module().triple.text[..])))
    }

    #[setter]
    fn set_triple(this: &Bound<'_, Self>, triple: Text) -> PyResult<()> {
        this.set(this.py(), |state| {
            state.module_mut()?.triple.text = triple.0;
            Ok(())
        })
    }

    /// `target datalayout`
    #[getter(data_layout)]
    fn layout(this: &Bound<'_, Self>) -> Object {
        this.peek(this.py(), |state| Ok(Data::from(state.module().data_layout.text())))
    }

    #[setter(data_layout)]
    fn set_layout(this: &Bound<'_, Self>, text: Text) -> PyResult<()> {
        this.set(this.py(), |state| {
            state.module_mut()?.data_layout = DataLayout::parse(&text).map_err(mistake)?;
            Ok(())
        })
    }

    /// The lines of `module asm`.
    #[getter]
    fn inline_asm(this: &Bound<'_, Self>) -> Object {
        this.peek(this.py(), |state| Ok(Data::from(&state.module().inline_asm[..])))
    }

    #[setter]
    fn set_inline_asm(this: &Bound<'_, Self>, mut text: Text) -> PyResult<()> {
        text.0.extend(text.last().filter(|&&last| last != b'\n').map(|_| b'\n'));
        this.set(this.py(), |state| {
            state.module_mut()?.inline_asm = text.0;
            Ok(())
        })
    }

    /// Its functions, declarations included, as they are now.
    #[getter]
    fn functions(this: &Bound<'_, Self>) -> Object {
        globals_in(this, "functions")
    }

    /// Its global variables.
    #[getter]
    fn variables(this: &Bound<'_, Self>) -> Object {
        globals_in(this, "variables")
    }

    /// Its aliases.
    #[getter]
    fn aliases(this: &Bound<'_, Self>) -> Object {
        globals_in(this, "aliases")
    }

    /// Its ifuncs.
    #[getter]
    fn ifuncs(this: &Bound<'_, Self>) -> Object {
        globals_in(this, "ifuncs")
    }

    /// Its named structs, in the order of their names.
    #[getter]
    fn structs(this: &Bound<'_, Self>) -> Object {
        this.peek(this.py(), |state| {
            let (types, strings) = (&state.module().types, &state.module().strings);
            let named = types.iter().filter_map(|(ty, _)| Some((&strings[types.named(ty)?.name], ty)));
            Ok(Data::tuple(named.collect::<std::collections::BTreeSet<_>>().into_iter().map(|(_, ty)| ty)))
        })
    }

    /// Its named lists of nodes, such as `llvm.dbg.cu`.
    #[getter]
    fn named_metadata(this: &Bound<'_, Self>) -> Object {
        this.read(this.py(), |state| {
            let lists = state.module().metadata.named.iter();
            Ok(Data::dict(lists.map(|list| (state.string(list.name), Data::tuple(list.nodes.iter().copied())))))
        })
    }

    /// The values of its module flags, by name.
    #[getter]
    fn flags(this: &Bound<'_, Self>) -> Object {
        this.peek(this.py(), |state| {
            let flags = state.module().flags();
            Ok(Data::dict(flags.map(|(_, name, value)| (state.string(name), metadata::operand(state, value)))))
        })
    }

    /// Every instruction, one function at a time.
    fn instructions<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyAny>> {
        this.py().import("irloom.llvm")?.call_method1("_instructions", (this,))
    }

    /// The global called `name`, or `None`.
    fn get(this: &Bound<'_, Self>, name: Text) -> Object {
        this.peek(this.py(), |state| Ok(state.module().find_global(&*name).map(|id| state.global_key(id))))
    }

    fn __getitem__(this: &Bound<'_, Self>, name: &Bound<'_, PyString>) -> Object {
        let found = Some(Self::get(this, name.extract()?)?).filter(|found| !found.is_none(this.py()));
        found.ok_or_else(|| PyKeyError::new_err(name.clone().unbind()))
    }

    fn __contains__(this: &Bound<'_, Self>, name: Text) -> PyResult<bool> {
        Ok(!Self::get(this, name)?.is_none(this.py()))
    }

    /// The function with the symbol `name`, or else the only defined one with that demangled name.
    ///
    /// Raises `KeyError` if there is none, or several.
    fn function(this: &Bound<'_, Self>, name: Text) -> Object {
        let exact = |state: &State| {
            let id = state.module().find_global(&*name).filter(|&id| state.module()[id].function().is_some());
            Ok(id.map(|id| state.global_key(id)))
        };
        Some(this.peek(this.py(), exact)?).filter(|found| !found.is_none(this.py())).map(Ok).unwrap_or_else(|| {
            this.read(this.py(), |state| {
                let found = llvm::find_function(state.module(), &*name);
                let explain = |error: irloom::Diagnostic| [vec![error.message], error.help].concat().join("; ");
                let id = found.map_err(|report| {
                    PyKeyError::new_err(report.diagnostics.into_iter().map(explain).collect::<String>())
                })?;
                state.module()[id].function().ok_or_else(|| PyKeyError::new_err("this is an alias, not a function"))?;
                Ok(state.global_key(id))
            })
        })
    }

    /// The type that `text` spells, such as `i32`, `[4 x %pair]` or `void (ptr, ...)`.
    #[pyo3(name = "type")]
    fn ty(this: &Bound<'_, Self>, text: TypeArg) -> Object {
        this.change(this.py(), |state| state.names.ty(state.module(), &text))
    }

    /// `result (parameters)`
    #[pyo3(signature = (result, parameters, *, variadic = false))]
    fn function_type(this: &Bound<'_, Self>, result: TypeArg, parameters: Many<TypeArg>, variadic: bool) -> Object {
        this.change(this.py(), |state| {
            let result = suited(state, &[result], "a result", typing::is_valid_result)?[0];
            let parameters = suited(state, &parameters.0, "a parameter", typing::is_valid_param)?;
            let ty = state.module().types.function(result, &parameters, variadic);
            state.names.bounded(ty, &[&[result], &parameters[..]].concat())
        })
    }

    /// `{ fields }`
    #[pyo3(signature = (fields, *, packed = false))]
    fn struct_type(this: &Bound<'_, Self>, fields: Many<TypeArg>, packed: bool) -> Object {
        this.change(this.py(), |state| {
            let body = struct_body(state, &fields.0, packed)?;
            let fields = body.fields.clone();
            state.names.bounded(state.module().types.intern(&llvm::Type::Struct(body)), &fields)
        })
    }

    /// Adds a named struct. Without `fields` it is opaque until `Type.define` gives them.
    #[pyo3(signature = (name, fields = None, *, packed = false))]
    fn add_struct(this: &Bound<'_, Self>, name: Text, fields: Option<Many<TypeArg>>, packed: bool) -> Object {
        this.change(this.py(), |state| {
            let body = fields.map(|fields| struct_body(state, &fields.0, packed)).transpose()?;
            let ty = state.add_struct(checked_name(&name)?)?;
            body.zip(state.module().types.named(ty)).map(|(body, named)| named.define(Some(body), Origin::NONE));
            Ok(ty)
        })
    }

    /// The constant for a Python value: a number, `bytes`, a list, `None` for zero, `"undef"` or `"poison"`.
    ///
    /// Any other `str` is the text of a constant with its type, such as `ptr getelementptr (i8, ptr @table, i64 4)`.
    #[pyo3(signature = (value, r#type = None))]
    fn constant(this: &Bound<'_, Self>, value: ValueArg, r#type: Option<TypeArg>) -> Object {
        this.change(this.py(), |state| {
            let ty = r#type.map(|ty| state.names.ty(state.module(), &ty)).transpose()?;
            Ok(state.constant_key(state.names.typed_constant(state.module(), &value, ty)?))
        })
    }

    /// Declares a function of a type such as `i32 (ptr, ...)`, or gives the one that has that name and type.
    ///
    /// `Function.add_block` makes it a definition.
    #[pyo3(signature = (name, r#type, *, linkage = None))]
    fn add_function(this: &Bound<'_, Self>, name: Text, r#type: TypeArg, linkage: Option<&str>) -> Object {
        let linkage = super::global::optional_keyword(linkage, "linkage", Linkage::from_keyword)?;
        this.change(this.py(), |state| {
            let (ty, module) = (state.names.ty(state.module(), &r#type)?, state.module_mut()?);
            let id = module.declare_function(checked_name(&name)?, ty).map_err(mistake)?;
            module[id].linkage = linkage.unwrap_or(module[id].linkage);
            Ok(state.global_key(id))
        })
    }

    /// The declaration of the intrinsic `name`, such as `llvm.smax`, for the types that choose its variant.
    #[pyo3(signature = (name, types = Many::default()), text_signature = "($self, name, types=())")]
    fn intrinsic(this: &Bound<'_, Self>, name: &str, types: Many<TypeArg>) -> Object {
        let intrinsic = keyword(name, "intrinsic", |name| Intrinsic::find(name))?;
        this.change(this.py(), |state| {
            let types = state.names.types(state.module(), &types.0)?;
            let id = intrinsic.declare(state.module_mut()?, &types).ok_or_else(|| {
                mistake(format!("`{intrinsic}` has no such variant; it takes {} types", intrinsic.overload_count()))
            })?;
            Ok(state.global_key(id))
        })
    }

    /// Adds a global variable. Without an `initializer`, which is what `constant` takes, it is a declaration.
    #[pyo3(signature = (name, r#type, initializer = None, *, constant = false, linkage = "external", address_space = None))]
    fn add_variable(
        this: &Bound<'_, Self>,
        name: Text,
        r#type: TypeArg,
        initializer: Option<ValueArg>,
        constant: bool,
        linkage: &str,
        address_space: Option<u32>,
    ) -> Object {
        let linkage = keyword(linkage, "linkage", Linkage::from_keyword)?;
        if address_space > Some(LAST_ADDRESS_SPACE) {
            return Err(mistake(format!("the last address space is {LAST_ADDRESS_SPACE}")));
        }
        this.change(this.py(), |state| {
            let (name, ty) =
                (free_name(state, &name)?, suited(state, &[r#type], "a variable", typing::is_valid_field)?[0]);
            let initializer = initializer.map(|value| state.names.typed_constant(state.module(), &value, Some(ty)));
            let variable =
                Variable { initializer: initializer.transpose()?, is_constant: constant, ..Variable::default() };
            let module = state.module_mut()?;
            let space = address_space.unwrap_or(module.data_layout.globals_space);
            let id = module.add_global_in(space, name, ty, GlobalKind::Variable(variable));
            module[id].linkage = linkage;
            Ok(state.global_key(id))
        })
    }

    /// Adds a private constant that holds `text` and a zero byte.
    fn add_string(this: &Bound<'_, Self>, text: &Bound<'_, PyAny>) -> Object {
        let text = text.cast::<PyBytes>().map_or_else(|_| text.extract(), |bytes| Ok(Text(bytes.as_bytes().into())))?;
        this.change(this.py(), |state| {
            let address = state.module_mut()?.add_c_string(&*text);
            Ok(state.constant_key(address))
        })
    }

    /// Adds another name for `target`. With `resolves`, it is an ifunc of that function type, which `target` chooses.
    #[pyo3(signature = (name, target, *, resolves = None))]
    fn add_alias(this: &Bound<'_, Self>, name: Text, target: GlobalArg, resolves: Option<TypeArg>) -> Object {
        this.change(this.py(), |state| {
            let (name, module) = (free_name(state, &name)?, state.module());
            let target = &module[state.names.global(target)?];
            let (ty, kind) = match resolves {
                Some(ty) => (state.names.ty(module, &ty)?, GlobalKind::IFunc(target.address())),
                None => (target.value_type, GlobalKind::Alias(target.address())),
            };
            let space = module.address_space(target);
            let id = state.module_mut()?.add_global_in(space, name, ty, kind);
            Ok(state.global_key(id))
        })
    }

    /// `!{operands}`. Each is a node, a `str`, `None`, a list, or what `constant` takes.
    #[pyo3(signature = (operands, *, distinct = false))]
    fn metadata(this: &Bound<'_, Self>, operands: Many<ValueArg>, distinct: bool) -> Object {
        this.change(this.py(), |state| metadata::make_tuple(state, &operands.0, distinct))
    }

    /// A node of debug info, such as `node("DIFile", filename="a.c", directory="")`, with the fields of the text.
    #[pyo3(signature = (kind, /, *, distinct = false, **fields))]
    fn node(this: &Bound<'_, Self>, kind: &str, distinct: bool, fields: Option<&Bound<'_, PyDict>>) -> Object {
        let fields: Vec<(String, ValueArg)> = fields.map_or(Ok(Vec::new()), |fields| fields.items().extract())?;
        this.change(this.py(), |state| metadata::make_node(state, kind, distinct, &fields))
    }

    /// A `DIExpression` of numbers and of names such as `DW_OP_deref`.
    #[pyo3(signature = (*elements))]
    fn expression(this: &Bound<'_, Self>, elements: &Bound<'_, PyTuple>) -> Object {
        let elements: Vec<ValueArg> = elements.extract()?;
        this.change(this.py(), |state| metadata::make_expression(state, &elements))
    }

    /// Makes `nodes` the named list `name`, or removes that with `None`.
    fn set_named_metadata(this: &Bound<'_, Self>, name: Text, nodes: Option<Many<NodeArg>>) -> PyResult<()> {
        this.set(this.py(), |state| {
            let nodes =
                nodes.map(|nodes| nodes.0.into_iter().map(|node| state.names.node(node)).collect::<PyResult<_>>());
            let (nodes, module) = (nodes.transpose()?, state.module_mut()?);
            let name = Some(module.strings.intern(&*name)).filter(|name| !name.is_empty());
            let name = name.ok_or_else(|| mistake("a list needs a name"))?;
            let lists = &mut module.metadata.named;
            let place =
                lists.iter().position(|list| list.name == name).map_or(lists.len()..lists.len(), |at| at..at + 1);
            lists.splice(place, nodes.map(|nodes| llvm::NamedNode { name, nodes, origin: Origin::NONE }));
            Ok(())
        })
    }

    /// Sets a module flag. `behavior` says what linking does with two of that name, such as `warning` or `max`.
    #[pyo3(signature = (name, value, behavior = "error"))]
    fn set_flag(this: &Bound<'_, Self>, name: Text, value: ValueArg, behavior: &str) -> PyResult<()> {
        let behavior = keyword(behavior, "behavior of a flag", FlagBehavior::from_keyword)?;
        this.set(this.py(), |state| {
            let value = metadata::make_operand(state, &value)?;
            state.module_mut().map(|module| module.set_flag(behavior, &*name, value))
        })
    }

    /// Raises `Error`, with every fault, unless the module follows the rules of LLVM 22.
    fn verify(&self, py: Python<'_>) -> PyResult<()> {
        self.whole(py, verify)
    }

    /// Its text. The module need not be valid.
    #[pyo3(signature = (*, use_list_orders = false))]
    fn to_text(&self, py: Python<'_>, use_list_orders: bool) -> PyResult<data::Data> {
        self.whole(py, |state| printed(state, use_list_orders).map(data::Data::Text))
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
    fn opcode_counts(&self, py: Python<'_>) -> PyResult<data::Data> {
        self.whole(py, |state| Ok(tables::opcode_counts(state.module())))
    }

    /// A row for each instruction, in order.
    ///
    /// The columns are `function`, `block` (its position), `opcode`, `type`, `operands` (how many), `callee`, `file`,
    /// `line` and `column`.
    fn instruction_table(&self, py: Python<'_>) -> PyResult<data::Data> {
        self.whole(py, |state| Ok(tables::instructions(state)))
    }

    /// A row for each call, which makes it the call graph.
    ///
    /// The columns are `caller`, `callee`, `kind` (`direct`, `indirect` or `asm`), `opcode`, `instruction` (its
    /// position in the caller), `file`, `line` and `column`.
    fn call_table(&self, py: Python<'_>) -> PyResult<data::Data> {
        self.whole(py, |state| Ok(tables::calls(state.module())))
    }

    /// A row for each function: `name`, `type`, `linkage`, `is_declaration`, `blocks`, `instructions` and `calls`.
    fn function_table(&self, py: Python<'_>) -> PyResult<data::Data> {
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

    fn __str__(&self, py: Python<'_>) -> PyResult<data::Data> {
        self.to_text(py, false)
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        self.state.peek(py, |state| {
            let count = |list| state.globals().filter(|(_, global)| list_of(&global.kind) == list).count();
            Ok(format!(
                "<llvm.Module {}: {} functions, {} variables>",
                state.file.name(),
                count("functions"),
                count("variables")
            ))
        })
    }
}
