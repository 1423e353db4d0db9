//! The records in memory, and which of their rows the journal does not have yet.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use indexmap::IndexMap;
use kubetend_common::{Error, Result};
use kubetend_kubeconfig::Problem;
use serde::Serialize;

use super::{CommitRecord, Copies, ObjectKey, ObjectRecord};
use crate::{
    changes::{Outcome, secret},
    journal::Write,
};

#[derive(Default)]
pub struct State {
    /// Oldest first.
    pub records: IndexMap<String, CommitRecord>,
    pub unsaved: BTreeSet<Row>,
    /// Those that are not saved yet, and those of Secrets, whose values never are.
    pub copies: BTreeMap<ObjectKey, Arc<Copies>>,
    pub problem: Option<Problem>,
    pub is_loaded: bool,
}

/// A change's row sorts first, since the others refer to it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Row {
    Change(String),
    Object(ObjectKey),
    Copies(ObjectKey),
}

impl Row {
    pub fn record(&self) -> &str {
        match self {
            Self::Change(id) => id,
            Self::Object(key) | Self::Copies(key) => &key.record,
        }
    }
}

impl State {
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
            preview
                .drain
                .and(record.objects_of(index).next())
                .map(|it| (preview.cluster.clone(), it.address.name.clone()))
        };
        let Some(new) = self.records.get(id) else { return };
        let nodes: Vec<_> = (0..new.previews.len()).filter_map(|index| drained(new, index)).collect();
        for record in self.records.values_mut().filter(|record| !nodes.is_empty() && !record.is_running()) {
            for index in 0..record.previews.len() {
                let Some((cluster, node)) = drained(record, index) else { continue };
                if nodes.iter().any(|(other, name)| other.is_same(&cluster) && *name == node) {
                    record.previews[index].drain = None;
                    self.unsaved.insert(Row::Change(record.id.clone()));
                }
            }
        }
    }

    pub fn update_object<T>(
        &mut self,
        key: &ObjectKey,
        copies: Option<Copies>,
        update: impl FnOnce(&mut ObjectRecord) -> T,
    ) -> Option<T> {
        let object = self.records.get_mut(&key.record)?.objects.get_mut(key.position)?;
        let had_copies = object.needs_copies();
        let result = update(object);
        let undone = object.undoes.clone().filter(|_| object.outcome == Outcome::Made);
        self.unsaved.insert(Row::Object(key.clone()));
        match copies {
            Some(copies) if object.needs_copies() => {
                self.copies.insert(key.clone(), Arc::new(copies));
                self.unsaved.insert(Row::Copies(key.clone()));
            }
            _ if had_copies && !object.needs_copies() => {
                self.copies.remove(key);
                self.unsaved.insert(Row::Copies(key.clone()));
            }
            _ => {}
        }
        if let Some(undone) = undone {
            // As a function pointer, since each closure would make this generic function anew.
            let set_undone: fn(&mut ObjectRecord) = |object| object.outcome = Outcome::Undone;
            self.update_object(&undone, None, set_undone);
        }
        Some(result)
    }

    pub fn end_preview(&mut self, id: &str, index: usize, why: &str) {
        let Some(record) = self.records.get_mut(id) else { return };
        let changed = record.end_preview(index, why);
        self.unsaved.extend(changed.into_iter().map(|position| Row::Object(record.key(position))));
        self.unsaved.insert(Row::Change(id.into()));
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
        let unsaved: BTreeSet<_> = self.unsaved.iter().map(Row::record).collect();
        let is_ahead =
            |it: &CommitRecord| (it.other_instance.is_none() && it.is_running()) || unsaved.contains(it.id.as_str());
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

    /// All that are in memory.
    pub fn rows_of(&self, record: &CommitRecord) -> BTreeSet<Row> {
        let keys = (0..record.objects.len()).map(|position| record.key(position));
        let copies = keys.clone().filter(|key| self.copies.contains_key(key)).map(Row::Copies);
        keys.map(Row::Object).chain(copies).chain([Row::Change(record.id.clone())]).collect()
    }

    pub fn take_unsaved(&mut self) -> (BTreeSet<Row>, Vec<Write>) {
        let rows = std::mem::take(&mut self.unsaved);
        let writes = self.writes_for(&rows);
        (rows, writes)
    }

    /// From then on they are read from the journal. A Secret's stay, since the journal lacks their values.
    pub fn drop_saved_copies(&mut self, saved: BTreeSet<Row>) {
        for row in saved {
            if let Row::Copies(key) = &row
                && !self.unsaved.contains(&row)
                && !self.is_secret(key)
            {
                self.copies.remove(key);
            }
        }
    }

    pub fn writes_for(&self, rows: &BTreeSet<Row>) -> Vec<Write> {
        rows.iter().filter_map(|row| self.write_for(row)).collect()
    }

    fn write_for(&self, row: &Row) -> Option<Write> {
        let record = self.records.get(row.record())?;
        let change = record.id.clone();
        Some(match row {
            Row::Change(_) => Write::Change { id: change, at: record.at, json: json(record) },
            Row::Object(key) => Write::Object { change, position: key.position, json: json(self.object(key)?) },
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
        managers: copies.managers.clone(),
        scaled_generation: None,
    }
}
