//! Every kind that has no module in [`builtin`](crate::builtin).
//!
//! A kind's rule, from a file of the [`RuleSet`], comes first. Where there is none, or none of its checks matches, the
//! general rule in `conventions` judges.

mod action;
mod conventions;
mod expression;
pub(crate) mod losses;
mod rule;
mod rule_file;
mod rule_set;
mod summary;

use serde::Deserialize;
use serde_json::Value as Json;

pub(crate) use self::rule::KindRule;
use self::rule::{RuleResult, TimedHealth};
pub use self::{
    action::{ActionRule, RuleAction},
    rule_set::RuleSet,
};
use crate::{
    Selector,
    builtin::{
        pod::{PodSpec, PodTemplate},
        route::Route,
        service::Backend,
    },
    health::{Health, HealthIssue, ReportedStatus, Verdict},
    meta::StringMap,
    parse,
    references::References,
    rules::Rules,
    summary::SummaryBuilder,
    traffic::MatchedRule,
    untyped,
};

pub struct CustomObject {
    /// Why the kind's rule could not be applied, with its file and line.
    pub rule_error: Option<String>,
    /// The health while no timed one holds.
    health: Health,
    rule_result: RuleResult,
    spec: CustomSpec,
    status: CustomStatus,
    pod_template: Option<PodTemplate>,
    /// Set for a route of the Gateway API.
    route: Option<Route>,
}

#[derive(Default, Deserialize)]
struct CustomSpec {
    selector: Selector,
}

#[derive(Default, Deserialize)]
struct CustomStatus {
    phase: String,
}

impl CustomObject {
    pub(crate) fn parse(resource: &str, json: &Json, rule: Option<&KindRule>) -> Self {
        let applied = rule.map(|rule| rule.apply(json)).transpose();
        let rule_error = applied.as_ref().err().cloned();
        let mut rule_result = applied.ok().flatten().unwrap_or_default();
        let health = match &rule_error {
            Some(error) => Health::new(Verdict::Unknown, "has a health rule that failed", error),
            None => rule_result.health.take().unwrap_or_else(|| conventions::judge(json)),
        };
        Self {
            rule_error,
            health: conventions::check_generation(health, json),
            rule_result,
            spec: parse(&json["spec"]),
            status: parse(&json["status"]),
            pod_template: untyped::template(json).map(parse),
            route: resource.ends_with("routes.gateway.networking.k8s.io").then(|| parse(json)),
        }
    }

    /// Returns the selector of the pods that its rule names, unless it is suspended or finished.
    pub fn active_pod_selector(&self) -> Option<&Selector> {
        self.rule_result.pod_selector.as_ref().filter(|selector| selector.to_query().is_some() && !self.is_inactive())
    }

    /// Returns the first time after `now` at which a check of its rule begins to match.
    pub(crate) fn next_timed_check(&self, now: i64) -> Option<i64> {
        self.rule_result.timed.iter().map(|timed| timed.from).filter(|from| *from > now).min()
    }

    /// `now` is in milliseconds since the epoch.
    pub fn health(&self, now: i64) -> &Health {
        let timed = self.rule_result.timed.iter().find(|timed| timed.from <= now);
        timed.map_or(&self.health, |timed| &timed.health)
    }
}

impl Rules for CustomObject {
    fn issues(&self, _: &ReportedStatus) -> Vec<HealthIssue> {
        let mut issues = Vec::new();
        // A timed check applies until the time of an earlier check arrives.
        let mut active_until = i64::MAX;
        for TimedHealth { from, health } in &self.rule_result.timed {
            let issue = health.issue().map(|issue| HealthIssue { since: issue.since.or(Some(*from)), ..issue });
            issues.extend(issue.map(|it| HealthIssue { active_from: it.active_from.max(*from), active_until, ..it }));
            active_until = active_until.min(*from);
        }
        issues.extend(self.health.issue().map(|issue| HealthIssue { active_until, ..issue }));
        issues
    }

    fn is_inactive(&self) -> bool {
        self.health.verdict == Verdict::Suspended || matches!(self.status.phase.as_str(), "Succeeded" | "Failed")
    }

    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        summary::summarize(self, summary);
    }

    fn pod_spec(&self) -> Option<&PodSpec> {
        self.pod_template.as_ref().map(|template| &template.spec)
    }

    fn pod_labels(&self) -> Option<&StringMap> {
        self.pod_template.as_ref().map(|template| &template.metadata.labels)
    }

    fn pod_selector(&self) -> Option<Selector> {
        Some(self.rule_result.pod_selector.as_ref().unwrap_or(&self.spec.selector).clone())
    }

    fn add_references(&self, references: &mut References) {
        for reference in &self.rule_result.references.0 {
            references.add(reference.resource, &Some(reference.name.clone()), reference.is_optional);
        }
        if let Some(route) = &self.route {
            route.add_references(references);
        }
    }

    fn backends(&self) -> Vec<Backend> {
        self.route.as_ref().map(Route::backends).unwrap_or_default()
    }

    fn matching_rules(&self, host: &str, path: &str) -> Vec<MatchedRule> {
        self.route.as_ref().map(|route| route.matching_rules(host, path)).unwrap_or_default()
    }
}
