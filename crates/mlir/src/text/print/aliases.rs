//! Choosing the aliases, with the names and in the order that MLIR gives them.

use super::Measures;
use crate::model::{Attr, AttrKind, Context, Entry, Module, Node, Op, Step, TypeKind};
use irloom_base::Emit;
use std::collections::BTreeMap;

/// A tuple with more types than this gets an alias.
const LONGEST_PLAIN_TUPLE: usize = 16;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Use {
    #[default]
    None,
    /// Only the locations of operations need it, and those may be defined after them.
    Late,
    Early,
}

/// The attributes and types that the text of a module shows.
pub(super) struct Usage<'a> {
    context: &'a Context,
    uses: Vec<Use>,
    /// In the order in which they were first met.
    in_order: Vec<Node>,
    stack: Vec<Node>,
}

impl<'a> Usage<'a> {
    pub fn of(module: &'a Module, locations: bool) -> Self {
        let (context, ir) = (&module.context, &module.ir);
        let mut usage =
            Self { context, uses: vec![Use::None; context.entries().len()], in_order: Vec::new(), stack: Vec::new() };
        for step in ir.walk() {
            match step {
                Step::Op(op) => {
                    if locations {
                        usage.visit(ir.location(op).into(), Use::Late);
                    }
                    if ir.regions(op).is_empty() {
                        usage.visit_op(module, op);
                    }
                }
                Step::EndOp(op) => usage.visit_op(module, op),
                Step::Block(block) => {
                    for argument in ir.arguments(block) {
                        usage.visit(ir.value_type(argument.value).into(), Use::Early);
                        if locations {
                            usage.visit(argument.location.into(), Use::Early);
                        }
                    }
                }
                Step::Region(_) | Step::EndRegion(_) => {}
            }
        }
        usage
    }

    /// In the order of their ids.
    pub fn nodes(&self) -> impl Iterator<Item = Node> {
        (0..).map(Node).zip(&self.uses).filter(|(_, how)| **how != Use::None).map(|(node, _)| node)
    }

    #[inline]
    fn visit_op(&mut self, module: &Module, op: Op) {
        let ir = &module.ir;
        ir.operands(op)
            .iter()
            .copied()
            .chain(ir.results(op))
            .for_each(|value| self.visit(ir.value_type(value).into(), Use::Early));
        let dictionaries = [ir.properties(op).unwrap_or(Attr::EMPTY_DICTIONARY), ir.attributes(op)];
        if dictionaries.iter().any(|&dictionary| self.uses[Node::from(dictionary).index()] < Use::Early) {
            // MLIR meets the entries of both in the order of their names.
            if !dictionaries.contains(&Attr::EMPTY_DICTIONARY) {
                let mut entries = dictionaries.map(|dictionary| self.context.dictionary(dictionary)).concat();
                entries.sort_by_key(|entry| self.context.bytes(entry.0));
                entries.iter().for_each(|entry| self.visit(entry.1.into(), Use::Early));
            }
            dictionaries.into_iter().for_each(|dictionary| self.visit(dictionary.into(), Use::Early));
        }
    }

    #[inline]
    fn visit(&mut self, node: Node, how: Use) {
        if self.uses[node.index()] < how {
            self.visit_anew(node, how);
        }
    }

    fn visit_anew(&mut self, node: Node, how: Use) {
        self.stack.push(node);
        while let Some(node) = self.stack.pop() {
            let before = self.uses[node.index()];
            if before >= how {
                continue;
            }
            self.uses[node.index()] = how;
            self.in_order.extend((before == Use::None).then_some(node));
            let (entry, first) = (self.context.entry(node), self.stack.len());
            if entry.takes_aliases() {
                entry.for_each_part(self.context, &mut |part| {
                    if self.uses[part.index()] < how {
                        self.stack.push(part);
                    }
                });
                self.stack[first..].reverse();
            }
        }
    }
}

pub(super) fn alias_stem<'a>(context: &'a Context, entry: &'a Entry) -> Option<&'a [u8]> {
    match entry {
        Entry::Attr(AttrKind::Location(_)) => Some(b"loc"),
        Entry::Attr(AttrKind::AffineMap(_)) => Some(b"map"),
        Entry::Attr(AttrKind::IntegerSet(_)) => Some(b"set"),
        Entry::Attr(AttrKind::Distinct { referenced, .. }) if *referenced != Attr::UNIT => Some(b"distinct"),
        Entry::Type(TypeKind::Tuple(types)) if types.len() > LONGEST_PLAIN_TUPLE => Some(b"tuple"),
        Entry::Attr(AttrKind::Text(text)) | Entry::Type(TypeKind::Text(text)) => {
            text.alias.map(|alias| context.bytes(alias))
        }
        Entry::Attr(AttrKind::Encoded(encoded)) | Entry::Type(TypeKind::Encoded(encoded)) => {
            encoded.encoding.alias.as_deref().map(str::as_bytes)
        }
        _ => None,
    }
}

#[derive(Default)]
pub(super) struct Aliases<'a> {
    /// For each node, one more than the index of its stem, or 0, and its number.
    names: Vec<(u32, u32)>,
    /// Each stem, and whether it is for types.
    stems: Vec<(&'a [u8], bool)>,
    /// What is defined before the operations and after them.
    pub early: Vec<Node>,
    pub late: Vec<Node>,
}

impl<'a> Aliases<'a> {
    pub fn choose(usage: &Usage<'a>, measures: &Measures<'a>) -> Self {
        let name = |(index, &how): (usize, &Use)| {
            (if how == Use::None { 0 } else { measures.get(Node(index as u32)).stem.into() }, 0)
        };
        let mut aliases = Self {
            names: usage.uses.iter().enumerate().map(name).collect(),
            stems: measures.stems.clone(),
            ..Self::default()
        };
        let order = |&(stem, is_type): &(&'a [u8], bool)| (!is_type, stem);
        let rank = |stem| aliases.stems.iter().filter(|other| order(other) < order(stem)).count() as u32;
        let ranks: Vec<_> = aliases.stems.iter().map(rank).collect();
        // An alias is defined after those that it refers to, which have a lower height.
        let mut groups: BTreeMap<_, Vec<Node>> = BTreeMap::new();
        for (node, measure) in
            usage.in_order.iter().map(|&node| (node, measures.get(node))).filter(|(_, measure)| measure.stem != 0)
        {
            groups.entry((measure.height, ranks[usize::from(measure.stem) - 1])).or_default().push(node);
        }
        let mut counts = vec![0; aliases.stems.len() + 1];
        for node in groups.into_values().flatten() {
            let (stem, number) = &mut aliases.names[node.index()];
            *number = counts[*stem as usize];
            counts[*stem as usize] += 1;
            if usage.uses[node.index()] == Use::Late { &mut aliases.late } else { &mut aliases.early }.push(node);
        }
        aliases
    }

    #[inline]
    pub fn has(&self, node: Node) -> bool {
        self.names.get(node.index()).is_some_and(|name| name.0 != 0)
    }

    /// Appends the alias of `node`, if it has one.
    #[inline]
    pub fn put(&self, node: Node, out: &mut Vec<u8>) -> bool {
        let Some(&(stem @ 1.., number)) = self.names.get(node.index()) else { return false };
        let (stem, is_type) = self.stems[stem as usize - 1];
        out.push(if is_type { b'!' } else { b'#' });
        out.extend_from_slice(stem);
        if stem.last().is_some_and(u8::is_ascii_digit) {
            out.push(b'_');
        }
        if number > 0 {
            out.put_int(number);
        }
        true
    }
}
