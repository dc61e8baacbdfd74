//! The second half of the layout: coordinates. Edges bend only between rows, so none passes through a block.

use super::Graph;
use super::rows::{ABOVE, BELOW, Rows};
use crate::Report;
use std::ops::Range;

const PLACING_SWEEPS: usize = 24;
const BLOCK_MARGIN: f64 = 14.0;
const LANE_MARGIN: f64 = 7.0;
/// The least and the most room between two rows.
const ROW_GAP: (f64, f64) = (44.0, 160.0);
/// How much harder a lane holds its place than a block, which keeps long edges straight.
const LANE_WEIGHT: f64 = 4.0;

#[derive(Clone, Copy)]
pub struct Size {
    pub width: f64,
    pub height: f64,
}

/// The way of one edge, as distances from the left.
pub struct Route {
    /// Where it leaves the bottom of its block.
    pub start: f64,
    /// The rows that it passes, and where, in the order of travel.
    pub lanes: Vec<(usize, f64)>,
    /// Where it enters the top of its block.
    pub end: f64,
}

pub struct Layout {
    pub size: Size,
    /// The row and the left side of each block. Blocks start at the top of their row.
    pub blocks: Vec<(usize, f64)>,
    /// The top and bottom of each row.
    pub rows: Vec<Range<f64>>,
    pub routes: Vec<Route>,
}

/// The middle of each slot, given the room that it needs to either side.
fn middles(rows: &Rows, reach: &[f64], blocks: usize) -> Vec<f64> {
    let mut middles = vec![0.0; reach.len()];
    for side in [BELOW, ABOVE].into_iter().cycle().take(PLACING_SWEEPS) {
        for row in rows.sweep(side) {
            // Slots that push each other form a run, which moves as one: (weighted shifts, weight, length).
            let mut runs: Vec<(f64, f64, usize)> = Vec::new();
            let (mut packed, mut filled) = (Vec::new(), 0.0);
            for &index in &rows.rows[row] {
                let slot = &rows.slots[index];
                let mut near: Vec<f64> = slot.links[side].iter().map(|&other| middles[other]).collect();
                near.sort_by(f64::total_cmp);
                let (wish, weight) = match (near.len(), slot.turns[side]) {
                    (0, Some(block)) => (middles[block], 0.01),
                    (0, None) => (middles[index], 0.1),
                    (n, _) => ((near[(n - 1) / 2] + near[n / 2]) / 2.0, 1.0),
                };
                let straight = index >= blocks && slot.links[side].iter().any(|&other| other >= blocks);
                let weight = if straight { LANE_WEIGHT } else { weight };
                packed.push(filled + reach[index]);
                let mut run = ((wish - filled - reach[index]) * weight, weight, 1);
                filled += 2.0 * reach[index];
                while let Some(last) = runs.pop_if(|last| last.0 / last.1 > run.0 / run.1) {
                    run = (run.0 + last.0, run.1 + last.1, run.2 + last.2);
                }
                runs.push(run);
            }
            let shifts = runs.iter().flat_map(|run| std::iter::repeat_n(run.0 / run.1, run.2));
            for ((&index, packed), shift) in rows.rows[row].iter().zip(packed).zip(shifts) {
                middles[index] = packed + shift;
            }
        }
    }
    let left = middles.iter().zip(reach).map(|(middle, reach)| middle - reach).fold(f64::INFINITY, f64::min);
    middles.iter().map(|middle| middle - left + BLOCK_MARGIN).collect()
}

impl Layout {
    pub fn new(graph: &Graph, sizes: &[Size]) -> Result<Self, Report> {
        let rows = Rows::new(graph)?;
        let mut reach: Vec<f64> = sizes.iter().map(|size| size.width / 2.0 + BLOCK_MARGIN).collect();
        reach.resize(rows.slots.len(), LANE_MARGIN);
        let middles = middles(&rows, &reach, sizes.len());
        let blocks: Vec<_> =
            sizes.iter().enumerate().map(|(at, size)| (rows.slots[at].row, middles[at] - size.width / 2.0)).collect();

        let mut routes = Vec::new();
        let mut ports = vec![[Vec::new(), Vec::new()]; sizes.len()];
        for (index, (edge, lanes)) in graph.edges.iter().zip(&rows.lanes).enumerate() {
            let mut lanes: Vec<_> = lanes.clone().map(|lane| (rows.slots[lane].row, middles[lane])).collect();
            let is_back = blocks[edge.to].0 <= blocks[edge.from].0;
            if is_back {
                lanes.reverse();
            }
            for (side, block, lane, other) in
                [(BELOW, edge.from, lanes.first(), edge.to), (ABOVE, edge.to, lanes.last(), edge.from)]
            {
                let offset = lane.map_or(middles[other], |lane| lane.1) - middles[block];
                // Turns take the outer ports, the tightest outermost, so that they nest.
                let key = if is_back { (offset.signum(), -offset) } else { (0.0, offset) };
                ports[block][side].push((key, index));
            }
            routes.push(Route { start: 0.0, lanes, end: 0.0 });
        }
        for (block, sides) in ports.iter_mut().enumerate() {
            for (side, ports) in sides.iter_mut().enumerate() {
                ports.sort_by(|a, b| a.partial_cmp(b).expect("the offsets are finite"));
                for (place, &(_, edge)) in ports.iter().enumerate() {
                    let port = if side == ABOVE { &mut routes[edge].end } else { &mut routes[edge].start };
                    *port = blocks[block].1 + sizes[block].width * (place as f64 + 0.5) / ports.len() as f64;
                }
            }
        }

        let (mut bands, mut top) = (Vec::new(), ROW_GAP.0);
        for row in &rows.rows {
            let height = row.iter().filter_map(|&slot| sizes.get(slot)).map(|size| size.height).fold(0.0, f64::max);
            bands.push(top..top + height);
            // Edges that go far sideways need more room to be told apart.
            let mut sideways = 0.0_f64;
            for &slot in row {
                for &other in &rows.slots[slot].links[BELOW] {
                    sideways = sideways.max((middles[slot] - middles[other]).abs());
                }
            }
            top += height + (sideways / 6.0).clamp(ROW_GAP.0, ROW_GAP.1);
        }
        let right = middles.iter().zip(&reach).map(|(middle, reach)| middle + reach).fold(0.0, f64::max);
        Ok(Self { size: Size { width: right + BLOCK_MARGIN, height: top }, blocks, rows: bands, routes })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_overlaps_a_block() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in 1..50 {
            let (mut graph, mut sizes) = (Graph::new("f"), Vec::new());
            for _ in 0..count {
                graph.add_block("", Vec::new());
                sizes.push(Size { width: 20.0 + 300.0 * random.f64(), height: 20.0 });
            }
            (0..2 * count).for_each(|_| graph.add_edge(random.usize(..count), random.usize(..count), ""));
            let layout = Layout::new(&graph, &sizes).unwrap();
            for (index, &(row, left)) in layout.blocks.iter().enumerate() {
                let right = left + sizes[index].width;
                assert!(left >= 0.0 && right <= layout.size.width);
                let within = |place: &&(usize, f64)| place.0 == row && (left..=right).contains(&place.1);
                let lanes = layout.routes.iter().flat_map(|route| &route.lanes);
                assert_eq!(layout.blocks.iter().chain(lanes).filter(within).count(), 1);
            }
        }
    }
}
