//! Keeps the library loaded, and writes the loader's manifest beside it.

use std::{env, fs, io, path::PathBuf};

const MANIFEST: &str = include_str!("tachylite_icd.json");

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    // Thread-local destructors may run after the loader has closed the library.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");

    // Cargo names no directory for artefacts, but OUT_DIR lies under its `build`.
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    match out.ancestors().find(|directory| directory.ends_with("build")) {
        Some(build) => fs::write(build.with_file_name("tachylite_icd.json"), MANIFEST),
        None => Err(io::Error::other(format!("{} is not in a `build` directory", out.display()))),
    }
}
