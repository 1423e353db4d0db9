//! Child processes that do not outlive their owner, and where to find the control plane's programs.

use std::{
    net::TcpStream,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::{
        OnceLock,
        atomic::{AtomicU32, Ordering},
    },
    time::Duration,
};

/// `etcd`, `kube-apiserver` or `kubectl`.
pub fn tool(name: &str) -> PathBuf {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    let folder = FOLDER.get_or_init(|| {
        if let Some(folder) = std::env::var_os("KUBEBUILDER_ASSETS") {
            return folder.into();
        }
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../scripts/control-plane");
        let output = Command::new(script).stderr(Stdio::inherit()).output().expect("cannot run scripts/control-plane");
        assert!(output.status.success(), "there is no control plane");
        String::from_utf8(output.stdout).unwrap().trim().into()
    });
    folder.join(name)
}

/// A port below the range that the system hands out, so that it stays free across a restart.
pub fn free_port() -> u16 {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    let mut ports = std::iter::repeat_with(|| {
        12_000
            + (std::process::id().wrapping_mul(397).wrapping_add(NEXT.fetch_add(1, Ordering::Relaxed)) % 20_000) as u16
    });
    // This does not bind the port to try it. A child that another thread forks would hold it until its exec.
    let is_in_use =
        |port| TcpStream::connect_timeout(&([127, 0, 0, 1], port).into(), Duration::from_millis(200)).is_ok();
    ports.find(|port| !is_in_use(*port)).unwrap()
}

/// Killed when it is dropped, and on Linux also when the thread that started it ends.
pub struct Process(pub Child);

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        #[cfg(target_os = "linux")]
        #[allow(unsafe_code)]
        // SAFETY: prctl is async-signal-safe.
        unsafe {
            std::os::unix::process::CommandExt::pre_exec(command, || {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                Ok(())
            });
        }
        Self(command.spawn().unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.get_program())))
    }

    pub fn has_ended(&mut self) -> bool {
        self.0.try_wait().unwrap().is_some()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn output(program: &str, args: &[&str]) -> String {
    String::from_utf8(Command::new(program).args(args).output().unwrap().stdout).unwrap()
}

/// Each child's id and name.
pub fn children(pid: u32) -> Vec<(u32, String)> {
    let list = output("pgrep", &["-l", "-P", &pid.to_string()]);
    list.lines()
        .filter_map(|line| line.split_once(' '))
        .map(|(pid, name)| (pid.parse().unwrap(), name.to_owned()))
        .collect()
}

/// A zombie is not running.
pub fn is_running(pid: u32) -> bool {
    output("ps", &["-o", "stat=", "-p", &pid.to_string()]).trim().starts_with(|state| state != 'Z')
}

pub fn signal(pid: u32, name: &str) {
    output("kill", &["-s", name, &pid.to_string()]);
}

/// Stops a process, which may be this one, for long enough to count as a sleep.
pub fn put_to_sleep(pid: u32) {
    output("sh", &["-c", &format!("kill -STOP {pid}; sleep 6; kill -CONT {pid}")]);
}

/// Returns the path of a program from conda-forge, and installs it first if need be.
pub fn conda_tool(program: &str, package: &str) -> String {
    static INSTALLING: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
    let _one_at_a_time = INSTALLING.lock();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/conda-tool");
    let found = Command::new(script).args([program, package]).output().unwrap();
    assert!(found.status.success(), "{found:?}");
    String::from_utf8(found.stdout).unwrap().trim().to_owned()
}
