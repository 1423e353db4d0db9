//! The label selector of a workload or a Service.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::core::SelectorExt;
use serde::Deserialize;
use serde_json::Value as Json;

use crate::{meta::StringMap, untyped::entries};

#[derive(Clone, Deserialize, PartialEq)]
#[serde(from = "Json")]
pub enum Selector {
    /// The plain map of a Service or a ReplicationController.
    Labels(StringMap),
    /// `matchLabels` and `matchExpressions`.
    Requirements(LabelSelector),
}

impl Default for Selector {
    fn default() -> Self {
        Self::Labels(StringMap::new())
    }
}

impl From<Json> for Selector {
    fn from(json: Json) -> Self {
        if json.get("matchLabels").is_some() || json.get("matchExpressions").is_some() {
            return Self::Requirements(LabelSelector::deserialize(json).unwrap_or_default());
        }
        let labels = entries(&json).filter_map(|(key, value)| Some((key.to_owned(), value.as_str()?.to_owned())));
        Self::Labels(labels.collect())
    }
}

impl Selector {
    /// An empty selector matches all labels, and an invalid one matches none.
    pub fn matches(&self, labels: &StringMap) -> bool {
        match self {
            Self::Requirements(selector) => {
                kube::core::Selector::try_from(selector.clone()).is_ok_and(|selector| selector.matches(labels))
            }
            Self::Labels(wanted) => has_all_labels(labels, wanted),
        }
    }

    /// Returns the selector as a request takes it, or `None` if it is empty or invalid.
    pub fn to_query(&self) -> Option<String> {
        let query = match self {
            Self::Requirements(selector) => kube::core::Selector::try_from(selector.clone()).ok()?.to_string(),
            Self::Labels(labels) => {
                let terms: Vec<_> = labels.iter().map(|(key, value)| format!("{key}={value}")).collect();
                terms.join(",")
            }
        };
        (!query.is_empty()).then_some(query)
    }
}

pub(crate) fn has_all_labels(labels: &StringMap, wanted: &StringMap) -> bool {
    wanted.iter().all(|(key, value)| labels.get(key) == Some(value))
}
