//! Parts of a module in words, for messages.

use crate::finding::Subject;
use irloom_llvm_ir::{GlobalId, Module, TypeId};

pub fn ty(module: &Module, ty: TypeId) -> String {
    format!("`{:?}`", module.types[ty])
}

pub fn global(module: &Module, global: GlobalId) -> String {
    match module.name(global) {
        [] => "a numbered global".into(),
        name => format!("`@{}`", String::from_utf8_lossy(name)),
    }
}

/// Says where subjects are in a module that has no text.
pub struct Places<'m> {
    module: &'m Module,
}

impl<'m> Places<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self { module }
    }

    pub fn describe(&mut self, subject: Subject) -> String {
        match subject {
            Subject::Global(id) | Subject::Block(id, _) | Subject::Inst(id, _) | Subject::Record(id, _) => global(self.module, id),
            _ => format!("{subject:?}"),
        }
    }
}
