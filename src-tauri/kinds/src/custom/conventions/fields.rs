//! What the fields of a status say, other than its conditions: phases, errors and counts of replicas.

use serde::Deserialize;
use serde_json::Value as Json;

use crate::{
    health::{
        Health, Verdict,
        words::{self, Meaning},
    },
    meta::ObjectMeta,
    parse,
    untyped::{entries, list, plain, text},
};

/// A field holds a state if its name ends in one of these words.
const STATE_WORDS: [&str; 4] = ["phase", "state", "status", "health"];
/// A field whose name has one of these words is not about the present.
const HISTORY_WORDS: [&str; 8] = ["last", "retries", "previous", "history", "desired", "target", "deprecated", "old"];
const ERROR_FIELDS: [&str; 6] = ["error", "errors", "errorMessage", "failureMessage", "failureReason", "errorReason"];
const MESSAGE_FIELDS: [&str; 4] = ["message", "reason", "errorMessage", "description"];
/// An object passes through these phases only at its start.
const INITIAL_WORDS: [&str; 5] = ["new", "pending", "creating", "provisioning", "initializing"];

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Replicas {
    replicas: Option<u64>,
    ready_replicas: Option<u64>,
    available_replicas: Option<u64>,
}

/// `is_ready` says whether a condition reports that the object as a whole is ready.
pub fn findings(json: &Json, metadata: &ObjectMeta, is_ready: bool) -> Vec<Health> {
    let status = &json["status"];
    let mut findings = Vec::new();
    for (key, value) in entries(status).filter(|(key, _)| !is_history(key)) {
        if holds_state(key) && value.is_string() {
            let finding = state_finding(key, text(value), status, metadata);
            // A field such as `topicStatus` may be about one part, which does not show that the whole is healthy.
            let is_about_whole = STATE_WORDS.contains(&key.trim_start_matches("current").to_lowercase().as_str());
            findings.extend(finding.filter(|it| is_about_whole || it.verdict != Verdict::Healthy));
        }
        if let Some(says_ready) = value.as_bool().filter(|_| key == "ready") {
            let (verdict, cause) =
                if says_ready { (Verdict::Healthy, "is ready") } else { (Verdict::Progressing, "is not ready") };
            findings.push(Health::new(verdict, cause, &message_in(status)));
        }
        for (inner_key, inner) in entries(value).filter(|(key, _)| holds_state(key) && !is_history(key)) {
            let finding = state_finding(&format!("{key}.{inner_key}"), text(inner), value, metadata);
            // `health.status` is about the whole object. The state of a part counts only if it is bad.
            let is_about_whole = STATE_WORDS.contains(&key);
            findings.extend(finding.filter(|it| is_about_whole || (it.verdict == Verdict::Degraded && !is_ready)));
        }
    }
    if !is_ready {
        findings.extend(ERROR_FIELDS.iter().find_map(|field| error_finding(&status[field])));
    }
    findings.extend(replica_finding(json));
    findings
}

pub fn is_history(key: &str) -> bool {
    words::split(key).iter().any(|word| HISTORY_WORDS.contains(&word.as_str()))
}

fn holds_state(key: &str) -> bool {
    words::split(key).last().is_some_and(|word| STATE_WORDS.contains(&word.as_str()))
}

/// `parent` is the map that has the field.
fn state_finding(field: &str, state: &str, parent: &Json, metadata: &ObjectMeta) -> Option<Health> {
    let verdict = match words::meaning(state) {
        Some(Meaning::Error | Meaning::Unhealthy | Meaning::NegatedGood) => Verdict::Degraded,
        Some(Meaning::Suspension) => Verdict::Suspended,
        Some(Meaning::Progress) => Verdict::Progressing,
        Some(Meaning::Required | Meaning::Success) => Verdict::Healthy,
        None if state.eq_ignore_ascii_case("unknown") => Verdict::Unknown,
        None => return None,
    };
    // A phase has no time of its own. But at generation 1, an initial phase began at creation.
    let is_first_phase = metadata.generation <= 1 && INITIAL_WORDS.contains(&state.to_ascii_lowercase().as_str());
    let since = metadata.creation_timestamp.ms().filter(|_| is_first_phase);
    let detail = if verdict == Verdict::Healthy { String::new() } else { message_in(parent) };
    Some(Health::new(verdict, format!("reports {field} {state}"), &detail).since(since))
}

fn message_in(parent: &Json) -> String {
    MESSAGE_FIELDS.iter().map(|field| text(&parent[field])).find(|it| !it.is_empty()).unwrap_or_default().to_owned()
}

/// An error is a string, a map with a message, or a list of either.
fn error_finding(field: &Json) -> Option<Health> {
    let error = list(field).first().unwrap_or(field);
    let message = match error {
        Json::String(_) => plain(error),
        _ => message_in(error),
    };
    (!message.is_empty()).then(|| Health::new(Verdict::Degraded, "reports an error", &message))
}

fn replica_finding(json: &Json) -> Option<Health> {
    let status: Replicas = parse(&json["status"]);
    let ready = status.ready_replicas.or(status.available_replicas)?;
    let desired = parse::<Replicas>(&json["spec"]).replicas.or(status.replicas).filter(|desired| *desired > 0)?;
    let verdict = if ready < desired { Verdict::Progressing } else { Verdict::Healthy };
    Some(Health::new(verdict, format!("has {ready} of {desired} replicas ready"), ""))
}
