//! Debug info. Every fault here has a code that starts with `debug-`.

mod bodies;
mod fields;
mod nodes;
mod owners;

pub use owners::Owners;

use crate::checker::Checker;
use crate::codes::DEBUG_PREFIX;
use crate::finding::{Explain, Fault, Subject, Verdict};
use crate::metadata::integer_flag;
use irloom_llvm_ir::{EntityRef, Global, KindId, Module, NodeId, NodeKind};
use rustc_hash::FxHashMap;

/// The only format of debug info that LLVM 22 keeps.
const VERSION: u64 = 3;

const VERSION_FLAG: &str = "Debug Info Version";

pub fn is_current(module: &Module) -> bool {
    matches!(integer_flag(module, VERSION_FLAG), Some((_, VERSION)))
}

/// LLVM drops debug info of any other version unread, so that is then its one fault.
pub fn check_version(module: &Module, findings: &mut Vec<Fault>) {
    if module.metadata.is_damaged || is_current(module) {
        return;
    }
    let Some(first) = first_debug_info(module) else { return };
    findings.retain(|finding| !finding.code.name().starts_with(DEBUG_PREFIX));
    let fault = match integer_flag(module, VERSION_FLAG) {
        Some((node, version)) => {
            fault!(DebugVersion, "this debug info has version {version}, and LLVM keeps only version {VERSION}")
                .about(Subject::Node(node))
        }
        None => fault!(DebugVersion, "LLVM drops debug info unless the module flag \"{VERSION_FLAG}\" is {VERSION}")
            .about(first),
    };
    findings.push(fault);
}

fn first_debug_info(module: &Module) -> Option<Subject> {
    let is_debug_list = |name: &[u8]| name.starts_with(b"llvm.dbg.") || name == b"llvm.gcov";
    if let Some(list) = module.metadata.named.iter().position(|list| is_debug_list(&module.strings[list.name])) {
        return Some(Subject::Named(list));
    }
    module.metadata.iter().next()?;
    module.globals().find_map(|(id, global)| {
        if global.attachment(KindId::DBG).is_some() {
            return Some(Subject::Global(id));
        }
        let body = global.body().filter(|body| body.has_locations() || !body.records().is_empty())?;
        let located = body.insts().find(|&(inst, _)| body.location(inst).is_some());
        let record = (!body.records().is_empty()).then_some(Subject::Record(id, 0));
        located.map(|(inst, _)| Subject::Inst(id, inst)).or(record)
    })
}

/// Checks that the instructions and records that share a `!DIAssignID` are in one function.
pub fn check_assignments<'a>(
    module: &Module,
    mentions: impl Iterator<Item = &'a (NodeId, Subject)> + Clone,
) -> Vec<Fault> {
    let mut first_marks: Vec<Option<&Subject>> = Vec::new();
    for (id, mark) in mentions.clone().filter(|(_, subject)| matches!(subject, Subject::Inst(..))) {
        first_marks.resize(module.metadata.count(), None);
        first_marks[id.index()].get_or_insert(mark);
    }
    let strays = mentions.filter_map(|&(id, record)| match (record, *(*first_marks.get(id.index())?)?) {
        (Subject::Record(here, _), mark @ Subject::Inst(there, _)) if here != there => Some((record, mark)),
        _ => None,
    });
    let fault = || fault!(DebugRecord, "a `#dbg_assign` must be in the function of the instruction that it describes");
    strays.map(|(record, mark)| fault().about(record).see(mark, "the instruction")).collect()
}

impl Checker<'_> {
    pub fn check_global_debug_info(&self, global: &Global, id: NodeId, is_repeat: bool) -> Verdict {
        let node = self.metadata.get(id);
        if global.function().is_none() {
            let fits = node.kind == NodeKind::GlobalVariableExpression;
            require!(fits, DebugAttachment, "the `!dbg` of a variable must be a `!DIGlobalVariableExpression`");
        } else if global.is_declaration() {
            require!(!node.is_distinct, DebugAttachment, "the `!dbg` of a declaration cannot be `distinct`");
        } else {
            require!(!is_repeat, DebugAttachment, "a function can have only one `!dbg`");
            let fits = node.kind == NodeKind::Subprogram && node.is_distinct;
            require!(fits, DebugAttachment, "the `!dbg` of a definition must be a `distinct !DISubprogram`");
        }
        Ok(())
    }

    pub fn check_subprogram_owners(&mut self) {
        let mut owners = FxHashMap::default();
        for (id, global) in self.module.globals().filter(|(_, global)| global.body().is_some()) {
            let subprogram =
                global.attachment(KindId::DBG).filter(|&node| self.metadata.kind(node) == NodeKind::Subprogram);
            if let Some(other) = subprogram.and_then(|node| owners.insert(node, id)) {
                let fault = fault!(DebugAttachment, "two functions cannot share a `!DISubprogram`");
                self.report(Subject::Global(id), fault.see(Subject::Global(other), "the other function"));
            }
        }
    }
}
