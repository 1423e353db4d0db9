//! Tells which of the instances that share a journal still run. Each holds a lock on a file named after its id.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use kubetend_common::disk::{create_private_dir, write_private};

/// A younger file may belong to an instance that is about to lock it.
const STALE_AFTER: Duration = Duration::from_secs(60);

pub struct Instance {
    pub id: String,
    folder: PathBuf,
    lock: Option<File>,
}

impl Instance {
    pub fn new(state_folder: &Path) -> Self {
        Self { id: format!("{:016x}", fastrand::u64(..)), folder: state_folder.join("instances"), lock: None }
    }

    /// Takes this instance's lock, and removes the files that crashed instances left.
    pub fn register(&mut self) -> io::Result<()> {
        if self.lock.is_some() {
            return Ok(());
        }
        create_private_dir(&self.folder)?;
        for entry in fs::read_dir(&self.folder)?.flatten() {
            let age = entry.metadata().and_then(|it| it.modified()).ok().and_then(|time| time.elapsed().ok());
            if age > Some(STALE_AFTER) && !is_locked(&entry.path()) {
                fs::remove_file(entry.path()).ok();
            }
        }
        let path = self.folder.join(&self.id);
        write_private(&path, b"")?;
        let file = File::open(path)?;
        file.lock()?;
        self.lock = Some(file);
        Ok(())
    }

    pub fn has_ended(&self, id: &str) -> bool {
        let is_an_id = id.chars().all(|it| it.is_ascii_hexdigit());
        id != self.id && !(is_an_id && is_locked(&self.folder.join(id)))
    }
}

fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

impl Drop for Instance {
    fn drop(&mut self) {
        if self.lock.take().is_some() {
            fs::remove_file(self.folder.join(&self.id)).ok();
        }
    }
}
