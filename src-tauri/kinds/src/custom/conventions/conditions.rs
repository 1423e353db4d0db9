//! What the conditions of a status say, including the nested ones.

use serde_json::Value as Json;

use super::is_outdated;
use crate::{
    health::{
        Condition, Health, Polarity, Verdict,
        words::{self, Meaning},
    },
    parse,
    untyped::{entries, list, text},
};

/// The types that sum up the other conditions. The first one that an object has counts.
const OVERALL_TYPES: [&str; 4] = ["Ready", "Available", "Healthy", "Succeeded"];
/// These matter even if the object is ready, since it may be running on an earlier spec.
const COUNT_EVEN_IF_READY: [&str; 7] =
    ["Synced", "Healthy", "Available", "Accepted", "Programmed", "ResolvedRefs", "Reconciled"];
/// How many levels below the status nested conditions are looked for.
const MAX_DEPTH: usize = 3;

pub struct StatusConditions {
    own: Vec<Condition>,
    /// The conditions of the object's parts, each with the part's name, such as `listeners[https]`.
    nested: Vec<(String, Condition)>,
}

impl StatusConditions {
    pub fn of(status: &Json) -> Self {
        let mut nested = Vec::new();
        collect_nested(status, "", MAX_DEPTH, &mut nested);
        Self { own: newest_of_each_type(&status["conditions"]), nested }
    }

    fn overall(&self) -> Option<&Condition> {
        OVERALL_TYPES.iter().find_map(|wanted| self.own.iter().find(|it| it.r#type.eq_ignore_ascii_case(wanted)))
    }

    pub fn is_ready(&self) -> bool {
        self.overall().is_some_and(|overall| overall.value() == Some(true))
    }

    /// A controller may keep the conditions of a part that the spec no longer has. All of those are outdated.
    fn nested_of_current_parts(&self) -> impl Iterator<Item = &(String, Condition)> {
        let newest = self.nested.iter().map(|(_, condition)| condition.observed_generation).max().unwrap_or_default();
        let is_current =
            move |(_, condition): &(String, Condition)| !is_outdated(condition.observed_generation, newest);
        self.nested.chunk_by(|(a, _), (b, _)| a == b).filter(move |part| part.iter().any(is_current)).flatten()
    }

    pub fn findings(&self, generation: u64) -> Vec<Health> {
        let overall = self.overall();
        let is_ready = self.is_ready();
        let mut findings = Vec::from_iter(overall.and_then(|overall| finding(overall, false, generation)));
        for condition in self.own.iter().filter(|condition| Some(*condition) != overall) {
            let is_informational = condition.severity == "Info";
            let finding = finding(condition, is_ready, generation).filter(|_| !is_informational);
            // If there is an overall condition, only that can show health.
            findings.extend(finding.filter(|it| overall.is_none() || it.verdict != Verdict::Healthy));
        }
        for (part, condition) in self.nested_of_current_parts() {
            let Some(mut finding) = finding(condition, is_ready, generation) else { continue };
            finding.cause += &format!(" in {part}");
            // One part may be paused, or healthy, while the whole is not.
            match finding.verdict {
                Verdict::Suspended => {}
                Verdict::Healthy if !self.own.is_empty() => {}
                _ => findings.push(finding),
            }
        }
        findings
    }
}

/// `is_ready` says whether another condition reports that the object as a whole is ready.
fn finding(condition: &Condition, is_ready: bool, generation: u64) -> Option<Health> {
    let verdict = verdict(condition, is_ready)?;
    if verdict == Verdict::Healthy {
        let healthy = || Health::new(verdict, condition.cause(), "");
        return Some(super::outdated(condition.observed_generation, generation).unwrap_or_else(healthy));
    }
    // A condition without a time may have held for long, so it gets no grace period.
    let since = condition.last_transition_time.or(&condition.last_update_time).ms().unwrap_or(i64::MIN);
    // On a ready object, only a false condition can count as stuck.
    let can_be_stuck = !is_ready || condition.value() == Some(false);
    Some(Health::new(verdict, condition.cause(), &condition.detail()).since(can_be_stuck.then_some(since)))
}

fn verdict(condition: &Condition, is_ready: bool) -> Option<Verdict> {
    let reason = words::meaning(&condition.reason);
    let has_error = reason == Some(Meaning::Error);
    match (condition.polarity(), condition.value()) {
        (Polarity::Negative, Some(true)) => Some(Verdict::Degraded),
        (Polarity::Suspension, Some(true)) => Some(Verdict::Suspended),
        (Polarity::Negative | Polarity::Suspension, _) => None,
        (Polarity::Required, Some(true)) => Some(Verdict::Healthy),
        (Polarity::Required, _) => unmet_verdict(condition, reason, is_ready),
        (_, Some(false)) => has_error.then_some(Verdict::Degraded),
        _ if has_error && !is_ready => Some(Verdict::Degraded),
        // A Deployment, and each kind that copies it, stays `Progressing` with the reason `NewReplicaSetAvailable`.
        (Polarity::Progress, Some(true)) => {
            let last_word = words::meanings(&words::split(&condition.reason)).last().flatten();
            (!last_word.is_some_and(Meaning::is_good)).then_some(Verdict::Progressing)
        }
        // `Complete` is about the whole object, and `BackupComplete` is not.
        (Polarity::Positive, Some(true)) if words::split(&condition.r#type).len() == 1 => Some(Verdict::Healthy),
        _ => None,
    }
}

/// Judges a condition that should be true, and is false or unknown.
fn unmet_verdict(condition: &Condition, reason: Option<Meaning>, is_ready: bool) -> Option<Verdict> {
    let is_false = condition.value() == Some(false);
    let counts_even_if_ready = COUNT_EVEN_IF_READY.contains(&condition.r#type.as_str());
    let counts = if is_false {
        !is_ready || counts_even_if_ready
    } else {
        // A less common type may stay `Unknown` on a healthy object. Cilium's `IPsAvailable` does.
        !is_ready && (counts_even_if_ready || OVERALL_TYPES.contains(&condition.r#type.as_str()))
    };
    if !counts && reason != Some(Meaning::Error) {
        return None;
    }
    Some(match reason {
        _ if condition.severity == "Info" => Verdict::Progressing,
        Some(Meaning::Error | Meaning::Unhealthy) => Verdict::Degraded,
        Some(Meaning::Suspension) => Verdict::Suspended,
        Some(Meaning::Progress | Meaning::NegatedGood) => Verdict::Progressing,
        _ if is_false => Verdict::Degraded,
        _ => Verdict::Progressing,
    })
}

/// Some controllers append a condition instead of replacing it.
fn newest_of_each_type(conditions: &Json) -> Vec<Condition> {
    let mut newest = indexmap::IndexMap::<String, Condition>::new();
    for condition in list(conditions).iter().map(parse::<Condition>) {
        let known = newest.get(&condition.r#type);
        if known.is_none_or(|known| known.last_transition_time <= condition.last_transition_time) {
            newest.insert(condition.r#type.clone(), condition);
        }
    }
    newest.into_values().collect()
}

fn collect_nested(parent: &Json, path: &str, depth: usize, found: &mut Vec<(String, Condition)>) {
    if depth == 0 {
        return;
    }
    for (key, value) in entries(parent).filter(|(key, _)| *key != "conditions" && !super::fields::is_history(key)) {
        let parts = if value.is_object() { std::slice::from_ref(value) } else { list(value) };
        for (index, part) in parts.iter().enumerate().filter(|(_, part)| part.is_object()) {
            let part_path = match text(&part["name"]) {
                _ if value.is_object() => format!("{path}{key}"),
                "" => format!("{path}{key}[{index}]"),
                name => format!("{path}{key}[{name}]"),
            };
            found.extend(newest_of_each_type(&part["conditions"]).into_iter().map(|it| (part_path.clone(), it)));
            collect_nested(part, &format!("{part_path}."), depth - 1, found);
        }
    }
}
