//! Which kinds a cluster serves. A group that fails hides no other.

use std::{sync::Arc, time::Duration};

use futures_util::{StreamExt, stream};
use serde::Serialize;
use serde_json::Value as Json;
use tokio::{sync::Mutex, time::Instant};

use super::{
    Session,
    resource::{JSON, escape},
};
use crate::{Error, ErrorCode, Result};

const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json";
const GROUP_TIMEOUT: Duration = Duration::from_secs(10);

/// A kind of object that can be listed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Kind {
    /// What watchers call it: `pods`, `deployments.apps`.
    pub resource: String,
    /// `Pod`, `Deployment`.
    pub kind: String,
    /// Its API group; `""` for the core group.
    pub group: String,
    /// The version that the server prefers.
    pub version: String,
    /// Whether its objects live in namespaces.
    pub namespaced: bool,
    /// `po`, `deploy`.
    pub short_names: Vec<String>,
    /// Whether the server can watch it. If not, its watcher lists it every ten seconds.
    pub watchable: bool,
}

/// What discovery found.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct KindList {
    /// The kinds, in the server's order of preference.
    pub kinds: Vec<Kind>,
    /// The API groups that did not answer.
    pub broken_groups: Vec<String>,
}

impl Kind {
    pub(crate) fn plural(&self) -> &str {
        self.resource.split('.').next().unwrap_or_default()
    }

    pub(crate) fn api_version(&self) -> String {
        if self.group.is_empty() { self.version.clone() } else { format!("{}/{}", self.group, self.version) }
    }

    pub(crate) fn base_path(&self) -> String {
        base_path(&self.group, &self.version)
    }
}

fn base_path(group: &str, version: &str) -> String {
    if group.is_empty() {
        format!("/api/{}", escape(version))
    } else {
        format!("/apis/{}/{}", escape(group), escape(version))
    }
}

fn items(value: &Json) -> impl Iterator<Item = &Json> {
    value.as_array().into_iter().flatten()
}

fn text(value: &Json) -> &str {
    value.as_str().unwrap_or_default()
}

impl KindList {
    /// Takes the names that kubectl takes: plural, kind or short name, with or without the group.
    fn find(&self, resource: &str) -> Option<&Kind> {
        let resource = resource.to_lowercase();
        let (name, group) = resource.split_once('.').map_or((&*resource, None), |(name, group)| (name, Some(group)));
        let candidates = || self.kinds.iter().filter(|kind| group.is_none_or(|group| kind.group == group));
        let alias =
            |kind: &&Kind| kind.kind.eq_ignore_ascii_case(name) || kind.short_names.iter().any(|short| short == name);
        candidates().find(|kind| kind.plural() == name).or_else(|| candidates().find(alias))
    }

    /// Takes a resource in either form of discovery.
    fn add(&mut self, group: &str, version: &str, entry: &Json) {
        let either = |aggregated, legacy| entry.pointer(aggregated).unwrap_or(&entry[legacy]);
        let plural = text(either("/resource", "name"));
        let can = |verb: &str| items(&entry["verbs"]).any(|offered| offered == verb);
        let resource = if group.is_empty() { plural.to_owned() } else { format!("{plural}.{group}") };
        if plural.contains('/')
            || !can("list")
            || self.kinds.iter().rev().take_while(|kind| kind.group == group).any(|kind| kind.resource == resource)
        {
            return;
        }
        self.kinds.push(Kind {
            resource,
            kind: text(either("/responseKind/kind", "kind")).to_owned(),
            group: group.to_owned(),
            version: version.to_owned(),
            namespaced: entry["scope"] == "Namespaced" || entry["namespaced"] == true,
            short_names: items(&entry["shortNames"]).map(|name| text(name).to_owned()).collect(),
            watchable: can("watch"),
        });
    }

    fn broken(&mut self, group: &str) {
        if !self.broken_groups.iter().any(|known| known == group) {
            self.broken_groups.push(group.to_owned());
        }
    }
}

/// The last answer, and when it was asked for. Its lock makes concurrent callers share one request.
#[derive(Default)]
pub struct Discovery(Mutex<Option<(Instant, Arc<KindList>)>>);

impl Session {
    /// The kinds, as the server gave them at `since` or later.
    pub async fn kinds(&self, since: Option<Instant>) -> Result<Arc<KindList>> {
        // Log in first, so that the lock's holder does not keep the others from joining a login.
        self.cluster.auth.credential().await?;
        let mut known = self.cluster.discovery.0.lock().await;
        if let Some((at, kinds)) = &*known
            && since.is_none_or(|since| *at >= since)
        {
            return Ok(kinds.clone());
        }
        let at = Instant::now();
        let kinds = Arc::new(self.discover().await?);
        *known = Some((at, kinds.clone()));
        Ok(kinds)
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

    async fn discover(&self) -> Result<KindList> {
        let mut list = KindList::default();
        for root in ["/api", "/apis"] {
            let reply = self.get(root, AGGREGATED, true).await.map_err(|error| match error.code {
                ErrorCode::NotFound => Error::new(
                    ErrorCode::Server,
                    format!("the server has no Kubernetes API at {root}; check its address"),
                ),
                _ => error,
            })?;
            let answer: Json = reply.json().await?;
            if answer["kind"] != "APIGroupDiscoveryList" {
                self.discover_each_group(&answer, &mut list).await?;
            }
            for group in items(&answer["items"]) {
                let name = text(&group["metadata"]["name"]);
                for version in items(&group["versions"]) {
                    if version["freshness"] == "Stale" {
                        list.broken(name);
                    }
                    items(&version["resources"]).for_each(|entry| list.add(name, text(&version["version"]), entry));
                }
            }
        }
        Ok(list)
    }

    /// For servers older than aggregated discovery.
    async fn discover_each_group(&self, answer: &Json, list: &mut KindList) -> Result<()> {
        let mut versions: Vec<_> =
            items(&answer["versions"]).map(|version| (String::new(), text(version).to_owned())).collect();
        for group in items(&answer["groups"]) {
            let preferred = &group["preferredVersion"];
            let ordered = preferred
                .is_object()
                .then_some(preferred)
                .into_iter()
                .chain(items(&group["versions"]).filter(|other| *other != preferred));
            versions
                .extend(ordered.map(|version| (text(&group["name"]).to_owned(), text(&version["version"]).to_owned())));
        }
        let mut answers = stream::iter(versions)
            .map(|(group, version)| async move {
                let fetch = async { self.get(&base_path(&group, &version), JSON, true).await?.json::<Json>().await };
                let answer = tokio::time::timeout(GROUP_TIMEOUT, fetch)
                    .await
                    .unwrap_or_else(|_| Err(super::net::silent(GROUP_TIMEOUT)));
                (group, version, answer)
            })
            .buffered(8);
        while let Some((group, version, answer)) = answers.next().await {
            match answer {
                Ok(answer) => items(&answer["resources"]).for_each(|entry| list.add(&group, &version, entry)),
                Err(error) if group.is_empty() => return Err(error),
                Err(_) => list.broken(&group),
            }
        }
        Ok(())
    }
}
