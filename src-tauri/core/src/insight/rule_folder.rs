//! Follows the folder in which the user keeps rule files for custom kinds.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use kubetend_kinds::custom::RuleSet;
use kubetend_kubeconfig::{decode, read_optional};
use parking_lot::Mutex;

const CHECK_INTERVAL: Duration = Duration::from_secs(1);
const MAX_FILES: usize = 500;
const MAX_FILE_BYTES: u64 = 1 << 20;

/// The folder is read only while an insight or a table asks for the rules.
pub struct RuleFolder {
    path: PathBuf,
    state: Mutex<FolderState>,
}

#[derive(Default)]
struct FolderState {
    checked_at: Option<Instant>,
    listing: Listing,
    rules: LoadedRules,
}

#[derive(Clone, Default)]
pub struct LoadedRules {
    pub set: Arc<RuleSet>,
    /// Grows whenever the files change.
    pub version: u64,
}

#[derive(Default, PartialEq)]
struct Listing {
    /// Sorted by path.
    files: Vec<ListedFile>,
    error: Option<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ListedFile {
    path: PathBuf,
    len: u64,
    modified: Option<SystemTime>,
}

impl RuleFolder {
    pub fn new(path: PathBuf) -> Self {
        Self { path, state: Mutex::default() }
    }

    pub fn rules(&self) -> LoadedRules {
        let mut state = self.state.lock();
        if state.checked_at.is_none_or(|at| at.elapsed() >= CHECK_INTERVAL) {
            state.checked_at = Some(Instant::now());
            let listing = list(&self.path);
            if listing != state.listing {
                state.rules = LoadedRules { set: Arc::new(load(&listing)), version: state.rules.version + 1 };
                state.listing = listing;
            }
        }
        state.rules.clone()
    }
}

fn list(folder: &Path) -> Listing {
    let failed = |cause: String| Some(format!("{}: {cause}", folder.display()));
    let entries = match fs::read_dir(folder) {
        Ok(entries) => entries,
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Listing::default(),
        Err(error) => return Listing { files: Vec::new(), error: failed(error.to_string()) },
    };
    let paths = entries.flatten().map(|entry| entry.path()).filter(|path| is_rule_file(path));
    let describe = |path: PathBuf| {
        let metadata = fs::metadata(&path).ok();
        let len = metadata.as_ref().map_or(0, fs::Metadata::len);
        ListedFile { path, len, modified: metadata.and_then(|metadata| metadata.modified().ok()) }
    };
    let mut files: Vec<_> = paths.map(describe).collect();
    files.sort();
    let error =
        if files.len() > MAX_FILES { failed(format!("only the first {MAX_FILES} files are read")) } else { None };
    files.truncate(MAX_FILES);
    Listing { files, error }
}

/// Hidden files are left out, because editors keep their locks and copies in those.
fn is_rule_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    !name.starts_with('.') && (name.ends_with(".yaml") || name.ends_with(".yml"))
}

fn load(listing: &Listing) -> RuleSet {
    let mut set = RuleSet::default();
    set.errors.extend(listing.error.clone());
    for file in &listing.files {
        let name = file.path.display().to_string();
        match read(file) {
            Ok(text) => set.add_file(&name, &text),
            Err(cause) => set.errors.push(format!("{name}: {cause}")),
        }
    }
    set
}

fn read(file: &ListedFile) -> Result<String, String> {
    if file.len > MAX_FILE_BYTES {
        return Err("a rule file may have 1 MiB at most".into());
    }
    let bytes = read_optional(&file.path).map_err(|error| error.to_string())?;
    decode(&bytes.ok_or("the file does not exist")?)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const RULE: &str =
        "version: 1\ngroup: a.invalid\nrules:\n- kinds: [A]\n  health:\n  - { verdict: Degraded, cause: is bäd }\n";

    #[test]
    fn a_file_is_read_however_it_was_saved() {
        let windows = format!("\u{feff}{}", RULE.replace('\n', "\r\n"));
        let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for (name, bytes) in [("a.yaml", RULE.as_bytes()), ("A.YML", windows.as_bytes()), ("a.yaml", &utf16)] {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join(name), bytes).unwrap();
            let set = RuleFolder::new(folder.path().into()).rules().set;
            let issue = set.parse_object("as.a.invalid", &json!({ "kind": "A" })).active_issue(0);
            assert_eq!((issue.map(|issue| issue.cause), set.errors.len()), (Some("is bäd".into()), 0));
        }
    }

    #[test]
    fn a_file_that_cannot_be_read_is_named_and_other_files_are_ignored() {
        let folder = tempfile::tempdir().unwrap();
        let files =
            [("large.yaml", vec![b' '; 2 << 20]), ("latin.yaml", vec![0xE4]), (".a.yaml", vec![0]), ("a.txt", vec![0])];
        for (name, bytes) in files {
            fs::write(folder.path().join(name), bytes).unwrap();
        }
        let set = RuleFolder::new(folder.path().into()).rules().set;
        assert_eq!(set.errors.len(), 2, "{:?}", set.errors);
        assert!(set.errors[0].ends_with("large.yaml: a rule file may have 1 MiB at most"));
        assert!(set.errors[1].contains("latin.yaml: line 1: not valid UTF-8"));
    }
}
