//! Helpers that create private files and folders, and that move files without replacing any.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use crate::{Error, Result};

/// Makes a folder, and any missing parent, that only the user can enter.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Writes a new file that only the user can read. If the write fails, the partial file is removed.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create_new(true).open(path)?;
    io::Write::write_all(&mut file, bytes).and_then(|()| file.sync_all()).inspect_err(|_| {
        let _ = fs::remove_file(path);
    })
}

/// Moves the file or folder `source` into `folder` as `name`. If that name is taken, it tries `name-2`, `name-3` and so
/// on, with the number before the extension. Returns the new path.
pub fn move_without_replacing(source: &Path, folder: &Path, name: &str) -> Result<PathBuf> {
    let extension_start = name.rfind('.').filter(|dot| *dot > 0).unwrap_or(name.len());
    let (stem, extension) = name.split_at(extension_start);
    let mut path = folder.join(name);
    for number in 2.. {
        if path.symlink_metadata().is_err() {
            break;
        }
        path = folder.join(format!("{stem}-{number}{extension}"));
    }
    fs::rename(source, &path).map_err(|error| Error::io("write", &path, &error))?;
    Ok(path)
}

/// Creates a temporary folder inside `folder`, where a file can be completed before it is moved into place.
/// Dropping the result removes the temporary folder and its content.
pub fn staging_dir_in(folder: &Path) -> Result<tempfile::TempDir> {
    if !folder.is_absolute() {
        return Err(Error::invalid(format!("\"{}\" is not an absolute path", folder.display())));
    }
    tempfile::Builder::new()
        .prefix(".kubetend-")
        .tempdir_in(folder)
        .map_err(|error| Error::io("write in", folder, &error.kind().into()))
}
