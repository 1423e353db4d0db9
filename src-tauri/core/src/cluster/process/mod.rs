//! Child processes that end with their owner.

mod console;
mod family;

use std::{
    io,
    process::{ExitStatus, Stdio},
    time::Duration,
};

pub use console::{Console, run_at};
use tokio::{io::AsyncReadExt, process::Command, time::timeout};
use tokio_util::task::TaskTracker;

use self::family::Family;

const MAX_OUTPUT: usize = 1 << 20;
const MAX_STDERR: usize = 64 << 10;

/// Its status and its stdout.
pub type Finished = io::Result<(ExitStatus, Vec<u8>)>;

/// Runs a command with no stdin and no terminal, and passes on the end of its stderr whenever there is more.
/// If the future is dropped, `endings` waits until the process has ended.
pub async fn run(mut command: Command, endings: &TaskTracker, mut on_stderr: impl FnMut(&[u8])) -> Finished {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    #[cfg(unix)]
    #[allow(unsafe_code)]
    // SAFETY: setsid is async-signal-safe.
    unsafe {
        command.pre_exec(|| if libc::setsid() < 0 { Err(io::Error::last_os_error()) } else { Ok(()) });
    }
    #[cfg(windows)]
    {
        const NO_WINDOW: u32 = 0x0800_0000;
        command.creation_flags(NO_WINDOW);
    }
    let mut family = Family::new(command.spawn()?, endings);
    let mut pipe = family.leader.stderr.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let read_stderr = async {
        let mut stderr = Vec::new();
        while pipe.read_buf(&mut stderr).await? > 0 {
            stderr.drain(..stderr.len().saturating_sub(MAX_STDERR));
            on_stderr(&stderr);
        }
        Ok(())
    };
    finish(family, read_stderr).await
}

async fn finish(mut family: Family, read_the_rest: impl Future<Output = io::Result<()>>) -> Finished {
    let mut pipe = family.leader.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let mut stdout = Vec::new();
    let status = {
        let read_stdout = async {
            while pipe.read_buf(&mut stdout).await? > 0 {
                if stdout.len() > MAX_OUTPUT {
                    return Err(io::Error::other("it printed more than 1 MiB"));
                }
            }
            Ok(())
        };
        let mut output = std::pin::pin!(async { tokio::try_join!(read_stdout, read_the_rest) });
        tokio::select! {
            read = &mut output => { read?; family.leader.wait().await? }
            status = family.leader.wait() => {
                // A browser that it opened may hold the pipes for hours.
                timeout(Duration::from_millis(200), output).await.ok().transpose()?;
                status?
            }
        }
    };
    Ok((status, stdout))
}
