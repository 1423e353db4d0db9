//! Replaces files atomically. A replacement follows symlinks, and keeps the file's owner and permissions.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use kubetend_common::{Error, Result, disk::write_private};

use super::platform::{copy_permissions, retry_while_in_use};
use crate::{files::read_optional, symlinks::final_target};

/// One file's old and new content. `None` means that the file does not exist.
pub struct FileRewrite {
    pub path: PathBuf,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

/// Writes every new file to disk completely before it moves the first into place. If a move fails, it tries to restore
/// the files that it has already replaced.
pub fn replace_all(rewrites: &[FileRewrite]) -> Result<()> {
    let failed = |rewrite: &FileRewrite, error| Error::io("write", &rewrite.path, &error);
    let stage = |rewrite: &FileRewrite| {
        StagedFile::new(&rewrite.path, rewrite.after.as_deref()).map_err(|error| failed(rewrite, error))
    };
    let staged = rewrites.iter().map(stage).collect::<Result<Vec<_>>>()?;
    // A text editor does not take kubectl's lock, so a file may have changed since it was read.
    let has_changed = |rewrite: &&FileRewrite| read_optional(&rewrite.path).ok().as_ref() != Some(&rewrite.before);
    if let Some(changed) = rewrites.iter().find(has_changed) {
        return Err(Error::conflict(format!("{} changed during the edit; try again", changed.path.display())));
    }
    for (index, (file, rewrite)) in staged.into_iter().zip(rewrites).enumerate() {
        if let Err(error) = file.install() {
            for done in &rewrites[..index] {
                let _ = StagedFile::new(&done.path, done.before.as_deref()).and_then(StagedFile::install);
            }
            return Err(failed(rewrite, error));
        }
    }
    Ok(())
}

/// A file's new content, written to a temporary file beside it. Dropping the value removes the temporary file.
struct StagedFile {
    target: PathBuf,
    /// `None` if the target is to be deleted.
    temp_path: Option<PathBuf>,
}

impl StagedFile {
    fn new(path: &Path, content: Option<&[u8]>) -> io::Result<Self> {
        let target = final_target(path).unwrap_or_else(|| path.to_owned());
        let existing = fs::metadata(&target).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        if existing.as_ref().is_some_and(|metadata| metadata.permissions().readonly()) {
            return Err(io::Error::other("it is read-only"));
        }
        let Some(content) = content else { return Ok(Self { target, temp_path: None }) };
        // The name is always the same, so that the next edit removes a temporary file that a killed process left
        // behind.
        let file_name = target.file_name().unwrap_or_default();
        let temp_path = target.with_file_name(format!(".{}.kubetend.tmp", file_name.display()));
        let _ = fs::remove_file(&temp_path);
        // The file stays empty until it has the original's permissions, so that it never exposes the content to more
        // users.
        write_private(&temp_path, b"")?;
        let staged = Self { target, temp_path: Some(temp_path.clone()) };
        let mut file = fs::File::options().write(true).open(&temp_path)?;
        if existing.is_some() {
            copy_permissions(&staged.target, &temp_path)?;
        }
        file.write_all(content)?;
        file.sync_all()?;
        Ok(staged)
    }

    fn install(self) -> io::Result<()> {
        retry_while_in_use(|| match &self.temp_path {
            Some(temp_path) => fs::rename(temp_path, &self.target),
            None => fs::remove_file(&self.target),
        })?;
        if let Some(Ok(folder)) = self.target.parent().map(fs::File::open) {
            let _ = folder.sync_all();
        }
        Ok(())
    }
}

impl Drop for StagedFile {
    fn drop(&mut self) {
        if let Some(temp_path) = &self.temp_path {
            let _ = fs::remove_file(temp_path);
        }
    }
}
