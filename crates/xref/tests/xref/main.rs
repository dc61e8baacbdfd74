//! Tests through the public interface.

mod documents;
mod ir_symbols;
