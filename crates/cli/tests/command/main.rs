//! Tests that run the `irloom` binary.

mod common;
#[cfg(feature = "mlir")]
mod mlir;
mod sandbox;
