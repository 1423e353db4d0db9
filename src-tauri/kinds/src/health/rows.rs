//! Judges a table row by what comes with it, where the server's columns do not suffice.

use serde::Deserialize;
use serde_json::{Value as Json, json, value::RawValue};

use super::{Tone, Verdict};
use crate::{
    Object,
    builtin::workload::Workload,
    custom::{CustomObject, RuleSet},
    resources::{DEPLOYMENTS, EVENTS, EVENTS_V1, JOBS, PODS, is_custom, is_numerous},
};

/// What a table judges its rows by. Their metadata comes with them in any case.
#[derive(Clone, Copy, PartialEq)]
pub enum RowEvidence {
    ColumnsOnly,
    /// A Deployment that has passed its deadline, or is rolling out, may still have all of its pods ready.
    DeploymentStatus,
    /// A rule may read any field of a custom kind.
    Object,
}

impl RowEvidence {
    pub fn of(resource: &str) -> Self {
        match resource {
            DEPLOYMENTS => Self::DeploymentStatus,
            _ if is_custom(resource) && !is_numerous(resource) => Self::Object,
            _ => Self::ColumnsOnly,
        }
    }
}

/// What the tone of a row says about its object's verdict.
#[derive(Debug, PartialEq)]
pub enum RowVerdict {
    Known(Verdict),
    /// The row shows trouble, but the verdict depends on more, such as the object's pods or events.
    NeedsSummary,
    /// The row shows neither trouble nor health.
    NotShown,
}

impl RowVerdict {
    pub fn of(resource: &str, tone: Tone) -> Self {
        let shows_failure = resource == PODS || RowEvidence::of(resource) != RowEvidence::ColumnsOnly;
        match (tone, resource) {
            (Tone::Plain, _) | (_, EVENTS | EVENTS_V1) => Self::NotShown,
            (Tone::Good, _) | (Tone::Done, PODS) => Self::Known(Verdict::Healthy),
            // A Job's status column says whether it is complete or suspended.
            (Tone::Done, JOBS) => Self::NotShown,
            (Tone::Done, _) => Self::Known(Verdict::Suspended),
            (Tone::Bad, _) if shows_failure => Self::Known(Verdict::Degraded),
            (Tone::Bad | Tone::Warning, _) => Self::NeedsSummary,
        }
    }
}

/// Corrects the tone of a Deployment's columns by its status. It is never good, since a pod may be ready and still
/// restart again and again.
pub fn deployment_tone(column_tone: Tone, status: Json) -> Tone {
    let object = Object::parse(DEPLOYMENTS, &json!({ "status": status }));
    let is_paused = object.reported.condition("Progressing").is_some_and(|it| it.reason == "DeploymentPaused");
    match object.issues().first() {
        Some(issue) => issue.tone,
        None if column_tone != Tone::Good => column_tone,
        None if is_paused => Tone::Done,
        None if object.as_kind().is_some_and(Workload::has_old_pods) => Tone::Warning,
        None => Tone::Plain,
    }
}

/// The tone of a row, for a limited time.
#[derive(Debug, PartialEq)]
pub struct TimedTone {
    pub tone: Tone,
    /// When the same object may get another tone, in milliseconds since the epoch. `i64::MAX` means never.
    pub until: i64,
}

/// Judges an object of a custom kind as its summary does. If its verdict is unknown, its columns can still give a
/// warning.
pub fn custom_tone(rules: &RuleSet, resource: &str, json: &Json, column_tone: Tone, now: i64) -> TimedTone {
    let object = rules.parse_object(resource, json);
    let Some(custom) = object.as_kind::<CustomObject>() else {
        return TimedTone { tone: column_tone, until: i64::MAX };
    };
    // A failing pod or backend counts against the object, and a row cannot see those.
    let depends_on_others = custom.active_pod_selector().is_some() || !object.backends().is_empty();
    let tone = match custom.health(now).verdict {
        Verdict::Degraded => Tone::Bad,
        _ if object.metadata.is_being_deleted() => Tone::Warning,
        Verdict::Unknown if matches!(column_tone, Tone::Bad | Tone::Warning) => Tone::Warning,
        Verdict::Healthy if depends_on_others => Tone::Plain,
        verdict => verdict.tone(),
    };
    TimedTone { tone, until: custom.next_timed_check(now).unwrap_or(i64::MAX) }
}

/// Returns whether the node controller was the last to write a pod's Ready condition. It does so only to mark the pods
/// of a lost node as not ready. Their containers keep their last state, so the columns still say `1/1` and `Running`.
pub fn is_pod_on_lost_node(managed_fields: &str) -> bool {
    #[derive(Deserialize)]
    struct Entry<'a> {
        manager: &'a str,
        #[serde(default)]
        subresource: &'a str,
        #[serde(borrow, rename = "fieldsV1")]
        fields: &'a RawValue,
    }
    let owns_ready_status = |entry: &Entry<'_>| {
        let fields: Json = serde_json::from_str(entry.fields.get()).unwrap_or_default();
        !fields["f:status"]["f:conditions"][r#"k:{"type":"Ready"}"#]["f:status"].is_null()
    };
    // On most pods only the kubelet has written to a subresource, and those need not be parsed.
    if memchr::memmem::find_iter(managed_fields.as_bytes(), br#""subresource""#).nth(1).is_none() {
        return false;
    }
    let entries: Vec<Entry<'_>> = serde_json::from_str(managed_fields).unwrap_or_default();
    entries
        .iter()
        .any(|it| it.manager == "kube-controller-manager" && it.subresource == "status" && owns_ready_status(it))
}

#[cfg(test)]
mod tests {
    use super::{Tone::*, *};
    use crate::fixtures::yaml;

    #[test]
    fn a_row_has_a_verdict_only_if_its_evidence_decides_it() {
        use RowVerdict::*;
        for (resource, tone, expected) in [
            (PODS, Good, Known(Verdict::Healthy)),
            (PODS, Done, Known(Verdict::Healthy)),
            (PODS, Bad, Known(Verdict::Degraded)),
            (PODS, Warning, NeedsSummary),
            (DEPLOYMENTS, Plain, NotShown),
            (DEPLOYMENTS, Done, Known(Verdict::Suspended)),
            (DEPLOYMENTS, Warning, NeedsSummary),
            ("backups.demo.invalid", Bad, Known(Verdict::Degraded)),
            ("nodes", Bad, NeedsSummary),
            (JOBS, Done, NotShown),
            (EVENTS, Warning, NotShown),
        ] {
            assert_eq!(RowVerdict::of(resource, tone), expected, "{resource} with {tone:?}");
        }
    }

    #[test]
    fn a_deployment_with_all_pods_ready_is_judged_by_its_status_and_is_never_good() {
        for (status, expected) in [
            ("{replicas: 2, updatedReplicas: 2}", Plain),
            ("{replicas: 3, updatedReplicas: 1}", Warning),
            ("{replicas: 2}", Warning),
            ("{conditions: [{type: Progressing, status: 'False'}]}", Bad),
            ("{conditions: [{type: Progressing, status: Unknown, reason: DeploymentPaused}]}", Done),
        ] {
            assert_eq!(deployment_tone(Good, yaml(status)), expected, "{status}");
        }
    }

    #[test]
    fn a_custom_row_has_the_tone_of_its_verdict_until_its_next_timed_check() {
        let mut rules = RuleSet::default();
        let check = "{after: status.expiresAt, verdict: Degraded, cause: has expired}";
        let rule = format!("{{kinds: [Backup], health: [{check}], pods: spec.pods}}");
        rules.add_file("a.yaml", &format!("{{version: 1, group: demo.invalid, rules: [{rule}]}}"));
        let ready = "conditions: [{type: Ready, status: 'True'}]";
        for (fields, tone, until) in [
            (format!("status: {{{ready}}}"), Good, i64::MAX),
            (format!("status: {{{ready}, expiresAt: '1970-01-01T00:00:09Z'}}"), Good, 9000),
            (format!("status: {{{ready}, expiresAt: '1970-01-01T00:00:01Z'}}"), Bad, i64::MAX),
            (format!("status: {{{ready}}}, spec: {{pods: {{app: web}}}}"), Plain, i64::MAX),
            (
                format!("status: {{{ready}}}, metadata: {{deletionTimestamp: '1970-01-01T00:00:04Z'}}"),
                Warning,
                i64::MAX,
            ),
            ("spec: {suspend: true}".into(), Done, i64::MAX),
            ("spec: {}".into(), Warning, i64::MAX),
        ] {
            let object = yaml(&format!("{{kind: Backup, {fields}}}"));
            let judged = custom_tone(&rules, "backups.demo.invalid", &object, Warning, 5000);
            assert_eq!(judged, TimedTone { tone, until }, "{fields}");
        }
    }

    #[test]
    fn a_pod_is_on_a_lost_node_while_the_controller_owns_its_readiness() {
        for (manager, condition, expected) in [
            ("kube-controller-manager", "Ready", true),
            ("kube-controller-manager", "DisruptionTarget", false),
            ("kubelet", "Ready", false),
        ] {
            let conditions = json!({ format!(r#"k:{{"type":"{condition}"}}"#): { "f:status": {} } });
            let fields = json!({ "f:status": { "f:conditions": conditions } });
            let entry = |manager, fields| json!({ "manager": manager, "subresource": "status", "fieldsV1": fields });
            let entries = json!([entry("kubelet", json!({})), entry(manager, fields)]);
            assert_eq!(is_pod_on_lost_node(&entries.to_string()), expected, "{entries}");
        }
    }
}
