//! Runs a command with its stdin and stderr on a pseudo-terminal. Its stdout is captured, and never shown.

use std::io;

use bytes::Bytes;
use kubetend_common::TerminalSize;
use tokio::{
    io::DuplexStream,
    process::Command,
    sync::{mpsc, watch},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{Output, StreamMasker};

/// The user's end of a terminal.
#[cfg_attr(not(unix), allow(dead_code))]
pub struct Console<'a> {
    pub typed: &'a mut mpsc::Receiver<Bytes>,
    pub printed: &'a mut DuplexStream,
    pub size: watch::Receiver<TerminalSize>,
    /// Cancelled when the terminal is closed or stopped. That happens before the terminal's job is dropped.
    pub closed: CancellationToken,
}

/// All output passes through `masker` on its way to the screen. Ctrl-C makes this fail with `Interrupted`.
#[cfg(unix)]
pub async fn run_on_terminal(
    Console { typed, printed, mut size, .. }: Console<'_>,
    command: Command,
    cleanup_tasks: &TaskTracker,
    mut masker: StreamMasker,
) -> io::Result<Output> {
    use std::os::unix::process::ExitStatusExt;

    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    /// How long output that may be the start of a secret waits for the rest. It may also be a prompt, or an echo.
    const HOLD_BACK: std::time::Duration = std::time::Duration::from_millis(100);

    let (pty, pts) = pty_process::open().map_err(io::Error::other)?;
    let (mut pty_reader, mut pty_writer) = pty.into_split();
    let pty_size = |size: TerminalSize| pty_process::Size::new(size.rows, size.columns);
    pty_writer.resize(pty_size(*size.borrow_and_update())).map_err(io::Error::other)?;
    let command = pty_process::Command::from(command).stdout(std::process::Stdio::piped());
    #[allow(unsafe_code)]
    // SAFETY: signal is async-signal-safe.
    let command = unsafe {
        // Closing the terminal would otherwise send SIGHUP to a browser that the command has opened.
        command.pre_exec(|| {
            libc::signal(libc::SIGHUP, libc::SIG_IGN);
            // An app that a script has started in the background ignores SIGINT, and the child would inherit that.
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            Ok(())
        })
    };
    let tree = super::ProcessTree::new(command.spawn(pts).map_err(io::Error::other)?, cleanup_tasks);
    let forward_output = async {
        let mut buffer = vec![0; 16 << 10];
        loop {
            let shown = tokio::select! {
                biased;
                read = pty_reader.read(&mut buffer) => match read {
                    Ok(length @ 1..) => masker.push(&buffer[..length]),
                    // Linux reports the end of the output as an error.
                    _ => break,
                },
                () = tokio::time::sleep(HOLD_BACK), if masker.has_pending() => masker.flush(),
            };
            printed.write_all(&shown).await.ok();
        }
        printed.write_all(&masker.flush()).await.ok();
        Ok(())
    };
    let forward_input = async {
        loop {
            tokio::select! {
                Some(keys) = typed.recv() => pty_writer.write_all(&keys).await.ok(),
                Ok(()) = size.changed() => pty_writer.resize(pty_size(*size.borrow_and_update())).ok(),
                else => std::future::pending().await,
            };
        }
    };
    tokio::select! {
        outcome = super::wait_with_output(tree, super::MAX_STDOUT, forward_output) => match outcome {
            Ok(output) if output.status.signal() == Some(libc::SIGINT) => Err(io::ErrorKind::Interrupted.into()),
            outcome => outcome,
        },
        never = forward_input => never,
    }
}

#[cfg(not(unix))]
pub async fn run_on_terminal(_: Console<'_>, _: Command, _: &TaskTracker, _: StreamMasker) -> io::Result<Output> {
    Err(io::Error::other("on Windows, Kubetend has no terminal for a login; log in with kubectl first"))
}
