//! Look-up in sorted lists.

/// The items that have the key `wanted`, in a list that is sorted by `key`.
pub(super) fn run_of<T, K: Ord>(sorted: &[T], wanted: K, key: impl Fn(&T) -> K) -> &[T] {
    let rest = &sorted[sorted.partition_point(|item| key(item) < wanted)..];
    &rest[..rest.partition_point(|item| key(item) == wanted)]
}
