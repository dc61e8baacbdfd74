//! Tests that run the `irloom` binary.

#[cfg(feature = "amdgpu")]
mod amdgpu;
#[cfg(feature = "llvm")]
mod cfg;
#[cfg(feature = "llvm")]
mod checking;
mod common;
#[cfg(feature = "llvm")]
mod containers;
mod explain;
#[cfg(feature = "llvm")]
mod extract;
#[cfg(feature = "llvm")]
mod llvm;
#[cfg(feature = "llvm")]
mod llvm_tools;
#[cfg(all(target_os = "linux", feature = "llvm", feature = "mlir", feature = "amdgpu", feature = "xref"))]
mod manual;
#[cfg(all(target_os = "linux", target_env = "gnu", feature = "llvm", feature = "mlir", feature = "amdgpu"))]
mod mishaps;
#[cfg(feature = "mlir")]
mod mlir;
#[cfg(all(unix, feature = "llvm"))]
mod output;
mod sandbox;
#[cfg(feature = "xref")]
mod search;
#[cfg(feature = "xref")]
mod serve;
