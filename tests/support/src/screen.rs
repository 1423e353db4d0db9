//! An X display of its own, under Xvfb.

use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use crate::{Home, Process, signal};

pub struct Screen {
    pub display: String,
    server: Process,
}

impl Default for Screen {
    fn default() -> Self {
        let mut command = Command::new("Xvfb");
        let mut server = Process::spawn(
            command
                .args(["-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "tcp"])
                .stdout(Stdio::piped())
                .stderr(Stdio::null()),
        );
        let number =
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().expect("Xvfb did not start").unwrap();
        Self { display: format!(":{number}"), server }
    }
}

impl Screen {
    /// A command that sees this screen, and `home` as its home and kubeconfig.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>, home: &Home) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("DISPLAY", &self.display)
            .env("LANG", "C.UTF-8");
        command
            .env("HOME", home.path(""))
            .env("KUBECONFIG", home.config())
            .env("NO_AT_BRIDGE", "1")
            .env("DBUS_SESSION_BUS_ADDRESS", "disabled:");
        command
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // So that it removes its socket.
        signal(self.server.0.id(), "TERM");
        let _ = self.server.0.wait();
    }
}
