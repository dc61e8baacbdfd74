//! The AMDGPU family's chores.

pub mod instructions;
pub mod objects;
pub mod tables;
