//! Passes signals on to the program of `kubetend run`, and its end on to our own parent.

pub use platform::{Signals, exit_like};

#[cfg(unix)]
mod platform {
    use std::{
        io,
        os::unix::process::ExitStatusExt,
        process::{ExitCode, ExitStatus},
    };

    use rustix::process::{self, Pid, kill_process};
    use signal_hook::{
        consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2},
        iterator::{SignalsInfo, exfiltrator::WithOrigin},
        low_level::{emulate_default_handler, siginfo::Origin},
    };
    use tokio::{process::Child, sync::mpsc};

    const PASSED_ON: [i32; 6] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];

    pub struct Signals(mpsc::Receiver<Origin>);

    pub struct Signal(Origin);

    impl Signals {
        /// Leaves out a signal that is ignored, as under `nohup`, so that the program inherits that.
        pub fn listen() -> io::Result<Self> {
            let mut signals =
                SignalsInfo::<WithOrigin>::new(PASSED_ON.into_iter().filter(|signal| !is_ignored(*signal)))?;
            let (sender, receiver) = mpsc::channel(PASSED_ON.len());
            std::thread::Builder::new()
                .spawn(move || signals.forever().try_for_each(|origin| sender.blocking_send(origin)))?;
            Ok(Self(receiver))
        }

        pub async fn next(&mut self) -> Signal {
            match self.0.recv().await {
                Some(origin) => Signal(origin),
                None => std::future::pending().await,
            }
        }
    }

    impl Signal {
        /// A terminal sends Ctrl-C to the program too, and many programs take a second one as an order to abort.
        pub fn pass_on(self, child: &Child) {
            let Origin { signal, process: sender, .. } = self.0;
            let is_from_keyboard = [SIGINT, SIGQUIT].contains(&signal) && sender.is_none_or(|sender| sender.pid == 0);
            let pid = child.id().and_then(|id| Pid::from_raw(id as i32));
            if let Some((pid, signal)) = pid.zip(process::Signal::from_named_raw(signal)).filter(|_| !is_from_keyboard)
            {
                kill_process(pid, signal).ok();
            }
        }
    }

    #[allow(unsafe_code)]
    fn is_ignored(signal: i32) -> bool {
        // SAFETY: a zeroed `sigaction` is valid, and with a null action the call only reads.
        unsafe {
            let mut current: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
        }
    }

    /// A shell stops a loop only if its child has died of SIGINT, and not if it has exited with 130.
    pub fn exit_like(status: ExitStatus) -> ExitCode {
        if status.signal() == Some(SIGINT) {
            emulate_default_handler(SIGINT).ok();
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
