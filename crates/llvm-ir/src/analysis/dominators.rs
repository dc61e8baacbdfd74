//! The dominator tree, by the Semi-NCA method (Georgiadis, "Linear-Time Algorithms for Dominators and Related
//! Problems", 2005).

use super::Predecessors;
use crate::{BlockId, Body};

const UNREACHED: u32 = u32::MAX;

/// A reachable block. Nodes name each other by their number in the depth-first search.
#[derive(Clone, Copy, Debug)]
struct Node {
    block: BlockId,
    /// Its parent in the search, and later its immediate dominator.
    dominator: u32,
    semi: u32,
    /// A shortcut up the search tree, and the least semidominator on the way.
    ancestor: u32,
    least: u32,
    /// A shortcut up the dominator tree, and how many levels it spans.
    jump: u32,
    jump_length: u32,
    /// How many nodes the search found from it, itself included.
    found: u32,
    /// The blocks that it dominates have the numbers `first..first + size` in a walk of the dominator tree.
    first: u32,
    size: u32,
}

/// Which blocks lie on every path from the entry to which others.
#[derive(Clone, Debug, Default)]
pub struct Dominators {
    numbers: Vec<u32>,
    nodes: Vec<Node>,
    pending: Vec<(BlockId, u32)>,
    path: Vec<u32>,
}

impl Dominators {
    /// Those of `body`.
    pub fn new(body: &Body, predecessors: &Predecessors) -> Self {
        let mut dominators = Self::default();
        dominators.compute(body, predecessors);
        dominators
    }

    /// Replaces the contents with those of `body`.
    pub fn compute(&mut self, body: &Body, predecessors: &Predecessors) {
        self.search(body);
        for number in (1..self.nodes.len()).rev() {
            let Node { block, dominator: parent, found, .. } = self.nodes[number];
            let mut semi = parent;
            for source in &predecessors[block] {
                let source = self.numbers[source.0 as usize];
                if source != UNREACHED {
                    semi = semi.min(self.least_semi(source, number as u32));
                }
            }
            (self.nodes[number].semi, self.nodes[number].least) = (semi, semi);
            self.nodes[parent as usize].found += found;
        }
        (1..self.nodes.len()).for_each(|number| self.find_dominator(number));
        self.number_tree();
    }

    /// The dominator is the nearest one of the parent's that is no later than the semidominator. Jumps of skew-binary
    /// lengths (Myers, "An Applicative Random-Access Stack", 1983) get there in logarithmic time.
    fn find_dominator(&mut self, number: usize) {
        let node = |number: u32| &self.nodes[number as usize];
        let Node { mut dominator, semi, .. } = self.nodes[number];
        while dominator > semi {
            dominator = if node(dominator).jump > semi { node(dominator).jump } else { node(dominator).dominator };
        }
        let (above, landing) = (node(dominator), node(node(dominator).jump));
        let (jump, jump_length) = if above.jump_length == landing.jump_length {
            (landing.jump, 2 * above.jump_length + 1)
        } else {
            (dominator, 1)
        };
        self.nodes[number] = Node { dominator, jump, jump_length, ..self.nodes[number] };
    }

    fn search(&mut self, body: &Body) {
        self.nodes.clear();
        self.numbers.clear();
        self.numbers.resize(body.blocks().len(), UNREACHED);
        self.pending.extend(body.blocks().next().map(|entry| (entry, 0)));
        while let Some((block, parent)) = self.pending.pop() {
            if self.numbers[block.0 as usize] == UNREACHED {
                let number = self.nodes.len() as u32;
                self.numbers[block.0 as usize] = number;
                let (semi, least) = (number, number);
                self.nodes.push(Node {
                    block,
                    dominator: parent,
                    semi,
                    ancestor: parent,
                    least,
                    jump: 0,
                    jump_length: 0,
                    found: 1,
                    first: 0,
                    size: 1,
                });
                body.successors(block).for_each(|target| self.pending.push((target, number)));
            }
        }
    }

    /// The least semidominator among `from` and its ancestors that are numbered above `current`.
    #[inline]
    fn least_semi(&mut self, from: u32, current: u32) -> u32 {
        if from <= current {
            return from;
        }
        let mut top = from;
        while self.nodes[top as usize].ancestor > current {
            self.path.push(top);
            top = self.nodes[top as usize].ancestor;
        }
        let Node { ancestor, mut least, .. } = self.nodes[top as usize];
        for step in self.path.drain(..).rev() {
            let node = &mut self.nodes[step as usize];
            least = least.min(node.least);
            (node.ancestor, node.least) = (ancestor, least);
        }
        least
    }

    /// A dominator is found before the blocks under it, so two sweeps do for a walk of the tree.
    fn number_tree(&mut self) {
        for number in (1..self.nodes.len()).rev() {
            let Node { dominator, size, .. } = self.nodes[number];
            self.nodes[number].first = self.nodes[dominator as usize].size;
            self.nodes[dominator as usize].size += size;
        }
        for number in 1..self.nodes.len() {
            self.nodes[number].first += self.nodes[self.nodes[number].dominator as usize].first;
        }
    }

    #[inline]
    fn node(&self, block: BlockId) -> Option<&Node> {
        self.nodes.get(self.numbers[block.0 as usize] as usize)
    }

    /// Whether a path leads from the entry to `block`.
    #[inline]
    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.node(block).is_some()
    }

    /// Whether every path from the entry to `block` passes `dominator`. A block dominates itself, and one that no
    /// path reaches is dominated by all.
    #[inline]
    pub fn dominates(&self, dominator: BlockId, block: BlockId) -> bool {
        let Some(block) = self.node(block) else { return true };
        self.node(dominator).is_some_and(|dominator| block.first.wrapping_sub(dominator.first) < dominator.size)
    }

    /// The nearest other block that dominates `block`. The entry and unreachable blocks have none.
    pub fn immediate(&self, block: BlockId) -> Option<BlockId> {
        self.node(block).filter(|_| block != BlockId::ENTRY).map(|node| self.nodes[node.dominator as usize].block)
    }

    /// The reachable blocks in depth-first order, which puts each after its dominators.
    pub fn reachable(&self) -> impl DoubleEndedIterator<Item = BlockId> + ExactSizeIterator {
        self.nodes.iter().map(|node| node.block)
    }

    /// Whether the depth-first search came to `block` by way of `ancestor`.
    pub(super) fn is_found_from(&self, ancestor: BlockId, block: BlockId) -> bool {
        let [first, number] = [ancestor, block].map(|block| self.numbers[block.0 as usize]);
        number != UNREACHED && self.node(ancestor).is_some_and(|node| number.wrapping_sub(first) < node.found)
    }

    pub(super) fn block_count(&self) -> usize {
        self.numbers.len()
    }
}
