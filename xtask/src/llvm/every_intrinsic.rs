//! The whole table of intrinsics, against LLVM's.

use super::llvm_listing;
use crate::differential::Trial;
use anyhow::{Context, Result, ensure};
use irloom_llvm_ir::intrinsics::Intrinsic;
use irloom_llvm_ir::{Module, TypeId};
use std::collections::BTreeSet;
use std::fs;

/// LLVM still lists a few intrinsics that it replaces on reading, such as `llvm.dbg.value`.
const MOST_RETIRED: usize = 50;

/// Declares a variant of each intrinsic. LLVM gives a declaration the name and the attributes that it knows, so it
/// prints the module back unchanged only if it agrees.
pub fn intrinsics(trial: &Trial) -> Result<()> {
    let mut module = Module::default();
    module.source_filename = Some(b"intrinsics".into());
    let types = &module.types;
    let candidates = [
        TypeId::I32,
        TypeId::FLOAT,
        TypeId::PTR,
        types.vector(840, TypeId::I32),
        types.vector(840, TypeId::FLOAT),
        types.vector(840, TypeId::PTR),
    ];
    // LLVM replaces this one by a variant of `llvm.roundeven`, which would look like a disagreement.
    for intrinsic in Intrinsic::all().filter(|intrinsic| intrinsic.name() != "arm.mve.vrintn") {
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
    let theirs = String::from_utf8(llvm_listing(&file)?)?;
    let (ours, theirs) = (declarations(&ours), declarations(&theirs));
    let others: Vec<_> = theirs.difference(&ours).copied().collect();
    ensure!(others.is_empty(), "LLVM declares these otherwise:\n{}", others.join("\n"));
    ensure!(ours.len() - theirs.len() <= MOST_RETIRED, "LLVM keeps only {} of {}", theirs.len(), ours.len());
    Ok(())
}

/// Each declaration with the comment that spells its attributes, and without the number of their group.
fn declarations(listing: &str) -> BTreeSet<&str> {
    let paragraphs = listing.split("\n\n").filter(|paragraph| paragraph.contains("declare "));
    paragraphs.map(|paragraph| paragraph.rsplit_once(" #").map_or(paragraph, |(declaration, _)| declaration)).collect()
}
