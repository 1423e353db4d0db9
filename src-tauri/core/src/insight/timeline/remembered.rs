//! What a cluster remembers of its past, with nothing having recorded it.

use std::sync::Arc;

use serde_json::Value as Json;

use super::{Moment, MomentKind};
use crate::{
    changes::{Past, diff},
    cluster::{KindList, Session, escape},
    insight::{
        Release, Target, health,
        lens::{Lens, parse},
    },
    model::WatchRequest,
    object::{containers, controller, entries, list, meta, number, plain, text, time},
    util::count,
    watch::Entry,
};

const MAX_FIELDS: usize = 8;

fn target(context: &str, resource: &str, object: &Json) -> Target {
    Target::new(context, resource, meta(object, "namespace"), meta(object, "name"))
}

pub fn restarts(context: &str, entry: &Entry) -> Vec<Moment> {
    let Some(pod) = entry.json().filter(|json| json.contains("\"lastState\":{\"")).map(|_| parse(entry)) else {
        return Vec::new();
    };
    let restart = |status: &Json| {
        let (end, container) =
            (&status["lastState"]["terminated"], containers(&pod).find(|it| it["name"] == status["name"])?);
        let times = count(number(&status["restartCount"]) as usize, "restart");
        let what = format!("{} {} ({times} in all)", text(&status["name"]), health::exit(container, end));
        Some(Moment::new(time(&end["finishedAt"])?, MomentKind::Restart, target(context, "pods", &pod), "Pod", what))
    };
    ["initContainerStatuses", "containerStatuses"]
        .into_iter()
        .flat_map(|field| list(&pod["status"][field]))
        .filter_map(restart)
        .collect()
}

pub fn warning(context: &str, kinds: &KindList, entry: &Entry) -> Vec<Moment> {
    let event = parse(entry);
    let (about, times) = (&event["involvedObject"], number(&event["count"]).max(number(&event["series"]["count"])));
    let moments = [
        &event["series"]["lastObservedTime"],
        &event["lastTimestamp"],
        &event["eventTime"],
        &event["metadata"]["creationTimestamp"],
    ];
    let resource = kinds.of_object(about).map_or("", |kind| &kind.resource);
    let target = Target::new(context, resource, text(&about["namespace"]), text(&about["name"]));
    let often = if times > 1 { format!(" ({times} times)") } else { String::new() };
    let what = format!("{}: {}{often}", text(&event["reason"]), text(&event["message"]).trim());
    moments
        .into_iter()
        .find_map(time)
        .map(|at| Moment::new(at, MomentKind::Warning, target, text(&about["kind"]), what))
        .into_iter()
        .collect()
}

pub fn past(entry: &Entry) -> Option<Arc<Past>> {
    let mut past = Past::of(parse(entry))?;
    past.holder = serde_json::json!({ "metadata": past.holder["metadata"] });
    Some(Arc::new(past))
}

/// Every number that a revision is known to have had.
fn numbers(past: &Past) -> impl Iterator<Item = i64> {
    let before = text(&past.holder["metadata"]["annotations"]["deployment.kubernetes.io/revision-history"]);
    before.split(',').filter_map(|it| it.parse().ok()).chain([past.number])
}

/// The newest `most`.
pub fn rollouts(context: &str, mut history: Vec<Arc<Past>>, most: usize) -> Vec<Moment> {
    let owner = |past: &Past| controller(&past.holder).map(|it| text(&it["uid"]).to_owned());
    history.sort_by_cached_key(|it| (owner(it), meta(&it.holder, "creationTimestamp").to_owned(), numbers(it).min()));
    // What it replaced when it was first used. A rollback has since given that another number.
    let earlier = |at: usize| {
        let first = numbers(&history[at]).min();
        let mut older = history[..at].iter().rev().take_while(|it| owner(it) == owner(&history[at]));
        older.clone().find(|it| numbers(it).any(|number| number.checked_add(1) == first)).or(older.next())
    };
    let mut order: Vec<_> = (0..history.len()).collect();
    order.sort_by_key(|at| std::cmp::Reverse((meta(&history[*at].holder, "creationTimestamp"), *at)));
    let moment = |at: usize| {
        let (Past { number, template, holder }, owner) = (&*history[at], controller(&history[at].holder)?);
        let (kind, notes) = (text(&owner["kind"]), &holder["metadata"]["annotations"]);
        let target = Target::new(
            context,
            &format!("{}s.apps", kind.to_lowercase()),
            meta(holder, "namespace"),
            text(&owner["name"]),
        );
        let images: Vec<_> = list(&template["spec"]["containers"]).iter().map(|it| text(&it["image"])).collect();
        let cause = notes["kubernetes.io/change-cause"].as_str().map(|it| format!(": {it}")).unwrap_or_default();
        let again = notes["deployment.kubernetes.io/revision-history"]
            .as_str()
            .map(|it| format!(" (first used at this time, as {it})"));
        let what = format!("Revision {number}{}, with {}{cause}", again.unwrap_or_default(), images.join(", "));
        let diff = earlier(at).map(|earlier| diff(Some(&earlier.template), Some(template))).unwrap_or_default();
        Some(Moment {
            diff,
            ..Moment::new(time(&holder["metadata"]["creationTimestamp"])?, MomentKind::Rollout, target, kind, what)
        })
    };
    order.into_iter().take(most).filter_map(moment).collect()
}

pub fn release(release: Release) -> Option<Moment> {
    let Release { context, namespace, name, revision, status, chart, version, at, .. } = release;
    let of = if chart.is_empty() { String::new() } else { format!(" of {chart} {version}") };
    let target = Target::new(&context, "helm", &namespace, &name);
    Some(Moment::new(at?, MomentKind::Helm, target, "Helm release", format!("Revision {revision}{of}, now {status}")))
}

/// Each field manager's last write. The caches do not keep these.
pub fn writes(lens: &mut Lens, request: &WatchRequest, version: u64) -> Vec<Moment> {
    let WatchRequest { context, resource, namespace, field_selector, .. } = request.clone();
    let read = |session: Session| async move {
        let kind = session.resolve(&resource, false).await?;
        let path = format!(
            "{}?fieldSelector={}",
            kind.path_in(namespace.as_deref()),
            escape(&field_selector.unwrap_or_default())
        );
        let write = |object: &Json, entry: &Json| {
            let mut fields = Vec::new();
            leaves("", &entry["fieldsV1"], &mut fields);
            fields.retain(|it| !it.contains("kubernetes.io/revision") && !it.contains("last-applied-configuration"));
            // What people mostly change comes first.
            fields.sort_by_key(|it| {
                (!["image", "replicas"].iter().any(|end| it.ends_with(end)), it.starts_with("metadata"))
            });
            let more = fields
                .len()
                .checked_sub(MAX_FIELDS + 1)
                .map(|more| format!(" and {} more", more + 1))
                .unwrap_or_default();
            fields.truncate(MAX_FIELDS);
            let what = format!("{} last wrote to it, and owns {}{more}", text(&entry["manager"]), fields.join(", "));
            let at = time(&entry["time"]).filter(|_| entry["subresource"] != "status" && !fields.is_empty())?;
            Some(Moment::new(at, MomentKind::Write, target(&context, &resource, object), &kind.kind, what))
        };
        let objects = session.metadata(&path).await?;
        let each = list(&objects["items"])
            .iter()
            .flat_map(|it| list(&it["metadata"]["managedFields"]).iter().filter_map(|entry| write(it, entry)));
        Ok(each.collect::<Vec<_>>())
    };
    lens.fetch([&request.context, &request.resource, &request.describe()], version, read)
        .map(Arc::unwrap_or_clone)
        .unwrap_or_default()
}

/// `containers[app].image`, for `f:containers`, `k:{"name":"app"}`, `f:image`.
fn leaves(path: &str, tree: &Json, found: &mut Vec<String>) {
    for (key, inner) in entries(tree).filter(|(key, _)| *key != ".") {
        let (kind, name) = key.split_once(':').unwrap_or_default();
        let path = match (kind, serde_json::from_str::<Json>(name)) {
            ("k", Ok(keys)) => {
                format!("{path}[{}]", entries(&keys).map(|(_, it)| plain(it)).collect::<Vec<_>>().join("/"))
            }
            _ if matches!(path, "" | "spec.template.spec") => name.to_owned(),
            _ => format!("{path}.{name}"),
        };
        if entries(inner).next().is_none() { found.push(path) } else { leaves(&path, inner, found) }
    }
}
