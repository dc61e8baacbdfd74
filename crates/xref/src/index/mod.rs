//! The index. It only narrows what a search has to look at, so results are the same without it.
//!
//! A tree's index is a catalog and shards. The catalog tells which files are as they were; the shards, which of
//! their pieces hold a word or a name.

mod cache;
pub(crate) mod catalog;
pub(crate) mod changes;
mod lookup;
mod piece;
mod sealed;
mod shard;
mod update;
#[cfg(target_os = "linux")]
mod watch;

pub use cache::Cache;
pub(crate) use lookup::Lookup;
pub use update::{Progress, Update};
