//! Events, of the core API and of `events.k8s.io`.

use serde::Deserialize;

use crate::{
    health::Tone,
    meta::{ObjectReference, Time},
    rules::Rules,
    summary::{SummaryBuilder, text::join_non_empty},
};

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    metadata: EventMeta,
    r#type: String,
    pub reason: String,
    event_time: Time,
    series: Series,

    // The core API's fields.
    involved_object: Option<ObjectReference>,
    message: Option<String>,
    count: Option<u64>,
    first_timestamp: Time,
    last_timestamp: Time,
    source: Source,
    reporting_component: Option<String>,

    // The names that `events.k8s.io` has for them.
    regarding: ObjectReference,
    note: String,
    deprecated_count: Option<u64>,
    deprecated_first_timestamp: Time,
    deprecated_last_timestamp: Time,
    reporting_controller: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Series {
    count: Option<u64>,
    last_observed_time: Time,
}

#[derive(Clone, Default, Deserialize)]
struct Source {
    component: Option<String>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct EventMeta {
    creation_timestamp: Time,
}

impl Event {
    pub fn involved_object(&self) -> &ObjectReference {
        self.involved_object.as_ref().unwrap_or(&self.regarding)
    }

    pub fn message(&self) -> &str {
        self.message.as_ref().unwrap_or(&self.note)
    }

    pub fn count(&self) -> Option<u64> {
        self.series.count.or(self.count).or(self.deprecated_count)
    }

    /// Returns when it last occurred, in milliseconds since the epoch.
    pub fn last_occurred_at(&self) -> Option<i64> {
        self.last_seen().or(&self.event_time).or(&self.metadata.creation_timestamp).ms()
    }

    pub(crate) fn first_occurred_at(&self) -> Option<i64> {
        self.first_timestamp.or(&self.event_time).ms()
    }

    fn last_seen(&self) -> &Time {
        self.series.last_observed_time.or(&self.last_timestamp).or(&self.deprecated_last_timestamp)
    }
}

impl Rules for Event {
    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        let tone = if self.r#type == "Warning" { Tone::Warning } else { Tone::Plain };
        summary.set_description(tone, join_non_empty(&[&self.reason, &self.message()], ": "));
        let involved = self.involved_object();
        summary.add_object_reference("Object", involved, involved.namespace.as_deref().unwrap_or_default());
        summary.add_text("Field path", &involved.field_path);
        summary.add_text("Count", &self.count());
        summary.add_time("First seen", self.first_timestamp.or(&self.deprecated_first_timestamp));
        summary.add_time("Last seen", self.last_seen());
        let reporter = self.source.component.as_ref().or(self.reporting_component.as_ref());
        summary.add_text("Source", reporter.unwrap_or(&self.reporting_controller));
    }
}
