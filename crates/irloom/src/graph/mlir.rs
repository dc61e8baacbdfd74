//! The control flow of MLIR.

use super::Graph;
use crate::Diagnostic;
use crate::mlir::{Module, Op, PrintOptions, Printer, Step};
use std::collections::HashMap;

/// Longer operations are cut short, as LLVM IR's instructions are.
const LONGEST: usize = 400;

impl Graph {
    /// The blocks of the regions of `function`. What lies deeper, such as the body of an `scf.for`, is indented text.
    ///
    /// # Errors
    /// Those of [`Printer::new`].
    pub fn of_mlir(module: &Module, function: Op) -> Result<Self, Box<Diagnostic>> {
        let printer = Printer::new(module, PrintOptions { locations: false, aliases: true })?;
        Ok(Self::of_mlir_with(module, &printer, function))
    }

    /// The same with a printer of the module, which is quicker for many of its functions.
    pub fn of_mlir_with(module: &Module, printer: &Printer, function: Op) -> Self {
        let (ir, mut line_of) = (&module.ir, printer.op_lines());
        let name = module.symbol_name(function).unwrap_or(module.op_name(function));
        let (mut graph, mut indices) = (Self::new(String::from_utf8_lossy(name)), HashMap::new());
        let blocks = ir.regions(function).iter().flat_map(|&region| ir.blocks(region));
        for &block in blocks.clone() {
            let (mut lines, mut depth) = (Vec::new(), 0);
            for step in ir.ops(block).flat_map(|op| ir.walk_op(op)) {
                let line = match step {
                    Step::Op(op) => line_of(op),
                    Step::Block(inner) if ir.block_index(inner) > 0 => format!("^bb{}:", ir.block_index(inner)),
                    Step::Region(_) => {
                        depth += 1;
                        continue;
                    }
                    Step::EndRegion(_) => {
                        depth -= 1;
                        continue;
                    }
                    Step::Block(_) | Step::EndOp(_) => continue,
                };
                let mut rest = std::iter::repeat_n(' ', 2 * depth).chain(line.chars());
                let mut shown: String = rest.by_ref().take(LONGEST).collect();
                shown.extend(rest.next().map(|_| '…'));
                lines.push(shown);
            }
            indices.insert(block, graph.add_block(format!("^bb{}", ir.block_index(block)), lines));
        }
        for (index, &block) in blocks.enumerate() {
            for op in ir.ops(block) {
                let successors = ir.successors(op);
                for (place, successor) in successors.iter().enumerate() {
                    let Some(&target) = indices.get(successor) else { continue };
                    let label = match (module.op_name(op), successors.len()) {
                        (_, 1) => "",
                        (b"cf.cond_br" | b"llvm.cond_br", 2) => ["true", "false"][place],
                        _ => &format!("#{place}"),
                    };
                    graph.add_edge(index, target, label);
                }
            }
        }
        graph
    }
}
