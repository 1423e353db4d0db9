//! Finds what is wrong in one source, and the top-level object that each finding belongs to.

use std::collections::{BTreeSet, HashMap, HashSet};

use kubetend_kinds::{
    Selector,
    builtin::secret::{TLS_TYPE, expiry_issue},
    health::{HealthIssue, HealthStatus, Tone, missing_reference_status},
    meta::StringMap,
    reader::{ObjectKey, ObjectReader, Query},
    resources::{CRON_JOBS, JOBS, NODES, PODS, SECRETS, SERVICES, WORKLOADS, is_custom},
};

use super::{
    TroubleGroup,
    object_state::ObjectState,
    source_objects::{ObjectId, SourceObjects},
    source_reader::SourceReader,
};
use crate::insight::{Target, summary::read_certificates};

/// Once this many pods of a workload with the same issue have had the same cause, the others are taken to have it too.
const EQUAL_DIAGNOSES_NEEDED: usize = 5;
/// Each of these looks at every node. Further pods keep the scheduler's message.
const MAX_SCHEDULING_DIAGNOSES: usize = 200;

pub struct Finding {
    /// The group to show it in, still without troubles.
    pub group: TroubleGroup,
    pub uid: String,
    pub issue: HealthIssue,
    /// The name of the affected pod, if that is not the group's own object.
    pub pod: Option<String>,
    /// The start time of the oldest poll that this finding used. The finding is shown once a later poll confirms it.
    pub listed_at: Option<i64>,
}

#[derive(Default)]
pub struct Findings {
    pub found: Vec<Finding>,
    /// The objects that are not settled, the pods that are failing, starting or stopping, and those pods' owners.
    pub unsettled: HashSet<Target>,
}

pub fn find(objects: &SourceObjects<'_>, reader: &mut SourceReader<'_>, now: i64) -> Findings {
    let mut search = Search {
        objects,
        reader,
        now,
        findings: Findings::default(),
        explained: HashSet::new(),
        diagnoses: HashMap::new(),
        scheduling_diagnoses: 0,
    };
    search.add_issues();
    search.add_pod_shortages();
    search.add_services_that_select_nothing();
    search.add_missing_ports();
    search.add_expiring_certificates();
    search.findings
}

struct Search<'a, 'r, 'o> {
    objects: &'a SourceObjects<'o>,
    reader: &'a mut SourceReader<'r>,
    now: i64,
    findings: Findings,
    /// The top-level objects that have a known cause. That includes an issue that is still in its grace period.
    explained: HashSet<ObjectId<'o>>,
    /// The last diagnosis and how often in a row it came out, by the top-level object and the pods' own cause.
    diagnoses: HashMap<(ObjectId<'o>, String), (usize, HealthIssue)>,
    scheduling_diagnoses: usize,
}

impl<'o> Search<'_, '_, 'o> {
    fn add_issues(&mut self) {
        let objects = self.objects;
        let last_successes = last_cron_job_successes(objects);
        for (&id, state) in &objects.states {
            if !state.is_settled {
                self.findings.unsettled.insert(self.target(id));
            }
            if state.issues.is_empty() && state.required.is_empty() && !state.always_needs_diagnosis {
                continue;
            }
            let parent = objects.owner_of(id).unwrap_or(id);
            if [id, parent].into_iter().any(|it| is_resolved_job(objects, it, &last_successes)) {
                continue;
            }
            // Two steps lead from a pod through its Job to a CronJob.
            let root = objects.owner_of(parent).unwrap_or(parent);
            if state.has_open_issue(self.time_of(id)) {
                self.explained.insert(root);
                if id.resource == PODS {
                    self.findings.unsettled.extend([id, parent, root].map(|it| self.target(it)));
                }
                if self.add_if_node_is_down(id, state) {
                    continue;
                }
            }
            let pod = (id.resource == PODS && root != id).then(|| id.name());
            // A pod that waits for a missing object has no other cause.
            let has_missing = self.add_missing_references(id, state, root, pod.filter(|_| state.is_pending_pod));
            if !(has_missing && state.is_pending_pod) {
                self.add_diagnosis(id, state, root, pod);
            }
        }
    }

    /// Returns whether the pod is on a node that is down, and so was added under that node.
    fn add_if_node_is_down(&mut self, id: ObjectId<'o>, state: &ObjectState) -> bool {
        let Some((node, node_state)) = self.objects.find(NODES, &state.node_name) else { return false };
        if !node_state.is_down_node || node_state.active_issue(self.time_of(node)).is_none() {
            return false;
        }
        self.add(node, HealthIssue::new(Tone::Bad, "is on this node", ""), Some(id.key), None);
        true
    }

    /// Returns whether any is missing.
    fn add_missing_references(
        &mut self,
        id: ObjectId<'o>,
        state: &ObjectState,
        root: ObjectId<'o>,
        pod: Option<&str>,
    ) -> bool {
        let mut has_missing = false;
        for reference in &state.required {
            self.reader.take_oldest_list();
            let name = &reference.name;
            if self.reader.is_known_missing(ObjectKey { resource: reference.resource, namespace: id.namespace(), name })
            {
                let cause = format!("needs the {} {name}, which does not exist", reference.display_kind());
                let HealthStatus { verdict, tone } = missing_reference_status(state.is_serving);
                let since = state.created_at.filter(|_| state.is_pending_pod);
                let issue = HealthIssue { verdict, since, ..HealthIssue::new(tone, cause, "") };
                let listed_at = self.take_oldest_list(id);
                self.add(root, issue, pod, listed_at);
                has_missing = true;
            }
        }
        has_missing
    }

    fn add_diagnosis(&mut self, id: ObjectId<'o>, state: &ObjectState, root: ObjectId<'o>, pod: Option<&str>) {
        let now = self.time_of(id);
        if let Some(own) = state.active_issue(now) {
            let issue = self.cause_of(id, state, root, own);
            let listed_at = self.objects.listed_at(id.resource).filter(|_| issue.is_often_transient);
            self.add(root, issue, pod, listed_at);
        } else if state.always_needs_diagnosis {
            self.reader.take_oldest_list();
            if let Some(issue) = self.reader.get(id.object_key()).and_then(|object| object.diagnose(self.reader, now)) {
                let listed_at = self.take_oldest_list(id);
                self.add(root, issue, pod, listed_at);
            }
        }
    }

    fn cause_of(
        &mut self,
        id: ObjectId<'o>,
        state: &ObjectState,
        root: ObjectId<'o>,
        own: &HealthIssue,
    ) -> HealthIssue {
        let now = self.time_of(id);
        let (equal_count, last) = self.diagnoses.entry((root, own.cause.clone())).or_insert_with(|| (0, own.clone()));
        if *equal_count >= EQUAL_DIAGNOSES_NEEDED {
            return HealthIssue { since: own.since, ..last.clone() };
        }
        let is_unscheduled = state.is_pending_pod && state.node_name.is_empty();
        self.scheduling_diagnoses += usize::from(is_unscheduled);
        if is_custom(id.resource) || (is_unscheduled && self.scheduling_diagnoses > MAX_SCHEDULING_DIAGNOSES) {
            return own.clone();
        }
        let diagnosed = self.reader.get(id.object_key()).and_then(|object| object.diagnose(self.reader, now));
        let diagnosed = diagnosed.unwrap_or_else(|| own.clone());
        *equal_count = if diagnosed.cause == last.cause { *equal_count + 1 } else { 1 };
        *last = diagnosed.clone();
        diagnosed
    }

    /// Reports the workloads that lack ready pods for no known cause.
    fn add_pod_shortages(&mut self) {
        if !self.reader.snapshot(PODS).is_complete && self.reader.reader.is_loading() {
            return;
        }
        for (id, state) in WORKLOADS.into_iter().flat_map(|resource| self.objects.states_of(resource)) {
            if state.readiness.is_some_and(|it| it.ready < it.desired) && !self.explained.contains(&id) {
                let issue = HealthIssue::slow("has too few ready pods", "").often_transient();
                self.add(id, issue, None, self.objects.listed_at(id.resource));
            }
        }
    }

    /// Reports the Services whose selector is known to match no pod and no workload's template.
    fn add_services_that_select_nothing(&mut self) {
        let mut templates: HashMap<&str, Vec<&StringMap>> = HashMap::new();
        for (id, state) in
            self.objects.states.iter().filter(|(id, it)| id.resource != PODS && !it.pod_labels.is_empty())
        {
            templates.entry(id.namespace()).or_default().push(&state.pod_labels);
        }
        for (id, state) in self.objects.states_of(SERVICES).filter(|(_, state)| !state.service_selector.is_empty()) {
            self.reader.take_oldest_list();
            let selector = Selector::Labels(state.service_selector.clone());
            let query = Query {
                label_selector: Some(selector.clone()),
                limit: Some(1),
                ..Query::in_namespace(PODS, id.namespace())
            };
            let pods = self.reader.list(query);
            if !pods.objects.is_empty()
                || templates.get(id.namespace()).into_iter().flatten().any(|it| selector.matches(it))
            {
                continue;
            }
            if pods.is_complete && WORKLOADS.iter().all(|resource| self.reader.snapshot(resource).is_complete) {
                let detail = format!("Its selector is {}.", selector.to_query().unwrap_or_default());
                let issue = HealthIssue::new(Tone::Warning, "selects no pods or workloads", &detail);
                let listed_at = self.take_oldest_list(id);
                self.add(id, issue.often_transient(), None, listed_at);
            }
        }
    }

    /// Reports the Ingresses and routes that send traffic to a port that its Service lacks.
    fn add_missing_ports(&mut self) {
        for (&id, state) in &self.objects.states {
            for backend in &state.backends {
                let service = self.objects.find(SERVICES, &format!("{}/{}", id.namespace(), backend.service));
                if let Some(issue) = service.and_then(|(_, service)| backend.missing_port_issue(&service.service_ports))
                {
                    let lists = [SERVICES, id.resource].map(|resource| self.objects.listed_at(resource));
                    self.add(id, issue, None, lists.into_iter().flatten().min());
                }
            }
        }
    }

    /// Reads the TLS Secrets that some object needs.
    fn add_expiring_certificates(&mut self) {
        let mut keys = BTreeSet::new();
        for (id, state) in &self.objects.states {
            let secrets = state.required.iter().filter(|reference| reference.resource == SECRETS);
            keys.extend(secrets.map(|secret| format!("{}/{}", id.namespace(), secret.name)));
        }
        for key in &keys {
            let rows = self.reader.snapshot(SECRETS);
            let Some(row) = rows.get(key).filter(|row| row.cells().any(|cell| cell == TLS_TYPE)) else { continue };
            let target = self.target(ObjectId { resource: SECRETS, key });
            let certificates = read_certificates(self.reader.reader, &target, row.version());
            if let Some(issue) = certificates.and_then(|certificates| expiry_issue(&certificates, self.now)) {
                let group = TroubleGroup::new(target, "Secret", None);
                let uid = row.uid().unwrap_or_default();
                self.findings.found.push(Finding { group, uid, issue, pod: None, listed_at: None });
            }
        }
    }

    fn time_of(&self, id: ObjectId<'_>) -> i64 {
        self.objects.current_at(id.resource, self.now)
    }

    /// Counts the list of the object's own kind too.
    fn take_oldest_list(&mut self, id: ObjectId<'_>) -> Option<i64> {
        self.reader.take_oldest_list().into_iter().chain(self.objects.listed_at(id.resource)).min()
    }

    fn target(&self, id: ObjectId<'_>) -> Target {
        Target::from_key(&self.reader.source.context, id.object_key())
    }

    fn add(&mut self, root: ObjectId<'o>, issue: HealthIssue, pod: Option<&str>, listed_at: Option<i64>) {
        let state = &self.objects.states[&root];
        let readiness = state.readiness.map(|readiness| (readiness.ready, readiness.desired));
        let group = TroubleGroup::new(self.target(root), &state.kind, readiness);
        self.findings.found.push(Finding {
            group,
            uid: state.uid.clone(),
            issue,
            pod: pod.map(str::to_owned),
            listed_at,
        });
        self.explained.insert(root);
    }
}

/// When a Job last completed, by the namespace and the name of its CronJob.
type LastSuccesses<'a> = HashMap<(&'a str, &'a str), i64>;

fn last_cron_job_successes<'a>(objects: &'a SourceObjects<'_>) -> LastSuccesses<'a> {
    // A CronJob remembers its last success even after that Job is deleted.
    let of_cron_jobs =
        objects.states_of(CRON_JOBS).filter_map(|(id, it)| Some(((id.namespace(), id.name()), it.completed_at?)));
    let mut last_successes: LastSuccesses<'_> = of_cron_jobs.collect();
    for (id, job) in objects.states_of(JOBS) {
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
fn is_resolved_job<'o>(objects: &SourceObjects<'o>, id: ObjectId<'o>, last_successes: &LastSuccesses<'_>) -> bool {
    if id.resource != JOBS {
        return false;
    }
    let job = &objects.states[&id];
    if job.completed_at.is_some() {
        return true;
    }
    let Some(cron_job) = &job.owner else { return false };
    last_successes.get(&(id.namespace(), cron_job.name.as_str())).copied() > job.created_at
}
