//! Asks a cluster which kinds it serves. An API group that fails does not hide the others.

use std::{sync::Arc, time::Duration};

use futures_util::{StreamExt, stream};
use http::HeaderValue;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIResource, APIResourceList};
use kube::core::discovery::v2::ACCEPT_AGGREGATED_DISCOVERY_V2;
use kubetend_common::{Error, ErrorCode, Result, json::AtMost};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::{Instant, timeout};

use super::{
    Kind, KindList, RequestOrigin, Session, aggregated,
    kinds::base_path,
    net,
    session::{GetRequest, JSON},
    single_flight::SingleFlight,
};

const GROUP_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_ROOT_DOCUMENT_BYTES: usize = 16 << 20;
const MAX_GROUP_DOCUMENT_BYTES: usize = 1 << 20;
const MAX_GROUPS: usize = 5000;
const CONCURRENT_GROUP_REQUESTS: usize = 8;
/// How many times a caller logs in again because its credential expired during discovery.
const MAX_RENEWALS: usize = 2;

#[derive(Default)]
pub struct Discovery {
    cache: Mutex<Option<Arc<Discovered>>>,
    /// Concurrent callers share one round of requests, and its error if it fails.
    round: Mutex<SingleFlight<Result<()>>>,
}

/// The result of one round.
struct Discovered {
    requested_at: Instant,
    /// The kinds of `core` and `groups` together.
    kinds: Arc<KindList>,
    /// What `/api` returned.
    core: RootKinds,
    /// What `/apis` returned.
    groups: RootKinds,
}

/// The kinds under `/api` or `/apis`.
#[derive(Clone)]
struct RootKinds {
    list: KindList,
    etag: Option<HeaderValue>,
}

/// The body of `/api` or `/apis`. Aggregated discovery has `items`; the older form has `versions` or `groups`.
#[derive(Deserialize)]
struct RootDocument {
    items: Option<AtMost<Box<RawValue>, MAX_GROUPS>>,
    versions: Option<AtMost<String, MAX_GROUPS>>,
    groups: Option<AtMost<APIGroup, MAX_GROUPS>>,
}

struct GroupVersion {
    /// This is empty for the core group.
    group: String,
    version: String,
}

impl Session {
    /// Returns the kinds from the cache, unless it is empty or was requested before `since`.
    pub async fn kinds(&self, since: Option<Instant>) -> Result<Arc<KindList>> {
        let discovery = &self.cluster.discovery;
        let mut renewals = 0;
        loop {
            if let Some(cached) = discovery.cache.lock().as_ref()
                && since.is_none_or(|since| cached.requested_at >= since)
            {
                return Ok(cached.kinds.clone());
            }
            // Each caller logs in before it joins the round. So each shows the login prompt, and the shared round
            // can run as a background request.
            self.cluster.auth.credential(&*self.requester).await?;
            let start_round = || Self { requester: Arc::new(RequestOrigin::Background), ..self.clone() }.discover();
            let round = discovery.round.lock().join(start_round);
            match round.await {
                Err(error) if error.code == ErrorCode::LoginNeeded && renewals < MAX_RENEWALS => renewals += 1,
                // `Timeout` is retried. On `LoginNeeded` the caller would wait for a login that nobody starts.
                Err(error) if error.code == ErrorCode::LoginNeeded => {
                    let message = "each new credential expired before the server had listed its kinds";
                    return Err(Error::new(ErrorCode::Timeout, message));
                }
                outcome => outcome?,
            }
        }
    }

    /// Finds a kind by name. It asks the server again if the cache lacks the kind, or if `fresh` is set.
    pub async fn resolve(&self, resource: &str, fresh: bool) -> Result<Kind> {
        let now = Some(Instant::now());
        if !fresh && let Some(kind) = self.kinds(None).await?.find(resource) {
            return Ok(kind.clone());
        }
        let kinds = self.kinds(now).await?;
        kinds.find(resource).cloned().ok_or_else(|| match kinds.broken_group_of(resource) {
            Some(group) => Error::new(ErrorCode::Server, format!("the API group {group} is not responding")),
            None => Error::new(ErrorCode::UnknownResource, format!("the cluster has no resource \"{resource}\"")),
        })
    }

    /// Runs one round, and stores its result in the cache.
    async fn discover(self) -> Result<()> {
        let requested_at = Instant::now();
        let cached = self.cluster.discovery.cache.lock().clone();
        // `/apis` is requested once the connection is known to be HTTP/2, or else after `/api`. Running both at once
        // over HTTP/1.1 would take a second connection, which costs more than waiting.
        // Cancelling this token means "go ahead".
        let may_fetch_groups = self.pool.http2_negotiated.child_token();
        let core = async {
            let _unblock_groups = may_fetch_groups.clone().drop_guard();
            self.fetch_root("/api", cached.as_ref().map(|cached| &cached.core)).await
        };
        let groups = async {
            may_fetch_groups.cancelled().await;
            self.fetch_root("/apis", cached.as_ref().map(|cached| &cached.groups)).await
        };
        let (core, groups) = tokio::try_join!(biased; core, groups)?;
        let mut kinds = core.list.clone();
        kinds.kinds.extend_from_slice(&groups.list.kinds);
        kinds.broken_groups.extend_from_slice(&groups.list.broken_groups);
        let discovered = Discovered { requested_at, kinds: Arc::new(kinds), core, groups };
        *self.cluster.discovery.cache.lock() = Some(Arc::new(discovered));
        Ok(())
    }

    async fn fetch_root(&self, root: &str, cached: Option<&RootKinds>) -> Result<RootKinds> {
        let etag = cached.and_then(|cached| cached.etag.clone());
        let request = GetRequest { etag, ..GetRequest::new(root, ACCEPT_AGGREGATED_DISCOVERY_V2) };
        let reply = match (self.get(request).await, cached) {
            (Err(error), Some(cached)) if error.has_status(304) => return Ok(cached.clone()),
            (Err(error), _) if error.code == ErrorCode::NotFound => {
                let message = format!("the server has no Kubernetes API at {root}; check its address");
                return Err(Error::new(ErrorCode::Server, message));
            }
            (reply, _) => reply?,
        };
        let etag = reply.etag();
        let document: RootDocument = reply.json_with_limit(MAX_ROOT_DOCUMENT_BYTES).await?;
        let Some(aggregated_groups) = document.items else {
            return Ok(RootKinds { list: self.fetch_each_group(document).await?, etag: None });
        };
        Ok(RootKinds { list: aggregated::parse_kinds(&aggregated_groups.0)?, etag })
    }

    /// Sends one request for each group version, as a server without aggregated discovery needs.
    async fn fetch_each_group(&self, document: RootDocument) -> Result<KindList> {
        let mut responses = stream::iter(group_versions(document)?)
            .map(|group_version| async move {
                let resources = self.fetch_resources(&group_version).await;
                (group_version, resources)
            })
            .buffered(CONCURRENT_GROUP_REQUESTS);
        let mut list = KindList::default();
        while let Some((group_version, resources)) = responses.next().await {
            match resources {
                Ok(APIResourceList { resources, .. }) => add_resources(&mut list, &group_version, resources)?,
                Err(error) if group_version.group.is_empty() || error.code == ErrorCode::LoginNeeded => {
                    return Err(error);
                }
                Err(_) => list.broken_groups.push(group_version.group),
            }
        }
        Ok(list.deduplicated())
    }

    async fn fetch_resources(&self, GroupVersion { group, version }: &GroupVersion) -> Result<APIResourceList> {
        let fetch = async {
            let reply = self.get(GetRequest::new(base_path(group, version), JSON)).await?;
            reply.json_with_limit(MAX_GROUP_DOCUMENT_BYTES).await
        };
        timeout(GROUP_TIMEOUT, fetch).await.unwrap_or_else(|_| Err(net::stalled_error(GROUP_TIMEOUT)))
    }
}

/// Lists the group versions of the older form of discovery, with each group's preferred version first.
fn group_versions(document: RootDocument) -> Result<Vec<GroupVersion>> {
    let core_versions = document.versions.into_iter().flat_map(|versions| versions.0);
    let mut all: Vec<_> = core_versions.map(|version| GroupVersion { group: String::new(), version }).collect();
    for group in document.groups.into_iter().flat_map(|groups| groups.0) {
        let APIGroup { name, preferred_version, mut versions, .. } = group;
        versions.sort_by_key(|version| Some(version) != preferred_version.as_ref());
        all.extend(versions.into_iter().map(|entry| GroupVersion { group: name.clone(), version: entry.version }));
    }
    if all.len() > MAX_GROUPS {
        let message = format!("the server has more than {MAX_GROUPS} versions of API groups");
        return Err(Error::new(ErrorCode::LimitExceeded, message));
    }
    Ok(all)
}

fn add_resources(list: &mut KindList, group_version: &GroupVersion, resources: Vec<APIResource>) -> Result<()> {
    let GroupVersion { group, version } = group_version;
    for entry in resources {
        list.add_subresource(group, &entry.name);
        let kind = Kind {
            resource: entry.name,
            kind: entry.kind,
            group: group.clone(),
            version: version.clone(),
            namespaced: entry.namespaced,
            short_names: entry.short_names.unwrap_or_default(),
            watchable: false,
            scalable: false,
        };
        list.add(kind, &entry.verbs)?;
    }
    Ok(())
}
