//! What a parser finds in a source, and a lexer cannot: its definitions and its regions.

use crate::symbols::Kind;
use crate::wire::{Reader, Writer};
use irloom::base::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Block,
    Function,
    /// A namespace, module, class, trait or `impl`, whose name qualifies those in it.
    Container,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub span: Span,
    pub role: Role,
    /// Empty for a block.
    pub name: Span,
    /// The index of the region around it.
    pub parent: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// Where each defined name starts, in order.
    pub definitions: Vec<(u32, Kind)>,
    /// In order, and each after its parent.
    pub regions: Vec<Region>,
}

impl Outline {
    pub(super) fn define(&mut self, start: u32, kind: Kind) {
        self.definitions.push((start, kind));
    }

    pub(super) fn add_block(&mut self, span: Span) {
        self.add_region(span, Role::Block, Span::at(0));
    }

    pub(super) fn add_region(&mut self, span: Span, role: Role, name: Span) {
        self.regions.push(Region { span, role, name, parent: None });
    }

    /// Puts things in order, once all are there.
    pub(super) fn finish(&mut self) {
        self.definitions.sort_by_key(|&(start, _)| start);
        self.definitions.dedup_by_key(|&mut (start, _)| start);
        self.regions.sort_by_key(|region| (region.span.start, std::cmp::Reverse(region.span.end)));
        let mut open = Vec::<(u32, u32)>::new();
        for (index, region) in self.regions.iter_mut().enumerate() {
            while open.pop_if(|&mut (_, end)| end <= region.span.start).is_some() {}
            region.parent = open.last().map(|&(index, _)| index);
            open.push((index as u32, region.span.end));
        }
    }

    pub fn is_definition(&self, start: u32) -> bool {
        self.definitions.binary_search_by_key(&start, |&(start, _)| start).is_ok()
    }

    /// The regions around an offset, with their indices, from the innermost outward.
    pub fn around(&self, offset: u32) -> impl Iterator<Item = (u32, &Region)> {
        let last_begun = (self.regions.partition_point(|region| region.span.start <= offset) as u32).checked_sub(1);
        std::iter::successors(last_begun, |&index| self.regions[index as usize].parent)
            .map(|index| (index, &self.regions[index as usize]))
            .filter(move |(_, region)| offset < region.span.end)
    }

    pub fn function_at(&self, offset: u32) -> Option<Span> {
        self.around(offset).find(|(_, region)| region.role == Role::Function).map(|(_, region)| region.name)
    }

    /// Writes what a search needs, which is neither kinds nor blocks.
    pub fn encode(&self, out: &mut Writer) {
        out.u32(self.definitions.len() as u32);
        self.definitions.iter().for_each(|&(start, _)| out.u32(start));
        for Region { span, role, name, .. } in self.regions.iter().filter(|region| region.role != Role::Block) {
            out.u8(u8::from(*role == Role::Function));
            [span.start, span.end, name.start, name.end].into_iter().for_each(|offset| out.u32(offset));
        }
    }

    pub fn decode(mut bytes: Reader) -> Option<Self> {
        let mut outline = Self::default();
        for _ in 0..bytes.u32()? {
            outline.define(bytes.u32()?, Kind::Name);
        }
        while let Some(is_function) = bytes.u8() {
            let mut span = || Some(Span { start: bytes.u32()?, end: bytes.u32()? });
            outline.add_region(span()?, if is_function == 1 { Role::Function } else { Role::Container }, span()?);
        }
        outline.finish();
        Some(outline)
    }
}
