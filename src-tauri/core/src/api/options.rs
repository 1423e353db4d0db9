//! The configuration of a [`Kubetend`](crate::Kubetend).

use std::{path::PathBuf, time::Duration};

use kubetend_client::unsupported;
use kubetend_kubeconfig::{Context, ContextList, Loader, Problem};

use crate::{policy::Resolved, settings};

/// The configuration of a [`Kubetend`](crate::Kubetend): its kubeconfig files, its state folder and its timeouts.
#[derive(Clone, Debug)]
pub struct Options {
    pub(super) state_dir: PathBuf,
    /// The kubeconfig files that are merged as kubectl merges those in `KUBECONFIG`.
    pub(super) kubectl_files: Vec<PathBuf>,
    /// Whether the host has chosen those files with [`kubeconfigs`](Self::kubeconfigs).
    pub(super) has_explicit_files: bool,
    pub(super) shell_environment: bool,
    /// The standalone files and folders that the host has added with [`source`](Self::source).
    pub(super) host_sources: Vec<PathBuf>,
    pub(super) idle_period: Duration,
    pub(super) login_timeout: Duration,
    pub(super) tune_allocator: bool,
    pub(super) read_only: bool,
    pub(super) helm_program: PathBuf,
}

impl Options {
    /// Creates the default options, which watch the files that kubectl reads: those in `KUBECONFIG`, or else
    /// `~/.kube/config`.
    ///
    /// Kubetend keeps its settings, its kubeconfig backups and its journal of changes in `state_dir`.
    pub fn new(state_dir: impl Into<PathBuf>) -> Self {
        Self {
            state_dir: state_dir.into(),
            kubectl_files: kubetend_kubeconfig::default_files(),
            has_explicit_files: false,
            shell_environment: false,
            host_sources: Vec::new(),
            idle_period: Duration::from_secs(60),
            login_timeout: Duration::from_secs(300),
            tune_allocator: false,
            read_only: false,
            helm_program: "helm".into(),
        }
    }

    /// Replaces the state folder that was given to [`new`](Self::new).
    pub fn state_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { state_dir: folder.into(), ..self }
    }

    /// Watches these files instead of the ones that kubectl reads. They are merged as if `KUBECONFIG` listed them.
    pub fn kubeconfigs(self, files: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { kubectl_files: files.into_iter().map(Into::into).collect(), has_explicit_files: true, ..self }
    }

    /// Sets whether to take `KUBECONFIG` and the proxy variables from the user's login shell. The default is off.
    ///
    /// This applies only if the process was not started from a terminal, and only to variables that the process does
    /// not have itself. On the very first start, connections wait until the shell has answered.
    pub fn shell_environment(self, shell_environment: bool) -> Self {
        Self { shell_environment, ..self }
    }

    /// Also watches a kubeconfig file, or every file in a folder. Each such file is read on its own, and is not merged
    /// with any other.
    ///
    /// Users cannot remove this source with [`remove_source`](crate::Kubetend::remove_source).
    pub fn source(mut self, path: impl Into<PathBuf>) -> Self {
        self.host_sources.push(kubetend_kubeconfig::absolute(&path.into()));
        self
    }

    /// Sets how long a watcher keeps running after its last subscriber has left. The default is 60 s.
    pub fn idle_period(self, idle_period: Duration) -> Self {
        Self { idle_period, ..self }
    }

    /// Sets how long an exec credential plugin may run. The default is five minutes.
    pub fn login_timeout(self, login_timeout: Duration) -> Self {
        Self { login_timeout, ..self }
    }

    /// Sets whether to tune glibc's allocator. The default is off, because the tuning affects the whole process.
    ///
    /// When it is on, Kubetend sets malloc's `M_MMAP_THRESHOLD`, `M_MXFAST` and `M_TOP_PAD` to fixed values, and trims
    /// the heap after listing or stopping a large watcher. When it is off, tens of megabytes stay resident. It has no
    /// effect without glibc.
    pub fn tune_allocator(self, tune_allocator: bool) -> Self {
        Self { tune_allocator, ..self }
    }

    /// Sets whether every context is locked against changes and shells. The default is off.
    ///
    /// No command can lift this lock. It does not apply to the requests that you make through
    /// [`client`](crate::Kubetend::client), or through the client of a [task](crate::Kubetend::spawn_task).
    pub fn read_only(self, read_only: bool) -> Self {
        Self { read_only, ..self }
    }

    /// Sets the program that changes Helm releases. The default is the `helm` on the user's `PATH`.
    pub fn helm_program(self, path: impl Into<PathBuf>) -> Self {
        Self { helm_program: path.into(), ..self }
    }

    /// Reads the contexts once, without watching any file, writing anything or connecting to a cluster.
    ///
    /// If a context's client certificate or certificate authority has a type of key that Kubetend does not support, the
    /// list's `problems` say so.
    pub fn read_contexts(&self) -> ContextList {
        let path = settings::file_path(&self.state_dir);
        let stored = settings::read(&path);
        let settings = stored.as_ref().ok().cloned().flatten().unwrap_or_default();
        let sources = self.all_sources(&settings.sources);
        let mut snapshot = Loader::new(&self.kubectl_files).reload(&sources).unwrap_or_default();
        if let Err(error) = stored {
            snapshot.add_problem(&path, format!("the settings file {}", error.cause()));
        }
        for Context { info, access, .. } in snapshot.contexts.values() {
            if let Some(cause) = access.as_ref().ok().and_then(unsupported) {
                let message = format!("context \"{}\": {cause}", info.name);
                snapshot.problems.push(Problem::new(info.source.clone(), message));
            }
        }
        Resolved::new(settings, &snapshot).list(&snapshot, self.read_only)
    }

    /// Returns the host's sources, followed by those of the user's sources that are not among them.
    pub(super) fn all_sources(&self, user_sources: &[PathBuf]) -> Vec<PathBuf> {
        let additional = user_sources.iter().filter(|path| !self.host_sources.contains(path));
        self.host_sources.iter().chain(additional).cloned().collect()
    }
}
