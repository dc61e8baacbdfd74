//! Numbering values, and finding the predecessors of blocks.

use crate::model::{Block, Ir, Owner, Region, Value};
use cranelift_entity::EntityRef;
use irloom_base::Emit;

const ARGUMENT: u32 = 1;
const ONE_OF_SEVERAL: u32 = 2;
const NAMED: u32 = 4;
const FLAG_BITS: u32 = 3;

pub(super) struct Names {
    /// For each value, its number and the flags above.
    values: Vec<u32>,
    /// The positions of the blocks that branch to each block, in order.
    predecessors: Vec<u32>,
    predecessor_ends: Vec<u32>,
}

impl Names {
    /// MLIR numbers all of a region before the regions within it, and those from the last to the first.
    pub fn new(ir: &Ir) -> Self {
        let (mut values, mut edges) = (vec![0; ir.values.len()], Vec::new());
        let mut pending: Vec<Region> = ir.parent_region(Ir::TOP).into_iter().collect();
        let (mut next_value, mut next_argument) = (0, 0);
        let take = |counter: &mut u32, flags| (std::mem::replace(counter, *counter + 1) << FLAG_BITS) | NAMED | flags;
        while let Some(region) = pending.pop() {
            for (position, &block) in ir.blocks(region).iter().enumerate() {
                for argument in ir.arguments(block) {
                    values[argument.value.index()] =
                        if position == 0 { take(&mut next_argument, ARGUMENT) } else { take(&mut next_value, 0) };
                }
                for op in ir.ops(block) {
                    let data = ir.op(op);
                    match &mut values[data.results.range()] {
                        [] => {}
                        [only] => *only = take(&mut next_value, 0),
                        several => several.fill(take(&mut next_value, ONE_OF_SEVERAL)),
                    }
                    if data.links != 0 {
                        edges.extend(ir.successors(op).iter().map(|&target| (target, position as u32)));
                        pending.extend_from_slice(ir.regions(op));
                    }
                }
            }
        }
        let (mut predecessors, mut predecessor_ends) = (vec![0; edges.len()], vec![0; ir.blocks.len() + 1]);
        edges.iter().for_each(|(target, _)| predecessor_ends[target.index() + 1] += 1);
        (1..predecessor_ends.len()).for_each(|index| predecessor_ends[index] += predecessor_ends[index - 1]);
        for (target, source) in edges {
            let end = &mut predecessor_ends[target.index()];
            predecessors[*end as usize] = source;
            *end += 1;
        }
        Self { values, predecessors, predecessor_ends }
    }

    pub fn predecessors(&self, block: Block) -> &[u32] {
        let start = block.index().checked_sub(1).map_or(0, |before| self.predecessor_ends[before]);
        &self.predecessors[start as usize..self.predecessor_ends[block.index()] as usize]
    }

    /// Appends the name that a value shares with the other results of its operation.
    #[inline]
    pub fn put_stem(&self, value: Value, out: &mut Vec<u8>) {
        let name = self.values[value.index()];
        match name & (NAMED | ARGUMENT) {
            NAMED => out.push(b'%'),
            0 => return out.put("%undefined"),
            _ => out.put("%arg"),
        }
        out.put_int(name >> FLAG_BITS);
    }

    #[inline]
    pub fn put_use(&self, ir: &Ir, value: Value, out: &mut Vec<u8>) {
        self.put_stem(value, out);
        if self.values[value.index()] & ONE_OF_SEVERAL != 0
            && let Owner::Op(op) = ir.owner(value)
        {
            out.push(b'#');
            out.put_int(value.as_u32() - ir.op(op).results.start);
        }
    }
}
