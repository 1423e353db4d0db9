//! Follows the folder in which the user keeps rule files for custom kinds.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use kubetend_kinds::custom::RuleSet;
use parking_lot::Mutex;

use crate::yaml_folder::Listing;

const CHECK_INTERVAL: Duration = Duration::from_secs(1);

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

impl RuleFolder {
    pub fn new(path: PathBuf) -> Self {
        Self { path, state: Mutex::default() }
    }

    pub fn rules(&self) -> LoadedRules {
        let mut state = self.state.lock();
        if state.checked_at.is_none_or(|at| at.elapsed() >= CHECK_INTERVAL) {
            state.checked_at = Some(Instant::now());
            let listing = Listing::of(&self.path);
            if listing != state.listing {
                state.rules = LoadedRules { set: Arc::new(load(&listing)), version: state.rules.version + 1 };
                state.listing = listing;
            }
        }
        state.rules.clone()
    }
}

fn load(listing: &Listing) -> RuleSet {
    let mut set = RuleSet::default();
    set.errors.extend(listing.error.clone());
    for file in &listing.files {
        let name = file.path.display().to_string();
        match file.read() {
            Ok(text) => set.add_file(&name, &text),
            Err(cause) => set.errors.push(format!("{name}: {cause}")),
        }
    }
    set
}

#[cfg(test)]
mod tests {
    use std::fs;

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
        assert!(set.errors[0].ends_with("large.yaml: the file may have 1 MiB at most"));
        assert!(set.errors[1].contains("latin.yaml: line 1: not valid UTF-8"));
    }
}
