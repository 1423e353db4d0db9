//! One rule of a role, and whether it allows a request.

use serde::{Deserialize, Serialize};

/// One rule of a Role or a ClusterRole.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct PolicyRule {
    /// Such as `get`, or `*`.
    pub verbs: Vec<String>,
    /// `""` is the core group.
    pub api_groups: Vec<String>,
    /// Such as `pods` or `pods/exec`.
    pub resources: Vec<String>,
    /// Empty if the rule holds for every name.
    pub resource_names: Vec<String>,
    /// Paths such as `/metrics`.
    #[serde(rename = "nonResourceURLs")]
    pub non_resource_urls: Vec<String>,
}

/// What a request asks for. A field that the request lacks is `""`.
#[derive(Default)]
pub struct AccessRequest {
    pub verb: String,
    pub group: String,
    /// The plural name, without the group.
    pub resource: String,
    pub subresource: String,
    pub namespace: String,
    pub name: String,
    /// Only a request that is not for a resource has this, such as `/metrics`.
    pub path: String,
}

impl PolicyRule {
    pub fn allows(&self, request: &AccessRequest) -> bool {
        let covers = |list: &[String], value: &str| list.iter().any(|item| item == "*" || item == value);
        if !covers(&self.verbs, &request.verb) {
            return false;
        }
        if !request.path.is_empty() {
            return self.non_resource_urls.iter().any(|pattern| covers_path(pattern, &request.path));
        }
        let covers_resource = match request.subresource.as_str() {
            "" => covers(&self.resources, &request.resource),
            part => [&request.resource, "*"].iter().any(|it| covers(&self.resources, &format!("{it}/{part}"))),
        };
        let covers_name = self.resource_names.is_empty() || self.resource_names.contains(&request.name);
        covers(&self.api_groups, &request.group) && covers_resource && covers_name
    }
}

fn covers_path(pattern: &str, path: &str) -> bool {
    pattern == path || (pattern.ends_with('*') && path.starts_with(pattern.trim_end_matches('*')))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{fixtures::yaml, parse};

    #[test]
    fn a_star_covers_a_whole_field_and_never_a_resource_name() {
        let exec = AccessRequest {
            verb: "create".into(),
            resource: "pods".into(),
            subresource: "exec".into(),
            name: "web".into(),
            ..AccessRequest::default()
        };
        for (fields, expected) in [
            ("resources: [pods/exec]", true),
            ("resources: ['*']", true),
            ("resources: ['*/exec']", true),
            ("resources: [pods]", false),
            ("resources: [pods/*]", false),
            ("resources: [pods/exec], resourceNames: [web]", true),
            ("resources: [pods/exec], resourceNames: ['*']", false),
        ] {
            let rule: PolicyRule = parse(&yaml(&format!("{{verbs: [create], apiGroups: [''], {fields}}}")));
            assert_eq!(rule.allows(&exec), expected, "{fields}");
        }
    }
}
