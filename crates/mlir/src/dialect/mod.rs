//! What irloom knows of dialects. All of it is data: see `tables/`, and docs/mlir.md for the format.

mod encoding;
mod layout;
mod like;
mod table;
mod template;

pub use encoding::Encoding;
pub(crate) use encoding::{Class, Enumeration, FieldSpec, Style, Wire};
pub(crate) use layout::{AttrSlot, Native, OpLayout, Segments};
pub(crate) use template::Piece;

use irloom_base::Report;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The producer of a module that names none, such as one read from text.
pub const DEFAULT_PRODUCER: &str = "MLIR22.1.8";

/// The producer of a module of `vhlo` operations that names none.
pub(crate) const STABLEHLO_PRODUCER: &str = "StableHLO_v1.17.0";

const BUILT_IN: [&str; 6] = [
    include_str!("../../tables/builtin.txt"),
    include_str!("../../tables/vhlo.txt"),
    include_str!("../../tables/sdy.txt"),
    include_str!("../../tables/mlir-22.txt"),
    include_str!("../../tables/mlir-19.txt"),
    include_str!("../../tables/stablehlo.txt"),
];

/// The dialect tables to read and write with. The default is the built-in ones.
#[derive(Clone, Debug, Default)]
pub struct Tables {
    added: Vec<Arc<str>>,
}

impl Tables {
    /// Adds a table. Where several have a dialect for one producer, the last added counts.
    ///
    /// # Errors
    /// Each malformed row, at its place in `text`.
    pub fn add(&mut self, text: &str) -> Result<(), Report> {
        let errors = table::check(text);
        if !errors.is_empty() {
            return Err(errors.into());
        }
        self.added.push(text.into());
        Ok(())
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.added.iter().rev().map(|text| &**text).chain(BUILT_IN)
    }
}

/// One dialect, as one release defines it.
#[derive(Debug, Default)]
pub(crate) struct Dialect {
    /// The producer does not name this dialect's release, so a layout counts only once a file is seen to fit it.
    pub unversioned: bool,
    /// The release's `mlir-opt` does not load this dialect, and stores its properties as it does unknown ones.
    pub unregistered: bool,
    /// The layouts that each operation has had, newest first.
    pub ops: FxHashMap<Box<[u8]>, Vec<Arc<OpLayout>>>,
    pub encodings: Vec<Arc<Encoding>>,
    /// For each attribute or type that is printed as an alias, its name and the alias's.
    pub aliases: Vec<(Box<str>, Box<str>)>,
}

impl Dialect {
    pub fn by_code(&self, class: Class, code: u64) -> Option<&Arc<Encoding>> {
        self.encodings.iter().find(|encoding| encoding.code == code && encoding.class == class)
    }

    pub fn by_name(&self, class: Class, name: &[u8]) -> impl Iterator<Item = &Arc<Encoding>> {
        self.encodings.iter().filter(move |encoding| encoding.class == class && encoding.name.as_bytes() == name)
    }

    pub fn alias(&self, name: &[u8]) -> Option<&str> {
        self.aliases.iter().find(|alias| alias.0.as_bytes() == name).map(|alias| &*alias.1)
    }
}

/// The dialects that fit one producer. Each is parsed when it is first asked for.
#[derive(Clone, Debug)]
pub(crate) struct Release {
    tables: Tables,
    producer: Box<str>,
    dialects: FxHashMap<Box<[u8]>, Option<Arc<Dialect>>>,
}

impl Release {
    pub fn new(tables: &Tables, producer: &str) -> Self {
        Self { tables: tables.clone(), producer: producer.into(), dialects: FxHashMap::default() }
    }

    pub fn producer(&self) -> &str {
        &self.producer
    }

    /// Whether the producer names a release whose builtin syntax the parser has in full.
    pub fn is_surely_known(&self) -> bool {
        let major = |producer: &str| producer.strip_prefix("MLIR")?.split('.').next()?.parse::<u32>().ok();
        major(&self.producer).is_some_and(|own| Some(own) <= major(DEFAULT_PRODUCER))
    }

    /// The same tables, as they fit `producer`.
    pub fn for_producer(&self, producer: &str) -> Self {
        if producer == self.producer() { self.clone() } else { Self::new(&self.tables, producer) }
    }

    pub fn dialect(&mut self, name: &[u8]) -> Option<&Arc<Dialect>> {
        if !self.dialects.contains_key(name) {
            let found = self.tables.texts().find_map(|text| table::find(text, name, &self.producer));
            self.dialects.insert(name.into(), found.map(Arc::new));
        }
        self.dialects[name].as_ref()
    }

    /// The layouts of the operation with this full name.
    pub fn layouts(&mut self, full_name: &[u8]) -> &[Arc<OpLayout>] {
        let (dialect, name) = split_op_name(full_name);
        self.dialect(dialect).and_then(|dialect| dialect.ops.get(name)).map_or(&[], Vec::as_slice)
    }
}

/// An operation's dialect, and its name within that.
pub(crate) fn split_op_name(full_name: &[u8]) -> (&[u8], &[u8]) {
    memchr::memchr(b'.', full_name).map_or((full_name, &[]), |dot| (&full_name[..dot], &full_name[dot + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn built_in_tables_are_well_formed() {
        for text in BUILT_IN {
            assert_eq!(table::check(text), []);
        }
    }

    #[test]
    fn a_table_fits_only_the_releases_that_it_names() {
        let knows_func = |producer| !Release::new(&Tables::default(), producer).layouts(b"func.func").is_empty();
        assert!(knows_func("MLIR22.1.0") && knows_func("MLIR19.1.7"));
        assert!(!knows_func("MLIR21.1.8") && !knows_func("MLIR22.0.0git") && !knows_func(""));
    }
}
