//! How long and how deep the text of an attribute or type is.
//!
//! A few bytes of bytecode, or a few aliases, can describe more text than any machine holds.

use crate::model::{AttrKind, Context, Entry, Node, TypeKind};
use irloom_base::{Diagnostic, limits};
use rustc_hash::FxHashMap;

/// About how much text an attribute has besides its parts and data.
const OVERHEAD: u64 = 16;

/// How much longer sharing may make the text of one attribute.
const GROWTH: u64 = 1 << 28;

/// What the parser counts as one level may be two nodes, such as an attribute that holds a type.
const DEEPEST: u32 = 2 * limits::NESTING;

#[derive(Clone, Copy, Default)]
struct Extent {
    bytes: u64,
    depth: u32,
}

impl Extent {
    fn of(context: &Context, entry: &Entry, part_extent: impl Fn(Node) -> Self) -> Self {
        let mut whole = Self { bytes: own_bytes(entry), depth: 0 };
        entry.for_each_part(context, &mut |part| {
            let part = part_extent(part);
            whole = Self { bytes: whole.bytes.saturating_add(part.bytes), depth: whole.depth.max(part.depth + 1) };
        });
        whole
    }
}

fn own_bytes(entry: &Entry) -> u64 {
    let data = match entry {
        Entry::Attr(AttrKind::String(bytes)) => bytes.len(),
        Entry::Attr(AttrKind::Dense { data, .. } | AttrKind::DenseArray { data, .. }) => 2 * data.len(),
        Entry::Attr(AttrKind::Opaque(opaque)) | Entry::Type(TypeKind::Opaque(opaque)) => 2 * opaque.data.len(),
        Entry::Attr(AttrKind::AffineMap(map)) => 4 * map.exprs.steps.len(),
        Entry::Type(kind) => kind.shaped().map_or(0, |(shape, _)| 2 * shape.len()),
        Entry::Attr(_) => 0,
    };
    OVERHEAD + data as u64
}

enum Table {
    All(Vec<Extent>),
    Some(FxHashMap<Node, Extent>),
}

pub(crate) struct Extents {
    table: Table,
    most_bytes: u64,
}

impl Extents {
    /// The extents of everything, written out in full.
    pub fn in_full(context: &Context) -> Self {
        Self::of_all(context, |table, _, part| table[part.index()])
    }

    /// The extents of everything, where `has_alias` says which parts of a whole are printed by name.
    pub fn with_aliases(&self, context: &Context, has_alias: impl Fn(Node) -> bool) -> Self {
        Self::of_all(context, |table, whole, part| match () {
            () if !whole.takes_aliases() => self.extent(part),
            () if has_alias(part) => Extent { bytes: OVERHEAD, depth: 0 },
            () => table[part.index()],
        })
    }

    fn of_all(context: &Context, part_extent: impl Fn(&[Extent], &Entry, Node) -> Extent) -> Self {
        let (mut table, mut total) = (Vec::with_capacity(context.entries().len()), 0);
        for entry in context.entries() {
            table.push(Extent::of(context, entry, |part| part_extent(&table, entry, part)));
            total += own_bytes(entry);
        }
        Self { table: Table::All(table), most_bytes: GROWTH + 4 * total }
    }

    /// The extent of one node, at a cost that does not grow with the context.
    pub fn of_one(context: &Context, root: Node) -> Self {
        let (mut table, mut nodes, mut next) = (FxHashMap::default(), vec![root], 0);
        while let Some(&node) = nodes.get(next) {
            context.entry(node).for_each_part(context, &mut |part| {
                nodes.extend(table.insert(part, Extent::default()).is_none().then_some(part))
            });
            next += 1;
        }
        nodes.sort_unstable_by_key(|node| node.0);
        for &node in &nodes {
            table.insert(node, Extent::of(context, context.entry(node), |part| table[&part]));
        }
        let total: u64 = nodes.iter().map(|&node| own_bytes(context.entry(node))).sum();
        Self { table: Table::Some(table), most_bytes: GROWTH + 4 * total }
    }

    fn extent(&self, node: Node) -> Extent {
        match &self.table {
            Table::All(table) => table[node.index()],
            Table::Some(table) => table[&node],
        }
    }

    pub fn bytes(&self, node: Node) -> u64 {
        self.extent(node).bytes
    }

    pub fn fits(&self, node: Node) -> bool {
        let extent = self.extent(node);
        extent.bytes <= self.most_bytes && extent.depth <= DEEPEST
    }

    pub fn check(&self, node: Node) -> Result<(), Box<Diagnostic>> {
        match self.extent(node) {
            _ if self.fits(node) => Ok(()),
            Extent { depth: ..=DEEPEST, .. } => Err(Diagnostic::error(
                "too-large",
                "an attribute or type repeats its parts so often that its text would be over 256 MiB",
            )
            .into()),
            _ => Err(Diagnostic::error(
                "nesting",
                format!("an attribute or type is nested more than {} deep", limits::NESTING),
            )
            .into()),
        }
    }
}

impl Entry {
    /// Whether its parts may be printed as aliases.
    pub(super) fn takes_aliases(&self) -> bool {
        !matches!(self, Self::Attr(AttrKind::Text(text)) | Self::Type(TypeKind::Text(text)) if !text.takes_aliases)
    }
}
