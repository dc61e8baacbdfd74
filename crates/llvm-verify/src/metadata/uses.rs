//! Which nodes a module uses. One that nothing refers to is dropped on writing, so its faults do not count.

use crate::codes::Code;
use crate::finding::{Fault, Subject};
use irloom_llvm_ir::{EntityRef, Field, KindId, Module, NodeId, NodeKind};

/// How a node is first reached.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    Not,
    /// From something that may hold source locations, such as `!dbg` or `!llvm.loop`.
    WithLocations,
    WithoutLocations,
}

struct Search<'m> {
    module: &'m Module,
    ways: Vec<Way>,
    pending: Vec<NodeId>,
}

/// The findings whose nodes are used. A [`Code::DebugLocation`] about a tuple says that it holds a source location,
/// which counts only if it is first reached from where none may be.
pub fn keep_used(module: &Module, mut findings: Vec<Fault>) -> Vec<Fault> {
    if findings.is_empty() {
        return findings;
    }
    let mut search = Search { module, ways: vec![Way::Not; module.metadata.count()], pending: Vec::new() };
    search.run();
    findings.retain(|finding| match finding.subject {
        Some(Subject::Node(node))
            if finding.code == Code::DebugLocation && module.metadata.kind(node) == NodeKind::Tuple =>
        {
            search.ways[node.index()] == Way::WithoutLocations
        }
        Some(Subject::Node(node)) => search.ways[node.index()] != Way::Not,
        _ => true,
    });
    findings
}

impl Search<'_> {
    fn run(&mut self) {
        let (module, keeps_records) = (self.module, crate::debug::is_current(self.module));
        let way =
            |kind| if matches!(kind, KindId::DBG | KindId::LOOP) { Way::WithLocations } else { Way::WithoutLocations };
        for (_, function) in module.globals().filter(|(_, global)| global.variable().is_none()) {
            function.attachments.iter().for_each(|attachment| self.reach(attachment.node, way(attachment.kind)));
            let Some(body) = function.body() else { continue };
            body.all_attachments().for_each(|(_, attachment)| self.reach(attachment.node, way(attachment.kind)));
            let operands = body.insts().flat_map(|(_, inst)| body.operands(inst));
            let records = body.records().iter().filter(|_| keeps_records);
            let operands = operands.chain(records.flat_map(|&record| body.record_operands(record)));
            let locations = body.insts().filter_map(|(id, _)| body.location(id));
            locations
                .chain(operands.filter_map(|operand| operand.as_node()))
                .for_each(|node| self.reach(node, Way::WithLocations));
        }
        module
            .metadata
            .named
            .iter()
            .flat_map(|list| &list.nodes)
            .for_each(|&node| self.reach(node, Way::WithLocations));

        // LLVM looks no further from a variable than its own description.
        let attachments = module.globals().flat_map(|(_, global)| &global.attachments);
        for attachment in attachments.filter(|attachment| attachment.kind == KindId::DBG) {
            let parts =
                [Field::Var, Field::Expr].map(|field| module.metadata.get(attachment.node).operand(field).as_node());
            parts
                .into_iter()
                .flatten()
                .chain([attachment.node])
                .for_each(|node| self.ways[node.index()] = Way::WithLocations);
        }
    }

    fn reach(&mut self, root: NodeId, way: Way) {
        self.pending.push(root);
        while let Some(node) = self.pending.pop() {
            if self.ways[node.index()] == Way::Not {
                self.ways[node.index()] = way;
                self.pending.extend(self.module.metadata.get(node).operands().filter_map(|operand| operand.as_node()));
            }
        }
    }
}
