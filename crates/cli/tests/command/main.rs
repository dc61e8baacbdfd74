//! Tests that run the `irloom` binary.

#[cfg(feature = "amdgpu")]
mod amdgpu;
#[cfg(feature = "llvm")]
mod checking;
mod common;
#[cfg(feature = "mlir")]
mod mlir;
#[cfg(all(unix, feature = "llvm"))]
mod output;
mod sandbox;
