//! Links the command at a fixed address on Linux. The loader would otherwise adjust some 30,000 pointers at every
//! start, most of them in the tables that searching needs, and that is a sixth of the time for a small file.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = |part: &str| std::env::var(format!("CARGO_CFG_TARGET_{part}")).unwrap_or_default();
    if target("OS") == "linux" && target("ENV") == "gnu" && !target("FEATURE").contains("crt-static") {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
}
