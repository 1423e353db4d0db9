//! Reading any object as JSON. A field may be absent, or of any type.

use serde_json::Value as Json;

/// A text of an object's metadata, or `""`.
pub fn meta<'a>(object: &'a Json, field: &str) -> &'a str {
    text(&object["metadata"][field])
}

pub fn text(value: &Json) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn list(value: &Json) -> &[Json] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The owner that manages it.
pub fn controller(object: &Json) -> Option<&Json> {
    list(&object["metadata"]["ownerReferences"]).iter().find(|owner| owner["controller"] == true)
}

/// Sets a field, with the maps that lead to it, or removes it.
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

/// An object without the metadata that only the server writes.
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

pub fn number(value: &Json) -> u64 {
    value.as_u64().unwrap_or_default()
}

/// In milliseconds since the epoch.
pub fn time(value: &Json) -> Option<i64> {
    text(value).parse().ok().map(jiff::Timestamp::as_millisecond)
}

pub fn entries(map: &Json) -> impl Iterator<Item = (&str, &Json)> {
    map.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

/// A text without quotes, nothing for null, and anything else as JSON.
pub fn plain(value: &Json) -> String {
    match value {
        Json::Null => String::new(),
        Json::String(text) => text.clone(),
        other => other.to_string(),
    }
}

pub fn condition<'a>(object: &'a Json, kind: &str) -> &'a Json {
    list(&object["status"]["conditions"]).iter().find(|it| it["type"] == kind).unwrap_or(&Json::Null)
}

/// The template of a workload's pods, or a pod itself.
pub fn template(object: &Json) -> Option<&Json> {
    let places = [&object["spec"]["template"], &object["spec"]["jobTemplate"]["spec"]["template"], object];
    places.into_iter().find(|place| place["spec"]["containers"].is_array())
}

/// In the order in which they start.
pub fn containers(pod: &Json) -> impl Iterator<Item = &Json> {
    ["initContainers", "containers"].into_iter().flat_map(|field| list(&pod["spec"][field]))
}

/// `500m`, `2Gi`, `129e6`.
pub fn quantity(text: &str) -> Option<f64> {
    let (digits, unit) =
        text.split_at(text.find(|c: char| !(c.is_ascii_digit() || ".-".contains(c))).unwrap_or(text.len()));
    let power =
        |prefix: &str| ["k", "M", "G", "T", "P", "E"].iter().position(|it| *it == prefix).map(|at| at as i32 + 1);
    let factor = match unit {
        "" => 1.0,
        "n" => 1e-9,
        "u" => 1e-6,
        "m" => 1e-3,
        "Ki" => 1024.0,
        _ if unit.starts_with(['e', 'E']) && unit.ends_with(|c: char| c.is_ascii_digit()) => return text.parse().ok(),
        _ => match unit.strip_suffix('i') {
            Some(prefix) => 1024_f64.powi(power(prefix)?),
            None => 1000_f64.powi(power(unit)?),
        },
    };
    Some(digits.parse::<f64>().ok()? * factor)
}
