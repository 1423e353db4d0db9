//! Builds a summary, with the steps that the functions for all kinds share.

use kubetend_common::clock::now_ms;
use kubetend_connections::watch::Tone;
use kubetend_kinds::object::{controller, list, meta, plain, text, time};
use serde_json::Value as Json;

use super::{
    Chapter, Fact, Summary,
    format::{join_array, join_non_empty, key_value_lines},
};
use crate::{
    changes::WORKLOADS,
    insight::{
        Link, Target,
        health::{self, HealthIssue, Readiness},
        reader::{CacheSnapshot, ClusterReader, all_objects, table_rows},
        references::{self, CLAIMS, INGRESSES, Reference},
        usage::{self, Samples, Thresholds},
    },
};

const MAX_FACTS_PER_CHAPTER: usize = 50;
const MAX_VALUE_BYTES: usize = 4000;

/// Each new fact goes to the chapter that was started last.
pub struct SummaryBuilder<'a> {
    pub reader: &'a mut ClusterReader,
    pub target: &'a Target,
    pub object: &'a Json,
    pub summary: Summary,
    /// The kind and the name of the first required object that does not exist.
    first_missing: Option<String>,
    samples: &'a mut Samples,
}

/// The worst issue among the pods of a workload or a Service.
pub struct WorstPod {
    pub tone: Tone,
    /// The pod's name, followed by the cause.
    pub description: String,
}

impl Fact {
    pub(super) fn new(name: &str, value: impl Into<String>) -> Self {
        let mut value = value.into();
        if value.len() > MAX_VALUE_BYTES {
            value = format!("{}…", &value[..value.floor_char_boundary(MAX_VALUE_BYTES)]);
        }
        Self { name: name.into(), value, tone: Tone::Plain, at: None, link: None }
    }

    pub(super) fn with_tone(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }

    pub(super) fn with_link(self, target: Target) -> Self {
        Self { link: Some(target.into()), ..self }
    }

    pub(super) fn with_time(self, timestamp: &Json) -> Self {
        Self { at: time(timestamp), ..self }
    }
}

pub fn active_issue(resource: &str, object: &Json) -> Option<HealthIssue> {
    health::issue(resource, object).filter(|issue| issue.is_active_at(now_ms()))
}

/// Returns an object as a row of a list: its name, its state and a link to it.
pub fn object_row(context: &str, resource: &str, object: &Json) -> Fact {
    let (tone, state) = describe_state(resource, object);
    Fact::new(meta(object, "name"), state).with_tone(tone).with_link(Target::of_object(context, resource, object))
}

fn describe_state(resource: &str, object: &Json) -> (Tone, String) {
    if !meta(object, "deletionTimestamp").is_empty() {
        return (Tone::Done, "stopping".into());
    }
    if let Some(issue) = active_issue(resource, object) {
        return (issue.tone, issue.cause);
    }
    if let Some(readiness @ Readiness { ready, desired }) = health::readiness(object) {
        if desired == 0 {
            return (Tone::Done, "scaled to zero".into());
        }
        return (readiness.tone(), format!("{ready} of {desired} ready"));
    }
    if object["status"]["phase"] == "Succeeded" || object["status"]["completionTime"].is_string() {
        return (Tone::Done, "completed".into());
    }
    if resource != "pods" {
        return (Tone::Plain, text(&object["kind"]).into());
    }
    let is_in_grace_period = health::pod_issue(object).is_some_and(|issue| issue.active_from > now_ms());
    if is_in_grace_period { (Tone::Warning, "starting".into()) } else { (Tone::Good, "ready".into()) }
}

impl<'a> SummaryBuilder<'a> {
    /// Starts the untitled first chapter with the facts that every kind has.
    pub fn new(reader: &'a mut ClusterReader, target: &'a Target, object: &'a Json, samples: &'a mut Samples) -> Self {
        let mut builder = Self { reader, target, object, summary: Summary::default(), first_missing: None, samples };
        let metadata = &object["metadata"];
        builder.start_chapter("");
        builder.add_time("Created", &metadata["creationTimestamp"]);
        if metadata["deletionTimestamp"].is_string() {
            let progress = join_non_empty(["under way".into(), join_array(&metadata["finalizers"])], "; waits for ");
            builder.add_fact(Fact::new("Deletion", progress).with_tone(Tone::Warning));
        }
        for owner in list(&metadata["ownerReferences"]) {
            builder.add_object_reference("Owner", owner, &target.namespace);
        }
        builder
    }

    pub fn start_chapter(&mut self, title: &str) -> &mut Chapter {
        let chapter =
            Chapter { title: title.into(), is_folded: false, is_list: false, facts: Vec::new(), more: 0, link: None };
        self.summary.chapters.push_mut(chapter)
    }

    /// Leaves out a fact that has neither a value nor a time, unless the chapter is a list.
    pub fn add_fact(&mut self, fact: Fact) {
        let Some(chapter) = self.summary.chapters.last_mut() else { return };
        if chapter.facts.len() >= MAX_FACTS_PER_CHAPTER {
            chapter.more += 1;
        } else if chapter.is_list || !fact.value.is_empty() || fact.at.is_some() {
            chapter.facts.push(fact);
        }
    }

    pub fn add_text(&mut self, name: &str, value: impl Into<String>) {
        self.add_fact(Fact::new(name, value));
    }

    /// Adds fields of the object. Each pair is a fact's name and a JSON pointer.
    pub fn add_fields(&mut self, fields: &[(&str, &str)]) {
        for (name, pointer) in fields {
            let Some(value) = self.object.pointer(pointer) else { continue };
            let value = match value {
                Json::Array(_) => join_array(value),
                Json::Object(_) => key_value_lines(value),
                _ => plain(value),
            };
            self.add_text(name, value);
        }
    }

    pub fn add_time(&mut self, name: &str, timestamp: &Json) {
        self.add_fact(Fact::new(name, "").with_time(timestamp));
    }

    pub fn add_cluster_scoped_link(&mut self, name: &str, resource: &str, object_name: &Json) {
        let object_name = text(object_name);
        let target = Target::new(&self.target.context, resource, "", object_name);
        self.add_fact(Fact::new(name, object_name).with_link(target));
    }

    /// Adds a link for a reference that has a `kind` and a `name`. Returns its target, if that kind is known.
    pub fn add_object_reference(&mut self, name: &str, reference: &Json, namespace: &str) -> Option<Target> {
        let context = &self.target.context;
        let kinds = self.reader.kinds(context).unwrap_or_default();
        let target = kinds.find_for_object(reference).map(|kind| {
            let namespace = if kind.namespaced { namespace } else { "" };
            Target::new(context, &kind.resource, namespace, text(&reference["name"]))
        });
        let fact = Fact::new(name, join_non_empty([plain(&reference["kind"]), plain(&reference["name"])], " "));
        self.add_fact(Fact { link: target.clone().map(Link::from), ..fact });
        target
    }

    pub fn set_health(&mut self, tone: Tone, sentence: impl Into<String>) {
        self.summary.health = Some(Fact::new("", sentence).with_tone(tone));
    }

    /// Watches a resource in the object's namespace.
    pub fn watch_siblings(&mut self, resource: &str) -> CacheSnapshot {
        self.reader.watch(all_objects(&self.target.source(), resource))
    }

    /// Adds a chapter that lists objects, the worst first. `link` leads to the table that has them all.
    pub fn add_list(&mut self, title: &str, mut rows: Vec<Fact>, link: Option<Link>) {
        rows.sort_by_key(|row| match row.tone {
            Tone::Bad => 0,
            Tone::Warning => 1,
            _ => 2,
        });
        let chapter = self.start_chapter(title);
        chapter.is_list = true;
        chapter.link = link;
        for row in rows {
            self.add_fact(row);
        }
    }

    /// Watches the pods that a workload or a Service selects. Without a selector, the snapshot is empty and incomplete.
    pub fn watch_selected_pods(&mut self, object: &Json) -> CacheSnapshot {
        let Some(selector) = references::label_selector(object) else { return CacheSnapshot::default() };
        self.reader.watch(all_objects(&self.target.source(), "pods").label_selector(selector))
    }

    /// Lists the pods that the object selects, and returns the worst of them if any has an issue.
    pub fn add_pod_list(&mut self) -> Option<WorstPod> {
        let target = self.target;
        let pods: Vec<_> = self.watch_selected_pods(self.object).objects().collect();
        let selector = references::label_selector(self.object);
        let link = selector.map(|selector| Link { selector, ..target.sibling("pods", "").into() });
        let rows = pods.iter().map(|pod| object_row(&target.context, "pods", pod)).collect();
        self.add_list("Pods", rows, link);
        let issues = pods.iter().filter_map(|pod| Some((meta(pod, "name"), active_issue("pods", pod)?)));
        let (name, issue) = issues.min_by_key(|(_, issue)| issue.tone != Tone::Bad)?;
        Some(WorstPod { tone: issue.tone, description: format!("{name} {}", issue.cause) })
    }

    /// Marks the fact that was added last as missing, if `target`, which it links to, is known not to exist.
    pub fn mark_last_fact_if_missing(&mut self, target: &Target, is_optional: bool) {
        let existing = self.reader.watch(table_rows(&target.source(), &target.resource));
        if !existing.is_known_missing(&target.key()) {
            return;
        }
        let Some(fact) = self.summary.chapters.last_mut().and_then(|chapter| chapter.facts.last_mut()) else { return };
        fact.link = None;
        if is_optional {
            fact.value += " (missing, and optional)";
            fact.tone = Tone::Done;
            return;
        }
        let kind_and_name =
            if fact.value == target.name { format!("{} {}", fact.name, fact.value) } else { fact.value.clone() };
        self.first_missing.get_or_insert(kind_and_name);
        fact.value += " (missing)";
        fact.tone = Tone::Bad;
    }

    /// Adds the chapter of the objects that this one refers to.
    pub fn add_references(&mut self) {
        self.start_chapter("Uses");
        let references = references::named_by(self.object).into_iter().take(MAX_FACTS_PER_CHAPTER);
        for Reference { resource, name, is_optional } in references {
            let target = self.target.sibling(resource, &name);
            self.add_fact(Fact::new(references::display_kind(resource), name).with_link(target.clone()));
            self.mark_last_fact_if_missing(&target, is_optional);
        }
    }

    /// Lists the objects that refer to this one by name. Returns the same as [`Self::add_users_where`].
    pub fn add_users(&mut self) -> Option<usize> {
        let target = self.target;
        self.add_users_where(|object| {
            references::named_by(object).iter().any(|it| it.resource == target.resource && it.name == target.name)
        })
    }

    /// Lists the objects for which `is_user` holds: workloads, pods that no workload owns and, for a Secret, Ingresses.
    /// Returns their number, or `None` if none was found but a list is incomplete.
    pub fn add_users_where(&mut self, is_user: impl Fn(&Json) -> bool) -> Option<usize> {
        let target = self.target;
        let ingresses = (target.resource == "secrets").then_some(INGRESSES);
        let resources = WORKLOADS.into_iter().chain(["cronjobs.batch", "pods"]).chain(ingresses);
        // A StatefulSet does not name its claims, so its pods are listed in its place.
        let includes_owned_pods = target.resource == CLAIMS;
        let mut rows = Vec::new();
        let mut is_complete = true;
        for resource in resources {
            let snapshot = self.watch_siblings(resource);
            let users = snapshot
                .objects_containing(&target.name)
                .filter(|object| is_user(object) && (includes_owned_pods || !is_owned_by_workload(object)));
            rows.extend(users.map(|user| object_row(&target.context, resource, &user)));
            is_complete &= snapshot.is_complete;
        }
        let user_count = rows.len();
        self.add_list("Used by", rows, None);
        (is_complete || user_count > 0).then_some(user_count)
    }

    pub fn add_gauges(&mut self, thresholds: &Thresholds) {
        let target = self.target;
        self.summary.gauges = usage::gauges(self.reader, target, thresholds, self.samples);
        self.summary.usage_note = usage::missing_metrics_reason(self.reader, &target.context, &target.resource);
    }

    /// Adds the conditions, settles the sentence on health, and drops the empty chapters.
    pub fn finish(mut self) -> Summary {
        self.add_conditions();
        // A bad verdict from the kind's own function says more than the object's status does.
        let has_bad_verdict = self.summary.health.as_ref().is_some_and(|health| health.tone == Tone::Bad);
        if let Some(missing) = self.first_missing.take() {
            self.set_health(Tone::Bad, format!("It needs the {missing}, which does not exist"));
        } else if !has_bad_verdict && let Some(issue) = active_issue(&self.target.resource, self.object) {
            self.set_health(issue.tone, join_non_empty([format!("It {}", issue.cause), issue.detail], ": "));
        }
        self.summary.chapters.retain(|chapter| !chapter.facts.is_empty());
        self.summary
    }

    fn add_conditions(&mut self) {
        let object = self.object;
        self.start_chapter("Conditions").is_folded = !health::conditions(object).any(health::is_unhealthy_condition);
        for condition in health::conditions(object) {
            let status = join_non_empty([plain(&condition["status"]), plain(&condition["reason"])], " · ");
            let value = join_non_empty([status, plain(&condition["message"])], "\n");
            let fact = Fact::new(text(&condition["type"]), value).with_tone(health::condition_tone(condition));
            self.add_fact(fact.with_time(&condition["lastTransitionTime"]));
        }
    }
}

fn is_owned_by_workload(object: &Json) -> bool {
    controller(object).is_some_and(|owner| matches!(text(&owner["kind"]), "ReplicaSet" | "StatefulSet" | "DaemonSet"))
}
