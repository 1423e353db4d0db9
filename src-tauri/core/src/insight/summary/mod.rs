//! Summarizes one object: a sentence on its health, its important fields, what it uses and what uses it.
//!
//! Each kind has a function that adds its facts to a [`SummaryBuilder`].

mod builder;
mod cluster;
mod config;
mod format;
mod network;
mod pod;
mod rbac;
mod storage;
mod traffic_map;
mod workload;

use kubetend_connections::watch::Tone;
use kubetend_kinds::object::{entries, plain};
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use self::{builder::SummaryBuilder, format::field_title};
use super::{
    Gauge, Link, Target, health,
    reader::{ClusterReader, parse_entry, single_object},
    references::{AUTOSCALERS, CLAIMS, INGRESSES},
    usage::Samples,
};

/// The health, important fields and relations of one object.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Summary {
    /// A fact whose `value` is one sentence. Null for a kind that has no health, and until the object has been read.
    pub health: Option<Fact>,
    /// Whether the object was deleted. The chapters then show its last state.
    pub is_gone: bool,
    /// Its CPU and memory.
    pub gauges: Vec<Gauge>,
    /// Why the gauges do not show what is in use.
    pub usage_note: Option<String>,
    /// The paths of traffic into an app. Each has four columns: Ingresses and routes, Services, workloads, pods.
    pub map: Vec<[Vec<Fact>; 4]>,
    /// The facts, in chapters. The first chapter has no title.
    pub chapters: Vec<Chapter>,
}

/// Facts that belong together.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Chapter {
    /// Its heading.
    pub title: String,
    /// Whether it is seldom needed, and so should start folded.
    pub is_folded: bool,
    /// Whether its facts are objects, with their states.
    pub is_list: bool,
    /// Its facts, 50 at most.
    pub facts: Vec<Fact>,
    /// How many facts were left out.
    pub more: usize,
    /// A link to the table that has all of the listed objects.
    pub link: Option<Link>,
}

/// One line of a summary.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Fact {
    /// Its label.
    pub name: String,
    /// Its text, which may have several lines.
    pub value: String,
    /// Whether the value is good or bad.
    pub tone: Tone,
    /// A time to show as an age beside it, in milliseconds since the epoch.
    pub at: Option<i64>,
    /// The object or table that it links to.
    pub link: Option<Link>,
}

/// What one summary keeps between rounds.
#[derive(Default)]
pub struct SummaryState {
    last_summary: Summary,
    uid: Option<String>,
    samples: Samples,
    server_token: Option<CancellationToken>,
}

pub fn answer(reader: &mut ClusterReader, target: &Target, state: &mut SummaryState) -> Summary {
    let snapshot = reader.watch(single_object(target));
    let entry = snapshot.get(&target.key());
    let is_new_object = entry.is_some_and(|entry| entry.uid() != state.uid);
    let is_new_server = state.server_token.as_ref().is_some_and(CancellationToken::is_cancelled);
    if is_new_object || is_new_server {
        *state = SummaryState {
            uid: entry.and_then(|entry| entry.uid()),
            server_token: reader.server_token(&target.context),
            ..SummaryState::default()
        };
    }
    let Some(entry) = entry else {
        if !snapshot.is_complete {
            return Summary::default();
        }
        // A deleted object keeps its last facts, but not its lists of related objects, which would no longer be live.
        let chapters = state.last_summary.chapters.iter().filter(|chapter| !chapter.is_list).cloned().collect();
        return Summary { is_gone: true, chapters, ..Summary::default() };
    };
    let object = parse_entry(entry);
    let mut builder = SummaryBuilder::new(reader, target, &object, &mut state.samples);
    let summarize = summarizer_for(&target.resource);
    summarize(&mut builder);
    state.last_summary = builder.finish();
    state.last_summary.clone()
}

fn summarizer_for(resource: &str) -> fn(&mut SummaryBuilder<'_>) {
    match resource {
        "pods" => pod::summarize_pod,
        "deployments.apps"
        | "statefulsets.apps"
        | "daemonsets.apps"
        | "replicasets.apps"
        | "replicationcontrollers" => workload::summarize_workload,
        "jobs.batch" => workload::summarize_job,
        "cronjobs.batch" => workload::summarize_cron_job,
        AUTOSCALERS => workload::summarize_autoscaler,
        "services" => network::summarize_service,
        INGRESSES => network::summarize_ingress,
        route if route.ends_with("routes.gateway.networking.k8s.io") => network::summarize_route,
        "nodes" => cluster::summarize_node,
        "events" | "events.events.k8s.io" => cluster::summarize_event,
        CLAIMS => storage::summarize_claim,
        "persistentvolumes" => storage::summarize_volume,
        "configmaps" => config::summarize_config_map,
        "secrets" => config::summarize_secret,
        "serviceaccounts" => rbac::summarize_service_account,
        "roles.rbac.authorization.k8s.io" | "clusterroles.rbac.authorization.k8s.io" => rbac::summarize_role,
        "rolebindings.rbac.authorization.k8s.io" | "clusterrolebindings.rbac.authorization.k8s.io" => {
            rbac::summarize_binding
        }
        _ => summarize_other_kind,
    }
}

/// Lists the scalar fields of the spec and the status.
fn summarize_other_kind(builder: &mut SummaryBuilder<'_>) {
    let object = builder.object;
    for (section, title) in [("spec", "Spec"), ("status", "Status")] {
        builder.start_chapter(title);
        let scalars = entries(&object[section]).filter(|(_, value)| !value.is_object() && !value.is_array());
        for (key, value) in scalars {
            builder.add_text(&field_title(key), plain(value));
        }
    }
    // `finish` replaces this sentence if the object has an issue.
    if health::reports_health(object) {
        builder.set_health(Tone::Good, "Its conditions are good");
    } else if object["status"].is_object() || object["spec"].is_object() {
        builder.set_health(Tone::Plain, "It does not say how it is doing");
    }
}
