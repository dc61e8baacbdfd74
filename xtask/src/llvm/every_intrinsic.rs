//! The whole table of intrinsics, against LLVM's.

use super::{llvm_listing, same_listing};
use crate::differential::Trial;
use anyhow::{Context, Result};
use irloom_llvm_ir::intrinsics::Intrinsic;
use irloom_llvm_ir::{Module, TypeId};
use std::fs;

/// Declares a variant of each intrinsic. LLVM gives a declaration the name and the attributes that it knows, so it
/// prints the module back unchanged only if it agrees.
pub fn intrinsics(trial: &Trial) -> Result<()> {
    let mut module = Module::default();
module.source_filename = Some(b"intrinsics".into());
    let types = &module.types;
    let candidates =
        [TypeId::I32, TypeId::FLOAT, TypeId::PTR, types.vector(840, TypeId::I32), types.vector(840, TypeId::PTR)];
    // LLVM removes the declarations of the debug intrinsics, which have become records.
    for intrinsic in Intrinsic::all().filter(|intrinsic| !intrinsic.name().starts_with("dbg.")) {
        let count = intrinsic.overload_count() as u32;
        let choice = |number: usize| -> Vec<_> {
            (0..count).map(|slot| candidates[number / candidates.len().pow(slot) % candidates.len()]).collect()
        };
        let mut choices = (0..candidates.len().pow(count)).map(choice);
        choices
            .find_map(|overloads| intrinsic.declare(&mut module, &overloads))
            .with_context(|| format!("no types suit {intrinsic}"))?;
    }
    let (file, ours) = (trial.folder.join("intrinsics.ll"), irloom_llvm_text::to_text(&module));
    fs::write(&file, &ours)?;
    same_listing(format!("\n{ours}").as_bytes(), &llvm_listing(&file)?)
}
