//! Records Helm's writes under the objects of their preview, and refuses the writes that the preview did not show.

use std::{collections::BTreeSet, sync::Arc};

use futures_util::future::BoxFuture;
use kubetend_client::ClusterId;
use kubetend_common::{Error, ErrorCode, Result};
use parking_lot::Mutex;

use crate::{
    changes::{
        Effect, Outcome, Progress, ProgressState,
        address::Address,
        client::another_cluster,
        records::{ObjectKey, RecordStore, RecordedWrite},
    },
    loans::{PendingWrite, ProgramWrite, WriteJournal},
};

pub struct HelmJournal {
    pub records: Arc<RecordStore>,
    /// The record of the release itself.
    pub release: ObjectKey,
    /// The preview's position in the record.
    pub preview: usize,
    pub cluster: ClusterId,
    pub objects: Vec<PreviewedObject>,
    /// Each hook, with its event.
    pub hooks: Vec<(Address, String)>,
    /// The objects of the old manifest that Helm may try to delete, even if they no longer exist.
    pub deletable: Vec<Address>,
    /// The address of the release's storage objects, with the start of their names.
    pub storage: Address,
    /// Whether the chart may give objects other names than the preview saw.
    pub has_unstable_names: bool,
    /// The positions of the objects that Helm has begun to change.
    pub started: Mutex<BTreeSet<usize>>,
}

pub struct PreviewedObject {
    pub address: Address,
    pub key: ObjectKey,
    pub effect: Effect,
}

/// For a dry run.
pub struct NoWrites;

/// A write to a hook or to the release's storage. Helm's own result says how those went.
struct UnrecordedWrite;

impl HelmJournal {
    pub fn report(&self, message: String) {
        let total = self.objects.iter().filter(|object| object.effect != Effect::Unchanged).count();
        let progress = Progress::new(ProgressState::Running, message, self.started.lock().len() as u64, total as u64);
        self.records.update_preview(&self.release.record, self.preview, |preview| {
            if preview.is_running {
                preview.progress = Some(progress);
            }
        });
    }

    /// Returns the record under which the write is sent, or `None` if it needs none.
    fn record_for(&self, write: ProgramWrite) -> Result<Option<ObjectKey>> {
        let is_in_collection =
            |address: &Address| address.kind.resource == write.resource && is_same_namespace(address, &write);
        let is_to = |address: &Address| is_in_collection(address) && address.name == write.name;
        if !write.cluster.is_same(&self.cluster) {
            return Err(another_cluster(&write.context));
        }
        if let Some(object) = self.objects.iter().find(|object| is_to(&object.address)) {
            if object.effect != Effect::Unchanged {
                self.started.lock().insert(object.key.position);
                self.report(format!("Changing {}", object.address.title()));
            }
            // Helm repeats a write after a conflict, so the last one decides the outcome.
            self.records.update_object(&object.key, None, |record| record.outcome = Outcome::Sending);
            return Ok(Some(object.key.clone()));
        }
        let is_hook = |address: &Address| is_to(address) || (is_in_collection(address) && write.name.is_empty());
        if let Some((address, _)) = self.hooks.iter().find(|(address, _)| is_hook(address)) {
            let events = self.hooks.iter().filter(|(other, _)| other.is_same_object(address));
            let events: Vec<_> = events.map(|(_, event)| event.as_str()).collect();
            self.report(format!("Running the {} hook {}", events.join(" or "), address.title()));
            if write.verb != "delete" {
                let warning = format!("The last hook that Helm started is {}. It may still run.", address.title());
                self.records.update_object(&self.release, None, |release| release.warning = Some(warning));
            }
            return Ok(None);
        }
        let is_storage = is_in_collection(&self.storage) && write.name.starts_with(&self.storage.name);
        if is_storage || (write.verb == "delete" && self.deletable.iter().any(is_to)) {
            return Ok(None);
        }
        if !self.has_unstable_names {
            return Err(not_previewed(&write));
        }
        // Helm deletes each hook before it creates it, and one with a new name is never found.
        if write.verb == "delete" && self.hooks.iter().any(|(address, _)| is_in_collection(address)) {
            return Ok(None);
        }
        Ok(self.records.add_unpreviewed_write(&self.release.record, self.preview, write))
    }
}

/// A Namespace's URL parses as namespaced, so the namespace is ignored for a cluster-scoped object.
fn is_same_namespace(address: &Address, write: &ProgramWrite) -> bool {
    address.namespace.is_none() || address.namespace == write.namespace
}

fn not_previewed(write: &ProgramWrite) -> Error {
    Error::new(
        ErrorCode::NotPermitted,
        format!("Kubetend refused \"{}\", which its preview did not show", write.description),
    )
}

impl WriteJournal for HelmJournal {
    fn begin(&self, write: ProgramWrite) -> BoxFuture<'_, Result<Box<dyn PendingWrite>>> {
        Box::pin(async {
            match self.record_for(write)? {
                Some(key) => RecordedWrite { records: self.records.clone(), key }.save().await,
                None => Ok(Box::new(UnrecordedWrite) as _),
            }
        })
    }

    fn record_in_timeline(&self, context: &str, message: String) {
        self.records.event_log.record(Some(context), message);
    }
}

impl WriteJournal for NoWrites {
    fn begin(&self, write: ProgramWrite) -> BoxFuture<'_, Result<Box<dyn PendingWrite>>> {
        Box::pin(async move { Err(not_previewed(&write)) })
    }

    fn record_in_timeline(&self, _: &str, _: String) {}
}

impl PendingWrite for UnrecordedWrite {
    fn finish(self: Box<Self>, _: Result<u16, &Error>) {}
}
