//! Parts of a module in words, for messages.

use crate::finding::Subject;
use irloom_llvm_ir::{Field, GlobalId, Module, NodeId, TypeId};
use irloom_llvm_text::{Describer, describe_name, describe_type};

pub fn ty(module: &Module, ty: TypeId) -> String {
    format!("`{}`", describe_type(module, ty))
}

pub fn global(module: &Module, global: GlobalId) -> String {
    match module.name(global) {
        [] => "a numbered global".into(),
        name => format!("`@{}`", describe_name(name)),
    }
}

/// Says where subjects are in a module that has no text.
pub struct Places<'m> {
    module: &'m Module,
    /// Made on first need, as that surveys the module.
    describer: Option<Describer<'m>>,
}

impl<'m> Places<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self { module, describer: None }
    }

    pub fn describe(&mut self, subject: Subject) -> String {
        let module = self.module;
        let describer = self.describer.get_or_insert_with(|| Describer::new(module));
        let (function, part, location) = match subject {
            Subject::Global(id) => return describer.global(id),
            Subject::Node(id) => return describer.node(id),
            Subject::Named(index) => return format!("!{}", module.strings.lossy(module.metadata.named[index].name)),
            Subject::Block(id, block) => (id, format!("block {}", describer.value(id, block.into())), None),
            Subject::Inst(id, inst) => {
                (id, describer.inst(id, inst), module[id].body().and_then(|body| body.location(inst)))
            }
            Subject::Record(id, index) => {
                let record = module[id].body().map(|body| describer.record(id, body.records()[index as usize]));
                (id, record.unwrap_or_default(), None)
            }
        };
        let source = location.map(|location| source_line(module, location)).unwrap_or_default();
        format!("function {}{source}: {part}", describer.global(function))
    }
}

fn source_line(module: &Module, location: NodeId) -> String {
    let (metadata, location) = (&module.metadata, module.metadata.get(location));
    let file =
        metadata.node(location.operand(Field::Scope)).and_then(|scope| metadata.node(scope.operand(Field::File)));
    match file.and_then(|file| file.operand(Field::Filename).as_string()) {
        Some(name) => format!(" ({}:{})", module.strings.lossy(name), location.number(Field::Line)),
        None => String::new(),
    }
}
