//! Reads the objects behind a view's extra columns, and keeps why some of their cells are empty.

use kubetend_common::{ErrorCode, WatcherState};

use super::{InsightSource, reader::ClusterReader};

pub struct ColumnReader {
    pub cluster: ClusterReader,
    /// Says why cells are empty.
    pub note: Option<String>,
    /// Whether one of its watchers has stopped.
    pub has_stopped: bool,
    /// Forces a round although nothing has changed: at first, and after a resume.
    must_recompute: bool,
}

impl ColumnReader {
    pub fn new(cluster: ClusterReader) -> Self {
        Self { cluster, note: None, has_stopped: false, must_recompute: true }
    }

    /// Returns whether the cells must be computed again.
    pub fn begin_round(&mut self) -> bool {
        let has_changed = self.cluster.begin_round();
        std::mem::take(&mut self.must_recompute) || has_changed
    }

    /// In the note, `reason` comes before the failures of the watchers.
    pub fn end_round(&mut self, reason: Option<String>) {
        let sources = self.cluster.end_round();
        self.has_stopped = sources.iter().any(|source| source.status.state == WatcherState::Stopped);
        let reasons: Vec<_> = reason.into_iter().chain(sources.iter().filter_map(describe_failure)).collect();
        self.note = (!reasons.is_empty()).then(|| reasons.join(". "));
    }

    pub fn resume(&mut self) {
        self.cluster.resume(None);
        self.must_recompute = true;
    }
}

fn describe_failure(source: &InsightSource) -> Option<String> {
    let InsightSource { resource, status, .. } = source;
    if status.state == WatcherState::Live {
        return None;
    }
    match &status.error {
        Some(error) if error.code == ErrorCode::Forbidden => Some(format!("You may not list {resource}")),
        Some(error) => Some(format!("{resource} cannot be read: {error}")),
        None if status.state == WatcherState::Stopped => Some(format!("The watcher of {resource} was stopped")),
        None => None,
    }
}
