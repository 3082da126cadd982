//! The `tachylite` command, as its users run it.

mod failures;
mod results;

use std::{fs, path::Path, process};
use tachylite_kit::Picture;

/// A folder to work in, with the test shaders as `NAME.spv`, and `in.png`.
struct Folder(tempfile::TempDir);

const PIXELS: [u8; 16] = [0, 10, 20, 255, 200, 0, 0, 255, 0, 100, 0, 128, 1, 2, 3, 0];
const SCALE: &str = "run scale.spv -b Weights=4,1,1,1 --push 2 -n 4";

impl Folder {
    fn new() -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        let shaders = Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders");
        for (source, name) in [
            ("test_scale.comp.spv", "scale.spv"),
            ("test_scale.comp", "scale.comp"),
            ("test_invert.comp.spv", "invert.spv"),
            ("test_heap.comp.spv", "heap.spv"),
            ("test_registers.comp.spv", "registers.spv"),
            ("test_gradient.frag.spv", "gradient.spv"),
            ("../../kit/shaders/sample.frag.spv", "sample.spv"),
            ("../../kit/shaders/cover.vert.spv", "cover.spv"),
        ] {
            fs::copy(shaders.join(source), folder.path(name)).unwrap();
        }
        Picture::from_raw(2, 2, PIXELS.into()).unwrap().save(folder.path("in.png")).unwrap();
        folder
    }

    fn path(&self, name: impl AsRef<Path>) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    fn picture(&self, name: &str) -> Picture {
        image::open(self.path(name)).unwrap().into_rgba8()
    }

    /// Arguments that hold spaces are added by the caller.
    fn command(&self, line: &str) -> process::Command {
        let mut command = process::Command::new(env!("CARGO_BIN_EXE_tachylite"));
        command.args(line.split_whitespace()).current_dir(self.path("")).env("HOME", self.path(""));
        command
    }

    fn run(&self, line: &str) -> String {
        succeed(&mut self.command(line))
    }
}

#[track_caller]
fn succeed(command: &mut process::Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
