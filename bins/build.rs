//! Has the linker keep one of each set of identical functions, since crates repeat each other's generic ones.

use std::env;
use std::path::Path;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |name, value| env::var(name).is_ok_and(|actual| actual == value);
    if is("PROFILE", "release") && is("TARGET", "x86_64-unknown-linux-gnu") && links_with_lld() {
        println!("cargo::rustc-link-arg-bins=-Wl,--icf=all");
    }
}

/// Rust's own releases bring lld and use it, unless the user has set up linking otherwise. A distribution's Rust uses
/// GNU ld, which would refuse the option.
fn links_with_lld() -> bool {
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    if flags.contains("link") || env::var_os("RUSTC_LINKER").is_some() {
        return false;
    }
    let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_default());
    rustc
        .args(["--print", "target-libdir"])
        .output()
        .is_ok_and(|output| {
            let libraries = String::from_utf8_lossy(&output.stdout);
            Path::new(libraries.trim())
                .with_file_name("bin/gcc-ld")
                .exists()
        })
}
