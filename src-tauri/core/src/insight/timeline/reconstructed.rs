//! Derives past moments from what a cluster still stores: container statuses, Events, revisions and managed fields.
//! None of this needs a timeline to have been open at the time.

use std::{cmp::Reverse, sync::Arc};

use kubetend_client::{KindList, Session, escape};
use kubetend_common::{Result, WatchRequest};
use kubetend_connections::watch::Entry;
use kubetend_kinds::{
    builtin::{event::Event, pod::Pod},
    parse,
    resources::PODS,
    untyped::{controller, entries, list, meta, plain, text, time},
};
use serde_json::Value as Json;

use super::{Moment, MomentKind};
use crate::{
    changes::{WorkloadRevision, diff},
    insight::{
        Release, Target,
        reader::{ClusterReader, FetchKey, parse_entry},
    },
};

const MAX_FIELDS_SHOWN: usize = 8;
/// The annotation that lists the numbers that a ReplicaSet had before it was used again.
const REVISION_HISTORY: &str = "deployment.kubernetes.io/revision-history";

/// Returns the last restart of each container of a pod.
pub fn restarts(context: &str, entry: &Entry) -> Vec<Moment> {
    let has_restarted = entry.json().is_some_and(|json| json.contains("\"lastState\":{\""));
    if !has_restarted {
        return Vec::new();
    }
    let pod: Pod = parse(&parse_entry(entry));
    let target = Target::new(context, PODS, &pod.metadata.namespace, &pod.metadata.name);
    let restarts = pod.last_restarts().into_iter();
    restarts
        .map(|restart| Moment::new(restart.at, MomentKind::Restart, target.clone(), "Pod", restart.description))
        .collect()
}

/// Returns the last occurrence of a Warning event.
pub fn warning(context: &str, kinds: &KindList, entry: &Entry) -> Option<Moment> {
    let event: Event = parse(&parse_entry(entry));
    let involved = event.involved_object();
    let resource = kinds.find_referenced(involved).map_or("", |kind| &kind.resource);
    let target = Target::new(context, resource, involved.namespace.as_deref().unwrap_or_default(), &involved.name);
    let mut description = format!("{}: {}", event.reason, event.message().trim());
    if let Some(times @ 2..) = event.count() {
        description += &format!(" ({times} times)");
    }
    Some(Moment::new(event.last_occurred_at()?, MomentKind::Warning, target, &involved.kind, description))
}

/// Parses a ReplicaSet or a ControllerRevision, and keeps only its metadata and its pod template.
pub fn parse_revision(entry: &Entry) -> Option<Arc<WorkloadRevision>> {
    let mut revision = WorkloadRevision::of(parse_entry(entry))?;
    revision.holder = serde_json::json!({ "metadata": revision.holder["metadata"] });
    Some(Arc::new(revision))
}

/// Returns every number that a revision is known to have had. A rollback gives an old revision a new number.
fn revision_numbers(revision: &WorkloadRevision) -> impl Iterator<Item = i64> {
    let earlier_numbers = text(&revision.holder["metadata"]["annotations"][REVISION_HISTORY]);
    earlier_numbers.split(',').filter_map(|number| number.parse().ok()).chain([revision.number])
}

fn owner_uid(revision: &WorkloadRevision) -> Option<&str> {
    controller(&revision.holder).map(|owner| text(&owner["uid"]))
}

fn created_at(revision: &WorkloadRevision) -> &str {
    meta(&revision.holder, "creationTimestamp")
}

/// Returns a moment for each of the newest `limit` revisions, with its diff from the revision that it replaced.
pub fn rollouts(context: &str, mut revisions: Vec<Arc<WorkloadRevision>>, limit: usize) -> Vec<Moment> {
    revisions.sort_by_cached_key(|revision| {
        (owner_uid(revision).map(str::to_owned), created_at(revision).to_owned(), revision_numbers(revision).min())
    });
    let mut newest_first: Vec<_> = (0..revisions.len()).collect();
    newest_first.sort_by_key(|index| Reverse((created_at(&revisions[*index]), *index)));
    newest_first
        .into_iter()
        .take(limit)
        .filter_map(|index| rollout(context, &revisions[index], &revisions[..index]))
        .collect()
}

/// Finds the revision that `revision` replaced when it was first used. A rollback may have given that one another
/// number since. `preceding` is sorted by owner, and then from old to new.
fn replaced_revision<'a>(
    revision: &WorkloadRevision,
    preceding: &'a [Arc<WorkloadRevision>],
) -> Option<&'a Arc<WorkloadRevision>> {
    let first_number = revision_numbers(revision).min();
    let mut older = preceding.iter().rev().take_while(|other| owner_uid(other) == owner_uid(revision));
    let had_previous_number =
        |other: &WorkloadRevision| revision_numbers(other).any(|number| number.checked_add(1) == first_number);
    older.clone().find(|other| had_previous_number(other)).or(older.next())
}

fn rollout(context: &str, revision: &WorkloadRevision, preceding: &[Arc<WorkloadRevision>]) -> Option<Moment> {
    let WorkloadRevision { number, template, holder } = revision;
    let owner = controller(holder)?;
    let at = time(&holder["metadata"]["creationTimestamp"])?;
    let kind = text(&owner["kind"]);
    let resource = format!("{}s.apps", kind.to_lowercase());
    let target = Target::new(context, &resource, meta(holder, "namespace"), text(&owner["name"]));

    let annotations = &holder["metadata"]["annotations"];
    let images: Vec<_> = list(&template["spec"]["containers"]).iter().map(|it| text(&it["image"])).collect();
    let cause = annotations["kubernetes.io/change-cause"].as_str().map(|it| format!(": {it}")).unwrap_or_default();
    let first_use = annotations[REVISION_HISTORY].as_str().map(|it| format!(" (first used at this time, as {it})"));
    let mut description =
        format!("Revision {number}{}, with {}{cause}", first_use.unwrap_or_default(), images.join(", "));
    // A rollback has no time, and so no moment of its own.
    let mut older = preceding.iter().rev().take_while(|other| owner_uid(other) == owner_uid(revision));
    if let Some(reused) = older.find(|other| Some(other.number) == number.checked_add(1)) {
        description += &format!(". Later rolled back, by revision {}", reused.number);
    }

    let replaced = replaced_revision(revision, preceding);
    let diff = replaced.map(|replaced| diff(Some(&replaced.template), Some(template))).unwrap_or_default();
    Some(Moment { diff, ..Moment::new(at, MomentKind::Rollout, target, kind, description) })
}

pub fn helm_revision(release: Release) -> Option<Moment> {
    let Release { context, namespace, name, revision, status, chart, version, at, .. } = release;
    let of_chart = if chart.is_empty() { String::new() } else { format!(" of {chart} {version}") };
    let target = Target::new(&context, "helm", &namespace, &name);
    let description = format!("Revision {revision}{of_chart}, now {status}");
    Some(Moment::new(at?, MomentKind::Helm, target, "Helm release", description))
}

/// Returns each field manager's last write to the objects of a request. The caches do not keep `managedFields`, so
/// this lists the objects' metadata whenever `version` changes.
pub fn last_writes(reader: &mut ClusterReader, request: &WatchRequest, version: u64) -> Vec<Moment> {
    let key = FetchKey::new(&request.context, &request.resource, &request.describe());
    let request = request.clone();
    let read = |session| async move { read_last_writes(&session, request).await };
    reader.fetch(key, version, read).map(Arc::unwrap_or_clone).unwrap_or_default()
}

pub async fn read_last_writes(session: &Session, request: WatchRequest) -> Result<Vec<Moment>> {
    let WatchRequest { context, resource, namespace, field_selector, .. } = request;
    let kind = session.resolve(&resource, false).await?;
    let selector = field_selector.unwrap_or_default();
    let path = format!("{}?fieldSelector={}", kind.list_path(namespace.as_deref()), escape(&selector));
    let response = session.list_metadata(&path).await?;
    let mut moments = Vec::new();
    for object in list(&response["items"]) {
        for managed_fields in list(&object["metadata"]["managedFields"]) {
            if let Some(at) = time(&managed_fields["time"])
                && let Some(description) = describe_write(managed_fields)
            {
                let target = Target::new(&context, &resource, meta(object, "namespace"), meta(object, "name"));
                moments.push(Moment::new(at, MomentKind::Write, target, &kind.kind, description));
            }
        }
    }
    Ok(moments)
}

/// Describes one entry of `managedFields`. Returns `None` for a write to the status, or one with no field to show.
fn describe_write(managed_fields: &Json) -> Option<String> {
    if managed_fields["subresource"] == "status" {
        return None;
    }
    let mut fields = Vec::new();
    collect_field_paths("", &managed_fields["fieldsV1"], &mut fields);
    fields.retain(|path| !path.contains("kubernetes.io/revision") && !path.contains("last-applied-configuration"));
    if fields.is_empty() {
        return None;
    }
    fields.sort_by_key(|path| {
        let is_often_changed = path.ends_with("image") || path.ends_with("replicas");
        (!is_often_changed, path.starts_with("metadata"))
    });
    let omitted = fields.len().saturating_sub(MAX_FIELDS_SHOWN);
    let more = if omitted > 0 { format!(" and {omitted} more") } else { String::new() };
    fields.truncate(MAX_FIELDS_SHOWN);
    Some(format!("{} last wrote to it, and owns {}{more}", text(&managed_fields["manager"]), fields.join(", ")))
}

/// Adds the path of each leaf of a `fieldsV1` tree to `paths`. For example, the keys `f:containers`,
/// `k:{"name":"app"}` and `f:image` become `containers[app].image`.
fn collect_field_paths(parent_path: &str, tree: &Json, paths: &mut Vec<String>) {
    for (key, subtree) in entries(tree).filter(|(key, _)| *key != ".") {
        let (prefix, name) = key.split_once(':').unwrap_or_default();
        let path = match (prefix, serde_json::from_str::<Json>(name)) {
            ("k", Ok(item_keys)) => {
                let values: Vec<_> = entries(&item_keys).map(|(_, value)| plain(value)).collect();
                format!("{parent_path}[{}]", values.join("/"))
            }
            _ if matches!(parent_path, "" | "spec.template.spec") => name.to_owned(),
            _ => format!("{parent_path}.{name}"),
        };
        if entries(subtree).next().is_none() {
            paths.push(path);
        } else {
            collect_field_paths(&path, subtree, paths);
        }
    }
}
