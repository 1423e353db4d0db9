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

use serde::Serialize;
use serde_json::Value as Json;

pub(crate) use self::{builder::SummaryBuilder, gauge::Thresholds};
pub use self::{
    gauge::Gauge,
    reader::{Reader, ServedKind, Usage},
    target::{Link, Target},
};
use crate::{
    custom::RuleSet,
    health::{Tone, Verdict},
    meta::Time,
};

const MAX_VALUE_BYTES: usize = 4000;

/// The health, important fields and relations of one object.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Summary {
    /// A fact whose `value` is one sentence. Null for a kind that has no health, and until the object has been read.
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

impl Chapter {
    pub(crate) fn new(title: impl Into<String>, facts: Vec<Fact>) -> Self {
        Self { title: title.into(), is_folded: false, is_list: false, facts, more: 0, link: None }
    }
}

impl Fact {
    pub(crate) fn new(name: &str, value: impl Into<String>) -> Self {
        let mut value = value.into();
        if value.len() > MAX_VALUE_BYTES {
            value = format!("{}…", &value[..value.floor_char_boundary(MAX_VALUE_BYTES)]);
        }
        Self { name: name.into(), value, tone: Tone::Plain, at: None, link: None }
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

/// Summarizes `json`, which is the object that `target` names. `now` is in milliseconds since the epoch.
pub fn summarize(reader: &mut dyn Reader, rules: &RuleSet, target: &Target, json: &Json, now: i64) -> Summary {
    let object = rules.parse_object(&target.resource, json);
    let mut builder = SummaryBuilder::new(reader, target, &object, json, now);
    object.rules.summarize(&mut builder);
    builder.finish()
}
