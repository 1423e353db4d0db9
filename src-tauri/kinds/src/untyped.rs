//! Accessors for a Kubernetes object of any kind, held as JSON. They tolerate fields that are absent or have the wrong
//! type.

use serde_json::Value as Json;

/// The string at `metadata.<field>`, or `""`.
pub fn meta<'a>(object: &'a Json, field: &str) -> &'a str {
    text(&object["metadata"][field])
}

/// The group of an object's `apiVersion`, which is `""` for the core group.
pub fn api_group(object: &Json) -> &str {
    text(&object["apiVersion"]).split_once('/').map_or("", |(group, _)| group)
}

/// The value as a string, or `""` if it is not one.
pub fn text(value: &Json) -> &str {
    value.as_str().unwrap_or_default()
}

/// The items of an array, or no items if the value is not one.
pub fn list(value: &Json) -> &[Json] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The object's owner reference that has `controller: true`.
pub fn controller(object: &Json) -> Option<&Json> {
    list(&object["metadata"]["ownerReferences"]).iter().find(|owner| owner["controller"] == true)
}

/// Sets the field at `path`, and creates the maps that lead to it. A `value` of `None` removes the field.
pub fn set(object: &mut Json, path: &[&str], value: Option<Json>) {
    let Some((key, rest)) = path.split_first() else { return };
    if !object.is_object() && value.is_some() {
        *object = Json::Object(Default::default());
    }
    let Some(fields) = object.as_object_mut() else { return };
    match (rest.is_empty(), value) {
        (true, Some(value)) => {
            fields.insert((*key).to_owned(), value);
        }
        (true, None) => {
            fields.remove(*key);
        }
        (false, None) if !fields.contains_key(*key) => {}
        (false, value) => set(fields.entry(*key).or_insert(Json::Null), rest, value),
    }
}

/// A copy of the object without the metadata that only the API server writes.
pub fn without_server_metadata(object: &Json) -> Json {
    let mut object = object.clone();
    for field in [
        "creationTimestamp",
        "deletionGracePeriodSeconds",
        "deletionTimestamp",
        "generation",
        "managedFields",
        "resourceVersion",
        "selfLink",
        "uid",
    ] {
        set(&mut object, &["metadata", field], None);
    }
    set(&mut object, &["metadata", "annotations", "deprecated.daemonset.template.generation"], None);
    object
}

/// The value as an unsigned integer, or 0 if it is not one.
pub fn number(value: &Json) -> u64 {
    value.as_u64().unwrap_or_default()
}

/// Parses an RFC 3339 timestamp into milliseconds since the epoch.
pub fn time(value: &Json) -> Option<i64> {
    text(value).parse().ok().map(jiff::Timestamp::as_millisecond)
}

/// The keys and values of a map, or no entries if the value is not one.
pub fn entries(map: &Json) -> impl Iterator<Item = (&str, &Json)> {
    map.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

/// Formats a value for display: a string without its quotes, null as `""`, and anything else as JSON.
pub fn plain(value: &Json) -> String {
    match value {
        Json::Null => String::new(),
        Json::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// The pod template of a workload or a CronJob. For a pod, this is the pod itself.
pub fn template(object: &Json) -> Option<&Json> {
    let candidates = [&object["spec"]["template"], &object["spec"]["jobTemplate"]["spec"]["template"], object];
    candidates.into_iter().find(|candidate| candidate["spec"]["containers"].is_array())
}

/// A pod's init containers and then its regular containers, which is the order in which they start.
pub fn containers(pod: &Json) -> impl Iterator<Item = &Json> {
    ["initContainers", "containers"].into_iter().flat_map(|field| list(&pod["spec"][field]))
}
