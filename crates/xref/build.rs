//! Gives the index its version.

fn main() {
    println!("cargo::rustc-env=SOURCE_DIGEST=0");
    println!("cargo::rerun-if-changed=build.rs");
}
