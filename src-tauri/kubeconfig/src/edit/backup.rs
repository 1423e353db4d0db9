//! Keeps a private backup of each edit: one folder with a manifest and copies of the old files.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use kubetend_common::{
    Error, ErrorCode, Result,
    clock::now_ms,
    disk::{create_private_dir, write_private},
    text::sha256,
};
use serde::{Deserialize, Serialize};

use super::replace::FileRewrite;
use crate::files::read_optional;

const MANIFEST_VERSION: u32 = 1;
const MAX_BACKUPS: usize = 20;
const MANIFEST_FILE: &str = "manifest.json";

/// An edit that was made, and that has a backup.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct EditRecord {
    /// The id to pass when undoing the edit.
    pub id: String,
    /// When the edit was made, in milliseconds since the epoch.
    pub at: i64,
    /// One sentence that says what the edit did.
    pub summary: String,
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    version: u32,
    at: i64,
    summary: String,
    files: Vec<ManifestFile>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ManifestFile {
    path: PathBuf,
    /// The file name of the old content's copy beside the manifest, or `None` if the edit created the file.
    before: Option<String>,
    after_sha256: String,
}

#[derive(Clone)]
pub struct Backups {
    pub folder: PathBuf,
}

pub struct Backup {
    id: String,
    folder: PathBuf,
    manifest: Manifest,
}

impl Backups {
    /// The edits that have a readable backup, newest first.
    pub fn list(&self) -> Vec<EditRecord> {
        let newest_first = self.sorted_ids().into_iter().rev();
        newest_first.filter_map(|id| self.load(&id.to_string()).ok()).map(|backup| backup.record()).collect()
    }

    pub(super) fn save(&self, summary: String, rewrites: &[FileRewrite]) -> Result<EditRecord> {
        let at = now_ms();
        // The newest backup must sort last, even if the clock has been set back.
        let id = self.sorted_ids().last().map_or(at, |last| at.max(last.saturating_add(1))).to_string();
        let folder = self.folder.join(&id);
        let failed = |error| Error::io("write a backup in", &self.folder, &error);
        create_private_dir(&folder).map_err(failed)?;
        let mut manifest = Manifest { version: MANIFEST_VERSION, at, summary, files: Vec::new() };
        write_backup(&folder, &mut manifest, rewrites).map_err(failed).inspect_err(|_| self.discard(&id))?;
        Ok(Backup { id, folder, manifest }.record())
    }

    pub(super) fn load(&self, id: &str) -> Result<Backup> {
        let missing = || Error::new(ErrorCode::NotFound, format!("there is no backup of edit \"{id}\""));
        // Only digits, so that the id cannot name another folder.
        if !id.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(missing());
        }
        let folder = self.folder.join(id);
        let bytes = fs::read(folder.join(MANIFEST_FILE)).map_err(|_| missing())?;
        match serde_json::from_slice::<Manifest>(&bytes) {
            Ok(manifest) if manifest.version == MANIFEST_VERSION => Ok(Backup { id: id.to_owned(), folder, manifest }),
            _ => Err(Error::new(
                ErrorCode::Io,
                format!("the backup in {} is damaged, or from a later version", folder.display()),
            )),
        }
    }

    pub(super) fn discard(&self, id: &str) {
        let _ = fs::remove_dir_all(self.folder.join(id));
    }

    /// Deletes all but the newest backups.
    pub(super) fn prune(&self) {
        for id in self.sorted_ids().iter().rev().skip(MAX_BACKUPS) {
            self.discard(&id.to_string());
        }
    }

    /// The ids of all backups, oldest first.
    fn sorted_ids(&self) -> Vec<i64> {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut ids: Vec<i64> = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
        ids.sort_unstable();
        ids
    }
}

/// Writes each file's old content into `folder` and lists it in `manifest`, and then writes the manifest.
fn write_backup(folder: &Path, manifest: &mut Manifest, rewrites: &[FileRewrite]) -> io::Result<()> {
    for (index, rewrite) in rewrites.iter().enumerate() {
        let mut before = None;
        if let Some(bytes) = &rewrite.before {
            let name = format!("{index}.kubeconfig");
            write_private(&folder.join(&name), bytes)?;
            before = Some(name);
        }
        let after_sha256 = sha256(rewrite.after.as_deref().unwrap_or_default());
        manifest.files.push(ManifestFile { path: rewrite.path.clone(), before, after_sha256 });
    }
    write_private(&folder.join(MANIFEST_FILE), &serde_json::to_vec_pretty(manifest)?)
}

impl Backup {
    pub fn record(&self) -> EditRecord {
        EditRecord { id: self.id.clone(), at: self.manifest.at, summary: self.manifest.summary.clone() }
    }

    pub fn files(&self) -> Vec<PathBuf> {
        self.manifest.files.iter().map(|file| file.path.clone()).collect()
    }

    /// The rewrites that undo the edit.
    pub fn undo_rewrites(&self) -> Result<Vec<FileRewrite>> {
        let mut rewrites = Vec::new();
        for file in &self.manifest.files {
            let current = read_optional(&file.path).map_err(|error| Error::io("read", &file.path, &error))?;
            let copy = file.before.as_ref().map(|name| self.folder.join(name));
            let old = copy.map(|copy| fs::read(&copy).map_err(|error| Error::io("read", &copy, &error))).transpose()?;
            // If the process was killed during the edit, some files still have their old content.
            if current == old {
                continue;
            }
            if current.as_deref().map(sha256).as_ref() != Some(&file.after_sha256) {
                let path = file.path.display();
                let folder = self.folder.display();
                let message = format!(
                    "{path} has changed since this edit, and undoing it would lose that change; the old content is in {folder}"
                );
                return Err(Error::conflict(message));
            }
            rewrites.push(FileRewrite { path: file.path.clone(), before: current, after: old });
        }
        Ok(rewrites)
    }
}
