//! The records of all commits: in memory for reading, and in the journal so that they last.
//!
//! An update changes memory at once, and marks its rows. A save writes what is marked.
//! Lock order: the journal, then the state. The registry's lock may be held around the state's.

mod programs;
mod record;
mod report;
mod state;

use std::{collections::BTreeSet, path::Path, sync::Arc};

use kubetend_common::{Error, ErrorCode, Result, task::blocking};
use kubetend_connections::{model::Event, registry::EventLog};
use kubetend_kubeconfig::Problem;
use parking_lot::Mutex;
use tokio::sync::Notify;

use self::state::{RecordState, RowKey};
pub use self::{
    programs::{ProgramJournal, RecordedWrite},
    record::{
        CommitRecord, DebugPodRecord, DebugPodUsage, ObjectKey, ObjectRecord, PreviewRecord, UndoCopies, WRITE_LIFETIME,
    },
    report::{state, tally},
};
use super::{ChangeRecord, contexts::ContextFinder};
use crate::journal::{ChangeRow, Journal};

pub struct RecordStore {
    journal: Mutex<Journal>,
    state: Mutex<RecordState>,
    pub event_log: Arc<EventLog>,
    has_unsaved: Notify,
    pub has_follow_ups: Notify,
}

impl RecordStore {
    pub fn new(folder: &Path, event_log: Arc<EventLog>) -> Arc<Self> {
        Arc::new(Self {
            journal: Mutex::new(Journal::new(folder)),
            state: Mutex::default(),
            event_log,
            has_unsaved: Notify::new(),
            has_follow_ups: Notify::new(),
        })
    }

    /// Returns what is wrong with the journal, if anything is.
    pub fn problem(&self) -> Option<Problem> {
        self.state.lock().problem.clone()
    }

    /// Runs `work` off the async threads.
    pub async fn with_journal<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self, &mut Journal) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let records = self.clone();
        blocking(move || {
            let mut journal = records.journal.lock();
            let outcome = work(&records, &mut journal);
            records.note_problem(&journal);
            outcome
        })
        .await
    }

    fn note_problem(&self, journal: &Journal) {
        let problem = journal.notice().map(|message| Problem::new(journal.path().display().to_string(), message));
        let previous = std::mem::replace(&mut self.state.lock().problem, problem.clone());
        if previous != problem {
            self.event_log.emit(Event::ConfigChanged);
        }
    }

    /// Reads the journal, and drops what is beyond its limits.
    pub async fn open(self: &Arc<Self>) {
        let open = |records: &Self, journal: &mut Journal| {
            records.load(journal);
            records.prune(journal)
        };
        self.with_journal(open).await.ok();
    }

    /// Loads what other instances have written. After the first load, it does nothing while the journal is busy.
    pub fn refresh(&self) {
        let is_loaded = self.state.lock().is_loaded;
        let journal = if is_loaded { self.journal.try_lock() } else { Some(self.journal.lock()) };
        if let Some(mut journal) = journal {
            self.load(&mut journal);
            self.note_problem(&journal);
        }
    }

    /// Merges the journal into memory, and takes over the unfinished records of instances that have ended. A failure
    /// becomes the journal's notice.
    fn load(&self, journal: &mut Journal) {
        let rows = journal.changes_if_modified().ok().flatten();
        let loaded = rows.map(|rows| rows.into_iter().filter_map(parse).collect());
        let mut state = self.state.lock();
        state.is_loaded = true;
        if let Some(loaded) = loaded {
            state.merge(loaded);
        }
        let orphan = |record: &CommitRecord| {
            let owner = record.other_instance.clone().filter(|id| !record.is_finished() && journal.has_ended(id))?;
            Some((record.id.clone(), owner))
        };
        let mut orphans: Vec<_> = state.records.values().filter_map(orphan).collect();
        drop(state);
        // Two instances that checked one write could reach different outcomes. On a full disk, none can claim it.
        orphans.retain(|(id, owner)| journal.claim(id, owner).unwrap_or(true));
        for (id, _) in &orphans {
            self.state.lock().take_over(id);
        }
        if !orphans.is_empty() {
            self.has_follow_ups.notify_one();
            self.announce();
        }
    }

    fn prune(&self, journal: &mut Journal) -> Result<()> {
        let in_use = self.filter_map(|record| record.is_in_use().then(|| record.id.clone()));
        for id in journal.prune(&in_use)? {
            self.state.lock().remove(&id);
        }
        Ok(())
    }

    /// Returns once the record is in the journal.
    pub async fn add(self: &Arc<Self>, record: CommitRecord) -> Result<()> {
        let add = |records: &Self, journal: &mut Journal| {
            let id = record.id.clone();
            records.load(journal);
            records.state.lock().insert(record)?;
            if let Err(error) = records.write_unsaved(journal) {
                records.state.lock().remove(&id);
                return Err(error.map_message(|message| format!("{message}; so nothing was sent")));
            }
            records.state.lock().forget_replaced_drains(&id);
            records.prune(journal).ok();
            records.announce();
            Ok(())
        };
        self.with_journal(add).await
    }

    /// Saves after each update. A failure becomes the journal's notice.
    pub async fn keep_saving(self: Arc<Self>) {
        loop {
            self.has_unsaved.notified().await;
            self.save().await.ok();
        }
    }

    pub async fn save(self: &Arc<Self>) -> Result<()> {
        self.with_journal(Self::write_unsaved).await
    }

    fn write_unsaved(&self, journal: &mut Journal) -> Result<()> {
        let (rows, writes) = self.state.lock().take_unsaved();
        if writes.is_empty() {
            return Ok(());
        }
        let outcome = journal.save(&writes).and_then(|()| self.write_lost_rows(journal, &rows));
        match outcome {
            Ok(()) => self.state.lock().drop_saved_copies(rows),
            Err(_) => self.state.lock().unsaved.extend(rows),
        }
        outcome
    }

    /// If a damaged file has been replaced, the new one lacks the earlier rows of the records just saved.
    fn write_lost_rows(&self, journal: &mut Journal, saved: &BTreeSet<RowKey>) -> Result<()> {
        for id in saved.iter().map(RowKey::record).collect::<BTreeSet<_>>() {
            let stored = journal.object_count(id)?;
            let state = self.state.lock();
            let Some(record) = state.records.get(id).filter(|record| record.object_count != stored) else { continue };
            let writes = state.writes_for(&state.rows_of(record));
            drop(state);
            journal.save(&writes)?;
        }
        Ok(())
    }

    fn announce(&self) {
        self.has_unsaved.notify_one();
        self.event_log.emit(Event::ChangesChanged);
    }

    pub fn get(&self, id: &str) -> Result<CommitRecord> {
        let record = self.state.lock().records.get(id).cloned();
        record.ok_or_else(|| Error::new(ErrorCode::NotFound, "there is no such change"))
    }

    pub fn object(&self, key: &ObjectKey) -> Option<ObjectRecord> {
        self.state.lock().object(key).cloned()
    }

    /// Returns what `select` gives for each record, oldest first, and skips each `None`.
    pub fn filter_map<T>(&self, select: impl FnMut(&CommitRecord) -> Option<T>) -> Vec<T> {
        self.state.lock().records.values().filter_map(select).collect()
    }

    /// Returns the wanted records as callers see them, newest first.
    pub fn reports(&self, finder: &mut ContextFinder, is_wanted: impl Fn(&CommitRecord) -> bool) -> Vec<ChangeRecord> {
        let state = self.state.lock();
        let report = |record: &CommitRecord| record.report(finder, |position| state.has_values(&record.key(position)));
        state.records.values().rev().filter(|record| is_wanted(record)).map(report).collect()
    }

    /// Returns whether the object's values are at hand. Those of a Secret are not after a restart, since they are not
    /// stored.
    pub fn has_values(&self, key: &ObjectKey) -> bool {
        self.state.lock().has_values(key)
    }

    /// Returns an object's undo copies. A Secret's are masked unless it [`has_values`](Self::has_values).
    pub async fn copies(self: &Arc<Self>, key: &ObjectKey) -> Result<Arc<UndoCopies>> {
        if let Some(copies) = self.state.lock().copies.get(key) {
            return Ok(copies.clone());
        }
        let key = key.clone();
        self.with_journal(move |_, journal| {
            let copies = journal.copies(&key.record, key.position)?.and_then(|json| serde_json::from_str(&json).ok());
            copies.ok_or_else(|| Error::new(ErrorCode::NotFound, "the journal no longer has a copy of the object"))
        })
        .await
    }

    /// Runs `update` on an object's record, if that exists. If `copies` is given, it replaces the object's copies.
    pub fn update_object<T>(
        &self,
        key: &ObjectKey,
        copies: Option<UndoCopies>,
        update: impl FnOnce(&mut ObjectRecord) -> T,
    ) -> Option<T> {
        let result = self.state.lock().update_object(key, copies, update);
        self.announce();
        result
    }

    pub fn update_preview(&self, id: &str, index: usize, update: impl FnOnce(&mut PreviewRecord)) {
        let mut state = self.state.lock();
        if let Some(preview) = state.records.get_mut(id).and_then(|record| record.previews.get_mut(index)) {
            update(preview);
            state.unsaved.insert(RowKey::Change(id.into()));
            self.announce();
        }
    }

    pub fn end_preview(&self, id: &str, index: usize, why: &str) {
        self.state.lock().end_preview(id, index, why);
        self.has_follow_ups.notify_one();
        self.announce();
    }

    /// Drops the diffs of a record's errors. They hold an object's values, so only the commit's own caller gets them.
    pub fn forget_diffs(&self, id: &str) {
        for object in self.state.lock().records.get_mut(id).into_iter().flat_map(|record| &mut record.objects) {
            object.diff = None;
        }
    }
}

/// Returns `None` if one of the change's rows is missing or cannot be read.
fn parse(row: ChangeRow) -> Option<CommitRecord> {
    let mut record: CommitRecord = serde_json::from_str(&row.json).ok()?;
    record.objects = row.objects.iter().map(|json| serde_json::from_str(json).ok()).collect::<Option<_>>()?;
    record.other_instance = Some(row.instance);
    let has_all_objects = record.objects.len() == record.object_count;
    let has_all_previews = record.objects.iter().all(|object| object.preview < record.previews.len());
    if !has_all_objects || !has_all_previews || record.previews.is_empty() {
        return None;
    }
    Some(record)
}
