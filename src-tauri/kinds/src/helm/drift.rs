//! Finds the fields of a manifest that have another value in the live object.

use serde_json::Value as Json;

use crate::{
    compute::quantity,
    fields::keyed,
    merge_keys::merge_key,
    untyped::{entries, list, plain, text},
};

/// The maps whose values are quantities, which the server stores in a canonical form.
const QUANTITY_MAPS: [&str; 9] =
    ["limits", "requests", "hard", "capacity", "max", "min", "default", "defaultRequest", "emptyDir"];

/// Returns the paths of the fields. What the server or another tool has only added is not drift.
pub fn drifted_fields(manifest: &Json, live: &Json) -> Vec<String> {
    let mut search = DriftSearch { kind: text(&manifest["kind"]), paths: Vec::new() };
    for (field, wanted) in entries(manifest).filter(|(field, _)| !["apiVersion", "kind", "status"].contains(field)) {
        search.compare(field, wanted, &live[field]);
    }
    // A chart may give a cluster-scoped object a namespace, which the server drops.
    search.paths.retain(|path| path != "metadata.namespace");
    search.paths
}

struct DriftSearch<'a> {
    kind: &'a str,
    paths: Vec<String>,
}

impl DriftSearch<'_> {
    fn compare(&mut self, path: &str, wanted: &Json, live: &Json) {
        match wanted {
            Json::Object(fields) => {
                for (field, value) in fields {
                    self.compare(&format!("{path}.{field}"), value, &live[field]);
                }
            }
            Json::Array(_) => self.compare_lists(path, wanted, live),
            _ if is_same_value(path, wanted, live) => {}
            _ => self.paths.push(path.into()),
        }
    }

    fn compare_lists(&mut self, path: &str, wanted: &Json, live: &Json) {
        let field = path.rsplit('.').next().unwrap_or_default();
        if let Some(key) = merge_key(self.kind, field, &[wanted, live]) {
            let live_items = keyed(Some(live), key).unwrap_or_default();
            for (id, item) in keyed(Some(wanted), key).unwrap_or_default() {
                let path = format!("{path}[{}]", plain(&item[key]));
                match live_items.get(&id) {
                    Some(live_item) => self.compare(&path, item, live_item),
                    None => self.paths.push(path),
                }
            }
        } else if list(wanted).len() == list(live).len() {
            for (index, (item, live_item)) in list(wanted).iter().zip(list(live)).enumerate() {
                self.compare(&format!("{path}[{index}]"), item, live_item);
            }
        } else if !list(wanted).is_empty() && field != "finalizers" {
            // An empty list is one that a controller fills, such as the rules of an aggregated ClusterRole.
            self.paths.push(path.into());
        }
    }
}

fn is_same_value(path: &str, wanted: &Json, live: &Json) -> bool {
    // The server or a controller fills in a field that is null or "".
    if wanted.is_null() || wanted == "" || plain(wanted) == plain(live) {
        return true;
    }
    // The server omits most zero values.
    if live.is_null() {
        return *wanted == false || *wanted == 0;
    }
    let is_quantity = wanted.is_number() || path.split('.').any(|field| QUANTITY_MAPS.contains(&field));
    is_quantity && quantity(&plain(wanted)).is_some_and(|amount| Some(amount) == quantity(&plain(live)))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_the_server_adds_omits_or_rewrites_is_not_drift() {
        let wanted = json!({ "name": "a", "tty": false, "env": [], "limits": { "cpu": 0.5, "memory": "1024Mi" } });
        let live = json!({ "name": "a", "imagePullPolicy": "Always", "limits": { "cpu": "500m", "memory": "1Gi" } });
        let manifest =
            json!({ "spec": { "containers": [wanted], "clusterIP": "", "rules": [] }, "status": { "a": 1 } });
        let live = json!({ "spec": { "containers": [{ "name": "sidecar" }, live], "clusterIP": "1", "rules": [1] } });
        assert_eq!(drifted_fields(&manifest, &live), [""; 0]);
    }

    #[test]
    fn a_changed_or_removed_value_is_drift() {
        let containers = json!([{ "name": "a", "image": "1", "args": ["x"] }, { "name": "b" }]);
        let manifest = json!({ "data": { "version": "1.10", "gone": "x" }, "spec": { "containers": containers } });
        let live = json!({ "data": { "version": "1.1" }, "spec": { "containers": [{ "name": "a", "image": "2" }] } });
        let mut paths = drifted_fields(&manifest, &live);
        paths.sort();
        assert_eq!(
            paths,
            ["data.gone", "data.version", "spec.containers[a].args", "spec.containers[a].image", "spec.containers[b]"]
        );
    }
}
