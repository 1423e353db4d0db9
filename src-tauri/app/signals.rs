//! Passes signals on to the program of `kubetend run`, and its end on to our own parent.

pub use platform::{Signals, exit_like};

#[cfg(unix)]
mod platform {
    use std::{
        fs::File,
        io,
        os::unix::process::ExitStatusExt,
        process::{ExitCode, ExitStatus},
        task::Poll,
    };

    use rustix::process::{self, Pid, getpgrp, kill_process};
    use tokio::{
        process::Child,
        signal::unix::{self, SignalKind},
    };

    const PASSED_ON: [process::Signal; 6] = {
        use process::Signal;
        [Signal::HUP, Signal::INT, Signal::QUIT, Signal::TERM, Signal::USR1, Signal::USR2]
    };

    pub struct Signals(Vec<(process::Signal, unix::Signal)>);

    pub struct Signal(process::Signal);

    impl Signals {
        /// Leaves out a signal that is ignored, as under `nohup`, so that the program inherits that.
        pub fn listen() -> io::Result<Self> {
            let listen = |signal: process::Signal| Ok((signal, unix::signal(SignalKind::from_raw(signal.as_raw()))?));
            PASSED_ON.into_iter().filter(|signal| !is_ignored(*signal)).map(listen).collect::<io::Result<_>>().map(Self)
        }

        pub async fn next(&mut self) -> Signal {
            std::future::poll_fn(|context| {
                let received = self
                    .0
                    .iter_mut()
                    .find_map(|(signal, stream)| stream.poll_recv(context).is_ready().then_some(*signal));
                received.map_or(Poll::Pending, |signal| Poll::Ready(Signal(signal)))
            })
            .await
        }
    }

    impl Signal {
        /// A terminal sends Ctrl-C to the program too, and many programs take a second one as an order to abort.
        pub fn pass_on(self, child: &Child) {
            let is_from_keyboard =
                [process::Signal::INT, process::Signal::QUIT].contains(&self.0) && is_in_foreground();
            if let Some(pid) = child.id().and_then(|id| Pid::from_raw(id as i32)).filter(|_| !is_from_keyboard) {
                kill_process(pid, self.0).ok();
            }
        }
    }

    fn is_in_foreground() -> bool {
        File::open("/dev/tty").is_ok_and(|terminal| rustix::termios::tcgetpgrp(terminal) == Ok(getpgrp()))
    }

    #[allow(unsafe_code)]
    fn is_ignored(signal: process::Signal) -> bool {
        // SAFETY: a zeroed `sigaction` is valid, and with a null action the call only reads.
        unsafe {
            let mut current: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal.as_raw(), std::ptr::null(), &mut current) == 0
                && current.sa_sigaction == libc::SIG_IGN
        }
    }

    /// A shell stops a loop only if its child has died of SIGINT, and not if it has exited with 130.
    pub fn exit_like(status: ExitStatus) -> ExitCode {
        if status.signal() == Some(libc::SIGINT) {
            #[allow(unsafe_code)]
            // SAFETY: neither call takes a pointer.
            unsafe {
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                libc::raise(libc::SIGINT);
            }
        }
        ExitCode::from(status.code().or(status.signal().map(|signal| 128 + signal)).unwrap_or(1) as u8)
    }
}

#[cfg(not(unix))]
mod platform {
    use std::{
        io,
        process::{ExitCode, ExitStatus},
    };

    use tokio::{process::Child, signal::windows};

    pub struct Signals(windows::CtrlC);

    pub struct Signal;

    impl Signals {
        pub fn listen() -> io::Result<Self> {
            windows::ctrl_c().map(Self)
        }

        pub async fn next(&mut self) -> Signal {
            self.0.recv().await;
            Signal
        }
    }

    impl Signal {
        /// The console sends Ctrl-C to the program itself.
        pub fn pass_on(self, _: &Child) {}
    }

    /// An exit code on Windows does not fit `ExitCode`.
    pub fn exit_like(status: ExitStatus) -> ExitCode {
        std::process::exit(status.code().unwrap_or(1))
    }
}
