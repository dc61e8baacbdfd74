//! What must hold of any input. The seeded tests and the targets in `fuzz/` both call these, and a broken law panics.

pub mod amdgpu;
pub mod llvm;
pub mod mlir;

/// Shows the first line that differs, as the whole texts may be long.
#[track_caller]
pub fn assert_same_text(expected: &[u8], found: &[u8], way: &str) {
    if expected != found {
        let (expected, found) = (String::from_utf8_lossy(expected), String::from_utf8_lossy(found));
        let (before, after) = expected.lines().zip(found.lines()).find(|(a, b)| a != b).unwrap_or(("(end)", "(end)"));
        panic!("the text changes {way}:\n- {before}\n+ {after}");
    }
}
