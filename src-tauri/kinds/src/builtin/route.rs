//! The routes of the Gateway API.

use serde::Deserialize;

use super::service;
use crate::{
    meta::{ObjectMeta, ObjectReference},
    references::References,
    resources::{GATEWAYS, SERVICES},
    rules::Rules,
    summary::{
        Fact, SummaryBuilder, Target,
        text::{FieldText, format_if_set, join_lines, join_with_commas},
    },
    traffic::{MatchedRule, PathMatch, host_specificity},
};

#[derive(Default, Deserialize)]
pub struct Route {
    metadata: ObjectMeta,
    spec: RouteSpec,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct RouteSpec {
    hostnames: Vec<String>,
    parent_refs: Vec<ObjectReference>,
    rules: Vec<Rule>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Rule {
    matches: Vec<Match>,
    backend_refs: Vec<Backend>,
}

#[derive(Default, Deserialize)]
struct Match {
    path: Path,
}

#[derive(Default, Deserialize)]
struct Path {
    r#type: String,
    value: String,
}

impl Path {
    fn matcher(&self) -> PathMatch<'_> {
        match self.r#type.as_str() {
            "Exact" => PathMatch::Exact(&self.value),
            "RegularExpression" => PathMatch::Pattern(&self.value),
            _ => PathMatch::Prefix(&self.value),
        }
    }
}

#[derive(Default, Deserialize)]
struct Backend {
    /// Unset means a Service.
    kind: Option<String>,
    namespace: Option<String>,
    name: Option<String>,
    port: String,
    weight: String,
}

impl Rules for Route {
    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        summary.add_text("Hostnames", &self.spec.hostnames);
        for parent in &self.spec.parent_refs {
            let namespace = parent.namespace.as_ref().unwrap_or(&self.metadata.namespace);
            let context = &summary.target.context;
            let gateway = Target::new(context, GATEWAYS, namespace, &parent.name);
            summary.add_fact(Fact::new("Gateway", &parent.name).with_link(gateway));
        }
        summary.start_chapter("Rules");
        for rule in &self.spec.rules {
            let paths = join_with_commas(rule.matches.iter().map(|it| it.path.value.clone()));
            let backends = join_lines(rule.backend_refs.iter().map(describe_backend));
            summary.add_text(if paths.is_empty() { "All paths" } else { &paths }, &backends);
        }
        summary.add_backends();
    }

    fn add_references(&self, references: &mut References) {
        for backend in self.backends() {
            references.add(SERVICES, &Some(backend.service), false);
        }
    }

    fn backends(&self) -> Vec<service::Backend> {
        self.spec.rules.iter().flat_map(|rule| self.backends_of(rule)).collect()
    }

    /// It compares no headers, methods or query parameters.
    fn matching_rules(&self, host: &str, path: &str) -> Vec<MatchedRule> {
        let any_host = [String::new()];
        let hostnames = if self.spec.hostnames.is_empty() { &any_host[..] } else { &self.spec.hostnames };
        let by_host = hostnames.iter().filter_map(|pattern| Some((host_specificity(pattern, host)?, pattern)));
        let Some((of_host, pattern)) = by_host.max() else { return Vec::new() };
        let any_path = [Match::default()];
        let matched = |rule: &Rule| {
            let matches = if rule.matches.is_empty() { &any_path[..] } else { &rule.matches };
            let by_path = matches.iter().filter_map(|it| Some((it.path.matcher().specificity(path)?, &it.path.value)));
            let (of_path, value) = by_path.max()?;
            let description = format!("{pattern}{value}");
            Some(MatchedRule {
                specificity: (of_host, of_path),
                description,
                backends: self.backends_of(rule),
                tls_secret: None,
            })
        };
        self.spec.rules.iter().filter_map(matched).collect()
    }
}

impl Route {
    fn backends_of(&self, rule: &Rule) -> Vec<service::Backend> {
        let is_local_service = |backend: &&Backend| {
            let is_in_same_namespace = backend.namespace.as_ref().is_none_or(|it| *it == self.metadata.namespace);
            is_in_same_namespace && backend.kind.as_ref().is_none_or(|kind| kind == "Service")
        };
        let to_backend =
            |backend: &Backend| Some(service::Backend { service: backend.name.clone()?, port: backend.port.clone() });
        rule.backend_refs
            .iter()
            .filter(|backend| backend.weight != "0")
            .filter(is_local_service)
            .filter_map(to_backend)
            .collect()
    }
}

fn describe_backend(backend: &Backend) -> String {
    let port = format_if_set(":{}", &backend.port);
    let weight = format_if_set(", weight {}", &backend.weight);
    format!("{}{port}{weight}", backend.name.to_text())
}
