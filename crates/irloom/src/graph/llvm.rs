//! The control flow of LLVM IR.

use super::Graph;
use crate::llvm::text::{Excerpt, Excerpts};
use crate::llvm::{EntityRef, GlobalId, Module, Opcode};

impl Graph {
    /// The blocks of `function` with their instructions, or `None` if it has no body. The module need not be valid.
    pub fn of_llvm(module: &Module, function: GlobalId) -> Option<Self> {
        Self::of_llvm_with(module, &Excerpts::new(module), function)
    }

    /// The same for a module that has been surveyed, which is quicker for many of its functions.
    pub fn of_llvm_with(module: &Module, excerpts: &Excerpts, function: GlobalId) -> Option<Self> {
        let (body, line) = (module[function].body()?, |excerpt| excerpts.line(module, excerpt));
        let mut graph = Self::new(line(Excerpt::GlobalName(function)));
        for block in body.blocks() {
            let lines = body[block].insts().map(|inst| line(Excerpt::Inst(function, inst))).collect();
            graph.add_block(line(Excerpt::Value(function, block.into())), lines);
        }
        for block in body.blocks() {
            let Some(last) = body.terminator(block).map(|last| body[last]) else { continue };
            let operands = body.operands(last);
            for (place, operand) in operands.iter().enumerate() {
                let Some(target) = operand.as_block().filter(|target| target.index() < body.blocks().len()) else {
                    continue;
                };
                let label = match (last.opcode, place) {
                    (Opcode::Br, 1) => "true",
                    (Opcode::Br, 2) => "false",
                    (Opcode::Switch, 1) => "default",
                    (Opcode::Switch, 2..) => &line(Excerpt::Value(function, operands[place - 1])),
                    (Opcode::Invoke, _) if place + 1 == operands.len() => "unwind",
                    _ => "",
                };
                graph.add_edge(block.index(), target.index(), label);
            }
        }
        Some(graph)
    }
}
