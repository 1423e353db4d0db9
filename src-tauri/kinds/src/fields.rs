//! The single fields in which two versions of an object differ.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use serde_json::Value as Json;

use crate::untyped::without_server_metadata;

/// The fields that tell the items of a list apart. A list with none of them is one value.
pub const LIST_KEYS: [&str; 10] =
    ["mountPath", "devicePath", "name", "containerPort", "port", "type", "key", "ip", "topologyKey", "host"];

/// The values of an object by their paths, such as `spec.containers[name="web"].image`.
/// The metadata that only the server writes is left out.
#[derive(Default)]
pub struct FieldValues(BTreeMap<String, Json>);

impl FieldValues {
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
    FieldValues::of(before).changed_in(&FieldValues::of(after))
}

/// The items of a list, by the JSON text of their key.
pub type Keyed<'a> = IndexMap<String, &'a Json>;

/// Returns `None` unless every item has its own string or number in the field `key`. An absent list counts as empty.
pub fn keyed<'a>(list: Option<&'a Json>, key: &str) -> Option<Keyed<'a>> {
    let items = match list {
        Some(list) => list.as_array()?.as_slice(),
        None => &[],
    };
    let mut by_key = Keyed::new();
    for item in items {
        let name = item.get(key).filter(|name| name.is_string() || name.is_number())?;
        by_key.insert(name.to_string(), item);
    }
    (by_key.len() == items.len()).then_some(by_key)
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
