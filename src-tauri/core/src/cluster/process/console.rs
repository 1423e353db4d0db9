//! Runs a command with a terminal for its stdin and stderr. Its stdout is not on that terminal.

use bytes::Bytes;
use tokio::{
    io::DuplexStream,
    process::Command,
    sync::{mpsc, watch},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::Finished;
use crate::model::TerminalSize;

/// The user's end of a terminal.
#[cfg_attr(not(unix), allow(dead_code))]
pub struct Console<'a> {
    pub typed: &'a mut mpsc::Receiver<Bytes>,
    pub printed: &'a mut DuplexStream,
    pub size: watch::Receiver<TerminalSize>,
    /// Cancelled when the terminal is closed or stopped, which is before its work is dropped.
    pub closed: CancellationToken,
}

/// `mask` sees all that goes to the screen. Ctrl-C fails with `Interrupted`.
#[cfg(unix)]
pub async fn run_at(
    Console { typed, printed, mut size, .. }: Console<'_>,
    command: Command,
    endings: &TaskTracker,
    mask: impl Fn(&[u8]) -> Bytes,
) -> Finished {
    use std::{io, os::unix::process::ExitStatusExt};

    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    let (terminal, far_end) = pty_process::open().map_err(io::Error::other)?;
    let (mut screen, mut keyboard) = terminal.into_split();
    let measure = |size: TerminalSize| pty_process::Size::new(size.rows, size.columns);
    keyboard.resize(measure(*size.borrow_and_update())).map_err(io::Error::other)?;
    let command = pty_process::Command::from(command).stdout(std::process::Stdio::piped());
    #[allow(unsafe_code)]
    // SAFETY: signal is async-signal-safe.
    let command = unsafe {
        // The terminal's end would hang up on a browser that the command has opened.
        command.pre_exec(|| {
            libc::signal(libc::SIGHUP, libc::SIG_IGN);
            // An app that a script has started in the background ignores Ctrl-C, and would hand that down.
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            Ok(())
        })
    };
    let family = super::Family::new(command.spawn(far_end).map_err(io::Error::other)?, endings);
    let show = async {
        let mut buffer = vec![0; 16 << 10];
        // Linux tells of the end with an error.
        while let Ok(length @ 1..) = screen.read(&mut buffer).await {
            printed.write_all(&mask(&buffer[..length])).await.ok();
        }
        Ok(())
    };
    let listen = async {
        loop {
            tokio::select! {
                Some(keys) = typed.recv() => keyboard.write_all(&keys).await.ok(),
                Ok(()) = size.changed() => keyboard.resize(measure(*size.borrow_and_update())).ok(),
                else => std::future::pending().await,
            };
        }
    };
    tokio::select! {
        finished = super::finish(family, show) => match finished {
            Ok((status, _)) if status.signal() == Some(libc::SIGINT) => Err(io::ErrorKind::Interrupted.into()),
            finished => finished,
        },
        never = listen => never,
    }
}

#[cfg(not(unix))]
pub async fn run_at(_: Console<'_>, _: Command, _: &TaskTracker, _: impl Fn(&[u8]) -> Bytes) -> Finished {
    Err(std::io::Error::other("on Windows, Kubetend has no terminal for a login; log in with kubectl first"))
}
