//! Lists the Applications, Kustomizations, HelmReleases and Flux sources of several contexts.

use std::{collections::BTreeMap, sync::Arc};

use kubetend_client::Session;
use kubetend_common::clock::now_ms;
use kubetend_connections::watch::Entry;
use kubetend_kinds::{
    custom::{CustomObject, RuleSet},
    gitops::{self, FluxObject, FluxRef, GitOpsObject, Origin, SyncMode, SyncStatus},
    health::Verdict,
    parse,
    resources::GITOPS_DEPLOYERS,
};
use serde::Serialize;

use super::{
    Target,
    reader::{CacheSnapshot, ClusterReader, FetchKey, Memo, all_objects, object_path, parse_entry},
    rule_folder::LoadedRules,
};
use crate::view::ViewSource;

const MAX_ROWS: usize = 5000;

/// The answer to the question `gitops`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct GitOpsList {
    /// Worst first, 5,000 at most.
    pub rows: Vec<GitOpsRow>,
    /// How many there are in all.
    pub total: usize,
}

/// One object of Argo CD or Flux.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct GitOpsRow {
    /// The object.
    pub target: Target,
    /// Such as `Kustomization`.
    pub kind: String,
    /// By its own status.
    pub verdict: Verdict,
    /// What it reports.
    pub status: SyncStatus,
    /// Where it gets its manifests or its chart.
    pub origins: Vec<Origin>,
    /// How many objects it manages. Null if it does not say.
    pub manages: Option<usize>,
    /// Its source and its dependencies, as far as they are missing or not ready.
    pub waits_for: Vec<Target>,
    /// A time since which it has been suspended, in milliseconds since the epoch. Unless Kubetend paused it, it may
    /// have been so for longer.
    pub suspended_since: Option<i64>,
}

/// What the answer keeps between rounds.
#[derive(Default)]
pub struct GitOpsState {
    parsed: Memo<Option<Arc<Parsed>>>,
    rules_version: u64,
}

struct Parsed {
    object: GitOpsObject,
    kind: String,
    verdict: Verdict,
    version: u64,
}

pub fn answer(
    reader: &mut ClusterReader,
    rules: &LoadedRules,
    sources: &[ViewSource],
    state: &mut GitOpsState,
) -> GitOpsList {
    if state.rules_version != rules.version {
        *state = GitOpsState { rules_version: rules.version, parsed: Memo::default() };
    }
    let mut objects = BTreeMap::new();
    for source in sources {
        for resource in gitops::resources() {
            for entry in watch(reader, source, resource).entries() {
                let (namespace, name) = entry.namespace_and_name();
                let parsed = state.parsed.get_or_compute(entry, |entry| Parsed::of(&rules.set, resource, entry));
                objects.extend(parsed.map(|parsed| (Target::new(&source.context, resource, namespace, name), parsed)));
            }
        }
    }
    state.parsed.evict_unused();
    let mut rows: Vec<_> = objects.iter().map(|(target, parsed)| row(reader, &objects, target, parsed)).collect();
    rows.sort_by_key(|row| (row.verdict, !GITOPS_DEPLOYERS.contains(&row.target.resource.as_str())));
    let total = rows.len();
    rows.truncate(MAX_ROWS);
    GitOpsList { rows, total }
}

/// A GitOps object is seldom in the namespace that it deploys to, so the source's namespace is only a fallback.
fn watch(reader: &mut ClusterReader, source: &ViewSource, resource: &str) -> CacheSnapshot {
    // The reader learns a context's kinds only once it has a watcher there.
    if !GITOPS_DEPLOYERS.contains(&resource) && !reader.is_served(&source.context, resource) {
        return CacheSnapshot::default();
    }
    let everywhere = all_objects(&ViewSource::new(&source.context, None), resource);
    let snapshot = reader.watch(everywhere.clone());
    if reader.is_forbidden(&everywhere) { reader.watch(all_objects(source, resource)) } else { snapshot }
}

impl Parsed {
    fn of(rules: &RuleSet, resource: &str, entry: &Entry) -> Option<Arc<Self>> {
        let json = parse_entry(entry);
        let judged = rules.parse_object(resource, &json);
        let verdict = judged.as_kind::<CustomObject>()?.health(now_ms()).verdict;
        let object = GitOpsObject::parse(resource, &json)?;
        Some(Arc::new(Self { object, kind: judged.kind, verdict, version: entry.version() }))
    }
}

fn row(reader: &mut ClusterReader, all: &BTreeMap<Target, Arc<Parsed>>, target: &Target, parsed: &Parsed) -> GitOpsRow {
    let status = parsed.object.status();
    let mut row = GitOpsRow {
        target: target.clone(),
        kind: parsed.kind.clone(),
        verdict: parsed.verdict,
        origins: Vec::new(),
        manages: parsed.object.managed_objects().map(|objects| objects.len()),
        waits_for: Vec::new(),
        suspended_since: status.paused_at,
        status,
    };
    let flux = match &parsed.object {
        GitOpsObject::Application(application) => return GitOpsRow { origins: application.origins(), ..row },
        GitOpsObject::Flux(flux) => flux,
    };
    let target_of = |it: FluxRef| Target::new(&target.context, &it.resource, &it.namespace, &it.name);
    let find = |target: &Target| all.get(target)?.object.as_flux();
    let source = flux.source().map(target_of);
    row.origins.push(flux.origin(source.as_ref().and_then(find)));
    for needed in source.into_iter().chain(flux.dependencies().into_iter().map(target_of)) {
        let is_ready = match find(&needed) {
            Some(object) => !object.has_controller() || object.is_ready(),
            // An object that the role cannot see is not known to be missing.
            None => !watch(reader, &ViewSource::new(&needed.context, None), &needed.resource).is_complete,
        };
        row.waits_for.extend((!is_ready).then_some(needed));
    }
    if row.status.mode == SyncMode::Suspended && row.suspended_since.is_none() {
        row.suspended_since = suspended_since(reader, target, parsed.version);
    }
    row
}

/// The caches do not keep `managedFields`, so this reads the object again.
fn suspended_since(reader: &mut ClusterReader, target: &Target, version: u64) -> Option<i64> {
    let path = object_path(reader.kinds(&target.context)?.find(&target.resource)?, &target.namespace, &target.name);
    let key = FetchKey::new(&target.context, &target.resource, &path).optional();
    let read =
        |session: Session| async move { Ok(parse::<FluxObject>(&session.get_json(&path).await?).suspended_since()) };
    *reader.fetch(key, version, read)?
}
