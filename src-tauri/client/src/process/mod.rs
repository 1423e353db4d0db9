//! Runs child processes that are terminated when the future that owns them is dropped.

mod console;
mod mask;
mod tree;

use std::{
    io,
    process::{ExitStatus, Stdio},
    time::Duration,
};

pub use console::{Console, run_on_terminal};
pub use mask::{MASK, StreamMasker};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    process::{ChildStderr, Command},
    time::timeout,
};
use tokio_util::task::TaskTracker;

use self::tree::ProcessTree;

const MAX_STDOUT: usize = 1 << 20;
const MAX_STDERR: usize = 64 << 10;
/// How long the pipes are still read after the process has exited. A browser that it opened may hold them for hours.
const PIPE_DRAIN_TIMEOUT: Duration = Duration::from_millis(200);

pub struct Output {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
}

pub struct CapturedOutput {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    /// The last 64 KiB.
    pub stderr: String,
}

/// Runs a command with no stdin and no terminal. Whenever it writes to stderr, `on_stderr` gets the last
/// [`MAX_STDERR`] bytes of all that it has written there.
///
/// Dropping the future terminates the process, and `cleanup_tasks` waits until it has exited.
pub async fn run(command: Command, cleanup_tasks: &TaskTracker, on_stderr: impl FnMut(&[u8])) -> io::Result<Output> {
    let mut tree = spawn(command, Stdio::null(), cleanup_tasks)?;
    let read_stderr = read_tail(tree.root.stderr.take(), on_stderr);
    wait_with_output(tree, MAX_STDOUT, read_stderr).await
}

/// Runs a command with no terminal, and with `input` as its stdin. Dropping the future terminates the process, and
/// `cleanup_tasks` waits until it has exited.
pub async fn run_captured(
    command: Command,
    input: &[u8],
    max_stdout: usize,
    cleanup_tasks: &TaskTracker,
) -> io::Result<CapturedOutput> {
    let mut tree = spawn(command, Stdio::piped(), cleanup_tasks)?;
    let mut stdin = tree.root.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let mut stderr = String::new();
    let read_stderr = read_tail(tree.root.stderr.take(), |tail| stderr = String::from_utf8_lossy(tail).into());
    // A program that fails early does not read its input, and its own error says more than a broken pipe.
    let write_stdin = async move { stdin.write_all(input).await.ok() };
    let use_pipes = async { tokio::join!(read_stderr, write_stdin).0 };
    let Output { status, stdout } = wait_with_output(tree, max_stdout, use_pipes).await?;
    Ok(CapturedOutput { status, stdout, stderr })
}

fn spawn(mut command: Command, stdin: Stdio, cleanup_tasks: &TaskTracker) -> io::Result<ProcessTree> {
    command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
    #[cfg(unix)]
    #[allow(unsafe_code)]
    // SAFETY: setsid is async-signal-safe.
    unsafe {
        command.pre_exec(|| if libc::setsid() < 0 { Err(io::Error::last_os_error()) } else { Ok(()) });
    }
    #[cfg(windows)]
    {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        command.creation_flags(CREATE_NO_WINDOW);
    }
    Ok(ProcessTree::new(command.spawn()?, cleanup_tasks))
}

async fn read_tail(pipe: Option<ChildStderr>, mut on_tail: impl FnMut(&[u8])) -> io::Result<()> {
    let mut pipe = pipe.ok_or(io::ErrorKind::BrokenPipe)?;
    let mut tail = Vec::new();
    while pipe.read_buf(&mut tail).await? > 0 {
        tail.drain(..tail.len().saturating_sub(MAX_STDERR));
        on_tail(&tail);
    }
    Ok(())
}

/// Waits for the process to exit, while it collects stdout and runs `read_stderr`.
async fn wait_with_output(
    mut tree: ProcessTree,
    max_stdout: usize,
    read_stderr: impl Future<Output = io::Result<()>>,
) -> io::Result<Output> {
    let mut pipe = tree.root.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let mut stdout = Vec::new();
    let status = {
        let read_stdout = async {
            while pipe.read_buf(&mut stdout).await? > 0 {
                if stdout.len() > max_stdout {
                    return Err(io::Error::other(format!("it printed more than {} MiB", max_stdout >> 20)));
                }
            }
            Ok(())
        };
        let mut read_pipes = std::pin::pin!(async { tokio::try_join!(read_stdout, read_stderr) });
        tokio::select! {
            read = &mut read_pipes => { read?; tree.root.wait().await? }
            status = tree.root.wait() => {
                timeout(PIPE_DRAIN_TIMEOUT, read_pipes).await.ok().transpose()?;
                status?
            }
        }
    };
    Ok(Output { status, stdout })
}
