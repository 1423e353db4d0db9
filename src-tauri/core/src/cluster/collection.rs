//! The requests that list and watch a resource.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use kube::core::{
    Request,
    params::{ListParams, VersionMatch},
};
use serde::Deserialize;

use super::{
    Kind, Lines, Session,
    net::SILENCE,
    reply::Reply,
    session::{Get, JSON},
};
use crate::model::{Result, Shape, WatchRequest};

/// Where no ping reaches the API server, only a watch that ends on time shows that it is still there.
/// It is also shorter than the minute after which most proxies break off a quiet reply.
const UNPINGED_WATCH: Duration = Duration::from_secs(30);

const TABLE: &str = "application/json;as=Table;v=v1;g=meta.k8s.io,application/json";
pub(super) const METADATA: &str = "application/json;as=PartialObjectMetadataList;v=v1;g=meta.k8s.io,application/json";

/// One page of a list, not yet decoded.
pub struct RawPage {
    pub bytes: Vec<u8>,
    /// How long the server worked on it.
    pub work: Duration,
}

/// A list of one object's metadata at most.
pub struct MetadataQuery<'a> {
    /// The namespace and the name. `None` takes the first object, and counts the rest.
    pub object: Option<(&'a str, &'a str)>,
    /// As things were at this version, and not as they are now.
    pub at: Option<&'a str>,
}

#[derive(Default, Deserialize)]
pub struct MetadataList {
    #[serde(default)]
    pub metadata: Seen,
    pub items: Option<Vec<MetadataList>>,
}

/// The metadata of a list, or of an object.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Seen {
    pub uid: String,
    pub resource_version: String,
    pub r#continue: Option<String>,
    pub remaining_item_count: Option<usize>,
}

/// The objects that one watcher follows.
pub struct Collection<'a> {
    pub session: Session,
    pub request: &'a WatchRequest,
    pinged: AtomicBool,
}

impl<'a> Collection<'a> {
    pub fn new(session: Session, request: &'a WatchRequest) -> Self {
        Self { session, request, pinged: AtomicBool::new(false) }
    }

    pub async fn page(&self, kind: &Kind, limit: usize, after: Option<&str>) -> Result<RawPage> {
        let params =
            ListParams { limit: limit.try_into().ok(), continue_token: after.map(str::to_owned), ..self.selectors() };
        let reply = self.get(Get::built(at(kind, self.namespace()).list(&params), self.accept())?).await?;
        Ok(RawPage { work: reply.server_time(), bytes: reply.bytes().await? })
    }

    /// Needs only the permission to list, which a watcher has.
    pub async fn look(&self, kind: &Kind, look: MetadataQuery<'_>) -> Result<MetadataList> {
        let params = ListParams {
            field_selector: look.object.map(|(_, name)| name_selector(name)),
            limit: look.object.is_none().then_some(1),
            resource_version: look.at.map(str::to_owned),
            version_match: look.at.map(|_| VersionMatch::Exact),
            ..ListParams::default()
        };
        let namespace = look.object.map_or(self.namespace(), |(namespace, _)| namespace);
        self.get(Get::built(at(kind, namespace).list(&params), METADATA)?).await?.json().await
    }

    /// Returns the events, and how long the server was asked to send them.
    pub async fn watch(&self, kind: &Kind, version: &str) -> Result<(Lines, Duration)> {
        let length =
            if self.pinged.load(Relaxed) { Duration::from_secs(fastrand::u64(1800..3000)) } else { UNPINGED_WATCH };
        let params = ListParams { resource_version: Some(version.to_owned()), ..self.selectors() };
        let mut get = Get::built(at(kind, self.namespace()).list(&params), self.accept())?;
        // kube's own form of a watch may not last five minutes.
        get.path += &format!("&watch=true&allowWatchBookmarks=true&timeoutSeconds={}", length.as_secs());
        let reply = self.get(Get { streamed: true, ..get }).await?;
        Ok((reply.lines(Some(length + SILENCE - UNPINGED_WATCH)), length))
    }

    async fn get(&self, get: Get) -> Result<Reply> {
        let reply = self.session.get(get).await?;
        self.pinged.store(reply.is_pinged(), Relaxed);
        Ok(reply)
    }

    fn namespace(&self) -> &str {
        self.request.namespace.as_deref().unwrap_or_default()
    }

    fn accept(&self) -> &'static str {
        if self.request.shape == Shape::Table { TABLE } else { JSON }
    }

    fn selectors(&self) -> ListParams {
        let WatchRequest { label_selector, field_selector, .. } = self.request.clone();
        ListParams { label_selector, field_selector, ..ListParams::default() }
    }
}

/// An empty `namespace` is all of them.
fn at(kind: &Kind, namespace: &str) -> Request {
    Request::new(kind.path_in(Some(namespace)))
}

/// The field selector for one name, which may hold any sign.
pub fn name_selector(name: &str) -> String {
    format!("metadata.name={}", name.replace('\\', "\\\\").replace(',', "\\,").replace('=', "\\="))
}
