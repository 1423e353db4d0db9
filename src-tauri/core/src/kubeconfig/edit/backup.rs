//! The private copies that edits leave: one folder an edit, with a manifest and the old files.

use std::{fs, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::replace::FileRewrite;
use crate::{
    disk::{create_private_dir, write_private},
    kubeconfig::files::read_optional,
    model::{Error, ErrorCode, Result},
    util::{now_ms, sha256},
};

const VERSION: u32 = 1;
const KEPT: usize = 20;
const MANIFEST: &str = "manifest.json";

/// An edit that was made, and that has a backup.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct EditRecord {
    /// What to give to undo.
    pub id: String,
    /// When it was made, in milliseconds since the epoch.
    pub at: i64,
    /// What it did, in a sentence.
    pub summary: String,
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    version: u32,
    at: i64,
    summary: String,
    files: Vec<SavedFile>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct SavedFile {
    path: PathBuf,
    /// The copy's name beside the manifest, or null if the edit created the file.
    before: Option<String>,
    after_sha256: String,
}

#[derive(Clone)]
pub struct Backups {
    pub folder: PathBuf,
}

pub struct Saved {
    id: String,
    folder: PathBuf,
    manifest: Manifest,
}

impl Backups {
    /// Newest first.
    pub fn list(&self) -> Vec<EditRecord> {
        self.numbers()
            .iter()
            .rev()
            .filter_map(|number| self.load(&number.to_string()).ok())
            .map(|saved| saved.record())
            .collect()
    }

    pub(super) fn save(&self, summary: String, rewrites: &[FileRewrite]) -> Result<EditRecord> {
        let at = now_ms();
        // The clock may have been set back; the newest backup must still sort last.
        let id = self.numbers().last().map_or(at, |last| at.max(last.saturating_add(1))).to_string();
        let folder = self.folder.join(&id);
        let failed = |error| Error::io("write a backup in", &self.folder, &error);
        create_private_dir(&folder).map_err(failed)?;
        let mut manifest = Manifest { version: VERSION, at, summary, files: Vec::new() };
        let mut write = || {
            for (index, rewrite) in rewrites.iter().enumerate() {
                let name = format!("{index}.kubeconfig");
                let before = rewrite
                    .before
                    .as_ref()
                    .map(|bytes| write_private(&folder.join(&name), bytes).map(|()| name))
                    .transpose()?;
                let after_sha256 = sha256(rewrite.after.as_deref().unwrap_or_default());
                manifest.files.push(SavedFile { path: rewrite.path.clone(), before, after_sha256 });
            }
            write_private(&folder.join(MANIFEST), &serde_json::to_vec_pretty(&manifest)?)
        };
        write().map_err(failed).inspect_err(|_| self.discard(&id))?;
        Ok(Saved { id, folder, manifest }.record())
    }

    pub(super) fn load(&self, id: &str) -> Result<Saved> {
        let missing = || Error::new(ErrorCode::NotFound, format!("there is no backup of edit \"{id}\""));
        let folder = self.folder.join(id.parse::<u64>().map_err(|_| missing())?.to_string());
        let bytes = fs::read(folder.join(MANIFEST)).map_err(|_| missing())?;
        match serde_json::from_slice::<Manifest>(&bytes) {
            Ok(manifest) if manifest.version == VERSION => Ok(Saved { id: id.to_owned(), folder, manifest }),
            _ => Err(Error::new(
                ErrorCode::Io,
                format!("the backup in {} is damaged, or from a later version", folder.display()),
            )),
        }
    }

    pub(super) fn discard(&self, id: &str) {
        let _ = fs::remove_dir_all(self.folder.join(id));
    }

    pub(super) fn prune(&self) {
        for number in self.numbers().iter().rev().skip(KEPT) {
            self.discard(&number.to_string());
        }
    }

    fn numbers(&self) -> Vec<i64> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut numbers: Vec<i64> = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
        numbers.sort_unstable();
        numbers
    }
}

impl Saved {
    pub fn record(&self) -> EditRecord {
        EditRecord { id: self.id.clone(), at: self.manifest.at, summary: self.manifest.summary.clone() }
    }

    pub fn files(&self) -> Vec<PathBuf> {
        self.manifest.files.iter().map(|file| file.path.clone()).collect()
    }

    /// The rewrites that undo the edit.
    pub fn reversal(&self) -> Result<Vec<FileRewrite>> {
        let mut rewrites = Vec::new();
        for file in &self.manifest.files {
            let now = read_optional(&file.path).map_err(|error| Error::io("read", &file.path, &error))?;
            let copy = file.before.as_ref().map(|name| self.folder.join(name));
            let old = copy.map(|copy| fs::read(&copy).map_err(|error| Error::io("read", &copy, &error))).transpose()?;
            // A process that was killed midway leaves some files as they were.
            if now == old {
                continue;
            }
            if now.as_deref().map(sha256).as_ref() != Some(&file.after_sha256) {
                let (path, folder) = (file.path.display(), self.folder.display());
                let message = format!(
                    "{path} has changed since this edit, and undoing it would lose that change; the old content is in {folder}"
                );
                return Err(Error::conflict(message));
            }
            rewrites.push(FileRewrite { path: file.path.clone(), before: now, after: old });
        }
        Ok(rewrites)
    }
}
