//! One object: a sentence on its health, what matters of it, and its relations both ways.
//!
//! Each kind has a writer, which adds to a [`Page`].

mod access;
mod cluster;
mod config;
mod map;
mod network;
mod page;
mod pod;
mod storage;
mod workload;

use serde::Serialize;
use serde_json::Value as Json;
use tokio_util::sync::CancellationToken;

use self::page::Page;
use super::{
    Gauge, Link, Target, health,
    lens::{Lens, one, parse},
    references::{AUTOSCALERS, CLAIMS, INGRESSES},
    usage::Samples,
};
use crate::{
    object::{entries, plain},
    watch::Tone,
};

/// What matters of one object.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Summary {
    /// One sentence, in its `value`. Null for a kind that has no health, and until the object is there.
    pub health: Option<Fact>,
    /// Whether it was deleted. The rest is then how it last was.
    pub is_gone: bool,
    /// Its CPU and memory.
    pub gauges: Vec<Gauge>,
    /// Why those do not say what is in use.
    pub usage_note: Option<String>,
    /// The ways into an app. Each has four columns: Ingresses and routes, Services, workloads, pods.
    pub map: Vec<[Vec<Fact>; 4]>,
    /// The first has no title.
    pub chapters: Vec<Chapter>,
}

/// Facts that belong together.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Chapter {
    /// Its heading.
    pub title: String,
    /// Whether it is seldom needed.
    pub is_folded: bool,
    /// Whether its facts are objects, with their states.
    pub is_list: bool,
    /// 50 at most.
    pub facts: Vec<Fact>,
    /// How many more there are.
    pub more: usize,
    /// The table that has them all.
    pub link: Option<Link>,
}

/// One line of a summary.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Fact {
    /// What it is.
    pub name: String,
    /// It may have several lines.
    pub value: String,
    /// Whether that is good.
    pub tone: Tone,
    /// A time to show as an age beside it, in milliseconds since the epoch.
    pub at: Option<i64>,
    /// Where it leads.
    pub link: Option<Link>,
}

/// What one summary keeps from round to round.
#[derive(Default)]
pub struct Memory {
    last: Summary,
    uid: Option<String>,
    samples: Samples,
    server_token: Option<CancellationToken>,
}

pub fn answer(lens: &mut Lens, target: &Target, memory: &mut Memory) -> Summary {
    let sight = lens.see(one(target));
    let entry = sight.get(&target.key());
    let is_another = entry.is_some_and(|entry| entry.uid() != memory.uid);
    if is_another || memory.server_token.as_ref().is_some_and(CancellationToken::is_cancelled) {
        *memory = Memory {
            uid: entry.and_then(|entry| entry.uid()),
            server_token: lens.server_token(&target.context),
            ..Memory::default()
        };
    }
    let Some(entry) = entry else {
        // Relations would not be live any more.
        let chapters = memory.last.chapters.iter().filter(|it| !it.is_list).cloned().collect();
        return if sight.is_whole {
            Summary { is_gone: true, chapters, ..Summary::default() }
        } else {
            Summary::default()
        };
    };
    let object = parse(entry);
    let mut page = Page::new(lens, target, &object, &mut memory.samples);
    let write = match target.resource.as_str() {
        "pods" => pod::write,
        "deployments.apps"
        | "statefulsets.apps"
        | "daemonsets.apps"
        | "replicasets.apps"
        | "replicationcontrollers" => workload::write,
        "jobs.batch" => workload::job,
        "cronjobs.batch" => workload::cron_job,
        AUTOSCALERS => workload::autoscaler,
        "services" => network::service,
        INGRESSES => network::ingress,
        route if route.ends_with("routes.gateway.networking.k8s.io") => network::route,
        "nodes" => cluster::node,
        "events" | "events.events.k8s.io" => cluster::event,
        CLAIMS => storage::claim,
        "persistentvolumes" => storage::volume,
        "configmaps" => config::config_map,
        "secrets" => config::secret,
        "serviceaccounts" => access::account,
        "roles.rbac.authorization.k8s.io" | "clusterroles.rbac.authorization.k8s.io" => access::role,
        "rolebindings.rbac.authorization.k8s.io" | "clusterrolebindings.rbac.authorization.k8s.io" => access::binding,
        _ => any,
    };
    write(&mut page);
    memory.last = page.finish();
    memory.last.clone()
}

/// For a kind that has no writer of its own.
fn any(page: &mut Page<'_>) {
    let object = page.object;
    let is_plain = |value: &&Json| !value.is_object() && !value.is_array();
    for (part, title) in [("spec", "Spec"), ("status", "Status")] {
        page.chapter(title);
        for (key, value) in entries(&object[part]).filter(|(_, value)| is_plain(value)) {
            page.fact(&heading(key), plain(value));
        }
    }
    if health::can_be_judged(object) {
        page.health(Tone::Good, "Its conditions are good");
    } else if object["status"].is_object() || object["spec"].is_object() {
        page.health(Tone::Plain, "It does not say how it is doing");
    }
}

/// `Min ready seconds`, for `minReadySeconds`.
fn heading(key: &str) -> String {
    let (letters, mut words) = (key.chars().collect::<Vec<_>>(), String::new());
    for (at, letter) in letters.iter().enumerate() {
        let begins_a_word = at > 0 && letter.is_uppercase() && letters[at - 1].is_lowercase();
        if begins_a_word {
            words.push(' ');
        }
        match at {
            0 => words.extend(letter.to_uppercase()),
            _ if begins_a_word && letters.get(at + 1).is_some_and(|next| next.is_lowercase()) => {
                words.extend(letter.to_lowercase())
            }
            _ => words.push(*letter),
        }
    }
    words
}
