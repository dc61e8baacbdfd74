//! Orders in which to visit blocks.

use crate::{BlockId, Body};

/// The reachable blocks, each before its successors except along an edge that closes a cycle.
pub fn reverse_postorder(body: &Body) -> Vec<BlockId> {
    let (mut order, mut is_found) = (Vec::new(), vec![false; body.blocks().len()]);
    let mut pending: Vec<_> = body.blocks().take(1).map(|entry| (entry, false)).collect();
    while let Some((block, is_done)) = pending.pop() {
        if is_done {
            order.push(block);
        } else if !std::mem::replace(&mut is_found[block.0 as usize], true) {
            pending.push((block, true));
            pending.extend(body.successors(block).rev().map(|next| (next, false)));
        }
    }
    order.reverse();
    order
}
