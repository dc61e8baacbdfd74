//! The `irloom` command.

#[global_allocator]
static ALLOCATOR: irloom_cli::Allocator = irloom_cli::Allocator;

fn main() -> std::process::ExitCode {
    irloom_cli::grow_heaps_in_large_steps();
    irloom_cli::run(std::env::args_os().collect()).into()
}
