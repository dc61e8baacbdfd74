//! Blocks, and the analyses of control flow.

use super::Data;
use super::arguments::{BlockArg, InstArg};
use super::handle::{Access, Handle, Local};
use super::state::{Flow, State};
use super::value::Value;
use crate::data::{Object, Text};
use crate::error::{foreign, mistake};
use irloom::llvm::BlockId;
use pyo3::prelude::*;

/// A basic block.
#[pyclass(frozen, extends = Value, module = "irloom.llvm")]
pub struct Block(pub Handle<Local<BlockId>>);

fn committed(state: &State, block: Local<BlockId>) -> BlockId {
    state.in_module(block).as_block().expect("a block stays a block")
}

impl Block {
    /// Asks the analyses of its function, which take the ids of the committed body.
    fn ask<D: Into<Data>>(
        &self,
        py: Python<'_>,
        ask: impl FnOnce(&State, &Flow, BlockId) -> PyResult<D> + Send,
    ) -> Object {
        let block = self.0.key;
        self.0.change(py, |state| {
            block.code(state)?;
            let (state, flow) = state.flow(block.function)?;
            ask(state, flow, committed(state, block))
        })
    }

    fn related(&self, py: Python<'_>, find: fn(&Flow, BlockId) -> Option<BlockId>) -> Object {
        let function = self.0.key.function;
        self.ask(py, |state, flow, block| Ok(find(flow, block).map(|found| state.local_key(function, found))))
    }

    fn compare(&self, py: Python<'_>, other: BlockArg, test: fn(&Flow, BlockId, BlockId) -> bool) -> Object {
        let function = self.0.key.function;
        self.ask(py, |state, flow, block| {
            let other = state.names.own(other, "block")?;
            other.code(state)?;
            if other.function != function {
                return Err(foreign("block", "function"));
            }
            Ok(test(flow, block, committed(state, other)))
        })
    }
}

#[pymethods]
impl Block {
    /// The function that it is in.
    #[getter]
    fn function(&self, py: Python<'_>) -> Object {
        self.0.get(py, |code, _| code.state.global_key(code.id))
    }

    /// Its instructions as they are now, so the block may be edited during a loop over them.
    #[getter]
    fn instructions(&self, py: Python<'_>) -> Object {
        self.0.get(py, |code, block| code.keys(code.insts_in(block)))
    }

    /// Its last instruction, if that is a terminator.
    #[getter]
    fn terminator(&self, py: Python<'_>) -> Object {
        self.0.get(py, |code, block| code.terminator(block).map(|last| code.key(last)))
    }

    /// Where control can go from it, once for each edge.
    #[getter]
    fn successors(&self, py: Python<'_>) -> Object {
        self.0.get(py, |code, block| {
            let operands = code.terminator(block).map_or(&[][..], |last| code.body.operands(code.body[last]));
            code.keys(operands.iter().filter_map(|operand| operand.as_block()))
        })
    }

    /// Where control can come from, once for each edge.
    #[getter]
    fn predecessors(&self, py: Python<'_>) -> Object {
        let block = self.0.key;
        self.0.change(py, |state| {
            let uses = state.uses(block.as_ref().live(state)?)?;
            let code = block.code(state)?;
            let branches = uses.iter().map(|(_, one)| one.user).filter(|&user| code.body[user].opcode.is_terminator());
            Ok(code.keys(branches.map(|branch| code.block_of(branch))))
        })
    }

    /// Whether a path leads to it from the entry.
    #[getter]
    fn is_reachable(&self, py: Python<'_>) -> Object {
        self.ask(py, |_, flow, block| Ok(flow.dominators.is_reachable(block)))
    }

    /// The nearest other block on every path from the entry to it.
    #[getter]
    fn immediate_dominator(&self, py: Python<'_>) -> Object {
        self.related(py, |flow, block| flow.dominators.immediate(block))
    }

    /// The nearest other block on every path from it to an exit.
    #[getter]
    fn immediate_post_dominator(&self, py: Python<'_>) -> Object {
        self.related(py, |flow, block| flow.post_dominators.immediate(block))
    }

    /// How many natural loops it is in.
    #[getter]
    fn loop_depth(&self, py: Python<'_>) -> Object {
        self.ask(py, |_, flow, block| Ok(flow.loops.around(block).count()))
    }

    /// Whether every path from the entry to `other` passes it.
    fn dominates(&self, py: Python<'_>, other: BlockArg) -> Object {
        self.compare(py, other, |flow, block, other| flow.dominators.dominates(block, other))
    }

    /// Whether every path from `other` to an exit passes it.
    fn post_dominates(&self, py: Python<'_>, other: BlockArg) -> Object {
        self.compare(py, other, |flow, block, other| flow.post_dominators.post_dominates(block, other))
    }

    /// Moves `first` and what follows it to a new block, which this one branches to. Phis are kept right.
    #[pyo3(signature = (first, name = Text::default()), text_signature = "($self, first, name='')")]
    fn split(&self, py: Python<'_>, first: InstArg, name: Text) -> Object {
        self.0.edit(py, |site, block| {
            let first = site.local(first)?;
            if site.body().block_of(first) != block {
                return Err(mistake("the instruction is in another block"));
            }
            site.run(|b| b.split_block(first, &*name)).map(|new| site.key(new))
        })
    }

    /// Puts a new block on its edges to `successor`. Phis are kept right.
    #[pyo3(signature = (successor, name = Text::default()), text_signature = "($self, successor, name='')")]
    fn split_edge(&self, py: Python<'_>, successor: BlockArg, name: Text) -> Object {
        self.0.edit(py, |site, block| {
            let successor = site.local(successor)?;
            site.run(|b| b.split_edge(block, successor, &*name)).map(|new| site.key(new))
        })
    }

    /// Moves it to just before `other`. The first block is the entry.
    fn move_before(&self, py: Python<'_>, other: BlockArg) -> Object {
        self.0
            .edit(py, |site, block| site.local(other).and_then(|other| site.run(|b| b.move_block_before(block, other))))
    }

    /// Moves it to just after `other`.
    fn move_after(&self, py: Python<'_>, other: BlockArg) -> Object {
        self.0
            .edit(py, |site, block| site.local(other).and_then(|other| site.run(|b| b.move_block_after(block, other))))
    }

    /// Removes it, as `Function.erase_blocks` does.
    fn erase(&self, py: Python<'_>) -> Object {
        self.0.edit(py, |site, block| site.run(|b| b.erase_blocks(&[block])))
    }
}
