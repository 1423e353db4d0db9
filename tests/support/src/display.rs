//! An X display of its own, under Xvfb.

use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use crate::{Home, Process, signal};

pub struct XDisplay {
    pub display: String,
    server: Process,
}

impl Default for XDisplay {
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

impl XDisplay {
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
            .env("SHELL", "/bin/bash")
            .env("NO_AT_BRIDGE", "1")
            .env("DBUS_SESSION_BUS_ADDRESS", "disabled:");
        command
    }

    /// The window tests are linted for Windows, but never run there.
    #[cfg(not(unix))]
    pub(crate) fn ask_to_close(&self, _: u32) {
        panic!("an X display needs a Unix socket");
    }

    /// Sends `WM_DELETE_WINDOW`, as a window manager would. The screen has none, and xdotool cannot send it.
    #[cfg(unix)]
    pub(crate) fn ask_to_close(&self, window: u32) {
        use std::io::Write;

        use crate::relay::take;

        const INTERN_ATOM: u32 = 16;
        const SEND_EVENT: u32 = 25;
        const CLIENT_MESSAGE: u32 = 33;
        let socket =
            std::os::unix::net::UnixStream::connect(format!("/tmp/.X11-unix/X{}", &self.display[1..])).unwrap();
        let send = |words: &[u32], rest: &[u8]| {
            let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).chain(rest.iter().copied()).collect();
            (&socket).write_all(&bytes).unwrap();
        };
        // Little-endian, version 11, no authorization.
        send(&[u32::from(b'l') | 11 << 16, 0, 0], &[]);
        let head = take(&socket, 8).unwrap();
        take(&socket, 4 * usize::from(u16::from_le_bytes([head[6], head[7]]))).unwrap();

        // A request begins with its code and its length in words. Both names are whole words long.
        let atom = |name: &str| {
            let length = name.len() as u32;
            send(&[INTERN_ATOM | (2 + length / 4) << 16, length], name.as_bytes());
            u32::from_le_bytes(take(&socket, 32).unwrap()[8..12].try_into().unwrap())
        };
        let protocols = atom("WM_PROTOCOLS");
        let delete = atom("WM_DELETE_WINDOW");
        send(&[SEND_EVENT | 11 << 16, window, 0, CLIENT_MESSAGE | 32 << 8, window, protocols, delete], &[0; 16]);
        // The reply shows that the server has read the event.
        atom("WM_PROTOCOLS");
    }
}

impl Drop for XDisplay {
    fn drop(&mut self) {
        // So that it removes its socket.
        signal(self.server.0.id(), "TERM");
        let _ = self.server.0.wait();
    }
}
