//! The environment variables that the user's terminal would have.
//!
//! An app that a desktop launcher starts lacks what the shell's start-up files set, so this module asks the login
//! shell, once for the process. A variable that the process already has takes precedence, except for `PATH`.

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
const MARKER: &str = "\nKUBETEND-VARIABLES\n";

type Variables = BTreeMap<String, String>;

static NO_VARIABLES: Variables = Variables::new();
static USES_SHELL_PROXIES: AtomicBool = AtomicBool::new(false);
static PAUSED: RwLock<()> = RwLock::const_new(());

/// A guard that holds back all new connections and logins until it is dropped.
pub type Pause = RwLockWriteGuard<'static, ()>;

/// Returns `None` if the process is already waiting for the shell.
pub fn pause() -> Option<Pause> {
    PAUSED.try_write().ok()
}

/// Returns once no [`Pause`] is held.
pub async fn resumed() {
    drop(PAUSED.read().await);
}

/// Whether a desktop launcher, and not a terminal, seems to have started the process.
pub fn is_desktop_launch() -> bool {
    let has_terminal =
        io::stderr().is_terminal() || env::var_os("TERM").is_some_and(|term| term != "dumb" && term != "linux");
    cfg!(unix) && !has_terminal
}

/// Returns the shell's `PATH`, and those of its variables that the process lacks. The map is empty if the shell does
/// not answer.
pub async fn shell_variables() -> &'static Variables {
    static SHELL_VARIABLES: OnceCell<Variables> = OnceCell::const_new();
    SHELL_VARIABLES.get_or_init(async || query_shell().await.unwrap_or_default()).await
}

async fn query_shell() -> Option<Variables> {
    let mut command = Command::new(env::var_os("SHELL").unwrap_or_else(|| "/bin/sh".into()));
    // Start-up files may print anything, so a marker precedes the variables. This syntax works in every shell.
    command.args(["-i", "-l", "-c", &format!("echo; echo {}; env -0", MARKER.trim())]);
    // An interactive shell ignores SIGTERM.
    command.kill_on_drop(true);
    let output = timeout(SHELL_TIMEOUT, process::run(command, &TaskTracker::new(), |_| {})).await.ok()?.ok()?;
    let stdout = String::from_utf8_lossy(&output.stdout);
    let (_, listing) = stdout.split_once(MARKER)?;
    let variables = listing.split_inclusive('\0').filter_map(|entry| entry.strip_suffix('\0')?.split_once('='));
    let added = variables.filter(|(name, _)| *name == "PATH" || env::var_os(name).is_none());
    Some(added.map(|(name, value)| (name.to_owned(), value.to_owned())).collect())
}

pub struct PluginEnvironment {
    /// The `PATH` on which to find the login plugin.
    pub path: OsString,
    /// The variables to add to those that the plugin inherits.
    pub variables: &'static Variables,
}

/// Asks the shell only if the desktop started the process, or `command` is not on the process's own `PATH`.
pub async fn for_plugin(command: &str) -> PluginEnvironment {
    let own_path = env::var_os("PATH").unwrap_or_default();
    if cfg!(windows) || (!is_desktop_launch() && which::which(command).is_ok()) {
        return PluginEnvironment { path: own_path, variables: &NO_VARIABLES };
    }
    let shell = shell_variables().await;
    let folders = shell.get("PATH").into_iter().flat_map(env::split_paths).chain(env::split_paths(&own_path));
    let path = env::join_paths(folders).unwrap_or(own_path.clone());
    PluginEnvironment { path, variables: if is_desktop_launch() { shell } else { &NO_VARIABLES } }
}

/// Makes every later connection wait for the shell's variables before it chooses a proxy.
pub fn use_shell_proxies() {
    USES_SHELL_PROXIES.store(true, Relaxed);
}

/// Returns a function that looks a variable up in the process and then, after [`use_shell_proxies`], in the shell.
pub async fn proxy_variable_lookup() -> impl Fn(&str) -> Option<String> {
    let shell = if USES_SHELL_PROXIES.load(Relaxed) { shell_variables().await } else { &NO_VARIABLES };
    |name| env::var(name).ok().or_else(|| shell.get(name).cloned())
}
