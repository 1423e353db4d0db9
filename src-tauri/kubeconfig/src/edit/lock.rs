//! Takes kubectl's lock on a kubeconfig. A program holds that lock by creating `<kubeconfig>.lock`, which must not
//! exist yet.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Read, Write},
    path::{Path, PathBuf},
    thread::sleep,
    time::{Duration, Instant},
};

use kubetend_common::{Error, ErrorCode, Result, disk::create_private_dir};

use crate::files::lock_path;

const LOCK_TIMEOUT: Duration = Duration::from_secs(2);
const RELEASE_DELAY: Duration = Duration::from_millis(250);
/// Kubetend writes this text into its lock files, and also holds an operating system lock on them. A lock file with
/// this text and without such a lock was therefore left by a process that has died.
const SIGNATURE: &[u8] = b"kubetend\n";

/// A guard for the locks on a set of kubeconfigs. Dropping it releases them.
pub struct FileLocks {
    /// Each lock file's path, and the open handle that holds the operating system lock.
    held: Vec<(PathBuf, File)>,
    /// The kubeconfigs whose lock file could not be created, each with the error. An edit may read them but not write
    /// them.
    unlockable: Vec<(PathBuf, io::Error)>,
}

impl FileLocks {
    pub fn acquire(files: &[PathBuf]) -> Result<Self> {
        // If none of the files exists, an edit creates the last one, so its folder must exist to hold the lock.
        if let Some(folder) = files.last().and_then(|file| file.parent())
            && !files.iter().any(|file| file.exists())
        {
            create_private_dir(folder).map_err(|error| Error::io("create", folder, &error))?;
        }
        let mut files = files.to_vec();
        files.sort();
        let deadline = Instant::now() + LOCK_TIMEOUT;
        let mut locks = Self { held: Vec::new(), unlockable: Vec::new() };
        for file in files {
            locks.acquire_one(file, deadline)?;
        }
        Ok(locks)
    }

    /// Waits until `deadline` for another program to release the lock on `file`.
    fn acquire_one(&mut self, file: PathBuf, deadline: Instant) -> Result<()> {
        let lock = lock_path(&file);
        loop {
            match File::create_new(&lock) {
                Ok(mut handle) => {
                    // A failure here is ignored, because the file works as a lock without the signature too.
                    let _ = handle.lock().and_then(|()| handle.write_all(SIGNATURE));
                    self.held.push((lock, handle));
                    return Ok(());
                }
                Err(error) if error.kind() != ErrorKind::AlreadyExists => {
                    self.unlockable.push((file, error));
                    return Ok(());
                }
                Err(_) if Instant::now() > deadline => {
                    let message =
                        format!("another program is editing {}; if none is, delete {}", file.display(), lock.display());
                    return Err(Error::new(ErrorCode::Locked, message));
                }
                Err(_) => {
                    remove_if_abandoned(&lock);
                    sleep(Duration::from_millis(5));
                }
            }
        }
    }

    /// Fails if `file` could not be locked.
    pub fn check_held(&self, file: &Path) -> Result<()> {
        match self.unlockable.iter().find(|(path, _)| path == file) {
            Some((_, error)) => Err(Error::io("lock", file, error)),
            None => Ok(()),
        }
    }

    /// Holds the locks a moment longer, and then releases them.
    ///
    /// kubectl reads a file before it takes the lock, and writes back what it read. The delay makes a kubectl that read
    /// the file before our write fail on the lock. Otherwise it would overwrite the edit.
    pub fn release_after_delay(self) {
        sleep(RELEASE_DELAY);
    }
}

impl Drop for FileLocks {
    fn drop(&mut self) {
        for (lock, _) in &self.held {
            let _ = fs::remove_file(lock);
        }
    }
}

/// Removes a lock file that was left by a Kubetend process that has died.
fn remove_if_abandoned(lock: &Path) {
    let has_signature_size = |metadata: fs::Metadata| metadata.is_file() && metadata.len() == SIGNATURE.len() as u64;
    let mut text = Vec::new();
    if fs::symlink_metadata(lock).is_ok_and(has_signature_size)
        && let Ok(mut handle) = File::open(lock)
        && handle.try_lock().is_ok()
        && handle.read_to_end(&mut text).is_ok()
        && text == SIGNATURE
        && is_still_linked(&handle)
    {
        let _ = fs::remove_file(lock);
    }
}

/// Whether the open lock file still has a name. If its owner has just removed it, the path may already belong to
/// another program's lock.
fn is_still_linked(handle: &File) -> bool {
    #[cfg(unix)]
    return handle.metadata().is_ok_and(|metadata| std::os::unix::fs::MetadataExt::nlink(&metadata) > 0);
    #[cfg(not(unix))]
    handle.metadata().is_ok()
}
