//! The control flow of LLVM IR.

use super::Graph;
use crate::llvm::text::Describer;
use crate::llvm::{GlobalId, Module, Opcode};
use std::collections::HashMap;

impl Graph {
    /// The blocks of `function` with their instructions, or `None` if it has no body. The module need not be valid.
    pub fn of_llvm(module: &Module, function: GlobalId) -> Option<Self> {
        let body = module[function].body()?;
        let mut describer = Describer::new(module);
        let mut graph = Self::new(describer.global(function));
        let mut indices = HashMap::new();
        for block in body.blocks() {
            let lines = body[block].insts().map(|inst| describer.inst(function, inst)).collect();
            indices.insert(block, graph.add_block(describer.value(function, block.into()), lines));
        }
        for block in body.blocks() {
            let Some(last) = body.terminator(block).map(|last| body[last]) else { continue };
            let operands = body.operands(last);
            for (place, operand) in operands.iter().enumerate() {
                let Some(&target) = operand.as_block().and_then(|target| indices.get(&target)) else { continue };
                let label = match (last.opcode, place) {
                    (Opcode::Br, 1) => "true",
                    (Opcode::Br, 2) => "false",
                    (Opcode::Switch, 1) => "default",
                    (Opcode::Switch, 2..) => &describer.value(function, operands[place - 1]),
                    (Opcode::Invoke, _) if place + 1 == operands.len() => "unwind",
                    _ => "",
                };
                graph.add_edge(indices[&block], target, label);
            }
        }
        Some(graph)
    }
}
