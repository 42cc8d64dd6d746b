//! A hook starts on every tool call, and loading the program is most of its time. This makes the loading cheap.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |name: &str, value: &str| var(name).is_ok_and(|found| found == value);
    let is_static = var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") && !is_static {
        // At a fixed address, the loader need not copy and patch the tables of libraries that a hook never calls.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder built in, libc is the only library to load.
        println!("cargo::rustc-link-lib=static:+whole-archive,-bundle=gcc_eh");
    }
}
