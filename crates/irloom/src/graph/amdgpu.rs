//! The control flow of AMDGPU code.

use super::Graph;
use crate::amdgpu::{Functions, Object};
use std::collections::{HashMap, HashSet};

impl Graph {
    /// The function or kernel `name`, or `None` if no code has that name. Blocks are named by their offsets in the
    /// section. The wave size comes from the object unless `wave_size` is given.
    pub fn of_amdgpu(object: &Object, name: &[u8], wave_size: Option<u32>) -> Option<Self> {
        Self::of_amdgpu_with(&Functions::new(object, wave_size), name)
    }

    /// The same for an object that has been surveyed, which is quicker for many of its functions.
    pub fn of_amdgpu_with(functions: &Functions, name: &[u8]) -> Option<Self> {
        let steps = functions.decode(name)?;
        let goals: HashSet<_> = steps.iter().filter_map(|step| step.goal).collect();
        let blocks = steps.chunk_by(|step, next| step.falls_through && !step.branches && !goals.contains(&next.offset));
        let (mut graph, mut starts) = (Self::new(String::from_utf8_lossy(name)), HashMap::new());
        for block in blocks.clone() {
            let lines = block.iter().map(|step| match step.goal {
                Some(goal) => format!("{} ; {goal:#x}", step.text),
                None => step.text.clone(),
            });
            starts.insert(block[0].offset, graph.add_block(format!("{:#x}", block[0].offset), lines.collect()));
        }
        for (index, last) in blocks.filter_map(<[_]>::last).enumerate() {
            if let Some(&target) = last.goal.and_then(|goal| starts.get(&goal)) {
                graph.add_edge(index, target, if last.falls_through { "taken" } else { "" });
            }
            if last.falls_through && index + 1 < starts.len() {
                graph.add_edge(index, index + 1, if last.branches { "not taken" } else { "" });
            }
        }
        Some(graph)
    }
}
