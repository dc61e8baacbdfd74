//! The rules that an LLVM IR module has to keep.
//!
//! A rule is a function that returns its first fault. Rules that do not depend on each other are run one by one, so
//! that a module's errors are all found, but none that merely follows from another.
//!
//! The time goes where the bulk is. Function bodies and metadata nodes are checked in parallel, and what many
//! places share (a call's signature, a set of attributes, a TBAA tag) is checked once. Constants and nodes are
//! checked without asking what uses them; that is worked out only for those that have a fault.

#[macro_use]
mod finding;

mod aliases;
mod attributes;
mod body;
mod checker;
mod codes;
mod constants;
mod debug;
mod describe;
mod facts;
mod functions;
mod globals;
mod graph;
mod intrinsics;
mod metadata;
mod type_facts;

pub use codes::CODES;

use checker::Checker;
use facts::Facts;
use irloom_base::{Diagnostic, parallel};
use irloom_llvm_ir::Module;
use rustc_hash::FxHashSet;
use std::ops::Range;

/// How many metadata nodes or constants are worth one thread's turn.
const BATCH: usize = 16_384;

enum Piece {
    /// The rules about the module as a whole.
    Module,
    Globals(Range<usize>),
    Nodes(Range<usize>),
    Constants(Range<usize>),
}

/// Every error in `module` by the rules of LLVM 22, in the order of the file. Debug info that LLVM would drop with a
/// warning is an error here.
///
/// The module may be one that a reader has reported errors in: nothing is said about what that left out.
pub fn verify(module: &Module) -> Vec<Diagnostic> {
    let facts = Facts::new(module);
    let node_count = if module.metadata.is_damaged { 0 } else { module.metadata.count() };
    let in_batches = |count: usize| (0..count).step_by(BATCH).map(move |start| start..count.min(start + BATCH));
    let (globals, nodes, constants) = (module.batches(), in_batches(node_count), in_batches(facts.compound.len()));
    let is_small = globals.len() <= 1 && nodes.len() <= 1 && constants.len() <= 1;
    let pieces: Vec<_> = [Piece::Module]
        .into_iter()
        .chain(globals.into_iter().map(Piece::Globals))
        .chain(nodes.map(Piece::Nodes))
        .chain(constants.map(Piece::Constants))
        .collect();

    let turns = pieces.chunks(if is_small { pieces.len() } else { 1 });
    let results = parallel::map(
        turns,
        || Checker::new(module, &facts),
        |checker, pieces| {
            pieces.iter().for_each(|piece| checker.check_piece(piece));
            std::mem::take(&mut checker.results)
        },
    );

    let mut findings = debug::check_assignments(module, results.iter().flat_map(|results| &results.assignments));
    let faulty: FxHashSet<_> = results.iter().flat_map(|results| &results.faulty_constants).copied().collect();
    if !faulty.is_empty() {
        let mut checker = Checker::new(module, &facts);
        checker.report_constants(&faulty);
        findings.extend(checker.results.findings);
    }
    let mut if_used = Vec::new();
    for results in results {
        findings.extend(results.findings);
        if_used.extend(results.if_used);
    }
    findings.extend(metadata::keep_used(module, if_used));
    debug::check_version(module, &mut findings);
    finding::into_diagnostics(module, findings)
}

/// Whether `diagnostic` is about debug info alone. LLVM drops all of a module's debug info for such a fault.
pub fn is_about_debug_info(diagnostic: &Diagnostic) -> bool {
    diagnostic.code.starts_with(codes::DEBUG_PREFIX)
}

impl Checker<'_> {
    fn check_piece(&mut self, piece: &Piece) {
        match piece {
            Piece::Module => {
                self.check_types();
                self.check_symbols();
                self.check_alias_cycles();
                if !self.metadata.is_damaged {
                    self.check_named_metadata();
                    self.check_subprogram_owners();
                }
            }
            Piece::Globals(batch) => {
                self.module.batch(batch.clone()).for_each(|(id, global)| self.check_global(id, global));
            }
            Piece::Constants(batch) => self.check_constants(batch.clone()),
            Piece::Nodes(batch) => self.check_nodes(batch.clone()),
        }
    }
}
