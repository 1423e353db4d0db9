//! A model of an API server with one resource, which lives on tokio's clock.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use bytes::Bytes;
use parking_lot::Mutex;
use serde_json::{Value as Json, json};
use tokio::{
    sync::mpsc,
    time::{Instant, sleep, timeout_at},
};

use crate::{
    cluster::{Kind, MetadataList, MetadataQuery, RawPage, status_error},
    model::{Error, Result},
    watch::source::{Events, Source},
};

#[derive(Clone, Default)]
pub struct Model(pub Arc<Mutex<State>>);

#[derive(Default)]
pub struct State {
    /// Every write, oldest first: a name, and its uid unless it was deleted. A version is a length of this.
    pub writes: Vec<(String, Option<String>)>,
    /// Versions before this one are forgotten.
    pub compacted: usize,
    /// Each request's verb, with its limit or version.
    pub requests: Vec<(Instant, String)>,
    /// Requests with a verb that begins so fail with the status.
    pub refusal: Option<(&'static str, u16)>,
    pub delay: Duration,
    pub work_per_object: Duration,
    pub watch_length: Duration,
    watches: Vec<mpsc::UnboundedSender<Result<Bytes>>>,
}

impl State {
    fn objects_at(&self, version: usize) -> Vec<Json> {
        let latest: BTreeMap<_, _> =
            self.writes[..version].iter().enumerate().map(|(at, (name, uid))| (name, (at, uid))).collect();
        latest.into_values().filter(|(_, uid)| uid.is_some()).map(|(at, _)| self.object(at)).collect()
    }

    fn object(&self, at: usize) -> Json {
        let (name, uid) = &self.writes[at];
        json!({ "metadata": { "name": name, "uid": uid.clone().unwrap_or_default(), "resourceVersion": (at + 1).to_string() } })
    }

    fn event(&self, at: usize) -> Result<Bytes> {
        let kind = if self.writes[at].1.is_some() { "MODIFIED" } else { "DELETED" };
        Ok(format!("{}\n", json!({ "type": kind, "object": self.object(at) })).into())
    }
}

impl Model {
    pub fn write(&self, name: &str, uid: Option<&str>) {
        let state = &mut *self.0.lock();
        state.writes.push((name.into(), uid.map(Into::into)));
        for watch in &state.watches {
            watch.send(state.event(state.writes.len() - 1)).ok();
        }
    }

    /// Ends every watch, with an error or cleanly.
    pub fn end_watches(&self, error: Option<Error>) {
        for watch in self.0.lock().watches.drain(..) {
            if let Some(error) = &error {
                watch.send(Err(error.clone())).ok();
            }
        }
    }

    pub fn open_watches(&self) -> usize {
        self.0.lock().watches.iter().filter(|watch| !watch.is_closed()).count()
    }

    /// The requests since the last call.
    pub fn requests(&self) -> Vec<String> {
        self.0.lock().requests.drain(..).map(|(_, request)| request).collect()
    }

    async fn receive(&self, request: String) -> Result<()> {
        let delay = self.0.lock().delay;
        self.0.lock().requests.push((Instant::now(), request.clone()));
        sleep(delay).await;
        let refusal = self.0.lock().refusal.filter(|(verb, _)| request.starts_with(verb));
        refusal.map_or(Ok(()), |(_, status)| Err(status_error(status, &Json::Null)))
    }

    fn list(objects: &[Json], start: usize, limit: usize, version: usize) -> Json {
        let end = objects.len().min(start + limit);
        let token = (end < objects.len()).then(|| end.to_string());
        let metadata = json!({ "resourceVersion": version.to_string(), "continue": token, "remainingItemCount": objects.len() - end });
        json!({ "metadata": metadata, "items": objects[start..end] })
    }
}

pub struct Watch(mpsc::UnboundedReceiver<Result<Bytes>>, Instant);

impl Events for Watch {
    async fn next(&mut self) -> Result<Option<Bytes>> {
        timeout_at(self.1, self.0.recv()).await.ok().flatten().transpose()
    }
}

impl Source for Model {
    type Events = Watch;

    async fn resolve(&self, _: bool) -> Result<Kind> {
        let [resource, kind, group, version] = ["pods", "Pod", "", "v1"].map(String::from);
        Ok(Kind {
            resource,
            kind,
            group,
            version,
            namespaced: false,
            short_names: Vec::new(),
            watchable: true,
            scalable: false,
        })
    }

    async fn page(&self, _: &Kind, limit: usize, after: Option<&str>) -> Result<RawPage> {
        self.receive(format!("list {limit}")).await?;
        let state = self.0.lock();
        let (start, version) = (after.map_or(0, |after| after.parse().unwrap()), state.writes.len());
        let bytes = Self::list(&state.objects_at(version), start, limit, version).to_string().into();
        Ok(RawPage { bytes, work: state.work_per_object * limit as u32 })
    }

    async fn look(&self, _: &Kind, look: MetadataQuery<'_>) -> Result<MetadataList> {
        self.receive("look".into()).await?;
        let state = self.0.lock();
        let version = look.at.map_or(state.writes.len(), |at| at.parse().unwrap());
        if version < state.compacted {
            return Err(status_error(410, &Json::Null));
        }
        let mut objects = state.objects_at(version);
        objects.retain(|object| look.object.is_none_or(|(_, name)| object["metadata"]["name"] == name));
        Ok(serde_json::from_value(Self::list(&objects, 0, 1, version)).unwrap())
    }

    async fn watch(&self, _: &Kind, version: &str) -> Result<(Watch, Duration)> {
        self.receive(format!("watch {version}")).await?;
        let (state, version) = (&mut *self.0.lock(), version.parse().unwrap());
        if version < state.compacted {
            return Err(status_error(410, &Json::Null));
        }
        let (sender, events) = mpsc::unbounded_channel();
        (version..state.writes.len()).for_each(|at| sender.send(state.event(at)).unwrap());
        state.watches.push(sender);
        Ok((Watch(events, Instant::now() + state.watch_length), state.watch_length))
    }

    fn scrub(&self, error: Error) -> Error {
        error
    }
}
