//! A summary says at least what `kubectl describe` does.

use super::*;

const OBJECTS: &str = include_str!("like_describe.yaml");

/// Collects the strings and numbers in `json`.
fn collect_values(json: &Json, values: &mut Vec<String>) {
    match json {
        Json::Object(fields) => fields.values().for_each(|value| collect_values(value, values)),
        Json::Array(items) => items.iter().for_each(|item| collect_values(item, values)),
        Json::String(text) => values.push(text.clone()),
        Json::Number(number) => values.push(number.to_string()),
        Json::Null | Json::Bool(_) => {}
    }
}

fn has_word(text: &str, word: &str) -> bool {
    let is_alphanumeric = |letter: Option<char>| letter.is_some_and(char::is_alphanumeric);
    let is_whole = |at: usize| {
        // A duration has its unit right after it.
        let rest = text[at + word.len()..].trim_start_matches('s');
        let starts_word = word.starts_with('/') || !is_alphanumeric(text[..at].chars().next_back());
        starts_word && !is_alphanumeric(rest.chars().next())
    };
    text.match_indices(word).any(|(at, _)| is_whole(at))
}

#[test]
fn each_value_that_kubectl_describes_is_in_the_summary() {
    let cluster = Cluster::start();
    let (home, app) = open(&cluster);
    home.write("objects.yaml", OBJECTS);
    let printed = home.kubectl("create --namespace=shop --filename=objects.yaml --dry-run=client --output=json");
    let manifests = serde_json::Deserializer::from_str(&printed).into_iter::<Json>().map(|it| it.unwrap());
    let served = app.run(app.list_kinds("lab", false)).unwrap().kinds;
    let mut missing = Vec::new();
    for mut manifest in manifests {
        let kind = served.iter().find(|it| manifest["kind"] == *it.kind).unwrap();
        let namespace = if kind.namespaced { "shop" } else { "" };
        if !kind.namespaced {
            manifest["metadata"].as_object_mut().unwrap().remove("namespace");
        }
        let mut object = cluster.api.create(manifest);
        let name = text(&object["metadata"]["name"]).to_owned();
        let described =
            home.kubectl(&format!("describe {}/{name} --namespace=shop --show-events=false", kind.resource));
        // A number in the time of creation could be taken for a field's value.
        let described = described.lines().filter(|line| !line.contains("Timestamp:")).collect::<Vec<_>>().join("\n");
        let insight = app.ask(about("summary", &kind.resource, namespace, &name));
        let summary = app.answers(&insight, |it| it["chapters"][0].is_object(), true)["answer"].take();
        assert_eq!(summary["isGeneric"], false, "{}", kind.resource);

        // The pane takes these from the object itself.
        for field in ["apiVersion", "kind", "metadata"] {
            object[field].take();
        }
        let mut shown = Vec::new();
        collect_values(&summary, &mut shown);
        let shown = shown.join("\n").to_lowercase();
        let mut values = Vec::new();
        collect_values(&object, &mut values);
        values.retain(|value| !value.is_empty() && has_word(&described, value));
        assert!(!values.is_empty(), "{described}");
        // The summary leaves out the API version of a `fieldRef`, since there is only one.
        values.retain(|value| value != "v1" && !has_word(&shown, &value.to_lowercase()));
        missing.extend(values.into_iter().map(|value| format!("{}: {value}", kind.resource)));
    }
    assert_eq!(missing, [""; 0]);
}
