//! Finds the troubles of one source, and groups each under the top-level object that it belongs to.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use kubetend_kinds::{
    builtin::service::selector_matches,
    health::{HealthIssue, Tone},
    meta::{ObjectMeta, StringMap},
    parse,
    resources::{CRON_JOBS, DAEMON_SETS, DEPLOYMENTS, JOBS, PODS, SERVICES, STATEFUL_SETS, WORKLOADS},
};

use super::{Trouble, TroubleGroup, object_state::ObjectState};
use crate::{
    insight::{
        Target,
        reader::{CacheSnapshot, ClusterReader, table_rows},
    },
    view::ViewSource,
};

/// A workload's status and its pods change a moment apart. So for this long after a change, a workload that still has
/// a ready pod is not reported as short of pods.
const SETTLE_TIME_MS: i64 = 10_000;
const MAX_POD_NAMES: usize = 5;
/// The resources under which the troubles of pods and Jobs are grouped.
const OWNER_RESOURCES: [&str; 5] = [DEPLOYMENTS, STATEFUL_SETS, DAEMON_SETS, JOBS, CRON_JOBS];

pub type TroubleGroups = BTreeMap<Target, TroubleGroup>;

/// When a Job last completed, by the namespace and the name of its CronJob.
type LastSuccesses<'a> = HashMap<(&'a str, &'a str), i64>;

/// Identifies an object within one source.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId<'a> {
    pub resource: &'a str,
    /// `namespace/name`, or the name alone.
    pub key: &'a str,
}

impl<'a> ObjectId<'a> {
    fn namespace(self) -> &'a str {
        self.key.split_once('/').map_or("", |(namespace, _)| namespace)
    }

    fn name(self) -> &'a str {
        self.key.rsplit('/').next().unwrap_or_default()
    }
}

/// The objects of one context and namespace, in one round.
pub struct SourceObjects<'a> {
    pub source: &'a ViewSource,
    /// The key is the resource.
    pub snapshots: &'a HashMap<String, CacheSnapshot>,
    pub states: BTreeMap<ObjectId<'a>, Arc<ObjectState>>,
    pub now: i64,
}

impl<'a> SourceObjects<'a> {
    pub fn add_troubles(&self, reader: &mut ClusterReader, groups: &mut TroubleGroups) {
        let explained = self.add_issues_and_missing_references(reader, groups);
        self.add_pod_shortages(reader, &explained, groups);
        self.add_missing_ports(groups);
    }

    /// Reports the Ingresses and routes that send traffic to a port that its Service lacks.
    fn add_missing_ports(&self, groups: &mut TroubleGroups) {
        let Some(services) = self.snapshots.get(SERVICES) else { return };
        for (&id, state) in &self.states {
            for backend in &state.backends {
                let entry = services.get(&format!("{}/{}", id.namespace(), backend.service));
                let service = entry.and_then(|it| self.states.get(&ObjectId { resource: SERVICES, key: it.key() }));
                if let Some(issue) = service.and_then(|service| backend.missing_port_issue(&service.service_ports)) {
                    self.add_trouble(groups, id, None, &issue);
                }
            }
        }
    }

    /// Returns the top-level objects for which it has found a cause. That includes an issue that is still in its grace
    /// period.
    fn add_issues_and_missing_references(
        &self,
        reader: &mut ClusterReader,
        groups: &mut TroubleGroups,
    ) -> HashSet<ObjectId<'a>> {
        let last_successes = self.last_cron_job_successes();
        let mut explained = HashSet::new();
        for (&id, state) in &self.states {
            let parent = self.owner_of(id).unwrap_or(id);
            if self.is_resolved_job(parent, &last_successes) || self.is_resolved_job(id, &last_successes) {
                continue;
            }
            // Two steps lead from a pod through its Job to a CronJob.
            let root = self.owner_of(parent).unwrap_or(parent);
            if state.issues.iter().any(|issue| self.now < issue.active_until) {
                explained.insert(root);
            }
            if let Some(issue) = state.issues.iter().find(|issue| issue.is_active_at(self.now)) {
                let is_owned_pod = id.resource == PODS && root != id;
                self.add_trouble(groups, root, is_owned_pod.then(|| id.name()), issue);
            }
            for reference in &state.required {
                let name = &reference.name;
                let snapshot = match self.snapshots.get(reference.resource) {
                    Some(snapshot) => snapshot.clone(),
                    None => reader.watch(table_rows(self.source, reference.resource)),
                };
                if snapshot.is_known_missing(&format!("{}/{name}", id.namespace())) {
                    let cause = format!("needs the {} {name}, which does not exist", reference.display_kind());
                    self.add_trouble(groups, root, None, &HealthIssue::new(Tone::Bad, cause, ""));
                    explained.insert(root);
                }
            }
        }
        explained
    }

    /// Reports the workloads that lack ready pods for no known cause, and the Services that select nothing.
    fn add_pod_shortages(&self, reader: &ClusterReader, explained: &HashSet<ObjectId<'a>>, groups: &mut TroubleGroups) {
        let are_pods_known = self.is_complete(PODS);
        for (&id, state) in &self.states {
            if let Some(readiness) = state.readiness {
                let has_just_changed = state.changed_at.is_some_and(|at| self.now < at + SETTLE_TIME_MS);
                if readiness.ready > 0 && has_just_changed {
                    continue;
                }
                let is_unexplained_shortage = readiness.ready < readiness.desired && !explained.contains(&id);
                if is_unexplained_shortage && (are_pods_known || !reader.is_loading()) {
                    let issue = HealthIssue::new(readiness.tone(), "is short of ready pods", "");
                    self.add_trouble(groups, id, None, &issue);
                    continue;
                }
            }
            if id.resource == SERVICES
                && are_pods_known
                && self.selects_nothing(id.namespace(), &state.service_selector)
            {
                let issue = HealthIssue::new(Tone::Warning, "selects no pod and no workload", "");
                self.add_trouble(groups, id, None, &issue);
            }
        }
    }

    fn is_complete(&self, resource: &str) -> bool {
        self.snapshots.get(resource).is_some_and(|snapshot| snapshot.is_complete)
    }

    fn states_of(&self, resource: &'a str) -> impl Iterator<Item = (&ObjectId<'a>, &Arc<ObjectState>)> {
        self.states.range(ObjectId { resource, key: "" }..).take_while(move |(id, _)| id.resource == resource)
    }

    fn last_cron_job_successes(&self) -> LastSuccesses<'_> {
        // A CronJob remembers its last success even after that Job is deleted.
        let of_cron_jobs =
            self.states_of(CRON_JOBS).filter_map(|(id, it)| Some(((id.namespace(), id.name()), it.completed_at?)));
        let mut last_successes: LastSuccesses<'_> = of_cron_jobs.collect();
        for (id, job) in self.states_of(JOBS) {
            if let Some(cron_job) = &job.owner
                && let Some(completed_at) = job.completed_at
            {
                let latest = last_successes.entry((id.namespace(), &cron_job.name)).or_insert(completed_at);
                *latest = completed_at.max(*latest);
            }
        }
        last_successes
    }

    /// Returns whether the object is a Job that has completed, or whose CronJob has succeeded since it was created.
    fn is_resolved_job(&self, id: ObjectId<'a>, last_successes: &LastSuccesses<'_>) -> bool {
        if id.resource != JOBS {
            return false;
        }
        let job = &self.states[&id];
        if job.completed_at.is_some() {
            return true;
        }
        let Some(cron_job) = &job.owner else { return false };
        last_successes.get(&(id.namespace(), cron_job.name.as_str())).copied() > job.created_at
    }

    /// Returns the object's owner, if that is among this source's objects.
    fn owner_of(&self, id: ObjectId<'a>) -> Option<ObjectId<'a>> {
        let owner = self.states[&id].owner.as_ref()?;
        let plural_prefix = format!("{}s.", owner.kind.to_lowercase());
        let resource = OWNER_RESOURCES.into_iter().find(|resource| resource.starts_with(&plural_prefix))?;
        let entry = self.snapshots.get(resource)?.get(&format!("{}/{}", id.namespace(), owner.name))?;
        let owner_id = ObjectId { resource, key: entry.key() };
        self.states.contains_key(&owner_id).then_some(owner_id)
    }

    /// Returns whether a Service's selector is known to match no pod and no workload's template.
    fn selects_nothing(&self, namespace: &str, selector: &StringMap) -> bool {
        let Some(first_value) = selector.values().next() else { return false };
        if !WORKLOADS.iter().all(|resource| self.is_complete(resource)) {
            return false;
        }
        let mut workloads = OWNER_RESOURCES.into_iter().flat_map(|resource| self.states_of(resource));
        let selects_workload = workloads
            .any(|(id, workload)| id.namespace() == namespace && selector_matches(selector, &workload.pod_labels));
        if selects_workload {
            return false;
        }
        let Some(pods) = self.snapshots.get(PODS) else { return true };
        let pods = pods.in_namespace(namespace);
        let mut candidates = pods.objects_containing(first_value).map(|pod| parse::<ObjectMeta>(&pod["metadata"]));
        !candidates.any(|pod| selector_matches(selector, &pod.labels))
    }

    /// Adds an issue to the group of `root`. Issues with the same cause become one trouble, which counts its pods.
    fn add_trouble(&self, groups: &mut TroubleGroups, root: ObjectId<'a>, pod_name: Option<&str>, issue: &HealthIssue) {
        let state = &self.states[&root];
        let target = Target::new(&self.source.context, root.resource, root.namespace(), root.name());
        let group = groups.entry(target).or_insert_with_key(|target| TroubleGroup {
            target: target.clone(),
            kind: state.kind.clone(),
            tone: issue.tone,
            readiness: state.readiness.map(|readiness| (readiness.ready, readiness.desired)),
            troubles: Vec::new(),
        });
        let trouble = match group.troubles.iter().position(|trouble| trouble.cause == issue.cause) {
            Some(index) => &mut group.troubles[index],
            None => {
                let HealthIssue { tone, cause, detail, .. } = issue.clone();
                group.troubles.push_mut(Trouble { tone, cause, detail, pods: Vec::new(), count: 0 })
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
}
