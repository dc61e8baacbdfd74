//! What each target has since added to its data layout.

use irloom_llvm_ir::layout::DataLayout;
use irloom_llvm_ir::{Arch, Triple};

/// The parts of a layout string, between its dashes.
struct Parts(Vec<String>);

impl Parts {
    fn position(&self, prefix: &str) -> Option<usize> {
        self.0.iter().position(|part| part.starts_with(prefix))
    }

    fn insert(&mut self, at: usize, parts: &str) {
        self.0.splice(at..at, parts.split('-').map(String::from));
    }

    /// Adds `part` at the end, unless one starts with `prefix`.
    fn ensure(&mut self, prefix: &str, part: &str) {
        if self.position(prefix).is_none() {
            self.0.push(part.into());
        }
    }

    /// Replaces a part, if it has others on both sides.
    fn replace(&mut self, old: &str, new: &str) {
        let last = self.0.len().saturating_sub(1);
        if let Some(at) = self.0.iter().position(|part| part == old).filter(|&at| at > 0 && at < last) {
            self.0[at] = new.into();
        }
    }

    /// The address spaces of Microsoft's 32-bit and 64-bit pointers, in a layout of the usual shape.
    fn add_mixed_pointers(&mut self) {
        const SPACES: &str = "p270:32:32-p271:32:32-p272:64:64";
        if let [order, mangling, next, rest @ ..] = &self.0[..]
            && order.eq_ignore_ascii_case("e")
            && mangling.starts_with("m:")
            && !self.0.join("-").contains(SPACES)
        {
            self.insert(2 + usize::from(next == "p:32:32" && !rest.is_empty()), SPACES);
        }
    }
}

/// The data layout that LLVM 22 gives a module with this one, if that is another.
pub fn data_layout(layout: &DataLayout, triple: &Triple) -> Option<DataLayout> {
    let text = layout.text();
    let mut parts = Parts(text.split_terminator('-').map(String::from).collect());
    let (arch, lacks_wide_integers) = (triple.arch(), !text.contains("-i128:128"));
    match arch {
        Arch::Spir | Arch::SpirV => parts.ensure("G", "G1"),
        Arch::AmdGcn | Arch::R600 => amdgpu(&mut parts, arch),
        Arch::RiscV64 | Arch::LoongArch64 => parts.replace("n64", "n32:64"),
        Arch::AArch64 if !text.is_empty() => {
            parts.ensure("Fn32", "Fn32");
            parts.add_mixed_pointers();
        }
        Arch::Sparc | Arch::Mips64 | Arch::PowerPc64 | Arch::Wasm
            if lacks_wide_integers && !(arch == Arch::Mips64 && text.contains("m:m")) =>
        {
            if let Some(at) = parts.0.iter().position(|part| part == "i64:64").filter(|&at| at > 0) {
                parts.insert(at + 1, "i128:128");
            }
        }
        Arch::X86 | Arch::X86_64 => x86(&mut parts, triple, lacks_wide_integers),
        _ => {}
    }
    if matches!(arch, Arch::PowerPc | Arch::PowerPc64)
        && triple.os_is(&["aix"])
        && !text.is_empty()
        && !text.contains("f64:32:64")
    {
        parts.insert(parts.position("S128").unwrap_or(parts.0.len()), "f64:32:64");
    }
    Some(parts.0.join("-"))
        .filter(|upgraded| upgraded != text)
        .and_then(|upgraded| DataLayout::parse(upgraded.as_bytes()).ok())
}

fn amdgpu(parts: &mut Parts, arch: Arch) {
    let ends_with_old_list = parts.0.last().is_some_and(|last| last == "ni:7" || last == "ni:7:8");
    if ends_with_old_list && arch == Arch::AmdGcn {
        parts.0.pop();
        parts.0.push("ni:7:8:9".into());
    }
    parts.ensure("G", "G1");
    if arch == Arch::AmdGcn {
        parts.ensure("ni", "ni:7:8:9");
        parts.ensure("p7", "p7:160:256:256:32");
        parts.ensure("p8", "p8:128:128:128:48");
        parts.replace("p8:128:128", "p8:128:128:128:48");
        parts.ensure("p9", "p9:192:256:256:32");
    }
    if parts.position("m:e").is_none() {
        parts.insert(0, "m:e");
    }
}

fn x86(parts: &mut Parts, triple: &Triple, lacks_wide_integers: bool) {
    parts.add_mixed_pointers();
    // The new part goes after those for mangling, pointers and integers, if they all come first.
    let is_early = |part: &String| part.starts_with(['m', 'p', 'i']);
    if lacks_wide_integers
        && !triple.os_is(&["elfiamcu"])
        && let [order, rest @ ..] = &parts.0[..]
        && order == "e"
        && rest.is_sorted_by_key(|part| !is_early(part))
    {
        parts.insert(1 + rest.partition_point(is_early), "i128:128");
    }
    let is_msvc = triple.is_windows()
        && !["gnu", "cygnus", "itanium", "coreclr"]
            .iter()
            .any(|other| triple.environment().starts_with(other.as_bytes()));
    if is_msvc && triple.arch() == Arch::X86 {
        parts.replace("f80:32", "f80:128");
    }
}
