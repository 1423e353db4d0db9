//! How a [`Kubetend`](crate::Kubetend) is set up.

use std::{path::PathBuf, time::Duration};

use crate::{
    cluster::unsupported,
    kubeconfig::{self, Context, ContextList, Loader, Problem},
    policy::Resolved,
    settings::{self, Unreadable},
};

/// Which files to follow, where to keep state, and how patient to be.
#[derive(Clone, Debug)]
pub struct Options {
    pub(super) state_dir: PathBuf,
    pub(super) files: Vec<PathBuf>,
    pub(super) has_own_files: bool,
    pub(super) shell_environment: bool,
    pub(super) sources: Vec<PathBuf>,
    pub(super) idle_period: Duration,
    pub(super) login_timeout: Duration,
    pub(super) tune_allocator: bool,
    pub(super) read_only: bool,
}

impl Options {
    /// Follows what kubectl reads, and keeps settings and backups in `state_dir`.
    pub fn new(state_dir: impl Into<PathBuf>) -> Self {
        Self {
            state_dir: state_dir.into(),
            files: kubeconfig::default_files(),
            has_own_files: false,
            shell_environment: false,
            sources: Vec::new(),
            idle_period: Duration::from_secs(60),
            login_timeout: Duration::from_secs(300),
            tune_allocator: false,
            read_only: false,
        }
    }

    /// Keeps settings and backups in another folder.
    pub fn state_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { state_dir: folder.into(), ..self }
    }

    /// Follows these files, merged as if they were listed in `KUBECONFIG`, in place of kubectl's own.
    pub fn kubeconfigs(self, files: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { files: files.into_iter().map(Into::into).collect(), has_own_files: true, ..self }
    }

    /// If the process was not started from a terminal, takes `KUBECONFIG` and the proxy variables from
    /// the user's login shell, where it lacks them. At the very first start, connections wait for that.
    /// Off by default.
    pub fn shell_environment(self, shell_environment: bool) -> Self {
        Self { shell_environment, ..self }
    }

    /// Also follows a file, or each file of a folder, by itself. Users cannot remove this source.
    pub fn source(mut self, path: impl Into<PathBuf>) -> Self {
        self.sources.push(kubeconfig::absolute(&path.into()));
        self
    }

    /// How long a watcher outlives its last subscriber. The default is 60 s.
    pub fn idle_period(self, idle_period: Duration) -> Self {
        Self { idle_period, ..self }
    }

    /// How long an exec plugin may run. The default is five minutes.
    pub fn login_timeout(self, login_timeout: Duration) -> Self {
        Self { login_timeout, ..self }
    }

    /// With glibc, fixes malloc's `M_MMAP_THRESHOLD`, `M_MXFAST` and `M_TOP_PAD`, and trims the heap after a large list
    /// or stop. Without that, tens of megabytes stay resident. It affects the whole process, so it is off by default.
    pub fn tune_allocator(self, tune_allocator: bool) -> Self {
        Self { tune_allocator, ..self }
    }

    /// Locks every context against changes and shells, for good. A host's own [`client`](crate::Kubetend::client)
    /// is not held to it.
    pub fn read_only(self, read_only: bool) -> Self {
        Self { read_only, ..self }
    }

    /// Reads the contexts once. Follows nothing, writes nothing, and makes no connection.
    /// A key of a kind that is not supported is among its problems.
    pub fn read_contexts(&self) -> ContextList {
        let path = settings::path_in(&self.state_dir);
        let stored = settings::read(&path);
        let settings = stored.as_ref().ok().cloned().flatten().unwrap_or_default();
        let mut snapshot = Loader::new(&self.files).reload(&self.all_sources(&settings.sources)).unwrap_or_default();
        if let Err(Unreadable::Damaged(cause) | Unreadable::Foreign(cause)) = stored {
            snapshot.report(&path, format!("the settings file {cause}"));
        }
        for Context { info, access, .. } in snapshot.contexts.values() {
            if let Some(cause) = access.as_ref().ok().and_then(unsupported) {
                let message = format!("context \"{}\": {cause}", info.name);
                snapshot.problems.push(Problem { source: info.source.clone(), message });
            }
        }
        Resolved::new(settings, &snapshot).list(&snapshot, self.read_only)
    }

    pub(super) fn all_sources(&self, added: &[PathBuf]) -> Vec<PathBuf> {
        self.sources.iter().chain(added.iter().filter(|path| !self.sources.contains(path))).cloned().collect()
    }
}
