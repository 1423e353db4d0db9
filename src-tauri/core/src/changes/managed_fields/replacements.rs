//! Finds the fields with which a write has replaced those of a server-side applier.
//!
//! A port with a new number is a new list item to the server, and `tcpSocket` in place of `httpGet` is a new field. If
//! the applier does not own them, its next apply adds the old ones beside them, and the server refuses the result.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use super::field_set::{FieldSet, exists};

/// Returns the fields of a spec that `object` no longer has. An applier stays their owner, so that a field which a later
/// change puts in their place is known as a replacement too.
pub fn removed_spec_fields(fields: &FieldSet, object: &Json) -> FieldSet {
    let mut removed = fields.clone();
    let is_in_spec = |path: &[String]| path.first().is_some_and(|key| key == "f:spec");
    removed.retain(|path| is_in_spec(path) && !path.iter().any(|key| key == "f:metadata") && !exists(object, path));
    removed
}

/// The fields of all managers together, on both sides of a write.
pub struct OwnedFields {
    pub before: FieldSet,
    pub after: FieldSet,
}

impl OwnedFields {
    /// Returns the fields of `patched` that were added to a map or a list from which one of `applied` was removed.
    pub fn replacements(&self, applied: &FieldSet, patched: &FieldSet) -> FieldSet {
        let removed = applied.difference(&self.after);
        let parents: BTreeSet<_> = removed.paths().map(|path| self.after.shared_prefix(path)).collect();
        let mut added = patched.difference(&self.before);
        // Labels and annotations never exclude each other, and people expect theirs to outlast an upgrade.
        added.retain(|path| path.first().is_some_and(|key| key != "f:metadata"));
        added.retain(|path| parents.contains(self.before.shared_prefix(path)));
        added
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    /// Each word is a path, such as `spec.ports.80`.
    fn fields(paths: &str) -> FieldSet {
        let mut fields = FieldSet::default();
        for path in paths.split_whitespace() {
            let tree = path.rsplit('.').fold(json!({}), |inner, key| json!({ format!("f:{key}"): inner }));
            fields.extend(FieldSet::parse(&tree));
        }
        fields
    }

    #[test]
    fn only_a_field_beside_a_removed_one_is_a_replacement() {
        for (applied, left, patched, expected) in [
            ("ports.80.name type", "type", "ports.81.name ports.81.port other", "ports.81.name ports.81.port"),
            ("probe.httpGet.port probe.period", "probe.period", "probe.tcpSocket.port", "probe.tcpSocket.port"),
            ("env.A.name env.A.value", "env.A.name", "env.A.valueFrom.key env.B.name", "env.A.valueFrom.key"),
            ("ports.80.name", "ports.80.name", "ports.81.name", ""),
            ("metadata.labels.a type", "type", "metadata.labels.b", ""),
        ] {
            let owned = OwnedFields { before: fields(applied), after: fields(&format!("{left} {patched}")) };
            let found = owned.replacements(&fields(applied), &fields(patched));
            assert_eq!(found.to_json(), fields(expected).to_json(), "{patched}");
        }
    }
}
