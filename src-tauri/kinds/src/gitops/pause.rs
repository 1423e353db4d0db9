//! Pauses a GitOps object, and marks it so that any Kubetend can find and resume the pause.
//!
//! Flux has `spec.suspend`. An Application is paused by removing its automated sync, which the mark then keeps.

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::GitOpsObject;
use crate::{
    meta::ObjectMeta,
    parse,
    resources::{APPLICATIONS, HELM_RELEASES, KUSTOMIZATIONS},
    untyped::{list, set},
};

/// The key of the label by which pauses are listed, and of the annotation that holds the [`PauseMark`].
pub const PAUSE_KEY: &str = "kubetend/paused";
const MARK_VERSION: u64 = 1;
const AUTOMATED: [&str; 3] = ["spec", "syncPolicy", "automated"];
const IGNORED_DIFFERENCES: &str = "ignoreApplicationDifferences";

#[derive(Serialize, Deserialize)]
pub struct PauseMark {
    version: u64,
    /// An RFC 3339 timestamp.
    at: String,
    /// The objects that the user asked to pause, each by its title. A parent is paused for its children.
    #[serde(rename = "for")]
    pub paused_for: Vec<String>,
    /// An Application's `spec.syncPolicy.automated`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    automated: Option<Json>,
}

impl PauseMark {
    /// Returns `None` also if another tool has resumed the object and left the mark.
    pub fn of(object: &GitOpsObject) -> Option<Self> {
        serde_json::from_str(object.metadata().annotation(PAUSE_KEY)?).ok().filter(|_| !object.is_automatic())
    }

    /// In milliseconds since the epoch.
    pub fn time(&self) -> Option<i64> {
        self.at.parse().ok().map(jiff::Timestamp::as_millisecond)
    }

    fn write_to(&self, json: &mut Json) {
        set(json, &["metadata", "labels", PAUSE_KEY], Some("true".into()));
        set(json, &["metadata", "annotations", PAUSE_KEY], Some(json!(self).to_string().into()));
    }
}

pub fn is_marked(json: &Json) -> bool {
    json["metadata"]["annotations"][PAUSE_KEY].is_string()
}

fn mark_of(resource: &str, json: &Json) -> Option<PauseMark> {
    PauseMark::of(&GitOpsObject::parse(resource, json)?)
}

/// Pauses the object for the sake of `title`, which is its own title or a child's. `now` is an RFC 3339 timestamp.
pub fn pause(resource: &str, json: &mut Json, title: &str, now: &str) {
    let mut mark = mark_of(resource, json).unwrap_or_else(|| PauseMark {
        version: MARK_VERSION,
        at: now.into(),
        paused_for: Vec::new(),
        automated: json.pointer("/spec/syncPolicy/automated").cloned(),
    });
    if !mark.paused_for.iter().any(|it| it == title) {
        mark.paused_for.push(title.into());
    }
    mark.write_to(json);
    if resource == APPLICATIONS {
        set(json, &AUTOMATED, None);
    } else {
        set(json, &["spec", "suspend"], Some(true.into()));
    }
}

/// Resumes the object, whoever has suspended it. An Application without a mark is left as it is.
pub fn resume(resource: &str, json: &mut Json) {
    if resource != APPLICATIONS {
        set(json, &["spec", "suspend"], None);
    } else if let Some(mark) = mark_of(resource, json) {
        set(json, &AUTOMATED, mark.automated);
    }
    set(json, &["metadata", "labels", PAUSE_KEY], None);
    set(json, &["metadata", "annotations", PAUSE_KEY], None);
}

/// Notes that a parent is no longer paused for `titles`, and resumes it if it was paused for nothing else.
pub fn remove_pause_reasons(resource: &str, json: &mut Json, titles: &[String]) {
    let Some(mut mark) = mark_of(resource, json) else { return };
    mark.paused_for.retain(|it| !titles.contains(it));
    if mark.paused_for.is_empty() { resume(resource, json) } else { mark.write_to(json) }
}

/// Returns whether a parent that is not paused would resume `child` when it applies it again.
///
/// Flux applies server-side, so it leaves `spec.suspend` alone unless the child's manifest sets it.
pub fn would_resume(parent_resource: &str, child_resource: &str, child: &Json) -> bool {
    let manager = match parent_resource {
        KUSTOMIZATIONS => "kustomize-controller",
        HELM_RELEASES => "helm-controller",
        _ => return true,
    };
    let metadata: ObjectMeta = parse(&child["metadata"]);
    let applied = metadata.managed_fields.iter().find(|entry| entry.manager == manager && entry.operation == "Apply");
    !super::is_gitops(child_resource)
        || child_resource == APPLICATIONS
        || applied.is_none_or(|entry| entry.owns_spec_field("suspend"))
}

/// Returns whether an update is a step of a pause, or of its end. The parents are then paused too.
pub fn is_pause_step(before: &Json, after: &Json) -> bool {
    let mark = |object: &Json| object["metadata"]["annotations"][PAUSE_KEY].clone();
    mark(before) != mark(after) || before["spec"][IGNORED_DIFFERENCES] != after["spec"][IGNORED_DIFFERENCES]
}

/// Tells an ApplicationSet to leave the pause of one Application alone, or to stop doing so.
pub fn set_ignored_by_application_set(application_set: &mut Json, application: &str, is_ignored: bool) {
    let key = PAUSE_KEY.replace('/', "~1");
    let pointers =
        ["/spec/syncPolicy".into(), format!("/metadata/labels/{key}"), format!("/metadata/annotations/{key}")];
    let own_entry = json!({ "name": application, "jsonPointers": pointers });
    let mut entries = list(&application_set["spec"][IGNORED_DIFFERENCES]).to_vec();
    if entries.contains(&own_entry) == is_ignored {
        return;
    }
    entries.retain(|entry| *entry != own_entry);
    entries.extend(is_ignored.then_some(own_entry));
    set(application_set, &["spec", IGNORED_DIFFERENCES], (!entries.is_empty()).then(|| entries.into()));
}
