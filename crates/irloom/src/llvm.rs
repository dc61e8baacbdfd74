//! LLVM IR: the model, and the ways in and out of it.

pub use irloom_llvm_ir::*;
pub use irloom_llvm_text as text;
pub use irloom_llvm_upgrade::strip_debug_info;
pub use irloom_llvm_verify::{is_about_debug_info, verify};
