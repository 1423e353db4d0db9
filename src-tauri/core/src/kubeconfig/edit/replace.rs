//! Replaces files atomically, through symlinks, keeping who may read them.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use super::system::{copy_access, past_readers};
use crate::{
    disk::write_private,
    kubeconfig::{files::read_optional, trail::trail},
    model::{Error, Result},
};

/// One file's old and new content. `None` means that it does not exist.
pub struct FileRewrite {
    pub path: PathBuf,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

/// Every new file is complete on disk before the first is moved into place.
pub fn all(rewrites: &[FileRewrite]) -> Result<()> {
    let failed = |rewrite: &FileRewrite, error| Error::io("write", &rewrite.path, &error);
    let stage = |rewrite: &FileRewrite| {
        Staged::new(&rewrite.path, rewrite.after.as_deref()).map_err(|error| failed(rewrite, error))
    };
    let staged = rewrites.iter().map(stage).collect::<Result<Vec<_>>>()?;
    // An editor takes no lock.
    if let Some(moved) =
        rewrites.iter().find(|rewrite| read_optional(&rewrite.path).ok().as_ref() != Some(&rewrite.before))
    {
        return Err(Error::conflict(format!("{} changed during the edit; try again", moved.path.display())));
    }
    for (index, (file, rewrite)) in staged.into_iter().zip(rewrites).enumerate() {
        if let Err(error) = file.install() {
            for done in &rewrites[..index] {
                let _ = Staged::new(&done.path, done.before.as_deref()).and_then(Staged::install);
            }
            return Err(failed(rewrite, error));
        }
    }
    Ok(())
}

struct Staged {
    target: PathBuf,
    /// `None` if the target is to be deleted.
    draft: Option<PathBuf>,
}

impl Staged {
    fn new(path: &Path, content: Option<&[u8]>) -> io::Result<Self> {
        let target = trail(path).pop().unwrap_or_else(|| path.to_owned());
        let existing = fs::metadata(&target).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        if existing.as_ref().is_some_and(|metadata| metadata.permissions().readonly()) {
            return Err(io::Error::other("it is read-only"));
        }
        let Some(content) = content else { return Ok(Self { target, draft: None }) };
        // The name is fixed, so that a draft left by a killed process goes with the next edit.
        let draft =
            target.with_file_name(format!(".{}.kubetend.tmp", target.file_name().unwrap_or_default().display()));
        let _ = fs::remove_file(&draft);
        // It is empty until it is no more open to others than the original.
        write_private(&draft, b"")?;
        let staged = Self { target, draft: Some(draft.clone()) };
        let mut file = fs::File::options().write(true).open(&draft)?;
        if existing.is_some() {
            copy_access(&staged.target, &draft)?;
        }
        file.write_all(content)?;
        file.sync_all()?;
        Ok(staged)
    }

    fn install(self) -> io::Result<()> {
        past_readers(|| match &self.draft {
            Some(draft) => fs::rename(draft, &self.target),
            None => fs::remove_file(&self.target),
        })?;
        if let Some(Ok(folder)) = self.target.parent().map(fs::File::open) {
            let _ = folder.sync_all();
        }
        Ok(())
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        if let Some(draft) = &self.draft {
            let _ = fs::remove_file(draft);
        }
    }
}
