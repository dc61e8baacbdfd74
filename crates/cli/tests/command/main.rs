//! Tests that run the `irloom` binary.

mod common;
mod sandbox;
