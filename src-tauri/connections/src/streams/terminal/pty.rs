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
        let Streams { reader, writer, read_guard: _read_guard } =
            platform::streams(&*master).map_err(terminal_error)?;
        let mut output = read_in_thread(reader)?;
        write_in_thread(writer, keystrokes)?;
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
                platform::kill_process_group(pid);
            }
        };
        spawn_thread(kill_if_running).ok();
    }
}

fn spawn_thread(work: impl FnOnce() + Send + 'static) -> Result<()> {
    thread::Builder::new().name("local terminal".into()).spawn(work).map(drop).map_err(terminal_error)
}

fn pty_size(size: TerminalSize) -> PtySize {
    PtySize { rows: size.rows, cols: size.columns, ..PtySize::default() }
}

fn terminal_error(cause: impl Display) -> Error {
    Error::new(ErrorCode::Io, format!("the local terminal failed: {cause}"))
}

struct Streams {
    reader: Box<dyn Read + Send>,
    writer: Box<dyn Write + Send>,
    /// Dropping it ends a read that is waiting.
    read_guard: Option<io::PipeWriter>,
}

#[cfg(unix)]
mod platform {
    use std::{
        fs::File,
        io::{self, PipeReader, Read},
        os::fd::BorrowedFd,
    };

    use portable_pty::MasterPty;
    use rustix::{
        event::{PollFd, PollFlags, poll},
        io::retry_on_intr,
        process::{self, Pid, Signal},
    };

    use super::Streams;

    /// portable-pty's own streams are not used. Its writer types Enter when it is dropped, which would run a half-typed
    /// command. Its reader blocks for as long as a background job has the terminal open.
    pub fn streams(master: &dyn MasterPty) -> io::Result<Streams> {
        let descriptor = master.as_raw_fd().ok_or(io::ErrorKind::Unsupported)?;
        #[allow(unsafe_code)]
        // SAFETY: `master` keeps the descriptor open during this call.
        let file = File::from(unsafe { BorrowedFd::borrow_raw(descriptor) }.try_clone_to_owned()?);
        let (stop, read_guard) = io::pipe()?;
        let reader = Box::new(StoppableReader { file: file.try_clone()?, stop });
        Ok(Streams { reader, writer: Box::new(file), read_guard: Some(read_guard) })
    }

    struct StoppableReader {
        file: File,
        /// The reader reports the end of its input once this pipe is closed.
        stop: PipeReader,
    }

    impl Read for StoppableReader {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            let mut descriptors = [PollFd::new(&self.stop, PollFlags::IN), PollFd::new(&self.file, PollFlags::IN)];
            retry_on_intr(|| poll(&mut descriptors, None))?;
            if descriptors[0].revents().is_empty() { self.file.read(buffer) } else { Ok(0) }
        }
    }

    pub fn kill_process_group(leader: u32) {
        if let Some(leader) = Pid::from_raw(leader as i32) {
            process::kill_process_group(leader, Signal::KILL).ok();
        }
    }
}

#[cfg(not(unix))]
mod platform {
    use std::io;

    use portable_pty::MasterPty;

    use super::Streams;

    /// Closing the console ends a read.
    pub fn streams(master: &dyn MasterPty) -> io::Result<Streams> {
        let reader = master.try_clone_reader().map_err(io::Error::other)?;
        Ok(Streams { reader, writer: master.take_writer().map_err(io::Error::other)?, read_guard: None })
    }

    /// On Windows the first kill cannot be ignored.
    pub fn kill_process_group(_: u32) {}
}
