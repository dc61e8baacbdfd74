//! The numbers of `distinct` attributes.

use super::aliases::Usage;
use super::{DistinctIds, Measures, Printer};
use crate::model::{Node, Step};
use rustc_hash::FxHashSet;

impl Printer<'_> {
    /// Numbers the `distinct` attributes in the order in which the text shows them.
    pub(super) fn number_distinct_ids(&self, usage: &Usage<'_>, measures: &Measures<'_>) -> DistinctIds {
        let (context, ir) = (&self.module.context, &self.module.ir);
        let has_distinct = |node: Node| measures.get(node).spelled_out.has_distinct;
        let (mut ids, mut seen, mut stack) = (DistinctIds::default(), FxHashSet::default(), Vec::new());
        let mut visit = |root: Node| {
            stack.extend(has_distinct(root).then_some(root));
            while let Some(node) = stack.pop() {
                if seen.insert(node) {
                    if context.is_distinct(node) {
                        ids.insert(node, ids.len() as u64);
                    }
                    let (entry, first) = (context.entry(node), stack.len());
                    let is_shown = |part| !entry.takes_aliases() || has_distinct(part) && !self.aliases.has(part);
                    entry.for_each_part(context, &mut |part| stack.extend(is_shown(part).then_some(part)));
                    stack[first..].reverse();
                }
            }
        };
        let shown_location =
            |location: Node| Some(location).filter(|&location| self.options.locations && !self.aliases.has(location));
        self.aliases.early.iter().copied().for_each(&mut visit);
        // In debug info each `distinct` lies right within something that has an alias, and no operation shows one.
        let in_operations =
            usage.nodes().any(|node| has_distinct(node) && !self.aliases.has(node) && !context.is_distinct(node));
        for step in ir.walk().take_while(|_| in_operations) {
            if let Step::Op(op) = step {
                ir.properties(op).into_iter().for_each(|properties| visit(properties.into()));
            }
            match step {
                Step::Op(op) if !ir.regions(op).is_empty() => {}
                Step::Op(op) | Step::EndOp(op) => {
                    visit(ir.attributes(op).into());
                    ir.operands(op)
                        .iter()
                        .copied()
                        .chain(ir.results(op))
                        .for_each(|value| visit(ir.value_type(value).into()));
                    shown_location(ir.location(op).into()).into_iter().for_each(&mut visit);
                }
                Step::Block(block) => ir.arguments(block).iter().for_each(|argument| {
                    visit(ir.value_type(argument.value).into());
                    shown_location(argument.location.into()).into_iter().for_each(&mut visit);
                }),
                Step::Region(_) | Step::EndRegion(_) => {}
            }
        }
        self.aliases
            .late
            .iter()
            .copied()
            .chain(usage.nodes().filter(|&node| has_distinct(node) && context.is_distinct(node)))
            .for_each(&mut visit);
        ids
    }
}
