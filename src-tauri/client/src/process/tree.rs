//! Terminates a process and its descendants, except for a browser that it has opened.
//!
//! A signal to the process group would also close that browser, with all of the user's tabs.

use std::{
    thread,
    time::{Duration, Instant},
};

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System};
use tokio::process::Child;
use tokio_util::task::TaskTracker;

/// The time between SIGTERM and SIGKILL.
const GRACE_PERIOD: Duration = Duration::from_secs(2);
/// Substrings of the names of browsers, and of the programs that open one.
const BROWSERS: [&str; 11] =
    ["browser", "-open", "firefox", "librewolf", "chrom", "brave", "msedge", "vivaldi", "opera", "epiphany", "wslview"];

/// A guard that terminates `root` and its descendants when it is dropped. If `root` has already exited, it leaves
/// the descendants running.
pub struct ProcessTree {
    pub root: Child,
    cleanup_tasks: TaskTracker,
}

impl ProcessTree {
    pub fn new(root: Child, cleanup_tasks: &TaskTracker) -> Self {
        Self { root, cleanup_tasks: cleanup_tasks.clone() }
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        let Some(root) = self.root.id().map(Pid::from_u32) else { return };
        let mut system = System::new();
        let token = self.cleanup_tasks.token();
        let pids = with_descendants(&mut system, vec![root]);
        for process in pids.iter().filter_map(|pid| system.process(*pid)) {
            // Windows has no SIGTERM.
            process.kill_with(Signal::Term).unwrap_or_else(|| process.kill());
        }
        // This uses a thread and not a task, because the runtime may be shutting down.
        let killer = thread::Builder::new().spawn(move || {
            kill_after_grace_period(system, pids);
            drop(token);
        });
        if killer.is_err() {
            self.root.start_kill().ok();
        }
    }
}

fn kill_after_grace_period(mut system: System, mut pids: Vec<Pid>) {
    let started_at = Instant::now();
    while !pids.is_empty() && started_at.elapsed() < GRACE_PERIOD {
        thread::sleep(Duration::from_millis(10));
        refresh(&mut system, ProcessesToUpdate::Some(&pids));
        pids.retain(|pid| system.process(*pid).is_some_and(|process| process.status() != ProcessStatus::Zombie));
    }
    if !pids.is_empty() {
        for process in with_descendants(&mut system, pids).into_iter().filter_map(|pid| system.process(pid)) {
            process.kill();
        }
    }
}

/// Adds the descendants of `pids`. It skips browsers and processes that have left their parent's session,
/// together with everything below them.
fn with_descendants(system: &mut System, mut pids: Vec<Pid>) -> Vec<Pid> {
    refresh(system, ProcessesToUpdate::All);
    let mut next = 0;
    while let Some(&parent) = pids.get(next) {
        let session = system.process(parent).and_then(Process::session_id);
        let children = system.processes().values().filter(|process| process.parent() == Some(parent));
        let included = children.filter(|child| !is_browser(child) && child.session_id() == session);
        let new_pids: Vec<_> = included.map(Process::pid).filter(|pid| !pids.contains(pid)).collect();
        pids.extend(new_pids);
        next += 1;
    }
    pids
}

fn is_browser(process: &Process) -> bool {
    let name = process.name().to_string_lossy().to_lowercase();
    ["open", "gio"].contains(&&*name) || BROWSERS.iter().any(|part| name.contains(part))
}

fn refresh(system: &mut System, which: ProcessesToUpdate<'_>) {
    // On Linux, sysinfo would keep a file open for each process, and its first use raises our limit on open files.
    // This turns the first off and undoes the second.
    #[cfg(target_os = "linux")]
    {
        static CONFIGURE_SYSINFO: std::sync::Once = std::sync::Once::new();
        CONFIGURE_SYSINFO.call_once(|| {
            let limits = rlimit::Resource::NOFILE.get();
            sysinfo::set_open_files_limit(0);
            limits.and_then(|(soft, hard)| rlimit::Resource::NOFILE.set(soft, hard)).ok();
        });
    }
    system.refresh_processes_specifics(which, true, ProcessRefreshKind::nothing().without_tasks());
}
