//! Facts about a body or a module, computed on demand. They hold until it changes.
//!
//! [`Predecessors`] and [`Dominators`] have a `compute` method that reuses their storage from body to body.

mod call_graph;
mod cycles;
mod dominators;
mod locations;
mod loops;
mod order;
mod post_dominators;
mod predecessors;
mod runs;
mod uses;

pub use call_graph::{CallGraph, CallSite, Callee};
pub use cycles::{Cycle, Cycles};
pub use dominators::Dominators;
pub use locations::{SourceLocation, source_locations};
pub use loops::{Loop, LoopId, Loops};
pub use order::reverse_postorder;
pub use post_dominators::PostDominators;
pub use predecessors::Predecessors;
pub use uses::{Use, Uses};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{BlockId, Body, Inst, Opcode, Origin, TypeId, Value};

    /// A body whose block `n` goes on to `edges[n]`.
    fn graph(edges: &[Vec<u32>]) -> Body {
        let mut body = Body::default();
        for targets in edges {
            body.push_block(Origin::NONE);
            let targets: Vec<Value> = targets.iter().map(|&target| BlockId(target).into()).collect();
            body.push(Inst::new(Opcode::IndirectBr, TypeId::VOID), &targets, Origin::NONE);
        }
        body
    }

    fn reached_without(edges: &[Vec<u32>], removed: u32) -> Vec<bool> {
        let (mut reached, mut pending) = (vec![false; edges.len()], vec![0]);
        while let Some(block) = pending.pop() {
            if block != removed && !std::mem::replace(&mut reached[block as usize], true) {
                pending.extend(&edges[block as usize]);
            }
        }
        reached
    }

    #[test]
    fn dominance_agrees_with_its_definition_on_random_graphs() {
        let mut state = 1u64;
        let mut roll = |sides: u32| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (state >> 33) as u32 % sides
        };
        let (mut predecessors, mut dominators) = (Predecessors::default(), Dominators::default());
        for _ in 0..500 {
            let count = 1 + roll(14);
            let edges: Vec<Vec<u32>> = (0..count).map(|_| (0..roll(4)).map(|_| roll(count)).collect()).collect();
            let body = graph(&edges);
            predecessors.compute(&body);
            dominators.compute(&body, &predecessors);
            for a in body.blocks() {
                let reached = reached_without(&edges, a.0);
                for b in body.blocks() {
                    assert_eq!(dominators.dominates(a, b), !reached[b.0 as usize], "{a:?} {b:?} {edges:?}");
                }
            }
        }
    }

    #[test]
    fn a_long_chain_needs_no_deep_stack() {
        let body = graph(&(1..=200_000).map(|next| vec![next % 200_000]).collect::<Vec<_>>());
        let dominators = Dominators::new(&body, &Predecessors::new(&body));
        assert_eq!(dominators.immediate(BlockId(199_999)), Some(BlockId(199_998)));
    }

    #[test]
    fn cycles_nest_and_know_when_they_have_two_entries() {
        let body = graph(&[vec![1], vec![2, 3], vec![3], vec![2, 4], vec![1, 5], vec![]]);
        let predecessors = Predecessors::new(&body);
        let cycles = Cycles::new(&predecessors, &Dominators::new(&body, &predecessors));
        let around: Vec<_> = cycles.around(BlockId(3)).map(|cycle| cycle.is_reducible).collect();
        assert_eq!(around, [false, true]);
        assert_eq!(cycles.around(BlockId(4)).map(|cycle| cycle.header).collect::<Vec<_>>(), [BlockId(1)]);
        assert_eq!(cycles.around(BlockId(5)).count(), 0);
    }
}
