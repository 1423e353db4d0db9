//! The summary of one object: a sentence on its health, its important fields, what it uses and what uses it.
//!
//! Each kind adds its facts to a `SummaryBuilder`, in `Rules::summarize`.

mod builder;
mod gauge;
mod reader;
mod related;
mod target;
pub(crate) mod text;
mod traffic_map;

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value as Json;

use self::builder::Detail;
pub(crate) use self::builder::SummaryBuilder;
pub use self::{
    gauge::{Gauge, Thresholds},
    reader::{Reader, ServedKind, Usage},
    target::{Link, Target},
};
use crate::{
    custom::{RuleAction, RuleSet},
    health::{HealthStatus, Tone, Verdict},
    meta::Time,
};

const MAX_VALUE_BYTES: usize = 4000;
const MAX_LARGE_INTEGERS: usize = 100;
/// JavaScript's `Number.MAX_SAFE_INTEGER`.
const MAX_SAFE_INTEGER: i128 = (1 << 53) - 1;

/// The health, important fields and relations of one object.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Summary {
    /// A fact whose `value` is one sentence, and maybe the cluster's own message on further lines. Null for a kind that has no health, and until the object has been read.
    pub health: Option<Fact>,
    /// The verdict that `health` explains. Null for a kind that has no health, such as a ConfigMap.
    pub verdict: Option<Verdict>,
    /// Whether the object was deleted. The chapters then show its last state.
    pub is_gone: bool,
    /// The label selector of its pods, if it lists any.
    pub pod_selector: Option<String>,
    /// Its CPU and memory.
    pub gauges: Vec<Gauge>,
    /// Why the gauges do not show what is in use.
    pub usage_note: Option<String>,
    /// The paths of traffic into an app. Each has four columns: Ingresses and routes, Services, workloads, pods.
    pub map: Vec<[Vec<Fact>; 4]>,
    /// The conditions of its status, 50 at most.
    pub conditions: Vec<ConditionRow>,
    /// Whether its kind has no summary of its own. The chapters then leave out most of the object's fields.
    pub is_generic: bool,
    /// For a Secret: the size of each value in bytes, by its key. It is empty for a caller that may not reveal Secrets.
    pub value_sizes: BTreeMap<String, usize>,
    /// The object's integers that JavaScript rounds, as exact text. It has 100 at most.
    pub large_integers: Vec<String>,
    /// The actions that the rule files offer for it now.
    pub actions: Vec<RuleAction>,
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
    /// What its facts are.
    pub layout: ChapterLayout,
    /// Its facts, 50 at most.
    pub facts: Vec<Fact>,
    /// How many facts were left out.
    pub more: usize,
    /// A link to the table that has all of the listed objects.
    pub link: Option<Link>,
}

/// How a chapter is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum ChapterLayout {
    /// Fields of the object.
    Fields,
    /// Fields of one of its parts, such as a container or a webhook.
    Card,
    /// Other objects, with their states.
    List,
}

/// One condition of an object's status.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ConditionRow {
    /// Such as `Ready`.
    pub r#type: String,
    /// `True`, `False` or `Unknown`.
    pub status: String,
    /// The controller's reason, or `""`.
    pub reason: String,
    /// The controller's message, or `""`.
    pub message: String,
    /// Whether this status is good or bad for this type.
    pub tone: Tone,
    /// Its last transition, in milliseconds since the epoch.
    pub at: Option<i64>,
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
    /// For an amount with a limit, their ratio, which may exceed 1.
    pub ratio: Option<f64>,
}

impl Chapter {
    pub(crate) fn new(title: impl Into<String>, facts: Vec<Fact>) -> Self {
        Self { title: title.into(), is_folded: false, layout: ChapterLayout::Fields, facts, more: 0, link: None }
    }
}

impl Fact {
    pub(crate) fn new(name: &str, value: impl Into<String>) -> Self {
        Self { name: name.into(), value: truncate(value.into()), tone: Tone::Plain, at: None, link: None, ratio: None }
    }

    /// A limit of zero gives no ratio.
    pub(crate) fn with_ratio(self, amount: f64, limit: f64) -> Self {
        Self { ratio: Some(amount / limit).filter(|ratio| ratio.is_finite()), ..self }
    }

    pub(crate) fn with_tone(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }

    pub(crate) fn with_link(self, target: Target) -> Self {
        Self { link: Some(target.into()), ..self }
    }

    pub(crate) fn with_time(self, time: &Time) -> Self {
        Self { at: time.ms(), ..self }
    }
}

fn truncate(value: String) -> String {
    if value.len() <= MAX_VALUE_BYTES {
        return value;
    }
    format!("{}…", &value[..value.floor_char_boundary(MAX_VALUE_BYTES)])
}

/// Summarizes `json`, which is the object that `target` names. `now` is in milliseconds since the epoch.
pub fn summarize(reader: &mut dyn Reader, rules: &RuleSet, target: &Target, json: &Json, now: i64) -> Summary {
    let object = rules.parse_object(&target.resource, json);
    let summary = SummaryBuilder::new(reader, target, &object, json, now, Detail::Full).build();
    Summary { large_integers: large_integers(json), actions: rules.offered_actions(&target.resource, json), ..summary }
}

fn large_integers(json: &Json) -> Vec<String> {
    let mut found = Vec::new();
    let mut pending = vec![json];
    while let Some(value) = pending.pop() {
        match value {
            Json::Object(fields) => pending.extend(fields.values()),
            Json::Array(items) => pending.extend(items),
            Json::Number(number) if number.as_i128().is_some_and(|it| it.abs() > MAX_SAFE_INTEGER) => {
                found.push(number.to_string());
            }
            _ => {}
        }
    }
    found.truncate(MAX_LARGE_INTEGERS);
    found
}

/// Returns the health that [`summarize`] gives, without reading what only the summary's facts need.
pub fn judge(reader: &mut dyn Reader, rules: &RuleSet, target: &Target, json: &Json, now: i64) -> Option<HealthStatus> {
    let object = rules.parse_object(&target.resource, json);
    let summary = SummaryBuilder::new(reader, target, &object, json, now, Detail::HealthOnly).build();
    Some(HealthStatus { verdict: summary.verdict?, tone: summary.health?.tone })
}
