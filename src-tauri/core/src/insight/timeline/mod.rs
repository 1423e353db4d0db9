//! What has changed: what the cluster remembers, and what was seen while this was open.

mod diary;
mod remembered;

use std::sync::Arc;

pub use diary::Diary;
use serde::Serialize;

use super::{
    Answer, Answerer, Target, helm,
    lens::{Lens, Memo, Sight, all, one},
    references::{self, AUTOSCALERS, INGRESSES},
};
use crate::{
    changes::WORKLOADS,
    model::WatchRequest,
    object::{controller, meta, text},
    view::ViewSource,
};

const MAX_MOMENTS: usize = 300;
const MAX_NEEDS: usize = 10;
/// What people change by hand or by a pipeline.
const FOLLOWED: [&str; 8] =
    [WORKLOADS[0], WORKLOADS[1], WORKLOADS[2], "cronjobs.batch", "configmaps", "services", INGRESSES, AUTOSCALERS];

/// One thing that happened.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Moment {
    /// In milliseconds since the epoch.
    pub at: i64,
    /// How it is known.
    pub kind: MomentKind,
    /// What it happened to. For a gap, only the context is set. For a release, the resource is `helm`.
    pub target: Target,
    /// `Deployment web`.
    pub subject: String,
    /// What happened.
    pub text: String,
    /// The hunks of a unified diff, or `""`.
    pub diff: String,
}

/// Where a moment comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum MomentKind {
    /// A Warning event.
    Warning,
    /// A container's last restart.
    Restart,
    /// A revision of a workload, at the time when it was first used.
    Rollout,
    /// A change that was seen as it happened.
    Seen,
    /// A field manager's last write.
    Write,
    /// A revision of a Helm release.
    Helm,
    /// A time in which no change would have been seen.
    Gap,
}

impl Moment {
    fn new(at: i64, kind: MomentKind, target: Target, subject: &str, text: impl Into<String>) -> Self {
        let subject = format!("{subject} {}", target.name).trim().to_owned();
        Self { at, kind, target, subject, text: text.into(), diff: String::new() }
    }
}

/// What is looked at in one source.
#[derive(Default)]
struct Reach {
    followed: Vec<WatchRequest>,
    /// For one object: itself, and what it uses.
    objects: Vec<Target>,
    pods: Option<WatchRequest>,
    revisions: Vec<WatchRequest>,
    /// For one object: its uid, and the Helm release that it belongs to.
    only: Option<(String, String)>,
}

fn reach(lens: &mut Lens, source: &ViewSource, target: Option<&Target>) -> Reach {
    let holders = ["replicasets.apps", "controllerrevisions.apps"];
    let Some(target) = target else {
        let (followed, revisions) =
            (FOLLOWED.map(|it| all(source, it)).into(), holders.map(|it| all(source, it)).into());
        return Reach { followed, pods: Some(all(source, "pods")), revisions, ..Reach::default() };
    };
    let object = lens.object(target).unwrap_or_default();
    let needs = references::of(&object)
        .into_iter()
        .filter(|it| ["configmaps", "secrets"].contains(&it.resource))
        .take(MAX_NEEDS);
    let selected =
        |resource| references::selector(&object).map(|selector| all(source, resource).label_selector(selector));
    let holder = WORKLOADS.iter().position(|it| *it == target.resource).map(|at| holders[at.min(1)]);
    let release = text(&object["metadata"]["annotations"]["meta.helm.sh/release-name"]);
    let objects: Vec<_> =
        [target.clone()].into_iter().chain(needs.map(|it| target.beside(it.resource, &it.name))).collect();
    Reach {
        followed: objects.iter().map(one).collect(),
        objects,
        pods: if target.resource == "pods" { Some(one(target)) } else { selected("pods") },
        revisions: holder.and_then(selected).into_iter().collect(),
        only: Some((meta(&object, "uid").into(), release.into())),
    }
}

pub(super) fn answerer(diary: &Arc<Diary>, sources: Vec<ViewSource>, target: Option<Target>) -> Answerer {
    let mut readers: Vec<_> = sources.iter().map(|source| diary.reader(source, target.as_ref())).collect();
    let (mut single, mut pasts) = (Memo::default(), Memo::default());
    let diary = diary.clone();
    Box::new(move |lens| {
        let mut moments = Vec::new();
        for (source, reader) in sources.iter().zip(&mut readers) {
            let (context, Reach { followed, objects, pods, revisions, only }) =
                (&*source.context, reach(lens, source, target.as_ref()));
            let followed: Vec<_> = followed.into_iter().map(|request| (lens.see(request.clone()), request)).collect();
            moments.extend(reader.read(lens, &followed));
            moments.extend(diary.seen_elsewhere(reader, &objects));
            for (sight, request) in followed.iter().filter(|(sight, _)| sight.entries().next().is_some()) {
                moments.extend(remembered::writes(lens, request, reader.version_of(request, sight)));
            }

            let pods = pods.map(|request| lens.see(request)).unwrap_or_default();
            moments.extend(pods.entries().flat_map(|pod| single.of(pod, |pod| remembered::restarts(context, pod))));
            let holders: Vec<_> = revisions.into_iter().map(|request| lens.see(request)).collect();
            let mut history: Vec<_> =
                holders.iter().flat_map(Sight::entries).filter_map(|it| pasts.of(it, remembered::past)).collect();
            history.retain(|past| {
                only.as_ref().is_none_or(|(uid, _)| controller(&past.holder).is_some_and(|it| it["uid"] == **uid))
            });
            moments.extend(remembered::rollouts(context, history, MAX_MOMENTS));

            let is_near = |it: &Target| {
                let is_among = |sight: &Sight| sight.get(&it.key()).is_some();
                target
                    .as_ref()
                    .is_none_or(|target| target.name == it.name || is_among(&pods) || holders.iter().any(is_among))
            };
            let events = lens.see(all(source, "events").field_selector("type=Warning"));
            let kinds = lens.kinds(context).unwrap_or_default();
            let warnings = events
                .entries()
                .filter(|_| !kinds.kinds.is_empty())
                .flat_map(|it| single.of(it, |it| remembered::warning(context, &kinds, it)));
            moments.extend(warnings.filter(|it| is_near(&it.target)));

            if only.as_ref().is_none_or(|(_, release)| !release.is_empty()) {
                let records = helm::records(lens, source);
                let own = records
                    .entries()
                    .filter(|it| only.as_ref().is_none_or(|(_, release)| it.label("name") == Some(release)));
                moments.extend(
                    own.enumerate()
                        .filter_map(|(index, it)| remembered::release(helm::release(lens, context, it, index < 50))),
                );
            }
        }
        single.sweep();
        pasts.sweep();
        moments.sort_by(|a, b| (b.at, a.kind, &a.target).cmp(&(a.at, b.kind, &b.target)));
        let total = moments.len();
        moments.truncate(MAX_MOMENTS);
        Answer::Timeline { moments, total }
    })
}
