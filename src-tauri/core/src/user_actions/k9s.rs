//! Converts the plugins of a k9s `plugins.yaml` into actions.

use std::collections::HashSet;

use kubetend_kubeconfig::yaml::documents;
use serde::Deserialize;
use serde_json::Value as Json;

use super::{
    UserAction,
    command::{VARIABLES, references, replace_references},
    file::{self, validated},
    key,
    quoting::quote_variables,
};
use crate::loans::shell::script_position;

/// The views of k9s that show no kind of the cluster.
const OWN_VIEWS: [&str; 9] =
    ["benchmarks", "contexts", "ctx", "dir", "groups", "helm", "history", "portforwards", "users"];
const CONTAINER_VIEWS: [&str; 3] = ["co", "container", "containers"];
/// `COL` is the start of `$COL-STATUS` and the like, which give a cell of the row.
const UNSUPPORTED_VARIABLES: [&str; 4] = ["COL", "FILTER", "GROUPS", "USER"];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a map with command and scopes")]
struct Plugin {
    description: Option<String>,
    /// YAML reads a bare `y` or `n` as a boolean, and `1` as a number.
    #[serde(default)]
    short_cut: Json,
    scopes: Vec<String>,
    command: String,
    #[serde(default, deserialize_with = "file::words")]
    args: Vec<String>,
    #[serde(default)]
    confirm: bool,
    #[serde(default)]
    dangerous: bool,
    #[serde(default)]
    background: bool,
    pipes: Option<Json>,
    inputs: Option<Json>,
}

pub struct Conversion {
    pub actions: Vec<UserAction>,
    /// Each is `plugin: reason`.
    pub skipped: Vec<String>,
}

/// A plugin is skipped if one of the `existing` actions has its name.
pub fn convert(text: &str, existing: &[UserAction]) -> Result<Conversion, String> {
    let mut all = existing.to_vec();
    let mut skipped = Vec::new();
    let mut descriptions = HashSet::new();
    for document in documents(text).map_err(|(line, cause)| format!("line {line}: {cause}"))? {
        for (id, json) in plugins_in(&document.json) {
            let plugin = Plugin::deserialize(json).map_err(|error| error.to_string());
            let action = plugin.and_then(|plugin| plugin.into_action(id, &mut descriptions));
            match action.and_then(|action| validated(action, &all)) {
                Ok(action) => all.push(action),
                Err(reason) => skipped.push(format!("{id}: {reason}")),
            }
        }
    }
    let actions = all.split_off(existing.len());
    if actions.is_empty() && skipped.is_empty() {
        return Err("it has no k9s plugins".into());
    }
    Ok(Conversion { actions, skipped })
}

/// k9s takes a map under `plugins`, a bare map, or a single plugin. Older versions have `plugin`.
fn plugins_in(file: &Json) -> Vec<(&str, &Json)> {
    if file["command"].is_string() {
        return vec![("plugin", file)];
    }
    let named = file.get("plugins").or(file.get("plugin"));
    let entries = named.unwrap_or(file).as_object().into_iter().flatten();
    entries
        .filter(|(_, json)| named.is_some() || json.get("command").is_some())
        .map(|(id, json)| (&**id, json))
        .collect()
}

impl Plugin {
    /// `descriptions` are those of the file's earlier plugins.
    fn into_action(self, id: &str, descriptions: &mut HashSet<String>) -> Result<UserAction, String> {
        if self.pipes.is_some() || self.inputs.is_some() {
            return Err("pipes and inputs are not supported".into());
        }
        let (kinds, is_for_containers) = self.kinds()?;
        let mut command = vec![self.command];
        for word in &self.args {
            command.push(rename_variables(word, is_for_containers)?);
        }
        if let Some(position) = script_position(&command) {
            command[position] = quote_variables(&command[position])?;
        }
        // k9s lets plugins for different kinds have one description.
        let name = match self.description.filter(|text| !text.trim().is_empty()) {
            Some(text) if !descriptions.insert(text.clone()) => format!("{text} ({id})"),
            description => description.unwrap_or_else(|| id.into()),
        };
        Ok(UserAction {
            name,
            kinds,
            key: self.short_cut.as_str().and_then(|text| key::normalize(text).ok()),
            confirm: self.confirm || self.dangerous,
            close_on_success: self.background,
            command,
            needs_container: false,
        })
    }

    /// Also returns whether the plugin is for the view of a pod's containers. It then becomes an action for pods.
    fn kinds(&self) -> Result<(Vec<String>, bool), String> {
        let scopes: Vec<_> = self.scopes.iter().map(|scope| scope.to_lowercase()).collect();
        if scopes.iter().any(|scope| scope == "all") {
            return Ok((Vec::new(), false));
        }
        let is_kind =
            |scope: &&String| !OWN_VIEWS.contains(&scope.as_str()) && !CONTAINER_VIEWS.contains(&scope.as_str());
        let kinds: Vec<_> = scopes.iter().filter(is_kind).cloned().collect();
        if !kinds.is_empty() {
            return Ok((kinds, false));
        }
        if scopes.iter().any(|scope| CONTAINER_VIEWS.contains(&scope.as_str())) {
            return Ok((vec!["pods".into()], true));
        }
        Err(format!("Kubetend has no table for its scope ({})", scopes.join(", ")))
    }
}

/// In k9s's view of containers, `$NAME` is the container and `$POD` the pod.
fn rename_variables(word: &str, is_for_containers: bool) -> Result<String, String> {
    let is_unsupported = |name: &str| UNSUPPORTED_VARIABLES.contains(&name);
    // k9s ignores the case of a variable's name.
    let word = replace_references(word, |reference| {
        let name = reference.name.to_uppercase();
        let is_of_k9s = VARIABLES.contains(&&*name) || is_unsupported(&name) || (is_for_containers && name == "POD");
        is_of_k9s.then(|| word[reference.range.clone()].to_uppercase())
    });
    let word = word.replace("$COL-NAMESPACE", "$NAMESPACE").replace("$COL-NAME", "$NAME");
    if let Some(reference) = references(&word).find(|reference| is_unsupported(reference.name)) {
        let suffix = if reference.name == "COL" { "-…" } else { "" };
        return Err(format!("it uses ${}{suffix}, which Kubetend does not have", reference.name));
    }
    Ok(replace_references(&word, |reference| match reference.name {
        "NAME" if is_for_containers => Some("${CONTAINER}".into()),
        "POD" if is_for_containers => Some("${NAME}".into()),
        _ => None,
    }))
}

#[cfg(test)]
mod tests {
    use super::{super::file::tests::read, *};

    const PLUGINS: &str = r#"
plugins:
  a-tail:
    shortCut: Ctrl-L
    description: Tail
    scopes: [po]
    command: stern
    args: [--tail, 50, $name, --context, $Context]
  b-enter:
    shortCut: Shift-E
    description: Tail
    dangerous: true
    background: true
    scopes: [containers]
    command: bash
    args: [-c, "kubectl logs $POD -c $NAME | less"]
  c-values: {description: Values, scopes: [helm], command: helm}
  d-cell: {scopes: [all], command: echo, args: [$COL-STATUS]}
  e-broken: {scopes: pods, command: echo}
"#;

    #[test]
    fn plugins_become_actions_that_read_back_the_same() {
        let Conversion { actions, skipped } = convert(PLUGINS, &[]).unwrap();
        let expected = read(
            r#"
version: 1
actions:
- {name: Tail, key: Mod+l, kinds: [po], command: [stern, --tail, '50', $NAME, --context, $CONTEXT]}
- name: Tail (b-enter)
  key: Shift+e
  kinds: [pods]
  confirm: true
  closeOnSuccess: true
  command: [bash, -c, 'kubectl logs "${NAME}" -c "${CONTAINER}" | less']
"#,
        );
        assert_eq!(actions, expected.actions);
        assert_eq!(read(&file::to_yaml(&actions)), expected);
        assert_eq!(
            skipped[..2],
            [
                "c-values: Kubetend has no table for its scope (helm)",
                "d-cell: it uses $COL-…, which Kubetend does not have"
            ]
        );
        assert!(skipped[2].starts_with("e-broken: invalid type"), "{skipped:?}");
    }

    #[test]
    fn a_second_import_adds_nothing() {
        let first = convert(PLUGINS, &[]).unwrap().actions;
        assert_eq!(convert(PLUGINS, &first).unwrap().actions, []);
    }

    #[test]
    fn every_layout_of_k9s_is_read_and_another_file_is_refused() {
        let plugin = "{scopes: [all], command: echo}";
        for text in [format!("plugin: {{a: {plugin}}}"), format!("a: {plugin}"), plugin.into()] {
            assert_eq!(convert(&text, &[]).unwrap().actions.len(), 1, "{text}");
        }
        assert_eq!(convert("k9s: {refreshRate: 2}", &[]).err().unwrap(), "it has no k9s plugins");
    }
}
