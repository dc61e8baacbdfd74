//! A module, with what keeps its handles right while it changes.
//!
//! A handle names a global by its [`Slot`], and a local by its id in the function's [`Editor`]. Neither ever changes.
//! Edits wait in the editors, and erased globals in the module, until a question about the whole needs it
//! [settled](State::settle). So an edit takes no time in proportion to the module.

use super::Data;
use super::code::Code;
use super::handle::{Class, Key, Local, Ref};
use super::names::Names;
use super::references::References;
use super::site::Site;
use super::slots::Slot;
use crate::error::{mistake, refused};
use irloom::File;
use irloom::llvm::analysis::{Dominators, Loops, PostDominators, Predecessors, Use};
use irloom::llvm::text::{Excerpt, Excerpts};
use irloom::llvm::{
    Body, BuildError, Builder, Comdat, ComdatId, ConstId, ConstantKind, DebugInfo, Editor, Global, GlobalId,
    GlobalKind, LazyModule, Module, Origin, Renumbering, Selection, StringId, TypeId, Value,
};
use pyo3::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeSet;
use std::sync::{LazyLock, OnceLock};

/// Printing a part surveys all that has been read. So a loop that prints each function of a lazy module has all the
/// bodies read after this many turns.
const MOST_SPOILED_SURVEYS: u32 = 16;

/// How many instructions make it quicker to ask a function's editor each time than to commit it.
const LARGE_FUNCTION: usize = 500;

struct Edited {
    editor: Editor,
    /// From the editor to the module's body. There is none while the two have the same ids.
    ids: Option<Renumbering>,
}

/// The analyses of one function's control flow, by the ids of the module's body.
pub struct Flow {
    pub dominators: Dominators,
    pub post_dominators: PostDominators,
    pub loops: Loops,
}

/// A module that is read lazily cannot be changed.
pub enum Store {
    Whole(Box<Module>),
    Lazy(LazyModule),
}

impl Store {
    #[inline]
    fn get(&self) -> &Module {
        match self {
            Self::Whole(module) => module,
            Self::Lazy(lazy) => lazy.module(),
        }
    }

    fn get_mut(&mut self) -> PyResult<&mut Module> {
        match self {
            Self::Whole(module) => Ok(module),
            Self::Lazy(_) => Err(mistake("a module that is read lazily cannot be changed, but its `copy()` can")),
        }
    }
}

pub struct State {
    module: Store,
    /// What it was read from, for the lines of errors.
    pub file: File,
    pub names: Names,
    edited: FxHashMap<Slot, Edited>,
    /// The functions whose editors are ahead of the module.
    uncommitted: FxHashSet<Slot>,
    /// Each compile unit that is being made, and whether the module has all of it.
    debug_units: Vec<(DebugInfo, bool)>,
    flows: FxHashMap<Slot, Flow>,
    references: Option<References>,
    excerpts: OnceLock<Excerpts>,
    /// How often the excerpts were outdated by the reading of a body.
    spoiled_surveys: u32,
    struct_names: Option<FxHashSet<StringId>>,
    comdats: Option<FxHashMap<StringId, ComdatId>>,
}

/// Reading.
impl State {
    pub fn new(module: Store, file: File) -> Self {
        let (edited, uncommitted, debug_units, flows, references, excerpts) = Default::default();
        let (names, struct_names, comdats) = (Names::new(), None, None);
        Self {
            module,
            file,
            names,
            struct_names,
            comdats,
            edited,
            uncommitted,
            debug_units,
            flows,
            references,
            excerpts,
            spoiled_surveys: 0,
        }
    }

    /// The module. Its bodies and its list of globals are right only when it is settled.
    #[inline]
    pub fn module(&self) -> &Module {
        self.module.get()
    }

    pub fn global(&self, slot: Slot) -> PyResult<&Global> {
        Ok(&self.module()[self.names.slots.id(slot)?])
    }

    /// The globals that have not been erased.
    pub fn globals(&self) -> impl Iterator<Item = (GlobalId, &Global)> {
        self.module().globals().filter(|&(id, _)| self.names.slots.id(self.names.slots.slot(id)).is_ok())
    }

    /// The body of a function as it stands. That of a declaration is empty.
    #[inline]
    pub fn code(&self, function: Slot) -> PyResult<Code<'_>> {
        static EMPTY: LazyLock<Body> = LazyLock::new(Body::default);
        let id = self.names.slots.id(function)?;
        let editor = self.edited.get(&function).map(|edited| &edited.editor);
        let body = editor.map(|editor| &**editor).or_else(|| self.module()[id].body()).unwrap_or_else(|| &EMPTY);
        Ok(Code { state: self, module: self.module.get(), function, id, body, editor })
    }

    pub fn is_declaration(&self, slot: Slot) -> PyResult<bool> {
        match self.edited.get(&slot) {
            Some(edited) => Ok(edited.editor.blocks().next().is_none()),
            None => Ok(self.global(slot)?.is_declaration()),
        }
    }

    #[inline]
    pub fn global_key(&self, id: GlobalId) -> Key {
        let class = match self.module()[id].kind {
            GlobalKind::Function(_) => Class::Function,
            GlobalKind::Variable(_) => Class::Variable,
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => Class::Alias,
        };
        Key::Global(self.names.slots.slot(id), class)
    }

    #[inline]
    pub fn constant_key(&self, constant: ConstId) -> Key {
        match self.module().constants[constant].kind {
            ConstantKind::Global(id) => self.global_key(id),
            _ => Key::Constant(constant),
        }
    }

    pub fn string(&self, string: StringId) -> Data {
        self.module().strings[string].into()
    }

    /// The text of a part of the settled module.
    pub fn text(&self, excerpt: Excerpt<'_>) -> String {
        self.excerpts().text(self.module.get(), excerpt)
    }

    /// The survey of the settled module.
    pub fn excerpts(&self) -> &Excerpts {
        self.excerpts.get_or_init(|| Excerpts::new(self.module.get()))
    }

    /// The text of something that seldom needs the module's numbering.
    pub fn plain_text(&self, excerpt: Excerpt<'_>) -> String {
        let text = Excerpts::default().text(self.module.get(), excerpt);
        if text.contains("%<numbered>") { self.text(excerpt) } else { text }
    }

    /// What a local is in the body that the module has, once that is committed.
    pub fn in_module<T: Into<Value>>(&self, local: Local<T>) -> Value {
        let value = local.id.into();
        self.renumbering(local.function).and_then(|ids| ids.in_body(value)).unwrap_or(value)
    }

    /// The other way.
    pub fn local_key(&self, function: Slot, value: impl Into<Value>) -> Key {
        let value = value.into();
        Key::Local(Local { function, id: self.renumbering(function).map_or(value, |ids| ids.in_editor(value)) })
    }

    fn renumbering(&self, function: Slot) -> Option<&Renumbering> {
        self.edited.get(&function)?.ids.as_ref()
    }

    pub fn is_settled(&self) -> bool {
        self.uncommitted.is_empty() && !self.names.slots.has_erased() && self.debug_units.iter().all(|unit| unit.1)
    }
}

/// Changing.
impl State {
    /// The module, for a change that is neither to a body nor to what a global refers to.
    pub fn module_mut(&mut self) -> PyResult<&mut Module> {
        self.excerpts.take();
        self.module.get_mut()
    }

    /// A global, for any change but to its body.
    pub fn global_mut(&mut self, slot: Slot) -> PyResult<&mut Global> {
        let id = self.names.slots.id(slot)?;
        self.references.iter_mut().for_each(|references| references.forget(slot));
        Ok(&mut self.module_mut()?[id])
    }

    pub fn is_lazy(&self) -> bool {
        matches!(self.module, Store::Lazy(_))
    }

    /// Reads the body of a global, if it has one that is still to be read.
    pub fn load(&mut self, global: Slot) -> PyResult<()> {
        let id = self.names.slots.id(global)?;
        if let Store::Lazy(lazy) = &mut self.module
            && lazy.module()[id].body().is_some_and(|body| body.blocks().len() == 0)
        {
            lazy.load(id).map_err(refused)?;
            self.spoiled_surveys += u32::from(self.excerpts.take().is_some());
            if self.spoiled_surveys == MOST_SPOILED_SURVEYS {
                self.spoiled_surveys += 1;
                let all: Vec<_> = lazy.module().bodies().map(|(id, _)| id).collect();
                // A damaged body raises when it is looked at.
                all.into_iter().for_each(|id| _ = lazy.load(id));
            }
        }
        Ok(())
    }

    fn editor(&mut self, function: Slot) -> PyResult<&mut Editor> {
        let id = self.names.slots.id(function)?;
        if !self.edited.contains_key(&function) {
            let editor = match &mut self.module {
                Store::Whole(module) => {
                    module.editor(id).ok_or_else(|| mistake("this function has no function type"))?
                }
                Store::Lazy(lazy) => Editor::new(lazy.load(id).map_err(refused)?.cloned().unwrap_or_default()),
            };
            self.edited.insert(function, Edited { editor, ids: None });
        }
        Ok(&mut self.edited.get_mut(&function).expect("it is there now").editor)
    }

    /// A builder on a function, with no position.
    pub fn site(&mut self, function: Slot) -> PyResult<Site<'_>> {
        self.editor(function)?;
        self.module_mut()?;
        self.uncommitted.insert(function);
        self.flows.remove(&function);
        let (id, edited) = (self.names.slots.id(function)?, self.edited.get_mut(&function).expect("it was made"));
        Ok(Site { builder: Builder::new(self.module.get_mut()?, id, &mut edited.editor), names: &self.names, function })
    }

    fn commit(&mut self, function: Slot) -> PyResult<()> {
        if self.uncommitted.remove(&function)
            && let Some(edited) = self.edited.get_mut(&function)
        {
            edited.ids = Some(self.module.get_mut()?.commit(self.names.slots.id(function)?, &edited.editor));
            self.excerpts.take();
            self.references.iter_mut().for_each(|references| references.forget(function));
        }
        Ok(())
    }

    pub fn commit_all(&mut self) -> PyResult<()> {
        let functions: Vec<_> = self.uncommitted.iter().copied().collect();
        functions.into_iter().try_for_each(|function| self.commit(function))
    }

    /// Brings the module up to date with every edit.
    pub fn settle(&mut self) -> PyResult<()> {
        self.commit_all()?;
        for (unit, is_finished) in self.debug_units.iter_mut().filter(|unit| !unit.1) {
            unit.finish(self.module.get_mut()?).map_err(mistake)?;
            *is_finished = true;
        }
        if self.names.slots.has_erased() {
            self.names.slots.purge(self.module.get_mut()?);
        }
        self.excerpts.take();
        Ok(())
    }

    pub fn erase_global(&mut self, slot: Slot) -> PyResult<()> {
        let id = self.names.slots.id(slot)?;
        if let Some(user) = self.referrers(slot)?.into_iter().find(|&user| user != slot) {
            let name = &self.module().strings[self.global(user)?.name()];
            return Err(mistake(format!("`@{}` still refers to this global", name.escape_ascii())));
        }
        self.global_mut(slot)?;
        self.module_mut()?.rename_global(id, StringId::EMPTY);
        self.edited.remove(&slot);
        self.names.slots.erase(slot);
        Ok(())
    }

    pub fn replace_global(&mut self, old: Slot, new: Slot) -> PyResult<()> {
        self.commit_all()?;
        let (from, to) = (self.global(old)?.address(), self.global(new)?.address());
        let (old, new) = (self.names.slots.id(old)?, self.names.slots.id(new)?);
        self.module_mut()?.replace_global(old, new).map_err(mistake)?;
        self.edited.values_mut().for_each(|edited| edited.editor.replace_uses(from.into(), to.into()));
        self.references = None;
        Ok(())
    }

    /// An opaque struct, unless another has the name.
    pub fn add_struct(&mut self, name: &[u8]) -> PyResult<TypeId> {
        let Module { types, strings, .. } = self.module.get_mut()?;
        let present = || types.iter().filter_map(|(ty, _)| Some(types.named(ty)?.name)).collect();
        let (names, id) = (self.struct_names.get_or_insert_with(present), strings.intern(name));
        if !id.is_empty() && !names.insert(id) {
            return Err(mistake(format!("`%{}` exists already", name.escape_ascii())));
        }
        Ok(types.new_struct(id))
    }

    /// The comdat called `name`, which is added if there is none, and gets `selection`.
    pub fn comdat(&mut self, name: &[u8], selection: Selection) -> PyResult<ComdatId> {
        let Module { comdats, strings, .. } = self.module.get_mut()?;
        let ids = self.comdats.get_or_insert_with(|| comdats.iter().map(|(id, comdat)| (comdat.name, id)).collect());
        let name = strings.intern(name);
        let id = *ids.entry(name).or_insert_with(|| comdats.push(Comdat { name, selection, origin: Origin::NONE }));
        comdats[id].selection = selection;
        Ok(id)
    }

    pub fn add_debug_unit(&mut self, unit: DebugInfo) -> usize {
        self.debug_units.push((unit, false));
        self.debug_units.len() - 1
    }

    pub fn with_debug_unit<T>(
        &mut self,
        unit: usize,
        work: impl FnOnce(&mut DebugInfo, &mut Module) -> Result<T, BuildError>,
    ) -> PyResult<T> {
        let (unit, is_finished) = &mut self.debug_units[unit];
        *is_finished = false;
        work(unit, self.module.get_mut()?).map_err(mistake)
    }
}

/// Questions whose answers are kept.
impl State {
    /// The analyses of a function, which is committed for them.
    pub fn flow(&mut self, function: Slot) -> PyResult<(&Self, &Flow)> {
        self.load(function).and_then(|()| self.commit(function))?;
        if !self.flows.contains_key(&function) {
            let body = self.global(function)?.body().ok_or_else(|| mistake("a declaration has no control flow"))?;
            let predecessors = Predecessors::new(body);
            let (dominators, post_dominators) =
                (Dominators::new(body, &predecessors), PostDominators::new(body, &predecessors));
            let loops = Loops::new(&predecessors, &dominators);
            self.flows.insert(function, Flow { dominators, post_dominators, loops });
        }
        Ok((self, &self.flows[&function]))
    }

    /// The globals that hold the address of `global` anywhere in them, in the order of the module.
    pub fn referrers(&mut self, global: Slot) -> PyResult<Vec<Slot>> {
        self.commit_all()?;
        self.committed_referrers(self.global(global)?.address())
    }

    fn committed_referrers(&mut self, constant: ConstId) -> PyResult<Vec<Slot>> {
        if self.is_lazy() && self.references.is_none() {
            let all: Vec<_> = self.globals().map(|(id, _)| self.names.slots.slot(id)).collect();
            all.into_iter().try_for_each(|global| self.load(global))?;
        }
        Ok(self.references.get_or_insert_default().to(constant, self.module.get(), &self.names.slots))
    }

    /// The globals in which `constant` may be an operand, in the order of the module. A large function that is being
    /// edited is not committed for this, as a loop may ask after each edit.
    fn possible_users(&mut self, constant: ConstId) -> PyResult<BTreeSet<Slot>> {
        let is_large = |function: &Slot| Body::insts(&self.edited[function].editor).len() >= LARGE_FUNCTION;
        let (large, small): (BTreeSet<_>, BTreeSet<_>) = self.uncommitted.iter().copied().partition(is_large);
        small.into_iter().try_for_each(|function| self.commit(function))?;
        Ok(self.committed_referrers(constant)?.into_iter().chain(large).collect())
    }

    /// The operands that are `value`, each with its function.
    pub fn uses(&mut self, value: Ref) -> PyResult<Vec<(Slot, Use)>> {
        let (operand, mut uses) = (self.names.operand(self.module.get(), value)?, Vec::new());
        let functions = match value {
            Ref::Local(local) => [local.function].into(),
            _ => self.possible_users(operand.as_constant().expect("what is not local is constant"))?,
        };
        for function in functions {
            if self.global(function)?.function().is_some() {
                uses.extend(self.editor(function)?.uses(operand).into_iter().map(|one| (function, one)));
            }
        }
        Ok(uses)
    }
}
