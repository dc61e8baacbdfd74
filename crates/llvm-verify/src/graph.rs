//! Cycles in the small graphs that some rules forbid them in.

use rustc_hash::FxHashMap;
use std::hash::Hash;

/// One node of each cycle that a search from `roots` runs into.
pub fn nodes_on_cycles<N: Copy + Eq + Hash, I: IntoIterator<Item = N>>(
    roots: impl IntoIterator<Item = N>,
    successors: impl Fn(N) -> I,
) -> Vec<N> {
    let (mut is_open, mut found) = (FxHashMap::default(), Vec::new());
    let mut pending = Vec::new();
    for root in roots {
        pending.push((root, false));
        while let Some((node, is_leaving)) = pending.pop() {
            match is_open.get(&node) {
                _ if is_leaving => _ = is_open.insert(node, false),
                Some(true) => found.push(node),
                Some(false) => {}
                None => {
                    is_open.insert(node, true);
                    pending.push((node, true));
                    pending.extend(successors(node).into_iter().map(|next| (next, false)));
                }
            }
        }
    }
    found
}
