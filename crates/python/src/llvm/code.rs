//! Reading a function's body through its edits.

use super::Data;
use super::handle::{Key, Local};
use super::slots::Slot;
use super::state::State;
use irloom::llvm::{BlockId, Body, Editor, EntityRef, GlobalId, InstId, Module, Record, Value, ValueKind};

/// One function's body, whether or not it is being edited.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub state: &'a State,
    pub module: &'a Module,
    pub function: Slot,
    pub id: GlobalId,
    /// It says what each instruction is. The methods here say where.
    pub body: &'a Body,
    pub editor: Option<&'a Editor>,
}

impl Code<'_> {
    #[inline]
    pub fn has(self, value: Value) -> bool {
        self.editor.is_none_or(|editor| value.as_inst().is_none() && value.as_block().is_none() || editor.has(value))
    }

    #[inline]
    pub fn key(self, value: impl Into<Value>) -> Key {
        let id = value.into();
        match id.kind() {
            ValueKind::Constant(constant) => self.state.constant_key(constant),
            // What used a value of an erased block has `poison` instead.
            _ if !self.has(id) => Key::Constant(self.module.constants.poison(self.body.type_of(id, self.module))),
            _ => Key::Local(Local { function: self.function, id }),
        }
    }

    pub fn keys(self, values: impl IntoIterator<Item = impl Into<Value>>) -> Data {
        Data::tuple(values.into_iter().map(|value| self.key(value)))
    }

    pub fn blocks(self) -> Vec<BlockId> {
        self.editor.map_or_else(|| self.body.blocks().collect(), |editor| editor.blocks().collect())
    }

    pub fn insts_in(self, block: BlockId) -> Vec<InstId> {
        self.editor.map_or_else(|| self.body[block].insts().collect(), |editor| editor.insts_in(block).collect())
    }

    pub fn insts(self) -> Vec<InstId> {
        match self.editor {
            Some(editor) => editor.insts().map(|(id, _)| id).collect(),
            None => self.body.insts().map(|(id, _)| id).collect(),
        }
    }

    pub fn block_of(self, inst: InstId) -> BlockId {
        self.editor.map_or_else(|| self.body.block_of(inst), |editor| editor.block_of(inst))
    }

    pub fn terminator(self, block: BlockId) -> Option<InstId> {
        self.editor.map_or_else(|| self.body.terminator(block), |editor| editor.terminator(block))
    }

    /// The instruction after `inst` in its block, or else the one before.
    pub fn neighbour(self, inst: InstId, is_next: bool) -> Option<InstId> {
        match self.editor {
            Some(editor) if is_next => editor.next(inst),
            Some(editor) => editor.previous(inst),
            None => {
                let other = InstId::new(inst.index().checked_add_signed(if is_next { 1 } else { -1 })?);
                self.body[self.body.block_of(inst)].contains(other).then_some(other)
            }
        }
    }

    pub fn records_before(self, inst: InstId) -> Vec<Record> {
        self.editor.map_or_else(|| self.body.records_before(inst).to_vec(), |editor| editor.records_before(inst))
    }
}
