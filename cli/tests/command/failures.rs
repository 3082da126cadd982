//! Each failure names its cause, and leaves every file as it was.

use super::*;
use std::collections::BTreeMap;

fn contents(folder: &Folder) -> BTreeMap<std::path::PathBuf, Option<Vec<u8>>> {
    let paths = fs::read_dir(folder.path("")).unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
}

#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let folder = Folder::new();
    for name in ["out.png", "out.bin", "locked.png", "seven.b"] {
        fs::write(folder.path(name), "earlier").unwrap();
    }
    let mut permissions = fs::metadata(folder.path("locked.png")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path("locked.png"), permissions).unwrap();
    fs::write(folder.path("short.spv"), &fs::read(folder.path("scale.spv")).unwrap()[..801]).unwrap();
    let before = contents(&folder);
    for (line, cause) in cases {
        let line = line.replace("SCALE", SCALE);
        let save = if line.starts_with("run scale") { "-s 0=out.bin" } else { "" };
        let output = folder.command(&format!("{line} {save}")).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains(cause), "{line}: {message}");
        assert!(contents(&folder) == before, "{line} changed a file");
    }
}

#[test]
fn a_missing_file() {
    check(&[
        ("render absent.spv -o out.png", "cannot read absent.spv: No such file"),
        ("render sample.spv -t absent.png -o out.png", "cannot read absent.png: No such file"),
        ("SCALE -b 0=1.bin", "cannot read 1.bin: No such file"),
        ("inspect absent.spv", "cannot read absent.spv"),
    ]);
}

#[test]
fn the_wrong_kind_of_file() {
    check(&[
        ("run scale.comp", "GLSL text, not SPIR-V"),
        ("render scale.comp -o out.png", "GLSL text, not SPIR-V"),
        ("inspect in.png", "magic number"),
        ("inspect short.spv", "cut short"),
        ("render scale.spv -o out.png", "no fragment entry point; it has `main` (compute)"),
        ("render sample.spv -t out.png -o out.png", "out.png is not a PNG"),
        ("SCALE -b 0=in.png", "a buffer there, not an image"),
    ]);
}

#[test]
fn an_unbound_resource() {
    check(&[
        ("SCALE", "nothing is bound to the storage buffer `Values` at 0.0"),
        ("run scale.spv -b 0=1 -b 1.2=0*4", "push constants (f32 in 4 bytes)"),
        ("render sample.spv -o out.png", "nothing is bound to the image with a sampler `image` at 0.0"),
        ("run invert.spv -b 0=in.png -b 1=in.png -s 1=out.png", "add --bind 0.0[1]=DATA"),
        ("run heap.spv --push 0", "no slot is bound"),
        ("run registers.spv --root-signature DescriptorTable(CBV(b9))", "does not give this stage"),
        ("run registers.spv -b 0=1", "ambiguous"),
        ("SCALE -b 0=1 -b 9=1", "nothing called `9`"),
    ]);
}

#[test]
fn a_wrong_size_or_value() {
    check(&[
        ("SCALE -b 0=seven.b", "a size of 7 bytes does not fit: the shader expects an array of f32"),
        ("run scale.spv -b 0=1 -b 1.2=zeros:16", "a size of 16 bytes does not fit"),
        ("run scale.spv -b 0=1 -b 1.2=1,2", "too few values"),
        ("run scale.spv -b 0=1 -b 1.2=1*5", "too many values"),
        ("run scale.spv -b 0=1 -b 1.2=-1,0*3", "`-1` is not a value of type u32"),
        ("run scale.spv -c OFFSET=0.5", "`0.5` is not a value of type i32"),
        ("run scale.spv -g 70000", "the limit is 65535"),
        ("run invert.spv -b 1=image:2x2:rgba32f:0,0", "the image takes 64"),
        ("run heap.spv -b heap:0=1,2", "need a type"),
        ("render gradient.spv --size 99999x1 -o out.png", "each side must be"),
        ("demo --size 99999x1 -o out.png", "each side must be"),
    ]);
}

#[test]
fn an_unwritable_output() {
    check(&[
        ("demo -o absent/out.png", "cannot write absent/out.png: there is no folder"),
        ("demo -o locked.png", "cannot write locked.png: the file is read-only"),
        ("demo -o out.jpg", "written as PNG"),
        ("render gradient.spv -o .", "names a folder"),
        ("render gradient.spv -o gradient.spv", "a shader's name"),
        ("SCALE -b 0=1 -s 0=out.bin -s 0=absent/out.bin", "there is no folder"),
        ("SCALE -b 0=1 -s 0=out.bin -s 0=out.png", "only an image can be saved as a PNG"),
    ]);
}

#[test]
fn a_write_that_stops_halfway() {
    let folder = Folder::new();
    fs::write(folder.path("out.bin"), "earlier").unwrap();
    let before = contents(&folder);
    let script = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {SCALE} -b 0=zeros:65536 -s 0=out.bin");
    let mut shell = process::Command::new("sh");
    let output = shell.args(["-c", &script, env!("CARGO_BIN_EXE_tachylite")]).current_dir(folder.path("")).output();
    assert!(String::from_utf8_lossy(&output.unwrap().stderr).contains("cannot write out.bin: File too large"));
    assert!(contents(&folder) == before);
}

#[test]
fn a_bad_setting() {
    for line in ["info", "demo", "exec true"] {
        let output = Folder::new().command(line).env("TACHYLITE_JIT", "llvm").output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("auto, cranelift, wide"), "{line}");
    }
}
