//! The AMDGPU family's chores.

pub mod tables;
