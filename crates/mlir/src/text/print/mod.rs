//! A module to text, as `mlir-opt --mlir-print-op-generic` prints it.

mod affine;
mod aliases;
mod attribute;
mod blobs;
mod dense;
mod distinct;
mod extent;
mod file;
mod names;
mod operation;
mod resources;
mod template;
mod types;

pub(crate) use extent::Extents;
pub use file::{PrintOptions, Printer};

use super::lexer::{is_word, quoted};
use crate::model::{Attr, AttrKind, Context, Entry, Node, Type};
use aliases::Aliases;
use blobs::LongBlobs;
use extent::Measures;
use irloom_base::{Diagnostic, Emit, descend};
use rustc_hash::FxHashMap;

/// The number that text gives to each `distinct` attribute. One that is not here gets its own id.
pub(crate) type DistinctIds = FxHashMap<Node, u64>;

/// Prints attributes, types and locations.
///
/// It recurses, and repeats what is shared. Check the [`Extents`] or [`Measures`] first.
pub(crate) struct AttrPrinter<'a> {
    context: &'a Context,
    aliases: Option<&'a Aliases<'a>>,
    long_blobs: Option<&'a LongBlobs<'a>>,
    distinct_ids: &'a DistinctIds,
    out: &'a mut Vec<u8>,
    depth: u32,
}

impl<'a> AttrPrinter<'a> {
    pub fn new(context: &'a Context, distinct_ids: &'a DistinctIds, out: &'a mut Vec<u8>) -> Self {
        Self { context, aliases: None, long_blobs: None, distinct_ids, out, depth: 0 }
    }

    /// Prints an attribute or type, as its alias if it has one.
    pub fn node(&mut self, node: impl Into<Node>) {
        let node = node.into();
        if !self.alias(node) {
            self.spell_out(node);
        }
    }

    fn alias(&mut self, node: Node) -> bool {
        self.aliases.is_some_and(|aliases| aliases.put(node, self.out))
    }

    fn spell_out(&mut self, node: Node) {
        self.nested(|printer| match printer.context.entry(node) {
            Entry::Attr(kind) => printer.attribute(node, kind),
            Entry::Type(kind) => printer.ty(kind),
        });
    }

    fn nested(&mut self, print: impl FnOnce(&mut Self) + Send) {
        self.depth += 1;
        descend(self.depth, || print(self));
        self.depth -= 1;
    }

    fn put(&mut self, text: &str) {
        self.out.put(text);
    }

    /// Prints `items` with commas between, after `open` and before `close`.
    fn list<T>(
        &mut self,
        open: &str,
        items: impl IntoIterator<Item = T>,
        close: &str,
        mut print: impl FnMut(&mut Self, T),
    ) {
        self.put(open);
        for (index, item) in items.into_iter().enumerate() {
            self.put(if index > 0 { ", " } else { "" });
            print(self, item);
        }
        self.put(close);
    }
}

fn put_string(out: &mut Vec<u8>, bytes: &[u8]) {
    let needs_escape = |byte: u8| (byte.wrapping_sub(b' ') >= 0x7F - b' ') | (byte == b'"') | (byte == b'\\');
    out.push(b'"');
    for chunk in bytes.chunks(32) {
        // Free of branches, so that it is vectorised.
        if !chunk.iter().fold(false, |any, &byte| any | needs_escape(byte)) {
            out.extend_from_slice(chunk);
            continue;
        }
        for &byte in chunk {
            match byte {
                b'\\' => out.put(r"\\"),
                _ if needs_escape(byte) => {
                    out.push(b'\\');
                    out.put_upper_hex(byte.into(), 2);
                }
                _ => out.push(byte),
            }
        }
    }
    out.push(b'"');
}

fn put_word_or_string(out: &mut Vec<u8>, bytes: &[u8]) {
    if is_word(bytes) { out.extend_from_slice(bytes) } else { put_string(out, bytes) }
}

fn put_hex_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    let start = out.len();
    out.resize(start + 2 * bytes.len(), 0);
    const_hex::encode_to_slice_upper(bytes, &mut out[start..]).expect("there is room for two digits a byte");
}

impl Context {
    fn text_of(&self, node: Node) -> Result<String, Box<Diagnostic>> {
        Extents::default().measure(self, node, drop)?;
        let mut out = Vec::new();
        AttrPrinter::new(self, &DistinctIds::default(), &mut out).node(node);
        Ok(String::from_utf8_lossy(&out).into_owned())
    }

    /// The text of an attribute or location, with no aliases.
    ///
    /// # Errors
    /// If that text would be too long or too deeply nested.
    pub fn attr_text(&self, attr: Attr) -> Result<String, Box<Diagnostic>> {
        self.text_of(attr.into())
    }

    /// The text of a type, with no aliases.
    ///
    /// # Errors
    /// If that text would be too long or too deeply nested.
    pub fn type_text(&self, ty: Type) -> Result<String, Box<Diagnostic>> {
        self.text_of(ty.into())
    }

    /// A type to quote in a message.
    pub(crate) fn brief_type(&self, ty: Type) -> String {
        const LONGEST: u64 = 1 << 14;
        let short = Extents::default().measure(self, ty.into(), drop).is_ok_and(|extent| extent.bytes() < LONGEST);
        short
            .then(|| self.type_text(ty).ok())
            .flatten()
            .map_or("a very long type".into(), |text| quoted(text.as_bytes()))
    }

    pub(crate) fn is_distinct(&self, node: Node) -> bool {
        matches!(self.entry(node), Entry::Attr(AttrKind::Distinct { .. }))
    }
}
