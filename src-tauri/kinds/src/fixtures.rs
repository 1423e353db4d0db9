//! Runs the test cases in the YAML files beside the kinds' modules.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use kubetend_kubeconfig::yaml::{documents, parse as parse_yaml};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::{
    Object,
    builtin::{
        node_disk::KubeletStats,
        secret::{Certificate, certificates},
    },
    custom::RuleSet,
    health::Verdict,
    meta::{ObjectReference, Time},
    reader::{ObjectKey, ObjectList, ObjectReader, Query},
    resources::EVENTS,
    summary::{Fact, Reader, ServedKind, Summary, Target, Usage, judge, summarize, text::join_non_empty},
};

/// The time at which every case is judged.
const NOW: &str = "2030-01-01T12:00:00Z";

/// One document of a file. An object that has no name or namespace is `shop/web`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    resource: String,
    object: Json,
    /// The other objects, by resource.
    #[serde(default)]
    cluster: BTreeMap<String, Vec<Json>>,
    /// For a node: its kubelet's `/stats/summary`.
    kubelet: Option<Json>,
    /// The object's own issue, as `Tone: cause`. If this is absent, it must have none.
    issue: Option<String>,
    /// When that issue began. If this is absent, it is not checked.
    since: Option<Time>,
    /// Whether Problems waits to see that issue last. If this is absent, it is not checked.
    transient: Option<bool>,
    /// The summary's sentence on health, as `Tone: sentence`. If this is absent, it must have none.
    health: Option<String>,
    /// The summary's verdict. It may be absent if its usual tone is the one in `health`, or if there is no verdict.
    verdict: Option<Verdict>,
    /// Some of the summary's facts, as `Chapter / Name: value`. The lanes of the traffic map are the chapter `Map`.
    /// A fact with a ratio ends in that, as `[50%]`.
    #[serde(default)]
    facts: Vec<String>,
}

/// An empty text gives null.
pub fn yaml(text: &str) -> Json {
    if text.is_empty() { Json::Null } else { parse_yaml(text).unwrap().to_json() }
}

/// Namespaces and field selectors are ignored, and every event is a Warning about every object.
impl ObjectReader for Case {
    fn list(&mut self, query: Query<'_>) -> ObjectList {
        let all = self.cluster.get(query.resource).into_iter().flatten();
        let is_mentioned =
            |json: &&Json| query.mentioning.is_none_or(|it| json.to_string().contains(&format!("\"{it}\"")));
        let mut objects: Vec<_> =
            all.filter(is_mentioned).map(|json| Arc::new(Object::parse(query.resource, json))).collect();
        objects.retain(|object| query.label_selector.as_ref().is_none_or(|it| it.matches(&object.metadata.labels)));
        objects.truncate(query.limit.unwrap_or(usize::MAX));
        ObjectList { objects, is_complete: true }
    }

    fn get(&mut self, key: ObjectKey<'_>) -> Option<Arc<Object>> {
        let objects = self.list(Query::in_namespace(key.resource, "")).objects;
        objects.into_iter().find(|object| object.metadata.name == key.name)
    }

    fn is_known_missing(&mut self, key: ObjectKey<'_>) -> bool {
        self.get(key).is_none()
    }

    fn warnings(&mut self, _: &Object) -> Vec<Arc<Object>> {
        self.list(Query::in_namespace(EVENTS, "")).objects
    }
}

impl Reader for Case {
    fn served_kind(&mut self, reference: &ObjectReference) -> Option<ServedKind> {
        let plural = format!("{}s", reference.kind.to_lowercase());
        let resource = self.cluster.keys().find(|resource| resource.starts_with(&plural))?;
        Some(ServedKind { resource: resource.clone(), is_namespaced: true })
    }

    fn usage(&mut self) -> Usage {
        Usage::default()
    }

    fn certificates(&mut self) -> Option<Arc<Vec<Certificate>>> {
        Some(Arc::new(certificates(&self.object)))
    }

    fn kubelet_stats(&mut self) -> Option<Arc<Result<KubeletStats, String>>> {
        Some(Arc::new(Ok(crate::parse(self.kubelet.as_ref()?))))
    }
}

fn yaml_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            files.extend(yaml_files(&path));
        } else if path.extension().is_some_and(|extension| extension == "yaml") {
            files.push(path);
        }
    }
    files
}

/// Returns each case with its file and line.
fn cases() -> Vec<(String, Case)> {
    let mut cases = Vec::new();
    for file in yaml_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")) {
        let documents = documents(&fs::read_to_string(&file).unwrap());
        for document in documents.unwrap_or_else(|error| panic!("{}: {error:?}", file.display())) {
            let place = format!("{}:{}", file.display(), document.line());
            let mut case = Case::deserialize(document.json).unwrap_or_else(|error| panic!("{place}: {error}"));
            for object in case.cluster.values_mut().flatten().chain([&mut case.object]) {
                for (field, default) in [("namespace", "shop"), ("name", "web")] {
                    if object["metadata"][field].is_null() {
                        object["metadata"][field] = default.into();
                    }
                }
            }
            cases.push((place, case));
        }
    }
    cases
}

fn fact_lines(summary: &Summary) -> Vec<String> {
    let line = |chapter: &str, fact: &Fact| {
        let ratio = fact.ratio.map(|ratio| format!(" [{:.0}%]", ratio * 100.0)).unwrap_or_default();
        let time = fact.at.map(|at| jiff::Timestamp::from_millisecond(at).unwrap().to_string());
        let value = time.filter(|_| fact.value.is_empty()).unwrap_or_else(|| fact.value.clone());
        format!("{}: {value}{ratio}", join_non_empty(&[&chapter, &fact.name], " / "))
    };
    let mut lines: Vec<_> = summary.gauges.iter().map(|gauge| format!("{}: {}", gauge.name, gauge.text)).collect();
    lines.extend(summary.map.iter().flatten().flatten().map(|fact| line("Map", fact)));
    lines
        .extend(summary.conditions.iter().map(|it| format!("Conditions / {}: {} {}", it.r#type, it.status, it.reason)));
    for chapter in &summary.chapters {
        lines.extend(chapter.facts.iter().map(|fact| line(&chapter.title, fact)));
    }
    lines
}

#[test]
fn every_case_gets_its_issue_and_its_summary() {
    let now = NOW.parse::<jiff::Timestamp>().unwrap().as_millisecond();
    let cases = cases();
    assert!(!cases.is_empty());
    let rules = RuleSet::default();
    let mut failures = Vec::new();
    for (place, mut case) in cases {
        let json = case.object.clone();
        let object = rules.parse_object(&case.resource, &json);
        let target = Target::of_object("test", &object);
        let summary = summarize(&mut case, &rules, &target, &json, now);
        let judged = judge(&mut case, &rules, &target, &json, now);
        let mut fail = |what: String| failures.push(format!("{place} ({}): {what}", case.name));

        let issue = object.active_issue(now).map(|issue| format!("{:?}: {}", issue.tone, issue.cause));
        if issue != case.issue {
            fail(format!("the issue is {issue:?}"));
        }
        let since = object.active_issue(now).and_then(|issue| issue.since);
        if case.since.as_ref().is_some_and(|expected| expected.ms() != since) {
            fail(format!("the issue began at {since:?}"));
        }
        let is_transient = object.active_issue(now).map(|issue| issue.is_often_transient);
        if case.transient.is_some() && case.transient != is_transient {
            fail(format!("whether the issue is often transient is {is_transient:?}"));
        }
        let health = summary.health.as_ref().map(|health| format!("{:?}: {}", health.tone, health.value));
        if health != case.health {
            fail(format!("the health is {health:?}"));
        }
        let has_usual_tone =
            summary.verdict.is_none_or(|it| summary.health.as_ref().is_some_and(|health| health.tone == it.tone()));
        if case.verdict.map_or(!has_usual_tone, |expected| summary.verdict != Some(expected)) {
            fail(format!("the verdict is {:?}", summary.verdict));
        }
        if judged.map(|status| status.verdict) != summary.verdict {
            fail(format!("without the facts, the health is {judged:?}"));
        }
        let lines = fact_lines(&summary);
        for missing in case.facts.iter().filter(|fact| !lines.contains(fact)) {
            fail(format!("{missing:?} is not among {lines:#?}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
