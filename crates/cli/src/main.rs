//! The `irloom` command.

/// glibc grows its heaps a few pages at a time, and each step stalls the other threads. Memory that is reserved
/// and never touched costs nothing.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code)]
fn grow_heaps_in_large_steps() {
    // SAFETY: `mallopt` takes two integers, and no other thread exists yet.
    unsafe { libc::mallopt(libc::M_TOP_PAD, 64 << 20) };
}

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    grow_heaps_in_large_steps();
    irloom_cli::run(std::env::args_os().collect()).into()
}
