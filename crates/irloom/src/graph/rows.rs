//! The first half of the layout: the row of each block, and the order within each row.

use super::Graph;
use crate::base::limits::{DRAWN_BLOCKS, DRAWN_EDGE_ROWS};
use crate::{Diagnostic, Report};
use std::ops::Range;

const ORDERING_SWEEPS: usize = 12;
/// Indices into the pairs of a [`Slot`].
pub const ABOVE: usize = 0;
pub const BELOW: usize = 1;

/// A place in a row: a block, or a lane that an edge passes through. The blocks come first, under their own indices.
#[derive(Default)]
pub struct Slot {
    pub row: usize,
    /// The slots that it is joined to in the rows above and below.
    pub links: [Vec<usize>; 2],
    /// For a lane in which a back edge turns round, above or below: the block in its row that the edge joins.
    pub turns: [Option<usize>; 2],
}

pub struct Rows {
    pub slots: Vec<Slot>,
    /// The slots of each row, from the left.
    pub rows: Vec<Vec<usize>>,
    /// The lanes of each edge, from the top. A back edge has lanes in the rows of its own blocks too.
    pub lanes: Vec<Range<usize>>,
}

fn too_large(message: String) -> Report {
    let mut report = Report::default();
    report.push(Diagnostic::error("graph-too-large", message).with_help("DOT has no such limit"));
    report
}

/// The row of each block, such that only the edges that close a cycle fail to lead down.
fn block_rows(graph: &Graph) -> Vec<usize> {
    let count = graph.blocks.len();
    let mut successors = vec![Vec::new(); count];
    graph.edges.iter().for_each(|edge| successors[edge.from].push(edge.to));
    let (mut seen, mut postorder) = (vec![false; count], Vec::new());
    for root in 0..count {
        if std::mem::replace(&mut seen[root], true) {
            continue;
        }
        let mut path = vec![(root, successors[root].iter())];
        while let Some((block, rest)) = path.last_mut() {
            if let Some(&next) = rest.find(|&&next| !seen[next]) {
                seen[next] = true;
                path.push((next, successors[next].iter()));
            } else {
                postorder.push(*block);
                path.pop();
            }
        }
    }
    let (mut rows, mut placed) = (vec![0; count], vec![false; count]);
    for &block in postorder.iter().rev() {
        placed[block] = true;
        for &next in successors[block].iter().filter(|&&next| !placed[next]) {
            rows[next] = rows[next].max(rows[block] + 1);
        }
    }
    rows
}

impl Rows {
    pub fn new(graph: &Graph) -> Result<Self, Report> {
        let count = graph.blocks.len();
        if count > DRAWN_BLOCKS {
            return Err(too_large(format!("the graph has {count} blocks, and at most {DRAWN_BLOCKS} are drawn")));
        }
        let row_of = block_rows(graph);
        let entered: usize = graph.edges.iter().map(|edge| row_of[edge.from].abs_diff(row_of[edge.to]).max(1)).sum();
        if entered > DRAWN_EDGE_ROWS {
            let message =
                format!("the graph's edges span {entered} rows in all, and at most {DRAWN_EDGE_ROWS} are drawn");
            return Err(too_large(message));
        }
        let mut slots: Vec<_> = row_of.iter().map(|&row| Slot { row, ..Slot::default() }).collect();
        let mut lanes = Vec::new();
        for edge in &graph.edges {
            let (from, to, first) = (row_of[edge.from], row_of[edge.to], slots.len());
            let passed = if from < to { from + 1..to } else { to..from + 1 };
            slots.extend(passed.map(|row| Slot { row, ..Slot::default() }));
            let end = slots.len();
            let chain: Vec<_> = if from < to {
                [edge.from].into_iter().chain(first..end).chain([edge.to]).collect()
            } else {
                slots[first].turns[ABOVE] = Some(edge.to);
                slots[end - 1].turns[BELOW] = Some(edge.from);
                (first..end).collect()
            };
            for pair in chain.windows(2) {
                slots[pair[0]].links[BELOW].push(pair[1]);
                slots[pair[1]].links[ABOVE].push(pair[0]);
            }
            lanes.push(first..end);
        }
        let mut rows = vec![Vec::new(); row_of.iter().max().map_or(0, |last| last + 1)];
        slots.iter().enumerate().for_each(|(index, slot)| rows[slot.row].push(index));
        let mut all = Self { slots, rows, lanes };
        all.untangle();
        Ok(all)
    }

    /// The rows in the order of a sweep that looks to `side`.
    pub fn sweep(&self, side: usize) -> impl Iterator<Item = usize> + use<> {
        let count = self.rows.len();
        (0..count).map(move |step| if side == ABOVE { step } else { count - 1 - step })
    }

    /// Sorts each row by the mean place of its neighbours, down and up in turn, and keeps the best order.
    fn untangle(&mut self) {
        let (mut places, mut keys) = (vec![0; self.slots.len()], vec![0.0; self.slots.len()]);
        let mut best = (usize::MAX, Vec::new());
        for side in [ABOVE, BELOW].into_iter().cycle().take(ORDERING_SWEEPS) {
            for row in self.sweep(side) {
                let row = &mut self.rows[row];
                let mut last = 0.0;
                for &slot in row.iter() {
                    let links = &self.slots[slot].links[side];
                    if !links.is_empty() {
                        last = links.iter().map(|&other| places[other] as f64).sum::<f64>() / links.len() as f64;
                    }
                    keys[slot] = last;
                }
                // A turning lane goes directly beside its block, on the side where it was.
                let key = |slot: usize| match self.slots[slot].turns[side] {
                    Some(block) => (keys[block], places[block], if places[slot] < places[block] { -1 } else { 1 }),
                    None => (keys[slot], places[slot], 0),
                };
                row.sort_by(|&a, &b| key(a).partial_cmp(&key(b)).expect("the means are finite"));
                row.iter().enumerate().for_each(|(place, &slot)| places[slot] = place);
            }
            let crossings = self.crossings(&places);
            if crossings < best.0 {
                best = (crossings, self.rows.clone());
            }
        }
        self.rows = best.1;
    }

    fn crossings(&self, places: &[usize]) -> usize {
        let mut crossings = 0;
        for pair in self.rows.windows(2) {
            // A Fenwick tree of the links so far, by their lower ends, counted from the right.
            let width = pair[1].len();
            let mut ends = vec![0; width + 1];
            for &slot in &pair[0] {
                let lower = self.slots[slot].links[BELOW].iter().map(|&other| width - places[other]);
                for mut at in lower.clone().map(|end| end - 1) {
                    while at > 0 {
                        crossings += ends[at];
                        at &= at - 1;
                    }
                }
                for mut at in lower {
                    while at <= width {
                        ends[at] += 1;
                        at += at & at.wrapping_neg();
                    }
                }
            }
        }
        // A turn crosses what lies between the lane and its block.
        let turns =
            self.slots.iter().zip(places).flat_map(|(slot, place)| {
                slot.turns.into_iter().flatten().map(|block| place.abs_diff(places[block]) - 1)
            });
        crossings + turns.sum::<usize>()
    }
}
