//! Records the writes that other programs send through a loan. They have no body, no preview and no undo.
//!
//! A program's writes that follow closely on each other share one record, as those of a `helm upgrade` do.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use kubetend_client::{Kind, status_error};
use kubetend_common::{Error, Result, clock::now_ms, text::random_token};
use serde_json::Value as Json;

use super::{
    CommitRecord, ObjectKey, ObjectRecord, PreviewRecord, RecordStore,
    state::{RecordState, RowKey},
};
use crate::{
    changes::{Address, Effect, Outcome, command_line::Tool, errors::is_answer_lost},
    journal::PROGRAM_ID_PREFIX,
    loans::{PendingWrite, ProgramWrite, WriteJournal},
};

/// A write that comes later than this after a record's first one starts a new record.
const RECORD_DURATION_MS: i64 = 30_000;
const MAX_WRITES_IN_A_RECORD: usize = 200;

pub struct ProgramJournal(pub(in crate::changes) Arc<RecordStore>);

/// The record of a write that is in flight.
pub struct RecordedWrite {
    pub records: Arc<RecordStore>,
    pub key: ObjectKey,
}

impl WriteJournal for ProgramJournal {
    fn begin(&self, write: ProgramWrite) -> BoxFuture<'_, Result<Box<dyn PendingWrite>>> {
        Box::pin(async {
            let new_id = format!("{PROGRAM_ID_PREFIX}{}", random_token()?);
            let key = self.0.state.lock().add_program_write(write, new_id);
            self.0.announce();
            RecordedWrite { records: self.0.clone(), key }.save().await
        })
    }

    fn record_in_timeline(&self, context: &str, message: String) {
        self.0.event_log.record(Some(context), message);
    }
}

impl RecordedWrite {
    /// Returns once the write is in the journal.
    pub async fn save(self) -> Result<Box<dyn PendingWrite>> {
        let is_new_record = self.key.position == 0;
        let save = move |records: &RecordStore, journal: &mut _| {
            records.write_unsaved(journal)?;
            if is_new_record {
                records.prune(journal).ok();
            }
            Ok(())
        };
        if let Err(error) = self.records.with_journal(save).await {
            let error = error.map_message(|message| format!("{message}; so nothing was sent"));
            self.set_outcome(|object| object.set_not_made(Some(error.clone())));
            return Err(error);
        }
        Ok(Box::new(self))
    }

    /// Has no effect if the outcome is already set.
    fn set_outcome(&self, set: impl FnOnce(&mut ObjectRecord)) {
        let mut state = self.records.state.lock();
        if !state.object(&self.key).is_some_and(ObjectRecord::is_pending) {
            return;
        }
        state.update_object(&self.key, None, set);
        state.update_program_record(&self.key.record);
        drop(state);
        self.records.announce();
    }
}

impl PendingWrite for RecordedWrite {
    fn finish(self: Box<Self>, answer: Result<u16, &Error>) {
        let failure = match answer {
            Ok(..400) => None,
            Ok(status) => Some(status_error(status, &Json::Null)),
            Err(error) => Some(error.clone()),
        };
        self.set_outcome(|object| match failure {
            None => object.set_made(object.effect),
            Some(error) if is_answer_lost(&error) => object.set_unknown_and_unchecked(&error.message),
            Some(error) => object.set_not_made(Some(error)),
        });
    }
}

impl Drop for RecordedWrite {
    fn drop(&mut self) {
        let cause = "the program or its loan ended before the server answered";
        self.set_outcome(|object| object.set_unknown_and_unchecked(cause));
    }
}

impl RecordStore {
    /// Adds a write that its preview did not have to a record.
    pub fn add_unpreviewed_write(&self, id: &str, preview: usize, write: ProgramWrite) -> Option<ObjectKey> {
        let mut state = self.state.lock();
        let record = state.records.get_mut(id)?;
        let key = record.key(record.objects.len());
        record.objects.push(ObjectRecord { preview, ..object_record(write) });
        record.object_count = record.objects.len();
        state.unsaved.extend([RowKey::Change(id.into()), RowKey::Object(key.clone())]);
        Some(key)
    }
}

impl RecordState {
    fn add_program_write(&mut self, write: ProgramWrite, new_id: String) -> ObjectKey {
        let open_record = self.records.values().rev().find(|record| record.can_append(&write));
        let id = open_record.map_or(new_id, |record| record.id.clone());
        let record = self.records.entry(id.clone()).or_insert_with(|| new_record(id.clone(), &write));
        let key = record.key(record.objects.len());
        record.objects.push(object_record(write));
        self.unsaved.insert(RowKey::Object(key.clone()));
        self.update_program_record(&id);
        key
    }

    /// Sets the fields that follow from the objects of a program's record.
    fn update_program_record(&mut self, id: &str) {
        let Some(record) = self.records.get_mut(id).filter(|record| record.program.is_some()) else { return };
        record.object_count = record.objects.len();
        record.summary = summary(&record.objects);
        let is_running = record.objects.iter().any(ObjectRecord::is_pending);
        for preview in &mut record.previews {
            preview.is_running = is_running;
        }
        self.unsaved.insert(RowKey::Change(id.into()));
    }
}

/// Names the first write. Later deletions are counted, so that a harmless title does not hide them.
fn summary(writes: &[ObjectRecord]) -> String {
    let Some((first, later)) = writes.split_first() else { return String::new() };
    let deletions = later.iter().filter(|write| write.effect == Effect::Deleted).count();
    match (later.len(), deletions) {
        (0, _) => first.title(),
        (more, 0) => format!("{}, and {more} more", first.title()),
        (more, _) => format!("{}, and {more} more (deletions: {deletions})", first.title()),
    }
}

impl CommitRecord {
    fn can_append(&self, write: &ProgramWrite) -> bool {
        let is_same_target =
            |preview: &PreviewRecord| preview.context == write.context && preview.cluster == write.cluster;
        self.program.as_ref() == Some(&write.program)
            && self.other_instance.is_none()
            && now_ms() - self.at < RECORD_DURATION_MS
            && self.objects.len() < MAX_WRITES_IN_A_RECORD
            && self.previews.iter().all(is_same_target)
    }
}

fn new_record(id: String, write: &ProgramWrite) -> CommitRecord {
    let preview = PreviewRecord {
        context: write.context.clone(),
        cluster: write.cluster.clone(),
        summary: String::new(),
        tool: Tool::Kubectl,
        arguments: Vec::new(),
        command: None,
        is_running: true,
        progress: None,
        drain: None,
        task: None,
    };
    CommitRecord {
        id,
        at: now_ms(),
        summary: String::new(),
        program: Some(write.program.clone()),
        previews: vec![preview],
        object_count: 0,
        objects: Vec::new(),
        other_instance: None,
    }
}

fn object_record(write: ProgramWrite) -> ObjectRecord {
    let effect = match write.verb {
        "create" if !write.is_subresource => Effect::Created,
        "delete" | "deletecollection" if !write.is_subresource => Effect::Deleted,
        _ => Effect::Changed,
    };
    // The path gives no kind. Of the address only the namespace is used, for a window's scope.
    let kind = Kind::new(&write.resource, "", "");
    let address = Address { kind, namespace: write.namespace, name: String::new(), subresource: None };
    ObjectRecord {
        outcome: Outcome::Sending,
        request: Some(write.description),
        ..ObjectRecord::new(0, address, effect)
    }
}
