//! Finds where a name is defined and used, across LLVM IR, MLIR, AMDGPU code and the sources beside them.
//!
//! Parse a [`Query`], and run a [`Search`] of it. A [`Cache`] holds indexes, which make searches quicker and change
//! no result. [`symbols`] has the names and scopes of one text, and [`web`] shows a tree in a browser.

#[cfg(doctest)]
#[doc = include_str!("../../../docs/search.md")]
struct Manual;

mod contents;
pub mod document;
mod index;
mod language;
mod query;
mod search;
pub mod symbols;
pub mod tree;
pub mod web;
mod wire;
mod words;

pub use index::{Cache, Progress, Update};
pub use language::Language;
pub use query::{Query, QueryError};
pub use search::{FileError, FileMatches, Line, Search, Summary};
