//! Instructions.

use super::arguments::{BlockArg, InstArg, NodeArg, ValueArg, keyword};
use super::attributes::{Change, Target, convention_name, convention_named, dictionary};
use super::code::Code;
use super::handle::{Handle, Key, Local};
use super::metadata::{attachments, locations};
use super::site::Site;
use super::value::{Value, unwrapped};
use super::{Data, Module};
use crate::data::{Many, Object, Record, Text, record};
use crate::error::mistake;
use crate::handle::Owner;
use irloom::llvm::{
    self, Atomic, Attachment, BuildError, Builder, Call, Flags, Inst, InstId, InstView, KindId, Opcode, Ordering,
    TailKind,
};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyFrozenSet, PyString, PyTuple};
use smallvec::SmallVec;

static DEBUG_RECORD: Record = Record::new("irloom.llvm", "DebugRecord");

/// An instruction. A property that does not apply to its opcode is `None`, or empty.
#[pyclass(frozen, extends = Value, module = "irloom.llvm")]
pub struct Instruction(pub Handle<Local<InstId>>);

/// The keywords of `flags`, without those that another implies.
pub fn flag_words(mut flags: Flags) -> Vec<&'static str> {
    let mut words = Vec::new();
    for &(word, flag) in Flags::KEYWORDS {
        if flags.contains(flag) {
            flags.remove(flag);
            words.push(word);
        }
    }
    words
}

/// Flags as an argument: their keywords, in one string or in several.
#[derive(Clone, Copy, Default)]
pub struct FlagsArg(pub Flags);

impl FromPyObject<'_, '_> for FlagsArg {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let text =
            object.extract::<String>().or_else(|_| object.extract::<Many<String>>().map(|all| all.0.join(" ")))?;
        text.split_whitespace()
            .map(|word| keyword(word, "flag", Flags::from_keyword))
            .collect::<PyResult<_>>()
            .map(Self)
    }
}

pub fn ordering(word: &str) -> PyResult<Ordering> {
    keyword(word, "ordering", Ordering::from_keyword)
}

/// Changes what makes an instruction atomic. One that is not yet starts as `seq_cst`.
pub fn change_atomic(site: &mut Site<'_>, inst: InstId, change: impl FnOnce(&mut Atomic)) -> PyResult<()> {
    let present = site.body().atomic(site.body()[inst]);
    let mut atomic = present.unwrap_or(Atomic::new(llvm::StringId::EMPTY, Ordering::SeqCst));
    change(&mut atomic);
    site.run(|b| b.set_atomic(inst, atomic)).map(drop)
}

impl Instruction {
    fn look<D: Into<Data>>(&self, py: Python<'_>, ask: impl FnOnce(Code<'_>, Inst) -> D + Send) -> Object {
        self.0.get(py, |code, id| ask(code, code.body[id]))
    }

    fn view<D: Into<Data>>(&self, py: Python<'_>, ask: impl FnOnce(Code<'_>, InstView<'_>) -> D + Send) -> Object {
        self.0.get(py, |code, id| ask(code, code.body.view(id, code.module)))
    }

    fn call<D: Into<Data>>(
        &self,
        py: Python<'_>,
        other: Data,
        ask: impl FnOnce(Code<'_>, Call<'_>) -> D + Send,
    ) -> Object {
        self.look(py, |code, inst| {
            code.body.call(inst, &code.module.signatures).map_or(other, |call| ask(code, call).into())
        })
    }

    fn atomic<D: Into<Data>>(&self, py: Python<'_>, ask: impl FnOnce(Code<'_>, Opcode, Atomic) -> D + Send) -> Object {
        self.look(py, |code, inst| code.body.atomic(inst).map(|atomic| ask(code, inst.opcode, atomic)))
    }

    fn run<T>(
        &self,
        py: Python<'_>,
        step: impl FnOnce(&mut Builder<'_>, InstId) -> Result<T, BuildError> + Send,
    ) -> PyResult<()> {
        self.0.edit(py, |site, id| site.run(|b| step(b, id)).map(drop)).map(drop)
    }

    fn change_attributes(&self, py: Python<'_>, change: Change, target: Target) -> Object {
        self.0.edit(py, |site, id| {
            let call = site.body().call(site.body()[id], &site.module.signatures);
            let call = call.ok_or_else(|| mistake("only a call has attributes"))?;
            let attrs = change.on_list(site.module, &call.signature.attrs, target, call.arguments.len())?;
            site.run(|b| b.set_call_attributes(id, attrs)).map(drop)
        })
    }
}

const NONE: Data = Data::None;
const NO_ITEMS: Data = Data::Tuple(Vec::new());
const NO_ENTRIES: Data = Data::Dict(Vec::new());

#[pymethods]
impl Instruction {
    /// What it does, as the text spells that: `add`, `call`, `getelementptr`.
    #[getter]
    fn opcode<'py>(&self, py: Python<'py>) -> PyResult<&'py Py<PyString>> {
        static WORDS: PyOnceLock<Vec<Py<PyString>>> = PyOnceLock::new();
        let local = self.0.key;
        let opcode = self.0.owner.get().state.peek(py, |state| Ok(local.code(state)?.body[local.id].opcode))?;
        let words = || Opcode::ALL.iter().map(|opcode| PyString::intern(py, opcode.keyword()).unbind()).collect();
        Ok(&WORDS.get_or_init(py, words)[opcode as usize])
    }

    /// Its operands, in the order of the text. So the callee of a call is the first.
    #[getter]
    fn operands<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let (local, owner) = (self.0.key, self.0.owner.bind(py));
        // Loops spend most of their time here, so this takes the short way past `Data`.
        let keys: SmallVec<[Key; 8]> = owner.get().state.peek(py, |state| {
            let code = local.code(state)?;
            Ok(code.body.operands(code.body[local.id]).iter().map(|&operand| code.key(operand)).collect())
        })?;
        PyTuple::new(py, keys.iter().map(|&key| Operand(owner, key)))
    }

    /// The block that it is in.
    #[getter]
    fn block(&self, py: Python<'_>) -> Object {
        self.0.get(py, |code, id| code.key(code.block_of(id)))
    }

    /// The function that it is in.
    #[getter]
    fn function(&self, py: Python<'_>) -> Object {
        self.0.get(py, |code, _| code.state.global_key(code.id))
    }

    /// The instruction after it in its block.
    #[getter]
    fn next(&self, py: Python<'_>) -> Object {
        self.0.get(py, |code, id| code.neighbour(id, true).map(|other| code.key(other)))
    }

    /// The instruction before it in its block.
    #[getter]
    fn previous(&self, py: Python<'_>) -> Object {
        self.0.get(py, |code, id| code.neighbour(id, false).map(|other| code.key(other)))
    }

    /// Whether it ends a block.
    #[getter]
    fn is_terminator(&self, py: Python<'_>) -> Object {
        self.look(py, |_, inst| inst.opcode.is_terminator())
    }

    /// The keywords that qualify it, such as `nsw`, `inbounds`, `volatile` and `fast`.
    #[getter]
    fn flags<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyFrozenSet>> {
        let local = self.0.key;
        let flags = self.0.owner.get().state.peek(py, |state| Ok(local.code(state)?.body[local.id].flags))?;
        PyFrozenSet::new(py, flag_words(flags))
    }

    #[setter]
    fn set_flags(&self, py: Python<'_>, flags: FlagsArg) -> PyResult<()> {
        self.run(py, |b, id| b.set_flags(id, flags.0))
    }

    /// The test of `icmp` or `fcmp`, such as `slt`.
    #[getter]
    fn predicate(&self, py: Python<'_>) -> Object {
        self.look(py, |_, inst| matches!(inst.opcode, Opcode::ICmp | Opcode::FCmp).then(|| inst.predicate().keyword()))
    }

    /// The alignment of an access or an `alloca`, in bytes.
    #[getter]
    fn align(&self, py: Python<'_>) -> Object {
        use Opcode::*;
        self.look(py, |_, inst| {
            matches!(inst.opcode, Alloca | Load | Store | CmpXchg | AtomicRmw).then(|| inst.align().bytes())
        })
    }

    #[setter]
    fn set_align(&self, py: Python<'_>, bytes: u64) -> PyResult<()> {
        self.run(py, |b, id| b.set_align(id, bytes))
    }

    /// The type that `alloca` makes room for, or that `getelementptr` indexes.
    #[getter]
    fn element_type(&self, py: Python<'_>) -> Object {
        self.look(py, |_, inst| {
            matches!(inst.opcode, Opcode::Alloca | Opcode::GetElementPtr).then(|| inst.element_type())
        })
    }

    /// The indices of `extractvalue` or `insertvalue`.
    #[getter]
    fn indices(&self, py: Python<'_>) -> Object {
        self.look(py, |code, inst| Data::tuple(code.body.indices(inst).iter().copied()))
    }

    /// The other keywords that it may have: `weak`, `cleanup`, `inalloca` and `swifterror`.
    #[getter]
    fn marks(&self, py: Python<'_>) -> Object {
        self.look(py, |code, inst| {
            let marks = [
                ("weak", inst.opcode == Opcode::CmpXchg && code.body.atomic(inst).is_some_and(|atomic| atomic.weak)),
                ("cleanup", inst.opcode == Opcode::LandingPad && inst.is_cleanup()),
                ("inalloca", inst.opcode == Opcode::Alloca && inst.is_inalloca()),
                ("swifterror", inst.opcode == Opcode::Alloca && inst.is_swifterror()),
            ];
            Data::tuple(marks.into_iter().filter_map(|(word, is_set)| is_set.then_some(word)))
        })
    }

    /// The ordering of an atomic instruction, such as `acquire`. Setting it makes a `load` or `store` atomic.
    #[getter]
    fn ordering(&self, py: Python<'_>) -> Object {
        self.atomic(py, |_, _, atomic| atomic.ordering.keyword())
    }

    #[setter]
    fn set_ordering(&self, py: Python<'_>, word: &str) -> PyResult<()> {
        let ordering = ordering(word)?;
        self.0.edit(py, |site, id| change_atomic(site, id, |atomic| atomic.ordering = ordering)).map(drop)
    }

    /// The ordering of `cmpxchg` when it fails.
    #[getter]
    fn failure_ordering(&self, py: Python<'_>) -> Object {
        self.atomic(py, |_, opcode, atomic| (opcode == Opcode::CmpXchg).then(|| atomic.failure.keyword()))
    }

    /// The name in the `syncscope` of an atomic instruction. It is empty for the whole system.
    #[getter]
    fn sync_scope(&self, py: Python<'_>) -> Object {
        self.atomic(py, |code, _, atomic| code.state.string(atomic.scope))
    }

    #[setter]
    fn set_sync_scope(&self, py: Python<'_>, name: Text) -> PyResult<()> {
        let set = |site: &mut Site<'_>, id| {
            site.body().atomic(site.body()[id]).ok_or_else(|| mistake("only an atomic instruction has a scope"))?;
            let scope = site.module.strings.intern(&*name);
            change_atomic(site, id, |atomic| atomic.scope = scope)
        };
        self.0.edit(py, set).map(drop)
    }

    /// What `atomicrmw` does, such as `xchg`.
    #[getter]
    fn operation(&self, py: Python<'_>) -> Object {
        self.atomic(py, |_, opcode, atomic| (opcode == Opcode::AtomicRmw).then(|| atomic.operation.keyword()))
    }

    /// The blocks that a terminator may pass control to.
    #[getter]
    fn successors(&self, py: Python<'_>) -> Object {
        self.look(py, |code, inst| {
            let blocks = code.body.operands(inst).iter().filter_map(|operand| operand.as_block());
            code.keys(blocks.filter(|_| inst.opcode.is_terminator()))
        })
    }

    /// Each value of a `phi`, with the block that it comes from.
    #[getter]
    fn incoming(&self, py: Python<'_>) -> Object {
        self.view(py, |code, view| match view {
            InstView::Phi { incoming } => {
                Data::tuple(incoming.map(|(value, block)| (code.key(value), code.key(block))))
            }
            _ => NO_ITEMS,
        })
    }

    /// Each case of a `switch`, with its target.
    #[getter]
    fn cases(&self, py: Python<'_>) -> Object {
        self.view(py, |code, view| match view {
            InstView::Switch { cases, .. } => {
                Data::tuple(cases.map(|(value, block)| (code.key(value), code.key(block))))
            }
            _ => NO_ITEMS,
        })
    }

    /// What a `call`, `invoke` or `callbr` calls. That is a `Function` if the call is direct.
    #[getter]
    fn callee(&self, py: Python<'_>) -> Object {
        self.call(py, NONE, |code, call| code.key(call.callee))
    }

    /// The arguments of a call.
    #[getter]
    fn arguments(&self, py: Python<'_>) -> Object {
        self.call(py, NO_ITEMS, |code, call| code.keys(call.arguments.iter().copied()))
    }

    /// The function type that a call assumes.
    #[getter]
    fn function_type(&self, py: Python<'_>) -> Object {
        self.call(py, NONE, |_, call| call.signature.ty)
    }

    /// The calling convention of a call, such as `ccc` or `fastcc`.
    #[getter]
    fn calling_convention(&self, py: Python<'_>) -> Object {
        self.call(py, NONE, |code, call| convention_name(code.state, call.signature.convention))
    }

    #[setter]
    fn set_calling_convention(&self, py: Python<'_>, name: &str) -> PyResult<()> {
        let convention = convention_named(name)?;
        self.run(py, |b, id| b.set_convention(id, convention))
    }

    /// `tail`, `musttail` or `notail`, for a `call` that has one.
    #[getter]
    fn tail(&self, py: Python<'_>) -> Object {
        self.look(py, |_, inst| inst.tail().filter(|_| inst.opcode == Opcode::Call).map(TailKind::keyword))
    }

    #[setter]
    fn set_tail(&self, py: Python<'_>, word: Option<&str>) -> PyResult<()> {
        let tail = word.map(|word| keyword(word, "kind of tail call", TailKind::from_keyword)).transpose()?;
        self.run(py, |b, id| b.set_tail(id, tail))
    }

    /// The name and the inputs of each operand bundle of a call.
    #[getter]
    fn bundles(&self, py: Python<'_>) -> Object {
        self.call(py, NO_ITEMS, |code, call| {
            Data::tuple(call.bundles().map(|(tag, inputs)| (code.state.string(tag), code.keys(inputs.iter().copied()))))
        })
    }

    /// The function attributes at a call, by name.
    #[getter]
    fn attributes(&self, py: Python<'_>) -> Object {
        self.call(py, NO_ENTRIES, |code, call| dictionary(code.state, call.signature.attrs.function))
    }

    /// The attributes of the result of a call, by name.
    #[getter]
    fn result_attributes(&self, py: Python<'_>) -> Object {
        self.call(py, NO_ENTRIES, |code, call| dictionary(code.state, call.signature.attrs.result))
    }

    /// The attributes of each argument of a call, by name.
    #[getter]
    fn argument_attributes(&self, py: Python<'_>) -> Object {
        self.call(py, NO_ITEMS, |code, call| {
            Data::tuple((0..call.arguments.len()).map(|at| dictionary(code.state, call.signature.attrs.param(at))))
        })
    }

    /// Its attachments by kind, such as `dbg` and `tbaa`.
    #[getter]
    fn metadata(&self, py: Python<'_>) -> Object {
        self.0.get(py, |code, id| {
            let location = code.body.location(id).map(|node| Attachment { kind: KindId::DBG, node });
            attachments(code.module, location.iter().chain(code.body.attachments(id)))
        })
    }

    /// Where it is in the source, if it has a `!dbg`.
    #[getter]
    fn location(&self, py: Python<'_>) -> Object {
        self.0.get(py, |code, id| locations(code.module, code.body.location(id)).next())
    }

    /// Its `location`, and then that of each call through which it was inlined.
    #[getter]
    fn locations(&self, py: Python<'_>) -> Object {
        self.0.get(py, |code, id| Data::tuple(locations(code.module, code.body.location(id))))
    }

    /// The debug records, such as `#dbg_value`, that stand before it.
    #[getter]
    fn debug_records(&self, py: Python<'_>) -> Object {
        self.0.get(py, |code, id| {
            Data::tuple(code.records_before(id).into_iter().map(|one| -> Data {
                let operands = code.body.record_operands(one).iter().map(|&operand| unwrapped(code, operand));
                record!(DEBUG_RECORD, one.kind.keyword(), Data::tuple(operands))
            }))
        })
    }

    /// Sets the attachment `kind`, or removes it with `None`.
    fn set_metadata(&self, py: Python<'_>, kind: Text, node: Option<NodeArg>) -> Object {
        self.0.edit(py, |site, id| {
            let node = site.names.optional_node(node)?;
            site.run(|b| b.attach(id, &*kind, node)).map(drop)
        })
    }

    /// Changes one of `operands` to another value of its type.
    fn set_operand(&self, py: Python<'_>, index: usize, value: ValueArg) -> Object {
        self.0.edit(py, |site, id| {
            let body = site.body();
            let ty = body.operands(body[id]).get(index).map(|&old| body.type_of(old, site.module));
            let value = site.value(&value, ty)?;
            site.run(|b| b.set_operand(id, index, value))
        })
    }

    /// Adds the value that a `phi` has when control comes from `block`.
    fn add_incoming(&self, py: Python<'_>, value: ValueArg, block: BlockArg) -> Object {
        self.0.edit(py, |site, id| {
            let (value, block) = (site.value(&value, site.type_of(id)?)?, site.local(block)?);
            site.run(|b| b.add_incoming(id, value, block))
        })
    }

    /// Removes the values that a `phi` has from `block`.
    fn remove_incoming(&self, py: Python<'_>, block: BlockArg) -> Object {
        self.0.edit(py, |site, id| site.local(block).and_then(|block| site.run(|b| b.remove_incoming(id, block))))
    }

    /// Adds a case to a `switch`.
    fn add_case(&self, py: Python<'_>, value: ValueArg, target: BlockArg) -> Object {
        self.0.edit(py, |site, id| {
            let body = site.body();
            let ty = body.operands(body[id]).first().map(|&tested| body.type_of(tested, site.module));
            let (value, target) = (site.value(&value, ty)?, site.local(target)?);
            site.run(|b| b.add_case(id, value, target))
        })
    }

    /// Adds an operand bundle to a call.
    fn add_bundle(&self, py: Python<'_>, name: Text, inputs: Many<ValueArg>) -> Object {
        self.0.edit(py, |site, id| {
            let inputs = site.values(&inputs.0)?;
            site.run(|b| b.add_bundle(id, &*name, &inputs)).map(drop)
        })
    }

    /// Adds the attributes that `text` spells to a call: `on` its `"function"`, its `"result"` or an argument's index.
    #[pyo3(signature = (text, *, on = Target::Function), text_signature = "($self, text, *, on='function')")]
    fn add_attributes(&self, py: Python<'_>, text: Text, on: Target) -> Object {
        self.change_attributes(py, Change::Add(text), on)
    }

    /// Removes the attributes with these names from a call, if it has them.
    #[pyo3(signature = (*names, on = Target::Function), text_signature = "($self, *names, on='function')")]
    fn remove_attributes(&self, names: &Bound<'_, PyTuple>, on: Target) -> Object {
        self.change_attributes(names.py(), Change::Remove(names.extract()?), on)
    }

    /// Moves it to just before `other`, in the same function.
    fn move_before(&self, py: Python<'_>, other: InstArg) -> Object {
        self.0.edit(py, |site, id| {
            site.local(other).and_then(|other| site.run(|b| b.position_before(other).and_then(|()| b.move_here(id))))
        })
    }

    /// Moves it to just after `other`, in the same function.
    fn move_after(&self, py: Python<'_>, other: InstArg) -> Object {
        self.0.edit(py, |site, id| {
            site.local(other).and_then(|other| site.run(|b| b.position_after(other).and_then(|()| b.move_here(id))))
        })
    }

    /// Removes it. Raises `BuildError` while another instruction uses it.
    fn erase(&self, py: Python<'_>) -> PyResult<()> {
        self.run(py, |b, id| b.erase(id))
    }
}

struct Operand<'a, 'py>(&'a Bound<'py, Module>, Key);

impl<'py> IntoPyObject<'py> for Operand<'_, 'py> {
    type Target = PyAny;
    type Output = Bound<'py, PyAny>;
    type Error = PyErr;

    #[inline]
    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        Ok(Module::handle(self.0, self.1)?.into_bound(py))
    }
}
