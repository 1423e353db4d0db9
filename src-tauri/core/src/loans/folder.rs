//! A loan's private folder, which holds its kubeconfig.
//!
//! The process that owns a folder holds a lock on a file in it. So a folder without a lock was left by a crash.

use std::{
    fs::{self, File, TryLockError},
    io,
    net::SocketAddr,
    path::{Path, PathBuf},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use kubetend_common::{
    Error, Result,
    disk::{create_private_dir, write_private},
};
use kubetend_kubeconfig::yaml::{Style, block};
use serde_json::json;
use tempfile::TempDir;

const KUBECONFIG_FILE: &str = "kubeconfig";
const LOCK_FILE: &str = "lock";

pub struct LoanKubeconfig<'a> {
    /// The real context's name, so that `--context` and a shell's prompt work as they do without the loan.
    pub context: &'a str,
    /// The name of the real cluster entry, likewise for `--cluster`.
    pub cluster: &'a str,
    pub namespace: &'a str,
    pub address: SocketAddr,
    pub certificate_authority: &'a str,
    pub token: &'a str,
}

impl LoanKubeconfig<'_> {
    fn to_yaml(&self) -> String {
        let cluster = json!({
            "server": format!("https://{}", self.address),
            "certificate-authority-data": BASE64_STANDARD.encode(self.certificate_authority),
        });
        let context = json!({ "cluster": self.cluster, "user": "kubetend", "namespace": self.namespace });
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": self.context,
            "contexts": [{ "name": self.context, "context": context }],
            "clusters": [{ "name": self.cluster, "cluster": cluster }],
            "users": [{ "name": "kubetend", "user": { "token": self.token } }],
        });
        block(&config, Style::Readable)
    }
}

/// Dropping it removes the folder.
pub struct LoanFolder {
    // This field is dropped first, because Windows does not remove an open file.
    _lock: File,
    folder: TempDir,
}

impl LoanFolder {
    pub fn create(root: &Path, kubeconfig: &LoanKubeconfig<'_>) -> Result<Self> {
        let create = || {
            create_private_dir(root)?;
            let _root_lock = lock_root(root)?;
            let folder = tempfile::Builder::new().prefix("loan-").tempdir_in(root)?;
            let lock = File::create(folder.path().join(LOCK_FILE))?;
            lock.lock()?;
            write_private(&folder.path().join(KUBECONFIG_FILE), kubeconfig.to_yaml().as_bytes())?;
            io::Result::Ok(Self { _lock: lock, folder })
        };
        create().map_err(|error| Error::io("write in", root, &error))
    }

    pub fn kubeconfig(&self) -> PathBuf {
        self.folder.path().join(KUBECONFIG_FILE)
    }
}

pub fn remove_abandoned(root: &Path) {
    let Ok(entries) = fs::read_dir(root) else { return };
    let Ok(_root_lock) = lock_root(root) else { return };
    for folder in entries.flatten().map(|entry| entry.path()).filter(|path| path.is_dir()) {
        let lock = File::open(folder.join(LOCK_FILE));
        let is_in_use = lock.is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)));
        if !is_in_use {
            fs::remove_dir_all(folder).ok();
        }
    }
}

/// Keeps other processes from removing a folder between its creation and its lock.
fn lock_root(root: &Path) -> io::Result<File> {
    let file = File::create(root.join(LOCK_FILE))?;
    file.lock()?;
    Ok(file)
}
