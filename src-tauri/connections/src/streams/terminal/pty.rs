//! A local process on a pseudo-terminal. portable-pty blocks, so reading, writing and waiting each have a thread.

use std::{
    fmt::Display,
    io::{self, Read, Write},
    sync::mpsc as blocking_mpsc,
    thread,
    time::Duration,
};

use bytes::Bytes;
use kubetend_common::{Error, ErrorCode, Result, TerminalSize};
use portable_pty::{ChildKiller, CommandBuilder, MasterPty, PtySize, native_pty_system};
use tokio::{
    io::AsyncWriteExt,
    sync::{mpsc, oneshot, watch},
    time::timeout,
};

use super::state::Pipes;

const READ_BUFFER_BYTES: usize = 32 << 10;
/// How long output is still awaited after the process has exited. A background job may keep the terminal open.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(200);
/// More than a pseudo-terminal buffers. The limit is for a background job that goes on printing.
const MAX_CHUNKS_AFTER_EXIT: usize = 64;
/// The time between SIGHUP and SIGKILL.
const GRACE_PERIOD: Duration = Duration::from_secs(2);

pub struct Pty {
    master: Box<dyn MasterPty + Send>,
    exit_code: oneshot::Receiver<io::Result<u32>>,
    hang_up_guard: HangUpGuard,
}

impl Pty {
    pub fn spawn(command: CommandBuilder, size: TerminalSize) -> Result<Self> {
        let program = command.get_argv().first().map(|name| name.display().to_string()).unwrap_or_default();
        let pair = native_pty_system().openpty(pty_size(size)).map_err(terminal_error)?;
        let mut child = pair.slave.spawn_command(command).map_err(|error| {
            // The library's message for a missing program lists the whole PATH.
            let cause = error.downcast_ref::<io::Error>().map(io::Error::to_string);
            let cause = cause.unwrap_or_else(|| "it is not installed, not on the PATH, or not executable".into());
            Error::new(ErrorCode::NoProgram, format!("cannot run {program}: {cause}"))
        })?;
        let (running, exited) = blocking_mpsc::channel();
        let hang_up_guard = HangUpGuard { killer: child.clone_killer(), pid: child.process_id(), exited: Some(exited) };
        let (exit_sender, exit_code) = oneshot::channel();
        spawn_thread(move || {
            let status = child.wait();
            drop(running);
            exit_sender.send(status.map(|status| status.exit_code())).ok();
        })?;
        Ok(Self { master: pair.master, exit_code, hang_up_guard })
    }

    /// Passes keys, output and sizes until the process exits, and returns its exit code. Dropping the future hangs up.
    pub async fn relay(self, pipes: Pipes, mut size: watch::Receiver<TerminalSize>) -> Result<i32> {
        let Self { master, mut exit_code, hang_up_guard: _hang_up_guard } = self;
        let Pipes { keystrokes, mut screen } = pipes;
        let mut output = read_in_thread(master.try_clone_reader().map_err(terminal_error)?)?;
        write_in_thread(writer_of(&*master)?, keystrokes)?;
        size.mark_changed();
        let exit_code = loop {
            tokio::select! {
                Some(chunk) = output.recv() => screen.write_all(&chunk).await.ok(),
                Ok(()) = size.changed() => master.resize(pty_size(*size.borrow_and_update())).ok(),
                exit_code = &mut exit_code => break exit_code,
            };
        };
        for _ in 0..MAX_CHUNKS_AFTER_EXIT {
            let Ok(Some(chunk)) = timeout(DRAIN_TIMEOUT, output.recv()).await else { break };
            screen.write_all(&chunk).await.ok();
        }
        Ok(exit_code.map_err(terminal_error)?.map_err(terminal_error)? as i32)
    }
}

fn read_in_thread(mut reader: Box<dyn Read + Send>) -> Result<mpsc::Receiver<Bytes>> {
    let (sender, receiver) = mpsc::channel(1);
    spawn_thread(move || {
        let mut buffer = vec![0; READ_BUFFER_BYTES];
        while let Ok(length @ 1..) = reader.read(&mut buffer) {
            if sender.blocking_send(Bytes::copy_from_slice(&buffer[..length])).is_err() {
                return;
            }
        }
    })?;
    Ok(receiver)
}

fn write_in_thread(mut writer: Box<dyn Write + Send>, mut keystrokes: mpsc::Receiver<Bytes>) -> Result<()> {
    spawn_thread(move || {
        while let Some(keys) = keystrokes.blocking_recv() {
            if writer.write_all(&keys).is_err() {
                return;
            }
        }
    })
}

/// portable-pty's own writer types Enter when it is dropped, which would run a command that the user has half typed.
#[cfg(unix)]
fn writer_of(master: &dyn MasterPty) -> Result<Box<dyn Write + Send>> {
    let descriptor = master.as_raw_fd().ok_or_else(|| terminal_error("it has no file descriptor"))?;
    #[allow(unsafe_code)]
    // SAFETY: `master` keeps the descriptor open during this call.
    let descriptor = unsafe { std::os::fd::BorrowedFd::borrow_raw(descriptor) };
    Ok(Box::new(std::fs::File::from(descriptor.try_clone_to_owned().map_err(terminal_error)?)))
}

#[cfg(not(unix))]
fn writer_of(master: &dyn MasterPty) -> Result<Box<dyn Write + Send>> {
    master.take_writer().map_err(terminal_error)
}

/// Sends SIGHUP when it is dropped, as a terminal that is closed does, and SIGKILL if the process outlasts that.
struct HangUpGuard {
    killer: Box<dyn ChildKiller + Send + Sync>,
    pid: Option<u32>,
    /// This channel closes when the process has exited.
    exited: Option<blocking_mpsc::Receiver<()>>,
}

impl Drop for HangUpGuard {
    fn drop(&mut self) {
        let Some(exited) = self.exited.take() else { return };
        if exited.try_recv() == Err(blocking_mpsc::TryRecvError::Disconnected) {
            return;
        }
        self.killer.kill().ok();
        let pid = self.pid;
        let kill_if_running = move || {
            if let (Err(blocking_mpsc::RecvTimeoutError::Timeout), Some(pid)) = (exited.recv_timeout(GRACE_PERIOD), pid)
            {
                kill_process_group(pid);
            }
        };
        spawn_thread(kill_if_running).ok();
    }
}

#[cfg(unix)]
fn kill_process_group(leader: u32) {
    #[allow(unsafe_code)]
    // SAFETY: it takes no pointer.
    unsafe {
        libc::killpg(leader as libc::pid_t, libc::SIGKILL);
    }
}

/// On Windows the first kill cannot be ignored.
#[cfg(not(unix))]
fn kill_process_group(_: u32) {}

fn spawn_thread(work: impl FnOnce() + Send + 'static) -> Result<()> {
    thread::Builder::new().name("local terminal".into()).spawn(work).map(drop).map_err(terminal_error)
}

fn pty_size(size: TerminalSize) -> PtySize {
    PtySize { rows: size.rows, cols: size.columns, ..PtySize::default() }
}

fn terminal_error(cause: impl Display) -> Error {
    Error::new(ErrorCode::Io, format!("the local terminal failed: {cause}"))
}
