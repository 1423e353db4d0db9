//! The records of all commits: in memory for reading, and in the journal so that they last.
//!
//! An update changes memory at once, and marks its rows. A save writes what is marked.
//! Lock order: the journal, then the state. The registry's lock may be held around the state's.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    sync::Arc,
};

use indexmap::IndexMap;
use parking_lot::Mutex;
use serde::Serialize;
use tokio::sync::Notify;

use super::{
    ChangeRecord, Outcome,
    record::{Copies, Entry, Key, Part, Record},
    secret,
};
use crate::{
    journal::{ChangeRow, Journal, Write},
    kubeconfig::Problem,
    model::{Error, ErrorCode, Event, Result},
    registry::EventLog,
    util::blocking,
};

pub struct Records {
    journal: Mutex<Journal>,
    state: Mutex<State>,
    pub event_log: Arc<EventLog>,
    has_unsaved: Notify,
    pub has_unsettled: Notify,
}

#[derive(Default)]
struct State {
    /// Oldest first.
    records: IndexMap<String, Record>,
    unsaved: BTreeSet<Row>,
    /// Those that are not saved yet, and those of Secrets, whose values never are.
    copies: BTreeMap<Key, Arc<Copies>>,
    problem: Option<Problem>,
    is_loaded: bool,
}

/// A change's row sorts first, since the others refer to it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Row {
    Change(String),
    Object(Key),
    Copies(Key),
}

impl Row {
    fn record(&self) -> &str {
        match self {
            Self::Change(id) => id,
            Self::Object(key) | Self::Copies(key) => &key.record,
        }
    }
}

impl Records {
    pub fn new(folder: &Path, event_log: Arc<EventLog>) -> Arc<Self> {
        Arc::new(Self {
            journal: Mutex::new(Journal::new(folder)),
            state: Mutex::default(),
            event_log,
            has_unsaved: Notify::new(),
            has_unsettled: Notify::new(),
        })
    }

    /// What is wrong with the journal.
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
        let problem = journal.notice().map(|message| Problem { source: journal.path().display().to_string(), message });
        if std::mem::replace(&mut self.state.lock().problem, problem.clone()) != problem {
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

    /// Takes in what other instances have written. It waits for the journal only the first time.
    pub fn refresh(&self) {
        let is_loaded = self.state.lock().is_loaded;
        let journal = if is_loaded { self.journal.try_lock() } else { Some(self.journal.lock()) };
        if let Some(mut journal) = journal {
            self.load(&mut journal);
            self.note_problem(&journal);
        }
    }

    /// A failure becomes the journal's notice, and leaves what is in memory.
    fn load(&self, journal: &mut Journal) {
        let rows = journal.changes_if_modified().ok().flatten();
        let loaded = rows.map(|rows| rows.into_iter().filter_map(parse).collect());
        let mut state = self.state.lock();
        state.is_loaded = true;
        if let Some(loaded) = loaded {
            state.merge(loaded);
        }
        let is_orphan = |record: &&Record| {
            !record.is_finished() && record.other_instance.as_ref().is_some_and(|id| journal.has_ended(id))
        };
        let orphans: Vec<_> = state.records.values().filter(is_orphan).map(|record| record.id.clone()).collect();
        for id in &orphans {
            state.take_over(id);
        }
        if !orphans.is_empty() {
            self.has_unsettled.notify_one();
            self.announce();
        }
    }

    fn prune(&self, journal: &mut Journal) -> Result<()> {
        let in_use = self.map(|record| record.is_running().then(|| record.id.clone()));
        for id in journal.prune(&in_use)? {
            self.state.lock().remove(&id);
        }
        Ok(())
    }

    /// Returns once the record is in the journal.
    pub async fn add(self: &Arc<Self>, record: Record) -> Result<()> {
        let add = |records: &Self, journal: &mut Journal| {
            let id = record.id.clone();
            records.load(journal);
            records.state.lock().insert(record)?;
            if let Err(error) = records.write_unsaved(journal) {
                records.state.lock().remove(&id);
                return Err(Error { message: format!("{error}; so nothing was sent"), ..error });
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
        let mut state = self.state.lock();
        let rows = std::mem::take(&mut state.unsaved);
        let writes: Vec<_> = rows.iter().filter_map(|row| state.write_for(row)).collect();
        drop(state);
        if writes.is_empty() {
            return Ok(());
        }
        let outcome = journal.save(&writes);
        let mut state = self.state.lock();
        if outcome.is_err() {
            state.unsaved.extend(rows);
            return outcome;
        }
        for row in rows {
            if let Row::Copies(key) = &row
                && !state.unsaved.contains(&row)
                && !state.is_secret(key)
            {
                state.copies.remove(key);
            }
        }
        Ok(())
    }

    fn announce(&self) {
        self.has_unsaved.notify_one();
        self.event_log.emit(Event::ChangesChanged);
    }

    pub fn get(&self, id: &str) -> Result<Record> {
        let record = self.state.lock().records.get(id).cloned();
        record.ok_or_else(|| Error::new(ErrorCode::NotFound, "there is no such change"))
    }

    pub fn entry(&self, key: &Key) -> Option<Entry> {
        self.state.lock().entry(key).cloned()
    }

    /// Oldest first.
    pub fn map<T>(&self, pick: impl FnMut(&Record) -> Option<T>) -> Vec<T> {
        self.state.lock().records.values().filter_map(pick).collect()
    }

    /// Newest first. `contexts` gives a record's contexts, or `None` to leave it out.
    pub fn reports(&self, mut contexts: impl FnMut(&Record) -> Option<Vec<Option<String>>>) -> Vec<ChangeRecord> {
        let state = self.state.lock();
        let report = |record: &Record| {
            Some(record.report(&contexts(record)?, |position| state.has_values(&record.key(position))))
        };
        state.records.values().rev().filter_map(report).collect()
    }

    /// False for a Secret whose values went with an earlier run.
    pub fn has_values(&self, key: &Key) -> bool {
        self.state.lock().has_values(key)
    }

    /// A Secret's are masked unless it [`has_values`](Self::has_values).
    pub async fn copies(self: &Arc<Self>, key: &Key) -> Result<Arc<Copies>> {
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

    /// With `copies`, it replaces the entry's copies too.
    pub fn update_entry<T>(
        &self,
        key: &Key,
        copies: Option<Copies>,
        update: impl FnOnce(&mut Entry) -> T,
    ) -> Option<T> {
        let result = self.state.lock().update_entry(key, copies, update);
        self.announce();
        result
    }

    pub fn update_part(&self, id: &str, index: usize, update: impl FnOnce(&mut Part)) {
        let mut state = self.state.lock();
        if let Some(part) = state.records.get_mut(id).and_then(|record| record.parts.get_mut(index)) {
            update(part);
            state.unsaved.insert(Row::Change(id.into()));
            self.announce();
        }
    }

    pub fn end_part(&self, id: &str, index: usize, why: &str) {
        self.state.lock().end_part(id, index, why);
        self.has_unsettled.notify_one();
        self.announce();
    }

    /// A diff holds an object's values, so only the commit's own caller gets it.
    pub fn forget_diffs(&self, id: &str) {
        for entry in self.state.lock().records.get_mut(id).into_iter().flat_map(|record| &mut record.entries) {
            entry.diff = None;
        }
    }
}

impl State {
    fn entry(&self, key: &Key) -> Option<&Entry> {
        self.records.get(&key.record)?.entries.get(key.position)
    }

    fn is_secret(&self, key: &Key) -> bool {
        self.entry(key).is_some_and(|entry| secret::is_secret(&entry.address))
    }

    fn has_values(&self, key: &Key) -> bool {
        !self.is_secret(key) || self.copies.contains_key(key)
    }

    fn insert(&mut self, record: Record) -> Result<()> {
        let entries = self.records.values().flat_map(|record| &record.entries);
        let undoing = entries.filter(|entry| entry.is_pending() || entry.deadline.is_some());
        let being_undone: BTreeSet<_> = undoing.filter_map(|entry| entry.undoes.as_ref()).collect();
        for key in record.entries.iter().filter_map(|entry| entry.undoes.as_ref()) {
            if being_undone.contains(key) || self.entry(key).is_some_and(|entry| entry.outcome == Outcome::Undone) {
                return Err(Error::conflict("the change has been undone already, or is being undone"));
            }
        }
        self.unsaved.insert(Row::Change(record.id.clone()));
        self.unsaved.extend((0..record.entries.len()).map(|position| Row::Object(record.key(position))));
        self.records.insert(record.id.clone(), record);
        Ok(())
    }

    fn remove(&mut self, id: &str) {
        self.records.shift_remove(id);
        self.unsaved.retain(|row| row.record() != id);
        self.copies.retain(|key, _| key.record != id);
    }

    /// A new drain of a node takes the place of an unfinished one.
    fn forget_replaced_drains(&mut self, id: &str) {
        let drained = |record: &Record, index: usize| {
            let part = &record.parts[index];
            part.drain.and(record.entries_of(index).next()).map(|it| (part.cluster.clone(), it.address.name.clone()))
        };
        let Some(new) = self.records.get(id) else { return };
        let nodes: Vec<_> = (0..new.parts.len()).filter_map(|index| drained(new, index)).collect();
        for record in self.records.values_mut().filter(|record| !nodes.is_empty() && !record.is_running()) {
            for index in 0..record.parts.len() {
                let Some((cluster, node)) = drained(record, index) else { continue };
                if nodes.iter().any(|(other, name)| other.is_same(&cluster) && *name == node) {
                    record.parts[index].drain = None;
                    self.unsaved.insert(Row::Change(record.id.clone()));
                }
            }
        }
    }

    fn update_entry<T>(
        &mut self,
        key: &Key,
        copies: Option<Copies>,
        update: impl FnOnce(&mut Entry) -> T,
    ) -> Option<T> {
        let entry = self.records.get_mut(&key.record)?.entries.get_mut(key.position)?;
        let had_copies = entry.needs_copies();
        let result = update(entry);
        let undone = entry.undoes.clone().filter(|_| entry.outcome == Outcome::Made);
        self.unsaved.insert(Row::Object(key.clone()));
        match copies {
            Some(copies) if entry.needs_copies() => {
                self.copies.insert(key.clone(), Arc::new(copies));
                self.unsaved.insert(Row::Copies(key.clone()));
            }
            _ if had_copies && !entry.needs_copies() => {
                self.copies.remove(key);
                self.unsaved.insert(Row::Copies(key.clone()));
            }
            _ => {}
        }
        if let Some(undone) = undone {
            // As a function pointer, since each closure would make this generic function anew.
            let set_undone: fn(&mut Entry) = |entry| entry.outcome = Outcome::Undone;
            self.update_entry(&undone, None, set_undone);
        }
        Some(result)
    }

    fn end_part(&mut self, id: &str, index: usize, why: &str) {
        let Some(record) = self.records.get_mut(id) else { return };
        let changed = record.end_part(index, why);
        self.unsaved.extend(changed.into_iter().map(|position| Row::Object(record.key(position))));
        self.unsaved.insert(Row::Change(id.into()));
    }

    /// Makes this instance answer for a record whose own has ended.
    fn take_over(&mut self, id: &str) {
        let Some(record) = self.records.get_mut(id) else { return };
        record.other_instance = None;
        for index in 0..record.parts.len() {
            self.end_part(id, index, "Kubetend was closed");
        }
    }

    /// The journal's records replace those in memory, except where memory is ahead.
    fn merge(&mut self, loaded: Vec<Record>) {
        let unsaved: BTreeSet<_> = self.unsaved.iter().map(Row::record).collect();
        let is_ahead =
            |it: &Record| (it.other_instance.is_none() && it.is_running()) || unsaved.contains(it.id.as_str());
        let mut old = std::mem::take(&mut self.records);
        for mut record in loaded {
            match old.shift_remove(&record.id) {
                Some(known) if is_ahead(&known) => record = known,
                Some(known) if known.other_instance.is_none() => record.other_instance = None,
                _ => {}
            }
            self.records.insert(record.id.clone(), record);
        }
        self.records.extend(old.into_iter().filter(|(_, record)| is_ahead(record)));
        self.copies.retain(|key, _| self.records.contains_key(&key.record));
    }

    fn write_for(&self, row: &Row) -> Option<Write> {
        let record = self.records.get(row.record())?;
        let change = record.id.clone();
        Some(match row {
            Row::Change(_) => Write::Change { id: change, at: record.at, json: json(record) },
            Row::Object(key) => Write::Object { change, position: key.position, json: json(self.entry(key)?) },
            Row::Copies(key) => {
                let stored = |it: &Arc<Copies>| if self.is_secret(key) { json(&without_values(it)) } else { json(it) };
                Write::Copies { change, position: key.position, json: self.copies.get(key).map(stored) }
            }
        })
    }
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

fn without_values(copies: &Copies) -> Copies {
    Copies {
        before: copies.before.as_ref().map(secret::without_values),
        after: copies.after.as_ref().map(secret::without_values),
        owners: copies.owners.clone(),
    }
}

/// `None` unless it is whole.
fn parse(row: ChangeRow) -> Option<Record> {
    let mut record: Record = serde_json::from_str(&row.json).ok()?;
    record.entries = row.objects.iter().map(|json| serde_json::from_str(json).ok()).collect::<Option<_>>()?;
    record.other_instance = Some(row.instance);
    let has_its_parts = record.entries.iter().all(|entry| entry.part < record.parts.len());
    (has_its_parts && !record.parts.is_empty() && record.entries.len() == record.entry_count).then_some(record)
}
