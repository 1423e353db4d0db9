//! The requests that list and watch a resource.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use kube::core::{
    Request,
    params::{ListParams, VersionMatch},
};
use kubetend_common::{Result, Shape, WatchRequest};
use kubetend_kinds::health::rows::RowEvidence;
use serde::Deserialize;

use super::{
    Kind, Lines, Session,
    net::STALL_TIMEOUT,
    reply::Reply,
    session::{GetRequest, JSON},
};

/// The length of a watch if pings do not reach the API server. A watch that ends on time is then the only proof that
/// the server is still there. This is also shorter than the minute after which most proxies close a quiet response.
const SHORT_WATCH_DURATION: Duration = Duration::from_secs(30);

const ACCEPT_TABLE: &str = "application/json;as=Table;v=v1;g=meta.k8s.io,application/json";
pub(super) const ACCEPT_METADATA: &str =
    "application/json;as=PartialObjectMetadataList;v=v1;g=meta.k8s.io,application/json";

/// One page of a list, not yet decoded.
pub struct RawPage {
    pub bytes: Vec<u8>,
    /// How long the server worked on it.
    pub work: Duration,
}

/// A list request for the metadata of at most one object.
pub struct MetadataQuery<'a> {
    /// The object's namespace and name. With `None`, the server returns the first object and counts the rest.
    pub object: Option<(&'a str, &'a str)>,
    /// Lists at exactly this resource version, and not at the latest.
    pub at: Option<&'a str>,
}

#[derive(Default, Deserialize)]
pub struct MetadataList {
    #[serde(default)]
    pub metadata: PartialMetadata,
    pub items: Option<Vec<MetadataList>>,
}

/// The metadata of a list, or of an object.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PartialMetadata {
    pub uid: String,
    pub resource_version: String,
    pub r#continue: Option<String>,
    pub remaining_item_count: Option<usize>,
}

/// The objects that one watcher follows.
pub struct Collection<'a> {
    pub session: Session,
    pub request: &'a WatchRequest,
    /// Whether the last reply came over a connection whose pings reach the API server.
    pings_reach_api_server: AtomicBool,
}

impl<'a> Collection<'a> {
    pub fn new(session: Session, request: &'a WatchRequest) -> Self {
        Self { session, request, pings_reach_api_server: AtomicBool::new(false) }
    }

    pub async fn list_page(&self, kind: &Kind, limit: usize, continue_token: Option<&str>) -> Result<RawPage> {
        let params = ListParams {
            limit: limit.try_into().ok(),
            continue_token: continue_token.map(str::to_owned),
            ..self.selectors()
        };
        let reply = self.get(self.items_request(kind, &params)?).await?;
        Ok(RawPage { work: reply.server_time(), bytes: reply.bytes().await? })
    }

    /// Reads metadata with a list and not a get, because a watcher's role is only known to allow listing.
    pub async fn list_metadata(&self, kind: &Kind, query: MetadataQuery<'_>) -> Result<MetadataList> {
        let params = ListParams {
            field_selector: query.object.map(|(_, name)| name_selector(name)),
            limit: query.object.is_none().then_some(1),
            resource_version: query.at.map(str::to_owned),
            version_match: query.at.map(|_| VersionMatch::Exact),
            ..ListParams::default()
        };
        let namespace = query.object.map_or(self.namespace(), |(namespace, _)| namespace);
        let get = list_request(kind, namespace, &params, ACCEPT_METADATA)?;
        self.get(get).await?.json().await
    }

    /// Returns the events, and how long the server was asked to send them.
    pub async fn watch(&self, kind: &Kind, version: &str) -> Result<(Lines, Duration)> {
        let duration = if self.pings_reach_api_server.load(Relaxed) {
            Duration::from_secs(fastrand::u64(1800..3000))
        } else {
            SHORT_WATCH_DURATION
        };
        let params = ListParams { resource_version: Some(version.to_owned()), ..self.selectors() };
        let mut get = self.items_request(kind, &params)?;
        // The parameters are added by hand, because kube's builder rejects a watch of five minutes or more.
        get.path += &format!("&watch=true&allowWatchBookmarks=true&timeoutSeconds={}", duration.as_secs());
        let reply = self.get(GetRequest { streamed: true, ..get }).await?;
        let stall_timeout = duration + STALL_TIMEOUT - SHORT_WATCH_DURATION;
        Ok((reply.lines(Some(stall_timeout)), duration))
    }

    async fn get(&self, get: GetRequest) -> Result<Reply> {
        let reply = self.session.get(get).await?;
        self.pings_reach_api_server.store(reply.pings_reach_api_server(), Relaxed);
        Ok(reply)
    }

    fn namespace(&self) -> &str {
        self.request.namespace.as_deref().unwrap_or_default()
    }

    /// Asks for objects or for table rows, whichever the watcher's shape is.
    fn items_request(&self, kind: &Kind, params: &ListParams) -> Result<GetRequest> {
        let is_table = self.request.shape == Shape::Table;
        let mut get = list_request(kind, self.namespace(), params, if is_table { ACCEPT_TABLE } else { JSON })?;
        if is_table && RowEvidence::of(&kind.resource) != RowEvidence::ColumnsOnly {
            get.path += "&includeObject=Object";
        }
        Ok(get)
    }

    fn selectors(&self) -> ListParams {
        let WatchRequest { label_selector, field_selector, .. } = self.request.clone();
        ListParams { label_selector, field_selector, ..ListParams::default() }
    }
}

/// An empty `namespace` means all namespaces.
fn list_request(kind: &Kind, namespace: &str, params: &ListParams, accept: &'static str) -> Result<GetRequest> {
    let builder = Request::new(kind.list_path(Some(namespace)));
    GetRequest::from_kube(builder.list(params), accept)
}

/// Builds the field selector for one name, and escapes the characters that are special in a selector.
pub fn name_selector(name: &str) -> String {
    format!("metadata.name={}", name.replace('\\', "\\\\").replace(',', "\\,").replace('=', "\\="))
}
