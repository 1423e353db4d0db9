//! Lists what has changed, in a namespace or about one object.
//!
//! `reconstructed` derives past changes from what the cluster still stores. `observed` records the changes that happen
//! while a timeline is open.

mod floods;
pub mod last_change;
mod observed;
mod reconstructed;

use std::{ops::RangeInclusive, sync::Arc};

use kubetend_common::WatchRequest;
use kubetend_kinds::{Object, builtin::workload, resources::*, untyped::controller};
pub use observed::ChangeLogStore;
use serde::Serialize;

use self::observed::{ChangeRecorder, TrackedWatch};
use super::{
    Answer, Target, helm,
    reader::{CacheSnapshot, ClusterReader, Memo, all_objects, single_object, warning_events},
};
use crate::{changes::WorkloadRevision, view::ViewSource};

const MAX_MOMENTS: usize = 300;
/// How many of an object's ConfigMaps and Secrets its history covers.
const MAX_REFERENCES: usize = 10;
/// How many Helm revisions of one source get their chart's details. Each takes a request of its own.
const MAX_HELM_RECORDS_READ: usize = 50;
/// The resources that people change, by hand or through a pipeline.
const TRACKED_RESOURCES: [&str; 8] =
    [DEPLOYMENTS, STATEFUL_SETS, DAEMON_SETS, CRON_JOBS, CONFIG_MAPS, SERVICES, INGRESSES, AUTOSCALERS];

/// One thing that happened.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Moment {
    /// In milliseconds since the epoch.
    pub at: i64,
    /// Where the timeline learned of it.
    pub kind: MomentKind,
    /// The object that it happened to. For a gap, only the context is set. For a release, the resource is `helm`.
    pub target: Target,
    /// The object's kind and name, such as `Deployment web`.
    pub subject: String,
    /// What happened.
    pub text: String,
    /// The hunks of a unified diff, or `""`.
    pub diff: String,
}

/// Where a moment comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum MomentKind {
    /// A Warning event.
    Warning,
    /// A container's last restart.
    Restart,
    /// A revision of a workload, at the time when it was first used.
    Rollout,
    /// A change that was seen as it happened.
    Seen,
    /// A field manager's last write.
    Write,
    /// A revision of a Helm release.
    Helm,
    /// A period in which changes were not recorded, or whose changes are no longer kept.
    Gap,
}

impl Moment {
    fn new(at: i64, kind: MomentKind, target: Target, object_kind: &str, text: impl Into<String>) -> Self {
        let subject = format!("{object_kind} {}", target.name).trim().to_owned();
        Self { at, kind, target, subject, text: text.into(), diff: String::new() }
    }
}

/// What a timeline watches in one source.
struct WatchPlan {
    /// The requests whose objects' changes are recorded.
    tracked: Vec<WatchRequest>,
    /// For the history of one object: that object, and the ConfigMaps and Secrets that it uses.
    objects: Vec<Target>,
    pods: Option<WatchRequest>,
    /// The requests for ReplicaSets and ControllerRevisions.
    revisions: Vec<WatchRequest>,
    /// For the history of one object: the uid that a revision's owner must have.
    owner_uid: Option<String>,
    /// For the history of one object: the Helm release that it belongs to, or `""`.
    helm_release: Option<String>,
}

impl WatchPlan {
    fn for_source(source: &ViewSource) -> Self {
        Self {
            tracked: TRACKED_RESOURCES.map(|resource| all_objects(source, resource)).into(),
            objects: Vec::new(),
            pods: Some(all_objects(source, PODS)),
            revisions: vec![all_objects(source, REPLICA_SETS), all_objects(source, CONTROLLER_REVISIONS)],
            owner_uid: None,
            helm_release: None,
        }
    }

    fn for_object(reader: &mut ClusterReader, source: &ViewSource, target: &Target) -> Self {
        let object = Object::parse(&target.resource, &reader.watch_object(target).unwrap_or_default());
        let objects: Vec<_> = [target.clone()].into_iter().chain(configuration_of(target, &object)).collect();
        let selected = |resource| {
            let selector = object.pod_selector()?;
            Some(all_objects(source, resource).label_selector(selector))
        };
        let revisions = workload::revision_resource(&target.resource).and_then(selected);
        Self {
            tracked: objects.iter().map(single_object).collect(),
            objects,
            pods: if target.resource == PODS { Some(single_object(target)) } else { selected(PODS) },
            revisions: revisions.into_iter().collect(),
            owner_uid: Some(object.metadata.uid.clone()),
            helm_release: Some(object.metadata.annotation("meta.helm.sh/release-name").unwrap_or_default().into()),
        }
    }
}

/// Returns the ConfigMaps and Secrets that an object uses.
fn configuration_of(target: &Target, object: &Object) -> Vec<Target> {
    let references = object.references().into_iter().filter(|it| matches!(it.resource, CONFIG_MAPS | SECRETS));
    references.take(MAX_REFERENCES).map(|reference| target.sibling(reference.resource, &reference.name)).collect()
}

/// One open timeline, with what it keeps between rounds.
pub(super) struct Timeline {
    sources: Vec<ViewSource>,
    /// One for each source.
    recorders: Vec<ChangeRecorder>,
    /// Set for the history of one object.
    target: Option<Target>,
    /// In milliseconds since the epoch. Moments outside it are left out.
    range: RangeInclusive<i64>,
    change_logs: Arc<ChangeLogStore>,
    memos: TimelineMemos,
}

#[derive(Default)]
struct TimelineMemos {
    /// The moments of each pod and each Event.
    moments: Memo<Vec<Moment>>,
    revisions: Memo<Option<Arc<WorkloadRevision>>>,
}

impl Timeline {
    pub fn new(change_logs: &Arc<ChangeLogStore>, sources: Vec<ViewSource>, target: Option<Target>) -> Self {
        let recorders = sources.iter().map(|source| change_logs.recorder(source, target.as_ref())).collect();
        let change_logs = change_logs.clone();
        Self { sources, recorders, target, range: i64::MIN..=i64::MAX, change_logs, memos: TimelineMemos::default() }
    }

    pub fn between(self, range: RangeInclusive<i64>) -> Self {
        Self { range, ..self }
    }

    pub fn answer(&mut self, reader: &mut ClusterReader) -> Answer {
        let mut moments = Vec::new();
        for (source, recorder) in self.sources.iter().zip(&mut self.recorders) {
            let context = source.context.as_str();
            let plan = match &self.target {
                Some(target) => WatchPlan::for_object(reader, source, target),
                None => WatchPlan::for_source(source),
            };

            let track = |request: WatchRequest| TrackedWatch { snapshot: reader.watch(request.clone()), request };
            let tracked: Vec<_> = plan.tracked.into_iter().map(track).collect();
            moments.extend(recorder.record(reader, &tracked));
            moments.extend(self.change_logs.recorded_by_others(recorder, &plan.objects));
            for watch in tracked.iter().filter(|watch| watch.snapshot.entries().next().is_some()) {
                moments.extend(reconstructed::last_writes(reader, &watch.request, recorder.write_version(watch)));
            }

            let pods = plan.pods.map(|request| reader.watch(request)).unwrap_or_default();
            for pod in pods.entries() {
                moments.extend(self.memos.moments.get_or_compute(pod, |pod| reconstructed::restarts(context, pod)));
            }

            let revisions: Vec<_> = plan.revisions.into_iter().map(|request| reader.watch(request)).collect();
            moments.extend(self.memos.rollouts(context, &revisions, plan.owner_uid.as_deref()));

            let is_relevant = |involved: &Target| {
                let Some(target) = &self.target else { return true };
                let is_in = |snapshot: &CacheSnapshot| snapshot.get(&involved.key()).is_some();
                target.name == involved.name || is_in(&pods) || revisions.iter().any(is_in)
            };
            moments.extend(self.memos.warnings(reader, source, is_relevant));

            moments.extend(helm_revisions(reader, source, plan.helm_release.as_deref()));
        }
        self.memos.moments.evict_unused();
        self.memos.revisions.evict_unused();
        // A gap is kept wherever it is, since it may say that the range was not recorded.
        moments.retain(|moment| self.range.contains(&moment.at) || moment.kind == MomentKind::Gap);
        moments.sort_by(|a, b| {
            let newest_first = b.at.cmp(&a.at);
            newest_first.then(a.kind.cmp(&b.kind)).then_with(|| a.target.cmp(&b.target))
        });
        floods::group_warnings(&mut moments);
        let total = moments.len();
        floods::truncate(&mut moments);
        Answer::Timeline { moments, total }
    }
}

impl TimelineMemos {
    fn rollouts(&mut self, context: &str, snapshots: &[CacheSnapshot], owner_uid: Option<&str>) -> Vec<Moment> {
        let entries = snapshots.iter().flat_map(CacheSnapshot::entries);
        let mut revisions: Vec<_> =
            entries.filter_map(|entry| self.revisions.get_or_compute(entry, reconstructed::parse_revision)).collect();
        if let Some(uid) = owner_uid {
            revisions.retain(|revision| controller(&revision.holder).is_some_and(|owner| owner["uid"] == uid));
        }
        reconstructed::rollouts(context, revisions, MAX_MOMENTS)
    }

    /// Returns the Warning events whose involved object passes `is_relevant`.
    fn warnings(
        &mut self,
        reader: &mut ClusterReader,
        source: &ViewSource,
        is_relevant: impl Fn(&Target) -> bool,
    ) -> Vec<Moment> {
        let events = reader.watch(warning_events(source));
        let kinds = reader.kinds(&source.context).unwrap_or_default();
        // A warning's target needs the kinds, and the memo would keep one that was made without them.
        if kinds.kinds.is_empty() {
            return Vec::new();
        }
        let warnings = events.entries().flat_map(|event| {
            let compute = |event: &_| Vec::from_iter(reconstructed::warning(&source.context, &kinds, event));
            self.moments.get_or_compute(event, compute)
        });
        warnings.filter(|warning| is_relevant(&warning.target)).collect()
    }
}

/// Returns the revisions of the release `only_release`, or of all releases if that is `None`.
fn helm_revisions(reader: &mut ClusterReader, source: &ViewSource, only_release: Option<&str>) -> Vec<Moment> {
    if only_release == Some("") {
        return Vec::new();
    }
    let mut rows = helm::watch_revisions(reader, source);
    rows.retain(|row| only_release.is_none_or(|name| row.release_name() == name));
    let releases = rows
        .iter()
        .enumerate()
        .map(|(index, row)| helm::describe_revision(reader, &source.context, row, index < MAX_HELM_RECORDS_READ));
    releases.filter_map(reconstructed::helm_revision).collect()
}
