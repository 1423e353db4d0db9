//! The answer to the question `problems`.

use std::cmp::Reverse;

use kubetend_kinds::{
    health::{HealthIssue, Tone, Verdict},
    resources::NODES,
};
use serde::Serialize;

use crate::insight::{Moment, Target};

const MAX_POD_NAMES: usize = 5;

/// The problems that were found in the sources.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Problems {
    /// Worst first, 500 at most.
    pub groups: Vec<TroubleGroup>,
    /// How many there are in all.
    pub total: usize,
    /// The problems that have ended in the last ten minutes, the latest first, 50 at most.
    pub recovered: Vec<TroubleGroup>,
    /// How many objects were looked at.
    pub checked: usize,
    /// The custom kinds that have an object whose health is unknown.
    pub unjudged: Vec<String>,
    /// The kinds that are not watched, but polled.
    pub listed: Vec<String>,
    /// When the oldest of those lists was read, in milliseconds since the epoch.
    pub listed_at: Option<i64>,
    /// The health rules that cannot be read or applied, 20 at most. Each error names its file.
    pub rule_errors: Vec<String>,
}

/// An object, with what is wrong with it and with its pods.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct TroubleGroup {
    /// The object.
    pub target: Target,
    /// The object's kind, such as `Deployment`.
    pub kind: String,
    /// `Degraded`, `Progressing` if it only takes too long, or `Suspended` if it is only paused.
    pub verdict: Verdict,
    /// The tone of its worst trouble.
    pub tone: Tone,
    /// For a workload, how many pods are ready, and how many are wanted.
    pub readiness: Option<(u64, u64)>,
    /// Worst first.
    pub troubles: Vec<Trouble>,
    /// When it began, in milliseconds since the epoch, if that is known.
    pub since: Option<i64>,
    /// The last change to the object or its configuration in the day before `since`. Only the first 20 groups have it.
    pub last_change: Option<Moment>,
    /// Whether it is a GitOps object that was paused with Kubetend. The change `resume` ends that.
    pub is_paused: bool,
    /// When it ended. Only a recovered problem has this.
    pub ended_at: Option<i64>,
}

/// One cause of trouble, with the pods that it affects.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Trouble {
    /// `bad` or `warning`.
    pub tone: Tone,
    /// A phrase that follows a name, such as `was OOMKilled at its 256Mi limit`.
    pub cause: String,
    /// The cluster's own message, or `""`.
    pub detail: String,
    /// The names of the first few affected pods. Under a node, each is `namespace/name`. If this is empty, the trouble is
    /// with the object itself.
    pub pods: Vec<String>,
    /// How many pods are affected.
    pub count: usize,
}

impl Problems {
    pub(super) fn count_objects(&mut self, resource: &str, object_count: usize, unjudged_count: usize) {
        self.checked += object_count;
        if unjudged_count > 0 {
            self.unjudged.push(resource.to_owned());
        }
    }

    pub(super) fn add_listed(&mut self, resource: &str, listed_at: i64) {
        self.listed.push(resource.to_owned());
        self.listed_at = Some(self.listed_at.map_or(listed_at, |oldest| oldest.min(listed_at)));
    }
}

impl TroubleGroup {
    pub(super) fn new(target: Target, kind: &str, readiness: Option<(u64, u64)>) -> Self {
        Self {
            target,
            kind: kind.into(),
            verdict: Verdict::Healthy,
            tone: Tone::Warning,
            readiness,
            troubles: Vec::new(),
            since: None,
            last_change: None,
            is_paused: false,
            ended_at: None,
        }
    }

    /// Issues with the same cause become one trouble, which counts its pods.
    pub(super) fn add(&mut self, issue: &HealthIssue, pod_name: Option<&str>) {
        self.verdict = self.verdict.min(issue.verdict);
        self.tone = self.tone.max(issue.tone);
        self.set_since_if_earlier(issue.since);
        let trouble = match self.troubles.iter().position(|trouble| trouble.cause == issue.cause) {
            Some(index) => &mut self.troubles[index],
            None => {
                let HealthIssue { tone, cause, detail, .. } = issue.clone();
                self.troubles.push_mut(Trouble { tone, cause, detail, pods: Vec::new(), count: 0 })
            }
        };
        trouble.tone = trouble.tone.max(issue.tone);
        if let Some(pod_name) = pod_name {
            trouble.count += 1;
            if trouble.count <= MAX_POD_NAMES {
                trouble.pods.push(pod_name.to_owned());
            }
        }
    }

    /// Moves the start back to `time`, if that is earlier.
    pub(super) fn set_since_if_earlier(&mut self, time: Option<i64>) {
        self.since = self.since.into_iter().chain(time).min();
    }

    /// A workload's pods show the cause of its own trouble. With a node it is the other way round.
    pub(super) fn sort_troubles(&mut self) {
        let is_node = self.target.resource == NODES;
        self.troubles.sort_by_key(|trouble| {
            let is_symptom = is_node == (trouble.count > 0);
            (trouble.tone != Tone::Bad, is_symptom, Reverse(trouble.count))
        });
    }
}

pub fn sort_worst_first(groups: &mut [TroubleGroup]) {
    groups.sort_by_key(|group| {
        // A node or a webhook can be the cause of the others. Next comes what serves nothing.
        let is_cluster_wide = group.target.namespace.is_empty();
        let is_down = group.readiness.is_some_and(|(ready, desired)| ready == 0 && desired > 0);
        let is_workload = group.readiness.is_some();
        (group.tone != Tone::Bad, !is_cluster_wide, !is_down, !is_workload)
    });
}
