//! Looks for the cause of an object's trouble in other objects, and in its events.

use std::sync::Arc;

use super::{HealthIssue, Tone};
use crate::{Object, builtin::event::Event, reader::ObjectReader};

/// A controller retries a refused creation after 1,000 s at the latest, and reports each refusal.
const REFUSAL_RETRY_MS: i64 = 1_200_000;

/// The input of `Rules::diagnose`.
pub struct Diagnosis<'a> {
    pub reader: &'a mut dyn ObjectReader,
    pub object: &'a Object,
    /// The active issue that the object's own status shows.
    pub own_issue: Option<&'a HealthIssue>,
    /// In milliseconds since the epoch.
    pub now: i64,
}

impl Diagnosis<'_> {
    /// Returns the newest of the object's Warning events that pass `is_wanted`.
    pub(crate) fn last_warning(&mut self, is_wanted: impl Fn(&Event) -> bool) -> Option<Event> {
        let warnings: Vec<Arc<Object>> = self.reader.warnings(self.object);
        let events = warnings.iter().filter_map(|warning| warning.as_kind::<Event>());
        events.filter(|event| is_wanted(event)).max_by_key(|event| event.last_occurred_at()).cloned()
    }

    /// Reports that the API server has lately refused to create the object's pods or Jobs, which `what` names.
    pub(crate) fn refused_creation(&mut self, what: &str) -> Option<HealthIssue> {
        let earliest = Some(self.now - REFUSAL_RETRY_MS);
        let event =
            self.last_warning(|event| event.reason == "FailedCreate" && event.last_occurred_at() >= earliest)?;
        // The event outlasts the refusal.
        Some(refusal(what, event.message()).since(event.first_occurred_at()).often_transient())
    }
}

/// Names who has refused a creation, going by the API server's message.
pub(crate) fn refusal(what: &str, message: &str) -> HealthIssue {
    const SOURCES: [(&str, &str); 7] = [
        ("exceeded quota", "a ResourceQuota"),
        ("failed quota", "a ResourceQuota"),
        ("violates PodSecurity", "Pod Security"),
        ("admission webhook", "an admission webhook"),
        ("failed calling webhook", "an admission webhook that cannot be called"),
        ("ValidatingAdmissionPolicy", "a ValidatingAdmissionPolicy"),
        (" usage per ", "a LimitRange"),
    ];
    let cause = match SOURCES.iter().find(|(words, _)| message.contains(words)) {
        Some((_, source)) => format!("cannot create {what} because of {source}"),
        None => format!("cannot create {what}"),
    };
    HealthIssue::new(Tone::Bad, cause, message)
}
