//! Keeps the summary of one object live. What a summary says is in `kubetend_kinds`; this module reads for it.

use std::{collections::BTreeMap, sync::Arc};

use kubetend_client::{Session, escape};
use kubetend_common::{ErrorCode, WatchRequest, clock::now_ms};
use kubetend_kinds::{
    Object,
    builtin::{
        node_disk::KubeletStats,
        secret::{self, Certificate},
    },
    custom::RuleSet,
    health::HealthStatus,
    meta::ObjectReference,
    reader::{ObjectKey, ObjectList, ObjectReader, Query},
    resources::{NODES, SECRETS},
    summary::{ChapterLayout, Reader, ServedKind, Summary, Target, Usage, judge, summarize},
};
use tokio_util::sync::CancellationToken;

use super::{
    reader::{ClusterReader, FetchKey, WatchedObjects, parse_entry, secret_path, single_object},
    usage::{self, Samples},
};

/// The kubelet measures the pods' volumes once a minute.
const KUBELET_STATS_INTERVAL_MS: u64 = 60_000;

/// What one summary keeps between rounds.
#[derive(Default)]
pub struct SummaryState {
    last_summary: Summary,
    uid: Option<String>,
    samples: Samples,
    server_token: Option<CancellationToken>,
}

pub fn answer(reader: &mut ClusterReader, rules: &RuleSet, target: &Target, state: &mut SummaryState) -> Summary {
    let snapshot = reader.watch(single_object(target));
    let entry = snapshot.get(&target.key());
    let is_new_object = entry.is_some_and(|entry| entry.uid() != state.uid);
    let is_new_server = state.server_token.as_ref().is_some_and(CancellationToken::is_cancelled);
    if is_new_object || is_new_server {
        *state = SummaryState {
            uid: entry.and_then(|entry| entry.uid()),
            server_token: reader.server_token(&target.context),
            ..SummaryState::default()
        };
    }
    let Some(entry) = entry else {
        if !snapshot.is_complete {
            return Summary::default();
        }
        // A deleted object keeps its last facts, but not its lists of related objects, which would no longer be live.
        let mut summary = Summary::default();
        summary.is_gone = true;
        summary.chapters = state
            .last_summary
            .chapters
            .iter()
            .filter(|chapter| chapter.layout != ChapterLayout::List)
            .cloned()
            .collect();
        summary.conditions = state.last_summary.conditions.clone();
        summary.is_generic = state.last_summary.is_generic;
        return summary;
    };
    let mut reader = SummaryReader { reader, target, version: entry.version(), samples: &mut state.samples };
    state.last_summary = summarize(&mut reader, rules, target, &parse_entry(entry), snapshot.current_at(now_ms()));
    state.last_summary.clone()
}

/// Returns the sizes of a Secret's values. They are fetched separately, because no cache holds the values.
pub fn value_sizes(reader: &mut ClusterReader, target: &Target) -> Option<BTreeMap<String, usize>> {
    if target.resource != SECRETS {
        return None;
    }
    let version = reader.watch(single_object(target)).get(&target.key())?.version();
    let path = secret_path(&target.namespace, &target.name);
    let key = FetchKey::new(&target.context, SECRETS, "value sizes").optional();
    let read = move |session: Session| async move { Ok(secret::value_sizes(&session.get_json(&path).await?)) };
    reader.fetch(key, version, read).map(Arc::unwrap_or_clone)
}

/// Returns the health that the object's summary has. It is `None` until all that it depends on has been read.
pub fn health(reader: &mut ClusterReader, rules: &RuleSet, target: &Target) -> Option<HealthStatus> {
    health_from(reader, rules, target, single_object(target))
}

/// Like [`health`], for an object that the watcher of `request` has.
pub fn health_from(
    reader: &mut ClusterReader,
    rules: &RuleSet,
    target: &Target,
    request: WatchRequest,
) -> Option<HealthStatus> {
    let incomplete_read_count = reader.incomplete_read_count;
    let snapshot = reader.watch(request);
    let entry = snapshot.get(&target.key())?;
    let mut summary_reader = SummaryReader { reader, target, version: entry.version(), samples: &mut Samples::new() };
    let health = judge(&mut summary_reader, rules, target, &parse_entry(entry), now_ms());
    health.filter(|_| reader.incomplete_read_count == incomplete_read_count)
}

struct SummaryReader<'a> {
    reader: &'a mut ClusterReader,
    /// The object that is being summarized.
    target: &'a Target,
    /// Its resource version.
    version: u64,
    samples: &'a mut Samples,
}

impl SummaryReader<'_> {
    fn objects(&mut self) -> WatchedObjects<'_> {
        WatchedObjects { reader: self.reader, context: &self.target.context }
    }
}

impl ObjectReader for SummaryReader<'_> {
    fn list(&mut self, query: Query<'_>) -> ObjectList {
        self.objects().list(query)
    }

    fn get(&mut self, key: ObjectKey<'_>) -> Option<Arc<Object>> {
        self.objects().get(key)
    }

    fn is_known_missing(&mut self, key: ObjectKey<'_>) -> bool {
        self.objects().is_known_missing(key)
    }

    fn warnings(&mut self, object: &Object) -> Vec<Arc<Object>> {
        self.objects().warnings(object)
    }
}

impl Reader for SummaryReader<'_> {
    fn served_kind(&mut self, reference: &ObjectReference) -> Option<ServedKind> {
        let kinds = self.reader.kinds(&self.target.context)?;
        let kind = kinds.find_referenced(reference)?;
        Some(ServedKind { resource: kind.resource.clone(), is_namespaced: kind.namespaced })
    }

    fn usage(&mut self) -> Usage {
        usage::read(self.reader, self.target, self.samples)
    }

    fn certificates(&mut self) -> Option<Arc<Vec<Certificate>>> {
        read_certificates(self.reader, self.target, self.version)
    }

    fn kubelet_stats(&mut self) -> Option<Arc<Result<KubeletStats, String>>> {
        let path = format!("/api/v1/nodes/{}/proxy/stats/summary", escape(&self.target.name));
        let key = FetchKey::new(&self.target.context, NODES, &path).optional();
        let version = key.periodic_version(KUBELET_STATS_INTERVAL_MS);
        let read = move |session: Session| async move {
            Ok(match session.get_json(&path).await {
                Ok(json) => Ok(kubetend_kinds::parse(&json)),
                Err(error) if error.code == ErrorCode::Forbidden => Err("your role may not get nodes/proxy".into()),
                Err(error) => Err(format!("the kubelet's summary cannot be read: {error}")),
            })
        };
        self.reader.fetch(key, version, read)
    }
}

/// Reads the certificates in a Secret again whenever its `version` changes.
pub fn read_certificates(reader: &mut ClusterReader, secret: &Target, version: u64) -> Option<Arc<Vec<Certificate>>> {
    let path = secret_path(&secret.namespace, &secret.name);
    let key = FetchKey::new(&secret.context, SECRETS, &path);
    let read = move |session: Session| async move { Ok(secret::certificates(&session.get_json(&path).await?)) };
    reader.fetch(key, version, read)
}
