//! A fake API server with one resource. It runs on tokio's clock, so tests can pause time.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use bytes::Bytes;
use kubetend_client::{Kind, MetadataList, MetadataQuery, RawPage, status_error};
use kubetend_common::{Error, Result};
use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value as Json, json};
use tokio::{
    sync::mpsc,
    time::{Instant, sleep, timeout_at},
};

use crate::watch::resource_api::{EventStream, ResourceApi};

#[derive(Clone, Default)]
pub struct FakeServer(Arc<Mutex<ServerState>>);

/// One write to the server's storage.
pub struct Write {
    pub name: String,
    /// `None` for a deletion.
    pub uid: Option<String>,
}

impl Write {
    pub fn new(name: &str, uid: Option<&str>) -> Self {
        Self { name: name.into(), uid: uid.map(Into::into) }
    }
}

/// Makes each request whose description starts with `prefix` fail with the HTTP `status`.
#[derive(Clone, Copy, Debug)]
pub struct Refusal {
    pub prefix: &'static str,
    pub status: u16,
}

#[derive(Default)]
pub struct ServerState {
    /// Every write, oldest first. Resource version `n` is the state after the first `n` writes.
    pub writes: Vec<Write>,
    /// Resource versions before this one have been compacted away.
    pub compacted: usize,
    /// A description of each request: its verb, with its limit or resource version.
    pub requests: Vec<String>,
    pub refusal: Option<Refusal>,
    pub delay: Duration,
    pub work_per_object: Duration,
    pub watch_timeout: Duration,
    watches: Vec<mpsc::UnboundedSender<Result<Bytes>>>,
}

impl ServerState {
    fn objects_at(&self, version: usize) -> Vec<Json> {
        let mut last_writes = BTreeMap::new();
        for (index, write) in self.writes[..version].iter().enumerate() {
            last_writes.insert(&write.name, index);
        }
        let existing = last_writes.into_values().filter(|index| self.writes[*index].uid.is_some());
        existing.map(|index| self.object(index)).collect()
    }

    /// The object as the write at `index` left it.
    fn object(&self, index: usize) -> Json {
        let Write { name, uid } = &self.writes[index];
        let uid = uid.clone().unwrap_or_default();
        json!({ "metadata": { "name": name, "uid": uid, "resourceVersion": (index + 1).to_string() } })
    }

    fn event(&self, index: usize) -> Result<Bytes> {
        let kind = if self.writes[index].uid.is_some() { "MODIFIED" } else { "DELETED" };
        Ok(format!("{}\n", json!({ "type": kind, "object": self.object(index) })).into())
    }
}

impl FakeServer {
    pub fn state(&self) -> MutexGuard<'_, ServerState> {
        self.0.lock()
    }

    pub fn write(&self, name: &str, uid: Option<&str>) {
        let state = &mut *self.state();
        state.writes.push(Write::new(name, uid));
        for watch in &state.watches {
            watch.send(state.event(state.writes.len() - 1)).ok();
        }
    }

    /// Ends every watch, with an error or cleanly.
    pub fn end_watches(&self, error: Option<Error>) {
        for watch in self.state().watches.drain(..) {
            if let Some(error) = &error {
                watch.send(Err(error.clone())).ok();
            }
        }
    }

    pub fn open_watches(&self) -> usize {
        self.state().watches.iter().filter(|watch| !watch.is_closed()).count()
    }

    /// Returns the requests since the last call.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.state().requests)
    }

    async fn receive(&self, request: String) -> Result<()> {
        let delay = self.state().delay;
        self.state().requests.push(request.clone());
        sleep(delay).await;
        let refusal = self.state().refusal.filter(|refusal| request.starts_with(refusal.prefix));
        refusal.map_or(Ok(()), |refusal| Err(status_error(refusal.status, &Json::Null)))
    }

    fn list(objects: &[Json], start: usize, limit: usize, version: usize) -> Json {
        let end = objects.len().min(start + limit);
        let token = (end < objects.len()).then(|| end.to_string());
        let metadata = json!({ "resourceVersion": version.to_string(), "continue": token, "remainingItemCount": objects.len() - end });
        json!({ "metadata": metadata, "items": objects[start..end] })
    }
}

pub struct Watch {
    events: mpsc::UnboundedReceiver<Result<Bytes>>,
    ends_at: Instant,
}

impl EventStream for Watch {
    async fn next(&mut self) -> Result<Option<Bytes>> {
        timeout_at(self.ends_at, self.events.recv()).await.ok().flatten().transpose()
    }
}

impl ResourceApi for FakeServer {
    type Events = Watch;

    async fn resolve(&self, _: bool) -> Result<Kind> {
        let mut kind = Kind::new("pods", "v1", "Pod");
        kind.namespaced = false;
        Ok(kind)
    }

    async fn list_page(&self, _: &Kind, limit: usize, continue_token: Option<&str>) -> Result<RawPage> {
        self.receive(format!("list {limit}")).await?;
        let state = self.state();
        let start = continue_token.map_or(0, |token| token.parse().unwrap());
        let version = state.writes.len();
        let bytes = Self::list(&state.objects_at(version), start, limit, version).to_string().into();
        Ok(RawPage { bytes, work: state.work_per_object * limit as u32 })
    }

    async fn list_metadata(&self, _: &Kind, query: MetadataQuery<'_>) -> Result<MetadataList> {
        self.receive("metadata".into()).await?;
        let state = self.state();
        let version = query.at.map_or(state.writes.len(), |at| at.parse().unwrap());
        if version < state.compacted {
            return Err(status_error(410, &Json::Null));
        }
        let mut objects = state.objects_at(version);
        objects.retain(|object| query.object.is_none_or(|(_, name)| object["metadata"]["name"] == name));
        Ok(serde_json::from_value(Self::list(&objects, 0, 1, version)).unwrap())
    }

    async fn watch(&self, _: &Kind, version: &str) -> Result<(Watch, Duration)> {
        self.receive(format!("watch {version}")).await?;
        let state = &mut *self.state();
        let version = version.parse().unwrap();
        if version < state.compacted {
            return Err(status_error(410, &Json::Null));
        }
        let (sender, events) = mpsc::unbounded_channel();
        (version..state.writes.len()).for_each(|index| sender.send(state.event(index)).unwrap());
        state.watches.push(sender);
        Ok((Watch { events, ends_at: Instant::now() + state.watch_timeout }, state.watch_timeout))
    }

    fn scrub(&self, error: Error) -> Error {
        error
    }
}
