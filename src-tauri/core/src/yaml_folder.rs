//! Lists and reads a folder in which the user keeps YAML files: rules, or actions.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use kubetend_kubeconfig::{decode, read_optional};

const MAX_FILES: usize = 500;
const MAX_FILE_BYTES: u64 = 1 << 20;

/// Two listings are equal if no file has changed between them.
#[derive(Default, PartialEq)]
pub struct Listing {
    /// Sorted by path.
    pub files: Vec<YamlFile>,
    pub error: Option<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct YamlFile {
    pub path: PathBuf,
    len: u64,
    modified: Option<SystemTime>,
}

impl Listing {
    /// A folder that does not exist is empty.
    pub fn of(folder: &Path) -> Self {
        let failed = |cause: String| Some(format!("{}: {cause}", folder.display()));
        let entries = match fs::read_dir(folder) {
            Ok(entries) => entries,
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Self::default(),
            Err(error) => return Self { files: Vec::new(), error: failed(error.to_string()) },
        };
        let paths = entries.flatten().map(|entry| entry.path()).filter(|path| is_yaml_file(path));
        let mut files: Vec<_> = paths.map(YamlFile::at).collect();
        files.sort();
        let error =
            if files.len() > MAX_FILES { failed(format!("only the first {MAX_FILES} files are read")) } else { None };
        files.truncate(MAX_FILES);
        Self { files, error }
    }
}

/// Hidden files are left out, because editors keep their locks and copies in those.
fn is_yaml_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    !name.starts_with('.') && (name.ends_with(".yaml") || name.ends_with(".yml"))
}

impl YamlFile {
    pub fn at(path: PathBuf) -> Self {
        let metadata = fs::metadata(&path).ok();
        let len = metadata.as_ref().map_or(0, fs::Metadata::len);
        Self { path, len, modified: metadata.and_then(|metadata| metadata.modified().ok()) }
    }

    pub fn read(&self) -> Result<String, String> {
        if self.len > MAX_FILE_BYTES {
            return Err("the file may have 1 MiB at most".into());
        }
        let bytes = read_optional(&self.path).map_err(|error| error.to_string())?;
        decode(&bytes.ok_or("the file does not exist")?)
    }
}
