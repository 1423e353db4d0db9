//! What is kept of each object between rounds.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value as Json;

use crate::{
    insight::{
        health::{self, Ailment},
        references::{self, Reference},
    },
    object::{condition, controller, template, text, time},
    watch::Entry,
};

/// The little of an object that matters here.
pub struct Digest {
    /// When it changed, if that was seen.
    pub changed_at: Option<i64>,
    pub kind: String,
    pub ailment: Option<Ailment>,
    /// The kind and the name of its controller, with a ReplicaSet taken for its Deployment.
    pub owner: Option<(String, String)>,
    pub readiness: Option<(u64, u64)>,
    pub needs: Vec<Reference>,
    /// A Service's selector, or a workload's pods' labels.
    pub labels: Json,
    pub completed_at: Option<i64>,
    pub created_at: Option<i64>,
    pub is_judged: bool,
}

/// Most pods are well, and are told so without a tree of JSON.
fn is_plainly_well(pod: &str) -> bool {
    #[derive(Deserialize)]
    struct Pod<'a> {
        #[serde(borrow)]
        status: Status<'a>,
    }
    #[derive(Deserialize)]
    struct Status<'a> {
        #[serde(borrow)]
        conditions: Vec<Condition<'a>>,
    }
    #[derive(Deserialize)]
    struct Condition<'a> {
        r#type: &'a str,
        status: &'a str,
    }
    let has = |text: &str| memchr::memmem::find(pod.as_bytes(), text.as_bytes()).is_some();
    let is_ready = |pod: Pod<'_>| pod.status.conditions.iter().any(|it| (it.r#type, it.status) == ("Ready", "True"));
    has("\"controller\":true")
        && !has("\"lastState\":{\"")
        && !has("\"deletionTimestamp\"")
        && serde_json::from_str(pod).is_ok_and(is_ready)
}

pub fn digest(resource: &str, entry: &Entry, changed_at: Option<i64>) -> Option<Arc<Digest>> {
    let object: Json =
        serde_json::from_str(&entry.json().filter(|json| resource != "pods" || !is_plainly_well(json))?).ok()?;
    let owner = controller(&object).map(|owner| {
        let (hash, name) = (text(&object["metadata"]["labels"]["pod-template-hash"]), text(&owner["name"]));
        let deployment =
            name.strip_suffix(hash).and_then(|it| it.strip_suffix('-')).filter(|_| owner["kind"] == "ReplicaSet");
        deployment.map_or((text(&owner["kind"]).into(), name.into()), |name| ("Deployment".into(), name.into()))
    });
    let (readiness, ailment) = (health::readiness(&object), health::of(resource, &object));
    let is_over = matches!(text(&object["status"]["phase"]), "Succeeded" | "Failed")
        || resource == "jobs.batch" && object["status"]["active"].is_null();
    let is_idle = readiness.is_some_and(|(_, wanted)| wanted == 0) || object["spec"]["suspend"] == true || is_over;
    let needs = references::of(&object).into_iter().filter(|it| !it.is_optional && !is_idle);
    Some(Arc::new(Digest {
        kind: text(&object["kind"]).into(),
        needs: if resource == "pods" && owner.is_some() && ailment.is_none() { Vec::new() } else { needs.collect() },
        labels: match template(&object) {
            Some(pod) if resource != "pods" => pod["metadata"]["labels"].clone(),
            None if resource == "services" && object["spec"]["type"] != "ExternalName" => {
                object["spec"]["selector"].clone()
            }
            _ => Json::Null,
        },
        completed_at: time(&condition(&object, "Complete")["lastTransitionTime"])
            .or(time(&object["status"]["completionTime"])),
        created_at: time(&object["metadata"]["creationTimestamp"]),
        is_judged: health::can_be_judged(&object),
        changed_at,
        ailment,
        owner,
        readiness,
    }))
}
