//! Child processes that end with their owner, and the PATH that they are found on.

use std::{
    env,
    ffi::OsString,
    io::{self, IsTerminal},
    process::{ExitStatus, Stdio},
    time::Duration,
};

use tokio::{
    io::AsyncReadExt,
    process::{Child, Command},
    sync::OnceCell,
    time::timeout,
};

const MAX_OUTPUT: usize = 1 << 20;
const SHELL_TIMEOUT: Duration = Duration::from_secs(10);

/// Kills the process and its descendants if it is dropped while the process runs. After an exit,
/// they are left alone: one of them may be the user's browser.
struct Family(Child);

impl Drop for Family {
    fn drop(&mut self) {
        let Some(pid) = self.0.id() else { return };
        #[cfg(unix)]
        #[allow(unsafe_code)]
        // SAFETY: killpg touches no memory. The leader is not yet reaped, so the id is still ours.
        unsafe {
            libc::killpg(pid as libc::pid_t, libc::SIGKILL);
        }
        #[cfg(windows)]
        {
            use std::os::windows::process::CommandExt;
            let mut kill = std::process::Command::new("taskkill");
            let _ = kill.args(["/T", "/F", "/PID", &pid.to_string()]).creation_flags(NO_WINDOW).output();
        }
    }
}

#[cfg(windows)]
const NO_WINDOW: u32 = 0x0800_0000;

/// Runs a command with no stdin and no terminal. Returns its status and stdout, and passes on all
/// of stderr so far whenever there is more.
pub async fn run(mut command: Command, mut on_stderr: impl FnMut(&[u8])) -> io::Result<(ExitStatus, Vec<u8>)> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    #[cfg(unix)]
    #[allow(unsafe_code)]
    // SAFETY: setsid is async-signal-safe.
    unsafe {
        command.pre_exec(|| if libc::setsid() < 0 { Err(io::Error::last_os_error()) } else { Ok(()) });
    }
    #[cfg(windows)]
    command.creation_flags(NO_WINDOW);
    let mut family = Family(command.spawn()?);
    let (mut out, mut err) = family.0.stdout.take().zip(family.0.stderr.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let status = {
        let read_stdout = async {
            while out.read_buf(&mut stdout).await? > 0 {
                if stdout.len() > MAX_OUTPUT {
                    return Err(io::Error::other("it printed more than 1 MiB"));
                }
            }
            Ok(())
        };
        let read_stderr = async {
            while err.read_buf(&mut stderr).await? > 0 {
                stderr.drain(..stderr.len().saturating_sub(64 << 10));
                on_stderr(&stderr);
            }
            Ok(())
        };
        let mut output = std::pin::pin!(async { tokio::try_join!(read_stdout, read_stderr) });
        tokio::select! {
            read = &mut output => { read?; family.0.wait().await? }
            status = family.0.wait() => {
                // A browser that it opened may hold the pipes for hours.
                timeout(Duration::from_millis(200), output).await.ok().transpose()?;
                status?
            }
        }
    };
    Ok((status, stdout))
}

/// The process's PATH. A desktop launcher gives a bare one, so the login shell's is added, once.
#[derive(Default)]
pub struct SearchPath(OnceCell<Option<OsString>>);

impl SearchPath {
    pub async fn for_command(&self, command: &str) -> OsString {
        let own = env::var_os("PATH").unwrap_or_default();
        let from_terminal =
            io::stderr().is_terminal() || env::var_os("TERM").is_some_and(|term| term != "dumb" && term != "linux");
        if cfg!(windows) || from_terminal && which::which(command).is_ok() {
            return own;
        }
        let Some(shell) = self.0.get_or_init(ask_shell).await else { return own };
        env::join_paths(env::split_paths(shell).chain(env::split_paths(&own))).unwrap_or(own)
    }
}

async fn ask_shell() -> Option<OsString> {
    let mut command = Command::new(env::var_os("SHELL").unwrap_or_else(|| "/bin/sh".into()));
    // Start-up files may print anything, and every shell has its own syntax but for this.
    command.args(["-i", "-l", "-c", "echo; echo KUBETEND-PATH; printenv PATH"]);
    let (_, stdout) = timeout(SHELL_TIMEOUT, run(command, |_| {})).await.ok()?.ok()?;
    String::from_utf8_lossy(&stdout).lines().skip_while(|line| *line != "KUBETEND-PATH").nth(1).map(OsString::from)
}
