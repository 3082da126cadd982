//! Decides whether the command carries the driver's library: release builds do, unless told otherwise.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-env-changed=TACHYLITE_EMBED_LIBRARY");
    println!("cargo::rustc-check-cfg=cfg(embed_library)");
    let is_release = var("PROFILE").is_ok_and(|profile| profile == "release");
    if var("TACHYLITE_EMBED_LIBRARY").map_or(is_release, |choice| choice == "1") {
        println!("cargo::rustc-cfg=embed_library");
    }
}
