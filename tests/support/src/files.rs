//! What differs between systems about files.

use std::{io, path::Path};

/// On Windows it takes Developer Mode, or an administrator.
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    std::os::windows::fs::symlink_file(target, link)
}

#[cfg(unix)]
pub fn mode(path: impl AsRef<Path>) -> u32 {
    std::os::unix::fs::MetadataExt::mode(&path.as_ref().metadata().unwrap()) & 0o777
}
