//! The `irloom` command.

fn main() -> std::process::ExitCode {
    irloom_cli::run(std::env::args_os().collect()).into()
}
