//! How long and how deep the text of an attribute or type is.
//!
//! A few bytes of bytecode, or a few aliases, can describe more text than any machine holds.

use super::aliases::alias_stem;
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
pub(crate) struct Extent {
    /// The length in units of [`OVERHEAD`] bytes.
    length: u32,
    depth: u16,
    /// Whether the text shows a `distinct` attribute.
    pub has_distinct: bool,
}

impl Extent {
    const ALIAS: Self = Self { length: 1, depth: 0, has_distinct: false };

    /// The extent of an entry without its parts.
    fn own(entry: &Entry) -> Self {
        let data = match entry {
            Entry::Attr(AttrKind::String(bytes)) => bytes.len(),
            Entry::Attr(AttrKind::Dense { data, .. } | AttrKind::DenseArray { data, .. }) => 2 * data.len(),
            Entry::Attr(AttrKind::Opaque(opaque)) | Entry::Type(TypeKind::Opaque(opaque)) => 2 * opaque.data.len(),
            Entry::Attr(AttrKind::AffineMap(map)) => 4 * map.exprs.steps.len(),
            Entry::Type(kind) => kind.shaped().map_or(0, |(shape, _)| 2 * shape.len()),
            Entry::Attr(_) => 0,
        };
        let length = u32::try_from(1 + data as u64 / OVERHEAD).unwrap_or(u32::MAX);
        Self { length, depth: 0, has_distinct: matches!(entry, Entry::Attr(AttrKind::Distinct { .. })) }
    }

    #[inline]
    fn add(&mut self, part: Self) {
        self.length = self.length.saturating_add(part.length);
        self.depth = self.depth.max(part.depth.saturating_add(1));
        self.has_distinct |= part.has_distinct;
    }

    pub fn bytes(self) -> u64 {
        u64::from(self.length) * OVERHEAD
    }

    /// Refuses a text that is out of proportion to the `own_bytes` of all that there is.
    #[inline]
    fn check(self, own_bytes: u64) -> Result<(), Box<Diagnostic>> {
        if u32::from(self.depth) > DEEPEST {
            Err(Diagnostic::error(
                "nesting",
                format!("an attribute or type is nested more than {} deep", limits::NESTING),
            )
            .into())
        } else if self.bytes() > GROWTH + 4 * own_bytes {
            Err(Diagnostic::error(
                "too-large",
                "an attribute or type repeats its parts so often that its text would be over 256 MiB",
            )
            .into())
        } else {
            Ok(())
        }
    }
}

/// The extents of some nodes in full, at a cost that does not grow with the context.
#[derive(Default)]
pub(crate) struct Extents {
    known: FxHashMap<Node, Extent>,
    own_bytes: u64,
}

impl Extents {
    /// The extent of `root`. Each node within it that was not met before is shown to `visit`.
    pub fn measure(
        &mut self,
        context: &Context,
        root: Node,
        mut visit: impl FnMut(Node),
    ) -> Result<Extent, Box<Diagnostic>> {
        let (known, mut nodes, mut next) = (&mut self.known, Vec::new(), 0);
        let mut meet = |nodes: &mut Vec<Node>, node| {
            known.entry(node).or_insert_with(|| {
                nodes.push(node);
                Extent::default()
            });
        };
        meet(&mut nodes, root);
        while let Some(&node) = nodes.get(next) {
            visit(node);
            context.entry(node).for_each_part(context, &mut |part| meet(&mut nodes, part));
            next += 1;
        }
        nodes.sort_unstable_by_key(|node| node.0);
        for node in nodes {
            let mut whole = Extent::own(context.entry(node));
            self.own_bytes += whole.bytes();
            context.entry(node).for_each_part(context, &mut |part| whole.add(known[&part]));
            known.insert(node, whole);
        }
        known[&root].check(self.own_bytes).map(|()| known[&root])
    }
}

/// What one pass over a context finds of each node.
#[derive(Clone, Copy)]
pub(crate) struct Measure {
    /// With no aliases at all.
    in_full: Extent,
    /// With aliases for its parts, if they were asked for.
    pub spelled_out: Extent,
    /// 0 if neither it nor a part has an alias, and otherwise more than that of any part.
    pub height: u32,
    /// 0 if it has no alias, and otherwise one more than the index of its stem.
    pub stem: u16,
}

pub(crate) struct Measures<'a> {
    /// How aliases begin, and whether they are for types.
    pub stems: Vec<(&'a [u8], bool)>,
    nodes: Vec<Measure>,
    own_bytes: u64,
}

impl<'a> Measures<'a> {
    pub fn of(context: &'a Context, aliases: bool) -> Self {
        let (mut nodes, mut own_bytes) = (Vec::<Measure>::with_capacity(context.entries().len()), 0);
        let mut stems = Vec::new();
        for entry in context.entries() {
            let (own, takes_aliases) = (Extent::own(entry), entry.takes_aliases());
            let stem =
                alias_stem(context, entry).filter(|_| aliases).map(|stem| (stem, matches!(entry, Entry::Type(_))));
            let stem = stem.map_or(0, |stem| {
                let index = stems.iter().position(|known| *known == stem).unwrap_or(stems.len());
                stems.extend((index == stems.len()).then_some(stem));
                u16::try_from(index + 1).unwrap_or(0)
            });
            let mut whole = Measure { in_full: own, spelled_out: own, height: 0, stem };
            entry.for_each_part(context, &mut |part| {
                let part = &nodes[part.index()];
                whole.in_full.add(part.in_full);
                if takes_aliases {
                    whole.spelled_out.add(if part.stem != 0 { Extent::ALIAS } else { part.spelled_out });
                    whole.height = whole.height.max(part.height);
                } else {
                    whole.spelled_out.add(part.in_full);
                }
            });
            whole.height += u32::from(whole.height > 0 || stem != 0);
            own_bytes += own.bytes();
            nodes.push(whole);
        }
        Self { stems, nodes, own_bytes }
    }

    #[inline]
    pub fn get(&self, node: Node) -> Measure {
        self.nodes[node.index()]
    }

    #[inline]
    pub fn check(&self, node: Node) -> Result<(), Box<Diagnostic>> {
        self.get(node).spelled_out.check(self.own_bytes)
    }
}

impl Entry {
    /// Whether its parts may be printed as aliases.
    pub(super) fn takes_aliases(&self) -> bool {
        !matches!(self, Self::Attr(AttrKind::Text(text)) | Self::Type(TypeKind::Text(text)) if !text.takes_aliases)
    }
}
