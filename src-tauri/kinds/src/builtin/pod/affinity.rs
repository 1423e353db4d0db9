//! A pod's affinity, and the node selectors that pods and volumes have.

use std::fmt;

use serde::{Deserialize, de::IgnoredAny};

use crate::{
    meta::ObjectMeta,
    summary::text::{join_lines, join_with_commas},
};

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Affinity {
    node_affinity: Option<NodeAffinity>,
    pod_affinity: Option<IgnoredAny>,
    pod_anti_affinity: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct NodeAffinity {
    required_during_scheduling_ignored_during_execution: NodeSelector,
}

impl Affinity {
    /// Returns the names of the fields that are set.
    pub fn field_names(&self) -> Vec<String> {
        let fields = [
            ("nodeAffinity", self.node_affinity.is_some()),
            ("podAffinity", self.pod_affinity.is_some()),
            ("podAntiAffinity", self.pod_anti_affinity.is_some()),
        ];
        fields.into_iter().filter(|(_, is_set)| *is_set).map(|(name, _)| name.into()).collect()
    }

    pub fn required_nodes(&self) -> Option<&NodeSelector> {
        Some(&self.node_affinity.as_ref()?.required_during_scheduling_ignored_during_execution)
    }
}

/// A node must meet all requirements of any one term.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NodeSelector {
    node_selector_terms: Vec<Term>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Term {
    match_expressions: Vec<Requirement>,
    /// Their only key is `metadata.name`.
    match_fields: Vec<Requirement>,
}

#[derive(Default, Deserialize)]
struct Requirement {
    key: String,
    operator: String,
    values: Vec<String>,
}

impl NodeSelector {
    /// Returns one line for each term.
    pub fn describe(&self) -> String {
        let describe_term = |term: &Term| {
            join_with_commas(term.match_expressions.iter().chain(&term.match_fields).map(Requirement::to_string))
        };
        join_lines(self.node_selector_terms.iter().map(describe_term))
    }

    /// Returns `None` if the node is selected, and else the first requirement of each term that it does not meet.
    pub fn unmet_by(&self, node: &ObjectMeta) -> Option<String> {
        let first_unmet = |term: &Term| {
            let by_label = term.match_expressions.iter().find(|it| !it.is_met_by(node.label(&it.key)));
            let by_name = term.match_fields.iter().find(|it| !it.is_met_by(Some(&node.name)));
            by_label.or(by_name).map(Requirement::to_string)
        };
        let unmet: Vec<_> = self.node_selector_terms.iter().map(first_unmet).collect::<Option<_>>()?;
        (!unmet.is_empty()).then(|| unmet.join(", or "))
    }
}

impl Requirement {
    fn is_met_by(&self, value: Option<&str>) -> bool {
        let is_listed = self.values.iter().any(|listed| Some(listed.as_str()) == value);
        let number = |text: Option<&str>| text?.parse::<i64>().ok();
        let numbers = number(value).zip(number(self.values.first().map(String::as_str)));
        match self.operator.as_str() {
            "In" => is_listed,
            "NotIn" => !is_listed,
            "Exists" => value.is_some(),
            "DoesNotExist" => value.is_none(),
            "Gt" => numbers.is_some_and(|(value, bound)| value > bound),
            "Lt" => numbers.is_some_and(|(value, bound)| value < bound),
            _ => true,
        }
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.key, self.operator)?;
        if self.values.is_empty() { Ok(()) } else { write!(f, " [{}]", self.values.join(", ")) }
    }
}
