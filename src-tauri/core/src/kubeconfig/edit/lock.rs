//! kubectl's lock: a file named `<kubeconfig>.lock` that must not exist yet.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Read, Write},
    path::{Path, PathBuf},
    thread::sleep,
    time::{Duration, Instant},
};

use crate::{
    disk::create_private_dir,
    kubeconfig::files::lock_path,
    model::{Error, ErrorCode, Result},
};

const PATIENCE: Duration = Duration::from_secs(2);
const LINGER: Duration = Duration::from_millis(250);
/// Our locks hold this text and a lock of the system's, so one that outlived its process is known.
const SIGNATURE: &[u8] = b"kubetend\n";

pub struct FileLocks {
    held: Vec<(PathBuf, File)>,
    /// Files beside which no lock can be made. They may be read, and not written.
    refused: Vec<(PathBuf, io::Error)>,
}

impl FileLocks {
    pub fn take(files: &[PathBuf]) -> Result<Self> {
        if let Some(folder) = files.last().and_then(|file| file.parent())
            && !files.iter().any(|file| file.exists())
        {
            create_private_dir(folder).map_err(|error| Error::io("create", folder, &error))?;
        }
        let mut files = files.to_vec();
        files.sort();
        let deadline = Instant::now() + PATIENCE;
        let mut locks = Self { held: Vec::new(), refused: Vec::new() };
        for file in files {
            let lock = lock_path(&file);
            loop {
                match File::create_new(&lock) {
                    Ok(mut handle) => {
                        // Without the signature it is a lock all the same.
                        let _ = handle.lock().and_then(|()| handle.write_all(SIGNATURE));
                        locks.held.push((lock, handle));
                    }
                    Err(error) if error.kind() != ErrorKind::AlreadyExists => locks.refused.push((file, error)),
                    Err(_) if Instant::now() > deadline => {
                        let message = format!(
                            "another program is editing {}; if none is, delete {}",
                            file.display(),
                            lock.display()
                        );
                        return Err(Error::new(ErrorCode::Locked, message));
                    }
                    Err(_) => {
                        remove_if_abandoned(&lock);
                        sleep(Duration::from_millis(5));
                        continue;
                    }
                }
                break;
            }
        }
        Ok(locks)
    }

    pub fn check(&self, file: &Path) -> Result<()> {
        let refusal = self.refused.iter().find(|(refused, _)| refused == file);
        refusal.map_or(Ok(()), |(_, error)| Err(Error::io("lock", file, error)))
    }

    /// kubectl reads before it locks, and writes back what it read. Holding on for a moment makes
    /// one that read before our write fail on the lock, where it would otherwise undo the edit.
    pub fn linger(self) {
        sleep(LINGER);
    }
}

impl Drop for FileLocks {
    fn drop(&mut self) {
        for (lock, _) in &self.held {
            let _ = fs::remove_file(lock);
        }
    }
}

fn remove_if_abandoned(lock: &Path) {
    let signed = |metadata: fs::Metadata| metadata.is_file() && metadata.len() == SIGNATURE.len() as u64;
    let mut text = Vec::new();
    if fs::symlink_metadata(lock).is_ok_and(signed)
        && let Ok(mut handle) = File::open(lock)
        && handle.try_lock().is_ok()
        && handle.read_to_end(&mut text).is_ok()
        && text == SIGNATURE
        && is_still_linked(&handle)
    {
        let _ = fs::remove_file(lock);
    }
}

/// False if its owner released it just now, and the name may be someone else's lock already.
fn is_still_linked(handle: &File) -> bool {
    #[cfg(unix)]
    return handle.metadata().is_ok_and(|metadata| std::os::unix::fs::MetadataExt::nlink(&metadata) > 0);
    #[cfg(not(unix))]
    handle.metadata().is_ok()
}
