//! Whatever befalls a run, an existing output stays whole and nothing is left beside it.

use crate::sandbox::Sandbox;
use std::fs;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Output, Stdio};

/// Each writes more than a pipe holds, and its output's name comes next.
const JOBS: [&str; 11] = [
    "as a.ll -o",
    "dis a.ll -o",
    "as a.mlir -o",
    "dis a.mlir -o",
    "as a.s -o",
    "as --link a.s -o",
    "dis a.s -o",
    "extract a.ll f -o",
    "llvm-as a.ll -o",
    "llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx900 a.s -o",
    "llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx900 -filetype=obj a.s -o",
];
const FILES: [&str; 4] = ["a.ll", "a.mlir", "a.s", "old"];

fn sandbox() -> Sandbox {
    let (sandbox, filler) = (Sandbox::new(), "x".repeat(200_000));
    sandbox.write("a.ll", format!("define void @f() \"{filler}\" {{\n  ret void\n}}"));
    sandbox.write("a.mlir", format!("\"a.b\"() {{c = \"{filler}\"}} : () -> ()"));
    sandbox.write("a.s", format!(".amdgcn_target \"amdgcn-amd-amdhsa--gfx900\"\n.data\n.ascii \"{filler}\""));
    sandbox.write("old", "precious");
    sandbox
}

#[track_caller]
fn assert_untouched(sandbox: &Sandbox, job: &str) {
    assert_eq!(sandbox.read("old"), b"precious", "{job}");
    assert_eq!(sandbox.names(), FILES, "{job}");
}

/// Runs `job` with room for a few kilobytes in a file. The system kills it in the write that goes past them, unless
/// `set_up` has that signal ignored, and then the write fails as on a full disk.
fn with_little_room(sandbox: &Sandbox, set_up: &str, job: &str, output: &str) -> Output {
    let script = format!("{set_up}\nulimit -c 0; ulimit -f 8; exec \"$0\" {job} {output}");
    Command::new("sh")
        .args(["-c", &script, env!("CARGO_BIN_EXE_irloom")])
        .current_dir(sandbox.path(""))
        .output()
        .unwrap()
}

#[test]
fn a_full_disk() {
    let sandbox = sandbox();
    for (job, output) in JOBS.into_iter().flat_map(|job| [(job, "old"), (job, "new")]) {
        let done = with_little_room(&sandbox, "trap '' XFSZ", job, output);
        let message = String::from_utf8(done.stderr).unwrap();
        assert!(done.status.code() == Some(1) && message.contains(&format!("cannot write to `{output}`")), "{message}");
        assert_untouched(&sandbox, job);
        sandbox.run(&format!("{job} /dev/full")).exits(1).says("No space left");
    }
}

#[test]
fn a_kill_in_the_middle_of_writing() {
    let sandbox = sandbox();
    let nameless = fs::File::options().write(true).custom_flags(libc::O_TMPFILE).open(sandbox.path(""));
    for (job, output) in JOBS.into_iter().flat_map(|job| [(job, "old"), (job, "new")]) {
        assert_eq!(with_little_room(&sandbox, "", job, output).status.signal(), Some(libc::SIGXFSZ), "{job}");
        // On a file system where every file needs a name, that one stays.
        for name in sandbox.names().iter().filter(|name| nameless.is_err() && name.starts_with(".irloom-")) {
            fs::remove_file(sandbox.path(name)).unwrap();
        }
        assert_untouched(&sandbox, job);
    }
}

#[test]
fn a_closed_pipe() {
    let sandbox = sandbox();
    for job in JOBS {
        let mut command = sandbox.command(&format!("{job} -"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let done = child.wait_with_output().unwrap();
        assert_eq!((done.status.code(), done.stderr), (Some(0), Vec::new()), "{job}");
    }
}

#[test]
fn a_closed_pipe_for_the_messages() {
    let sandbox = sandbox();
    for name in &FILES[..3] {
        sandbox.write(name, "\"\n) wrong");
    }
    for job in JOBS {
        let (_, writer) = std::io::pipe().unwrap();
        assert_eq!(sandbox.command(&format!("{job} old")).stderr(writer).status().unwrap().code(), Some(1), "{job}");
        assert_untouched(&sandbox, job);
    }
}

#[test]
fn an_unreadable_input() {
    const NOBODY: u32 = 65_534;
    let sandbox = sandbox();
    let set_mode =
        |name: &str, mode| fs::set_permissions(sandbox.path(name), fs::Permissions::from_mode(mode)).unwrap();
    set_mode("", 0o777);
    FILES[..3].iter().for_each(|name| set_mode(name, 0o000));
    // Root reads anything, so the command runs as a user who may not reach its folder. An open file needs no folder.
    let is_root = sandbox.path("old").metadata().unwrap().uid() == 0;
    for job in JOBS {
        let mut command = Command::new("/proc/self/fd/0");
        command.stdin(fs::File::open(env!("CARGO_BIN_EXE_irloom")).unwrap());
        command.args(job.split(' ')).arg("old").current_dir(sandbox.path(""));
        if is_root {
            command.uid(NOBODY);
        }
        let done = command.output().unwrap();
        let message = String::from_utf8(done.stderr).unwrap();
        assert!(done.status.code() == Some(1) && message.contains("Permission denied"), "{job}: {message}");
        assert_untouched(&sandbox, job);
    }
}
