//! Says what a copy to a container would add and replace.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use kubetend_common::{Error, ErrorCode, Result, task::blocking, text::diff_texts};
use serde::Serialize;

use super::{
    CopyRequest, ExecCheck,
    container_task::{self, Container},
    copy::{Transfer, check_remote_path, explain_wildcard},
    files,
};
use crate::registry::Registry;

const MAX_FILES: usize = 100_000;
const MAX_DIFF_BYTES: u64 = 1 << 20;
/// Prints those of the lines of its input that name something in the folder `$1`.
const PRINT_EXISTING: &str = r#"cd "$1" || exit
while IFS= read -r name; do
  if [ -e "./$name" ] || [ -L "./$name" ]; then printf '%s\n' "$name"; fi
done"#;

/// What a copy to a container would do.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct UploadPreview {
    /// The path that the copy would have in the container.
    pub path: String,
    /// How many files and links would be sent.
    pub files: usize,
    /// Their size.
    pub bytes: u64,
    /// Whether the path exists, or may. The copy then needs `overwrite`.
    pub exists: bool,
    /// The files of a folder that would be replaced, relative to `path`. `None` for a single file, or if the container
    /// cannot tell.
    pub replaced: Option<Vec<String>>,
    /// For a text file that replaces another: a unified diff, which is empty if they are equal.
    pub diff: Option<String>,
}

pub async fn preview_upload(
    registry: &Arc<Registry>,
    exec_check: Box<dyn ExecCheck>,
    request: CopyRequest,
) -> Result<UploadPreview> {
    check_remote_path(&request.into)?;
    container_task::run(registry, exec_check, request.target(), "preview of a copy to", |container| async move {
        let transfer = Transfer { request, container };
        preview(&transfer).await.map_err(|error| explain_wildcard(error, &transfer.request))
    })
    .await
}

async fn preview(transfer: &Transfer) -> Result<UploadPreview> {
    let (source, path) = transfer.upload_paths()?;
    let local = blocking(move || LocalFiles::read(&source)).await?;
    let exists = match transfer.check_does_not_exist(&path).await {
        Err(error) if error.code == ErrorCode::Conflict => true,
        outcome => outcome.map(|()| false)?,
    };
    let mut preview =
        UploadPreview { path, files: local.names.len(), bytes: local.bytes, exists, replaced: None, diff: None };
    // These details need a shell, which a copy does not.
    if exists && local.is_folder {
        preview.replaced = existing_names(&transfer.container, &preview.path, &local.names).await;
    } else if let Some(text) = local.text.filter(|_| exists && preview.path.starts_with('/')) {
        let remote = files::read(&transfer.container, &preview.path, "").await.ok();
        let remote_text = remote.filter(|content| !content.is_truncated).and_then(|content| content.text);
        preview.diff = remote_text.map(|remote_text| diff_texts(&remote_text, &text));
    }
    Ok(preview)
}

async fn existing_names(container: &Container, folder: &str, names: &[String]) -> Option<Vec<String>> {
    if names.iter().any(|name| name.contains('\n')) {
        return None;
    }
    let lines: String = names.iter().map(|name| format!("{name}\n")).collect();
    let command = ["sh", "-c", PRINT_EXISTING, "sh", folder];
    let output = container.output(&command, Some(lines.as_bytes()), lines.len()).await.ok()?;
    (output.exit_code == Some(0)).then(|| String::from_utf8_lossy(&output.stdout).lines().map(str::to_owned).collect())
}

#[derive(Default)]
struct LocalFiles {
    is_folder: bool,
    /// The files and links, relative to the source.
    names: Vec<String>,
    bytes: u64,
    /// The content of a single, small text file.
    text: Option<String>,
}

impl LocalFiles {
    fn read(source: &Path) -> Result<Self> {
        let files = Self::walk(source).map_err(|error| Error::io("read", source, &error))?;
        if files.names.len() > MAX_FILES {
            let message = format!("{} has more than {MAX_FILES} files; copy an archive of it", source.display());
            return Err(Error::new(ErrorCode::LimitExceeded, message));
        }
        Ok(files)
    }

    /// As in the copy itself, a link inside a folder is not followed.
    fn walk(source: &Path) -> io::Result<Self> {
        let metadata = source.metadata()?;
        if !metadata.is_dir() {
            let is_small_file = metadata.is_file() && metadata.len() <= MAX_DIFF_BYTES;
            let text = is_small_file.then(|| fs::read_to_string(source).ok()).flatten();
            return Ok(Self { is_folder: false, names: vec![String::new()], bytes: metadata.len(), text });
        }
        let mut files = Self { is_folder: true, ..Self::default() };
        let mut folders = vec![(PathBuf::from(source), String::new())];
        while let Some((folder, prefix)) = folders.pop().filter(|_| files.names.len() <= MAX_FILES) {
            for entry in fs::read_dir(folder)? {
                let entry = entry?;
                let name = format!("{prefix}{}", entry.file_name().display());
                let metadata = entry.metadata()?;
                if metadata.is_dir() {
                    folders.push((entry.path(), format!("{name}/")));
                } else {
                    files.bytes += if metadata.is_file() { metadata.len() } else { 0 };
                    files.names.push(name);
                }
            }
        }
        files.names.sort();
        Ok(files)
    }
}
