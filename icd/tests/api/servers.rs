//! Display servers that live as long as one test.

use std::{
    ffi::CString,
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};
use x11rb::xcb_ffi::XCBConnection;

pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command) -> Running {
        let child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        Running(child.unwrap_or_else(|error| panic!("starting {command:?}: {error}")))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            // Unlike `Child::kill`, this lets a server remove its socket.
            unsafe { libc::kill(self.0.id() as i32, libc::SIGTERM) };
            self.0.wait().ok();
        }
    }
}

pub struct Xvfb {
    pub display: String,
    _process: Running,
}

impl Xvfb {
    pub fn start(options: &[&str]) -> Xvfb {
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-screen", "0", "2400x2000x24", "-nolisten", "tcp", "-extension", "GLX"]);
        let mut process = Running::start(command.args(options));
        let number = BufReader::new(process.0.stdout.as_mut().unwrap()).lines().next().expect("Xvfb has stopped");
        Xvfb { display: format!(":{}", number.unwrap()), _process: process }
    }

    pub fn connect(&self) -> XCBConnection {
        XCBConnection::connect(Some(&CString::new(&*self.display).unwrap())).unwrap().0
    }
}
