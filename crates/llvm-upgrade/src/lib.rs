//! Old forms of LLVM IR, turned into today's. The text and the bitcode reader share all of it.
//!
//! A reader maps what it cannot even hold, such as an old linkage, while it reads, with the tables here. When it
//! has the whole module it calls [`module`] for the rest.

mod annotations;
mod attributes;
mod debug_info;
mod era;
mod expressions;
mod globals;
mod inline_asm;
mod intrinsics;
mod layout;
mod metadata;
mod module_flags;
mod spellings;
mod strip;

pub use attributes::drop_unsuitable_attributes;
pub use debug_info::{OldField, OldFieldName, Role, debug_fields, expression, old_flag, textual_expressions};
pub use era::{OldForm, Release, era_note};
pub use intrinsics::{has_old_intrinsics, is_retired_intrinsic};
pub use layout::data_layout;
pub use spellings::{
    OldAttribute, implied_failure_ordering, intrinsic_pointer_needing_element_type, old_linkage,
    pointer_cast_across_spaces, pointers_needing_element_type,
};
pub use strip::{has_current_debug_version, strip_debug_info};

use irloom_base::Diagnostic;
use irloom_llvm_ir::Module;

/// What the reader knows of a module, beyond what is in it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reading {
    /// Leave what LLVM 22 refuses as it is, for the verifier to report.
    pub is_strict: bool,
    /// How many of the last globals the reader has declared itself, for calls of undeclared intrinsics.
    pub implicit_declarations: usize,
    /// Whether the expressions of debug info were in their form from before LLVM 5.
    pub has_old_expressions: bool,
    /// Whether it is bitcode, or text that LLVM 22 could have only by way of an older release's bitcode.
    pub is_from_old_release: bool,
}

/// Brings a module that has been read up to LLVM 22. The errors are about old intrinsics that are misused, and the
/// warnings about what had to be dropped.
pub fn module(module: &mut Module, reading: Reading) -> Vec<Diagnostic> {
    let node_count = module.metadata.count();
    // LLVM 22 upgrades more flags and globals in bitcode than in text.
    let strict = reading.is_strict && !reading.is_from_old_release;
    module_flags::upgrade(module, strict);
    let mut diagnostics = Vec::from_iter(expressions::upgrade(module));
    if reading.is_from_old_release {
        inline_asm::upgrade(module);
    }
    diagnostics.extend(intrinsics::upgrade(module, reading));
    if reading.has_old_expressions {
        debug_info::drop_implied_dereferences(module);
    }
    annotations::upgrade(module);
    attributes::upgrade(module);
    diagnostics.extend(metadata::upgrade(module, reading.is_from_old_release));
    debug_info::move_local_imports(module);
    globals::upgrade(module, strict);
    if module.metadata.count() != node_count {
        module.merge_equal_nodes();
    }
    diagnostics
}
