//! Which blocks of a region dominate which, by the algorithm of Lengauer and Tarjan, without recursion.

use crate::model::{Ir, Region};

const NONE: u32 = u32::MAX;

/// What the algorithm keeps for a reachable block, under its number in a depth-first walk.
#[derive(Clone, Copy)]
struct Vertex {
    /// The block's position in its region.
    position: u32,
    parent: u32,
    semi: u32,
    dominator: u32,
    /// The forest of the blocks that are done, with its paths compressed.
    ancestor: u32,
    label: u32,
    /// The list of the vertices whose semidominator this is, and this one's link in such a list.
    bucket: u32,
    next_in_bucket: u32,
    /// The list of its incoming edges.
    first_edge: u32,
}

/// The dominator tree of one region. One value can serve many regions in turn.
#[derive(Default)]
pub(super) struct Dominators {
    /// For each block, where its subtree starts in a walk of the tree, and its size: 0 if it cannot be reached.
    subtrees: Vec<(u32, u32)>,
    vertices: Vec<Vertex>,
    numbers: Vec<u32>,
    /// The source of each edge, and the next edge with the same target.
    edges: Vec<(u32, u32)>,
    stack: Vec<(u32, u32)>,
}

impl Dominators {
    pub fn is_reachable(&self, block: usize) -> bool {
        self.subtrees[block].1 > 0
    }

    /// Whether every path from the entry to the reachable block `below` goes through `above`.
    pub fn dominates(&self, above: usize, below: usize) -> bool {
        let (start, size) = self.subtrees[above];
        self.subtrees[below].0.wrapping_sub(start) < size
    }

    pub fn compute(&mut self, ir: &Ir, region: Region) {
        self.search(ir, region);
        for vertex in (1..self.vertices.len()).rev() {
            self.find_semidominator(vertex);
        }
        let (vertices, subtrees) = (&mut self.vertices, &mut self.subtrees);
        for vertex in 1..vertices.len() {
            if vertices[vertex].dominator != vertices[vertex].semi {
                vertices[vertex].dominator = vertices[vertices[vertex].dominator as usize].dominator;
            }
        }
        subtrees.clear();
        subtrees.resize(self.numbers.len(), (0, 0));
        let dominator_position = |vertex: &Vertex| vertices[vertex.dominator as usize].position as usize;
        vertices.iter().for_each(|vertex| subtrees[vertex.position as usize].1 = 1);
        vertices
            .iter()
            .skip(1)
            .rev()
            .for_each(|vertex| subtrees[dominator_position(vertex)].1 += subtrees[vertex.position as usize].1);
        // A dominator comes before what it dominates. `numbers` now holds how much of each subtree is given out.
        self.numbers.fill(1);
        for vertex in vertices.iter().skip(1) {
            let (above, position) = (dominator_position(vertex), vertex.position as usize);
            subtrees[position].0 = subtrees[above].0 + self.numbers[above];
            self.numbers[above] += subtrees[position].1;
        }
    }

    fn search(&mut self, ir: &Ir, region: Region) {
        let blocks = ir.blocks(region);
        self.vertices.clear();
        self.edges.clear();
        self.numbers.clear();
        self.numbers.resize(blocks.len(), NONE);
        self.stack.push((0, 0));
        while let Some((position, source)) = self.stack.pop() {
            let number = &mut self.numbers[position as usize];
            if *number == NONE {
                *number = self.vertices.len() as u32;
                let (semi, label) = (*number, *number);
                self.vertices.push(Vertex {
                    position,
                    parent: source,
                    semi,
                    dominator: 0,
                    ancestor: NONE,
                    label,
                    bucket: NONE,
                    next_in_bucket: NONE,
                    first_edge: NONE,
                });
                let successors = ir.last_op(blocks[position as usize]).map_or(&[][..], |last| ir.successors(last));
                let within = successors.iter().filter(|&&block| ir.parent_region(block) == Some(region));
                self.stack.extend(within.map(|&block| (ir.block_index(block) as u32, semi)));
            }
            let target = &mut self.vertices[*number as usize];
            self.edges.push((source, std::mem::replace(&mut target.first_edge, self.edges.len() as u32)));
        }
    }

    fn find_semidominator(&mut self, vertex: usize) {
        let mut edge = self.vertices[vertex].first_edge;
        while let Some(&(source, next)) = self.edges.get(edge as usize) {
            let lowest = self.lowest_above(source);
            self.vertices[vertex].semi = self.vertices[vertex].semi.min(self.vertices[lowest as usize].semi);
            edge = next;
        }
        let Vertex { semi, parent, .. } = self.vertices[vertex];
        self.vertices[vertex].next_in_bucket =
            std::mem::replace(&mut self.vertices[semi as usize].bucket, vertex as u32);
        self.vertices[vertex].ancestor = parent;
        let mut waiting = std::mem::replace(&mut self.vertices[parent as usize].bucket, NONE);
        while waiting != NONE {
            let lowest = self.lowest_above(waiting);
            let lowest_semi = self.vertices[lowest as usize].semi;
            let entry = &mut self.vertices[waiting as usize];
            entry.dominator = if lowest_semi < entry.semi { lowest } else { parent };
            waiting = entry.next_in_bucket;
        }
    }

    /// The vertex with the lowest semidominator on the forest's path to `vertex`, without the root.
    fn lowest_above(&mut self, vertex: u32) -> u32 {
        let (vertices, mut top) = (&mut self.vertices, vertex);
        while let ancestor = vertices[top as usize].ancestor
            && vertices.get(ancestor as usize).is_some_and(|above| above.ancestor != NONE)
        {
            self.stack.push((top, ancestor));
            top = ancestor;
        }
        while let Some((lower, upper)) = self.stack.pop() {
            let (upper, lower) = (vertices[upper as usize], lower as usize);
            if vertices[upper.label as usize].semi < vertices[vertices[lower].label as usize].semi {
                vertices[lower].label = upper.label;
            }
            vertices[lower].ancestor = upper.ancestor;
        }
        vertices[vertex as usize].label
    }
}
