//! Collects the facts of a summary into chapters.

use std::sync::Arc;

use serde_json::Value as Json;

use super::{
    Chapter, ChapterLayout, ConditionRow, Fact, Link, Reader, Summary, Target,
    text::{FieldText, flatten, join_non_empty, sentence},
    truncate,
};
use crate::{
    Object,
    builtin::node_disk::KubeletStats,
    health::{Condition, HealthStatus, Tone, Verdict, missing_reference_status},
    meta::{ObjectReference, Time},
};

pub const MAX_FACTS_PER_CHAPTER: usize = 50;

/// How much of a summary its caller uses.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Full,
    HealthOnly,
}

/// Each new fact goes to the chapter that was started last.
pub struct SummaryBuilder<'a> {
    pub reader: &'a mut dyn Reader,
    pub target: &'a Target,
    pub object: &'a Object,
    /// The whole object, for fields that no struct can list.
    pub json: &'a Json,
    /// In milliseconds since the epoch.
    pub now: i64,
    pub(super) detail: Detail,
    pub(super) summary: Summary,
    /// The kind and the name of the first required object that does not exist.
    first_missing: Option<String>,
}

impl<'a> SummaryBuilder<'a> {
    /// Starts the untitled first chapter with the facts that every kind has.
    pub(super) fn new(
        reader: &'a mut dyn Reader,
        target: &'a Target,
        object: &'a Object,
        json: &'a Json,
        now: i64,
        detail: Detail,
    ) -> Self {
        let mut builder =
            Self { reader, target, object, json, now, detail, summary: Summary::default(), first_missing: None };
        let metadata = &object.metadata;
        builder.start_chapter("");
        builder.add_time("Created", &metadata.creation_timestamp);
        if metadata.is_being_deleted() {
            let progress = join_non_empty(&[&"Terminating", &metadata.finalizers], ", waiting for the finalizers ");
            builder.add_fact(
                Fact::new("Deletion", progress).with_tone(Tone::Warning).with_time(&metadata.deletion_timestamp),
            );
        }
        for owner in &metadata.owner_references {
            builder.add_object_reference(
                if owner.controller { "Controlled by" } else { "Owner" },
                owner,
                &target.namespace,
            );
        }
        builder
    }

    pub fn start_chapter(&mut self, title: &str) -> &mut Chapter {
        self.summary.chapters.push_mut(Chapter::new(title, Vec::new()))
    }

    /// Starts the chapter of one part of the object, such as a container.
    pub fn start_card(&mut self, title: &str) -> &mut Chapter {
        let chapter = self.start_chapter(title);
        chapter.layout = ChapterLayout::Card;
        chapter
    }

    /// Leaves out a fact that has neither a value nor a time, unless the chapter is a list.
    pub fn add_fact(&mut self, fact: Fact) {
        let Some(chapter) = self.summary.chapters.last_mut() else { return };
        if chapter.facts.len() >= MAX_FACTS_PER_CHAPTER {
            chapter.more += 1;
        } else if chapter.layout == ChapterLayout::List || !fact.value.is_empty() || fact.at.is_some() {
            chapter.facts.push(fact);
        }
    }

    pub fn add_text(&mut self, name: &str, field: &dyn FieldText) {
        self.add_fact(Fact::new(name, field.to_text()));
    }

    pub fn add_time(&mut self, name: &str, time: &Time) {
        self.add_fact(Fact::new(name, "").with_time(time));
    }

    pub fn add_cluster_scoped_link(&mut self, name: &str, resource: &str, object_name: &str) {
        let target = Target::new(&self.target.context, resource, "", object_name);
        self.add_fact(Fact::new(name, object_name).with_link(target));
    }

    /// Adds a link to the object. Returns its target, if its kind is known.
    pub fn add_object_reference(&mut self, name: &str, reference: &ObjectReference, namespace: &str) -> Option<Target> {
        let target = self.reader.served_kind(reference).map(|kind| {
            let namespace = if kind.is_namespaced { namespace } else { "" };
            Target::new(&self.target.context, &kind.resource, namespace, &reference.name)
        });
        let fact = Fact::new(name, join_non_empty(&[&reference.kind, &reference.name], " "));
        self.add_fact(Fact { link: target.clone().map(Link::from), ..fact });
        target
    }

    /// Adds a chapter that lists objects, the worst first. `link` leads to the table that has them all.
    pub fn add_list(&mut self, title: &str, mut rows: Vec<Fact>, link: Option<Link>) {
        rows.sort_by_key(|row| match row.tone {
            Tone::Bad => 0,
            Tone::Warning => 1,
            _ => 2,
        });
        let chapter = self.start_chapter(title);
        chapter.layout = ChapterLayout::List;
        chapter.link = link;
        for row in rows {
            self.add_fact(row);
        }
    }

    /// Adds a fact for each value in `json`, named by its path. It is for a part whose fields depend on its type.
    pub fn add_fields(&mut self, json: &Json) {
        for (path, value) in flatten(json) {
            self.add_text(&path, &value);
        }
    }

    /// Returns `None` while they are being read, and if only the health is wanted.
    pub fn kubelet_stats(&mut self) -> Option<Arc<Result<KubeletStats, String>>> {
        if self.detail == Detail::HealthOnly { None } else { self.reader.kubelet_stats() }
    }

    /// Says that the facts leave out most of the object's fields.
    pub fn mark_as_generic(&mut self) {
        self.summary.is_generic = true;
    }

    /// Sets the sentence on health of a built-in kind that has no summary of its own.
    pub fn set_health_by_conditions(&mut self) {
        if self.object.reported.reports_health() {
            self.set_health(Verdict::Healthy, "All conditions are normal");
        } else if self.has_spec_or_status() {
            self.set_health(Verdict::Unknown, "Reports no health status");
        }
    }

    pub fn has_spec_or_status(&self) -> bool {
        self.json["status"].is_object() || self.json["spec"].is_object()
    }

    pub fn health_tone(&self) -> Option<Tone> {
        self.summary.health.as_ref().map(|health| health.tone)
    }

    /// Sets the sentence on health. Unless the tone is bad, [`Self::build`] replaces it with the object's own issue,
    /// if any.
    pub fn set_health(&mut self, status: impl Into<HealthStatus>, sentence: impl Into<String>) {
        let HealthStatus { verdict, tone } = status.into();
        self.summary.verdict = Some(verdict);
        self.summary.health = Some(Fact::new("", sentence).with_tone(tone));
    }

    /// Sets the first sentence for a kind that has no health.
    pub fn set_description(&mut self, tone: Tone, sentence: String) {
        self.summary.health = Some(Fact::new("", sentence).with_tone(tone));
    }

    /// Marks the fact that was added last as missing, if `target`, which it links to, is known not to exist.
    pub fn mark_last_fact_if_missing(&mut self, target: &Target, is_optional: bool) {
        if !self.reader.is_known_missing(target.object_key()) {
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

    /// Adds the kind's facts and the conditions, decides the sentence on health, and drops the empty chapters.
    pub(super) fn build(mut self) -> Summary {
        self.object.rules.summarize(&mut self);
        self.add_conditions();
        // A bad health from the kind's own summary says more than the object's status does.
        let is_already_bad = self.health_tone() == Some(Tone::Bad);
        let is_serving = self.object.is_serving(self.now);
        // A pod that is failing now matters more than a missing object, which only the next pod needs.
        let has_other_trouble = is_serving && self.summary.verdict.is_some_and(|verdict| verdict != Verdict::Healthy);
        let missing = self.first_missing.take().filter(|_| !self.object.rules.is_inactive() && !has_other_trouble);
        if let Some(missing) = missing {
            let status = missing_reference_status(is_serving);
            self.set_health(status, format!("Needs the {missing}, which does not exist"));
        } else if !is_already_bad && let Some(issue) = self.object.diagnose(self.reader, self.now) {
            self.set_health(issue.status(), sentence(&issue.cause, &issue.detail));
        } else if self.object.metadata.is_being_deleted() && self.summary.verdict == Some(Verdict::Healthy) {
            self.set_health(Verdict::Progressing, "Terminating");
        }
        self.summary.chapters.retain(|chapter| !chapter.facts.is_empty());
        self.summary
    }

    fn add_conditions(&mut self) {
        let row = |condition: &Condition| ConditionRow {
            r#type: condition.r#type.clone(),
            status: condition.status.clone(),
            reason: condition.reason.clone(),
            message: truncate(condition.message.clone()),
            tone: condition.tone(),
            at: condition.last_transition_time.ms(),
        };
        let conditions = self.object.reported.conditions().filter(|condition| !condition.r#type.is_empty());
        self.summary.conditions = conditions.take(MAX_FACTS_PER_CHAPTER).map(row).collect();
    }
}
