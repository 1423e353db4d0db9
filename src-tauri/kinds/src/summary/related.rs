//! The chapters of a summary that list other objects: its pods, what it uses and what uses it.

use std::sync::Arc;

use super::{
    Fact, Link, SummaryBuilder, Target,
    builder::{Detail, MAX_FACTS_PER_CHAPTER},
};
use crate::{
    Object,
    builtin::pod::diagnose_worst,
    health::{HealthStatus, Readiness, Tone},
    reader::{ObjectList, Query},
    resources::{CLAIMS, CRON_JOBS, INGRESSES, JOBS, PODS, REPLICA_SETS, ROLLOUTS, SECRETS, WORKLOADS},
};

/// The worst issue among the pods of a workload or a Service.
pub struct WorstPod {
    pub status: HealthStatus,
    /// Such as `Pod web-1 was evicted`.
    pub description: String,
}

impl<'a> SummaryBuilder<'a> {
    /// Returns a query for the objects of a resource in this object's namespace.
    pub fn siblings(&self, resource: &'a str) -> Query<'a> {
        Query::in_namespace(resource, &self.target.namespace)
    }

    /// Lists objects on which the verdict does not depend. If only the health is wanted, it reads nothing.
    pub fn list_related(&mut self, query: Query<'_>) -> ObjectList {
        if self.detail == Detail::Full { self.reader.list(query) } else { ObjectList::default() }
    }

    /// Lists the objects of this namespace that have `text` as a whole string in any field.
    pub fn list_mentioning(&mut self, resource: &'a str, text: &str) -> ObjectList {
        self.reader.list(Query { mentioning: Some(text), ..self.siblings(resource) })
    }

    /// Lists the pods of a workload or a Service. Without a selector, the listing is empty and incomplete.
    pub fn list_pods_of(&mut self, object: &Object) -> ObjectList {
        if object.pod_selector().is_none() {
            return ObjectList::default();
        }
        let mut pods = self.reader.list(Query { label_selector: object.rules.pod_selector(), ..self.siblings(PODS) });
        // The selectors of two workloads may overlap.
        if object.rules.controls_its_pods() {
            pods.objects.retain(|pod| object.controls(pod));
        }
        pods
    }

    /// Returns an object as a row of a list: its name, its state and a link to it.
    pub fn row(&self, object: &Object) -> Fact {
        let (tone, state) = describe_state(object, self.now);
        let target = Target::of_object(&self.target.context, object);
        Fact::new(&object.metadata.name, state).with_tone(tone).with_link(target)
    }

    /// Lists the pods that the object selects, and returns the worst of them if any has an issue.
    pub fn add_pod_list(&mut self) -> Option<WorstPod> {
        let pods = self.list_pods_of(self.object).objects;
        self.summary.pod_selector = self.object.pod_selector();
        let link = self.object.pod_selector().map(|selector| Link { selector, ..self.target.sibling(PODS, "").into() });
        let rows = pods.iter().map(|pod| self.row(pod)).collect();
        self.add_list("Pods", rows, link);
        let (pod, issue) = diagnose_worst(&pods, self.reader, self.now)?;
        Some(WorstPod { status: issue.status(), description: format!("Pod {} {}", pod.metadata.name, issue.cause) })
    }

    /// Sets the sentence on health to `state`, followed by what is wrong with the worst pod.
    pub fn set_health_with_pod(&mut self, status: impl Into<HealthStatus>, state: &str, worst_pod: Option<WorstPod>) {
        let status = status.into();
        match worst_pod {
            Some(pod) => {
                let worst = if status.tone == Tone::Bad { status } else { pod.status };
                self.set_health(worst, format!("{state}\n{}", pod.description));
            }
            None => self.set_health(status, state),
        }
    }

    /// Adds the chapter of the objects that this one refers to.
    pub fn add_references(&mut self) {
        self.start_chapter("References");
        for reference in self.object.references().into_iter().take(MAX_FACTS_PER_CHAPTER) {
            let target = self.target.sibling(reference.resource, &reference.name);
            self.add_fact(Fact::new(reference.display_kind(), &reference.name).with_link(target.clone()));
            self.mark_last_fact_if_missing(&target, reference.is_optional);
        }
    }

    /// Lists the objects that refer to this one by name. Returns the same as [`Self::add_users_where`].
    pub fn add_users(&mut self) -> Option<usize> {
        let target = self.target;
        self.add_users_where(|object| object.refers_to(&target.resource, &target.name))
    }

    /// Lists the objects for which `is_user` holds: workloads, pods and, for a Secret, Ingresses. A pod is left out if
    /// its workload is listed. Returns their number, or `None` if none was found but a listing is incomplete.
    pub fn add_users_where(&mut self, is_user: impl Fn(&Object) -> bool) -> Option<usize> {
        let target = self.target;
        let ingresses = (target.resource == SECRETS).then_some(INGRESSES);
        // Whoever looks at a claim wants to know which pods have it mounted.
        let lists_every_pod = target.resource == CLAIMS;
        let mut users: Vec<Arc<Object>> = Vec::new();
        let mut is_complete = true;
        for resource in WORKLOADS.into_iter().chain([CRON_JOBS, ROLLOUTS, REPLICA_SETS, JOBS, PODS]).chain(ingresses) {
            let is_optional = resource == ROLLOUTS;
            let query = Query { mentioning: Some(&target.name), is_optional, ..self.siblings(resource) };
            let listing = self.list_related(query);
            is_complete &= listing.is_complete;
            // A controller keeps its old ReplicaSets and Jobs only as history. Their pods, if any, are listed.
            let is_history =
                |user: &Object| matches!(resource, REPLICA_SETS | JOBS) && user.metadata.controller().is_some();
            for user in listing.objects.into_iter().filter(|user| is_user(user) && !is_history(user)) {
                let mut workloads = users.iter().take_while(|listed| listed.resource != PODS);
                if lists_every_pod || !workloads.any(|workload| workload.controls(&user)) {
                    users.push(user);
                }
            }
        }
        let rows: Vec<_> = users.iter().map(|user| self.row(user)).collect();
        let user_count = rows.len();
        self.add_list("Used by", rows, None);
        (is_complete || user_count > 0).then_some(user_count)
    }
}

fn describe_state(object: &Object, now: i64) -> (Tone, String) {
    if object.metadata.is_being_deleted() {
        return (Tone::Done, "terminating".into());
    }
    let issues = object.issues();
    let is_in_grace_period = issues.iter().any(|issue| issue.active_from > now);
    if let Some(issue) = issues.into_iter().find(|issue| issue.is_active_at(now)) {
        return (issue.tone, issue.cause);
    }
    if let Some(readiness @ Readiness { ready, desired }) = object.readiness() {
        if desired == 0 {
            return (Tone::Done, "scaled to zero".into());
        }
        return (readiness.tone(), format!("{ready} of {desired} ready"));
    }
    if object.rules.has_succeeded() {
        return (Tone::Done, "completed".into());
    }
    if object.resource != PODS {
        return (Tone::Plain, object.kind.clone());
    }
    if object.always_needs_diagnosis() {
        return (Tone::Warning, "not ready".into());
    }
    if is_in_grace_period { (Tone::Warning, "starting".into()) } else { (Tone::Good, "ready".into()) }
}
