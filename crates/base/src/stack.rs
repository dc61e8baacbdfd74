//! Recursion that is safe on any caller's stack.

const LEVELS_PER_STACK: u32 = 64;
const STACK_BYTES: usize = 8 << 20;

/// Runs one level of a recursion whose `depth` a limit bounds.
///
/// Every 64th level moves to a fresh stack, so input nested as deep as [`NESTING`](crate::limits::NESTING)
/// allows is read on a caller's thread of any size, in debug builds too.
#[inline]
pub fn descend<T: Send>(depth: u32, level: impl FnOnce() -> T + Send) -> T {
    if depth % LEVELS_PER_STACK == LEVELS_PER_STACK - 1 { on_fresh_stack(level) } else { level() }
}

#[cold]
#[inline(never)]
fn on_fresh_stack<T: Send>(level: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, level);
        thread.expect("the system can start a thread").join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_frames_reach_the_nesting_limit() {
        fn dive(depth: u32) -> u32 {
            let frame = std::hint::black_box([1u8; 8192]);
            if depth == crate::limits::NESTING { 0 } else { descend(depth, || dive(depth + 1)) + u32::from(frame[0]) }
        }
        assert_eq!(dive(0), crate::limits::NESTING);
    }
}
