//! Finds the files of every source, and turns them into a snapshot whenever one has changed.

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
    files::Tracker,
    location::{absolute, identity},
};

const MAX_FOLDER_FILES: usize = 2000;
const MAX_PROBLEMS_PER_FILE: usize = 20;

pub struct Loader {
    listed: Vec<PathBuf>,
    layout: Option<Layout>,
    configs: Tracker<Document>,
    /// Certificates, keys and token files.
    referenced: Tracker<Bytes>,
}

/// The added sources, as they are on disk.
#[derive(Default, PartialEq)]
struct Layout {
    sources: Vec<SourceInfo>,
    folders: Vec<PathBuf>,
    /// Each file, and whether it was found in a folder.
    files: Vec<(PathBuf, bool)>,
    problems: Vec<(PathBuf, String)>,
    /// Makes it differ from any that is laid out anew.
    is_distrusted: bool,
}

impl Loader {
    pub fn new(files: &[PathBuf]) -> Self {
        let mut loader =
            Self { listed: Vec::new(), layout: None, configs: Tracker::default(), referenced: Tracker::default() };
        loader.list(files);
        loader
    }

    /// Takes these for kubectl's files from the next reload on.
    pub fn list(&mut self, files: &[PathBuf]) {
        let mut seen = HashSet::new();
        let named = files.iter().filter(|file| !file.as_os_str().is_empty());
        self.listed = named.map(|file| absolute(file)).filter(|file| seen.insert(identity(file))).collect();
        self.distrust();
    }

    /// kubectl's files, in order.
    pub fn listed(&self) -> &[PathBuf] {
        &self.listed
    }

    pub fn kubeconfigs(&self) -> impl Iterator<Item = &PathBuf> {
        self.configs.paths()
    }

    pub fn referenced(&self) -> impl Iterator<Item = &PathBuf> {
        self.referenced.paths()
    }

    pub fn folders(&self) -> &[PathBuf] {
        self.layout.as_ref().map_or(&[], |layout| &layout.folders)
    }

    /// When to reload even if no event comes.
    pub fn take_recheck(&mut self) -> Option<Instant> {
        self.configs.take_recheck().into_iter().chain(self.referenced.take_recheck()).min()
    }

    /// Makes the next reload parse every file again. What was last good stays in use meanwhile.
    pub fn distrust(&mut self) {
        self.configs.distrust();
        self.referenced.distrust();
        if let Some(layout) = &mut self.layout {
            layout.is_distrusted = true;
        }
    }

    /// A new snapshot, or `None` if no file has changed.
    pub fn reload(&mut self, added: &[PathBuf]) -> Option<Snapshot> {
        let layout = self.lay_out(added);
        let mut changed = self.layout.as_ref() != Some(&layout);
        let listed = self.listed.iter().map(|file| (file, false));
        let mut wanted = HashSet::new();
        for (file, in_folder) in listed.chain(layout.files.iter().map(|(file, in_folder)| (file, *in_folder))) {
            wanted.insert(file.clone());
            changed |= self.configs.refresh(file, |bytes, earlier| parse(file, &bytes, earlier, in_folder));
        }
        self.configs.keep_only(&wanted);
        for file in self.referenced.paths().cloned().collect::<Vec<_>>() {
            changed |= self.referenced.refresh(&file, |bytes, _| Ok(bytes.into()));
        }
        let snapshot = changed.then(|| self.snapshot(&layout));
        self.layout = Some(layout);
        snapshot
    }

    fn snapshot(&mut self, layout: &Layout) -> Snapshot {
        let mut snapshot = Snapshot::default();
        let configs = &self.configs;
        let exists = |file: &Path| configs.get(file).is_some_and(|tracked| tracked.exists);
        let own = self.listed.iter().map(|file| SourceInfo {
            path: file.display().to_string(),
            added: false,
            exists: exists(file),
        });
        snapshot.sources = own.chain(layout.sources.iter().cloned()).collect();
        if !snapshot.sources.iter().any(|source| source.exists) {
            for file in &self.listed {
                snapshot.report(file, "no kubeconfig was found");
            }
        }
        for (path, problem) in &layout.problems {
            snapshot.report(path, problem);
        }

        let mut used = HashSet::new();
        let mut read = |file: &Path| {
            if used.insert(file.to_owned()) && self.referenced.get(file).is_none() {
                self.referenced.refresh(file, |bytes, _| Ok(bytes.into()));
            }
            let tracked = self.referenced.get(file).ok_or("cannot be read")?;
            let absent = if tracked.exists { "is empty" } else { NO_SUCH_FILE };
            tracked.content.clone().ok_or_else(|| tracked.error.clone().unwrap_or(absent.into()))
        };
        let standalone = layout.files.iter().map(|(file, _)| (std::slice::from_ref(file), true));
        for (files, standalone) in [(&self.listed[..], false)].into_iter().chain(standalone) {
            let mut documents = Vec::new();
            for (file, tracked) in files.iter().filter_map(|file| Some((file.as_path(), configs.get(file)?))) {
                match (&tracked.error, &tracked.content) {
                    (Some(error), Some(_)) => {
                        snapshot.report(file, format!("{error}; its last good content stays in use"))
                    }
                    (Some(error), None) => snapshot.report(file, error),
                    (None, content) => {
                        let problems = content.iter().flat_map(|document| &document.problems);
                        for problem in problems.take(MAX_PROBLEMS_PER_FILE) {
                            snapshot.report(file, problem);
                        }
                    }
                }
                documents.extend(tracked.content.as_ref().map(|document| (file, document)));
            }
            snapshot.add_group(&documents, standalone, &mut read);
        }
        self.referenced.keep_only(&used);
        snapshot
    }

    fn lay_out(&self, added: &[PathBuf]) -> Layout {
        let real = |file: &PathBuf| fs::canonicalize(file).unwrap_or_else(|_| file.clone());
        let mut seen: HashSet<_> = self.listed.iter().flat_map(|file| [file.clone(), real(file)]).collect();
        let mut layout = Layout::default();
        for source in added {
            let exists = source.exists();
            layout.sources.push(SourceInfo { path: source.display().to_string(), added: true, exists });
            if !exists {
                layout.problems.push((source.clone(), "this source does not exist".into()));
            }
            // A file that has just left a folder stays until its grace has run out.
            let has_content = |file: &Path| self.configs.get(file).is_some_and(|tracked| tracked.content.is_some());
            let earlier = self.layout.iter().flat_map(|layout| &layout.files);
            let lingering =
                earlier.filter(|(file, in_folder)| *in_folder && file.parent() == Some(source) && has_content(file));
            let mut members: BTreeSet<_> = lingering.map(|(file, _)| file.clone()).collect();
            if source.is_dir() {
                layout.folders.push(source.clone());
                match fs::read_dir(source) {
                    Ok(entries) => members.extend(
                        entries.flatten().map(|entry| entry.path()).filter(|file| is_candidate(file) && file.is_file()),
                    ),
                    Err(error) => layout.problems.push((source.clone(), format!("cannot be read: {error}"))),
                }
            } else if seen.insert(real(source)) {
                layout.files.push((source.clone(), false));
            }
            if members.len() > MAX_FOLDER_FILES {
                layout.problems.push((source.clone(), format!("only its first {MAX_FOLDER_FILES} files are read")));
            }
            let members = members.into_iter().take(MAX_FOLDER_FILES).filter(|file| seen.insert(real(file)));
            layout.files.extend(members.map(|file| (file, true)));
        }
        layout
    }
}

fn parse(file: &Path, bytes: &[u8], earlier: Option<&Document>, in_folder: bool) -> Result<Document, String> {
    match Document::parse(bytes, file.parent().unwrap_or(file)) {
        Ok(mut document) => {
            if let Some(earlier) = earlier {
                document.inherit(earlier);
            }
            Ok(document)
        }
        // A folder may hold other things: notes, certificates, manifests.
        Err(_)
            if in_folder && earlier.is_none_or(|earlier| earlier.contexts.is_empty()) && !mentions_contexts(bytes) =>
        {
            Ok(Document::default())
        }
        Err(cause) => Err(cause),
    }
}

fn mentions_contexts(bytes: &[u8]) -> bool {
    let starts_section =
        |line: &str| ["contexts:", "clusters:", "\"contexts\""].iter().any(|key| line.trim_start().starts_with(key));
    super::text::decode(bytes).is_ok_and(|text| text.lines().any(starts_section))
}

/// Whether a folder's entry may be a kubeconfig, by its name: no backup, lock, cache or hidden file.
pub fn is_candidate(file: &Path) -> bool {
    const PASSED_OVER: [&str; 10] = ["lock", "bak", "backup", "bkp", "old", "orig", "swp", "tmp", "save", "cache"];
    let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut suffixes = name.split('.').skip(1).map(|suffix| suffix.trim_end_matches(|c: char| !c.is_alphabetic()));
    !(name.starts_with(['.', '#']) || name.ends_with('~') || suffixes.any(|suffix| PASSED_OVER.contains(&suffix)))
}
