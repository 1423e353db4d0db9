//! Asks a cluster which kinds it serves. A group that fails hides no other.

use std::{sync::Arc, time::Duration};

use futures_util::{StreamExt, stream};
use http::HeaderValue;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{APIGroup, APIResourceList};
use kube::core::discovery::v2::ACCEPT_AGGREGATED_DISCOVERY_V2;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::{Instant, timeout};

use super::{
    Kind, KindList, RequestOrigin, Session, aggregated,
    flight::Flight,
    kinds::base_path,
    net,
    session::{Get, JSON},
};
use crate::{
    json::AtMost,
    model::{Error, ErrorCode, Result},
};

const GROUP_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_DOCUMENT: usize = 16 << 20;
const MAX_GROUP_DOCUMENT: usize = 1 << 20;
const MAX_GROUPS: usize = 5000;

#[derive(Default)]
pub struct Discovery {
    known: Mutex<Option<Arc<Known>>>,
    /// All who ask at the same time share one round, and its failure too.
    round: Mutex<Flight<Result<()>>>,
}

struct Known {
    asked_at: Instant,
    kinds: Arc<KindList>,
    /// What `/api` and `/apis` gave.
    parts: [Part; 2],
}

#[derive(Clone, Default)]
struct Part {
    list: KindList,
    etag: Option<HeaderValue>,
}

/// `/api` or `/apis`, in the aggregated form or in the older one.
#[derive(Deserialize)]
struct Root {
    items: Option<AtMost<Box<RawValue>, MAX_GROUPS>>,
    versions: Option<AtMost<String, MAX_GROUPS>>,
    groups: Option<AtMost<APIGroup, MAX_GROUPS>>,
}

impl Session {
    /// The kinds, as the server gave them at `since` or later.
    pub async fn kinds(&self, since: Option<Instant>) -> Result<Arc<KindList>> {
        let discovery = &self.cluster.discovery;
        let mut renewals = 0..2;
        loop {
            if let Some(known) = discovery.known.lock().as_ref().filter(|known| Some(known.asked_at) >= since) {
                return Ok(known.kinds.clone());
            }
            // Each caller logs in by itself, so that each shows the login, and the round needs none.
            self.cluster.auth.credential(&*self.requester).await?;
            let round = discovery
                .round
                .lock()
                .join(|| Self { requester: Arc::new(RequestOrigin::Background), ..self.clone() }.discover());
            match round.await {
                Err(error) if error.code == ErrorCode::LoginNeeded && renewals.next().is_some() => {}
                // A caller that may log in would wait for ever on `LoginNeeded`.
                Err(error) if error.code == ErrorCode::LoginNeeded => {
                    let message = "each new credential ran out before the server had listed its kinds";
                    return Err(Error::new(ErrorCode::Timeout, message));
                }
                outcome => outcome?,
            }
        }
    }

    /// With `fresh`, what was discovered earlier is not trusted.
    pub async fn resolve(&self, resource: &str, fresh: bool) -> Result<Kind> {
        let now = Some(Instant::now());
        if !fresh && let Some(kind) = self.kinds(None).await?.find(resource) {
            return Ok(kind.clone());
        }
        let kinds = self.kinds(now).await?;
        kinds.find(resource).cloned().ok_or_else(|| match resource.split_once('.') {
            Some((_, group)) if kinds.broken_groups.iter().any(|broken| broken == group) => {
                Error::new(ErrorCode::Server, format!("the API group {group} is not answering"))
            }
            _ => Error::new(ErrorCode::UnknownResource, format!("the cluster has no resource \"{resource}\"")),
        })
    }

    async fn discover(self) -> Result<()> {
        let (asked_at, known) = (Instant::now(), self.cluster.discovery.known.lock().clone());
        let earlier = |index: usize| known.as_ref().map(|known| &known.parts[index]);
        // Side by side, unless that would take a second connection, which costs more than waiting.
        let second_turn = self.pool.multiplexed.child_token();
        let core = async {
            let _then = second_turn.clone().drop_guard();
            self.part("/api", earlier(0)).await
        };
        let groups = async {
            second_turn.cancelled().await;
            self.part("/apis", earlier(1)).await
        };
        let (core, groups) = tokio::try_join!(biased; core, groups)?;
        let mut kinds = core.list.clone();
        kinds.kinds.extend_from_slice(&groups.list.kinds);
        kinds.broken_groups.extend_from_slice(&groups.list.broken_groups);
        let known = Known { asked_at, kinds: Arc::new(kinds), parts: [core, groups] };
        *self.cluster.discovery.known.lock() = Some(Arc::new(known));
        Ok(())
    }

    async fn part(&self, root: &str, earlier: Option<&Part>) -> Result<Part> {
        let etag = earlier.and_then(|part| part.etag.clone());
        let reply = match (self.get(Get { etag, ..Get::new(root, ACCEPT_AGGREGATED_DISCOVERY_V2) }).await, earlier) {
            (Err(error), Some(earlier)) if error.has_status(304) => return Ok(earlier.clone()),
            (Err(error), _) if error.code == ErrorCode::NotFound => {
                let message = format!("the server has no Kubernetes API at {root}; check its address");
                return Err(Error::new(ErrorCode::Server, message));
            }
            (reply, _) => reply?,
        };
        let etag = reply.etag();
        let answer: Root = reply.json_within(MAX_DOCUMENT).await?;
        let Some(groups) = answer.items else {
            return Ok(Part { list: self.ask_each_group(answer).await?, etag: None });
        };
        Ok(Part { list: aggregated::kinds(&groups.0)?, etag })
    }

    /// For servers older than aggregated discovery.
    async fn ask_each_group(&self, root: Root) -> Result<KindList> {
        let mut versions: Vec<_> =
            root.versions.into_iter().flat_map(|it| it.0).map(|version| (String::new(), version)).collect();
        for APIGroup { name, preferred_version, versions: mut offered, .. } in
            root.groups.into_iter().flat_map(|it| it.0)
        {
            offered.sort_by_key(|version| Some(version) != preferred_version.as_ref());
            versions.extend(offered.into_iter().map(|version| (name.clone(), version.version)));
        }
        if versions.len() > MAX_GROUPS {
            let message = format!("the server has more than {MAX_GROUPS} versions of API groups");
            return Err(Error::new(ErrorCode::LimitExceeded, message));
        }
        let mut answers = stream::iter(versions)
            .map(|(group, version)| async move {
                let fetch = async {
                    self.get(Get::new(base_path(&group, &version), JSON)).await?.json_within(MAX_GROUP_DOCUMENT).await
                };
                let answer = timeout(GROUP_TIMEOUT, fetch).await.unwrap_or_else(|_| Err(net::stalled(GROUP_TIMEOUT)));
                (group, version, answer)
            })
            .buffered(8);
        let mut list = KindList::default();
        while let Some((group, version, answer)) = answers.next().await {
            match answer {
                Ok(APIResourceList { resources, .. }) => {
                    for entry in resources {
                        list.add_subresource(&group, &entry.name);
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
                }
                Err(error) if group.is_empty() || error.code == ErrorCode::LoginNeeded => return Err(error),
                Err(_) => list.broken_groups.push(group),
            }
        }
        Ok(list.settled())
    }
}
