//! The single fields in which two versions of an object differ.

use std::collections::{BTreeMap, BTreeSet};

use kubetend_kinds::object::without_server_metadata;
use serde_json::Value as Json;

use super::merge::{LIST_KEYS, keyed};

/// The values of an object by their paths, such as `spec.containers[name="web"].image`.
/// The metadata that only the server writes is left out.
#[derive(Default)]
pub struct Fields(BTreeMap<String, Json>);

impl Fields {
    pub fn of(object: &Json) -> Self {
        let mut fields = Self::default();
        fields.collect(String::new(), &without_server_metadata(object));
        fields
    }

    fn collect(&mut self, path: String, value: &Json) {
        if let Some(map) = value.as_object().filter(|map| !map.is_empty()) {
            for (key, inner) in map {
                self.collect(if path.is_empty() { key.clone() } else { format!("{path}.{key}") }, inner);
            }
            return;
        }
        let by_key = LIST_KEYS.iter().find_map(|key| Some((key, keyed(Some(value), key)?)));
        match by_key.filter(|(_, items)| !items.is_empty()) {
            Some((key, items)) => {
                for (name, item) in items {
                    self.collect(format!("{path}[{key}={name}]"), item);
                }
            }
            None => {
                self.0.insert(path, value.clone());
            }
        }
    }

    pub fn get(&self, path: &str) -> Option<&Json> {
        self.0.get(path)
    }

    /// The paths that are added, removed or changed in `other`.
    pub fn changed_in(&self, other: &Self) -> BTreeSet<String> {
        let paths = self.0.keys().chain(other.0.keys());
        paths.filter(|path| self.get(path) != other.get(path)).cloned().collect()
    }
}

pub fn changed(before: &Json, after: &Json) -> BTreeSet<String> {
    Fields::of(before).changed_in(&Fields::of(after))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_item_of_a_list_is_known_by_its_key_and_a_list_without_one_is_one_value() {
        let before = json!({ "c": [{ "name": "a", "image": "1", "args": ["x"] }], "metadata": { "generation": 1 } });
        let after = json!({
            "c": [{ "name": "new" }, { "name": "a", "image": "1", "args": ["x", "y"] }],
            "metadata": { "generation": 2 },
        });
        assert_eq!(Vec::from_iter(changed(&before, &after)), ["c[name=\"a\"].args", "c[name=\"new\"].name"]);
    }
}
