//! LLVM IR: the model, and the ways in and out of it.

pub mod analysis;
mod build;
mod extract;
mod members;
mod names;

pub use crate::read::lazy::LazyModule;
pub use build::{Builder, CallTarget, DebugInfo, DebugMember, edit};
pub use extract::{ExtractOptions, extract};
pub use irloom_llvm_bitcode as bitcode;
pub use irloom_llvm_ir::*;
pub use irloom_llvm_text as text;
pub use irloom_llvm_upgrade::{has_current_debug_version, strip_debug_info};
pub use irloom_llvm_verify::{is_about_debug_info, verify};
pub use members::{Member, members};
pub use names::{demangle, demangle_path, find_function};

/// Parses text as LLVM's tools do: a module with no `source_filename` takes `name`, that of its file.
pub fn parse_named(name: &str, text: &[u8], options: text::Options) -> text::Parsed {
    let mut parsed = text::parse(text, options);
    parsed.module.source_filename.get_or_insert_with(|| name.into());
    parsed
}
