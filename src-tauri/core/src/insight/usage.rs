//! CPU and memory: what is used, against what is requested, allowed and there.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use serde::Serialize;
use serde_json::Value as Json;

use super::{
    Target, health,
    lens::{Lens, Memo, all, one, parse},
};
use crate::{
    model::{ErrorCode, WatchRequest, WatcherState},
    object::{list, plain, quantity, text, time},
    policy::ViewStops,
    registry::Registry,
    view::{Join, Joiner, ViewSource},
    watch::{Entry, Tone},
};

const RESOURCES: [&str; 2] = ["cpu", "memory"];
const MAX_SAMPLES: usize = 90;
const NO_METRICS: &str = "The cluster has no metrics API, so what is in use is not known";
/// The pods that hold a share of their node.
pub const UNFINISHED: &str = "status.phase!=Succeeded,status.phase!=Failed";

/// Cores and bytes.
pub type Amounts = [Option<f64>; 2];

/// CPU or memory of one pod or node.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Gauge {
    /// `CPU` or `Memory`.
    pub name: String,
    /// The figures, in words.
    pub text: String,
    /// What was in use at each reading since the summary was opened, oldest first.
    pub samples: Vec<f64>,
    /// The limit, or else the request, in the same unit.
    pub ceiling: Option<f64>,
}

fn amounts(map: &Json) -> Amounts {
    RESOURCES.map(|name| quantity(&plain(&map[name])))
}

fn sum(one: Amounts, other: Amounts) -> Amounts {
    [0, 1].map(|at| one[at].zip(other[at]).map(|(one, other)| one + other).or(one[at]).or(other[at]))
}

/// As the scheduler counts them. A pod with one container that has no limit has none.
pub fn of_pod(pod: &Json, which: &str) -> Amounts {
    let (spec, each) = (&pod["spec"], |container: &Json| amounts(&container["resources"][which]));
    let (sidecars, inits): (Vec<_>, Vec<_>) =
        list(&spec["initContainers"]).iter().partition(|it| it["restartPolicy"] == "Always");
    let running: Vec<_> = list(&spec["containers"]).iter().chain(sidecars).map(each).collect();
    let (total, own) = (running.iter().copied().fold([None; 2], sum), amounts(&spec["resources"][which]));
    let most = |at: usize| inits.iter().filter_map(|it| each(it)[at]).chain(total[at]).reduce(f64::max);
    [0, 1].map(|at| own[at].or(most(at).filter(|_| which == "requests" || running.iter().all(|it| it[at].is_some()))))
}

fn in_use(metrics: &Json) -> Amounts {
    list(&metrics["containers"]).iter().map(|it| amounts(&it["usage"])).fold(amounts(&metrics["usage"]), sum)
}

/// As `kubectl top` prints them.
fn written(at: usize, amount: Option<f64>) -> String {
    let write = |amount: f64| {
        if at == 0 {
            format!("{}m", (amount * 1000.0 - 1e-6).ceil().abs())
        } else {
            format!("{}Mi", (amount / 1048576.0).floor())
        }
    };
    amount.map(write).unwrap_or_default()
}

fn share(part: Option<f64>, whole: Option<f64>) -> String {
    part.zip(whole.filter(|it| *it > 0.0))
        .map(|(part, whole)| format!("{}%", (part / whole * 100.0 + 1e-9).floor()))
        .unwrap_or_default()
}

fn metrics_of(resource: &str) -> String {
    format!("{resource}.metrics.k8s.io")
}

/// Why there are no metrics. `None` also while that is not known yet.
fn absence(lens: &mut Lens, context: &str, resource: &str) -> Option<String> {
    let kinds = lens.kinds(context)?;
    if kinds.broken_groups.iter().any(|group| group == "metrics.k8s.io") {
        return Some("The metrics API is not answering, so what is in use is not known".into());
    }
    kinds.find(&metrics_of(resource)).is_none().then(|| NO_METRICS.into())
}

/// Readings, each with its time.
pub type Samples = VecDeque<(Option<i64>, Amounts)>;

/// `marks` are what the use is held against, the last being the ceiling. Also says why there is no use.
pub fn gauges(
    lens: &mut Lens,
    target: &Target,
    marks: [(&str, Amounts); 2],
    samples: &mut Samples,
) -> (Vec<Gauge>, Option<String>) {
    let sight = lens.see_if_served(one(&target.beside(&metrics_of(&target.resource), &target.name)));
    let metrics = sight.get(&target.key()).filter(|_| sight.is_whole).map(|entry| parse(entry));
    let reading = metrics.as_ref().map(|it| (time(&it["timestamp"]), in_use(it)));
    samples.extend(reading.filter(|it| samples.back() != Some(it)));
    samples.drain(..samples.len().saturating_sub(MAX_SAMPLES));
    let gauge = |at: usize| {
        let used =
            reading.and_then(|(_, amounts)| amounts[at]).map(|amount| format!("{} in use", written(at, Some(amount))));
        let others = marks
            .iter()
            .filter(|(_, amounts)| amounts[at].is_some())
            .map(|(what, amounts)| format!("{} {what}", written(at, amounts[at])));
        Gauge {
            name: ["CPU", "Memory"][at].into(),
            text: used.into_iter().chain(others).collect::<Vec<_>>().join(" · "),
            samples: samples.iter().filter_map(|(_, amounts)| amounts[at]).collect(),
            ceiling: marks[1].1[at].or(marks[0].1[at]),
        }
    };
    (
        [0, 1].map(gauge).into_iter().filter(|it| !it.text.is_empty()).collect(),
        absence(lens, &target.context, &target.resource),
    )
}

pub fn of_node(node: &Json) -> Amounts {
    amounts(&node["status"]["allocatable"])
}

pub fn total(pods: &[Json]) -> Amounts {
    pods.iter().map(|pod| of_pod(pod, "requests")).fold([Some(0.0); 2], sum)
}

pub fn joiner(registry: &Arc<Registry>, stops: ViewStops, subscriber: &str) -> Joiner {
    let (registry, subscriber) = (registry.clone(), format!("{subscriber}: usage"));
    Arc::new(move |resource, source, wake| {
        let resource = ["pods", "nodes"].into_iter().find(|it| *it == resource)?;
        let lens = Lens::new(&registry, stops.clone(), &subscriber, wake, &[]);
        let (memo, rows) = Default::default();
        Some(Box::new(Columns {
            lens,
            resource,
            source: source.clone(),
            memo,
            rows,
            has_metrics: false,
            note: None,
            has_stopped: false,
            is_new: true,
        }))
    })
}

/// What one entry says: a pod's requests and limits, a node's room, or a reading.
#[derive(Clone, Default)]
struct Figures {
    used: Amounts,
    requested: Amounts,
    /// A pod's limits, or a node's allocatable.
    ceiling: Amounts,
    node: Option<Arc<str>>,
    is_ailing: bool,
}

struct Columns {
    lens: Lens,
    resource: &'static str,
    source: ViewSource,
    memo: Memo<Figures>,
    rows: HashMap<Box<str>, Figures>,
    has_metrics: bool,
    note: Option<String>,
    has_stopped: bool,
    is_new: bool,
}

fn of_pod_entry(entry: &Entry) -> Figures {
    let pod = parse(entry);
    let node = Some(text(&pod["spec"]["nodeName"]).into());
    Figures { requested: of_pod(&pod, "requests"), ceiling: of_pod(&pod, "limits"), node, ..Figures::default() }
}

impl Join for Columns {
    fn advance(&mut self) -> bool {
        if !(self.lens.catch_up() | std::mem::take(&mut self.is_new)) {
            return false;
        }
        let Self { lens, resource, source, memo, rows, .. } = self;
        let (objects, metrics) =
            (lens.see(all(source, resource)), lens.see_if_served(all(source, &metrics_of(resource))));
        rows.clear();
        if *resource == "pods" {
            rows.extend(objects.entries().map(|entry| (entry.key().into(), memo.of(entry, of_pod_entry))));
        } else {
            let pods = lens.see(WatchRequest::new(&source.context, "pods").field_selector(UNFINISHED));
            let node = |entry: &Entry| {
                let node = parse(entry);
                Figures {
                    ceiling: of_node(&node),
                    is_ailing: health::of("nodes", &node).is_some(),
                    ..Figures::default()
                }
            };
            let requested = [pods.is_whole.then_some(0.0); 2];
            rows.extend(
                objects.entries().map(|entry| (entry.key().into(), Figures { requested, ..memo.of(entry, node) })),
            );
            for pod in pods.entries().map(|entry| memo.of(entry, of_pod_entry)) {
                if let Some(node) = pod.node.and_then(|name| rows.get_mut(&*name)).filter(|_| pods.is_whole) {
                    node.requested = sum(node.requested, pod.requested);
                }
            }
        }
        // A reading that is no longer renewed is not shown.
        for entry in metrics.entries().filter(|_| metrics.is_whole) {
            let reading = |entry: &Entry| Figures { used: in_use(&parse(entry)), ..Figures::default() };
            rows.entry(entry.key().into()).or_default().used = memo.of(entry, reading).used;
        }
        memo.sweep();
        self.has_metrics = lens.serves(&source.context, &metrics_of(resource)) == Some(true);
        let absent = absence(lens, &source.context, resource);
        let seen = lens.sweep();
        self.has_stopped = seen.iter().any(|it| it.status.state == WatcherState::Stopped);
        let failing = seen.into_iter().filter(|it| it.status.state != WatcherState::Live);
        let why = failing.filter_map(|it| match it.status.error {
            Some(error) if error.code == ErrorCode::Forbidden => Some(format!("You may not list {}", it.resource)),
            Some(error) => Some(format!("{} cannot be read: {error}", it.resource)),
            None => (it.status.state == WatcherState::Stopped)
                .then(|| format!("The watcher of {} was stopped", it.resource)),
        });
        self.note = Some(absent.into_iter().chain(why).collect::<Vec<_>>().join(". ")).filter(|it| !it.is_empty());
        true
    }

    fn columns(&self) -> Vec<&'static str> {
        match (self.resource, self.has_metrics) {
            ("pods", true) => vec!["CPU", "CPU/Request", "CPU/Limit", "Memory", "Mem/Request", "Mem/Limit"],
            ("pods", false) => vec!["CPU request", "CPU limit", "Mem request", "Mem limit"],
            (_, true) => vec!["CPU", "CPU used", "CPU requested", "Memory", "Mem used", "Mem requested"],
            (_, false) => vec!["CPU requested", "Mem requested"],
        }
    }

    fn cells(&self, key: &str) -> (Vec<String>, Tone) {
        let Figures { used, requested, ceiling, is_ailing, .. } = self.rows.get(key).cloned().unwrap_or_default();
        let cells = |at: usize| match (self.resource, self.has_metrics) {
            ("pods", true) => vec![written(at, used[at]), share(used[at], requested[at]), share(used[at], ceiling[at])],
            ("pods", false) => vec![written(at, requested[at]), written(at, ceiling[at])],
            (_, true) => vec![written(at, used[at]), share(used[at], ceiling[at]), share(requested[at], ceiling[at])],
            (_, false) => vec![share(requested[at], ceiling[at])],
        };
        ([0, 1].into_iter().flat_map(cells).collect(), if is_ailing { Tone::Bad } else { Tone::Plain })
    }

    fn note(&self) -> Option<String> {
        self.note.clone()
    }

    fn has_stopped(&self) -> bool {
        self.has_stopped
    }

    fn resume(&mut self) {
        self.lens.resume(None);
        self.is_new = true;
    }
}
