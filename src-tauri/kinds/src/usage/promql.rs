//! Writes PromQL selectors, in which a name from a cluster or a file stays a string.

use serde_json::Value as Json;

/// The label matchers of a selector.
#[derive(Clone, Default)]
pub struct Matchers(Vec<String>);

impl Matchers {
    /// `label` must pass [`is_label_name`].
    pub fn equal(self, label: &str, value: &str) -> Self {
        self.with(label, "=", value)
    }

    pub(super) fn not_equal(self, label: &str, value: &str) -> Self {
        self.with(label, "!=", value)
    }

    /// Prometheus anchors the pattern at both ends.
    pub(super) fn matching(self, label: &str, pattern: &str) -> Self {
        self.with(label, "=~", pattern)
    }

    /// JSON's escapes are a subset of PromQL's.
    fn with(mut self, label: &str, operator: &str, value: &str) -> Self {
        self.0.push(format!("{label}{operator}{}", Json::from(value)));
        self
    }

    pub(super) fn select(&self, metric: &str) -> String {
        format!("{metric}{{{}}}", self.0.join(","))
    }
}

pub fn is_label_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_cannot_end_its_string() {
        let selector = Matchers::default().equal("pod", "a\"} or up{b=\"\\\n").select("up");
        assert_eq!(selector, r#"up{pod="a\"} or up{b=\"\\\n"}"#);
        assert_eq!(["k8s_cluster", "", "1a", "a=\"\",b"].map(is_label_name), [true, false, false, false]);
    }
}
