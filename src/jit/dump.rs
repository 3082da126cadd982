//! What `TACHYLITE_DUMP` writes. A dump that cannot be written is lost, rather than failing the application.

use std::{fmt::Arguments, fs::File, io::Write};

/// One write, so that threads do not interleave.
pub fn print(text: Arguments) {
    std::io::stderr().write_all(format!("tachylite: {text}\n").as_bytes()).ok();
}

/// Names the code for `perf`, which looks for this file.
pub fn add_to_perf_map(name: &str, code: &[u8]) {
    let line = format!("{:x} {:x} {name}\n", code.as_ptr().addr(), code.len());
    let file = File::options().create(true).append(true).open(format!("/tmp/perf-{}.map", std::process::id()));
    file.and_then(|mut file| file.write_all(line.as_bytes())).ok();
}
