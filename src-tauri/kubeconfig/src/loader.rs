//! Finds the kubeconfig files of every source, and builds a new snapshot whenever one of them has changed.

use std::{
    collections::{BTreeSet, HashSet},
    fs,
    path::{Path, PathBuf},
    time::Instant,
};

use bytes::Bytes;

use super::{
    Snapshot, SourceInfo,
    access::NO_SUCH_FILE,
    document::Document,
    files::{CachedFile, FileCache},
    location::{absolute, comparison_key},
};

const MAX_FOLDER_FILES: usize = 2000;
const MAX_PROBLEMS_PER_FILE: usize = 20;

pub struct Loader {
    /// The files that kubectl reads, in order of precedence.
    kubectl_files: Vec<PathBuf>,
    /// What the last reload found in the added sources.
    last_scan: Option<SourceScan>,
    configs: FileCache<Document>,
    /// The certificate, key and token files that the kubeconfigs refer to.
    referenced: FileCache<Bytes>,
}

/// The files and folders that a scan of the added sources found on disk.
#[derive(Default, PartialEq)]
struct SourceScan {
    sources: Vec<SourceInfo>,
    folders: Vec<PathBuf>,
    files: Vec<AddedFile>,
    /// Each problem's source path and message.
    problems: Vec<(PathBuf, String)>,
    /// A new scan never has this set, so setting it makes the next reload see a change.
    is_invalidated: bool,
}

#[derive(PartialEq)]
struct AddedFile {
    path: PathBuf,
    /// Whether the file was found in a source folder, as opposed to being a source itself.
    in_folder: bool,
}

impl Loader {
    pub fn new(files: &[PathBuf]) -> Self {
        let mut loader = Self {
            kubectl_files: Vec::new(),
            last_scan: None,
            configs: FileCache::default(),
            referenced: FileCache::default(),
        };
        loader.set_kubectl_files(files);
        loader
    }

    /// Sets the files that kubectl reads. The change takes effect at the next reload.
    pub fn set_kubectl_files(&mut self, files: &[PathBuf]) {
        let mut seen = HashSet::new();
        let paths = files.iter().filter(|file| !file.as_os_str().is_empty()).map(|file| absolute(file));
        self.kubectl_files = paths.filter(|path| seen.insert(comparison_key(path))).collect();
        self.invalidate();
    }

    /// The files that kubectl reads, in order of precedence.
    pub fn kubectl_files(&self) -> &[PathBuf] {
        &self.kubectl_files
    }

    pub fn kubeconfigs(&self) -> impl Iterator<Item = &PathBuf> {
        self.configs.paths()
    }

    pub fn referenced(&self) -> impl Iterator<Item = &PathBuf> {
        self.referenced.paths()
    }

    /// The added sources that are folders.
    pub fn folders(&self) -> &[PathBuf] {
        self.last_scan.as_ref().map_or(&[], |scan| &scan.folders)
    }

    /// When the caller should reload, even if no file system event arrives.
    pub fn take_recheck(&mut self) -> Option<Instant> {
        self.configs.take_recheck().into_iter().chain(self.referenced.take_recheck()).min()
    }

    /// Makes the next reload parse every file again. Each file's last valid content stays in use until then.
    pub fn invalidate(&mut self) {
        self.configs.invalidate();
        self.referenced.invalidate();
        if let Some(scan) = &mut self.last_scan {
            scan.is_invalidated = true;
        }
    }

    /// Reads kubectl's files and the `added` sources. Returns a new snapshot, or `None` if no file has changed.
    pub fn reload(&mut self, added: &[PathBuf]) -> Option<Snapshot> {
        let scan = self.scan_sources(added);
        let mut changed = self.last_scan.as_ref() != Some(&scan);
        let kubectl_files = self.kubectl_files.iter().map(|path| (path, false));
        let added_files = scan.files.iter().map(|file| (&file.path, file.in_folder));
        let mut current_paths = HashSet::new();
        for (path, in_folder) in kubectl_files.chain(added_files) {
            current_paths.insert(path.clone());
            changed |= self.configs.refresh(path, |bytes, earlier| parse_config(path, &bytes, earlier, in_folder));
        }
        self.configs.retain(&current_paths);
        for path in self.referenced.paths().cloned().collect::<Vec<_>>() {
            changed |= self.referenced.refresh(&path, |bytes, _| Ok(bytes.into()));
        }
        let snapshot = changed.then(|| self.build_snapshot(&scan));
        self.last_scan = Some(scan);
        snapshot
    }

    fn build_snapshot(&mut self, scan: &SourceScan) -> Snapshot {
        let mut snapshot = Snapshot::default();
        self.add_sources(scan, &mut snapshot);

        let mut used_paths = HashSet::new();
        let mut read = |path: &Path| {
            if used_paths.insert(path.to_owned()) && self.referenced.get(path).is_none() {
                self.referenced.refresh(path, |bytes, _| Ok(bytes.into()));
            }
            let cached = self.referenced.get(path).ok_or("cannot be read")?;
            let no_content = if cached.exists { "is empty" } else { NO_SUCH_FILE };
            cached.content.clone().ok_or_else(|| cached.error.clone().unwrap_or(no_content.into()))
        };
        // kubectl's files are merged with each other. Each added file is a group of its own.
        let kubectl_group = (&self.kubectl_files[..], false);
        let standalone_groups = scan.files.iter().map(|file| (std::slice::from_ref(&file.path), true));
        for (paths, standalone) in [kubectl_group].into_iter().chain(standalone_groups) {
            let mut documents = Vec::new();
            for path in paths {
                let Some(cached) = self.configs.get(path) else { continue };
                report_file_problems(path, cached, &mut snapshot);
                if let Some(document) = &cached.content {
                    documents.push((path.as_path(), document));
                }
            }
            snapshot.add_group(&documents, standalone, &mut read);
        }
        self.referenced.retain(&used_paths);
        snapshot
    }

    /// Lists every source in the snapshot, and reports the problems of the sources themselves.
    fn add_sources(&self, scan: &SourceScan, snapshot: &mut Snapshot) {
        let kubectl_sources = self.kubectl_files.iter().map(|path| SourceInfo {
            path: path.display().to_string(),
            added: false,
            exists: self.configs.get(path).is_some_and(|cached| cached.exists),
        });
        snapshot.sources = kubectl_sources.chain(scan.sources.iter().cloned()).collect();
        if !snapshot.sources.iter().any(|source| source.exists) {
            for path in &self.kubectl_files {
                snapshot.add_problem(path, "no kubeconfig was found");
            }
        }
        for (path, problem) in &scan.problems {
            snapshot.add_problem(path, problem);
        }
    }

    /// Finds the files of the added sources. It skips a file that kubectl reads or that an earlier source provides.
    fn scan_sources(&self, added: &[PathBuf]) -> SourceScan {
        let canonical = |path: &PathBuf| fs::canonicalize(path).unwrap_or_else(|_| path.clone());
        let mut seen: HashSet<_> = self.kubectl_files.iter().flat_map(|path| [path.clone(), canonical(path)]).collect();
        let mut scan = SourceScan::default();
        for source in added {
            let exists = source.exists();
            scan.sources.push(SourceInfo { path: source.display().to_string(), added: true, exists });
            if !exists {
                scan.problems.push((source.clone(), "this source does not exist".into()));
            }
            // A file that has just disappeared from a folder stays listed until the cache's grace period for it ends.
            let mut folder_files = self.cached_files_in(source);
            if source.is_dir() {
                scan.folders.push(source.clone());
                match fs::read_dir(source) {
                    Ok(entries) => {
                        let paths = entries.flatten().map(|entry| entry.path());
                        folder_files.extend(paths.filter(|path| may_be_kubeconfig(path) && path.is_file()));
                    }
                    Err(error) => scan.problems.push((source.clone(), format!("cannot be read: {error}"))),
                }
            } else if seen.insert(canonical(source)) {
                scan.files.push(AddedFile { path: source.clone(), in_folder: false });
            }
            if folder_files.len() > MAX_FOLDER_FILES {
                scan.problems.push((source.clone(), format!("only its first {MAX_FOLDER_FILES} files are read")));
            }
            let unseen = folder_files.into_iter().take(MAX_FOLDER_FILES).filter(|path| seen.insert(canonical(path)));
            scan.files.extend(unseen.map(|path| AddedFile { path, in_folder: true }));
        }
        scan
    }

    /// The files that the last scan found in `folder` and whose content is still cached.
    fn cached_files_in(&self, folder: &Path) -> BTreeSet<PathBuf> {
        let has_content = |path: &Path| self.configs.get(path).is_some_and(|cached| cached.content.is_some());
        self.last_scan
            .iter()
            .flat_map(|scan| &scan.files)
            .filter(|file| file.in_folder && file.path.parent() == Some(folder) && has_content(&file.path))
            .map(|file| file.path.clone())
            .collect()
    }
}

fn report_file_problems(path: &Path, cached: &CachedFile<Document>, snapshot: &mut Snapshot) {
    match (&cached.error, &cached.content) {
        (Some(error), Some(_)) => snapshot.add_problem(path, format!("{error}; its last good content stays in use")),
        (Some(error), None) => snapshot.add_problem(path, error),
        (None, Some(document)) => {
            for problem in document.problems.iter().take(MAX_PROBLEMS_PER_FILE) {
                snapshot.add_problem(path, problem);
            }
        }
        (None, None) => {}
    }
}

fn parse_config(path: &Path, bytes: &[u8], earlier: Option<&Document>, in_folder: bool) -> Result<Document, String> {
    match Document::parse(bytes, path.parent().unwrap_or(path)) {
        Ok(mut document) => {
            if let Some(earlier) = earlier {
                document.restore_malformed_entries(earlier);
            }
            Ok(document)
        }
        Err(cause) => {
            // A source folder may also hold notes, certificates or manifests, and those are not errors.
            let had_contexts = earlier.is_some_and(|earlier| !earlier.contexts.is_empty());
            let is_unrelated_file = in_folder && !had_contexts && !looks_like_kubeconfig(bytes);
            if is_unrelated_file { Ok(Document::default()) } else { Err(cause) }
        }
    }
}

fn looks_like_kubeconfig(bytes: &[u8]) -> bool {
    let starts_section =
        |line: &str| ["contexts:", "clusters:", "\"contexts\""].iter().any(|key| line.trim_start().starts_with(key));
    super::encoding::decode(bytes).is_ok_and(|text| text.lines().any(starts_section))
}

/// Whether a file in a source folder may be a kubeconfig, judging by its name. Backups, locks, caches and hidden files
/// are ruled out.
pub fn may_be_kubeconfig(file: &Path) -> bool {
    const IGNORED_SUFFIXES: [&str; 10] = ["lock", "bak", "backup", "bkp", "old", "orig", "swp", "tmp", "save", "cache"];
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut suffixes = name.split('.').skip(1).map(|suffix| suffix.trim_end_matches(|c: char| !c.is_alphabetic()));
    let is_hidden_or_editor_file = name.starts_with(['.', '#']) || name.ends_with('~');
    !is_hidden_or_editor_file && !suffixes.any(|suffix| IGNORED_SUFFIXES.contains(&suffix))
}
