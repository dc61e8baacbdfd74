//! Metadata nodes, those of debug info included.

use super::arguments::{ValueArg, keyword};
use super::handle::{Access, Handle};
use super::state::State;
use super::{Data, Module};
use crate::data::{Object, Record, record, short_repr};
use crate::error::mistake;
use irloom::llvm::analysis::source_locations;
use irloom::llvm::metadata::{Draft, Form, dwarf};
use irloom::llvm::text::Excerpt;
use irloom::llvm::{self, Attachment, Field, FieldValue, Md, MdKind, NodeId, NodeKind};
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;

static SOURCE_LOCATION: Record = Record::new("irloom.llvm", "SourceLocation");

pub fn attachments<'a>(module: &llvm::Module, all: impl IntoIterator<Item = &'a Attachment>) -> Data {
    Data::dict(all.into_iter().map(|one| (module.metadata.kinds.name(one.kind), one.node)))
}

/// Where a `!DILocation` is, and then each call through which it was inlined.
pub fn locations(module: &llvm::Module, location: Option<NodeId>) -> impl Iterator<Item = Data> {
    let places = location.into_iter().flat_map(|node| source_locations(module, node));
    places.map(|at| record!(SOURCE_LOCATION, at.file, at.line, at.column, at.function, at.directory))
}

pub fn operand(state: &State, operand: Md) -> Data {
    match operand.kind() {
        MdKind::Null => Data::None,
        MdKind::Node(node) => node.into(),
        MdKind::String(text) => state.string(text),
        MdKind::Constant(constant) => state.constant_key(constant).into(),
    }
}

/// The operand that a Python value stands for. A list is a tuple node.
pub fn make_operand(state: &mut State, value: &ValueArg) -> PyResult<Md> {
    Ok(match value {
        ValueArg::Null => Md::NULL,
        ValueArg::Node(node) => state.names.node(*node)?.into(),
        ValueArg::Text(text) => state.module().strings.intern(&**text).into(),
        ValueArg::List(items) => make_tuple(state, items, false)?.into(),
        _ => state.names.constant(state.module(), value, None)?.into(),
    })
}

pub fn make_tuple(state: &mut State, items: &[ValueArg], is_distinct: bool) -> PyResult<NodeId> {
    let mut draft = Draft::tuple(items.iter().map(|item| make_operand(state, item)).collect::<PyResult<Vec<_>>>()?);
    draft.is_distinct = is_distinct;
    let metadata = &mut state.module_mut()?.metadata;
    Ok(if is_distinct { metadata.push(&draft) } else { metadata.intern(&draft) })
}

fn make_field<'a>(
    state: &mut State,
    kind: NodeKind,
    name: &str,
    value: &'a ValueArg,
) -> PyResult<(Field, FieldValue<'a>)> {
    let field = keyword(name, "field of debug info", Field::from_keyword)?;
    let is_flags = kind.schema().get(field).is_some_and(|spec| matches!(spec.form, Form::Flags(_)));
    let value = match value {
        ValueArg::Bool(flag) => FieldValue::Bool(*flag),
        ValueArg::Int(number) => FieldValue::Integer(number.try_into().map_err(|_| mistake("the number is too wide"))?),
        ValueArg::Text(text) if text.is_empty() && is_flags => FieldValue::Integer(0),
        ValueArg::Text(text) => FieldValue::Text(text),
        _ => match make_operand(state, value)?.kind() {
            MdKind::Node(node) => FieldValue::Node(node),
            MdKind::Constant(constant) => FieldValue::Constant(constant),
            MdKind::Null | MdKind::String(_) => FieldValue::Null,
        },
    };
    Ok((field, value))
}

pub fn make_node(state: &mut State, kind: &str, is_distinct: bool, fields: &[(String, ValueArg)]) -> PyResult<NodeId> {
    let kind = keyword(kind, "kind of debug-info node", NodeKind::from_keyword)?;
    let fields =
        fields.iter().map(|(name, value)| make_field(state, kind, name, value)).collect::<PyResult<Vec<_>>>()?;
    let module = state.module_mut()?;
    if is_distinct { module.add_distinct_node(kind, &fields) } else { module.add_node(kind, &fields) }.map_err(mistake)
}

pub fn make_expression(state: &mut State, elements: &[ValueArg]) -> PyResult<NodeId> {
    let number = |element: &ValueArg| match element {
        ValueArg::Int(number) => number.try_into().ok().or(i64::try_from(number).ok().map(i64::cast_unsigned)),
        ValueArg::Text(name) => dwarf::OPERATION.number(name).or(dwarf::ENCODING.number(name)).map(u64::from),
        _ => None,
    };
    let elements = elements.iter().map(number).collect::<Option<Vec<_>>>();
    let elements =
        elements.ok_or_else(|| mistake("an element is a number of 64 bits, or a name such as `DW_OP_deref`"))?;
    Ok(state.module_mut()?.metadata.intern(&Draft::expression(elements)))
}

fn field(state: &State, node: NodeId, field: Field) -> Data {
    let form = state.module().metadata.kind(node).schema().get(field).map(|spec| spec.form);
    match (state.module().field(node, field), form) {
        (FieldValue::Integer(0), Some(Form::Flags(_))) => "".into(),
        (FieldValue::Integer(_), Some(Form::Flags(_))) => state.plain_text(Excerpt::Field(node, field)).into(),
        (FieldValue::Null, _) => Data::None,
        (FieldValue::Node(other), _) => other.into(),
        (FieldValue::Text(text), _) => text.into(),
        (FieldValue::Constant(constant), _) => state.constant_key(constant).into(),
        (FieldValue::Integer(number), _) => number.into(),
        (FieldValue::Bool(flag), _) => flag.into(),
        (FieldValue::Named(_, name), _) => name.into(),
    }
}

/// A metadata node: a tuple, or debug info. `node[name]` reads and sets a field of the latter.
#[pyclass(frozen, eq, hash, mapping, module = "irloom.llvm")]
#[derive(PartialEq, Hash)]
pub struct Node(pub Handle<NodeId>);

impl Node {
    fn get<D: Into<Data>>(&self, py: Python<'_>, ask: impl FnOnce(&State, llvm::Node<'_>) -> D + Send) -> Object {
        let id = self.0.key;
        self.0.peek(py, |state| Ok(ask(state, state.module().metadata.get(id))))
    }

    fn text(&self, py: Python<'_>) -> PyResult<String> {
        let id = self.0.key;
        self.0.owner.get().settled(py, |state| {
            let text = state.text(Excerpt::Node(id));
            Ok(match text.split_once(" = ") {
                // These have no number.
                Some((number, body)) if number == "!<unused>" || number == body => body.into(),
                _ => text,
            })
        })
    }
}

#[pymethods]
impl Node {
    /// The module that it belongs to.
    #[getter]
    fn module(&self) -> &Py<Module> {
        &self.0.owner
    }

    /// `tuple`, or the name that the text has, such as `DISubprogram`.
    #[getter]
    fn kind(&self, py: Python<'_>) -> Object {
        self.get(py, |_, node| if node.kind == NodeKind::Tuple { "tuple" } else { node.kind.keyword() })
    }

    /// Whether it is `distinct`.
    #[getter]
    fn is_distinct(&self, py: Python<'_>) -> Object {
        self.get(py, |_, node| node.is_distinct)
    }

    /// The operands of a tuple, or the fields of debug info that are not numbers: nodes, strings, constants and `None`.
    #[getter]
    fn operands(&self, py: Python<'_>) -> Object {
        self.get(py, |state, node| Data::tuple(node.operands().map(|one| operand(state, one))))
    }

    /// Every field of debug info, by the name that the text has. Named numbers and flags are their text.
    #[getter]
    fn fields(&self, py: Python<'_>) -> Object {
        let id = self.0.key;
        self.get(py, |state, node| {
            Data::dict(
                node.kind.schema().fields.iter().map(|spec| (spec.field.keyword(), field(state, id, spec.field))),
            )
        })
    }

    /// The numbers in a `DIExpression`.
    #[getter]
    fn elements(&self, py: Python<'_>) -> Object {
        self.get(py, |_, node| Data::tuple(node.elements()))
    }

    /// For a `DILocation`, where it is, and then each call through which that code was inlined.
    #[getter]
    fn locations(&self, py: Python<'_>) -> Object {
        let id = self.0.key;
        self.get(py, |state, node| {
            Data::tuple(locations(state.module(), (node.kind == NodeKind::Location).then_some(id)))
        })
    }

    /// Changes an operand of a tuple, for everything that refers to the node. So a node can refer to itself.
    fn set_operand(&self, py: Python<'_>, index: usize, value: ValueArg) -> PyResult<()> {
        let id = self.0.key;
        self.0.set(py, |state| {
            let (value, metadata) = (make_operand(state, &value)?, &mut state.module_mut()?.metadata);
            let node = metadata.get(id);
            if node.kind != NodeKind::Tuple || index >= node.operands().len() {
                return Err(mistake(format!("this is not a tuple with an operand {index}")));
            }
            let mut draft =
                Draft::tuple(node.operands().enumerate().map(|(at, old)| if at == index { value } else { old }));
            draft.is_distinct = node.is_distinct;
            metadata.set(id, &draft);
            Ok(())
        })
    }

    fn __getitem__(&self, py: Python<'_>, name: &str) -> Object {
        let id = self.0.key;
        self.0.peek(py, |state| {
            let spec =
                Field::from_keyword(name.as_bytes()).and_then(|it| state.module().metadata.kind(id).schema().get(it));
            spec.map(|spec| field(state, id, spec.field)).ok_or_else(|| PyKeyError::new_err(name.to_owned()))
        })
    }

    fn __setitem__(&self, py: Python<'_>, name: &str, value: ValueArg) -> PyResult<()> {
        let id = self.0.key;
        self.0.set(py, |state| {
            let (field, value) = make_field(state, state.module().metadata.kind(id), name, &value)?;
            state.module_mut()?.set_field(id, field, value).map_err(mistake)
        })
    }

    /// Gives a field its default.
    fn __delitem__(&self, py: Python<'_>, name: &str) -> PyResult<()> {
        self.__setitem__(py, name, ValueArg::Null)
    }

    fn __str__(&self, py: Python<'_>) -> PyResult<String> {
        self.text(py)
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(short_repr("Node", &self.text(py)?))
    }
}
