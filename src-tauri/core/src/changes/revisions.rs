//! The earlier pod templates of a workload: a Deployment's ReplicaSets, or ControllerRevisions.

use kubetend_client::{Session, escape};
use kubetend_common::Result;
use kubetend_kinds::{
    Selector,
    meta::LAST_APPLIED,
    parse,
    resources::{DEPLOYMENTS, WORKLOADS},
    untyped::{controller, list, meta, set, text, time},
};
use serde::Serialize;
use serde_json::Value as Json;

use super::{
    address::{Address, items},
    planner::{LiveObject, unsupported_kind},
    shown::diff,
};

const REVISION_ANNOTATION: &str = "deployment.kubernetes.io/revision";
/// The annotations that a rollback leaves as they are.
const KEPT_ANNOTATIONS: [&str; 6] = [
    REVISION_ANNOTATION,
    "deployment.kubernetes.io/desired-replicas",
    "deployment.kubernetes.io/max-replicas",
    "deployment.kubernetes.io/revision-history",
    "deprecated.deployment.rollback.to",
    LAST_APPLIED,
];

/// One revision of a workload.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Revision {
    /// What a rollback takes.
    pub number: i64,
    /// When its template was first used, in milliseconds since the epoch.
    pub created_at: Option<i64>,
    /// Those of its containers.
    pub images: Vec<String>,
    /// Its `kubernetes.io/change-cause`.
    pub cause: Option<String>,
    /// Whether the workload has this template now.
    pub current: bool,
    /// The hunks of a unified diff from the revision before it.
    pub diff: String,
}

pub struct WorkloadRevision {
    pub number: i64,
    pub template: Json,
    /// The ReplicaSet or the ControllerRevision that stores the revision.
    pub holder: Json,
}

impl WorkloadRevision {
    pub fn of(holder: Json) -> Option<Self> {
        let number = holder["revision"]
            .as_i64()
            .or_else(|| text(&holder["metadata"]["annotations"][REVISION_ANNOTATION]).parse().ok())?;
        let mut template = holder.pointer("/data/spec/template").or(holder.pointer("/spec/template"))?.clone();
        set(&mut template, &["$patch"], None);
        set(&mut template, &["metadata", "labels", "pod-template-hash"], None);
        Some(Self { number, template, holder })
    }

    fn is_current(&self, workload: &Json) -> bool {
        // Older servers write a template's time of creation as null, also into revisions that outlive them.
        let without_creation_time = |template: &Json| {
            let mut template = template.clone();
            set(&mut template, &["metadata", "creationTimestamp"], None);
            template
        };
        without_creation_time(&self.template) == without_creation_time(&workload["spec"]["template"])
    }

    pub(super) fn restore(&self, workload: &mut Json) {
        if self.is_current(workload) {
            return;
        }
        set(workload, &["spec", "template"], Some(self.template.clone()));
        if workload["kind"] == "Deployment" {
            let part = |object: &Json, kept: bool| {
                let all = object["metadata"]["annotations"].as_object().cloned().unwrap_or_default();
                all.into_iter().filter(move |(key, _)| KEPT_ANNOTATIONS.contains(&key.as_str()) == kept)
            };
            let annotations = part(workload, true).chain(part(&self.holder, false)).collect();
            set(workload, &["metadata", "annotations"], Some(annotations));
        }
    }
}

/// Returns a workload's selector, escaped for a query. It may match objects that are not the workload's.
pub(super) fn selector(workload: &Json) -> String {
    let selector: Selector = parse(&workload["spec"]["selector"]);
    escape(&selector.to_query().unwrap_or_default()).to_string()
}

/// Lists the revisions that the workload owns, newest first.
pub(super) async fn history(
    session: &Session,
    LiveObject { address, object }: &LiveObject,
) -> Result<Vec<WorkloadRevision>> {
    let holders = if address.is(&[DEPLOYMENTS]) { "replicasets" } else { "controllerrevisions" };
    let path =
        format!("{}?labelSelector={}", address.path_in_same_namespace("/apis/apps/v1", holders), selector(object));
    let is_its_own = |holder: &Json| controller(holder).is_some_and(|owner| owner["uid"] == meta(object, "uid"));
    let mut history: Vec<_> =
        items(session, &path).await?.into_iter().filter(is_its_own).filter_map(WorkloadRevision::of).collect();
    history.sort_by_key(|past| std::cmp::Reverse(past.number));
    Ok(history)
}

/// Lists a workload's revisions, newest first, each with its diff from the one before.
pub async fn revisions(session: &Session, address: Address, uid: Option<&str>) -> Result<Vec<Revision>> {
    if !address.is(&WORKLOADS) {
        return Err(unsupported_kind(&address, "rolled back"));
    }
    let live = LiveObject { object: address.require(address.find(session).await?, uid)?, address };
    let history = history(session, &live).await?;
    let revision = |(index, past): (usize, &WorkloadRevision)| Revision {
        number: past.number,
        created_at: time(&past.holder["metadata"]["creationTimestamp"]),
        images: list(&past.template["spec"]["containers"]).iter().map(|it| text(&it["image"]).to_owned()).collect(),
        cause: past.holder["metadata"]["annotations"]["kubernetes.io/change-cause"].as_str().map(str::to_owned),
        current: past.is_current(&live.object),
        diff: diff(history.get(index + 1).map(|earlier| &earlier.template), Some(&past.template)),
    };
    Ok(history.iter().enumerate().map(revision).collect())
}
