//! Tests through the public interface.

mod documents;
mod indexes;
mod ir_symbols;
mod queries;
mod sandbox;
mod source_symbols;
mod trees;
#[cfg(target_os = "linux")]
mod watching;
