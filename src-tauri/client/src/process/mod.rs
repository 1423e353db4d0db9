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
use tokio::{io::AsyncReadExt, process::Command, time::timeout};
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

/// Runs a command with no stdin and no terminal. Whenever it writes to stderr, `on_stderr` gets the last
/// [`MAX_STDERR`] bytes of all that it has written there.
///
/// Dropping the future terminates the process, and `cleanup_tasks` waits until it has exited.
pub async fn run(
    mut command: Command,
    cleanup_tasks: &TaskTracker,
    mut on_stderr: impl FnMut(&[u8]),
) -> io::Result<Output> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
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
    let mut tree = ProcessTree::new(command.spawn()?, cleanup_tasks);
    let mut pipe = tree.root.stderr.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let read_stderr = async {
        let mut stderr = Vec::new();
        while pipe.read_buf(&mut stderr).await? > 0 {
            stderr.drain(..stderr.len().saturating_sub(MAX_STDERR));
            on_stderr(&stderr);
        }
        Ok(())
    };
    wait_with_output(tree, read_stderr).await
}

/// Waits for the process to exit, while it collects stdout and runs `read_stderr`.
async fn wait_with_output(
    mut tree: ProcessTree,
    read_stderr: impl Future<Output = io::Result<()>>,
) -> io::Result<Output> {
    let mut pipe = tree.root.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let mut stdout = Vec::new();
    let status = {
        let read_stdout = async {
            while pipe.read_buf(&mut stdout).await? > 0 {
                if stdout.len() > MAX_STDOUT {
                    return Err(io::Error::other("it printed more than 1 MiB"));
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
