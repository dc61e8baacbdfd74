//! The web pages of a tree of files, and their server.
//!
//! The [`Server`] reads no file. It checks who asks, and hands each request to another process that runs [`work`].
//! So a file that is too much for the memory, takes too long or meets a fault costs one page, not the server.

mod debug_info;
mod link;
mod pages;
mod reply;
mod root;
mod server;
mod view;
mod worker;
mod workers;

pub use root::Root;
pub use server::Server;
pub use worker::work;

use irloom::graph::Graph;
use irloom::{File, Report};
use std::path::Path;

/// A file that is to be checked or drawn.
pub struct Subject<'a> {
    /// Where it is.
    pub path: &'a Path,
    /// What it holds.
    pub file: &'a File,
    /// The only member to read, in a container.
    pub member: Option<&'a str>,
    /// Whether a file that it includes may be read.
    pub may_read: &'a (dyn Fn(&Path) -> bool + Sync),
}

/// The jobs that depend on options, such as the processor of assembly that names none.
pub trait Tools {
    /// Everything that is wrong with a file.
    fn check(&self, subject: &Subject) -> Report;

    /// The control flow of a function.
    ///
    /// # Errors
    /// What is wrong with the file or the name.
    fn flow_graph(&self, subject: &Subject, function: &[u8]) -> Result<Graph, Report>;
}
