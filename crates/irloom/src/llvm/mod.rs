//! LLVM IR: the model, and the ways in and out of it.

mod members;

pub use irloom_llvm_bitcode as bitcode;
pub use irloom_llvm_ir::*;
pub use irloom_llvm_text as text;
pub use irloom_llvm_upgrade::{has_current_debug_version, strip_debug_info};
pub use irloom_llvm_verify::{is_about_debug_info, verify};
pub use members::{Member, members};
