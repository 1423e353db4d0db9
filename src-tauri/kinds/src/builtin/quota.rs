//! ResourceQuotas and LimitRanges.

use std::collections::BTreeSet;

use kubetend_common::text::count;
use serde::Deserialize;

use crate::{
    compute::quantity,
    health::Tone,
    meta::{ObjectMeta, StringMap},
    rules::Rules,
    summary::{
        Fact, SummaryBuilder,
        text::{FieldText, format_if_set, join_lines, join_non_empty},
    },
};

#[derive(Default, Deserialize)]
pub struct ResourceQuota {
    pub(super) metadata: ObjectMeta,
    spec: QuotaSpec,
    status: QuotaStatus,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct QuotaSpec {
    hard: StringMap,
    scopes: Vec<String>,
    scope_selector: ScopeSelector,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ScopeSelector {
    match_expressions: Vec<ScopeRequirement>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ScopeRequirement {
    scope_name: String,
    operator: String,
    values: Vec<String>,
}

#[derive(Default, Deserialize)]
struct QuotaStatus {
    used: StringMap,
}

impl ResourceQuota {
    /// Returns a fact for each resource. One that is used up has a warning.
    pub(super) fn usage_facts(&self) -> Vec<Fact> {
        let fact = |(resource, hard): (&String, &String)| {
            let Some(used) = self.status.used.get(resource) else {
                return Fact::new(resource, format!("{hard} (usage not reported yet)"));
            };
            let fact = Fact::new(resource, format!("{used} of {hard}"));
            let [used, hard] = [used, hard].map(|amount| quantity(amount).unwrap_or(0.0));
            let fact = fact.with_ratio(used, hard);
            if used > 0.0 && used >= hard { fact.with_tone(Tone::Warning) } else { fact }
        };
        self.spec.hard.iter().map(fact).collect()
    }
}

impl Rules for ResourceQuota {
    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        let describe = |it: &ScopeRequirement| join_non_empty(&[&it.scope_name, &it.operator, &it.values], " ");
        summary.add_text("Scopes", &self.spec.scopes);
        summary
            .add_text("Scope selector", &join_lines(self.spec.scope_selector.match_expressions.iter().map(describe)));
        let facts = self.usage_facts();
        let used_up: Vec<_> = facts.iter().filter(|it| it.tone == Tone::Warning).map(|it| it.name.clone()).collect();
        if used_up.is_empty() {
            summary.set_description(Tone::Plain, format!("Sets hard limits on {}", count(facts.len(), "resource")));
        } else {
            summary.set_description(Tone::Warning, format!("Used up: {}", used_up.to_text()));
        }
        summary.start_chapter("Resources");
        facts.into_iter().for_each(|fact| summary.add_fact(fact));
    }
}

#[derive(Default, Deserialize)]
pub struct LimitRange {
    pub(super) metadata: ObjectMeta,
    spec: LimitRangeSpec,
}

#[derive(Default, Deserialize)]
struct LimitRangeSpec {
    limits: Vec<Limits>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Limits {
    /// `Container`, `Pod` or `PersistentVolumeClaim`.
    r#type: String,
    min: StringMap,
    max: StringMap,
    default_request: StringMap,
    default: StringMap,
    max_limit_request_ratio: StringMap,
}

impl LimitRange {
    /// Adds a card for each type of object that it limits. `title` comes before the type.
    pub(super) fn add_cards(&self, summary: &mut SummaryBuilder<'_>, title: &str) {
        for limits in &self.spec.limits {
            summary.start_card(&format!("{title}{}", limits.r#type));
            let bounds = [
                ("Min {}", &limits.min),
                ("Max {}", &limits.max),
                ("Default request {}", &limits.default_request),
                ("Default limit {}", &limits.default),
                ("Max limit/request ratio {}", &limits.max_limit_request_ratio),
            ];
            let resources: BTreeSet<_> = bounds.iter().flat_map(|(_, amounts)| amounts.keys()).collect();
            for resource in resources {
                let lines = bounds.iter().map(|(label, amounts)| format_if_set(label, &amounts.get(resource)));
                summary.add_text(resource, &join_lines(lines.filter(|line| !line.is_empty())));
            }
        }
    }
}

impl Rules for LimitRange {
    fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        self.add_cards(summary, "");
    }
}
