//! What each subcommand gives when all is well.

use super::*;
use std::{ffi::OsStr, os::unix::ffi::OsStrExt, os::unix::fs::PermissionsExt};

#[test]
fn values_follow_the_layout_of_the_shader() {
    let folder = Folder::new();
    let line = "run scale.spv -b 0=1,2.5,-3,4*2 -b 1.2=4,1,10,100 --push -2 -c OFFSET=-1 -n 5";
    assert_eq!(folder.run(line), "Values: -3.0 -51.0 599.0 -9.0 4.0\n");
    let line = "run scale.spv -b Values=zeros:8 -b b2,space1=u32:1,0*3,f32:1*3 --push 1 -c 7=1 -p 0:0=u32";
    assert_eq!(folder.run(line), format!("{} 0\n", 1f32.to_bits()));
}

#[test]
fn files_may_have_any_name() {
    let folder = Folder::new();
    let numbers = |values: [f32; 2]| values.map(f32::to_le_bytes).concat();
    for name in [&b"1 a=b:c, d.bin"[..], b"caf\xe9", "данные.bin".as_bytes(), b"2.bin", b"-x"] {
        let path = folder.path(OsStr::from_bytes(name));
        fs::write(&path, numbers([1.0, 2.0])).unwrap();
        let [bind, save] = [&b"-b0="[..], b"--save=0=~/"].map(|option| [option, name].concat());
        succeed(folder.command(SCALE).args([OsStr::from_bytes(&bind), OsStr::from_bytes(&save)]));
        assert_eq!(fs::read(path).unwrap(), numbers([2.0, 4.0]));
    }
    fs::write(folder.path("IN.CSV"), "\u{feff}1, 2\r\n3e0,\t4.0f,\r\n").unwrap();
    folder.run(&format!("{SCALE} -b 0=IN.CSV -s 0=out.csv"));
    assert_eq!(fs::read_to_string(folder.path("out.csv")).unwrap(), "2.0,4.0,6.0,8.0\n");
    assert_eq!(succeed(folder.command(SCALE).args(["-b", "0 = [1, 2]", "-p", "0"])), "2.0 4.0\n");
}

#[test]
fn a_replaced_file_keeps_its_link_and_mode() {
    let folder = Folder::new();
    fs::write(folder.path("real.txt"), "old").unwrap();
    fs::set_permissions(folder.path("real.txt"), fs::Permissions::from_mode(0o640)).unwrap();
    std::os::unix::fs::symlink("real.txt", folder.path("link.txt")).unwrap();
    folder.run(&format!("{SCALE} -b 0=1 -s 0=link.txt"));
    assert_eq!(fs::read_to_string(folder.path("real.txt")).unwrap(), "2.0\n");
    assert_eq!(fs::metadata(folder.path("real.txt")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn images_are_read_and_saved() {
    let folder = Folder::new();
    let white = "sources[1]=image:1x1:rgba8:255*4";
    folder.run(&format!("run invert.spv -b sources:0=in.png -b {white} -b result=image:2x2 -g 2x2 -s 1=out.png"));
    assert_eq!(folder.picture("out.png").into_raw(), PIXELS.map(|channel| 255 - channel));
}

#[test]
fn heap_slots_are_bound() {
    let line = "run heap.spv -b heap[1]=image:2x1:r32f:0,8 -b heap:3=f32:0,0 -b sampler[1]=nearest --push 3 -g 2";
    assert_eq!(Folder::new().run(&format!("{line} -p heap:3=f32")), "6.0 8.0\n");
}

#[test]
fn root_signatures_bind_registers() {
    let folder = Folder::new();
    let line = "run registers.spv -b b0=10 -b t0=1,2 -b u0=0,0 -b t3,space1=image:2x1:r32f:3,4 -g 9 -p u0";
    assert_eq!(folder.run(line), "13 23\n");
    let textures = "DescriptorTable(SRV(t1, space=1, numDescriptors=unbounded))";
    let root = "RootConstants(num32BitConstants=1, b0), SRV(t0), UAV(u0)";
    let root = format!("{root}, {textures}, StaticSampler(s0, addressU=TEXTURE_ADDRESS_CLAMP)");
    assert_eq!(succeed(folder.command(line).args(["--root-signature", &root])), "14 24\n");
    let tables = "CBV(b0), DescriptorTable(UAV(u0), SRV(t0, offset=5)), DescriptorTable(Sampler(s0))";
    fs::write(folder.path("tables.txt"), format!("{tables}, {textures}")).unwrap();
    assert_eq!(folder.run(&format!("{line} --root-signature tables.txt -b s0=border")), "10 20\n");
}

#[test]
fn render_copies_a_texture() {
    let folder = Folder::new();
    folder.run("render sample.spv -t in.png --size 2x2 -o out.png");
    assert_eq!(folder.picture("out.png").into_raw(), PIXELS);
    folder.run("render sample.spv -b 0=srgb:in.png --srgb --sampler nearest --size 2x2");
    assert_eq!(folder.picture("render.png").into_raw(), PIXELS);
}

#[test]
fn render_joins_its_strips() {
    let folder = Folder::new();
    folder.run("render gradient.spv --size 1000x601");
    for (x, y, pixel) in folder.picture("render.png").enumerate_pixels() {
        let is_near = |value: u8, at: u32, side: f32| (f32::from(value) - (at as f32 + 0.5) / side * 255.0).abs() < 0.6;
        let [red, green, blue, alpha] = pixel.0;
        assert!(is_near(red, x, 1000.0) && is_near(green, y, 601.0) && [blue, alpha] == [y as u8, 255], "{x}, {y}");
    }
}

#[test]
fn demo_writes_its_picture() {
    let folder = Folder::new();
    folder.run("demo --size 32x18");
    let picture = folder.picture("demo.png");
    assert_eq!(picture.dimensions(), (32, 18));
    assert_ne!(picture[(0, 0)], picture[(16, 9)]);
}

#[test]
fn inspect_shows_the_interface_and_the_code() {
    let folder = Folder::new();
    let text = folder.run("inspect scale.spv");
    for line in [
        "workgroup: 2x1x1",
        "binding 0.0: Values, storage buffer: an array of f32, 4 bytes apart",
        "binding 1.2: Weights, uniform buffer: u32, 3 f32 in 28 bytes",
        "push constants: f32 in 4 bytes",
        "constant 7: i32 OFFSET",
    ] {
        assert!(text.contains(line), "{text}");
    }
    assert!(!text.contains("unused"));
    for shader in ["scale", "heap", "sample", "gradient", "cover"] {
        let text = folder.run(&format!("inspect {shader}.spv --ir --lanes --asm")).to_lowercase();
        let parts = Vec::from_iter(text.split("\n== "));
        assert!(parts[1].contains("store") && parts[2].contains("block 0") && parts[3].contains("ret"), "{text}");
    }
}

#[test]
fn info_shows_the_settings() {
    let text = succeed(Folder::new().command("info").env("TACHYLITE_THREADS", "3").env("TACHYLITE_ISA", "base"));
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    assert!(["device Tachylite", "threads 3", "instruction set base"].iter().all(|row| text.contains(row)), "{text}");
}

#[test]
fn exec_chooses_the_driver_beside_it() {
    // `cargo test` leaves no library beside the program. `exec` does not open it, so any file stands in.
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let path = |name: &str| folder.path().canonicalize().unwrap().join(name);
    fs::hard_link(env!("CARGO_BIN_EXE_tachylite"), path("tachylite")).unwrap();
    ["libtachylite_icd.so", "tachylite_icd.json"].iter().for_each(|name| fs::write(path(name), "").unwrap());
    let exec = |arguments: &[&str]| {
        let mut command = process::Command::new(path("tachylite"));
        command.arg("exec").args(arguments).env("VK_ADD_DRIVER_FILES", "other").env("GGML_VK_VISIBLE_DEVICES", "4");
        command.env_remove("WGPU_BACKEND").output().unwrap()
    };
    let script = "echo $VK_DRIVER_FILES $VK_ADD_DRIVER_FILES $GGML_VK_VISIBLE_DEVICES $WGPU_BACKEND; exit 7";
    for (option, switch) in [("--", " vulkan"), ("--plain", "")] {
        let output = exec(&[option, "sh", "-c", script]);
        let expected = format!("{} 4{switch}\n", path("tachylite_icd.json").display());
        assert_eq!((String::from_utf8(output.stdout).unwrap(), output.status.code()), (expected, Some(7)));
    }
    assert_eq!(exec(&[path("absent").to_str().unwrap()]).status.code(), Some(127));
}
