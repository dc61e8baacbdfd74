//! Where output goes. LLVM IR stands for any family.

use crate::sandbox::Sandbox;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

const SOUND: &str = "@g = global i8 0\n";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("sound.ll", SOUND);
    sandbox.write("broken.ll", "@g = ");
    sandbox
}

#[test]
fn a_failed_run_leaves_the_folder_as_it_was() {
    let sandbox = sandbox();
    sandbox.write("old", "precious");
    for words in ["dis broken.ll -o old", "dis broken.ll -o new", "as broken.ll -o old", "as broken.ll"] {
        sandbox.run(words).exits(1);
    }
    assert_eq!(sandbox.read("old"), b"precious");
    assert_eq!(sandbox.names(), ["broken.ll", "old", "sound.ll"]);
}

#[test]
fn a_replaced_file_keeps_its_permissions_and_its_links() {
    let sandbox = sandbox();
    sandbox.write("real/out.ll", "old");
    fs::set_permissions(sandbox.path("real/out.ll"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real/out.ll", sandbox.path("link.ll")).unwrap();
    sandbox.run("dis sound.ll -o link.ll").exits(0);
    assert!(sandbox.path("link.ll").is_symlink() && sandbox.read("real/out.ll").ends_with(SOUND.as_bytes()));
    assert_eq!(fs::metadata(sandbox.path("real/out.ll")).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(sandbox.path("real")).unwrap().count(), 1);
}

#[test]
fn a_file_can_be_printed_over_itself_but_only_on_request() {
    let sandbox = sandbox();
    sandbox.run("dis sound.ll -o sound.ll").exits(0);
    assert!(sandbox.read("sound.ll").ends_with(SOUND.as_bytes()));
    sandbox.write("text.bc", SOUND);
    sandbox.run("as text.bc").exits(1).says("error[output-is-input]");
}

#[test]
fn devices_are_written_directly() {
    let sandbox = sandbox();
    sandbox.run("dis sound.ll -o /dev/null").exits(0);
    assert!(sandbox.run("dis sound.ll -o /dev/stdout").exits(0).text().ends_with(SOUND));
    sandbox.write("log", "earlier\n");
    let log = fs::File::options().append(true).open(sandbox.path("log")).unwrap();
    assert!(sandbox.command("dis sound.ll -o /dev/stdout").stdout(log).status().unwrap().success());
    assert!(sandbox.read("log").starts_with(b"earlier\n") && sandbox.read("log").ends_with(SOUND.as_bytes()));
}

#[test]
fn a_failed_write_names_the_output() {
    let sandbox = sandbox();
    sandbox.run("dis sound.ll -o missing/out.ll").exits(1).says("cannot write to `missing/out.ll`");
    #[cfg(target_os = "linux")]
    sandbox.run("dis sound.ll -o /dev/full").exits(1).says("error[cannot-write]");
}
