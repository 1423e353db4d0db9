//! Reads and writes one file of actions.

use kubetend_kubeconfig::yaml::{Style, block, documents};
use serde::{Deserialize, Deserializer, de::Error as _};
use serde_json::{Value as Json, json};

use super::{MAX_ACTIONS, UserAction, UserActions, command, key};

const FORMAT_VERSION: u64 = 1;
const MAX_NAME_CHARS: usize = 100;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a map with version and actions")]
struct FileSource {
    #[serde(rename = "version")]
    _version: u64,
    actions: Option<Vec<Json>>,
}

/// Adds the actions that can be read, and an error for each that cannot.
pub fn add_actions(all: &mut UserActions, file_name: &str, text: &str) {
    let documents = match documents(text) {
        Ok(documents) => documents,
        Err((line, cause)) => return all.errors.push(format!("{file_name}:{line}: {cause}")),
    };
    for document in documents {
        let error_at = |field: &str, cause: String| format!("{file_name}:{}: {cause}", document.line_of(field));
        let entries = match entries_of(&document.json) {
            Ok(entries) => entries,
            Err(cause) => {
                all.errors.push(error_at("version", cause));
                continue;
            }
        };
        for (index, entry) in entries.iter().enumerate() {
            let action = UserAction::deserialize(entry).map_err(|error| error.to_string());
            match action.and_then(|action| validated(action, &all.actions)) {
                Ok(action) => all.actions.push(action),
                Err(cause) => all.errors.push(error_at(&format!("actions[{index}]"), cause)),
            }
        }
    }
}

fn entries_of(file: &Json) -> Result<Vec<Json>, String> {
    if file.get("plugins").is_some() {
        return Err("this is a file of k9s; import it in Settings".into());
    }
    if file["version"] != FORMAT_VERSION {
        return Err(format!("a file of actions needs \"version: {FORMAT_VERSION}\""));
    }
    Ok(FileSource::deserialize(file).map_err(|error| error.to_string())?.actions.unwrap_or_default())
}

/// Checks an action, and fills in what follows from its other fields.
pub fn validated(mut action: UserAction, earlier: &[UserAction]) -> Result<UserAction, String> {
    if action.name.trim().is_empty() || action.name.chars().count() > MAX_NAME_CHARS {
        return Err(format!("a name has 1 to {MAX_NAME_CHARS} characters"));
    }
    if earlier.iter().any(|other| other.name == action.name) {
        return Err(format!("there is already an action named \"{}\"", action.name));
    }
    if earlier.len() >= MAX_ACTIONS {
        return Err(format!("there may be {MAX_ACTIONS} actions at most"));
    }
    command::check(&action.command)?;
    action.key = action.key.as_deref().map(key::normalize).transpose()?;
    action.needs_container = command::uses(&action.command, "CONTAINER");
    Ok(action)
}

/// Reads a list of words. YAML reads a bare `100` as a number, which is meant as a word too.
///
/// A bare `y` or `on` has become `true` by now, and a bare `1.10` has lost its zero, so those are refused.
pub fn words<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let word = |value: Json| match value {
        Json::String(text) => Ok(text),
        Json::Number(number) if !number.is_f64() => Ok(number.to_string()),
        _ => Err(D::Error::custom("each word of a command must be a string: put it in quotes")),
    };
    match Json::deserialize(deserializer)? {
        Json::Array(values) => values.into_iter().map(word).collect(),
        _ => Err(D::Error::custom("a command is a list, such as [kubectl, describe, $RESOURCE, $NAME]")),
    }
}

pub fn to_yaml(actions: &[UserAction]) -> String {
    let entry = |action: &UserAction| {
        let mut entry = json!(action);
        if let Some(fields) = entry.as_object_mut() {
            fields.remove("needsContainer");
            fields.retain(|_, value| ![Json::Null, json!(false), json!([])].contains(value));
        }
        entry
    };
    let entries: Json = actions.iter().map(entry).collect();
    format!("version: {FORMAT_VERSION}\n{}", block(&json!({ "actions": entries }), Style::Readable))
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn read(text: &str) -> UserActions {
        let mut all = UserActions { folder: String::new(), actions: Vec::new(), errors: Vec::new() };
        add_actions(&mut all, "a.yaml", text);
        all
    }

    #[test]
    fn a_mistake_names_its_line_and_leaves_the_other_actions() {
        let all = read(
            "version: 1
actions:
- {name: Tail, key: Ctrl-Shift-B, command: [kubectl, logs, --tail, 100, $NAME, -c, $CONTAINER]}
- {name: Tail, command: [x]}
- {name: Text, command: kubectl get pods}
- {name: Empty, command: []}
- {name: Key, key: Hyper+x, command: [x]}
- {name: Typo, comand: [x]}
- {name: Bare, command: [yes, y]}
- {name: Program, command: [$NAME]}
",
        );
        let [action] = &all.actions[..] else { panic!("{all:?}") };
        assert_eq!(
            (action.key.as_deref(), &*action.command[3], action.needs_container),
            (Some("Mod+Shift+b"), "100", true)
        );
        let causes = [
            "already an action",
            "is a list",
            "needs a program",
            "not a key",
            "unknown field",
            "in quotes",
            "cannot be a variable",
        ];
        assert_eq!(all.errors.len(), causes.len());
        for ((error, cause), line) in all.errors.iter().zip(causes).zip(4..) {
            assert!(error.starts_with(&format!("a.yaml:{line}: ")) && error.contains(cause), "{error}");
        }
    }

    #[test]
    fn a_file_of_another_format_says_what_it_is() {
        assert_eq!(read("actions: []").errors, ["a.yaml:1: a file of actions needs \"version: 1\""]);
        assert_eq!(read("plugins: {}").errors, ["a.yaml:1: this is a file of k9s; import it in Settings"]);
        assert_eq!(read("version: 1\nactions:\n").errors, [""; 0]);
    }
}
