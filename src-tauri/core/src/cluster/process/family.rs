//! Ends a process and its helpers, and spares a browser that it has opened.
//!
//! A signal to the process group would reach that browser too, with all of the user's tabs.

use std::{
    thread,
    time::{Duration, Instant},
};

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System};
use tokio::process::Child;
use tokio_util::task::TaskTracker;

/// Between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_secs(2);
/// Parts of the names of browsers, and of the programs that open one.
const BROWSERS: [&str; 11] =
    ["browser", "-open", "firefox", "librewolf", "chrom", "brave", "msedge", "vivaldi", "opera", "epiphany", "wslview"];

/// Once the leader has exited, the rest are left alone.
pub struct Family {
    pub leader: Child,
    endings: TaskTracker,
}

impl Family {
    pub fn new(leader: Child, endings: &TaskTracker) -> Self {
        Self { leader, endings: endings.clone() }
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        let Some(leader) = self.leader.id().map(Pid::from_u32) else { return };
        let (mut system, token) = (System::new(), self.endings.token());
        let members = with_helpers(&mut system, vec![leader]);
        for process in members.iter().filter_map(|pid| system.process(*pid)) {
            // Windows has no SIGTERM.
            process.kill_with(Signal::Term).unwrap_or_else(|| process.kill());
        }
        // A thread, since the runtime may be on its way out.
        let ending = thread::Builder::new().spawn(move || {
            kill_who_stays(system, members);
            drop(token);
        });
        if ending.is_err() {
            self.leader.start_kill().ok();
        }
    }
}

fn kill_who_stays(mut system: System, mut members: Vec<Pid>) {
    let began = Instant::now();
    while !members.is_empty() && began.elapsed() < GRACE {
        thread::sleep(Duration::from_millis(10));
        refresh(&mut system, ProcessesToUpdate::Some(&members));
        members.retain(|pid| system.process(*pid).is_some_and(|process| process.status() != ProcessStatus::Zombie));
    }
    if !members.is_empty() {
        for process in with_helpers(&mut system, members).into_iter().filter_map(|pid| system.process(pid)) {
            process.kill();
        }
    }
}

/// These and their descendants, less a browser's and those that have left the session.
fn with_helpers(system: &mut System, mut members: Vec<Pid>) -> Vec<Pid> {
    refresh(system, ProcessesToUpdate::All);
    let mut next = 0;
    while let Some(&parent) = members.get(next) {
        let session = system.process(parent).and_then(Process::session_id);
        let children = system.processes().values().filter(|it| it.parent() == Some(parent));
        let helpers = children.filter(|it| !is_a_browser(it) && it.session_id() == session).map(Process::pid);
        members.extend(helpers.filter(|pid| !members.contains(pid)).collect::<Vec<_>>());
        next += 1;
    }
    members
}

fn is_a_browser(process: &Process) -> bool {
    let name = process.name().to_string_lossy().to_lowercase();
    ["open", "gio"].contains(&&*name) || BROWSERS.iter().any(|part| name.contains(part))
}

fn refresh(system: &mut System, which: ProcessesToUpdate<'_>) {
    // On Linux, sysinfo would hold a descriptor for each process, and its first use raises the limit on them.
    #[cfg(target_os = "linux")]
    {
        static TAMED: std::sync::Once = std::sync::Once::new();
        TAMED.call_once(|| {
            let limits = rlimit::Resource::NOFILE.get();
            sysinfo::set_open_files_limit(0);
            limits.and_then(|(soft, hard)| rlimit::Resource::NOFILE.set(soft, hard)).ok();
        });
    }
    system.refresh_processes_specifics(which, true, ProcessRefreshKind::nothing().without_tasks());
}
