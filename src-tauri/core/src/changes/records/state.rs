//! The records in memory, and which of their rows the journal does not have yet.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use indexmap::IndexMap;
use kubetend_common::{Error, Result};
use kubetend_kubeconfig::Problem;
use serde::Serialize;

use super::{CommitRecord, ObjectKey, ObjectRecord, UndoCopies};
use crate::{
    changes::{Outcome, secret},
    journal::RowWrite,
};

#[derive(Default)]
pub struct RecordState {
    /// Oldest first.
    pub records: IndexMap<String, CommitRecord>,
    pub unsaved: BTreeSet<RowKey>,
    /// The copies that are not saved yet, and those of Secrets, whose values are never saved.
    pub copies: BTreeMap<ObjectKey, Arc<UndoCopies>>,
    pub problem: Option<Problem>,
    pub is_loaded: bool,
}

/// Names a row of the journal. A change's row sorts first, since the others refer to it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum RowKey {
    Change(String),
    Object(ObjectKey),
    Copies(ObjectKey),
}

impl RowKey {
    pub fn record(&self) -> &str {
        match self {
            Self::Change(id) => id,
            Self::Object(key) | Self::Copies(key) => &key.record,
        }
    }
}

impl RecordState {
    pub fn object(&self, key: &ObjectKey) -> Option<&ObjectRecord> {
        self.records.get(&key.record)?.objects.get(key.position)
    }

    fn is_secret(&self, key: &ObjectKey) -> bool {
        self.object(key).is_some_and(|object| secret::is_secret(&object.address))
    }

    pub fn has_values(&self, key: &ObjectKey) -> bool {
        !self.is_secret(key) || self.copies.contains_key(key)
    }

    pub fn insert(&mut self, record: CommitRecord) -> Result<()> {
        let objects = self.records.values().flat_map(|record| &record.objects);
        let undoing = objects.filter(|object| object.is_pending() || object.deadline.is_some());
        let being_undone: BTreeSet<_> = undoing.filter_map(|object| object.undoes.as_ref()).collect();
        for key in record.objects.iter().filter_map(|object| object.undoes.as_ref()) {
            if being_undone.contains(key) || self.object(key).is_some_and(|object| object.outcome == Outcome::Undone) {
                return Err(Error::conflict("the change has been undone already, or is being undone"));
            }
        }
        self.unsaved.extend(self.rows_of(&record));
        self.records.insert(record.id.clone(), record);
        Ok(())
    }

    pub fn remove(&mut self, id: &str) {
        self.records.shift_remove(id);
        self.unsaved.retain(|row| row.record() != id);
        self.copies.retain(|key, _| key.record != id);
    }

    /// A new drain of a node takes the place of an unfinished one.
    pub fn forget_replaced_drains(&mut self, id: &str) {
        let drained = |record: &CommitRecord, index: usize| {
            let preview = &record.previews[index];
            preview.drain?;
            let cordon = record.objects_of(index).next()?;
            Some((preview.cluster.clone(), cordon.address.name.clone()))
        };
        let Some(new) = self.records.get(id) else { return };
        let nodes: Vec<_> = (0..new.previews.len()).filter_map(|index| drained(new, index)).collect();
        for record in self.records.values_mut().filter(|record| !nodes.is_empty() && !record.is_running()) {
            for index in 0..record.previews.len() {
                let Some((cluster, node)) = drained(record, index) else { continue };
                if nodes.iter().any(|(other, name)| other.is_same(&cluster) && *name == node) {
                    record.previews[index].drain = None;
                    self.unsaved.insert(RowKey::Change(record.id.clone()));
                }
            }
        }
    }

    pub fn update_object<T>(
        &mut self,
        key: &ObjectKey,
        copies: Option<UndoCopies>,
        update: impl FnOnce(&mut ObjectRecord) -> T,
    ) -> Option<T> {
        let object = self.records.get_mut(&key.record)?.objects.get_mut(key.position)?;
        let had_copies = object.needs_copies();
        let result = update(object);
        let undone = object.undoes.clone().filter(|_| object.outcome == Outcome::Made);
        self.unsaved.insert(RowKey::Object(key.clone()));
        match copies {
            Some(copies) if object.needs_copies() => {
                self.copies.insert(key.clone(), Arc::new(copies));
                self.unsaved.insert(RowKey::Copies(key.clone()));
            }
            _ if had_copies && !object.needs_copies() => {
                self.copies.remove(key);
                self.unsaved.insert(RowKey::Copies(key.clone()));
            }
            _ => {}
        }
        if let Some(undone) = undone {
            // As a function pointer, since each closure would instantiate this generic function again.
            let set_undone: fn(&mut ObjectRecord) = |object| object.outcome = Outcome::Undone;
            self.update_object(&undone, None, set_undone);
        }
        Some(result)
    }

    pub fn end_preview(&mut self, id: &str, index: usize, why: &str) {
        let Some(record) = self.records.get_mut(id) else { return };
        let changed = record.end_preview(index, why);
        self.unsaved.extend(changed.into_iter().map(|position| RowKey::Object(record.key(position))));
        self.unsaved.insert(RowKey::Change(id.into()));
    }

    /// Takes over a record whose process has ended.
    pub fn take_over(&mut self, id: &str) {
        let Some(record) = self.records.get_mut(id) else { return };
        record.other_instance = None;
        for index in 0..record.previews.len() {
            self.end_preview(id, index, "Kubetend was closed");
        }
    }

    /// The journal's records replace those in memory, except where memory is ahead.
    pub fn merge(&mut self, loaded: Vec<CommitRecord>) {
        let unsaved: BTreeSet<_> = self.unsaved.iter().map(RowKey::record).collect();
        let is_ahead =
            |it: &CommitRecord| (it.other_instance.is_none() && it.is_in_use()) || unsaved.contains(it.id.as_str());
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

    /// Returns the rows of a record whose content is in memory.
    pub fn rows_of(&self, record: &CommitRecord) -> BTreeSet<RowKey> {
        let keys = (0..record.objects.len()).map(|position| record.key(position));
        let copies = keys.clone().filter(|key| self.copies.contains_key(key)).map(RowKey::Copies);
        keys.map(RowKey::Object).chain(copies).chain([RowKey::Change(record.id.clone())]).collect()
    }

    pub fn take_unsaved(&mut self) -> (BTreeSet<RowKey>, Vec<RowWrite>) {
        let rows = std::mem::take(&mut self.unsaved);
        let writes = self.writes_for(&rows);
        (rows, writes)
    }

    /// Frees the copies that the journal now has. A Secret's stay in memory, since the journal lacks their values.
    pub fn drop_saved_copies(&mut self, saved: BTreeSet<RowKey>) {
        for row in saved {
            if let RowKey::Copies(key) = &row
                && !self.unsaved.contains(&row)
                && !self.is_secret(key)
            {
                self.copies.remove(key);
            }
        }
    }

    pub fn writes_for(&self, rows: &BTreeSet<RowKey>) -> Vec<RowWrite> {
        rows.iter().filter_map(|row| self.write_for(row)).collect()
    }

    fn write_for(&self, row: &RowKey) -> Option<RowWrite> {
        let record = self.records.get(row.record())?;
        let change = record.id.clone();
        Some(match row {
            RowKey::Change(_) => RowWrite::Change { id: change, at: record.at, json: json(record) },
            RowKey::Object(key) => RowWrite::Object { change, position: key.position, json: json(self.object(key)?) },
            RowKey::Copies(key) => {
                let stored =
                    |it: &Arc<UndoCopies>| if self.is_secret(key) { json(&without_values(it)) } else { json(it) };
                RowWrite::Copies { change, position: key.position, json: self.copies.get(key).map(stored) }
            }
        })
    }
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

fn without_values(copies: &UndoCopies) -> UndoCopies {
    UndoCopies {
        before: copies.before.as_ref().map(secret::without_values),
        after: copies.after.as_ref().map(secret::without_values),
        managers: copies.managers.clone(),
        scaled_generation: None,
    }
}
