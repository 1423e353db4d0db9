//! Writing files and folders, so that others cannot read them or nothing is replaced.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use crate::model::{Error, Result};

/// Makes a folder, and any missing parent, that only the user can enter.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Writes a new file that only the user can read. A failure leaves no part of it behind.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create_new(true).open(path)?;
    io::Write::write_all(&mut file, bytes).and_then(|()| file.sync_all()).inspect_err(|_| {
        let _ = fs::remove_file(path);
    })
}

/// Moves a file or a folder into `folder`, as `name` or else `name-2` and so on. Nothing is replaced.
pub fn move_without_replacing(draft: &Path, folder: &Path, name: &str) -> Result<PathBuf> {
    let (stem, extension) = name.split_at(name.rfind('.').filter(|at| *at > 0).unwrap_or(name.len()));
    let mut path = folder.join(name);
    for number in 2.. {
        if path.symlink_metadata().is_err() {
            break;
        }
        path = folder.join(format!("{stem}-{number}{extension}"));
    }
    fs::rename(draft, &path).map_err(|error| Error::io("write", &path, &error))?;
    Ok(path)
}

/// A folder for unfinished work, beside where that will go. Dropping it removes what is in it.
pub fn staging_dir_in(folder: &Path) -> Result<tempfile::TempDir> {
    if !folder.is_absolute() {
        return Err(Error::invalid(format!("\"{}\" is not an absolute path", folder.display())));
    }
    tempfile::Builder::new()
        .prefix(".kubetend-")
        .tempdir_in(folder)
        .map_err(|error| Error::io("write in", folder, &error.kind().into()))
}
