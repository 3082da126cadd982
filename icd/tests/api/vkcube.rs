//! `vkcube` on each window system, through the loader.

use crate::servers::{Running, Xvfb};
use std::{fs, os::unix::fs::symlink, path::Path, process::Command, thread::sleep, time::Duration};
use tempfile::TempDir;
use x11rb::{
    connection::Connection,
    protocol::xproto::{ConnectionExt, ImageFormat},
};

const SOCKET: &str = "wayland-test";

/// A folder with the driver in it, which also takes a compositor's socket.
fn install() -> TempDir {
    let (folder, test) = (TempDir::new().unwrap(), std::env::current_exe().unwrap());
    let (library, manifest) = ("libtachylite_icd.so", "tachylite_icd.json");
    symlink(test.with_file_name(library), folder.path().join(library)).unwrap();
    fs::copy(test.parent().unwrap().with_file_name(manifest), folder.path().join(manifest)).unwrap();
    folder
}

fn vkcube(folder: &Path, system: &str) -> Command {
    let mut command = Command::new("vkcube");
    command.args(["--wsi", system]).env("VK_DRIVER_FILES", folder.join("tachylite_icd.json"));
    command.env("XDG_RUNTIME_DIR", folder).env("WAYLAND_DISPLAY", SOCKET).env_remove("DISPLAY");
    command
}

fn wait_until(what: &str, is_true: impl Fn() -> bool) {
    let mut looks = (0..1200).map(|_| is_true()).inspect(|_| sleep(Duration::from_millis(100)));
    assert!(looks.any(|seen| seen), "gave up waiting for {what}");
}

/// Without a display it is headless.
fn weston(folder: &Path, display: Option<&str>) -> Running {
    let mut command = Command::new("weston");
    // The kiosk shell puts the window in the corner, but shows nothing without a seat.
    let kiosk = ["--backend=x11-backend.so", "--shell=kiosk-shell.so"];
    command.args(if display.is_some() { &kiosk[..] } else { &["--backend=headless-backend.so"] });
    command.args(["--use-pixman", "--no-config", "--width=500", "--height=500"]);
    command.arg(format!("--socket={SOCKET}")).env("XDG_RUNTIME_DIR", folder);
    let running = Running::start(command.envs(display.map(|name| ("DISPLAY", name))));
    wait_until("the compositor", || folder.join(SOCKET).exists());
    running
}

#[test]
#[ignore = "needs the loader, vkcube, Xvfb and weston"]
fn the_cube_reaches_the_screen() {
    for system in ["xcb", "xlib", "wayland"] {
        let (folder, server) = (install(), Xvfb::start(&[]));
        let x = server.connect();
        let _compositor = (system == "wayland").then(|| weston(folder.path(), Some(&server.display)));
        let _cube = Running::start(vkcube(folder.path(), system).env("DISPLAY", &server.display));
        wait_until(&format!("a teal cube on grey with {system}"), || {
            let request = x.get_image(ImageFormat::Z_PIXMAP, x.setup().roots[0].root, 0, 0, 600, 600, !0);
            let pixels = request.unwrap().reply().unwrap().data;
            let grey = pixels.chunks(4).filter(|bgr| bgr[..3] == [51; 3]).count();
            let teal = pixels.chunks(4).filter(|bgr| bgr[0].min(bgr[1]) > bgr[2].saturating_add(20)).count();
            grey > 100_000 && teal > 5_000
        });
    }
}

#[test]
#[ignore = "needs the loader, vkcube and weston"]
fn it_runs_in_each_mode_under_a_headless_compositor() {
    let folder = install();
    let _compositor = weston(folder.path(), None);
    for mode in [ash::vk::PresentModeKHR::FIFO, ash::vk::PresentModeKHR::MAILBOX] {
        let mut command = vkcube(folder.path(), "wayland");
        let output = command.args(["--c", "12", "--present_mode", &mode.as_raw().to_string()]).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.success() && text.contains("Selected GPU 0: Tachylite"), "{}: {text}", output.status);
    }
}
