//! The variables that the user's terminal would have. A desktop launcher leaves out what the shell's
//! start-up files set, so the login shell is asked, once for the process. Our own variables win.

use std::{
    collections::BTreeMap,
    env,
    ffi::OsString,
    io::{self, IsTerminal},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use tokio::{
    process::Command,
    sync::{OnceCell, RwLock, RwLockWriteGuard},
    time::timeout,
};
use tokio_util::task::TaskTracker;

use super::process;

const SHELL_TIMEOUT: Duration = Duration::from_secs(10);
const MARK: &str = "\nKUBETEND-VARIABLES\n";

type Variables = BTreeMap<String, String>;

static NONE: Variables = Variables::new();
static AWAITS_PROXIES: AtomicBool = AtomicBool::new(false);
static PAUSED: RwLock<()> = RwLock::const_new(());

/// No connection is made, and no login begins, until this is dropped.
pub type Pause = RwLockWriteGuard<'static, ()>;

/// `None` if the process is already waiting for the shell.
pub fn pause() -> Option<Pause> {
    PAUSED.try_write().ok()
}

/// Returns once no [`Pause`] is held.
pub async fn resumed() {
    drop(PAUSED.read().await);
}

pub fn is_from_the_desktop() -> bool {
    let has_terminal =
        io::stderr().is_terminal() || env::var_os("TERM").is_some_and(|it| it != "dumb" && it != "linux");
    cfg!(unix) && !has_terminal
}

/// The shell's `PATH`, and those of its variables that the process lacks. Empty if it does not answer.
pub async fn of_the_shell() -> &'static Variables {
    static ANSWER: OnceCell<Variables> = OnceCell::const_new();
    ANSWER.get_or_init(async || ask().await.unwrap_or_default()).await
}

async fn ask() -> Option<Variables> {
    let mut command = Command::new(env::var_os("SHELL").unwrap_or_else(|| "/bin/sh".into()));
    // Start-up files may print anything, and every shell has its own syntax but for this.
    command.args(["-i", "-l", "-c", &format!("echo; echo {}; env -0", MARK.trim())]);
    // An interactive shell ignores SIGTERM.
    command.kill_on_drop(true);
    let (_, stdout) = timeout(SHELL_TIMEOUT, process::run(command, &TaskTracker::new(), |_| {})).await.ok()?.ok()?;
    let stdout = String::from_utf8_lossy(&stdout);
    let variables =
        stdout.split_once(MARK)?.1.split_inclusive('\0').filter_map(|it| it.strip_suffix('\0')?.split_once('='));
    let added = variables.filter(|(name, _)| *name == "PATH" || env::var_os(name).is_none());
    Some(added.map(|(name, value)| (name.to_owned(), value.to_owned())).collect())
}

/// The `PATH` to find a login plugin on, and the variables to add for it.
pub async fn for_a_plugin(command: &str) -> (OsString, &'static Variables) {
    let own = env::var_os("PATH").unwrap_or_default();
    if cfg!(windows) || !is_from_the_desktop() && which::which(command).is_ok() {
        return (own, &NONE);
    }
    let shell = of_the_shell().await;
    let folders = shell.get("PATH").into_iter().flat_map(env::split_paths).chain(env::split_paths(&own));
    (env::join_paths(folders).unwrap_or(own.clone()), if is_from_the_desktop() { shell } else { &NONE })
}

/// From now on, a connection waits for the shell's answer before it chooses a proxy.
pub fn await_proxies() {
    AWAITS_PROXIES.store(true, Relaxed);
}

/// Looks a variable up.
pub async fn for_proxies() -> impl Fn(&str) -> Option<String> {
    let shell = if AWAITS_PROXIES.load(Relaxed) { of_the_shell().await } else { &NONE };
    |name| env::var(name).ok().or_else(|| shell.get(name).cloned())
}
